/* SPDX-License-Identifier: MIT */
/* A sort step. */
#ifndef GVEC_SCHEDULE_ENCODE_SORT_H
#define GVEC_SCHEDULE_ENCODE_SORT_H

#include "scheduler.h"

void gvec_encode_sort(gvec_scheduler *scheduler, gvec_launch *launch);

#endif
