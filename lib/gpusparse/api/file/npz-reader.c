/* SPDX-License-Identifier: MIT */
/* Checks an archive as a whole, and then reads its arrays. */
#include "config.h"

#include "npz-reader.h"

#include "format.h"
#include "gpusparse/steps/elements.h"
#include "gpuvec/private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHECKED_BYTES = 1 << 16 /* at a time */
};

gpuvec_status gsp_refuse_file(const gsp_npz *file, const char *format, ...)
{
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return gpuvec_private_fail(file->ctx, GPUVEC_ERROR_FORMAT, "%s: %s", file->path, cause);
}

static gpuvec_status cannot_read(const gsp_npz *file, gpuvec_status status, const char *cause)
{
    return gpuvec_private_fail(file->ctx, status, "cannot read %s: %s", file->path, cause);
}

static gpuvec_status report(const gsp_npz *file, const char *part, zip_error_t *error)
{
    const int code = zip_error_code_zip(error);

    if (code == ZIP_ER_MEMORY)
        return cannot_read(file, GPUVEC_ERROR_MEMORY, "out of memory");
    if (code == ZIP_ER_READ && zip_error_code_system(error) != EINVAL)
        return cannot_read(file, GPUVEC_ERROR_IO, zip_error_strerror(error));
    return gsp_refuse_file(file, "%s is damaged: %s", part, zip_error_strerror(error));
}

static gpuvec_status check_kind(const gsp_npz *file, int descriptor, uint64_t *bytes)
{
    char magic[GVEC_NPY_MAGIC_BYTES] = {0};
    struct stat facts;

    if (fstat(descriptor, &facts) != 0)
        return cannot_read(file, GPUVEC_ERROR_IO, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return cannot_read(file, GPUVEC_ERROR_IO, "it is not a regular file");
    if (pread(descriptor, magic, sizeof magic, 0) < 0)
        return cannot_read(file, GPUVEC_ERROR_IO, strerror(errno));
    *bytes = (uint64_t)facts.st_size;
    if (!*bytes)
        return gsp_refuse_file(file, "the file is empty");
    if (memcmp(magic, GVEC_NPY_MAGIC, sizeof magic) == 0)
        return gsp_refuse_file(file, "it is one .npy array, and a saved map is a .npz archive");
    if (memcmp(magic, "PK", 2) != 0)
        return gsp_refuse_file(file, "it does not start as a .npz archive does");
    return GPUVEC_OK;
}

/* It takes the stream over. */
static gpuvec_status read_directory(gsp_npz *file, FILE *stream)
{
    gpuvec_status status = GPUVEC_OK;
    zip_error_t error;

    zip_error_init(&error);

    zip_source_t *source = zip_source_filep_create(stream, 0, -1, &error);

    file->archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (file->archive)
        file->members = (size_t)zip_get_num_entries(file->archive, 0);
    else if (zip_error_code_zip(&error) == ZIP_ER_NOZIP)
        status = gsp_refuse_file(file, "it is cut short or damaged: its directory is missing");
    else
        status = report(file, "its directory", &error);
    if (!source)
        fclose(stream);
    else if (!file->archive)
        zip_source_free(source);
    zip_error_fini(&error);
    return status;
}

/* Members that overlap, or are compressed, could make a small file ask for any amount of memory. */
static gpuvec_status check_sizes(const gsp_npz *file, uint64_t room)
{
    for (size_t i = 0; i < file->members; i++) {
        zip_stat_t facts;

        if (zip_stat_index(file->archive, i, 0, &facts) != 0)
            return report(file, "its directory", zip_get_error(file->archive));
        if (facts.comp_method != ZIP_CM_STORE || facts.encryption_method != ZIP_EM_NONE)
            return gsp_refuse_file(file,
                                   "%.100s is compressed or encrypted, and must be stored as it "
                                   "is, as numpy.savez does",
                                   facts.name);
        if (facts.size != facts.comp_size || facts.size > room)
            return gsp_refuse_file(file,
                                   "%.100s claims %" PRIu64 " bytes, which the file does not hold",
                                   facts.name, (uint64_t)facts.size);
        room -= facts.size;
    }
    return GPUVEC_OK;
}

static gpuvec_status open_member(const gsp_npz *file, zip_uint64_t index, gsp_npz_array *array)
{
    zip_stat_t facts;

    *array = (gsp_npz_array){.file = file};
    if (zip_stat_index(file->archive, index, 0, &facts) != 0)
        return report(file, "its directory", zip_get_error(file->archive));
    snprintf(array->name, sizeof array->name, "%.100s", facts.name);
    array->unread = facts.size;
    array->member = zip_fopen_index(file->archive, index, 0);
    return array->member ? GPUVEC_OK : report(file, array->name, zip_get_error(file->archive));
}

gpuvec_status gsp_read_array(gsp_npz_array *array, void *data, size_t bytes)
{
    const zip_int64_t got = zip_fread(array->member, data, bytes);
    char beyond;

    array->unread -= bytes;
    /* libzip compares the checksum when a read meets the end. */
    if (got < 0 || (!array->unread && zip_fread(array->member, &beyond, 1) < 0))
        return report(array->file, array->name, zip_file_get_error(array->member));
    if ((size_t)got != bytes)
        return gsp_refuse_file(array->file, "%s is cut short", array->name);
    return GPUVEC_OK;
}

static gpuvec_status check_contents(const gsp_npz *file)
{
    void *chunk = NULL;
    gpuvec_status status =
        gpuvec_private_allocate(file->ctx, GPUVEC_MEMORY_HOST, CHECKED_BYTES, &chunk);

    for (size_t i = 0; status == GPUVEC_OK && i < file->members; i++) {
        gsp_npz_array array;

        status = open_member(file, i, &array);
        while (status == GPUVEC_OK && array.unread)
            status = gsp_read_array(&array, chunk, gsp_min(array.unread, CHECKED_BYTES));
        gsp_close_array(&array);
    }
    gpuvec_private_free(file->ctx, GPUVEC_MEMORY_HOST, chunk, CHECKED_BYTES);
    return status;
}

gpuvec_status gsp_open_npz(gpuvec_context *ctx, const char *path, gsp_npz *file)
{
    /* Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint64_t bytes = 0;

    *file = (gsp_npz){.ctx = ctx, .path = path};
    if (descriptor < 0)
        return cannot_read(file, GPUVEC_ERROR_IO, strerror(errno));

    gpuvec_status status = check_kind(file, descriptor, &bytes);
    FILE *stream = status == GPUVEC_OK ? fdopen(descriptor, "rb") : NULL;

    if (!stream) {
        close(descriptor);
        return status == GPUVEC_OK ? cannot_read(file, GPUVEC_ERROR_MEMORY, "out of memory")
                                   : status;
    }
    status = read_directory(file, stream);
    if (status == GPUVEC_OK)
        status = check_sizes(file, bytes);
    return status == GPUVEC_OK ? check_contents(file) : status;
}

void gsp_close_npz(gsp_npz *file)
{
    if (file->archive)
        zip_discard(file->archive);
    file->archive = NULL;
}

static gpuvec_status read_header_part(void *user, void *data, size_t bytes, size_t *got)
{
    gsp_npz_array *array = user;

    *got = gsp_min(bytes, array->unread);
    return *got ? gsp_read_array(array, data, *got) : GPUVEC_OK;
}

static gpuvec_status check_header(const gsp_npz_array *array)
{
    const gvec_npy_header *header = &array->header;
    const size_t size = gpuvec_type_size(header->type);

    if (header->length * size != array->unread)
        return gsp_refuse_file(array->file,
                               "%s has %" PRIu64 " bytes of elements, and its shape needs %zu",
                               array->name, array->unread, header->length * size);
    if (header->swapped && size > 1)
        return gsp_refuse_file(array->file, "%s is not in this machine's byte order", array->name);
    if (header->column_major && header->dimensions > 1)
        return gsp_refuse_file(
            array->file,
            "%s is column-major, and must be row-major, as numpy.ascontiguousarray makes it",
            array->name);
    return GPUVEC_OK;
}

gpuvec_status gsp_open_array(const gsp_npz *file, const char *member_name, gsp_npz_array *array)
{
    const zip_int64_t index = zip_name_locate(file->archive, member_name, 0);
    char label[512];
    gpuvec_status status;

    *array = (gsp_npz_array){.file = file};
    if (index < 0)
        return gsp_refuse_file(file, "it lacks %.100s, which a saved map has", member_name);
    status = open_member(file, (zip_uint64_t)index, array);
    snprintf(label, sizeof label, "%.300s: %s", file->path, array->name);
    if (status == GPUVEC_OK)
        status = gpuvec_private_read_npy_header(file->ctx, label, read_header_part, array,
                                                &array->header);
    return status == GPUVEC_OK ? check_header(array) : status;
}

void gsp_close_array(gsp_npz_array *array)
{
    if (array->member)
        zip_fclose(array->member);
    array->member = NULL;
}
