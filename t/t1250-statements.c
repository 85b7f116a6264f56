/* SPDX-License-Identifier: MIT */
/* The order of statements, lets, masks, results, growth and lazy vectors. */
#include "answers.h"
#include "tap.h"

static void statements_run_in_order(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: i32 1 2; y: i32 5 6", "let t = x; x = y; y = t", "x: 5 6; y: 1 2"},
        {"x: i32 1 2 3", "x += 1; x[0] = sum(x); x *= x[0]", "x: 81 27 36"},
        {"x: f64 3 4; r: result f64 0", "r = norm(x); x /= r; r += sum(x * 5)",
         "x: 0.6 0.8; r: 12"},
        {"x: f64 2.75; c: i8 0; y: f64 0", "c = x; y = c", "c: 2; y: 2"},
        {"x: i32 1 2 3; y: i32 0 0; z: i32 0", "x *= 2; y = x[1:]; z = y[1]; x[:2] += y",
         "x: 6 10 6; y: 4 6; z: 6"},
        {"x: i32 1 2 3; y: i32 0 0 0", "y = x[2 - iota(3)]; x = 0", "x: 0 0 0; y: 3 2 1"},
        {"x: i32 1 2 3; y: i32 0 0 0", "let t = x[2 - iota(3)]; x += 10; y = t + x",
         "x: 11 12 13; y: 14 14 14"},
        {"x: i32 1 2; v: view x 0 2 1; y: i32", "x += 1; y = v; v += 1", "x: 3 4; y: 2 3"},
        {"x: f32 -1 2 nan", "if (x < 0) x = 0", "x: 0 2 nan"},
        {"x: i32 1 2 3 4", "if (x > 1) if (x < 4) x *= 10; if (0) x = 0", "x: 1 20 30 4"},
        {"x: i32 1 2; s: f64 0", "s = sum(x); if (s > 2) x += s", "x: 4 5; s: 3"},
        {"x: i32 13", "x %= 8; x <<= 3; x |= 3; x ^= 1; x &= 30; x >>= 1; x -= 1; x /= 2", "x: 2"},
        {"x: i32 3", "x *= 0.5", "x: 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void results_reach_the_host(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 16777216 1; d: result f64 0; f: result f32 0", "d = sum(x); f = sum(x)",
         "d: 16777217; f: 16777216"},
        {"x: f64 300.5; a: result i8 0; b: result u16 0; c: result bool 0", "a = x; b = x; c = x",
         "a: 127; b: 300; c: 1"},
        {"x: i32 1 2; r: result i64 10", "x += r; r += sum(x); x += r", "x: 44 45; r: 33"},
        {"x: i32 1 2; r: result i64 10", "if (any(x > 5)) r = 0", ""},
        {"x: i32 1 2; r: result i64 10", "if (all(x < 5)) r = x[1]", "r: 2"},
        {"x: f64 2.5; r: result i32 0", "r = x; x = r", "x: 2; r: 2"},
        {"x: f32 1; w: f64 0x1p-30; r: result f64 0; y: f64", "r = w; y = x + r",
         "r: 0x1p-30; y: 1"},
        {"r: result f64 0", "r = 1 + 2 * 3", "r: 7"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void empty_outputs_grow(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: i32 1 2; y: f32; z: i64", "y = x; z = concat(y, len(y))", "y: 1 2; z: 1 2 2"},
        {"x: i32 1 2; y: f32", "y = sum(x)", "y: 3"},
        {"y: f32", "y = 0", ""},
        {"x: i32 1; y: f32", "y += x", ""},
        {"x: i32 7; y: f32; n: result i32 9", "n = len(y); y = x; y += 1", "y: 8; n: 0"},
        {"x: i32 1 2; v: view x 0 0 1", "v = sum(x)", ""},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void lazy_vectors_are_read_where_they_stand(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: i32 1 2; z: lazy x * 10; y: i32", "y = z; x += z; y += z", "x: 11 22; y: 120 240"},
        {"x: i32 1 2 3; z: lazy x[2 - iota(3)]", "x = z", "x: 3 2 1"},
        {"x: f64 1 3; m: lazy x - sum(x) / len(x); s: lazy sqnorm(m); y: f64", "y = m * s",
         "y: -2 2"},
        {"x: f32 1; t: lazy 0x1p-30; y: f64", "y = x + t", "y: 0x1.00000004p0"},
        {"z: lazy iota(5) * 2; y: i32", "y = concat(z[3:], z[z[1]], len(z))", "y: 6 8 4 5"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void a_lazy_vector_captures_numbers_and_follows_vectors(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 1, 2);
    gpuvec_vector *other = VECTOR_OF(ctx, GPUVEC_F32, float, 7, 8);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, 2, NULL);
    gpuvec_vector *scaled[2];
    float one;

    for (int k = 2; k <= 3; k++) {
        CHECK_OK(ctx, GPUVEC_LAZY(ctx, &scaled[k - 2], "k * x", k, x));
        tap_keep(scaled[k - 2]);
    }
    CHECK_VALUES(scaled[0], float, 2, 4);
    CHECK_VALUES(scaled[1], float, 3, 6);
    CHECK_OK(ctx, gpuvec_vector_set(x, 0, &(const float){5}));
    CHECK_OK(ctx, gpuvec_vector_get(scaled[0], 0, &one));
    CHECK_REAL(one, 10);
    CHECK_OK(ctx, gpuvec_vector_swap(x, other));
    CHECK_OK(ctx, gpuvec_vector_copy(y, scaled[1]));
    CHECK_VALUES(y, float, 21, 24);
    CHECK_OK(ctx, gpuvec_vector_resize(x, 3));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "y = stale", y, GPUVEC_AS("stale", scaled[0])),
                GPUVEC_ERROR_OUTDATED, "stale");
}

int main(void)
{
    static const tap_case cases[] = {
        {"statements act as if run one after another", statements_run_in_order, TAP_EVERYWHERE},
        {"results reach the host", results_reach_the_host, TAP_EVERYWHERE},
        {"empty outputs take the length that they need", empty_outputs_grow, TAP_EVERYWHERE},
        {"lazy vectors are read where they stand", lazy_vectors_are_read_where_they_stand,
         TAP_EVERYWHERE},
        {"a lazy vector captures numbers and follows vectors",
         a_lazy_vector_captures_numbers_and_follows_vectors, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
