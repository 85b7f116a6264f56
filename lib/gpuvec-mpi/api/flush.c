/* SPDX-License-Identifier: MIT */
/*
 * The collective flush. Copies of the queued items travel, one array at a time, and each owner lays
 * them out in rank order. The queues are emptied only once every owner's flush can no longer fail.
 */
#include <gpusparse-view.h>
#include <stdlib.h>

#include "gpuvec-mpi/route/rows.h"
#include "gpuvec-mpi/route/transfer.h"
#include "ranges.h"

enum {
    SAMPLES = 256,  /* of each rank's items, for a map's first ranges */
    VARIES = 1 << 8 /* what a rank says of an array, or else the bit 1 << fill */
};

typedef struct sample {
    uint64_t code;
    uint64_t items; /* that it stands for, times SAMPLES */
} sample;

typedef struct flush {
    gmpi_call *call;
    gmpi_map *spread;
    size_t queued, arriving;
    gmpi_route route;
    size_t *marked; /* by array */
} flush;

static int compare_samples(const void *left, const void *right)
{
    const uint64_t a = ((const sample *)left)->code, b = ((const sample *)right)->code;

    return (a > b) - (a < b);
}

static bool draw_samples(const flush *f, const gpuvec_vector *codes, sample *own)
{
    gpuvec_vector *drawn = gmpi_new_vector(f->call, GPUVEC_U64, SAMPLES, NULL);
    uint64_t host[SAMPLES];

    if (!drawn ||
        !GMPI_EVAL(f->call,
                   "drawn = codes[(2 * iota(len(drawn)) + 1) * len(codes) / (2 * len(drawn))]",
                   drawn, codes) ||
        !gmpi_did(f->call, gpuvec_vector_read(drawn, 0, SAMPLES, host)))
        return false;
    for (size_t i = 0; i < SAMPLES; i++)
        own[i] = (sample){host[i], f->queued};
    return true;
}

static bool choose_ranges(const flush *f, const gpuvec_vector *codes)
{
    const size_t ranks = f->call->team->size, count = ranks * SAMPLES;
    sample *own = gmpi_new_array(f->call, SAMPLES, sizeof *own);
    sample *all = gmpi_new_array(f->call, count, sizeof *all);
    uint64_t total = 0, passed = 0;

    if (!own || !all || (f->queued && !draw_samples(f, codes, own)) ||
        !gmpi_all_gather(f->call, own, SAMPLES * sizeof *own / sizeof own->code, all))
        return false;
    qsort(all, count, sizeof *all, compare_samples);
    for (size_t i = 0; i < count; i++)
        total += all[i].items;
    for (size_t i = 0, rank = 1; i < count; i++)
        for (passed += all[i].items; rank < ranks && passed > total / ranks * rank; rank++)
            f->spread->firsts[rank] = all[i].code;
    f->spread->known = total > 0;
    return true;
}

static gpuvec_vector *pack(const flush *f, size_t number)
{
    const gpusparse_array array = gpusparse_private_queued_array(f->spread->map, number);

    if (array.data)
        return gmpi_gather_bytes(f->call, array.data, f->queued, array.row_bytes, f->route.order);

    gpuvec_vector *packed = gmpi_new_vector(f->call, GPUVEC_U8, f->queued * array.row_bytes, NULL);

    return packed && GMPI_EVAL(f->call, "packed = fill", packed, array.fill) ? packed : NULL;
}

static uint8_t mark_of(size_t number)
{
    return number == GPUSPARSE_ITEM_ACTIONS ? GPUSPARSE_REMOVE : true;
}

static bool send_array(const flush *f, size_t number)
{
    gmpi_call *call = f->call;
    const gmpi_holding *holdings = call->holdings;
    const gpusparse_array to = gpusparse_private_arriving_array(f->spread->map, number);
    const gpuvec_vector *packed = f->queued ? pack(f, number) : NULL;

    if ((f->queued && !packed) ||
        !gmpi_transfer(call, (gmpi_rows){to.data, f->route.received},
                       (gmpi_rows){packed ? gpuvec_private_packed(packed) : NULL, f->route.sent},
                       to.row_bytes))
        return false;
    if (f->arriving && gpusparse_holds_flags(number)) {
        const gpuvec_vector *flags = gmpi_vector_at(call, GPUVEC_U8, to.data, f->arriving);
        const uint8_t mark = mark_of(number);
        size_t *marked = &f->marked[number];

        if (!flags || !GMPI_EVAL(call, "marked = count(flags == mark)", flags, mark, marked))
            return false;
    }
    gmpi_release_since(call, holdings);
    return true;
}

/* An array that would hold the same byte throughout, on every rank, stays at home. */
static bool send_items(flush *f)
{
    const size_t arrays = GPUSPARSE_ITEM_COLUMNS + 2 * f->spread->columns;
    uint64_t *contents = gmpi_new_array(f->call, arrays, sizeof *contents);

    f->marked = gmpi_new_array(f->call, arrays, sizeof *f->marked);
    if (!contents || !f->marked)
        return false;
    for (size_t i = 0; f->queued && i < arrays; i++) {
        const gpusparse_array array = gpusparse_private_queued_array(f->spread->map, i);

        contents[i] = array.data ? VARIES : 1U << array.fill;
    }
    if (!gmpi_did(f->call, gpusparse_private_expect_items(f->spread->map, f->arriving)) ||
        !gmpi_all_or(f->call, contents, arrays))
        return false;
    for (size_t i = 0; i < arrays; i++) {
        if (contents[i] == 1U << mark_of(i))
            f->marked[i] = f->arriving;
        if ((contents[i] == VARIES || contents[i] & (contents[i] - 1)) && !send_array(f, i))
            return false;
    }
    return true;
}

static gpuvec_status consent(void *call)
{
    gmpi_conclude(call);
    return ((const gmpi_call *)call)->status;
}

static bool run_flush(flush *f)
{
    gmpi_call *call = f->call;
    gpusparse_map *map = f->spread->map;
    const gpuvec_type code_type = gpusparse_is_wide_(f->spread->key_type) ? GPUVEC_U64 : GPUVEC_U32;
    size_t total, before;

    if (!gmpi_did(call, gpusparse_private_gather_items(map, &f->queued)))
        return false;

    const gpuvec_vector *codes = gmpi_vector_at(
        call, code_type,
        f->queued ? gpusparse_private_queued_array(map, GPUSPARSE_ITEM_CODES).data : NULL,
        f->queued);

    if (!codes || (!f->spread->known && !choose_ranges(f, codes)) ||
        !gmpi_find_route(call, codes, (gmpi_coding){UINT64_MAX, 0}, f->spread->firsts, &f->route))
        return false;
    f->arriving = f->route.received[call->team->size];
    /* The reducers start and stop count places in the whole sorted batch. */
    return send_items(f) && gmpi_add_up(call, f->arriving, &total, &before) &&
           gmpi_did(call, gpusparse_private_flush_arrivals(map, f->arriving, f->marked, before,
                                                           consent, call));
}

gpuvec_status gpusparse_mpi_flush(gpusparse_map *map)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, __func__, &spread)) {
        if (run_flush(&(flush){.call = &call, .spread = &spread}))
            gmpi_keep_ranges(&spread);
        gpusparse_private_free_arrivals(map);
    }
    return gmpi_close(&call);
}
