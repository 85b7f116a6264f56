/* SPDX-License-Identifier: MIT */
/* cumsum, cumprod, cummin and cummax. */
#include "algorithms/modelled.h"

#define FORMULA GPUVEC_ERROR_FORMULA

static void known_answers(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: i32 1 2 3 4 5 6; y: i32", "y = cumsum(matrix(x, 3), axis=0)", "y: 1 2 3 5 7 9"},
        {"x: i32 1 2 3 4 5 6; y: i32", "y = cumsum(matrix(x, 3), axis=-1)", "y: 1 3 6 4 9 15"},
        {"x: i32 2 -1 3; y: i32", "y = concat(cumsum(x), cumprod(x), cummin(x), cummax(x, axis=0))",
         "y: 2 1 4 2 -2 -6 2 -1 -1 2 2 3"},
        {"x: i32 2147483647 2147483647; y: i64", "y = cumsum(x)", "y: 2147483647 4294967294"},
        {"x: u8 255 255 255; y: i64", "y = cumprod(x)", "y: 255 65025 16581375"},
        {"x: bool 2 0 255; y: i32", "y = cumsum(x)", "y: 1 1 2"},
        {"x: u64 9223372036854775808 1; y: f64", "y = cummax(x)", "y: 0x1p63 0x1p63"},
        {"x: f32 16777216 1 1; y: f64", "y = cumsum(x)", "y: 16777216 16777217 16777218"},
        {"x: f32 2 nan 1 3; y: f32", "y = concat(cummin(x), cummax(x))",
         "y: 2 nan nan nan 2 nan nan nan"},
        {"x: f64 0 -0 0; y: f64", "y = concat(cummin(x), cummax(-x))", "y: 0 -0 -0 -0 0 0"},
        {"x: f64 -0 -0 0; y: f64", "y = cumsum(x)", "y: -0 -0 0"},
        {"x: f32 16777216 1; y: f64", "y = cumsum(x) + 0 * x", "y: 16777216 16777216"},
        {"x: i32 1073741824 1073741824; y: bool", "y = x < cumsum(x)", "y: 0 1"},
        {"x: f32; y: f32", "y = cumsum(x)", ""},
        {"x: i32; y: i32", "y = cummax(array(x, 3, 0), axis=0)", ""},
        /* From the left, each 1 would be lost. The second eight are summed first. */
        {"x: f64 0x1p53 0 0 0 0 0 0 0 1 1 1 1; y: f64", "y = cumsum(x)[7:] - 0x1p53",
         "y: 0 0 2 4 4"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void in_larger_formulas(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"n: i32 2 0 3; y: i32", "y = segment(concat(0, cumsum(n)), 5)", "y: 0 0 2 2 2"},
        {"x: i32 1 2 3", "x = cumsum(x)", "x: 1 3 6"},
        {"x: i32 1 2 3", "x = cumsum(x[::-1])", "x: 3 5 6"},
        {"x: i32 1 2 3", "x[::-1] = cumsum(x[::-1])", "x: 6 5 3"},
        {"x: i32 1 2 3", "x += cumsum(cumsum(x))", "x: 2 6 13"},
        {"x: i32 1 2 3; y: i32", "y = shift(cumsum(x), 1)", "y: 0 1 3"},
        {"x: i32 1 2 3; r: result i32 0", "r = cumprod(x + 1)[-1]", "r: 24"},
        {"x: i32 1 2 3; y: i32 9 9 9", "if (x != 2) y = cumsum(x)", "y: 1 9 6"},
        {"x: i32 1 2 3; z: lazy cumsum(x); y: i32", "y = z[x - 1] * z", "y: 1 9 36"},
        {"x: i32 1 0 0", "repeat (9) while (x[-1] < 6) { x = cumsum(x) }", "x: 1 3 6"},
        {"x: i32 1 2; y: i32", "y = cumsum(x + 0 * column(x), axis=0)", "y: 1 2 2 4"},
        {"x: i32 1 2 3 4", "let M = matrix(x, 2); M = cumsum(cumsum(M, axis=0), axis=1)",
         "x: 1 3 4 10"},
        {"x: i32 3 1 2; i: i32 0 7; y: i32 5 5", "if (sum(x) < 0) y = cumsum(x[i])", ""},
    };
    static const answer faults[] = {
        {"x: i32 3 1 2; i: i32 0 7 1; y: i32", "y = cumsum(x[i])", "y: 3 3 4"},
    };

    CHECK_ANSWERS(ctx, rows);
    CHECK_FAULTS(ctx, faults, "index 7");
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;
    uint64_t seed = 1;

    do {
        const char *wide = type_is_float(type) ? "f64" : "i64";
        scenario *scene =
            modelled("s = cumsum(x); p = cumprod(f); l = cummin(x); h = cummax(x)",
                     "x: i8; f: i8; s: %s; p: %s; l: %s; h: %s", wide, wide, wide, wide);

        modelled_fill(scene, "x", items_random(type, 17001, "sum", &seed));
        modelled_fill(scene, "f", items_random(type, 17001, "prod", &seed));
        CHECK_MODELLED(ctx, scene);
    } while (next_type(&type));
}

static void check_order(gpuvec_context *ctx, const char *text, size_t n)
{
    uint64_t seed = n;
    scenario *scene = modelled(text, "x: f64; y: f64");

    modelled_fill(scene, "x", items_inexact(n, &seed));
    CHECK_MODELLED(ctx, scene);
}

static void floats_have_the_documented_order(gpuvec_context *ctx)
{
    static const size_t groups[] = {8, 256, 8192, 262144};

    for (size_t i = 0; i < sizeof groups / sizeof groups[0]; i++) {
        for (size_t n = groups[i] + (tap_quick() ? 9 : 0); n <= groups[i] + 9; n += 9)
            check_order(ctx, "y = cumsum(x)", n);
        if (!tap_quick() || groups[i] <= 8192)
            check_order(ctx, "y = cumsum(x)", 3 * groups[i] + groups[i] / 2 - 1);
    }
    check_order(ctx, "y = cumprod(x)", tap_quick() ? 20001 : 300001);
    check_order(ctx, "x[1:] = cumsum(concat(x[:9000:3], x[3001:] * 0.3)); y = x", 20001);
}

static void check_axis(gpuvec_context *ctx, const size_t extents[3], int axis)
{
    uint64_t seed = extents[1];
    scenario *scene = modelled("y = cumsum(array(x, a, b, c), axis=k)",
                               "x: f64; y: f64; a: number i64 %zu; b: number i64 %zu;"
                               "c: number i64 %zu; k: number i32 %d",
                               extents[0], extents[1], extents[2], axis);

    modelled_fill(scene, "x", items_inexact(extents[0] * extents[1] * extents[2], &seed));
    CHECK_MODELLED(ctx, scene);
}

static void rows_start_anywhere_in_a_group(gpuvec_context *ctx)
{
    static const size_t shapes[][3] = {{3, 9001, 2}, {70, 37, 5},  {2, 3, 8192},   {9, 8, 256},
                                       {1, 300, 1},  {4099, 1, 7}, {3, 2, 100003}, {1, 2, 300001}};
    const size_t count = tap_compiles() ? 2 : tap_quick() ? 6 : sizeof shapes / sizeof shapes[0];

    for (size_t i = 0; i < count; i++)
        for (int axis = i < 6 ? 0 : 2; axis < 3; axis++)
            check_axis(ctx, shapes[i], axis);
}

static void a_running_sum_never_falls(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 70001 : 1000001;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F64, n, NULL), *y = EMPTY(GPUVEC_F64);

    /* A zero after each group shows a prefix that was rounded another way than its last sum. */
    for (size_t period = 8; period <= 65536; period *= 2) {
        int64_t falls = -1, moves = -1;

        CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                                  "x = iota(n) % period ? 0.1 : 0.0; y = cumsum(x);"
                                  "falls = count(y[1:] < y[:-1]);"
                                  "moves = count(y[1:] != y[:-1] && x[1:] == 0)",
                                  x, y, n, period, &falls, &moves));
        if (!CHECK_INT(falls, 0) || !CHECK_INT(moves, 0))
            tap_note("with a zero every %zu", period);
    }
}

static void mistakes(gpuvec_context *ctx)
{
#define XY "x: i32 4 3 2 1; y: i32 0 0 0 0"
    static const mistake rows[] = {
        {XY, "y = cumsum(matrix(x, 2))", FORMULA, "axis"},
        {XY, "y = cummin(sum(x))", FORMULA, "scalar"},
        {XY, "y = cumprod(2)", FORMULA, "scalar"},
        {XY, "y = cumsum(x, 0)", FORMULA, "cumsum"},
        {XY, "y = cumsum(x, axis=sum(x))", FORMULA, "host"},
        {XY, "y = cummax(x, axis=1)", GPUVEC_ERROR_LENGTH, "axis"},
        {XY, "y = cumsum(matrix(x, 2), axis=-3)", GPUVEC_ERROR_LENGTH, "axis"},
        {XY, "cumsum(y) = x", FORMULA, "1:1: "},
        {XY, "x = 0; y = cumsum(x[1:])", GPUVEC_ERROR_LENGTH, "3"},
    };

    CHECK_MISTAKES(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"scans are inclusive, and typed as reductions are", known_answers, TAP_EVERYWHERE},
        {"a scan may be in place, lazy, masked or in a loop", in_larger_formulas, TAP_EVERYWHERE},
        {"every type scans with every operator", every_type, TAP_EVERYWHERE},
        {"floats have the documented order at every level", floats_have_the_documented_order,
         TAP_EVERYWHERE},
        {"along any axis, rows start anywhere in a group", rows_start_anywhere_in_a_group,
         TAP_EVERYWHERE},
        {"a running sum of non-negative numbers never falls", a_running_sum_never_falls,
         TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", mistakes, TAP_CPU},
    };

    return TAP_RUN(cases);
}
