/* SPDX-License-Identifier: MIT */
/* Every f16 and bf16, and every tie between two, against a search in a table of their values. */
#include <math.h>
#include <stdlib.h>

#include "tap.h"

enum {
    SIGN = 0x8000,
    PATTERNS = 0x10000,
    FORMATS = 2,
    MOST_SAMPLES = FORMATS * 4 * PATTERNS
};

typedef struct format {
    gpuvec_type type;
    int fraction_bits, bias;
    uint32_t infinity;
    long double sizes[SIGN]; /* at infinity's place, the power of two that would follow */
} format;

static format formats[FORMATS] = {{GPUVEC_F16, 10, 15, 0x7c00, {0}},
                                  {GPUVEC_BF16, 7, 127, 0x7f80, {0}}};

static void tabulate(format *of)
{
    const int one = 1 << of->fraction_bits;

    for (int bits = 0; bits <= (int)of->infinity; bits++)
        of->sizes[bits] = bits < one
                              ? ldexpl(bits, 1 - of->bias - of->fraction_bits)
                              : ldexpl(one + bits % one, bits / one - of->bias - of->fraction_bits);
}

static uint32_t nearest(const format *of, long double value)
{
    const long double size = fabsl(value);
    uint32_t low = 0, high = of->infinity;

    if (isnan(value))
        return SIGN - 1;
    while (high - low > 1)
        *(of->sizes[(low + high) / 2] <= size ? &low : &high) = (low + high) / 2;

    const long double tie = (of->sizes[low] + of->sizes[high]) / 2;

    return (signbit(value) ? SIGN : 0) | (size > tie || (size == tie && low % 2) ? high : low);
}

static void every_value_widens(gpuvec_context *ctx)
{
    static uint16_t all[PATTERNS];
    static float wide[FORMATS][PATTERNS];

    for (size_t i = 0; i < PATTERNS; i++)
        all[i] = (uint16_t)i;

    gpuvec_vector *h = tap_vector(ctx, GPUVEC_F16, PATTERNS, all);
    gpuvec_vector *b = tap_vector(ctx, GPUVEC_BF16, PATTERNS, all);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, 0, NULL);
    gpuvec_vector *copy = tap_vector(ctx, GPUVEC_F16, 0, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = concat(h, b); copy = h", y, h, b, copy));
    CHECK_VECTOR(copy, all, PATTERNS);
    CHECK_OK(ctx, gpuvec_vector_read(y, 0, sizeof wide / sizeof(float), wide));
    for (size_t f = 0; f < FORMATS; f++) {
        for (uint32_t bits = 0; bits < PATTERNS; bits++) {
            const uint32_t size = bits % SIGN, infinity = formats[f].infinity;
            const double want = size < infinity ? (double)formats[f].sizes[size] : INFINITY;
            const float got = wide[f][bits];

            if (size > infinity
                    ? !CHECK(isnan(got))
                    : !CHECK_REAL(fabsf(got), want) || !CHECK_INT(signbit(got) != 0, bits >= SIGN))
                return;
        }
    }
}

/* Samples of one type, and their values. */
typedef struct samples {
    gpuvec_type type;
    size_t count;
    void *elements;
    long double *values;
} samples;

#define ADD(c_type, value)                                                                         \
    (to->values[to->count] = ((c_type *)to->elements)[to->count] = (c_type)(value), to->count++)

/* The value, or with a step of -1 or 1 the type's next. An integer type skips what it lacks. */
static void add_sample(samples *to, long double value, int step)
{
    const long double whole = truncl(value) + step;

    if (to->type == GPUVEC_F32)
        ADD(float, step ? nextafterf((float)value, (float)step * INFINITY) : (float)value);
    else if (to->type == GPUVEC_F64)
        ADD(double, step ? nextafter((double)value, (double)step * INFINITY) : (double)value);
    else if (to->type == GPUVEC_I32 && whole >= INT32_MIN && whole <= INT32_MAX)
        ADD(int32_t, whole);
    else if (to->type == GPUVEC_U32 && whole >= 0 && whole <= UINT32_MAX)
        ADD(uint32_t, whole);
    else if (to->type == GPUVEC_I64 && whole >= INT64_MIN && whole <= INT64_MAX)
        ADD(int64_t, whole);
    else if (to->type == GPUVEC_U64 && whole >= 0 && whole <= UINT64_MAX)
        ADD(uint64_t, whole);
}

static void add_samples(samples *to, const format *of)
{
    static const long double ends[] = {0x1p31L, 0x1p32L, 0x1p63L, 0x1p64L, 0x1p200L, INFINITY, NAN};

    for (int sign = -1; sign <= 1; sign += 2) {
        for (uint32_t bits = 0; bits < of->infinity; bits++) {
            add_sample(to, sign * of->sizes[bits], 0);
            for (int step = -1; step <= 1; step++)
                add_sample(to, sign * (of->sizes[bits] + of->sizes[bits + 1]) / 2, step);
        }
        for (size_t i = 0; i < sizeof ends / sizeof ends[0]; i++)
            for (int step = -1; step <= 1; step++)
                add_sample(to, sign * ends[i], step);
    }
}

static void check_rounding(gpuvec_context *ctx, gpuvec_type type)
{
    samples all = {type, 0, tap_allocate(MOST_SAMPLES, sizeof(uint64_t)),
                   tap_allocate(MOST_SAMPLES, sizeof(long double))};
    uint16_t *got = tap_allocate(MOST_SAMPLES, sizeof *got);
    gpuvec_vector *y[FORMATS];

    for (size_t f = 0; f < FORMATS; f++) {
        add_samples(&all, &formats[f]);
        y[f] = tap_vector(ctx, formats[f].type, 0, NULL);
    }
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "h = x; b = bf16(x)", GPUVEC_AS("h", y[0]), GPUVEC_AS("b", y[1]),
                              GPUVEC_AS("x", tap_vector(ctx, type, all.count, all.elements))));
    for (size_t f = 0; f < FORMATS; f++) {
        CHECK_OK(ctx, gpuvec_vector_read(y[f], 0, all.count, got));
        for (size_t i = 0; i < all.count; i++) {
            if (!CHECK_INT(got[i], nearest(&formats[f], all.values[i]))) {
                tap_note("%s %La as %s", gpuvec_type_name(type), all.values[i],
                         gpuvec_type_name(formats[f].type));
                break;
            }
        }
    }
    free(got);
    free(all.elements);
    free(all.values);
}

static void floats_round_once(gpuvec_context *ctx)
{
    check_rounding(ctx, GPUVEC_F32);
    check_rounding(ctx, GPUVEC_F64);
}

static void integers_round_once(gpuvec_context *ctx)
{
    check_rounding(ctx, GPUVEC_I64);
    if (tap_compiles())
        return;
    check_rounding(ctx, GPUVEC_U64);
    check_rounding(ctx, GPUVEC_I32);
    check_rounding(ctx, GPUVEC_U32);
}

int main(void)
{
    static const tap_case cases[] = {
        {"every value widens exactly, and a copy keeps its bits", every_value_widens,
         TAP_EVERYWHERE},
        {"floats at and beside every tie round to nearest even", floats_round_once, TAP_EVERYWHERE},
        {"so do integers", integers_round_once, TAP_EVERYWHERE},
    };

    for (size_t f = 0; f < FORMATS; f++)
        tabulate(&formats[f]);
    return TAP_RUN(cases);
}
