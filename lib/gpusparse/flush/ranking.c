/* SPDX-License-Identifier: MIT */
/* Ranks a batch's few distinct 64-bit codes. */
#include "ranking.h"

#include "estimate.h"
#include "numbering.h"

enum {
    MOST_RANKS = GSP_MOST_DISTINCT / 4, /* so that the table stays in cache */
    NARROW_RANKS = UINT16_MAX + 1,
    CELLS_FOR_A_KEY = 4,
    MOST_PROBES = 200,
    SEEDS = 1024
};

typedef struct workspace {
    gsp_code_table table;
    gsp_sort_job sort;
    uint32_t *ranks;
} workspace;

/* Wider ranks take a third pass, and then gain little on a sort of the top bits. */
bool gsp_ranking_pays(const gsp_queue *queue, uint64_t likely_keys)
{
    const uint64_t least_repeats =
        likely_keys <= NARROW_RANKS + gsp_spare_keys(NARROW_RANKS, 1) ? 32 : 256;

    return likely_keys <= gsp_min(queue->count / least_repeats, MOST_RANKS);
}

static void lay_out(gsp_arena *arena, const gsp_schema *schema, workspace *space)
{
    const size_t room = space->table.room;

    gsp_lay_out_tables(arena, &space->table, 1);
    space->ranks = gsp_take(arena, room * sizeof *space->ranks);
    gsp_lay_out_distinct_sort(arena, schema, &space->sort, room);
    space->table.codes = space->sort.from.keys = space->sort.rooms[1].keys;
}

/* found is above the table's room if all is void. */
static gpuvec_status number_items(const gsp_schema *schema, const gsp_queue *queue,
                                  const gsp_code_table *table, uint64_t *found)
{
    const uint64_t seeds = gsp_min(queue->count, SEEDS);
    const gsp_hash_step step = {*table, gsp_keys_in(schema, queue->table, 0), queue->low_words,
                                queue->count,
                                gsp_round_up(gsp_divide_up(queue->count, GSP_HASHED_ITEMS), 32)};
    uint64_t others = 0;
    gpuvec_status status = gsp_empty_table(schema, table);

    if (status == GPUVEC_OK)
        status = schema->backend->seed(
            schema->ctx, &(gsp_seed_step){*table, step.codes, queue->count / seeds}, seeds);
    if (status == GPUVEC_OK)
        status = schema->backend->hash(schema->ctx, &step, step.apart);
    if (status == GPUVEC_OK)
        status = schema->backend->fetch(schema->ctx, &others, table->others, sizeof others);
    *found = others + 1;
    return status;
}

gpuvec_status gsp_rank_codes(gsp_store *store, const gsp_queue *queue, const gsp_survey *survey,
                             uint64_t likely_keys, gsp_ranking *ranking)
{
    const gsp_schema *schema = &store->schema;
    const uint64_t room = likely_keys + gsp_spare_keys(likely_keys, 1);
    workspace space = {.table = {.first_code = survey->first,
                                 .room = (uint32_t)room,
                                 .code_size = sizeof(uint64_t),
                                 .cell_bits = gsp_bit_length(CELLS_FOR_A_KEY * room - 1),
                                 .most_probes = MOST_PROBES},
                       .sort = {.key_size = sizeof(uint64_t), .differing = survey->differing}};
    gsp_arena arena = {0};
    uint64_t found = 0;
    gpuvec_status status;

    *ranking = (gsp_ranking){0};
    lay_out(&arena, schema, &space);
    status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_RANKS, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, schema, &space);
    status = number_items(schema, queue, &space.table, &found);
    if (status != GPUVEC_OK || found > room)
        return status;
    space.sort.count = found;
    status = gsp_sort_distinct(store, &space.sort);
    if (status != GPUVEC_OK)
        return status;
    *ranking =
        (gsp_ranking){found, {space.ranks, found <= NARROW_RANKS ? 2 : 4}, space.sort.sorted.keys};
    return schema->backend->rank(
        schema->ctx, &(gsp_rank_step){space.sort.sorted.payloads, ranking->ranks}, found);
}
