/* SPDX-License-Identifier: MIT */
/*
 * Fails the Nth allocation of a script, for every N. The twin checks that the call says so and
 * changes no entry, and makes it again; later flushes show that the queue was kept too.
 */
#include "sparse/files.h"
#include "sparse/maps.h"
#include "sparse/tour.h"
#include "sparse/walk.h"

#include <gpusparse-view.h>

typedef void script_fn(twin *t, size_t variant);

static void for_every_allocation(script_fn *script, size_t variant)
{
    const size_t step = tap_quick() ? 7 : 1;
    size_t nth = 1;

    for (bool reached = true; reached; nth += step) {
        ledger book = {0};
        sabotage plan = {.book = &book, .countdown = nth, .persists = (nth + variant) % 2};
        gpuvec_context *ctx = ledger_context(&book);
        twin *t = twin_new_sabotaged(ctx, variant % 2 ? GPUVEC_I32 : GPUVEC_I64, &plan);

        t->seed = variant;
        t->varies_inputs = variant >= 2 && !tap_compiles();
        twin_lower_thresholds(t);
        walk_add_columns(t, variant);
        script(t, variant);
        reached = plan.countdown == 0;
        plan.countdown = 0;

        const bool agreed = twin_check_all(t);

        twin_free(t);
        gpuvec_context_free(ctx);
        if (!agreed || !CHECK_INT(book.live_blocks, 0)) {
            tap_note("when allocation %zu of variant %zu failed", nth, variant);
            return;
        }
    }
    CHECK(nth > 8);
}

static void for_every_variant(script_fn *script)
{
    for (size_t variant = 0; variant < (tap_compiles() ? 1 : WALK_SCHEMAS); variant++)
        for_every_allocation(script, variant);
}

static void insert_some(twin *t, size_t count, uint64_t range, uint32_t given)
{
    uint64_t keys[300];

    for (size_t i = 0; i < count; i++)
        keys[i] = twin_random(t, range);
    twin_insert(t, keys, count, given);
}

/* Leaves a tail and a removed entry. The trims make each next call allocate again. */
static void make_untidy(twin *t)
{
    insert_some(t, 100, 400, ALL_COLUMNS);
    twin_flush(t);
    twin_reserve(t, t->oracle.entries.count + 40, 0);
    insert_some(t, 3, 400, ALL_COLUMNS);
    twin_remove(t, &(uint64_t){t->oracle.entries.rows[5].key}, 1);
    twin_flush(t);
    CHECK_OK(t->ctx, gpuvec_context_trim(t->ctx));
}

static void flush_script(twin *t, size_t variant)
{
    const uint64_t few[] = {3, 1, 4, 1, 5, 9, 2, 6};

    (void)variant;
    make_untidy(t);
    insert_some(t, 4, 400, ALL_COLUMNS);
    twin_flush(t);
    CHECK_OK(t->ctx, gpuvec_context_trim(t->ctx));
    insert_some(t, 30, 400, ALL_COLUMNS);
    twin_flush_with_new_keys(t);
    twin_insert_one(t, 7, ALL_COLUMNS);
    twin_remove_one(t, 8);
    insert_some(t, 300, 2, 2);
    twin_fill_pool(t, few, COUNT_OF(few), ALL_COLUMNS);
    twin_insert_now(t, 1000, ALL_COLUMNS);
    twin_remove(t, few, 2);
    insert_some(t, 200, UINT64_MAX, ALL_COLUMNS);
    twin_insert_one(t, 9, 1);
    twin_flush(t);
}

static void pattern_script(twin *t, size_t variant)
{
    (void)variant;
    make_untidy(t);
    insert_some(t, 50, 400, ALL_COLUMNS);
    twin_flush_with_pattern(t);
    CHECK_OK(t->ctx, gpuvec_context_trim(t->ctx));
    twin_replay(t, ALL_COLUMNS);
    insert_some(t, 200, 30, ALL_COLUMNS);
    twin_flush_with_pattern(t);
}

static void lookup_script(twin *t, size_t variant)
{
    gpusparse_view view;

    (void)variant;
    make_untidy(t);
    TWIN_CALL(t, gpusparse_map_view(t->map, GPUSPARSE_VIEW_VERSION, &view));
    twin_check_all(t);
}

static void entries_script(twin *t, size_t variant)
{
    const uint64_t keys[] = {10, 20, 30, 40, 50, 60};

    make_untidy(t);
    if (variant % 3 == 0)
        twin_add_column(t, &(column_spec){"late", GPUVEC_I16, 5, "min", 4, NULL});
    else if (variant % 3 == 1)
        twin_truncate(t, 60);
    twin_round_trip(t, t->ctx);
    make_untidy(t);
    insert_some(t, 20, 400, ALL_COLUMNS);
    if (variant % 2)
        twin_rekey(t, 2);
    twin_reserve(t, 1000, 1000);
    twin_trim(t);
    twin_remove_if(t, 30);
    twin_check_lookups(t);
    twin_load(t, keys, COUNT_OF(keys), ALL_COLUMNS);
    twin_flush(t);
}

static void file_script(twin *t, size_t variant)
{
    (void)variant;
    make_untidy(t);
    twin_through_file(t, t->ctx);
}

static void flushes(gpuvec_context *ctx)
{
    (void)ctx;
    for_every_variant(flush_script);
}

static void patterns(gpuvec_context *ctx)
{
    (void)ctx;
    for_every_variant(pattern_script);
}

static void lookups(gpuvec_context *ctx)
{
    (void)ctx;
    for_every_variant(lookup_script);
}

static void entries(gpuvec_context *ctx)
{
    (void)ctx;
    for_every_variant(entries_script);
}

static void files(gpuvec_context *ctx)
{
    (void)ctx;
    if (can_save_maps())
        for_every_allocation(file_script, 3);
}

/* A failed call must not outdate what it would have replaced. */
static void views_and_patterns_survive(gpuvec_context *unused)
{
    static ledger book; /* outlives the case, as its vectors do */
    gpuvec_context *ctx = ledger_context(&book);
    const gpuvec_vector *keys = ramp(ctx, GPUVEC_I64, 9000, 9000, -1);
    const gpuvec_vector *ascending = ramp(ctx, GPUVEC_I64, 9000, 0, 1);
    gpuvec_vector *values = ramp(ctx, GPUVEC_I32, 9000, 0, 1);

    (void)unused;
    for (int call = 0; call < 5; call++) {
        gpuvec_status status = GPUVEC_ERROR_MEMORY;
        size_t nth = 0;

        while (status == GPUVEC_ERROR_MEMORY) {
            gpusparse_map *map = simple_map(ctx, "sum");

            INSERT(map, I64(2, 1), I32(20, 10));
            CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
            if (call < 2)
                INSERT(map, keys, values);

            const gpuvec_vector *view = column_of(map, "v");

            CHECK_OK(ctx, gpuvec_context_trim(ctx));
            ledger_fail_from(&book, ++nth);
            status = call == 0   ? gpusparse_flush(map)
                     : call == 1 ? gpusparse_flush_with_pattern(map)
                     : call == 2 ? gpusparse_load(map, ascending, &values, 1)
                     : call == 3 ? gpusparse_map_reserve(map, 9000, 9000)
                                 : gpusparse_map_add_column(map, "w", GPUVEC_I8, 1, "sum");
            ledger_recover(&book);
            if (status != GPUVEC_OK &&
                !(CHECK_VALUES(view, int32_t, 10, 20) &&
                  CHECK_VALUES(part_of(ctx, map, GPUSPARSE_ITEM_POSITIONS), int64_t, 1, 0)))
                tap_note("when allocation %zu of call %d failed", nth, call);
            gpusparse_map_free(map);
        }
        CHECK(status == GPUVEC_OK && nth > 1);
    }
    gpuvec_context_free(ctx);
}

static uint64_t hash_before(size_t step)
{
    ledger book = {0};
    tour on = tour_new(ledger_strict_context(&book), step);

    return tour_finish(&on);
}

/* Says whether the step came as far as its nth allocation. Ending the tour is the only way to see
 * its queue, so a failed step is either judged as it is, or retried. */
static bool fail_step(size_t step, size_t nth, bool retries, uint64_t before, uint64_t after)
{
    ledger book = {0};
    tour on = tour_new(ledger_strict_context(&book), step);
    bool passed = true;

    (retries ? ledger_fail_from : ledger_fail_once)(&book, nth);

    gpuvec_status status = tour_steps[step].run(&on);
    const bool refused = ledger_recover(&book);

    if (status != GPUVEC_OK) {
        passed = CHECK(refused) && CHECK_FAILS(on.ctx, status, GPUVEC_ERROR_MEMORY, "memory");
        if (retries && CHECK_OK(on.ctx, tour_steps[step].run(&on)))
            status = GPUVEC_OK;
    }
    passed &= CHECK(tour_finish(&on) == (status == GPUVEC_OK ? after : before));
    if (!CHECK_INT(book.live_blocks, 0) || !passed)
        tap_note("when allocation %zu of %s failed", nth, tour_steps[step].name);
    return refused;
}

static void the_tour(gpuvec_context *ctx)
{
    const size_t stride = gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CPU && !tap_quick() ? 1 : 5;
    size_t refusals = 0;

    for (size_t step = 0; step < tour_step_count; step++) {
        const uint64_t before = hash_before(step), after = hash_before(step + 1);

        for (size_t nth = 1; fail_step(step, nth, false, before, after); nth += stride) {
            fail_step(step, nth, true, before, after);
            refusals++;
        }
    }
    tap_note("%zu allocations were refused in turn", refusals);
    CHECK(refusals >= tour_step_count);
}

static const tap_case cases[] = {
    {"queueing and flushing lose nothing", flushes, TAP_EVERYWHERE},
    {"patterns and replays lose nothing", patterns, TAP_EVERYWHERE},
    {"lookups, views and exports lose nothing", lookups, TAP_EVERYWHERE},
    {"changes to all entries lose nothing", entries, TAP_EVERYWHERE},
    {"saving and opening lose nothing", files, TAP_BACKENDS},
    {"wider types, stretched inputs and reads by key lose nothing", the_tour, TAP_BACKENDS},
    {"views and patterns survive a call that fails", views_and_patterns_survive, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
