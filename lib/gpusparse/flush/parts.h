/* SPDX-License-Identifier: MIT */
/* Decides whether a batch is condensed, and whether whole or in parts. */
#ifndef GSP_PARTS_H
#define GSP_PARTS_H

#include "condensing.h"

/* Of a batch's distinct keys. */
typedef struct gsp_key_counts {
    uint64_t likely; /* 0 if no census was taken */
    uint64_t most;
} gsp_key_counts;

/* Whether condensing folds anything for that column. */
bool gsp_is_condensed(const gsp_column *column, const gsp_supply *supply);
uint32_t gsp_widest_condensed(const gsp_schema *schema, const gsp_queue *queue);
/* Sets the parts and their room, which is 0 if the batch is to be sorted. */
void gsp_choose_parts(const gsp_store *store, const gsp_queue *queue, gsp_key_counts keys,
                      bool may_partition, gsp_condensing *how);

#endif
