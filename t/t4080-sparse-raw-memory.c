/* SPDX-License-Identifier: MIT */
/* Views and pools as a C caller sees them: their layout, and raw buffers that it fills itself. */
#include "sparse/maps.h"

#include <gpusparse-view.h>

#include <stdlib.h>

static void layouts(gpuvec_context *ctx)
{
    (void)ctx;
    if (sizeof(void *) != 8) {
        tap_skip("64-bit pointers");
        return;
    }
    CHECK_INT(GPUSPARSE_VIEW_VERSION, 2);
    CHECK_INT(offsetof(gpusparse_view, keys), 0);
    CHECK_INT(offsetof(gpusparse_view, removed), 8);
    CHECK_INT(offsetof(gpusparse_view, index), 16);
    CHECK_INT(offsetof(gpusparse_view, head), 24);
    CHECK_INT(offsetof(gpusparse_view, tail), 32);
    CHECK_INT(offsetof(gpusparse_view, key_type), 40);
    CHECK_INT(sizeof(gpusparse_view), 48);
    CHECK_INT(offsetof(gpusparse_column_view, values), 0);
    CHECK_INT(offsetof(gpusparse_column_view, mask), 8);
    CHECK_INT(offsetof(gpusparse_column_view, background), 16);
    CHECK_INT(offsetof(gpusparse_column_view, width), 24);
    CHECK_INT(offsetof(gpusparse_column_view, type), 32);
    CHECK_INT(offsetof(gpusparse_column_view, has_row), 36);
    CHECK_INT(sizeof(gpusparse_column_view), 40);
    CHECK_INT(offsetof(gpusparse_pool, keys), 0);
    CHECK_INT(offsetof(gpusparse_pool, actions), 8);
    CHECK_INT(offsetof(gpusparse_pool, needed), 16);
    CHECK_INT(offsetof(gpusparse_pool, capacity), 24);
    CHECK_INT(offsetof(gpusparse_pool, key_type), 32);
    CHECK_INT(sizeof(gpusparse_pool), 40);
}

static void unknown_versions(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpusparse_view view;
    gpusparse_column_view column;
    gpusparse_pool pool;

    for (uint32_t version = 0; version <= 3; version += 3) {
        CHECK_FAILS(ctx, gpusparse_map_view(map, version, &view), GPUVEC_ERROR_ARGUMENT, "version");
        CHECK_FAILS(ctx, gpusparse_map_column_view(map, "v", version, &column),
                    GPUVEC_ERROR_ARGUMENT, "version");
        CHECK_FAILS(ctx, gpusparse_open_pool(map, 4, version, &pool), GPUVEC_ERROR_ARGUMENT,
                    "version");
    }
    gpusparse_map_free(map);
}

static void host_loop_over_a_view(gpuvec_context *ctx)
{
    twin *t = twin_new(ctx, GPUVEC_I32, COLUMNS(COLUMN("v", GPUVEC_I64, 1, "sum")));
    uint64_t keys[500];
    gpusparse_view view;
    gpusparse_column_view column;
    size_t held = 0;

    twin_lower_thresholds(t);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        keys[i] = 2 * i - 500;
    twin_insert(t, keys, COUNT_OF(keys), ALL_COLUMNS);
    twin_flush(t);
    twin_reserve(t, 1000, 0);
    twin_insert(t, LIST(const uint64_t, 7, (uint64_t)-7), ALL_COLUMNS);
    twin_remove(t, keys + 40, 3);
    twin_flush(t);
    CHECK_OK(ctx, gpusparse_map_view(t->map, GPUSPARSE_VIEW_VERSION, &view));
    CHECK_OK(ctx, gpusparse_map_column_view(t->map, "v", GPUSPARSE_VIEW_VERSION, &column));
    CHECK(view.tail == 2 && view.removed && view.index);
    for (uint64_t key = (uint64_t)-510; key != 510; key++) {
        const int64_t slot = gpusparse_view_find(&view, key);
        const int64_t position = model_find(&t->oracle, key);

        if (CHECK_INT(slot >= 0, position >= 0) && slot >= 0)
            CHECK_INT(((int64_t *)column.values)[slot], model_read(&t->oracle, position, 0, 0));
    }
    for (uint64_t slot = 0; slot < view.head + view.tail; slot++)
        held += gpusparse_view_holds(&view, slot);
    CHECK_INT(held, 499);
    twin_free(t);
}

static void write_to(gpuvec_context *ctx, void *buffer, const gpuvec_vector *source)
{
    gpuvec_vector *target;

    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, gpuvec_vector_type(source), buffer,
                                     gpuvec_vector_length(source), &target));
    CHECK_OK(ctx, gpuvec_vector_copy(tap_keep(target), source));
}

#define ACTIONS(...) VECTOR_OF(ctx, GPUVEC_U8, uint8_t, __VA_ARGS__)

static void filled_by_hand(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "last");
    gpusparse_pool pool;
    void *values;

    INSERT(map, I64(1, 2, 3), I32(10, 20, 30));
    CHECK_OK(ctx, gpusparse_open_pool(map, 5, GPUSPARSE_VIEW_VERSION, &pool));
    CHECK_OK(ctx, gpusparse_pool_column(map, "v", &values));
    CHECK(pool.capacity == 5 && pool.key_type == GPUVEC_I64);
    CHECK_OK(ctx, gpusparse_map_reserve(map, 0, 100000));
    CHECK_OK(ctx, gpusparse_map_trim(map));
    write_to(ctx, pool.keys, I64(1, 2, 9, 4, 4));
    write_to(ctx, pool.actions,
             ACTIONS(GPUSPARSE_INSERT, GPUSPARSE_REMOVE, GPUSPARSE_UNUSED, GPUSPARSE_INSERT,
                     GPUSPARSE_INSERT));
    write_to(ctx, values, I32(11, 0, 99, 40, 41));
    INSERT(map, I64(1), I32(12));
    CHECK_FAILS(ctx, gpusparse_pool_column(map, "v", &values), GPUVEC_ERROR_ARGUMENT, "pool");
    FLUSH(map);
    CHECK_VALUES(keys_of(map), int64_t, 1, 3, 4);
    CHECK_VALUES(column_of(map, "v"), int32_t, 12, 30, 41);
    gpusparse_map_free(map);
}

static void pools_start_unused(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpusparse_pool pool;

    CHECK_OK(ctx, gpusparse_open_pool(map, 2, GPUSPARSE_VIEW_VERSION, &pool));
    write_to(ctx, pool.keys, I64(1, 2));
    write_to(ctx, pool.actions, ACTIONS(GPUSPARSE_INSERT, GPUSPARSE_INSERT));
    CHECK_OK(ctx, gpusparse_discard(map));
    for (size_t capacity = 0; capacity < 5000; capacity = 8 * capacity + 2) {
        CHECK_OK(ctx, gpusparse_open_pool(map, capacity, GPUSPARSE_VIEW_VERSION, &pool));
        FLUSH(map);
        CHECK_INT(size_of(map), 0);
    }
    gpusparse_map_free(map);
}

static void overflow(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpusparse_pool pool;

    INSERT(map, I64(1), I32(10));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_open_pool(map, 1, GPUSPARSE_VIEW_VERSION, &pool));
    write_to(ctx, pool.keys, I64(1));
    write_to(ctx, pool.actions, ACTIONS(GPUSPARSE_REMOVE));
    write_to(ctx, pool.needed, I64(4321));
    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_LENGTH, "4321");
    CHECK_FAILS(ctx, gpusparse_remove(map, I64(1)), GPUVEC_ERROR_LENGTH, "4321");
    CHECK_FAILS(ctx, gpusparse_remove_one(map, &(int64_t){1}), GPUVEC_ERROR_LENGTH, "4321");
    CHECK_FAILS(ctx, gpusparse_flush_with_pattern(map), GPUVEC_ERROR_LENGTH, "4321");
    CHECK_OK(ctx, gpusparse_discard(map));
    INSERT(map, I64(1), I32(1));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 11);
    gpusparse_map_free(map);
}

static void bad_pools(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpusparse_pool pool;
    void *values;

    CHECK_OK(ctx, gpusparse_open_pool(map, 4, GPUSPARSE_VIEW_VERSION, &pool));
    write_to(ctx, pool.keys, I64(1, 2, 3, 4));
    write_to(ctx, pool.actions, ACTIONS(GPUSPARSE_INSERT, 77, GPUSPARSE_UNUSED, 255));
    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_ARGUMENT, "actions[1]");
    CHECK_OK(ctx, gpusparse_discard(map));

    CHECK_OK(ctx, gpusparse_map_add_column(map, "exists", GPUVEC_BOOL, 1, "or"));
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "v", "exists"));
    CHECK_OK(ctx, gpusparse_open_pool(map, 1, GPUSPARSE_VIEW_VERSION, &pool));
    CHECK_OK(ctx, gpusparse_pool_column(map, "v", &values));
    write_to(ctx, pool.keys, I64(1));
    write_to(ctx, pool.actions, ACTIONS(GPUSPARSE_INSERT));
    write_to(ctx, values, I32(10));
    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_ARGUMENT, "without its mask 'exists'");
    CHECK_INT(size_of(map), 0);
    gpusparse_map_free(map);
}

static void every_size(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        twin *t = twin_new(
            ctx, *n % 2 ? GPUVEC_I64 : GPUVEC_U32,
            COLUMNS({"a", GPUVEC_I32, 1, "last", 3, NULL}, {"b", GPUVEC_U8, 3, "sum", 4, NULL}));
        uint64_t *keys = tap_allocate(*n, sizeof *keys);

        t->seed = *n;
        for (uint32_t pool = 0; pool < 3; pool++) {
            for (size_t i = 0; i < *n; i++)
                keys[i] = twin_random(t, *n);
            twin_fill_pool(t, keys, *n, 3 - pool);
            if (pool != 1)
                twin_flush(t);
        }
        if (!twin_check_lookups(t))
            tap_note("with pools of %zu slots", *n);
        twin_free(t);
        free(keys);
    }
}

static const tap_case cases[] = {
    {"the structs keep the layout of version 1", layouts, TAP_ONCE},
    {"other versions are refused", unknown_versions, TAP_EVERYWHERE},
    {"a host loop finds keys in the head and the tail", host_loop_over_a_view, TAP_CPU},
    {"a pool's slots are items, in order among the batches", filled_by_hand, TAP_EVERYWHERE},
    {"every pool starts unused", pools_start_unused, TAP_EVERYWHERE},
    {"an overflow gives the size needed until it is discarded", overflow, TAP_EVERYWHERE},
    {"an unknown action, or a column without its mask, is refused", bad_pools, TAP_EVERYWHERE},
    {"pools of every size agree with the model", every_size, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
