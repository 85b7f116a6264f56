/* SPDX-License-Identifier: MIT */
/* A twin's life and columns, and the frame around each call that it makes. */
#include "twin.h"

#include "gpusparse/store/tuning.h"

#include <stdlib.h>

void twin_before_call(twin *t)
{
    sabotage *plan = t->saboteur;

    if (!plan || !plan->countdown)
        return;
    plan->requests_before = plan->book->requests;
    (plan->persists ? ledger_fail_from : ledger_fail_once)(plan->book, plan->countdown);
}

bool twin_after_call(twin *t, const char *file, int line, const char *text, gpuvec_status status)
{
    sabotage *plan = t->saboteur;
    bool refused = false;

    if (plan && plan->countdown) {
        refused = ledger_recover(plan->book);
        plan->countdown -= refused ? plan->countdown : plan->book->requests - plan->requests_before;
    }
    /* A call may do without memory that would only have made it faster. */
    if (!refused || status == GPUVEC_OK) {
        t->broken |= !tap_check_status(file, line, text, t->ctx, status, GPUVEC_OK, "");
        return false;
    }
    t->broken |= !tap_check_status(file, line, text, t->ctx, status, GPUVEC_ERROR_MEMORY, "memory");
    if (t->map && !t->broken && !twin_check_lookups(t))
        tap_fail(file, line, "%s\nchanged the map, though it failed", text);
    return true;
}

twin *twin_new_sabotaged(gpuvec_context *ctx, gpuvec_type key_type, sabotage *saboteur)
{
    twin *t = tap_allocate(1, sizeof *t);

    t->ctx = ctx;
    t->oracle.key_type = key_type;
    t->saboteur = saboteur;
    TWIN_CALL(t, gpusparse_map_new(ctx, key_type, &t->map));
    return t;
}

twin *twin_new(gpuvec_context *ctx, gpuvec_type key_type, const column_spec *columns, size_t count)
{
    twin *t = twin_new_sabotaged(ctx, key_type, NULL);

    for (size_t i = 0; i < count; i++)
        twin_add_column(t, &columns[i]);
    return t;
}

void twin_free(twin *t)
{
    gpusparse_map_free(t->map);
    model_free_rows(&t->oracle.entries);
    model_free_rows(&t->oracle.queue);
    model_free_rows(&t->pattern);
    free(t);
}

void twin_lower_thresholds(twin *t)
{
    gsp_tuning *tuning = gpusparse_private_tuning(t->map);

    tuning->small_batch = 8;
    tuning->short_tail = 16;
    tuning->indexed_head = 4;
    tuning->tiny_batch = 4;
    tuning->sampled_batch = 48;
    tuning->condensed_batch = 24;
}

uint64_t twin_random(twin *t, uint64_t bound)
{
    return tap_random(&t->seed) % bound;
}

void twin_add_column(twin *t, const column_spec *spec)
{
    column_spec plain = *spec;

    plain.background = 0;
    TWIN_CALL(t,
              gpusparse_map_add_column(t->map, spec->name, spec->type, spec->width, spec->reducer));
    if (spec->mask)
        t->broken |= !CHECK_OK(t->ctx, gpusparse_map_set_mask(t->map, spec->name, spec->mask));
    model_add_column(&t->oracle, &plain);
    twin_set_background(t, t->oracle.column_count - 1, spec->background);
}

void twin_set_reducer(twin *t, size_t column, const char *reducer)
{
    TWIN_CALL(t, gpusparse_map_set_reducer(t->map, t->oracle.columns[column].name, reducer));
    t->oracle.columns[column].reducer = reducer;
}

void twin_set_background(twin *t, size_t column, int64_t background)
{
    column_spec *spec = &t->oracle.columns[column];
    void *value = tap_allocate(1, gpuvec_type_size(spec->type));

    cell_store(spec->type, value, 0, cell_of(spec->type, background));
    TWIN_CALL(t, gpusparse_map_set_background(t->map, spec->name, value));
    spec->background = background;
    t->oracle.background_step[column] = 0;
    free(value);
}

void twin_set_background_row(twin *t, size_t column, int64_t first, int64_t step)
{
    column_spec *spec = &t->oracle.columns[column];
    void *elements = tap_allocate(spec->width, gpuvec_type_size(spec->type));

    for (size_t i = 0; i < spec->width; i++)
        cell_store(spec->type, elements, i, cell_of(spec->type, first + (int64_t)i * step));
    TWIN_CALL(t, gpusparse_map_set_background_row(t->map, spec->name, elements));
    spec->background = first;
    t->oracle.background_step[column] = step;
    free(elements);
}
