/* SPDX-License-Identifier: MIT */
/* Flushes a few inserts in one launch, where the back end can. */
#ifndef GSP_TINY_H
#define GSP_TINY_H

#include "flush.h"

/* The flusher's inputs are set. Unless it sets done, it has changed nothing. */
gpuvec_status gsp_try_tiny_flush(gsp_flusher *flusher, gsp_store *store, gsp_queue *queue,
                                 bool *done);

#endif
