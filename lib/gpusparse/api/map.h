/* SPDX-License-Identifier: MIT */
/* A map: the state of each stage. */
#ifndef GSP_MAP_H
#define GSP_MAP_H

#include "gpusparse/flush/flush.h"
#include "gpusparse/queue/inbox.h"
#include "gpusparse/shipping.h"

/* No part points into another, so two maps are swapped by assignment. */
struct gpusparse_map {
    gpuvec_context *ctx; /* a counted reference */
    size_t loans;        /* vectors by key. Each of them, and the caller, frees the map once. */
    gsp_store store;
    gsp_inbox inbox;
    gsp_flusher flusher;
    gsp_queue arrivals;       /* from other ranks; it has memory only during a collective flush */
    gpusparse_ranges *ranges; /* NULL until a collective call */
};

static inline size_t gsp_ranges_bytes(size_t count)
{
    return sizeof(gpusparse_ranges) + count * sizeof(uint64_t);
}

#endif
