/* SPDX-License-Identifier: MIT */
/* Fetches a halo's rows from their owners, or sends rows back to be folded. */
#include "gpuvec-mpi/route/rows.h"
#include "halo.h"

#define ALIKE "the halo, the type, the width or the operator"

static size_t row_bytes_of(const gpuvec_mpi_halo *halo)
{
    return halo->width * gpuvec_type_size(halo->type);
}

/* A fold keeps the owner's own rows before those that arrive. */
static size_t rows_before_served(const gpuvec_mpi_halo *halo, gmpi_errand errand)
{
    return errand == GMPI_FOLDING ? gpuvec_vector_length(halo->distinct) : 0;
}

static gmpi_rows wanted_rows(const gpuvec_mpi_halo *halo)
{
    return (gmpi_rows){halo->wanted_room.data, halo->wanted_starts};
}

static gmpi_rows served_rows(const gpuvec_mpi_halo *halo, gmpi_errand errand)
{
    char *data = halo->served_room.data;

    return (gmpi_rows){data ? data + rows_before_served(halo, errand) * row_bytes_of(halo) : NULL,
                       halo->served_starts};
}

static gpuvec_vector *rows_in(gmpi_call *call, const gpuvec_mpi_halo *halo, gmpi_room room,
                              size_t count)
{
    return gmpi_vector_at(call, halo->type, room.data, count * halo->width);
}

static bool reserve(gmpi_call *call, gmpi_room *room, size_t rows, size_t row_bytes)
{
    size_t bytes;

    if (__builtin_mul_overflow(rows, row_bytes, &bytes))
        bytes = SIZE_MAX;
    if (bytes <= room->bytes)
        return true;
    gpuvec_private_free(call->ctx, GPUVEC_MEMORY_DEVICE, room->data, room->bytes);
    gmpi_did(call, gpuvec_private_allocate(call->ctx, GPUVEC_MEMORY_DEVICE, bytes, &room->data));
    room->bytes = room->data ? bytes : 0;
    return room->data != NULL;
}

static bool check_length(gmpi_call *call, const gpuvec_vector *vector, const char *name,
                         size_t rows, size_t width)
{
    const size_t length = gpuvec_vector_length(vector);

    return (length % width == 0 && length / width == rows) ||
           GMPI_FAIL(call, GPUVEC_ERROR_LENGTH, "%s has length %zu, but needs %zu rows of %zu",
                     name, length, rows, width);
}

static bool check_map(gmpi_call *call, const gpuvec_mpi_halo *halo)
{
    return !halo->keys ||
           gpuvec_private_check(call->ctx, halo->keys, "", GPUVEC_ACCESS_READ) == GPUVEC_OK ||
           GMPI_FAIL(call, GPUVEC_ERROR_OUTDATED, "the halo is outdated: its map has changed");
}

static bool plan_fold(gmpi_call *call, gpuvec_mpi_halo *halo)
{
    const gpuvec_vector *served = halo->served;
    gpuvec_vector *sorted = gmpi_new_vector(call, GPUVEC_I64, gpuvec_vector_length(served), NULL);
    gpuvec_vector *distinct;

    if (!sorted || !GMPI_EVAL(call, "sorted = sort(served)", sorted, served) ||
        !gmpi_hold(call, gpuvec_vector_new(call->ctx, GPUVEC_I64, 0, &distinct), &distinct) ||
        !gmpi_did(call,
                  gpuvec_reduce_by_key(sorted, NULL, NULL, "first", distinct, NULL, NULL, NULL)))
        return false;

    const size_t count = gpuvec_vector_length(distinct) + gpuvec_vector_length(served);
    gpuvec_vector *order = gmpi_new_vector(call, GPUVEC_I64, count, NULL);
    gpuvec_vector *rows = gmpi_new_vector(call, GPUVEC_I64, count, NULL);

    if (!rows || !GMPI_EVAL(call,
                            "let both = concat(distinct, served); order = argsort(both);"
                            "rows = both[order]",
                            distinct, served, order, rows))
        return false;
    halo->distinct = gmpi_take(call, distinct);
    halo->fold_order = gmpi_take(call, order);
    halo->fold_rows = gmpi_take(call, rows);
    return true;
}

static bool begin(gmpi_call *call, gpuvec_mpi_halo *halo, gmpi_errand errand,
                  const gpuvec_vector *source, size_t width)
{
    const bool fetches = errand == GMPI_FETCHING;
    const char *name = fetches ? "owned" : "ghosts";
    const size_t wanted = gpuvec_vector_length(halo->order);
    const size_t served = gpuvec_vector_length(halo->served);

    if (halo->errand != GMPI_IDLE && !halo->may_restart)
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "the halo's last exchange has not ended");
    halo->errand = GMPI_IDLE;
    if (width == 0 || width > INT32_MAX)
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "width is %zu, outside 1 to %d", width,
                         INT32_MAX);
    if (!check_map(call, halo) ||
        !gmpi_did(call, gpuvec_private_check(call->ctx, source, name, GPUVEC_ACCESS_READ)) ||
        !check_length(call, source, name, fetches ? halo->owned : wanted, width) ||
        (!fetches && served && !halo->distinct && !plan_fold(call, halo)))
        return false;
    halo->type = gpuvec_vector_type(source);
    halo->width = width;
    gmpi_must_match(call, halo->serial);
    gmpi_must_match(call, halo->type);
    gmpi_must_match(call, width);

    const size_t row_bytes = row_bytes_of(halo);

    if (!reserve(call, &halo->wanted_room, wanted, row_bytes) ||
        !reserve(call, &halo->served_room, rows_before_served(halo, errand) + served, row_bytes))
        return false;

    const gmpi_rows near = wanted_rows(halo), far = served_rows(halo, errand);
    gpuvec_vector *packed = fetches ? rows_in(call, halo, halo->served_room, served)
                                    : rows_in(call, halo, halo->wanted_room, wanted);

    if (!packed ||
        !gmpi_gather_rows(call, packed, source, fetches ? halo->served : halo->order, width) ||
        !gmpi_conclude_and_ship(call, &halo->shipment, fetches ? near : far, fetches ? far : near,
                                row_bytes))
        return false;
    halo->errand = errand;
    halo->may_restart = false;
    return true;
}

gpuvec_status gpuvec_mpi_fetch_begin(gpuvec_mpi_halo *halo, const gpuvec_vector *owned,
                                     size_t width)
{
    gmpi_call call;

    if (!halo)
        return gmpi_refuse_null("halo");
    if (gmpi_open(&call, halo->ctx, __func__, ALIKE))
        begin(&call, halo, GMPI_FETCHING, owned, width);
    return gmpi_close(&call);
}

gpuvec_status gpuvec_mpi_fold_begin(gpuvec_mpi_halo *halo, const gpuvec_vector *ghosts,
                                    size_t width)
{
    gmpi_call call;

    if (!halo)
        return gmpi_refuse_null("halo");
    if (gmpi_open(&call, halo->ctx, __func__, ALIKE))
        begin(&call, halo, GMPI_FOLDING, ghosts, width);
    return gmpi_close(&call);
}

/* The messages are completed whatever else is wrong, so that the ranks' halos stay in step. */
static bool open_end(gmpi_call *call, gpuvec_mpi_halo *halo, const char *name, gmpi_errand errand)
{
    gmpi_await_shipment(&halo->shipment);
    halo->may_restart = true;
    if (!gmpi_open(call, halo->ctx, name, ALIKE))
        return false;
    gmpi_must_match(call, halo->serial);
    return halo->errand == errand ||
           GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "no %s has begun on the halo",
                     errand == GMPI_FETCHING ? "fetch" : "fold");
}

gpuvec_status gpuvec_mpi_fetch_end(gpuvec_mpi_halo *halo, gpuvec_vector *ghosts)
{
    gmpi_call call;

    if (!halo)
        return gmpi_refuse_null("halo");
    if (open_end(&call, halo, __func__, GMPI_FETCHING) &&
        gmpi_check_vector(&call, ghosts, "ghosts", halo->type, GPUVEC_ACCESS_WRITE) &&
        gmpi_unload(&call, &halo->shipment, wanted_rows(halo), row_bytes_of(halo))) {
        const gpuvec_vector *arrived =
            rows_in(&call, halo, halo->wanted_room, gpuvec_vector_length(halo->order));

        if (arrived &&
            gmpi_conclude_and_deliver(&call, ghosts, "ghosts", arrived, halo->order, halo->width))
            halo->errand = GMPI_IDLE;
    }
    return gmpi_close(&call);
}

/* A reduce by key takes the rows one column after another, keyed by the owned element's index. */
static bool fold_onto(gmpi_call *call, const gpuvec_mpi_halo *halo, const char *op,
                      gpuvec_vector *owned)
{
    const gpuvec_vector *order = halo->fold_order, *rows = halo->fold_rows;
    const size_t distinct = gpuvec_vector_length(halo->distinct);
    const int64_t width = (int64_t)halo->width;
    gpuvec_vector *own = rows_in(call, halo, halo->served_room, distinct);
    const gpuvec_vector *both = rows_in(call, halo, halo->served_room, gpuvec_vector_length(order));
    gpuvec_vector *places = gmpi_new_vector(call, GPUVEC_I64, distinct * halo->width, NULL);
    gpuvec_vector *folded = gmpi_new_vector(call, halo->type, distinct * halo->width, NULL);
    gpuvec_vector *keys, *values;

    return folded && gmpi_gather_rows(call, own, owned, halo->distinct, halo->width) &&
           gmpi_hold(call,
                     GPUVEC_LAZY(call->ctx, &keys, "flat(rows * width + column(iota(width)))", rows,
                                 width),
                     &keys) &&
           gmpi_hold(call,
                     GPUVEC_LAZY(call->ctx, &values,
                                 "flat(both[order * width + column(iota(width))])", both, order,
                                 width),
                     &values) &&
           gmpi_did(call,
                    gpuvec_reduce_by_key(keys, values, NULL, op, places, folded, NULL, NULL)) &&
           gmpi_conclude_and_scatter(call, owned, folded, places, 1);
}

gpuvec_status gpuvec_mpi_fold_end(gpuvec_mpi_halo *halo, const char *op, gpuvec_vector *owned)
{
    gmpi_call call;

    if (!halo)
        return gmpi_refuse_null("halo");
    if (open_end(&call, halo, __func__, GMPI_FOLDING) && check_map(&call, halo) &&
        gmpi_require(&call, op, "op") &&
        gmpi_check_vector(&call, owned, "owned", halo->type, GPUVEC_ACCESS_WRITE) &&
        check_length(&call, owned, "owned", halo->owned, halo->width) &&
        gmpi_did(&call, gpuvec_private_check_operator(call.ctx, op, halo->type)) &&
        gmpi_unload(&call, &halo->shipment, served_rows(halo, GMPI_FOLDING), row_bytes_of(halo))) {
        gmpi_must_match(&call, gmpi_hash_text(0, op));
        if (halo->distinct ? fold_onto(&call, halo, op, owned) : gmpi_conclude(&call))
            halo->errand = GMPI_IDLE;
    }
    return gmpi_close(&call);
}
