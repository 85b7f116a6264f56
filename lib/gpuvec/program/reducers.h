/* SPDX-License-Identifier: MIT */
/*
 * The table of reducers, for formulas, gpuvec_reduce, gpuvec_reduce_by_key, gpuvec_scan and the
 * columns of a map. Valid as C11, CUDA and for NVRTC.
 */
#ifndef GVEC_PROGRAM_REDUCERS_H
#define GVEC_PROGRAM_REDUCERS_H

#ifndef __CUDACC_RTC__
#include "operations.h"
#include "types.h"
#endif

/*
 * X(name, the caller's word for it, the same as a formula, whether it outgrows its operands' type
 * and so needs 64 bits, the value for accumulators a and b of kind k).
 */
/* clang-format off */
#define GVEC_REDUCERS(X, k) \
    X(SUM,   "sum",   "a + b",     true,  GVEC_ON_WORDS(ADD, k, k, a, b, 0)) \
    X(PROD,  "prod",  "a * b",     true,  GVEC_ON_WORDS(MULTIPLY, k, k, a, b, 0)) \
    X(MIN,   "min",   "min(a, b)", false, GVEC_ON_WORDS(MIN, k, k, a, b, 0)) \
    X(MAX,   "max",   "max(a, b)", false, GVEC_ON_WORDS(MAX, k, k, a, b, 0)) \
    X(FIRST, "first", "a",         false, a) \
    X(LAST,  "last",  "b",         false, b) \
    X(AND,   "and",   "a & b",     false, a & b) \
    X(OR,    "or",    "a | b",     false, a | b) \
    X(XOR,   "xor",   "a ^ b",     false, a ^ b)

/*
 * Y(name, kind, operation, identity) for the reducers that commute and have an identity, on each
 * kind that they need. Formulas and scans run these. Unsigned sums and products wrap as signed ones
 * do. ARGMIN reduces pairs, and is apart.
 */
#define GVEC_REDUCTIONS(Y) \
    Y(SUM_F64,  f64, ADD,      0) \
    Y(SUM_I64,  i64, ADD,      0) \
    Y(PROD_F64, f64, MULTIPLY, 0x3ff0000000000000ULL) \
    Y(PROD_I64, i64, MULTIPLY, 1) \
    Y(MIN_F64,  f64, MIN,      GVEC_INFINITY_BITS) \
    Y(MIN_I64,  i64, MIN,      ~GVEC_SIGN_BIT) \
    Y(MIN_U64,  u64, MIN,      ~0ULL) \
    Y(MAX_F64,  f64, MAX,      GVEC_SIGN_BIT | GVEC_INFINITY_BITS) \
    Y(MAX_I64,  i64, MAX,      GVEC_SIGN_BIT) \
    Y(MAX_U64,  u64, MAX,      0)

#define GVEC_NAME_REDUCER(name, ...) GVEC_REDUCER_##name,
typedef enum gvec_reducer {
    GVEC_REDUCERS(GVEC_NAME_REDUCER, )
    GVEC_REDUCER_COUNT
} gvec_reducer;

#define GVEC_NAME_REDUCTION(name, ...) GVEC_##name,
typedef enum gvec_reduction {
    GVEC_REDUCTIONS(GVEC_NAME_REDUCTION)
    GVEC_ARGMIN
} gvec_reduction;
/* clang-format on */

/* A reduction's running state. Only ARGMIN has an index; its value is an i64 key. */
typedef struct gvec_partial {
    gvec_word value;
    uint64_t index;
} gvec_partial;

GVEC_INLINE gvec_partial gvec_identity(uint32_t reduction)
{
#define GVEC_IDENTITY_CASE(name, k, operation, identity)                                           \
    if (reduction == GVEC_##name)                                                                  \
        partial.value = (identity);
    gvec_partial partial = {~GVEC_SIGN_BIT, ~0ULL};

    GVEC_REDUCTIONS(GVEC_IDENTITY_CASE)
    return partial;
}

/* ARGMIN's way to combine. */
GVEC_INLINE gvec_partial gvec_first_least(gvec_partial a, gvec_partial b)
{
    if (a.value == b.value ? a.index <= b.index : gvec_as_i64(a.value) < gvec_as_i64(b.value))
        return a;
    return b;
}

#ifndef __CUDACC_RTC__ /* not embedded */
GVEC_INLINE gvec_partial gvec_combine(uint32_t reduction, gvec_partial a, gvec_partial b)
{
#define GVEC_COMBINE_CASE(name, k, operation, identity)                                            \
    case GVEC_##name:                                                                              \
        a.value = GVEC_ON_WORDS(operation, k, k, a.value, b.value, 0);                             \
        return a;
    switch (reduction) {
        GVEC_REDUCTIONS(GVEC_COMBINE_CASE)
    default:
        return gvec_first_least(a, b);
    }
}

/* Any reducer, on two accumulators of that kind. */
GVEC_INLINE gvec_word gvec_reduce_words(gvec_reducer reducer, gvec_kind kind, gvec_word a,
                                        gvec_word b)
{
#define GVEC_REDUCER_CASE(name, word, formula, widens, value)                                      \
    case GVEC_REDUCER_##name:                                                                      \
        return (value);
#define GVEC_REDUCE_IN(k)                                                                          \
    switch (reducer) {                                                                             \
        GVEC_REDUCERS(GVEC_REDUCER_CASE, k)                                                        \
    default:                                                                                       \
        return b;                                                                                  \
    }
    if (kind == GVEC_KIND_f64)
        GVEC_REDUCE_IN(f64)
    if (kind == GVEC_KIND_u64)
        GVEC_REDUCE_IN(u64)
    GVEC_REDUCE_IN(i64)
}

/* Whether it folds complex numbers by folding each part. */
GVEC_INLINE bool gvec_reducer_goes_by_parts(gvec_reducer reducer)
{
    return reducer == GVEC_REDUCER_SUM || reducer == GVEC_REDUCER_FIRST ||
           reducer == GVEC_REDUCER_LAST;
}

/* Whether the reducer has a reduction for every kind of accumulator. */
GVEC_INLINE bool gvec_reducer_has_identity(gvec_reducer reducer)
{
    return reducer <= GVEC_REDUCER_MAX;
}

/* For a reducer that has an identity, and an accumulator's kind. */
GVEC_INLINE gvec_reduction gvec_reduction_of(gvec_reducer reducer, gvec_kind kind)
{
#define GVEC_BY_KIND(name, on_unsigned)                                                            \
    (kind == GVEC_KIND_f64   ? GVEC_##name##_F64                                                   \
     : kind == GVEC_KIND_u64 ? GVEC_##name##_##on_unsigned                                         \
                             : GVEC_##name##_I64)
    switch (reducer) {
    case GVEC_REDUCER_SUM:
        return GVEC_BY_KIND(SUM, I64);
    case GVEC_REDUCER_PROD:
        return GVEC_BY_KIND(PROD, I64);
    case GVEC_REDUCER_MIN:
        return GVEC_BY_KIND(MIN, U64);
    default:
        return GVEC_BY_KIND(MAX, U64);
    }
}

/* The identity as an accumulator. Those of min and max are the type's own extremes, since the
 * accumulator's would not survive a store to the type. */
GVEC_INLINE gvec_word gvec_identity_for(gvec_reducer reducer, uint32_t type)
{
    if (!gvec_type_is_float(type) && reducer == GVEC_REDUCER_MIN)
        return gvec_type_greatest(type);
    if (!gvec_type_is_float(type) && reducer == GVEC_REDUCER_MAX)
        return (gvec_word)gvec_type_least(type);
    return gvec_identity(gvec_reduction_of(reducer, gvec_accumulator_kind(type))).value;
}

/* GVEC_REDUCER_COUNT if no reducer has that name. */
static inline gvec_reducer gvec_reducer_named(const char *name)
{
#define GVEC_MATCH_REDUCER(reducer, word, ...)                                                     \
    if (strcmp(name, word) == 0)                                                                   \
        return GVEC_REDUCER_##reducer;
    GVEC_REDUCERS(GVEC_MATCH_REDUCER, )
    return GVEC_REDUCER_COUNT;
}
#endif

#endif
