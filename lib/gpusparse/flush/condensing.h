/* SPDX-License-Identifier: MIT */
/* Turns a batch of very few distinct keys into one item for each, with no sort. */
#ifndef GSP_CONDENSING_H
#define GSP_CONDENSING_H

#include "folding.h"

typedef struct gsp_condensed {
    uint64_t count; /* of the distinct codes; 0 if they were too many */
    void *codes;    /* of the map's key size, in any order */
} gsp_condensed;

/* The most distinct keys that the queue could be condensed to. It is 0 if some column needs more of
 * its items than their fold. */
uint32_t gsp_most_condensed_keys(const gsp_schema *schema, const gsp_queue *queue);
/* With at most room distinct keys, the inputs get subtotals in place of values. It waits, and
 * leaves the queue's items as they are. */
gpuvec_status gsp_condense(const gsp_schema *schema, const gsp_queue *queue, gsp_sort_keys keys,
                           uint64_t first_code, uint32_t room, gsp_input *inputs,
                           gsp_condensed *condensed);

#endif
