/* SPDX-License-Identifier: MIT */
/* Turns a batch of very few distinct keys into one item for each, as steps/totals.h lays down. */
#include "condensing.h"

#include "numbering.h"

enum {
    LEAST_STRAND_ITEMS = 4 * GSP_ROW_ITEMS,
    SEEDS_FOR_A_KEY = 48, /* a key that they miss is slow to look up */
    MOST_WIDTH = 8        /* a wider row is read faster whole, in sorted order */
};

static bool is_folded(const gsp_column *column, const gsp_supply *supply)
{
    return column->reducer == GSP_COUNT || supply->given;
}

static bool can_condense(const gsp_column *column, const gsp_supply *supply, size_t items)
{
    const gsp_reducer reducer = column->reducer;

    if (column->mask != GSP_NO_MASK || reducer == GSP_START || reducer == GSP_STOP ||
        reducer == GSP_FOLLOW)
        return false;
    if (reducer == GSP_COUNT || !supply->given)
        return true;
    return supply->given == items && column->width <= MOST_WIDTH && reducer != GSP_FIRST &&
           reducer != GSP_LAST && reducer != GSP_EXPRESSION;
}

static size_t widest_fold(const gsp_schema *schema, const gsp_queue *queue)
{
    size_t widest = 1;

    for (size_t c = 0; c < schema->column_count; c++)
        if (is_folded(&schema->columns[c], &queue->supplies[c]))
            widest = gsp_max(widest, schema->columns[c].width);
    return widest;
}

uint32_t gsp_most_condensed_keys(const gsp_schema *schema, const gsp_queue *queue)
{
    for (size_t c = 0; c < schema->column_count; c++)
        if (!can_condense(&schema->columns[c], &queue->supplies[c], queue->count))
            return 0;
    return queue->removals
               ? 0
               : (uint32_t)(GSP_GROUP_WORDS / (1 + GSP_STRANDS * widest_fold(schema, queue)));
}

/* A group's start and end cost as much as its totals are long, so there are only as many as a large
 * GPU holds at once. The bits depend on the number, which therefore cannot ask the GPU at hand. */
static uint64_t most_groups(uint64_t room, size_t width)
{
    enum {
        MULTIPROCESSORS = 128,
        MOST_IN_EACH = 8,
        WORDS_IN_EACH = 27 << 10
    };
    const uint64_t words = GSP_CELL_WORDS + room * (1 + GSP_STRANDS * width);

    return MULTIPROCESSORS * gsp_min(WORDS_IN_EACH / words, MOST_IN_EACH);
}

/* A float sum's is -0, which leaves even a zero as it is. */
static uint64_t identity_of(gsp_reducer reducer, gpuvec_type type)
{
    if (reducer == GSP_SUM && gvec_type_is_float(type))
        return GVEC_SIGN_BIT;
    if (gvec_reducer_has_identity((gvec_reducer)reducer))
        return gvec_identity_for((gvec_reducer)reducer, type);
    return reducer == GSP_AND ? UINT64_MAX : 0;
}

static void lay_out(gsp_arena *arena, const gsp_schema *schema, const gsp_queue *queue,
                    gsp_condense_job *job, gsp_input *inputs)
{
    const size_t room = job->table.room, lists = gsp_divide_up(job->groups, GSP_CHUNK);

    gsp_lay_out_cells(arena, &job->table);
    job->table.codes = gsp_take(arena, room * schema->key_size);
    job->by_group =
        gsp_take(arena, job->groups * room * widest_fold(schema, queue) * sizeof(uint64_t));
    for (size_t c = 0; c < schema->column_count; c++) {
        const size_t length = room * schema->columns[c].width;

        if (is_folded(&schema->columns[c], &queue->supplies[c]))
            inputs[c].subtotals =
                (gsp_subtotals){gsp_take(arena, lists * length * sizeof(uint64_t)), lists, length};
    }
}

static gpuvec_status condense_column(const gsp_schema *schema, gsp_condense_job job,
                                     const gsp_column *column, const gsp_input *input)
{
    const gsp_subtotals *to = &input->subtotals;

    job.values = input->values;
    job.width = (uint32_t)column->width;
    job.size = column->size;
    job.type = (gpuvec_type)gvec_storage_of_part(column->type);
    job.reducer = gsp_reducer_of_totals(column);
    job.identity = identity_of(job.reducer, job.type);
    job.constant = gvec_type_is_float(job.type) ? gvec_word_f64(1) : 1;

    const gsp_subtotal_step step = {
        {job.by_group, job.groups, to->length}, *to, job.type, job.reducer};
    const gpuvec_status status = schema->backend->condense(schema->ctx, &job);

    return status == GPUVEC_OK
               ? schema->backend->subtotal(schema->ctx, &step, to->count * to->length)
               : status;
}

static gpuvec_status condense_columns(const gsp_schema *schema, const gsp_condense_job *job,
                                      const gsp_input *inputs)
{
    gpuvec_status status = GPUVEC_OK;
    bool has_numbered = false;

    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        if (inputs[c].subtotals.count) {
            status = condense_column(schema, *job, &schema->columns[c], &inputs[c]);
            has_numbered = true;
        }
    }
    return has_numbered ? status : schema->backend->condense(schema->ctx, job);
}

gpuvec_status gsp_condense(const gsp_schema *schema, const gsp_queue *queue, gsp_sort_keys keys,
                           uint64_t first_code, uint32_t room, gsp_input *inputs,
                           gsp_condensed *condensed)
{
    const uint64_t strands = most_groups(room, widest_fold(schema, queue)) * GSP_STRANDS;
    const uint64_t strand_items =
        gsp_round_up(gsp_divide_up(queue->count, strands), LEAST_STRAND_ITEMS);
    /* Only too many keys may void it, and no luck of the probes, since the bits depend on it. */
    gsp_condense_job job = {
        .table = {.first_code = first_code,
                  .room = room,
                  .code_size = schema->key_size,
                  .cell_bits =
                      (uint32_t)gsp_min(gsp_bit_length(8 * (uint64_t)room - 1), GSP_MOST_CELL_BITS),
                  .most_probes = room + 1},
        .keys = keys,
        .items = queue->count,
        .strand_items = strand_items,
        .groups = gsp_divide_up(queue->count, strand_items * GSP_STRANDS),
    };
    gsp_arena arena = {0};
    uint64_t count = UINT64_MAX;

    lay_out(&arena, schema, queue, &job, inputs);

    gpuvec_status status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_RANKS, &arena);

    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, schema, queue, &job, inputs);
    status = gsp_start_numbering(schema, &job.table, keys, queue->count);
    if (status == GPUVEC_OK)
        status = gsp_seed_table(schema, &job.table, keys, queue->count,
                                SEEDS_FOR_A_KEY * (uint64_t)room);
    if (status == GPUVEC_OK)
        status = condense_columns(schema, &job, inputs);
    if (status == GPUVEC_OK)
        status = gsp_count_codes(schema, &job.table, &count);
    *condensed = (gsp_condensed){count <= room ? count : 0, job.table.codes};
    for (size_t c = 0; c < schema->column_count; c++) {
        if (condensed->count)
            inputs[c] = (gsp_input){.subtotals = inputs[c].subtotals};
        else
            inputs[c].subtotals = (gsp_subtotals){0};
    }
    return status;
}
