/* SPDX-License-Identifier: MIT */
/* For the types that the naive evaluator lacks. The macros use the variable ctx. */
#ifndef TYPED_H
#define TYPED_H

#include "tap.h"

/* A vector of that type with the expression's values, which is freed when the case ends. */
gpuvec_vector *typed_vector(gpuvec_context *ctx, gpuvec_type type, const char *expression);
/* Whether the vector has the length and the values of the expression, exactly. */
bool typed_check(const char *file, int line, const gpuvec_vector *vector, const char *expression);

#define TYPED(type, list) typed_vector(ctx, GPUVEC_##type, "concat(" list ")")
#define CHECK_LIST(vector, list) typed_check(__FILE__, __LINE__, vector, "concat(" list ")")
/* For finite parts, with <complex.h>. glibc gives CMPLX only to GCC. */
#define COMPLEX(real, imaginary) ((double)(real) + (double)(imaginary)*I)
#define EVAL(...) CHECK_OK(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__))
#define REFUSES(words, ...)                                                                        \
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__), GPUVEC_ERROR_FORMULA, words)

#endif
