/* SPDX-License-Identifier: MIT */
/* Queues inserts and removals, in batches or one at a time, and flushes or discards them. */
#include "arguments.h"
#include "gpusparse/queue/buffer.h"
#include "gpusparse/queue/staging.h"

static gpuvec_status queue_batch(gpusparse_map *map, const gsp_batch *batch)
{
    gpuvec_status status = gsp_enter(map);
    const gsp_schema *schema;
    gsp_inbox *inbox;
    size_t items;

    if (status != GPUVEC_OK)
        return status;
    schema = &map->store.schema;
    inbox = &map->inbox;
    status = gsp_check_vector(map, batch->keys, "keys", schema->key_type, GPUVEC_ACCESS_READ);
    if (status != GPUVEC_OK)
        return status;
    items = gpuvec_vector_length(batch->keys);
    status = gsp_check_items(schema, inbox->queued.count + inbox->buffered.count, items, "keys");
    if (status == GPUVEC_OK)
        status = gsp_check_values(map, batch->values, batch->count, items, GSP_TO_FOLD);
    if (status == GPUVEC_OK)
        status = gsp_gather_items(schema, inbox);
    if (status != GPUVEC_OK)
        return status;
    return gsp_stage_batch(schema, &inbox->queued, batch, &map->store.tuning);
}

gpuvec_status gpusparse_insert(gpusparse_map *map, const gpuvec_vector *keys,
                               gpuvec_vector *const *values, size_t count)
{
    return queue_batch(map, &(gsp_batch){keys, values, count, GPUSPARSE_INSERT});
}

gpuvec_status gpusparse_remove(gpusparse_map *map, const gpuvec_vector *keys)
{
    return queue_batch(map, &(gsp_batch){keys, NULL, 0, GPUSPARSE_REMOVE});
}

static gpuvec_status enter_with_item(const gpusparse_map *map, const gsp_item *item)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, item->key, "key");
    return status == GPUVEC_OK ? gsp_check_host_values(map, item->values, item->count) : status;
}

static gpuvec_status buffer_item(gpusparse_map *map, const gsp_item *item)
{
    gpuvec_status status = enter_with_item(map, item);

    if (status == GPUVEC_OK && map->inbox.pool.is_open)
        status = gsp_gather_items(&map->store.schema, &map->inbox);
    if (status != GPUVEC_OK)
        return status;
    return gsp_buffer_item(&map->store.schema, &map->inbox.buffered, &map->inbox.queued, item);
}

gpuvec_status gpusparse_insert_one(gpusparse_map *map, const void *key, const void *const *values,
                                   size_t count)
{
    return buffer_item(map, &(gsp_item){key, values, count, GPUSPARSE_INSERT});
}

gpuvec_status gpusparse_remove_one(gpusparse_map *map, const void *key)
{
    return buffer_item(map, &(gsp_item){key, NULL, 0, GPUSPARSE_REMOVE});
}

gpuvec_status gpusparse_insert_now(gpusparse_map *map, const void *key, const void *const *values,
                                   size_t count, bool *is_new)
{
    const gsp_item item = {key, values, count, GPUSPARSE_INSERT};
    gpuvec_status status = enter_with_item(map, &item);
    size_t size;

    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, true);
    if (status != GPUVEC_OK)
        return status;
    size = gsp_size(&map->store);
    status = gsp_send_item(&map->store.schema, &map->inbox.instant, &item);
    if (status == GPUVEC_OK)
        status = gsp_flush(&map->flusher, &map->store, &map->inbox.instant);
    gsp_empty_queue(&map->store.schema, &map->inbox.instant);
    if (status == GPUVEC_OK && is_new)
        *is_new = gsp_size(&map->store) > size;
    return status;
}

gpuvec_status gpusparse_flush(gpusparse_map *map)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_gather_items(&map->store.schema, &map->inbox);
    return status == GPUVEC_OK ? gsp_flush(&map->flusher, &map->store, &map->inbox.queued) : status;
}

gpuvec_status gpusparse_flush_with_new_keys(gpusparse_map *map, gpuvec_vector **added)
{
    gpuvec_status status = gsp_enter(map);

    if (added)
        *added = NULL;
    if (status == GPUVEC_OK)
        status = gsp_require(map, added, "added");
    if (status == GPUVEC_OK)
        status = gsp_gather_items(&map->store.schema, &map->inbox);
    if (status != GPUVEC_OK)
        return status;
    return gsp_flush_with_new_keys(&map->flusher, &map->store, &map->inbox.queued, added);
}

gpuvec_status gpusparse_discard(gpusparse_map *map)
{
    const gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        gsp_discard_items(&map->store.schema, &map->inbox);
    return status;
}
