/* SPDX-License-Identifier: MIT */
/* Float sums whose rounding depends on their grouping give the same bits on every run. */
#include "sparse/maps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 50000
};

typedef struct recipe {
    const char *reducer;
    size_t width;
    unsigned key_bits;
    size_t runs;
} recipe;

/* Two flushes and a replay. Returns the column, which the caller frees. */
static double *fold_once(gpuvec_context *ctx, gpusparse_map *map, const gpuvec_vector *keys,
                         gpuvec_vector *values, size_t width)
{
    double *sums = tap_allocate(ITEMS * width, sizeof *sums);

    CHECK_OK(ctx, gpusparse_clear(map));
    INSERT(map, keys, values);
    FLUSH(map);
    INSERT(map, keys, values);
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    CHECK_OK(ctx, gpusparse_replay(map, &values, 1));
    CHECK_OK(ctx, gpusparse_export(map, "v", 0, size_of(map), sums));
    return sums;
}

/* Returns the first run's column. */
static double *fold_repeatedly(gpuvec_context *ctx, const recipe *how, size_t runs)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_F64, how->width, how->reducer)));
    int64_t *keys = tap_allocate(ITEMS, sizeof *keys);
    double *values = tap_allocate(ITEMS * how->width, sizeof *values);
    long double lowest_key = 0;
    uint64_t seed = 11;

    for (size_t i = 0; i < ITEMS * how->width; i++)
        values[i] = ldexp((double)(tap_random(&seed) >> 11), (int)(tap_random(&seed) % 20) - 60);
    for (size_t i = 0; i < ITEMS; i++) {
        keys[i] = (int64_t)(tap_random(&seed) % (1U << how->key_bits) >> tap_random(&seed) % 16);
        lowest_key += keys[i] == 0 ? 3.0L * values[i * how->width] : 0;
    }

    const gpuvec_vector *key_vector = tap_vector(ctx, GPUVEC_I64, ITEMS, keys);
    gpuvec_vector *value_vector = tap_vector(ctx, GPUVEC_F64, ITEMS * how->width, values);
    double *first = fold_once(ctx, map, key_vector, value_vector, how->width);

    CHECK_NEAR(first[0], (double)lowest_key, 1e-12);
    for (size_t run = 1; run < runs; run++) {
        double *again = fold_once(ctx, map, key_vector, value_vector, how->width);

        CHECK(memcmp((void *)first, (void *)again, ITEMS * how->width * sizeof *first) == 0);
        free(again);
    }
    gpusparse_map_free(map);
    free(keys);
    free(values);
    return first;
}

static const recipe recipes[] = {
    {"sum", 1, 0, 200},
    {"sum", 1, 15, 20},
    {"sum", 3, 12, 10},
    {"a + b", 1, 15, 10},
};

static void every_run(gpuvec_context *ctx)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        free(fold_repeatedly(ctx, &recipes[i], tap_quick() ? 2 : recipes[i].runs));
}

static void every_thread_count(gpuvec_context *ctx)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        double *usual = fold_repeatedly(ctx, &recipes[i], 1);

        for (int threads = 1; threads <= 9; threads += 4) {
            gpuvec_context *other = tap_cpu_context(threads);
            double *sums = fold_repeatedly(other, &recipes[i], 1);

            CHECK(memcmp((void *)usual, (void *)sums, ITEMS * recipes[i].width * sizeof *sums) ==
                  0);
            free(sums);
            gpuvec_context_free(other);
        }
        free(usual);
    }
}

static const tap_case cases[] = {
    {"sums have the same bits on every run", every_run, TAP_EVERYWHERE},
    {"sums have the same bits on any number of threads", every_thread_count, TAP_CPU},
};

int main(void)
{
    return TAP_RUN(cases);
}
