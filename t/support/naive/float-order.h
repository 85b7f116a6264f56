/* SPDX-License-Identifier: MIT */
/* Float sums and products: in the documented order, or where no order can matter. */
#ifndef NAIVE_FLOAT_ORDER_H
#define NAIVE_FLOAT_ORDER_H

#include "value.h"

/* The documented tree of a whole vector. op adds or multiplies. */
double float_order_tree(scalar_op op, const element *items, size_t count);
/* Of all of a matrix, one of its rows, and one of its columns. None is empty. */
double float_order_matrix(scalar_op op, element_run items, size_t cols);
double float_order_row(scalar_op op, element_run items, size_t rows);
double float_order_column(scalar_op op, element_run items, size_t cols);
/* Whether every order of adding the items, with that many binary digits, gives the same sum. */
bool float_order_is_free(element_run items, int digits);

#endif
