/* SPDX-License-Identifier: MIT */
/* Keeps where a flush put things. */
#include "pattern.h"

#include "gpusparse/store/copy.h"

static void lay_out(gsp_arena *arena, const gsp_schema *schema, gsp_pattern *pattern)
{
    gsp_runs *runs = &pattern->runs;

    runs->order = gsp_take(arena, runs->items * sizeof *runs->order);
    runs->starts = gsp_take(arena, (runs->count + 1) * sizeof *runs->starts);
    runs->stops = runs->starts ? runs->starts + 1 : NULL;
    runs->targets = gsp_take(arena, runs->count * sizeof *runs->targets);
    pattern->run_keys = gsp_take(arena, runs->count * schema->key_size);
    pattern->entry_positions =
        gsp_take(arena, pattern->earlier_entries * sizeof *pattern->entry_positions);
}

gpuvec_status gsp_prepare_pattern(const gsp_store *store, const gsp_pattern *kept,
                                  const gsp_runs *runs, gsp_pattern *pattern)
{
    gsp_arena arena = {0};
    gpuvec_status status = GPUVEC_OK;

    *pattern = (gsp_pattern){
        .runs = {.count = runs->count, .items = runs->items},
        .earlier_entries = store->head,
        .memory = kept->memory,
        .bytes = kept->bytes,
    };
    lay_out(&arena, &store->schema, pattern);
    if (arena.bytes > pattern->bytes) {
        pattern->bytes = gsp_roomy(arena.bytes);
        status = gpuvec_private_allocate(store->schema.ctx, GPUVEC_MEMORY_DEVICE, pattern->bytes,
                                         &pattern->memory);
    }
    if (status == GPUVEC_OK)
        lay_out(&(gsp_arena){pattern->memory, 0}, &store->schema, pattern);
    return status;
}

void gsp_free_pattern(const gsp_schema *schema, gsp_pattern *pattern)
{
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_DEVICE, pattern->memory, pattern->bytes);
    *pattern = (gsp_pattern){0};
}

static gpuvec_status look_up(const gsp_store *store, const void *keys, size_t count,
                             gsp_answer answer, void *out)
{
    const gsp_lookup_step step = {
        .store = gsp_view_of(store), .keys = keys, .answer = answer, .out = out};

    return store->schema.backend->lookup(store->schema.ctx, &step, count);
}

/* Notes each run's key and its slot now. */
static gpuvec_status keep_runs(const gsp_store *store, const gsp_pattern *pattern,
                               const gsp_folding *folding)
{
    const gsp_schema *schema = &store->schema;
    const gsp_runs *runs = &pattern->runs;
    const bool made_all = !pattern->earlier_entries && runs->count == store->head;
    gsp_copier copier = {.schema = schema};
    gpuvec_status status;

    if (made_all) {
        gsp_copy(&copier, pattern->run_keys, store->block.table.base,
                 runs->count * schema->key_size);
        status = gsp_finish_copies(&copier);
        return status == GPUVEC_OK
                   ? schema->backend->own_slot(schema->ctx, &(gsp_own_slot_step){runs->targets},
                                               runs->count)
                   : status;
    }
    status = schema->backend->run_key(
        schema->ctx,
        &(gsp_run_key_step){folding->keys, runs->starts, pattern->run_keys, schema->key_type},
        runs->count);
    return status == GPUVEC_OK
               ? look_up(store, pattern->run_keys, runs->count, GSP_ANSWER_TARGET, runs->targets)
               : status;
}

gpuvec_status gsp_keep_pattern(const gsp_store *store, gsp_pattern *kept, gsp_pattern *pattern,
                               const gsp_folding *folding, const void *earlier_keys)
{
    gsp_runs *runs = &pattern->runs;
    gsp_copier copier = {.schema = &store->schema};
    gpuvec_status status;

    if (folding->runs.order)
        gsp_copy(&copier, runs->order, folding->runs.order, runs->items * sizeof *runs->order);
    else
        runs->order = NULL;
    if (runs->count)
        gsp_copy(&copier, runs->starts, folding->runs.starts,
                 (runs->count + 1) * sizeof *runs->starts);
    status = gsp_finish_copies(&copier);
    /* Only now, since the order may have been sorted there. */
    if (pattern->memory != kept->memory)
        gsp_free_pattern(&store->schema, kept);
    if (status == GPUVEC_OK)
        status = keep_runs(store, pattern, folding);
    if (status == GPUVEC_OK)
        status = look_up(store, earlier_keys, pattern->earlier_entries, GSP_ANSWER_SLOT,
                         pattern->entry_positions);
    pattern->has_removals = folding->queue->removals > 0;
    pattern->has_long_runs = folding->has_long_runs;
    pattern->valid = status == GPUVEC_OK;
    *kept = *pattern;
    return status;
}
