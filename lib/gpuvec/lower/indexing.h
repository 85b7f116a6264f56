/* SPDX-License-Identifier: MIT */
/* Lowers subscripts, and bit. */
#ifndef GVEC_LOWER_INDEXING_H
#define GVEC_LOWER_INDEXING_H

#include "lowering.h"

gvec_value gvec_lower_subscripts(gvec_lowering *lowering, const gvec_term *term,
                                 gvec_value *operands);
/* The same where the base, which is not among the operands, is read by key. */
gvec_value gvec_lower_by_key(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands,
                             const gvec_input *keyed);
gvec_value gvec_lower_bit(gvec_lowering *lowering, const gvec_term *term, gvec_value words,
                          gvec_value position);

#endif
