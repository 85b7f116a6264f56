/* SPDX-License-Identifier: MIT */
/* A sample of a batch's 64-bit sort keys, which shows how they spread. */
#ifndef GSP_SAMPLE_H
#define GSP_SAMPLE_H

#include "batch.h"

/* For each key of the sample. It takes one from each stretch of the batch, at a varying place, so
 * that a period in the batch does not fool it. */
typedef struct gsp_sample_step {
    const uint64_t *codes;
    gsp_packing packing;
    uint64_t stretch;
    uint64_t *sample;
} gsp_sample_step;

GVEC_INLINE void gsp_sample_at(const gsp_sample_step *step, uint64_t i)
{
    const uint64_t mixed = (i + 1) * (i + 3) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    step->sample[i] =
        gsp_pack(&step->packing, step->codes[i * step->stretch + (mixed * step->stretch >> 32)]);
}

/* How a sorted sample's neighbours compare. It starts as zeros. */
typedef struct gsp_likeness {
    uint64_t splits[8]; /* unequal neighbours, by the highest byte in which they differ */
} gsp_likeness;

enum {
    GSP_COMPARED_KEYS = 16 /* for each i */
};

typedef struct gsp_compare_step {
    const uint64_t *sorted;
    uint64_t count;
    gsp_likeness *likeness;
} gsp_compare_step;

GVEC_INLINE void gsp_compare_at(const gsp_compare_step *step, uint64_t i)
{
    const uint64_t *keys = step->sorted, stop = gsp_min((i + 1) * GSP_COMPARED_KEYS, step->count);
    uint64_t splits = 0; /* a byte for each count */

    for (uint64_t at = gsp_max(i * GSP_COMPARED_KEYS, 1); at < stop; at++)
        if (keys[at] != keys[at - 1])
            splits += UINT64_C(1) << gvec_top_bit(keys[at] ^ keys[at - 1]) / 8 * 8;
    for (uint32_t byte = 0; splits; byte++, splits >>= 8)
        if (splits & 0xff)
            gsp_atomic_add(&step->likeness->splits[byte], splits & 0xff);
}

#endif
