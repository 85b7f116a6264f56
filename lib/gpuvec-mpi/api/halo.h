/* SPDX-License-Identifier: MIT */
/* A halo: the rows that this rank wants, and those that it serves to others. */
#ifndef GMPI_HALO_H
#define GMPI_HALO_H

#include "gpuvec-mpi/route/transfer.h"

typedef enum gmpi_errand {
    GMPI_IDLE,
    GMPI_FETCHING,
    GMPI_FOLDING
} gmpi_errand;

/* Back-end memory that only grows. */
typedef struct gmpi_room {
    void *data;
    size_t bytes;
} gmpi_room;

struct gpuvec_mpi_halo {
    gpuvec_context *ctx; /* a counted reference */
    uint64_t serial;     /* the same on every rank */
    size_t owned;
    gpuvec_vector *keys;   /* NULL, or a view of the map, which says when it has changed */
    gpuvec_vector *order;  /* the wanted rows' places, by owner */
    gpuvec_vector *served; /* owned rows, by the rank that wants them */
    size_t *wanted_starts, *served_starts;

    /* From the first fold on. It folds a list of the distinct served rows, and then all served. */
    gpuvec_vector *distinct;
    gpuvec_vector *fold_order; /* that list's places, sorted by row, stably */
    gpuvec_vector *fold_rows;  /* and their rows */

    gmpi_errand errand;
    bool may_restart; /* its end has failed */
    gpuvec_type type;
    size_t width;
    gmpi_room wanted_room, served_room;
    gmpi_shipment shipment;

    size_t bytes; /* of this allocation */
    size_t starts[];
};

#endif
