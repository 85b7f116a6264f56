/* SPDX-License-Identifier: MIT */
/* Flushes with known answers, each standing for a fault that sparse containers are prone to. */
#include "sparse/maps.h"

#include <stdlib.h>

static void max_of_negatives(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        gpusparse_map *map =
            map_of(ctx, GPUVEC_I64,
                   COLUMNS(COLUMN("i", GPUVEC_I32, 1, "max"), COLUMN("f", GPUVEC_F32, 1, "max")));

        INSERT(map, ramp(ctx, GPUVEC_I64, *n, 4, 0), ramp(ctx, GPUVEC_I32, *n, -7, 0),
               ramp(ctx, GPUVEC_F32, *n, -7, 0));
        INSERT(map, I64(4), I32(-3), F32(-3));
        FLUSH(map);
        CHECK_VALUES(column_of(map, "i"), int32_t, -3);
        CHECK_VALUES(column_of(map, "f"), float, -3);
        gpusparse_map_free(map);
    }
}

static void long_float_sum(gpuvec_context *ctx)
{
    const size_t n = (size_t)1 << 25;
    gpusparse_map *map = map_of(ctx, GPUVEC_I32, COLUMNS(COLUMN("v", GPUVEC_F32, 1, "sum")));
    gpuvec_vector *ones = tap_vector(ctx, GPUVEC_F32, n, NULL);

    if (tap_quick()) {
        tap_skip("time, under a slow checker");
    } else {
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "ones = 1", ones));
        INSERT(map, tap_vector(ctx, GPUVEC_I32, n, NULL), ones);
        FLUSH(map);
        CHECK_VALUES(column_of(map, "v"), float, 33554432.0F);
    }
    gpusparse_map_free(map);
}

/* In f32, each 1 would be lost beside 2^24. */
static void sum_rounds_once(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_F32, 1, "sum")));

        INSERT(map, I64(9), F32(16777216));
        FLUSH(map);
        INSERT(map, ramp(ctx, GPUVEC_I64, *n, 9, 0), ramp(ctx, GPUVEC_F32, *n, 1, 0));
        FLUSH(map);
        CHECK_VALUES(column_of(map, "v"), float, (float)(16777216.0 + (double)*n));
        gpusparse_map_free(map);
    }
}

static void extreme_keys(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");

    INSERT(map, I64(-1, 0, INT64_MIN, INT64_MAX), I32(1, 2, 3, 4));
    FLUSH(map);
    CHECK_VALUES(keys_of(map), int64_t, INT64_MIN, -1, 0, INT64_MAX);
    CHECK_VALUES(column_of(map, "v"), int32_t, 3, 1, 2, 4);
    gpusparse_map_free(map);
}

static void first_and_last_of(gpuvec_context *ctx, size_t n)
{
    gpusparse_map *map = map_of(
        ctx, GPUVEC_I64,
        COLUMNS(COLUMN("first", GPUVEC_I32, 1, "first"), COLUMN("last", GPUVEC_I32, 1, "last")));
    gpuvec_vector *values = ramp(ctx, GPUVEC_I32, n, 1, 1);
    const int32_t next = (int32_t)n + 1;

    INSERT(map, ramp(ctx, GPUVEC_I64, n, 7, 0), values, values);
    FLUSH(map);
    CHECK_VALUES(column_of(map, "last"), int32_t, next - 1);
    INSERT(map, I64(7), I32(next), I32(next));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "first"), int32_t, 1);
    CHECK_VALUES(column_of(map, "last"), int32_t, next);
    gpusparse_map_free(map);
}

static void first_and_last(gpuvec_context *ctx)
{
    first_and_last_of(ctx, 100);
    for (const size_t *n = boundary_sizes(); *n; n++)
        first_and_last_of(ctx, *n);
}

/* A long run is folded through a tree, whose every level must take each item once, in order. */
static void long_runs_at_odd_places(gpuvec_context *ctx)
{
    for (int64_t n = 2111; n < (tap_quick() ? 100000 : 3000000); n = 33 * n + 5) {
        gpusparse_map *map = map_of(ctx, GPUVEC_I64,
                                    COLUMNS(COLUMN("first", GPUVEC_I64, 1, "first"),
                                            COLUMN("last", GPUVEC_I64, 1, "last"),
                                            COLUMN("sum", GPUVEC_I64, 1, "sum")));
        gpuvec_vector *values = ramp(ctx, GPUVEC_I64, (size_t)n, 1, 1);
        const int64_t before = n / 3;
        gpuvec_vector *keys = EMPTY(GPUVEC_I64);

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "keys = values <= before", keys, values, before));
        INSERT(map, keys, values, values, values);
        INSERT(map, ramp(ctx, GPUVEC_I64, (size_t)n, 2, 0), values, values, values);
        FLUSH(map);
        CHECK_VALUES(column_of(map, "first"), int64_t, before + 1, 1, 1);
        CHECK_VALUES(column_of(map, "last"), int64_t, n, before, n);
        CHECK_VALUES(column_of(map, "sum"), int64_t, (n - before) * (n + before + 1) / 2,
                     before * (before + 1) / 2, n * (n + 1) / 2);
        gpusparse_map_free(map);
    }
}

static void insert_after_removal(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        gpusparse_map *map = simple_map(ctx, "sum");

        INSERT(map, I64(3), I32(1000));
        FLUSH(map);
        INSERT(map, ramp(ctx, GPUVEC_I64, *n, 3, 0), ramp(ctx, GPUVEC_I32, *n, 20, 0));
        REMOVE(map, I64(3));
        INSERT(map, I64(3), I32(5));
        FLUSH(map);
        CHECK_VALUES(column_of(map, "v"), int32_t, 5);
        gpusparse_map_free(map);
    }
}

static void shuffle_of(gpuvec_context *ctx, size_t n)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_I64, 1, "sum")));
    int64_t *sorted = tap_allocate(n, sizeof *sorted);
    int64_t *shuffled = tap_allocate(n, sizeof *shuffled);
    uint64_t seed = n;

    for (size_t i = 0; i < n; i++) {
        const size_t other = tap_random(&seed) % (i + 1);

        sorted[i] = 3 * (int64_t)i - 1000;
        shuffled[i] = shuffled[other];
        shuffled[other] = sorted[i];
    }

    gpuvec_vector *keys = tap_vector(ctx, GPUVEC_I64, n, shuffled);

    INSERT(map, keys, keys);
    FLUSH(map);
    CHECK_VECTOR(keys_of(map), sorted, n);
    CHECK_VECTOR(column_of(map, "v"), sorted, n);
    gpusparse_map_free(map);
    free(sorted);
    free(shuffled);
}

static void shuffled_pairs(gpuvec_context *ctx)
{
    shuffle_of(ctx, 100000);
    for (const size_t *n = boundary_sizes(); *n; n++)
        shuffle_of(ctx, *n);
}

static void batch_positions(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I64,
                                COLUMNS(COLUMN("count", GPUVEC_I32, 1, "count"),
                                        COLUMN("start", GPUVEC_I32, 1, "start"),
                                        COLUMN("stop", GPUVEC_I32, 1, "stop")));
    const gpuvec_vector *asked = I64(7, 9, 44);

    CHECK_OK(ctx, gpusparse_insert(map, I64(5, 10, 35, 50, 66, 79), NULL, 0));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_insert(map, I64(7, 44, 7, 9, 44), NULL, 0));
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_ITEM_POSITIONS), int64_t, 1, 5, 1, 2, 5);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_SORTED_ORDER), int64_t, 0, 2, 3, 1, 4);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_RUN_KEYS), int64_t, 7, 9, 44);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_RUN_STARTS), int64_t, 0, 2, 3, 5);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_ENTRY_POSITIONS), int64_t, 0, 3, 4, 6, 7, 8);
    CHECK_VALUES(values_at(map, asked, "count", GPUVEC_I32), int32_t, 2, 1, 2);
    CHECK_VALUES(values_at(map, asked, "start", GPUVEC_I32), int32_t, 0, 2, 3);
    CHECK_VALUES(values_at(map, asked, "stop", GPUVEC_I32), int32_t, 2, 3, 5);
    gpusparse_map_free(map);
}

static gpusparse_map *three_columns(gpuvec_context *ctx)
{
    return map_of(ctx, GPUVEC_I64,
                  COLUMNS({"sum", GPUVEC_I32, 1, "sum", 17, NULL},
                          {"min", GPUVEC_I32, 1, "min", 18, NULL},
                          {"max", GPUVEC_I32, 1, "max", 19, NULL}));
}

static void insert_descending(gpuvec_context *ctx, gpusparse_map *map, int64_t key, int64_t value)
{
    INSERT(map, ramp(ctx, GPUVEC_I64, 1000, key, -2), ramp(ctx, GPUVEC_I32, 1000, value, 2),
           ramp(ctx, GPUVEC_I32, 1000, value + 10000, 2),
           ramp(ctx, GPUVEC_I32, 1000, value + 20000, 2));
}

static void check_key_9000(gpuvec_context *ctx, const gpusparse_map *map, int32_t sum, int32_t min,
                           int32_t max)
{
    CHECK_VALUES(values_at(map, I64(9000), "sum", GPUVEC_I32), int32_t, sum);
    CHECK_VALUES(values_at(map, I64(9000), "min", GPUVEC_I32), int32_t, min);
    CHECK_VALUES(values_at(map, I64(9000), "max", GPUVEC_I32), int32_t, max);
}

static void overlapping_flushes(gpuvec_context *ctx)
{
    gpusparse_map *map = three_columns(ctx);

    insert_descending(ctx, map, 10000, 100);
    FLUSH(map);
    insert_descending(ctx, map, 9000, 3000);
    FLUSH(map);
    CHECK_INT(size_of(map), 1500);
    check_key_9000(ctx, map, 4100, 11100, 23000);
    gpusparse_map_free(map);
}

static void overlapping_batches(gpuvec_context *ctx)
{
    gpusparse_map *map = three_columns(ctx);

    insert_descending(ctx, map, 10000, 100);
    for (int i = 0; i < 3; i++)
        insert_descending(ctx, map, 9000, 3000);
    FLUSH(map);
    CHECK_INT(size_of(map), 1500);
    check_key_9000(ctx, map, 10100, 11100, 23000);
    gpusparse_map_free(map);
}

static void backgrounds(gpuvec_context *ctx)
{
    gpusparse_map *map = three_columns(ctx);
    gpusparse_map *other = simple_map(ctx, "sum");

    insert_descending(ctx, map, 10000, 100);
    FLUSH(map);
    check_key_9000(ctx, map, 1100, 11100, 21100);
    REMOVE(map, keys_of(map));
    FLUSH(map);
    CHECK_INT(size_of(map), 0);
    check_key_9000(ctx, map, 17, 18, 19);

    insert_descending(ctx, map, 10000, 100);
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_clear(map));
    check_key_9000(ctx, map, 17, 18, 19);

    CHECK_OK(ctx, gpusparse_map_swap(map, other));
    check_key_9000(ctx, other, 17, 18, 19);
    CHECK_VALUES(values_at(map, I64(9000), "v", GPUVEC_I32), int32_t, 0);
    gpusparse_map_free(map);
    gpusparse_map_free(other);
}

static void half_a_block(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(
        ctx, GPUVEC_I64,
        COLUMNS(COLUMN("mask", GPUVEC_BOOL, 64, "or"), {"v", GPUVEC_F32, 64, "sum", 666, "mask"}));
    uint8_t half[64] = {0};
    const uint8_t one[64] = {[50] = 1};
    float want[64];

    for (int i = 0; i < 64; i++) {
        half[i] = i < 32;
        want[i] = i < 32 ? (float)i : i == 50 ? 150 : 666;
    }
    INSERT(map, I64(2), tap_vector(ctx, GPUVEC_BOOL, 64, half), ramp(ctx, GPUVEC_F32, 64, 0, 1));
    FLUSH(map);
    INSERT(map, I64(2), tap_vector(ctx, GPUVEC_BOOL, 64, one), ramp(ctx, GPUVEC_F32, 64, 100, 1));
    FLUSH(map);
    CHECK_VECTOR(values_at(map, I64(2), "v", GPUVEC_F32), want, 64);
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"max of -7 and -3 is -3", max_of_negatives, TAP_EVERYWHERE},
    {"2^25 f32 ones sum to 33,554,432", long_float_sum, TAP_EVERYWHERE},
    {"a stored f32 and a batch are summed in f64", sum_rounds_once, TAP_EVERYWHERE},
    {"-1, 0 and the ends of i64 are keys like any other", extreme_keys, TAP_EVERYWHERE},
    {"first and last count the stored value first", first_and_last, TAP_EVERYWHERE},
    {"runs of millions fold every item once", long_runs_at_odd_places, TAP_EVERYWHERE},
    {"an insert after a removal starts afresh", insert_after_removal, TAP_EVERYWHERE},
    {"shuffled pairs stay intact", shuffled_pairs, TAP_EVERYWHERE},
    {"a batch's positions, order, counts and ranges", batch_positions, TAP_EVERYWHERE},
    {"two flushes overlap in sum, min and max", overlapping_flushes, TAP_EVERYWHERE},
    {"four batches overlap in one flush", overlapping_batches, TAP_EVERYWHERE},
    {"backgrounds survive removal, clear and swap", backgrounds, TAP_EVERYWHERE},
    {"a masked block reads 33 elements and the background", half_a_block, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
