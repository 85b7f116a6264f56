/* SPDX-License-Identifier: MIT */
/* Makes, copies, swaps and frees maps, and manages their room. */
#include "config.h"

#include "flush.h"

enum {
    SHORT_TAIL = 4096,
    INDEXED_HEAD = 16384
};

static const gsp_backend *backend_of(const gpuvec_context *ctx)
{
#ifdef GPUVEC_WITH_CUDA
    if (gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA)
        return gsp_cuda_backend();
#endif
    (void)ctx;
    return gsp_cpu_backend();
}

gpuvec_status gpusparse_map_new(gpuvec_context *ctx, gpuvec_type key_type, gpusparse_map **map)
{
    gpuvec_status status = gpuvec_private_enter(ctx);
    void *memory = NULL;

    if (map)
        *map = NULL;
    if (status != GPUVEC_OK)
        return status;
    if (!map)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "map is NULL");
    if (key_type != GPUVEC_I32 && key_type != GPUVEC_U32 && !gpusparse_is_wide_(key_type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "key_type is %s, and must be i32, u32, i64 or u64",
                                   gpuvec_type_name(key_type));
    status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, sizeof **map, &memory);
    if (status != GPUVEC_OK)
        return status;
    gpuvec_private_retain(ctx);
    *map = memory;
    **map = (gpusparse_map){
        .ctx = ctx,
        .backend = backend_of(ctx),
        .key_type = key_type,
        .key_size = gsp_key_size(key_type),
        .row_bytes = gsp_key_size(key_type),
        .queues = {{.id = GSP_QUEUED}, {.id = GSP_BUFFERED}, {.id = GSP_INSTANT}},
        .tuning = {GSP_SMALL_BATCH, SHORT_TAIL, INDEXED_HEAD, {0}},
    };
    return GPUVEC_OK;
}

void gpusparse_map_free(gpusparse_map *map)
{
    gpuvec_context *ctx;

    if (!map)
        return;
    ctx = map->ctx;
    gsp_free_pattern(map);
    for (int id = 0; id < GSP_QUEUES; id++)
        gsp_free_queue(map, &map->queues[id]);
    gsp_free_block(&map->store);
    gsp_free_block(&map->spare);
    gsp_free_columns(map);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, map, sizeof *map);
    gpuvec_private_release(ctx);
}

gsp_tuning *gpusparse_private_tuning(gpusparse_map *map)
{
    return &map->tuning;
}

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
    const gsp_table from = source->store.table;
    gpuvec_status status = gsp_prepare_block(map, &map->store, source->head);

    if (status != GPUVEC_OK)
        return status;
    if (map->ctx == source->ctx)
        return gsp_copy_rows(map, map->store.table, 0, (gsp_rows){from, 0, source->head});
    status = transfer(map->ctx, map->store.table.base, source->ctx, from.base,
                      source->head * map->key_size);
    for (size_t c = 0; status == GPUVEC_OK && c < map->column_count; c++) {
        const gsp_column *column = &map->columns[c];

        status = transfer(map->ctx, gsp_values_in(column, map->store.table, 0), source->ctx,
                          gsp_values_in(column, from, 0), source->head * column->row_bytes);
    }
    return status;
}

static gpuvec_status copy_map(gpusparse_map *map, const gpusparse_map *source)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t c = 0; status == GPUVEC_OK && c < source->column_count; c++)
        status = gsp_clone_column(map, &source->columns[c]);
    for (size_t c = 0; status == GPUVEC_OK && c < source->column_count; c++)
        map->columns[c].mask = source->columns[c].mask;
    if (status == GPUVEC_OK && source->head)
        status = copy_entries(map, source);
    return status == GPUVEC_OK ? gsp_set_head(map, source->head) : status;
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
        status = gsp_settle(source);
    if (status != GPUVEC_OK)
        return tell(ctx, source->ctx, status);
    status = gpusparse_map_new(ctx, source->key_type, &map);
    if (!map)
        return tell(source->ctx, ctx, status);
    status = copy_map(map, source);
    if (status == GPUVEC_OK)
        *copy = map;
    else
        gpusparse_map_free(map);
    return tell(source->ctx, ctx, status);
}

gpuvec_status gpusparse_map_swap(gpusparse_map *a, gpusparse_map *b)
{
    gpusparse_map held;
    gpuvec_status status;

    if (!a)
        return gpuvec_private_fail(b ? b->ctx : NULL, GPUVEC_ERROR_ARGUMENT, "a is NULL");
    status = gsp_enter(a);
    if (status == GPUVEC_OK)
        status = gsp_require(a, b, "b");
    if (status != GPUVEC_OK)
        return status;
    if (a->ctx != b->ctx)
        return gpuvec_private_fail(a->ctx, GPUVEC_ERROR_ARGUMENT, "b belongs to another context");
    held = *a;
    *a = *b;
    *b = held;
    return GPUVEC_OK;
}

/* The move outdates views, so it comes after both allocations. */
static gpuvec_status resize_store(gpusparse_map *map, size_t rows, size_t spare_rows)
{
    gsp_block block = {0};
    gpuvec_status status = gsp_settle(map);

    if (status != GPUVEC_OK)
        return status;
    gsp_free_block(&map->spare);
    if (spare_rows)
        status = gsp_prepare_block(map, &map->spare, spare_rows);
    if (status == GPUVEC_OK && rows)
        status = gsp_new_block(map, rows, &block);
    return status == GPUVEC_OK ? gsp_move_store(map, block) : status;
}

gpuvec_status gpusparse_map_reserve(gpusparse_map *map, size_t entries, size_t items)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_check_rows(map, entries, "entries");
    if (status == GPUVEC_OK)
        status = gsp_check_items(map, 0, items, "items");
    if (status == GPUVEC_OK && !map->pool_is_open && items > map->queues[GSP_QUEUED].table.capacity)
        status = gsp_resize_queue(map, &map->queues[GSP_QUEUED], items);
    if (status == GPUVEC_OK && entries && !gsp_has_room(&map->store, entries))
        status = resize_store(map, gsp_roomy(gsp_max(entries, gsp_size(map))), entries);
    else if (status == GPUVEC_OK && entries)
        status = gsp_prepare_block(map, &map->spare, entries);
    if (status == GPUVEC_OK)
        gsp_outdate_views(map);
    return status;
}

gpuvec_status gpusparse_map_trim(gpusparse_map *map)
{
    gpuvec_status status = gsp_enter(map);
    gsp_queue *queue;

    if (status != GPUVEC_OK)
        return status;
    queue = &map->queues[GSP_QUEUED];
    if (!map->pool_is_open &&
        (!queue->count || queue->table.capacity > gsp_capacity_for(queue->count)))
        status = gsp_resize_queue(map, queue, queue->count);
    if (status == GPUVEC_OK &&
        (!map->head || map->store.table.capacity > gsp_capacity_for(gsp_roomy(gsp_size(map)))))
        status = resize_store(map, gsp_roomy(gsp_size(map)), 0);
    if (status != GPUVEC_OK)
        return status;
    if (!map->queues[GSP_BUFFERED].count)
        gsp_free_queue(map, &map->queues[GSP_BUFFERED]);
    gsp_free_queue(map, &map->queues[GSP_INSTANT]);
    gsp_free_block(&map->spare);
    gsp_free_pattern(map);
    gsp_outdate_views(map);
    return GPUVEC_OK;
}

gpuvec_status gpusparse_map_bytes(const gpusparse_map *map, size_t *bytes)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, bytes, "bytes");
    if (status != GPUVEC_OK)
        return status;
    *bytes = map->store.bytes + map->spare.bytes + map->pattern.bytes;
    for (int id = 0; id < GSP_QUEUES; id++)
        *bytes += map->queues[id].bytes;
    return GPUVEC_OK;
}
