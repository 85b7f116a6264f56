/* SPDX-License-Identifier: MIT */
/* Builds the index of a store's head, which gpusparse-search.h describes and searches. */
#ifndef GSP_INDEX_H
#define GSP_INDEX_H

#include "elements.h"

/*
 * The first slot of the head whose code is not below this one, which is at most the highest. A few
 * guesses from the keys' mean density, and a few ever longer steps, save most of a bisection's
 * trips to memory where keys are evenly spread.
 */
GVEC_INLINE uint64_t gsp_guess_slot(const gpusparse_view *store, uint64_t lowest, uint64_t span,
                                    uint64_t code)
{
    enum {
        GUESSES = 3,
        STEPS = 3
    };
    const float density = (float)store->head / ((float)span + 1);
    uint64_t first = 0, last = store->head, probe = 0, found = lowest;

    for (int32_t turn = 0; turn < GUESSES + STEPS && last - first > 2; turn++) {
        const bool below = found < code;
        const uint64_t distance =
            turn < GUESSES ? (uint64_t)((float)(below ? code - found : found - code) * density)
                           : UINT64_C(2) << 2 * (turn - GUESSES);

        probe = below ? probe + distance : probe - gsp_min(distance, probe);
        probe = gsp_min(gsp_max(probe, first), last - 1);
        found = gpusparse_code_at_(store->keys, store->key_type, probe);
        first = found < code ? probe + 1 : first;
        last = found < code ? last : probe;
    }
    return gpusparse_bisect_(store->keys, store->key_type, first, last, code);
}

/* How a table cuts keys into buckets. */
typedef struct gsp_scale {
    uint64_t lowest, span, buckets;
    uint32_t shift;
} gsp_scale;

/* For the keys from the slot first to the slot last, in at least 2 buckets. */
GVEC_INLINE gsp_scale gsp_scale_of(const gpusparse_view *store, uint64_t first, uint64_t last,
                                   uint64_t most_buckets)
{
    gsp_scale scale = {gpusparse_code_at_(store->keys, store->key_type, first), 0, 0, 0};

    scale.span = gpusparse_code_at_(store->keys, store->key_type, last) - scale.lowest;
    while (scale.span >> scale.shift >= most_buckets)
        scale.shift++;
    scale.buckets = (scale.span >> scale.shift) + 1;
    return scale;
}

GVEC_INLINE void gsp_put_scale(uint64_t *table, gsp_scale scale)
{
    table[GPUSPARSE_INDEX_LOWEST_] = scale.lowest;
    table[GPUSPARSE_INDEX_SHIFT_] = scale.shift;
    table[GPUSPARSE_INDEX_BUCKETS_] = scale.buckets;
}

/* Zone 0 is below the table's range, zone 1 is its first bucket, and the last zone is above it. */
GVEC_INLINE uint64_t gsp_zone_at(const gpusparse_view *store, gsp_scale scale, uint64_t slot)
{
    const uint64_t code = gpusparse_code_at_(store->keys, store->key_type, slot);

    return code < scale.lowest ? 0
                               : 1 + gsp_min((code - scale.lowest) >> scale.shift, scale.buckets);
}

/* Where a zone ends, among the slots from first up to last. */
GVEC_INLINE uint64_t gsp_zone_end(const gpusparse_view *store, gsp_scale scale, uint64_t zone,
                                  uint64_t first, uint64_t last)
{
    if (zone > scale.buckets || zone > (UINT64_MAX - scale.lowest) >> scale.shift)
        return last;
    return gpusparse_bisect_(store->keys, store->key_type, first, last,
                             scale.lowest + (zone << scale.shift));
}

/* Narrows a table's range to the zone of a slot, if that is crowded. Two looks clear most zones. */
GVEC_INLINE bool gsp_find_crowd(const gpusparse_view *store, gsp_scale scale, uint64_t slot,
                                gpusparse_range_ *range)
{
    const uint64_t zone = gsp_zone_at(store, scale, slot), half = GPUSPARSE_INDEX_CROWD_ / 2;

    if (!(slot >= range->first + half && gsp_zone_at(store, scale, slot - half) == zone) &&
        !(slot + half <= range->last && gsp_zone_at(store, scale, slot + half - 1) == zone))
        return false;
    if (zone)
        range->first = gsp_zone_end(store, scale, zone - 1, range->first, slot);
    range->last = gsp_zone_end(store, scale, zone, slot, range->last);
    return range->last - range->first >= GPUSPARSE_INDEX_CROWD_;
}

/* Writes a span's share of the tables of the crowds that it starts in. It reads no word of the
 * index, so that one launch builds it all. */
GVEC_INLINE void gsp_index_span(const gpusparse_view *store, gsp_scale scale, uint64_t *index,
                                uint64_t span)
{
    const uint64_t outer_buckets = scale.buckets;
    gpusparse_range_ crowd = {0, store->head};

    GSP_KEEP_LOOP
    for (uint32_t level = 0; level < GPUSPARSE_INDEX_INNER_LEVELS_; level++) {
        if (!gsp_find_crowd(store, scale, span * GPUSPARSE_INDEX_SPAN_, &crowd))
            return;

        const uint64_t first_span = gsp_divide_up(crowd.first, GPUSPARSE_INDEX_SPAN_);
        const uint64_t words = crowd.last / GPUSPARSE_INDEX_SPAN_ - first_span;
        const uint64_t own = span - first_span;
        /* The range leaves out both ends, where a few far keys would stretch it. */
        const uint64_t margin = (crowd.last - crowd.first) / 256;
        uint64_t *table =
            index + gpusparse_inner_table_(outer_buckets, store->head, level, crowd.first);

        scale = gsp_scale_of(store, crowd.first + margin, crowd.last - 1 - margin,
                             words - GPUSPARSE_INDEX_STARTS_ - 1);
        if (own == 0)
            gsp_put_scale(table, scale);
        if (own <= scale.buckets)
            table[GPUSPARSE_INDEX_STARTS_ + own] =
                gsp_zone_end(store, scale, own, crowd.first, crowd.last);
    }
}

/* For each of the most buckets and one more, and then for each of the head's whole spans. */
typedef struct gsp_index_step {
    gpusparse_view store;
    uint64_t *index;
    uint64_t most_buckets;
} gsp_index_step;

GVEC_INLINE void gsp_index_at(const gsp_index_step *step, uint64_t i)
{
    const gpusparse_view *store = &step->store;
    const gsp_scale scale = gsp_scale_of(store, 0, store->head - 1, step->most_buckets);
    uint64_t *starts = step->index + GPUSPARSE_INDEX_STARTS_;

    if (i == 0)
        gsp_put_scale(step->index, scale);
    if (i < scale.buckets)
        starts[i] =
            gsp_guess_slot(store, scale.lowest, scale.span, scale.lowest + (i << scale.shift));
    else if (i == scale.buckets)
        starts[i] = store->head;
    else if (i > step->most_buckets)
        gsp_index_span(store, scale, step->index, i - step->most_buckets - 1);
}

#endif
