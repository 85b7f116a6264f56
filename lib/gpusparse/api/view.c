/* SPDX-License-Identifier: MIT */
/* Shows a map's entries: as vectors, to the caller's kernels, and to the host. */
#include "arguments.h"
#include "gpusparse/store/change.h"

/* A NULL column stands for the keys. */
static gpuvec_status vector_of(gpusparse_map *map, const gsp_column *column, gpuvec_vector **view)
{
    gpuvec_status status = gsp_settle(&map->store);

    if (status == GPUVEC_OK && !map->store.block.buffer)
        status = gsp_new_block(&map->store.schema, 0, &map->store.block);
    if (status != GPUVEC_OK)
        return status;
    if (!column)
        return gpuvec_private_buffer_view(map->store.block.buffer, map->store.schema.key_type,
                                          map->store.block.table.base, map->store.head, 1,
                                          GPUVEC_ACCESS_READ, view);
    return gpuvec_private_buffer_view(
        map->store.block.buffer, column->type, gsp_values_in(column, map->store.block.table, 0),
        map->store.head * gsp_given_width(column), 1, GPUVEC_ACCESS_WRITE, view);
}

gpuvec_status gpusparse_keys(gpusparse_map *map, gpuvec_vector **view)
{
    gpuvec_status status = gsp_enter(map);

    if (view)
        *view = NULL;
    if (status == GPUVEC_OK)
        status = gsp_require(map, view, "view");
    return status == GPUVEC_OK ? vector_of(map, NULL, view) : status;
}

gpuvec_status gpusparse_column(gpusparse_map *map, const char *column, gpuvec_vector **view)
{
    gsp_column *found = NULL;
    gpuvec_status status = gsp_enter_with_column(map, column, &found);

    if (view)
        *view = NULL;
    if (status == GPUVEC_OK)
        status = gsp_require(map, view, "view");
    return status == GPUVEC_OK ? vector_of(map, found, view) : status;
}

gpuvec_status gpusparse_map_view(const gpusparse_map *map, uint32_t version, gpusparse_view *view)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require_version(map, version);
    if (status == GPUVEC_OK)
        status = gsp_require(map, view, "view");
    if (status == GPUVEC_OK)
        *view = gsp_view_of(&map->store);
    return status;
}

gpuvec_status gpusparse_map_column_view(gpusparse_map *map, const char *column, uint32_t version,
                                        gpusparse_column_view *view)
{
    gsp_column *found = NULL;
    gpuvec_status status = gsp_enter_with_column(map, column, &found);

    if (status == GPUVEC_OK)
        status = gsp_require_version(map, version);
    if (status == GPUVEC_OK)
        status = gsp_require(map, view, "view");
    if (status != GPUVEC_OK)
        return status;
    if (version == 1 && found->background.row)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "version is 1, whose views hold one background, and column '%s' "
                                   "has one for each element; build with today's gpusparse-view.h",
                                   column);
    *view = (gpusparse_column_view){
        .values = gsp_values_in(found, map->store.block.table, 0),
        .mask = gsp_stored_mask(&map->store, found),
        .width = found->width,
        .type = gvec_storage_of_part(found->type),
    };
    if (!found->background.row) {
        uint64_t parts[2] = {0};

        status = gpusparse_map_background(map, column, parts);
        memcpy(&view->background, parts, found->size);
        return status;
    }
    view->background = (uintptr_t)found->background.row;
    view->has_row = true;
    return GPUVEC_OK;
}

static gpuvec_status export_values(const gpusparse_map *map, const gsp_column *column, size_t first,
                                   size_t count, void *host)
{
    const size_t bytes = count * column->row_bytes;
    const void *values = gsp_values_in(column, map->store.block.table, first);
    gpuvec_status status = GPUVEC_OK;

    if (column->mask != GSP_NO_MASK) {
        gsp_gather_step step = {.source = gsp_source_of(&map->store, column), .first = first};

        status = gpuvec_private_scratch(map->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, bytes, &step.out);
        if (status == GPUVEC_OK)
            status = map->store.schema.backend->gather(map->ctx, &step, count * column->width);
        values = step.out;
    }
    if (status != GPUVEC_OK)
        return status;
    return gpuvec_private_copy(map->ctx, host, values, bytes, GPUVEC_COPY_TO_HOST);
}

gpuvec_status gpusparse_export(gpusparse_map *map, const char *column, size_t first, size_t count,
                               void *host)
{
    gsp_column *found = NULL;
    gpuvec_status status = column ? gsp_enter_with_column(map, column, &found) : gsp_enter(map);

    if (status == GPUVEC_OK &&
        (first > gsp_size(&map->store) || count > gsp_size(&map->store) - first))
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_LENGTH,
                                   "first is %zu and count is %zu, but the map has %zu entries",
                                   first, count, gsp_size(&map->store));
    if (status != GPUVEC_OK || !count)
        return status;
    status = gsp_require(map, host, "host");
    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, true);
    if (status == GPUVEC_OK)
        status = gsp_settle(&map->store);
    if (status != GPUVEC_OK)
        return status;
    if (found)
        return export_values(map, found, first, count, host);
    return gpuvec_private_copy(map->ctx, host,
                               gsp_keys_in(&map->store.schema, map->store.block.table, first),
                               count * map->store.schema.key_size, GPUVEC_COPY_TO_HOST);
}
