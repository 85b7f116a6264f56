/* SPDX-License-Identifier: MIT */
/* The functions that formulas can call. */
#ifndef GVEC_SYNTAX_FUNCTIONS_H
#define GVEC_SYNTAX_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum gvec_function_id {
    GVEC_FN_OPERATION, /* detail: a gvec_operation */
    GVEC_FN_ON_FLOATS, /* the same, but integers become f64 first */
    GVEC_FN_CAST,      /* detail: a gpuvec_type */
    GVEC_FN_EXTREME,   /* detail: the reducer MIN or MAX, of two values or over one */
    GVEC_FN_CLAMP,
    GVEC_FN_MOD,
    GVEC_FN_BITS,
    GVEC_FN_BIT_COUNT, /* detail: a gvec_operation */
    GVEC_FN_RANDOM,    /* detail: a gvec_operation */
    GVEC_FN_COMPLEX,
    GVEC_FN_PART, /* detail: 0 for the real one, 1 for the imaginary one */
    GVEC_FN_CONJUGATE,
    GVEC_FN_ANGLE,
    /* From here on, functions look at more than one element. */
    GVEC_FN_LEN,
    GVEC_FN_IOTA,
    GVEC_FN_CONCAT,
    GVEC_FN_BIT,
    GVEC_FN_INDEX,
    GVEC_FN_COLUMN,
    /* These five only rearrange elements. */
    GVEC_FN_MATRIX,
    GVEC_FN_ARRAY,
    GVEC_FN_FLAT,
    GVEC_FN_TRANSPOSE,
    GVEC_FN_ROLL,
    GVEC_FN_SHIFT,
    GVEC_FN_WHOLE, /* detail, here and for the next three: a gvec_reducer */
    GVEC_FN_ROWS,
    GVEC_FN_COLUMNS,
    GVEC_FN_ARG,
    GVEC_FN_DOT, /* detail: whether it conjugates its first operand */
    GVEC_FN_NORM,
    GVEC_FN_INFNORM,
    GVEC_FN_MIN_POSITIVE,
    GVEC_FN_ANY,
    GVEC_FN_ALL,
    GVEC_FN_COUNT,
    GVEC_FN_MEAN,
    GVEC_FN_VARIANCE,
    GVEC_FN_SEGMENTS, /* detail: a gvec_reducer */
    GVEC_FN_SEGMENT,
    /* From here on, functions are about order. */
    GVEC_FN_SCAN, /* detail: a gvec_reducer */
    GVEC_FN_SORT, /* detail: whether it gives positions */
    GVEC_FN_SEARCH,
    GVEC_FN_GLOBAL /* the parser leaves no term of it */
} gvec_function_id;

typedef struct gvec_function {
    const char *name;
    gvec_function_id id;
    uint32_t detail;
    uint32_t least_operands;
    uint32_t most_operands;
} gvec_function;

/* Whether it takes axis=, when it has that many other operands. */
bool gvec_takes_axis(const gvec_function *function, uint32_t operands);

extern const gvec_function gvec_functions[];
extern const size_t gvec_function_count;

#endif
