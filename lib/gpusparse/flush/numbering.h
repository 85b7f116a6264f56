/* SPDX-License-Identifier: MIT */
/* What ranking and condensing share: tables that number distinct codes, and the sort of those. */
#ifndef GSP_NUMBERING_H
#define GSP_NUMBERING_H

#include "gpusparse/store/store.h"

/* Takes the cells and counts of that many tables, and leaves the codes to the caller. */
void gsp_lay_out_tables(gsp_arena *arena, gsp_code_table *first, uint32_t tables);
size_t gsp_words_in_tables(const gsp_code_table *first, uint32_t tables);
gpuvec_status gsp_empty_table(const gsp_schema *schema, const gsp_code_table *table);
/* For at most that many keys. */
void gsp_lay_out_distinct_sort(gsp_arena *arena, const gsp_schema *schema, gsp_sort_job *job,
                               size_t keys);
/* The job's keys are distinct. */
gpuvec_status gsp_sort_distinct(gsp_store *store, gsp_sort_job *job);

#endif
