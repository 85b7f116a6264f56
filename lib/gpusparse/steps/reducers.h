/* SPDX-License-Identifier: MIT */
/* A column's reducers: those of libgpuvec's table, and those that only a map has. */
#ifndef GSP_REDUCERS_H
#define GSP_REDUCERS_H

#include "elements.h"
#include "gpuvec/program/reducers.h"

/* Rows that start as the table's do. These reducers describe a key's items, and take no input. */
#define GSP_DESCRIBERS(X) X(COUNT, "count", ) X(START, "start", ) X(STOP, "stop", )

/* Those of the table keep their numbers. */
/* clang-format off */
#define GSP_NAME_REDUCER(name, ...) GSP_##name,
typedef enum gsp_reducer {
    GVEC_REDUCERS(GSP_NAME_REDUCER, )
    GSP_DESCRIBERS(GSP_NAME_REDUCER)
    GSP_EXPRESSION,
    GSP_FOLLOW /* takes the row that came with the value that another column keeps */
} gsp_reducer;
/* clang-format on */

GVEC_INLINE bool gsp_takes_input(gsp_reducer reducer)
{
    return reducer < GSP_COUNT || reducer >= GSP_EXPRESSION;
}

/* A column hands the first NaN on with its payload, where a formula may give any NaN. */
GVEC_INLINE gvec_word gsp_extreme(gvec_reducer which, gvec_kind kind, gvec_word a, gvec_word b)
{
    const double x = gvec_as_f64(a), y = gvec_as_f64(b);

    if (kind == GVEC_KIND_f64 && (x != x || y != y))
        return x != x ? a : b;
    return gvec_reduce_words(which, kind, a, b);
}

/* One of the table's reducers, on two accumulators. Only min and max tell signed from unsigned, and
 * saying so keeps the kernels short. */
GVEC_INLINE gvec_word gsp_reduce(gsp_reducer reducer, gpuvec_type type, gvec_word a, gvec_word b)
{
    const gvec_kind kind = gvec_accumulator_kind(type);

    switch (reducer) {
    case GSP_MIN:
        return gsp_extreme(GVEC_REDUCER_MIN, kind, a, b);
    case GSP_MAX:
        return gsp_extreme(GVEC_REDUCER_MAX, kind, a, b);
    default:
        return gvec_reduce_words((gvec_reducer)reducer,
                                 kind == GVEC_KIND_f64 ? kind : GVEC_KIND_i64, a, b);
    }
}

#endif
