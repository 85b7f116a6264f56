/* SPDX-License-Identifier: MIT */
/* Ranks a batch's few distinct 64-bit codes. */
#ifndef GSP_RANKING_H
#define GSP_RANKING_H

#include "gpusparse/queue/queue.h"
#include "gpusparse/store/store.h"

/* The queue's low_words get each item's number. Its rank's code is codes[rank]. */
typedef struct gsp_ranking {
    uint64_t count; /* of the distinct codes; 0 if they were too many */
    gsp_ranks ranks;
    const uint64_t *codes;
} gsp_ranking;

bool gsp_ranking_pays(const gsp_queue *queue, uint64_t likely_keys);
/* It waits, and leaves the queue's items as they are. */
gpuvec_status gsp_rank_codes(gsp_store *store, const gsp_queue *queue, const gsp_survey *survey,
                             uint64_t likely_keys, gsp_ranking *ranking);

#endif
