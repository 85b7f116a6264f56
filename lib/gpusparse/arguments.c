/* SPDX-License-Identifier: MIT */
/* Checks callers' arguments, with messages that name them. */
#include "map.h"

#include <stdio.h>

gpuvec_status gsp_enter(const gpusparse_map *map)
{
    if (map)
        return gpuvec_private_enter(map->ctx);
    gpuvec_private_fail(NULL, GPUVEC_ERROR_ARGUMENT, "map is NULL");
    return GPUVEC_ERROR_ARGUMENT;
}

gpuvec_status gsp_require_empty_queue(const gpusparse_map *map, const char *action)
{
    if (!gsp_has_items(map))
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                               "map: its queue must be empty to %s; flush or discard it", action);
}

gpuvec_status gsp_require_version(const gpusparse_map *map, uint32_t version)
{
    if (version == GPUSPARSE_VIEW_VERSION)
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                               "version is %u, and this library has the views of version %d",
                               version, GPUSPARSE_VIEW_VERSION);
}

gsp_column *gsp_column_named(const gpusparse_map *map, const char *name)
{
    for (size_t c = 0; c < map->column_count; c++)
        if (strcmp(map->columns[c].name, name) == 0)
            return &map->columns[c];
    return NULL;
}

gpuvec_status gsp_find_column(const gpusparse_map *map, const char *name, const char *argument,
                              gsp_column **column)
{
    *column = name ? gsp_column_named(map, name) : NULL;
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
        status = gsp_check_vector(map, keys, "keys", map->key_type, GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = gsp_check_rows(map, gpuvec_vector_length(keys), "keys");
    return status;
}

static gpuvec_status check_count(const gpusparse_map *map, const void *values, size_t count)
{
    if (count > map->column_count)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "count is %zu, and the map has %zu columns", count,
                                   map->column_count);
    return count ? gsp_require(map, values, "values") : GPUVEC_OK;
}

gpuvec_status gsp_check_arriving(const gpusparse_map *map, gsp_use use)
{
    for (size_t c = 0; c < map->column_count; c++) {
        const gsp_column *column = &map->columns[c];

        if (!column->arriving)
            continue;
        if (use == GSP_TO_FOLD && !gsp_takes_input(column->reducer))
            return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                       "values[%zu] gives column '%s', which takes no input", c,
                                       column->name);
        if (column->mask != GSP_NO_MASK && !map->columns[column->mask].arriving)
            return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                       "values[%zu] gives column '%s' without its mask '%s'", c,
                                       column->name, map->columns[column->mask].name);
    }
    return GPUVEC_OK;
}

static gpuvec_status check_column_vector(const gpusparse_map *map, size_t c,
                                         const gpuvec_vector *values, size_t rows)
{
    const gsp_column *column = &map->columns[c];
    char name[128];
    gpuvec_status status;

    snprintf(name, sizeof name, "values[%zu] (column '%.80s')", c, column->name);
    status = gsp_check_vector(map, values, name, column->type, GPUVEC_ACCESS_READ);
    if (status != GPUVEC_OK || gpuvec_vector_length(values) == rows * column->width)
        return status;
    return gpuvec_private_fail(
        map->ctx, GPUVEC_ERROR_LENGTH, "%s has length %zu, and %zu keys at width %zu need %zu",
        name, gpuvec_vector_length(values), rows, column->width, rows * column->width);
}

gpuvec_status gsp_check_values(gpusparse_map *map, gpuvec_vector *const *values, size_t count,
                               size_t rows, gsp_use use)
{
    gpuvec_status status = check_count(map, values, count);

    for (size_t c = 0; status == GPUVEC_OK && c < map->column_count; c++) {
        const gpuvec_vector *given = c < count ? values[c] : NULL;

        map->columns[c].arriving = given ? rows : 0;
        if (given)
            status = check_column_vector(map, c, given, rows);
    }
    return status == GPUVEC_OK ? gsp_check_arriving(map, use) : status;
}

gpuvec_status gsp_check_host_values(gpusparse_map *map, const void *const *values, size_t count)
{
    const gpuvec_status status = check_count(map, values, count);

    if (status != GPUVEC_OK)
        return status;
    for (size_t c = 0; c < map->column_count; c++)
        map->columns[c].arriving = c < count && values[c];
    return gsp_check_arriving(map, GSP_TO_FOLD);
}

uint64_t gsp_host_code(const gpusparse_map *map, const void *key)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } copy = {.wide = 0};

    memcpy(&copy, key, map->key_size);
    return (map->key_size == 4 ? copy.narrow : copy.wide) ^ gpusparse_sign_bit_(map->key_type);
}

bool gsp_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes;
}
