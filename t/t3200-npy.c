/* SPDX-License-Identifier: MIT */
/* Loading .npy: what other programs write, and what is damaged. */
#include <gpuvec-exchange.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scratch-files.h"
#include "tap.h"

#define PATH "a.npy"
#define HEADER(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape ", }\n"

/* A version 1.0 file, whose elements are the first bytes of 1, 2, 3 and so on. */
static void write_file(const char *header, size_t data_bytes)
{
    const size_t length = strlen(header);
    unsigned char file[1024] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, length % 256, length / 256};

    memcpy(file + 10, header, length + 1);
    for (size_t i = 0; i < data_bytes; i++)
        file[10 + length + i] = (unsigned char)(i + 1);
    scratch_write(PATH, file, 10 + length + data_bytes);
}

static gpuvec_vector *load(gpuvec_context *ctx, const char *path)
{
    gpuvec_vector *vector;

    CHECK_OK(ctx, gpuvec_vector_load_npy(ctx, path, &vector));
    return tap_keep(vector);
}

static void check_refused(gpuvec_context *ctx, const char *path, const char *words)
{
    gpuvec_vector *vector;

    CHECK_FAILS(ctx, gpuvec_vector_load_npy(ctx, path, &vector), GPUVEC_ERROR_FORMAT, words);
    CHECK(vector == NULL && strstr(gpuvec_context_error(ctx), path));
}

static void returns_across_chunks(gpuvec_context *ctx)
{
    const size_t per_chunk = (4 << 20) / sizeof(uint64_t);
    uint64_t *values = tap_allocate(per_chunk + 1, sizeof *values);
    uint64_t seed = 1;

    scratch_enter();
    for (size_t i = 0; i <= per_chunk; i++)
        values[i] = tap_random(&seed);
    for (size_t length = per_chunk - 1; length <= per_chunk + 1; length++) {
        CHECK_OK(ctx, gpuvec_vector_save_npy(tap_vector(ctx, GPUVEC_F64, length, values), PATH));
        CHECK_VECTOR(load(ctx, PATH), values, length);
    }
    free(values);
}

static void saves_any_vector(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 1, 2, 3, 4, 5);
    gpuvec_vector *other;
    size_t bytes;

    scratch_enter();
    CHECK_OK(ctx, gpuvec_vector_view(x, 1, 2, 3, &other));
    CHECK_OK(ctx, gpuvec_vector_save_npy(tap_keep(other), PATH));
    CHECK_VALUES(load(ctx, PATH), int32_t, 2, 5);
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &other, "x * x", x));
    CHECK_OK(ctx, gpuvec_vector_save_npy(tap_keep(other), PATH));
    CHECK_VALUES(load(ctx, PATH), int32_t, 1, 4, 9, 16, 25);

    CHECK_OK(ctx, gpuvec_vector_save_npy(VECTOR_OF(ctx, GPUVEC_BOOL, uint8_t, 0, 200, 1), PATH));

    char *file = scratch_read(PATH, &bytes);

    CHECK(bytes == 131 && memcmp(file + 127, "\n\0\1\1", 4) == 0);
    free(file);
}

static void reads_other_spellings(gpuvec_context *ctx)
{
    static const char *const headers[] = {
        HEADER("'<u2'", "(3,)"),
        HEADER("'<u2'", "(1L, 3L)"),
        "{\"shape\":(3,1),\"fortran_order\":True,\"descr\":\"<u2\"}\n",
        " { 'descr' : '<u2' ,\n\t'fortran_order' : False , 'shape' : ( 3 , ) }   \r\n",
    };

    scratch_enter();
    for (size_t i = 0; i < sizeof headers / sizeof headers[0]; i++) {
        write_file(headers[i], 6);
        CHECK_VALUES(load(ctx, PATH), uint16_t, 0x0201, 0x0403, 0x0605);
    }
    write_file(HEADER("'>u4'", "()"), 4);
    CHECK_VALUES(load(ctx, PATH), uint32_t, 0x01020304);
    write_file("{'descr': 'i1', 'fortran_order': True, 'shape': (2, 3)}\n", 6);
    CHECK_VALUES(load(ctx, PATH), int8_t, 1, 3, 5, 2, 4, 6);
}

static void refuses_bad_headers(gpuvec_context *ctx)
{
    static const char *const rows[][2] = {
        {"", "expected '{' at character 1"},
        {"{descr}\n", "expected a key in quotes at character 2"},
        {"{'descr' '<u2'}\n", "expected ':'"},
        {"{'descr': '<u2' 'shape': (3,)}\n", "expected ',' or '}'"},
        {"{'descr': '<u2\n", "expected a type in quotes"},
        {"{'descr': '<u2', 'shape': (3,)}\n", "lacks 'fortran_order'"},
        {"{'shape': (3,), 'shape': (3,)}\n", "repeated key 'shape'"},
        {"{'\033[m': 1}\n", "key '?[m'"},
        {"{'fortran_order': 0}\n", "expected True or False"},
        {HEADER("'<f1'", "(3,)"), "type '<f1'"},
        {HEADER("'<f16'", "(3,)"), "type '<f16'"},
        {HEADER("''", "(3,)"), "type ''"},
        {HEADER("[('a', '<u2')]", "(3,)"), "records"},
        {HEADER("'<u2'", "3"), "expected a shape"},
        {HEADER("'<u2'", "(-3,)"), "expected a dimension"},
        {HEADER("'<u2'", "(3.0,)"), "expected ',' or ')'"},
        {HEADER("'<u2'", "(18446744073709551619,)"), "overflows"},
        {HEADER("'<u2'", "(4294967296, 4294967296)"), "overflows"},
        {HEADER("'<u2'", "(9223372036854775811,)"), "overflows"},
        {HEADER("'<u2'", "(3,)") "x\n", "final newline"},
        {HEADER("'<u2'", "(3,)") "\r", "final newline"},
        {HEADER("'<u2'", "(1000000000,)"), "cut short"},
        {HEADER("'<u2'", "(2,)"), "goes on after the 2 elements"},
    };
    char deep[200] = "{'shape': (";

    scratch_enter();
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        write_file(rows[i][0], 6);
        check_refused(ctx, PATH, rows[i][1]);
    }
    for (size_t d = 0, at = strlen(deep); d < 65; d++)
        deep[at++] = '1', deep[at++] = ',';
    write_file(deep, 6);
    check_refused(ctx, PATH, "64 dimensions");
}

static void refuses_other_files(gpuvec_context *ctx)
{
    gpuvec_vector *vector;

    scratch_enter();
    scratch_write(PATH, "1,2,3\n4,5,6\n", 12);
    check_refused(ctx, PATH, "does not start as a .npy file");
    scratch_write(PATH, "\x93NUMPY\4\0\0\0", 10);
    check_refused(ctx, PATH, "version 4.0");
    scratch_write(PATH, "\x93NUMPY\2\0\xff\xff\xff\xff", 12);
    check_refused(ctx, PATH, "header of 4294967295 bytes");
    CHECK_FAILS(ctx, gpuvec_vector_load_npy(ctx, "absent", &vector), GPUVEC_ERROR_IO,
                "absent: No such file");
    CHECK_FAILS(ctx, gpuvec_vector_load_npy(ctx, ".", &vector), GPUVEC_ERROR_IO, "directory");
    CHECK_FAILS(ctx, gpuvec_vector_load_npy(ctx, NULL, &vector), GPUVEC_ERROR_ARGUMENT, "path");
    CHECK_FAILS(ctx, gpuvec_vector_load_npy(ctx, PATH, NULL), GPUVEC_ERROR_ARGUMENT, "vector");
}

/* Returns the descriptor to close, and the pipe's name in path. */
static int fill_pipe(char path[32], const char *data, size_t bytes)
{
    int ends[2];

    CHECK_INT(pipe(ends), 0);
    CHECK_INT(write(ends[1], data, bytes), bytes);
    close(ends[1]);
    snprintf(path, 32, "/dev/fd/%d", ends[0]);
    return ends[0];
}

static void needs_the_whole_array(gpuvec_context *ctx)
{
    char twice[256];
    char path[32];
    size_t bytes;

    scratch_enter();
    write_file(HEADER("'|u1'", "(3,)"), 3);

    char *file = scratch_read(PATH, &bytes);

    for (size_t cut = 0; cut < bytes; cut++) {
        const char *words = cut == 0 ? "is empty" : cut < 6 ? "does not start" : "cut short";
        const int end = fill_pipe(path, file, cut);

        scratch_write(PATH, file, cut);
        check_refused(ctx, PATH, words);
        check_refused(ctx, path, words);
        close(end);
    }
    memcpy(mempcpy(twice, file, bytes), file, bytes);

    const int end = fill_pipe(path, twice, 2 * bytes);

    CHECK_VALUES(load(ctx, path), uint8_t, 1, 2, 3);
    close(end);
    free(file);
}

int main(void)
{
    static const tap_case cases[] = {
        {"every bit returns, on both sides of a chunk", returns_across_chunks, TAP_EVERYWHERE},
        {"views and lazy vectors are saved, and bool as 0 or 1", saves_any_vector, TAP_EVERYWHERE},
        {"headers of other writers, ends and orders are read", reads_other_spellings,
         TAP_EVERYWHERE},
        {"a bad header is refused with its cause", refuses_bad_headers, TAP_CPU},
        {"other files, and misuse, are refused with their cause", refuses_other_files, TAP_CPU},
        {"a file or pipe cut anywhere is refused, and a second array ignored",
         needs_the_whole_array, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
