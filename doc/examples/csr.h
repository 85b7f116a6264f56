/* SPDX-License-Identifier: MIT */
/* Assembles a sparse matrix by a flush: the keys row * n + col come out in CSR order. */
#ifndef CSR_H
#define CSR_H

#include "readers/entries.h"

#include <gpusparse.h>

/* So that an i32 holds a column, and an i64 a key. */
#define CSR_LARGEST_ORDER INT32_MAX

/* Entries in any order, with repeats: i64, i64 and f64. */
typedef struct triplets {
    gpuvec_vector *row, *col, *value;
} triplets;

/* A product with x is segsum(value * x[col], offsets). */
typedef struct csr_matrix {
    gpuvec_vector *offsets, *col, *value;
} csr_matrix;

/* Where part number part of count items begins, when they are cut into equal parts. */
size_t part_start(size_t count, int part, int parts);

/* Gives up unless the file is an edge list, or a square matrix that is not too large. */
entry_list read_entries(const char *path, edge_direction direction);
void require_square(const char *name, const entry_list *list);
triplets triplets_upload(gpuvec_context *ctx, const entry_list *list, size_t first, size_t count);
void triplets_free(triplets *entries);

/* A map from i64 keys to the sums of their values, which are in its f64 column "value". */
gpusparse_map *sum_by_key(const gpuvec_vector *keys, gpuvec_vector *values);

/* From such a map, whose keys are row * n + col for rows first to first + rows - 1. */
csr_matrix csr_from_map(gpuvec_context *ctx, gpusparse_map *map, size_t first, size_t rows,
                        size_t n);
void csr_free(csr_matrix *matrix);

#endif
