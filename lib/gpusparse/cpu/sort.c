/* SPDX-License-Identifier: MIT */
/* A parallel radix sort of pairs, least significant digit first. */
#include "cpu.h"

/* Wider digits mean fewer passes, but more places being written at once. */
enum {
    SHORT_DIGIT_BITS = 8,
    LONG_DIGIT_BITS = 10
};

typedef struct radix_pass {
    const void *keys;
    const uint32_t *payloads;
    void *to_keys;
    uint32_t *to_payloads;
    uint32_t *places; /* by part and digit: first a count, then where the next pair goes */
    uint32_t key_size, shift, digits;
} radix_pass;

static uint32_t digit_bits(const gsp_sort_job *job)
{
    return job->count < GSP_CPU_GRAIN ? SHORT_DIGIT_BITS : LONG_DIGIT_BITS;
}

static void count_digits(void *user, gsp_range range)
{
    const radix_pass pass = *(const radix_pass *)user;
    uint32_t *counts = pass.places + range.part * pass.digits;

    memset(counts, 0, pass.digits * sizeof *counts);
    for (uint64_t i = range.first; i < range.stop; i++)
        counts[gsp_load(pass.keys, pass.key_size, i) >> pass.shift & (pass.digits - 1)]++;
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

GSP_INLINE void scatter_sized(radix_pass pass, gsp_range range, uint32_t key_size)
{
    uint32_t *places = pass.places + range.part * pass.digits;

    for (uint64_t i = range.first; i < range.stop; i++) {
        const uint64_t key = gsp_load(pass.keys, key_size, i);
        const uint32_t place = places[key >> pass.shift & (pass.digits - 1)]++;

        gsp_store(pass.to_keys, key_size, place, key);
        pass.to_payloads[place] = pass.payloads[i];
    }
}

static void scatter_pairs(void *user, gsp_range range)
{
    const radix_pass *pass = user;

    if (pass->key_size == 4)
        scatter_sized(*pass, range, 4);
    else
        scatter_sized(*pass, range, 8);
}

gpuvec_status gsp_cpu_measure_sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    (void)ctx;
    job->work_bytes = gsp_cpu_parts(job->count) * sizeof(uint32_t) << digit_bits(job);
    return GPUVEC_OK;
}

gpuvec_status gsp_cpu_sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    uint32_t from = 0;

    for (uint32_t bit = job->low_bit; bit < job->high_bit; from ^= 1) {
        const uint32_t left = job->high_bit - bit;
        const uint32_t bits = (uint32_t)gsp_divide_up(left, gsp_divide_up(left, digit_bits(job)));
        radix_pass pass = {
            .keys = job->keys[from],
            .payloads = job->payloads[from],
            .to_keys = job->keys[!from],
            .to_payloads = job->payloads[!from],
            .places = job->work,
            .key_size = job->key_size,
            .shift = bit,
            .digits = 1U << bits,
        };

        gsp_cpu_split(ctx, job->count, count_digits, &pass);
        place_digits(&pass, gsp_cpu_parts(job->count));
        gsp_cpu_split(ctx, job->count, scatter_pairs, &pass);
        bit += bits;
    }
    job->result = from;
    return GPUVEC_OK;
}

gpuvec_status gsp_cpu_sort_small(gpuvec_context *ctx, gsp_small_sort_job *job)
{
    uint32_t places[1 << SHORT_DIGIT_BITS];
    gsp_sort_job sort = job->sort;
    uint64_t *keys = sort.keys[0], differing = 0;
    gpuvec_status status;

    _Static_assert((int)GSP_SMALL_BATCH < (int)GSP_CPU_GRAIN, "one part, with short digits");
    for (uint32_t i = 0; i < sort.count; i++) {
        keys[i] = gsp_load(job->codes, job->code_size, i);
        sort.payloads[0][i] = i;
        differing |= keys[i] ^ keys[0];
    }
    sort.low_bit = 0;
    sort.high_bit = differing ? 64 - (uint32_t)__builtin_clzll(differing) : 0;
    sort.work = places;
    status = gsp_cpu_sort(ctx, &sort);
    job->sort.result = sort.result;
    return status;
}
