/* SPDX-License-Identifier: MIT */
/* sort and argsort of whole vectors. */
#include "algorithms/modelled.h"

#define FORMULA GPUVEC_ERROR_FORMULA
#define BOTH "y = sort(x); p = argsort(x)"
#define BOTH_DOWN "y = sort(x, descending=true); p = argsort(x, descending=true)"

static void known_orders(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 nan 0 -inf -0 1 -nan 0 inf; y: f32; p: i64", BOTH,
         "y: -inf 0 -0 0 1 inf nan nan; p: 2 1 3 6 4 7 0 5"},
        {"x: f64 nan 0 -inf -0 1 -nan 0 inf; y: f64; p: i64", BOTH_DOWN,
         "y: inf 1 0 -0 0 -inf nan nan; p: 7 4 1 3 6 2 0 5"},
        {"x: i32 3 1 3 -2 1; y: i32; p: i64", BOTH, "y: -2 1 1 3 3; p: 3 1 4 0 2"},
        {"x: i32 3 1 3 -2 1; y: i32; p: i64", BOTH_DOWN, "y: 3 3 1 1 -2; p: 0 2 1 4 3"},
        {"x: i8 127 -128 0; y: i8; p: i64", BOTH_DOWN, "y: 127 0 -128; p: 0 2 1"},
        {"x: u64 18446744073709551615 0 9223372036854775808; y: u64; p: i64", BOTH,
         "y: 0 9223372036854775808 18446744073709551615; p: 1 2 0"},
        {"x: bool 255 0 1 2 0; y: i32; p: i64", BOTH, "y: 0 0 1 1 1; p: 1 4 0 2 3"},
        {"x: f32; y: f32; p: i64", BOTH, ""},
        {"x: i32 1 2; d: number i32 7; y: i32",
         "y = concat(sort(x, descending=d), sort(x, descending=d - 7))", "y: 2 1 1 2"},
        {"x: i32 4 5; y: i32", "y = concat(sort(sum(x)), argsort(x[1]), sort(3))", "y: 9 0 3"},
        {"x: u32 4294967295 1; y: i64", "y = sort(x) + 1", "y: 2 0"},
        {"x: i32 2 1; f: f32 0.1; y: f64", "y = sort(cumsum(x)) * f - f * f32(cumsum(x))",
         "y: 0 0"},
        {"x: i32 2 1; y: i64", "y = argsort(x) << 40", "y: 1099511627776 0"},
        {"sort: i32 2 1; descending: number bool 1; y: i32",
         "y = sort(sort + sort[::-1] * 2, descending=descending)", "y: 5 4"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void in_larger_formulas(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"key: i32 2 0 1 0; x: f32 1 2 3 4", "let p = argsort(key); key = key[p]; x = x[p]",
         "key: 0 0 1 2; x: 2 4 3 1"},
        {"x: i32 3 1 2", "x = sort(x)", "x: 1 2 3"},
        {"x: i32 3 1 2", "x = argsort(x)", "x: 1 2 0"},
        {"x: i32 4 3 2 1", "x[1:] = sort(x[:-1])", "x: 4 2 3 4"},
        {"x: i32 9 0 8 0 7; v: view x 0 3 2", "v = sort(v)", "x: 7 0 8 0 9"},
        {"x: i32 30 10 20; y: i32 0 0 0", "y[argsort(x)] = iota(3)", "y: 2 0 1"},
        {"x: i32 30 10 20; y: i32", "y = argsort(argsort(x))", "y: 2 0 1"},
        {"x: i32 3 1; z: lazy sort(concat(x, 2)); y: i32", "y = z * z[::-1]", "y: 3 4 3"},
        {"x: i32 3 1 2; y: i32", "let s = sort(x); x = 0; y = s", "x: 0 0 0; y: 1 2 3"},
        {"x: i32 3 1 2; y: i32 0 0 0", "if (x > 1) y = sort(x)", "y: 1 0 3"},
        {"x: i32 3 1 2", "repeat (9) while (min(x) < 4) { x = sort(x); x[0] += 2 }", "x: 5 4 5"},
        {"x: i32 6 5 4 3; y: i32", "y = sort(flat(transpose(matrix(x, 2)))[1:])", "y: 3 4 5"},
        {"x: i32 3 1 2; i: i32 0 7; y: i32 5 5", "if (sum(x) < 0) y = sort(x[i])", ""},
    };
    static const answer faults[] = {
        {"x: i32 3 -1 2; i: i32 0 7 1; y: i32", "y = sort(x[i])", "y: -1 0 3"},
    };

    CHECK_ANSWERS(ctx, rows);
    CHECK_FAULTS(ctx, faults, "index 7");
}

static void check_sort(gpuvec_context *ctx, gpuvec_type type, size_t n, key_kind kind, bool down)
{
    uint64_t seed = n + kind;
    scenario *scene =
        modelled("y = sort(x, descending=d); p = argsort(x, descending=d)",
                 "x: i8; y: %s; p: i64; d: number bool %d", gpuvec_type_name(type), down);

    modelled_fill(scene, "x", items_to_order(type, n, kind, &seed));
    CHECK_MODELLED(ctx, scene);
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        for (key_kind kind = 0; kind < (tap_quick() ? KEYS_EQUAL : KEY_KINDS); kind++) {
            check_sort(ctx, type, tap_quick() ? 301 : 9001, kind, false);
            check_sort(ctx, type, tap_quick() ? 9001 : 1001, kind, true);
        }
    } while (next_type(&type));
}

static void every_length(gpuvec_context *ctx)
{
    for (size_t step = 0, n; next_length(&step, &n);)
        check_sort(ctx, GPUVEC_F32, n, step % 4 ? KEYS_ANY : KEYS_FEW, step % 5 == 0);
    for (size_t n = 8191; n <= 8193; n++)
        check_sort(ctx, GPUVEC_I16, n, KEYS_ANY, false);
    if (!tap_quick())
        check_sort(ctx, GPUVEC_F32, 300001, KEYS_ANY, false);
}

static void long_lazy_and_overlapping(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 9001 : 70001;
    uint64_t seed = 1;
    scenario *scene = modelled("x[1:len(z) + 1] = sort(z); v = argsort(v)",
                               "x: i64; v: view x 1 %zu 2; z: lazy v %% 1000 - v[::-1] %% 7", n);

    modelled_fill(scene, "x", items_to_order(GPUVEC_I64, 2 * n, KEYS_ANY, &seed));
    CHECK_MODELLED(ctx, scene);
}

static void mistakes(gpuvec_context *ctx)
{
#define XY "x: i32 4 3 2 1; y: i32 0 0 0 0"
    static const mistake rows[] = {
        {XY, "y = sort(matrix(x, 2))", FORMULA, "matrix"},
        {XY, "y = argsort(array(x, 1, 2, 2))", FORMULA, "1:"},
        {XY, "y = sort(x, true)", FORMULA, "sort"},
        {XY, "y = sort(x, descending=any(x))", FORMULA, "host"},
        {XY, "y = sort(x, descending=x)", FORMULA, "1:"},
        {XY, "y = sort(x, descending=0.5)", FORMULA, "1:"},
        {XY, "y = sort(x, descending=1, descending=1)", FORMULA, "descending"},
        {XY, "y = sort(x, fill=1)", FORMULA, "fill"},
        {XY, "y = cumsum(x, descending=true)", FORMULA, "descending"},
        {XY, "sort(y) = x", FORMULA, "1:1: "},
        {XY, "x = 0; y = sort(x[1:])", GPUVEC_ERROR_LENGTH, "3"},
        {XY, "x = 0; y = sort(x)[4]", GPUVEC_ERROR_INDEX, "index 4"},
        {XY, "x = 0; y = sum(sort(iota(1 << 32)))", GPUVEC_ERROR_LIMIT, "sort"},
        {XY, "x = 0; y = argsort(iota(1 << 40))[:4]", GPUVEC_ERROR_LIMIT, "sort"},
    };

    CHECK_MISTAKES(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"ties keep their order, zeros their sign, and NaN comes last", known_orders,
         TAP_EVERYWHERE},
        {"a sort may be in place, lazy, masked or in a loop", in_larger_formulas, TAP_EVERYWHERE},
        {"every type sorts both ways, whatever its keys are like", every_type, TAP_EVERYWHERE},
        {"every length sorts", every_length, TAP_EVERYWHERE},
        {"long input may be lazy or strided, and overlap the target", long_lazy_and_overlapping,
         TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", mistakes, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}
