/* SPDX-License-Identifier: MIT */
/* Masked block columns, whose elements exist one by one. */
#include "sparse/maps.h"

static gpusparse_map *masked_map(gpuvec_context *ctx)
{
    return map_of(ctx, GPUVEC_I64,
                  COLUMNS(COLUMN("mask", GPUVEC_BOOL, 4, "or"),
                          {"sum", GPUVEC_I32, 4, "sum", -1, "mask"},
                          {"min", GPUVEC_F32, 4, "min", -2, "mask"}));
}

static void both_one_or_neither(gpuvec_context *ctx)
{
    for (int flushes = 1; flushes <= 2; flushes++) {
        gpusparse_map *map = masked_map(ctx);

        INSERT(map, I64(7), BOOLS(1, 1, 0, 0), I32(1, 2, 3, 4), F32(5, 6, 0, 0));
        if (flushes == 2)
            FLUSH(map);
        INSERT(map, I64(7), BOOLS(1, 0, 9, 0), I32(10, 20, 30, 40), F32(3, 0, 8, 0));
        FLUSH(map);
        CHECK_VALUES(values_at(map, I64(7), "sum", GPUVEC_I32), int32_t, 11, 2, 30, -1);
        CHECK_VALUES(values_at(map, I64(7), "min", GPUVEC_F32), float, 3, 6, 8, -2);
        gpusparse_map_free(map);
    }
}

static void cleared_elements(gpuvec_context *ctx)
{
    gpusparse_map *map = masked_map(ctx);

    INSERT(map, I64(7), BOOLS(1, 1, 1, 1), I32(1, 2, 3, 4), F32(1, 2, 3, 4));
    FLUSH(map);

    gpuvec_vector *mask = column_of(map, "mask");
    const gpuvec_vector *sum = column_of(map, "sum");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "if (sum % 2 == 0) mask = false", sum, mask));
    CHECK_VALUES(values_at(map, I64(7), "sum", GPUVEC_I32), int32_t, 1, -1, 3, -1);
    INSERT(map, I64(7), BOOLS(1, 1, 0, 0), I32(10, 20, 30, 40));
    FLUSH(map);
    CHECK_VALUES(values_at(map, I64(7), "sum", GPUVEC_I32), int32_t, 11, 20, 3, -1);
    CHECK_VALUES(values_at(map, I64(7), "min", GPUVEC_F32), float, 1, -2, 3, -2);
    gpusparse_map_free(map);
}

static void background_changes(gpuvec_context *ctx)
{
    gpusparse_map *map = masked_map(ctx);
    int32_t background = 55;
    int32_t got[4];

    INSERT(map, I64(7), BOOLS(0, 1, 0, 0), I32(1, -1, 3, 4));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_map_set_background(map, "sum", &background));
    background = 0;
    CHECK_OK(ctx, gpusparse_map_background(map, "sum", &background));
    CHECK_INT(background, 55);
    CHECK_VALUES(values_at(map, I64(7, 8), "sum", GPUVEC_I32), int32_t, 55, -1, 55, 55, 55, 55, 55,
                 55);
    CHECK_OK(ctx, gpusparse_export(map, "sum", 0, 1, got));
    CHECK(got[0] == 55 && got[1] == -1);
    gpusparse_map_free(map);
}

static void mask_after_its_column(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I64,
               COLUMNS({"v", GPUVEC_I32, 2, "sum", 9, NULL}, COLUMN("mask", GPUVEC_BOOL, 2, "or")));

    INSERT(map, I64(1), I32(1, 2), BOOLS(1, 0));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "v", "mask"));
    CHECK_VALUES(values_at(map, I64(1), "v", GPUVEC_I32), int32_t, 1, 9);
    INSERT(map, I64(1), I32(10, 20), BOOLS(1, 1));
    FLUSH(map);
    CHECK_VALUES(values_at(map, I64(1), "v", GPUVEC_I32), int32_t, 11, 20);
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "v", NULL));
    INSERT(map, I64(1), I32(100, 100));
    FLUSH(map);
    CHECK_VALUES(values_at(map, I64(1), "v", GPUVEC_I32), int32_t, 111, 120);
    gpusparse_map_free(map);
}

static void against_the_model(gpuvec_context *ctx)
{
    static const size_t widths[] = {1, 3, 4, 27, 64, 512};
    uint64_t keys[600];

    for (size_t w = 0; w < (tap_quick() || tap_compiles() ? 3 : COUNT_OF(widths)); w++) {
        const size_t width = widths[w];
        const size_t count = width > 64 ? 40 : COUNT_OF(keys);
        twin *t = twin_new(ctx, GPUVEC_I32,
                           COLUMNS(COLUMN("mask", GPUVEC_BOOL, width, "or"),
                                   {"sum", GPUVEC_F32, width, "sum", 3, "mask"},
                                   {"last", GPUVEC_I8, width, "last", 4, "mask"},
                                   {"own", GPUVEC_I64, width, SUM_AND_ONE, 5, "mask"},
                                   {"plain", GPUVEC_U16, width, "max", 6, NULL}));

        for (size_t round = 0; round < 4 && !t->broken; round++) {
            for (size_t batch = 0; batch < 3; batch++) {
                for (size_t i = 0; i < count; i++)
                    keys[i] = twin_random(t, 256) >> twin_random(t, 9);
                twin_insert(t, keys, count, round ? (uint32_t)twin_random(t, 32) : ALL_COLUMNS);
                twin_remove(t, keys, round / 2 * 5);
            }
            twin_flush(t);
            if (!twin_check_all(t))
                tap_note("in round %zu, at width %zu", round, width);
            twin_clear_mask(t, 0);
        }
        twin_free(t);
    }
}

static void rules_for_masks(gpuvec_context *ctx)
{
    gpusparse_map *map = masked_map(ctx);
    const gpuvec_status refused = GPUVEC_ERROR_ARGUMENT;
    const bool yes = true;

    CHECK_OK(ctx, gpusparse_map_add_column(map, "narrow", GPUVEC_BOOL, 3, "or"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "all", GPUVEC_BOOL, 4, "and"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "other", GPUVEC_BOOL, 4, "or"));
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "min"), refused, "min");
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "narrow"), refused, "narrow");
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "all"), refused, "all");
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "nowhere"), refused, "nowhere");
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "other", "other"), refused, "other");
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "mask", "other"), refused, "mask");
    CHECK_FAILS(ctx, gpusparse_map_set_reducer(map, "mask", "and"), refused, "mask");
    CHECK_FAILS(ctx, gpusparse_map_set_background(map, "mask", &yes), refused, "mask");
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "other", "mask"));
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "other"), refused, "other");
    CHECK_FAILS(ctx, gpusparse_insert(map, I64(1), VALUES(NULL, I32(1, 2, 3, 4))), refused, "mask");

    INSERT(map, I64(1), BOOLS(0, 1, 0, 0), I32(1, 2, 3, 4));
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", NULL), refused, "queue");
    FLUSH(map);
    CHECK_VALUES(values_at(map, I64(1), "sum", GPUVEC_I32), int32_t, -1, 2, -1, -1);
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"elements on both sides fold, and those on one are taken", both_one_or_neither,
     TAP_EVERYWHERE},
    {"clearing the mask removes the element from every column", cleared_elements, TAP_EVERYWHERE},
    {"absent elements follow the background", background_changes, TAP_EVERYWHERE},
    {"a mask can come after its column, and be taken away", mask_after_its_column, TAP_EVERYWHERE},
    {"random masks of many widths agree with the model", against_the_model, TAP_EVERYWHERE},
    {"what cannot be a mask is refused", rules_for_masks, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
