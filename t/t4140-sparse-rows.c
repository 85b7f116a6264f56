/* SPDX-License-Identifier: MIT */
/* A background for each element of a wide column, and values that stretch over a batch. */
#include "sparse/maps.h"

#include <gpusparse-view.h>

static gpusparse_map *map_of_triples(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_I32, 3, "sum")));

    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "v", (int32_t[]){7, 8, 9}));
    return map;
}

static void backgrounds(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of_triples(ctx);
    int32_t got[3] = {0};

    CHECK_OK(ctx, gpusparse_load(map, I64(1, 2), NULL, 0));
    INSERT(map, I64(3), NULL);
    INSERT(map, I64(3), I32(10, 20, 30));
    FLUSH(map);
    CHECK_VALUES(values_at(map, I64(2, 3, 4), "v", GPUVEC_I32), int32_t, 7, 8, 9, 17, 28, 39, 7, 8,
                 9);
    CHECK_OK(ctx, gpusparse_map_background_row(map, "v", got));
    CHECK(got[0] == 7 && got[1] == 8 && got[2] == 9);
    CHECK_FAILS(ctx, gpusparse_map_background(map, "v", got), GPUVEC_ERROR_ARGUMENT,
                "each element");
    CHECK_OK(ctx, gpusparse_map_set_background(map, "v", &(int32_t){5}));
    CHECK_OK(ctx, gpusparse_map_background_row(map, "v", got));
    CHECK(got[0] == 5 && got[1] == 5 && got[2] == 5);
    CHECK_VALUES(values_at(map, I64(2, 4), "v", GPUVEC_I32), int32_t, 7, 8, 9, 5, 5, 5);
    gpusparse_map_free(map);
}

static void views(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of_triples(ctx);
    gpusparse_column_view view;
    gpuvec_vector *elements;

    CHECK_FAILS(ctx, gpusparse_map_column_view(map, "v", 1, &view), GPUVEC_ERROR_ARGUMENT,
                "version is 1");
    CHECK_OK(ctx, gpusparse_map_column_view(map, "v", GPUSPARSE_VIEW_VERSION, &view));
    if (CHECK(view.has_row)) {
        void *address = (void *)(uintptr_t)view.background;

        CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_I32, address, 3, &elements));
        CHECK_VALUES(tap_keep(elements), int32_t, 7, 8, 9);
    }
    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "v", (int32_t[]){4, 4, 4}));
    CHECK_OK(ctx, gpusparse_map_column_view(map, "v", 1, &view));
    CHECK(!view.reserved && view.background == 4);
    gpusparse_map_free(map);
}

static void masks(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I64,
               COLUMNS(COLUMN("v", GPUVEC_I32, 2, "sum"), COLUMN("m", GPUVEC_BOOL, 2, "or")));
    const uint8_t mixed[] = {0, 1};

    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "m", mixed));
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "v", "m"), GPUVEC_ERROR_ARGUMENT, "not false");
    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "m", (uint8_t[]){0, 0}));
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "v", "m"));
    CHECK_FAILS(ctx, gpusparse_map_set_background_row(map, "m", mixed), GPUVEC_ERROR_ARGUMENT,
                "is a mask");
    gpusparse_map_free(map);
}

static void stretching(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of_triples(ctx);

    CHECK_OK(ctx, gpusparse_load(map, I64(1, 2), VALUES(I32(100, 200, 300))));
    INSERT(map, EMPTY(GPUVEC_I64), I32(1, 2, 3));
    INSERT(map, I64(2, 3, 2), I32(1));
    INSERT(map, I64(3, 1, 3), I32(10, 20, 30));
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    CHECK_VALUES(column_of(map, "v"), int32_t, 110, 220, 330, 102, 202, 302, 21, 41, 61);
    CHECK_OK(ctx, gpusparse_replay(map, VALUES(I32(1, 0, -1))));
    CHECK_VALUES(column_of(map, "v"), int32_t, 111, 220, 329, 104, 202, 300, 24, 41, 58);
    CHECK_FAILS(ctx, gpusparse_insert(map, I64(1, 2), VALUES(I32(1, 2))), GPUVEC_ERROR_LENGTH,
                "need 6, or one row");
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"each element has its own background", backgrounds, TAP_BACKENDS},
    {"a view points to the row, and one of version 1 is refused only while there is one", views,
     TAP_BACKENDS},
    {"a mask's backgrounds stay false", masks, TAP_BACKENDS},
    {"one row or element serves a whole load, insert or replay", stretching, TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
