/* SPDX-License-Identifier: MIT */
/* A census of a batch's 64-bit codes. It shows about how many are distinct, by Flajolet and
 * Martin's probabilistic counting, and how a hash of them would share the items out in parts. */
#ifndef GSP_CENSUS_H
#define GSP_CENSUS_H

#include "batch.h"

enum {
    GSP_PART_BITS = 8,
    GSP_PARTS = 1 << GSP_PART_BITS,
    GSP_LEVELS = 16
};

/* It starts as zeros, and stays so where the survey staged low words. */
typedef struct gsp_census {
    gsp_survey survey;
    uint32_t items[GSP_PARTS];
    uint32_t levels[GSP_PARTS]; /* a bit for each that some code of the part has */
} gsp_census;

/* Hashes a code, xor that of item 0, which so is in part 0. */
GVEC_INLINE uint64_t gsp_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

GVEC_INLINE uint64_t gsp_unmix(uint64_t mixed)
{
    mixed *= UINT64_C(0xcfee444d8b59a89b);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xf1de83e19937733d);
    return mixed ^ mixed >> 32;
}

GVEC_INLINE uint32_t gsp_part_of(uint64_t mixed)
{
    return (uint32_t)(mixed >> (64 - GSP_PART_BITS));
}

/* Each level gets half the codes that the levels before it leave, and the last gets the rest. */
GVEC_INLINE uint32_t gsp_level_of(uint64_t mixed)
{
    const uint32_t bits = (uint32_t)mixed | 1U << (32 - GSP_LEVELS);

#ifdef __CUDA_ARCH__
    return (uint32_t)__clz((int)bits);
#else
    return (uint32_t)__builtin_clz(bits);
#endif
}

#endif
