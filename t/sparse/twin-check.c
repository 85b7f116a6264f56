/* SPDX-License-Identifier: MIT */
/* Compares everything that can be read from a twin's map with its model. */
#include "twin.h"

#include "gpusparse/store/tuning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FAR_QUERIES = 6
};

void twin_expect_host(twin *t, const char *what, gpuvec_type type, const void *got,
                      const cell *want, size_t count)
{
    for (size_t i = 0; i < count && !t->broken; i++) {
        const cell value = cell_load(type, got, i);

        if (!cell_equal(type, value, want[i]))
            t->broken = !tap_fail(__FILE__, __LINE__,
                                  "%s (%s): element %zu of %zu is %#" PRIx64 ", not %#" PRIx64,
                                  what, gpuvec_type_name(type), i, count, value, want[i]);
    }
}

void twin_expect(twin *t, const char *what, const gpuvec_vector *got, const cell *want,
                 size_t count)
{
    if (t->broken)
        return;

    const gpuvec_type type = gpuvec_vector_type(got);
    void *host = tap_allocate(count, gpuvec_type_size(type));

    t->broken = !tap_check_int(__FILE__, __LINE__, what, (int64_t)gpuvec_vector_length(got),
                               (int64_t)count) ||
                !CHECK_OK(t->ctx, gpuvec_vector_read(got, 0, count, host));
    twin_expect_host(t, what, type, host, want, count);
    free(host);
}

/* Every stored key, a neighbour of each, and the ends of every key type. */
typedef struct queries {
    cell *keys;
    int64_t *positions;
    size_t count;
    gpuvec_vector *vector;
} queries;

static queries make_queries(twin *t)
{
    static const uint64_t far[FAR_QUERIES] = {0,         UINT64_MAX,          INT32_MAX,
                                              INT64_MAX, (uint64_t)INT32_MIN, (uint64_t)INT64_MIN};
    const model *m = &t->oracle;
    const size_t stored = m->entries.count;
    const size_t count = 2 * stored + FAR_QUERIES;
    queries q = {tap_allocate(count, sizeof(cell)), tap_allocate(count, sizeof(int64_t)), count,
                 NULL};

    for (size_t i = 0; i < count; i++) {
        const uint64_t step = i % 4 == 1 ? 1 : i % 4 == 3 ? UINT64_MAX : 0;
        const uint64_t key =
            i < 2 * stored ? m->entries.rows[stored - 1 - i / 2].key + step : far[i - 2 * stored];

        q.keys[i] = cell_of(m->key_type, (int64_t)key);
        q.positions[i] = model_find(m, key);
    }
    q.vector = twin_upload(t, m->key_type, q.keys, count);
    return q;
}

static void free_queries(queries *q)
{
    gpuvec_vector_free(q->vector);
    free(q->keys);
    free(q->positions);
}

/* Empty, of the right length, or strided. */
static gpuvec_vector *make_output(twin *t, gpuvec_type type, size_t length)
{
    const size_t spread = twin_random(t, t->varies_inputs ? 3 : 2);
    gpuvec_vector *base;
    gpuvec_vector *view;

    CHECK_OK(t->ctx, gpuvec_vector_new(t->ctx, type, length * spread, &base));
    if (spread < 2)
        return base;
    CHECK_OK(t->ctx, gpuvec_vector_view(base, 1, length, 2, &view));
    gpuvec_vector_free(base);
    return view;
}

/* A NULL column asks whether each key is stored. */
static void check_by_key(twin *t, const queries *q, const char *column, const cell *want,
                         size_t length)
{
    gpuvec_vector *u = NULL, *keys = q->vector, *out = NULL;

    TWIN_CALL(t, gpusparse_by_key(t->map, column, &u));
    CHECK_OK(t->ctx, gpuvec_vector_new(t->ctx, gpuvec_vector_type(u), length, &out));
    TWIN_CALL(t, GPUVEC_EVAL(t->ctx, "out = u[keys]", out, u, keys));
    twin_expect(t, "by key", out, want, length);
    gpuvec_vector_free(out);
    gpuvec_vector_free(u);
}

static void check_column_lookups(twin *t, const queries *q, size_t column)
{
    const column_spec *spec = &t->oracle.columns[column];
    const size_t length = q->count * spec->width;
    const size_t one = twin_random(t, q->count);
    cell *want = tap_allocate(length, sizeof(cell));
    void *value = tap_allocate(spec->width, gpuvec_type_size(spec->type));
    gpuvec_vector *out = make_output(t, spec->type, length);
    uint64_t key = 0;
    bool found = q->positions[one] < 0;

    for (size_t i = 0; i < length; i++)
        want[i] = model_read(&t->oracle, q->positions[i / spec->width], column, i % spec->width);
    TWIN_CALL(t, gpusparse_get(t->map, q->vector, spec->name, out));
    twin_expect(t, spec->name, out, want, length);
    if (t->reads_by_key)
        check_by_key(t, q, spec->name, want, length);
    cell_store(t->oracle.key_type, &key, 0, q->keys[one]);
    TWIN_CALL(t, gpusparse_get_one(t->map, &key, spec->name, value, &found));
    t->broken |= !CHECK_INT(found, q->positions[one] >= 0);
    twin_expect_host(t, "get_one", spec->type, value, want + one * spec->width, spec->width);
    gpuvec_vector_free(out);
    free(value);
    free(want);
}

static void check_lookups(twin *t, const queries *q)
{
    cell *want = tap_allocate(q->count, sizeof(cell));
    gpuvec_vector *out = make_output(t, GPUVEC_BOOL, q->count);
    size_t size = SIZE_MAX;

    TWIN_CALL(t, gpusparse_size(t->map, &size));
    t->broken |= !CHECK_INT(size, t->oracle.entries.count);
    for (size_t i = 0; i < q->count; i++)
        want[i] = q->positions[i] >= 0;
    TWIN_CALL(t, gpusparse_contains(t->map, q->vector, out));
    twin_expect(t, "contains", out, want, q->count);
    if (t->reads_by_key)
        check_by_key(t, q, NULL, want, q->count);
    for (size_t column = 0; column < t->oracle.column_count && !t->broken; column++)
        check_column_lookups(t, q, column);
    gpuvec_vector_free(out);
    free(want);
}

static void check_positions(twin *t, const queries *q)
{
    cell *want = tap_allocate(q->count, sizeof(cell));
    gpuvec_vector *out = make_output(t, GPUVEC_I64, q->count);

    for (size_t i = 0; i < q->count; i++)
        want[i] = (cell)q->positions[i];
    TWIN_CALL(t, gpusparse_find(t->map, q->vector, out));
    twin_expect(t, "find", out, want, q->count);
    for (size_t i = 0; i < q->count; i++)
        want[i] = model_lower_bound(&t->oracle, q->keys[i]);
    TWIN_CALL(t, gpusparse_lower_bound(t->map, q->vector, out));
    twin_expect(t, "lower_bound", out, want, q->count);
    gpuvec_vector_free(out);
    free(want);
}

/* Through the view and through an export from a random position on. NULL stands for the keys. */
static void check_in_order(twin *t, const column_spec *spec)
{
    const model *m = &t->oracle;
    const char *name = spec ? spec->name : NULL;
    const gpuvec_type type = spec ? spec->type : m->key_type;
    const size_t width = spec ? spec->width : 1;
    const size_t length = m->entries.count * width;
    const size_t first = twin_random(t, m->entries.count / 4 + 1);
    cell *want = tap_allocate(length, sizeof(cell));
    void *host = tap_allocate(length - first * width, gpuvec_type_size(type));
    gpuvec_vector *view;

    for (size_t i = 0; i < length; i++)
        want[i] = spec ? model_read(m, (int64_t)(i / width), (size_t)(spec - m->columns), i % width)
                       : m->entries.rows[i].key;
    TWIN_CALL(t, spec ? gpusparse_column(t->map, name, &view) : gpusparse_keys(t->map, &view));
    if (!spec || !spec->mask)
        twin_expect(t, spec ? name : "the keys", view, want, length);
    TWIN_CALL(t, gpusparse_export(t->map, name, first, m->entries.count - first, host));
    twin_expect_host(t, "export", type, host, want + first * width, length - first * width);
    gpuvec_vector_free(view);
    free(host);
    free(want);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void check_description(twin *t)
{
    const model *m = &t->oracle;
    gpuvec_type key_type = GPUVEC_BOOL;
    size_t count = SIZE_MAX;

    TWIN_CALL(t, gpusparse_map_key_type(t->map, &key_type));
    TWIN_CALL(t, gpusparse_map_column_count(t->map, &count));
    t->broken |= !CHECK_INT(key_type, m->key_type) || !CHECK_INT(count, m->column_count);
    for (size_t i = 0; i < m->column_count && !t->broken; i++) {
        const column_spec *want = &m->columns[i];
        column_spec got = {0};

        TWIN_CALL(t, gpusparse_map_column_info(t->map, i, &got.name, &got.type, &got.width,
                                               &got.reducer, &got.mask));
        t->broken |= !CHECK(same_text(got.name, want->name) && got.type == want->type &&
                            got.width == want->width && same_text(got.reducer, want->reducer) &&
                            same_text(got.mask, want->mask));
    }
}

void twin_check_queue(twin *t)
{
    const row_list *queue = &t->oracle.queue;
    size_t inserts = SIZE_MAX, removals = SIZE_MAX, removing = 0;

    for (size_t i = 0; i < queue->count; i++)
        removing += queue->rows[i].removes;
    TWIN_CALL(t, gpusparse_queue_size(t->map, &inserts, &removals));
    t->broken |= !CHECK_INT(inserts, queue->count - removing) || !CHECK_INT(removals, removing);
}

static bool check(twin *t, bool in_order)
{
    if (t->broken)
        return false;

    queries q = make_queries(t);

    check_description(t);
    check_lookups(t, &q);
    if (in_order) {
        /* Each of the two is sometimes the one that finds a tail to merge. */
        const bool positions_first = twin_random(t, 2);

        if (positions_first)
            check_positions(t, &q);
        check_in_order(t, NULL);
        if (!positions_first)
            check_positions(t, &q);
        for (size_t column = 0; column < t->oracle.column_count; column++)
            check_in_order(t, &t->oracle.columns[column]);
    }
    if (t->broken) {
        const uint64_t *taken = gpusparse_private_tuning(t->map)->taken;
        unsigned paths = 0;

        for (int path = 0; path < GSP_PATHS; path++)
            paths |= (unsigned)(taken[path] > 0) << path;
        tap_note("with %zu %s keys, after the paths %#x", t->oracle.entries.count,
                 gpuvec_type_name(t->oracle.key_type), paths);
    }
    free_queries(&q);
    return !t->broken;
}

bool twin_check_lookups(twin *t)
{
    return check(t, false);
}

bool twin_check_all(twin *t)
{
    return check(t, true);
}
