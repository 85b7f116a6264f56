/* SPDX-License-Identifier: MIT */
/* Copies a batch from vectors to the end of a queue. */
#ifndef GSP_STAGING_H
#define GSP_STAGING_H

#include "gpusparse/store/tuning.h"
#include "queue.h"

typedef struct gsp_batch {
    const gpuvec_vector *keys;
    gpuvec_vector *const *values; /* by column; one that is NULL, or past count, is left out */
    size_t count;
    gpusparse_action action;
} gsp_batch;

/* Whether the survey of that many items takes a census. */
bool gsp_takes_census(const gsp_schema *schema, const gsp_tuning *tuning, size_t items);
/* The batch has passed its checks. If it is the first, and not small, its keys are surveyed. */
gpuvec_status gsp_stage_batch(const gsp_schema *schema, gsp_queue *queue, const gsp_batch *batch,
                              const gsp_tuning *tuning);

#endif
