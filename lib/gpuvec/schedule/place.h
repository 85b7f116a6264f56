/* SPDX-License-Identifier: MIT */
/* Puts each effect in the earliest pass that its meaning allows. */
#ifndef GVEC_SCHEDULE_PLACE_H
#define GVEC_SCHEDULE_PLACE_H

#include "scheduler.h"

/* The effect's nodes have no concat or pending node left in them, and fit in a pass. */
void gvec_place(gvec_scheduler *scheduler, gvec_effect effect, gvec_shape space);
/* Puts a scalar store in an epilogue, after all that has been placed. */
void gvec_place_last(gvec_scheduler *scheduler, gvec_effect effect);
void gvec_place_fold(gvec_scheduler *scheduler, const gvec_fold *fold);

#endif
