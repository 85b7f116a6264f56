/* SPDX-License-Identifier: MIT */
/* Opens a saved map. All is checked before the entries get their memory. */
#include "config.h"

#include "format.h"
#include "gpusparse/api/arguments.h"
#include "npz-reader.h"

#include <inttypes.h>
#include <stdio.h>

#define KEYS_MEMBER GSP_KEYS_ARRAY GSP_ARRAY_SUFFIX

typedef struct opening {
    gsp_npz file;
    gpusparse_map *map;
    size_t entries;
    uint64_t chunk[GSP_CHUNK_BYTES / sizeof(uint64_t)];
    char member_name[GSP_ARRAY_NAME_BYTES], text[GSP_LONGEST_TEXT + 1];
} opening;

/* What is wrong as an argument is wrong with the file. */
static gpuvec_status blame_file(const opening *job, const char *what, gpuvec_status status)
{
    if (status != GPUVEC_ERROR_ARGUMENT && status != GPUVEC_ERROR_FORMULA &&
        status != GPUVEC_ERROR_LIMIT)
        return status;
    return gsp_refuse_file(&job->file, "%.100s: %s", what, gpuvec_context_error(job->file.ctx));
}

static gpuvec_status check_version(opening *job)
{
    gsp_npz_array array;
    gpuvec_status status = gsp_open_array(&job->file, GSP_VERSION_ARRAY GSP_ARRAY_SUFFIX, &array);

    if (status == GPUVEC_OK &&
        (array.header.length != 1 || gvec_type_is_float(gvec_storage_of_part(array.header.type))))
        status = gsp_refuse_file(&job->file, "%s must be one integer", array.name);
    job->chunk[0] = 0;
    if (status == GPUVEC_OK)
        status = gsp_read_array(&array, job->chunk, array.unread);
    gsp_close_array(&array);
    if (status != GPUVEC_OK)
        return status;

    const uint64_t version = gsp_get(job->chunk, (uint32_t)gpuvec_type_size(array.header.type), 0);

    if (version == GSP_FORMAT_VERSION)
        return GPUVEC_OK;
    return gsp_refuse_file(&job->file,
                           "it is of format version %" PRIu64 ", and this library reads version %d",
                           version, GSP_FORMAT_VERSION);
}

static gpuvec_status check_ascent(opening *job, gsp_npz_array *keys)
{
    const gsp_schema *schema = &job->map->store.schema;
    const size_t most = sizeof job->chunk / schema->key_size;
    uint64_t previous = 0;

    for (size_t first = 0; first < job->entries; first += most) {
        const size_t count = gsp_min(most, job->entries - first);
        const gpuvec_status status = gsp_read_array(keys, job->chunk, count * schema->key_size);

        if (status != GPUVEC_OK)
            return status;
        for (size_t i = 0; i < count; i++) {
            const uint64_t code = gpusparse_code_at_(job->chunk, schema->key_type, i);

            if (first + i && code <= previous)
                return gsp_refuse_file(
                    &job->file,
                    "keys must strictly ascend, but keys[%zu] is not above the one before it",
                    first + i);
            previous = code;
        }
    }
    return GPUVEC_OK;
}

static gpuvec_status start_map(opening *job)
{
    gsp_npz_array keys;
    gpuvec_status status = gsp_open_array(&job->file, KEYS_MEMBER, &keys);

    if (status == GPUVEC_OK && keys.header.dimensions != 1)
        status = gsp_refuse_file(&job->file, "%s must have one dimension", keys.name);
    if (status == GPUVEC_OK)
        status = blame_file(job, keys.name,
                            gpusparse_map_new(job->file.ctx, keys.header.type, &job->map));
    job->entries = keys.header.length;
    if (status == GPUVEC_OK)
        status = check_ascent(job, &keys);
    gsp_close_array(&keys);
    return status;
}

/* ---- Each column, known by the number of the member that has its values ---- */

typedef gpuvec_status column_fn(opening *job, size_t member, size_t c);

static gpuvec_status for_each_column(opening *job, column_fn *run)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t member = 0, c = 0; status == GPUVEC_OK && member < job->file.members; member++) {
        const char *name = zip_get_name(job->file.archive, member, 0);

        if (name && strncmp(name, GSP_VALUES_FOLDER, strlen(GSP_VALUES_FOLDER)) == 0)
            status = run(job, member, c++);
    }
    return status;
}

/* Opens the column's array in that folder. */
static gpuvec_status open_part(opening *job, size_t member, const char *folder,
                               gsp_npz_array *array)
{
    snprintf(job->member_name, sizeof job->member_name, "%s%s", folder,
             zip_get_name(job->file.archive, member, 0) + strlen(GSP_VALUES_FOLDER));
    return gsp_open_array(&job->file, job->member_name, array);
}

/* From the member's own bytes, which libzip would translate if they are not UTF-8. */
static gpuvec_status read_name(opening *job, size_t member)
{
    const char *name =
        zip_get_name(job->file.archive, member, ZIP_FL_ENC_RAW) + strlen(GSP_VALUES_FOLDER);
    const size_t length = strlen(name) - gsp_min(strlen(name), strlen(GSP_ARRAY_SUFFIX));

    if (length > GSP_LONGEST_TEXT || strcmp(name + length, GSP_ARRAY_SUFFIX) != 0)
        return gsp_refuse_file(
            &job->file,
            GSP_VALUES_FOLDER
            "%.100s has a name that is too long, or does not end in " GSP_ARRAY_SUFFIX,
            name);
    snprintf(job->text, sizeof job->text, "%.*s", (int)length, name);
    return GPUVEC_OK;
}

static gpuvec_status read_text(opening *job, size_t member, const char *folder)
{
    gsp_npz_array array;
    gpuvec_status status = open_part(job, member, folder, &array);
    const size_t length = array.header.length;

    if (status == GPUVEC_OK && (array.header.type != GPUVEC_U8 || length > GSP_LONGEST_TEXT))
        status = gsp_refuse_file(&job->file, "%s must be a text of at most %d uint8", array.name,
                                 GSP_LONGEST_TEXT);
    if (status == GPUVEC_OK)
        status = gsp_read_array(&array, job->text, length);
    if (status == GPUVEC_OK && memchr(job->text, '\0', length))
        status = gsp_refuse_file(&job->file, "%s holds a NUL", array.name);
    if (status == GPUVEC_OK)
        job->text[length] = '\0';
    gsp_close_array(&array);
    return status;
}

static gpuvec_status add_column(opening *job, size_t member, size_t c)
{
    gsp_npz_array values;
    const gvec_npy_header *header = &values.header;
    gpuvec_status status = read_name(job, member);

    (void)c;
    if (status != GPUVEC_OK)
        return status;
    status = open_part(job, member, GSP_VALUES_FOLDER, &values);
    gsp_close_array(&values);
    if (status != GPUVEC_OK)
        return status;
    if (header->dimensions < 1 || header->dimensions > 2 || header->shape[0] != job->entries)
        return gsp_refuse_file(&job->file,
                               "%s must have one or two dimensions, and a row for each of %zu keys",
                               values.name, job->entries);
    /* The real reducer may name a column that comes later. */
    status = gpusparse_map_add_column(job->map, job->text, header->type,
                                      header->dimensions == 2 ? header->shape[1] : 1, "last");
    return blame_file(job, values.name, status);
}

static gpuvec_status set_background(opening *job, size_t member, const gsp_column *column)
{
    gsp_npz_array array;
    void *row = NULL;
    gpuvec_status status = open_part(job, member, GSP_BACKGROUNDS_FOLDER, &array);

    /* So the file's size bounds the width, even with no entry. */
    if (status == GPUVEC_OK &&
        (array.header.type != column->type || array.header.length != gsp_given_width(column)))
        status =
            gsp_refuse_file(&job->file, "%s must have %zu elements of %s, as a row of values has",
                            array.name, gsp_given_width(column), gpuvec_type_name(column->type));
    if (status == GPUVEC_OK)
        status =
            gpuvec_private_allocate(job->file.ctx, GPUVEC_MEMORY_HOST, column->row_bytes, &row);
    if (status == GPUVEC_OK)
        status = gsp_read_array(&array, row, column->row_bytes);
    if (status == GPUVEC_OK)
        status = gpusparse_map_set_background_row(job->map, column->name, row);
    gpuvec_private_free(job->file.ctx, GPUVEC_MEMORY_HOST, row, column->row_bytes);
    gsp_close_array(&array);
    return status;
}

static gpuvec_status set_reducer(opening *job, size_t member, const gsp_column *column,
                                 bool follows)
{
    gpuvec_status status = read_text(job, member, GSP_REDUCERS_FOLDER);

    if (status == GPUVEC_OK && (gsp_reducer_named(job->text) == GSP_FOLLOW) == follows)
        status = blame_file(job, job->member_name,
                            gpusparse_map_set_reducer(job->map, column->name, job->text));
    return status;
}

static gpuvec_status set_own_rules(opening *job, size_t member, size_t c)
{
    const gsp_column *column = &job->map->store.schema.columns[c];
    const gpuvec_status status = set_reducer(job, member, column, false);

    return status == GPUVEC_OK ? set_background(job, member, column) : status;
}

/* A leader and a mask must have their own rules first. */
static gpuvec_status set_leader_and_mask(opening *job, size_t member, size_t c)
{
    const gsp_column *column = &job->map->store.schema.columns[c];
    gpuvec_status status = set_reducer(job, member, column, true);

    if (status == GPUVEC_OK)
        status = read_text(job, member, GSP_MASKS_FOLDER);
    if (status != GPUVEC_OK || !job->text[0])
        return status;
    return blame_file(job, job->member_name,
                      gpusparse_map_set_mask(job->map, column->name, job->text));
}

/* Sends an array that was just opened, with that status, to back-end memory, and closes it. */
static gpuvec_status load_array(opening *job, gsp_npz_array *array, gpuvec_status status, char *to,
                                size_t bytes)
{
    if (status == GPUVEC_OK && array->unread != bytes)
        status = gsp_refuse_file(&job->file, "%s changed while it was read", array->name);
    for (size_t done = 0; status == GPUVEC_OK && done < bytes; done += sizeof job->chunk) {
        const size_t now = gsp_min(sizeof job->chunk, bytes - done);

        status = gsp_read_array(array, job->chunk, now);
        if (status == GPUVEC_OK)
            status = gpuvec_private_copy(job->file.ctx, to + done, job->chunk, now,
                                         GPUVEC_COPY_FROM_HOST);
    }
    gsp_close_array(array);
    return status;
}

static gpuvec_status load_column(opening *job, size_t member, size_t c)
{
    const gsp_store *store = &job->map->store;
    const gsp_column *column = &store->schema.columns[c];
    gsp_npz_array values;
    const gpuvec_status status = open_part(job, member, GSP_VALUES_FOLDER, &values);

    return load_array(job, &values, status, gsp_values_in(column, store->block.table, 0),
                      job->entries * column->row_bytes);
}

/* ---- The map ---- */

static gpuvec_status load_entries(opening *job)
{
    gsp_store *store = &job->map->store;
    gsp_npz_array keys;
    gpuvec_status status = gsp_prepare_block(store, &store->block, job->entries);

    if (status != GPUVEC_OK)
        return status;
    status = gsp_open_array(&job->file, KEYS_MEMBER, &keys);
    status = load_array(job, &keys, status, store->block.table.base,
                        job->entries * store->schema.key_size);
    if (status == GPUVEC_OK)
        status = for_each_column(job, load_column);
    return status == GPUVEC_OK ? gsp_set_head(store, job->entries) : status;
}

/* An array that no column claims may be one of a column whose values have lost their name. */
static gpuvec_status check_member_count(const opening *job)
{
    const size_t columns = job->map->store.schema.column_count;
    const size_t needed = GSP_MAP_ARRAYS + GSP_COLUMN_ARRAYS * columns;

    if (job->file.members == needed)
        return GPUVEC_OK;
    return gsp_refuse_file(&job->file, "it has %zu arrays, and a map of %zu columns has %zu",
                           job->file.members, columns, needed);
}

static gpuvec_status read_map(opening *job)
{
    gpuvec_status status = check_version(job);

    if (status == GPUVEC_OK)
        status = start_map(job);
    if (status == GPUVEC_OK)
        status = for_each_column(job, add_column);
    if (status == GPUVEC_OK)
        status = for_each_column(job, set_own_rules);
    if (status == GPUVEC_OK)
        status = for_each_column(job, set_leader_and_mask);
    if (status == GPUVEC_OK)
        status = check_member_count(job);
    return status == GPUVEC_OK && job->entries ? load_entries(job) : status;
}

gpuvec_status gpusparse_map_open(gpuvec_context *ctx, const char *path, gpusparse_map **map)
{
    gpuvec_status status = gpuvec_private_enter(ctx);
    void *memory = NULL;

    if (map)
        *map = NULL;
    if (status != GPUVEC_OK)
        return status;
    if (!path || !map)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "%s is NULL", path ? "map" : "path");
    status = gpuvec_private_refuse_capture(ctx, "wait");
    if (status == GPUVEC_OK)
        status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, sizeof(opening), &memory);
    if (status != GPUVEC_OK)
        return status;

    opening *job = memory;

    job->map = NULL;
    status = gsp_open_npz(ctx, path, &job->file);
    if (status == GPUVEC_OK)
        status = read_map(job);
    gsp_close_npz(&job->file);
    if (status == GPUVEC_OK)
        *map = job->map;
    else
        gpusparse_map_free(job->map);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, job, sizeof *job);
    return status;
}
