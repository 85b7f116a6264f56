/* SPDX-License-Identifier: MIT */
/*
 * A flush: sort the items, plan what each run of equal keys does, fold the values, merge.
 *
 * All that can fail comes before the first write to an entry. Mostly the plan's exact counts say
 * what to allocate. A rider may be sorted in the queue itself, so then bounds say it, before that.
 */
#include "flush.h"

#include "expression.h"
#include "gpusparse/store/change.h"
#include "gpusparse/store/copy.h"
#include "new-keys.h"
#include "sorting.h"
#include "tiny.h"

enum {
    ABSORBED_SHARE = 8 /* a batch this much smaller than the store touches all its cache lines */
};

typedef struct flush {
    gsp_store *store;
    gsp_queue *queue;
    gsp_sorting sorting;
    size_t rider_column;
    gsp_folding folding;
    gsp_change change;
    gsp_pattern pattern, *kept_pattern;
    bool keeps_pattern;
    gpuvec_vector **added; /* NULL, or receives the new keys */
    bool fuses;            /* the plan folds the short runs */
    bool absorbs;          /* and merges too, into the spare */
    uint64_t *plan_work;
    size_t plan_words;
} flush;

static void set_inputs(const gsp_schema *schema, const gsp_queue *queue, gsp_input *inputs)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        inputs[c] =
            (gsp_input){.is_given = queue->supplies[c].given && gsp_takes_input(column->reducer)};
        if (inputs[c].is_given)
            inputs[c].values = gsp_values_in(column, queue->table, 0);
    }
}

/* If only one column is given, it may ride. */
static gsp_rider find_rider(flush *f)
{
    const gsp_schema *schema = &f->store->schema;
    const gsp_queue *queue = f->queue;
    size_t given = 0;

    for (size_t c = 0; c < schema->column_count; c++) {
        if (f->folding.inputs[c].is_given) {
            f->rider_column = c;
            given++;
        }
    }
    if (given != 1 || f->keeps_pattern || f->added || queue->removals)
        return (gsp_rider){0};

    const gsp_column *rider = &schema->columns[f->rider_column];

    if ((rider->row_bytes != sizeof(uint32_t) && rider->row_bytes != sizeof(uint64_t)) ||
        queue->supplies[f->rider_column].given != queue->count)
        return (gsp_rider){0};
    return (gsp_rider){f->folding.inputs[f->rider_column].values, rider->row_bytes,
                       rider->reducer == GSP_EXPRESSION};
}

/* A pattern that is out of date has memory to spare, and its order comes first there. */
static void *room_for_order(const flush *f)
{
    const gsp_pattern *kept = f->kept_pattern;

    return f->keeps_pattern && !kept->valid && kept->bytes >= f->queue->count * sizeof(uint32_t)
               ? kept->memory
               : NULL;
}

/* Where ranked keys have long runs, the plan need only see each key once. */
static bool plans_by_rank(const flush *f)
{
    return f->sorting.ranking.count && !f->queue->removals &&
           f->sorting.ranking.count <= f->queue->count / (2 * GSP_SHORT_RUN);
}

/* Where most runs must be long, the plan would read the values for nothing. */
static bool can_fuse(const flush *f)
{
    const gsp_sorting *sorting = &f->sorting;

    return sorting->spoils_queue && f->store->schema.column_count == 1 &&
           f->store->schema.columns[0].width == 1 && !sorting->job.has_wide_payloads &&
           !f->store->removed && sorting->most_keys > f->queue->count / (2 * GSP_SHORT_RUN);
}

static bool should_absorb(const flush *f)
{
    const gsp_store *store = f->store;

    return f->fuses && store->head && !store->tail &&
           f->sorting.most_keys > gsp_max(store->head / ABSORBED_SHARE, store->tuning.short_tail);
}

/* With no tail, fresh rows can be written where they may well stay. */
static bool fresh_rows_fit_store(const flush *f)
{
    return !f->store->tail &&
           f->store->head + f->sorting.most_keys <= f->store->block.table.capacity;
}

static void lay_out(gsp_arena *arena, flush *f)
{
    gsp_store *store = f->store;
    gsp_runs *runs = &f->folding.runs;
    const size_t listed =
        f->fuses ? runs->items / GSP_SHORT_RUN : f->sorting.most_keys + f->queue->removals;

    gsp_lay_out_sort(arena, store, f->queue, &f->sorting);
    f->plan_work = gsp_take(arena, f->plan_words * sizeof *f->plan_work);
    runs->starts = gsp_take(arena, (listed + 1) * sizeof *runs->starts);
    if (f->fuses)
        runs->stops = gsp_take(arena, listed * sizeof *runs->stops);
    else
        runs->stops = runs->starts ? runs->starts + 1 : NULL;
    runs->targets = gsp_take(arena, listed * sizeof *runs->targets);
    if (f->queue->removals && f->queue->removals < runs->items && store->schema.column_count)
        runs->cuts = gsp_take(arena, listed * sizeof *runs->cuts);
    gsp_lay_out_folds(arena, &store->schema, &f->folding, listed);
    if (f->absorbs)
        f->folding.fresh = (gsp_rows){store->spare.table, 0, 0};
    else if (fresh_rows_fit_store(f))
        f->folding.fresh = (gsp_rows){store->block.table, store->head, 0};
    else
        f->folding.fresh =
            (gsp_rows){gsp_take_table(arena, &store->schema, f->sorting.most_keys), 0, 0};
}

static gpuvec_status prepare(flush *f)
{
    gsp_store *store = f->store;
    gsp_arena arena = {0};
    gpuvec_status status = gsp_choose_sort(store, f->queue, find_rider(f),
                                           f->keeps_pattern ? NULL : &f->folding, &f->sorting);

    if (status != GPUVEC_OK)
        return status;
    f->folding.runs.items = f->change.items = f->sorting.job.count;
    f->sorting.room_for_order = room_for_order(f);
    f->fuses = can_fuse(f);
    f->absorbs = should_absorb(f);
    f->plan_words =
        f->absorbs ? store->schema.backend->absorb_words(store->head + f->queue->count)
                   : store->schema.backend->plan_words(plans_by_rank(f) ? f->sorting.ranking.count
                                                                        : f->folding.runs.items);
    if (!store->head || f->absorbs)
        status = gsp_prepare_block(store, store->head ? &store->spare : &store->block,
                                   store->head + f->sorting.most_keys);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, f);
    status = gsp_open_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, f);
    if (!f->sorting.spoils_queue || f->absorbs)
        return GPUVEC_OK;
    f->change.counts.fresh = f->sorting.most_keys;
    return gsp_prepare_merge(store, &f->change);
}

/* Adds what the plan leaves out of its list: where long runs start, where ranked ones stop, or
 * their last removals. */
static gpuvec_status complete_runs(const flush *f)
{
    const gsp_store *store = f->store;
    const gsp_runs *runs = &f->folding.runs;
    gpuvec_status status;

    if (f->fuses)
        return store->schema.backend->start(
            store->schema.ctx, &(gsp_start_step){*runs, f->sorting.sorted}, runs->count);
    if (plans_by_rank(f))
        return store->schema.backend->stop(
            store->schema.ctx, &(gsp_stop_step){*runs, f->sorting.sorted.data}, runs->count);
    if (!runs->cuts)
        return GPUVEC_OK;
    status = gsp_fill(&store->schema, runs->cuts, sizeof *runs->cuts, runs->count, 0);
    if (status != GPUVEC_OK)
        return status;
    return store->schema.backend->cut(store->schema.ctx, &(gsp_cut_step){*runs, f->queue->actions},
                                      runs->items);
}

static gpuvec_status plan(flush *f)
{
    const gsp_store *store = f->store;
    gsp_folding *folding = &f->folding;
    gsp_counts *counts = &f->change.counts;
    gsp_plan_job job = {
        .keys = f->sorting.sorted,
        .actions = f->queue->removals ? f->queue->actions : NULL,
        .store = gsp_view_of(store),
        .fresh_keys = gsp_keys_in(&store->schema, folding->fresh.table, folding->fresh.first),
        .work = f->plan_work,
    };
    gpuvec_status status;

    folding->keys = f->sorting.sorted;
    folding->runs.order = f->sorting.order;
    if (f->sorting.rider)
        folding->inputs[f->rider_column].values = f->sorting.rider;
    job.runs = folding->runs;
    if (plans_by_rank(f)) {
        job.keys =
            (gsp_sort_keys){.data = (void *)f->sorting.ranking.codes, .size = sizeof(uint64_t)};
        job.runs.items = f->sorting.ranking.count;
    }
    if (f->fuses)
        job.fold = gsp_fold_step_of(store, folding, f->rider_column);
    status = (f->absorbs ? store->schema.backend->absorb
                         : store->schema.backend->plan)(store->schema.ctx, &job, counts);
    if (status != GPUVEC_OK)
        return status;
    folding->runs.count = f->fuses ? counts->long_runs : counts->runs;
    folding->has_long_runs = counts->long_runs > 0 || plans_by_rank(f);
    folding->fresh.count = counts->fresh;
    return complete_runs(f);
}

/* What can still fail after the plan. */
static gpuvec_status prepare_exactly(flush *f)
{
    gpuvec_status status = gsp_fold_expressions(f->store, &f->folding);

    if (status == GPUVEC_OK)
        status = gsp_prepare_merge(f->store, &f->change);
    if (status == GPUVEC_OK && f->added)
        status = gsp_list_new_keys(&f->store->schema, &f->folding,
                                   f->change.counts.fresh + f->change.counts.revived, f->added);
    if (status == GPUVEC_OK && f->keeps_pattern)
        status = gsp_prepare_pattern(f->store, f->kept_pattern, &f->folding.runs, &f->pattern);
    return status;
}

static gpuvec_status mark_removals(const flush *f)
{
    gsp_store *store = f->store;
    const gsp_counts *counts = &f->change.counts;
    gpuvec_status status = GPUVEC_OK;

    if (!counts->dropped_from_head && !counts->dropped_from_tail && !counts->revived)
        return GPUVEC_OK;
    store->tuning.taken[GSP_PATH_REVIVE] += counts->revived > 0;
    if (!store->removed)
        status = gsp_fill(&store->schema, store->block.marks, sizeof *store->block.marks,
                          gsp_divide_up(store->block.table.capacity, 32), 0);
    if (status != GPUVEC_OK)
        return status;
    return store->schema.backend->mark(
        store->schema.ctx, &(gsp_mark_step){f->folding.runs.targets, store->block.marks},
        counts->runs);
}

/* Only the long runs are left to fold. */
static gpuvec_status finish_absorbing(const flush *f)
{
    gsp_store *store = f->store;
    gpuvec_status status;

    store->tuning.taken[GSP_PATH_HEAD_MERGE]++;
    store->tuning.taken[GSP_PATH_ABSORB]++;
    gsp_swap_blocks(store);
    status = gsp_set_head(store, store->head + f->change.counts.fresh);
    return status == GPUVEC_OK ? gsp_fold_columns(store, &f->folding) : status;
}

static gpuvec_status fold_and_merge(const flush *f)
{
    gpuvec_status status = gsp_fold_columns(f->store, &f->folding);

    if (status == GPUVEC_OK)
        status = mark_removals(f);
    return status == GPUVEC_OK ? gsp_merge(f->store, &f->change, f->folding.fresh) : status;
}

/* The merge leaves gaps for the fresh rows, and the fold writes them there. */
static gpuvec_status merge_and_fold(flush *f)
{
    gsp_store *store = f->store;
    gsp_folding *folding = &f->folding;
    gpuvec_status status = mark_removals(f);

    store->tuning.taken[GSP_PATH_MERGE_FIRST]++;
    f->change.moves_only_keys = true;
    if (status == GPUVEC_OK)
        status = gsp_merge(store, &f->change, folding->fresh);
    folding->fresh = (gsp_rows){store->block.table, 0, 0};
    if (status == GPUVEC_OK)
        status = store->schema.backend->retarget(
            store->schema.ctx,
            &(gsp_retarget_step){folding->runs, folding->keys, gsp_view_of(store)},
            folding->runs.count);
    return status == GPUVEC_OK ? gsp_fold_columns(store, folding) : status;
}

static gpuvec_status commit(flush *f)
{
    gsp_store *store = f->store;
    const void *earlier_keys = store->block.table.base;
    gpuvec_status status;

    gsp_outdate_views(store);
    f->kept_pattern->valid = false;
    if (f->absorbs)
        status = finish_absorbing(f);
    else if (store->schema.row_bytes >= GSP_WIDE_ROW_BYTES &&
             gsp_merges_lone_head(store, &f->change))
        status = merge_and_fold(f);
    else
        status = fold_and_merge(f);
    if (f->keeps_pattern) {
        const gpuvec_status kept =
            gsp_keep_pattern(store, f->kept_pattern, &f->pattern, &f->folding, earlier_keys);

        status = status == GPUVEC_OK ? kept : status;
    }
    gsp_empty_queue(&store->schema, f->queue);
    return status;
}

static gpuvec_status run_flush(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue,
                               bool keeps_pattern, gpuvec_vector **added)
{
    flush f = {
        .store = store,
        .queue = queue,
        .folding = {.inputs = flusher->inputs, .queue = queue},
        .change = {.settles = keeps_pattern},
        .kept_pattern = &flusher->pattern,
        .keeps_pattern = keeps_pattern,
        .added = added,
    };
    /* Were it refused only at its wait, a graph would hold kernels that write entries. */
    gpuvec_status status = gpuvec_private_refuse_capture(store->schema.ctx, "wait");

    bool done = false;

    set_inputs(&store->schema, queue, flusher->inputs);
    if (status == GPUVEC_OK && !keeps_pattern && !added && !flusher->consent)
        status = gsp_try_tiny_flush(flusher, store, queue, &done);
    if (status != GPUVEC_OK || done)
        return status;
    status = prepare(&f);
    if (status == GPUVEC_OK && f.sorting.spoils_queue && flusher->consent)
        status = flusher->consent(flusher->user);
    if (status == GPUVEC_OK)
        status = gsp_sort(store, &f.sorting, f.plan_work, f.plan_words);
    if (status == GPUVEC_OK)
        status = plan(&f);
    if (status == GPUVEC_OK && !f.sorting.spoils_queue)
        status = prepare_exactly(&f);
    if (status == GPUVEC_OK && !f.sorting.spoils_queue && flusher->consent)
        status = flusher->consent(flusher->user);
    flusher->added_keys = f.change.counts.fresh > 0;
    return status == GPUVEC_OK ? commit(&f) : status;
}

gpuvec_status gsp_flush(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue)
{
    return queue->count ? run_flush(flusher, store, queue, false, NULL) : GPUVEC_OK;
}

gpuvec_status gsp_flush_with_new_keys(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue,
                                      gpuvec_vector **added)
{
    const gpuvec_status status =
        queue->count ? run_flush(flusher, store, queue, false, added)
                     : gpuvec_vector_new(store->schema.ctx, store->schema.key_type, 0, added);

    if (status != GPUVEC_OK) {
        gpuvec_vector_free(*added);
        *added = NULL;
    }
    return status;
}

gpuvec_status gsp_flush_with_pattern(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue)
{
    const gsp_folding nothing = {.queue = queue};
    gsp_pattern pattern;
    gpuvec_status status;

    if (queue->count)
        return run_flush(flusher, store, queue, true, NULL);
    status = gsp_prepare_pattern(store, &flusher->pattern, &nothing.runs, &pattern);
    if (status != GPUVEC_OK)
        return status;
    return gsp_keep_pattern(store, &flusher->pattern, &pattern, &nothing, store->block.table.base);
}

static void free_inputs(const gsp_schema *schema, const gsp_flusher *flusher)
{
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_HOST, flusher->inputs,
                        flusher->input_room * sizeof(gsp_input));
}

gpuvec_status gsp_reserve_inputs(const gsp_schema *schema, gsp_flusher *flusher)
{
    void *inputs = NULL;
    gpuvec_status status;

    if (flusher->input_room >= schema->column_room)
        return GPUVEC_OK;
    status = gpuvec_private_allocate(schema->ctx, GPUVEC_MEMORY_HOST,
                                     schema->column_room * sizeof(gsp_input), &inputs);
    if (status != GPUVEC_OK)
        return status;
    free_inputs(schema, flusher);
    flusher->inputs = inputs;
    flusher->input_room = schema->column_room;
    return GPUVEC_OK;
}

void gsp_free_flusher(const gsp_schema *schema, gsp_flusher *flusher)
{
    free_inputs(schema, flusher);
    gsp_free_pattern(schema, &flusher->pattern);
    *flusher = (gsp_flusher){0};
}
