/* SPDX-License-Identifier: MIT */
/* Reads a real, integer or pattern matrix in Matrix Market's coordinate or array format. */
#include "matrix-market.h"

#include <inttypes.h>
#include <string.h>

typedef struct matrix_form {
    bool dense;
    bool pattern;
    int mirror; /* what an entry is multiplied by across the diagonal; 0 in a general matrix */
    int64_t declared;
    size_t size_line;
} matrix_form;

static span take_word(span *rest)
{
    static const char separators[] = " \t,;\"";
    span word;

    while (rest->start < rest->end && strchr(separators, *rest->start))
        rest->start++;
    word.start = rest->start;
    while (rest->start < rest->end && !strchr(separators, *rest->start))
        rest->start++;
    word.end = rest->start;
    return word;
}

static bool refuse_word(text_file *text, span word, const char *expected)
{
    if (span_length(word) == 0)
        return text_fail(text, "the banner ends early; expected %s", expected);
    return text_fail(text, "the banner has '%s'; expected %s", text_show(text, word), expected);
}

static bool read_banner(text_file *text, span rest, matrix_form *form)
{
    const span object = take_word(&rest), format = take_word(&rest), field = take_word(&rest),
               symmetry = take_word(&rest);

    if (!span_is(object, "matrix"))
        return refuse_word(text, object, "matrix");
    form->dense = span_is(format, "array");
    if (!form->dense && !span_is(format, "coordinate"))
        return refuse_word(text, format, "coordinate or array");
    form->pattern = !form->dense && span_is(field, "pattern");
    if (!form->pattern && !span_is(field, "real") && !span_is(field, "double") &&
        !span_is(field, "integer"))
        return refuse_word(text, field,
                           form->dense ? "real or integer" : "real, integer or pattern");
    if (span_is(symmetry, "symmetric") || span_is(symmetry, "hermitian"))
        form->mirror = 1;
    else if (span_is(symmetry, "skew-symmetric"))
        form->mirror = -1;
    else if (!span_is(symmetry, "general"))
        return refuse_word(text, symmetry, "general, symmetric or skew-symmetric");
    return true;
}

static bool has_fields(text_table *table, size_t count, const char *expected)
{
    return table->count == count || text_fail(table->text, "%zu field%s; expected %s", table->count,
                                              table->count == 1 ? "" : "s", expected);
}

static bool read_size(text_table *table, matrix_form *form, entry_list *list)
{
    text_file *text = table->text;

    if (!table_next_row(table))
        return text_fail(text, "the file ends before its size line");
    form->size_line = text->place.line;
    if (!(form->dense ? has_fields(table, 2, "the size line: rows and columns")
                      : has_fields(table, 3, "the size line: rows, columns and entries")) ||
        !table_integer(table, 0, "number of rows", &list->rows) ||
        !table_integer(table, 1, "number of columns", &list->cols) ||
        (!form->dense && !table_integer(table, 2, "number of entries", &form->declared)))
        return false;
    if (list->rows < 1 || list->cols < 1 || form->declared < 0)
        return text_fail(text, "a matrix needs a row and a column, and no size may be negative");
    if (form->mirror && list->rows != list->cols)
        return text_fail(text, "a symmetric matrix is square, not %" PRId64 " x %" PRId64,
                         list->rows, list->cols);
    if (!form->dense)
        return true;
    if (list->rows > INT64_MAX / 2 / list->cols)
        return text_fail(text, "the array is too large");
    form->declared =
        form->mirror ? list->rows * (list->rows + form->mirror) / 2 : list->rows * list->cols;
    return true;
}

static bool read_index(text_table *table, size_t position, const char *title, int64_t size,
                       int64_t *index)
{
    if (!table_integer(table, position, title, index))
        return false;
    return (*index >= 1 && *index <= size) ||
           text_fail(table->text, "the %s %" PRId64 " is outside 1 to %" PRId64, title, *index,
                     size);
}

static bool read_coordinates(text_table *table, const matrix_form *form, const entry_list *list,
                             matrix_entry *entry)
{
    return (form->pattern ? has_fields(table, 2, "a row and a column, as the banner says pattern")
                          : has_fields(table, 3, "a row, a column and a value")) &&
           read_index(table, 0, "row", list->rows, &entry->row) &&
           read_index(table, 1, "column", list->cols, &entry->col) &&
           (form->pattern || entries_read_value(table, 2, "value", &entry->value));
}

/* An array goes down each column, from the diagonal if it is symmetric, or from below if skew. */
static bool read_next_in_array(text_table *table, const matrix_form *form, const entry_list *list,
                               matrix_entry *entry)
{
    if (entry->col == 0 || ++entry->row > list->rows) {
        entry->col++;
        entry->row = form->mirror ? entry->col + (form->mirror < 0) : 1;
    }
    return has_fields(table, 1, "one value on each line of an array") &&
           entries_read_value(table, 0, "value", &entry->value);
}

static bool add_entry(text_file *text, const matrix_form *form, edge_direction direction,
                      matrix_entry entry, entry_list *list)
{
    if (form->mirror < 0 && entry.row == entry.col && entry.value != 0)
        return text_fail(text, "a skew-symmetric matrix has only zeros on its diagonal");
    return entries_add(text, list, entry,
                       form->mirror ? form->mirror : direction == EDGES_UNDIRECTED);
}

bool read_matrix_market(text_table *table, span banner, edge_direction direction, entry_list *list)
{
    text_file *text = table->text;
    matrix_form form = {false, false, 0, 0, 0};
    matrix_entry entry = {0, 0, 1};
    int64_t found = 0;
    bool above = false, below = false;

    if (!read_banner(text, banner, &form) || !read_size(table, &form, list))
        return false;
    if (text->is_excerpt && form.dense)
        return text_fail(text, "an array's entries are known by their places in the whole file");
    for (; table_next_row(table); found++) {
        const bool had_both = above && below;

        if (found == form.declared)
            return text_fail(text, "more entries than the %" PRId64 " that line %zu declares",
                             form.declared, form.size_line);
        if (!(form.dense ? read_next_in_array : read_coordinates)(table, &form, list, &entry) ||
            !add_entry(text, &form, direction, entry, list))
            return false;
        above |= entry.row < entry.col;
        below |= entry.row > entry.col;
        if (form.mirror && above && below && !had_both)
            text_note(text, "entries on both sides of the diagonal; each is mirrored, so a pair "
                            "that is given twice counts twice");
    }
    list->missing = form.declared - found;
    if (list->missing && !text->is_excerpt)
        return text_fail(text,
                         "the file ends after %" PRId64 " of the %" PRId64
                         " entries that line %zu declares",
                         found, form.declared, form.size_line);
    return !text_failed(text);
}
