/* SPDX-License-Identifier: MIT */
/* Where a flush put things, and replaying its batch with new values. */
#include "sparse/maps.h"

#include <stdlib.h>

static gpusparse_map *assembled(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");

    INSERT(map, I64(5, 1), I32(500, 100));
    FLUSH(map);
    INSERT(map, I64(9, 5), I32(1, 2));
    INSERT(map, I64(9), I32(3));
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    return map;
}

static void removals_in_a_pattern(gpuvec_context *ctx)
{
    gpusparse_map *map = assembled(ctx);

    INSERT(map, I64(7, 2), I32(1, 1));
    REMOVE(map, I64(7, 1, 9));
    INSERT(map, I64(9), I32(1));
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_ITEM_POSITIONS), int64_t, -1, 0, -1, -1, 2, 2);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_ENTRY_POSITIONS), int64_t, -1, 1, 2);
    CHECK_VALUES(part_of(ctx, map, GPUSPARSE_RUN_KEYS), int64_t, 1, 2, 7, 9);
    CHECK_FAILS(ctx, gpusparse_replay(map, VALUES(I32(1, 1, 1, 1, 1, 1))), GPUVEC_ERROR_ARGUMENT,
                "remov");
    gpusparse_map_free(map);
}

static void pattern_of_nothing(gpuvec_context *ctx)
{
    twin *t = twin_new(ctx, GPUVEC_I32, NULL, 0);

    twin_flush_with_pattern(t);
    twin_insert(t, LIST(const uint64_t, 4, 2), 0);
    twin_flush(t);
    twin_flush_with_pattern(t);
    CHECK_OK(ctx, gpusparse_replay(t->map, NULL, 0));
    twin_check_all(t);
    twin_free(t);
}

static void replay_folds_into_the_store(gpuvec_context *ctx)
{
    gpusparse_map *map = assembled(ctx);
    gpuvec_vector *v = column_of(map, "v");

    CHECK_OK(ctx, gpusparse_replay(map, VALUES(I32(10, 20, 30))));
    CHECK_VALUES(v, int32_t, 100, 522, 44);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "v = 0", v));
    CHECK_OK(ctx, gpusparse_replay(map, VALUES(I32(10, 20, 30))));
    CHECK_VALUES(v, int32_t, 0, 20, 40);
    CHECK_OK(ctx, gpusparse_replay(map, VALUES(v)));
    CHECK_VALUES(v, int32_t, 0, 40, 80);
    gpusparse_map_free(map);
}

static void bad_replays(gpuvec_context *ctx)
{
    gpusparse_map *map = assembled(ctx);

    CHECK_FAILS(ctx, gpusparse_replay(map, VALUES(I32(1, 2))), GPUVEC_ERROR_LENGTH, "values[0]");
    CHECK_FAILS(ctx, gpusparse_replay(map, VALUES(F32(1, 2, 3))), GPUVEC_ERROR_ARGUMENT,
                "values[0]");
    INSERT(map, I64(1), I32(1));
    CHECK_FAILS(ctx, gpusparse_replay(map, VALUES(I32(1, 2, 3))), GPUVEC_ERROR_ARGUMENT, "queue");
    CHECK_VALUES(column_of(map, "v"), int32_t, 100, 502, 4);
    CHECK_OK(ctx, gpusparse_discard(map));
    CHECK_OK(ctx, gpusparse_replay(map, VALUES(I32(1, 2, 3))));
    gpusparse_map_free(map);
}

static void stale_patterns(gpuvec_context *ctx)
{
    for (int way = -1; way <= CHANGE_TRIM; way++) {
        gpusparse_map *map = way < 0 ? simple_map(ctx, "sum") : assembled(ctx);

        if (way >= 0)
            CHECK_OK(ctx, change_map(ctx, map, (map_change)way));
        if (!CHECK_FAILS(ctx, gpusparse_replay(map, VALUES(I32(1, 2, 3))), GPUVEC_ERROR_OUTDATED,
                         "pattern") ||
            !CHECK_FAILS(ctx, gpusparse_pattern(map, GPUSPARSE_SORTED_ORDER, EMPTY(GPUVEC_I64)),
                         GPUVEC_ERROR_OUTDATED, "pattern"))
            tap_note("after change %d", way);
        gpusparse_map_free(map);
    }
}

static void pattern_outlasts_other_calls(gpuvec_context *ctx)
{
    gpusparse_map *map = assembled(ctx);
    gpusparse_map *other = simple_map(ctx, "sum");

    FLUSH(map);
    INSERT(other, ramp(ctx, GPUVEC_I64, 9000, 0, -1), ramp(ctx, GPUVEC_I32, 9000, 0, 1));
    FLUSH(other);
    CHECK_OK(ctx, gpuvec_context_trim(ctx));
    CHECK_OK(ctx, gpusparse_map_reserve(map, 50000, 50000));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "w", GPUVEC_F64, 2, "max"));
    CHECK_OK(ctx, gpusparse_map_swap(map, other));
    CHECK_OK(ctx, gpusparse_replay(other, VALUES(I32(1, 1, 1), F64(1, 6, 3, 4, 5, 2))));
    CHECK_VALUES(column_of(other, "v"), int32_t, 100, 503, 6);
    CHECK_VALUES(column_of(other, "w"), double, 0, 0, 3, 4, 5, 6);
    gpusparse_map_free(map);
    gpusparse_map_free(other);
}

static void patterns_of_size(twin *t, size_t n)
{
    uint64_t *keys = tap_allocate(n, sizeof *keys);

    for (size_t round = 0; round < 3 && !t->broken; round++) {
        for (size_t i = 0; i < n; i++)
            keys[i] = round == 1 ? i : twin_random(t, 2 * n) >> twin_random(t, 12);
        twin_insert(t, keys, n, ALL_COLUMNS);
        if (round == 2)
            twin_remove(t, keys, n / 3);
        twin_flush_with_pattern(t);
        if (twin_can_replay(t))
            twin_replay(t, round ? 2 : ALL_COLUMNS);
        if (!twin_check_lookups(t))
            tap_note("in round %zu, with %zu items", round, n);
    }
    twin_free(t);
    free(keys);
}

static void every_size(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++)
        patterns_of_size(twin_new(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_F32, 1, "sum"))), *n);
}

static void every_kind_of_column(gpuvec_context *ctx)
{
    for (size_t n = 5; n < 10000; n *= 12)
        patterns_of_size(twin_new(ctx, GPUVEC_U32,
                                  COLUMNS(COLUMN("mask", GPUVEC_BOOL, 4, "or"),
                                          {"block", GPUVEC_F64, 4, "last", 3, "mask"},
                                          COLUMN("own", GPUVEC_I32, 2, LAST_NONZERO),
                                          COLUMN("count", GPUVEC_I32, 1, "count"),
                                          COLUMN("stop", GPUVEC_I32, 1, "stop"))),
                         n);
}

static const tap_case cases[] = {
    {"removed keys have the position -1, and cannot be replayed", removals_in_a_pattern,
     TAP_EVERYWHERE},
    {"an empty batch has a pattern too", pattern_of_nothing, TAP_EVERYWHERE},
    {"a replay folds into the stored values, and keeps views", replay_folds_into_the_store,
     TAP_EVERYWHERE},
    {"a replay needs the right values and an empty queue", bad_replays, TAP_EVERYWHERE},
    {"a stale pattern is an error", stale_patterns, TAP_EVERYWHERE},
    {"a pattern outlasts calls that move no key", pattern_outlasts_other_calls, TAP_EVERYWHERE},
    {"patterns and replays of every size", every_size, TAP_EVERYWHERE},
    {"patterns and replays with every kind of column", every_kind_of_column, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
