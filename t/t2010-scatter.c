/* SPDX-License-Identifier: MIT */
/* Scatter, scatter-if and scatter-add against plain loops. */
#include "algorithms/items.h"

static items shuffled(size_t length, uint64_t *seed)
{
    const items order = items_new(GPUVEC_I32, length);
    int32_t *index = order.data;

    for (size_t i = 0; i < length; i++) {
        const size_t other = tap_random(seed) % (i + 1);

        index[i] = index[other];
        index[other] = (int32_t)i;
    }
    return order;
}

static bool scatters_right(gpuvec_context *ctx, gpuvec_type type, size_t n, uint64_t *seed)
{
    const items values = items_random(type, n, "last", seed), order = shuffled(n, seed);
    const items flags = items_random(GPUVEC_BOOL, n, "last", seed);
    const items all = items_new(type, n + 1), some = items_new(type, n + 1);
    gpuvec_vector *x = upload(ctx, values), *index = upload(ctx, order), *flag = upload(ctx, flags);
    gpuvec_vector *y = upload(ctx, all), *z = upload(ctx, some);

    for (size_t i = 0; i < n; i++) {
        item_set(all, item_get(order, i).integer, item_get(values, i));
        if (item_get(flags, i).integer)
            item_set(some, item_get(order, i).integer, item_get(values, i));
    }

    const bool right = CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y[index] = x; if (flag) z[index] = x", y, z,
                                                 index, x, flag)) &&
                       CHECK_ITEMS(y, all) && CHECK_ITEMS(z, some);

    FREE_VECTORS(x, index, flag, y, z);
    FREE_ITEMS(values, order, flags, all, some);
    return right;
}

static void every_type_and_length(gpuvec_context *ctx)
{
    uint64_t seed = 1;
    gpuvec_type type = FIRST_TYPE;

    do {
        for (size_t step = 0, n; next_length(&step, &n);)
            if (!scatters_right(ctx, type, n, &seed))
                tap_note("%zu of %s", n, gpuvec_type_name(type));
    } while (next_type(&type));
}

static void adds_at_repeated_indices(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 5000 : 70001;
    const items order = items_new(GPUVEC_U8, n);
    const gpuvec_vector *index;
    uint64_t seed = 2;
    gpuvec_type type = FIRST_TYPE;

    for (size_t i = 0; i < n; i++)
        item_set(order, i, number_of((int64_t)(tap_random(&seed) % 7)));
    index = tap_keep(upload(ctx, order));
    do {
        const items values = items_new(type, n), sums = items_new(type, 7);
        gpuvec_vector *y = tap_vector(ctx, type, 7, NULL);

        for (size_t bin = 0; bin < 7; bin++)
            item_set(sums, bin, number_of(0));
        for (size_t i = 0; i < n; i++) {
            const size_t bin = item_get(order, i).integer;

            item_set(values, i, number_of((int64_t)(tap_random(&seed) % 100)));
            item_set(sums, bin,
                     naive_fold(FOLD_SUM, type, item_get(sums, bin), item_get(values, i)));
        }
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y[index] += x", y, index,
                                  GPUVEC_AS("x", tap_keep(upload(ctx, values)))));
        if (!CHECK_ITEMS(y, sums))
            tap_note("in %s", gpuvec_type_name(type));
        FREE_ITEMS(values, sums);
    } while (next_type(&type));
    items_free(order);
}

static void takes_expressions(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(5, -6, 7, -8);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, 8, NULL);

    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "if (x > 0 || x == -8) y[7 - 2 * iota(len(x))] = x / 2.0", x, y));
    CHECK_VALUES(y, float, 0, -4, 0, 3.5F, 0, 0, 0, 2.5F);
}

static void reads_before_it_stores(gpuvec_context *ctx)
{
    const size_t n = 70001;
    uint64_t seed = 3;
    const items order = shuffled(n, &seed), expected = items_new(GPUVEC_I32, n);
    gpuvec_vector *y = tap_keep(upload(ctx, order));

    for (size_t i = 0; i < n; i++)
        item_set(expected, item_get(order, i).integer, number_of((int64_t)i));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y[y] = iota(n)", y, n));
    CHECK_ITEMS(y, expected);
    FREE_ITEMS(order, expected);
}

static void bad_indices_touch_nothing(gpuvec_context *ctx)
{
    static const struct {
        int64_t index;
        const char *words;
    } bad[] = {{4, "index 4 is out of range for length 4"},
               {-1, "index -1 "},
               {(INT64_C(1) << 32) + 1, "index 4294967297 "},
               {INT64_MIN, "index -9223372036854775808 "}};

    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        const gpuvec_vector *x = INTS(1, 2, 3), *guarded = INTS(9, 9, 9, 9, 9, 9);
        const gpuvec_vector *index = VECTOR_OF(ctx, GPUVEC_I64, int64_t, 0, bad[i].index, 3);
        gpuvec_vector *y = kept_view(guarded, 1, 4, 1);

        CHECK_FAILS(ctx, settled(ctx, GPUVEC_EVAL(ctx, "y[index] = x", y, index, x)),
                    GPUVEC_ERROR_INDEX, bad[i].words);
        CHECK_VALUES(guarded, int32_t, 9, 1, 9, 9, 3, 9);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "if (x != 2) y[index] = -x", y, index, x));
        CHECK_VALUES(guarded, int32_t, 9, -1, 9, 9, -3, 9);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"scatter and scatter-if agree with a loop, for every type and length",
         every_type_and_length, TAP_EVERYWHERE},
        {"scatter-add loses nothing at repeated indices", adds_at_repeated_indices, TAP_EVERYWHERE},
        {"the index, the value and the condition may be expressions", takes_expressions,
         TAP_EVERYWHERE},
        {"a permutation can be inverted in place", reads_before_it_stores, TAP_EVERYWHERE},
        {"a bad index touches nothing, and is reported if it is selected",
         bad_indices_touch_nothing, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
