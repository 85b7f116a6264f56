/* SPDX-License-Identifier: MIT */
/* A batch on its way to sorted order. The queue holds keys as codes (see gpusparse-search.h). */
#ifndef GSP_BATCH_H
#define GSP_BATCH_H

#include "elements.h"

/* What one look at all codes tells. It starts as zeros. */
typedef struct gsp_survey {
    uint64_t first;
    uint64_t not_lowest; /* the complement, so that a maximum from zero finds it */
    uint64_t highest;
    uint64_t differing; /* the bits in which some code differs from the first */
    uint64_t unsorted;
} gsp_survey;

GVEC_INLINE bool gsp_shares_high_word(const gsp_survey *survey)
{
    return survey->differing >> 32 == 0;
}

/* A rank for each of a batch's distinct codes, by number. Narrow ones stay in a GPU's first cache.
 */
typedef struct gsp_ranks {
    void *data;
    uint32_t size; /* 2 or 4 */
} gsp_ranks;

GVEC_INLINE uint32_t gsp_rank_of(gsp_ranks ranks, uint64_t number)
{
    return ranks.size == 2 ? ((const uint16_t *)ranks.data)[number]
                           : ((const uint32_t *)ranks.data)[number];
}

enum {
    GSP_FIELDS = 4
};

/* A shorter sort key with the order of the code: fields of code - base, packed together. */
typedef struct gsp_packing {
    uint64_t base;
    uint64_t masks[GSP_FIELDS]; /* as packed */
    uint32_t shifts[GSP_FIELDS];
    uint32_t fields;        /* with none, the sort key is code - base */
    const uint64_t *ranked; /* NULL, or in place of all that, the code for each sort key */
} gsp_packing;

GVEC_INLINE uint64_t gsp_pack(const gsp_packing *packing, uint64_t code)
{
    uint64_t key = 0;

    code -= packing->base;
    if (!packing->fields)
        return code;
    GSP_UNROLL
    for (int f = 0; f < GSP_FIELDS; f++)
        key |= code >> packing->shifts[f] & packing->masks[f];
    return key;
}

GVEC_INLINE uint64_t gsp_unpack(const gsp_packing *packing, uint64_t key)
{
    uint64_t code = 0;

    if (packing->ranked)
        return packing->ranked[key];
    if (!packing->fields)
        return packing->base + key;
    GSP_UNROLL
    for (int f = 0; f < GSP_FIELDS; f++)
        code |= (key & packing->masks[f]) << packing->shifts[f];
    return packing->base + code;
}

typedef struct gsp_sort_keys {
    void *data;
    uint32_t size; /* 4 or 8 */
    gsp_packing packing;
} gsp_sort_keys;

GVEC_INLINE uint64_t gsp_code_of(const gsp_sort_keys *keys, uint64_t i)
{
    return gsp_unpack(&keys->packing, gsp_get(keys->data, keys->size, i));
}

/* ---- Steps: each is run for every i below a count, in any order ---- */

/* Restores whole codes, where only their low words were staged. */
typedef struct gsp_widen_step {
    const gsp_survey *survey;
    const uint32_t *low_words;
    uint64_t *codes;
} gsp_widen_step;

GVEC_INLINE void gsp_widen_at(const gsp_widen_step *step, uint64_t i)
{
    if (gsp_shares_high_word(step->survey))
        step->codes[i] = step->survey->first >> 32 << 32 | step->low_words[i];
}

typedef struct gsp_repack_step {
    gsp_sort_keys from, to;
} gsp_repack_step;

GVEC_INLINE void gsp_repack_at(const gsp_repack_step *step, uint64_t i)
{
    const uint64_t code = step->from.packing.base + gsp_get(step->from.data, step->from.size, i);

    gsp_put(step->to.data, step->to.size, i, gsp_pack(&step->to.packing, code));
}

/* What a pool holds. It starts as zeros. */
typedef struct gsp_tally {
    uint64_t needed; /* the pool's own counter */
    uint64_t items;
    uint64_t removals;
    uint64_t extent;   /* one past the last used slot */
    uint64_t not_junk; /* the complement of the first slot whose action is unknown */
} gsp_tally;

enum {
    GSP_TALLY_SLOTS = 128 /* for each i */
};

typedef struct gsp_tally_step {
    const uint8_t *actions;
    uint64_t capacity;
    gsp_tally *tally;
} gsp_tally_step;

/* Looks at GSP_TALLY_SLOTS slots, that far apart. */
GVEC_INLINE gsp_tally gsp_tally_slots(const gsp_tally_step *step, uint64_t first, uint32_t apart)
{
    const uint32_t reach =
        (uint32_t)gsp_min(step->capacity - gsp_min(first, step->capacity), GSP_TALLY_SLOTS * apart);
    uint32_t items = 0, removals = 0, extent = 0, junk = UINT32_MAX;

    for (uint32_t at = 0; at < reach; at += apart) {
        const uint8_t action = step->actions[first + at];

        items += action != GPUSPARSE_UNUSED;
        removals += action == GPUSPARSE_REMOVE;
        extent = action != GPUSPARSE_UNUSED ? at + 1 : extent;
        junk = action > GPUSPARSE_REMOVE && at < junk ? at : junk;
    }

    const gsp_tally seen = {0, items, removals, items ? first + extent : 0,
                            junk == UINT32_MAX ? 0 : ~(first + junk)};

    return seen;
}

GVEC_INLINE void gsp_add_to_tally(gsp_tally *all, gsp_tally seen)
{
    if (seen.items) {
        gsp_atomic_add(&all->items, seen.items);
        gsp_atomic_max(&all->extent, seen.extent);
    }
    if (seen.removals)
        gsp_atomic_add(&all->removals, seen.removals);
    if (seen.not_junk)
        gsp_atomic_max(&all->not_junk, seen.not_junk);
}

GVEC_INLINE void gsp_tally_at(const gsp_tally_step *step, uint64_t i)
{
    gsp_add_to_tally(step->tally, gsp_tally_slots(step, i * GSP_TALLY_SLOTS, 1));
}

/* One-bit sort keys that put a pool's used slots first. */
typedef struct gsp_unused_step {
    const uint8_t *actions;
    uint32_t *unused;
} gsp_unused_step;

GVEC_INLINE void gsp_unused_at(const gsp_unused_step *step, uint64_t i)
{
    step->unused[i] = step->actions[i] == GPUSPARSE_UNUSED;
}

#endif
