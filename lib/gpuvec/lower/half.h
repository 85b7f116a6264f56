/* SPDX-License-Identifier: MIT */
/* The 16-bit floats. A value's node holds its bits, so what only moves elements converts nothing.
 */
#ifndef GVEC_LOWER_HALF_H
#define GVEC_LOWER_HALF_H

#include "lowering.h"

/* A 16-bit float as f32, and any other value as it is. */
gvec_value gvec_unpacked(gvec_lowering *lowering, gvec_value value);
/* The bits of the nearest element of that 16-bit type. value is of no such type. */
gvec_node *gvec_packed(gvec_lowering *lowering, gvec_value value, gpuvec_type type);

#endif
