/* SPDX-License-Identifier: MIT */
/* What ranking and condensing share: tables that number distinct codes, and the sort of those. */
#include "numbering.h"

size_t gsp_words_in_tables(const gsp_code_table *first, uint32_t tables)
{
    return tables * gsp_cells_and_count(first) * (sizeof(gsp_cell) / sizeof(uint64_t));
}

void gsp_lay_out_tables(gsp_arena *arena, gsp_code_table *first, uint32_t tables)
{
    first->cells = gsp_take(arena, gsp_words_in_tables(first, tables) * sizeof(uint64_t));
    first->others = first->cells ? &first->cells[gsp_cells_and_count(first) - 1].number : NULL;
}

/* As a step, it does not break a GPU's chain of kernels. */
gpuvec_status gsp_empty_table(const gsp_schema *schema, const gsp_code_table *table)
{
    return schema->backend->fill(schema->ctx, &(gsp_fill_step){table->cells, 0, sizeof(uint64_t)},
                                 gsp_words_in_tables(table, 1));
}

void gsp_lay_out_distinct_sort(gsp_arena *arena, const gsp_schema *schema, gsp_sort_job *job,
                               size_t keys)
{
    job->work = gsp_take(arena, schema->backend->distinct_bytes(keys));
    for (size_t i = 0; i < 2; i++) {
        job->rooms[i].keys = gsp_take(arena, keys * job->key_size);
        job->rooms[i].payloads = gsp_take(arena, keys * sizeof(uint32_t));
    }
}

gpuvec_status gsp_sort_distinct(gsp_store *store, gsp_sort_job *job)
{
    const gsp_schema *schema = &store->schema;

    if (job->count <= gsp_min(store->tuning.small_batch, GSP_SMALL_BATCH))
        return schema->backend->sort_small(schema->ctx, job);
    store->tuning.taken[GSP_PATH_MANY_DISTINCT]++;
    return schema->backend->sort_distinct(schema->ctx, job);
}
