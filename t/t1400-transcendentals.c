/* SPDX-License-Identifier: MIT */
/* Transcendental functions keep to their documented bounds, and never vary within a process. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "naive/scalar.h"
#include "tap.h"

typedef struct function {
    const char *call;
    long double (*of_one)(long double);
    long double (*of_two)(long double, long double);
    double low; /* most arguments lie between these */
    double high;
    double bound; /* in ULP, as in gpuvec-arithmetic(7) */
} function;

static const function functions[] = {
    {"exp(x)", expl, NULL, -80, 80, 4},      {"pow(x, w)", NULL, powl, 0, 20, 4},
    {"exp2(x)", exp2l, NULL, -120, 120, 4},  {"exp10(x)", exp10l, NULL, -30, 30, 4},
    {"expm1(x)", expm1l, NULL, -5, 5, 4},    {"log(x)", logl, NULL, 0, 4, 4},
    {"log2(x)", log2l, NULL, 0, 4, 4},       {"log10(x)", log10l, NULL, 0, 4, 4},
    {"log1p(x)", log1pl, NULL, -1, 3, 4},    {"sin(x)", sinl, NULL, -100, 100, 4},
    {"cos(x)", cosl, NULL, -100, 100, 4},    {"tan(x)", tanl, NULL, -100, 100, 4},
    {"asin(x)", asinl, NULL, -1, 1, 4},      {"acos(x)", acosl, NULL, -1, 1, 4},
    {"atan(x)", atanl, NULL, -10, 10, 4},    {"atan2(x, w)", NULL, atan2l, -10, 10, 4},
    {"sinh(x)", sinhl, NULL, -20, 20, 4},    {"cosh(x)", coshl, NULL, -20, 20, 4},
    {"tanh(x)", tanhl, NULL, -5, 5, 4},      {"asinh(x)", asinhl, NULL, -10, 10, 4},
    {"acosh(x)", acoshl, NULL, 1, 10, 4},    {"atanh(x)", atanhl, NULL, -1, 1, 4},
    {"cbrt(x)", cbrtl, NULL, -100, 100, 4},  {"hypot(x, w)", NULL, hypotl, -100, 100, 4},
    {"erf(x)", erfl, NULL, -4, 4, 4},        {"erfc(x)", erfcl, NULL, -4, 9, 5},
    {"tgamma(x)", tgammal, NULL, 0, 30, 10}, {"lgamma(x)", lgammal, NULL, 0, 30, 10},
};

static const double specials[] = {0, -0.0, 1, -1, 2, INFINITY, -INFINITY, NAN, 1e30, 1e-30, 1000};

enum {
    FUNCTIONS = sizeof functions / sizeof functions[0],
    SPECIALS = sizeof specials / sizeof specials[0],
    LENGTH = 3001
};

static void draw_arguments(const function *callee, gpuvec_type type, void *x, void *w)
{
    uint64_t state = 1;

    for (size_t i = 0; i < 2 * (size_t)LENGTH; i++) {
        const double share = ldexp((double)(tap_random(&state) >> 11), -53);
        const size_t k = i / 2;
        double number = callee->low + share * (callee->high - callee->low);

        if (k < (size_t)SPECIALS * SPECIALS)
            number = specials[i % 2 ? k / SPECIALS : k % SPECIALS];
        scalar_store(type, i % 2 ? w : x, k, (scalar){.f = number});
    }
}

static double error_in_ulp(double got, long double exact, gpuvec_type type)
{
    const bool single = type == GPUVEC_F32;
    const double rounded = single ? (float)exact : (double)exact;

    if (!isfinite(rounded) || !isfinite(got) || exact == 0)
        return got == rounded || (isnan(got) && isnan(rounded)) ? 0 : INFINITY;

    const int exponent = ilogbl(fmaxl(fabsl(exact), single ? FLT_MIN : DBL_MIN));

    return (double)ldexpl(fabsl(got - exact),
                          (single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1 - exponent);
}

/* Computes the function of `length` elements from `first` on, into the same ones of host. */
static void evaluate(gpuvec_context *ctx, const function *callee, gpuvec_vector *const inputs[2],
                     size_t first, size_t length, void *host)
{
    const gpuvec_type type = gpuvec_vector_type(inputs[0]);
    gpuvec_vector *y;
    gpuvec_vector *x;
    gpuvec_vector *w;
    char text[64];

    snprintf(text, sizeof text, "y = %s", callee->call);
    CHECK_OK(ctx, gpuvec_vector_new(ctx, type, length, &y));
    CHECK_OK(ctx, gpuvec_vector_view(inputs[0], first, length, 1, &x));
    CHECK_OK(ctx, gpuvec_vector_view(inputs[1], first, length, 1, &w));

    const gpuvec_arg args[] = {GPUVEC_ARG(y), GPUVEC_ARG(x), GPUVEC_ARG(w)};

    CHECK_OK(ctx, gpuvec_eval(ctx, text, args, callee->of_two ? 3 : 2));
    CHECK_OK(ctx, gpuvec_vector_read(y, 0, length, (char *)host + first * scalar_size(type)));
    gpuvec_vector_free(y);
    gpuvec_vector_free(x);
    gpuvec_vector_free(w);
}

typedef struct sample {
    double x[LENGTH]; /* each holds numbers of the type under test, packed */
    double w[LENGTH];
    double y[LENGTH];
    double again[LENGTH];
} sample;

static double check_bound(const function *callee, gpuvec_type type, const sample *data)
{
    double worst = 0;

    for (size_t i = 0; i < LENGTH; i++) {
        const double x = scalar_load(type, data->x, i).f;
        const double w = scalar_load(type, data->w, i).f;
        const double got = scalar_load(type, data->y, i).f;
        const long double exact = callee->of_two ? callee->of_two(x, w) : callee->of_one(x);
        const double error = error_in_ulp(got, exact, type);

        /* The bounds count from the correctly rounded result. */
        if (error > callee->bound + 0.5)
            return tap_fail(__FILE__, __LINE__, "%s in %s at x = %a, w = %a is %.17g, not %.17Lg",
                            callee->call, scalar_type_name(type), x, w, got, exact);
        worst = fmax(worst, error);
    }
    return worst;
}

static void check_same(const function *callee, gpuvec_type type, const sample *data,
                       const char *how)
{
    for (size_t i = 0; i < LENGTH; i++) {
        if (scalar_same(scalar_load(type, data->y, i), scalar_load(type, data->again, i), type))
            continue;
        tap_fail(__FILE__, __LINE__, "%s in %s at x = %a differs %s", callee->call,
                 scalar_type_name(type), scalar_load(type, data->x, i).f, how);
        return;
    }
}

static double check_function(gpuvec_context *ctx, gpuvec_context *plain, const function *callee,
                             gpuvec_type type)
{
    static sample data;

    draw_arguments(callee, type, data.x, data.w);

    gpuvec_vector *const inputs[] = {tap_vector(ctx, type, LENGTH, data.x),
                                     tap_vector(ctx, type, LENGTH, data.w)};
    gpuvec_vector *const copies[] = {tap_vector(plain, type, LENGTH, data.x),
                                     tap_vector(plain, type, LENGTH, data.w)};

    evaluate(ctx, callee, inputs, 0, LENGTH, data.y);
    for (size_t first = 0, length = 1; first < LENGTH; first += length++)
        evaluate(plain, callee, copies, first, first + length > LENGTH ? LENGTH - first : length,
                 data.again);
    check_same(callee, type, &data, "between a long vector and short, unaligned ones");
    return check_bound(callee, type, &data);
}

static void within_bounds_and_the_same_in_tails(gpuvec_context *ctx)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *plain;
    double worst = 0;

    gpuvec_options_set_jit(options, GPUVEC_JIT_OFF);
    CHECK_OK(NULL, gpuvec_context_new(options, &plain));
    for (size_t i = 0; i < FUNCTIONS; i++) {
        if ((tap_compiles() || tap_quick()) && !tap_long() && i % 8 != 1)
            continue;
        worst = fmax(worst, check_function(ctx, plain, &functions[i], GPUVEC_F32));
        if (LDBL_MANT_DIG > DBL_MANT_DIG)
            worst = fmax(worst, check_function(ctx, plain, &functions[i], GPUVEC_F64));
    }
    tap_note("%s: the largest error is %.2f ULP", gpuvec_context_description(ctx), worst);
    gpuvec_context_free(plain);
    gpuvec_options_free(options);
}

static void numbers_give_what_vectors_give(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F64, 100, NULL);

    for (int i = 1; i <= 100; i++) {
        const double k = i * 0.37;
        int64_t unequal = -1;

        CHECK_OK(ctx, gpuvec_vector_write(x, 0, 1, &k));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = x[0]", x));
        CHECK_OK(ctx,
                 GPUVEC_EVAL(ctx,
                             "unequal = count(exp(x) != exp(k) || sin(x) != sin(k) ||"
                             "                log(x) != log(x[0]) || pow(x, 1.5) != pow(k, 1.5))",
                             x, k, &unequal));
        CHECK_INT(unequal, 0);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"each is within its bound, and the same in a loop's tail",
         within_bounds_and_the_same_in_tails, TAP_EVERYWHERE},

        {"a number gives what a vector of it gives", numbers_give_what_vectors_give,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
