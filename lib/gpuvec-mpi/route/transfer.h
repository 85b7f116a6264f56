/* SPDX-License-Identifier: MIT */
/* Moves rows from each rank's back-end memory to the others', through pinned memory. */
#ifndef GMPI_TRANSFER_H
#define GMPI_TRANSFER_H

#include "gpuvec-mpi/team/call.h"

/* Packed rows, and where those for, or from, each rank start. The starts end with the total. */
typedef struct gmpi_rows {
    char *data;
    const size_t *starts;
} gmpi_rows;

/* Waits. It pins at most two messages for each other rank, however long the rows are. */
bool gmpi_transfer(gmpi_call *call, gmpi_rows to, gmpi_rows from, size_t row_bytes);

/* The same in the background, with all the rows pinned at once. It starts as zeros. */
typedef struct gmpi_shipment {
    gmpi_pinned pinned; /* the rows that arrive, and then those that leave */
    MPI_Request *requests;
    size_t request_count, request_room;
} gmpi_shipment;

/* Concludes the call, and if no rank has failed, starts the messages. */
bool gmpi_conclude_and_ship(gmpi_call *call, gmpi_shipment *shipment, gmpi_rows to, gmpi_rows from,
                            size_t row_bytes);
void gmpi_await_shipment(gmpi_shipment *shipment);
/* Queues the copy of what has arrived. */
bool gmpi_unload(gmpi_call *call, const gmpi_shipment *shipment, gmpi_rows to, size_t row_bytes);
void gmpi_free_shipment(gpuvec_context *ctx, gmpi_shipment *shipment);

#endif
