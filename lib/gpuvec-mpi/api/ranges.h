/* SPDX-License-Identifier: MIT */
/* A map as one rank's range of a distributed map. */
#ifndef GMPI_RANGES_H
#define GMPI_RANGES_H

#include "gpusparse/shipping.h"
#include "gpuvec-mpi/route/route.h"

/* What a call knows of the map. */
typedef struct gmpi_map {
    gpusparse_map *map;
    gpuvec_type key_type;
    gmpi_coding coding;
    size_t size, columns;
    gpusparse_ranges *kept;
    /* The call's own copy of the ranges. They are unknown only while no rank has an entry, and
     * until then the last rank owns every key. */
    bool known;
    uint64_t *firsts;
} gmpi_map;

typedef struct gmpi_shown_key {
    char text[24];
} gmpi_shown_key;

/* gmpi_open and gmpi_enter_map. */
bool gmpi_open_on_map(gmpi_call *call, gpusparse_map *map, const char *name, gmpi_map *spread);
/* Checks that the entries lie in this rank's range. A map with no ranges takes its entries' own. */
bool gmpi_enter_map(gmpi_call *call, gpusparse_map *map, gmpi_map *spread);
/* The map keeps the call's ranges, in which its entries lie. */
void gmpi_keep_ranges(const gmpi_map *spread);
/* Sends the entries to their owners by the call's ranges. Once the ranks have agreed, and concluded
 * if this is the last step, the map takes the new entries and keeps the ranges. */
bool gmpi_move_entries(gmpi_call *call, gmpi_map *spread, bool is_last_step);

/* The code of the entry at that position, which waits. */
bool gmpi_code_at(gmpi_call *call, gpusparse_map *map, size_t position, uint64_t *code);
/* key and keys are on the host. */
uint64_t gmpi_code_of(const gmpi_map *spread, const void *key);
uint64_t gmpi_code_of_bits(const gmpi_map *spread, uint64_t bits);
void gmpi_put_key(const gmpi_map *spread, void *keys, size_t index, uint64_t code);
gmpi_shown_key gmpi_show_code(const gmpi_map *spread, uint64_t code);

#endif
