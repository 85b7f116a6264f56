/* SPDX-License-Identifier: MIT */
/* gpuvec_select against a plain loop, and with each kind of argument. */
#include <math.h>

#include "algorithms/items.h"
#include "ledger.h"

#define VALUES INTS(1, 2, 3, 4, 5)
#define MASK VECTOR_OF(ctx, GPUVEC_U8, uint8_t, 0, 2, 0, 128, 1)

/* The output has room for all values in one round, and for just those kept in the other. */
static void check_select(gpuvec_context *ctx, gpuvec_type type, size_t n, uint64_t percent)
{
    uint64_t seed = n + percent;
    const items values = items_random(type, n, "last", &seed), flags = items_new(GPUVEC_BOOL, n);
    const items blank = items_new(type, n + 1), expected = items_new(type, n + 1);
    size_t kept = 0;

    for (size_t i = 0; i < n; i++) {
        item_set(flags, i, number_of(tap_random(&seed) % 100 < percent));
        if (item_get(flags, i).integer)
            item_set(expected, kept++, item_get(values, i));
    }

    gpuvec_vector *x = upload(ctx, values), *mask = upload(ctx, flags);

    for (int tight = 0; tight < 2; tight++) {
        gpuvec_vector *all = upload(ctx, blank), *out = NULL;
        gpuvec_vector *count = tap_vector(ctx, GPUVEC_U64, 1, NULL);

        if (!CHECK_OK(ctx, gpuvec_vector_view(all, 0, tight ? kept : n, 1, &out)) ||
            !CHECK_OK(ctx, gpuvec_select(x, mask, out, NULL, count)) ||
            !CHECK_VALUES(count, uint64_t, kept) || !CHECK_ITEMS(all, expected))
            tap_note("%zu of %zu %s, round %d", kept, n, gpuvec_type_name(type), tight);
        FREE_VECTORS(all, out);
    }
    FREE_VECTORS(x, mask);
    FREE_ITEMS(values, flags, blank, expected);
}

static void every_type_and_length(gpuvec_context *ctx)
{
    static const uint64_t percents[] = {50, 100, 1, 0};
    gpuvec_type type = FIRST_TYPE;

    do {
        for (size_t step = 0, n; next_length(&step, &n);)
            check_select(ctx, type, n, percents[(step + type) % 4]);
    } while (next_type(&type));
    check_select(ctx, GPUVEC_F32, tap_quick() ? 300001 : 5000001, 30);
}

static void check_rows(gpuvec_context *ctx, size_t rows, size_t width)
{
    uint64_t seed = rows + width;
    const items values = items_random(GPUVEC_F32, rows * width, "last", &seed);
    const items flags = items_random(GPUVEC_BOOL, rows, "last", &seed);
    items expected = items_new(GPUVEC_F32, values.length);
    gpuvec_vector *x = upload(ctx, values), *mask = upload(ctx, flags), *out = EMPTY(GPUVEC_F32);
    gpuvec_vector *on_device = tap_vector(ctx, GPUVEC_U64, 1, NULL);
    size_t count = 0;

    expected.length = 0;
    for (size_t i = 0; i < values.length; i++)
        if (item_get(flags, i / width).integer)
            item_set(expected, expected.length++, item_get(values, i));
    if (!CHECK_OK(ctx, gpuvec_select(x, mask, out, &count, NULL)) ||
        !CHECK_INT(count, expected.length / width) || !CHECK_ITEMS(out, expected) ||
        !CHECK_OK(ctx, gpuvec_select(x, mask, x, NULL, on_device)) ||
        !CHECK_VALUES(on_device, uint64_t, count) ||
        !CHECK_ITEMS(kept_view(x, 0, expected.length, 1), expected))
        tap_note("%zu rows of %zu", rows, width);
    FREE_VECTORS(x, mask);
    FREE_ITEMS(values, flags, expected);
}

static void keeps_whole_rows(gpuvec_context *ctx)
{
    static const size_t shapes[][2] = {{8193, 3}, {9, 9001}, {1, 5},     {8192, 2},
                                       {33, 257}, {700, 32}, {100001, 7}};
    const size_t count = tap_compiles() ? 2 : sizeof shapes / sizeof shapes[0] - tap_quick();

    for (size_t i = 0; i < count; i++)
        check_rows(ctx, shapes[i][0], shapes[i][1]);
}

static void rows_need_room_for_all_their_elements(gpuvec_context *ctx)
{
    const gpuvec_vector *x = KEPT_LAZY(ctx, "iota(10)");
    gpuvec_vector *guarded = INTS(9, 9, 9, 9, 9, 9, 9);
    size_t count = 0;

    CHECK_FAILS(ctx, gpuvec_select(x, MASK, kept_view(guarded, 0, 5, 1), &count, NULL),
                GPUVEC_ERROR_LENGTH, "out");
    CHECK_INT(count, 3);
    CHECK_FAILS(ctx, settled(ctx, gpuvec_select(x, MASK, kept_view(guarded, 0, 5, 1), NULL, NULL)),
                GPUVEC_ERROR_LENGTH, "out");
    CHECK_VALUES(guarded, int32_t, 9, 9, 9, 9, 9, 9, 9);
    CHECK_OK(ctx, gpuvec_select(x, MASK, guarded, NULL, NULL));
    CHECK_VALUES(guarded, int32_t, 2, 3, 6, 7, 8, 9, 9);
}

static void lazy_inputs_are_not_stored(gpuvec_context *unused)
{
    static ledger book; /* the case's vectors are freed after it returns */
    const size_t n = tap_quick() ? 1 << 20 : 1 << 24, period = n / 4;
    gpuvec_context *ctx = ledger_context(&book);
    gpuvec_vector *out = EMPTY(GPUVEC_I64);

    (void)unused;
    CHECK_OK(ctx,
             gpuvec_select(KEPT_LAZY(ctx, "iota(n) / period", n, period),
                           KEPT_LAZY(ctx, "iota(n) % period == 7", n, period), out, NULL, NULL));
    CHECK_VALUES(out, int64_t, 0, 1, 2, 3);
    if (!CHECK(book.peak_bytes < n))
        tap_note("peak memory: %zu bytes", book.peak_bytes);
    gpuvec_context_free(ctx);
}

static void masks_of_any_type(gpuvec_context *ctx)
{
    const gpuvec_vector *masks[] = {
        MASK,
        VECTOR_OF(ctx, GPUVEC_I64, int64_t, 0, INT64_MIN, 0, 256, INT64_C(1) << 32),
        VECTOR_OF(ctx, GPUVEC_F64, double, -0.0, NAN, 0, 0.25, -1e-310),
        kept_view(VECTOR_OF(ctx, GPUVEC_I8, int8_t, 0, 1, -1, 1, 0, 1, 1, 0, 1), 0, 5, 2),
        KEPT_LAZY(ctx, "iota(5) == 1 || iota(5) > 2"),
    };

    for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++) {
        gpuvec_vector *out = EMPTY(GPUVEC_I32);
        size_t count = 0;

        CHECK_OK(ctx, gpuvec_select(VALUES, masks[i], out, &count, NULL));
        CHECK_INT(count, 3);
        CHECK_VALUES(out, int32_t, 2, 4, 5);
    }
}

static void outputs_convert_and_stride(gpuvec_context *ctx)
{
    const gpuvec_vector *real = VECTOR_OF(ctx, GPUVEC_F32, float, 0, -2.75F, 0, 1e9F, NAN);
    gpuvec_vector *bytes = EMPTY(GPUVEC_I8), *sparse = INTS(9, 9, 9, 9, 9, 9, 9, 9);

    CHECK_OK(ctx, gpuvec_select(real, MASK, bytes, NULL, NULL));
    CHECK_VALUES(bytes, int8_t, -2, 127, 0);
    CHECK_OK(ctx, gpuvec_select(KEPT_LAZY(ctx, "10 * iota(5)"), MASK, kept_view(sparse, 1, 4, 2),
                                NULL, NULL));
    CHECK_VALUES(sparse, int32_t, 9, 10, 9, 30, 9, 40, 9, 9);
}

static void counts_go_to_both_sides(gpuvec_context *ctx)
{
    const gpuvec_vector *counts = VECTOR_OF(ctx, GPUVEC_I16, int16_t, -1, -1, -1);
    gpuvec_vector *middle = kept_view(counts, 1, 1, 1), *out = EMPTY(GPUVEC_I32);
    size_t count = 0;

    CHECK_OK(ctx, gpuvec_select(VALUES, MASK, VALUES, &count, middle));
    CHECK_INT(count, 3);
    CHECK_VALUES(counts, int16_t, -1, 3, -1);
    CHECK_OK(ctx, gpuvec_select(EMPTY(GPUVEC_I32), EMPTY(GPUVEC_BOOL), out, &count, middle));
    CHECK_INT(count, 0);
    CHECK_VALUES(counts, int16_t, -1, 0, -1);
    CHECK_OK(ctx, gpuvec_select(VALUES, INTS(0, 0, 0, 0, 0), out, NULL, NULL));
    CHECK_INT(gpuvec_vector_length(out), 0);
}

static void short_output_is_left_alone(gpuvec_context *ctx)
{
    gpuvec_vector *guarded = INTS(9, 9, 9, 9);
    size_t count = 0;

    for (size_t room = 0; room < 3; room++) {
        gpuvec_vector *out = kept_view(guarded, 1, room, 1);

        CHECK_FAILS(ctx, settled(ctx, gpuvec_select(VALUES, MASK, out, NULL, NULL)),
                    GPUVEC_ERROR_LENGTH, "3");
        count = 0;
        CHECK_FAILS(ctx, gpuvec_select(VALUES, MASK, out, &count, NULL), GPUVEC_ERROR_LENGTH, "3");
        CHECK_INT(count, 3);
    }
    CHECK_VALUES(guarded, int32_t, 9, 9, 9, 9);
}

static void output_may_overlap_inputs(gpuvec_context *ctx)
{
    const size_t n = 300000;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_U8, n, NULL);
    const items expected = items_new(GPUVEC_U8, n / 3 * 2);

    for (size_t i = 0, kept = 0; i < n; i++)
        if (i % 3)
            item_set(expected, kept++, number_of((int64_t)(i % 251 + 1)));
    for (size_t way = 0; way < 4; way++) {
        gpuvec_vector *out = kept_view(x, way & 1 ? n / 3 : 0, expected.length, 1);

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = iota(n) % 3 ? iota(n) % 251 + 1 : 0", x, n));
        CHECK_OK(ctx, gpuvec_select(x, way & 2 ? KEPT_LAZY(ctx, "x > 0", x) : x, out, NULL, NULL));
        CHECK_ITEMS(out, expected);
    }
    items_free(expected);
}

static void input_may_hold_the_empty_output(gpuvec_context *ctx)
{
    const gpuvec_vector *x = VALUES;
    gpuvec_vector *out = EMPTY(GPUVEC_I32);

    CHECK_OK(ctx, gpuvec_select(KEPT_LAZY(ctx, "concat(out, x)", out, x), MASK, out, NULL, NULL));
    CHECK_VALUES(out, int32_t, 2, 4, 5);
}

static void refuses_mistakes(gpuvec_context *ctx)
{
    const gpuvec_vector *x = VALUES, *mask = MASK;
    const gpuvec_vector *endless = KEPT_LAZY(ctx, "iota(1 << 61)");
    gpuvec_vector *out = INTS(9, 9, 9);

    CHECK_FAILS(ctx, gpuvec_select(NULL, mask, out, NULL, NULL), GPUVEC_ERROR_ARGUMENT, "values");
    CHECK_FAILS(ctx, gpuvec_select(x, NULL, out, NULL, NULL), GPUVEC_ERROR_ARGUMENT, "mask");
    CHECK_FAILS(ctx, gpuvec_select(x, mask, NULL, NULL, NULL), GPUVEC_ERROR_ARGUMENT, "out");
    CHECK_FAILS(ctx, gpuvec_select(x, mask, KEPT_LAZY(ctx, "x", x), NULL, NULL),
                GPUVEC_ERROR_ARGUMENT, "out");
    CHECK_FAILS(ctx, gpuvec_select(x, INTS(1, 1), out, NULL, NULL), GPUVEC_ERROR_LENGTH,
                "mask has length 2, but values has length 5");
    CHECK_FAILS(ctx, gpuvec_select(x, EMPTY(GPUVEC_BOOL), out, NULL, NULL), GPUVEC_ERROR_LENGTH,
                "mask has length 0");
    CHECK_FAILS(ctx, gpuvec_select(EMPTY(GPUVEC_I32), mask, out, NULL, NULL), GPUVEC_ERROR_LENGTH,
                "values has length 0");
    CHECK_FAILS(ctx, gpuvec_select(x, mask, out, NULL, INTS(0, 0)), GPUVEC_ERROR_LENGTH,
                "device_count");
    CHECK_FAILS(ctx, gpuvec_select(x, mask, out, NULL, tap_vector(ctx, GPUVEC_F64, 1, NULL)),
                GPUVEC_ERROR_ARGUMENT, "device_count");
    CHECK_FAILS(ctx, gpuvec_select(endless, endless, out, NULL, NULL), GPUVEC_ERROR_LIMIT,
                "values");
    CHECK_VALUES(out, int32_t, 9, 9, 9);
}

static void a_mask_is_counted_at_any_alignment(gpuvec_context *ctx)
{
    enum {
        LENGTH = 5000
    };
    uint8_t flags[LENGTH];
    uint64_t seed = 1;

    for (size_t i = 0; i < LENGTH; i++)
        flags[i] = (uint8_t)(1U << tap_random(&seed) % 12);

    gpuvec_vector *all = tap_vector(ctx, GPUVEC_U8, LENGTH, flags);

    for (size_t first = 0; first <= 16; first++)
        for (size_t n = 3; first + n <= LENGTH; n = 4 * n + first % 5) {
            gpuvec_vector *mask = kept_view(all, first, n, 1), *out = EMPTY(GPUVEC_U8);
            size_t set = 0;

            for (size_t i = first; i < first + n; i++)
                set += flags[i] != 0;
            CHECK_OK(ctx, gpuvec_select(mask, mask, out, NULL, NULL));
            CHECK_INT(gpuvec_vector_length(out), set);
        }
}

int main(void)
{
    static const tap_case cases[] = {
        {"select agrees with a loop, for every type and length", every_type_and_length,
         TAP_EVERYWHERE},
        {"a shorter mask keeps whole rows, and counts them", keeps_whole_rows, TAP_EVERYWHERE},
        {"rows need room for all their elements", rows_need_room_for_all_their_elements,
         TAP_EVERYWHERE},
        {"lazy values and masks take no memory of their length", lazy_inputs_are_not_stored,
         TAP_EVERYWHERE},
        {"a mask of any kind keeps whatever is not zero", masks_of_any_type, TAP_EVERYWHERE},
        {"the output may be of another type, or strided", outputs_convert_and_stride,
         TAP_EVERYWHERE},
        {"the count goes to the host and to the device", counts_go_to_both_sides, TAP_EVERYWHERE},
        {"a mask is counted at any alignment", a_mask_is_counted_at_any_alignment, TAP_BACKENDS},
        {"a short output gives the length needed, and is left as it was",
         short_output_is_left_alone, TAP_EVERYWHERE},
        {"the output may overlap the values and the mask", output_may_overlap_inputs,
         TAP_EVERYWHERE},
        {"a lazy input is read before the output grows", input_may_hold_the_empty_output,
         TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", refuses_mistakes, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
