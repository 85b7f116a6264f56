/* SPDX-License-Identifier: MIT */
/* Complex arithmetic, as operations on the parts. Each takes pairs of one kind. */
#ifndef GVEC_LOWER_COMPLEX_MATHS_H
#define GVEC_LOWER_COMPLEX_MATHS_H

#include "gpuvec/graph/graph.h"

/* ADD, SUBTRACT, MULTIPLY, DIVIDE, EQUAL or UNEQUAL. One operand may be real, and as in C is then
 * given no imaginary part, which could turn an infinity into NaN. */
gvec_node *gvec_complex_binary(gvec_graph *graph, gvec_operation operation, gvec_node *z,
                               gvec_node *w);
/* NULL if the operation does not take a complex number. */
gvec_node *gvec_complex_unary(gvec_graph *graph, gvec_operation operation, gvec_node *z);
gvec_node *gvec_conjugate(gvec_graph *graph, gvec_node *z);
gvec_node *gvec_angle(gvec_graph *graph, gvec_node *z);
/* The square of the magnitude. z may be real. */
gvec_node *gvec_squared_size(gvec_graph *graph, gvec_node *z);

#endif
