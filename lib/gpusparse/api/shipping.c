/* SPDX-License-Identifier: MIT */
/* Lends a map's items and entries to libgpuvec-mpi. */
#include "gpusparse/shipping.h"

#include "arguments.h"
#include "gpusparse/store/change.h"

gpuvec_context *gpusparse_private_context(const gpusparse_map *map)
{
    return map->ctx;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U + 1;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return mix(hash, 0);
}

uint64_t gpusparse_private_fingerprint(const gpusparse_map *map)
{
    const gsp_schema *schema = &map->store.schema;
    uint64_t hash = mix(0, schema->key_type);

    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        hash = mix_text(mix_text(hash, column->name), gsp_reducer_text(column));
        hash = mix(mix(mix(hash, column->type), column->width), column->mask);
        for (size_t element = 0; element < column->width; element++)
            hash = mix(hash, gsp_host_background(column, element));
    }
    return hash;
}

uint64_t gpusparse_private_version(const gpusparse_map *map)
{
    return map->store.version;
}

gpuvec_status gpusparse_private_ranges(gpusparse_map *map, size_t count, gpusparse_ranges **ranges)
{
    if (!map->ranges) {
        void *memory;
        const gpuvec_status status =
            gpuvec_private_allocate(map->ctx, GPUVEC_MEMORY_HOST, gsp_ranges_bytes(count), &memory);

        if (status != GPUVEC_OK)
            return status;
        map->ranges = memset(memory, 0, gsp_ranges_bytes(count));
        map->ranges->count = count;
    }
    *ranges = map->ranges;
    return GPUVEC_OK;
}

/* ---- Items ---- */

gpuvec_status gpusparse_private_gather_items(gpusparse_map *map, size_t *count)
{
    gpuvec_status status = gsp_gather_items(&map->store.schema, &map->inbox);

    *count = map->inbox.queued.count;
    /* A queue that is ready for more items has whole codes. */
    if (status == GPUVEC_OK && *count)
        status = gsp_make_room(&map->store.schema, &map->inbox.queued, 0, "keys");
    return status;
}

static size_t column_of(size_t item_array)
{
    return (item_array - GPUSPARSE_ITEM_COLUMNS) / 2;
}

static gpusparse_array array_in(const gsp_schema *schema, const gsp_queue *queue, size_t number)
{
    if (number == GPUSPARSE_ITEM_CODES)
        return (gpusparse_array){queue->table.base, schema->key_size, 0};
    if (number == GPUSPARSE_ITEM_ACTIONS)
        return (gpusparse_array){queue->actions, 1, 0};
    if (gpusparse_holds_flags(number))
        return (gpusparse_array){queue->gaps ? gsp_gaps_in(queue, column_of(number)) : NULL, 1, 0};

    const gsp_column *column = &schema->columns[column_of(number)];

    return (gpusparse_array){gsp_values_in(column, queue->table, 0), column->row_bytes, 0};
}

gpusparse_array gpusparse_private_queued_array(const gpusparse_map *map, size_t number)
{
    const gsp_queue *queue = &map->inbox.queued;
    const gpusparse_array array = array_in(&map->store.schema, queue, number);

    if (number == GPUSPARSE_ITEM_CODES)
        return array;
    if (number == GPUSPARSE_ITEM_ACTIONS)
        return queue->removals ? array : (gpusparse_array){NULL, 1, GPUSPARSE_INSERT};

    const size_t given = queue->supplies[column_of(number)].given;

    if (!gpusparse_holds_flags(number))
        return given ? array : (gpusparse_array){NULL, array.row_bytes, 0};
    return given && given < queue->count ? array : (gpusparse_array){NULL, 1, !given};
}

gpuvec_status gpusparse_private_expect_items(gpusparse_map *map, size_t count)
{
    return count
               ? gsp_make_room(&map->store.schema, &map->arrivals, count, "the items for one rank")
               : GPUVEC_OK;
}

gpusparse_array gpusparse_private_arriving_array(const gpusparse_map *map, size_t number)
{
    return array_in(&map->store.schema, &map->arrivals, number);
}

gpuvec_status gpusparse_private_flush_arrivals(gpusparse_map *map, size_t count,
                                               const size_t *marked, uint64_t before,
                                               gpusparse_consent_fn *consent, void *user)
{
    const gsp_schema *schema = &map->store.schema;
    gsp_queue *arrivals = &map->arrivals;
    gpuvec_status status;

    if (count) {
        for (size_t c = 0; c < schema->column_count; c++)
            arrivals->supplies[c].arriving = count - marked[GPUSPARSE_ITEM_COLUMNS + 2 * c + 1];
        arrivals->first_place = before;
        map->flusher.consent = consent;
        map->flusher.user = user;
        status = gsp_append(schema, arrivals, count, marked[GPUSPARSE_ITEM_ACTIONS]);
        if (status == GPUVEC_OK)
            status = gsp_flush(&map->flusher, &map->store, arrivals);
        map->flusher.consent = NULL;
    } else {
        status = consent(user);
    }
    if (status == GPUVEC_OK)
        gsp_discard_items(schema, &map->inbox);
    return status;
}

void gpusparse_private_free_arrivals(gpusparse_map *map)
{
    gsp_free_queue(&map->store.schema, &map->arrivals);
}

/* ---- Entries ---- */

gpuvec_status gpusparse_private_expect_entries(gpusparse_map *map, size_t count)
{
    const gpuvec_status status = gsp_settle(&map->store);

    return status == GPUVEC_OK ? gsp_prepare_block(&map->store, &map->store.spare, count) : status;
}

static gpusparse_array entries_in(const gsp_schema *schema, gsp_table table, size_t number)
{
    if (number == 0)
        return (gpusparse_array){table.base, schema->key_size, 0};

    const gsp_column *column = &schema->columns[number - 1];

    return (gpusparse_array){gsp_values_in(column, table, 0), column->row_bytes, 0};
}

gpusparse_array gpusparse_private_entry_array(const gpusparse_map *map, size_t number)
{
    return entries_in(&map->store.schema, map->store.block.table, number);
}

gpusparse_array gpusparse_private_new_entry_array(const gpusparse_map *map, size_t number)
{
    return entries_in(&map->store.schema, map->store.spare.table, number);
}

gpuvec_status gpusparse_private_adopt_entries(gpusparse_map *map, size_t count)
{
    map->flusher.pattern.valid = false;
    gsp_swap_blocks(&map->store);
    return gsp_set_head(&map->store, count);
}
