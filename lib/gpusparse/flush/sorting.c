/* SPDX-License-Identifier: MIT */
/* Chooses the cheapest way to put a queue's items in the order of their keys. */
#include "sorting.h"

#include "estimate.h"
#include "gpusparse/queue/staging.h"
#include "gpusparse/store/copy.h"
#include "numbering.h"
#include "parts.h"
#include "sampling.h"
#include "untying.h"

static uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

/* The lowest stretch of ones. */
static uint64_t lowest_field(uint64_t bits)
{
    return bits & ~(bits + (bits & -bits));
}

/* Fills the shortest gaps between stretches of ones, until a packing has a field for each. */
static uint64_t join_fields(uint64_t bits)
{
    while (__builtin_popcountll(bits & ~(bits << 1)) > GSP_FIELDS) {
        uint64_t gaps =
            ~bits & gsp_low_mask(gsp_bit_length(bits)) & ~gsp_low_mask(lowest_bit(bits));
        uint64_t shortest = UINT64_MAX;

        for (; gaps; gaps ^= lowest_field(gaps))
            if (__builtin_popcountll(lowest_field(gaps)) < __builtin_popcountll(shortest))
                shortest = lowest_field(gaps);
        bits |= shortest;
    }
    return bits;
}

/*
 * Returns the length of the shortest sort key. Keys of both signs differ in every bit but may span
 * little; packed coordinates span much, but differ in few bits.
 */
static uint32_t shortest_packing(const gsp_survey *survey, gsp_packing *packing)
{
    const uint64_t lowest = ~survey->not_lowest;
    const uint32_t shift = lowest_bit(survey->differing);
    const uint32_t span_bits = gsp_bit_length((survey->highest - lowest) >> shift);
    uint64_t fields = join_fields(survey->differing);
    uint32_t bits = 0;

    if (span_bits <= (uint32_t)__builtin_popcountll(fields)) {
        *packing = (gsp_packing){lowest, {gsp_low_mask(span_bits)}, {shift}, 1, NULL};
        return span_bits;
    }
    *packing = (gsp_packing){.base = lowest & ~fields};
    for (; fields; fields ^= lowest_field(fields), packing->fields++) {
        const uint64_t field = lowest_field(fields);

        packing->shifts[packing->fields] = lowest_bit(field) - bits;
        packing->masks[packing->fields] = field >> packing->shifts[packing->fields];
        bits += (uint32_t)__builtin_popcountll(field);
    }
    return bits;
}

static gpuvec_status take_survey(const gsp_store *store, const gsp_queue *queue, bool cannot_fail,
                                 gsp_census *census)
{
    const gsp_schema *schema = &store->schema;
    const gsp_survey_job job = {
        .keys = queue->table.base,
        .key_type = schema->key_size == 8 ? GPUVEC_U64 : GPUVEC_U32,
        .count = queue->count,
        .survey = queue->survey,
        .takes_census = queue->surveyed ? queue->has_census
                                        : gsp_takes_census(schema, &store->tuning, queue->count),
    };
    /* A flush that cannot fail later must see the faults of all work queued until now. */
    const uint64_t ticket = queue->surveyed && !cannot_fail ? queue->survey_ticket : 0;
    const gpuvec_status status =
        queue->surveyed ? GPUVEC_OK : schema->backend->survey(schema->ctx, &job);

    census->items[0] = 0;
    return status == GPUVEC_OK ? gsp_receive(schema->ctx, schema->backend, ticket, census,
                                             job.survey, gsp_surveyed_bytes(job.takes_census))
                               : status;
}

/* A radix sort is reckoned to take a pass for each byte in which keys differ. */
static uint32_t passes_for(uint64_t differing)
{
    uint32_t passes = 0;

    for (; differing; differing >>= 8)
        passes += (differing & 0xff) != 0;
    return passes;
}

/* Keys are sorted as they are, unless a shorter form saves a pass or half the bytes. */
static void choose_radix_sort(const gsp_queue *queue, const gsp_survey *survey,
                              gsp_sorting *sorting)
{
    gsp_sort_job *job = &sorting->job;
    gsp_packing packing;
    const uint32_t bits = shortest_packing(survey, &packing), size = bits <= 32 ? 4 : 8;

    sorting->repacks = size < sorting->queued.size ||
                       passes_for(gsp_low_mask(bits)) < passes_for(survey->differing);
    if (sorting->repacks)
        sorting->sorted = (gsp_sort_keys){NULL, size, packing};
    job->differing = sorting->repacks ? gsp_low_mask(bits) : survey->differing;
    job->survey = sorting->repacks ? NULL : queue->survey;
    job->key_size = sorting->sorted.size;
    sorting->path = job->key_size == 4 ? GSP_PATH_NARROW_SORT : GSP_PATH_WIDE_SORT;
    if (bits < 32)
        sorting->most_keys = gsp_min(sorting->most_keys, UINT64_C(1) << bits);
}

static void choose_rank_sort(const gsp_ranking *ranking, gsp_sorting *sorting)
{
    sorting->path = GSP_PATH_RANK_SORT;
    sorting->ranking = *ranking;
    sorting->repacks = true;
    sorting->sorted = (gsp_sort_keys){NULL, sizeof(uint32_t), {.ranked = ranking->codes}};
    sorting->most_keys = gsp_min(sorting->most_keys, ranking->count);
    sorting->job.key_size = sizeof(uint32_t);
    sorting->job.differing = gsp_low_mask(gsp_bit_length(ranking->count - 1));
}

/* Without any, narrow keys are sorted about as fast as they are condensed. */
static bool has_values(const gsp_schema *schema, const gsp_queue *queue)
{
    for (size_t c = 0; c < schema->column_count; c++)
        if (queue->supplies[c].given)
            return true;
    return false;
}

static bool may_condense(const gsp_store *store, const gsp_queue *queue, const gsp_sorting *sorting)
{
    return sorting->folding && queue->count >= store->tuning.condensed_batch &&
           (sorting->path == GSP_PATH_WIDE_SORT ||
            (queue->count >= store->tuning.sampled_batch && has_values(&store->schema, queue)));
}

static gpuvec_status try_condensing(gsp_store *store, const gsp_queue *queue,
                                    const gsp_condensing *how, gsp_sorting *sorting)
{
    const uint32_t size = store->schema.key_size;
    gsp_condensed condensed = {0};
    const gpuvec_status status =
        gsp_condense(store, queue, how, sorting->folding->inputs, &condensed);

    store->tuning.taken[GSP_PATH_PARTITIONED] += how->parts > 1;
    store->tuning.taken[GSP_PATH_NOT_CONDENSED] += !condensed.count;
    if (condensed.count)
        *sorting = (gsp_sorting){.path = GSP_PATH_CONDENSED,
                                 .sorted = {.size = size},
                                 .most_keys = condensed.count,
                                 .job = {.from = condensed.pairs,
                                         .count = condensed.count,
                                         .key_size = size,
                                         .differing = how->census->survey.differing}};
    return status;
}

/* Most of a wide sort's passes can be saved where the keys are few, or well spread. */
static gpuvec_status shorten_wide_sort(gsp_store *store, const gsp_queue *queue,
                                       const gsp_survey *survey, uint64_t likely_keys,
                                       gsp_sorting *sorting)
{
    enum {
        PASSES_FOR_TIES = 1
    };
    gsp_ranking ranking = {0};
    uint32_t idle_bytes = 0;
    gpuvec_status status = GPUVEC_OK;

    if (likely_keys && gsp_ranking_pays(queue, likely_keys)) {
        status = gsp_rank_codes(store, queue, survey, likely_keys, &ranking);
        store->tuning.taken[GSP_PATH_TOO_MANY_KEYS] += !ranking.count;
    }
    if (ranking.count)
        choose_rank_sort(&ranking, sorting);
    else if (status == GPUVEC_OK)
        status = gsp_find_idle_bytes(&store->schema, queue, &sorting->sorted.packing,
                                     sorting->job.differing, &idle_bytes);
    if (passes_for(sorting->job.differing & gsp_low_mask(8 * idle_bytes)) > PASSES_FOR_TIES) {
        sorting->path = GSP_PATH_TOP_SORT;
        sorting->ties.shift = 8 * idle_bytes;
    }
    return status;
}

static gpuvec_status shorten_radix_sort(gsp_store *store, const gsp_queue *queue,
                                        const gsp_census *census, gsp_sorting *sorting)
{
    const uint64_t likely_keys = gsp_likely_keys(census);
    gsp_condensing how = {.census = census,
                          .keys = sorting->queued,
                          .rider = sorting->rider,
                          .has_wide_rider = sorting->job.has_wide_payloads};

    /* A partition and the fold after it cost about as much as two passes and a sorted fold. */
    if (may_condense(store, queue, sorting))
        gsp_choose_parts(store, queue, (gsp_key_counts){likely_keys, sorting->most_keys},
                         passes_for(sorting->job.differing) > 2, &how);

    const gpuvec_status status = how.room ? try_condensing(store, queue, &how, sorting) : GPUVEC_OK;

    if (status != GPUVEC_OK || sorting->path != GSP_PATH_WIDE_SORT ||
        queue->count < store->tuning.sampled_batch)
        return status;
    return shorten_wide_sort(store, queue, &census->survey, likely_keys, sorting);
}

gpuvec_status gsp_choose_sort(gsp_store *store, const gsp_queue *queue, gsp_rider rider,
                              gsp_folding *folding, gsp_sorting *sorting)
{
    gsp_census census;
    const gsp_survey *survey = &census.survey;
    gpuvec_status status;

    *sorting = (gsp_sorting){
        .path = GSP_PATH_SMALL_SORT,
        .queued = {.data = queue->table.base, .size = store->schema.key_size},
        .sorted = {.size = store->schema.key_size},
        .folding = folding,
        .rider = rider.values,
        .spoils_queue = rider.values && !rider.may_fail,
        .most_keys = queue->count - queue->removals,
        .job = {.count = queue->count,
                .key_size = store->schema.key_size,
                .has_wide_payloads = rider.row_bytes == 8},
    };
    if (!queue->surveyed && queue->count <= gsp_min(store->tuning.small_batch, GSP_SMALL_BATCH))
        return GPUVEC_OK;
    status = take_survey(store, queue, sorting->spoils_queue, &census);
    if (status != GPUVEC_OK)
        return status;
    if (queue->surveyed && queue->low_words && gsp_shares_high_word(survey))
        sorting->queued = (gsp_sort_keys){queue->low_words, 4, {.base = survey->first >> 32 << 32}};
    sorting->sorted = sorting->queued;
    if (survey->highest - ~survey->not_lowest < sorting->most_keys)
        sorting->most_keys = survey->highest - ~survey->not_lowest + 1;
    if (!survey->unsorted) {
        sorting->path = GSP_PATH_NO_SORT;
        return GPUVEC_OK;
    }
    choose_radix_sort(queue, survey, sorting);
    return shorten_radix_sort(store, queue, &census, sorting);
}

void gsp_lay_out_sort(gsp_arena *arena, const gsp_store *store, const gsp_queue *queue,
                      gsp_sorting *sorting)
{
    gsp_sort_job *job = &sorting->job;
    const size_t key_bytes = job->count * job->key_size;
    const size_t payload_bytes = job->count * gsp_payload_size(job);
    const bool is_small = sorting->path == GSP_PATH_SMALL_SORT;
    const bool has_low_words = sorting->queued.data == queue->low_words;
    const bool reuses_queue = sorting->spoils_queue && !is_small;

    if (sorting->path == GSP_PATH_CONDENSED)
        gsp_lay_out_distinct_sort(arena, &store->schema, job, job->count);
    if (sorting->path == GSP_PATH_NO_SORT || sorting->path == GSP_PATH_CONDENSED)
        return;
    job->work = gsp_take(arena, is_small ? 0 : store->schema.backend->sort_bytes(job->count));
    /* With low words, the table's keys hold nothing, and have the room for 8 bytes of each pair. */
    job->rooms[0].keys = has_low_words ? queue->table.base : gsp_take(arena, key_bytes);
    job->rooms[0].payloads = has_low_words && !job->has_wide_payloads
                                 ? (uint32_t *)job->rooms[0].keys + queue->table.capacity
                                 : gsp_take(arena, payload_bytes);
    job->rooms[1].keys =
        reuses_queue && !sorting->repacks ? sorting->queued.data : gsp_take(arena, key_bytes);
    job->rooms[1].payloads = reuses_queue ? sorting->rider : gsp_take(arena, payload_bytes);
    if (sorting->room_for_order && !is_small)
        job->rooms[(passes_for(job->differing & ~gsp_low_mask(sorting->ties.shift)) + 1) % 2]
            .payloads = sorting->room_for_order;
    job->from.keys = sorting->repacks ? job->rooms[1].keys : sorting->queued.data;
    job->from.payloads = sorting->rider;
    if (sorting->path == GSP_PATH_TOP_SORT)
        gsp_lay_out_ties(arena, job->count, &sorting->ties);
    if (sorting->path == GSP_PATH_RANK_SORT) {
        sorting->renaming = (gsp_survey_job){
            .keys = queue->low_words,
            .key_type = GPUVEC_U32,
            .count = job->count,
            .codes = job->from.keys,
            .survey = gsp_take(arena, store->schema.backend->survey_bytes),
            .ranks = sorting->ranking.ranks,
        };
        job->survey = sorting->renaming.survey;
    }
}

static gpuvec_status radix_sort(gsp_store *store, gsp_sorting *sorting)
{
    const gsp_schema *schema = &store->schema;
    gsp_sort_job *job = &sorting->job;
    gsp_repack_step step = {sorting->queued, sorting->sorted};
    gpuvec_status status = GPUVEC_OK;

    step.to.data = job->from.keys;
    if (sorting->path == GSP_PATH_RANK_SORT)
        status = schema->backend->survey(schema->ctx, &sorting->renaming);
    else if (sorting->repacks)
        status = schema->backend->repack(schema->ctx, &step, job->count);
    if (status != GPUVEC_OK)
        return status;
    return sorting->path == GSP_PATH_TOP_SORT ? gsp_sort_by_top_bits(store, job, sorting->ties)
                                              : schema->backend->sort(schema->ctx, job);
}

gpuvec_status gsp_sort(gsp_store *store, gsp_sorting *sorting, uint64_t *work, size_t words)
{
    gsp_sort_job *job = &sorting->job;
    gpuvec_status status;

    store->tuning.taken[sorting->path]++;
    if (sorting->path == GSP_PATH_NO_SORT)
        return gsp_fill(&store->schema, work, sizeof *work, words, 0);
    job->zeroed = work;
    job->zeroed_words = words;
    if (sorting->path == GSP_PATH_SMALL_SORT)
        status = store->schema.backend->sort_small(store->schema.ctx, job);
    else if (sorting->path == GSP_PATH_CONDENSED)
        status = gsp_sort_distinct(store, job);
    else
        status = radix_sort(store, sorting);
    sorting->sorted.data = job->sorted.keys;
    if (sorting->rider) {
        store->tuning.taken[GSP_PATH_VALUES_RIDE]++;
        sorting->rider = job->sorted.payloads;
    } else {
        sorting->order = job->sorted.payloads;
    }
    return status;
}
