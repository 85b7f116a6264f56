/* SPDX-License-Identifier: MIT */
/* Makes and frees halos. */
#include "halo.h"

#include <inttypes.h>
#include <string.h>

#include "gpuvec-mpi/route/rows.h"
#include "ranges.h"

/* keys may be NULL. */
static bool conclude_with_halo(gmpi_call *call, const gmpi_route *route, gpuvec_vector *served,
                               size_t owned, gpuvec_vector *keys, gpuvec_mpi_halo **made)
{
    const size_t starts = call->team->size + 1;
    const size_t bytes = sizeof **made + 2 * starts * sizeof(size_t);
    void *memory = NULL;

    gmpi_did(call, gpuvec_private_allocate(call->ctx, GPUVEC_MEMORY_HOST, bytes, &memory));
    if (!gmpi_conclude(call) || !memory) {
        gpuvec_private_free(call->ctx, GPUVEC_MEMORY_HOST, memory, bytes);
        return false;
    }

    gpuvec_mpi_halo *halo = *made = memory;

    gpuvec_private_retain(call->ctx);
    *halo = (gpuvec_mpi_halo){.ctx = call->ctx,
                              .serial = call->team->halos_made++,
                              .owned = owned,
                              .keys = gmpi_take(call, keys),
                              .order = gmpi_take(call, route->order),
                              .served = gmpi_take(call, served),
                              .bytes = bytes};
    halo->wanted_starts = memcpy(halo->starts, route->sent, starts * sizeof(size_t));
    halo->served_starts = memcpy(halo->starts + starts, route->received, starts * sizeof(size_t));
    return true;
}

static bool check_wanted(gmpi_call *call, const gpuvec_vector *wanted, uint64_t total)
{
    const gpuvec_type type = gpuvec_vector_type(wanted);
    int64_t place = 0;
    uint64_t row = 0;

    if (type == GPUVEC_BOOL || !gvec_type_is_integer(type))
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "wanted is %s, and must be of integers",
                         gpuvec_type_name(type));
    if (gpuvec_vector_length(wanted) == 0)
        return true;
    if (!GMPI_EVAL(call, "let at = argmax(u64(wanted)); place = at; row = u64(wanted[at])", wanted,
                   &place, &row))
        return false;

    const bool negative = gvec_type_is_signed(type) && row > INT64_MAX;

    return row < total ||
           GMPI_FAIL(call, GPUVEC_ERROR_INDEX,
                     "wanted[%" PRId64 "] is %s%" PRIu64 ", and the ranks own %" PRIu64 " rows",
                     place, negative ? "-" : "", negative ? -row : row, total);
}

/* firsts has the number of each rank's first row, and then the total. */
static bool number_rows(gmpi_call *call, uint64_t owned, uint64_t *firsts)
{
    if (!gmpi_all_gather(call, &owned, 1, firsts + 1))
        return false;
    for (size_t rank = 0; rank < call->team->size; rank++) {
        if (firsts[rank + 1] > INT64_MAX / 2 - firsts[rank])
            return GMPI_FAIL(call, GPUVEC_ERROR_LIMIT, "the ranks own 2^62 rows or more");
        firsts[rank + 1] += firsts[rank];
    }
    return true;
}

static bool plan_by_index(gmpi_call *call, size_t owned, const gpuvec_vector *wanted,
                          gpuvec_mpi_halo **halo)
{
    uint64_t *firsts = gmpi_new_array(call, call->team->size + 1, sizeof *firsts);
    gpuvec_vector *rows;
    gmpi_route route;

    if (!firsts || !number_rows(call, owned, firsts) ||
        !check_wanted(call, wanted, firsts[call->team->size]) ||
        !gmpi_hold(call, GPUVEC_LAZY(call->ctx, &rows, "i64(wanted)", wanted), &rows) ||
        !gmpi_find_route(call, rows, (gmpi_coding){UINT64_MAX, 0}, firsts, &route))
        return false;

    gpuvec_vector *served = gmpi_send_keys(call, rows, &route);
    const int64_t first = (int64_t)firsts[call->team->rank];

    return served && GMPI_EVAL(call, "served -= first", served, first) &&
           conclude_with_halo(call, &route, served, owned, NULL, halo);
}

gpuvec_status gpuvec_mpi_halo_new(gpuvec_context *ctx, size_t owned, const gpuvec_vector *wanted,
                                  gpuvec_mpi_halo **halo)
{
    gmpi_call call;

    if (halo)
        *halo = NULL;
    if (gmpi_open(&call, ctx, __func__, "the communicator") && gmpi_require(&call, halo, "halo") &&
        gmpi_did(&call, gpuvec_private_check(ctx, wanted, "wanted", GPUVEC_ACCESS_READ)))
        plan_by_index(&call, owned, wanted, halo);
    return gmpi_close(&call);
}

static bool check_found(gmpi_call *call, const gmpi_map *spread, const gpuvec_vector *asked,
                        const gpuvec_vector *served)
{
    bool absent = false;
    uint64_t key = 0;

    if (gpuvec_vector_length(asked) &&
        !GMPI_EVAL(call, "absent = min(served) < 0; key = u64(asked[argmin(served)])", served,
                   asked, &absent, &key))
        return false;
    return !absent || GMPI_FAIL(call, GPUVEC_ERROR_INDEX, "the key %s is wanted, but not stored",
                                gmpi_show_code(spread, gmpi_code_of_bits(spread, key)).text);
}

static bool plan_by_key(gmpi_call *call, const gmpi_map *spread, const gpuvec_vector *keys,
                        gpuvec_mpi_halo **halo)
{
    gpuvec_vector *stored;
    gmpi_route route;

    if (!gmpi_find_route(call, keys, spread->coding, spread->firsts, &route))
        return false;

    const gpuvec_vector *asked = gmpi_send_keys(call, keys, &route);
    gpuvec_vector *served = gmpi_new_vector(call, GPUVEC_I64, gpuvec_vector_length(asked), NULL);

    return served && gmpi_did(call, gpusparse_find(spread->map, asked, served)) &&
           check_found(call, spread, asked, served) &&
           gmpi_hold(call, gpusparse_keys(spread->map, &stored), &stored) &&
           conclude_with_halo(call, &route, served, spread->size, stored, halo);
}

gpuvec_status gpusparse_mpi_halo_new(gpusparse_map *map, const gpuvec_vector *keys,
                                     gpuvec_mpi_halo **halo)
{
    gmpi_call call;
    gmpi_map spread;

    if (halo)
        *halo = NULL;
    if (gmpi_open_on_map(&call, map, __func__, &spread) && gmpi_require(&call, halo, "halo") &&
        gmpi_check_vector(&call, keys, "keys", spread.key_type, GPUVEC_ACCESS_READ))
        plan_by_key(&call, &spread, keys, halo);
    return gmpi_close(&call);
}

void gpuvec_mpi_halo_free(gpuvec_mpi_halo *halo)
{
    if (!halo)
        return;

    gpuvec_context *ctx = halo->ctx;

    gmpi_free_shipment(ctx, &halo->shipment);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_DEVICE, halo->wanted_room.data, halo->wanted_room.bytes);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_DEVICE, halo->served_room.data, halo->served_room.bytes);
    gpuvec_vector_free(halo->keys);
    gpuvec_vector_free(halo->order);
    gpuvec_vector_free(halo->served);
    gpuvec_vector_free(halo->distinct);
    gpuvec_vector_free(halo->fold_order);
    gpuvec_vector_free(halo->fold_rows);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, halo, halo->bytes);
    gpuvec_private_release(ctx);
}
