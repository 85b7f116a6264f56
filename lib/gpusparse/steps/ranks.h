/* SPDX-License-Identifier: MIT */
/* Numbers a batch's few distinct codes through a hash table, in the order that they are met. That
 * order varies, so no result may depend on it. */
#ifndef GSP_RANKS_H
#define GSP_RANKS_H

#include "batch.h"

enum {
    GSP_HASHED_ITEMS = 4 /* for each i, whose loads are in flight together */
};

/* It starts as zeros. The number comes a moment after the code. */
typedef struct __attribute__((aligned(16))) gsp_cell {
    uint64_t held; /* a code, xor that of item 0 */
    uint64_t number;
} gsp_cell;

/* Item 0's code has the number 0, and no cell. The count lies in one more cell, after the rest. */
typedef struct gsp_code_table {
    gsp_cell *cells;
    uint64_t *others; /* counts the other codes. Once it reaches room, all is void */
    void *codes;      /* by number */
    uint64_t first_code;
    uint32_t room, code_size, cell_bits, most_probes;
} gsp_code_table;

GVEC_INLINE uint64_t gsp_cells_and_count(const gsp_code_table *table)
{
    return (UINT64_C(1) << table->cell_bits) + 1;
}

GVEC_INLINE uint32_t gsp_hash_to_bits(uint64_t held, uint32_t bits)
{
    return (uint32_t)((held ^ held >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) >> (32 - bits);
}

GVEC_INLINE uint32_t gsp_home_cell(const gsp_code_table *table, uint64_t held)
{
    return gsp_hash_to_bits(held, table->cell_bits);
}

GVEC_INLINE gsp_cell gsp_glimpse_cell(const gsp_code_table *table, uint32_t cell)
{
#ifdef __CUDA_ARCH__
    return table->cells[cell];
#else
    const gsp_cell seen = {gsp_glimpse(&table->cells[cell].held),
                           gsp_glimpse(&table->cells[cell].number)};

    return seen;
#endif
}

/* Returns what the cell then holds. */
GVEC_INLINE gsp_cell gsp_claim_cell(const gsp_code_table *table, uint64_t held, uint32_t cell)
{
    gsp_cell seen = {gsp_atomic_replace_zero(&table->cells[cell].held, held), 0};

    if (seen.held)
        return seen;
    seen.held = held;
    seen.number = gsp_atomic_add(table->others, 1) + 1;
    gsp_atomic_add(&table->cells[cell].number, seen.number);
    if (seen.number < table->room)
        gsp_put(table->codes, table->code_size, seen.number, held ^ table->first_code);
    return seen;
}

/* seen is a glimpse of the home cell. The result is below room, even when all is void. */
GVEC_INLINE uint32_t gsp_number_of(const gsp_code_table *table, uint64_t held, gsp_cell seen)
{
    uint32_t cell = gsp_home_cell(table, held);

    GSP_KEEP_LOOP
    for (uint32_t probes = 0; held && (seen.held != held || !seen.number);) {
        if (gsp_glimpse(table->others) >= table->room)
            return 0;
        if (!seen.held) {
            seen = gsp_claim_cell(table, held, cell);
        } else if (seen.held == held) {
            seen.number = gsp_atomic_add(&table->cells[cell].number, 0);
        } else if (++probes < table->most_probes) {
            cell = (cell + 1) & ((1U << table->cell_bits) - 1);
            seen = gsp_glimpse_cell(table, cell);
        } else {
            gsp_atomic_max(table->others, table->room);
            return 0;
        }
    }
    return held && seen.number < table->room ? (uint32_t)seen.number : 0;
}

GVEC_INLINE uint32_t gsp_look_up_number(const gsp_code_table *table, uint64_t held)
{
    return gsp_number_of(table, held, gsp_glimpse_cell(table, gsp_home_cell(table, held)));
}

GVEC_INLINE void gsp_list_first_code(const gsp_code_table *table)
{
    gsp_put(table->codes, table->code_size, 0, table->first_code);
}

/* For a few items that lie apart. It must come first, and it spares later steps a rush for the
 * same empty cells. */
typedef struct gsp_seed_step {
    gsp_code_table table;
    const uint64_t *codes;
    uint64_t apart;
} gsp_seed_step;

GVEC_INLINE void gsp_seed_at(const gsp_seed_step *step, uint64_t i)
{
    gsp_look_up_number(&step->table, step->codes[i * step->apart] ^ step->table.first_code);
    if (i == 0)
        gsp_list_first_code(&step->table);
}

/* Gives each item its code's number. For each i below apart. */
typedef struct gsp_hash_step {
    gsp_code_table table;
    const uint64_t *codes;
    uint32_t *numbers;
    uint64_t items, apart;
} gsp_hash_step;

GVEC_INLINE void gsp_hash_at(const gsp_hash_step *step, uint64_t i)
{
    const gsp_code_table *table = &step->table;
    uint64_t held[GSP_HASHED_ITEMS];
    gsp_cell seen[GSP_HASHED_ITEMS];

    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++)
        held[k] = step->codes[gsp_min(i + k * step->apart, step->items - 1)] ^ table->first_code;
    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++)
        seen[k] = gsp_glimpse_cell(table, gsp_home_cell(table, held[k]));
    GSP_UNROLL
    for (uint32_t k = 0; k < GSP_HASHED_ITEMS; k++) {
        const uint32_t number = gsp_number_of(table, held[k], seen[k]);

        if (i + k * step->apart < step->items)
            step->numbers[i + k * step->apart] = number;
    }
}

/* For each distinct code, once they are sorted. */
typedef struct gsp_rank_step {
    const uint32_t *sorted_numbers;
    gsp_ranks ranks;
} gsp_rank_step;

GVEC_INLINE void gsp_rank_at(const gsp_rank_step *step, uint64_t i)
{
    gsp_put(step->ranks.data, step->ranks.size, step->sorted_numbers[i], i);
}

#endif
