/* SPDX-License-Identifier: MIT */
/* A naive sparse map on the host, which applies items one at a time: the sparse tests' oracle. */
#ifndef SPARSE_MODEL_H
#define SPARSE_MODEL_H

#include <gpusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MODEL_COLUMNS = 32
};

/* Associative reducers that are not built in. The second is not commutative. */
#define SUM_AND_ONE "a + b + 1"
#define LAST_NONZERO "b != 0 ? b : a"

/* A number of any type: an integer extended to 64 bits, or the bits of a double. */
typedef uint64_t cell;

cell cell_of(gpuvec_type type, int64_t number);
cell cell_load(gpuvec_type type, const void *array, size_t index);
void cell_store(gpuvec_type type, void *array, size_t index, cell value);
bool cell_equal(gpuvec_type type, cell a, cell b);
/* Floats are not rounded, so keep them to small whole numbers. */
cell cell_fold(gpuvec_type type, const char *reducer, cell a, cell b);

typedef struct column_spec {
    const char *name;
    gpuvec_type type;
    size_t width;
    const char *reducer;
    int64_t background;
    const char *mask; /* NULL, or an earlier column */
} column_spec;

/* An entry or a queued item. */
typedef struct row {
    cell key;
    uint64_t order; /* unsigned, and sorts as the key does */
    size_t number;  /* in its list */
    bool removes;
    uint32_t given; /* a bit for each column that an insert gives */
    cell *cells;    /* every column's elements */
} row;

typedef struct row_list {
    row *rows;
    size_t count;
    size_t room;
} row_list;

typedef struct model {
    gpuvec_type key_type;
    column_spec columns[MODEL_COLUMNS];
    size_t first_cell[MODEL_COLUMNS + 1];
    int mask_of[MODEL_COLUMNS];             /* or -1 */
    int64_t background_step[MODEL_COLUMNS]; /* from each element's background to the next one's */
    size_t column_count;
    row_list entries; /* ascending */
    row_list queue;
} model;

void model_add_column(model *m, const column_spec *spec);
bool model_takes_input(const model *m, size_t column);
/* Adds a row of zeros, whose address lasts until the list next grows. */
row *model_append(const model *m, row_list *list, uint64_t key);
void model_set_key(const model *m, row *target, uint64_t key);
void model_truncate(row_list *list, size_t count);
void model_free_rows(row_list *list);
/* Sorts by key, and rows of one key by number. */
void model_sort(row_list *list);
/* Applies the items to the entries, and leaves the items sorted. */
void model_apply(model *m, row_list *items);

size_t model_lower_bound(const model *m, uint64_t key);
/* The key's position, or -1. */
int64_t model_find(const model *m, uint64_t key);
/* The background at the position -1, and for an element that does not exist. */
cell model_read(const model *m, int64_t position, size_t column, size_t element);

#ifdef __cplusplus
}
#endif

#endif
