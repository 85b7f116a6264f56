/* SPDX-License-Identifier: MIT */
/* Reads a sparse matrix or a graph, from a Matrix Market file or an edge list. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "table.h"

/* In a graph, an edge from row to col. */
typedef struct matrix_entry {
    int64_t row;
    int64_t col;
    double value; /* finite; 1 where the file gives none */
} matrix_entry;

typedef struct entry_list {
    matrix_entry *items; /* in the file's order, with repeats; each mirror follows its original */
    size_t count;
    size_t capacity;
    int64_t rows; /* a matrix's size, with indices from 1; both are 0 for an edge list */
    int64_t cols;
} entry_list;

/* Tells the two formats apart by their contents. On failure the list is empty. */
bool entries_read(text_file *text, entry_list *list);
void entries_free(entry_list *list);

/* For the readers of the two formats. */
bool entries_add(text_file *text, entry_list *list, int64_t row, int64_t col, double value);
bool entries_read_value(text_table *table, size_t position, const char *title, double *value);
bool read_matrix_market(text_table *table, span banner, entry_list *list);
bool read_edge_list(text_table *table, entry_list *list);

#endif
