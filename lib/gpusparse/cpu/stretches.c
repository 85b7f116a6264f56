/* SPDX-License-Identifier: MIT */
/* A natural merge sort: each pass merges neighbouring stretches, in parts of equal length. */
#include "stretches.h"

#include "split.h"

enum {
    MOST_PASSES = 4,
    MOST_STRETCHES = 1 << MOST_PASSES,
    BLOCK = 64
};

/* The places where a key is below the one before it. */
typedef struct descents {
    uint32_t places[MOST_STRETCHES];
    uint32_t count;
} descents;

typedef struct descent_pass {
    const gsp_sort_job *job;
    descents parts[GSP_CPU_PARTS];
} descent_pass;

typedef struct stretch_pass {
    gsp_pairs from, to;
    uint32_t key_size, payload_size, stretches;
    uint64_t starts[MOST_STRETCHES + 1];
} stretch_pass;

/* Whether a block of keys ascends from the one before it. Its fixed length lets it be vectorised.
 */
GVEC_INLINE bool block_ascends(const void *keys, uint32_t size, uint64_t first)
{
    uint32_t descends = 0;

    for (size_t i = 0; i < BLOCK; i++)
        descends |= gsp_get(keys, size, first + i) < gsp_get(keys, size, first + i - 1);
    return !descends;
}

/* Among keys in no order, a part gives up after a few dozen. */
static void find_descents(void *user, gsp_range range)
{
    descent_pass *pass = user;
    const void *keys = pass->job->from.keys;
    const uint32_t size = pass->job->key_size;
    descents found = {.count = 0};

    for (uint64_t first = gsp_max(range.first, 1);
         first < range.stop && found.count < MOST_STRETCHES; first += BLOCK) {
        const uint64_t stop = gsp_min(first + BLOCK, range.stop);

        if (stop == first + BLOCK &&
            (size == 4 ? block_ascends(keys, 4, first) : block_ascends(keys, 8, first)))
            continue;
        for (uint64_t i = first; i < stop && found.count < MOST_STRETCHES; i++)
            if (gsp_get(keys, size, i) < gsp_get(keys, size, i - 1))
                found.places[found.count++] = (uint32_t)i;
    }
    pass->parts[range.part] = found;
}

static bool find_stretches(gpuvec_context *ctx, const gsp_sort_job *job, uint32_t most,
                           stretch_pass *pass)
{
    descent_pass search;

    search.job = job;
    gsp_cpu_split(ctx, job->count, find_descents, &search);
    pass->stretches = 1;
    for (size_t part = 0; part < gsp_cpu_parts(job->count); part++) {
        const descents *found = &search.parts[part];

        if (pass->stretches + found->count > most)
            return false;
        for (uint32_t i = 0; i < found->count; i++)
            pass->starts[pass->stretches++] = found->places[i];
    }
    pass->starts[pass->stretches] = job->count;
    return true;
}

/* Two neighbouring stretches, or what is left of them. Among equal keys, a's come first. */
typedef struct neighbours {
    uint64_t a, a_stop, b, b_stop;
} neighbours;

/* How many of the first rank merged pairs come from a. */
static uint64_t taken_from_a(const stretch_pass *pass, neighbours both, uint64_t rank)
{
    uint64_t low = rank - gsp_min(rank, both.b_stop - both.b);
    uint64_t high = gsp_min(rank, both.a_stop - both.a);

    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;

        if (gsp_get(pass->from.keys, pass->key_size, both.a + middle) <=
            gsp_get(pass->from.keys, pass->key_size, both.b + rank - 1 - middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct pair_sizes {
    uint32_t key, payload;
} pair_sizes;

GVEC_INLINE void move_pair(gsp_pairs to, uint64_t place, gsp_pairs from, uint64_t i,
                           pair_sizes size)
{
    gsp_put(to.keys, size.key, place, gsp_get(from.keys, size.key, i));
    gsp_put(to.payloads, size.payload, place, gsp_payload_at(from, size.payload, i));
}

/* The choice of side is arithmetic, since a branch on it would often be mispredicted. */
GVEC_INLINE void move_least(gsp_pairs to, uint64_t place, gsp_pairs from, neighbours *n,
                            pair_sizes size)
{
    const uint64_t from_b = gsp_get(from.keys, size.key, n->b) < gsp_get(from.keys, size.key, n->a);

    move_pair(to, place, from, n->a + ((n->b - n->a) & -from_b), size);
    n->a += 1 - from_b;
    n->b += from_b;
}

GVEC_INLINE void move_greatest(gsp_pairs to, uint64_t place, gsp_pairs from, neighbours *n,
                               pair_sizes size)
{
    const uint64_t from_a =
        gsp_get(from.keys, size.key, n->b_stop - 1) < gsp_get(from.keys, size.key, n->a_stop - 1);

    move_pair(to, place, from, n->b_stop - 1 + ((n->a_stop - n->b_stop) & -from_a), size);
    n->a_stop -= from_a;
    n->b_stop -= 1 - from_a;
}

/* Each choice waits for the one before, so working from both ends keeps two under way. */
GVEC_INLINE void merge_sized(gsp_pairs to, uint64_t place, gsp_pairs from, neighbours n,
                             pair_sizes size)
{
    uint64_t end = place + (n.a_stop - n.a) + (n.b_stop - n.b);

    for (uint64_t rounds; (rounds = gsp_min(n.a_stop - n.a, n.b_stop - n.b) / 2) > 0;) {
        for (; rounds; rounds--) {
            move_least(to, place++, from, &n, size);
            move_greatest(to, --end, from, &n, size);
        }
    }
    while (n.a < n.a_stop && n.b < n.b_stop)
        move_least(to, place++, from, &n, size);
    while (n.a < n.a_stop)
        move_pair(to, place++, from, n.a++, size);
    while (n.b < n.b_stop)
        move_pair(to, place++, from, n.b++, size);
}

static void merge_range(void *user, gsp_range range)
{
    const stretch_pass *pass = user;

    for (uint32_t s = 0; s < pass->stretches; s += 2) {
        const neighbours both = {pass->starts[s], pass->starts[s + 1], pass->starts[s + 1],
                                 pass->starts[gsp_min(s + 2, pass->stretches)]};

        if (both.b_stop <= range.first || both.a >= range.stop)
            continue;
        const uint64_t first = gsp_max(range.first, both.a) - both.a;
        const uint64_t stop = gsp_min(range.stop, both.b_stop) - both.a;
        const uint64_t a_first = taken_from_a(pass, both, first);
        const uint64_t a_stop = taken_from_a(pass, both, stop);
        const neighbours own = {both.a + a_first, both.a + a_stop, both.b + first - a_first,
                                both.b + stop - a_stop};

        if (pass->payload_size == 8)
            merge_sized(pass->to, both.a + first, pass->from, own,
                        (pair_sizes){pass->key_size == 4 ? 4 : 8, 8});
        else if (pass->key_size == 4)
            merge_sized(pass->to, both.a + first, pass->from, own, (pair_sizes){4, 4});
        else
            merge_sized(pass->to, both.a + first, pass->from, own, (pair_sizes){8, 4});
    }
}

bool gsp_cpu_merge_stretches(gpuvec_context *ctx, gsp_sort_job *job, uint32_t most_passes)
{
    stretch_pass pass = {
        .to = job->from, .key_size = job->key_size, .payload_size = gsp_payload_size(job)};
    uint32_t room = 0;

    if (!find_stretches(ctx, job, 1U << gsp_min(most_passes, MOST_PASSES), &pass))
        return false;
    do {
        pass.from = pass.to;
        pass.to = job->rooms[room];
        room ^= 1;
        gsp_cpu_split(ctx, job->count, merge_range, &pass);
        pass.stretches = (pass.stretches + 1) / 2;
        for (size_t s = 1; s < pass.stretches; s++)
            pass.starts[s] = pass.starts[2 * s];
        pass.starts[pass.stretches] = job->count;
    } while (pass.stretches > 1);
    job->sorted = pass.to;
    return true;
}
