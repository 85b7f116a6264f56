/* SPDX-License-Identifier: MIT */
/* Lowers scans, sorts and searches. */
#ifndef GVEC_LOWER_ORDER_H
#define GVEC_LOWER_ORDER_H

#include "lowering.h"

gvec_value gvec_lower_order(gvec_lowering *lowering, const gvec_term *term,
                            const gvec_value *operands);
/* How many elements of the vector, which is not empty, are below the value, compared in its kind.
 */
gvec_node *gvec_search_in(gvec_lowering *lowering, gvec_value sorted, gvec_node *value);
/* The same value. If it is a short part of a sort's result, the sort then gives only that. */
gvec_value gvec_shorten_sort(gvec_lowering *lowering, gvec_value value);

#endif
