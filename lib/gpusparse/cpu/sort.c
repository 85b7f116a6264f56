/* SPDX-License-Identifier: MIT */
/* A parallel radix sort of pairs, least significant digit first, for those that no merge serves. */
#include "sort.h"

#include "split.h"
#include "stretches.h"

/* Wider digits mean fewer passes, but more places being written at once. */
enum {
    SHORT_DIGIT_BITS = 8,
    LONG_DIGIT_BITS = 10
};

typedef struct radix_pass {
    gsp_pairs from, to;
    uint32_t *places; /* by part and digit: first a count, then where the next pair goes */
    uint32_t key_size, payload_size, shift, digits;
    bool mixes; /* the keys, as it reads them */
    uint64_t first_code;
} radix_pass;

static uint32_t digit_bits(uint64_t items)
{
    return items < GSP_CPU_GRAIN ? SHORT_DIGIT_BITS : LONG_DIGIT_BITS;
}

GVEC_INLINE uint64_t key_at(const radix_pass *pass, uint32_t size, bool mixes, uint64_t i)
{
    const uint64_t key = gsp_get(pass->from.keys, size, i);

    return mixes ? gsp_mix(key ^ pass->first_code) : key;
}

GVEC_INLINE void count_as(radix_pass pass, gsp_range range, bool mixes)
{
    uint32_t *counts = pass.places + range.part * pass.digits;

    memset(counts, 0, pass.digits * sizeof *counts);
    for (uint64_t i = range.first; i < range.stop; i++)
        counts[key_at(&pass, pass.key_size, mixes, i) >> pass.shift & (pass.digits - 1)]++;
}

static void count_digits(void *user, gsp_range range)
{
    const radix_pass *pass = user;

    if (pass->mixes)
        count_as(*pass, range, true);
    else
        count_as(*pass, range, false);
}

static void place_digits(const radix_pass *pass, size_t parts)
{
    uint32_t next = 0;

    for (uint32_t digit = 0; digit < pass->digits; digit++) {
        for (size_t part = 0; part < parts; part++) {
            uint32_t *place = &pass->places[part * pass->digits + digit];
            const uint32_t count = *place;

            *place = next;
            next += count;
        }
    }
}

GVEC_INLINE void scatter_sized(radix_pass pass, gsp_range range, uint32_t key_size,
                               uint32_t payload_size, bool mixes)
{
    uint32_t *places = pass.places + range.part * pass.digits;

    for (uint64_t i = range.first; i < range.stop; i++) {
        const uint64_t key = key_at(&pass, key_size, mixes, i);
        const uint32_t place = places[key >> pass.shift & (pass.digits - 1)]++;

        gsp_put(pass.to.keys, key_size, place, key);
        gsp_put(pass.to.payloads, payload_size, place, gsp_payload_at(pass.from, payload_size, i));
    }
}

static void scatter_pairs(void *user, gsp_range range)
{
    const radix_pass *pass = user;

    if (pass->mixes)
        scatter_sized(*pass, range, 8, pass->payload_size == 4 ? 4 : 8, true);
    else if (pass->payload_size == 8)
        scatter_sized(*pass, range, pass->key_size == 4 ? 4 : 8, 8, false);
    else if (pass->key_size == 4)
        scatter_sized(*pass, range, 4, 4, false);
    else
        scatter_sized(*pass, range, 8, 4, false);
}

static void run_pass(gpuvec_context *ctx, radix_pass *pass, uint64_t items)
{
    gsp_cpu_split(ctx, items, count_digits, pass);
    place_digits(pass, gsp_cpu_parts(items));
    gsp_cpu_split(ctx, items, scatter_pairs, pass);
}

size_t gsp_cpu_sort_bytes(uint64_t items)
{
    return gsp_cpu_parts(items) * sizeof(uint32_t) << digit_bits(items);
}

gpuvec_status gsp_cpu_sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    radix_pass pass = {.to = job->from,
                       .places = job->work,
                       .key_size = job->key_size,
                       .payload_size = gsp_payload_size(job)};
    uint64_t unsorted = job->differing;
    const uint64_t passes =
        gsp_divide_up((uint64_t)__builtin_popcountll(unsorted), digit_bits(job->count));

    if (gsp_cpu_merge_stretches(ctx, job, (uint32_t)passes))
        return GPUVEC_OK;
    for (uint32_t room = 0; unsorted; room ^= 1) {
        const uint32_t shift = (uint32_t)__builtin_ctzll(unsorted);
        const uint32_t left = 64 - (uint32_t)__builtin_clzll(unsorted) - shift;

        pass.from = pass.to;
        pass.to = job->rooms[room];
        pass.shift = shift;
        pass.digits = 1U << gsp_divide_up(left, gsp_divide_up(left, digit_bits(job->count)));
        run_pass(ctx, &pass, job->count);
        unsorted &= ~((uint64_t)(pass.digits - 1) << shift);
    }
    job->sorted = pass.to;
    return GPUVEC_OK;
}

gpuvec_status gsp_cpu_sort_small(gpuvec_context *ctx, gsp_sort_job *job)
{
    uint32_t places[1 << SHORT_DIGIT_BITS];
    const uint64_t first = gsp_get(job->from.keys, job->key_size, 0);
    gsp_sort_job sort = *job;
    gpuvec_status status;

    _Static_assert((int)GSP_SMALL_BATCH < (int)GSP_CPU_GRAIN, "one part, with short digits");
    sort.differing = 1;
    for (uint32_t i = 1; i < sort.count; i++)
        sort.differing |= gsp_get(sort.from.keys, sort.key_size, i) ^ first;
    sort.work = places;
    status = gsp_cpu_sort(ctx, &sort);
    job->sorted = sort.sorted;
    return status;
}

gpuvec_status gsp_cpu_partition(gpuvec_context *ctx, gsp_sort_job *job, uint64_t first_code)
{
    radix_pass pass = {.from = job->from,
                       .to = job->rooms[0],
                       .places = job->work,
                       .key_size = sizeof(uint64_t),
                       .payload_size = gsp_payload_size(job),
                       .shift = 64 - GSP_PART_BITS,
                       .digits = GSP_PARTS,
                       .mixes = true,
                       .first_code = first_code};

    _Static_assert((int)GSP_PART_BITS <= (int)SHORT_DIGIT_BITS, "a sort's work area will do");
    memset(job->zeroed, 0, job->zeroed_words * sizeof *job->zeroed);
    run_pass(ctx, &pass, job->count);
    job->sorted = pass.to;
    return GPUVEC_OK;
}
