/* SPDX-License-Identifier: MIT */
/* Splits lines into fields at blanks, tabs, commas or semicolons. */
#include "table.h"

#include <stdlib.h>
#include <string.h>

void table_open(text_table *table, text_file *text)
{
    memset(table, 0, sizeof *table);
    table->text = text;
}

bool table_close(text_table *table)
{
    free(table->fields);
    table->fields = NULL;
    return !text_failed(table->text) && decimal_marks_check(&table->marks, table->text);
}

/* A spreadsheet's error value stands where a number should, and must not pass for a comment. */
static bool starts_comment(span rest)
{
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!"};

    if (!span_starts(rest, "#"))
        return span_starts(rest, "%") || span_starts(rest, "//") || span_starts(rest, "```");
    for (size_t i = 0; i < sizeof errors / sizeof errors[0]; i++)
        if (span_starts(rest, errors[i]))
            return false;
    return true;
}

static span without_comment(span line)
{
    span rest = span_trim(line);
    bool quoted = false;

    /* Spreadsheets put quotes around a comment that holds their separator. */
    if (span_starts(rest, "\""))
        rest.start++;
    if (starts_comment(rest))
        line.end = line.start;
    for (rest = line; span_length(rest) > 1; rest.start++) {
        quoted ^= *rest.start == '"';
        /* A marker that ends the line may be a unit: "5 %". */
        if (!quoted && rest.start > line.start && is_blank(rest.start[-1]) &&
            starts_comment(rest)) {
            line.end = rest.start;
            break;
        }
    }
    return line;
}

static bool holds_unquoted(span line, char wanted)
{
    bool quoted = false;

    for (const char *c = line.start; c < line.end; c++) {
        quoted ^= *c == '"';
        if (!quoted && *c == wanted)
            return true;
    }
    return false;
}

/* Tells "1 2 0,5", where the comma is a decimal mark, from "1, 2, 0.5". */
static bool has_blanks_between_numbers(span line)
{
    bool found = false;
    char before = ',';

    for (const char *c = line.start; c < line.end; c++) {
        if (is_blank(*c))
            continue;
        if (!is_digit(*c) && !strchr("+-.,eE", *c))
            return false;
        found |= c > line.start && is_blank(c[-1]) && before != ',' && *c != ',';
        before = *c;
    }
    return found;
}

/* One that follows a comma only pads the next field. */
static bool has_tab_between_fields(span line)
{
    const char *tab = (const char *)memchr(line.start, '\t', span_length(line));

    return tab && tab > line.start && tab[-1] != ',' && holds_unquoted(line, '\t');
}

static char find_separator(const text_table *table, span line)
{
    if (table->fixed_separator && holds_unquoted(line, table->fixed_separator))
        return table->fixed_separator;
    if (has_blanks_between_numbers(line))
        return ' ';
    if (holds_unquoted(line, ';'))
        return ';';
    if (has_tab_between_fields(span_trim(line)))
        return '\t';
    return holds_unquoted(line, ',') ? ',' : ' ';
}

static bool add_field(text_table *table, span field)
{
    span *fields = (span *)text_grow(table->text, table->fields, sizeof *fields, table->count,
                                     &table->capacity);

    if (!fields)
        return false;
    table->fields = fields;
    field = span_trim(field);
    if (span_length(field) >= 2 && field.start[0] == '"' && field.end[-1] == '"') {
        field.start++;
        field.end--;
    }
    fields[table->count++] = span_trim(field);
    return true;
}

/* A quote counts only where it opens a field, so that a label may hold one, as in 12". */
static const char *find_field_end(span rest, char separator)
{
    bool has_quotes = span_starts(span_trim(rest), "\""), quoted = false;

    for (; rest.start < rest.end; rest.start++) {
        quoted ^= has_quotes && *rest.start == '"';
        if (!quoted && (separator == ' ' ? is_blank(*rest.start) : *rest.start == separator))
            break;
    }
    return quoted ? NULL : rest.start;
}

bool table_split(text_table *table, span line)
{
    span rest = line;

    table->separator = find_separator(table, line);
    table->count = 0;
    while (rest.start < rest.end) {
        span field = table->separator == ' ' ? span_trim(rest) : rest;

        field.end = find_field_end(field, table->separator);
        if (!field.end)
            return text_fail(table->text, "a quote is not closed on its line");
        if (!add_field(table, field))
            return false;
        rest.start = field.end < rest.end ? field.end + 1 : rest.end;
    }
    while (table->count > 0 && !table_has(table, table->count - 1))
        table->count--;
    return true;
}

bool table_next_row(text_table *table)
{
    span line;

    while (text_next_line(table->text, &line) && table_split(table, without_comment(line))) {
        if (table->header_count && table->count > table->header_count)
            return text_fail(table->text, "%zu fields, but the header names %zu", table->count,
                             table->header_count);
        if (table->count > 0)
            return true;
        if (starts_comment(span_trim(line))) {
            table->comment = span_trim(line);
            table->after_comment = table->text->place;
        }
    }
    return false;
}

bool table_has(const text_table *table, size_t position)
{
    return position < table->count && span_length(table->fields[position]) > 0;
}

static bool scan_field(text_table *table, size_t position, const char *title, decimal *number)
{
    text_file *text = table->text;
    const char *fault;

    if (!table_has(table, position))
        return text_fail(text, "the %s (field %zu) is missing", title, position + 1);
    fault = decimal_scan(table->fields[position], number);
    if (fault)
        return text_fail(text, "the %s '%s' %s", title, text_show(text, table->fields[position]),
                         fault);
    return decimal_marks_add(&table->marks, text, number, table->separator);
}

bool table_real(text_table *table, size_t position, const char *title, double *value)
{
    decimal number;

    if (!scan_field(table, position, title, &number))
        return false;
    *value = decimal_to_real(&number);
    return true;
}

bool table_integer(text_table *table, size_t position, const char *title, int64_t *value)
{
    decimal number;
    const char *fault;

    if (!scan_field(table, position, title, &number))
        return false;
    fault = decimal_to_integer(&number, value);
    return !fault || text_fail(table->text, "the %s '%s' %s", title,
                               text_show(table->text, table->fields[position]), fault);
}
