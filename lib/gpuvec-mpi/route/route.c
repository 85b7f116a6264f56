/* SPDX-License-Identifier: MIT */
/* Finds the rank that owns each of some keys, and sends them there. */
#include "route.h"

#include "rows.h"
#include "transfer.h"

/* counts, on the host, has a number for each rank. */
static bool sort_by_owner(gmpi_call *call, const gpuvec_vector *keys, gmpi_coding coding,
                          const uint64_t *firsts, gpuvec_vector *order, uint64_t *counts)
{
    const size_t ranks = call->team->size;
    const gpuvec_vector *bounds = gmpi_new_vector(call, GPUVEC_U64, ranks, firsts);
    gpuvec_vector *tally = gmpi_new_vector(call, GPUVEC_U64, ranks, NULL);
    gpuvec_vector *owner = gmpi_new_vector(call, GPUVEC_I32, gpuvec_vector_length(keys), NULL);

    /* search counts the bounds below a code, and so, in complements, those above it. */
    return owner &&
           GMPI_EVAL(
               call,
               "owner = len(bounds) - 1 - search(~bounds[::-1], ~((u64(keys) & mask) ^ flip));"
               "order = argsort(owner); tally = 0; tally[owner] += 1",
               owner, bounds, keys, coding.mask, coding.flip, order, tally) &&
           gmpi_did(call, gpuvec_vector_read(tally, 0, ranks, counts));
}

bool gmpi_find_route(gmpi_call *call, const gpuvec_vector *keys, gmpi_coding coding,
                     const uint64_t *firsts, gmpi_route *route)
{
    const size_t ranks = call->team->size, count = gpuvec_vector_length(keys);
    uint64_t *counts = gmpi_new_array(call, ranks, sizeof *counts);

    route->sent = gmpi_new_array(call, ranks + 1, sizeof(size_t));
    route->received = gmpi_new_array(call, ranks + 1, sizeof(size_t));
    route->order = gmpi_new_vector(call, count > INT32_MAX ? GPUVEC_I64 : GPUVEC_I32, count, NULL);

    const gmpi_holding *mark = call->holdings;

    if (!route->order ||
        (count && !sort_by_owner(call, keys, coding, firsts, route->order, counts)))
        return false;
    gmpi_release_since(call, mark);
    for (size_t rank = 0; rank < ranks; rank++)
        route->sent[rank + 1] = route->sent[rank] + counts[rank];
    return gmpi_trade_starts(call, route->sent, route->received);
}

gpuvec_vector *gmpi_send_keys(gmpi_call *call, const gpuvec_vector *keys, const gmpi_route *route)
{
    const gpuvec_type type = gpuvec_vector_type(keys);
    gpuvec_vector *owned = gmpi_new_vector(call, type, route->received[call->team->size], NULL);
    const gmpi_holding *mark = call->holdings;
    gpuvec_vector *packed = gmpi_new_vector(call, type, gpuvec_vector_length(keys), NULL);

    if (!packed || !gmpi_gather_rows(call, packed, keys, route->order, 1) ||
        !gmpi_transfer(call, (gmpi_rows){gpuvec_private_packed(owned), route->received},
                       (gmpi_rows){gpuvec_private_packed(packed), route->sent},
                       gpuvec_type_size(type)))
        return NULL;
    gmpi_release_since(call, mark);
    return owned;
}
