/* SPDX-License-Identifier: MIT */
/* Sorts 64-bit keys by their top bits, and then puts the ties in order. */
#ifndef GSP_UNTYING_H
#define GSP_UNTYING_H

#include "gpusparse/store/store.h"

void gsp_lay_out_ties(gsp_arena *arena, uint64_t items, gsp_ties *ties);
/* As the back end's sort, for the bits from ties.shift up. It waits, and allocates nothing. */
gpuvec_status gsp_sort_by_top_bits(gsp_store *store, gsp_sort_job *job, gsp_ties ties);

#endif
