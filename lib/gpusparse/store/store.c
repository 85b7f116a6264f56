/* SPDX-License-Identifier: MIT */
/* The memory that holds a map's entries, and its index. */
#include "store.h"

#include "copy.h"

/* With this many keys to a bucket the index stays in cache, is quick to build, and still leads a
 * search to within a line or two of its key. */
enum {
    BUCKET_KEYS = GPUSPARSE_INDEX_SPAN_,
    FEWEST_BUCKETS = 16,
    AMPLE_ROOM = 1 << 18
};

enum {
    SHORT_TAIL = 4096,
    INDEXED_HEAD = 16384,
    SAMPLED_BATCH = 3 << 18, /* below it, the wait for a sample costs more than it can save */
    CONDENSED_BATCH = 1 << 18
};

static size_t most_buckets(size_t entries)
{
    return gsp_max(entries / BUCKET_KEYS, FEWEST_BUCKETS);
}

gsp_store gsp_empty_store(gpuvec_context *ctx, const gsp_backend *backend, gpuvec_type key_type)
{
    const gsp_schema schema = {
        .ctx = ctx,
        .backend = backend,
        .key_type = key_type,
        .key_size = gsp_key_size(key_type),
        .row_bytes = gsp_key_size(key_type),
    };

    return (gsp_store){.schema = schema,
                       .tuning = {.small_batch = GSP_SMALL_BATCH,
                                  .short_tail = SHORT_TAIL,
                                  .indexed_head = INDEXED_HEAD,
                                  .tiny_batch = GSP_TINY_BATCH,
                                  .sampled_batch = SAMPLED_BATCH,
                                  .condensed_batch = CONDENSED_BATCH,
                                  .group_keys = SIZE_MAX,
                                  .group_bytes = SIZE_MAX}};
}

void gsp_free_store(gsp_store *store)
{
    gsp_free_block(&store->block);
    gsp_free_block(&store->spare);
    gsp_free_columns(&store->schema);
}

size_t gsp_size(const gsp_store *store)
{
    return store->head + store->tail - store->removed;
}

bool gsp_in_store(const gsp_store *store, const void *address)
{
    return gsp_overlap(address, 1, store->block.table.base,
                       store->block.table.capacity * store->schema.row_bytes);
}

gpusparse_view gsp_view_of(const gsp_store *store)
{
    return (gpusparse_view){
        .keys = store->block.table.base,
        .removed = store->removed ? store->block.marks : NULL,
        .index = store->indexed ? store->block.index : NULL,
        .head = store->head,
        .tail = store->tail,
        .key_type = store->schema.key_type,
    };
}

uint8_t *gsp_stored_mask(const gsp_store *store, const gsp_column *column)
{
    if (column->mask == GSP_NO_MASK)
        return NULL;
    return gsp_values_in(&store->schema.columns[column->mask], store->block.table, 0);
}

gsp_source gsp_source_of(const gsp_store *store, const gsp_column *column)
{
    return (gsp_source){
        .values = gsp_values_in(column, store->block.table, 0),
        .mask = gsp_stored_mask(store, column),
        .background = column->background,
        .width = column->width,
        .size = column->size,
    };
}

size_t gsp_roomy(size_t rows)
{
    return rows + gsp_max(rows / 16, gsp_min(rows / 2, AMPLE_ROOM));
}

static void lay_out_block(gsp_arena *arena, const gsp_schema *schema, size_t rows, gsp_block *block)
{
    const size_t capacity = gsp_capacity_for(rows);
    const size_t index_words =
        gpusparse_inner_table_(most_buckets(capacity), capacity, GPUSPARSE_INDEX_INNER_LEVELS_, 0);

    block->marks = gsp_take(arena, gsp_divide_up(capacity, 32) * sizeof *block->marks);
    block->index = gsp_take(arena, index_words * sizeof *block->index);
    block->table = gsp_take_table(arena, schema, rows);
    block->bytes = arena->bytes;
}

gpuvec_status gsp_new_block(const gsp_schema *schema, size_t rows, gsp_block *block)
{
    gsp_block made = {0};
    gpuvec_status status = gsp_check_rows(schema, rows, "entries");

    if (status != GPUVEC_OK)
        return status;
    lay_out_block(&(gsp_arena){0}, schema, rows, &made);
    status = gpuvec_private_buffer_new(schema->ctx, made.bytes, &made.buffer);
    if (status != GPUVEC_OK)
        return status;
    lay_out_block(&(gsp_arena){gpuvec_private_buffer_data(made.buffer), 0}, schema, rows, &made);
    *block = made;
    return GPUVEC_OK;
}

void gsp_free_block(gsp_block *block)
{
    if (block->buffer)
        gpuvec_private_buffer_release(block->buffer);
    *block = (gsp_block){0};
}

bool gsp_has_room(const gsp_block *block, size_t rows)
{
    return block->buffer && block->table.capacity >= rows + rows / 32;
}

gpuvec_status gsp_prepare_block(gsp_store *store, gsp_block *block, size_t rows)
{
    gsp_block larger = {0};
    gpuvec_status status;

    if (gsp_has_room(block, rows))
        return GPUVEC_OK;
    /* The spare goes first, which lowers the peak. The store must outlast a failure. */
    gsp_free_block(&store->spare);
    status = gsp_new_block(&store->schema, gsp_roomy(rows), &larger);
    if (status != GPUVEC_OK)
        return status;
    if (block->buffer)
        gpuvec_private_buffer_outdate(block->buffer);
    gsp_free_block(block);
    *block = larger;
    return GPUVEC_OK;
}

gpuvec_status gsp_set_head(gsp_store *store, size_t count)
{
    store->head = count;
    store->tail = store->removed = 0;
    store->indexed = count && count >= store->tuning.indexed_head;
    if (!store->indexed)
        return GPUVEC_OK;
    store->tuning.taken[GSP_PATH_INDEX]++;
    return store->schema.backend->index(
        store->schema.ctx,
        &(gsp_index_step){gsp_view_of(store), store->block.index, most_buckets(count)},
        most_buckets(count) + 1 + count / GPUSPARSE_INDEX_SPAN_);
}

gpuvec_status gsp_move_store(gsp_store *store, gsp_block block)
{
    const gpuvec_status status = gsp_copy_rows(&store->schema, block.table, 0,
                                               (gsp_rows){store->block.table, 0, store->head});

    gsp_outdate_views(store);
    gsp_free_block(&store->block);
    store->block = block;
    return status == GPUVEC_OK ? gsp_set_head(store, store->head) : status;
}

void gsp_swap_blocks(gsp_store *store)
{
    const gsp_block written = store->spare;

    gsp_outdate_views(store);
    store->spare = store->block;
    store->block = written;
}

void gsp_outdate_views(gsp_store *store)
{
    store->version++;
    if (store->block.buffer)
        gpuvec_private_buffer_outdate(store->block.buffer);
}

gpuvec_status gsp_widen_store(gsp_store *store, const gsp_column *column)
{
    gsp_schema wider = store->schema;
    gsp_block block = {0};
    gpuvec_status status = GPUVEC_OK;

    wider.row_bytes += column->row_bytes;
    if (store->block.buffer)
        status = gsp_new_block(&wider, store->block.table.capacity, &block);
    if (status != GPUVEC_OK)
        return status;
    gsp_free_block(&store->spare);
    status = gsp_move_store(store, block);
    if (status != GPUVEC_OK)
        return status;
    return gsp_fill_background(&wider, column, gsp_values_in(column, block.table, 0), store->head);
}
