/* SPDX-License-Identifier: MIT */
/* Sets up the hash table that numbers a batch's distinct codes. */
#ifndef GSP_NUMBERING_H
#define GSP_NUMBERING_H

#include "gpusparse/queue/queue.h"

/* Takes the cells and the count, and leaves the codes to the caller. */
void gsp_lay_out_cells(gsp_arena *arena, gsp_code_table *table);
/* Empties the table, and seeds it from the batch. */
gpuvec_status gsp_start_numbering(const gsp_schema *schema, const gsp_code_table *table,
                                  gsp_sort_keys keys, uint64_t items);
/* Numbers the codes of at most that many items, from all over the batch. */
gpuvec_status gsp_seed_table(const gsp_schema *schema, const gsp_code_table *table,
                             gsp_sort_keys keys, uint64_t items, uint64_t most_seeds);
/* It waits. The count is above the table's room if all is void. */
gpuvec_status gsp_count_codes(const gsp_schema *schema, const gsp_code_table *table,
                              uint64_t *count);

#endif
