/* SPDX-License-Identifier: MIT */
/* Copies and fills arrays in back-end memory. */
#ifndef GSP_COPY_H
#define GSP_COPY_H

#include "table.h"

/* Gathers copies, so that they share launches. It keeps the first failure. */
typedef struct gsp_copier {
    const gsp_schema *schema;
    gsp_copy_job job;
    gpuvec_status status;
} gsp_copier;

void gsp_copy(gsp_copier *copier, void *to, const void *from, size_t bytes);
void gsp_copy_as_codes(gsp_copier *copier, void *codes, const void *keys, size_t count);
gpuvec_status gsp_copy_vector(gsp_copier *copier, void *to, const gpuvec_vector *from);
/* Fills one or more rows from a vector that has them all, or one row, or one element. */
gpuvec_status gsp_copy_values(gsp_copier *copier, const gsp_column *column, void *to,
                              const gpuvec_vector *from, size_t rows);
/* Queues the first half of each copy so far. */
gpuvec_status gsp_start_copies(gsp_copier *copier);
gpuvec_status gsp_finish_copies(gsp_copier *copier);
gpuvec_status gsp_copy_rows(const gsp_schema *schema, gsp_table to, size_t first, gsp_rows from);
gpuvec_status gsp_fill(const gsp_schema *schema, void *array, uint32_t size, size_t count,
                       uint64_t bits);
gpuvec_status gsp_fill_background(const gsp_schema *schema, const gsp_column *column, void *values,
                                  size_t rows);

#endif
