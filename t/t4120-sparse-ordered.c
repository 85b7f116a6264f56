/* SPDX-License-Identifier: MIT */
/* Batches and lookups whose keys are already in order, which the CPU merges. */
#include "sparse/maps.h"

#include <stdlib.h>
#include <string.h>

static const gpuvec_type key_types[] = {GPUVEC_I64, GPUVEC_U32, GPUVEC_U64, GPUVEC_I32};

/* The batches overlap and repeat keys, so "last" and "first" show whether the sort is stable. */
static void queue_sorted_batches(twin *t, size_t batches, size_t items, uint32_t shift)
{
    uint64_t *keys = tap_allocate(2 * items, sizeof *keys);

    for (size_t batch = 0; batch < batches; batch++) {
        const size_t count = 1 + twin_random(t, 2 * items / batches);

        for (size_t i = 0; i < count; i++)
            keys[i] = (i ? keys[i - 1] : 0) + (twin_random(t, 4) << shift) + (i % 16 == 15);
        twin_insert(t, keys, count, ALL_COLUMNS);
    }
    free(keys);
}

static void sorted_batches(gpuvec_context *ctx)
{
    static const column_spec columns[] = {COLUMN("last", GPUVEC_I32, 1, "last"),
                                          COLUMN("first", GPUVEC_I64, 1, "first")};
    static const size_t batches[] = {1, 2, 3, 4, 5, 8, 9, 16, 17};

    for (size_t i = 0; i < 4 * COUNT_OF(batches); i++) {
        const gpuvec_type key_type = key_types[i % 4];
        twin *t = twin_new(ctx, key_type, columns, 1 + i / 2 % 2);
        const uint32_t shift = gpuvec_type_size(key_type) == 8 && i % 3 ? 36 : 0;

        t->seed = i;
        for (size_t round = 0; round < 2; round++) {
            queue_sorted_batches(t, batches[i / 4], round || tap_quick() ? 3000 : 40000, shift);
            twin_flush(t);
        }
        if (!twin_check_all(t))
            tap_note("in case %zu, with %zu batches", i, batches[i / 4]);
        twin_free(t);
    }
}

/* Mostly lone keys, with runs of up to 150 among them, some of which span two threads' shares. The
 * values include signalling NaNs and -0, and the keys ascend twice. */
static void fill_with_runs(uint64_t *keys, uint32_t *bits, size_t count, uint64_t gap)
{
    static const uint32_t odd_values[] = {0x7f800001, 0xffa00000, 0x80000000, 0x7f800000};

    for (size_t i = 0; i < count; i++) {
        const size_t place = i % (count / 2), group = place / 199, within = place % 199;
        const float plain = (float)(i % 23) - 7.5F;
        const bool is_in_run = within < group % 151;

        keys[i] = gap * 199 * group + (is_in_run ? 0 : gap * within + (i > place ? i % 3 : 0));
        memcpy(&bits[i], &plain, sizeof plain);
        if (i % 101 == 0)
            bits[i] = odd_values[i / 101 % COUNT_OF(odd_values)];
    }
}

/* A lone column is folded as the runs are found. With a second one, it is folded afterwards. */
static void first_fill(gpuvec_context *ctx)
{
    enum {
        COUNT = 70005 /* the shares then start at odd places too */
    };
    static const char *const reducers[] = {"sum", "max", "last"};
    static const uint64_t gaps[] = {2, 0x12345678901};
    uint64_t *keys = tap_allocate(COUNT, sizeof *keys);
    uint32_t *bits = tap_allocate(COUNT, sizeof *bits);
    uint32_t *want = tap_allocate(COUNT, sizeof *want), *got = tap_allocate(COUNT, sizeof *got);

    for (size_t i = 0; i < COUNT_OF(reducers) * COUNT_OF(gaps); i++) {
        const column_spec columns[] = {COLUMN("v", GPUVEC_F32, 1, reducers[i / 2]),
                                       COLUMN("n", GPUVEC_I32, 1, "count")};
        gpusparse_map *lone = map_of(ctx, GPUVEC_I64, columns, 1);
        gpusparse_map *paired = map_of(ctx, GPUVEC_I64, columns, 2);

        fill_with_runs(keys, bits, COUNT, gaps[i % 2]);
        INSERT(lone, tap_vector(ctx, GPUVEC_I64, COUNT, keys),
               tap_vector(ctx, GPUVEC_F32, COUNT, bits));
        INSERT(paired, tap_vector(ctx, GPUVEC_I64, COUNT, keys),
               tap_vector(ctx, GPUVEC_F32, COUNT, bits));
        FLUSH(lone);
        FLUSH(paired);

        const size_t size = size_of(paired);

        CHECK_OK(ctx, gpusparse_export(paired, NULL, 0, size, keys));
        CHECK_VECTOR(keys_of(lone), keys, size);
        CHECK_OK(ctx, gpusparse_export(paired, "v", 0, size, want));
        CHECK_OK(ctx, gpusparse_export(lone, "v", 0, size, got));
        for (size_t k = 0; k < size && CHECK_INT(got[k], want[k]); k++)
            continue;
        gpusparse_map_free(lone);
        gpusparse_map_free(paired);
    }
    free(keys);
    free(bits);
    free(want);
    free(got);
}

enum {
    STORED = 40000,
    LOWEST = -30000,
    GAP = 3
};

/* The map has LOWEST + GAP * i, with the value i, less a removed key and plus one in the tail. */
enum {
    REMOVED = LOWEST + GAP * 1000,
    ADDED = LOWEST + GAP * 2000 + 1,
    ADDED_VALUE = -5,
    BACKGROUND = -9
};

static int32_t value_of(int64_t key)
{
    const int64_t offset = key - LOWEST;

    if (key == ADDED)
        return ADDED_VALUE;
    if (key == REMOVED || offset < 0 || offset % GAP || offset / GAP >= STORED)
        return BACKGROUND;
    return (int32_t)(offset / GAP);
}

static int64_t keys_below(int64_t key)
{
    const int64_t steps = key <= LOWEST ? 0 : (key - LOWEST + GAP - 1) / GAP;

    return (steps < STORED ? steps : STORED) - (key > REMOVED) + (key > ADDED);
}

/* Unsigned keys are moved up by origin. */
static gpusparse_map *untidy_map(gpuvec_context *ctx, gpuvec_type key_type, int64_t origin)
{
    gpusparse_map *map =
        map_of(ctx, key_type, COLUMNS({"v", GPUVEC_I32, 1, "sum", BACKGROUND, NULL}));

    CHECK_OK(ctx, gpusparse_load(map, ramp(ctx, key_type, STORED, origin + LOWEST, GAP),
                                 VALUES(ramp(ctx, GPUVEC_I32, STORED, 0, 1))));
    INSERT(map, ramp(ctx, key_type, 1, origin + ADDED, 0), I32(ADDED_VALUE));
    REMOVE(map, ramp(ctx, key_type, 1, origin + REMOVED, 0));
    FLUSH(map);
    return map;
}

/* The keys start below the map's and end above them. */
static void check_ascending(gpuvec_context *ctx, gpuvec_type key_type, int64_t step)
{
    const int64_t origin = key_type == GPUVEC_U32 || key_type == GPUVEC_U64 ? 100000 : 0;
    const int64_t first = LOWEST - 300 * step / 7;
    const size_t count = (size_t)((int64_t)GAP * STORED / step) + 600;
    gpusparse_map *map = untidy_map(ctx, key_type, origin);
    const gpuvec_vector *keys = ramp(ctx, key_type, count, origin + first, step);
    gpuvec_vector *out = EMPTY(GPUVEC_I64);
    int32_t *values = tap_allocate(count, sizeof *values);
    int64_t *bounds = tap_allocate(count, sizeof *bounds);

    for (size_t i = 0; i < count; i++) {
        values[i] = value_of(first + (int64_t)i * step);
        bounds[i] = keys_below(first + (int64_t)i * step);
    }
    CHECK_VECTOR(values_at(map, keys, "v", GPUVEC_I32), values, count);
    CHECK_OK(ctx, gpusparse_lower_bound(map, keys, out));
    CHECK_VECTOR(out, bounds, count);
    gpusparse_map_free(map);
    free(values);
    free(bounds);
}

static void ascending_lookups(gpuvec_context *ctx)
{
    static const int64_t steps[] = {1, 7, 13, 47, 50};

    for (size_t k = 0; k < COUNT_OF(key_types); k++)
        for (size_t s = 0; s < COUNT_OF(steps); s++)
            check_ascending(ctx, key_types[k], steps[s]);
}

static void one_key_out_of_order(gpuvec_context *ctx)
{
    enum {
        COUNT = 1000
    };
    gpusparse_map *map = untidy_map(ctx, GPUVEC_I64, 0);
    int64_t keys[COUNT];
    int32_t values[COUNT];

    for (size_t odd = 250; odd < 262; odd++) {
        for (size_t i = 0; i < COUNT; i++) {
            keys[i] = GAP * ((int64_t)i - (i == odd ? 9 : 0));
            values[i] = value_of(keys[i]);
        }
        CHECK_VECTOR(values_at(map, tap_vector(ctx, GPUVEC_I64, COUNT, keys), "v", GPUVEC_I32),
                     values, COUNT);
    }
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"sorted batches keep their order in a flush", sorted_batches, TAP_BACKENDS},
    {"a first fill of one column has the bits of any other fold", first_fill, TAP_BACKENDS},
    {"ascending lookups see the head, the tail and removals", ascending_lookups, TAP_BACKENDS},
    {"one key out of order is still found", one_key_out_of_order, TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
