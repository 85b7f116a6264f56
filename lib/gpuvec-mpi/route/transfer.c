/* SPDX-License-Identifier: MIT */
/*
 * Moves rows from each rank's back-end memory to the others', through pinned memory. Both ends cut
 * what goes between them into messages alike, and post them in the same order, so one tag serves.
 */
#include "transfer.h"

/* A window on the bytes that go between this rank and each other one. */
typedef struct window {
    const gmpi_team *team;
    size_t row_bytes;
    size_t first, most;
} window;

typedef enum direction {
    INBOUND,
    OUTBOUND
} direction;

static size_t bytes_for(window seen, gmpi_rows rows, size_t rank)
{
    const size_t all = (rows.starts[rank + 1] - rows.starts[rank]) * seen.row_bytes;

    return rank == seen.team->rank || all <= seen.first ? 0
                                                        : gvec_min_u64(all - seen.first, seen.most);
}

static size_t bytes_in(window seen, gmpi_rows rows)
{
    size_t bytes = 0;

    for (size_t rank = 0; rank < seen.team->size; rank++)
        bytes += bytes_for(seen, rows, rank);
    return bytes;
}

static size_t messages_in(window seen, gmpi_rows rows)
{
    const size_t limit = seen.team->message_limit;
    size_t count = 0;

    for (size_t rank = 0; rank < seen.team->size; rank++)
        count += (bytes_for(seen, rows, rank) + limit - 1) / limit;
    return count;
}

/* After a failure it does nothing. */
static bool queue_copy(gmpi_call *call, void *to, const void *from, size_t bytes)
{
    return call->status == GPUVEC_OK &&
           gmpi_did(call, gpuvec_private_copy(call->ctx, to, from, bytes, GPUVEC_COPY_WITHIN));
}

/* Copies the window, to or from pinned memory in which it is packed. Stretches that meet are one
 * copy, so whole rows take two at most. */
static void stage(gmpi_call *call, window seen, gmpi_rows rows, char *pinned, direction way)
{
    for (size_t rank = 0; rank < seen.team->size;) {
        const size_t start = rows.starts[rank] * seen.row_bytes + seen.first;
        size_t bytes = bytes_for(seen, rows, rank++);

        while (rank < seen.team->size &&
               rows.starts[rank] * seen.row_bytes + seen.first == start + bytes)
            bytes += bytes_for(seen, rows, rank++);
        if (!bytes)
            continue;
        if (way == INBOUND)
            queue_copy(call, rows.data + start, pinned, bytes);
        else
            queue_copy(call, pinned, rows.data + start, bytes);
        pinned += bytes;
    }
}

/* Gives the request after its last. */
static MPI_Request *post(gmpi_team *team, window seen, gmpi_rows rows, char *pinned, direction way,
                         MPI_Request *request)
{
    for (size_t rank = 0; rank < team->size; rank++) {
        for (size_t left = bytes_for(seen, rows, rank), bytes; left; left -= bytes) {
            bytes = gvec_min_u64(left, team->message_limit);
            if (way == INBOUND) {
                MPI_Irecv(pinned, (int)bytes, MPI_BYTE, (int)rank, 0, team->comm, request++);
            } else {
                MPI_Isend(pinned, (int)bytes, MPI_BYTE, (int)rank, 0, team->comm, request++);
                team->traffic[GPUVEC_MPI_MESSAGES]++;
                team->traffic[GPUVEC_MPI_MESSAGE_BYTES] += bytes;
            }
            pinned += bytes;
        }
    }
    return request;
}

static bool keep_own_rows(gmpi_call *call, gmpi_rows to, gmpi_rows from, size_t row_bytes)
{
    const size_t rank = call->team->rank, count = from.starts[rank + 1] - from.starts[rank];

    return !count || queue_copy(call, to.data + to.starts[rank] * row_bytes,
                                from.data + from.starts[rank] * row_bytes, count * row_bytes);
}

bool gmpi_transfer(gmpi_call *call, gmpi_rows to, gmpi_rows from, size_t row_bytes)
{
    gmpi_team *team = call->team;
    window seen = {team, row_bytes, 0, team->message_limit};
    const size_t inbound = bytes_in(seen, to);
    const gmpi_holding *mark = call->holdings;
    MPI_Request *requests = gmpi_new_array(call, 2 * team->size, sizeof(MPI_Request));

    if (!requests ||
        !gmpi_did(call,
                  gmpi_reserve_pinned(call->ctx, &team->staging, inbound + bytes_in(seen, from))) ||
        !keep_own_rows(call, to, from, row_bytes) || !gmpi_agree(call))
        return false;
    /* A rank that fails from here on still sends and receives, so that no other waits for ever. */
    for (; bytes_in(seen, to) || bytes_in(seen, from); seen.first += seen.most) {
        char *arriving = team->staging.data, *leaving = arriving + inbound;

        stage(call, seen, from, leaving, OUTBOUND);
        /* This also waits for the last window to be copied out of the pinned memory. */
        if (call->status == GPUVEC_OK)
            gmpi_did(call, gpuvec_private_await(call->ctx, 0));

        MPI_Request *end = post(team, seen, to, arriving, INBOUND, requests);

        end = post(team, seen, from, leaving, OUTBOUND, end);
        MPI_Waitall((int)(end - requests), requests, MPI_STATUSES_IGNORE);
        stage(call, seen, to, arriving, INBOUND);
    }
    gmpi_release_since(call, mark);
    return call->status == GPUVEC_OK && gmpi_did(call, gpuvec_private_await(call->ctx, 0));
}

static void free_requests(gpuvec_context *ctx, gmpi_shipment *shipment)
{
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, shipment->requests,
                        shipment->request_room * sizeof(MPI_Request));
    shipment->requests = NULL;
    shipment->request_room = 0;
}

static bool reserve_requests(gmpi_call *call, gmpi_shipment *shipment, size_t count)
{
    void *memory;

    if (count <= shipment->request_room)
        return true;
    if (count > INT32_MAX)
        return GMPI_FAIL(call, GPUVEC_ERROR_LIMIT,
                         "%zu messages at once are too many; raise the message limit", count);
    free_requests(call->ctx, shipment);
    if (!gmpi_did(call, gpuvec_private_allocate(call->ctx, GPUVEC_MEMORY_HOST,
                                                count * sizeof(MPI_Request), &memory)))
        return false;
    shipment->requests = memory;
    shipment->request_room = count;
    return true;
}

bool gmpi_conclude_and_ship(gmpi_call *call, gmpi_shipment *shipment, gmpi_rows to, gmpi_rows from,
                            size_t row_bytes)
{
    const window all = {call->team, row_bytes, 0, SIZE_MAX};
    const size_t inbound = bytes_in(all, to), bytes = inbound + bytes_in(all, from);

    if (!reserve_requests(call, shipment, messages_in(all, to) + messages_in(all, from)) ||
        !gmpi_did(call, gmpi_reserve_pinned(call->ctx, &shipment->pinned, bytes)) ||
        !keep_own_rows(call, to, from, row_bytes))
        return false;
    if (!bytes)
        return gmpi_conclude(call);

    char *arriving = shipment->pinned.data, *leaving = arriving + inbound;

    stage(call, all, from, leaving, OUTBOUND);
    if (!gmpi_conclude(call))
        return false;

    MPI_Request *end = post(call->team, all, to, arriving, INBOUND, shipment->requests);

    end = post(call->team, all, from, leaving, OUTBOUND, end);
    shipment->request_count = (size_t)(end - shipment->requests);
    return true;
}

void gmpi_await_shipment(gmpi_shipment *shipment)
{
    if (shipment->request_count)
        MPI_Waitall((int)shipment->request_count, shipment->requests, MPI_STATUSES_IGNORE);
    shipment->request_count = 0;
}

bool gmpi_unload(gmpi_call *call, const gmpi_shipment *shipment, gmpi_rows to, size_t row_bytes)
{
    stage(call, (window){call->team, row_bytes, 0, SIZE_MAX}, to, shipment->pinned.data, INBOUND);
    return call->status == GPUVEC_OK;
}

void gmpi_free_shipment(gpuvec_context *ctx, gmpi_shipment *shipment)
{
    int finalized;

    MPI_Finalized(&finalized);
    if (!finalized)
        gmpi_await_shipment(shipment);
    free_requests(ctx, shipment);
    gmpi_free_pinned(ctx, &shipment->pinned);
}
