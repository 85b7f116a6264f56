/* SPDX-License-Identifier: MIT */
/* A flush: applies a queue's items to a store. */
#ifndef GSP_FLUSH_H
#define GSP_FLUSH_H

#include "pattern.h"

/* What lasts from one flush to the next. It starts as zeros. */
typedef struct gsp_flusher {
    gsp_input *inputs; /* room for each column's, so that a flush need not allocate it */
    size_t input_room;
    gsp_pattern pattern;
    bool added_keys; /* the last flush did, so the next is likely to */
    /* NULL, or asked once, after all that can fail and before the first write to an entry. */
    gpuvec_status (*consent)(void *user);
    void *user;
} gsp_flusher;

/* Makes room for all the columns that the schema has room for. */
gpuvec_status gsp_reserve_inputs(const gsp_schema *schema, gsp_flusher *flusher);
void gsp_free_flusher(const gsp_schema *schema, gsp_flusher *flusher);

/* Each empties the queue, unless it fails. The second needs a settled store. */
gpuvec_status gsp_flush(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue);
gpuvec_status gsp_flush_with_pattern(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue);
/* *added is NULL at the call, and after a failure. */
gpuvec_status gsp_flush_with_new_keys(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue,
                                      gpuvec_vector **added);

#endif
