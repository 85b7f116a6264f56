/* SPDX-License-Identifier: MIT */
/* The part of loops-body.h that reads and writes patches. */
#ifndef GVEC_CPU_LOOPS_PATCHES_H
#define GVEC_CPU_LOOPS_PATCHES_H

#include "loops.h"

/* Fewer elements than this do not repay the start of a vector loop. */
enum {
    SHORT_RUN = 8,
    CHUNK_BYTES = 64
};

/* Each row ends with a chunk that overlaps the one before, which spares it a scalar tail. */
static TARGET void copy_rows(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                             size_t rows, size_t bytes)
{
    const size_t last = bytes - CHUNK_BYTES;

    for (size_t row = 0; row < rows; row++, to += to_pitch, from += from_pitch) {
        memcpy(to, from, CHUNK_BYTES);
        for (size_t at = CHUNK_BYTES - (uintptr_t)to % CHUNK_BYTES; at < last; at += CHUNK_BYTES)
            memcpy(to + at, from + at, CHUNK_BYTES);
        memcpy(to + last, from + last, CHUNK_BYTES);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* Runs move(value, element) on each element of the patch p, whose column stride is step. */
#define ALONG_ROWS(hint, step, move)                                                               \
    for (size_t row = 0; row < p.rows; row++, values += pitch, elements += p.row_stride) {         \
        hint for (int64_t i = 0; i < (int64_t)p.columns; i++)                                      \
            move(values[i], elements[i * (step)]);                                                 \
    }

#define ALONG_COLUMNS(move)                                                                        \
    for (size_t column = 0; column < p.columns; column++, values++, elements += p.column_stride)   \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < p.rows; i++)                                \
            move(values[i * pitch], elements[(int64_t)i * p.row_stride]);

#define IN_VECTORS _Pragma("omp simd")
#define ONE_BY_ONE

/* A narrow patch goes by columns. So does a transposed one, which then needs each line once. */
#define EACH_OF_PATCH(value_type, bytes, move, other_stride)                                       \
    const gvec_patch p = *patch;                                                                   \
    value_type *values = (value_type *)strip + p.row * pitch + p.column;                           \
    element_##bytes *elements = gvec_pointer(p.start);                                             \
    const bool is_long = p.columns >= SHORT_RUN;                                                   \
    if ((bytes) >= 4 && p.column_stride == 1 && p.columns * (bytes) >= CHUNK_BYTES) {              \
        move##_ROWS(bytes);                                                                        \
    } else if (is_long && p.column_stride == 1) {                                                  \
        ALONG_ROWS(IN_VECTORS, 1, move)                                                            \
    } else if (is_long && p.column_stride == -1) {                                                 \
        ALONG_ROWS(IN_VECTORS, -1, move)                                                           \
    } else if (is_long && p.column_stride == 2) {                                                  \
        ALONG_ROWS(IN_VECTORS, 2, move)                                                            \
    } else if (is_long && p.column_stride == (other_stride)) {                                     \
        ALONG_ROWS(IN_VECTORS, other_stride, move)                                                 \
    } else if ((!is_long || p.row_stride == 1) && p.rows >= SHORT_RUN) {                           \
        ALONG_COLUMNS(move)                                                                        \
    } else {                                                                                       \
        ALONG_ROWS(ONE_BY_ONE, p.column_stride, move)                                              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

typedef uint8_t element_1;
typedef uint16_t element_2;
typedef uint32_t element_4;
typedef uint64_t element_8;

#define READ(value, element) (value) = (__typeof__(value))gvec_widen(type, element)
#define WRITE(value, element) (element) = (__typeof__(element))(value)
#define READ_ROWS(bytes)                                                                           \
    copy_rows((char *)values, (int64_t)pitch *(bytes), (const char *)elements,                     \
              p.row_stride *(bytes), p.rows, p.columns *(bytes))
#define WRITE_ROWS(bytes)                                                                          \
    copy_rows((char *)elements, p.row_stride *(bytes), (const char *)values,                       \
              (int64_t)pitch *(bytes), p.rows, p.columns *(bytes))

#define DEFINE_MOVES(name, spelling, bytes, k, family)                                             \
    static TARGET void read_##name(void *strip, size_t pitch, const gvec_patch *patch)             \
    {                                                                                              \
        const uint32_t type = GVEC_STORED_##name;                                                  \
        EACH_OF_PATCH(VALUE_##bytes, bytes, READ, 0)                                               \
    }                                                                                              \
    static TARGET void write_##name(const void *strip, size_t pitch, const gvec_patch *patch)      \
    {                                                                                              \
        EACH_OF_PATCH(const VALUE_##bytes, bytes, WRITE, 1)                                        \
    }
#define VALUE_1 uint32_t
#define VALUE_2 uint32_t
#define VALUE_4 uint32_t
#define VALUE_8 uint64_t
GVEC_REAL_TYPES(DEFINE_MOVES)

static TARGET void count_patch(void *strip, size_t pitch, const gvec_patch *patch)
{
    const gvec_patch p = *patch;
    const gvec_word step = (gvec_word)p.column_stride;
    gvec_word *values = (gvec_word *)strip + p.row * pitch + p.column;

    for (size_t row = 0; row < p.rows; row++, values += pitch) {
        gvec_word value = p.start + row * (gvec_word)p.row_stride;

#pragma omp simd linear(value : step)
        for (size_t i = 0; i < p.columns; i++) {
            values[i] = value;
            value += step;
        }
    }
}

#endif
