/* SPDX-License-Identifier: MIT */
/* The argument macros. This file is also valid C++, and t0310-languages.sh builds it as such. */
#include <limits.h>
#include <string.h>

#include "tap.h"

static void a_conjugate_gradient_step(gpuvec_context *ctx)
{
    const float host_p[] = {4, 8, 12};
    const float host_q[] = {4, 0, -8};
    const float want_x[] = {1, 2, 3};
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 3, NULL);
    gpuvec_vector *p = tap_vector(ctx, GPUVEC_F32, 3, host_p);
    gpuvec_vector *r = tap_vector(ctx, GPUVEC_F32, 3, NULL);
    const gpuvec_vector *q = tap_vector(ctx, GPUVEC_F32, 3, host_q);
    double alpha = 0.25;
    double rr;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += alpha * p; r -= alpha * q; rr = sum(r * r)", x, p, r, q,
                              alpha, &rr));
    CHECK_VECTOR(x, want_x, 3);
    CHECK_REAL(rr, 5);
}

static void the_plain_function_needs_no_macro(gpuvec_context *ctx)
{
    float total = 0;
    gpuvec_arg args[3];

    memset(args, 0, sizeof args);
    args[0].name = "x";
    args[0].kind = GPUVEC_ARG_VECTOR;
    args[0].value.vector = tap_vector(ctx, GPUVEC_I16, 4, NULL);
    args[1].name = "k";
    args[1].kind = GPUVEC_ARG_NUMBER;
    args[1].type = GPUVEC_F32;
    args[1].value.f64 = 1.5;
    args[2].name = "total";
    args[2].kind = GPUVEC_ARG_RESULT;
    args[2].type = GPUVEC_F32;
    args[2].value.result = &total;
    CHECK_OK(ctx, gpuvec_eval(ctx, "total = sum(x + k)", args, 3));
    CHECK_REAL(total, 6);
    CHECK_INT(sizeof args[0].value, 8);
}

#define CHECK_NUMBER(c_type, number)                                                               \
    do {                                                                                           \
        const c_type in = (number);                                                                \
        c_type out[2] = {0, 1};                                                                    \
                                                                                                   \
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "out = in", in, GPUVEC_AS("out", &out[0])));                \
        CHECK(out[0] == in && out[1] == 1);                                                        \
    } while (0)

static void every_fundamental_type_goes_in_and_out(gpuvec_context *ctx)
{
    CHECK_NUMBER(bool, true);
    CHECK_NUMBER(char, CHAR_MIN + CHAR_MAX);
    CHECK_NUMBER(signed char, SCHAR_MIN);
    CHECK_NUMBER(unsigned char, UCHAR_MAX);
    CHECK_NUMBER(short, SHRT_MIN);
    CHECK_NUMBER(unsigned short, USHRT_MAX);
    CHECK_NUMBER(int, INT_MIN);
    CHECK_NUMBER(unsigned, UINT_MAX);
    CHECK_NUMBER(long, LONG_MIN);
    CHECK_NUMBER(unsigned long, ULONG_MAX);
    CHECK_NUMBER(long long, LLONG_MIN);
    CHECK_NUMBER(unsigned long long, ULLONG_MAX);
    CHECK_NUMBER(float, 0.1F);
    CHECK_NUMBER(double, 0.1);
}

typedef struct solver {
    gpuvec_vector *x;
    struct {
        int step;
        long total;
    } inner;
} solver;

static void names_come_from_variables_and_members(gpuvec_context *ctx)
{
    solver one = {tap_vector(ctx, GPUVEC_I32, 3, NULL), {2, 0}};
    solver many[2] = {one, one};
    solver *s = &one;
    int evaluations = 0;

    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "x += step; total = sum(x)", s->x, one.inner.step, &s->inner.total));
    CHECK_INT(one.inner.total, 6);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(x) + k", many[1].x, &(*s).inner.total,
                              GPUVEC_AS("k", ++evaluations)));
    CHECK_INT(one.inner.total, 7);
    CHECK_INT(evaluations, 1);
}

static void other_arguments_are_refused(gpuvec_context *ctx)
{
    const gpuvec_status refused = GPUVEC_ERROR_FORMULA;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_I32, 3, NULL);
    gpuvec_vector *v[1] = {x};
    const solver s = {x, {1, 0}};
    const int n = 3;
    const int *pointer = &n;

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = n", x, n - 1), refused, "GPUVEC_AS");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = n", x, 1 - n), refused, "1 - n");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = n", x, -n), refused, "-n");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = n", x, 1 & n), refused, "1 & n");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = step", x, n + s.inner.step), refused, "GPUVEC_AS");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = pointer", x, *pointer), refused, "*pointer");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 2", x, 2.5), refused, "2.5");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "v = 1", v[0]), refused, "v[0]");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1", x, s.x), refused, "'x'");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1", x, n), refused, "'n'");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1"), refused, "'x'");
}

#define EIGHT(each, p)                                                                             \
    each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7)
/* clang-format off */
#define SIXTY_THREE(each) \
    EIGHT(each, a) EIGHT(each, b) EIGHT(each, c) EIGHT(each, d) EIGHT(each, e) EIGHT(each, f) \
    EIGHT(each, g) each(h0) each(h1) each(h2) each(h3) each(h4) each(h5) each(h6)
/* clang-format on */
#define DECLARE(name) const long long name = 1LL << bits++;
#define ADD(name) " + " #name
#define PASS(name) , name
#define EVAL_EXPANDED(...) GPUVEC_EVAL(__VA_ARGS__)

static void sixty_four_arguments(gpuvec_context *ctx)
{
    int bits = 0;
    long long total = 0;

    SIXTY_THREE(DECLARE)

    const gpuvec_status status =
        EVAL_EXPANDED(ctx, "total = 0" SIXTY_THREE(ADD), &total SIXTY_THREE(PASS));

    CHECK_OK(ctx, status);
    CHECK_INT(total, LLONG_MAX);
}

static void lazy_and_explain_take_the_same_arguments(gpuvec_context *ctx)
{
    const int64_t want[] = {0, 3};
    const int k = 3;
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, 0, NULL);
    gpuvec_vector *counter;
    gpuvec_vector *scaled;
    const char *report = "";

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &counter, "iota(2)"));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &scaled, "counter * k", counter, k));
    CHECK_VECTOR(scaled, want, 2);
    CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, "y = scaled", y, scaled));
    CHECK(strncmp(report, "1 pass\n", 7) == 0);
    gpuvec_vector_free(counter);
    gpuvec_vector_free(scaled);
}

int main(void)
{
    static const tap_case cases[] = {
        {"a conjugate gradient step is one call", a_conjugate_gradient_step, TAP_EVERYWHERE},
        {"the plain function needs no macro", the_plain_function_needs_no_macro, TAP_EVERYWHERE},
        {"every fundamental type goes in and out", every_fundamental_type_goes_in_and_out,
         TAP_EVERYWHERE},
        {"names come from variables and members", names_come_from_variables_and_members, TAP_CPU},
        {"other arguments are refused", other_arguments_are_refused, TAP_CPU},
        {"64 arguments", sixty_four_arguments, TAP_EVERYWHERE},
        {"lazy and explain take the same arguments", lazy_and_explain_take_the_same_arguments,
         TAP_CPU},
    };

    return TAP_RUN(cases);
}
