/* SPDX-License-Identifier: MIT */
/* Opens a pool, and on closing it counts and gathers the slots that were used. */
#include "pool.h"

#include "gpusparse/store/copy.h"

#include <inttypes.h>

/* For moving a pool's items to its first slots. */
typedef struct compaction {
    gsp_sort_job sort;
    void *moved;
    size_t items;
} compaction;

gpuvec_status gsp_open_pool(const gsp_schema *schema, gsp_queue *queue, gsp_pool *pool,
                            size_t capacity, gpusparse_pool *slots)
{
    gpuvec_status status = gsp_make_room(schema, queue, capacity, "capacity");

    if (status == GPUVEC_OK)
        status = gsp_fill(schema, queue->actions + queue->count, 1, capacity, GPUSPARSE_UNUSED);
    if (status == GPUVEC_OK)
        status = gsp_fill(schema, &queue->tally->needed, sizeof(uint64_t), 1, 0);
    if (status != GPUVEC_OK)
        return status;
    for (size_t c = 0; c < schema->column_count; c++)
        queue->supplies[c].pooled = false;
    *pool = (gsp_pool){true, capacity};
    *slots = (gpusparse_pool){
        .keys = gsp_keys_in(schema, queue->table, queue->count),
        .actions = queue->actions + queue->count,
        .needed = &queue->tally->needed,
        .capacity = capacity,
        .key_type = schema->key_type,
    };
    return GPUVEC_OK;
}

gpuvec_status gsp_pool_values(const gsp_schema *schema, gsp_queue *queue, const gsp_pool *pool,
                              size_t column, void **values)
{
    void *slots = gsp_values_in(&schema->columns[column], queue->table, queue->count);
    gpuvec_status status = GPUVEC_OK;

    if (!queue->supplies[column].pooled)
        status = gsp_fill(schema, slots, 1, pool->capacity * schema->columns[column].row_bytes, 0);
    if (status != GPUVEC_OK)
        return status;
    queue->supplies[column].pooled = true;
    *values = slots;
    return GPUVEC_OK;
}

gpuvec_status gsp_tally_pool(const gsp_schema *schema, const gsp_queue *queue, size_t capacity,
                             gsp_tally *tally)
{
    const gsp_tally_step step = {queue->actions + queue->count, capacity, queue->tally};
    gpuvec_status status =
        gsp_fill(schema, &step.tally->items, 1, sizeof *tally - offsetof(gsp_tally, items), 0);

    if (status == GPUVEC_OK)
        status = schema->backend->tally(schema->ctx, &step,
                                        gsp_divide_up(step.capacity, GSP_TALLY_SLOTS));
    if (status == GPUVEC_OK)
        status = schema->backend->fetch(schema->ctx, tally, step.tally, sizeof *tally);
    if (status != GPUVEC_OK)
        return status;
    if (tally->needed > capacity)
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_LENGTH,
                                   "the pool overflowed: it has %zu slots, and needs %" PRIu64,
                                   capacity, tally->needed);
    if (tally->not_junk)
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "the pool's actions[%" PRIu64 "] is not a gpusparse_action",
                                   ~tally->not_junk);
    return GPUVEC_OK;
}

static void lay_out(gsp_arena *arena, const gsp_schema *schema, const gsp_queue *queue,
                    compaction *job)
{
    size_t row_bytes = schema->key_size;

    for (size_t c = 0; c < schema->column_count; c++)
        if (queue->supplies[c].pooled)
            row_bytes = gsp_max(row_bytes, schema->columns[c].row_bytes);
    for (int i = 0; i < 2; i++) {
        job->sort.rooms[i].keys = gsp_take(arena, job->sort.count * sizeof(uint32_t));
        job->sort.rooms[i].payloads = gsp_take(arena, job->sort.count * sizeof(uint32_t));
    }
    job->sort.from.keys = job->sort.rooms[1].keys;
    job->sort.work = gsp_take(arena, schema->backend->sort_bytes(job->sort.count));
    job->moved = gsp_take(arena, job->items * row_bytes);
}

static gpuvec_status compact_array(const gsp_schema *schema, const compaction *job, void *array,
                                   uint32_t size, size_t width)
{
    const gsp_gather_step step = {
        .source = {.values = array, .width = width, .size = size},
        .order = job->sort.sorted.payloads,
        .out = job->moved,
    };
    const gpuvec_status status = schema->backend->gather(schema->ctx, &step, job->items * width);

    if (status != GPUVEC_OK)
        return status;
    return gpuvec_private_copy(schema->ctx, array, job->moved, job->items * width * size,
                               GPUVEC_COPY_WITHIN);
}

/* A stable sort on one bit lists the used slots, in order. */
static gpuvec_status compact(const gsp_schema *schema, const gsp_queue *queue,
                             const gsp_tally *tally)
{
    uint8_t *actions = queue->actions + queue->count;
    compaction job = {{.count = tally->extent, .key_size = 4, .differing = 1}, NULL, tally->items};
    gsp_arena arena = {0};
    gpuvec_status status;

    lay_out(&arena, schema, queue, &job);
    status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, schema, queue, &job);
    status = schema->backend->unused(schema->ctx, &(gsp_unused_step){actions, job.sort.from.keys},
                                     job.sort.count);
    if (status == GPUVEC_OK)
        status = schema->backend->sort(schema->ctx, &job.sort);
    if (status == GPUVEC_OK)
        status = compact_array(schema, &job, gsp_keys_in(schema, queue->table, queue->count),
                               schema->key_size, 1);
    if (status == GPUVEC_OK)
        status = compact_array(schema, &job, actions, 1, 1);
    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        if (queue->supplies[c].pooled)
            status = compact_array(schema, &job, gsp_values_in(column, queue->table, queue->count),
                                   column->size, column->width);
    }
    return status;
}

static gpuvec_status check_masks(const gsp_schema *schema, const gsp_queue *queue)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        if (queue->supplies[c].pooled && column->mask != GSP_NO_MASK &&
            !queue->supplies[column->mask].pooled)
            return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                                       "the pool gives column '%s' without its mask '%s'",
                                       column->name, schema->columns[column->mask].name);
    }
    return GPUVEC_OK;
}

gpuvec_status gsp_close_pool(const gsp_schema *schema, gsp_queue *queue, gsp_pool *pool)
{
    gsp_copier copier = {.schema = schema};
    gsp_tally tally = {0};
    gpuvec_status status;
    void *keys;

    if (!pool->is_open)
        return GPUVEC_OK;
    status = check_masks(schema, queue);
    if (status == GPUVEC_OK)
        status = gpuvec_private_refuse_capture(schema->ctx, "wait");
    if (status == GPUVEC_OK)
        status = gsp_tally_pool(schema, queue, pool->capacity, &tally);
    if (status == GPUVEC_OK && tally.items < tally.extent)
        status = compact(schema, queue, &tally);
    if (status != GPUVEC_OK)
        return status;
    for (size_t c = 0; c < schema->column_count; c++)
        queue->supplies[c].arriving = queue->supplies[c].pooled ? tally.items : 0;
    keys = gsp_keys_in(schema, queue->table, queue->count);
    gsp_copy_as_codes(&copier, keys, keys, tally.items);
    status = gsp_finish_copies(&copier);
    pool->is_open = false;
    return status == GPUVEC_OK ? gsp_append(schema, queue, tally.items, tally.removals) : status;
}
