/* SPDX-License-Identifier: MIT */
/* Which terms take complex operands, and how. */
#ifndef GVEC_LOWER_COMPLEX_TERMS_H
#define GVEC_LOWER_COMPLEX_TERMS_H

#include "lowering.h"

typedef gvec_value gvec_term_lowerer(gvec_lowering *lowering, const gvec_term *term,
                                     gvec_value *operands);

bool gvec_has_complex_operand(const gvec_term *term, const gvec_value *operands);
/* For a term that has one. What only moves or adds elements goes to plainly, a part at a time. */
gvec_value gvec_lower_complex_term(gvec_lowering *lowering, const gvec_term *term,
                                   gvec_value *operands, gvec_term_lowerer *plainly);
/* complex, real, imag, conj and arg, which take real operands too. */
gvec_value gvec_lower_parts(gvec_lowering *lowering, const gvec_function *function,
                            gvec_value *operands);
/* The sides have been broadcast, and one at least is complex. */
gvec_value gvec_complex_arithmetic(gvec_lowering *lowering, gvec_operator symbol,
                                   gvec_value *sides);

#endif
