/* SPDX-License-Identifier: MIT */
/* Chooses the reader for a file of matrix entries, and keeps the list that it fills. */
#include "entries.h"

#include "edge-list.h"
#include "matrix-market.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void entries_free(entry_list *list)
{
    free(list->items);
    memset(list, 0, sizeof *list);
}

static bool append(text_file *text, entry_list *list, matrix_entry entry)
{
    matrix_entry *items =
        (matrix_entry *)text_grow(text, list->items, sizeof *items, list->count, &list->capacity);

    if (!items)
        return false;
    list->items = items;
    items[list->count++] = entry;
    return true;
}

bool entries_add(text_file *text, entry_list *list, matrix_entry entry, int mirror)
{
    const matrix_entry image = {entry.col, entry.row, mirror * entry.value};

    return append(text, list, entry) &&
           (!mirror || entry.row == entry.col || append(text, list, image));
}

bool entries_read_value(text_table *table, size_t position, const char *title, double *value)
{
    return table_real(table, position, title, value) &&
           (isfinite(*value) || text_fail(table->text, "the %s '%s' is not finite", title,
                                          text_show(table->text, table->fields[position])));
}

/* Generous, since an edge list's reader would take a matrix's size line for an edge. */
static bool find_banner(text_file *text, span *banner)
{
    const text_place start = text->place;

    while (text_next_line(text, banner)) {
        *banner = span_trim(*banner);
        if (span_length(*banner) > 0 && is_digit(*banner->start))
            break;
        while (span_length(*banner) > 0 && strchr("%\" \t", *banner->start))
            banner->start++;
        if (span_starts(*banner, "MatrixMarket")) {
            banner->start += strlen("MatrixMarket");
            return true;
        }
    }
    text->place = start;
    return false;
}

bool entries_read(text_file *text, edge_direction direction, entry_list *list)
{
    text_table table;
    span banner;

    memset(list, 0, sizeof *list);
    table_open(&table, text);
    if (find_banner(text, &banner))
        read_matrix_market(&table, banner, direction, list);
    else if (text->size == 0)
        text_fail(text, "the file is empty");
    else if (text_has_extension(text, ".mtx"))
        text_fail(text,
                  "line 1: no %%%%MatrixMarket banner; rename the file if it is an edge list");
    else
        read_edge_list(&table, direction, list);
    if (text->is_excerpt && table.marks.mark == ',')
        text_fail(text, "only the whole file can show that its commas are decimal marks");
    if (table_close(&table))
        return true;
    entries_free(list);
    return false;
}
