/* SPDX-License-Identifier: MIT */
/* Lowers the functions of offsets: segsum, segmin, segmax and segment. */
#ifndef GVEC_LOWER_SEGMENTS_H
#define GVEC_LOWER_SEGMENTS_H

#include "lowering.h"

gvec_value gvec_lower_segments(gvec_lowering *lowering, const gvec_term *term,
                               const gvec_value *operands);

#endif
