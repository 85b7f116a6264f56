/* SPDX-License-Identifier: MIT */
/* Folds new values by a kept pattern, with no sort and no merge. */
#include "replay.h"

#include "expression.h"
#include "gpusparse/store/copy.h"

/* Values are read where they lie, unless they are not packed, must be stretched, or would be
 * overwritten by the replay. */
static void *usable_values(const gsp_store *store, size_t c, const gpuvec_vector *values,
                           size_t items)
{
    void *packed = gpuvec_private_packed(values);
    const bool is_whole =
        gpuvec_vector_length(values) == items * gsp_given_width(&store->schema.columns[c]);

    return packed && is_whole && !gsp_in_store(store, packed) ? packed : NULL;
}

static void lay_out(gsp_arena *arena, const gsp_store *store, gpuvec_vector *const *values,
                    size_t count, gsp_folding *folding)
{
    for (size_t c = 0; c < store->schema.column_count; c++) {
        gsp_input *input = &folding->inputs[c];

        *input = (gsp_input){.is_given = c < count && values[c]};
        if (input->is_given)
            input->values = usable_values(store, c, values[c], folding->runs.items);
        if (input->is_given && !input->values)
            input->values =
                gsp_take(arena, folding->runs.items * store->schema.columns[c].row_bytes);
    }
    gsp_lay_out_folds(arena, &store->schema, folding, folding->runs.count);
}

/* Only an expression waits. */
static gpuvec_status can_replay(const gsp_store *store, const gsp_folding *folding)
{
    for (size_t c = 0; c < store->schema.column_count; c++)
        if (folding->inputs[c].is_given && store->schema.columns[c].reducer == GSP_EXPRESSION)
            return gpuvec_private_refuse_capture(store->schema.ctx, "wait");
    return GPUVEC_OK;
}

gpuvec_status gsp_replay(gsp_store *store, const gsp_pattern *pattern, gsp_input *inputs,
                         gpuvec_vector *const *values, size_t count)
{
    gsp_folding folding = {
        .runs = pattern->runs, .inputs = inputs, .has_long_runs = pattern->has_long_runs};
    gsp_copier copier = {.schema = &store->schema};
    gsp_arena arena = {0};
    gpuvec_status status;

    lay_out(&arena, store, values, count, &folding);
    status = can_replay(store, &folding);
    if (status == GPUVEC_OK)
        status = gsp_open_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);
    if (status == GPUVEC_OK)
        lay_out(&arena, store, values, count, &folding);
    for (size_t c = 0; status == GPUVEC_OK && c < count; c++)
        if (values[c] && !usable_values(store, c, values[c], folding.runs.items))
            status = gsp_copy_values(&copier, &store->schema.columns[c], inputs[c].values,
                                     values[c], folding.runs.items);
    if (status == GPUVEC_OK)
        status = gsp_finish_copies(&copier);
    if (status == GPUVEC_OK)
        status = gsp_fold_expressions(store, &folding);
    return status == GPUVEC_OK ? gsp_fold_columns(store, &folding) : status;
}
