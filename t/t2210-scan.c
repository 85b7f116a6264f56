/* SPDX-License-Identifier: MIT */
/* gpuvec_scan against a plain loop, and with each kind of argument. */
#include <math.h>
#include <string.h>

#include "algorithms/modelled.h"

#define INCLUSIVE GPUVEC_SCAN_INCLUSIVE
#define EXCLUSIVE GPUVEC_SCAN_EXCLUSIVE

static const char *const operators[] = {"sum", "prod", "min", "max"};

static void check_scan(gpuvec_context *ctx, items values, const char *op, gpuvec_scan_kind kind,
                       gpuvec_type out_type)
{
    const fold_kind folding = fold_kind_of(op);
    const items expected = items_new(out_type, values.length + 1);
    gpuvec_vector *x = upload(ctx, values), *guarded = upload(ctx, expected), *out = NULL;
    number running = identity_of(folding, values.type);

    for (size_t i = 0; i < values.length; i++) {
        const number next = i ? naive_fold(folding, values.type, running, item_get(values, i))
                              : item_get(values, 0);

        item_set(expected, i, kind == EXCLUSIVE ? running : next);
        running = next;
    }
    if (!CHECK_OK(ctx, gpuvec_vector_view(guarded, 0, values.length, 1, &out)) ||
        !CHECK_OK(ctx, gpuvec_scan(x, op, kind, out)) || !CHECK_ITEMS(guarded, expected))
        tap_note("%s of %zu %s into %s, kind %d", op, values.length, gpuvec_type_name(values.type),
                 gpuvec_type_name(out_type), (int)kind);
    FREE_VECTORS(x, guarded, out);
    items_free(expected);
}

static void check_random(gpuvec_context *ctx, gpuvec_type type, size_t n, const char *op)
{
    uint64_t seed = n;
    const items values = items_random(type, n, op, &seed);
    const gpuvec_type wide = type_is_float(type) ? GPUVEC_F64 : GPUVEC_I64;

    check_scan(ctx, values, op, INCLUSIVE, n % 2 ? type : wide);
    check_scan(ctx, values, op, EXCLUSIVE, n % 2 ? wide : type);
    items_free(values);
}

static void every_operator_and_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        for (size_t o = 0; o < 4; o++) {
            if (!tap_compiles())
                check_random(ctx, type, 10, operators[o]);
            check_random(ctx, type, tap_quick() ? 5001 : 70001, operators[o]);
        }
    } while (next_type(&type));
}

static void other_operators_of_every_type(gpuvec_context *ctx)
{
    static const char *const bitwise[] = {"and", "or", "xor"};
    static const char *const ordered[] = {LAST_NONZERO, "first", "last"};
    gpuvec_type type = FIRST_TYPE;
    uint64_t seed = 1;

    do {
        for (size_t o = 0; o < (tap_compiles() ? 1 : 3); o++) {
            const items values = items_random(type, 17001, ordered[o], &seed);

            check_scan(ctx, values, ordered[o], INCLUSIVE, type);
            items_free(values);
            if (!type_is_float(type))
                check_random(ctx, type, 17001, bitwise[o]);
        }
    } while (next_type(&type));
}

static void operands_keep_their_order(gpuvec_context *ctx)
{
    static const size_t lengths[] = {0, 1, 9, 257, 8192, 8193, 30001, 262145, 600001};
    uint64_t seed = 2;

    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0] - (tap_quick() ? 2 : 0); i++) {
        const items maps = items_random(GPUVEC_U32, lengths[i], COMPOSE, &seed);

        check_scan(ctx, maps, COMPOSE, INCLUSIVE, GPUVEC_U32);
        items_free(maps);
    }
}

static void expressions_keep_the_values_type(gpuvec_context *ctx)
{
    gpuvec_vector *whole = EMPTY(GPUVEC_I32), *real = EMPTY(GPUVEC_F64);

    CHECK_OK(ctx, gpuvec_scan(VECTOR_OF(ctx, GPUVEC_U8, uint8_t, 200, 100, 1), "a + b", INCLUSIVE,
                              whole));
    CHECK_VALUES(whole, int32_t, 200, 44, 45);
    CHECK_OK(ctx, gpuvec_scan(VECTOR_OF(ctx, GPUVEC_F32, float, 0x1p24F, 1, 1), "a + b", INCLUSIVE,
                              real));
    CHECK_VALUES(real, double, 0x1p24, 0x1p24, 0x1p24);
}

static void has_the_bits_of_cumsum(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 30001 : 600001;
    uint64_t seed = 3;
    const items values = items_inexact(n, &seed);
    const gpuvec_vector *x = tap_keep(upload(ctx, values));
    gpuvec_vector *out = EMPTY(GPUVEC_F64);
    scenario *scene = modelled("y = concat(0, cumsum(x))", "x: f64; y: f64");

    modelled_fill(scene, "x", values);

    const items sums = modelled_result(scene, "y");
    const double *exclusive = sums.data, *inclusive = exclusive + 1;

    CHECK_OK(ctx, gpuvec_scan(x, "sum", INCLUSIVE, out));
    CHECK_VECTOR(out, inclusive, n);
    CHECK_OK(ctx, gpuvec_scan(x, "sum", EXCLUSIVE, out));
    CHECK_VECTOR(out, exclusive, n);
    CHECK_OK(ctx, gpuvec_scan(x, "a + b", INCLUSIVE, out));
    CHECK_VECTOR(out, inclusive, n);
    items_free(sums);
}

static void adding_zero_changes_nothing(gpuvec_context *ctx)
{
    gpuvec_vector *out = EMPTY(GPUVEC_F64);
    double last[2] = {0};

    CHECK_OK(ctx,
             gpuvec_scan(KEPT_LAZY(ctx, "iota(65537) < 65536 ? 0.1 : 0.0"), "sum", INCLUSIVE, out));
    CHECK_OK(ctx, gpuvec_vector_read(out, 65535, 2, last));
    CHECK_NEAR(last[0], 6553.6, 1e-14);
    CHECK_REAL(last[1], last[0]);
}

static void every_length(gpuvec_context *ctx)
{
    for (size_t step = 0, n; next_length(&step, &n);) {
        check_random(ctx, GPUVEC_I32, n, "sum");
        check_random(ctx, GPUVEC_F32, n, "sum");
    }
    for (size_t step = 3, n; next_large_length(&step, &n);)
        check_random(ctx, GPUVEC_U16, n, "sum");
}

static void extremes_of_floats(gpuvec_context *ctx)
{
    const size_t n = 70001;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL), *out = EMPTY(GPUVEC_F32);
    gpuvec_vector *zeros = VECTOR_OF(ctx, GPUVEC_F64, double, 0.0, -0.0, 0.0);
    const float nan = NAN;
    int64_t first = 0, count = 0;

    CHECK_OK(ctx, gpuvec_vector_set(x, 3000, &nan));
    for (size_t o = 2; o < 4; o++) {
        CHECK_OK(ctx, gpuvec_scan(x, operators[o], INCLUSIVE, out));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "first = argmax(out); count = count(isnan(out))", &first,
                                  &count, out));
        CHECK_INT(first, 3000);
        CHECK_INT(count, n - 3000);
    }
    CHECK_OK(ctx, gpuvec_scan(zeros, "min", INCLUSIVE, zeros));
    CHECK_VALUES(zeros, double, 0.0, -0.0, -0.0);
    CHECK_OK(ctx, gpuvec_scan(zeros, "max", INCLUSIVE, zeros));
    CHECK_VALUES(zeros, double, 0.0, 0.0, 0.0);
}

static void scan_inexact_values(gpuvec_context *ctx, items results)
{
    const size_t n = results.length;
    gpuvec_vector *out = upload(ctx, results), *x = NULL;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &x, "1.0 / (iota(n) % 1009 + 3)", n));
    CHECK_OK(ctx, gpuvec_scan(x, "sum", INCLUSIVE, out));
    CHECK_OK(ctx, gpuvec_vector_read(out, 0, n, results.data));
    FREE_VECTORS(x, out);
}

static void repeats_its_bits(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 70001 : 500001;
    const items first = items_new(GPUVEC_F64, n);
    gpuvec_options *options = tap_options();
    double expected = 0;

    scan_inexact_values(ctx, first);
    for (size_t i = 0; i < n; i++)
        expected += 1.0 / (double)(i % 1009 + 3);
    CHECK_NEAR(item_get(first, n - 1).real, expected, 1e-11);
    for (int threads = 1; threads <= (tap_quick() ? 2 : 8); threads++) {
        const items again = items_new(GPUVEC_F64, n);
        gpuvec_context *other = NULL;

        gpuvec_options_set_threads(options, threads);
        CHECK_OK(NULL, gpuvec_context_new(options, &other));
        scan_inexact_values(other, again);
        CHECK(memcmp(first.data, again.data, n * sizeof(double)) == 0);
        gpuvec_context_free(other);
        items_free(again);
    }
    gpuvec_options_free(options);
    items_free(first);
}

static void outputs_convert(gpuvec_context *ctx)
{
    const gpuvec_vector *real = VECTOR_OF(ctx, GPUVEC_F32, float, 0.75F, 0.75F, 1000, -2000);
    const gpuvec_vector *large = VECTOR_OF(ctx, GPUVEC_U64, uint64_t, UINT64_C(1) << 63, 0);
    const gpuvec_vector *flags = VECTOR_OF(ctx, GPUVEC_BOOL, uint8_t, 2, 0, 255);
    gpuvec_vector *bytes = EMPTY(GPUVEC_I8), *wide = EMPTY(GPUVEC_F64), *places = INTS(9, 9, 9);
    gpuvec_vector *nonzero = EMPTY(GPUVEC_BOOL);

    CHECK_OK(ctx, gpuvec_scan(real, "sum", INCLUSIVE, bytes));
    CHECK_VALUES(bytes, int8_t, 0, 1, 127, -128);
    CHECK_OK(ctx, gpuvec_scan(large, "sum", INCLUSIVE, wide));
    CHECK_VALUES(wide, double, 0x1p63, 0x1p63);
    CHECK_OK(ctx, gpuvec_scan(flags, "sum", EXCLUSIVE, places));
    CHECK_VALUES(places, int32_t, 0, 1, 1);
    CHECK_OK(ctx, gpuvec_scan(INTS(256, -256), "sum", INCLUSIVE, nonzero));
    CHECK_VALUES(nonzero, uint8_t, 1, 0);
}

static void takes_strided_and_lazy_vectors(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(1, 9, 2, 9, 3, 9, 9);
    gpuvec_vector *out = EMPTY(GPUVEC_I32), *spread = INTS(7, 7, 7, 7, 7, 7, 7, 7);

    CHECK_OK(ctx, gpuvec_scan(kept_view(x, 0, 3, 2), "sum", INCLUSIVE, kept_view(spread, 1, 3, 3)));
    CHECK_VALUES(spread, int32_t, 7, 1, 7, 7, 3, 7, 7, 6);
    CHECK_OK(ctx,
             gpuvec_scan(KEPT_LAZY(ctx, "concat(out, x[::2])", out, x), "prod", EXCLUSIVE, out));
    CHECK_VALUES(out, int32_t, 1, 1, 2, 6);
}

static void output_may_overlap_input(gpuvec_context *ctx)
{
    const size_t n = 200000;
    const struct {
        size_t from, from_stride, to, to_stride;
    } ways[] = {{0, 1, 0, 1},     {0, 1, 1, 1}, {1, 1, 0, 1},
                {0, 1, n / 2, 1}, {0, 1, 0, 2}, {0, 2, 0, 1}};
    gpuvec_vector *all = tap_vector(ctx, GPUVEC_I32, 2 * n, NULL);
    const items expected = items_new(GPUVEC_I32, n);

    for (size_t i = 0; i < n; i++)
        item_set(expected, i, number_of(3 * (int64_t)i));
    for (size_t w = 0; w < sizeof ways / sizeof ways[0]; w++) {
        gpuvec_vector *out = kept_view(all, ways[w].to, n, ways[w].to_stride);

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "all = 3", all));
        CHECK_OK(ctx, gpuvec_scan(kept_view(all, ways[w].from, n, ways[w].from_stride), "sum",
                                  EXCLUSIVE, out));
        if (!CHECK_ITEMS(out, expected))
            tap_note("way %zu", w);
    }
    items_free(expected);
}

static void refuses_mistakes(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(1, 2, 3);
    gpuvec_vector *out = INTS(9, 9, 9);

    CHECK_FAILS(ctx, gpuvec_scan(NULL, "sum", INCLUSIVE, out), GPUVEC_ERROR_ARGUMENT, "values");
    CHECK_FAILS(ctx, gpuvec_scan(x, NULL, INCLUSIVE, out), GPUVEC_ERROR_ARGUMENT, "op");
    CHECK_FAILS(ctx, gpuvec_scan(x, "summ", INCLUSIVE, out), GPUVEC_ERROR_ARGUMENT, "summ");
    CHECK_FAILS(ctx, gpuvec_scan(x, "a + b", EXCLUSIVE, out), GPUVEC_ERROR_ARGUMENT, "exclusive");
    CHECK_FAILS(ctx, gpuvec_scan(x, "last", EXCLUSIVE, out), GPUVEC_ERROR_ARGUMENT, "exclusive");
    CHECK_FAILS(ctx, gpuvec_scan(x, "a + c", INCLUSIVE, out), GPUVEC_ERROR_FORMULA, "'c'");
    CHECK_FAILS(ctx, gpuvec_scan(x, "sum", (gpuvec_scan_kind)2, out), GPUVEC_ERROR_ARGUMENT,
                "kind");
    CHECK_FAILS(ctx, gpuvec_scan(x, "sum", INCLUSIVE, NULL), GPUVEC_ERROR_ARGUMENT, "out");
    CHECK_FAILS(ctx, gpuvec_scan(x, "sum", INCLUSIVE, KEPT_LAZY(ctx, "x", x)),
                GPUVEC_ERROR_ARGUMENT, "out");
    CHECK_FAILS(ctx, gpuvec_scan(INTS(1, 2), "sum", INCLUSIVE, out), GPUVEC_ERROR_LENGTH,
                "out has length 3, but values has length 2");
    CHECK_FAILS(ctx, gpuvec_scan(x, "sum", INCLUSIVE, kept_view(out, 0, 0, 1)), GPUVEC_ERROR_LENGTH,
                "3");
    CHECK_FAILS(ctx,
                gpuvec_scan(KEPT_LAZY(ctx, "iota(1 << 61)"), "sum", INCLUSIVE, EMPTY(GPUVEC_I8)),
                GPUVEC_ERROR_LIMIT, "values");
    CHECK_VALUES(out, int32_t, 9, 9, 9);
}

int main(void)
{
    static const tap_case cases[] = {
        {"every operator scans every type in 64 bits", every_operator_and_type, TAP_EVERYWHERE},
        {"bitwise operators, first, last and an expression scan every type",
         other_operators_of_every_type, TAP_EVERYWHERE},
        {"an expression's operands keep their order", operands_keep_their_order, TAP_EVERYWHERE},
        {"an expression is computed in the values' type", expressions_keep_the_values_type,
         TAP_EVERYWHERE},
        {"sums have the bits of cumsum, and exclusive ones are moved by a place",
         has_the_bits_of_cumsum, TAP_EVERYWHERE},
        {"a zero after 65,536 tenths leaves the sum as it was", adding_zero_changes_nothing,
         TAP_EVERYWHERE},
        {"sums agree with a loop at every length", every_length, TAP_EVERYWHERE},
        {"min and max propagate NaN, and put -0 below +0", extremes_of_floats, TAP_EVERYWHERE},
        {"a float scan has the same bits on every run and thread count", repeats_its_bits,
         TAP_EVERYWHERE},
        {"results convert to the output's type", outputs_convert, TAP_EVERYWHERE},
        {"vectors may be strided or lazy", takes_strided_and_lazy_vectors, TAP_EVERYWHERE},
        {"the output may overlap the input", output_may_overlap_input, TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", refuses_mistakes, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
