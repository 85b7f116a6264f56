/* SPDX-License-Identifier: MIT */
/* The caller's rounding mode, flushing of subnormals and traps change no bit, and stay as set. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "sparse/maps.h"

enum {
    FLUSH_SUBNORMALS = 0x8040, /* MXCSR's bits, as -ffast-math sets them */
    VECTORS = 5
};

typedef enum float_mode {
    DEFAULT,
    UPWARD,
    FLUSHING,
    TRAPPING,
    MODES
} float_mode;

static const char *const mode_names[MODES] = {"default", "upward", "flushing", "trapping"};

/* Says whether this processor has the mode. */
static bool set_mode(float_mode mode)
{
    fesetenv(FE_DFL_ENV);
    if (mode == UPWARD)
        return fesetround(FE_UPWARD) == 0;
    if (mode == TRAPPING)
        return feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != -1;
#ifdef __x86_64__
    if (mode == FLUSHING)
        _mm_setcsr(_mm_getcsr() | FLUSH_SUBNORMALS);
    return true;
#else
    return mode == DEFAULT;
#endif
}

static float_mode current_mode(void)
{
#ifdef __x86_64__
    if (_mm_getcsr() & FLUSH_SUBNORMALS)
        return FLUSHING;
#endif
    return fegetround() == FE_UPWARD ? UPWARD : fegetexcept() > 0 ? TRAPPING : DEFAULT;
}

/* Literals, the host's arithmetic, passes, scans and flushes all round, underflow and overflow. */
static void compute(gpuvec_context *ctx, size_t n, gpuvec_vector *const out[VECTORS], double *total)
{
    gpuvec_vector *x = out[0], *y = out[1], *keys = tap_vector(ctx, GPUVEC_I64, n, NULL), *lazy;
    const column_spec column = COLUMN("v", GPUVEC_F32, 1, "sum");
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, &column, 1);
    const double k = 3, zero = 0;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let i = iota(n); keys = i % 3 ? i / 9 : -1;"
                              "x = i < 9 ? f32(i) * 1e-40 : i % 5 ? 0.3 / (i % 5) + 1 / k : 0;"
                              "y = x != 0 ? min(1 / x, 1 / zero) : 1e-300 * 1e-10 * 1e300;"
                              "total = sum(x * 0.7)",
                              x, y, keys, n, k, zero, total));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "x * (k / zero > 0 ? 0.7 / k : 0)", x, k, zero));
    CHECK_OK(ctx, gpuvec_scan(tap_keep(lazy), "sum", GPUVEC_SCAN_INCLUSIVE, out[2]));
    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, x, NULL, "a + b", NULL, out[3], NULL, NULL));
    for (int round = 0; round < 2; round++) {
        INSERT(map, keys, x);
        FLUSH(map);
    }
    CHECK_OK(ctx, gpuvec_vector_copy(out[4], column_of(map, "v")));
    gpusparse_map_free(map);
}

/* Each mode gets a new context, so that it parses, plans and starts its threads in that mode. */
static uint64_t hash_in_mode(float_mode mode, size_t n)
{
    gpuvec_options *options = tap_options();
    gpuvec_vector *out[VECTORS];
    gpuvec_context *ctx;
    double total = 0;
    uint64_t hash;

    gpuvec_options_set_threads(options, 3);
    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    for (size_t i = 0; i < VECTORS; i++)
        out[i] = tap_vector(ctx, i == 2 ? GPUVEC_F64 : GPUVEC_F32, 0, NULL);
    if (!set_mode(mode)) {
        tap_note("this processor has no %s mode", mode_names[mode]);
        set_mode(mode = DEFAULT);
    }
    compute(ctx, n, out, &total);

    const float_mode after = current_mode();

    set_mode(DEFAULT);
    CHECK_INT(after, mode);
    memcpy(&hash, &total, sizeof hash);
    for (size_t i = 0; i < VECTORS; i++) {
        const size_t length = gpuvec_vector_length(out[i]);
        uint64_t *words = tap_allocate(length, sizeof *words);

        CHECK(length > 0);
        CHECK_OK(ctx, gpuvec_vector_read(out[i], 0, length, words));
        for (size_t at = 0; at < length; at++) {
            hash ^= words[at];
            hash = tap_random(&hash);
        }
        free(words);
    }
    gpuvec_context_free(ctx);
    return hash;
}

static void every_mode_gives_the_same_bits(gpuvec_context *unused)
{
    static const size_t lengths[] = {50, 300000};

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const uint64_t right = hash_in_mode(DEFAULT, lengths[i]);

        for (float_mode mode = UPWARD; mode < MODES; mode++)
            if (hash_in_mode(mode, lengths[i]) != right)
                tap_fail(__FILE__, __LINE__, "%zu elements differ in the %s mode", lengths[i],
                         mode_names[mode]);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"every floating-point mode gives the same bits", every_mode_gives_the_same_bits,
         TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}
