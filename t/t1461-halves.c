/* SPDX-License-Identifier: MIT */
/* f16 and bf16 in formulas, in the algorithms and in a map. From 2048 on, f16 steps by 2. */
#include <gpuvec-exchange.h>

#include "sparse/maps.h"
#include "typed.h"

static void arithmetic_is_in_f32(gpuvec_context *ctx)
{
    gpuvec_vector *h = TYPED(F16, "2048, 1, -3"), *b = TYPED(BF16, "1, 256, 2");
    gpuvec_vector *y = EMPTY(GPUVEC_F64), *z = EMPTY(GPUVEC_F64);

    EVAL("y = h + b; h = h + 1 + 1; z = f16(y) + bf16(y)", y, h, b, z);
    CHECK_LIST(y, "2049, 257, -1");
    CHECK_LIST(h, "2050, 3, -1");
    CHECK_LIST(z, "4096, 513, -2");
    EVAL("var v = h; repeat (4) { v += 1 } y = v; z = min(h, -f16(b))", h, y, z, b);
    CHECK_LIST(y, "2052, 7, 3");
    CHECK_LIST(z, "-1, -256, -2");
    EVAL("y = max(h, h[::-1]); z = bits(h) + (h ? 0 : 1) + !f16(-0.0)", y, h, z);
    CHECK_LIST(y, "2050, 3, 2050");
    CHECK_LIST(z, "0x6802, 0x4201, 0xbc01");
    REFUSES("needs integers", "y = h & 1", y, h);
    REFUSES("must be an integer, not bf16", "y = y[b]", y, b);
}

static void order_is_that_of_the_values(gpuvec_context *ctx)
{
    gpuvec_vector *h = TYPED(F16, "2, -1, 2048, -3, 1"), *y = EMPTY(GPUVEC_F64);
    gpuvec_vector *many = typed_vector(ctx, GPUVEC_BF16, "100 - iota(70000) % 201");
    gpuvec_vector *few = EMPTY(GPUVEC_BF16);

    EVAL("y = concat(sum(h), min(h), argmin(h), min_positive(h), infnorm(h), argsort(h),"
         "search(sort(h), concat(-2, 1.5)), cumsum(h)[-1], segmax(h, concat(0, 2, 5)));"
         "h = sort(h); few = sort(many)[:2]",
         y, h, few, many);
    CHECK_LIST(y, "2047, -3, 3, 1, 2048, 3, 1, 4, 0, 2, 1, 3, 2047, 2, 2048");
    CHECK_LIST(h, "-3, -1, 1, 2, 2048");
    CHECK_LIST(few, "-100, -100");
}

static void a_scatter_rounds_once(gpuvec_context *ctx)
{
    gpuvec_vector *h = TYPED(F16, "9, 2048, 9, -5, 9, 7"), *i = I32(0, 1, 0, 0, 0), *odd = NULL;

    CHECK_OK(ctx, gpuvec_vector_view(h, 1, 3, 2, &odd));
    tap_keep(odd);
    EVAL("odd[i] += 1; h[0] = 8", odd, i, h);
    CHECK_LIST(h, "8, 2052, 9, -4, 9, 7");
    EVAL("odd[i] min= f16(-6 + iota(5)); h[i + 4] = 0.5", odd, i, h);
    CHECK_LIST(h, "8, -6, 9, -5, 0.5, 0.5");
}

static void results_come_and_go(gpuvec_context *ctx)
{
    uint16_t bits = 0xc000;
    const gpuvec_arg args[] = {{"r", GPUVEC_ARG_RESULT, GPUVEC_F16, {.result = &bits}},
                               {"k", GPUVEC_ARG_NUMBER, GPUVEC_BF16, {.f64 = 3}}};

    CHECK_OK(ctx, gpuvec_eval(ctx, "r += k; r *= 2", args, 2));
    CHECK_INT(bits, 0x4000);
}

static void algorithms_accumulate_in_f32(gpuvec_context *ctx)
{
    gpuvec_vector *h = TYPED(F16, "2048, 1, 1, 1, 1"), *keys = TYPED(BF16, "0.0, -0.0, 0, 3, 3");
    gpuvec_vector *out = EMPTY(GPUVEC_F16), *runs = EMPTY(GPUVEC_BF16), *sums = EMPTY(GPUVEC_F16);
    gpuvec_vector *kept = EMPTY(GPUVEC_BF16);
    double total = 0;

    CHECK_OK(ctx, gpuvec_reduce(h, "a + b", GPUVEC_AS("", 1), GPUVEC_ARG(&total)));
    CHECK_REAL(total, 2053);
    CHECK_OK(ctx, gpuvec_scan(h, "min", GPUVEC_SCAN_EXCLUSIVE, out));
    CHECK_LIST(out, "inf, 2048, 1, 1, 1");
    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, h, NULL, "a + b", runs, sums, NULL, NULL));
    CHECK_LIST(runs, "0, 3");
    CHECK_LIST(sums, "2050, 2");
    CHECK_OK(ctx, gpuvec_select(h, keys, kept, NULL, NULL));
    CHECK_LIST(kept, "1, 1");
}

static void columns_fold(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(
        ctx, GPUVEC_I32,
        COLUMNS(COLUMN("sum", GPUVEC_F16, 1, "sum"), COLUMN("min", GPUVEC_BF16, 1, "min"),
                COLUMN("at", GPUVEC_F16, 1, "at_min(min)"), COLUMN("own", GPUVEC_F16, 1, "a + b"),
                COLUMN("last", GPUVEC_F16, 1, "last"), COLUMN("count", GPUVEC_BF16, 1, "count")));
    gpuvec_vector *h = TYPED(F16, "2048, 1, 1, 3"), *b = TYPED(BF16, "-1, -2, 1, 5");
    gpuvec_vector *odd_nan = VECTOR_OF(ctx, GPUVEC_F16, uint16_t, 0xfc01);

    for (int round = 0; round < 2; round++) {
        INSERT(map, I32(7, 7, 7, 9), h, b, h, h, odd_nan, NULL);
        FLUSH(map);
    }
    CHECK_LIST(column_of(map, "sum"), "4100, 6");
    CHECK_LIST(column_of(map, "own"), "4100, 6");
    CHECK_LIST(column_of(map, "min"), "-2, 5");
    CHECK_LIST(column_of(map, "at"), "1, 3");
    CHECK_LIST(column_of(map, "count"), "6, 2");
    CHECK_VALUES(column_of(map, "last"), uint16_t, 0xfc01, 0xfc01);
    CHECK_FAILS(ctx, gpusparse_map_set_reducer(map, "sum", "xor"), GPUVEC_ERROR_FORMULA, "is f16");
    gpusparse_map_free(map);
}

static void files_refuse_what_they_lack(gpuvec_context *ctx)
{
    CHECK_FAILS(ctx, gpuvec_vector_save_npy(EMPTY(GPUVEC_BF16), "/dev/null"), GPUVEC_ERROR_FORMAT,
                "bf16, which .npy lacks");
    CHECK_FAILS(ctx, gpuvec_vector_save_mat(EMPTY(GPUVEC_F16), "/dev/null", "x"),
                GPUVEC_ERROR_FORMAT, "f16, which .mat lacks");
}

int main(void)
{
    static const tap_case cases[] = {
        {"arithmetic is in f32, and stores and casts round", arithmetic_is_in_f32, TAP_BACKENDS},
        {"reductions, sorts and searches go by value", order_is_that_of_the_values, TAP_BACKENDS},
        {"a scatter rounds each element once", a_scatter_rounds_once, TAP_BACKENDS},
        {"a result is read and received as bits", results_come_and_go, TAP_BACKENDS},
        {"the algorithms accumulate in f32", algorithms_accumulate_in_f32, TAP_BACKENDS},
        {"a map's columns fold by value", columns_fold, TAP_BACKENDS},
        {"files refuse a type that they lack", files_refuse_what_they_lack, TAP_CPU},
    };

    return TAP_RUN(cases);
}
