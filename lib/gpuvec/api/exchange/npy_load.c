/* SPDX-License-Identifier: MIT */
/* Reads NumPy's .npy, versions 1 to 3: a magic string, a version, a header and the elements. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common.h"
#include "gpuvec/program/types.h"
#include "npy_header.h"

enum {
    LONGEST_HEADER = 1 << 20
};

typedef struct input {
    gpuvec_context *ctx;
    const char *path;
    int descriptor;
    gvec_read_fn *reader;
    void *user;
    size_t position;
    gvec_npy_header header;
} input;

static gpuvec_status cannot_read(const input *file)
{
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_IO, "cannot read %s: %s", file->path,
                               strerror(errno));
}

static gpuvec_status cut_short(const input *file, size_t bytes, size_t needed)
{
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT,
                               "%s is cut short: it has %zu bytes, and needs at least %zu",
                               file->path, bytes, needed);
}

static gpuvec_status read_descriptor(void *user, void *data, size_t bytes, size_t *got)
{
    const input *file = user;

    for (*got = 0; *got < bytes;) {
        const ssize_t now = read(file->descriptor, (char *)data + *got, bytes - *got);

        if (now == 0)
            break;
        if (now < 0 && errno != EINTR)
            return cannot_read(file);
        if (now > 0)
            *got += (size_t)now;
    }
    return GPUVEC_OK;
}

static gpuvec_status read_up_to(input *file, void *data, size_t bytes, size_t *got)
{
    const gpuvec_status status = file->reader(file->user, data, bytes, got);

    if (!status)
        file->position += *got;
    return status;
}

static gpuvec_status read_exactly(input *file, void *data, size_t bytes)
{
    size_t got;
    const gpuvec_status status = read_up_to(file, data, bytes, &got);

    return status || got == bytes ? status
                                  : cut_short(file, file->position, file->position + bytes - got);
}

static gpuvec_status read_magic(input *file)
{
    char magic[GVEC_NPY_MAGIC_BYTES] = {0};
    size_t got;
    const gpuvec_status status = read_up_to(file, magic, sizeof magic, &got);
    const char *what = "does not start as a .npy file does";

    if (status || memcmp(magic, GVEC_NPY_MAGIC, sizeof magic) == 0)
        return status;
    if (got == 0)
        what = "is empty";
    else if (memcmp(magic, "PK\3\4", 4) == 0)
        what = "is a zip archive, such as .npz; unzip it to get its .npy files";
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT, "%s %s", file->path, what);
}

static gpuvec_status read_header_length(input *file, size_t *bytes)
{
    unsigned char version[2];
    unsigned char length[4] = {0};
    gpuvec_status status = read_exactly(file, version, sizeof version);

    if (status)
        return status;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT,
                                   "%s is of .npy version %d.%d, not 1.0, 2.0 or 3.0", file->path,
                                   version[0], version[1]);
    status = read_exactly(file, length, version[0] == 1 ? 2 : 4);
    *bytes = 0;
    for (size_t i = 0; i < sizeof length; i++)
        *bytes |= (size_t)length[i] << (CHAR_BIT * i);
    if (!status && *bytes > LONGEST_HEADER)
        return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT,
                                   "%s claims a header of %zu bytes, past the limit of %d",
                                   file->path, *bytes, LONGEST_HEADER);
    return status;
}

static gpuvec_status read_header(input *file)
{
    size_t bytes = 0;
    void *memory = NULL;
    gpuvec_status status = read_magic(file);

    if (!status)
        status = read_header_length(file, &bytes);
    if (!status)
        status = gpuvec_private_allocate(file->ctx, GPUVEC_MEMORY_HOST, bytes + 1, &memory);
    if (status)
        return status;

    char *text = memory;

    text[bytes] = '\0';
    status = read_exactly(file, text, bytes);
    if (!status)
        status = gvec_npy_parse_header(file->ctx, file->path, text, bytes, &file->header);
    gpuvec_private_free(file->ctx, GPUVEC_MEMORY_HOST, memory, bytes + 1);
    return status;
}

gpuvec_status gpuvec_private_read_npy_header(gpuvec_context *ctx, const char *path,
                                             gvec_read_fn *reader, void *user,
                                             gvec_npy_header *header)
{
    input file = {.ctx = ctx, .path = path, .reader = reader, .user = user};
    const gpuvec_status status = read_header(&file);

    *header = file.header;
    return status;
}

/* So that a false shape allocates nothing. A pipe's size shows only as it is read. */
static gpuvec_status check_size(const input *file)
{
    const size_t needed =
        file->position + file->header.length * gpuvec_type_size(file->header.type);
    struct stat status;

    if (fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size < needed)
        return cut_short(file, (size_t)status.st_size, needed);
    return GPUVEC_OK;
}

/* NumPy can append further arrays. Anything else means that the shape or the type is wrong. */
static gpuvec_status check_end(input *file)
{
    char magic[GVEC_NPY_MAGIC_BYTES] = {0};
    size_t got;
    const gpuvec_status status = read_up_to(file, magic, sizeof magic, &got);

    if (status || got == 0 || memcmp(magic, GVEC_NPY_MAGIC, sizeof magic) == 0)
        return status;
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT,
                               "%s goes on after the %zu elements that its header gives",
                               file->path, file->header.length);
}

static void swap_bytes(unsigned char *elements, size_t count, size_t size)
{
    for (unsigned char *element = elements; count--; element += size)
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const unsigned char byte = element[low];

            element[low] = element[high];
            element[high] = byte;
        }
}

/* Walks a column-major file, whose first index runs fastest, and knows each row-major place. */
typedef struct odometer {
    size_t index[GVEC_NPY_MOST_DIMENSIONS];
    size_t step[GVEC_NPY_MOST_DIMENSIONS];
    size_t place;
} odometer;

/* Returns whether any element is out of its row-major place. */
static bool start_odometer(odometer *walk, const gvec_npy_header *header)
{
    size_t long_dimensions = 0;
    size_t step = 1;

    *walk = (odometer){0};
    for (size_t d = header->dimensions; d--;) {
        walk->step[d] = step;
        step *= header->shape[d];
        long_dimensions += header->shape[d] > 1;
    }
    return header->column_major && long_dimensions > 1;
}

static void scatter(odometer *walk, const gvec_npy_header *header, const unsigned char *elements,
                    size_t count, unsigned char *whole)
{
    const size_t size = gpuvec_type_size(header->type);

    for (size_t i = 0; i < count; i++) {
        memcpy(whole + walk->place * size, elements + i * size, size);
        for (size_t d = 0; d < header->dimensions; d++) {
            walk->place += walk->step[d];
            if (++walk->index[d] < header->shape[d])
                break;
            walk->place -= walk->step[d] * header->shape[d];
            walk->index[d] = 0;
        }
    }
}

/* A file that needs reordering passes through host memory whole; any other, a chunk at a time. */
static gpuvec_status read_elements(input *file, gpuvec_vector *vector)
{
    const gvec_npy_header *header = &file->header;
    const size_t size = gpuvec_type_size(header->type);
    const size_t count = header->length;
    const size_t most = count < GVEC_FILE_CHUNK_BYTES / size ? count : GVEC_FILE_CHUNK_BYTES / size;
    odometer walk;
    const bool reorder = start_odometer(&walk, header);
    const size_t bytes = (most + (reorder ? count : 0)) * size;
    void *chunk;
    gpuvec_status status = gpuvec_private_allocate(file->ctx, GPUVEC_MEMORY_HOST, bytes, &chunk);

    if (status)
        return status;

    unsigned char *whole = (unsigned char *)chunk + most * size;

    for (size_t first = 0; first < count && !status; first += most) {
        const size_t now = count - first < most ? count - first : most;

        status = read_exactly(file, chunk, now * size);
        if (!status && header->swapped)
            swap_bytes(chunk, now * gvec_part_count(header->type), gvec_storage_size(header->type));
        if (!status && reorder)
            scatter(&walk, header, chunk, now, whole);
        else if (!status)
            status = gpuvec_vector_write(vector, first, now, chunk);
    }
    if (!status && reorder)
        status = gpuvec_vector_write(vector, 0, count, whole);
    gpuvec_private_free(file->ctx, GPUVEC_MEMORY_HOST, chunk, bytes);
    return status;
}

gpuvec_status gpuvec_vector_load_npy(gpuvec_context *ctx, const char *path, gpuvec_vector **vector)
{
    gpuvec_status status = gvec_exchange_enter_new(ctx, vector);

    if (status || !path)
        return status ? status : gvec_fail_null(ctx, "path");

    input file = {.ctx = ctx,
                  .path = path,
                  .descriptor = open(path, O_RDONLY | O_CLOEXEC),
                  .reader = read_descriptor,
                  .user = &file};

    if (file.descriptor < 0)
        return cannot_read(&file);
    status = read_header(&file);
    if (!status)
        status = check_size(&file);
    if (!status)
        status = gpuvec_vector_new(ctx, file.header.type, file.header.length, vector);
    if (!status && file.header.length)
        status = read_elements(&file, *vector);
    if (!status)
        status = check_end(&file);
    close(file.descriptor);
    if (status) {
        gpuvec_vector_free(*vector);
        *vector = NULL;
    }
    return status;
}
