/* SPDX-License-Identifier: MIT */
/* A map as one rank's range of a distributed map. */
#include "ranges.h"

#include <gpusparse-view.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gpuvec-mpi/route/transfer.h"

/* A rank's entries, as it tells the others of them. */
typedef struct extent {
    uint64_t size, lowest, highest;
} extent;

static gmpi_coding coding_of(gpuvec_type key_type)
{
    return (gmpi_coding){gpusparse_is_wide_(key_type) ? UINT64_MAX : UINT32_MAX,
                         gpusparse_sign_bit_(key_type)};
}

uint64_t gmpi_code_of_bits(const gmpi_map *spread, uint64_t bits)
{
    return (bits & spread->coding.mask) ^ spread->coding.flip;
}

uint64_t gmpi_code_of(const gmpi_map *spread, const void *key)
{
    uint64_t wide;
    uint32_t narrow;

    if (gpusparse_is_wide_(spread->key_type)) {
        memcpy(&wide, key, sizeof wide);
        return gmpi_code_of_bits(spread, wide);
    }
    memcpy(&narrow, key, sizeof narrow);
    return gmpi_code_of_bits(spread, narrow);
}

void gmpi_put_key(const gmpi_map *spread, void *keys, size_t index, uint64_t code)
{
    const uint64_t wide = code ^ spread->coding.flip;
    const uint32_t narrow = (uint32_t)wide;

    if (gpusparse_is_wide_(spread->key_type))
        memcpy((char *)keys + index * sizeof wide, &wide, sizeof wide);
    else
        memcpy((char *)keys + index * sizeof narrow, &narrow, sizeof narrow);
}

gmpi_shown_key gmpi_show_code(const gmpi_map *spread, uint64_t code)
{
    const uint64_t zero = spread->coding.flip;
    gmpi_shown_key shown;

    snprintf(shown.text, sizeof shown.text, "%s%" PRIu64, code < zero ? "-" : "",
             code < zero ? zero - code : code - zero);
    return shown;
}

bool gmpi_code_at(gmpi_call *call, gpusparse_map *map, size_t position, uint64_t *code)
{
    gmpi_map plain = {0};
    char key[sizeof *code];

    if (!gmpi_did(call, gpusparse_map_key_type(map, &plain.key_type)) ||
        !gmpi_did(call, gpusparse_export(map, NULL, position, 1, key)))
        return false;
    plain.coding = coding_of(plain.key_type);
    *code = gmpi_code_of(&plain, key);
    return true;
}

static bool measure(gmpi_call *call, const gmpi_map *spread, extent *own)
{
    *own = (extent){.size = spread->size};
    return !spread->size || (gmpi_code_at(call, spread->map, 0, &own->lowest) &&
                             gmpi_code_at(call, spread->map, spread->size - 1, &own->highest));
}

/* Calls on one rank, such as gpusparse_flush, can store any key. */
static bool check_entries(gmpi_call *call, const gmpi_map *spread)
{
    const size_t rank = call->team->rank;
    extent own;

    if (spread->kept->checked == gpusparse_private_version(spread->map))
        return true;
    if (!measure(call, spread, &own))
        return false;

    const bool is_low = own.lowest < spread->firsts[rank];
    const bool is_high = rank + 1 < call->team->size && own.highest >= spread->firsts[rank + 1];

    if (own.size && (is_low || is_high))
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT,
                         "the map holds the key %s, which another rank owns; remove it, and insert "
                         "it with gpusparse_mpi_flush",
                         gmpi_show_code(spread, is_low ? own.lowest : own.highest).text);
    spread->kept->checked = gpusparse_private_version(spread->map);
    return true;
}

/* Each rank's range starts just after the highest key of those before it. */
static bool take_entries_ranges(gmpi_call *call, gmpi_map *spread)
{
    const size_t ranks = call->team->size;
    extent own, *all = gmpi_new_array(call, ranks, sizeof *all);
    const extent *last = NULL;

    if (!all || !measure(call, spread, &own) ||
        !gmpi_all_gather(call, &own, sizeof own / sizeof own.size, all))
        return false;
    for (size_t rank = 0; rank < ranks; rank++) {
        if (last && all[rank].size && all[rank].lowest <= last->highest)
            return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT,
                             "the ranks' keys must ascend, but rank %zu holds %s, and rank %zu "
                             "holds %s",
                             (size_t)(last - all), gmpi_show_code(spread, last->highest).text, rank,
                             gmpi_show_code(spread, all[rank].lowest).text);
        spread->firsts[rank] = last ? last->highest + (last->highest < spread->coding.mask) : 0;
        last = all[rank].size ? &all[rank] : last;
    }
    spread->known = last != NULL;
    /* No range can start after the greatest key there is, so only the last rank can own that. */
    if (last && last->highest == spread->coding.mask && last != &all[ranks - 1])
        return gmpi_move_entries(call, spread, false);
    return true;
}

bool gmpi_enter_map(gmpi_call *call, gpusparse_map *map, gmpi_map *spread)
{
    const size_t ranks = call->team->size;

    *spread = (gmpi_map){.map = map, .firsts = gmpi_new_array(call, ranks, sizeof(uint64_t))};
    if (!spread->firsts || !gmpi_did(call, gpusparse_map_key_type(map, &spread->key_type)) ||
        !gmpi_did(call, gpusparse_size(map, &spread->size)) ||
        !gmpi_did(call, gpusparse_map_column_count(map, &spread->columns)) ||
        !gmpi_did(call, gpusparse_private_ranges(map, ranks, &spread->kept)))
        return false;
    spread->coding = coding_of(spread->key_type);
    spread->known = spread->kept->known;
    gmpi_must_match(call, gpusparse_private_fingerprint(map));
    gmpi_must_match(call, spread->known);
    for (size_t rank = 0; rank < ranks; rank++)
        gmpi_must_match(call, spread->firsts[rank] = spread->kept->firsts[rank]);
    return spread->known ? check_entries(call, spread) : take_entries_ranges(call, spread);
}

bool gmpi_open_on_map(gmpi_call *call, gpusparse_map *map, const char *name, gmpi_map *spread)
{
    if (!map) {
        *call = (gmpi_call){.status = gmpi_refuse_null("map"), .concluded = true};
        return false;
    }
    return gmpi_open(call, gpusparse_private_context(map), name,
                     "the map's key type, columns or ranges, or in another argument") &&
           gmpi_enter_map(call, map, spread);
}

void gmpi_keep_ranges(const gmpi_map *spread)
{
    gpusparse_ranges *kept = spread->kept;

    kept->known = spread->known;
    kept->checked = gpusparse_private_version(spread->map);
    memcpy(kept->firsts, spread->firsts, kept->count * sizeof *kept->firsts);
}

/* Where each rank's entries start among this rank's. */
static bool cut_entries(gmpi_call *call, const gmpi_map *spread, size_t *starts)
{
    const size_t ranks = call->team->size;
    int64_t *words = gmpi_new_array(call, ranks, sizeof *words);

    for (size_t rank = 0; words && rank < ranks; rank++)
        gmpi_put_key(spread, words, rank, spread->firsts[rank]);

    const gpuvec_vector *keys = gmpi_new_vector(call, spread->key_type, ranks, words);
    gpuvec_vector *places = gmpi_new_vector(call, GPUVEC_I64, ranks, NULL);

    if (!words || !places || !gmpi_did(call, gpusparse_lower_bound(spread->map, keys, places)) ||
        !gmpi_did(call, gpuvec_vector_read(places, 0, ranks, words)))
        return false;
    for (size_t rank = 0; rank < ranks; rank++)
        starts[rank] = (size_t)words[rank];
    starts[ranks] = spread->size;
    return true;
}

bool gmpi_move_entries(gmpi_call *call, gmpi_map *spread, bool is_last_step)
{
    const size_t ranks = call->team->size;
    size_t *sent = gmpi_new_array(call, ranks + 1, sizeof *sent);
    size_t *received = gmpi_new_array(call, ranks + 1, sizeof *received);

    if (!sent || !received || !cut_entries(call, spread, sent) ||
        !gmpi_trade_starts(call, sent, received) ||
        !gmpi_did(call, gpusparse_private_expect_entries(spread->map, received[ranks])))
        return false;
    for (size_t i = 0; i <= spread->columns; i++) {
        const gpusparse_array from = gpusparse_private_entry_array(spread->map, i);
        const gpusparse_array to = gpusparse_private_new_entry_array(spread->map, i);

        if (!gmpi_transfer(call, (gmpi_rows){to.data, received}, (gmpi_rows){from.data, sent},
                           from.row_bytes))
            return false;
    }
    if (!(is_last_step ? gmpi_conclude(call) : gmpi_agree(call)))
        return false;
    spread->size = received[ranks];
    spread->known = true;
    gmpi_did(call, gpusparse_private_adopt_entries(spread->map, spread->size));
    gmpi_keep_ranges(spread);
    return call->status == GPUVEC_OK;
}
