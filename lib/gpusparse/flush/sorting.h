/* SPDX-License-Identifier: MIT */
/* The first stage of a flush: puts a queue's items in the order of their keys. */
#ifndef GSP_SORTING_H
#define GSP_SORTING_H

#include "condensing.h"
#include "ranking.h"

typedef struct gsp_sorting {
    gsp_path path;
    gsp_sort_keys queued; /* the queue's codes, or their low words */
    gsp_sort_keys sorted;
    bool repacks;      /* the keys are copied, in a shorter form, before they are sorted */
    void *rider;       /* NULL, or one column's queued values, which are sorted with the keys */
    uint32_t *order;   /* NULL with a rider, or where the batch was in order */
    size_t most_keys;  /* a bound on the distinct keys that are inserted */
    bool spoils_queue; /* the sort may leave it in disorder, so after it the flush must not fail */
    gsp_folding *folding; /* NULL, or that whose inputs condensing would change */
    gsp_sort_job job;
    gsp_ties ties;
    void *room_for_order; /* NULL, or where the caller would like the order to end */
    gsp_ranking ranking;
    gsp_survey_job renaming; /* gives each item its rank */
} gsp_sorting;

typedef struct gsp_rider {
    void *values; /* NULL for none */
    size_t row_bytes;
    bool may_fail; /* the flush still can, after the sort */
} gsp_rider;

/* Chooses how to sort, which may wait. Given a folding, it may condense the batch, and what is then
 * sorted are the job's count of distinct keys. */
gpuvec_status gsp_choose_sort(gsp_store *store, const gsp_queue *queue, gsp_rider rider,
                              gsp_folding *folding, gsp_sorting *sorting);
void gsp_lay_out_sort(gsp_arena *arena, const gsp_store *store, const gsp_queue *queue,
                      gsp_sorting *sorting);
/* Sorts, and zeroes the plan's work area. The rider then points to the sorted values. */
gpuvec_status gsp_sort(gsp_store *store, gsp_sorting *sorting, uint64_t *work, size_t words);

#endif
