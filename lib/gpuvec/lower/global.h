/* SPDX-License-Identifier: MIT */
/* Combines a reduction's result with those of the other ranks. */
#ifndef GVEC_LOWER_GLOBAL_H
#define GVEC_LOWER_GLOBAL_H

#include "lowering.h"

/* Whether the term is under global(), in a context that has ranks. */
bool gvec_spans_ranks(const gvec_lowering *lowering, const gvec_term *term);
/* The result is of an accumulator's kind. */
gvec_value gvec_across_ranks(gvec_lowering *lowering, gvec_reducer reducer, gvec_value result);
/* Replaces this rank's moments, in the order of program/exchange.h, by those of all ranks. */
void gvec_moments_across_ranks(gvec_lowering *lowering, gvec_shape shape, gvec_node **moments);

#endif
