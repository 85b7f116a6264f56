/* SPDX-License-Identifier: MIT */
/* Folds the columns whose reducer is an expression, through libgpuvec's segmented reduction. */
#include "expression.h"

enum {
    MOST_OPERANDS = 1 << 24 /* listed at once, unless one element of a column has more */
};

typedef enum list {
    KEPT,
    OPERANDS,
    SEGMENTS,
    KEPT_OPERANDS,
    KEPT_SEGMENTS,
    RESULTS,
    LISTS
} list;

static gpuvec_type type_of(const gsp_column *column, int which)
{
    if (which == KEPT)
        return GPUVEC_BOOL;
    return which == SEGMENTS || which == KEPT_SEGMENTS ? GPUVEC_U64 : column->type;
}

static void lay_out(gsp_arena *arena, const gsp_column *column, size_t length, void **arrays)
{
    for (int which = 0; which < RESULTS; which++)
        arrays[which] = gsp_take(arena, length * gpuvec_type_size(type_of(column, which)));
}

static gpuvec_status fold_lists(const gsp_column *column, gpuvec_vector *const *lists)
{
    gpuvec_vector *operands = NULL, *segments = NULL;
    size_t kept = 0;
    gpuvec_status status =
        gpuvec_select(lists[OPERANDS], lists[KEPT], lists[KEPT_OPERANDS], NULL, NULL);

    if (status == GPUVEC_OK)
        status = gpuvec_select(lists[SEGMENTS], lists[KEPT], lists[KEPT_SEGMENTS], &kept, NULL);
    if (status == GPUVEC_OK)
        status = gpuvec_vector_view(lists[KEPT_OPERANDS], 0, kept, 1, &operands);
    if (status == GPUVEC_OK)
        status = gpuvec_vector_view(lists[KEPT_SEGMENTS], 0, kept, 1, &segments);
    if (status == GPUVEC_OK)
        status = gpuvec_reduce_by_key(segments, operands, NULL, column->expression, NULL,
                                      lists[RESULTS], NULL, NULL);
    gpuvec_vector_free(operands);
    gpuvec_vector_free(segments);
    return status;
}

static gpuvec_status fold_elements(const gsp_store *store, const gsp_folding *folding, size_t c,
                                   size_t first, size_t elements)
{
    const gsp_column *column = &store->schema.columns[c];
    const size_t runs = folding->runs.count, length = elements * (folding->runs.items + runs);
    gpuvec_vector *lists[LISTS] = {0};
    void *arrays[LISTS];
    gsp_arena arena = {0};
    gpuvec_status status;

    lay_out(&arena, column, length, arrays);
    status = gsp_open_scratch(store->schema.ctx, GPUVEC_SCRATCH_SPARSE_WORK, &arena);
    lay_out(&arena, column, length, arrays);
    arrays[RESULTS] = (char *)folding->inputs[c].results + first * runs * column->size;
    for (int which = 0; status == GPUVEC_OK && which < LISTS; which++)
        status = gpuvec_vector_wrap(store->schema.ctx, type_of(column, which), arrays[which],
                                    which == RESULTS ? elements * runs : length, &lists[which]);
    if (status == GPUVEC_OK)
        status = store->schema.backend->operand(
            store->schema.ctx,
            &(gsp_operand_step){gsp_fold_step_of(store, folding, c), first, arrays[OPERANDS],
                                arrays[SEGMENTS], arrays[KEPT]},
            length);
    if (status == GPUVEC_OK)
        status = fold_lists(column, lists);
    for (int which = 0; which < LISTS; which++)
        gpuvec_vector_free(lists[which]);
    return status;
}

typedef struct array {
    gpuvec_type type;
    const void *data;
    size_t length;
} array;

/* Folds each stretch of equal keys into results, which has room for exactly those. */
static gpuvec_status fold_by_key(const gsp_schema *schema, const gsp_column *column, array keys,
                                 const void *values, void *results, size_t runs)
{
    const array arrays[] = {
        keys, {column->type, values, keys.length}, {column->type, results, runs}};
    gpuvec_vector *vectors[3] = {0};
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0; status == GPUVEC_OK && i < 3; i++)
        status = gpuvec_vector_wrap(schema->ctx, arrays[i].type, (void *)arrays[i].data,
                                    arrays[i].length, &vectors[i]);
    if (status == GPUVEC_OK)
        status = gpuvec_reduce_by_key(vectors[0], vectors[1], NULL, column->expression, NULL,
                                      vectors[2], NULL, NULL);
    for (size_t i = 0; i < 3; i++)
        gpuvec_vector_free(vectors[i]);
    return status;
}

typedef struct plain_space {
    void *gathered, *pairs, *joined;
    uint8_t *parities;
} plain_space;

static void lay_out_plainly(gsp_arena *arena, const gsp_folding *folding, uint32_t size,
                            plain_space *space)
{
    const gsp_runs *runs = &folding->runs;
    const size_t joins = runs->count > folding->fresh.count ? runs->count : 0;

    space->gathered = gsp_take(arena, runs->order ? runs->items * size : 0);
    space->parities = gsp_take(arena, gsp_max(2 * joins, folding->keys.data ? 0 : runs->items));
    space->pairs = gsp_take(arena, 2 * joins * size);
    space->joined = gsp_take(arena, joins * size);
}

static gpuvec_status fold_items(const gsp_schema *schema, const gsp_folding *folding, size_t c,
                                const plain_space *space)
{
    const gsp_column *column = &schema->columns[c];
    const gsp_runs *runs = &folding->runs;
    const gsp_gather_step gather = {
        .source = {.values = folding->inputs[c].values, .width = 1, .size = column->size},
        .order = runs->order,
        .out = space->gathered};
    array keys = {folding->keys.size == 8 ? GPUVEC_U64 : GPUVEC_U32, folding->keys.data,
                  runs->items};
    gpuvec_status status =
        runs->order ? schema->backend->gather(schema->ctx, &gather, runs->items) : GPUVEC_OK;

    if (status == GPUVEC_OK && !keys.data) {
        keys = (array){GPUVEC_U8, space->parities, runs->items};
        status = schema->backend->parity(schema->ctx, &(gsp_parity_step){*runs, space->parities},
                                         runs->items);
    }
    if (status != GPUVEC_OK)
        return status;
    return fold_by_key(schema, column, keys, runs->order ? gather.out : gather.source.values,
                       folding->inputs[c].results, runs->count);
}

/* Where every item takes part, the sorted batch is folded as it lies, and the stored values after.
 */
static gpuvec_status fold_plainly(const gsp_store *store, const gsp_folding *folding, size_t c)
{
    const gsp_schema *schema = &store->schema;
    const size_t runs = folding->runs.count;
    gsp_arena arena = {0};
    plain_space space;
    gpuvec_status status;

    lay_out_plainly(&arena, folding, schema->columns[c].size, &space);
    status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_WORK, &arena);
    lay_out_plainly(&arena, folding, schema->columns[c].size, &space);
    if (status == GPUVEC_OK)
        status = fold_items(schema, folding, c, &space);
    if (status != GPUVEC_OK || runs == folding->fresh.count)
        return status;

    gsp_join_step join = {gsp_fold_step_of(store, folding, c), folding->inputs[c].results,
                          space.pairs, space.parities, NULL};

    status = schema->backend->join(schema->ctx, &join, runs);
    if (status == GPUVEC_OK)
        status =
            fold_by_key(schema, &schema->columns[c], (array){GPUVEC_U8, space.parities, 2 * runs},
                        space.pairs, space.joined, runs);
    join.joined = space.joined;
    return status == GPUVEC_OK ? schema->backend->join(schema->ctx, &join, runs) : status;
}

static bool is_plain(const gsp_store *store, const gsp_folding *folding, size_t c)
{
    const gsp_fold_step step = gsp_fold_step_of(store, folding, c);

    return step.width == 1 && !step.gaps && !step.stored_mask && !step.runs.cuts;
}

gpuvec_status gsp_fold_expressions(const gsp_store *store, const gsp_folding *folding)
{
    const size_t at_once = gsp_max(MOST_OPERANDS / (folding->runs.items + folding->runs.count), 1);
    gpuvec_status status = GPUVEC_OK;

    for (size_t c = 0; status == GPUVEC_OK && c < store->schema.column_count; c++) {
        const gsp_column *column = &store->schema.columns[c];

        if (column->reducer != GSP_EXPRESSION || !folding->inputs[c].values)
            continue;
        if (is_plain(store, folding, c)) {
            status = fold_plainly(store, folding, c);
            continue;
        }
        for (size_t first = 0; status == GPUVEC_OK && first < column->width; first += at_once)
            status =
                fold_elements(store, folding, c, first, gsp_min(at_once, column->width - first));
    }
    return status;
}
