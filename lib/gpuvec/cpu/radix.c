/* SPDX-License-Identifier: MIT */
/* The sort on the CPU: a parallel radix sort of codes and positions, on the bytes that differ. */
#include "gpuvec/program/order.h"
#include "machine.h"

enum {
    DIGITS = 256,
    PART_ITEMS = 1 << 15,
    MOST_PARTS = 256
};

typedef struct pairs {
    uint64_t *codes;
    uint32_t *positions;
} pairs;

/* What one part of the items has found. */
typedef struct tally {
    uint32_t counts[2][GVEC_NARROWING_DIGITS];
    uint64_t differing;
} tally;

typedef struct sort_job {
    const gvec_word *words;
    uint32_t size; /* of an element */
    gvec_coding32 narrow;
    gvec_coding64 wide;
    uint32_t items; /* that the step in hand works on */
    size_t parts;
    tally *tallies;
    pairs from, to;
    uint32_t shift;
    gvec_narrowing narrowing;
    gvec_zones zones;
} sort_job;

static size_t parts_of(uint32_t items)
{
    return (size_t)gvec_min_i64(gvec_divide_up(items, PART_ITEMS), MOST_PARTS);
}

static bool narrows(const gvec_word *words)
{
    return words[GVEC_SORT_COUNT] < words[GVEC_SORT_LENGTH];
}

/* An even number, so that all four arrays are aligned. */
static size_t room_of(const gvec_word *words)
{
    const size_t room = narrows(words) ? gvec_most_candidates((uint32_t)words[GVEC_SORT_COUNT])
                                       : words[GVEC_SORT_LENGTH];

    return room + room % 2;
}

size_t gvec_cpu_sort_bytes(const gvec_pass *pass)
{
    return parts_of((uint32_t)pass->words[GVEC_SORT_LENGTH]) * sizeof(tally) +
           2 * room_of(pass->words) * (sizeof(uint64_t) + sizeof(uint32_t));
}

static uint32_t part_start(const sort_job *job, size_t part)
{
    return (uint32_t)((uint64_t)job->items * part / job->parts);
}

#define EACH_IN_PART(i, job, part)                                                                 \
    for (uint32_t i = part_start(job, part), end = part_start(job, (part) + 1); (i) < end; (i)++)

static gvec_word element_at(const sort_job *job, uint32_t position)
{
    return gvec_read_bits(job->words[GVEC_SORT_INPUT] + (gvec_word)position * job->size, job->size);
}

static inline uint64_t code_at(const sort_job *job, uint32_t position)
{
    const gvec_word element = element_at(job, position);

    if (job->size == 4)
        return gvec_rank_of32(&job->narrow, gvec_code_of32(&job->narrow, (uint32_t)element));
    return gvec_rank_of64(&job->wide, gvec_code_of64(&job->wide, element));
}

static void run_parts(gpuvec_context *ctx, sort_job *job, uint32_t items, gpuvec_task_fn *run)
{
    job->items = items;
    job->parts = parts_of(items);
    gpuvec_private_parallel_for(ctx, job->parts, run, job);
}

static uint64_t all_differing(const sort_job *job)
{
    uint64_t differing = 0;

    for (size_t part = 0; part < job->parts; part++)
        differing |= job->tallies[part].differing;
    return differing;
}

/* ---- Narrowing ---- */

static void count_in_buckets(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;
    const uint32_t open_bits = 8 * job->size - job->narrowing.settled_bits;
    const uint64_t open = gvec_low_bits(open_bits), sample = code_at(job, 0);
    tally *own = memset(&job->tallies[part], 0, sizeof *own);
    uint64_t differing = 0;

    (void)worker;
    EACH_IN_PART (i, job, part) {
        const uint64_t code = code_at(job, i);

        differing |= code ^ sample;
        for (size_t which = 0; which < 2; which++)
            if ((code & ~open) == job->narrowing.ends[which].least)
                own->counts[which][(code & open) >> gvec_bits_below_digit(open_bits)]++;
    }
    own->differing = differing;
}

static void narrow_once(gpuvec_context *ctx, sort_job *job)
{
    const uint32_t first = (uint32_t)job->words[GVEC_SORT_FIRST];
    const uint32_t count = (uint32_t)job->words[GVEC_SORT_COUNT];
    gvec_narrowing *state = &job->narrowing;

    run_parts(ctx, job, (uint32_t)job->words[GVEC_SORT_LENGTH], count_in_buckets);
    for (uint32_t which = 0; which < 2; which++) {
        uint32_t *counts = job->tallies[0].counts[which];

        for (size_t part = 1; part < job->parts; part++)
            for (size_t digit = 0; digit < GVEC_NARROWING_DIGITS; digit++)
                counts[digit] += job->tallies[part].counts[which][digit];
        state->ends[which] = gvec_enter_digit(
            state->ends[which], counts, 0, state->ends[which].below, first + which * (count - 1),
            gvec_bits_below_digit(8 * job->size - state->settled_bits));
    }
    gvec_end_round(state, 8 * job->size, count, all_differing(job), code_at(job, 0));
}

static void count_in_zones(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;
    uint32_t counts[4] = {0};

    (void)worker;
    EACH_IN_PART (i, job, part)
        counts[gvec_zone_of(&job->zones, code_at(job, i))]++;
    memcpy(job->tallies[part].counts[0], counts, sizeof counts);
}

/* Each count becomes the number of items that come before its own. */
static void sum_counts(const sort_job *job, uint32_t digits, bool across_digits)
{
    uint32_t next = 0;

    for (uint32_t digit = 0; digit < digits; digit++) {
        next = across_digits ? next : 0;
        for (size_t part = 0; part < job->parts; part++) {
            uint32_t *count = &job->tallies[part].counts[0][digit];

            next += *count;
            *count = next - *count;
        }
    }
}

static void collect(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;
    const gvec_zones *zones = &job->zones;
    uint32_t *seen = job->tallies[part].counts[0];

    (void)worker;
    EACH_IN_PART (i, job, part) {
        const uint64_t code = code_at(job, i);
        const uint32_t zone = gvec_zone_of(zones, code);
        const uint32_t place = zone < 3 ? seen[zone]++ - zones->skipped[zone] : 0;

        if (zone < 3 && place < zones->taken[zone]) {
            job->from.codes[zones->start[zone] + place] = code;
            job->from.positions[zones->start[zone] + place] = i;
        }
    }
}

static void find_candidates(gpuvec_context *ctx, sort_job *job)
{
    const uint32_t length = (uint32_t)job->words[GVEC_SORT_LENGTH];

    while (!job->narrowing.finished)
        narrow_once(ctx, job);
    job->zones =
        gvec_zones_of(&job->narrowing, 8 * job->size, (uint32_t)job->words[GVEC_SORT_FIRST],
                      (uint32_t)job->words[GVEC_SORT_COUNT]);
    run_parts(ctx, job, length, count_in_zones);
    sum_counts(job, 3, false);
    run_parts(ctx, job, length, collect);
}

/* ---- Sorting ---- */

static void take_all(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;

    (void)worker;
    EACH_IN_PART (i, job, part) {
        job->from.codes[i] = code_at(job, i);
        job->from.positions[i] = i;
    }
}

static void find_differing(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;
    uint64_t differing = 0;

    (void)worker;
    EACH_IN_PART (i, job, part)
        differing |= job->from.codes[i] ^ job->from.codes[0];
    job->tallies[part].differing = differing;
}

static void count_digits(void *user, size_t part, size_t worker)
{
    const sort_job job = *(const sort_job *)user;
    uint32_t *counts = memset(job.tallies[part].counts[0], 0, DIGITS * sizeof *counts);

    (void)worker;
    EACH_IN_PART (i, &job, part)
        counts[(job.from.codes[i] >> job.shift) % DIGITS]++;
}

static void move_pairs(void *user, size_t part, size_t worker)
{
    const sort_job job = *(const sort_job *)user;
    uint32_t *places = job.tallies[part].counts[0];

    (void)worker;
    EACH_IN_PART (i, &job, part) {
        const uint32_t place = places[(job.from.codes[i] >> job.shift) % DIGITS]++;

        job.to.codes[place] = job.from.codes[i];
        job.to.positions[place] = job.from.positions[i];
    }
}

/* A code gives its element back, unless it stands for both zeros. */
static gvec_word element_for(const sort_job *job, uint64_t code, uint32_t position)
{
    if (job->size == 4)
        return code == job->narrow.zeros[1] ? element_at(job, position)
                                            : gvec_element_of32(&job->narrow, (uint32_t)code);
    return code == job->wide.zeros[1] ? element_at(job, position)
                                      : gvec_element_of64(&job->wide, code);
}

static void write_slice(void *user, size_t part, size_t worker)
{
    const sort_job *job = user;
    const uint32_t index_size = (uint32_t)job->words[GVEC_SORT_INDEX_SIZE];
    const uint32_t size = index_size ? index_size : job->size;

    (void)worker;
    EACH_IN_PART (i, job, part) {
        const uint32_t at = job->zones.before_slice + i, position = job->from.positions[at];

        gvec_write_bits(job->words[GVEC_SORT_OUTPUT] + (gvec_word)i * size, size,
                        index_size ? position : element_for(job, job->from.codes[at], position));
    }
}

void gvec_cpu_run_sort(gpuvec_context *ctx, const gvec_pass *pass)
{
    const gvec_word *words = pass->words;
    const uint32_t length = (uint32_t)words[GVEC_SORT_LENGTH];
    const size_t room = room_of(words);
    sort_job job = {.words = words,
                    .size = gvec_kind_is_wide((gvec_kind)words[GVEC_SORT_KIND]) ? 8 : 4,
                    .narrow = gvec_coding_of32(words),
                    .wide = gvec_coding_of64(words),
                    .tallies = gvec_pointer(words[GVEC_PASS_WORKSPACE]),
                    .zones.total = length};

    job.from.codes = (uint64_t *)(job.tallies + parts_of(length));
    job.from.positions = (uint32_t *)(job.from.codes + 2 * room);
    job.to = (pairs){job.from.codes + room, job.from.positions + room};
    if (narrows(words))
        find_candidates(ctx, &job);
    else
        run_parts(ctx, &job, length, take_all);
    run_parts(ctx, &job, job.zones.total, find_differing);
    for (uint64_t unsorted = all_differing(&job); unsorted;) {
        const pairs sorted = job.to;

        job.shift = (uint32_t)__builtin_ctzll(unsorted);
        unsorted &= ~((uint64_t)(DIGITS - 1) << job.shift);
        run_parts(ctx, &job, job.zones.total, count_digits);
        sum_counts(&job, DIGITS, true);
        run_parts(ctx, &job, job.zones.total, move_pairs);
        job.to = job.from;
        job.from = sorted;
    }
    run_parts(ctx, &job, (uint32_t)words[GVEC_SORT_COUNT], write_slice);
}
