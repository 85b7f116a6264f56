/* SPDX-License-Identifier: MIT */
/* Finds the loads and stores that compiled code can make of both parts of a complex element. */
#ifndef GVEC_SCHEDULE_PAIRS_H
#define GVEC_SCHEDULE_PAIRS_H

#include "linearise.h"

/* Puts each such imaginary part straight after its real one, and marks that. Not for a loop. */
void gvec_join_pairs(gvec_actions actions);

#endif
