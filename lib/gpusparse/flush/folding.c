/* SPDX-License-Identifier: MIT */
/* Folds a sorted batch's values into the columns. */
#include "folding.h"

#include "gpusparse/store/copy.h"

static bool needs_tree(const gsp_column *column, const gsp_input *input)
{
    return input->is_given && column->reducer < GSP_EXPRESSION;
}

void gsp_lay_out_folds(gsp_arena *arena, const gsp_schema *schema, gsp_folding *folding,
                       size_t runs)
{
    size_t width = 0;
    bool has_follower = false;

    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];
        gsp_input *input = &folding->inputs[c];

        if (column->reducer == GSP_FOLLOW)
            has_follower = true;
        else if (needs_tree(column, input))
            width = gsp_max(width, column->width);
        else if (input->is_given)
            input->results = gsp_take(arena, runs * column->row_bytes);
    }
    folding->winners = has_follower ? gsp_take(arena, runs * sizeof *folding->winners) : NULL;
    folding->tree =
        gsp_take(arena, folding->runs.items / (GSP_CHUNK - 1) * width * sizeof *folding->tree);
}

/* A value that is only picked keeps its bits, which a trip through f64 might not. */
static gpuvec_type type_to_fold(const gsp_column *column)
{
    const gpuvec_type type = (gpuvec_type)gvec_storage_of_part(column->type);

    if (column->reducer != GSP_FIRST && column->reducer != GSP_LAST)
        return type;
    if (gvec_type_is_half(type))
        return GPUVEC_U16;
    return type == GPUVEC_F32 ? GPUVEC_U32 : type;
}

gsp_fold_step gsp_fold_step_of(const gsp_store *store, const gsp_folding *folding, size_t c)
{
    const gsp_column *column = &store->schema.columns[c];
    const gsp_input *input = &folding->inputs[c];
    const gsp_queue *queue = folding->queue;

    return (gsp_fold_step){
        .runs = folding->runs,
        .values = input->values,
        .gaps = queue && input->values && queue->supplies[c].given < queue->count
                    ? gsp_gaps_in(queue, c)
                    : NULL,
        .mask = column->mask == GSP_NO_MASK ? NULL : folding->inputs[column->mask].values,
        .stored_mask = gsp_stored_mask(store, column),
        .results = input->results,
        .tree = folding->has_long_runs && needs_tree(column, input) ? folding->tree : NULL,
        .stored = gsp_values_in(column, store->block.table, 0),
        .fresh = gsp_values_in(column, folding->fresh.table, folding->fresh.first),
        .background = column->background,
        .width = column->width,
        .first_place = queue ? queue->first_place : 0,
        .size = column->size,
        .type = type_to_fold(column),
        .reducer = column->reducer,
    };
}

static gpuvec_status grow_tree(const gsp_schema *schema, const gsp_folding *folding,
                               const gsp_fold_step *fold)
{
    gsp_chunk_step step = {.fold = *fold, .shift = GSP_CHUNK_BITS};
    gpuvec_status status = GPUVEC_OK;

    /* Two looks at the keys cost less than a gather, but more than sorted values do. */
    if (fold->runs.order)
        step.keys = folding->keys;
    for (size_t below = fold->runs.items; status == GPUVEC_OK && below > GSP_SHORT_RUN;) {
        const size_t chunks = below / GSP_CHUNK;

        status = schema->backend->chunk(schema->ctx, &step, chunks * fold->width);
        step.below = step.level;
        step.level += chunks;
        step.shift += GSP_CHUNK_BITS;
        below = chunks;
    }
    return status;
}

static gpuvec_status fold_column(const gsp_store *store, const gsp_folding *folding, size_t c)
{
    const gsp_fold_step step = gsp_fold_step_of(store, folding, c);
    const gpuvec_status status = step.tree ? grow_tree(&store->schema, folding, &step) : GPUVEC_OK;

    if (status != GPUVEC_OK)
        return status;
    return store->schema.backend->fold(store->schema.ctx, &step, step.runs.count * step.width);
}

static gpuvec_status fold_totals(const gsp_store *store, const gsp_folding *folding, size_t c)
{
    gsp_total_step step = {gsp_fold_step_of(store, folding, c), folding->inputs[c].subtotals};

    step.fold.reducer = gsp_reducer_of_totals(&store->schema.columns[c]);
    return store->schema.backend->total(store->schema.ctx, &step,
                                        step.fold.runs.count * step.fold.width);
}

static gpuvec_status find_winners(const gsp_store *store, const gsp_folding *folding, size_t leader)
{
    const gsp_schema *schema = &store->schema;
    const size_t count = gsp_divide_up(folding->runs.items, GSP_CONTEST_PLACES);
    gsp_contest_step step = {gsp_fold_step_of(store, folding, leader), folding->winners, false};
    gpuvec_status status =
        gsp_fill(schema, step.winners, 1, folding->runs.count * sizeof *step.winners, 0);

    if (status == GPUVEC_OK)
        status = schema->backend->contest(schema->ctx, &step, count);
    step.knows_scores = true;
    return status == GPUVEC_OK ? schema->backend->contest(schema->ctx, &step, count) : status;
}

static gpuvec_status fold_followers(const gsp_store *store, const gsp_folding *folding)
{
    const gsp_schema *schema = &store->schema;
    size_t contested = SIZE_MAX;
    gpuvec_status status = GPUVEC_OK;

    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        if (column->reducer != GSP_FOLLOW)
            continue;

        const gsp_follow_step step = {gsp_fold_step_of(store, folding, c),
                                      gsp_fold_step_of(store, folding, column->leader),
                                      folding->winners};

        if (column->leader != contested)
            status = find_winners(store, folding, column->leader);
        contested = column->leader;
        if (status == GPUVEC_OK)
            status =
                schema->backend->follow(schema->ctx, &step, folding->runs.count * column->width);
    }
    return status;
}

gpuvec_status gsp_fold_columns(gsp_store *store, const gsp_folding *folding)
{
    /* Followers and masked columns go first, since they read another column as it was. */
    gpuvec_status status = fold_followers(store, folding);

    store->tuning.taken[GSP_PATH_LONG_RUNS] += folding->has_long_runs;
    for (size_t c = 0; status == GPUVEC_OK && c < store->schema.column_count; c++)
        if (store->schema.columns[c].mask != GSP_NO_MASK)
            status = fold_column(store, folding, c);
    for (size_t c = 0; status == GPUVEC_OK && c < store->schema.column_count; c++)
        if (store->schema.columns[c].mask == GSP_NO_MASK &&
            store->schema.columns[c].reducer != GSP_FOLLOW)
            status =
                (folding->inputs[c].subtotals.count ? fold_totals : fold_column)(store, folding, c);
    return status;
}
