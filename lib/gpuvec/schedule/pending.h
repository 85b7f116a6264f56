/* SPDX-License-Identifier: MIT */
/* Turns reductions, folds and copies into effects, and their results into loads. */
#ifndef GVEC_SCHEDULE_PENDING_H
#define GVEC_SCHEDULE_PENDING_H

#include "scheduler.h"

gvec_node *gvec_schedule_reductions(gvec_scheduler *scheduler, gvec_node *node);
/* If the value is just a pending node's result, or little more, has that write straight to the
 * place. */
bool gvec_reduce_in_place(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape,
                          gvec_node *value);

#endif
