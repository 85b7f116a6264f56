/* SPDX-License-Identifier: MIT */
/* Lends a map's columns to formulas, which read them by key. */
#include "arguments.h"

/* A column goes by its name, since a swap gives the map other columns. */
typedef struct loan {
    gpusparse_map *map;
    gpuvec_type type;
    size_t width;
    char column[]; /* empty for the keys alone */
} loan;

static size_t loan_bytes(const char *column)
{
    return sizeof(loan) + strlen(column) + 1;
}

static gpuvec_status describe(void *user, const char *name, gpuvec_keyed_column *described)
{
    const loan *lent = user;
    const gsp_store *store = &lent->map->store;
    const gsp_column *column = gsp_column_named(&store->schema, lent->column);

    *described = (gpuvec_keyed_column){.map = lent->map, .keys = gsp_view_of(store)};
    if (!lent->width)
        return GPUVEC_OK;
    if (!column || column->type != lent->type || gsp_given_width(column) != lent->width)
        return gpuvec_private_fail(lent->map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "%s reads the %s column '%s' of width %zu by key, and since a "
                                   "swap its map has no such column",
                                   name, gpuvec_type_name(lent->type), lent->column, lent->width);
    described->background = column->background.bits;
    described->background_row = column->background.row;
    if (!store->block.table.base)
        return GPUVEC_OK;
    /* The capacity seldom changes, so that a formula's plan outlasts most flushes. */
    described->slots = store->block.table.capacity;
    described->values = gsp_values_in(column, store->block.table, 0);
    described->mask = gsp_stored_mask(store, column);
    return GPUVEC_OK;
}

static void end_loan(void *user)
{
    loan *lent = user;
    gpusparse_map *map = lent->map;

    gpuvec_private_free(map->ctx, GPUVEC_MEMORY_HOST, lent, loan_bytes(lent->column));
    gpusparse_map_free(map);
}

gpuvec_status gpusparse_by_key(gpusparse_map *map, const char *column, gpuvec_vector **vector)
{
    gsp_column *found = NULL;
    const char *name = column ? column : "";
    gpuvec_status status = column ? gsp_enter_with_column(map, column, &found) : gsp_enter(map);
    void *memory = NULL;

    if (vector)
        *vector = NULL;
    if (status == GPUVEC_OK)
        status = gsp_require(map, vector, "vector");
    if (status == GPUVEC_OK)
        status = gpuvec_private_allocate(map->ctx, GPUVEC_MEMORY_HOST, loan_bytes(name), &memory);
    if (status != GPUVEC_OK)
        return status;

    loan *lent = memory;

    *lent = (loan){map, found ? found->type : GPUVEC_BOOL, found ? gsp_given_width(found) : 0};
    memcpy(lent->column, name, strlen(name) + 1);
    map->loans++;
    status = gpuvec_private_keyed_vector(
        map->ctx, lent->type, &(gpuvec_keyed_source){lent->width, describe, end_loan, lent},
        vector);
    if (status != GPUVEC_OK)
        end_loan(lent);
    return status;
}
