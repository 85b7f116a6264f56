/* SPDX-License-Identifier: MIT */
/*
 * What libgpusparse lends to libgpuvec-mpi, on the terms of gpuvec/private.h: a map's items and
 * entries as raw arrays, and changes that wait for the other ranks' consent. No map here is NULL.
 */
#ifndef GPUSPARSE_SHIPPING_H
#define GPUSPARSE_SHIPPING_H

#include <gpusparse.h>

/* Rank r owns the codes (see gpusparse-view.h) from firsts[r] up to the next rank's first. */
typedef struct gpusparse_ranges {
    bool known;
    uint64_t checked; /* the map's version when its keys were last seen to lie in its range */
    size_t count;
    uint64_t firsts[];
} gpusparse_ranges;

/* In back-end memory. */
typedef struct gpusparse_array {
    void *data; /* NULL if every byte would be fill */
    size_t row_bytes;
    uint8_t fill;
} gpusparse_array;

GPUVEC_API gpuvec_context *gpusparse_private_context(const gpusparse_map *map);
/* Equal for maps with the same key type, columns, reducers, masks and backgrounds. */
GPUVEC_API uint64_t gpusparse_private_fingerprint(const gpusparse_map *map);
/* It changes whenever the keys may have. */
GPUVEC_API uint64_t gpusparse_private_version(const gpusparse_map *map);
/* The map owns them, and they start as zeros. */
GPUVEC_API gpuvec_status gpusparse_private_ranges(gpusparse_map *map, size_t count,
                                                  gpusparse_ranges **ranges);

/* ---- Items: those that are queued go to their owners, and a flush takes those that arrive ---- */

/* Then come two arrays for each column: its values, and a flag where an item leaves it out. */
enum {
    GPUSPARSE_ITEM_CODES,
    GPUSPARSE_ITEM_ACTIONS,
    GPUSPARSE_ITEM_COLUMNS
};

static inline bool gpusparse_holds_flags(size_t item_array)
{
    return item_array % 2 == 1;
}

/* Asked at most once, after all that can fail and before the first write to an entry. */
typedef gpuvec_status gpusparse_consent_fn(void *user);

/* Brings all waiting items into the queue. */
GPUVEC_API gpuvec_status gpusparse_private_gather_items(gpusparse_map *map, size_t *count);
/* The queue must not be empty. */
GPUVEC_API gpusparse_array gpusparse_private_queued_array(const gpusparse_map *map, size_t number);
GPUVEC_API gpuvec_status gpusparse_private_expect_items(gpusparse_map *map, size_t count);
GPUVEC_API gpusparse_array gpusparse_private_arriving_array(const gpusparse_map *map,
                                                            size_t number);
/* For each array of flags, marked counts the removals or the gaps; if that is none or all, the
 * flags need not be there. before is the number of the batch's items with lower owners. On success
 * the queue is empty. */
GPUVEC_API gpuvec_status gpusparse_private_flush_arrivals(gpusparse_map *map, size_t count,
                                                          const size_t *marked, uint64_t before,
                                                          gpusparse_consent_fn *consent,
                                                          void *user);
GPUVEC_API void gpusparse_private_free_arrivals(gpusparse_map *map);

/* ---- Entries: array 0 has the keys, and then each column has one ---- */

/* Puts the entries in key order, and makes room for count new ones beside them. */
GPUVEC_API gpuvec_status gpusparse_private_expect_entries(gpusparse_map *map, size_t count);
GPUVEC_API gpusparse_array gpusparse_private_entry_array(const gpusparse_map *map, size_t number);
GPUVEC_API gpusparse_array gpusparse_private_new_entry_array(const gpusparse_map *map,
                                                             size_t number);
/* The new entries, which ascend, replace the old. It allocates nothing. */
GPUVEC_API gpuvec_status gpusparse_private_adopt_entries(gpusparse_map *map, size_t count);

#endif
