/* SPDX-License-Identifier: MIT */
/* Reads an edge list: on each line two signed 64-bit ids, and perhaps a weight. */
#include "entries.h"

enum {
    SOURCE,
    TARGET,
    WEIGHT,
    COLUMNS
};

static const table_column columns[COLUMNS] = {
    {"source id", " source src from sourceid srcid fromid sourcenode fromnode fromnodeid row ",
     true},
    {"target id",
     " target dst dest destination to targetid dstid toid targetnode tonode tonodeid col column ",
     true},
    {"weight", " weight weights edgeweight w value val ", false},
};

/* NetworkX ends each line with {} or {'weight': 0.5}. */
static void unwrap_attributes(text_table *table)
{
    span *fields = table->fields;

    if (table->count == 3 && span_is(fields[2], "{}")) {
        table->count = 2;
    } else if (table->count == 4 && span_is(fields[2], "{'weight':") && span_ends(fields[3], "}")) {
        fields[2] = fields[3];
        fields[2].end--;
        table->count = 3;
    }
}

static bool read_edge(text_table *table, const size_t *at, entry_list *list)
{
    int64_t source, target;
    double weight = 1;

    unwrap_attributes(table);
    if (!table_integer(table, at[SOURCE], columns[SOURCE].title, &source) ||
        !table_integer(table, at[TARGET], columns[TARGET].title, &target))
        return false;
    if (!table->header_count && table->count > COLUMNS)
        return text_fail(table->text,
                         "%zu fields, where an edge has two ids and perhaps a weight; to pick from "
                         "more columns, add a header that names source, target and weight",
                         table->count);
    if (table_has(table, at[WEIGHT]) &&
        !entries_read_value(table, at[WEIGHT], columns[WEIGHT].title, &weight))
        return false;
    return entries_add(table->text, list, source, target, weight);
}

bool read_edge_list(text_table *table, entry_list *list)
{
    text_file *text = table->text;
    size_t at[COLUMNS], unweighted = 0, first_unweighted = 0;

    if (!table_find_columns(table, columns, COLUMNS, at))
        return false;
    while (table_next_row(table) && read_edge(table, at, list))
        if (!table_has(table, at[WEIGHT]) && unweighted++ == 0)
            first_unweighted = text->place.line;
    if (list->count == 0)
        return text_fail(text, "the file holds no edges");
    if (unweighted > 0 &&
        (unweighted < list->count || (table->header_count && at[WEIGHT] != TABLE_ABSENT))) {
        text->place.line = first_unweighted;
        text_note(text, "no weight, so 1 is used (%zu of %zu edges)", unweighted, list->count);
    }
    return !text_failed(text);
}
