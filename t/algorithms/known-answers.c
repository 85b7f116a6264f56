/* SPDX-License-Identifier: MIT */
/* The cases of known-answers.h. */
#include "known-answers.h"

#include <math.h>

void known_scatter(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(0, 1, 2, 3, 4), *index = INTS(6, 3, 1, 7, 2);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_I32, 8, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y[index] = x", y, index, x));
    CHECK_VALUES(y, int32_t, 0, 2, 4, 1, 0, 0, 0, 3);
}

void known_scatter_if(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(0, 1, 2, 3, 4), *index = INTS(6, 3, 1, 7, 2);
    const gpuvec_vector *flag = INTS(0, 1, 0, 1, 0);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_I32, 8, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "if (flag) y[index] = x", flag, y, index, x));
    CHECK_VALUES(y, int32_t, 0, 0, 0, 1, 0, 0, 0, 3);
}

static void sum_nine_items(gpuvec_context *ctx, const char *equal, gpuvec_vector *keys,
                           gpuvec_vector *sums)
{
    size_t count = 0;

    CHECK_OK(ctx, gpuvec_reduce_by_key(INTS(11, 11, 21, 20, 21, 21, 21, 37, 37),
                                       INTS(0, 1, 2, 3, 4, 5, 6, 7, 8), equal, "sum", keys, sums,
                                       &count, NULL));
    CHECK_INT(count, gpuvec_vector_length(keys));
}

void known_runs(gpuvec_context *ctx)
{
    gpuvec_vector *keys = EMPTY(GPUVEC_I32), *sums = EMPTY(GPUVEC_I32);

    sum_nine_items(ctx, NULL, keys, sums);
    CHECK_VALUES(keys, int32_t, 11, 21, 20, 21, 37);
    CHECK_VALUES(sums, int32_t, 1, 2, 3, 15, 15);
}

void known_equality(gpuvec_context *ctx)
{
    gpuvec_vector *keys = EMPTY(GPUVEC_I32), *sums = EMPTY(GPUVEC_I32);

    sum_nine_items(ctx, "a/10 == b/10", keys, sums);
    CHECK_VALUES(keys, int32_t, 11, 21, 37);
    CHECK_VALUES(sums, int32_t, 1, 20, 15);
}

void known_wrapping(gpuvec_context *ctx)
{
    gpuvec_vector *sums = EMPTY(GPUVEC_I8);

    CHECK_OK(ctx, gpuvec_reduce_by_key(INTS(7, 7), VECTOR_OF(ctx, GPUVEC_I8, int8_t, 100, 100),
                                       NULL, "sum", NULL, sums, NULL, NULL));
    CHECK_VALUES(sums, int8_t, -56);
}

void known_repeatable(gpuvec_context *ctx)
{
    const items random = items_new(GPUVEC_F64, 50000);
    uint64_t seed = 1;
    double expected = 0, first = 0;

    for (size_t i = 0; i < random.length; i++) {
        const double value = ldexp((double)tap_random(&seed), -64 + (int)(i % 20));

        item_set(random, i, (number){0, value});
        expected += value;
    }

    const gpuvec_vector *values = tap_keep(upload(ctx, random));
    const gpuvec_vector *keys = tap_vector(ctx, GPUVEC_I32, random.length, NULL);
    gpuvec_vector *sum = tap_vector(ctx, GPUVEC_F64, 1, NULL);

    for (int round = 0; round < (tap_quick() ? 5 : 200); round++) {
        double found = 0;

        CHECK_OK(ctx, gpuvec_vector_set(sum, 0, &found));
        CHECK_OK(ctx, gpuvec_reduce_by_key(keys, values, NULL, "sum", NULL, sum, NULL, NULL));
        CHECK_OK(ctx, gpuvec_vector_get(sum, 0, &found));
        first = round ? first : found;
        CHECK_REAL(found, first);
    }
    CHECK_NEAR(first, expected, 1e-12);
    items_free(random);
}

void known_order(gpuvec_context *ctx)
{
    /* 2x + 1, then 3x + 5, then 5x + 7 is 30x + 47; the reverse is 30x + 53. */
    const gpuvec_vector *maps =
        VECTOR_OF(ctx, GPUVEC_U32, uint32_t, 0x20001, 0x30005, 0x50007, 0x50007, 0x30005, 0x20001);
    gpuvec_vector *composed = EMPTY(GPUVEC_U32);

    CHECK_OK(ctx, gpuvec_reduce_by_key(INTS(1, 1, 1, 2, 2, 2), maps, NULL, COMPOSE, NULL, composed,
                                       NULL, NULL));
    CHECK_VALUES(composed, uint32_t, 30 << 16 | 47, 30 << 16 | 53);
}

void check_lazy_runs(gpuvec_context *ctx, int64_t n)
{
    const int64_t k = n / 256;
    gpuvec_vector *keys = EMPTY(GPUVEC_I64), *sums = EMPTY(GPUVEC_I64);
    int64_t expected_keys[256], expected_sums[256];

    for (int64_t j = 0; j < 256; j++) {
        expected_keys[j] = j;
        expected_sums[j] = k * (k - 1) / 2 + j * k;
    }
    CHECK_OK(ctx, gpuvec_reduce_by_key(KEPT_LAZY(ctx, "iota(n) / (n/256)", n),
                                       KEPT_LAZY(ctx, "iota(n) % (n/256) + iota(n) / (n/256)", n),
                                       NULL, "sum", keys, sums, NULL, NULL));
    CHECK_VECTOR(keys, expected_keys, 256);
    CHECK_VECTOR(sums, expected_sums, 256);
}

void known_lazy_runs(gpuvec_context *ctx)
{
    check_lazy_runs(ctx, tap_quick() ? 1 << 16 : 1 << 23);
}
