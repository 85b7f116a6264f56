/* SPDX-License-Identifier: MIT */
/* Flushes a few inserts in one launch, where the back end can. */
#include "tiny.h"

#include "gpusparse/store/change.h"

/* One thread block does all the work. Past these, launches of many blocks are quicker. */
enum {
    MOST_FOLDED_ELEMENTS = 8192,
    MOST_MOVED_ELEMENTS = 2 * GSP_TINY_TAIL
};

static size_t row_elements(const gsp_schema *schema)
{
    size_t elements = 1;

    for (size_t c = 0; c < schema->column_count; c++)
        elements += schema->columns[c].width;
    return elements;
}

static bool is_tiny(const gsp_store *store, const gsp_queue *queue)
{
    const gsp_schema *schema = &store->schema;

    if (!schema->backend->flush_tiny || !store->head || store->removed || queue->removals ||
        queue->surveyed || queue->count > gsp_min(store->tuning.tiny_batch, GSP_TINY_BATCH) ||
        schema->column_count > GSP_ARRAYS)
        return false;
    for (size_t c = 0; c < schema->column_count; c++)
        if (schema->columns[c].reducer >= GSP_EXPRESSION)
            return false;
    return queue->count * row_elements(schema) <= MOST_FOLDED_ELEMENTS;
}

static uint32_t most_fresh(const gsp_store *store, size_t items)
{
    const bool is_short = store->tail <= GSP_TINY_TAIL &&
                          store->tail * row_elements(&store->schema) <= MOST_MOVED_ELEMENTS;

    return is_short && gsp_tail_has_room(store, items) ? (uint32_t)items : 0;
}

static gpuvec_status list_folds(const gsp_flusher *flusher, const gsp_store *store,
                                const gsp_queue *queue, gsp_tiny_job *job)
{
    const gsp_schema *schema = &store->schema;
    gsp_folding folding = {.runs.items = queue->count,
                           .inputs = flusher->inputs,
                           .queue = queue,
                           .fresh.table = store->block.table,
                           .has_long_runs = queue->count > GSP_SHORT_RUN};

    if (folding.has_long_runs) {
        gsp_arena arena = {0};

        gsp_lay_out_folds(&arena, schema, &folding, queue->count);

        const gpuvec_status status =
            gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);

        if (status != GPUVEC_OK)
            return status;
        gsp_lay_out_folds(&arena, schema, &folding, queue->count);
    }
    for (int masked = 1; masked >= 0; masked--)
        for (size_t c = 0; c < schema->column_count; c++)
            if ((schema->columns[c].mask != GSP_NO_MASK) == masked)
                job->folds[job->column_count++] = gsp_fold_step_of(store, &folding, c);
    return GPUVEC_OK;
}

gpuvec_status gsp_try_tiny_flush(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue,
                                 bool *done)
{
    if (!is_tiny(store, queue))
        return GPUVEC_OK;

    gsp_tiny_job job = {.codes = queue->table.base,
                        .items = (uint32_t)queue->count,
                        .most_fresh = most_fresh(store, queue->count),
                        .store = gsp_view_of(store)};
    uint64_t fresh = 0;

    if (!job.most_fresh && flusher->added_keys)
        return GPUVEC_OK;

    gpuvec_status status = list_folds(flusher, store, queue, &job);

    if (status == GPUVEC_OK)
        status = store->schema.backend->flush_tiny(store->schema.ctx, &job, &fresh);
    if (status != GPUVEC_OK || fresh > job.most_fresh)
        return status;
    store->tuning.taken[GSP_PATH_TINY]++;
    store->tuning.taken[!fresh        ? GSP_PATH_IN_PLACE
                        : store->tail ? GSP_PATH_TAIL_MERGE
                                      : GSP_PATH_TAIL_START]++;
    store->tail += fresh;
    flusher->added_keys = fresh > 0;
    flusher->pattern.valid = false;
    gsp_outdate_views(store);
    gsp_empty_queue(&store->schema, queue);
    *done = true;
    return GPUVEC_OK;
}
