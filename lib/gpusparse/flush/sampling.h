/* SPDX-License-Identifier: MIT */
/* Judges a batch of 64-bit keys from a sample. */
#ifndef GSP_SAMPLING_H
#define GSP_SAMPLING_H

#include "gpusparse/queue/queue.h"

/* Counts the low bytes of a sort key that hardly ever decide the order. The table holds whole
 * codes. The packing makes sort keys of them, which differ in those bits. It waits. */
gpuvec_status gsp_find_idle_bytes(const gsp_schema *schema, const gsp_queue *queue,
                                  const gsp_packing *packing, uint64_t differing, uint32_t *bytes);

#endif
