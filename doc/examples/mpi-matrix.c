/* SPDX-License-Identifier: MIT */
/* A square sparse matrix whose rows are spread over the ranks, as are the vectors that it meets. */
#include "mpi-matrix.h"

#include "example.h"

gpusparse_map *spread_new_sums(gpuvec_context *ctx, size_t first, size_t n)
{
    const int64_t first_key = (int64_t)(first * n);
    gpusparse_map *map;

    check(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &map));
    check(ctx, gpusparse_map_add_column(map, "value", GPUVEC_F64, 1, "sum"));
    check(ctx, gpusparse_mpi_set_range(map, &first_key));
    return map;
}

/* The entries whose columns are, or are not, from first up to end. */
static csr_matrix select_columns(const csr_matrix *whole, int64_t first, int64_t end, bool inside)
{
    gpuvec_context *ctx = gpuvec_vector_context(whole->col);
    gpuvec_vector *kept;
    csr_matrix part;

    part.offsets = new_vector(ctx, GPUVEC_I64, 0, NULL);
    part.col = new_vector(ctx, GPUVEC_I32, 0, NULL);
    part.value = new_vector(ctx, GPUVEC_F64, 0, NULL);
    check(ctx, GPUVEC_LAZY(ctx, &kept, "(col >= first && col < end) == inside", whole->col, first,
                           end, inside));
    check(ctx, gpuvec_select(whole->col, kept, part.col, NULL, NULL));
    check(ctx, gpuvec_select(whole->value, kept, part.value, NULL, NULL));
    EVAL(ctx, "starts = concat(0, cumsum(kept))[offsets]", GPUVEC_AS("starts", part.offsets), kept,
         whole->offsets);
    gpuvec_vector_free(kept);
    return part;
}

/* A map with no columns lists the far columns once each, and numbers them. */
static void plan_halo(gpuvec_context *ctx, spread_matrix *matrix)
{
    gpuvec_vector *wanted, *ghost = new_vector(ctx, GPUVEC_I64, 0, NULL);
    gpusparse_map *columns;

    check(ctx, gpusparse_map_new(ctx, GPUVEC_I32, &columns));
    check(ctx, gpusparse_insert(columns, matrix->far.col, NULL, 0));
    check(ctx, gpusparse_flush(columns));
    check(ctx, gpusparse_find(columns, matrix->far.col, ghost));
    check(ctx, gpuvec_vector_copy(matrix->far.col, ghost));
    check(ctx, gpusparse_keys(columns, &wanted));
    check(ctx, gpuvec_mpi_halo_new(ctx, matrix->rows, wanted, &matrix->halo));
    matrix->ghosts = new_vector(ctx, GPUVEC_F64, gpuvec_vector_length(wanted), NULL);

    gpuvec_vector_free(wanted);
    gpusparse_map_free(columns);
    gpuvec_vector_free(ghost);
}

spread_matrix spread_from_map(gpuvec_context *ctx, gpusparse_map *map, size_t first, size_t rows,
                              size_t n)
{
    csr_matrix whole = csr_from_map(ctx, map, first, rows, n);
    spread_matrix matrix;

    matrix.first = first;
    matrix.rows = rows;
    matrix.near = select_columns(&whole, (int64_t)first, (int64_t)(first + rows), true);
    matrix.far = select_columns(&whole, (int64_t)first, (int64_t)(first + rows), false);
    csr_free(&whole);
    EVAL(ctx, "col -= first", matrix.near.col, first);
    plan_halo(ctx, &matrix);
    return matrix;
}

void spread_free(spread_matrix *matrix)
{
    csr_free(&matrix->near);
    csr_free(&matrix->far);
    gpuvec_mpi_halo_free(matrix->halo);
    gpuvec_vector_free(matrix->ghosts);
}

void spread_multiply(const spread_matrix *matrix, const gpuvec_vector *x, gpuvec_vector *y)
{
    gpuvec_context *ctx = gpuvec_vector_context(x);
    const csr_matrix *near = &matrix->near, *far = &matrix->far;

    check(ctx, gpuvec_mpi_fetch_begin(matrix->halo, x, 1));
    EVAL(ctx, "y = segsum(value * x[col], offsets)", y, x, near->value, near->col, near->offsets);
    check(ctx, gpuvec_mpi_fetch_end(matrix->halo, matrix->ghosts));
    EVAL(ctx, "y += segsum(value * ghosts[col], offsets)", y, matrix->ghosts, far->value, far->col,
         far->offsets);
}
