/* SPDX-License-Identifier: MIT */
/* Takes a matrix from a file to the device, and from there to compressed sparse rows. */
#include "csr.h"

#include "example.h"
#include "readers/load.h"

#include <inttypes.h>
#include <stdlib.h>

size_t part_start(size_t count, int part, int parts)
{
    return count * (size_t)part / (size_t)parts;
}

void require_square(const char *name, const entry_list *list)
{
    if (list->rows != list->cols)
        die("%s: the matrix is %" PRId64 " x %" PRId64 ", and must be square", name, list->rows,
            list->cols);
    if (list->rows > CSR_LARGEST_ORDER)
        die("%s: the matrix has %" PRId64 " rows, and this program takes at most %d", name,
            list->rows, CSR_LARGEST_ORDER);
}

entry_list read_entries(const char *path, edge_direction direction)
{
    entry_list list = {NULL, 0, 0, 0, 0, 0};
    text_file text;

    if (text_load(&text, path))
        entries_read(&text, direction, &list);
    finish_reading(&text);
    require_square(text.name, &list);
    return list;
}

triplets triplets_upload(gpuvec_context *ctx, const entry_list *list, size_t first, size_t count)
{
    int64_t *row = (int64_t *)new_array(count, sizeof *row);
    int64_t *col = (int64_t *)new_array(count, sizeof *col);
    double *value = (double *)new_array(count, sizeof *value);
    triplets entries;

    for (size_t i = 0; i < count; i++) {
        row[i] = list->items[first + i].row;
        col[i] = list->items[first + i].col;
        value[i] = list->items[first + i].value;
    }
    entries.row = new_vector(ctx, GPUVEC_I64, count, row);
    entries.col = new_vector(ctx, GPUVEC_I64, count, col);
    entries.value = new_vector(ctx, GPUVEC_F64, count, value);
    free(value);
    free(col);
    free(row);
    return entries;
}

void triplets_free(triplets *entries)
{
    gpuvec_vector_free(entries->row);
    gpuvec_vector_free(entries->col);
    gpuvec_vector_free(entries->value);
}

gpusparse_map *sum_by_key(const gpuvec_vector *keys, gpuvec_vector *values)
{
    gpuvec_context *ctx = gpuvec_vector_context(keys);
    gpusparse_map *map;

    check(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &map));
    check(ctx, gpusparse_map_add_column(map, "value", GPUVEC_F64, 1, "sum"));
    check(ctx, gpusparse_insert(map, keys, &values, 1));
    check(ctx, gpusparse_flush(map));
    return map;
}

csr_matrix csr_from_map(gpuvec_context *ctx, gpusparse_map *map, size_t first, size_t rows,
                        size_t n)
{
    gpuvec_vector *keys, *sums, *row_starts;
    csr_matrix matrix;

    check(ctx, gpusparse_keys(map, &keys));
    check(ctx, gpusparse_column(map, "value", &sums));
    matrix.offsets = new_vector(ctx, GPUVEC_I64, rows + 1, NULL);
    matrix.col = new_vector(ctx, GPUVEC_I32, gpuvec_vector_length(keys), NULL);
    matrix.value = new_vector(ctx, GPUVEC_F64, gpuvec_vector_length(keys), NULL);
    EVAL(ctx, "col = keys % n; value = sums", matrix.col, matrix.value, keys, sums, n);

    /* A row starts after all keys that are below its column 0. */
    check(ctx, GPUVEC_LAZY(ctx, &row_starts, "(first + iota(rows + 1)) * n", first, rows, n));
    check(ctx, gpusparse_lower_bound(map, row_starts, matrix.offsets));

    gpuvec_vector_free(row_starts);
    gpuvec_vector_free(sums);
    gpuvec_vector_free(keys);
    return matrix;
}

void csr_free(csr_matrix *matrix)
{
    gpuvec_vector_free(matrix->offsets);
    gpuvec_vector_free(matrix->col);
    gpuvec_vector_free(matrix->value);
}
