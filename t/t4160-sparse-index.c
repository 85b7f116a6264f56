/* SPDX-License-Identifier: MIT */
/* Searches among uneven keys: by the library, by the inline calls, and as version 1 makes them. */
#include "sparse/maps.h"

#include "gpusparse/store/tuning.h"

#include <gpusparse-view.h>

#include <fenv.h>
#include <stdlib.h>

typedef enum spread {
    EVEN,
    DRIFTING,
    ONE_FAR_KEY,
    FAR_KEYS_OF_EVERY_SIZE,
    PACKED_GRID,
    GRID_AND_FAR_KEY,
    CROWD_AT_THE_TOP,
    SMALL_CLUSTERS,
    CROWDS_OF_MANY_SIZES,
    SPREADS
} spread;

enum {
    KEYS = 1 << 17
};

static uint64_t key_at(spread kind, uint64_t i)
{
    static const uint64_t crowds[] = {4095, 4096, 4097, 1, 4352, 255, 4351, 9000};
    uint64_t crowd = 0;

    switch (kind) {
    case EVEN:
        return 5 * i + i % 3;
    case DRIFTING: /* the density drifts, so a guess is some slots off */
        return 40 * i + (i % 300 < 150 ? i % 300 : 300 - i % 300) * 9 + i * i % 23;
    case ONE_FAR_KEY:
        return i == KEYS - 1 ? UINT64_MAX : 7 * i;
    case FAR_KEYS_OF_EVERY_SIZE:
        return i < KEYS - 40 ? 3 * i : UINT64_C(1) << (64 - (KEYS - i));
    case PACKED_GRID:
        return i >> 14 << 42 | (i >> 7 & 127) << 21 | (i & 127);
    case GRID_AND_FAR_KEY:
        return i == KEYS - 1 ? UINT64_MAX : key_at(PACKED_GRID, i);
    case CROWD_AT_THE_TOP:
        return i ? UINT64_MAX - 3 * (KEYS - 1 - i) : 0;
    case SMALL_CLUSTERS: /* one or two in a bucket, with keys that lie evenly or not */
        return (i / 300 * 5 + i / 300 % 3) << 50 | (i / 300 % 7 ? 4 * (i % 300) + i % 3 : i * i);
    default:
        for (; i >= crowds[crowd % COUNT_OF(crowds)]; crowd++)
            i -= crowds[crowd % COUNT_OF(crowds)];
        return crowd << 40 | i * i;
    }
}

static uint64_t lower_bound(const uint64_t *keys, uint64_t key)
{
    return gpusparse_bisect_(keys, GPUVEC_U64, 0, KEYS, key);
}

/* Each key, its two neighbours, and one halfway to the next. */
static uint64_t query(const uint64_t *keys, size_t i)
{
    const size_t at = i % KEYS * 40503 % KEYS;

    return i / KEYS < 3 ? keys[at] + i / KEYS - 1
                        : keys[at] + (keys[(at + 1) % KEYS] - keys[at]) / 2;
}

typedef void check_fn(gpuvec_context *ctx, gpusparse_map *map, const uint64_t *keys);

static void for_every_spread(gpuvec_context *ctx, check_fn *check)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_U64, NULL, 0);
    uint64_t *keys = tap_allocate(KEYS, sizeof *keys);

    for (spread kind = 0; kind < SPREADS; kind++) {
        for (size_t i = 0; i < KEYS; i++)
            keys[i] = key_at(kind, i);
        CHECK_OK(ctx, gpusparse_load(map, tap_vector(ctx, GPUVEC_U64, KEYS, keys), NULL, 0));
        check(ctx, map, keys);
    }
    free(keys);
    gpusparse_map_free(map);
}

static void check_bounds(gpuvec_context *ctx, gpusparse_map *map, const uint64_t *keys)
{
    const size_t count = 4 * KEYS;
    uint64_t *host = tap_allocate(count, sizeof *host);
    gpuvec_vector *out = EMPTY(GPUVEC_I64);

    for (size_t i = 0; i < count; i++)
        host[i] = query(keys, i);
    CHECK_OK(ctx, gpusparse_lower_bound(map, tap_vector(ctx, GPUVEC_U64, count, host), out));
    for (size_t i = 0; i < count; i++)
        host[i] = lower_bound(keys, host[i]);
    CHECK_VECTOR(out, host, count);
    free(host);
}

/* Kernels of version 1 have this layout compiled in: lowest, shift, buckets, and their starts. */
static void check_version_1(gpuvec_context *ctx, gpusparse_map *map, const uint64_t *keys)
{
    gpusparse_view view;

    CHECK_OK(ctx, gpusparse_map_view(map, 1, &view));

    const uint64_t *index = view.index;

    CHECK(index[0] == keys[0] && index[2] == ((keys[KEYS - 1] - keys[0]) >> index[1]) + 1);
    for (uint64_t bucket = 0; bucket < index[2]; bucket++)
        if (!CHECK_INT(index[3 + bucket], lower_bound(keys, keys[0] + (bucket << index[1]))))
            break;
    CHECK_INT(index[3 + index[2]], KEYS);
}

static void check_crowding(gpuvec_context *ctx, gpusparse_map *map, const uint64_t *keys)
{
    gpusparse_view view;
    size_t crowded = 0;

    CHECK_OK(ctx, gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, &view));
    for (size_t i = 0; i < KEYS; i++) {
        gpusparse_range_ range = {0, KEYS};
        uint32_t shift;

        gpusparse_descend_(&view, &range, keys[i], &shift);
        crowded += range.last - range.first >= GPUSPARSE_INDEX_CROWD_;
    }
    CHECK_INT(crowded, 0);
}

/* The search runs in the caller's code, which may trap these. Seen from a key between two clusters,
 * a cluster's keys are all equally far in a float. */
static void check_float_flags(gpuvec_context *ctx, gpusparse_map *map, const uint64_t *keys)
{
    gpusparse_view view;
    size_t wrong = 0;

    CHECK_OK(ctx, gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, &view));
    feclearexcept(FE_ALL_EXCEPT);
    for (size_t i = 1; i < KEYS; i++) {
        const uint64_t between = keys[i] - (keys[i] - keys[i - 1]) / 2;

        wrong += gpusparse_view_find(&view, between) != (between == keys[i] ? (int64_t)i : -1);
    }
    CHECK_INT(wrong, 0);
    CHECK_INT(fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
}

static void float_flags(gpuvec_context *ctx)
{
    for_every_spread(ctx, check_float_flags);
}

static void bounds(gpuvec_context *ctx)
{
    for_every_spread(ctx, check_bounds);
}

static void version_1(gpuvec_context *ctx)
{
    for_every_spread(ctx, check_version_1);
}

static void crowding(gpuvec_context *ctx)
{
    for_every_spread(ctx, check_crowding);
}

/* Only the ends of a very large crowd are crowds themselves. */
static void crowded_ends(gpuvec_context *ctx)
{
    const int64_t n = 1500000;
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, NULL, 0);
    gpuvec_vector *keys = tap_vector(ctx, GPUVEC_I64, n, NULL), *out = EMPTY(GPUVEC_I64);
    int64_t wrong = -1;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let i = iota(n); let jumps = i64(i > 5000) + i64(i > n - 5000);"
                              "keys = 3 * i + (jumps << 30) + (i64(i == n - 1) << 62)",
                              keys, n));
    CHECK_OK(ctx, gpusparse_load(map, keys, NULL, 0));
    CHECK_OK(ctx, gpusparse_find(map, keys, out));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = sum(out != iota(n))", out, n, &wrong));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

static void from_any_slot(gpuvec_context *ctx)
{
    gpusparse_map *map = map_of(ctx, GPUVEC_I32, NULL, 0);
    gpusparse_view view;

    gpusparse_private_tuning(map)->indexed_head = 4;
    CHECK_OK(ctx, gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, &view));
    CHECK_INT(gpusparse_view_find_from(&view, 0, 0), -1);
    CHECK_OK(ctx, gpusparse_load(map, ramp(ctx, GPUVEC_I32, 200, -200, 2), NULL, 0));
    CHECK_OK(ctx, gpusparse_insert(map, I32(7, -7), NULL, 0));
    REMOVE(map, I32(-200, 10));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, &view));
    CHECK(view.tail && view.removed);

    size_t wrong = 0;

    for (int64_t key = -205; key < 205; key++)
        for (int64_t start = -2; start < 205; start++)
            wrong += gpusparse_view_find_from(&view, (uint64_t)key, start) !=
                     gpusparse_view_find(&view, (uint64_t)key);
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"lower bounds are right however the keys are spread", bounds, TAP_BACKENDS},
    {"keys outside a crowd's own table are found", crowded_ends, TAP_BACKENDS},
    {"the index stays as kernels of version 1 read it", version_1, TAP_CPU},
    {"a search on the host raises no floating-point exception", float_flags, TAP_CPU},
    {"far keys and packed grids leave no search with a crowd to bisect", crowding, TAP_CPU},
    {"a search from any slot finds what the plain one does", from_any_slot, TAP_CPU},
};

int main(void)
{
    return TAP_RUN(cases);
}
