/* SPDX-License-Identifier: MIT */
/* Lists what a reducer that is an expression works on, for libgpuvec's segmented reduction. */
#ifndef GSP_OPERANDS_H
#define GSP_OPERANDS_H

#include "fold-run.h"

/*
 * Lists an expression's operands: by element, then by run, the value that the run starts from and
 * then its items. Those that take no part are not kept, but each run keeps at least one.
 */
typedef struct gsp_operand_step {
    gsp_fold_step fold;
    uint64_t first_element;
    void *operands;
    uint64_t *segments;
    uint8_t *kept;
} gsp_operand_step;

GVEC_INLINE void gsp_operand_at(const gsp_operand_step *step, uint64_t i)
{
    const gsp_fold_step *fold = &step->fold;
    const gsp_runs *runs = &fold->runs;
    const uint64_t row = gsp_row_of(i, runs->items + runs->count);
    const uint64_t spaced = i - row * (runs->items + runs->count);
    const uint64_t run = gsp_run_holding(runs, spaced, 1), element = step->first_element + row;
    uint32_t first;
    const bool continues = gsp_continues(fold, run, element, &first);
    uint64_t operand = gsp_background_at(fold->background, fold->size, element);
    bool kept = true;

    if (spaced - run > runs->starts[run]) {
        const uint64_t place = spaced - run - 1, item = gsp_item_at(runs, place);

        kept = place >= first && gsp_touches(fold, item, element) && gsp_gives(fold, item);
        if (kept)
            operand = gsp_get(fold->values, fold->size, item * fold->width + element);
    } else if (continues) {
        operand = gsp_get(fold->stored, fold->size,
                          gsp_slot_of(runs->targets[run]) * fold->width + element);
    } else {
        while (first < runs->stops[run] && !gsp_touches(fold, gsp_item_at(runs, first), element))
            first++;
        kept = first == runs->stops[run] || !gsp_gives(fold, gsp_item_at(runs, first));
    }
    gsp_put(step->operands, fold->size, i, operand);
    step->segments[i] = row * runs->count + run;
    step->kept[i] = kept;
}

/* For each sorted place, where the sorted keys are gone: a key that changes as theirs does. */
typedef struct gsp_parity_step {
    gsp_runs runs;
    uint8_t *parities;
} gsp_parity_step;

GVEC_INLINE void gsp_parity_at(const gsp_parity_step *step, uint64_t i)
{
    step->parities[i] = gsp_run_holding(&step->runs, i, 0) & 1;
}

/* For each run of a column of width 1, twice: to pair its stored value with its items' result, and
 * to take what that pair gave. */
typedef struct gsp_join_step {
    gsp_fold_step fold;
    void *results, *pairs;
    uint8_t *parities;
    const void *joined; /* NULL the first time */
} gsp_join_step;

GVEC_INLINE void gsp_join_at(const gsp_join_step *step, uint64_t i)
{
    const gsp_fold_step *fold = &step->fold;
    const uint64_t target = fold->runs.targets[i];
    const bool continues = gsp_fate_of(target) == GSP_STORED;

    if (!step->joined) {
        const uint64_t result = gsp_get(step->results, fold->size, i);

        gsp_put(step->pairs, fold->size, 2 * i,
                continues ? gsp_get(fold->stored, fold->size, gsp_slot_of(target)) : result);
        gsp_put(step->pairs, fold->size, 2 * i + 1, result);
        gsp_put(step->parities, 2, i, (i & 1) * 0x101);
    } else if (continues) {
        gsp_put(step->results, fold->size, i, gsp_get(step->joined, fold->size, i));
    }
}

#endif
