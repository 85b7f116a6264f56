/* SPDX-License-Identifier: MIT */
/*
 * Fuzzes gpusparse_map_open: a file is refused as malformed, or gives a map that works.
 *
 * Few changes to an archive pass its checksums. So an input that does not start as one does is a
 * list of members, each "NAME=BYTES" and then "@@", from which an archive is made.
 */
#include <gpusparse.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_member(zip_t *archive, const uint8_t *start, const uint8_t *stop)
{
    const uint8_t *equals = memchr(start, '=', (size_t)(stop - start));
    char name[64];

    if (!equals)
        return;
    snprintf(name, sizeof name, "%.*s.npy", (int)(equals - start), (const char *)start);

    zip_source_t *source = zip_source_buffer(archive, equals + 1, (size_t)(stop - equals - 1), 0);
    const zip_int64_t index = zip_file_add(archive, name, source, 0);

    if (index < 0)
        zip_source_free(source);
    else
        zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

static void write_archive(int file, const uint8_t *data, size_t size)
{
    zip_source_t *bytes = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(bytes, ZIP_TRUNCATE, NULL);
    const uint8_t *end = data + size, *stop;
    char chunk[4096];
    zip_int64_t got;

    zip_source_keep(bytes);
    for (; (stop = memmem(data, (size_t)(end - data), "@@", 2)); data = stop + 2)
        add_member(archive, data, stop);
    if (zip_close(archive) != 0)
        abort();
    if (zip_source_open(bytes) == 0)
        while ((got = zip_source_read(bytes, chunk, sizeof chunk)) > 0)
            if (write(file, chunk, (size_t)got) != got)
                abort();
    zip_source_free(bytes);
}

/* Each key is found in its place, and a flush adds none. */
static bool works(gpuvec_context *ctx, gpusparse_map *map)
{
    gpuvec_vector *keys = NULL, *places = NULL;
    size_t before = 0, after = 0;
    int64_t astray = 0;
    const bool failed =
        gpusparse_size(map, &before) || gpusparse_keys(map, &keys) ||
        gpuvec_vector_new(ctx, GPUVEC_I64, 0, &places) || gpusparse_find(map, keys, places) ||
        GPUVEC_EVAL(ctx, "astray = sum(places != iota(len(places)))", places, &astray) ||
        gpusparse_insert(map, keys, NULL, 0) || gpusparse_flush(map) || gpusparse_size(map, &after);

    gpuvec_vector_free(keys);
    gpuvec_vector_free(places);
    return !failed && !astray && before == after;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static gpuvec_context *ctx;
    const int file = memfd_create("input", MFD_CLOEXEC);
    gpusparse_map *map;
    char path[32];

    if (!ctx && gpuvec_context_new(NULL, &ctx))
        abort();
    if (size < 2 || memcmp(data, "PK", 2) != 0)
        write_archive(file, data, size);
    else if (write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", file);

    const gpuvec_status status = gpusparse_map_open(ctx, path, &map);

    if (status ? status != GPUVEC_ERROR_FORMAT || map || !strstr(gpuvec_context_error(ctx), path)
               : !works(ctx, map))
        abort();
    gpusparse_map_free(map);
    close(file);
    return 0;
}
