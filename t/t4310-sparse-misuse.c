/* SPDX-License-Identifier: MIT */
/* Misuse gets a status and a message that names the argument, and changes nothing. */
#include "sparse/maps.h"

#include "gpuvec/private.h"

#include <gpusparse-view.h>

#define REFUSED(call, words) CHECK_FAILS(ctx, call, GPUVEC_ERROR_ARGUMENT, words)

enum {
    VERSION = GPUSPARSE_VIEW_VERSION,
    CUDA_ILLEGAL_ADDRESS = 700
};

/* One entry, and one queued item. */
static gpusparse_map *busy_map(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I64,
               COLUMNS(COLUMN("v", GPUVEC_I32, 2, "sum"), COLUMN("tally", GPUVEC_I32, 1, "count")));

    INSERT(map, I64(1), I32(10, 11));
    FLUSH(map);
    INSERT(map, I64(2), I32(20, 21));
    return map;
}

static void check_unchanged_and_free(gpuvec_context *ctx, gpusparse_map *map)
{
    CHECK_VALUES(column_of(map, "v"), int32_t, 10, 11);
    FLUSH(map);
    CHECK_VALUES(keys_of(map), int64_t, 1, 2);
    CHECK_VALUES(column_of(map, "v"), int32_t, 10, 11, 20, 21);
    gpusparse_map_free(map);
}

/* Makes every call that takes a map, with otherwise good arguments. told has the message. */
static void every_call_fails(gpusparse_map *map, gpuvec_vector *keys, const gpuvec_context *told,
                             gpuvec_status status, const char *words)
{
    const int64_t key = 1;
    int64_t value = 0;
    size_t count;
    gpuvec_vector *view = keys;
    gpusparse_map *copy = map;
    gpusparse_view entries;
    gpusparse_column_view column;
    gpusparse_pool pool;
    void *buffer;

#define FAILS(call) CHECK_FAILS(told, call, status, words)
    FAILS(gpusparse_map_add_column(map, "w", GPUVEC_I8, 1, "sum"));
    FAILS(gpusparse_map_set_reducer(map, "v", "max"));
    FAILS(gpusparse_map_set_mask(map, "v", NULL));
    FAILS(gpusparse_map_set_background(map, "v", &value));
    FAILS(gpusparse_map_background(map, "v", &value));
    FAILS(gpusparse_map_set_background_row(map, "v", &value));
    FAILS(gpusparse_map_background_row(map, "v", &value));
    FAILS(gpusparse_map_reserve(map, 1, 1));
    FAILS(gpusparse_map_save(map, "absent/map.npz"));
    FAILS(gpusparse_map_trim(map));
    FAILS(gpusparse_map_bytes(map, &count));
    FAILS(gpusparse_map_key_type(map, &(gpuvec_type){GPUVEC_I8}));
    FAILS(gpusparse_map_column_count(map, &count));
    FAILS(gpusparse_map_column_info(map, 0, NULL, NULL, &count, NULL, NULL));
    FAILS(gpusparse_queue_size(map, &count, NULL));
    FAILS(gpusparse_insert(map, keys, NULL, 0));
    FAILS(gpusparse_remove(map, keys));
    FAILS(gpusparse_insert_one(map, &key, NULL, 0));
    FAILS(gpusparse_remove_one(map, &key));
    FAILS(gpusparse_discard(map));
    FAILS(gpusparse_flush(map));
    FAILS(gpusparse_flush_with_new_keys(map, &view));
    FAILS(gpusparse_remove_if(map, keys));
    FAILS(gpusparse_insert_now(map, &key, NULL, 0, NULL));
    FAILS(gpusparse_flush_with_pattern(map));
    FAILS(gpusparse_pattern(map, GPUSPARSE_RUN_KEYS, keys));
    FAILS(gpusparse_replay(map, NULL, 0));
    FAILS(gpusparse_size(map, &count));
    FAILS(gpusparse_get(map, keys, "v", keys));
    FAILS(gpusparse_contains(map, keys, keys));
    FAILS(gpusparse_find(map, keys, keys));
    FAILS(gpusparse_lower_bound(map, keys, keys));
    FAILS(gpusparse_get_one(map, &key, "v", &value, NULL));
    FAILS(gpusparse_keys(map, &view));
    CHECK(view == NULL);
    FAILS(gpusparse_column(map, "v", &view));
    FAILS(gpusparse_export(map, "v", 0, 1, &value));
    FAILS(gpusparse_load(map, keys, NULL, 0));
    FAILS(gpusparse_rekey(map, keys));
    FAILS(gpusparse_truncate(map, 0));
    FAILS(gpusparse_clear(map));
    FAILS(gpusparse_map_view(map, VERSION, &entries));
    FAILS(gpusparse_map_column_view(map, "v", VERSION, &column));
    FAILS(gpusparse_open_pool(map, 1, VERSION, &pool));
    FAILS(gpusparse_pool_column(map, "v", &buffer));
#undef FAILS
    CHECK_INT(gpusparse_map_swap(map, map), status);
    CHECK_INT(gpusparse_map_clone(map, gpuvec_vector_context(keys), &copy), status);
    CHECK(copy == NULL);
}

static void no_map(gpuvec_context *ctx)
{
    every_call_fails(NULL, I64(1), NULL, GPUVEC_ERROR_ARGUMENT, "map");
    gpusparse_map_free(NULL);
}

static void fatal_cuda_error(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    gpusparse_map *another = map;
    gpuvec_vector *keys = I64(1);

    keys_of(map);
    gpuvec_private_cuda_failed(ctx, CUDA_ILLEGAL_ADDRESS, "an injected fault");
    every_call_fails(map, keys, ctx, GPUVEC_ERROR_DEVICE, "an injected fault");
    CHECK_FAILS(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &another), GPUVEC_ERROR_DEVICE, "injected");
    CHECK(another == NULL);
    gpusparse_map_free(map);
}

static void null_arguments(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    gpusparse_map *made;
    gpuvec_vector *keys = I64(1);
    gpuvec_vector *view;
    const int64_t key = 1;
    int64_t value;

    CHECK_FAILS(NULL, gpusparse_map_new(NULL, GPUVEC_I64, &made), GPUVEC_ERROR_ARGUMENT, "ctx");
    REFUSED(gpusparse_map_new(ctx, GPUVEC_I64, NULL), "map");
    REFUSED(gpusparse_map_set_reducer(map, NULL, "sum"), "column");
    REFUSED(gpusparse_map_set_reducer(map, "v", NULL), "reducer");
    REFUSED(gpusparse_map_set_background(map, "v", NULL), "value");
    REFUSED(gpusparse_map_background(map, "v", NULL), "value");
    REFUSED(gpusparse_map_set_background_row(map, "v", NULL), "row");
    REFUSED(gpusparse_map_background_row(map, "v", NULL), "row");
    REFUSED(gpusparse_map_clone(map, NULL, &made), "ctx");
    REFUSED(gpusparse_map_clone(map, ctx, NULL), "copy");
    REFUSED(gpusparse_map_swap(map, NULL), "b");
    REFUSED(gpusparse_map_bytes(map, NULL), "bytes");
    REFUSED(gpusparse_map_key_type(map, NULL), "type");
    REFUSED(gpusparse_map_column_count(map, NULL), "count");
    REFUSED(gpusparse_insert(map, NULL, NULL, 0), "keys");
    REFUSED(gpusparse_insert(map, keys, NULL, 1), "values");
    REFUSED(gpusparse_remove(map, NULL), "keys");
    REFUSED(gpusparse_insert_one(map, NULL, NULL, 0), "key");
    REFUSED(gpusparse_insert_one(map, &key, NULL, 1), "values");
    REFUSED(gpusparse_remove_one(map, NULL), "key");
    REFUSED(gpusparse_insert_now(map, NULL, NULL, 0, NULL), "key");
    REFUSED(gpusparse_size(map, NULL), "count");
    REFUSED(gpusparse_get(map, NULL, "v", keys), "keys");
    REFUSED(gpusparse_get(map, keys, NULL, keys), "column");
    REFUSED(gpusparse_get(map, keys, "v", NULL), "out");
    REFUSED(gpusparse_contains(map, keys, NULL), "out");
    REFUSED(gpusparse_find(map, NULL, keys), "keys");
    REFUSED(gpusparse_lower_bound(map, keys, NULL), "out");
    REFUSED(gpusparse_get_one(map, NULL, "v", &value, NULL), "key");
    REFUSED(gpusparse_get_one(map, &key, NULL, &value, NULL), "column");
    REFUSED(gpusparse_keys(map, NULL), "view");
    REFUSED(gpusparse_column(map, NULL, &view), "column");
    REFUSED(gpusparse_column(map, "v", NULL), "view");
    REFUSED(gpusparse_export(map, "v", 0, 1, NULL), "host");
    REFUSED(gpusparse_load(map, NULL, NULL, 0), "keys");
    REFUSED(gpusparse_load(map, keys, NULL, 1), "values");
    REFUSED(gpusparse_rekey(map, NULL), "keys");
    REFUSED(gpusparse_remove_if(map, NULL), "mask");
    REFUSED(gpusparse_flush_with_new_keys(map, NULL), "added");
    REFUSED(gpusparse_map_view(map, VERSION, NULL), "view");
    REFUSED(gpusparse_map_column_view(map, "v", VERSION, NULL), "view");
    REFUSED(gpusparse_open_pool(map, 1, VERSION, NULL), "pool");
    check_unchanged_and_free(ctx, map);
}

static void bad_columns(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    gpusparse_map *idle = simple_map(ctx, "sum");
    gpusparse_map *made = idle;
    gpuvec_vector *view;
    gpusparse_column_view column;
    int64_t value = 0;

    REFUSED(gpusparse_map_new(ctx, GPUVEC_F32, &made), "key_type");
    REFUSED(gpusparse_map_new(ctx, (gpuvec_type)99, &made), "key_type");
    CHECK(made == NULL);
    REFUSED(gpusparse_map_add_column(map, "w", GPUVEC_I8, 1, "sum"), "queue");
    REFUSED(gpusparse_map_add_column(idle, NULL, GPUVEC_I8, 1, "sum"), "name");
    REFUSED(gpusparse_map_add_column(idle, "", GPUVEC_I8, 1, "sum"), "name is empty");
    REFUSED(gpusparse_map_add_column(idle, "v", GPUVEC_I8, 1, "sum"), "v");
    REFUSED(gpusparse_map_add_column(idle, "w", (gpuvec_type)99, 1, "sum"), "type");
    REFUSED(gpusparse_map_add_column(idle, "w", GPUVEC_I8, 0, "sum"), "width");
    REFUSED(gpusparse_map_add_column(idle, "w", GPUVEC_I8, 1, NULL), "reducer");
    REFUSED(gpusparse_map_add_column(idle, "w", GPUVEC_I8, 2, "count"), "count");
    REFUSED(gpusparse_map_add_column(idle, "w", GPUVEC_BOOL, 1, "start"), "start");
    CHECK_FAILS(ctx, gpusparse_map_add_column(idle, "w", GPUVEC_F32, 1, "xor"),
                GPUVEC_ERROR_FORMULA, "xor");
    CHECK_FAILS(ctx, gpusparse_map_add_column(idle, "w", GPUVEC_F32, 1, "summ"),
                GPUVEC_ERROR_FORMULA, "summ");
    REFUSED(gpusparse_column(idle, "w", &view), "w");
    REFUSED(gpusparse_map_column_info(map, 2, NULL, NULL, NULL, NULL, NULL), "index is 2");
    REFUSED(gpusparse_map_set_reducer(map, "mass", "sum"), "mass");
    REFUSED(gpusparse_map_set_background(map, "mass", &value), "mass");
    REFUSED(gpusparse_get(map, I64(1), "mass", I32(0)), "mass");
    REFUSED(gpusparse_get_one(map, &value, "mass", &value, NULL), "mass");
    REFUSED(gpusparse_export(map, "mass", 0, 1, &value), "mass");
    REFUSED(gpusparse_map_column_view(map, "mass", VERSION, &column), "mass");
    check_unchanged_and_free(ctx, map);
    gpusparse_map_free(idle);
}

static void wrong_types_and_lengths(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    const gpuvec_vector *keys = I64(1);
    const gpuvec_status length = GPUVEC_ERROR_LENGTH;
    const int64_t key = 1;
    gpuvec_vector *lazy;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "iota(1)"));
    REFUSED(gpusparse_insert(map, I32(1), NULL, 0), "keys");
    REFUSED(gpusparse_remove(map, F64(1)), "keys");
    REFUSED(gpusparse_insert(map, keys, VALUES(F32(1, 2))), "values[0]");
    REFUSED(gpusparse_insert(map, keys, VALUES(I32(1, 2), I32(1))), "tally");
    REFUSED(gpusparse_insert(map, keys, VALUES(I32(1, 2), NULL, NULL)), "count");
    REFUSED(gpusparse_insert_one(map, &key, LIST(const void *, NULL, &key)), "tally");
    REFUSED(gpusparse_insert_now(map, &key, LIST(const void *, NULL, NULL, NULL), NULL), "count");
    REFUSED(gpusparse_load(map, keys, VALUES(NULL, I64(1))), "values[1]");
    REFUSED(gpusparse_rekey(map, I32(1)), "keys");
    REFUSED(gpusparse_remove_if(map, I32(1)), "mask is i32");
    CHECK_FAILS(ctx, gpusparse_remove_if(map, BOOLS(1, 1)), length, "mask has length 2");
    REFUSED(gpusparse_get(map, keys, "v", F32(0, 0)), "out");
    REFUSED(gpusparse_contains(map, keys, I32(0)), "out");
    REFUSED(gpusparse_find(map, keys, I32(0)), "out");
    REFUSED(gpusparse_find(map, keys, tap_keep(lazy)), "out");
    REFUSED(gpusparse_lower_bound(map, keys, keys_of(map)), "out");
    CHECK_FAILS(ctx, gpusparse_insert(map, keys, VALUES(EMPTY(GPUVEC_I32))), length, "values[0]");
    CHECK_FAILS(ctx, gpusparse_insert(map, keys, VALUES(I32(1, 2, 3))), length, "values[0]");
    CHECK_FAILS(ctx, gpusparse_load(map, I64(1, 2, 3), VALUES(I32(1, 2, 3))), length, "values[0]");
    CHECK_FAILS(ctx, gpusparse_get(map, keys, "v", I32(0)), length, "out");
    CHECK_FAILS(ctx, gpusparse_find(map, keys, I64(0, 0)), length, "out");
    check_unchanged_and_free(ctx, map);
}

static void bad_patterns_and_pools(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    gpusparse_pool pool;
    void *buffer;

    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    REFUSED(gpusparse_pattern(map, (gpusparse_part)99, I64(0)), "part");
    REFUSED(gpusparse_pattern(map, GPUSPARSE_SORTED_ORDER, NULL), "out");
    REFUSED(gpusparse_pattern(map, GPUSPARSE_SORTED_ORDER, I32(0)), "out");
    REFUSED(gpusparse_replay(map, NULL, 1), "values");
    CHECK_FAILS(ctx, gpusparse_pattern(map, GPUSPARSE_RUN_STARTS, I64(0)), GPUVEC_ERROR_LENGTH,
                "out");
    CHECK_OK(ctx, gpusparse_open_pool(map, 1, VERSION, &pool));
    REFUSED(gpusparse_pool_column(map, "mass", &buffer), "mass");
    REFUSED(gpusparse_pool_column(map, "tally", &buffer), "tally");
    REFUSED(gpusparse_pool_column(map, "v", NULL), "values");
    REFUSED(gpusparse_map_add_column(map, "w", GPUVEC_I8, 1, "sum"), "queue");
    gpusparse_map_free(map);
}

static void two_contexts(gpuvec_context *ctx)
{
    gpuvec_context *other = tap_cpu_context(1);
    gpusparse_map *map = busy_map(ctx);
    gpusparse_map *foreign = simple_map(other, "sum");
    gpuvec_vector *keys = ramp(other, GPUVEC_I64, 1, 1, 0);
    gpuvec_vector *values = ramp(other, GPUVEC_I32, 2, 1, 0);

    REFUSED(gpusparse_insert(map, keys, NULL, 0), "keys");
    REFUSED(gpusparse_insert(map, I64(1), &values, 1), "values[0]");
    REFUSED(gpusparse_load(map, keys, NULL, 0), "keys");
    REFUSED(gpusparse_get(map, I64(1), "v", values), "out");
    REFUSED(gpusparse_find(map, keys, I64(1)), "keys");
    REFUSED(gpusparse_map_swap(map, foreign), "context");
    check_unchanged_and_free(ctx, map);
    gpusparse_map_free(foreign);
    gpuvec_context_free(other);
}

static void sizes_that_overflow(gpuvec_context *ctx)
{
    gpusparse_map *map = busy_map(ctx);
    gpusparse_map *idle = simple_map(ctx, "sum");
    const gpuvec_status limit = GPUVEC_ERROR_LIMIT;
    gpusparse_pool pool;
    gpuvec_vector *most;
    gpuvec_vector *vast;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &most, "iota(0xffffffff)"));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &vast, "iota(1 << 61)"));
    CHECK_FAILS(ctx, gpusparse_remove(map, tap_keep(most)), limit, "items");
    CHECK_FAILS(ctx, gpusparse_insert(map, tap_keep(vast), NULL, 0), limit, "items");
    CHECK_FAILS(ctx, gpusparse_load(map, vast, NULL, 0), limit, "");
    CHECK_FAILS(ctx, gpusparse_get(map, vast, "v", EMPTY(GPUVEC_I32)), limit, "");
    CHECK_FAILS(ctx, gpusparse_map_add_column(idle, "w", GPUVEC_F64, SIZE_MAX / 4, "sum"), limit,
                "width");
    for (size_t huge = SIZE_MAX; huge > SIZE_MAX / 16; huge /= 2) {
        CHECK_FAILS(ctx, gpusparse_map_reserve(map, huge, 0), limit, "");
        CHECK_FAILS(ctx, gpusparse_map_reserve(map, 0, huge), limit, "items");
        CHECK_FAILS(ctx, gpusparse_open_pool(map, huge, VERSION, &pool), limit, "items");
    }
    check_unchanged_and_free(ctx, map);
    gpusparse_map_free(idle);
}

static const tap_case cases[] = {
    {"every call refuses a NULL map", no_map, TAP_EVERYWHERE},
    {"after a fatal CUDA error every call says so, and free works", fatal_cuda_error,
     TAP_EVERYWHERE},
    {"NULL arguments are named", null_arguments, TAP_EVERYWHERE},
    {"bad and unknown columns are named", bad_columns, TAP_EVERYWHERE},
    {"vectors of the wrong type or length are named", wrong_types_and_lengths, TAP_EVERYWHERE},
    {"misused patterns and pools are refused", bad_patterns_and_pools, TAP_EVERYWHERE},
    {"objects of another context are refused", two_contexts, TAP_EVERYWHERE},
    {"sizes that overflow are refused", sizes_that_overflow, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
