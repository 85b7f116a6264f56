/* SPDX-License-Identifier: MIT */
/*
 * Writes MATLAB's level 5 MAT-file: 128 bytes of heading, then one array. That holds flags,
 * dimensions, a name and column-major values, each after a tag and padded to 8 bytes.
 */
#include <string.h>

#include "common.h"
#include "gpuvec/program/types.h"
#include "save.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    TEXT_BYTES = 116,
    FORMAT_VERSION = 0x0100,
    BYTE_ORDER_MARK = 'M' << 8 | 'I',
    LONGEST_NAME = 63,
    LOGICAL_FLAG = 0x0200,
    COMPLEX_FLAG = 0x0800,
    /* MATLAB reads no array of 2 GiB in this format; the rest is room for the array's own tags. */
    MOST_VALUE_BYTES = INT32_MAX - 127
};

enum {
    TAG_INT8 = 1,
    TAG_INT32 = 5,
    TAG_UINT32 = 6,
    TAG_ARRAY = 14
};

static const struct {
    uint32_t flags; /* the array's class is their low byte */
    uint32_t tag;
} encodings[] = {
    [GPUVEC_BOOL] = {9 | LOGICAL_FLAG, 2},
    [GPUVEC_I8] = {8, 1},
    [GPUVEC_I16] = {10, 3},
    [GPUVEC_I32] = {12, 5},
    [GPUVEC_I64] = {14, 12},
    [GPUVEC_U8] = {9, 2},
    [GPUVEC_U16] = {11, 4},
    [GPUVEC_U32] = {13, 6},
    [GPUVEC_U64] = {15, 13},
    [GPUVEC_F32] = {7, 7},
    [GPUVEC_F64] = {6, 9},
    [GPUVEC_C64] = {7 | COMPLEX_FLAG, 7},
    [GPUVEC_C128] = {6 | COMPLEX_FLAG, 9},
};

typedef struct tag {
    uint32_t kind;
    uint32_t bytes;
} tag;

typedef struct mat_header {
    char text[TEXT_BYTES];
    char subsystem_offset[8];
    uint16_t version;
    uint16_t byte_order;
    tag array;
    tag flags_tag;
    uint32_t flags[2];
    tag dimensions_tag;
    int32_t dimensions[2];
    tag name_tag;
    char name_and_values_tag[LONGEST_NAME + 1 + sizeof(tag)];
} mat_header;

typedef struct matrix {
    size_t rows;
    size_t columns;
    size_t row_step;
    size_t column_step;
} matrix;

static size_t padded(size_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

/* Returns the header's length, which depends on the name's. */
static size_t fill_header(mat_header *header, const char *name, gpuvec_type type,
                          const matrix *shape)
{
    static const char text[] = "MATLAB 5.0 MAT-file, written by libgpuvec";
    const size_t name_bytes = strlen(name);
    const size_t value_bytes = shape->rows * shape->columns * gvec_storage_size(type);
    const size_t imaginary_bytes =
        gvec_type_is_complex(type) ? sizeof(tag) + padded(value_bytes) : 0;
    const size_t bytes =
        offsetof(mat_header, name_and_values_tag) + padded(name_bytes) + sizeof(tag);
    const tag values_tag = {encodings[type].tag, (uint32_t)value_bytes};

    *header = (mat_header){
        .version = FORMAT_VERSION,
        .byte_order = BYTE_ORDER_MARK,
        .array = {TAG_ARRAY, (uint32_t)(bytes - offsetof(mat_header, flags_tag) +
                                        padded(value_bytes) + imaginary_bytes)},
        .flags_tag = {TAG_UINT32, sizeof header->flags},
        .flags = {encodings[type].flags},
        .dimensions_tag = {TAG_INT32, sizeof header->dimensions},
        .dimensions = {(int32_t)shape->rows, (int32_t)shape->columns},
        .name_tag = {TAG_INT8, (uint32_t)name_bytes},
    };
    memset(header->text, ' ', sizeof header->text);
    memcpy(header->text, text, sizeof text - 1);
    memcpy(header->name_and_values_tag, name, name_bytes + 1);
    memcpy(header->name_and_values_tag + padded(name_bytes), &values_tag, sizeof values_tag);
    return bytes;
}

static gpuvec_status check_name(gpuvec_context *ctx, const char *name)
{
    if (!name)
        return gvec_fail_null(ctx, "name");
    if (strspn(name, LETTERS) && !name[strspn(name, LETTERS "0123456789_")] &&
        strlen(name) <= LONGEST_NAME)
        return GPUVEC_OK;
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                               "name \"%.80s\" is no MATLAB variable: that is a letter and then up "
                               "to 62 letters, digits or underscores",
                               name);
}

static gpuvec_status check_extent(gpuvec_context *ctx, const gpuvec_vector *vector,
                                  const matrix *shape)
{
    const gpuvec_type type = gpuvec_vector_type(vector);
    size_t down;
    size_t along;

    if (shape->rows > INT32_MAX || shape->columns > INT32_MAX ||
        (uint64_t)shape->rows * shape->columns > MOST_VALUE_BYTES / gpuvec_type_size(type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                                   "%zu x %zu of %s is past a .mat file's 2 GiB; save it as .npy",
                                   shape->rows, shape->columns, gpuvec_type_name(type));
    if (!shape->rows || !shape->columns)
        return GPUVEC_OK;
    if (__builtin_mul_overflow(shape->rows - 1, shape->row_step, &down) ||
        __builtin_mul_overflow(shape->columns - 1, shape->column_step, &along) ||
        down >= SIZE_MAX - along)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                                   "pitch makes the matrix's size overflow");
    if (down + along >= gpuvec_vector_length(vector))
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_LENGTH,
            "a %zu x %zu matrix of that pitch needs %zu elements, but vector "
            "has %zu",
            shape->rows, shape->columns, down + along + 1, gpuvec_vector_length(vector));
    return GPUVEC_OK;
}

/* Makes a lazy vector of the elements in the file's order, unless they are in it already. */
static gpuvec_status reorder(gpuvec_context *ctx, const gpuvec_vector *values, const matrix *shape,
                             gpuvec_vector **reordered)
{
    const size_t rows = shape->rows;
    const size_t count = rows * shape->columns;
    const size_t down = rows > 1 ? shape->row_step : 1;
    const size_t along = shape->columns > 1 ? shape->column_step : rows;

    if (!count || (down == 1 && along == rows))
        return GPUVEC_OK;
    return GPUVEC_LAZY(ctx, reordered,
                       "values[iota(count) % rows * down + iota(count) / rows * along]", values,
                       count, rows, down, along);
}

/* All the real parts come first, and then the imaginary ones under a tag of their own. */
static gpuvec_status save_parts(gpuvec_context *ctx, const char *path, gvec_file_contents first)
{
    const gpuvec_vector *z = first.vector;
    const gpuvec_type type = gpuvec_vector_type(z);
    const tag values_tag = {encodings[type].tag, (uint32_t)(first.count * gvec_storage_size(type))};
    gpuvec_vector *real = NULL, *imaginary = NULL;
    gpuvec_status status = GPUVEC_LAZY(ctx, &real, "real(z)", z);

    if (!status)
        status = GPUVEC_LAZY(ctx, &imaginary, "imag(z)", z);

    const gvec_file_contents second = {&values_tag, sizeof values_tag, imaginary,
                                       first.count, first.padding,     NULL};

    first.vector = real;
    first.next = &second;
    if (!status)
        status = gvec_save(ctx, path, &first);
    gpuvec_vector_free(real);
    gpuvec_vector_free(imaginary);
    return status;
}

static gpuvec_status save(gpuvec_context *ctx, const gpuvec_vector *vector, const char *path,
                          const char *name, const matrix *shape)
{
    gpuvec_vector *reordered = NULL;
    gpuvec_status status = check_name(ctx, name);

    if (!status)
        status = check_extent(ctx, vector, shape);
    if (!status)
        status = reorder(ctx, vector, shape, &reordered);
    if (status)
        return status;

    const gpuvec_type type = gpuvec_vector_type(vector);
    const size_t count = shape->rows * shape->columns;
    const size_t value_bytes = count * gvec_storage_size(type);
    mat_header header;
    const gvec_file_contents contents = {
        .header = &header,
        .header_bytes = fill_header(&header, name, type, shape),
        .vector = reordered ? reordered : vector,
        .count = count,
        .padding = padded(value_bytes) - value_bytes,
    };

    status = gvec_type_is_complex(type) ? save_parts(ctx, path, contents)
                                        : gvec_save(ctx, path, &contents);
    gpuvec_vector_free(reordered);
    return status;
}

gpuvec_status gpuvec_vector_save_mat(const gpuvec_vector *vector, const char *path,
                                     const char *name)
{
    const size_t length = vector ? gpuvec_vector_length(vector) : 0;

    return gpuvec_vector_save_mat_matrix(vector, path, name, length, 1, length,
                                         GPUVEC_COLUMN_MAJOR);
}

gpuvec_status gpuvec_vector_save_mat_matrix(const gpuvec_vector *vector, const char *path,
                                            const char *name, size_t rows, size_t columns,
                                            size_t pitch, gpuvec_order order)
{
    const bool by_rows = order == GPUVEC_ROW_MAJOR;
    const matrix shape = {rows, columns, by_rows ? pitch : 1, by_rows ? 1 : pitch};
    gpuvec_context *ctx;
    const gpuvec_status status = gvec_exchange_enter(vector, &ctx);

    if (status)
        return status;
    if (gvec_type_is_half(gpuvec_vector_type(vector)))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                   "vector is %s, which .mat lacks; save f32(x), which is exact",
                                   gpuvec_type_name(gpuvec_vector_type(vector)));
    if (!by_rows && order != GPUVEC_COLUMN_MAJOR)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "order is %d, which is no order",
                                   (int)order);
    if (pitch < (by_rows ? columns : rows))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH, "pitch %zu is less than the %zu %s",
                                   pitch, by_rows ? columns : rows, by_rows ? "columns" : "rows");
    return save(ctx, vector, path, name, &shape);
}
