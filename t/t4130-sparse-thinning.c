/* SPDX-License-Identifier: MIT */
/* gpusparse_remove_if, and the keys that a flush adds. */
#include "sparse/maps.h"
#include "sparse/walk.h"

#include "gpusparse/store/tuning.h"

#include <stdlib.h>

static void by_a_formula_of_the_map(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *mask;

    INSERT(map, I64(4, -1, 9, 6), I32(40, -10, 90, -60));
    FLUSH(map);
    INSERT(map, I64(6), I32(1));

    const gpuvec_vector *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &mask, "v < 0", v));
    CHECK_OK(ctx, gpusparse_remove_if(map, tap_keep(mask)));
    CHECK_VALUES(keys_of(map), int64_t, 4, 9);
    FLUSH(map);
    CHECK_VALUES(column_of(map, "v"), int32_t, 40, 1, 90);
    gpusparse_map_free(map);
}

static void by_a_column(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I32, COLUMNS(COLUMN("dead", GPUVEC_BOOL, 1, "or")));

    CHECK_OK(ctx, gpusparse_remove_if(map, EMPTY(GPUVEC_BOOL)));
    CHECK_OK(ctx, gpusparse_load(map, I32(1, 2, 3), VALUES(BOOLS(2, 0, 255))));
    CHECK_OK(ctx, gpusparse_remove_if(map, column_of(map, "dead")));
    CHECK_VALUES(keys_of(map), int32_t, 2);
    gpusparse_map_free(map);
}

static void a_bad_index_drops_nothing(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    const gpuvec_vector *flags = BOOLS(1, 1), *at = I64(0, 2);
    gpuvec_vector *mask;

    INSERT(map, I64(1, 2), I32(10, 20));
    FLUSH(map);
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &mask, "flags[at]", flags, at));
    CHECK_FAILS(ctx, gpusparse_remove_if(map, tap_keep(mask)), GPUVEC_ERROR_INDEX, "");
    CHECK_VALUES(column_of(map, "v"), int32_t, 10, 20);
    gpusparse_map_free(map);
}

static void grow_and_thin(twin *t, size_t size)
{
    uint64_t *keys = tap_allocate(size, sizeof *keys);

    for (size_t i = 0; i < size; i++)
        keys[i] = 3 * (size - i);
    for (uint64_t percent = 5; percent < 100; percent += 65) {
        twin_insert(t, keys, size, ALL_COLUMNS);
        twin_flush_with_new_keys(t);
        twin_remove_if(t, percent);
    }
    if (!twin_check_lookups(t))
        tap_note("with %zu keys", size);
    twin_free(t);
    free(keys);
}

static void at_every_size(gpuvec_context *ctx)
{
    size_t turn = 0;

    for (const size_t *size = boundary_sizes(); *size; size++, turn++) {
        twin *t = twin_new(ctx, turn % 4 < 2 ? GPUVEC_I64 : GPUVEC_U32, NULL, 0);

        walk_add_columns(t, *size > 10000 ? 0 : turn % WALK_SCHEMAS);
        grow_and_thin(t, *size);
    }
}

static void with_many_columns(gpuvec_context *ctx)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    twin *t = twin_new(ctx, GPUVEC_U64, NULL, 0);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        twin_add_column(t, &(column_spec)COLUMN(names[i], GPUVEC_I16, i + 1, "sum"));
    grow_and_thin(t, 700);
}

/* Only a long job has full tiles. */
static void in_full_tiles(gpuvec_context *ctx)
{
    const size_t size = tap_quick() ? 600001 : 3000001;
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *keys = ramp(ctx, GPUVEC_I64, size, 0, 1), *mask;
    int64_t wrong = -1;

    CHECK_OK(ctx, gpusparse_load(map, keys, VALUES(ramp(ctx, GPUVEC_I32, size, 0, -1))));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &mask, "keys % 3 != 0", keys));
    CHECK_OK(ctx, gpusparse_remove_if(map, tap_keep(mask)));
    CHECK_INT(size_of(map), size / 3 + 1);

    const gpuvec_vector *k = keys_of(map), *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = sum(k != 3 * iota(len(k)) || v != -k)", k, v, &wrong));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

static gpuvec_vector *new_keys_of(gpuvec_context *ctx, gpusparse_map *map)
{
    gpuvec_vector *added;

    CHECK_OK(ctx, gpusparse_flush_with_new_keys(map, &added));
    return tap_keep(added);
}

static void what_is_new(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    const uint64_t *taken = gpusparse_private_tuning(map)->taken;

    CHECK_INT(gpuvec_vector_length(new_keys_of(ctx, map)), 0);
    CHECK_OK(ctx, gpusparse_load(map, ramp(ctx, GPUVEC_I64, 100, 0, 10), NULL, 0));
    REMOVE(map, I64(50));
    FLUSH(map);
    REMOVE(map, I64(20));
    INSERT(map, I64(55, 20, 50, 7, 30, -4, 55), NULL);
    REMOVE(map, I64(7));
    CHECK_VALUES(new_keys_of(ctx, map), int64_t, -4, 50, 55);
    CHECK_INT(taken[GSP_PATH_REVIVE], 1);
    CHECK_INT(taken[GSP_PATH_HEAD_MERGE] + taken[GSP_PATH_SETTLE], 0);
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"a formula of the map's columns picks entries, and the queue stays", by_a_formula_of_the_map,
     TAP_EVERYWHERE},
    {"a column can be the mask", by_a_column, TAP_BACKENDS},
    {"a mask with a bad index drops nothing", a_bad_index_drops_nothing, TAP_BACKENDS},
    {"new keys and thinning agree with the model at every size", at_every_size, TAP_BACKENDS},
    {"so they do with more columns than one pass moves", with_many_columns, TAP_BACKENDS},
    {"a large map is thinned", in_full_tiles, TAP_BACKENDS},
    {"a key is new if it was absent and stays, and no entry moves for that", what_is_new,
     TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
