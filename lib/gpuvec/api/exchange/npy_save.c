/* SPDX-License-Identifier: MIT */
/* Writes NumPy's .npy, version 1.0. */
#include <stdio.h>
#include <string.h>

#include "common.h"
#include "npy_header.h"
#include "save.h"

enum {
    PREAMBLE_BYTES = GVEC_NPY_MAGIC_BYTES + 4,
    TEXT_BYTES = GVEC_NPY_WRITTEN_BYTES - PREAMBLE_BYTES
};

void gpuvec_private_write_npy_header(gpuvec_type type, size_t dimensions, const size_t *shape,
                                     char header[GVEC_NPY_WRITTEN_BYTES])
{
    static const char preamble[PREAMBLE_BYTES] = GVEC_NPY_MAGIC "\1";
    const size_t size = gpuvec_type_size(type);
    const char byte_order = GVEC_LITTLE_ENDIAN ? '<' : '>';
    char *text = header + PREAMBLE_BYTES;
    char extents[48] = "";

    if (dimensions == 1)
        snprintf(extents, sizeof extents, "%zu,", shape[0]);
    else if (dimensions == 2)
        snprintf(extents, sizeof extents, "%zu, %zu", shape[0], shape[1]);

    const size_t used = (size_t)snprintf(
        text, TEXT_BYTES, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }",
        size == 1 ? '|' : byte_order, gvec_exchange_kind(type), (int)size, extents);

    memcpy(header, preamble, sizeof preamble);
    header[GVEC_NPY_MAGIC_BYTES + 2] = TEXT_BYTES;
    memset(text + used, ' ', TEXT_BYTES - used);
    text[TEXT_BYTES - 1] = '\n';
}

gpuvec_status gpuvec_vector_save_npy(const gpuvec_vector *vector, const char *path)
{
    gpuvec_context *ctx;
    const gpuvec_status status = gvec_exchange_enter(vector, &ctx);

    if (status)
        return status;
    if (gpuvec_vector_type(vector) == GPUVEC_BF16)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                   "vector is bf16, which .npy lacks; save f32(x), which is exact");

    const size_t length = gpuvec_vector_length(vector);
    char header[GVEC_NPY_WRITTEN_BYTES];

    gpuvec_private_write_npy_header(gpuvec_vector_type(vector), 1, &length, header);
    return gvec_save(ctx, path,
                     &(gvec_file_contents){header, sizeof header, vector, length, 0, NULL});
}
