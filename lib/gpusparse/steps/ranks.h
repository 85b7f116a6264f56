/* SPDX-License-Identifier: MIT */
/* Finds a batch's few distinct codes through a hash table, so that their ranks can be sorted. */
#ifndef GSP_RANKS_H
#define GSP_RANKS_H

#include "elements.h"

enum {
    GSP_HASHED_ITEMS = 4, /* for each i, whose loads are in flight together */
    GSP_MOST_PROBES = 200
};

/* A cell holds a code, xor that of item 0, and starts as 0. Item 0's code has one more cell. */
typedef struct gsp_code_table {
    uint64_t *cells;
    uint32_t cell_bits;
    uint64_t first_code;
    /* The distinct codes and their cells, in any order. If more than room are found, all is void.
     */
    uint64_t *found, room;
    uint64_t *listed_codes;
    uint32_t *listed_cells;
} gsp_code_table;

GVEC_INLINE uint32_t gsp_home_cell(const gsp_code_table *table, uint64_t held)
{
    return (uint32_t)((held ^ held >> 29) * UINT64_C(0x9e3779b97f4a7c15) >>
                      (64 - table->cell_bits));
}

GVEC_INLINE void gsp_list_code(const gsp_code_table *table, uint64_t held, uint32_t cell)
{
    const uint64_t at = gsp_atomic_add(table->found, 1);

    if (at < table->room) {
        table->listed_codes[at] = held ^ table->first_code;
        table->listed_cells[at] = cell;
    }
}

/* Probes from a cell that was seen to hold something else, or nothing. */
GVEC_INLINE uint32_t gsp_claim_cell(const gsp_code_table *table, uint64_t held, uint32_t cell,
                                    uint64_t seen)
{
    GSP_KEEP_LOOP
    for (uint32_t probes = 0; probes < GSP_MOST_PROBES; probes++) {
        if (gsp_glimpse(table->found) > table->room)
            return cell;
        if (!seen)
            seen = gsp_atomic_replace_zero(&table->cells[cell], held);
        if (!seen)
            gsp_list_code(table, held, cell);
        if (!seen || seen == held)
            return cell;
        cell = (cell + 1) & ((1U << table->cell_bits) - 1);
        seen = gsp_glimpse(&table->cells[cell]);
    }
    gsp_atomic_max(table->found, table->room + 1);
    return cell;
}

/* Gives each item from first up to stop its code's cell. For each i below apart. */
typedef struct gsp_hash_step {
    gsp_code_table table;
    const uint64_t *codes;
    uint32_t *item_cells;
    uint64_t first, stop, apart;
} gsp_hash_step;

GVEC_INLINE void gsp_hash_at(const gsp_hash_step *step, uint64_t i)
{
    const gsp_code_table *table = &step->table;
    const uint32_t extra_cell = 1U << table->cell_bits;
    uint64_t held[GSP_HASHED_ITEMS], seen[GSP_HASHED_ITEMS];

    i += step->first;
    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++)
        held[k] = step->codes[gsp_min(i + k * step->apart, step->stop - 1)] ^ table->first_code;
    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++)
        seen[k] = gsp_glimpse(&table->cells[gsp_home_cell(table, held[k])]);
    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++) {
        uint32_t cell = held[k] ? gsp_home_cell(table, held[k]) : extra_cell;

        if (held[k] && seen[k] != held[k])
            cell = gsp_claim_cell(table, held[k], cell, seen[k]);
        if (i + k * step->apart < step->stop)
            step->item_cells[i + k * step->apart] = cell;
    }
    if (i == 0)
        gsp_list_code(table, 0, extra_cell);
}

/* For each distinct code, once they are sorted. */
typedef struct gsp_rank_step {
    const uint32_t *sorted_cells;
    uint32_t *ranks; /* by cell */
} gsp_rank_step;

GVEC_INLINE void gsp_rank_at(const gsp_rank_step *step, uint64_t i)
{
    step->ranks[step->sorted_cells[i]] = (uint32_t)i;
}

#endif
