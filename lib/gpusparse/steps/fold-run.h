/* SPDX-License-Identifier: MIT */
/* Folds one element of one run, in order, onto its stored value. The grouping depends on the run's
 * places alone, so the bits are the same on every run and back end. */
#ifndef GSP_FOLD_RUN_H
#define GSP_FOLD_RUN_H

#include "reducers.h"
#include "runs.h"

/* Level 1 of the tree folds aligned chunks of 32 places, level 2 chunks of 32 of those, and so on
 * while a level is longer than a short run. The levels lie one after another. */
enum {
    GSP_CHUNK_BITS = 5,
    GSP_CHUNK = 1 << GSP_CHUNK_BITS,
    GSP_GATHERED = 4 /* items whose loads are in flight together */
};

typedef struct gsp_partial {
    uint64_t value;
    uint32_t has_value;
    uint32_t opens_blank; /* an item that left the column out came before any value */
} gsp_partial;

/* For each element of each run. */
typedef struct gsp_fold_step {
    gsp_runs runs;
    const void *values;  /* by item; NULL if all left the column out */
    const uint8_t *gaps; /* NULL, or by item, whether it left the column out */
    const uint8_t *mask; /* NULL, or like values */
    const uint8_t *stored_mask;
    const void *results; /* of an expression, by element and then by run */
    gsp_partial *tree;   /* NULL if no run is long */
    void *stored, *fresh;
    gsp_background background;
    uint64_t width;
    uint64_t first_place; /* what start and stop count from */
    uint32_t size;
    gpuvec_type type;
    gsp_reducer reducer;
} gsp_fold_step;

/* The commonest folds get code of their own: a caller tests for one, and then restates it. */
GVEC_INLINE bool gsp_is_plain_sum(const gsp_fold_step *step, gpuvec_type type)
{
    return step->reducer == GSP_SUM && step->type == type && step->values && !step->gaps &&
           !step->mask && !step->stored_mask;
}

GVEC_INLINE void gsp_restate_plain_sum(gsp_fold_step *step, gpuvec_type type)
{
    step->reducer = GSP_SUM;
    step->type = type;
    step->size = gvec_storage_size(type);
    step->gaps = step->mask = step->stored_mask = NULL;
    if (!step->values)
        __builtin_unreachable();
}

GVEC_INLINE bool gsp_touches(const gsp_fold_step *step, uint64_t item, uint64_t element)
{
    return !step->mask || step->mask[item * step->width + element];
}

GVEC_INLINE bool gsp_gives(const gsp_fold_step *step, uint64_t item)
{
    return step->values && !(step->gaps && step->gaps[item]);
}

GVEC_INLINE gsp_partial gsp_partial_of(const gsp_fold_step *step, uint64_t item, uint64_t element)
{
    gsp_partial partial = {0, false, false};

    if (gsp_touches(step, item, element)) {
        partial.has_value = gsp_gives(step, item);
        partial.opens_blank = !partial.has_value;
    }
    if (partial.has_value)
        partial.value = gvec_any_to_accumulator(
            step->type, gsp_get(step->values, step->size, item * step->width + element));
    return partial;
}

GVEC_INLINE void gsp_combine(const gsp_fold_step *step, gsp_partial *total, gsp_partial next)
{
    if (!total->has_value) {
        total->value = next.value;
        total->has_value = next.has_value;
        total->opens_blank |= next.opens_blank;
    } else if (next.has_value) {
        total->value = gsp_reduce(step->reducer, step->type, total->value, next.value);
    }
}

GVEC_INLINE void gsp_combine_items(const gsp_fold_step *step, gsp_partial *total, uint32_t place,
                                   uint32_t stop, uint64_t element)
{
    if (!step->runs.order) {
        GSP_KEEP_LOOP
        for (; place < stop; place++)
            gsp_combine(step, total, gsp_partial_of(step, place, element));
        return;
    }
    GSP_KEEP_LOOP
    for (uint32_t left = stop - place; left;) {
        const uint32_t count = left < GSP_GATHERED ? left : (uint32_t)GSP_GATHERED;
        gsp_partial next[GSP_GATHERED];

        GSP_UNROLL
        for (uint32_t k = 0; k < GSP_GATHERED; k++)
            next[k] = gsp_partial_of(step, step->runs.order[place + (k < count ? k : 0)], element);
        GSP_UNROLL
        for (uint32_t k = 0; k < GSP_GATHERED; k++)
            if (k < count)
                gsp_combine(step, total, next[k]);
        place += count;
        left -= count;
    }
}

GVEC_INLINE void gsp_combine_chunks(const gsp_fold_step *step, gsp_partial *total, uint64_t first,
                                    uint64_t stop, uint64_t element)
{
    GSP_KEEP_LOOP
    for (; first < stop; first += GSP_GATHERED) {
        gsp_partial next[GSP_GATHERED];

        GSP_UNROLL
        for (uint32_t k = 0; k < GSP_GATHERED; k++)
            next[k] = step->tree[gsp_min(first + k, stop - 1) * step->width + element];
        GSP_UNROLL
        for (uint32_t k = 0; k < GSP_GATHERED; k++)
            if (first + k < stop)
                gsp_combine(step, total, next[k]);
    }
}

/* Combines the level-1 chunks from low up to high: up the tree on the left, down on the right. */
GVEC_INLINE void gsp_combine_tree(const gsp_fold_step *step, gsp_partial *total, uint64_t low,
                                  uint64_t high, uint64_t element)
{
    const uint64_t chunks = step->runs.items >> GSP_CHUNK_BITS;
    uint64_t level = 0;
    uint32_t shift = 0;

    for (; (high >> shift) - low > GSP_SHORT_RUN; shift += GSP_CHUNK_BITS) {
        const uint64_t above = gsp_divide_up(low, GSP_CHUNK);

        gsp_combine_chunks(step, total, level + low, level + above * GSP_CHUNK, element);
        level += chunks >> shift;
        low = above;
    }
    for (;;) {
        gsp_combine_chunks(step, total, level + low, level + (high >> shift), element);
        if (!shift)
            return;
        low = (high >> shift) * GSP_CHUNK;
        shift -= GSP_CHUNK_BITS;
        level -= chunks >> shift;
    }
}

/* The element that results from a surviving run's inserts, which lie from first up to stop. total
 * has the stored value that they fold onto, if there is one. */
GVEC_INLINE uint64_t gsp_fold_places(const gsp_fold_step *step, gsp_partial total, uint32_t first,
                                     uint32_t stop, uint64_t element)
{
    if (step->tree && stop - first > GSP_SHORT_RUN) {
        const uint32_t low = (uint32_t)gsp_divide_up(first, GSP_CHUNK);

        gsp_combine_items(step, &total, first, low * GSP_CHUNK, element);
        gsp_combine_tree(step, &total, low, stop / GSP_CHUNK, element);
        first = stop / GSP_CHUNK * GSP_CHUNK;
    }
    gsp_combine_items(step, &total, first, stop, element);
    if (!total.has_value)
        return gsp_background_at(step->background, step->size, element);
    if (total.opens_blank)
        total.value =
            gsp_reduce(step->reducer, step->type,
                       gvec_any_to_accumulator(
                           step->type, gsp_background_at(step->background, step->size, element)),
                       total.value);
    return gvec_any_from_accumulator(step->type, total.value);
}

/* The same for a reducer that takes no input. */
GVEC_INLINE uint64_t gsp_describe_places(const gsp_fold_step *step, gsp_partial stored,
                                         uint32_t first, uint32_t stop)
{
    uint64_t value = step->reducer == GSP_COUNT   ? stop - first
                     : step->reducer == GSP_START ? step->first_place + first
                                                  : step->first_place + stop;

    if (gvec_type_is_float(step->type))
        value = gvec_word_f64((double)value);
    if (stored.has_value && step->reducer == GSP_COUNT)
        value = gsp_reduce(GSP_SUM, step->type, stored.value, value);
    return gvec_any_from_accumulator(step->type, value);
}

/* Where a run's last inserts begin, and whether this element has a stored value before them. */
GVEC_INLINE bool gsp_continues(const gsp_fold_step *step, uint64_t run, uint64_t element,
                               uint32_t *first)
{
    const uint64_t target = step->runs.targets[run];
    const uint64_t cut = step->runs.cuts ? step->runs.cuts[run] : 0;

    *first = cut ? (uint32_t)cut : step->runs.starts[run];
    return !cut && gsp_fate_of(target) == GSP_STORED &&
           (!step->stored_mask || step->stored_mask[gsp_slot_of(target) * step->width + element]);
}

GVEC_INLINE void gsp_fold_at(const gsp_fold_step *step, uint64_t i)
{
    const uint64_t run = gsp_row_of(i, step->width), element = i - run * step->width;
    const uint64_t target = step->runs.targets[run];
    const uint64_t at = gsp_slot_of(target) * step->width + element;
    const uint32_t stop = step->runs.stops[run];
    uint32_t first;
    const bool continues = gsp_continues(step, run, element, &first);
    const uint64_t stored = continues ? gsp_get(step->stored, step->size, at) : 0;
    const gsp_partial start = {gvec_any_to_accumulator(step->type, stored), continues, false};
    uint64_t result;

    if (!gsp_survives(target))
        return;
    if (!gsp_takes_input(step->reducer))
        result = gsp_describe_places(step, start, first, stop);
    else if (!step->values)
        result = continues ? stored : gsp_background_at(step->background, step->size, element);
    else if (step->reducer == GSP_EXPRESSION)
        result = gsp_get(step->results, step->size, element * step->runs.count + run);
    else
        result = gsp_fold_places(step, start, first, stop, element);
    gsp_put(gsp_fate_of(target) == GSP_FRESH ? step->fresh : step->stored, step->size, at, result);
}

/* Folds values of 4 bytes, from first to last inclusive, onto a stored one unless that is NULL. */
GVEC_INLINE uint32_t gsp_fold_words(gsp_reducer reducer, gpuvec_type type, const uint32_t *stored,
                                    const uint32_t *first, const uint32_t *last)
{
    uint64_t total = gvec_to_accumulator(type, *first);

    if (stored)
        total = gsp_reduce(reducer, type, gvec_to_accumulator(type, *stored), total);
    GSP_KEEP_LOOP
    while (first != last)
        total = gsp_reduce(reducer, type, total, gvec_to_accumulator(type, *++first));
    return (uint32_t)gvec_from_accumulator(type, total);
}

/* For each element of each chunk of one level of the tree. */
typedef struct gsp_chunk_step {
    gsp_fold_step fold;
    gsp_sort_keys keys;    /* if there are any, chunks that span several runs are skipped */
    uint64_t below, level; /* where the level below, and this one, start in the tree */
    uint32_t shift;        /* a chunk has 1 << shift places */
} gsp_chunk_step;

GVEC_INLINE void gsp_chunk_at(const gsp_chunk_step *step, uint64_t i)
{
    const gsp_fold_step *fold = &step->fold;
    const uint64_t chunk = gsp_row_of(i, fold->width), element = i - chunk * fold->width;
    const uint64_t first = chunk * GSP_CHUNK;
    gsp_partial total = {0, false, false};

    if (step->keys.data &&
        gsp_get(step->keys.data, step->keys.size, chunk << step->shift) !=
            gsp_get(step->keys.data, step->keys.size, ((chunk + 1) << step->shift) - 1))
        return;
    if (step->shift == GSP_CHUNK_BITS)
        gsp_combine_items(fold, &total, (uint32_t)first, (uint32_t)first + GSP_CHUNK, element);
    else
        gsp_combine_chunks(fold, &total, step->below + first, step->below + first + GSP_CHUNK,
                           element);
    fold->tree[step->level * fold->width + i] = total;
}

#endif
