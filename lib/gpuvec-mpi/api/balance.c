/* SPDX-License-Identifier: MIT */
/* Tells and changes the ranges of a distributed map. */
#include <math.h>

#include "ranges.h"

typedef struct load {
    double entries, weight;
} load;

gpuvec_status gpusparse_mpi_ranges(gpusparse_map *map, void *first_keys)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, __func__, &spread) &&
        gmpi_require(&call, first_keys, "first_keys") && gmpi_conclude(&call))
        for (size_t rank = 0; rank < call.team->size; rank++)
            gmpi_put_key(&spread, first_keys, rank, spread.firsts[rank]);
    return gmpi_close(&call);
}

static bool gather_firsts(gmpi_call *call, gmpi_map *spread, const void *first_key)
{
    const uint64_t code = call->team->rank ? gmpi_code_of(spread, first_key) : 0;

    if (!gmpi_all_gather(call, &code, 1, spread->firsts))
        return false;
    for (size_t rank = 1; rank < call->team->size; rank++)
        if (spread->firsts[rank] < spread->firsts[rank - 1])
            return GMPI_FAIL(
                call, GPUVEC_ERROR_ARGUMENT,
                "first_key is %s on rank %zu, which is below the %s of the rank before",
                gmpi_show_code(spread, spread->firsts[rank]).text, rank,
                gmpi_show_code(spread, spread->firsts[rank - 1]).text);
    return true;
}

gpuvec_status gpusparse_mpi_set_range(gpusparse_map *map, const void *first_key)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, __func__, &spread) &&
        gmpi_require(&call, first_key, "first_key") && gather_firsts(&call, &spread, first_key))
        gmpi_move_entries(&call, &spread, true);
    return gmpi_close(&call);
}

static bool weigh(gmpi_call *call, const gmpi_map *spread, const gpuvec_vector *weights,
                  double *weight)
{
    bool are_valid = false;

    if (!gmpi_did(call, gpuvec_private_check(call->ctx, weights, "weights", GPUVEC_ACCESS_READ)))
        return false;
    if (gpuvec_vector_length(weights) != spread->size)
        return GMPI_FAIL(call, GPUVEC_ERROR_LENGTH,
                         "weights has length %zu, and the map has %zu entries here",
                         gpuvec_vector_length(weights), spread->size);
    if (gvec_type_is_complex(gpuvec_vector_type(weights)))
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "weights is complex, and must be real");
    if (!GMPI_EVAL(call, "weight = sum(f64(weights)); are_valid = all(f64(weights) >= 0)", weights,
                   weight, &are_valid))
        return false;
    return are_valid || GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "a weight is negative, or NaN");
}

/* Gives the codes of the entries at which that much weight, or that many entries, have gone by. */
static bool find_cuts(gmpi_call *call, const gmpi_map *spread, const gpuvec_vector *weights,
                      const double *amounts, size_t count, uint64_t *cuts)
{
    const gpuvec_vector *marks = gmpi_new_vector(call, GPUVEC_F64, count, amounts);
    gpuvec_vector *at = gmpi_new_vector(call, GPUVEC_I64, count, NULL);
    gpuvec_vector *codes = gmpi_new_vector(call, GPUVEC_U64, count, NULL), *keys;

    if (!codes || !gmpi_hold(call, gpusparse_keys(spread->map, &keys), &keys))
        return false;
    /* An entry goes to the side that has its middle. */
    if (weights ? !GMPI_EVAL(call, "let w = f64(weights); at = search(cumsum(w) - w / 2, marks)",
                             weights, at, marks)
                : !GMPI_EVAL(call, "at = marks", at, marks))
        return false;
    return GMPI_EVAL(call, "codes = (u64(keys[min(at, len(keys) - 1)]) & mask) ^ flip", codes, keys,
                     at, spread->coding.mask, spread->coding.flip) &&
           gmpi_did(call, gpuvec_vector_read(codes, 0, count, cuts));
}

/* Each cut falls among one rank's entries, and that rank finds it. */
static bool choose_firsts(gmpi_call *call, gmpi_map *spread, const gpuvec_vector *weights,
                          const load *all)
{
    const size_t ranks = call->team->size;
    double *amounts = gmpi_new_array(call, ranks, sizeof *amounts);
    double total = 0, before = 0, after = 0;
    size_t first = 0, count = 0;

    if (!amounts)
        return false;
    for (size_t rank = 0; rank < ranks; rank++) {
        before = rank == call->team->rank ? total : before;
        total += weights ? all[rank].weight : all[rank].entries;
        after = rank == call->team->rank ? total : after;
        spread->firsts[rank] = 0;
    }
    for (size_t rank = 1; rank < ranks; rank++) {
        const double share = total / (double)ranks * (double)rank;
        const double mark = weights ? share : floor(share + 0.5 / (double)ranks);

        if (mark >= before && mark < after) {
            first = count ? first : rank;
            amounts[count++] = mark - before;
        }
    }
    if ((count && !find_cuts(call, spread, weights, amounts, count, spread->firsts + first)) ||
        !gmpi_all_or(call, spread->firsts, ranks))
        return false;
    /* Rounding could put two cuts out of order. */
    for (size_t rank = 1; rank < ranks; rank++)
        spread->firsts[rank] = gvec_max_u64(spread->firsts[rank], spread->firsts[rank - 1]);
    return true;
}

static bool balance(gmpi_call *call, gmpi_map *spread, const gpuvec_vector *weights)
{
    load own = {(double)spread->size, 0}, total = {0, 0};
    load *all = gmpi_new_array(call, call->team->size, sizeof *all);

    gmpi_must_match(call, weights != NULL);
    if (!all || (weights && !weigh(call, spread, weights, &own.weight)) ||
        !gmpi_all_gather(call, &own, sizeof own / sizeof own.weight, all))
        return false;
    for (size_t rank = 0; rank < call->team->size; rank++)
        total = (load){total.entries + all[rank].entries, total.weight + all[rank].weight};
    if (!isfinite(total.weight))
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "the weights' sum is not finite");
    return total.entries == 0 ||
           (choose_firsts(call, spread, total.weight > 0 ? weights : NULL, all) &&
            gmpi_move_entries(call, spread, true));
}

gpuvec_status gpusparse_mpi_balance(gpusparse_map *map, const gpuvec_vector *weights)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, __func__, &spread))
        balance(&call, &spread, weights);
    return gmpi_close(&call);
}
