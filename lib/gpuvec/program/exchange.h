/* SPDX-License-Identifier: MIT */
/*
 * The format of an exchange step, which combines reductions across ranks.
 *
 * Each global() of a formula makes some parts, in an order that depends on the text alone. Which of
 * them share a step depends on the lengths too, and so may differ from rank to rank.
 */
#ifndef GVEC_PROGRAM_EXCHANGE_H
#define GVEC_PROGRAM_EXCHANGE_H

#include "program.h"

enum {
    GVEC_EXCHANGE_OUTGOING = GVEC_PASS_HEADER_WORDS,
    GVEC_EXCHANGE_INCOMING,
    GVEC_EXCHANGE_FIRST,
    GVEC_EXCHANGE_COUNT,
    GVEC_EXCHANGE_SIZE, /* its parts and their words, taken together */
    GVEC_EXCHANGE_PARTS /* a word for each */
};

enum {
    GVEC_MOST_EXCHANGE_PARTS = 128,
    GVEC_MOST_EXCHANGE_WORDS = 1 << 28
};

/* A part is combined as a gvec_reduction says, or else holds what a variance is made from. */
enum {
    GVEC_MOMENTS = GVEC_ARGMIN + 1
};

/* Those are an array of f64 each. The two sums are of differences from the origin. */
enum {
    GVEC_MOMENT_COUNT,
    GVEC_MOMENT_ORIGIN,
    GVEC_MOMENT_SUM,
    GVEC_MOMENT_SQUARES,
    GVEC_MOMENT_ARRAYS
};

static inline gvec_word gvec_exchange_part(uint32_t how, uint64_t results)
{
    return results << 8 | how;
}

static inline uint32_t gvec_part_how(gvec_word part)
{
    return part & 255;
}

static inline size_t gvec_part_results(gvec_word part)
{
    return part >> 8;
}

static inline size_t gvec_part_words(gvec_word part)
{
    return gvec_part_results(part) * (gvec_part_how(part) == GVEC_MOMENTS ? GVEC_MOMENT_ARRAYS : 1);
}

#endif
