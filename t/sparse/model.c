/* SPDX-License-Identifier: MIT */
/* The model's entries, and what one item does to one of them. */
#include "model.h"
#include "tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *grow(void *memory, size_t old_bytes, size_t new_bytes)
{
    void *grown = tap_allocate(new_bytes, 1);

    if (old_bytes)
        memcpy(grown, memory, old_bytes);
    free(memory);
    return grown;
}

static cell background_of(const model *m, size_t column, size_t element)
{
    return cell_of(m->columns[column].type,
                   m->columns[column].background + (int64_t)element * m->background_step[column]);
}

static void fill_with_background(const model *m, row *entry, size_t column)
{
    for (size_t i = m->first_cell[column]; i < m->first_cell[column + 1]; i++)
        entry->cells[i] = background_of(m, column, i - m->first_cell[column]);
}

void model_add_column(model *m, const column_spec *spec)
{
    const size_t column = m->column_count++;
    const size_t cells = m->first_cell[column];

    m->columns[column] = *spec;
    m->first_cell[column + 1] = cells + spec->width;
    m->mask_of[column] = -1;
    for (size_t other = 0; spec->mask && other < column; other++)
        if (strcmp(m->columns[other].name, spec->mask) == 0)
            m->mask_of[column] = (int)other;
    for (row *entry = m->entries.rows; entry != m->entries.rows + m->entries.count; entry++)
        entry->cells =
            grow(entry->cells, cells * sizeof(cell), (cells + spec->width) * sizeof(cell));
}

static bool reduces_by(const model *m, size_t column, const char *reducer)
{
    return strcmp(m->columns[column].reducer, reducer) == 0;
}

bool model_takes_input(const model *m, size_t column)
{
    return !reduces_by(m, column, "count") && !reduces_by(m, column, "start") &&
           !reduces_by(m, column, "stop");
}

void model_set_key(const model *m, row *target, uint64_t key)
{
    const bool is_signed = m->key_type == GPUVEC_I32 || m->key_type == GPUVEC_I64;

    target->key = cell_of(m->key_type, (int64_t)key);
    target->order = target->key + (is_signed ? UINT64_C(1) << 63 : 0);
}

static row *push(row_list *list, row added)
{
    if (list->count == list->room) {
        list->room = 2 * list->room + 16;
        list->rows = grow(list->rows, list->count * sizeof(row), list->room * sizeof(row));
    }
    added.number = list->count;
    list->rows[list->count] = added;
    return &list->rows[list->count++];
}

row *model_append(const model *m, row_list *list, uint64_t key)
{
    row added = {.cells = tap_allocate(m->first_cell[m->column_count], sizeof(cell))};

    model_set_key(m, &added, key);
    return push(list, added);
}

void model_truncate(row_list *list, size_t count)
{
    while (list->count > count)
        free(list->rows[--list->count].cells);
}

void model_free_rows(row_list *list)
{
    model_truncate(list, 0);
    free(list->rows);
    *list = (row_list){0};
}

static int compare_rows(const void *left, const void *right)
{
    const row *a = left;
    const row *b = right;

    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void model_sort(row_list *list)
{
    if (list->count)
        qsort(list->rows, list->count, sizeof(row), compare_rows);
}

/* Where an insert stands among the sorted items. */
typedef struct place {
    size_t index;
    bool makes_entry;
    bool follows_insert; /* of the same key, in this flush */
} place;

static void describe_run(const model *m, row *entry, size_t column, place at)
{
    const gpuvec_type type = m->columns[column].type;
    cell *value = &entry->cells[m->first_cell[column]];
    const cell one = cell_of(type, 1);

    if (reduces_by(m, column, "count"))
        *value = at.makes_entry ? one : cell_fold(type, "sum", *value, one);
    else if (reduces_by(m, column, "stop"))
        *value = cell_of(type, (int64_t)at.index + 1);
    else if (!at.follows_insert)
        *value = cell_of(type, (int64_t)at.index);
}

static void insert_column(const model *m, row *entry, const row *item, size_t column, place at)
{
    const column_spec *spec = &m->columns[column];
    const int mask = m->mask_of[column];
    const bool given = item->given >> column & 1;

    for (size_t element = 0; element < spec->width; element++) {
        const size_t i = m->first_cell[column] + element;
        const size_t flag = mask < 0 ? 0 : m->first_cell[mask] + element;
        const bool exists = !at.makes_entry && (mask < 0 || entry->cells[flag]);

        if (mask >= 0 && !(item->given >> mask & 1 && item->cells[flag]))
            continue;
        if (!exists)
            entry->cells[i] = given ? item->cells[i] : background_of(m, column, element);
        else if (given)
            entry->cells[i] = cell_fold(spec->type, spec->reducer, entry->cells[i], item->cells[i]);
    }
}

/* The column that this one's reducer names, which is an earlier one, or -1. */
static int leader_of(const model *m, size_t column)
{
    for (size_t other = 0; other < column; other++) {
        char text[64];

        snprintf(text, sizeof text, "at_%s(%s)", m->columns[other].reducer, m->columns[other].name);
        if (reduces_by(m, column, text))
            return (int)other;
    }
    return -1;
}

static void follow(const model *m, row *entry, const row *item, size_t column, place at)
{
    const int leader = leader_of(m, column);
    const column_spec *spec = &m->columns[leader];
    const cell held = entry->cells[m->first_cell[leader]];
    const cell kept =
        cell_fold(spec->type, spec->reducer, held, item->cells[m->first_cell[leader]]);

    if (!at.makes_entry && (!(item->given >> leader & 1) || kept == held))
        return;
    fill_with_background(m, entry, column);
    for (size_t i = m->first_cell[column];
         item->given >> column & 1 && i < m->first_cell[column + 1]; i++)
        entry->cells[i] = item->cells[i];
}

static void insert(const model *m, row *entry, const row *item, place at)
{
    /* Backwards, so that a mask or a leader changes after the columns that it governs. */
    for (size_t column = m->column_count; column-- > 0;) {
        if (at.makes_entry)
            fill_with_background(m, entry, column);
        if (strncmp(m->columns[column].reducer, "at_", 3) == 0)
            follow(m, entry, item, column, at);
        else if (model_takes_input(m, column))
            insert_column(m, entry, item, column, at);
        else
            describe_run(m, entry, column, at);
    }
}

void model_apply(model *m, row_list *items)
{
    row_list after = {0};
    size_t kept = 0;

    model_sort(items);
    for (size_t i = 0; i < items->count; i++) {
        const row *item = &items->rows[i];

        while (kept < m->entries.count && m->entries.rows[kept].order <= item->order)
            push(&after, m->entries.rows[kept++]);

        const bool present = after.count && after.rows[after.count - 1].key == item->key;
        const place at = {i, !present, present && i > 0 && item[-1].key == item->key};

        if (item->removes)
            model_truncate(&after, after.count - present);
        else if (present)
            insert(m, &after.rows[after.count - 1], item, at);
        else
            insert(m, model_append(m, &after, item->key), item, at);
    }
    while (kept < m->entries.count)
        push(&after, m->entries.rows[kept++]);
    free(m->entries.rows);
    m->entries = after;
}

size_t model_lower_bound(const model *m, uint64_t key)
{
    size_t low = 0;
    size_t high = m->entries.count;
    row wanted;

    model_set_key(m, &wanted, key);
    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (m->entries.rows[middle].order < wanted.order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t model_find(const model *m, uint64_t key)
{
    const size_t position = model_lower_bound(m, key);
    const bool found = position < m->entries.count &&
                       m->entries.rows[position].key == cell_of(m->key_type, (int64_t)key);

    return found ? (int64_t)position : -1;
}

cell model_read(const model *m, int64_t position, size_t column, size_t element)
{
    const int mask = m->mask_of[column];
    const cell *cells = position < 0 ? NULL : m->entries.rows[position].cells;

    if (!cells || (mask >= 0 && !cells[m->first_cell[mask] + element]))
        return background_of(m, column, element);
    return cells[m->first_cell[column] + element];
}
