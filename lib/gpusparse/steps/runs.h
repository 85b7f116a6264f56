/* SPDX-License-Identifier: MIT */
/* Runs, the stretches of a sorted batch that share a key, and what becomes of each. */
#ifndef GSP_RUNS_H
#define GSP_RUNS_H

#include "batch.h"

/* A run of more items than this is long, and is folded through a tree of partial results. */
enum {
    GSP_SHORT_RUN = 64
};

typedef enum gsp_fate {
    GSP_FRESH,   /* a new entry */
    GSP_STORED,  /* an entry that stays */
    GSP_REVIVED, /* a new entry, in the slot that its key had before it was removed */
    GSP_DROPPED, /* an entry that goes */
    GSP_ABSENT   /* no entry, before or after */
} gsp_fate;

/* A target is a fate and a slot. A fresh run's slot is its rank among the fresh ones. */
GVEC_INLINE uint64_t gsp_target(gsp_fate fate, uint64_t slot)
{
    return slot << 3 | fate;
}

GVEC_INLINE gsp_fate gsp_fate_of(uint64_t target)
{
    return (gsp_fate)(target & 7);
}

GVEC_INLINE uint64_t gsp_slot_of(uint64_t target)
{
    return target >> 3;
}

GVEC_INLINE bool gsp_survives(uint64_t target)
{
    return gsp_fate_of(target) < GSP_DROPPED;
}

/* The target of a run with that code, whose last item is or is not a removal. */
GVEC_INLINE uint64_t gsp_locate(const gpusparse_view *store, uint64_t code, bool removes)
{
    const int64_t slot = gpusparse_search_(store, code);

    if (slot < 0)
        return gsp_target(removes ? GSP_ABSENT : GSP_FRESH, 0);
    if (gpusparse_view_holds(store, (uint64_t)slot))
        return gsp_target(removes ? GSP_DROPPED : GSP_STORED, (uint64_t)slot);
    return gsp_target(removes ? GSP_ABSENT : GSP_REVIVED, (uint64_t)slot);
}

typedef struct gsp_runs {
    uint32_t *order;          /* the item at each sorted place; NULL if that is the place */
    uint32_t *starts, *stops; /* in a list of all runs, stops is starts + 1 */
    uint64_t *cuts;           /* NULL, or for each run one past its last removal, or 0 */
    uint64_t *targets;
    uint64_t count, items;
} gsp_runs;

GVEC_INLINE uint64_t gsp_item_at(const gsp_runs *runs, uint64_t place)
{
    return runs->order ? runs->order[place] : place;
}

/* The run that holds a place, where each run has spacing more places than items. */
GVEC_INLINE uint64_t gsp_run_holding(const gsp_runs *runs, uint64_t place, uint64_t spacing)
{
    uint64_t low = 0, high = runs->count - 1;

    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;

        if (runs->stops[middle] + (middle + 1) * spacing <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* ---- Steps ---- */

/* For each sorted place. */
typedef struct gsp_cut_step {
    gsp_runs runs;
    const uint8_t *actions;
} gsp_cut_step;

GVEC_INLINE void gsp_cut_at(const gsp_cut_step *step, uint64_t i)
{
    const gsp_runs *runs = &step->runs;

    if (step->actions[gsp_item_at(runs, i)] == GPUSPARSE_REMOVE)
        gsp_atomic_max(&runs->cuts[gsp_run_holding(runs, i, 0)], i + 1);
}

/* For each run of which only the stop is known. */
typedef struct gsp_start_step {
    gsp_runs runs;
    gsp_sort_keys keys;
} gsp_start_step;

GVEC_INLINE void gsp_start_at(const gsp_start_step *step, uint64_t i)
{
    const uint32_t type = step->keys.size == 8 ? GPUVEC_U64 : GPUVEC_U32;
    const uint64_t last = step->runs.stops[i] - 1;

    step->runs.starts[i] = (uint32_t)gpusparse_bisect_(
        step->keys.data, type, 0, last, gsp_get(step->keys.data, step->keys.size, last));
}

/* For each run of a batch whose sorted keys are the runs' numbers. */
typedef struct gsp_stop_step {
    gsp_runs runs;
    const uint32_t *ranks;
} gsp_stop_step;

GVEC_INLINE void gsp_stop_at(const gsp_stop_step *step, uint64_t i)
{
    step->runs.stops[i] =
        (uint32_t)gpusparse_bisect_(step->ranks, GPUVEC_U32, 0, step->runs.items, i + 1);
}

/* For each run of a batch that made all the entries, one from each. */
typedef struct gsp_own_slot_step {
    uint64_t *targets;
} gsp_own_slot_step;

GVEC_INLINE void gsp_own_slot_at(const gsp_own_slot_step *step, uint64_t i)
{
    step->targets[i] = gsp_target(GSP_STORED, i);
}

/* For each run: updates the store's marks of removal. */
typedef struct gsp_mark_step {
    const uint64_t *targets;
    uint32_t *removed;
} gsp_mark_step;

GVEC_INLINE void gsp_mark_at(const gsp_mark_step *step, uint64_t i)
{
    const uint64_t target = step->targets[i];

    if (gsp_fate_of(target) == GSP_DROPPED || gsp_fate_of(target) == GSP_REVIVED)
        gsp_atomic_toggle(step->removed, gsp_slot_of(target));
}

/* For each run, once a merge has moved the entries: finds its slot anew, and keeps its fate. */
typedef struct gsp_retarget_step {
    gsp_runs runs;
    gsp_sort_keys keys;
    gpusparse_view store;
} gsp_retarget_step;

GVEC_INLINE void gsp_retarget_at(const gsp_retarget_step *step, uint64_t i)
{
    const uint64_t code = gsp_code_of(&step->keys, step->runs.starts[i]);

    step->runs.targets[i] =
        gsp_target(gsp_fate_of(step->runs.targets[i]), gpusparse_search_head_(&step->store, code));
}

/* For each run. */
typedef struct gsp_run_key_step {
    gsp_sort_keys sorted;
    const uint32_t *starts;
    void *keys;
    uint32_t key_type;
} gsp_run_key_step;

GVEC_INLINE void gsp_run_key_at(const gsp_run_key_step *step, uint64_t i)
{
    gsp_put_key(step->keys, step->key_type, i, gsp_code_of(&step->sorted, step->starts[i]));
}

/* For each run: lists its key, and whether it makes no new entry. */
typedef struct gsp_novelty_step {
    gsp_run_key_step keys;
    const uint64_t *targets;
    uint8_t *not_new;
} gsp_novelty_step;

GVEC_INLINE void gsp_novelty_at(const gsp_novelty_step *step, uint64_t i)
{
    const gsp_fate fate = gsp_fate_of(step->targets[i]);

    gsp_run_key_at(&step->keys, i);
    step->not_new[i] = fate != GSP_FRESH && fate != GSP_REVIVED;
}

/* For each element of a pattern's part. */
typedef struct gsp_part_step {
    gsp_runs runs;
    gpusparse_part part;
    int64_t *out;
} gsp_part_step;

GVEC_INLINE void gsp_part_at(const gsp_part_step *step, uint64_t i)
{
    const gsp_runs *runs = &step->runs;

    if (step->part == GPUSPARSE_ITEM_POSITIONS) {
        const uint64_t target = runs->targets[gsp_run_holding(runs, i, 0)];

        step->out[gsp_item_at(runs, i)] = gsp_survives(target) ? (int64_t)gsp_slot_of(target) : -1;
    } else if (step->part == GPUSPARSE_SORTED_ORDER) {
        step->out[i] = (int64_t)gsp_item_at(runs, i);
    } else {
        step->out[i] = i ? runs->stops[i - 1] : 0;
    }
}

#endif
