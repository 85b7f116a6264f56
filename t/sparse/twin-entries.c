/* SPDX-License-Identifier: MIT */
/* A twin's operations on the entries as a whole. */
#include "twin.h"

#include "files.h"
#include "gpusparse/store/tuning.h"
#include "scratch-files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void replace_entries(twin *t, row_list entries)
{
    model_free_rows(&t->oracle.entries);
    model_free_rows(&t->pattern);
    t->oracle.entries = entries;
}

void twin_load(twin *t, const uint64_t *keys, size_t count, uint32_t given)
{
    const model *m = &t->oracle;
    uint32_t loaded = twin_legal_columns(t, given);
    row_list offered = {0};
    row_list entries = {0};

    for (size_t column = 0; column < m->column_count; column++)
        if (!model_takes_input(m, column))
            loaded |= given & 1U << column;
    for (size_t i = 0; i < count; i++)
        model_append(m, &offered, keys[i]);
    model_sort(&offered);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && offered.rows[i].key == offered.rows[i - 1].key)
            continue;

        row *entry = model_append(m, &entries, offered.rows[i].key);

        twin_randomise(t, entry, loaded);
        for (size_t column = 0; column < m->column_count; column++)
            for (size_t j = 0; !(loaded >> column & 1) && j < m->columns[column].width; j++)
                entry->cells[m->first_cell[column] + j] = model_read(m, -1, column, j);
    }

    twin_batch batch = twin_batch_of(t, entries.rows, entries.count, loaded);

    TWIN_CALL(t, gpusparse_load(t->map, batch.keys, batch.values, batch.columns));
    replace_entries(t, entries);
    twin_batch_free(&batch);
    model_free_rows(&offered);
}

void twin_rekey(twin *t, uint64_t step)
{
    row_list *entries = &t->oracle.entries;
    cell *keys = tap_allocate(entries->count, sizeof(cell));

    for (size_t i = 0; i < entries->count; i++)
        keys[i] = i * step;

    gpuvec_vector *vector = twin_upload(t, t->oracle.key_type, keys, entries->count);

    TWIN_CALL(t, gpusparse_rekey(t->map, vector));
    for (size_t i = 0; i < entries->count; i++)
        model_set_key(&t->oracle, &entries->rows[i], keys[i]);
    model_free_rows(&t->pattern);
    gpuvec_vector_free(vector);
    free(keys);
}

/* With only_clears, an element can only change to zero. */
static void write_through_view(twin *t, size_t column, bool only_clears)
{
    const model *m = &t->oracle;
    const column_spec *spec = &m->columns[column];
    const size_t length = m->entries.count * spec->width;
    void *host = tap_allocate(length, gpuvec_type_size(spec->type));
    gpuvec_vector *view;

    TWIN_CALL(t, gpusparse_column(t->map, spec->name, &view));
    for (size_t i = 0; i < length; i++) {
        cell *value =
            &m->entries.rows[i / spec->width].cells[m->first_cell[column] + i % spec->width];

        *value = only_clears ? *value && twin_random(t, 3)
                             : cell_of(spec->type, (int64_t)twin_random(t, 9) - 4);
        cell_store(spec->type, host, i, *value);
    }
    t->broken |= !CHECK_OK(t->ctx, gpuvec_vector_write(view, 0, length, host));
    gpuvec_vector_free(view);
    free(host);
}

void twin_overwrite(twin *t, size_t column)
{
    write_through_view(t, column, false);
}

void twin_clear_mask(twin *t, size_t column)
{
    write_through_view(t, column, true);
}

void twin_truncate(twin *t, size_t count)
{
    TWIN_CALL(t, gpusparse_truncate(t->map, count));
    model_truncate(&t->oracle.entries, count);
    model_free_rows(&t->pattern);
}

void twin_remove_if(twin *t, uint64_t percent)
{
    row_list *entries = &t->oracle.entries;
    cell *flags = tap_allocate(entries->count, sizeof(cell));
    size_t kept = 0;

    for (size_t i = 0; i < entries->count; i++)
        flags[i] = twin_random(t, 100) < percent;

    gpuvec_vector *mask = twin_upload(t, GPUVEC_BOOL, flags, entries->count);

    TWIN_CALL(t, gpusparse_remove_if(t->map, mask));
    for (size_t i = 0; i < entries->count; i++) {
        if (flags[i])
            free(entries->rows[i].cells);
        else
            entries->rows[kept++] = entries->rows[i];
    }
    entries->count = kept;
    model_free_rows(&t->pattern);
    gpuvec_vector_free(mask);
    free(flags);
}

void twin_clear(twin *t)
{
    TWIN_CALL(t, gpusparse_clear(t->map));
    replace_entries(t, (row_list){0});
    model_free_rows(&t->oracle.queue);
}

void twin_reserve(twin *t, size_t entries, size_t items)
{
    TWIN_CALL(t, gpusparse_map_reserve(t->map, entries, items));
}

void twin_trim(twin *t)
{
    TWIN_CALL(t, gpusparse_map_trim(t->map));
    model_free_rows(&t->pattern);
}

/* Frees both, once back has taken the place of the twin's map. */
static void adopt(twin *t, gpusparse_map *away, gpusparse_map *back)
{
    if (back) {
        const gsp_tuning tuning = *gpusparse_private_tuning(t->map);

        TWIN_CALL(t, gpusparse_map_swap(t->map, back));
        *gpusparse_private_tuning(t->map) = tuning;
    }
    gpusparse_map_free(away);
    gpusparse_map_free(back);
    model_free_rows(&t->oracle.queue);
    model_free_rows(&t->pattern);
}

void twin_round_trip(twin *t, gpuvec_context *other)
{
    gpusparse_map *away;
    gpusparse_map *back;

    TWIN_CALL(t, gpusparse_map_clone(t->map, other, &away));
    TWIN_CALL(t, gpusparse_map_clone(away, t->ctx, &back));
    adopt(t, away, back);
}

void twin_through_file(twin *t, gpuvec_context *other)
{
    static char path[PATH_MAX];
    gpusparse_map *away;
    gpusparse_map *back;

    if (!has_libzip())
        return;
    if (!path[0])
        snprintf(path, sizeof path, "%s/twin.npz", scratch_enter());
    TWIN_CALL(t, gpusparse_map_save(t->map, path));
    TWIN_CALL(t, gpusparse_map_open(other, path, &away));
    TWIN_CALL(t, gpusparse_map_save(away, path));
    TWIN_CALL(t, gpusparse_map_open(t->ctx, path, &back));
    adopt(t, away, back);
}
