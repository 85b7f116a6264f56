/* SPDX-License-Identifier: MIT */
/* Tells what a map is made of: its key type, its columns and its queue. */
#include "arguments.h"

gpuvec_status gpusparse_map_key_type(const gpusparse_map *map, gpuvec_type *type)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, type, "type");
    if (status == GPUVEC_OK)
        *type = map->store.schema.key_type;
    return status;
}

gpuvec_status gpusparse_map_column_count(const gpusparse_map *map, size_t *count)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, count, "count");
    if (status == GPUVEC_OK)
        *count = map->store.schema.column_count;
    return status;
}

gpuvec_status gpusparse_map_column_info(const gpusparse_map *map, size_t index, const char **name,
                                        gpuvec_type *type, size_t *width, const char **reducer,
                                        const char **mask)
{
    const gpuvec_status status = gsp_enter(map);

    if (status != GPUVEC_OK)
        return status;
    if (index >= map->store.schema.column_count)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "index is %zu, and the map has %zu columns", index,
                                   map->store.schema.column_count);

    const gsp_column *columns = map->store.schema.columns, *column = &columns[index];

    if (name)
        *name = column->name;
    if (type)
        *type = column->type;
    if (width)
        *width = gsp_given_width(column);
    if (reducer)
        *reducer = gsp_reducer_text(column);
    if (mask)
        *mask = column->mask == GSP_NO_MASK ? NULL : columns[column->mask].name;
    return GPUVEC_OK;
}

gpuvec_status gpusparse_queue_size(const gpusparse_map *map, size_t *inserts, size_t *removals)
{
    gpuvec_status status = gsp_enter(map);
    gsp_tally pooled = {0};

    if (status != GPUVEC_OK)
        return status;

    const gsp_inbox *inbox = &map->inbox;

    status = gsp_check_wait(map, inbox->pool.is_open);
    if (status == GPUVEC_OK && inbox->pool.is_open)
        status = gsp_tally_pool(&map->store.schema, &inbox->queued, inbox->pool.capacity, &pooled);
    if (status != GPUVEC_OK)
        return status;

    const size_t removing = inbox->queued.removals + inbox->buffered.removals + pooled.removals;

    if (inserts)
        *inserts = inbox->queued.count + inbox->buffered.count + pooled.items - removing;
    if (removals)
        *removals = removing;
    return GPUVEC_OK;
}
