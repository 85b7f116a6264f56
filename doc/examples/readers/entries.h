/* SPDX-License-Identifier: MIT */
/* Reads a sparse matrix or a graph, from a Matrix Market file or an edge list. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "direction.h"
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
    int64_t missing; /* of the lines of entries that a matrix declares, from an excerpt */
} entry_list;

/* Tells the two formats apart by their contents. An undirected graph's entries are mirrored, as a
 * symmetric matrix's always are. On failure the list is empty. */
bool entries_read(text_file *text, edge_direction direction, entry_list *list);
void entries_free(entry_list *list);

/* For the readers of the two formats. Unless mirror is 0, an entry off the diagonal is added again
 * across it, multiplied by mirror. */
bool entries_add(text_file *text, entry_list *list, matrix_entry entry, int mirror);
bool entries_read_value(text_table *table, size_t position, const char *title, double *value);

#endif
