/* SPDX-License-Identifier: MIT */
/*
 * Finishes a sort that took only the top bits of its keys. A tie is the stretch of pairs that share
 * those. One that is out of order is sorted in place if it is short, and else with the other long
 * ones, at the side.
 */
#ifndef GSP_TIES_H
#define GSP_TIES_H

#include "elements.h"

enum {
    GSP_SHORT_TIE = 64,
    GSP_CHECKED_PLACES = 4 /* for each i, whose loads are in flight together */
};

typedef struct gsp_long_tie {
    uint32_t first;
    uint32_t side_first;
} gsp_long_tie;

/* The sets of bits and the count start as zeros. */
typedef struct gsp_ties {
    uint64_t *keys;
    void *payloads;
    uint64_t count;
    uint32_t payload_size;
    uint32_t shift;           /* the bits below the sorted ones */
    uint32_t *firsts, *lasts; /* a bit for each place, for the short ties */
    uint32_t *claimed;        /* a bit for each GSP_SHORT_TIE places, where a long tie starts */
    gsp_long_tie *long_ties;
    uint64_t *long_count; /* how many there are, times 2^32, plus their pairs */
} gsp_ties;

/* The first place from first up to last whose top bits are above those, or not below them. */
GVEC_INLINE uint64_t gsp_past_tie(const uint64_t *keys, uint32_t shift, uint64_t first,
                                  uint64_t last, uint64_t key, bool past_own)
{
    while (first < last) {
        const uint64_t middle = first + (last - first) / 2;

        if (keys[middle] >> shift < (key >> shift) + past_own)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

GVEC_INLINE void gsp_note_long_tie(const gsp_ties *ties, uint64_t place)
{
    const uint64_t key = ties->keys[place];
    const uint64_t first = gsp_past_tie(ties->keys, ties->shift, 0, place, key, false);

    if (gsp_atomic_set(ties->claimed, first / GSP_SHORT_TIE))
        return;

    const uint64_t stop = gsp_past_tie(ties->keys, ties->shift, place, ties->count, key, true);
    const uint64_t before = gsp_atomic_add(ties->long_count, (UINT64_C(1) << 32) + stop - first);
    const gsp_long_tie tie = {(uint32_t)first, (uint32_t)before};

    ties->long_ties[before >> 32] = tie;
}

/* The key at that place is below the one before it. */
GVEC_INLINE void gsp_note_tie(const gsp_ties *ties, uint64_t place)
{
    const uint64_t top = ties->keys[place] >> ties->shift;
    uint64_t first = place - 1, last = place;

    GSP_KEEP_LOOP
    while (last - first < GSP_SHORT_TIE && first && ties->keys[first - 1] >> ties->shift == top)
        first--;
    GSP_KEEP_LOOP
    while (last - first < GSP_SHORT_TIE && last + 1 < ties->count &&
           ties->keys[last + 1] >> ties->shift == top)
        last++;
    if (last - first >= GSP_SHORT_TIE) {
        gsp_note_long_tie(ties, place);
    } else {
        gsp_atomic_set(ties->firsts, first);
        gsp_atomic_set(ties->lasts, last);
    }
}

/* Notes the ties that are out of order. For each i below apart. */
typedef struct gsp_tie_step {
    gsp_ties ties;
    uint64_t apart;
} gsp_tie_step;

GVEC_INLINE void gsp_tie_at(const gsp_tie_step *step, uint64_t i)
{
    const gsp_ties *ties = &step->ties;
    uint32_t falls = 0;

    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_CHECKED_PLACES; k++) {
        const uint64_t place = gsp_min(i + k * step->apart + 1, ties->count - 1);

        falls |= (uint32_t)(ties->keys[place] < ties->keys[place - 1]) << k;
    }
    GSP_KEEP_LOOP
    for (; falls; falls &= gsp_low_mask(gsp_bit_length(falls) - 1))
        gsp_note_tie(ties,
                     gsp_min(i + (gsp_bit_length(falls) - 1) * step->apart + 1, ties->count - 1));
}

/* Sorts the short ties by insertion. For each word of firsts. */
typedef gsp_ties gsp_untie_step;

GVEC_INLINE void gsp_untie_at(const gsp_untie_step *ties, uint64_t i)
{
    const uint32_t size = ties->payload_size == 8 ? 8 : 4;

    for (uint32_t firsts = ties->firsts[i]; firsts; firsts &= firsts - 1) {
        const uint64_t first = i * 32 + gsp_bit_length(firsts & (0 - firsts)) - 1;

        for (uint64_t done = first; !(ties->lasts[done / 32] >> done % 32 & 1); done++) {
            const uint64_t key = ties->keys[done + 1];
            const uint64_t payload = gsp_get(ties->payloads, size, done + 1);
            uint64_t place = done + 1;

            for (; place > first && key < ties->keys[place - 1]; place--) {
                ties->keys[place] = ties->keys[place - 1];
                gsp_put(ties->payloads, size, place, gsp_get(ties->payloads, size, place - 1));
            }
            ties->keys[place] = key;
            gsp_put(ties->payloads, size, place, payload);
        }
    }
}

typedef enum gsp_side_move {
    GSP_TO_SIDE,
    GSP_FIND_HOMES, /* once the side is sorted */
    GSP_FROM_SIDE
} gsp_side_move;

/* For each pair of the long ties. */
typedef struct gsp_side_step {
    gsp_ties ties;
    uint64_t tie_count;
    uint64_t *keys;
    void *payloads;
    uint32_t *homes;
    gsp_side_move move;
} gsp_side_step;

GVEC_INLINE uint64_t gsp_source_of_side(const gsp_side_step *step, uint64_t i)
{
    const gsp_long_tie *ties = step->ties.long_ties;
    uint64_t low = 0, high = step->tie_count - 1;

    while (low < high) {
        const uint64_t middle = high - (high - low) / 2;

        if (ties[middle].side_first <= i)
            low = middle;
        else
            high = middle - 1;
    }
    return ties[low].first + i - ties[low].side_first;
}

GVEC_INLINE void gsp_side_at(const gsp_side_step *step, uint64_t i)
{
    const gsp_ties *ties = &step->ties;

    if (step->move == GSP_TO_SIDE) {
        const uint64_t source = gsp_source_of_side(step, i);

        step->keys[i] = ties->keys[source];
        gsp_put(step->payloads, ties->payload_size, i,
                gsp_get(ties->payloads, ties->payload_size, source));
    } else if (step->move == GSP_FIND_HOMES) {
        step->homes[i] =
            (uint32_t)(gsp_past_tie(ties->keys, ties->shift, 0, ties->count, step->keys[i], false) +
                       i - gsp_past_tie(step->keys, ties->shift, 0, i, step->keys[i], false));
    } else {
        ties->keys[step->homes[i]] = step->keys[i];
        gsp_put(ties->payloads, ties->payload_size, step->homes[i],
                gsp_get(step->payloads, ties->payload_size, i));
    }
}

#endif
