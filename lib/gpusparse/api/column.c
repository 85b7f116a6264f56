/* SPDX-License-Identifier: MIT */
/* Defines a map's columns, with their reducers and masks. */
#include "column.h"

#include "arguments.h"
#include "gpusparse/store/change.h"

#define MOST_WIDTH (GSP_MOST_BYTES >> 16)

static gpuvec_status add_column(gpusparse_map *map, const char *name, gpuvec_type type,
                                size_t width, const char *reducer)
{
    gsp_schema *schema = &map->store.schema;
    gsp_column column;
    gpuvec_status status = gsp_require(map, reducer, "reducer");

    if (status == GPUVEC_OK)
        status = gsp_new_column(schema, name, type, width, reducer, &column);
    if (status != GPUVEC_OK)
        return status;
    status = gsp_reserve_inputs(schema, &map->flusher);
    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, map->store.block.buffer != NULL);
    if (status == GPUVEC_OK)
        status = gsp_settle(&map->store);
    if (status == GPUVEC_OK)
        status = gsp_widen_store(&map->store, &column);
    if (status != GPUVEC_OK) {
        gsp_free_column(schema, &column);
        return status;
    }
    gsp_free_inbox(schema, &map->inbox);
    gsp_append_column(schema, &column);
    return GPUVEC_OK;
}

gpuvec_status gpusparse_map_add_column(gpusparse_map *map, const char *name, gpuvec_type type,
                                       size_t width, const char *reducer)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, name, "name");
    if (status == GPUVEC_OK)
        status = gsp_require_empty_queue(map, "add a column");
    if (status != GPUVEC_OK)
        return status;
    if (!*name)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT, "name is empty");
    if (gsp_column_named(&map->store.schema, name))
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "name: the map already has a column '%s'", name);
    if (!gpuvec_type_size(type))
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "type is %d, which is not a gpuvec_type", (int)type);
    if (!width)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT, "width is 0");
    if (width > MOST_WIDTH || map->store.schema.row_bytes > MOST_WIDTH * 8)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_LIMIT,
                                   "width is %zu, at which the size of a row overflows", width);
    return add_column(map, name, type, width, reducer);
}

gpuvec_status gsp_clone_column(gpusparse_map *map, const gsp_column *column)
{
    const char *reducer = column->reducer == GSP_FOLLOW ? "last" : gsp_reducer_text(column);
    const gpuvec_status status =
        add_column(map, column->name, column->type, gsp_given_width(column), reducer);

    if (status != GPUVEC_OK)
        return status;
    if (column->background.row)
        return gpusparse_map_set_background_row(map, column->name, column->host_row);
    map->store.schema.columns[map->store.schema.column_count - 1].background = column->background;
    return GPUVEC_OK;
}

gpuvec_status gpusparse_map_set_reducer(gpusparse_map *map, const char *column, const char *reducer)
{
    gsp_column *found = NULL;
    gpuvec_status status = gsp_enter_with_column(map, column, &found);

    if (status == GPUVEC_OK)
        status = gsp_require(map, reducer, "reducer");
    return status == GPUVEC_OK ? gsp_set_reducer(&map->store.schema, found, reducer) : status;
}

/* Why mask cannot be column's, or NULL. */
static const char *mask_fault(const gpusparse_map *map, const gsp_column *column,
                              const gsp_column *mask)
{
    if (mask->type != GPUVEC_BOOL)
        return "it is not bool";
    if (gvec_type_is_complex(column->type))
        return "a complex column takes no mask";
    if (mask->width != column->width)
        return "their widths differ";
    if (mask->reducer != GSP_OR)
        return "its reducer is not \"or\"";
    if (mask->background.bits || mask->background.row)
        return "its background is not false";
    if (mask == column || mask->mask != GSP_NO_MASK || gsp_is_mask(&map->store.schema, column))
        return "a mask can have no mask of its own";
    if (column->reducer == GSP_FOLLOW || gsp_follower_of(&map->store.schema, column))
        return "at_min and at_max take no mask, on either column";
    return gsp_takes_input(column->reducer) ? NULL : "that column takes no input";
}

gpuvec_status gpusparse_map_set_mask(gpusparse_map *map, const char *column, const char *mask)
{
    gsp_column *masked = NULL, *found = NULL;
    gpuvec_status status = gsp_enter_with_column(map, column, &masked);

    if (status == GPUVEC_OK && mask)
        status = gsp_find_column(map, mask, "mask", &found);
    if (status == GPUVEC_OK)
        status = gsp_require_empty_queue(map, "set a mask");
    if (status != GPUVEC_OK)
        return status;
    if (found && mask_fault(map, masked, found))
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "mask '%s' cannot serve column '%s': %s", mask, column,
                                   mask_fault(map, masked, found));
    masked->mask = found ? (size_t)(found - map->store.schema.columns) : GSP_NO_MASK;
    return GPUVEC_OK;
}
