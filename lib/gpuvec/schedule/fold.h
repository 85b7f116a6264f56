/* SPDX-License-Identifier: MIT */
/* Schedules the passes that stream through a vector: folds, scans, selects and sorts. */
#ifndef GVEC_SCHEDULE_FOLD_H
#define GVEC_SCHEDULE_FOLD_H

#include "scheduler.h"

/* Settles the fold's inputs, keeps them safe from its outputs, and places it. */
void gvec_schedule_fold(gvec_scheduler *scheduler, gvec_fold fold);
/* For a pending node of such a kind. finish, an operator or NULL, is applied to each result. */
void gvec_fold_to(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place,
                  gvec_node *finish);
/* Whether the node is a conversion that a store of the low bits makes by itself. */
bool gvec_keeps_low_bits(const gvec_node *node);

#endif
