/* SPDX-License-Identifier: MIT */
/* A square sparse matrix whose rows are spread over the ranks, as are the vectors that it meets. */
#ifndef MPI_MATRIX_H
#define MPI_MATRIX_H

#include "csr.h"

#include <gpuvec-mpi.h>

/* The rank's rows are in two parts, so that the near one is multiplied while the ghosts travel. */
typedef struct spread_matrix {
    size_t first, rows;
    csr_matrix near; /* the columns that this rank owns, numbered from its first */
    csr_matrix far;  /* the others, numbered as the ghosts are */
    gpuvec_mpi_halo *halo;
    gpuvec_vector *ghosts; /* the elements of other ranks that these rows need, each once */
} spread_matrix;

/* An empty map like sum_by_key's, for the keys row * n + col. This rank owns those from its first
 * row on. */
gpusparse_map *spread_new_sums(gpuvec_context *ctx, size_t first, size_t n);
spread_matrix spread_from_map(gpuvec_context *ctx, gpusparse_map *map, size_t first, size_t rows,
                              size_t n);
void spread_free(spread_matrix *matrix);

/* y = matrix * x */
void spread_multiply(const spread_matrix *matrix, const gpuvec_vector *x, gpuvec_vector *y);

#endif
