/* SPDX-License-Identifier: MIT */
/* The functions that formulas can call. */
#include "functions.h"

#include <gpuvec.h>

#include "gpuvec/program/reducers.h"

#define ON_NUMBERS(name, k, spelling, operands, ...)                                               \
    {spelling, GVEC_FN_OPERATION, GVEC_OP_##name, operands, operands},
#define ON_FLOATS(name, k, spelling, operands, ...)                                                \
    {spelling, GVEC_FN_ON_FLOATS, GVEC_OP_##name, operands, operands},
#define RANDOM(name, k, spelling, ...) {spelling, GVEC_FN_RANDOM, GVEC_OP_##name, 2, 2},
#define CAST(name, spelling, ...) {spelling, GVEC_FN_CAST, GPUVEC_##name, 1, 1},

/* clang-format off */
const gvec_function gvec_functions[] = {
    {"sum", GVEC_FN_WHOLE, GVEC_REDUCER_SUM, 1, 1},
    {"prod", GVEC_FN_WHOLE, GVEC_REDUCER_PROD, 1, 1},
    {"min", GVEC_FN_EXTREME, GVEC_REDUCER_MIN, 1, 2},
    {"max", GVEC_FN_EXTREME, GVEC_REDUCER_MAX, 1, 2},
    {"argmin", GVEC_FN_ARG, GVEC_REDUCER_MIN, 1, 1},
    {"argmax", GVEC_FN_ARG, GVEC_REDUCER_MAX, 1, 1},
    {"dot", GVEC_FN_DOT, 0, 2, 2},
    {"vdot", GVEC_FN_DOT, true, 2, 2},
    {"sqnorm", GVEC_FN_DOT, true, 1, 1},
    {"norm", GVEC_FN_NORM, 0, 1, 1},
    {"infnorm", GVEC_FN_INFNORM, 0, 1, 1},
    {"min_positive", GVEC_FN_MIN_POSITIVE, 0, 1, 1},
    {"any", GVEC_FN_ANY, 0, 1, 1},
    {"all", GVEC_FN_ALL, 0, 1, 1},
    {"count", GVEC_FN_COUNT, 0, 1, 1},
    {"mean", GVEC_FN_MEAN, 0, 1, 1},
    {"variance", GVEC_FN_VARIANCE, 0, 1, 1},
    {"rowsum", GVEC_FN_ROWS, GVEC_REDUCER_SUM, 1, 1},
    {"rowmin", GVEC_FN_ROWS, GVEC_REDUCER_MIN, 1, 1},
    {"rowmax", GVEC_FN_ROWS, GVEC_REDUCER_MAX, 1, 1},
    {"colsum", GVEC_FN_COLUMNS, GVEC_REDUCER_SUM, 1, 1},
    {"colmin", GVEC_FN_COLUMNS, GVEC_REDUCER_MIN, 1, 1},
    {"colmax", GVEC_FN_COLUMNS, GVEC_REDUCER_MAX, 1, 1},
    {"segsum", GVEC_FN_SEGMENTS, GVEC_REDUCER_SUM, 2, 2},
    {"segmin", GVEC_FN_SEGMENTS, GVEC_REDUCER_MIN, 2, 2},
    {"segmax", GVEC_FN_SEGMENTS, GVEC_REDUCER_MAX, 2, 2},
    {"segment", GVEC_FN_SEGMENT, 0, 2, 2},
    {"global", GVEC_FN_GLOBAL, 0, 1, 1},

    {"cumsum", GVEC_FN_SCAN, GVEC_REDUCER_SUM, 1, 1},
    {"cumprod", GVEC_FN_SCAN, GVEC_REDUCER_PROD, 1, 1},
    {"cummin", GVEC_FN_SCAN, GVEC_REDUCER_MIN, 1, 1},
    {"cummax", GVEC_FN_SCAN, GVEC_REDUCER_MAX, 1, 1},
    {"sort", GVEC_FN_SORT, false, 1, 1},
    {"argsort", GVEC_FN_SORT, true, 1, 1},
    {"search", GVEC_FN_SEARCH, 0, 2, 2},

    {"len", GVEC_FN_LEN, 0, 1, 1},
    {"iota", GVEC_FN_IOTA, 0, 1, 1},
    {"concat", GVEC_FN_CONCAT, 0, 1, UINT32_MAX},
    {"bit", GVEC_FN_BIT, 0, 2, 2},
    {"matrix", GVEC_FN_MATRIX, 0, 2, 3},
    {"column", GVEC_FN_COLUMN, 0, 1, 1},
    {"array", GVEC_FN_ARRAY, 0, 2, 7},
    {"flat", GVEC_FN_FLAT, 0, 1, 1},
    {"transpose", GVEC_FN_TRANSPOSE, 0, 1, 7},
    {"roll", GVEC_FN_ROLL, 0, 2, 2},
    {"shift", GVEC_FN_SHIFT, 0, 2, 2},
    {"index", GVEC_FN_INDEX, 0, 1, 1},

    GVEC_TYPES(CAST)

    {"clamp", GVEC_FN_CLAMP, GVEC_REDUCER_MAX, 3, 3},
    {"mod", GVEC_FN_MOD, 0, 2, 2},
    {"bits", GVEC_FN_BITS, 0, 1, 1},
    {"popcount", GVEC_FN_BIT_COUNT, GVEC_OP_POPCOUNT, 1, 1},
    {"clz", GVEC_FN_BIT_COUNT, GVEC_OP_LEADING_ZEROS, 1, 1},
    {"complex", GVEC_FN_COMPLEX, 0, 2, 2},
    {"real", GVEC_FN_PART, 0, 1, 1},
    {"imag", GVEC_FN_PART, 1, 1, 1},
    {"conj", GVEC_FN_CONJUGATE, 0, 1, 1},
    {"arg", GVEC_FN_ANGLE, 0, 1, 1},
    {"fabs", GVEC_FN_ON_FLOATS, GVEC_OP_ABS, 1, 1},
    {"fmod", GVEC_FN_ON_FLOATS, GVEC_OP_REMAINDER, 2, 2},
    {"nearbyint", GVEC_FN_ON_FLOATS, GVEC_OP_RINT, 1, 1},
    GVEC_NUMBER_OPERATIONS(ON_NUMBERS, f64)
    GVEC_INTEGER_OPERATIONS(ON_NUMBERS, i64)
    GVEC_FLOAT_OPERATIONS(ON_FLOATS, f64, , u64)
    GVEC_RANDOM_OPERATIONS(RANDOM)
};
/* clang-format on */

const size_t gvec_function_count = sizeof gvec_functions / sizeof gvec_functions[0];

bool gvec_takes_axis(const gvec_function *function, uint32_t operands)
{
    switch (function->id) {
    case GVEC_FN_EXTREME:
        return operands == 1;
    case GVEC_FN_LEN:
    case GVEC_FN_INDEX:
    case GVEC_FN_ROLL:
    case GVEC_FN_SHIFT:
    case GVEC_FN_SCAN:
        return true;
    case GVEC_FN_ROWS:
    case GVEC_FN_COLUMNS:
        return false;
    default:
        return function->id >= GVEC_FN_WHOLE && function->id < GVEC_FN_SEGMENTS;
    }
}
