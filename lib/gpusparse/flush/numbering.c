/* SPDX-License-Identifier: MIT */
/* Sets up the hash table that numbers a batch's distinct codes. */
#include "numbering.h"

#include "gpusparse/store/copy.h"

enum {
    FIRST_SEEDS = 1024
};

/* The count takes one more cell, so that one fill empties both. */
static size_t bytes_of(const gsp_code_table *table)
{
    return (((size_t)1 << table->cell_bits) + 1) * sizeof *table->cells;
}

void gsp_lay_out_cells(gsp_arena *arena, gsp_code_table *table)
{
    table->cells = gsp_take(arena, bytes_of(table));
    table->others = table->cells ? &table->cells[(size_t)1 << table->cell_bits].number : NULL;
}

gpuvec_status gsp_seed_table(const gsp_schema *schema, const gsp_code_table *table,
                             gsp_sort_keys keys, uint64_t items, uint64_t most_seeds)
{
    const uint64_t seeds = gsp_min(items, most_seeds);

    return schema->backend->seed(schema->ctx, &(gsp_seed_step){*table, keys, items / seeds}, seeds);
}

gpuvec_status gsp_start_numbering(const gsp_schema *schema, const gsp_code_table *table,
                                  gsp_sort_keys keys, uint64_t items)
{
    const gpuvec_status status =
        gsp_fill(schema, table->cells, sizeof(uint64_t), bytes_of(table) / sizeof(uint64_t), 0);

    return status == GPUVEC_OK ? gsp_seed_table(schema, table, keys, items, FIRST_SEEDS) : status;
}

gpuvec_status gsp_count_codes(const gsp_schema *schema, const gsp_code_table *table,
                              uint64_t *count)
{
    uint64_t others = 0;
    const gpuvec_status status =
        schema->backend->fetch(schema->ctx, &others, table->others, sizeof others);

    *count = others + 1;
    return status;
}
