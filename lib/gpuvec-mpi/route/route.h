/* SPDX-License-Identifier: MIT */
/* Finds the rank that owns each of some keys, and sends them there. */
#ifndef GMPI_ROUTE_H
#define GMPI_ROUTE_H

#include "gpuvec-mpi/team/call.h"

/* A key's code, which is unsigned and has its order, is (key & mask) ^ flip. */
typedef struct gmpi_coding {
    uint64_t mask, flip;
} gmpi_coding;

/* The call holds all of it. The starts are by rank, and end with the total. */
typedef struct gmpi_route {
    gpuvec_vector *order; /* the keys' positions, sorted by owner, stably */
    size_t *sent;         /* where each owner's start in that order */
    size_t *received;     /* where those from each rank start */
} gmpi_route;

/* A code belongs to the last rank whose first is not above it, and firsts[0] is 0. */
bool gmpi_find_route(gmpi_call *call, const gpuvec_vector *keys, gmpi_coding coding,
                     const uint64_t *firsts, gmpi_route *route);
/* Gives the keys that this rank owns, from all ranks, or NULL. */
gpuvec_vector *gmpi_send_keys(gmpi_call *call, const gpuvec_vector *keys, const gmpi_route *route);

#endif
