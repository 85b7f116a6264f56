/* SPDX-License-Identifier: MIT */
/* Sets and tells a column's background: one for all its elements, or one for each. */
#include "arguments.h"

/* One element as the caller holds it, at any alignment. */
typedef union element {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} element;

static uint64_t load_element(const gsp_column *column, const void *array, size_t i)
{
    element given = {.u64 = 0};

    memcpy(&given, (const char *)array + i * column->size, column->size);
    return column->type == GPUVEC_BOOL ? given.u8 != 0 : gsp_get(&given, column->size, 0);
}

static void store_element(const gsp_column *column, void *array, size_t i, uint64_t bits)
{
    element told = {.u64 = 0};

    gsp_put(&told, column->size, 0, bits);
    memcpy((char *)array + i * column->size, &told, column->size);
}

static bool repeats(const gsp_column *column, const void *row, size_t length, size_t period)
{
    for (size_t i = period; i < length; i++)
        if (load_element(column, row, i) != load_element(column, row, i - period))
            return false;
    return true;
}

static gpuvec_status refuse_for_mask(const gpusparse_map *map, const gsp_column *column,
                                     const char *argument)
{
    if (!gsp_is_mask(&map->store.schema, column))
        return GPUVEC_OK;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                               "%s: column '%s' is a mask, and must keep the background false",
                               argument, column->name);
}

static gpuvec_status set_uniform(const gpusparse_map *map, gsp_column *column, const void *value,
                                 const char *argument)
{
    const uint64_t bits = load_element(column, value, 0);
    const gpuvec_status status = bits ? refuse_for_mask(map, column, argument) : GPUVEC_OK;

    if (status == GPUVEC_OK)
        column->background = (gsp_background){bits, NULL};
    return status;
}

static gpuvec_status set_row(const gpusparse_map *map, gsp_column *column, const void *row,
                             size_t period)
{
    void *host = NULL;
    gpuvec_status status = refuse_for_mask(map, column, "row");

    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, true);
    if (status == GPUVEC_OK && !column->backend_row)
        status = gpuvec_private_allocate(map->ctx, GPUVEC_MEMORY_DEVICE, column->row_bytes,
                                         &column->backend_row);
    if (status == GPUVEC_OK)
        status = gpuvec_private_allocate(map->ctx, GPUVEC_MEMORY_HOST, column->row_bytes, &host);
    if (status != GPUVEC_OK)
        return status;
    for (size_t i = 0; i < column->width; i++)
        store_element(column, host, i, load_element(column, row, i % period));
    status = gpuvec_private_copy(map->ctx, column->backend_row, host, column->row_bytes,
                                 GPUVEC_COPY_FROM_HOST);
    gpuvec_private_free(map->ctx, GPUVEC_MEMORY_HOST, status == GPUVEC_OK ? column->host_row : host,
                        column->row_bytes);
    if (status != GPUVEC_OK)
        return status;
    column->host_row = host;
    column->background = (gsp_background){0, column->backend_row};
    return GPUVEC_OK;
}

/* The background repeats so many elements. */
static gpuvec_status set_period(const gpusparse_map *map, gsp_column *column, const void *elements,
                                size_t period, const char *argument)
{
    return repeats(column, elements, period, 1) ? set_uniform(map, column, elements, argument)
                                                : set_row(map, column, elements, period);
}

static gpuvec_status enter_with_elements(const gpusparse_map *map, const char *name,
                                         const void *elements, const char *argument,
                                         gsp_column **column)
{
    const gpuvec_status status = gsp_enter_with_column(map, name, column);

    return status == GPUVEC_OK ? gsp_require(map, elements, argument) : status;
}

gpuvec_status gpusparse_map_set_background(gpusparse_map *map, const char *column,
                                           const void *value)
{
    gsp_column *found = NULL;
    const gpuvec_status status = enter_with_elements(map, column, value, "value", &found);

    return status == GPUVEC_OK
               ? set_period(map, found, value, gvec_part_count(found->type), "value")
               : status;
}

gpuvec_status gpusparse_map_set_background_row(gpusparse_map *map, const char *column,
                                               const void *row)
{
    gsp_column *found = NULL;
    const gpuvec_status status = enter_with_elements(map, column, row, "row", &found);

    return status == GPUVEC_OK ? set_period(map, found, row, found->width, "row") : status;
}

gpuvec_status gpusparse_map_background(const gpusparse_map *map, const char *column, void *value)
{
    gsp_column *found = NULL;
    const gpuvec_status status = enter_with_elements(map, column, value, "value", &found);

    if (status != GPUVEC_OK)
        return status;

    const size_t parts = gvec_part_count(found->type);

    if (found->background.row && !repeats(found, found->host_row, found->width, parts))
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "column '%s' has a background for each element; "
                                   "gpusparse_map_background_row gives them",
                                   column);
    for (size_t i = 0; i < parts; i++)
        store_element(found, value, i, gsp_host_background(found, i));
    return GPUVEC_OK;
}

gpuvec_status gpusparse_map_background_row(const gpusparse_map *map, const char *column, void *row)
{
    gsp_column *found = NULL;
    const gpuvec_status status = enter_with_elements(map, column, row, "row", &found);

    if (status != GPUVEC_OK)
        return status;
    for (size_t i = 0; i < found->width; i++)
        store_element(found, row, i, gsp_host_background(found, i));
    return GPUVEC_OK;
}
