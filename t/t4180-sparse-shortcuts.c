/* SPDX-License-Identifier: MIT */
/* The flushes that skip work give the very bits of those that do not. */
#include "sparse/keys.h"
#include "sparse/maps.h"

#include "gpusparse/store/tuning.h"

#include <stdio.h>
#include <stdlib.h>

#define EVAL(...) CHECK_OK(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__))

/* Two maps that get the same items. The plain one takes no short cut. */
typedef struct pair {
    gpuvec_context *ctx;
    gpusparse_map *quick, *plain;
    const column_spec *columns;
    size_t column_count;
    int64_t seed;
} pair;

/* The first two ride with their keys, each alone. Of the others, the last takes no input. */
static const column_spec columns[] = {
    COLUMN("narrow", GPUVEC_F32, 1, "sum"),  COLUMN("wide", GPUVEC_F64, 1, "sum"),
    COLUMN("sum", GPUVEC_F64, 3, "sum"),     COLUMN("last", GPUVEC_U8, 3, "last"),
    COLUMN("first", GPUVEC_I32, 1, "first"), COLUMN("start", GPUVEC_I64, 1, "start")};

enum {
    RIDERS = 2,
    SCHEMAS = RIDERS + 1
};

static pair new_pair(gpuvec_context *ctx, gpuvec_type key_type, size_t schema)
{
    pair maps = {
        ctx, NULL, NULL, columns + schema, schema < RIDERS ? 1 : COUNT_OF(columns) - RIDERS, 0};

    maps.quick = map_of(ctx, key_type, maps.columns, maps.column_count);
    maps.plain = map_of(ctx, key_type, maps.columns, maps.column_count);
    gpusparse_private_tuning(maps.quick)->sampled_batch = 10000;
    gpusparse_private_tuning(maps.quick)->condensed_batch = SIZE_MAX; /* it groups sums anew */
    gpusparse_private_tuning(maps.plain)->condensed_batch = SIZE_MAX;
    gpusparse_private_tuning(maps.plain)->sampled_batch = SIZE_MAX;
    gpusparse_private_tuning(maps.plain)->tiny_batch = 0;
    return maps;
}

static uint64_t times_taken(const pair *maps, gsp_path path)
{
    return gpusparse_private_tuning(maps->quick)->taken[path];
}

/* Values of many magnitudes, so that any other order of a sum shows. */
static void flush_both(pair *maps, const gpuvec_vector *keys)
{
    gpuvec_context *ctx = maps->ctx;
    const size_t given = maps->column_count - (maps->column_count > 1);
    gpuvec_vector *values[COUNT_OF(columns)] = {0};

    for (size_t c = 0; c < given; c++) {
        const int64_t seed = ++maps->seed;

        CHECK_OK(ctx, gpuvec_vector_new(ctx, maps->columns[c].type,
                                        gpuvec_vector_length(keys) * maps->columns[c].width,
                                        &values[c]));

        gpuvec_vector *v = values[c];

        EVAL("let r = random_bits(seed, iota(len(v)));"
             "v = c ? f64(r % 250) : (f64(r % 1000) - 500) / 7 * f64(i64(1) << r % 61)",
             v, seed, c);
    }
    CHECK_OK(ctx, gpusparse_insert(maps->quick, keys, values, given));
    CHECK_OK(ctx, gpusparse_insert(maps->plain, keys, values, given));
    FLUSH(maps->quick);
    FLUSH(maps->plain);
    for (size_t c = 0; c < given; c++)
        gpuvec_vector_free(values[c]);
}

static void check_same(gpuvec_context *ctx, const gpuvec_vector *got, const gpuvec_vector *want)
{
    const size_t length = gpuvec_vector_length(want);
    void *host = tap_allocate(length, gpuvec_type_size(gpuvec_vector_type(want)));

    CHECK_OK(ctx, gpuvec_vector_read(want, 0, length, host));
    CHECK_VECTOR(got, host, length);
    free(host);
}

static void check_and_free(const pair *maps)
{
    check_same(maps->ctx, keys_of(maps->quick), keys_of(maps->plain));
    for (size_t c = 0; c < maps->column_count; c++)
        check_same(maps->ctx, column_of(maps->quick, maps->columns[c].name),
                   column_of(maps->plain, maps->columns[c].name));
    gpusparse_map_free(maps->quick);
    gpusparse_map_free(maps->plain);
}

/* keys is an expression in i, n, a random r and KEY_FUNCTIONS. */
static void check_batches(gpuvec_context *ctx, size_t n, size_t schemas, const char *keys,
                          gsp_path path)
{
    char text[800];

    snprintf(text, sizeof text, "%s let i = iota(n); let r = i64(random_bits(round, i)); k = %s",
             KEY_FUNCTIONS, keys);
    for (size_t schema = 0; schema < schemas; schema++) {
        const gpuvec_type key_type = schema % 2 ? GPUVEC_U64 : GPUVEC_I64;
        gpuvec_vector *k = tap_vector(ctx, key_type, n, NULL);
        pair maps = new_pair(ctx, key_type, schema);

        for (int32_t round = 5; round < 7; round++) {
            EVAL(text, k, n, round);
            flush_both(&maps, k);
        }
        if (!times_taken(&maps, path))
            tap_fail(__FILE__, __LINE__, "the keys %s never took the path %d", keys, (int)path);
        check_and_free(&maps);
    }
}

static void check_wide_keys(gpuvec_context *ctx, const char *keys, gsp_path path)
{
    check_batches(ctx, tap_quick() ? 12001 : tap_long() ? 3000001 : 150001, SCHEMAS, keys, path);
}

static void few_keys(gpuvec_context *ctx)
{
    check_wide_keys(ctx, "wide(r % 2)", GSP_PATH_RANK_SORT);
    check_wide_keys(ctx, "r % 7 ? wide(r % 257) : r % 2 ? u64(0) : ~u64(0)", GSP_PATH_RANK_SORT);
    check_wide_keys(ctx, "wide(r % (n / 50) + round * 40)", GSP_PATH_RANK_SORT);
    /* The last count whose ranks fit in 16 bits, and the next. */
    if (!tap_quick())
        check_batches(ctx, 3500001, 1, "wide(r % (65531 + round))", GSP_PATH_RANK_SORT);
}

static void more_keys_than_it_seemed(gpuvec_context *ctx)
{
    check_wide_keys(ctx, "alike(i < n / 16 ? i : r % 5)", GSP_PATH_TOO_MANY_KEYS);
    check_wide_keys(ctx, "alike(i > n - n / 15 || !i ? i : r % 5)", GSP_PATH_TOO_MANY_KEYS);
}

static void spread_keys(gpuvec_context *ctx)
{
    check_wide_keys(ctx, "wide(r)", GSP_PATH_TOP_SORT);
    check_wide_keys(ctx, "wide(r % (n / 2)) ^ u64(i % 64 ? 0 : r >> 24)", GSP_PATH_TOP_SORT);
    /* Keys that are packed before they are sorted. */
    check_wide_keys(ctx, "wide(r) >> 9 << 4", GSP_PATH_TOP_SORT);
}

static void crowds_among_spread_keys(gpuvec_context *ctx)
{
    check_wide_keys(ctx, "r % 5 ? wide(r) : wide(i % 9) ^ u64(i % 1001 == 0)", GSP_PATH_LONG_TIES);
    /* Ties of 63 to 66 pairs, at both ends too. */
    check_wide_keys(ctx,
                    "i % 37 || i / 37 >= 258 ? wide(r) : (i / 37 < 63 ? u64(0) : i / 37 < 127 ?"
                    " wide(0) : i / 37 < 192 ? wide(1) : ~u64(0)) ^ u64(i % 64 == 0)",
                    GSP_PATH_LONG_TIES);
    check_wide_keys(ctx, "r % 2 ? wide(r) : wide(0) ^ u64(i % 1001 == 0)", GSP_PATH_SORT_AGAIN);
}

/* New and stored keys, in the head and the tail, with runs of any length. */
static void tiny_batches(gpuvec_context *ctx)
{
    static const size_t sizes[] = {1, 256, 64, 65, 3, 200, 255, 32, 256, 256};

    for (size_t schema = 0; schema < SCHEMAS; schema++) {
        const gpuvec_type key_type = schema % 2 ? GPUVEC_I32 : GPUVEC_U64;
        const int64_t lowest = schema % 2 ? -30000 : 0, rounds = tap_quick() ? 20 : 150;
        pair maps = new_pair(ctx, key_type, schema);

        gpusparse_private_tuning(maps.quick)->short_tail = 12000;
        flush_both(&maps, ramp(ctx, key_type, 30000, lowest, 3));
        for (int64_t round = 0; round < rounds; round++) {
            gpuvec_vector *k = tap_vector(ctx, key_type, sizes[round % COUNT_OF(sizes)], NULL);

            EVAL("let r = i64(random_bits(round, iota(len(k))));"
                 "k = lowest + (round % 7 == 1 && r % 9 ? round / 14 + r % 2 : r % 99000)",
                 k, round, lowest);
            flush_both(&maps, k);
        }
        CHECK(times_taken(&maps, GSP_PATH_TINY) > (uint64_t)rounds / 2);
        check_and_free(&maps);
    }
}

/* The index gives a long range for such keys, or none. Each size has crews of another size. */
static void tiny_batches_of_uneven_keys(gpuvec_context *ctx)
{
    pair maps = new_pair(ctx, GPUVEC_I64, 0);
    gpuvec_vector *stored = ramp(ctx, GPUVEC_I64, 30000, 0, 1);

    EVAL("stored = stored % 10000 * 2 + (i64(1) << stored / 10000 * 25)", stored);
    flush_both(&maps, stored);
    for (size_t size = 8; size <= 256; size *= 2) {
        gpuvec_vector *k = tap_vector(ctx, GPUVEC_I64, size, NULL);

        EVAL("let r = i64(random_bits(len(k), iota(len(k))));"
             "k = stored[r % len(stored)] + (r % 7 < 5 ? r % 7 : r % 7 == 5 ? -r : r << 20)",
             k, stored);
        flush_both(&maps, k);
    }
    CHECK(times_taken(&maps, GSP_PATH_TINY) >= 5);
    check_and_free(&maps);
}

static void tiny_batch_after_a_fault(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *x = I32(5);

    CHECK_OK(ctx, gpusparse_load(map, I64(1, 3), VALUES(I32(10, 30))));
    INSERT(map, I64(2, 3), I32(1, 1));
    EVAL("x = x[x]", x);
    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_INDEX, "index 5");
    CHECK_VALUES(values_at(map, I64(1, 2, 3), "v", GPUVEC_I32), int32_t, 10, 0, 30);
    FLUSH(map);
    CHECK_INT(gpusparse_private_tuning(map)->taken[GSP_PATH_TINY], 1);
    CHECK_VALUES(values_at(map, I64(1, 2, 3), "v", GPUVEC_I32), int32_t, 10, 1, 31);
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"few distinct wide keys are sorted by rank", few_keys, TAP_BACKENDS},
    {"ranking is given up when the keys are more than the census showed", more_keys_than_it_seemed,
     TAP_BACKENDS},
    {"well-spread keys are sorted by their top bits", spread_keys, TAP_BACKENDS},
    {"crowds that share their top bits end in order", crowds_among_spread_keys, TAP_BACKENDS},
    {"a tiny batch is one launch", tiny_batches, TAP_GPU_ONCE},
    {"a tiny batch finds its keys among clusters", tiny_batches_of_uneven_keys, TAP_GPU_ONCE},
    {"a tiny flush that meets a fault loses nothing", tiny_batch_after_a_fault, TAP_GPU_ONCE},
};

int main(void)
{
    return TAP_RUN(cases);
}
