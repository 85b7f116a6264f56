/* SPDX-License-Identifier: MIT */
/* The sparse tests' shorthands. */
#include "maps.h"

#include <stdlib.h>

gpusparse_map *map_of(gpuvec_context *ctx, gpuvec_type key_type, const column_spec *columns,
                      size_t count)
{
    twin *t = twin_new(ctx, key_type, columns, count);
    gpusparse_map *map = t->map;

    t->map = NULL;
    twin_free(t);
    return map;
}

gpusparse_map *simple_map(gpuvec_context *ctx, const char *reducer)
{
    return map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_I32, 1, reducer)));
}

size_t size_of(const gpusparse_map *map)
{
    size_t size = SIZE_MAX;

    CHECK_INT(gpusparse_size(map, &size), GPUVEC_OK);
    return size;
}

gpuvec_vector *keys_of(gpusparse_map *map)
{
    gpuvec_vector *view;

    CHECK_INT(gpusparse_keys(map, &view), GPUVEC_OK);
    return tap_keep(view);
}

gpuvec_vector *column_of(gpusparse_map *map, const char *column)
{
    gpuvec_vector *view;

    CHECK_INT(gpusparse_column(map, column, &view), GPUVEC_OK);
    return tap_keep(view);
}

gpuvec_vector *by_key(gpusparse_map *map, const char *column)
{
    gpuvec_vector *vector;

    CHECK_INT(gpusparse_by_key(map, column, &vector), GPUVEC_OK);
    return tap_keep(vector);
}

gpuvec_vector *values_at(const gpusparse_map *map, const gpuvec_vector *keys, const char *column,
                         gpuvec_type type)
{
    gpuvec_context *ctx = gpuvec_vector_context(keys);
    gpuvec_vector *out = EMPTY(type);

    CHECK_OK(ctx, gpusparse_get(map, keys, column, out));
    return out;
}

gpuvec_vector *part_of(gpuvec_context *ctx, const gpusparse_map *map, gpusparse_part part)
{
    gpuvec_vector *out = EMPTY(GPUVEC_I64);

    CHECK_OK(ctx, gpusparse_pattern(map, part, out));
    return out;
}

gpuvec_vector *ramp(gpuvec_context *ctx, gpuvec_type type, size_t length, int64_t first,
                    int64_t step)
{
    void *host = tap_allocate(length, gpuvec_type_size(type));

    for (size_t i = 0; i < length; i++)
        cell_store(type, host, i, cell_of(type, first + (int64_t)i * step));

    gpuvec_vector *vector = tap_vector(ctx, type, length, host);

    free(host);
    return vector;
}

gpuvec_status change_map(gpuvec_context *ctx, gpusparse_map *map, map_change change)
{
    switch (change) {
    case CHANGE_FLUSH:
        INSERT(map, I64(1), I32(1));
        return gpusparse_flush(map);
    case CHANGE_INSERT_NOW:
        return gpusparse_insert_now(map, &(int64_t){1}, NULL, 0, NULL);
    case CHANGE_LOAD:
        return gpusparse_load(map, I64(1, 5, 9), NULL, 0);
    case CHANGE_REKEY:
        return gpusparse_rekey(map, I64(4, 5, 6));
    case CHANGE_TRUNCATE:
        return gpusparse_truncate(map, 2);
    case CHANGE_REMOVE_IF:
        return gpusparse_remove_if(map, BOOLS(0, 1, 0));
    case CHANGE_CLEAR:
        return gpusparse_clear(map);
    case CHANGE_TRIM:
        return gpusparse_map_trim(map);
    case CHANGE_ADD_COLUMN:
        return gpusparse_map_add_column(map, "w", GPUVEC_I8, 1, "sum");
    default:
        return gpusparse_map_reserve(map, 100000, 0);
    }
}

const size_t *boundary_sizes(void)
{
    static const size_t few[] = {1, 33, 257, 4096, 4097, 0};
    static const size_t all[] = {1,    2,    31,   32,   33,   63,   64,    65,    127,   128,
                                 129,  255,  256,  257,  1023, 1024, 1025,  2047,  2048,  2049,
                                 4095, 4096, 4097, 8191, 8192, 8193, 16384, 16385, 65537, 0};

    return tap_quick() || tap_compiles() ? few : all;
}
