/* SPDX-License-Identifier: MIT */
/*
 * Condenses a batch of very few distinct keys to one total for each, with no sort. The grouping
 * depends on the batch alone, so the bits are the same on every run and back end:
 *
 * - A row is 32 neighbouring items. Those that share a key are folded by pairs, in order.
 * - A strand is a stretch of rows, whose results for each key are folded in turn.
 * - Strands are folded in turn into groups, groups into subtotals, and those into the total.
 */
#ifndef GSP_TOTALS_H
#define GSP_TOTALS_H

#include "fold-run.h"
#include "ranks.h"

enum {
    GSP_ROW_ITEMS = 32,
    GSP_STRANDS = 4, /* in a group */
    GSP_MOST_CELL_BITS = 12,
    /* A GPU's group has 64 KiB: two bytes for each cell, and then a word for each key's code and
     * for each of the strands' totals. */
    GSP_CELL_WORDS = (2 << GSP_MOST_CELL_BITS) / 8,
    GSP_GROUP_WORDS = 65536 / 8 - GSP_CELL_WORDS,
    GSP_MOST_TOTALS = GSP_GROUP_WORDS / GSP_STRANDS
};

/* One column's results for each group, by group, then by number and then by element. A key that a
 * group lacks gets the identity. */
typedef struct gsp_condense_job {
    gsp_code_table table;
    gsp_sort_keys keys; /* with a base at most */
    const void *values; /* NULL if each item's accumulator is constant */
    uint64_t *by_group;
    uint64_t items, strand_items, groups;
    uint64_t identity, constant;
    uint32_t width, size; /* with the width 0, it only numbers the keys */
    gpuvec_type type;
    gsp_reducer reducer;
} gsp_condense_job;

GVEC_INLINE uint64_t gsp_term_of(const gsp_condense_job *job, uint64_t item, uint32_t element)
{
    if (!job->values)
        return job->constant;
    return gvec_any_to_accumulator(job->type,
                                   gsp_get(job->values, job->size, item * job->width + element));
}

/* Folds count accumulators, at least 1, that lie apart. */
GVEC_INLINE uint64_t gsp_fold_apart_as(gsp_reducer reducer, gpuvec_type type, const uint64_t *first,
                                       uint64_t count, uint64_t apart)
{
    enum {
        IN_FLIGHT = 8
    };
    uint64_t total = 0;

    GSP_KEEP_LOOP
    for (uint64_t done = 0; done < count; done += IN_FLIGHT) {
        uint64_t next[IN_FLIGHT];

        GSP_UNROLL
        for (uint32_t k = 0; k < IN_FLIGHT; k++)
            next[k] = first[gsp_min(done + k, count - 1) * apart];
        GSP_UNROLL
        for (uint32_t k = 0; k < IN_FLIGHT; k++)
            if (done + k < count)
                total = done + k ? gsp_reduce(reducer, type, total, next[k]) : next[k];
    }
    return total;
}

/* The commonest fold gets code of its own. */
GVEC_INLINE uint64_t gsp_fold_apart(gsp_reducer reducer, gpuvec_type type, const uint64_t *first,
                                    uint64_t count, uint64_t apart)
{
    if (reducer == GSP_SUM && gvec_type_is_float(type))
        return gsp_fold_apart_as(GSP_SUM, GPUVEC_F64, first, count, apart);
    return gsp_fold_apart_as(reducer, type, first, count, apart);
}

/* Lists of accumulators, each by number and then by element. */
typedef struct gsp_subtotals {
    uint64_t *lists;
    uint64_t count, length;
} gsp_subtotals;

/* For each accumulator of each list that it writes. That is the fold of a chunk of groups. */
typedef struct gsp_subtotal_step {
    gsp_subtotals from, to;
    gpuvec_type type;
    gsp_reducer reducer;
} gsp_subtotal_step;

GVEC_INLINE void gsp_subtotal_at(const gsp_subtotal_step *step, uint64_t i)
{
    const uint64_t length = step->from.length, list = gsp_row_of(i, length);
    const uint64_t first = list * GSP_CHUNK;

    step->to.lists[i] = gsp_fold_apart(step->reducer, step->type,
                                       step->from.lists + first * length + (i - list * length),
                                       gsp_min(step->from.count - first, GSP_CHUNK), length);
}

/* For each element of each run. The sorted items are the distinct keys, by number. */
typedef struct gsp_total_step {
    gsp_fold_step fold;
    gsp_subtotals subtotals;
} gsp_total_step;

GVEC_INLINE void gsp_total_at(const gsp_total_step *step, uint64_t i)
{
    const gsp_fold_step *fold = &step->fold;
    const uint64_t run = gsp_row_of(i, fold->width), element = i - run * fold->width;
    const uint64_t target = fold->runs.targets[run];
    const uint64_t at = gsp_slot_of(target) * fold->width + element;
    uint64_t total = gsp_fold_apart(fold->reducer, fold->type,
                                    step->subtotals.lists +
                                        gsp_item_at(&fold->runs, run) * fold->width + element,
                                    step->subtotals.count, step->subtotals.length);

    if (gsp_fate_of(target) == GSP_STORED)
        total = gsp_reduce(
            fold->reducer, fold->type,
            gvec_any_to_accumulator(fold->type, gsp_get(fold->stored, fold->size, at)), total);
    gsp_put(gsp_fate_of(target) == GSP_FRESH ? fold->fresh : fold->stored, fold->size, at,
            gvec_any_from_accumulator(fold->type, total));
}

#endif
