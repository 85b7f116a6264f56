/* SPDX-License-Identifier: MIT */
/*
 * Long random sequences of operations, compared with a naive model after every flush, with the
 * thresholds so low that every path of a flush follows every other. GPUVEC_TEST_SEED picks others.
 */
#include "sparse/maps.h"
#include "sparse/walk.h"

#include "gpusparse/store/tuning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A flush sorts in one of these ways, and changes the store in one of those. */
static const gsp_path sorts[] = {GSP_PATH_SMALL_SORT, GSP_PATH_NO_SORT,   GSP_PATH_NARROW_SORT,
                                 GSP_PATH_WIDE_SORT,  GSP_PATH_RANK_SORT, GSP_PATH_TOP_SORT,
                                 GSP_PATH_CONDENSED};
static const gsp_path changes[] = {GSP_PATH_FIRST_FILL, GSP_PATH_IN_PLACE, GSP_PATH_TAIL_START,
                                   GSP_PATH_TAIL_MERGE, GSP_PATH_HEAD_MERGE};

typedef struct census {
    uint64_t taken[GSP_PATHS];
    uint64_t together[GSP_PATHS][GSP_PATHS]; /* in one flush */
    uint64_t switched[GSP_PATHS][GSP_PATHS]; /* from one flush to the next */
    bool in_last_flush[GSP_PATHS];
} census;

static void counted_flush(twin *t, census *seen)
{
    const gsp_tuning before = *gpusparse_private_tuning(t->map);
    const uint64_t *after = gpusparse_private_tuning(t->map)->taken;
    bool now[GSP_PATHS];

    walk_flush(t);
    for (size_t a = 0; a < GSP_PATHS; a++)
        now[a] = after[a] > before.taken[a];
    for (size_t a = 0; a < GSP_PATHS; a++) {
        for (size_t b = 0; b < GSP_PATHS; b++) {
            seen->together[a][b] += now[a] && now[b];
            seen->switched[a][b] += seen->in_last_flush[a] && now[b];
        }
    }
    memcpy(seen->in_last_flush, now, sizeof now);
}

static bool walk(gpuvec_context *ctx, gpuvec_context *other, uint64_t seed, size_t steps,
                 census *seen)
{
    static const gpuvec_type key_types[] = {GPUVEC_I64, GPUVEC_U32, GPUVEC_U64, GPUVEC_I32,
                                            GPUVEC_I64};
    twin *t = twin_new(ctx, key_types[seed % COUNT_OF(key_types)], NULL, 0);

    t->seed = seed;
    t->varies_inputs = !tap_compiles();
    t->stretches = true;
    t->reads_by_key = !tap_compiles() || seed % WALK_SCHEMAS == 0;
    twin_lower_thresholds(t);
    walk_add_columns(t, seed % WALK_SCHEMAS);
    memset(seen->in_last_flush, 0, sizeof seen->in_last_flush);
    for (size_t step = 0; step < steps && !t->broken; step++) {
        walk_queue(t);
        if (twin_random(t, 8) == 0)
            walk_aside(t, other);
        counted_flush(t, seen);
        if (twin_random(t, 12) == 0 ? twin_check_all(t) : twin_check_lookups(t))
            walk_aside(t, other);
        if (t->broken)
            tap_note("at step %zu of seed %" PRIu64, step, seed);
    }
    for (size_t path = 0; path < GSP_PATHS; path++)
        seen->taken[path] += gpusparse_private_tuning(t->map)->taken[path];

    const bool agreed = twin_check_all(t);

    twin_free(t);
    return agreed;
}

static void expect_pair(uint64_t count, const char *relation, gsp_path a, gsp_path b)
{
    if (count == 0)
        tap_fail(__FILE__, __LINE__, "path %d never came %s path %d", a, relation, b);
}

static void check_tiny_flushes(const census *seen)
{
    for (const gsp_path *a = sorts; a != sorts + COUNT_OF(sorts); a++) {
        expect_pair(seen->switched[*a][GSP_PATH_TINY], "before", *a, GSP_PATH_TINY);
        expect_pair(seen->switched[GSP_PATH_TINY][*a], "before", GSP_PATH_TINY, *a);
    }
    for (const gsp_path *a = changes; a != changes + COUNT_OF(changes); a++)
        if (*a != GSP_PATH_FIRST_FILL && *a != GSP_PATH_HEAD_MERGE)
            expect_pair(seen->together[GSP_PATH_TINY][*a], "with", GSP_PATH_TINY, *a);
}

static void check_census(const census *seen, bool on_gpu)
{
    if (on_gpu)
        check_tiny_flushes(seen);
    for (size_t path = 0; path < GSP_PATHS; path++)
        if (seen->taken[path] == 0 && (on_gpu || path != GSP_PATH_TINY))
            tap_fail(__FILE__, __LINE__, "path %zu was never taken", path);
    for (const gsp_path *a = sorts; a != sorts + COUNT_OF(sorts); a++) {
        for (const gsp_path *b = sorts; b != sorts + COUNT_OF(sorts); b++)
            expect_pair(seen->switched[*a][*b], "before", *a, *b);
        for (const gsp_path *b = changes; b != changes + COUNT_OF(changes); b++)
            expect_pair(seen->together[*a][*b], "with", *a, *b);
    }
    for (const gsp_path *a = changes; a != changes + COUNT_OF(changes); a++) {
        const bool leaves_no_tail = *a == GSP_PATH_FIRST_FILL || *a == GSP_PATH_HEAD_MERGE;

        for (const gsp_path *b = changes; b != changes + COUNT_OF(changes); b++)
            if (!(leaves_no_tail && *b == GSP_PATH_TAIL_MERGE))
                expect_pair(seen->switched[*a][*b], "before", *a, *b);
    }
}

static void random_walks(gpuvec_context *ctx)
{
    const char *chosen = getenv("GPUVEC_TEST_SEED");
    const uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 0;
    const bool brief = tap_quick() || tap_compiles();
    const uint64_t walks = WALK_SCHEMAS * (brief ? 1 : tap_long() ? 10 : 2);
    gpuvec_context *other = tap_cpu_context(1);
    census *seen = tap_allocate(1, sizeof *seen);
    bool agreed = true;

    for (uint64_t seed = first; seed < first + walks && agreed; seed++)
        agreed = walk(ctx, other, seed, brief ? 40 : 300, seen);
    if (agreed && !brief)
        check_census(seen, gpuvec_context_backend(ctx) != GPUVEC_BACKEND_CPU);
    free(seen);
    gpuvec_context_free(other);
}

static const tap_case cases[] = {
    {"random operations agree with the model on every path", random_walks, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
