/* SPDX-License-Identifier: MIT */
/* Turns a batch of few distinct keys into one item for each, with no sort. */
#ifndef GSP_CONDENSING_H
#define GSP_CONDENSING_H

#include "folding.h"

typedef struct gsp_condensing {
    const gsp_census *census; /* with only one part, its survey is enough */
    gsp_sort_keys keys;       /* the queue's */
    void *rider;              /* NULL, or the only values, which may move with the keys */
    bool has_wide_rider;      /* of 8 bytes an item, and not 4 */
    uint32_t parts, room;     /* for each part's keys */
} gsp_condensing;

/* The distinct codes, of the map's key size and in any order. Each has its key of the subtotals as
 * its payload. */
typedef struct gsp_condensed {
    uint64_t count; /* 0 if they were too many */
    gsp_pairs pairs;
} gsp_condensed;

/* If the keys have room, the inputs get subtotals in place of values. It waits, and leaves the
 * queue's items as they are. */
gpuvec_status gsp_condense(const gsp_store *store, const gsp_queue *queue,
                           const gsp_condensing *how, gsp_input *inputs, gsp_condensed *condensed);

#endif
