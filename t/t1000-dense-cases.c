/* SPDX-License-Identifier: MIT */
/* Faults that users of other libraries have met, at sizes on both sides of every boundary. */
#include <math.h>
#include <stdlib.h>

#include "answers.h"
#include "tap.h"

static const size_t lengths[] = {2,    3,    4,    5,     10,    127,   128,
                                 129,  511,  512,  513,   1023,  1024,  1025,
                                 2047, 2048, 2049, 20000, 65535, 65537, 300001};

#define FOR_EACH_LENGTH(n)                                                                         \
    for (size_t place = 0, n;                                                                      \
         place < sizeof lengths / sizeof lengths[0] && ((n) = lengths[place]); place++)

static void small_cases(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 -3e38 -2e38; r: result f32 0", "r = max(x)", "r: -2e38"},
        {"x: f32 1 nan 5 0.1; y: f64", "y = concat(min(x), argmin(x))", "y: nan 1"},
        {"x: i32 0x40000000 0x40000000 0x40000000 0x40000000; r: result i64 0", "r = sum(x)",
         "r: 4294967296"},
        {"x: f32; y: f64 1 1 1", "y = concat(sum(x), norm(x), any(x))", "y: 0 0 0"},
        {"x: f32 0 -1 3 2; r: result f64 0", "r = min_positive(x)", "r: 2"},
        {"a: f32 1 1; b: f32 2 2", "a = a + 2*b", "a: 5 5"},
        {"x: f32 3; s: number f64 0.1; y: f64", "y = x * (2.0 * s)", "y: 0x1.333334p-1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void extremes_are_found_at_the_ends_of_the_range(gpuvec_context *ctx)
{
    FOR_EACH_LENGTH(n)
    {
        gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL);
        float r;
        int64_t at;

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = inf; r = min(x); at = argmin(x)", x, &r, &at));
        CHECK_REAL(r, INFINITY);
        CHECK_INT(at, 0);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = -3e38; x[n - 1] = -2e38; r = max(x); at = argmax(x)", x,
                                  n, &r, &at));
        CHECK_REAL(r, -2e38F);
        CHECK_INT(at, n - 1);
        CHECK_OK(ctx,
                 GPUVEC_EVAL(ctx, "x[n / 2:] = nan; r = min(x); at = argmin(x)", x, n, &r, &at));
        CHECK_REAL(r, NAN);
        CHECK_INT(at, n / 2);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = iota(n) - (n - 2); r = min_positive(x)", x, n, &r));
        CHECK_REAL(r, 1);
    }
}

static void integer_sums_are_wide(gpuvec_context *ctx)
{
    FOR_EACH_LENGTH(n)
    {
        gpuvec_vector *x = tap_vector(ctx, GPUVEC_I32, n, NULL);
        int64_t total;

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = 1 << 30; total = sum(x)", x, &total));
        CHECK_INT(total, n << 30);
    }
}

static void a_shifted_update_reads_the_old_values(gpuvec_context *ctx)
{
    FOR_EACH_LENGTH(n)
    {
        gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL);
        float *want = tap_allocate(n, sizeof *want);

        for (size_t i = 0; i < n; i++)
            want[i] = i ? 2 : 1;
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = 1", x));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x[1:] += x[:n-1]", x, n));
        CHECK_VECTOR(x, want, n);
        free(want);
    }
}

static void a_view_gives_the_bits_of_an_aligned_copy(gpuvec_context *ctx)
{
    static const char formula[] = "x = sin(x) * exp(x / 64) + sqrt(x); total = sum(x * 0.1)";

    FOR_EACH_LENGTH(n)
    {
        const gpuvec_type type = n % 2 ? GPUVEC_F32 : GPUVEC_F64;
        gpuvec_vector *base = tap_vector(ctx, type, n + 1, NULL);
        gpuvec_vector *copy = tap_vector(ctx, type, n, NULL);
        void *want = tap_allocate(n, sizeof(double));
        gpuvec_vector *x;
        double total;
        double aligned_total;

        CHECK_OK(ctx, gpuvec_vector_view(base, 1, n, 1, &x));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = iota(n) % 997 / 7.0; copy = x", x, copy, n));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, formula, x, &total));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, formula, GPUVEC_AS("x", copy),
                                  GPUVEC_AS("total", &aligned_total)));
        CHECK_OK(ctx, gpuvec_vector_read(copy, 0, n, want));
        CHECK_VECTOR(x, want, n);
        CHECK_REAL(total, aligned_total);
        gpuvec_vector_free(x);
        free(want);
    }
}

/* Each link reads a vector of its own, and is freed as soon as the next one holds it. */
static gpuvec_vector *chain_of_200(gpuvec_context *ctx, int sign)
{
    gpuvec_vector *chain;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &chain, "iota(2) * 1000.0"));
    for (int k = 1; k < 200; k++) {
        gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, (float)k, 1);
        gpuvec_vector *longer;

        CHECK_OK(ctx, GPUVEC_LAZY(ctx, &longer, "chain + sign * x", chain, sign, x));
        gpuvec_vector_free(chain);
        chain = longer;
    }
    return tap_keep(chain);
}

static void two_long_chains_of_lazy_vectors(gpuvec_context *ctx)
{
    gpuvec_vector *a = chain_of_200(ctx, 3);
    gpuvec_vector *b = chain_of_200(ctx, -1);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F64, 2, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = a + b", y, a, b));
    CHECK_VALUES(y, double, 199 * 200, 2000 + 2 * 199);
}

static void each_bit_is_its_own(gpuvec_context *ctx)
{
    for (int i = 0; i < 64; i++) {
        const uint64_t word = (uint64_t)1 << i;
        const uint32_t halves[] = {(uint32_t)word, (uint32_t)(word >> 32)};
        gpuvec_vector *wide = tap_vector(ctx, GPUVEC_U64, 1, &word);
        gpuvec_vector *narrow = tap_vector(ctx, GPUVEC_I32, 2, halves);
        int64_t wrong = -1;

        CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                                  "let k = iota(64); let want = k == i;"
                                  "wrong = count(bit(wide, k) != want || bit(narrow, k) != want)",
                                  wide, narrow, i, &wrong));
        CHECK_INT(wrong, 0);
    }
}

static bool too_slow_here(const gpuvec_context *ctx)
{
    if (tap_long() || (gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA && !tap_quick()))
        return false;
    tap_skip("GPUVEC_TEST_LONG=1");
    return true;
}

static const uint64_t long_lengths[] = {(1ULL << 31) - 1, (1ULL << 31) + 1, (1ULL << 32) + 1};

static void counting_passes_32_bits(gpuvec_context *ctx)
{
    for (size_t i = 0; i < 3 && !too_slow_here(ctx); i++) {
        const uint64_t n = long_lengths[i];
        int64_t last;
        int64_t at;
        uint64_t total;

        CHECK_OK(ctx,
                 GPUVEC_EVAL(ctx, "last = max(iota(n)); at = argmax(iota(n)); total = sum(iota(n))",
                             n, &last, &at, &total));
        CHECK_INT(last, n - 1);
        CHECK_INT(at, n - 1);
        CHECK_INT(total, (n - 1) / 2 * n);
    }
}

static void addresses_pass_32_bits(gpuvec_context *ctx)
{
    const uint64_t n = (1ULL << 32) + 8;
    int64_t ones;
    int64_t at;
    int64_t last_row;

    if (too_slow_here(ctx))
        return;

    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, n, NULL);
    gpuvec_vector *far = VECTOR_OF(ctx, GPUVEC_U64, uint64_t, n - 2, 1ULL << 31);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_I32, 0, NULL);

    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "x += 1; x[far] = concat(9, 7); y = concat(x[far], x[6::1 << 32])", x,
                         far, y));
    CHECK_VALUES(y, int32_t, 9, 7, 1, 9);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "ones = count(x == 1); at = argmax(x);"
                              "last_row = rowsum(matrix(x, 8, 1 << 20))[4096]",
                              x, &ones, &at, &last_row));
    CHECK_INT(ones, n - 2);
    CHECK_INT(at, n - 2);
    CHECK_INT(last_row, 16);
}

int main(void)
{
    static const tap_case cases[] = {
        {"small cases", small_cases, TAP_EVERYWHERE},
        {"extremes are found at the ends of the range", extremes_are_found_at_the_ends_of_the_range,
         TAP_EVERYWHERE},
        {"integer sums are 64-bit", integer_sums_are_wide, TAP_EVERYWHERE},
        {"a shifted update reads the old values", a_shifted_update_reads_the_old_values,
         TAP_EVERYWHERE},
        {"a view gives the bits of an aligned copy", a_view_gives_the_bits_of_an_aligned_copy,
         TAP_EVERYWHERE},
        {"two chains of 200 lazy vectors add up", two_long_chains_of_lazy_vectors, TAP_EVERYWHERE},
        {"each bit of a packed mask is its own", each_bit_is_its_own, TAP_EVERYWHERE},
        {"counting passes 2^31 and 2^32", counting_passes_32_bits, TAP_EVERYWHERE},
        {"addresses pass 2^32", addresses_pass_32_bits, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
