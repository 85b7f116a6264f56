/* SPDX-License-Identifier: MIT */
/*
 * A sort pass, which has no instructions. It sorts codes: unsigned integers that order as the
 * elements should.
 *
 * For a short slice of the result it first narrows. Each round counts one more digit of the codes
 * that share a bucket with the slice's first or last element, until those two buckets are small, or
 * hold equal codes. Only they and what lies between them are then sorted.
 */
#ifndef GVEC_PROGRAM_ORDER_H
#define GVEC_PROGRAM_ORDER_H

#include "element.h"

enum {
    GVEC_SORT_INPUT = GVEC_PASS_HEADER_WORDS, /* these two are packed, and do not overlap */
    GVEC_SORT_OUTPUT,
    GVEC_SORT_KIND,
    GVEC_SORT_DESCENDS,
    GVEC_SORT_INDEX_SIZE, /* 4 or 8 if it gives positions, and 0 if elements */
    GVEC_SORT_LENGTH,     /* below 2^32 */
    GVEC_SORT_FIRST,      /* the slice */
    GVEC_SORT_COUNT,
    GVEC_SORT_WORDS
};

/* A code is an element's bits with some of them flipped. Every NaN has the highest. */
#define GVEC_DEFINE_CODING(bits)                                                                   \
    typedef struct gvec_coding##bits {                                                             \
        uint##bits##_t flipped;                                                                    \
        uint##bits##_t if_negative; /* flipped besides */                                          \
        uint##bits##_t infinity;    /* the greatest magnitude that is no NaN */                    \
        uint##bits##_t zeros[2];    /* the codes of -0 and +0, which rank alike */                 \
    } gvec_coding##bits;                                                                           \
    GVEC_INLINE gvec_coding##bits gvec_coding_of##bits(const gvec_word *words)                     \
    {                                                                                              \
        const gvec_word kind = words[GVEC_SORT_KIND];                                              \
        const uint##bits##_t sign = (uint##bits##_t)1 << ((bits)-1);                               \
        const uint##bits##_t turned = words[GVEC_SORT_DESCENDS] ? ~(uint##bits##_t)0 : 0;          \
        const gvec_coding##bits integers = {                                                       \
            kind == GVEC_KIND_u##bits ? turned : turned ^ sign, 0, ~sign, {0, 0}};                 \
        const gvec_coding##bits floats = {                                                         \
            turned ^ sign,                                                                         \
            ~sign,                                                                                 \
            (uint##bits##_t)((bits) == 32 ? 0x7f800000U : GVEC_INFINITY_BITS),                     \
            {~sign ^ turned, sign ^ turned}};                                                      \
        return kind == GVEC_KIND_f##bits ? floats : integers;                                      \
    }                                                                                              \
    GVEC_INLINE uint##bits##_t gvec_code_of##bits(const gvec_coding##bits *coding,                 \
                                                  uint##bits##_t element)                          \
    {                                                                                              \
        if (element << 1 >> 1 > coding->infinity)                                                  \
            return ~(uint##bits##_t)0;                                                             \
        return element ^ coding->flipped ^ (element >> ((bits)-1) ? coding->if_negative : 0);      \
    }                                                                                              \
    GVEC_INLINE uint##bits##_t gvec_element_of##bits(const gvec_coding##bits *coding,              \
                                                     uint##bits##_t code)                          \
    {                                                                                              \
        code ^= coding->flipped;                                                                   \
        return code ^ (code >> ((bits)-1) ? coding->if_negative : 0);                              \
    }                                                                                              \
    GVEC_INLINE uint##bits##_t gvec_rank_of##bits(const gvec_coding##bits *coding,                 \
                                                  uint##bits##_t code)                             \
    {                                                                                              \
        return code == coding->zeros[0] ? coding->zeros[1] : code;                                 \
    }
GVEC_DEFINE_CODING(32)
GVEC_DEFINE_CODING(64)

/* ---- Narrowing ---- */

enum {
    GVEC_NARROWING_BITS = 11,
    GVEC_NARROWING_DIGITS = 1 << GVEC_NARROWING_BITS,
    GVEC_SMALL_BUCKET = 2048,
    GVEC_FEWEST_NARROWED = 1 << 16
};

/* The codes from least on, whose open bits are not settled yet. */
typedef struct gvec_bucket {
    uint64_t least;
    uint32_t below; /* how many codes are less than that */
    uint32_t count;
} gvec_bucket;

/* All zero before the first round. */
typedef struct gvec_narrowing {
    gvec_bucket ends[2];
    uint32_t settled_bits;
    uint32_t finished;
} gvec_narrowing;

GVEC_INLINE bool gvec_is_short_slice(int64_t length, int64_t count)
{
    return length >= GVEC_FEWEST_NARROWED && count <= length / 16;
}

GVEC_INLINE uint32_t gvec_small_bucket(uint32_t count)
{
    return gvec_max_u32(GVEC_SMALL_BUCKET, count / 4);
}

GVEC_INLINE uint32_t gvec_most_candidates(uint32_t count)
{
    return count + 2 * gvec_small_bucket(count);
}

/* The bits below the digit that a round counts, when so many are open before it. */
GVEC_INLINE uint32_t gvec_bits_below_digit(uint32_t open_bits)
{
    return open_bits - gvec_min_u32(open_bits, GVEC_NARROWING_BITS);
}

GVEC_INLINE uint64_t gvec_low_bits(uint32_t count)
{
    return count ? ~0ULL >> (64 - count) : 0;
}

/* Moves a bucket to its part that holds that rank. below counts what is less than the digit. */
GVEC_INLINE gvec_bucket gvec_enter_digit(gvec_bucket bucket, const uint32_t *counts, uint32_t digit,
                                         uint32_t below, uint32_t rank, uint32_t shift)
{
    while (below + counts[digit] <= rank)
        below += counts[digit++];
    bucket.least |= (uint64_t)digit << shift;
    bucket.below = below;
    bucket.count = counts[digit];
    return bucket;
}

/* Ends a round whose buckets have moved. Bits in which none of their codes differs from the sample
 * need none. */
GVEC_INLINE void gvec_end_round(gvec_narrowing *state, uint32_t code_bits, uint32_t count,
                                uint64_t differing, uint64_t sample)
{
    const uint64_t open = gvec_low_bits(gvec_bits_below_digit(code_bits - state->settled_bits));
    const uint32_t left = differing & open ? gvec_top_bit(differing & open) + 1 : 0;

    for (uint32_t end = 0; end < 2; end++)
        state->ends[end].least |= sample & open & ~gvec_low_bits(left);
    state->settled_bits = code_bits - left;
    state->finished = left == 0 || gvec_max_u32(state->ends[0].count, state->ends[1].count) <=
                                       gvec_small_bucket(count);
}

/* Candidates lie in three zones, each in the input's order: the first bucket, what is between the
 * two, and the last. Of equal codes, only those within the slice are taken. */
typedef struct gvec_zones {
    uint64_t least, end_of_first, start_of_last, greatest; /* codes, all of them included */
    uint32_t skipped[3], taken[3], start[3];
    uint32_t total;
    uint32_t before_slice; /* of the candidates, once they are sorted */
} gvec_zones;

GVEC_INLINE gvec_zones gvec_zones_of(const gvec_narrowing *state, uint32_t code_bits,
                                     uint32_t first, uint32_t count)
{
    const gvec_bucket low = state->ends[0], high = state->ends[1];
    const uint64_t open = gvec_low_bits(code_bits - state->settled_bits);
    const uint32_t start = open ? low.below : first;
    const uint32_t end = open ? high.below + high.count : first + count;
    const uint32_t middle = gvec_min_u32(low.below + low.count, end) - start;
    const uint32_t last = gvec_max_u32(high.below, start + middle) - start;
    const gvec_zones zones = {low.least,
                              low.least | open,
                              high.least,
                              high.least | open,
                              {start - low.below, 0, 0},
                              {middle, last - middle, end - start - last},
                              {0, middle, last},
                              end - start,
                              first - start};

    return zones;
}

/* 3 for none. */
GVEC_INLINE uint32_t gvec_zone_of(const gvec_zones *zones, uint64_t code)
{
    if (code < zones->least || code > zones->greatest)
        return 3;
    return code <= zones->end_of_first ? 0 : code < zones->start_of_last ? 1 : 2;
}

#endif
