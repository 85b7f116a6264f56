/* SPDX-License-Identifier: MIT */
/* libzip pulls each array through a source of ours, and pushes the archive through another. */
#include "config.h"

#include "npz-writer.h"

#include "format.h"
#include "gpusparse/steps/elements.h"
#include "gpuvec/api/exchange/npy_header.h"
#include "gpuvec/api/exchange/save.h"
#include "gpuvec/private.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <zip.h>

enum {
    FIRST_DOS_DATE = 1 << 5 | 1,
    OUTPUT_BYTES = 1 << 18 /* libzip writes a few kilobytes at a time */
};

typedef struct array_list {
    const gsp_saved_array *arrays;
    size_t count;
} array_list;

typedef struct writer {
    const gvec_output *file;
    gpuvec_status status; /* of our own calls, of which libzip learns only that one failed */
    char *chunk; /* of the array that is being read: first its header, and then some rows */
    size_t chunk_room, chunk_bytes, chunk_taken, next_row;
    char *output;
    size_t output_bytes;
    zip_uint64_t position, size;
} writer;

typedef struct member {
    writer *out;
    const gsp_saved_array *array;
} member;

static size_t row_bytes_of(const gsp_saved_array *array)
{
    return array->shape[1] * gpuvec_type_size(array->type);
}

static zip_int64_t tell_error(int code, int system_code, void *data)
{
    const int codes[] = {code, system_code};

    memcpy(data, codes, sizeof codes);
    return sizeof codes;
}

static zip_int64_t read_member(const member *from, void *data, size_t bytes)
{
    writer *out = from->out;
    const gsp_saved_array *array = from->array;

    if (out->chunk_taken == out->chunk_bytes && out->next_row < array->shape[0]) {
        const size_t rows =
            gsp_min(out->chunk_room / row_bytes_of(array), array->shape[0] - out->next_row);

        out->status = array->get_rows(array, out->next_row, rows, out->chunk);
        if (out->status != GPUVEC_OK)
            return -1;
        out->next_row += rows;
        out->chunk_bytes = rows * row_bytes_of(array);
        out->chunk_taken = 0;
        /* NumPy takes only 0 and 1 for bool. */
        for (size_t i = 0; array->type == GPUVEC_BOOL && i < out->chunk_bytes; i++)
            out->chunk[i] = (char)(out->chunk[i] != 0);
    }
    bytes = gsp_min(bytes, out->chunk_bytes - out->chunk_taken);
    memcpy(data, out->chunk + out->chunk_taken, bytes);
    out->chunk_taken += bytes;
    return (zip_int64_t)bytes;
}

static zip_int64_t member_source(void *user, void *data, zip_uint64_t bytes,
                                 zip_source_cmd_t command)
{
    const member *from = user;
    const gsp_saved_array *array = from->array;
    zip_stat_t *facts = data;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(facts);
        facts->size = GVEC_NPY_WRITTEN_BYTES + array->shape[0] * row_bytes_of(array);
        facts->valid = ZIP_STAT_SIZE;
        return sizeof *facts;
    case ZIP_SOURCE_OPEN:
        gpuvec_private_write_npy_header(array->type, array->dimensions, array->shape,
                                        from->out->chunk);
        from->out->chunk_bytes = GVEC_NPY_WRITTEN_BYTES;
        from->out->chunk_taken = from->out->next_row = 0;
        return 0;
    case ZIP_SOURCE_READ:
        return read_member(from, data, bytes);
    case ZIP_SOURCE_ERROR:
        return tell_error(ZIP_ER_READ, EIO, data);
    default:
        return 0;
    }
}

static bool drain(writer *out)
{
    if (out->status == GPUVEC_OK)
        out->status = gpuvec_private_write(out->file, out->output, out->output_bytes);
    out->output_bytes = 0;
    return out->status == GPUVEC_OK;
}

static zip_int64_t write_output(writer *out, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const size_t now = gsp_min(bytes - done, OUTPUT_BYTES - out->output_bytes);

        memcpy(out->output + out->output_bytes, data + done, now);
        out->output_bytes += now;
        done += now;
        if (out->output_bytes == OUTPUT_BYTES && !drain(out))
            return -1;
    }
    out->position += bytes;
    out->size = gsp_max(out->size, out->position);
    return (zip_int64_t)bytes;
}

static zip_int64_t seek_output(writer *out, void *arguments, zip_uint64_t bytes)
{
    const zip_int64_t position =
        zip_source_seek_compute_offset(out->position, out->size, arguments, bytes, NULL);

    if (position < 0 || !drain(out) || lseek(out->file->descriptor, position, SEEK_SET) < 0)
        return -1;
    out->position = (zip_uint64_t)position;
    return 0;
}

/* To libzip, an archive that does not exist yet. */
static zip_int64_t archive_source(void *user, void *data, zip_uint64_t bytes,
                                  zip_source_cmd_t command)
{
    writer *out = user;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        return -1;
    case ZIP_SOURCE_ERROR:
        return out->size ? tell_error(ZIP_ER_WRITE, errno, data)
                         : tell_error(ZIP_ER_READ, ENOENT, data);
    case ZIP_SOURCE_WRITE:
        return write_output(out, data, bytes);
    case ZIP_SOURCE_SEEK_WRITE:
        return seek_output(out, data, bytes);
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)out->position;
    case ZIP_SOURCE_COMMIT_WRITE:
        return drain(out) ? 0 : -1;
    default:
        return 0;
    }
}

static gpuvec_status report(const writer *out, zip_error_t *error)
{
    if (out->status != GPUVEC_OK)
        return out->status;
    return gpuvec_private_fail(out->file->ctx,
                               zip_error_code_zip(error) == ZIP_ER_MEMORY ? GPUVEC_ERROR_MEMORY
                                                                          : GPUVEC_ERROR_IO,
                               "cannot write %s: %s", out->file->path, zip_error_strerror(error));
}

static bool add_member(zip_t *archive, member *added)
{
    zip_source_t *source = zip_source_function(archive, member_source, added);
    char name[GSP_ARRAY_NAME_BYTES];
    zip_int64_t index;

    snprintf(name, sizeof name, "%s%s" GSP_ARRAY_SUFFIX, added->array->folder, added->array->name);
    index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static gpuvec_status write_members(writer *out, const array_list *list, member *members)
{
    zip_error_t error;
    gpuvec_status status = GPUVEC_OK;
    bool added = true;

    zip_error_init(&error);

    zip_source_t *source = zip_source_function_create(archive_source, out, &error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_CREATE, &error) : NULL;

    for (size_t i = 0; archive && added && i < list->count; i++) {
        members[i] = (member){out, &list->arrays[i]};
        added = add_member(archive, &members[i]);
    }
    if (!archive) {
        status = report(out, &error);
        zip_source_free(source);
    } else if (!added || zip_close(archive) != 0) {
        status = report(out, zip_get_error(archive));
        zip_discard(archive);
    }
    zip_error_fini(&error);
    return status == GPUVEC_OK ? out->status : status;
}

static gpuvec_status write_archive(const gvec_output *file, const void *user)
{
    const array_list *list = user;
    writer out = {.file = file, .chunk_room = GSP_CHUNK_BYTES};
    void *memory = NULL;

    for (size_t i = 0; i < list->count; i++)
        if (list->arrays[i].shape[0])
            out.chunk_room = gsp_max(out.chunk_room, row_bytes_of(&list->arrays[i]));

    const size_t member_bytes = list->count * sizeof(member);
    const size_t bytes = member_bytes + OUTPUT_BYTES + out.chunk_room;
    gpuvec_status status = gpuvec_private_allocate(file->ctx, GPUVEC_MEMORY_HOST, bytes, &memory);

    if (status != GPUVEC_OK)
        return status;
    out.output = (char *)memory + member_bytes;
    out.chunk = out.output + OUTPUT_BYTES;
    status = write_members(&out, list, memory);
    gpuvec_private_free(file->ctx, GPUVEC_MEMORY_HOST, memory, bytes);
    return status;
}

gpuvec_status gsp_write_npz(gpuvec_context *ctx, const char *path, const gsp_saved_array *arrays,
                            size_t count)
{
    return gpuvec_private_replace_file(ctx, path, write_archive, &(array_list){arrays, count});
}
