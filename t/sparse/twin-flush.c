/* SPDX-License-Identifier: MIT */
/* A twin's ways of queueing items and of flushing them. */
#include "twin.h"

#include <gpusparse-view.h>

#include <stdlib.h>

/* One item in host memory. */
typedef struct host_item {
    uint64_t key;
    void *values[MODEL_COLUMNS];
} host_item;

static host_item host_item_of(const model *m, const row *item)
{
    host_item host = {0};

    cell_store(m->key_type, &host.key, 0, item->key);
    for (size_t column = 0; column < m->column_count; column++) {
        const column_spec *spec = &m->columns[column];

        if (!(item->given >> column & 1))
            continue;
        host.values[column] = tap_allocate(spec->width, gpuvec_type_size(spec->type));
        for (size_t i = 0; i < spec->width; i++)
            cell_store(spec->type, host.values[column], i, item->cells[m->first_cell[column] + i]);
    }
    return host;
}

static void host_item_free(host_item *host)
{
    for (size_t column = 0; column < MODEL_COLUMNS; column++)
        free(host->values[column]);
}

/* Returns the first of the new items, or NULL if there is none. */
static row *queue_items(twin *t, row_list *list, const uint64_t *keys, size_t count, uint32_t given)
{
    for (size_t i = 0; i < count; i++)
        twin_randomise(t, model_append(&t->oracle, list, keys[i]), given);
    return count ? &list->rows[list->count - count] : NULL;
}

void twin_insert(twin *t, const uint64_t *keys, size_t count, uint32_t given)
{
    const uint32_t legal = twin_legal_columns(t, given);
    const row *items = queue_items(t, &t->oracle.queue, keys, count, legal);
    twin_batch batch = twin_batch_of(t, items, count, legal);

    TWIN_CALL(t, gpusparse_insert(t->map, batch.keys, batch.values, batch.columns));
    twin_batch_free(&batch);
}

void twin_remove(twin *t, const uint64_t *keys, size_t count)
{
    row *items = queue_items(t, &t->oracle.queue, keys, count, 0);
    twin_batch batch = twin_batch_of(t, items, count, 0);

    for (size_t i = 0; i < count; i++)
        items[i].removes = true;
    TWIN_CALL(t, gpusparse_remove(t->map, batch.keys));
    twin_batch_free(&batch);
}

void twin_insert_one(twin *t, uint64_t key, uint32_t given)
{
    const row *item = queue_items(t, &t->oracle.queue, &key, 1, twin_legal_columns(t, given));
    host_item host = host_item_of(&t->oracle, item);

    TWIN_CALL(t, gpusparse_insert_one(t->map, &host.key, (const void *const *)host.values,
                                      t->oracle.column_count));
    host_item_free(&host);
}

void twin_remove_one(twin *t, uint64_t key)
{
    row *item = queue_items(t, &t->oracle.queue, &key, 1, 0);
    const host_item host = host_item_of(&t->oracle, item);

    item->removes = true;
    TWIN_CALL(t, gpusparse_remove_one(t->map, &host.key));
}

static void copy_to_pool(twin *t, void *buffer, const gpuvec_vector *source)
{
    gpuvec_vector *target;

    CHECK_OK(t->ctx, gpuvec_vector_wrap(t->ctx, gpuvec_vector_type(source), buffer,
                                        gpuvec_vector_length(source), &target));
    CHECK_OK(t->ctx, gpuvec_vector_copy(target, source));
    gpuvec_vector_free(target);
}

void twin_fill_pool(twin *t, const uint64_t *keys, size_t count, uint32_t given)
{
    const uint32_t legal = twin_legal_columns(t, given);
    const uint64_t kinds = 1 + twin_random(t, 3);
    const gpusparse_action choices[] = {GPUSPARSE_INSERT, GPUSPARSE_UNUSED, GPUSPARSE_REMOVE};
    cell *actions = tap_allocate(count, sizeof(cell));
    row_list slots = {0};
    const bool stretches = t->stretches;
    gpusparse_pool pool;

    t->stretches = false; /* a pool's buffers take every row */

    twin_batch batch = twin_batch_of(t, queue_items(t, &slots, keys, count, legal), count, legal);

    t->stretches = stretches;
    for (size_t i = 0; i < count; i++) {
        actions[i] = choices[twin_random(t, kinds)];
        if (actions[i] == GPUSPARSE_UNUSED)
            continue;

        row *item = model_append(&t->oracle, &t->oracle.queue, keys[i]);
        cell *spare = item->cells;

        item->cells = slots.rows[i].cells;
        slots.rows[i].cells = spare;
        item->given = legal;
        item->removes = actions[i] == GPUSPARSE_REMOVE;
    }

    gpuvec_vector *action_vector = twin_upload(t, GPUVEC_U8, actions, count);

    TWIN_CALL(t, gpusparse_open_pool(t->map, count, GPUSPARSE_VIEW_VERSION, &pool));
    copy_to_pool(t, pool.keys, batch.keys);
    copy_to_pool(t, pool.actions, action_vector);
    for (size_t column = 0; column < batch.columns; column++) {
        void *buffer;

        if (!batch.values[column])
            continue;
        TWIN_CALL(t, gpusparse_pool_column(t->map, t->oracle.columns[column].name, &buffer));
        copy_to_pool(t, buffer, batch.values[column]);
    }
    gpuvec_vector_free(action_vector);
    twin_batch_free(&batch);
    model_free_rows(&slots);
    free(actions);
}

void twin_discard(twin *t)
{
    TWIN_CALL(t, gpusparse_discard(t->map));
    model_free_rows(&t->oracle.queue);
}

static void apply_and_free(twin *t, row_list *items)
{
    model_apply(&t->oracle, items);
    model_free_rows(items);
}

void twin_flush(twin *t)
{
    TWIN_CALL(t, gpusparse_flush(t->map));
    if (t->oracle.queue.count)
        model_free_rows(&t->pattern);
    apply_and_free(t, &t->oracle.queue);
}

void twin_flush_with_new_keys(twin *t)
{
    const model *m = &t->oracle;
    cell *keys = tap_allocate(m->queue.count, sizeof(cell));
    size_t absent = 0, count = 0;
    gpuvec_vector *added;

    TWIN_CALL(t, gpusparse_flush_with_new_keys(t->map, &added));
    if (m->queue.count)
        model_free_rows(&t->pattern);
    model_sort(&t->oracle.queue);
    for (size_t i = 0; i < m->queue.count; i++) {
        const cell key = m->queue.rows[i].key;

        if (model_find(m, key) < 0 && !(absent && keys[absent - 1] == key))
            keys[absent++] = key;
    }
    apply_and_free(t, &t->oracle.queue);
    for (size_t i = 0; i < absent; i++)
        if (model_find(m, keys[i]) >= 0)
            keys[count++] = keys[i];
    twin_expect(t, "the new keys", added, keys, count);
    gpuvec_vector_free(added);
    free(keys);
}

void twin_insert_now(twin *t, uint64_t key, uint32_t given)
{
    row_list items = {0};
    host_item host =
        host_item_of(&t->oracle, queue_items(t, &items, &key, 1, twin_legal_columns(t, given)));
    const bool absent = model_find(&t->oracle, key) < 0;
    bool is_new = !absent;

    TWIN_CALL(t, gpusparse_insert_now(t->map, &host.key, (const void *const *)host.values,
                                      t->oracle.column_count, &is_new));
    t->broken |= !CHECK_INT(is_new, absent);
    host_item_free(&host);
    model_free_rows(&t->pattern);
    apply_and_free(t, &items);
}

static void expect_part(twin *t, const char *name, gpusparse_part part, const cell *want,
                        size_t count)
{
    const gpuvec_type type = part == GPUSPARSE_RUN_KEYS ? t->oracle.key_type : GPUVEC_I64;
    gpuvec_vector *out;

    CHECK_OK(t->ctx, gpuvec_vector_new(t->ctx, type, twin_random(t, 2) ? count : 0, &out));
    TWIN_CALL(t, gpusparse_pattern(t->map, part, out));
    twin_expect(t, name, out, want, count);
    gpuvec_vector_free(out);
}

static void check_batch_parts(twin *t)
{
    const row *items = t->pattern.rows;
    const size_t count = t->pattern.count;
    cell *want = tap_allocate(count + 1, sizeof(cell));
    size_t runs = 0;

    for (size_t i = 0; i < count; i++)
        want[items[i].number] = (cell)model_find(&t->oracle, items[i].key);
    expect_part(t, "item positions", GPUSPARSE_ITEM_POSITIONS, want, count);
    for (size_t i = 0; i < count; i++)
        want[i] = items[i].number;
    expect_part(t, "sorted order", GPUSPARSE_SORTED_ORDER, want, count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || items[i].key != items[i - 1].key)
            want[runs++] = i;
    want[runs] = count;
    expect_part(t, "run starts", GPUSPARSE_RUN_STARTS, want, runs + 1);
    for (size_t run = 0; run < runs; run++)
        want[run] = items[want[run]].key;
    expect_part(t, "run keys", GPUSPARSE_RUN_KEYS, want, runs);
    free(want);
}

void twin_flush_with_pattern(twin *t)
{
    const size_t before = t->oracle.entries.count;
    cell *moved = tap_allocate(before, sizeof(cell));

    for (size_t i = 0; i < before; i++)
        moved[i] = t->oracle.entries.rows[i].key;
    TWIN_CALL(t, gpusparse_flush_with_pattern(t->map));
    model_apply(&t->oracle, &t->oracle.queue);
    model_free_rows(&t->pattern);
    t->pattern = t->oracle.queue;
    t->oracle.queue = (row_list){0};
    check_batch_parts(t);
    for (size_t i = 0; i < before; i++)
        moved[i] = (cell)model_find(&t->oracle, moved[i]);
    expect_part(t, "entry positions", GPUSPARSE_ENTRY_POSITIONS, moved, before);
    free(moved);
}

bool twin_can_replay(const twin *t)
{
    for (size_t i = 0; i < t->pattern.count; i++)
        if (t->pattern.rows[i].removes)
            return false;
    return t->pattern.count && !t->oracle.queue.count;
}

void twin_replay(twin *t, uint32_t given)
{
    const uint32_t legal = twin_legal_columns(t, given);
    const size_t count = t->pattern.count;
    uint64_t *keys = tap_allocate(count, sizeof *keys);
    row_list items = {0};

    for (size_t i = 0; i < count; i++)
        keys[t->pattern.rows[i].number] = t->pattern.rows[i].key;

    twin_batch batch = twin_batch_of(t, queue_items(t, &items, keys, count, legal), count, legal);

    TWIN_CALL(t, gpusparse_replay(t->map, batch.values, batch.columns));
    apply_and_free(t, &items);
    twin_batch_free(&batch);
    free(keys);
}
