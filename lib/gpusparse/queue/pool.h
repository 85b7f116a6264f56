/* SPDX-License-Identifier: MIT */
/* Pools: slots at the end of a queue, which the caller's code fills. */
#ifndef GSP_POOL_H
#define GSP_POOL_H

#include "queue.h"

typedef struct gsp_pool {
    bool is_open;
    size_t capacity;
} gsp_pool;

/* The pool is closed. slots receives what the caller's code needs to fill it. */
gpuvec_status gsp_open_pool(const gsp_schema *schema, gsp_queue *queue, gsp_pool *pool,
                            size_t capacity, gpusparse_pool *slots);
/* Makes the open pool's items give that column, and says where their values go. */
gpuvec_status gsp_pool_values(const gsp_schema *schema, gsp_queue *queue, const gsp_pool *pool,
                              size_t column, void **values);
/* Waits, and counts the open pool's items. It refuses a pool that has overflowed. */
gpuvec_status gsp_tally_pool(const gsp_schema *schema, const gsp_queue *queue, size_t capacity,
                             gsp_tally *tally);
/* If the pool is open, waits, and makes its used slots items of the queue. */
gpuvec_status gsp_close_pool(const gsp_schema *schema, gsp_queue *queue, gsp_pool *pool);

#endif
