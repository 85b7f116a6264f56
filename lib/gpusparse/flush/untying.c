/* SPDX-License-Identifier: MIT */
/* Sorts 64-bit keys by their top bits, and then puts the ties in order. */
#include "untying.h"

#include "gpusparse/store/copy.h"

enum {
    ALIGNED_PAIRS = GSP_ALIGNMENT / sizeof(uint32_t)
};

void gsp_lay_out_ties(gsp_arena *arena, uint64_t items, gsp_ties *ties)
{
    const size_t words = gsp_divide_up(items, 32), long_ties = items / GSP_SHORT_TIE + 1;

    /* What starts as zeros lies together, up to the list. */
    ties->long_count = gsp_take(arena, sizeof *ties->long_count);
    ties->firsts = gsp_take(arena, words * sizeof *ties->firsts);
    ties->lasts = gsp_take(arena, words * sizeof *ties->lasts);
    ties->claimed = gsp_take(arena, gsp_divide_up(long_ties, 32) * sizeof *ties->claimed);
    ties->long_ties = gsp_take(arena, long_ties * sizeof *ties->long_ties);
}

static gsp_pairs spare_room(const gsp_sort_job *job)
{
    return job->rooms[job->sorted.keys == job->rooms[0].keys];
}

static gpuvec_status sort_again(const gsp_schema *schema, gsp_sort_job *job)
{
    const gsp_pairs spare = spare_room(job);

    job->from = job->rooms[1] = job->sorted;
    job->rooms[0] = spare;
    return schema->backend->sort(schema->ctx, job);
}

/* The spare room holds two rooms for the side's sort, and the places that its pairs go back to. */
static gpuvec_status sort_at_side(const gsp_schema *schema, const gsp_sort_job *job,
                                  gsp_side_step step, uint64_t pairs)
{
    const gsp_pairs spare = spare_room(job);
    const size_t room = gsp_round_up(pairs, ALIGNED_PAIRS);
    const size_t payload_bytes = room * gsp_payload_size(job);
    gsp_sort_job side = {
        .rooms = {spare, {(uint64_t *)spare.keys + room, (char *)spare.payloads + payload_bytes}},
        .count = pairs,
        .key_size = job->key_size,
        .has_wide_payloads = job->has_wide_payloads,
        .differing = job->differing,
        .work = job->work,
    };
    gpuvec_status status;

    side.from = side.rooms[1];
    step.keys = side.from.keys;
    step.payloads = side.from.payloads;
    step.homes = (void *)((char *)spare.payloads + 2 * payload_bytes);
    status = schema->backend->side(schema->ctx, &step, pairs);
    if (status == GPUVEC_OK)
        status = schema->backend->sort(schema->ctx, &side);
    step.keys = side.sorted.keys;
    step.payloads = side.sorted.payloads;
    for (step.move = GSP_FIND_HOMES; status == GPUVEC_OK && step.move <= GSP_FROM_SIDE; step.move++)
        status = schema->backend->side(schema->ctx, &step, pairs);
    return status;
}

static gpuvec_status sort_long_ties(gsp_store *store, gsp_sort_job *job, const gsp_ties *ties,
                                    uint64_t long_count)
{
    const gsp_schema *schema = &store->schema;
    const uint64_t pairs = (uint32_t)long_count;
    const bool fits = 3 * gsp_round_up(pairs, ALIGNED_PAIRS) <= job->count &&
                      schema->backend->sort_bytes(pairs) <= schema->backend->sort_bytes(job->count);

    store->tuning.taken[fits ? GSP_PATH_LONG_TIES : GSP_PATH_SORT_AGAIN]++;
    if (!fits)
        return sort_again(schema, job);
    return sort_at_side(
        schema, job,
        (gsp_side_step){.ties = *ties, .tie_count = long_count >> 32, .move = GSP_TO_SIDE}, pairs);
}

gpuvec_status gsp_sort_by_top_bits(gsp_store *store, gsp_sort_job *job, gsp_ties ties)
{
    const gsp_schema *schema = &store->schema;
    const uint64_t differing = job->differing;
    const uint64_t apart = gsp_round_up(gsp_divide_up(job->count, GSP_CHECKED_PLACES), 32);
    uint64_t long_count = 0;
    gpuvec_status status = gsp_fill(schema, ties.long_count, 1,
                                    (size_t)((char *)ties.long_ties - (char *)ties.long_count), 0);

    job->differing &= ~gsp_low_mask(ties.shift);
    if (status == GPUVEC_OK)
        status = schema->backend->sort(schema->ctx, job);
    job->differing = differing;
    ties.keys = job->sorted.keys;
    ties.payloads = job->sorted.payloads;
    ties.count = job->count;
    ties.payload_size = gsp_payload_size(job);
    if (status == GPUVEC_OK)
        status = schema->backend->tie(schema->ctx, &(gsp_tie_step){ties, apart}, apart);
    if (status == GPUVEC_OK)
        status = schema->backend->untie(schema->ctx, &ties, gsp_divide_up(job->count, 32));
    if (status == GPUVEC_OK)
        status =
            schema->backend->fetch(schema->ctx, &long_count, ties.long_count, sizeof long_count);
    return status == GPUVEC_OK && long_count ? sort_long_ties(store, job, &ties, long_count)
                                             : status;
}
