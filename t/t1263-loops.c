/* SPDX-License-Identifier: MIT */
/* What repeat and while compute. */
#include <stdlib.h>
#include <string.h>

#include "answers.h"
#include "tap.h"

#define XY "x: i32 1 2 3; y: i32 0 0 0"
#define NONE XY "; n: number i32 0"
#define FORMULA GPUVEC_ERROR_FORMULA

static void rounds_follow_one_another(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {XY, "repeat (3) { y += x; x *= 2 }", "x: 8 16 24; y: 7 14 21"},
        {XY, "repeat (2) { x = roll(x, 1) } y = x", "x: 2 3 1; y: 2 3 1"},
        {XY, "repeat (len(x)) { y += sum(x); x += 1 }", "x: 4 5 6; y: 27 27 27"},
        {XY, "repeat (2) { repeat (3) { y += x } x += 1 }", "x: 3 4 5; y: 9 15 21"},
        {XY, "var k = 0; repeat (3) { y[k] = x[2 - k]; k += 1 }", "y: 3 2 1"},
        {XY, "var last = 0; repeat (3) { y += last; last = x }", "y: 2 4 6"},
        {XY, "repeat (2) { var t = x; t += 1; y += t }", "y: 4 6 8"},
        {XY, "if (x > 1) { repeat (2) { y += x; x = 0 } }", "x: 1 0 0; y: 0 2 3"},
        {XY, "repeat (3) { if (x & 1) { x += 3 } else { x /= 2 } }", "x: 1 2 6"},
        {XY, "repeat (2) {} y = x", "y: 1 2 3"},
        {"repeat: i32 1; while: number i32 2",
         "repeat (while) while (while) { repeat *= 3 } repeat += 1", "repeat: 10"},
        {XY, "def repeat(a) = a[1:]; repeat(y) = repeat(x)", "y: 0 2 3"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void values_cross_the_edges_of_a_loop(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {XY, "let t = x; repeat (2) { y += t; x += 10 }", "x: 21 22 23; y: 2 4 6"},
        {XY, "y = sum(x); repeat (2) { y += sum(x); x += 1 }", "x: 3 4 5; y: 21 21 21"},
        {XY, "let s = sum(x); repeat (3) { y += s; x = roll(x, 1); x -= min(x); x /= max(x) }",
         "x: 0 0 1; y: 18 18 18"},
        {NONE, "repeat (n) { y += sum(x * x) } y += sum(x * x)", "y: 14 14 14"},
        {NONE, "var t = x; repeat (n) { t = 0 } y = t", "y: 1 2 3"},
        {XY, "let M = x[1:]; repeat (2) { M += M[0] } y[1:] = M", "x: 1 8 9; y: 0 8 9"},
        {NONE, "let M = x[1:]; repeat (n) { M += 1 } let t = M; y[1:] = t", "y: 0 2 3"},
        {XY "; z: lazy 2 * x", "y = z; repeat (2) { x = z }", "x: 4 8 12; y: 2 4 6"},
        {XY "; r: result i32 5", "repeat (3) { y += r; r += x[0] } x = r",
         "x: 8 8 8; y: 18 18 18; r: 8"},
        {XY "; r: result i32 2", "repeat (r) { let old = r; r *= 3; y += old }", "y: 8 8 8; r: 18"},
        {NONE "; r: result f32 1.5", "repeat (n) { r = sum(x + y) }", ""},
        {XY "; r: result i64 0", "r = sum(x); repeat (2) { y += 1 }", "y: 2 2 2; r: 6"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void a_while_is_tested_before_each_round(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {XY, "repeat (100) while (sum(x) < 40) { x *= 2; y += 1 }", "x: 8 16 24; y: 3 3 3"},
        {XY, "repeat (2) while (sum(x) < 40) { x *= 2; y += 1 }", "x: 4 8 12; y: 2 2 2"},
        {XY, "repeat (100) while (x[0] > 1) { y = 1 }", ""},
        {XY, "repeat (100) while (x < 9) { x *= 2; y += 1 }", "x: 16 16 12; y: 4 3 2"},
        {XY, "var k = 0; repeat (100) while (k < x) { k += 1 } y = k", "y: 1 2 3"},
        {XY, "repeat (4) while (x != max(x)) { x += 2; y += 1 }", "x: 5 4 3; y: 2 1 0"},
        {XY, "if (x > 1) { repeat (9) while (y < 5) { y += x } }", "y: 0 6 6"},
        {XY,
         "repeat (9) while (x > 0) { var k = 0; repeat (9) while (k < x) { k += 1; y += 1 } x -= 1 "
         "}",
         "x: 0 0 0; y: 1 3 6"},
        {XY, "repeat (3) { repeat (9) while (sum(y) < sum(x)) { y += 1 } x += 1 }",
         "x: 4 5 6; y: 4 4 4"},
        {XY "; r: result i32 0", "repeat (1000) while (r < 45) { r += 1; y += x }",
         "y: 45 90 135; r: 45"},
        {"x: i32; y: i32 0", "repeat (1 << 40) while (x > 0) { x += 1 } y = 1", "y: 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void only_rounds_that_run_can_fail(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {XY, "var k = 0; repeat (50) while (k < 3) { let t = x[k]; y[k] = t; k += 1 }", "y: 1 2 3"},
        {XY, "var k = 0; repeat (3) while (x[k] > 0) { k += 1 } y = k", "y: 3 3 3"},
        {NONE, "repeat (n) while (x[x] > 0) { y = x[x] }", ""},
        {XY, "repeat (9) while (x < 3) { y += y[x]; x += 1 }", "x: 3 3 3"},
    };
    static const answer faults[] = {
        {XY, "var k = 0; repeat (40) while (k < 20) { y += 1 + x[k % 4]; k += 1 }", "y: 50 50 50"},
        {XY, "var k = 0; repeat (4) while (x[k] > 0) { k += 1 } y = k", "y: 3 3 3"},
        {NONE, "let t = x[x]; repeat (n) { y = t }", ""},
    };

    CHECK_ANSWERS(ctx, rows);
    CHECK_FAULTS(ctx, faults, "index 3 is out of range for length 3, in 'x'");
}

static void mistakes_are_named(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "y = 1; repeat (x[0]) { y = 2 }", FORMULA, "count is not known on the host"},
        {XY, "y = x; repeat (1.5) { y = 2 }", FORMULA, "count must be an integer, not f64"},
        {XY, "y = x; repeat (-1) { y = 2 }", FORMULA, "count is -1, but must be at least 0"},
        {XY, "repeat (2) y = x", FORMULA, "expected '{'"},
        {XY, "repeat (2) while x { y = x }", FORMULA, "expected '('"},
        {XY, "if (x) repeat (2) { y = x }", FORMULA, "only an assignment follows an if"},
        {XY, "repeat (2) { y = x; break }", FORMULA, "a loop stops by its test"},
        {XY, "repeat (0) { y = x[1:] }", GPUVEC_ERROR_LENGTH, "unequal lengths"},
        {"x: i32 1 2; y: i32", "repeat (2) { y = x }", GPUVEC_ERROR_LENGTH, "unequal lengths"},
        {XY, "let t = x; repeat (2) { t += y }", FORMULA, "'t' is a temporary"},
        {XY, "let M = x[:]; repeat (2) { M += 1; x *= y }", FORMULA, "move the let into the loop"},
        {XY, "let M = x[:]; x = y; repeat (2) { M += 1 }", FORMULA, "move the let into the loop"},
    };

    CHECK_MISTAKES(ctx, rows);
}

static void a_known_plan_refuses_a_negative_count(gpuvec_context *ctx)
{
    const char *const text = "x += 1; repeat (n) { x *= 2 }";
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 0, 1);
    int n = 3;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x, n));
    n = -2;
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, x, n), FORMULA, "1:17: repeat's count is -2");
    CHECK_VALUES(x, int32_t, 8, 16);
}

#define START "x = 0; r = 1 + iota(len(r)) % 7; p = r;"
#define ROUND                                                                                      \
    "let q = segsum(value * p[col], offsets); let alpha = rr / dot(p, q);"                         \
    "x += alpha * p; r -= alpha * q; let next = sqnorm(r); p = r + next / rr * p; rr = next"

static void conjugate_gradients_give_a_host_loops_bits(gpuvec_context *ctx)
{
    enum {
        N = 3001,
        ITEMS = 3 * N
    };
    const int most = 500;
    const double goal = 1e-9;
    gpuvec_vector *value = tap_vector(ctx, GPUVEC_F32, ITEMS, NULL);
    gpuvec_vector *col = tap_vector(ctx, GPUVEC_I32, ITEMS, NULL);
    gpuvec_vector *offsets = tap_vector(ctx, GPUVEC_I32, N + 1, NULL);
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, N, NULL);
    gpuvec_vector *r = tap_vector(ctx, GPUVEC_F32, N, NULL);
    gpuvec_vector *p = tap_vector(ctx, GPUVEC_F32, N, NULL);
    float *want = tap_allocate(N, sizeof *want);
    double rr = 0, left = 0;
    int host_rounds = 0, rounds = 0;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let k = iota(len(col)); let n = len(offsets) - 1;"
                              "col = (k / 3 + k % 3 + n - 1) % n; offsets = 3 * iota(n + 1);"
                              "value = k % 3 == 1 ? 2.3 + k % 5 / 10.0 : -1",
                              value, col, offsets));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, START "rr = sqnorm(r)", x, r, p, &rr));
    for (; host_rounds < most && rr > goal; host_rounds++)
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, ROUND, value, col, offsets, x, r, p, &rr));
    CHECK_OK(ctx, gpuvec_vector_read(x, 0, N, want));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              START "var rr = sqnorm(r); repeat (most) while (rr > goal) {" ROUND
                                    "; rounds += 1 } left = rr",
                              value, col, offsets, x, r, p, most, goal, &left, &rounds));
    CHECK(host_rounds > 12 && host_rounds < most);
    CHECK_INT(rounds, host_rounds);
    CHECK_REAL(left, rr);
    CHECK_VECTOR(x, want, N);
    free(want);
}

static void each_point_of_mandelbrots_set_stops_by_itself(gpuvec_context *ctx)
{
    enum {
        SIDE = 48,
        POINTS = SIDE * SIDE,
        MOST = 40
    };
    const int side = SIDE, most = MOST;
    gpuvec_vector *steps = tap_vector(ctx, GPUVEC_I32, POINTS, NULL);
    int32_t want[POINTS] = {0};

    for (int i = 0; i < POINTS; i++) {
        const int row = i / SIDE;
        const double a = i % SIDE / 16.0 - 2, b = row / 16.0 - 1.5;

        for (double u = 0, v = 0; want[i] < MOST && u * u + v * v <= 4; want[i]++) {
            const double next = u * u - v * v + a;

            v = 2 * u * v + b;
            u = next;
        }
    }
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "def square(t) = t * t; let a = iota(side) / 16.0 - 2;"
                              "let b = column(iota(side) / 16.0 - 1.5);"
                              "var u = 0.0; var v = 0.0; var k = 0;"
                              "repeat (most) while (square(u) + square(v) <= 4) {"
                              "    let next = square(u) - square(v) + a;"
                              "    v = 2 * u * v + b; u = next; k += 1"
                              "} steps = k",
                              steps, side, most));
    CHECK_VECTOR(steps, want, POINTS);
}

/* The first segment grows until spans cut it, and pushes the others along. */
static void offsets_may_change_between_rounds(gpuvec_context *ctx)
{
    enum {
        SEGMENTS = 400,
        STEP = 150,
        ROUNDS = 6
    };
    const int64_t step = STEP, rounds = ROUNDS;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_I64, 2 * SEGMENTS + STEP * ROUNDS, NULL);
    gpuvec_vector *at = tap_vector(ctx, GPUVEC_I32, SEGMENTS + 1, NULL);
    gpuvec_vector *total = tap_vector(ctx, GPUVEC_I64, SEGMENTS, NULL);
    int64_t want[SEGMENTS] = {0};

    for (int64_t moved = 0; moved < rounds * step; moved += step)
        for (int64_t item = 0; item < moved + INT64_C(2) * SEGMENTS; item++)
            want[item < moved ? 0 : (item - moved) / 2] += item;
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "x = index(x); at = 2 * index(at);"
                              "repeat (rounds) { total += segsum(x, at); at[1:] += step }",
                              x, at, total, rounds, step));
    CHECK_VECTOR(total, want, SEGMENTS);
}

int main(void)
{
    static const tap_case cases[] = {
        {"rounds follow one another", rounds_follow_one_another, TAP_EVERYWHERE},
        {"values cross the edges of a loop", values_cross_the_edges_of_a_loop, TAP_EVERYWHERE},
        {"a while is tested before each round", a_while_is_tested_before_each_round,
         TAP_EVERYWHERE},
        {"only rounds that run can fail", only_rounds_that_run_can_fail, TAP_EVERYWHERE},
        {"mistakes in loops are named", mistakes_are_named, TAP_CPU},
        {"a known plan refuses a negative count", a_known_plan_refuses_a_negative_count,
         TAP_BACKENDS},
        {"conjugate gradients give a host loop's bits", conjugate_gradients_give_a_host_loops_bits,
         TAP_EVERYWHERE},
        {"offsets may change between rounds", offsets_may_change_between_rounds, TAP_EVERYWHERE},
        {"each point of Mandelbrot's set stops by itself",
         each_point_of_mandelbrots_set_stops_by_itself, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
