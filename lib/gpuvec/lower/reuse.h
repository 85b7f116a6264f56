/* SPDX-License-Identifier: MIT */
/*
 * Slices, gathers and stretching are pushed down to an expression's loads, so it is computed again
 * for each use. These decide when it is cheaper to compute it once, into scratch.
 */
#ifndef GVEC_LOWER_REUSE_H
#define GVEC_LOWER_REUSE_H

#include "lowering.h"

/* The value as a load of scratch. */
gvec_value gvec_copy_of(gvec_lowering *lowering, gvec_value value);
/* Each gives the value, or a copy that stands for it. wanted is the shape that is made from it, and
 * checked says that all the indices within it have been checked already. */
gvec_value gvec_source_of_gather(gvec_lowering *lowering, gvec_value base, gvec_shape wanted,
                                 bool checked);
gvec_value gvec_source_of_slice(gvec_lowering *lowering, gvec_value base, gvec_shape wanted,
                                bool checked);
gvec_value gvec_source_of_stretch(gvec_lowering *lowering, gvec_value base, gvec_shape wanted);

#endif
