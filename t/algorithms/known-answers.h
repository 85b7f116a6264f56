/* SPDX-License-Identifier: MIT */
/* Scatters and keyed folds with known answers, to run on contexts of every kind. */
#ifndef KNOWN_ANSWERS_H
#define KNOWN_ANSWERS_H

#include "items.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KNOWN_ANSWERS(X)                                                                           \
    X(known_scatter, "a scatter puts each value at its index")                                     \
    X(known_scatter_if, "a scatter under a condition leaves the other places alone")               \
    X(known_runs, "only neighbouring keys make a run")                                             \
    X(known_equality, "an equality of the caller's joins neighbours, under the first key")         \
    X(known_wrapping, "a sum wraps in a narrow output")                                            \
    X(known_repeatable, "a float sum has the same bits on every run")                              \
    X(known_order, "an operator that does not commute gets its operands in order")                 \
    X(known_lazy_runs, "lazy keys and values are folded by run")

#define DECLARE_KNOWN_ANSWER(name, title) void name(gpuvec_context *ctx);
KNOWN_ANSWERS(DECLARE_KNOWN_ANSWER)

/* Sums 256 runs of lazy items; n is a multiple of 256. */
void check_lazy_runs(gpuvec_context *ctx, int64_t n);

#ifdef __cplusplus
}
#endif

#endif
