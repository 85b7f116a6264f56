/* SPDX-License-Identifier: MIT */
/*
 * Condenses a batch of few distinct keys to one total for each, with no sort. The grouping depends
 * on the batch alone, so the bits are the same on every run and back end:
 *
 * - A strand is a stretch of items. Where a team keeps its totals, they are folded in turn.
 * - Any other is cut into rows of 32 items. Those of a row that share a key are folded by pairs, in
 *   order, and the rows' results in turn.
 * - Strands are folded in turn into groups, groups into subtotals, and those into the total.
 */
#ifndef GSP_TOTALS_H
#define GSP_TOTALS_H

#include "fold-run.h"
#include "groups.h"
#include "ranks.h"

/* One column's results: by group, then by number and then by element. A key
 * that a group lacks gets the identity. */
typedef struct gsp_condense_job {
    gsp_code_table table;  /* of the first part */
    const void *keys;      /* by place. The table holds them xor first_key. */
    const uint32_t *order; /* the item at each place; NULL if that is the place */
    const void *values;    /* by item; NULL if each item's accumulator is constant */
    uint64_t *by_group;
    uint64_t first_key, identity, constant;
    uint32_t key_size, size, width;
    size_t most_group_bytes; /* with more, a group folds its values in slices */
    gpuvec_type type;
    gsp_reducer reducer;
    gsp_grouping grouping;
} gsp_condense_job;

GVEC_INLINE gsp_code_table gsp_table_of_part(gsp_code_table first, uint32_t part)
{
    first.cells += part * gsp_cells_and_count(&first);
    first.others = &first.cells[gsp_cells_and_count(&first) - 1].number;
    first.codes = (char *)first.codes + (uint64_t)part * first.room * first.code_size;
    return first;
}

/* For each number of each part: lists the codes, in any order, each with that index. */
typedef struct gsp_list_step {
    gsp_code_table table; /* of the first part. It has mixed codes. */
    uint64_t first_code;
    uint64_t *codes;
    uint32_t *indices;
    uint64_t *count; /* starts as 0. It ends above all the tables' room if one is void. */
} gsp_list_step;

GVEC_INLINE void gsp_list_at(const gsp_list_step *step, uint64_t i)
{
    const uint32_t room = step->table.room, part = (uint32_t)i / room, number = (uint32_t)i % room;
    const uint64_t others = *gsp_table_of_part(step->table, part).others;

    if (others >= room && number == 0)
        gsp_atomic_add(step->count, (uint64_t)GSP_PARTS * room + 1);
    if (others >= room || number > others || (number == 0 && part != 0))
        return;

    const uint64_t place = gsp_atomic_add(step->count, 1);

    if (place >= (uint64_t)GSP_PARTS * room)
        return;
    step->codes[place] = gsp_unmix(((const uint64_t *)step->table.codes)[i]) ^ step->first_code;
    step->indices[place] = (uint32_t)i;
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

/* Lists of accumulators, each by key and then by element. */
typedef struct gsp_subtotals {
    uint64_t *lists;
    uint64_t count, length;
} gsp_subtotals;

/* For each stretch of groups, and each result that one of them has: folds the stretch's. */
typedef struct gsp_subtotal_step {
    const uint64_t *by_group;
    uint64_t *by_stretch;
    uint32_t length; /* of the results of each */
    gpuvec_type type;
    gsp_reducer reducer;
    uint16_t first_groups[GSP_PARTS + 1];
} gsp_subtotal_step;

GVEC_INLINE void gsp_subtotal_at(const gsp_subtotal_step *step, uint64_t i)
{
    const uint32_t length = step->length, stretch = (uint32_t)i / length;
    const uint64_t first = step->first_groups[stretch], stop = step->first_groups[stretch + 1];

    if (first < stop)
        step->by_stretch[i] = gsp_fold_apart(step->reducer, step->type,
                                             step->by_group + first * length + (uint32_t)i % length,
                                             stop - first, length);
}

/* For each element of each run. The sorted items are the keys of the subtotals. */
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
