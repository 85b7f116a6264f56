/* SPDX-License-Identifier: MIT */
/* Puts each effect in the earliest pass that its meaning allows. */
#ifndef GVEC_SCHEDULE_PLACE_H
#define GVEC_SCHEDULE_PLACE_H

#include "hazard.h"

/* The effect's nodes have no concat or pending node left in them, and fit in a pass. */
void gvec_place(gvec_scheduler *scheduler, gvec_effect effect, gvec_shape space);
/* Puts a scalar store in an epilogue, after all that has been placed. */
void gvec_place_last(gvec_scheduler *scheduler, gvec_effect effect);
void gvec_place_fold(gvec_scheduler *scheduler, const gvec_fold *fold);
/* A new last launch, which no effect can join. what is its name in reports. */
gvec_launch *gvec_add_lone_launch(gvec_scheduler *scheduler, gvec_opening earliest,
                                  const char *what);

#endif
