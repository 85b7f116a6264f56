/* SPDX-License-Identifier: MIT */
/* Makes random items, and turns them into the vectors that a map takes. */
#include "twin.h"

#include <stdlib.h>
#include <string.h>

typedef enum input_form {
    FORM_PACKED,
    FORM_MISALIGNED,
    FORM_STRIDED,
    FORM_LAZY,
    FORMS
} input_form;

gpuvec_vector *twin_upload(twin *t, gpuvec_type type, const cell *cells, size_t count)
{
    const input_form form = t->varies_inputs ? (input_form)twin_random(t, FORMS) : FORM_PACKED;
    const size_t first = form == FORM_MISALIGNED;
    const size_t stride = form == FORM_STRIDED ? 2 : 1;
    const size_t length = first + count * stride;
    void *host = tap_allocate(length, gpuvec_type_size(type));
    gpuvec_vector *base;
    gpuvec_vector *vector;

    for (size_t i = 0; i < count; i++)
        cell_store(type, host, first + i * stride, cells[i]);
    CHECK_OK(t->ctx, gpuvec_vector_new(t->ctx, type, length, &base));
    CHECK_OK(t->ctx, gpuvec_vector_write(base, 0, length, host));
    free(host);
    if (form == FORM_PACKED)
        return base;
    if (form == FORM_LAZY)
        CHECK_OK(t->ctx, GPUVEC_LAZY(t->ctx, &vector, "base", base));
    else
        CHECK_OK(t->ctx, gpuvec_vector_view(base, first, count, stride, &vector));
    gpuvec_vector_free(base);
    return vector;
}

uint32_t twin_legal_columns(const twin *t, uint32_t given)
{
    uint32_t legal = 0;

    for (size_t column = 0; column < t->oracle.column_count; column++) {
        const int mask = t->oracle.mask_of[column];

        if (given >> column & 1 && model_takes_input(&t->oracle, column))
            legal |= 1U << column | (mask < 0 ? 0 : 1U << mask);
    }
    return legal;
}

/* Floats stay exact in any grouping, and integer products do not all wrap to zero. */
static cell random_value(twin *t, const column_spec *spec)
{
    const bool multiplies = strcmp(spec->reducer, "prod") == 0;
    const uint64_t bits = tap_random(&t->seed);

    if (spec->type == GPUVEC_BOOL)
        return bits & 1;
    if (spec->type == GPUVEC_F32 || spec->type == GPUVEC_F64)
        return cell_of(spec->type,
                       multiplies ? (int64_t)(bits & 2) - 1 : (int64_t)(bits % 201) - 100);
    if (strcmp(spec->reducer, LAST_NONZERO) == 0 && bits % 2)
        return 0;
    return cell_of(spec->type, (int64_t)(bits | multiplies));
}

void twin_randomise(twin *t, row *item, uint32_t given)
{
    const model *m = &t->oracle;

    item->given = given;
    for (size_t column = 0; column < m->column_count; column++)
        for (size_t i = m->first_cell[column]; i < m->first_cell[column + 1]; i++)
            item->cells[i] = random_value(t, &m->columns[column]);
}

/* Now and then makes all the items' rows in a column alike, or all their elements. Returns how many
 * elements then say it all. */
static size_t make_alike(twin *t, const row *items, size_t count, size_t column)
{
    const size_t first = t->oracle.first_cell[column], width = t->oracle.columns[column].width;

    if (!t->stretches || !count || twin_random(t, 8))
        return count * width;

    const size_t period = twin_random(t, 2) ? width : 1;

    for (size_t i = 0; i < count * width; i++)
        items[i / width].cells[first + i % width] = items[0].cells[first + i % period];
    return period;
}

twin_batch twin_batch_of(twin *t, const row *items, size_t count, uint32_t given)
{
    const model *m = &t->oracle;
    cell *cells = tap_allocate(count * (m->first_cell[m->column_count] + 1), sizeof(cell));
    twin_batch batch = {0};

    for (size_t i = 0; i < count; i++)
        cells[i] = items[i].key;
    batch.keys = twin_upload(t, m->key_type, cells, count);
    for (size_t column = 0; column < m->column_count; column++) {
        const size_t width = m->columns[column].width;

        if (!(given >> column & 1))
            continue;

        const size_t length = make_alike(t, items, count, column);

        for (size_t i = 0; i < count; i++)
            memcpy(cells + i * width, items[i].cells + m->first_cell[column], width * sizeof(cell));
        batch.values[column] = twin_upload(t, m->columns[column].type, cells, length);
        batch.columns = column + 1;
    }
    free(cells);
    return batch;
}

void twin_batch_free(twin_batch *batch)
{
    gpuvec_vector_free(batch->keys);
    for (size_t column = 0; column < batch->columns; column++)
        gpuvec_vector_free(batch->values[column]);
}
