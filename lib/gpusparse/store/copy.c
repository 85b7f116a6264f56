/* SPDX-License-Identifier: MIT */
/* Copies and fills arrays in back-end memory. */
#include "copy.h"

gpuvec_status gsp_finish_copies(gsp_copier *copier)
{
    if (copier->status == GPUVEC_OK && copier->job.count)
        copier->status = copier->schema->backend->copy(copier->schema->ctx, &copier->job);
    copier->job.count = 0;
    return copier->status;
}

static void add_span(gsp_copier *copier, gsp_span span)
{
    if (!span.bytes || (span.to == span.from && !span.flip))
        return;
    if (copier->job.count == GSP_ARRAYS)
        gsp_finish_copies(copier);
    copier->job.spans[copier->job.count++] = span;
}

gpuvec_status gsp_start_copies(gsp_copier *copier)
{
    const gsp_copy_job whole = copier->job;
    uint64_t halves[GSP_ARRAYS];

    for (uint32_t i = 0; i < whole.count; i++) {
        const uint64_t bytes = whole.spans[i].bytes;

        copier->job.spans[i].bytes = halves[i] =
            gsp_min(gsp_round_up(bytes / 2 + 1, GSP_ALIGNMENT), bytes);
    }
    gsp_finish_copies(copier);
    for (uint32_t i = 0; i < whole.count; i++) {
        const gsp_span *span = &whole.spans[i];

        add_span(copier,
                 (gsp_span){(char *)span->to + halves[i], (const char *)span->from + halves[i],
                            span->bytes - halves[i], span->flip});
    }
    return copier->status;
}

void gsp_copy(gsp_copier *copier, void *to, const void *from, size_t bytes)
{
    add_span(copier, (gsp_span){to, from, bytes, 0});
}

void gsp_copy_as_codes(gsp_copier *copier, void *codes, const void *keys, size_t count)
{
    const uint64_t sign = gpusparse_sign_bit_(copier->schema->key_type);

    add_span(copier, (gsp_span){codes, keys, count * copier->schema->key_size, sign | sign << 32});
}

gpuvec_status gsp_copy_vector(gsp_copier *copier, void *to, const gpuvec_vector *from)
{
    const gpuvec_type type = gpuvec_vector_type(from);
    const void *packed = gpuvec_private_packed(from);

    if (!packed)
        return gpuvec_private_pack(from, type, to);
    gsp_copy(copier, to, packed, gpuvec_vector_length(from) * gpuvec_type_size(type));
    return copier->status;
}

/* Fills rows with the period of elements that they start with. */
static gpuvec_status repeat(const gsp_schema *schema, const gsp_column *column, void *values,
                            size_t period, size_t rows)
{
    return schema->backend->repeat(schema->ctx, &(gsp_repeat_step){values, period, column->size},
                                   rows * column->width - period);
}

gpuvec_status gsp_copy_values(gsp_copier *copier, const gsp_column *column, void *to,
                              const gpuvec_vector *from, size_t rows)
{
    const size_t length = gpuvec_vector_length(from) * gvec_part_count(column->type);
    gpuvec_status status = gsp_copy_vector(copier, to, from);

    if (status != GPUVEC_OK || length == rows * column->width)
        return status;
    status = gsp_finish_copies(copier);
    return status == GPUVEC_OK ? repeat(copier->schema, column, to, length, rows) : status;
}

gpuvec_status gsp_copy_rows(const gsp_schema *schema, gsp_table to, size_t first, gsp_rows from)
{
    gsp_copier copier = {.schema = schema};

    gsp_copy(&copier, gsp_keys_in(schema, to, first), gsp_keys_in(schema, from.table, from.first),
             from.count * schema->key_size);
    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        gsp_copy(&copier, gsp_values_in(column, to, first),
                 gsp_values_in(column, from.table, from.first), from.count * column->row_bytes);
    }
    return gsp_finish_copies(&copier);
}

gpuvec_status gsp_fill(const gsp_schema *schema, void *array, uint32_t size, size_t count,
                       uint64_t bits)
{
    if (!count)
        return GPUVEC_OK;
    if (!bits)
        return gpuvec_private_zero(schema->ctx, array, count * size);
    return schema->backend->fill(schema->ctx, &(gsp_fill_step){array, bits, size}, count);
}

gpuvec_status gsp_fill_background(const gsp_schema *schema, const gsp_column *column, void *values,
                                  size_t rows)
{
    gpuvec_status status;

    if (!column->background.row || !rows)
        return gsp_fill(schema, values, column->size, rows * column->width,
                        column->background.bits);
    status = gpuvec_private_copy(schema->ctx, values, column->background.row, column->row_bytes,
                                 GPUVEC_COPY_WITHIN);
    return status == GPUVEC_OK ? repeat(schema, column, values, column->width, rows) : status;
}
