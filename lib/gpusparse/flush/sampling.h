/* SPDX-License-Identifier: MIT */
/* Judges a batch of 64-bit keys from a sample. */
#ifndef GSP_SAMPLING_H
#define GSP_SAMPLING_H

#include "gpusparse/queue/queue.h"

typedef struct gsp_estimate {
    uint64_t likely_keys, most_keys; /* that are distinct. Neither is certain. */
    uint32_t idle_bytes; /* the low bytes of a sort key, which hardly ever decide the order */
} gsp_estimate;

/* The table holds whole codes. The packing makes sort keys of them, which differ in those bits. It
 * waits. */
gpuvec_status gsp_estimate_keys(const gsp_schema *schema, const gsp_queue *queue,
                                const gsp_packing *packing, uint64_t differing,
                                gsp_estimate *estimate);

#endif
