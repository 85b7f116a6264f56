/* SPDX-License-Identifier: MIT */
/* Chooses the cheapest way to put a queue's items in the order of their keys. */
#include "flush.h"

enum {
    DIGIT_BITS = 8 /* what one pass of a radix sort is reckoned to take */
};

static uint32_t bit_length(uint64_t bits)
{
    return bits ? 64 - (uint32_t)__builtin_clzll(bits) : 0;
}

static uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

static uint64_t low_mask(uint32_t bits)
{
    return bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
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
        uint64_t gaps = ~bits & low_mask(bit_length(bits)) & ~low_mask(lowest_bit(bits));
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
    const uint32_t span_bits = bit_length((survey->highest - lowest) >> shift);
    uint64_t fields = join_fields(survey->differing);
    uint32_t bits = 0;

    if (span_bits <= (uint32_t)__builtin_popcountll(fields)) {
        *packing = (gsp_packing){lowest, {low_mask(span_bits)}, {shift}, 1};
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

static gpuvec_status take_survey(const gpusparse_map *map, const gsp_queue *queue,
                                 gsp_survey *survey)
{
    const gsp_survey_job job = {
        .keys = queue->table.base,
        .key_type = map->key_size == 8 ? GPUVEC_U64 : GPUVEC_U32,
        .count = queue->count,
        .survey = &queue->notes->survey,
    };
    const gpuvec_status status = queue->surveyed ? GPUVEC_OK : map->backend->survey(map->ctx, &job);

    return status == GPUVEC_OK ? map->backend->fetch(map->ctx, survey, job.survey, sizeof *survey)
                               : status;
}

/* A rider's keys are sorted where they lie, unless a shorter form saves a pass or half the bytes.
 */
static void choose_radix_sort(const gsp_survey *survey, gsp_sorting *sorting)
{
    gsp_sort_job *job = &sorting->job;
    gsp_packing packing;
    const uint32_t bits = shortest_packing(survey, &packing), size = bits <= 32 ? 4 : 8;

    job->low_bit = lowest_bit(survey->differing);
    job->high_bit = bit_length(survey->differing);
    sorting->repacks =
        !sorting->rider || size < sorting->queued.size ||
        gsp_divide_up(bits, DIGIT_BITS) < gsp_divide_up(job->high_bit - job->low_bit, DIGIT_BITS);
    if (sorting->repacks) {
        sorting->sorted = (gsp_sort_keys){NULL, size, packing};
        job->low_bit = 0;
        job->high_bit = bits;
    }
    job->key_size = sorting->sorted.size;
    sorting->path = job->key_size == 4 ? GSP_PATH_NARROW_SORT : GSP_PATH_WIDE_SORT;
    if (bits < 32)
        sorting->most_keys = gsp_min(sorting->most_keys, UINT64_C(1) << bits);
}

gpuvec_status gsp_choose_sort(gpusparse_map *map, const gsp_queue *queue, gsp_column *rider,
                              gsp_sorting *sorting)
{
    gsp_survey survey;
    gpuvec_status status;

    *sorting = (gsp_sorting){
        .path = GSP_PATH_SMALL_SORT,
        .queued = {.data = queue->table.base, .size = map->key_size},
        .sorted = {.size = 8},
        .most_keys = queue->count - queue->removals,
        .job = {.count = queue->count, .key_size = 8},
    };
    if (!queue->surveyed && queue->count <= gsp_min(map->tuning.small_batch, GSP_SMALL_BATCH))
        return GPUVEC_OK;
    status = take_survey(map, queue, &survey);
    if (status != GPUVEC_OK)
        return status;
    if (queue->surveyed && queue->low_words && gsp_shares_high_word(&survey))
        sorting->queued = (gsp_sort_keys){queue->low_words, 4, {.base = survey.first >> 32 << 32}};
    sorting->sorted = sorting->queued;
    sorting->rider = rider;
    if (survey.highest - ~survey.not_lowest < sorting->most_keys)
        sorting->most_keys = survey.highest - ~survey.not_lowest + 1;
    if (!survey.unsorted) {
        sorting->path = GSP_PATH_NO_SORT;
        return GPUVEC_OK;
    }
    choose_radix_sort(&survey, sorting);
    return map->backend->measure_sort(map->ctx, &sorting->job);
}

void gsp_lay_out_sort(gsp_arena *arena, const gsp_queue *queue, gsp_sorting *sorting)
{
    gsp_sort_job *job = &sorting->job;
    const size_t key_bytes = job->count * job->key_size;
    const size_t payload_bytes = job->count * sizeof *job->payloads[0];

    if (sorting->path == GSP_PATH_NO_SORT)
        return;
    job->work = gsp_take(arena, job->work_bytes);
    job->keys[0] =
        sorting->rider && !sorting->repacks ? sorting->queued.data : gsp_take(arena, key_bytes);
    job->payloads[0] = sorting->rider ? sorting->rider->operands : gsp_take(arena, payload_bytes);
    if (sorting->queued.data == queue->low_words) {
        /* The table's keys hold nothing, and have the room for both. */
        job->keys[1] = queue->table.base;
        job->payloads[1] = (uint32_t *)job->keys[1] + queue->table.capacity;
    } else {
        job->keys[1] = gsp_take(arena, key_bytes);
        job->payloads[1] = gsp_take(arena, payload_bytes);
    }
}

static gpuvec_status radix_sort(const gpusparse_map *map, gsp_sorting *sorting)
{
    gsp_sort_job *job = &sorting->job;
    gsp_repack_step step = {sorting->queued, sorting->sorted,
                            sorting->rider ? NULL : job->payloads[0]};
    gpuvec_status status = GPUVEC_OK;

    step.to.data = job->keys[0];
    if (sorting->repacks)
        status = map->backend->steps->repack(map->ctx, &step, job->count);
    return status == GPUVEC_OK ? map->backend->sort(map->ctx, job) : status;
}

gpuvec_status gsp_sort(gpusparse_map *map, gsp_sorting *sorting, uint64_t *work, size_t words)
{
    gsp_sort_job *job = &sorting->job;
    gpuvec_status status;

    map->tuning.taken[sorting->path]++;
    if (sorting->path == GSP_PATH_SMALL_SORT) {
        gsp_small_sort_job small = {*job, sorting->queued.data, sorting->queued.size, work, words};

        status = map->backend->sort_small(map->ctx, &small);
        job->result = small.sort.result;
    } else {
        status = gsp_fill(map, work, sizeof *work, words, 0);
        if (status != GPUVEC_OK || sorting->path == GSP_PATH_NO_SORT)
            return status;
        status = radix_sort(map, sorting);
    }
    sorting->sorted.data = job->keys[job->result];
    if (sorting->rider) {
        map->tuning.taken[GSP_PATH_VALUES_RIDE]++;
        sorting->rider->operands = job->payloads[job->result];
    } else {
        sorting->order = job->payloads[job->result];
    }
    return status;
}
