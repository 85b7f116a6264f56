/* SPDX-License-Identifier: MIT */
/* Replaces a map's entries, or their keys, or drops some, without a flush. */
#include "arguments.h"
#include "gpusparse/store/change.h"
#include "gpusparse/store/copy.h"

#include <inttypes.h>

/* The keys have changed. */
static void outdate(gpusparse_map *map)
{
    gsp_outdate_views(&map->store);
    map->flusher.pattern.valid = false;
}

/* Copies keys to back-end memory, and waits to see that they ascend. */
static gpuvec_status take_ascending(const gsp_schema *schema, const gpuvec_vector *keys, void *to)
{
    const size_t count = gpuvec_vector_length(keys);
    gsp_copier copier = {.schema = schema};
    uint64_t not_first = 0;
    void *word = NULL;
    gpuvec_status status =
        gpuvec_private_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_WORK, sizeof not_first, &word);

    if (status != GPUVEC_OK || !count)
        return status;
    status = gsp_copy_vector(&copier, to, keys);
    if (status == GPUVEC_OK)
        status = gsp_finish_copies(&copier);
    if (status == GPUVEC_OK)
        status = gsp_fill(schema, word, sizeof not_first, 1, 0);
    if (status == GPUVEC_OK)
        status = schema->backend->ascent(schema->ctx,
                                         &(gsp_ascent_step){to, schema->key_type, word}, count - 1);
    if (status == GPUVEC_OK)
        status = schema->backend->fetch(schema->ctx, &not_first, word, sizeof not_first);
    if (status != GPUVEC_OK || !not_first)
        return status;
    return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                               "keys must strictly ascend, but keys[%" PRIu64
                               "] is not above the one before it",
                               ~not_first);
}

static gpuvec_status take_values(const gsp_schema *schema, gpuvec_vector *const *values,
                                 size_t count, gsp_table table, size_t rows)
{
    gsp_copier copier = {.schema = schema};
    gpuvec_status status = GPUVEC_OK;

    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];
        void *to = gsp_values_in(column, table, 0);

        status = rows && c < count && values[c]
                     ? gsp_copy_values(&copier, column, to, values[c], rows)
                     : gsp_fill_background(schema, column, to, rows);
    }
    return status == GPUVEC_OK ? gsp_finish_copies(&copier) : status;
}

gpuvec_status gpusparse_load(gpusparse_map *map, const gpuvec_vector *keys,
                             gpuvec_vector *const *values, size_t count)
{
    gpuvec_status status = gsp_enter_with_keys(map, keys);
    gsp_block *block;
    size_t rows;

    if (status != GPUVEC_OK)
        return status;
    rows = gpuvec_vector_length(keys);
    /* Entries stay whole until the new ones have passed their check. */
    block = map->store.head || !gsp_has_room(&map->store.block, rows) ? &map->store.spare
                                                                      : &map->store.block;
    status = gsp_check_values(map, values, count, rows, GSP_TO_LOAD);
    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, rows > 0);
    if (status == GPUVEC_OK)
        status = gsp_prepare_block(&map->store, block, rows);
    if (status == GPUVEC_OK)
        status = take_values(&map->store.schema, values, count, block->table, rows);
    if (status == GPUVEC_OK)
        status = take_ascending(&map->store.schema, keys, block->table.base);
    if (status != GPUVEC_OK)
        return status;
    outdate(map);
    if (block == &map->store.spare)
        gsp_swap_blocks(&map->store);
    return gsp_set_head(&map->store, rows);
}

static gpuvec_status check_one_for_each_entry(const gpusparse_map *map, const gpuvec_vector *vector,
                                              const char *name)
{
    if (gpuvec_vector_length(vector) == gsp_size(&map->store))
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_LENGTH,
                               "%s has length %zu, and the map has %zu entries", name,
                               gpuvec_vector_length(vector), gsp_size(&map->store));
}

gpuvec_status gpusparse_rekey(gpusparse_map *map, const gpuvec_vector *keys)
{
    gpuvec_status status = gsp_enter_with_keys(map, keys);
    void *checked = NULL;
    size_t bytes;

    if (status == GPUVEC_OK)
        status = check_one_for_each_entry(map, keys, "keys");
    if (status != GPUVEC_OK)
        return status;
    bytes = gsp_size(&map->store) * map->store.schema.key_size;
    status = gsp_check_wait(map, bytes > 0);
    if (status == GPUVEC_OK)
        status = gsp_settle(&map->store);
    if (status == GPUVEC_OK)
        status = gpuvec_private_scratch(map->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, bytes, &checked);
    if (status == GPUVEC_OK)
        status = take_ascending(&map->store.schema, keys, checked);
    if (status == GPUVEC_OK && bytes)
        status = gpuvec_private_copy(map->ctx, map->store.block.table.base, checked, bytes,
                                     GPUVEC_COPY_WITHIN);
    if (status != GPUVEC_OK)
        return status;
    outdate(map);
    return gsp_set_head(&map->store, map->store.head);
}

gpuvec_status gpusparse_truncate(gpusparse_map *map, size_t count)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK && count)
        status = gsp_settle(&map->store);
    if (status != GPUVEC_OK)
        return status;
    outdate(map);
    return gsp_set_head(&map->store, gsp_min(count, map->store.head));
}

static gpuvec_status drop_masked(gsp_store *store, const gpuvec_vector *mask)
{
    void *flags = gpuvec_private_packed(mask);
    gpuvec_status status = GPUVEC_OK;

    if (!flags) {
        status = gpuvec_private_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_BATCH,
                                        gsp_size(store), &flags);
        if (status == GPUVEC_OK)
            status = gpuvec_private_pack(mask, GPUVEC_BOOL, flags);
    }
    if (status == GPUVEC_OK)
        status = gsp_settle(store);
    return status == GPUVEC_OK ? gsp_drop_flagged(store, flags) : status;
}

gpuvec_status gpusparse_remove_if(gpusparse_map *map, const gpuvec_vector *mask)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_check_vector(map, mask, "mask", GPUVEC_BOOL, GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = check_one_for_each_entry(map, mask, "mask");
    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, gsp_size(&map->store) > 0);
    if (status == GPUVEC_OK && gsp_size(&map->store))
        status = drop_masked(&map->store, mask);
    if (status == GPUVEC_OK)
        outdate(map);
    return status;
}

gpuvec_status gpusparse_clear(gpusparse_map *map)
{
    const gpuvec_status status = gpusparse_discard(map);

    return status == GPUVEC_OK ? gpusparse_truncate(map, 0) : status;
}
