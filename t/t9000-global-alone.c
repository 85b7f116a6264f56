/* SPDX-License-Identifier: MIT */
/* global() in a context with no communicator, and what the parser refuses of it. */
#include <stdio.h>
#include <string.h>

#include "sparse/maps.h"
#include "tap.h"

static void changes_nothing(gpuvec_context *ctx)
{
    gpuvec_vector *x = F64(1, 2, 3, 6), *y = EMPTY(GPUVEC_F64);
    const char *report;
    char plain[2048] = "";
    double rr = 0;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "rr = global(sqnorm(x)); y = x - global(mean(x))", x, y, &rr));
    CHECK_REAL(rr, 50);
    CHECK_VALUES(y, double, -2, -1, 0, 3);
    if (CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, "y = x / variance(x)", x, y)))
        snprintf(plain, sizeof plain, "%s", report);
    if (CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, "y = x / global(variance(x))", x, y)))
        CHECK(strcmp(report, plain) == 0);
}

static void is_not_reserved(gpuvec_context *ctx)
{
    gpuvec_vector *global = F64(1, 2);
    double total = 0;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "global *= 2; total = global(sum(global))", global, &total));
    CHECK_REAL(total, 6);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "let global = 4; total = global", &total));
    CHECK_REAL(total, 4);
}

static void refuses_all_but_reductions(gpuvec_context *ctx)
{
    static const char *const texts[] = {"x = global(x)", "x = global(2 * sum(x))",
                                        "x = global(min(x, 1))", "x = global(cumsum(x))",
                                        "x = global(global(sum(x)))"};
    gpuvec_vector *x = F64(1, 2), *lazy;
    double result = 0;

    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, texts[i], x), GPUVEC_ERROR_FORMULA,
                    "1:5: global takes one reduction");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = global(argmax(x))", x), GPUVEC_ERROR_FORMULA,
                "global does not take argmax");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = global()", x), GPUVEC_ERROR_FORMULA, "takes 1 argument");
    CHECK_FAILS(ctx, GPUVEC_LAZY(ctx, &lazy, "x / global(sum(x))", x), GPUVEC_ERROR_FORMULA,
                "a lazy vector cannot use global");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "global(a)", GPUVEC_ARG(0.0), GPUVEC_ARG(&result)),
                GPUVEC_ERROR_FORMULA, "cannot use global");
    CHECK_VALUES(x, double, 1, 2);
}

int main(void)
{
    static const tap_case cases[] = {
        {"global changes neither results nor passes", changes_nothing, TAP_BACKENDS},
        {"an argument or a let can be called global", is_not_reserved, TAP_CPU},
        {"global takes only a reduction, and only in statements", refuses_all_but_reductions,
         TAP_CPU},
    };

    return TAP_RUN(cases);
}
