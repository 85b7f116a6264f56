/* SPDX-License-Identifier: MIT */
/* Copies a map, within its context or to another. */
#include "arguments.h"
#include "column.h"
#include "gpusparse/store/change.h"
#include "gpusparse/store/copy.h"

/* Passes a failure's message on from one context to another. */
static gpuvec_status tell(gpuvec_context *to, const gpuvec_context *from, gpuvec_status status)
{
    if (status == GPUVEC_OK || to == from)
        return status;
    return gpuvec_private_fail(to, status, "%s", gpuvec_context_error(from));
}

/* Between contexts, an array goes through host memory a piece at a time. */
static gpuvec_status transfer(gpuvec_context *ctx, char *to, gpuvec_context *source,
                              const char *from, size_t bytes)
{
    const size_t piece = gsp_min(bytes, 1 << 24);
    void *host = NULL;
    gpuvec_status status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, piece, &host);

    for (size_t done = 0; status == GPUVEC_OK && done < bytes; done += piece) {
        const size_t length = gsp_min(piece, bytes - done);

        status = tell(ctx, source,
                      gpuvec_private_copy(source, host, from + done, length, GPUVEC_COPY_TO_HOST));
        if (status == GPUVEC_OK)
            status = gpuvec_private_copy(ctx, to + done, host, length, GPUVEC_COPY_FROM_HOST);
    }
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, host, piece);
    return status;
}

static gpuvec_status copy_entries(gpusparse_map *map, const gpusparse_map *source)
{
    const gsp_table from = source->store.block.table;
    gpuvec_status status = gsp_prepare_block(&map->store, &map->store.block, source->store.head);

    if (status != GPUVEC_OK)
        return status;
    if (map->ctx == source->ctx)
        return gsp_copy_rows(&map->store.schema, map->store.block.table, 0,
                             (gsp_rows){from, 0, source->store.head});
    status = transfer(map->ctx, map->store.block.table.base, source->ctx, from.base,
                      source->store.head * map->store.schema.key_size);
    for (size_t c = 0; status == GPUVEC_OK && c < map->store.schema.column_count; c++) {
        const gsp_column *column = &map->store.schema.columns[c];

        status = transfer(map->ctx, gsp_values_in(column, map->store.block.table, 0), source->ctx,
                          gsp_values_in(column, from, 0), source->store.head * column->row_bytes);
    }
    return status;
}

static gpuvec_status copy_map(gpusparse_map *map, const gpusparse_map *source)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t c = 0; status == GPUVEC_OK && c < source->store.schema.column_count; c++)
        status = gsp_clone_column(map, &source->store.schema.columns[c]);
    for (size_t c = 0; status == GPUVEC_OK && c < source->store.schema.column_count; c++) {
        const gsp_column *original = &source->store.schema.columns[c];
        gsp_column *column = &map->store.schema.columns[c];

        column->mask = original->mask;
        if (original->reducer == GSP_FOLLOW)
            status = gsp_set_reducer(&map->store.schema, column, original->expression);
    }
    if (status == GPUVEC_OK && source->store.head)
        status = copy_entries(map, source);
    return status == GPUVEC_OK ? gsp_set_head(&map->store, source->store.head) : status;
}

gpuvec_status gpusparse_map_clone(gpusparse_map *source, gpuvec_context *ctx, gpusparse_map **copy)
{
    gpusparse_map *map = NULL;
    gpuvec_status status;

    if (copy)
        *copy = NULL;
    if (!source)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "source is NULL");
    status = gsp_enter(source);
    if (status == GPUVEC_OK)
        status = gsp_require(source, ctx, "ctx");
    if (status == GPUVEC_OK)
        status = gsp_require(source, copy, "copy");
    if (status == GPUVEC_OK)
        status = gsp_check_wait(source, gsp_size(&source->store) > 0);
    if (status == GPUVEC_OK)
        status = gsp_settle(&source->store);
    if (status != GPUVEC_OK)
        return tell(ctx, source->ctx, status);
    status = gpusparse_map_new(ctx, source->store.schema.key_type, &map);
    if (!map)
        return tell(source->ctx, ctx, status);
    status = copy_map(map, source);
    if (status == GPUVEC_OK)
        *copy = map;
    else
        gpusparse_map_free(map);
    return tell(source->ctx, ctx, status);
}
