/* SPDX-License-Identifier: MIT */
/* The algorithms on more items than 32 bits can count. These cases run with GPUVEC_TEST_LONG=1. */
#include "algorithms/known-answers.h"
#include "ledger.h"

#define GIB ((size_t)1 << 30)

static bool runs_long_cases(void)
{
    if (!tap_long())
        tap_skip("GPUVEC_TEST_LONG=1");
    return tap_long();
}

static void lazy_runs_take_little_memory(gpuvec_context *unused)
{
    static ledger book; /* the case's vectors are freed after it returns */

    (void)unused;
    if (!runs_long_cases())
        return;

    gpuvec_context *ctx = ledger_context(&book);

    for (int bits = 30; bits <= 33; bits++)
        check_lazy_runs(ctx, INT64_C(1) << bits);
    tap_note("peak memory: %zu bytes", book.peak_bytes);
    CHECK(book.peak_bytes < GIB);
    gpuvec_context_free(ctx);
}

static void runs_are_counted_in_64_bits(gpuvec_context *ctx)
{
    const size_t n = 4 * GIB + 3;
    size_t count = 0;
    int64_t last = 0;

    if (!runs_long_cases())
        return;

    const gpuvec_vector *counting = KEPT_LAZY(ctx, "iota(n)", n);

    CHECK_OK(ctx, gpuvec_reduce_by_key(counting, NULL, NULL, "sum", NULL, NULL, &count, NULL));
    CHECK_INT(count, n);
    CHECK_OK(ctx, gpuvec_reduce(counting, "last", GPUVEC_ARG(0), GPUVEC_ARG(&last)));
    CHECK_INT(last, n - 1);
}

/* Of one byte each, so that both vectors fit in 9 GiB. */
static void select_and_scan_reach_the_end(gpuvec_context *ctx)
{
    const size_t n = 4 * GIB + GIB / 16, kept = n / 256 * 255;
    size_t count = 0;
    int64_t wrong = -1;

    if (!runs_long_cases())
        return;

    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, n, NULL), *out = EMPTY(GPUVEC_U8);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = 1", x));
    CHECK_OK(ctx, gpuvec_scan(x, "sum", GPUVEC_SCAN_EXCLUSIVE, x));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(x != iota(len(x)) % 256)", &wrong, x));
    CHECK_INT(wrong, 0);
    CHECK_OK(ctx, gpuvec_select(x, x, out, &count, NULL));
    CHECK_INT(count, kept);
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "wrong = count(out != iota(kept) % 255 + 1)", &wrong, out, kept));
    CHECK_INT(wrong, 0);

    /* An output with room for everything needs no count beforehand. */
    CHECK_OK(ctx, gpuvec_vector_clear(out));
    CHECK_OK(ctx, gpuvec_vector_resize(out, n));
    CHECK_OK(ctx, gpuvec_select(x, x, out, &count, NULL));
    CHECK_INT(count, kept);
    CHECK_OK(ctx, GPUVEC_EVAL(
                      ctx, "wrong = count(out[:kept] != iota(kept) % 255 + 1) + count(out[kept:])",
                      &wrong, out, kept));
    CHECK_INT(wrong, 0);
}

static void scatter_and_segsum_reach_the_end(gpuvec_context *ctx)
{
    const int64_t n = (int64_t)(4 * GIB) + 8;

    if (!runs_long_cases())
        return;

    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, (size_t)n, NULL), *sums = EMPTY(GPUVEC_I64);
    const gpuvec_vector *index = VECTOR_OF(ctx, GPUVEC_I64, int64_t, n - 1, n / 2, 7);
    const gpuvec_vector *offsets = VECTOR_OF(ctx, GPUVEC_I64, int64_t, 0, 8, n - 1, n);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x[index] = iota(3) + 1; sums = segsum(x + 1, offsets)", x,
                              index, sums, offsets));
    CHECK_VALUES(sums, int64_t, 8 + 3, n - 9 + 2, 1 + 1);
}

static void a_scan_in_a_formula_reaches_the_end(gpuvec_context *ctx)
{
    const size_t n = 4 * GIB + 8195;
    int64_t wrong = -1;

    if (!runs_long_cases())
        return;

    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, n, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = cumsum(x + 3)", x));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(x != u8(3 * iota(n) + 3))", &wrong, x, n));
    CHECK_INT(wrong, 0);
}

static void a_sort_is_refused_and_a_search_is_not(gpuvec_context *ctx)
{
    const size_t n = 4 * GIB + 8;
    int64_t below = -1;

    if (!runs_long_cases())
        return;

    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, n, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x[-3:] = 1", x));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 2; x[8:] = sort(x[8:])", x), GPUVEC_ERROR_LIMIT, "sort");
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "below = search(x, 1)", &below, x));
    CHECK_INT(below, n - 3);
}

static void a_bin_counts_past_32_bits(gpuvec_context *ctx)
{
    const int64_t n = (int64_t)(4 * GIB) + 8;

    if (!runs_long_cases())
        return;

    gpuvec_vector *bins = tap_vector(ctx, GPUVEC_I64, 2, NULL);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "bins[i32(iota(n) > 2)] += 1", bins, n));
    CHECK_VALUES(bins, int64_t, 3, n - 3);
}

int main(void)
{
    static const tap_case cases[] = {
        {"2^30 to 2^33 lazy items are folded by run in under 1 GiB", lazy_runs_take_little_memory,
         TAP_EVERYWHERE},
        {"more than 2^32 runs are counted, and items reduced", runs_are_counted_in_64_bits,
         TAP_EVERYWHERE},
        {"select and scan take more than 2^32 items", select_and_scan_reach_the_end,
         TAP_EVERYWHERE},
        {"cumsum takes more than 2^32 items", a_scan_in_a_formula_reaches_the_end, TAP_EVERYWHERE},
        {"2^32 items are searched, but not sorted", a_sort_is_refused_and_a_search_is_not,
         TAP_EVERYWHERE},
        {"a bin of a histogram counts past 2^32", a_bin_counts_past_32_bits, TAP_EVERYWHERE},
        {"indices and offsets may pass 2^32", scatter_and_segsum_reach_the_end, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
