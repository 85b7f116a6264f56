/* SPDX-License-Identifier: MIT */
/* Turns a batch of few distinct keys into one item for each, as steps/totals.h lays down. */
#include "condensing.h"

#include "grouping.h"
#include "numbering.h"
#include "parts.h"

typedef struct workspace {
    const gsp_schema *schema;
    const gsp_queue *queue;
    const gsp_condensing *how;
    gsp_input *inputs;
    gsp_sort_job partition;
    gsp_condense_job job;
    gsp_subtotal_step subtotal;
    gsp_list_step list;
    uint32_t stretches;
    uint64_t ticket; /* with which the count of the keys was posted */
} workspace;

/* A float sum's is -0, which leaves even a zero as it is. */
static uint64_t identity_of(gsp_reducer reducer, gpuvec_type type)
{
    if (reducer == GSP_SUM && gvec_type_is_float(type))
        return GVEC_SIGN_BIT;
    if (gvec_reducer_has_identity((gvec_reducer)reducer))
        return gvec_identity_for((gvec_reducer)reducer, type);
    return reducer == GSP_AND ? UINT64_MAX : 0;
}

static bool is_in_parts(const workspace *space)
{
    return space->how->parts > 1;
}

/* What the rest of the flush reads. */
static void lay_out_results(gsp_arena *arena, workspace *space)
{
    const gsp_schema *schema = space->schema;
    const size_t keys = (size_t)space->how->parts * space->how->room;
    const size_t lists = is_in_parts(space) ? 1 : space->stretches;

    space->list.codes = gsp_take(arena, keys * schema->key_size);
    space->list.indices = is_in_parts(space) ? gsp_take(arena, keys * sizeof(uint32_t)) : NULL;
    for (size_t c = 0; c < schema->column_count; c++) {
        const size_t length = keys * schema->columns[c].width;

        if (gsp_is_condensed(&schema->columns[c], &space->queue->supplies[c]))
            space->inputs[c].subtotals =
                (gsp_subtotals){gsp_take(arena, lists * length * sizeof(uint64_t)), lists, length};
    }
}

static void lay_out_work(gsp_arena *arena, workspace *space)
{
    const size_t room = space->how->room, items = space->partition.count;
    gsp_condense_job *job = &space->job;

    gsp_lay_out_tables(arena, &job->table, space->how->parts);
    job->by_group =
        gsp_take(arena, gsp_group_count(&job->grouping) * room *
                            gsp_widest_condensed(space->schema, space->queue) * sizeof(uint64_t));
    job->table.codes = space->list.codes;
    space->list.count = job->table.others;
    if (!is_in_parts(space))
        return;
    job->table.codes = gsp_take(arena, GSP_PARTS * room * sizeof(uint64_t));
    /* The first table's count leaves this half of its cell free, and it is emptied with them. */
    space->list.count = job->table.cells ? job->table.others - 1 : NULL;
    space->partition.rooms[0].keys = gsp_take(arena, items * sizeof(uint64_t));
    space->partition.rooms[0].payloads =
        gsp_take(arena, items * gsp_payload_size(&space->partition));
    space->partition.work = gsp_take(arena, space->schema->backend->sort_bytes(items));
}

static gpuvec_status open_area(workspace *space, gpuvec_scratch_area area,
                               void (*lay_out)(gsp_arena *, workspace *))
{
    gsp_arena arena = {0};

    lay_out(&arena, space);

    const gpuvec_status status = gsp_open_scratch(space->schema->ctx, area, &arena);

    if (status == GPUVEC_OK)
        lay_out(&arena, space);
    return status;
}

/* It empties the tables on the way. */
static gpuvec_status partition(workspace *space)
{
    const gsp_schema *schema = space->schema;
    gsp_condense_job *job = &space->job;

    space->partition.zeroed = (uint64_t *)job->table.cells;
    space->partition.zeroed_words = gsp_words_in_tables(&job->table, GSP_PARTS);

    const gpuvec_status status =
        schema->backend->partition(schema->ctx, &space->partition, space->list.first_code);

    job->keys = space->partition.sorted.keys;
    job->order = space->how->rider ? NULL : space->partition.sorted.payloads;
    job->first_key = job->table.first_code = 0;
    space->list.table = job->table;
    return status;
}

/* The count is on its way to the host while the values are folded further. */
static gpuvec_status count_keys(workspace *space)
{
    const gsp_schema *schema = space->schema;
    const gpuvec_status status =
        is_in_parts(space)
            ? schema->backend->list(schema->ctx, &space->list, GSP_PARTS * space->how->room)
            : GPUVEC_OK;

    if (status != GPUVEC_OK || !schema->backend->post)
        return status;
    return schema->backend->post(schema->ctx, space->list.count, sizeof(uint64_t), &space->ticket);
}

static gpuvec_status condense_column(workspace *space, const gsp_column *column,
                                     const gsp_input *input, bool is_first)
{
    const gsp_schema *schema = space->schema;
    gsp_condense_job *job = &space->job;
    gsp_subtotal_step *step = &space->subtotal;
    gpuvec_status status;

    job->values = is_in_parts(space) && input->values && space->how->rider
                      ? space->partition.sorted.payloads
                      : input->values;
    job->width = (uint32_t)column->width;
    job->size = column->size;
    job->type = step->type = (gpuvec_type)gvec_storage_of_part(column->type);
    job->reducer = step->reducer = gsp_reducer_of_totals(column);
    job->identity = identity_of(job->reducer, job->type);
    job->constant = gvec_type_is_float(job->type) ? gvec_word_f64(1) : 1;
    step->by_group = job->by_group;
    step->by_stretch = input->subtotals.lists;
    step->length = job->table.room * job->width;
    status = schema->backend->condense(schema->ctx, job);
    if (status == GPUVEC_OK && is_first)
        status = count_keys(space);
    if (status != GPUVEC_OK)
        return status;
    return schema->backend->subtotal(schema->ctx, step, (uint64_t)space->stretches * step->length);
}

/* With nothing to fold, a count that nobody reads numbers the keys. */
static gpuvec_status condense_columns(workspace *space)
{
    const gsp_schema *schema = space->schema;
    gpuvec_status status = GPUVEC_OK;
    bool is_first = true;

    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        if (space->inputs[c].subtotals.count) {
            status = condense_column(space, &schema->columns[c], &space->inputs[c], is_first);
            is_first = false;
        }
    }
    if (!is_first)
        return status;
    status = schema->backend->condense(schema->ctx, &space->job);
    return status == GPUVEC_OK ? count_keys(space) : status;
}

static gpuvec_status run(workspace *space, uint64_t *count)
{
    gpuvec_status status = open_area(space, GPUVEC_SCRATCH_SPARSE_RANKS, lay_out_results);

    if (status == GPUVEC_OK)
        status = open_area(space, GPUVEC_SCRATCH_SPARSE_BATCH, lay_out_work);
    if (status == GPUVEC_OK)
        status = is_in_parts(space) ? partition(space)
                                    : gsp_empty_table(space->schema, &space->job.table);
    if (status == GPUVEC_OK)
        status = condense_columns(space);
    if (status == GPUVEC_OK)
        status = gsp_receive(space->schema->ctx, space->schema->backend, space->ticket, count,
                             space->list.count, sizeof *count);
    /* One table counts the codes other than the first. */
    *count += !is_in_parts(space);
    return status;
}

gpuvec_status gsp_condense(const gsp_store *store, const gsp_queue *queue,
                           const gsp_condensing *how, gsp_input *inputs, gsp_condensed *condensed)
{
    const gsp_schema *schema = &store->schema;
    const uint64_t first_code = how->census->survey.first;
    const uint32_t items = (uint32_t)queue->count;
    workspace space = {
        .schema = schema,
        .queue = queue,
        .how = how,
        .inputs = inputs,
        .partition = {.from = {how->keys.data, how->rider},
                      .count = items,
                      .key_size = sizeof(uint64_t),
                      .has_wide_payloads = how->has_wide_rider,
                      .survey = queue->survey},
        /* The bits depend on whether it is void, so no luck of the probes may decide that. */
        .job = {.table = {.first_code = first_code,
                          .room = how->room,
                          .code_size = schema->key_size,
                          .cell_bits = gsp_bit_length(how->room * (how->parts > 1 ? 3 : 8)),
                          .most_probes = how->room + 1},
                .keys = how->keys.data,
                .first_key = first_code - how->keys.packing.base,
                .key_size = how->keys.size,
                .width = 1,
                .most_group_bytes = store->tuning.group_bytes,
                .type = GPUVEC_I64,
                .reducer = GSP_SUM},
        .list = {.first_code = first_code},
    };
    uint64_t count = 0;

    gsp_cut_into_groups(&space.job.grouping, items, is_in_parts(&space) ? how->census->items : NULL,
                        how->room, gsp_widest_condensed(schema, queue));
    space.stretches = gsp_list_stretches(&space.job.grouping, space.subtotal.first_groups);

    const gpuvec_status status = run(&space, &count);
    const bool fits = status == GPUVEC_OK && count <= (uint64_t)how->parts * how->room;

    *condensed = (gsp_condensed){fits ? count : 0, {space.list.codes, space.list.indices}};
    for (size_t c = 0; c < schema->column_count; c++) {
        if (fits)
            inputs[c] = (gsp_input){.subtotals = inputs[c].subtotals};
        else
            inputs[c].subtotals = (gsp_subtotals){0};
    }
    return status;
}
