/* SPDX-License-Identifier: MIT */
/* The reducers at_min and at_max, which take the row that came with another column's value. */
#include "scratch-files.h"
#include "sparse/files.h"
#include "sparse/maps.h"

#include <math.h>
#include <stdlib.h>

#define REFUSED(call, words) CHECK_FAILS(ctx, call, GPUVEC_ERROR_ARGUMENT, words)

static gpusparse_map *depth_buffer(gpuvec_context *ctx, const char *own, const char *following)
{
    return map_of(
        ctx, GPUVEC_I32,
        COLUMNS(COLUMN("depth", GPUVEC_F32, 1, own), {"id", GPUVEC_I32, 1, following, -1, NULL}));
}

static void the_first_best_wins(gpuvec_context *ctx)
{
    gpusparse_map *map = depth_buffer(ctx, "min", "at_min(depth)");

    INSERT(map, I32(1, 2, 1, 1, 3), F32(5, 4, 3, 3, 9), I32(10, 20, 30, 40, 50));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "id"), int32_t, 30, 20, 50);
    INSERT(map, I32(1, 2), F32(3, 2), I32(60, 70));
    INSERT(map, I32(3), F32(1), NULL);
    INSERT(map, I32(1, 4), NULL, I32(80, 90));
    FLUSH(map);
    CHECK_VALUES(column_of(map, "depth"), float, 3, 2, 1, 0);
    CHECK_VALUES(column_of(map, "id"), int32_t, 30, 70, -1, 90);
    gpusparse_map_free(map);
}

static void nan_and_zeros(gpuvec_context *ctx)
{
    for (int greatest = 0; greatest < 2; greatest++) {
        gpusparse_map *map = greatest ? depth_buffer(ctx, "max", "at_max(depth)")
                                      : depth_buffer(ctx, "min", "at_min(depth)");

        INSERT(map, I32(1, 1, 1, 1, 2, 2, 3, 3),
               F32(1, -NAN, NAN, -INFINITY, 0.0F, -0.0F, INFINITY, -INFINITY),
               I32(1, 2, 3, 4, 5, 6, 7, 8));
        FLUSH(map);
        CHECK_VALUES(column_of(map, "id"), int32_t, 2, 6 - greatest, 8 - greatest);
        gpusparse_map_free(map);
    }
}

static void every_type_and_length_of_run(gpuvec_context *ctx)
{
    static const gpuvec_type types[] = {GPUVEC_BOOL, GPUVEC_I8,  GPUVEC_U16, GPUVEC_I32,
                                        GPUVEC_F32,  GPUVEC_I64, GPUVEC_U64, GPUVEC_F64};
    const size_t count = tap_quick() ? 3000 : 40000;
    uint64_t *keys = tap_allocate(count, sizeof *keys);

    for (size_t turn = 0; turn < 2 * COUNT_OF(types); turn++) {
        twin *t = twin_new(ctx, GPUVEC_I64,
                           COLUMNS(COLUMN("by", types[turn / 2], 1, turn % 2 ? "max" : "min"),
                                   COLUMN("row", GPUVEC_I32, 1 + turn % 3,
                                          turn % 2 ? "at_max(by)" : "at_min(by)")));

        /* The later batches each give one column, whose values may ride with their keys. */
        for (uint32_t given = 3; given; given--) {
            for (size_t i = 0; i < count; i++)
                keys[i] = twin_random(t, 1 + twin_random(t, 2) * twin_random(t, 3000 / given));
            twin_insert(t, keys, count, given);
            twin_flush(t);
            twin_check_lookups(t);
        }
        twin_free(t);
    }
    free(keys);
}

static void a_later_leader(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I32,
               COLUMNS(COLUMN("id", GPUVEC_I32, 1, "last"), COLUMN("f(x)", GPUVEC_I32, 1, "max")));
    gpusparse_map *copy = NULL;
    const char *reducer = NULL;

    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "id", "at_max(f(x))"));
    CHECK_OK(ctx, gpusparse_map_column_info(map, 0, NULL, NULL, NULL, &reducer, NULL));
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "id", reducer));
    CHECK_OK(ctx, gpusparse_map_clone(map, ctx, &copy));
    if (has_libzip()) {
        scratch_enter();
        CHECK_OK(ctx, gpusparse_map_save(copy, "map.npz"));
        gpusparse_map_free(copy);
        CHECK_OK(ctx, gpusparse_map_open(ctx, "map.npz", &copy));
    }
    INSERT(copy, I32(1, 1, 1), I32(10, 20, 30), I32(4, 6, 5));
    FLUSH(copy);
    CHECK_VALUES(column_of(copy, "id"), int32_t, 20);
    gpusparse_map_free(copy);
    gpusparse_map_free(map);
}

static void misuse(gpuvec_context *ctx)
{
    gpusparse_map *map = depth_buffer(ctx, "min", "at_min(depth)");

    CHECK_OK(ctx, gpusparse_map_add_column(map, "wide", GPUVEC_I8, 2, "min"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "low", GPUVEC_I8, 1, "min"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "set", GPUVEC_BOOL, 1, "or"));
    REFUSED(gpusparse_map_add_column(map, "x", GPUVEC_I8, 1, "at_min(dept)"), "name of one");
    REFUSED(gpusparse_map_add_column(map, "x", GPUVEC_I8, 1, "at_min("), "name of one");
    REFUSED(gpusparse_map_add_column(map, "x", GPUVEC_I8, 1, "at_max(depth)"), "reducer \"max\"");
    REFUSED(gpusparse_map_add_column(map, "x", GPUVEC_I8, 1, "at_min(wide)"), "width 1");
    REFUSED(gpusparse_map_set_reducer(map, "low", "at_min(low)"), "itself");
    REFUSED(gpusparse_map_set_reducer(map, "depth", "sum"), "while column 'id'");
    REFUSED(gpusparse_map_set_mask(map, "depth", "set"), "no mask");
    REFUSED(gpusparse_map_set_mask(map, "id", "set"), "no mask");
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "low", "set"));
    REFUSED(gpusparse_map_set_reducer(map, "id", "at_min(low)"), "mask");
    REFUSED(gpusparse_map_set_reducer(map, "low", "at_min(depth)"), "mask");
    REFUSED(gpusparse_map_set_reducer(map, "set", "at_min(depth)"), "is a mask");
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "id", "last"));
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "depth", "sum"));
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"the first best value wins, the stored one included", the_first_best_wins, TAP_BACKENDS},
    {"NaN and zeros rank as min and max have them", nan_and_zeros, TAP_BACKENDS},
    {"every type of leader agrees with the model, in short and long runs",
     every_type_and_length_of_run, TAP_BACKENDS},
    {"a leader may come later, also in a copy and a file", a_later_leader, TAP_BACKENDS},
    {"a leader that does not suit is refused, and one that does stays so", misuse, TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
