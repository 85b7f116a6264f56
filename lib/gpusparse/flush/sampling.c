/* SPDX-License-Identifier: MIT */
/* Judges a batch of 64-bit keys from a sample. */
#include "sampling.h"

#include "gpusparse/store/copy.h"

typedef struct sample {
    gsp_sort_job sort;
    gsp_likeness *likeness;
} sample;

/* Near the root of the batch, a sample has about as many tied pairs as each item has ties. */
static uint64_t sample_size(uint64_t items)
{
    return gsp_min(UINT64_C(2) << gvec_top_bit(items) / 2, GSP_SMALL_BATCH);
}

static void lay_out(gsp_arena *arena, sample *taken)
{
    for (size_t i = 0; i < 2; i++) {
        taken->sort.rooms[i].keys = gsp_take(arena, taken->sort.count * sizeof(uint64_t));
        taken->sort.rooms[i].payloads = gsp_take(arena, taken->sort.count * sizeof(uint32_t));
    }
    taken->sort.from.keys = taken->sort.rooms[1].keys;
    taken->likeness = gsp_take(arena, sizeof *taken->likeness);
}

static gpuvec_status compare_sample(const gsp_schema *schema, const gsp_queue *queue,
                                    const gsp_packing *packing, gsp_likeness *likeness)
{
    const uint64_t size = sample_size(queue->count);
    sample taken = {.sort = {.count = size, .key_size = sizeof(uint64_t)}};
    gsp_arena arena = {0};
    gpuvec_status status;

    lay_out(&arena, &taken);
    status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_RANKS, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, &taken);
    status = gsp_fill(schema, taken.likeness, 1, sizeof *likeness, 0);
    if (status == GPUVEC_OK)
        status = schema->backend->sample(schema->ctx,
                                         &(gsp_sample_step){gsp_keys_in(schema, queue->table, 0),
                                                            *packing, queue->count / size,
                                                            taken.sort.from.keys},
                                         size);
    if (status == GPUVEC_OK)
        status = schema->backend->sort_small(schema->ctx, &taken.sort);
    if (status == GPUVEC_OK)
        status = schema->backend->compare(
            schema->ctx, &(gsp_compare_step){taken.sort.sorted.keys, size, taken.likeness},
            gsp_divide_up(size, GSP_COMPARED_KEYS));
    return status == GPUVEC_OK
               ? schema->backend->fetch(schema->ctx, likeness, taken.likeness, sizeof *likeness)
               : status;
}

/* The top bits must tell the sample apart, and have some four times as many values as items. */
static uint32_t count_idle_bytes(const gsp_likeness *likeness, uint64_t differing, uint64_t items)
{
    uint64_t ties = 0;
    uint32_t bytes = 0;

    for (; bytes < 7; bytes++) {
        ties += likeness->splits[bytes];
        if (ties > 1 || (uint32_t)__builtin_popcountll(differing >> 8 * (bytes + 1)) <
                            gsp_bit_length(items) + 2)
            break;
    }
    return bytes;
}

gpuvec_status gsp_find_idle_bytes(const gsp_schema *schema, const gsp_queue *queue,
                                  const gsp_packing *packing, uint64_t differing, uint32_t *bytes)
{
    gsp_likeness likeness = {0};
    const gpuvec_status status = compare_sample(schema, queue, packing, &likeness);

    *bytes = count_idle_bytes(&likeness, differing, queue->count);
    return status;
}
