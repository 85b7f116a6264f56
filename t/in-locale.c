/* SPDX-License-Identifier: MIT */
/* Evaluates literals in the environment's locale, which must have a decimal comma. */
#include <locale.h>
#include <string.h>

#include "tap.h"

static void literals_ignore_the_locale(gpuvec_context *ctx)
{
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F64, 0, NULL);
    double folded = 0;

    CHECK(setlocale(LC_ALL, "") && strcmp(localeconv()->decimal_point, ",") == 0);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = concat(1.5, 1,5, 2.5e-1, 0x1.8p1, .125f) * 1.0", y));
    CHECK_VALUES(y, double, 1.5, 1, 5, 0.25, 3, 0.125);
    CHECK_OK(ctx, gpuvec_reduce(y, "a + b + 0.5", GPUVEC_ARG(0.0), GPUVEC_ARG(&folded)));
    CHECK_REAL(folded, 13.875);
    CHECK(strcmp(localeconv()->decimal_point, ",") == 0);
}

int main(void)
{
    static const tap_case cases[] = {
        {"literals ignore a decimal comma", literals_ignore_the_locale, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
