/* SPDX-License-Identifier: MIT */
/* Saves a map: lists its arrays, and gives their rows as the writer asks. */
#include "format.h"
#include "gpusparse/api/arguments.h"
#include "npz-writer.h"

static gpuvec_status from_host(const gsp_saved_array *array, size_t first, size_t count, void *host)
{
    const size_t size = gpuvec_type_size(array->type);

    memcpy(host, (const char *)array->source + first * size, count * size);
    return GPUVEC_OK;
}

static gpuvec_status from_entries(const gsp_saved_array *array, size_t first, size_t count,
                                  void *host)
{
    return gpusparse_export(array->owner, array->source, first, count, host);
}

static gpuvec_status from_background(const gsp_saved_array *array, size_t first, size_t count,
                                     void *host)
{
    const gsp_column *column = array->source;
    const size_t parts = gvec_part_count(column->type);

    for (size_t i = 0; i < count * parts; i++)
        gsp_put(host, column->size, i, gsp_host_background(column, first * parts + i));
    return GPUVEC_OK;
}

static gsp_saved_array text_array(const char *folder, const gsp_column *column, const char *text)
{
    return (gsp_saved_array){folder,    column->name, GPUVEC_U8, 1, {strlen(text), 1},
                             from_host, NULL,         text};
}

static void list_arrays(gpusparse_map *map, gsp_saved_array *arrays)
{
    static const uint32_t version = GSP_FORMAT_VERSION;
    const gsp_schema *schema = &map->store.schema;
    const size_t entries = gsp_size(&map->store);

    *arrays++ =
        (gsp_saved_array){"", GSP_VERSION_ARRAY, GPUVEC_U32, 0, {1, 1}, from_host, NULL, &version};
    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];
        const char *mask = column->mask == GSP_NO_MASK ? "" : schema->columns[column->mask].name;

        *arrays++ = (gsp_saved_array){
            .folder = GSP_VALUES_FOLDER,
            .name = column->name,
            .type = column->type,
            .dimensions = gsp_given_width(column) > 1 ? 2 : 1,
            .shape = {entries, gsp_given_width(column)},
            .get_rows = from_entries,
            .owner = map,
            .source = column->name,
        };
        *arrays++ = (gsp_saved_array){
            .folder = GSP_BACKGROUNDS_FOLDER,
            .name = column->name,
            .type = column->type,
            .dimensions = 1,
            .shape = {gsp_given_width(column), 1},
            .get_rows = from_background,
            .source = column,
        };
        *arrays++ = text_array(GSP_REDUCERS_FOLDER, column, gsp_reducer_text(column));
        *arrays++ = text_array(GSP_MASKS_FOLDER, column, mask);
    }
    /* Last, so that an archive which has lost its later members cannot pass for a narrower map. */
    *arrays = (gsp_saved_array){
        "", GSP_KEYS_ARRAY, schema->key_type, 1, {entries, 1}, from_entries, map, NULL};
}

static gpuvec_status check_columns(const gsp_schema *schema)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        if (column->type == GPUVEC_BF16)
            return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_FORMAT,
                                       "column '%.80s' is bf16, which NumPy's files lack",
                                       column->name);
        if (gsp_max(strlen(column->name), strlen(gsp_reducer_text(column))) > GSP_LONGEST_TEXT)
            return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_LIMIT,
                                       "column '%.80s' has a name or a reducer of more than %d "
                                       "bytes, which a file cannot hold",
                                       column->name, GSP_LONGEST_TEXT);
    }
    return GPUVEC_OK;
}

gpuvec_status gpusparse_map_save(gpusparse_map *map, const char *path)
{
    gpuvec_status status = gsp_enter(map);
    void *arrays = NULL;

    if (status == GPUVEC_OK)
        status = check_columns(&map->store.schema);
    if (status != GPUVEC_OK)
        return status;

    const size_t count = GSP_MAP_ARRAYS + GSP_COLUMN_ARRAYS * map->store.schema.column_count;
    const size_t bytes = count * sizeof(gsp_saved_array);

    status = gpuvec_private_allocate(map->ctx, GPUVEC_MEMORY_HOST, bytes, &arrays);
    if (status != GPUVEC_OK)
        return status;
    list_arrays(map, arrays);
    status = gsp_write_npz(map->ctx, path, arrays, count);
    gpuvec_private_free(map->ctx, GPUVEC_MEMORY_HOST, arrays, bytes);
    return status;
}
