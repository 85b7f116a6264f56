/* SPDX-License-Identifier: MIT */
/* Lowers the functions that make or rearrange shapes: from len to shift in the table of functions.
 */
#ifndef GVEC_LOWER_STRUCTURE_H
#define GVEC_LOWER_STRUCTURE_H

#include "lowering.h"

gvec_value gvec_lower_structure(gvec_lowering *lowering, const gvec_term *term,
                                gvec_value *operands);
/* The axis that a call names, which only a vector may leave out. A scalar is refused. */
int32_t gvec_axis_of(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands);
/* The same elements in row-major order. The shape has as many. */
gvec_value gvec_reshaped(gvec_lowering *lowering, gvec_value value, gvec_shape shape);
/* Axis i of the result is the value's axis order[i], for each axis that it has. */
gvec_value gvec_transposed(gvec_lowering *lowering, gvec_value value,
                           const int32_t order[GVEC_AXES]);

#endif
