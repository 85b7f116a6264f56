/* SPDX-License-Identifier: MIT */
/* Exchanges between ranks, among the launches. program/exchange.h has their format. */
#ifndef GVEC_SCHEDULE_EXCHANGE_H
#define GVEC_SCHEDULE_EXCHANGE_H

#include "scheduler.h"

typedef struct gvec_exchange_entry {
    gvec_word part;
    uint64_t number; /* among the formula's parts */
    int64_t offset;  /* in bytes, in both regions */
} gvec_exchange_entry;

/* A formula's parts lie one after another, so that a step's are one copy each way. */
typedef struct gvec_exchanges {
    gvec_region *outgoing, *incoming;
    uint64_t part_count;
    size_t latest; /* 1 + the number of the last exchange's launch, or 0 */
} gvec_exchanges;

/* Makes a part of count arrays, and replaces each by what the ranks' arrays combine to. */
void gvec_schedule_exchange(gvec_scheduler *scheduler, uint32_t how, gvec_shape shape,
                            gvec_node **arrays, size_t count);
/* The part joins the last exchange if it is ready by then. */
void gvec_place_exchange(gvec_scheduler *scheduler, const gvec_exchange_entry *entry);
void gvec_encode_exchange(gvec_scheduler *scheduler, gvec_launch *launch);

#endif
