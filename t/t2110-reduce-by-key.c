/* SPDX-License-Identifier: MIT */
/* What gpuvec_reduce_by_key does with each kind of argument. */
#include <math.h>

#include "algorithms/items.h"

#define KEYS INTS(4, 4, 9, 2, 2, 2)
#define VALUES INTS(1, 2, 3, 4, 5, 6)

static gpuvec_status sum_into(gpuvec_context *ctx, gpuvec_vector *out_keys,
                              gpuvec_vector *out_values, size_t *count, gpuvec_vector *device_count)
{
    return settled(ctx, gpuvec_reduce_by_key(KEYS, VALUES, NULL, "sum", out_keys, out_values, count,
                                             device_count));
}

static void outputs_may_be_null(gpuvec_context *ctx)
{
    gpuvec_vector *keys = EMPTY(GPUVEC_I32), *sums = EMPTY(GPUVEC_I32), *unique = INTS(0, 0, 0, 7);
    size_t count = 0;

    CHECK_OK(ctx, sum_into(ctx, keys, NULL, NULL, NULL));
    CHECK_VALUES(keys, int32_t, 4, 9, 2);
    CHECK_OK(ctx, sum_into(ctx, NULL, sums, NULL, NULL));
    CHECK_VALUES(sums, int32_t, 3, 3, 15);
    CHECK_OK(ctx, sum_into(ctx, NULL, NULL, &count, NULL));
    CHECK_INT(count, 3);
    CHECK_OK(ctx, gpuvec_reduce_by_key(KEYS, NULL, NULL, "sum", unique, NULL, NULL, NULL));
    CHECK_VALUES(unique, int32_t, 4, 9, 2, 7);
}

static void counts_on_the_device(gpuvec_context *ctx)
{
    gpuvec_vector *narrow = VECTOR_OF(ctx, GPUVEC_U8, uint8_t, 9, 9, 9);
    gpuvec_vector *wide = VECTOR_OF(ctx, GPUVEC_I64, int64_t, -1);
    size_t count = 0;

    CHECK_OK(ctx, sum_into(ctx, NULL, INTS(0, 0, 0), NULL, kept_view(narrow, 1, 1, 1)));
    CHECK_VALUES(narrow, uint8_t, 9, 3, 9);
    CHECK_OK(ctx, sum_into(ctx, NULL, INTS(0, 0, 0), &count, wide));
    CHECK_VALUES(wide, int64_t, 3);
    CHECK_INT(count, 3);
    CHECK_OK(ctx, gpuvec_reduce_by_key(EMPTY(GPUVEC_I32), EMPTY(GPUVEC_I32), NULL, "sum",
                                       EMPTY(GPUVEC_I32), NULL, &count, wide));
    CHECK_VALUES(wide, int64_t, 0);
    CHECK_INT(count, 0);
}

static void short_outputs_are_not_overrun(gpuvec_context *ctx)
{
    const size_t n = 70001, room = 35000;
    const gpuvec_vector *pairs = KEPT_LAZY(ctx, "iota(n) / 2", n);
    gpuvec_vector *guarded = tap_vector(ctx, GPUVEC_I64, room + 2, NULL);
    gpuvec_vector *enough = tap_vector(ctx, GPUVEC_I64, n, NULL);
    gpuvec_vector *too_short = kept_view(guarded, 1, room, 1);
    size_t count;

    for (int way = 0; way < 4; way++) {
        CHECK_FAILS(ctx,
                    settled(ctx, gpuvec_reduce_by_key(
                                     pairs, pairs, NULL, "sum", way & 1 ? too_short : enough,
                                     way & 1 ? enough : too_short, way & 2 ? &count : NULL, NULL)),
                    GPUVEC_ERROR_LENGTH, "35001");
        CHECK_VALUES(kept_view(guarded, 0, 2, room + 1), int64_t, 0, 0);
    }
    CHECK_FAILS(ctx, sum_into(ctx, NULL, kept_view(guarded, 1, 0, 1), NULL, NULL),
                GPUVEC_ERROR_LENGTH, "3");
}

static void outputs_convert(gpuvec_context *ctx)
{
    const gpuvec_vector *large = VECTOR_OF(ctx, GPUVEC_I8, int8_t, 100, 100, -7, -128, -128, -128);
    const gpuvec_vector *fine = VECTOR_OF(ctx, GPUVEC_F32, float, 16777216, 1, 2.75F, 1e9F, 1, 1);
    gpuvec_vector *keys = EMPTY(GPUVEC_F32), *wide = EMPTY(GPUVEC_I64);
    gpuvec_vector *exact = EMPTY(GPUVEC_F64), *saturated = EMPTY(GPUVEC_I16);

    CHECK_OK(ctx, gpuvec_reduce_by_key(KEYS, large, NULL, "sum", keys, wide, NULL, NULL));
    CHECK_VALUES(keys, float, 4, 9, 2);
    CHECK_VALUES(wide, int64_t, 200, -7, -384);
    CHECK_OK(ctx, gpuvec_reduce_by_key(KEYS, fine, NULL, "sum", NULL, exact, NULL, NULL));
    CHECK_VALUES(exact, double, 16777217, 2.75, 1000000002);
    CHECK_OK(ctx, gpuvec_reduce_by_key(KEYS, fine, NULL, "sum", NULL, saturated, NULL, NULL));
    CHECK_VALUES(saturated, int16_t, 32767, 2, 32767);
}

static void takes_strided_vectors(gpuvec_context *ctx)
{
    const gpuvec_vector *in = INTS(4, 1, 4, 2, 9, 3, 2, 4, 2, 5), *out = INTS(7, 7, 7, 7, 7, 7, 7);

    CHECK_OK(ctx,
             gpuvec_reduce_by_key(kept_view(in, 0, 5, 2), kept_view(in, 1, 5, 2), NULL, "sum",
                                  kept_view(out, 0, 4, 2), kept_view(out, 1, 3, 2), NULL, NULL));
    CHECK_VALUES(out, int32_t, 4, 3, 9, 3, 2, 9, 7);
}

/* Each output starts shift elements into one of the inputs: its own, or the other. */
static void check_overlap(gpuvec_context *ctx, int64_t shift, bool crossed)
{
    const int64_t n = tap_quick() ? 9000 : 300000, runs = n / 3;
    gpuvec_vector *keys = tap_vector(ctx, GPUVEC_I64, (size_t)n, NULL);
    gpuvec_vector *values = tap_vector(ctx, GPUVEC_I64, (size_t)n, NULL);
    gpuvec_vector *found = kept_view(crossed ? values : keys, (size_t)shift, (size_t)runs, 1);
    gpuvec_vector *sums = kept_view(crossed ? keys : values, (size_t)shift, (size_t)runs, 1);
    int64_t wrong = -1;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "keys = iota(n) / 3; values = iota(n)", keys, values, n));
    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, values, NULL, "sum", found, sums, NULL, NULL));
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "let j = iota(runs); wrong = count(found != j || sums != 9*j + 3)",
                         runs, &wrong, found, sums));
    CHECK_INT(wrong, 0);
}

static void outputs_may_overlap_inputs(gpuvec_context *ctx)
{
    gpuvec_vector *x = VALUES;

    check_overlap(ctx, 0, false);
    check_overlap(ctx, 0, true);
    check_overlap(ctx, 5001, false);
    CHECK_OK(ctx,
             gpuvec_reduce_by_key(KEPT_LAZY(ctx, "x > 2", x), KEPT_LAZY(ctx, "x[5 - iota(6)]", x),
                                  NULL, "sum", NULL, x, NULL, NULL));
    CHECK_VALUES(x, int32_t, 11, 10, 3, 4, 5, 6);
}

static void takes_joined_inputs(gpuvec_context *ctx)
{
    const gpuvec_vector *k = KEYS, *x = VALUES;
    gpuvec_vector *sums = EMPTY(GPUVEC_I32);

    CHECK_OK(ctx, gpuvec_reduce_by_key(KEPT_LAZY(ctx, "concat(k, k[3:], 8)", k),
                                       KEPT_LAZY(ctx, "concat(x[:4], x) - min(x)", x), NULL, "sum",
                                       NULL, sums, NULL, NULL));
    CHECK_VALUES(sums, int32_t, 1, 2, 13, 5);
}

static void float_keys_compare_as_floats(gpuvec_context *ctx)
{
    const gpuvec_vector *keys = VECTOR_OF(ctx, GPUVEC_F32, float, -0.0F, 0.0F, NAN, NAN, 1, 1);
    gpuvec_vector *sums = EMPTY(GPUVEC_I32), *first = tap_vector(ctx, GPUVEC_F32, 4, NULL);

    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, VALUES, NULL, "sum", first, sums, NULL, NULL));
    CHECK_VALUES(sums, int32_t, 3, 3, 4, 11);
    CHECK_VALUES(kept_view(first, 0, 2, 3), float, -0.0F, 1);
}

/* Being one less than the next is neither symmetric nor transitive. */
static void equality_sees_neighbours_in_order(gpuvec_context *ctx)
{
    const int64_t n = 70000;
    gpuvec_vector *keys = EMPTY(GPUVEC_I64), *lengths = EMPTY(GPUVEC_I64);

    CHECK_OK(ctx, gpuvec_reduce_by_key(KEPT_LAZY(ctx, "iota(n) % 30000 + 5", n),
                                       KEPT_LAZY(ctx, "iota(n) >= 0", n), "a + 1 == b", "sum", keys,
                                       lengths, NULL, NULL));
    CHECK_VALUES(keys, int64_t, 5, 5, 5);
    CHECK_VALUES(lengths, int64_t, 30000, 30000, 10000);
}

static void reports_bad_indices(gpuvec_context *ctx)
{
    const gpuvec_vector *x = VALUES, *k = KEYS;

    CHECK_FAILS(ctx,
                settled(ctx, gpuvec_reduce_by_key(k, KEPT_LAZY(ctx, "x[k]", x, k), NULL, "sum",
                                                  NULL, INTS(0, 0, 0), NULL, NULL)),
                GPUVEC_ERROR_INDEX, "index 9 ");
}

static void refuses_overlapping_outputs(gpuvec_context *ctx)
{
    gpuvec_vector *both = INTS(7, 7, 7, 7, 7), *front, *back;

    CHECK_OK(ctx, gpuvec_vector_view(both, 0, 3, 1, &front));
    CHECK_OK(ctx, gpuvec_vector_view(both, 2, 3, 1, &back));
    CHECK_FAILS(ctx, gpuvec_reduce_by_key(KEYS, VALUES, NULL, "sum", both, both, NULL, NULL),
                GPUVEC_ERROR_ARGUMENT, "overlap");
    CHECK_FAILS(ctx,
                gpuvec_reduce_by_key(KEYS, VALUES, NULL, "sum", tap_keep(front), tap_keep(back),
                                     NULL, NULL),
                GPUVEC_ERROR_ARGUMENT, "overlap");
    CHECK_VALUES(both, int32_t, 7, 7, 7, 7, 7);
}

static void refuses_mistakes(gpuvec_context *ctx)
{
    const gpuvec_vector *k = KEYS, *x = VALUES, *real = tap_vector(ctx, GPUVEC_F32, 6, NULL);
    gpuvec_vector *out = INTS(7, 7, 7);
    const struct {
        const gpuvec_vector *values;
        const char *equal, *op;
        gpuvec_vector *device_count;
        gpuvec_status status;
        const char *words;
    } mistakes[] = {
        {INTS(1, 2), NULL, "sum", NULL, GPUVEC_ERROR_LENGTH, "6"},
        {NULL, NULL, "sum", NULL, GPUVEC_ERROR_ARGUMENT, "values"},
        {x, NULL, NULL, NULL, GPUVEC_ERROR_ARGUMENT, "op"},
        {x, NULL, "a + c", NULL, GPUVEC_ERROR_FORMULA, "'c'"},
        {x, NULL, "+", NULL, GPUVEC_ERROR_FORMULA, "'+': it is not sum, prod"},
        {x, NULL, "add", NULL, GPUVEC_ERROR_FORMULA, "'add': it is not sum, prod"},
        {x, NULL, "x + y", NULL, GPUVEC_ERROR_FORMULA, "operands are a and b"},
        {x, NULL, "summ", NULL, GPUVEC_ERROR_FORMULA, "did you mean 'sum'?"},
        {x, NULL, "a + sum(b)", NULL, GPUVEC_ERROR_FORMULA, "cannot use sum"},
        {x, "a[0] == b", "sum", NULL, GPUVEC_ERROR_FORMULA, "cannot use an index"},
        {x, "a == ", "sum", NULL, GPUVEC_ERROR_FORMULA, "1:"},
        {real, NULL, "xor", NULL, GPUVEC_ERROR_FORMULA, "f32"},
        {x, NULL, "sum", INTS(0, 0), GPUVEC_ERROR_LENGTH, "device_count"},
        {x, NULL, "sum", tap_vector(ctx, GPUVEC_F32, 1, NULL), GPUVEC_ERROR_ARGUMENT,
         "device_count"},
    };

    for (size_t i = 0; i < sizeof mistakes / sizeof mistakes[0]; i++)
        if (!CHECK_FAILS(ctx,
                         gpuvec_reduce_by_key(k, mistakes[i].values, mistakes[i].equal,
                                              mistakes[i].op, NULL, out, NULL,
                                              mistakes[i].device_count),
                         mistakes[i].status, mistakes[i].words))
            tap_note("mistake %zu", i);
    CHECK_FAILS(ctx, sum_into(ctx, KEPT_LAZY(ctx, "x + 1", x), out, NULL, NULL),
                GPUVEC_ERROR_ARGUMENT, "out_keys");
    CHECK_VALUES(out, int32_t, 7, 7, 7);
}

int main(void)
{
    static const tap_case cases[] = {
        {"either output may be NULL, or both", outputs_may_be_null, TAP_EVERYWHERE},
        {"the count may stay on the device", counts_on_the_device, TAP_EVERYWHERE},
        {"a short output gives the length needed, and is not overrun",
         short_outputs_are_not_overrun, TAP_EVERYWHERE},
        {"sums accumulate in 64 bits, and convert to the output", outputs_convert, TAP_EVERYWHERE},
        {"inputs and outputs may be strided", takes_strided_vectors, TAP_EVERYWHERE},
        {"outputs may overlap inputs", outputs_may_overlap_inputs, TAP_EVERYWHERE},
        {"lazy inputs may join and reduce vectors", takes_joined_inputs, TAP_EVERYWHERE},
        {"zeros of either sign are one key, and each NaN its own", float_keys_compare_as_floats,
         TAP_EVERYWHERE},
        {"an equality gets neighbours, the earlier as a", equality_sees_neighbours_in_order,
         TAP_EVERYWHERE},
        {"a bad index in a lazy input is reported", reports_bad_indices, TAP_EVERYWHERE},
        {"outputs may not overlap each other", refuses_overlapping_outputs, TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", refuses_mistakes, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
