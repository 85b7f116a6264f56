/* SPDX-License-Identifier: MIT */
/* What gpuvec_reduce does with each kind of argument. */
#include <math.h>

#include "algorithms/items.h"

static void initial_comes_first(gpuvec_context *ctx)
{
    const gpuvec_vector *maps = VECTOR_OF(ctx, GPUVEC_U32, uint32_t, 0x30005, 0x50007);
    uint32_t result = 0;

    CHECK_OK(ctx, gpuvec_reduce(maps, COMPOSE, GPUVEC_ARG(0x20001), GPUVEC_ARG(&result)));
    CHECK_INT(result, 30 << 16 | 47);
    CHECK_OK(ctx, gpuvec_reduce(maps, "first", GPUVEC_ARG(8), GPUVEC_ARG(&result)));
    CHECK_INT(result, 8);
    CHECK_OK(ctx, gpuvec_reduce(EMPTY(GPUVEC_U32), COMPOSE, GPUVEC_ARG(5), GPUVEC_ARG(&result)));
    CHECK_INT(result, 5);
}

static void accumulates_widely(gpuvec_context *ctx)
{
    const gpuvec_vector *bytes = VECTOR_OF(ctx, GPUVEC_I8, int8_t, 100, 100);
    const gpuvec_vector *fine = VECTOR_OF(ctx, GPUVEC_F32, float, 16777216, 1);
    int64_t wide = 0;
    int8_t narrow = 0;
    double exact = 0;

    CHECK_OK(ctx, gpuvec_reduce(bytes, "sum", GPUVEC_ARG(1000), GPUVEC_ARG(&wide)));
    CHECK_INT(wide, 1200);
    CHECK_OK(ctx, gpuvec_reduce(bytes, "sum", GPUVEC_ARG(0), GPUVEC_ARG(&narrow)));
    CHECK_INT(narrow, -56);
    CHECK_OK(ctx, gpuvec_reduce(bytes, "a + b", GPUVEC_ARG(0), GPUVEC_ARG(&wide)));
    CHECK_INT(wide, -56);
    CHECK_OK(ctx, gpuvec_reduce(fine, "sum", GPUVEC_ARG(0.125), GPUVEC_ARG(&exact)));
    CHECK_REAL(exact, 16777217.125);
}

static void extremes_propagate_nan(gpuvec_context *ctx)
{
    const size_t n = 9001;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F64, n, NULL);
    const double nan = NAN, zero = 0;
    double result = 0;

    for (size_t place = 0; place < n; place += n / 2) {
        CHECK_OK(ctx, gpuvec_vector_set(x, place, &nan));
        CHECK_OK(ctx, gpuvec_reduce(x, "min", GPUVEC_ARG(1.0), GPUVEC_ARG(&result)));
        CHECK_REAL(result, NAN);
        CHECK_OK(ctx, gpuvec_vector_set(x, place, &zero));
    }
    CHECK_OK(ctx, gpuvec_reduce(x, "max", GPUVEC_ARG(nan), GPUVEC_ARG(&result)));
    CHECK_REAL(result, NAN);
}

static void stays_on_the_device(gpuvec_context *ctx)
{
    const int64_t n = 70000;
    gpuvec_vector *total = VECTOR_OF(ctx, GPUVEC_I64, int64_t, 5), *grown = EMPTY(GPUVEC_F64);
    const gpuvec_vector *counting = KEPT_LAZY(ctx, "iota(n)", n);
    gpuvec_vector *x = INTS(1, 2, 3, 4, 5), *middle = kept_view(x, 2, 1, 1);

    for (int round = 0; round < 2; round++)
        CHECK_OK(ctx, gpuvec_reduce(counting, "sum", GPUVEC_ARG(total), GPUVEC_ARG(total)));
    CHECK_VALUES(total, int64_t, 5 + n * (n - 1));
    CHECK_OK(ctx, gpuvec_reduce(kept_view(x, 0, 3, 2), "prod", GPUVEC_ARG(2), GPUVEC_ARG(middle)));
    CHECK_VALUES(x, int32_t, 1, 2, 30, 4, 5);
    CHECK_OK(ctx, gpuvec_reduce(x, "max", GPUVEC_ARG(0), GPUVEC_ARG(grown)));
    CHECK_VALUES(grown, double, 30);
}

static void refuses_mistakes(gpuvec_context *ctx)
{
    const gpuvec_vector *x = INTS(1, 2, 3);
    gpuvec_vector *pair = INTS(7, 7);
    int result = 7;

    CHECK_FAILS(ctx, gpuvec_reduce(x, "a +", GPUVEC_ARG(0), GPUVEC_ARG(&result)),
                GPUVEC_ERROR_FORMULA, "1:");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "sum", GPUVEC_ARG(pair), GPUVEC_ARG(&result)),
                GPUVEC_ERROR_LENGTH, "initial");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "sum", GPUVEC_ARG(0), GPUVEC_ARG(pair)), GPUVEC_ERROR_LENGTH,
                "result");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "sum", GPUVEC_ARG(0), GPUVEC_ARG(result)),
                GPUVEC_ERROR_ARGUMENT, "result");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "sum", GPUVEC_ARG(&result), GPUVEC_ARG(&result)),
                GPUVEC_ERROR_ARGUMENT, "initial is a pointer");
    CHECK_INT(result, 7);
    CHECK_VALUES(pair, int32_t, 7, 7);
}

int main(void)
{
    static const tap_case cases[] = {
        {"the initial value is the first operand", initial_comes_first, TAP_EVERYWHERE},
        {"sum accumulates in 64 bits, and an expression in the values' type", accumulates_widely,
         TAP_EVERYWHERE},
        {"min and max propagate NaN", extremes_propagate_nan, TAP_EVERYWHERE},
        {"a result on the device may be the initial value, or one of the values",
         stays_on_the_device, TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", refuses_mistakes, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
