/* SPDX-License-Identifier: MIT */
/* Checks callers' arguments, with messages that name them. */
#include "arguments.h"

#include <stdio.h>

gpuvec_status gsp_enter(const gpusparse_map *map)
{
    if (map)
        return gpuvec_private_enter(map->ctx);
    gpuvec_private_fail(NULL, GPUVEC_ERROR_ARGUMENT, "map is NULL");
    return GPUVEC_ERROR_ARGUMENT;
}

gpuvec_status gsp_check_wait(const gpusparse_map *map, bool will_wait)
{
    return will_wait ? gpuvec_private_refuse_capture(map->ctx, "wait") : GPUVEC_OK;
}

gpuvec_status gsp_require_empty_queue(const gpusparse_map *map, const char *action)
{
    if (!gsp_has_items(&map->inbox))
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                               "map: its queue must be empty to %s; flush or discard it", action);
}

gpuvec_status gsp_require_version(const gpusparse_map *map, uint32_t version)
{
    if (version >= 1 && version <= GPUSPARSE_VIEW_VERSION)
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                               "version is %u, and this library has the views of versions 1 to %d",
                               version, GPUSPARSE_VIEW_VERSION);
}

gpuvec_status gsp_find_column(const gpusparse_map *map, const char *name, const char *argument,
                              gsp_column **column)
{
    *column = name ? gsp_column_named(&map->store.schema, name) : NULL;
    if (*column)
        return GPUVEC_OK;
    if (!name)
        return gsp_require(map, name, argument);
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT, "%s: the map has no column '%s'",
                               argument, name);
}

gpuvec_status gsp_check_vector(const gpusparse_map *map, const gpuvec_vector *vector,
                               const char *name, gpuvec_type type, gpuvec_access access)
{
    const gpuvec_status status = gpuvec_private_check(map->ctx, vector, name, access);

    if (status != GPUVEC_OK || gpuvec_vector_type(vector) == type)
        return status;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT, "%s is %s, and must be %s", name,
                               gpuvec_type_name(gpuvec_vector_type(vector)),
                               gpuvec_type_name(type));
}

gpuvec_status gsp_enter_with_column(const gpusparse_map *map, const char *name, gsp_column **column)
{
    const gpuvec_status status = gsp_enter(map);

    return status == GPUVEC_OK ? gsp_find_column(map, name, "column", column) : status;
}

gpuvec_status gsp_enter_with_keys(const gpusparse_map *map, const gpuvec_vector *keys)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status =
            gsp_check_vector(map, keys, "keys", map->store.schema.key_type, GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = gsp_check_rows(&map->store.schema, gpuvec_vector_length(keys), "keys");
    return status;
}

static gpuvec_status check_count(const gpusparse_map *map, const void *values, size_t count)
{
    if (count > map->store.schema.column_count)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "count is %zu, and the map has %zu columns", count,
                                   map->store.schema.column_count);
    return count ? gsp_require(map, values, "values") : GPUVEC_OK;
}

/* An array of values by column: vectors, or else rows on the host. */
typedef struct given_values {
    gpuvec_vector *const *vectors;
    const void *const *rows;
    size_t count;
} given_values;

static bool gives(given_values given, size_t column)
{
    return column < given.count &&
           (given.vectors ? given.vectors[column] != NULL : given.rows[column] != NULL);
}

static gpuvec_status check_given_columns(const gpusparse_map *map, given_values given, gsp_use use)
{
    for (size_t c = 0; c < given.count; c++) {
        const gsp_column *column = &map->store.schema.columns[c];

        if (!gives(given, c))
            continue;
        if (use == GSP_TO_FOLD && !gsp_takes_input(column->reducer))
            return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                       "values[%zu] gives column '%s', which takes no input", c,
                                       column->name);
        if (column->mask != GSP_NO_MASK && !gives(given, column->mask))
            return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                       "values[%zu] gives column '%s' without its mask '%s'", c,
                                       column->name, map->store.schema.columns[column->mask].name);
    }
    return GPUVEC_OK;
}

static gpuvec_status check_column_vector(const gpusparse_map *map, size_t c,
                                         const gpuvec_vector *values, size_t rows)
{
    const gsp_column *column = &map->store.schema.columns[c];
    char name[128];
    gpuvec_status status;

    snprintf(name, sizeof name, "values[%zu] (column '%.80s')", c, column->name);
    status = gsp_check_vector(map, values, name, column->type, GPUVEC_ACCESS_READ);
    if (status != GPUVEC_OK)
        return status;

    const size_t length = gpuvec_vector_length(values), width = gsp_given_width(column);

    if (length == rows * width || length == width || length == 1)
        return GPUVEC_OK;
    return gpuvec_private_fail(
        map->ctx, GPUVEC_ERROR_LENGTH,
        "%s has length %zu, and %zu keys at width %zu need %zu, or one row or element for all",
        name, length, rows, width, rows * width);
}

gpuvec_status gsp_check_values(const gpusparse_map *map, gpuvec_vector *const *values, size_t count,
                               size_t rows, gsp_use use)
{
    gpuvec_status status = check_count(map, values, count);

    for (size_t c = 0; status == GPUVEC_OK && c < count; c++)
        if (values[c])
            status = check_column_vector(map, c, values[c], rows);
    if (status != GPUVEC_OK || !rows)
        return status;
    return check_given_columns(map, (given_values){.vectors = values, .count = count}, use);
}

gpuvec_status gsp_check_host_values(const gpusparse_map *map, const void *const *values,
                                    size_t count)
{
    const gpuvec_status status = check_count(map, values, count);

    if (status != GPUVEC_OK)
        return status;
    return check_given_columns(map, (given_values){.rows = values, .count = count}, GSP_TO_FOLD);
}
