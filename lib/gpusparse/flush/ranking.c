/* SPDX-License-Identifier: MIT */
/* Ranks a batch's few distinct 64-bit codes. */
#include "ranking.h"

#include "numbering.h"

enum {
    MOST_RANKS = 1 << 20, /* so that the table stays in cache */
    LEAST_REPEATS = 16,
    MOST_PROBES = 200,
    TRIAL_SHARE = 16 /* of the batch goes first, to show a wrong estimate at little cost */
};

typedef struct workspace {
    gsp_code_table table;
    gsp_sort_job sort;
    uint32_t *ranks;
} workspace;

static uint64_t most_ranks(const gsp_queue *queue)
{
    return gsp_min(queue->count / LEAST_REPEATS, MOST_RANKS);
}

bool gsp_ranking_pays(const gsp_queue *queue, const gsp_estimate *estimate)
{
    return estimate->likely_keys <= most_ranks(queue) / 2;
}

static void lay_out(gsp_arena *arena, const gsp_schema *schema, workspace *space)
{
    const size_t room = space->table.room;

    gsp_lay_out_cells(arena, &space->table);
    space->ranks = gsp_take(arena, room * sizeof *space->ranks);
    for (size_t i = 0; i < 2; i++) {
        space->sort.rooms[i].keys = gsp_take(arena, room * sizeof(uint64_t));
        space->sort.rooms[i].payloads = gsp_take(arena, room * sizeof(uint32_t));
    }
    space->table.codes = space->sort.from.keys = space->sort.rooms[1].keys;
    space->sort.work = gsp_take(arena, schema->backend->sort_bytes(room));
}

static gpuvec_status hash_items(const gsp_schema *schema, const gsp_queue *queue,
                                const gsp_code_table *table, uint64_t first, uint64_t stop,
                                uint64_t *found)
{
    const gsp_hash_step step = {*table,
                                gsp_keys_in(schema, queue->table, 0),
                                queue->low_words,
                                first,
                                stop,
                                gsp_round_up(gsp_divide_up(stop - first, GSP_HASHED_ITEMS), 32)};
    const gpuvec_status status = schema->backend->hash(schema->ctx, &step, step.apart);

    return status == GPUVEC_OK ? gsp_count_codes(schema, table, found) : status;
}

/* Where the trial's keys are far more than the estimate, and seldom repeat, new ones will keep
 * coming. */
static bool will_overflow(uint64_t trial, uint64_t found, const gsp_estimate *estimate,
                          uint64_t room)
{
    const bool has_long_tail = found > 2 * estimate->likely_keys && found > trial / 8;

    return found * (has_long_tail ? TRIAL_SHARE / 2 : 1) > room;
}

gpuvec_status gsp_rank_codes(const gsp_schema *schema, const gsp_queue *queue,
                             const gsp_survey *survey, const gsp_estimate *estimate,
                             gsp_ranking *ranking)
{
    const uint64_t room = gsp_min(estimate->most_keys, most_ranks(queue));
    const uint64_t trial = gsp_min(gsp_round_up(queue->count / TRIAL_SHARE, 32), queue->count / 2);
    workspace space = {.table = {.first_code = survey->first,
                                 .room = (uint32_t)room,
                                 .code_size = sizeof(uint64_t),
                                 .cell_bits = gsp_bit_length(2 * room - 1),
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
    status = gsp_start_numbering(
        schema, &space.table, (gsp_sort_keys){.data = queue->table.base, .size = sizeof(uint64_t)},
        queue->count);
    if (status == GPUVEC_OK)
        status = hash_items(schema, queue, &space.table, 0, trial, &found);
    if (status != GPUVEC_OK || will_overflow(trial, found, estimate, room))
        return status;
    status = hash_items(schema, queue, &space.table, trial, queue->count, &found);
    if (status != GPUVEC_OK || found > room)
        return status;
    space.sort.count = found;
    status = (found <= GSP_SMALL_BATCH ? schema->backend->sort_small
                                       : schema->backend->sort)(schema->ctx, &space.sort);
    if (status != GPUVEC_OK)
        return status;
    *ranking = (gsp_ranking){
        found, {space.ranks, found <= UINT16_MAX + 1 ? 2 : 4}, space.sort.sorted.keys};
    return schema->backend->rank(
        schema->ctx, &(gsp_rank_step){space.sort.sorted.payloads, ranking->ranks}, found);
}
