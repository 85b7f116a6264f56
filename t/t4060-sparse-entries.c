/* SPDX-License-Identifier: MIT */
/* The entries as a whole: views, load, rekey, export, copy, swap, truncate and memory. */
#include "sparse/maps.h"

#include <stdio.h>

static gpusparse_map *three_entries(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS({"v", GPUVEC_I32, 1, "sum", 9, NULL}));

    INSERT(map, I64(3, 1, 2), I32(30, 10, 20));
    FLUSH(map);
    return map;
}

static void formula_in_place(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);
    gpuvec_vector *keys = keys_of(map);
    gpuvec_vector *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "v += keys", v, keys));
    CHECK_VALUES(values_at(map, I64(3, 1), "v", GPUVEC_I32), int32_t, 33, 11);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "keys = 0", keys), GPUVEC_ERROR_ARGUMENT, "keys");
    CHECK_FAILS(ctx, gpuvec_vector_resize(v, 9), GPUVEC_ERROR_ARGUMENT, "");
    CHECK_VALUES(keys, int64_t, 1, 2, 3);
    gpusparse_map_free(map);
}

static void outdated_views(gpuvec_context *ctx)
{
    for (map_change way = 0; way < CHANGES; way++) {
        gpusparse_map *map = three_entries(ctx);
        const gpuvec_vector *keys = keys_of(map);
        gpuvec_vector *v = column_of(map, "v");
        int64_t key;

        CHECK_OK(ctx, change_map(ctx, map, way));
        if (!CHECK_FAILS(ctx, gpuvec_vector_get(keys, 0, &key), GPUVEC_ERROR_OUTDATED, "") ||
            !CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "v = 1", v), GPUVEC_ERROR_OUTDATED, "v") ||
            !CHECK_FAILS(ctx, gpusparse_remove(map, keys), GPUVEC_ERROR_OUTDATED, "keys"))
            tap_note("after change %d", way);
        gpusparse_map_free(map);
    }
}

static void loading(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);

    INSERT(map, I64(5), I32(1));
    CHECK_OK(ctx, gpusparse_load(map, I64(-5, 5), VALUES(I32(7, 8))));
    CHECK_VALUES(keys_of(map), int64_t, -5, 5);
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 7, 9);
    CHECK_OK(ctx, gpusparse_load(map, I64(4), NULL, 0));
    CHECK_VALUES(column_of(map, "v"), int32_t, 9);
    CHECK_OK(ctx, gpusparse_load(map, EMPTY(GPUVEC_I64), NULL, 0));
    CHECK_INT(size_of(map), 0);
    gpusparse_map_free(map);
}

static void loading_from_own_views(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);
    const gpuvec_vector *keys = keys_of(map);
    const gpuvec_vector *v = column_of(map, "v");
    gpuvec_vector *new_keys;
    gpuvec_vector *new_values;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &new_keys, "i64(v)", v));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &new_values, "i32(keys[2 - iota(3)])", keys));
    CHECK_OK(ctx, gpusparse_load(map, tap_keep(new_keys), VALUES(tap_keep(new_values))));
    CHECK_VALUES(keys_of(map), int64_t, 10, 20, 30);
    CHECK_VALUES(column_of(map, "v"), int32_t, 3, 2, 1);

    keys = keys_of(map);
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &new_keys, "keys - 20", keys));
    CHECK_OK(ctx, gpusparse_rekey(map, tap_keep(new_keys)));
    CHECK_VALUES(values_at(map, I64(-10, 0, 10, 20), "v", GPUVEC_I32), int32_t, 3, 2, 1, 9);
    gpusparse_map_free(map);
}

static void unsorted_keys(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);

    for (const size_t *index = boundary_sizes(); *index; index++) {
        gpuvec_vector *keys = ramp(ctx, GPUVEC_I64, *index + 3000, -100, 1);
        char words[32];

        snprintf(words, sizeof words, "%zu", *index);
        CHECK_OK(ctx, gpuvec_vector_set(keys, *index, &(int64_t){(int64_t)*index - 101}));
        CHECK_OK(ctx, gpuvec_vector_set(keys, *index + 2999, &(int64_t){-500}));
        CHECK_FAILS(ctx, gpusparse_load(map, keys, NULL, 0), GPUVEC_ERROR_ARGUMENT, words);
    }
    CHECK_FAILS(ctx, gpusparse_rekey(map, I64(5, 7, 6)), GPUVEC_ERROR_ARGUMENT, "2");
    CHECK_FAILS(ctx, gpusparse_rekey(map, I64(5, 7)), GPUVEC_ERROR_LENGTH, "keys");
    CHECK_VALUES(keys_of(map), int64_t, 1, 2, 3);
    CHECK_VALUES(column_of(map, "v"), int32_t, 10, 20, 30);
    gpusparse_map_free(map);
}

static void exporting(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);
    int32_t values[3] = {0, 0, -1};
    int64_t key = 0;

    CHECK_OK(ctx, gpusparse_export(map, "v", 1, 2, values));
    CHECK(values[0] == 20 && values[1] == 30 && values[2] == -1);
    CHECK_OK(ctx, gpusparse_export(map, NULL, 2, 1, &key));
    CHECK_INT(key, 3);
    CHECK_OK(ctx, gpusparse_export(map, NULL, 3, 0, &key));
    CHECK_FAILS(ctx, gpusparse_export(map, "v", 2, 2, values), GPUVEC_ERROR_LENGTH, "3");
    CHECK_FAILS(ctx, gpusparse_export(map, "v", 2, SIZE_MAX, values), GPUVEC_ERROR_LENGTH, "3");
    gpusparse_map_free(map);
}

static void copying(gpuvec_context *ctx)
{
    gpuvec_context *cpu = tap_cpu_context(2);
    twin *t = twin_new(ctx, GPUVEC_U64,
                       COLUMNS(COLUMN("mask", GPUVEC_BOOL, 5, "or"),
                               {"v", GPUVEC_F32, 5, SUM_AND_ONE, 8, "mask"},
                               {"n", GPUVEC_I16, 1, "count", 2, NULL}));
    uint64_t keys[3000];

    twin_round_trip(t, cpu);
    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            keys[i] = twin_random(t, 9000) - 4500;
        twin_insert(t, keys, round ? 50 : COUNT_OF(keys), ALL_COLUMNS);
        twin_remove(t, keys + 100, 50);
        twin_flush(t);
        twin_round_trip(t, round % 2 ? ctx : cpu);
        twin_check_all(t);
    }
    twin_free(t);
    gpuvec_context_free(cpu);
}

static void copies_are_independent(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);
    gpusparse_map *copy;

    REMOVE(map, I64(1));
    CHECK_OK(ctx, gpusparse_map_clone(map, ctx, &copy));
    INSERT(copy, I64(2), I32(5));
    FLUSH(copy);
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 20, 30);
    CHECK_VALUES(column_of(copy, "v"), int32_t, 10, 25, 30);
    gpusparse_map_free(map);
    gpusparse_map_free(copy);
}

static void swapping(gpuvec_context *ctx)
{
    gpusparse_map *a = three_entries(ctx);
    gpusparse_map *b = map_of(ctx, GPUVEC_I32, NULL, 0);
    const gpuvec_vector *view = column_of(a, "v");
    int32_t value;

    INSERT(a, I64(4), I32(40));
    CHECK_OK(ctx, gpusparse_map_swap(a, b));
    CHECK_OK(ctx, gpusparse_map_swap(b, b));
    CHECK_OK(ctx, gpusparse_insert(a, I32(-1), NULL, 0));
    FLUSH(a);
    CHECK_VALUES(keys_of(a), int32_t, -1);
    CHECK_VALUES(view, int32_t, 10, 20, 30);
    FLUSH(b);
    CHECK_FAILS(ctx, gpuvec_vector_get(view, 0, &value), GPUVEC_ERROR_OUTDATED, "");
    CHECK_VALUES(column_of(b, "v"), int32_t, 10, 20, 30, 40);
    gpusparse_map_free(a);
    gpusparse_map_free(b);
}

static void truncating_and_clearing(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);

    INSERT(map, I64(0), I32(5));
    FLUSH(map);
    INSERT(map, I64(3), I32(1));
    CHECK_OK(ctx, gpusparse_truncate(map, SIZE_MAX));
    CHECK_INT(size_of(map), 4);
    CHECK_OK(ctx, gpusparse_truncate(map, 2));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 5, 10, 1);
    INSERT(map, I64(3), I32(1));
    CHECK_OK(ctx, gpusparse_clear(map));
    FLUSH(map);
    CHECK_INT(size_of(map), 0);
    gpusparse_map_free(map);
}

static void many_late_columns(gpuvec_context *ctx)
{
    gpusparse_map *map = three_entries(ctx);
    gpuvec_vector *values[101] = {0};
    char name[32];

    for (int i = 1; i <= 100; i++) {
        snprintf(name, sizeof name, "column %d", i);
        CHECK_OK(ctx, gpusparse_map_add_column(map, name, GPUVEC_I32, 1, "sum"));
        values[i] = i % 3 ? I32(i, -i) : NULL;
    }
    CHECK_OK(ctx, gpusparse_insert(map, I64(2, 0), values, COUNT_OF(values)));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 9, 10, 20, 30);
    for (int i = 1; i <= 100; i++) {
        snprintf(name, sizeof name, "column %d", i);
        CHECK_VALUES(column_of(map, name), int32_t, i % 3 ? -i : 0, 0, i % 3 ? i : 0, 0);
    }
    gpusparse_map_free(map);
}

static size_t bytes_of(const gpusparse_map *map)
{
    size_t bytes = 0;

    CHECK_INT(gpusparse_map_bytes(map, &bytes), GPUVEC_OK);
    return bytes;
}

static void reserve_and_trim(gpuvec_context *ctx)
{
    const size_t n = 200000;
    gpusparse_map *map = three_entries(ctx);

    INSERT(map, I64(4), I32(40));
    CHECK_OK(ctx, gpusparse_map_reserve(map, n, 0));
    CHECK(bytes_of(map) >= 12 * n);
    CHECK_OK(ctx, gpusparse_map_reserve(map, 0, n));
    CHECK(bytes_of(map) >= 24 * n);
    CHECK_OK(ctx, gpusparse_map_trim(map));
    CHECK(bytes_of(map) < n / 10);
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 10, 20, 30, 40);
    gpusparse_map_free(map);
}

static void steady_loop(gpuvec_context *unused)
{
    static ledger book; /* outlives the case, as its vectors do */
    gpuvec_context *ctx = ledger_context(&book);
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *keys[] = {ramp(ctx, GPUVEC_I64, 20000, 90000, -3),
                             ramp(ctx, GPUVEC_I64, 20000, 90001, -3)};
    gpuvec_vector *values = ramp(ctx, GPUVEC_I32, 20000, 0, 1);
    size_t warm = 0;

    (void)unused;
    for (size_t step = 0; step < 20; step++) {
        warm = step <= 6 ? book.requests : warm;
        INSERT(map, keys[step % 2], values);
        REMOVE(map, keys[1 - step % 2]);
        FLUSH(map);
        CHECK_OK(ctx, gpusparse_get(map, keys[step % 2], "v", values));
    }
    CHECK_INT(book.requests, warm);
    CHECK_INT(size_of(map), 20000);
    gpusparse_map_free(map);
    gpuvec_context_free(ctx);
}

static const tap_case cases[] = {
    {"a formula updates a column in place, but not the keys", formula_in_place, TAP_EVERYWHERE},
    {"every change of the entries outdates their views", outdated_views, TAP_EVERYWHERE},
    {"load replaces the entries and leaves the queue", loading, TAP_EVERYWHERE},
    {"load and rekey can read the map's own views", loading_from_own_views, TAP_EVERYWHERE},
    {"keys out of order are refused, with the first index", unsorted_keys, TAP_EVERYWHERE},
    {"export copies a range and nothing more", exporting, TAP_EVERYWHERE},
    {"a copy through another context keeps everything", copying, TAP_EVERYWHERE},
    {"a copy has its own entries and an empty queue", copies_are_independent, TAP_EVERYWHERE},
    {"swap exchanges entries, queues and views", swapping, TAP_EVERYWHERE},
    {"truncate keeps the lowest keys; clear drops the queue", truncating_and_clearing,
     TAP_EVERYWHERE},
    {"a hundred columns can be added to stored entries", many_late_columns, TAP_EVERYWHERE},
    {"reserve and trim change the bytes, not the contents", reserve_and_trim, TAP_EVERYWHERE},
    {"a steady loop allocates nothing", steady_loop, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
