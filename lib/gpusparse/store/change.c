/* SPDX-License-Identifier: MIT */
/* Decides whether new keys join the tail or the head, and when removed entries really go. */
#include "change.h"

#include "copy.h"

typedef struct merge_space {
    gsp_table tail; /* where the tail is merged with the fresh rows */
    uint64_t *work;
    bool b_has_only_keys;
    const uint8_t *drops; /* and kept, as in gsp_merge_job */
    uint64_t *kept;
} merge_space;

static size_t next_tail(const gsp_store *store, const gsp_counts *counts)
{
    return store->tail - counts->dropped_from_tail + counts->fresh;
}

static size_t next_removed(const gsp_store *store, const gsp_counts *counts)
{
    return store->removed + counts->dropped_from_head - counts->revived;
}

static bool merges_tail(const gsp_store *store, const gsp_counts *counts)
{
    return store->tail && (counts->fresh || counts->dropped_from_tail);
}

/* Each flush of m items rewrites the tail, and every tail / m flushes rewrite the head. The two
 * costs balance near tail = sqrt(head * m). */
static bool tail_is_too_long(const gsp_store *store, size_t tail, size_t items)
{
    return tail > store->tuning.short_tail &&
           (tail > store->head / 8 ||
            (double)tail * (double)tail > 2 * (double)store->head * (double)items);
}

static bool merges_head(const gsp_store *store, const gsp_change *change)
{
    const size_t tail = next_tail(store, &change->counts);
    const size_t removed = next_removed(store, &change->counts);

    if (change->settles)
        return tail || removed;
    return removed > store->head / 4 ||
           (change->counts.fresh && (store->head + tail > store->block.table.capacity ||
                                     tail_is_too_long(store, tail, change->items)));
}

bool gsp_merges_lone_head(const gsp_store *store, const gsp_change *change)
{
    return store->head && !store->tail && merges_head(store, change);
}

bool gsp_tail_has_room(const gsp_store *store, size_t fresh)
{
    return !merges_head(store, &(gsp_change){.counts.fresh = fresh, .items = fresh});
}

static void lay_out(gsp_arena *arena, const gsp_store *store, const gsp_counts *counts,
                    merge_space *space)
{
    const size_t entries = store->head + store->tail + counts->fresh;

    if (merges_tail(store, counts))
        space->tail = gsp_take_table(arena, &store->schema, next_tail(store, counts));
    space->work =
        gsp_take(arena, store->schema.backend->merge_words(entries) * sizeof *space->work);
}

static gpuvec_status open_space(const gsp_store *store, const gsp_counts *counts,
                                merge_space *space)
{
    gsp_arena arena = {0};
    size_t step = 1;
    gpuvec_status status;

    lay_out(&arena, store, counts, space);
    /* The tail grows a little in each flush, and the scratch must not do the same. */
    while (step < arena.bytes / 4)
        step *= 2;
    arena.bytes = gsp_divide_up(arena.bytes, step) * step;
    status = gsp_open_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_WORK, &arena);
    if (status == GPUVEC_OK)
        lay_out(&arena, store, counts, space);
    return status;
}

gpuvec_status gsp_prepare_merge(gsp_store *store, const gsp_change *change)
{
    const gsp_counts *counts = &change->counts;
    merge_space space;
    gpuvec_status status = GPUVEC_OK;

    if (!store->head)
        return GPUVEC_OK;
    if (merges_head(store, change))
        status =
            gsp_prepare_block(store, &store->spare,
                              store->head - next_removed(store, counts) + next_tail(store, counts));
    if (status == GPUVEC_OK && (merges_head(store, change) || merges_tail(store, counts)))
        status = open_space(store, counts, &space);
    return status;
}

/* a is in the store, and has_marks says whether any of its entries is removed. */
static gpuvec_status merge_rows(const gsp_store *store, gsp_rows a, bool has_marks, gsp_rows b,
                                gsp_table to, const merge_space *space)
{
    gsp_merge_job job = {
        .keys = {gsp_keys_in(&store->schema, a.table, a.first),
                 gsp_keys_in(&store->schema, b.table, b.first), to.base, store->schema.key_size},
        .key_type = store->schema.key_type,
        .a_count = a.count,
        .b_count = b.count,
        .removed = has_marks ? store->block.marks : NULL,
        .a_slot = a.first,
        .drops = space->drops,
        .kept = space->kept,
        .work = space->work,
    };
    size_t c = 0;
    gpuvec_status status;

    do {
        for (job.column_count = 0; job.column_count < GSP_ARRAYS && c < store->schema.column_count;
             c++) {
            const gsp_column *column = &store->schema.columns[c];

            job.columns[job.column_count++] = (gsp_merged_array){
                gsp_values_in(column, a.table, a.first),
                space->b_has_only_keys ? NULL : gsp_values_in(column, b.table, b.first),
                gsp_values_in(column, to, 0), column->row_bytes};
        }
        status = store->schema.backend->merge(store->schema.ctx, &job);
    } while (status == GPUVEC_OK && c < store->schema.column_count);
    return status;
}

static gpuvec_status merge_tail(gsp_store *store, const gsp_counts *counts, gsp_rows fresh,
                                const merge_space *space)
{
    const gsp_rows tail = {store->block.table, store->head, store->tail};
    const gpuvec_status status =
        merge_rows(store, tail, counts->dropped_from_tail, fresh, space->tail, space);

    store->tuning.taken[GSP_PATH_TAIL_MERGE]++;
    if (status != GPUVEC_OK || !counts->dropped_from_tail)
        return status;
    return store->schema.backend->unmark(
        store->schema.ctx, &(gsp_unmark_step){store->block.marks, store->head},
        gsp_divide_up(store->head + store->tail, 32) - store->head / 32);
}

static gpuvec_status merge_head(gsp_store *store, gsp_rows tail, const merge_space *space)
{
    const gsp_rows head = {store->block.table, 0, store->head};
    const gpuvec_status status =
        merge_rows(store, head, store->removed, tail, store->spare.table, space);

    if (status != GPUVEC_OK)
        return status;
    gsp_swap_blocks(store);
    return gsp_set_head(store, store->head - store->removed + tail.count);
}

gpuvec_status gsp_merge(gsp_store *store, const gsp_change *change, gsp_rows fresh)
{
    const gsp_counts *counts = &change->counts;
    const bool into_head = merges_head(store, change), into_tail = merges_tail(store, counts);
    gsp_rows tail = store->tail ? (gsp_rows){store->block.table, store->head, store->tail} : fresh;
    merge_space space = {.b_has_only_keys = change->moves_only_keys};
    gpuvec_status status = GPUVEC_OK;

    if (!store->head) {
        store->tuning.taken[GSP_PATH_FIRST_FILL]++;
        return gsp_set_head(store, fresh.count);
    }
    if (into_head || into_tail)
        status = open_space(store, counts, &space);
    if (status == GPUVEC_OK && into_tail) {
        status = merge_tail(store, counts, fresh, &space);
        tail = (gsp_rows){space.tail, 0, next_tail(store, counts)};
    }
    if (status != GPUVEC_OK)
        return status;
    store->removed = next_removed(store, counts);
    if (into_head) {
        store->tuning.taken[change->items ? GSP_PATH_HEAD_MERGE : GSP_PATH_SETTLE]++;
        return merge_head(store, tail, &space);
    }
    store->tuning.taken[GSP_PATH_MARK_REMOVED] += counts->dropped_from_head > 0;
    if (!into_tail)
        store->tuning.taken[fresh.count ? GSP_PATH_TAIL_START : GSP_PATH_IN_PLACE]++;
    store->tail = tail.count;
    return gsp_copy_rows(&store->schema, store->block.table, store->head, tail);
}

gpuvec_status gsp_settle(gsp_store *store)
{
    const gsp_change change = {.settles = true};
    gpuvec_status status;

    if (!merges_head(store, &change))
        return GPUVEC_OK;
    status = gsp_prepare_merge(store, &change);
    return status == GPUVEC_OK ? gsp_merge(store, &change, (gsp_rows){store->block.table, 0, 0})
                               : status;
}

static void lay_out_compaction(gsp_arena *arena, const gsp_store *store, merge_space *space)
{
    space->kept = gsp_take(arena, sizeof *space->kept);
    space->work =
        gsp_take(arena, store->schema.backend->merge_words(store->head) * sizeof *space->work);
}

gpuvec_status gsp_drop_flagged(gsp_store *store, const uint8_t *drops)
{
    const gsp_rows head = {store->block.table, 0, store->head};
    merge_space space = {.drops = drops};
    gsp_arena arena = {0};
    uint64_t kept = 0;
    gpuvec_status status = gsp_prepare_block(store, &store->spare, store->head);

    lay_out_compaction(&arena, store, &space);
    if (status == GPUVEC_OK)
        status = gsp_open_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_WORK, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out_compaction(&arena, store, &space);
    status =
        merge_rows(store, head, false, (gsp_rows){head.table, 0, 0}, store->spare.table, &space);
    if (status == GPUVEC_OK)
        status = store->schema.backend->fetch(store->schema.ctx, &kept, space.kept, sizeof kept);
    if (status != GPUVEC_OK)
        return status;
    gsp_swap_blocks(store);
    return gsp_set_head(store, kept);
}
