/* SPDX-License-Identifier: MIT */
/* Shorthands for tests that spell out a map's input and its answers. Each checks its status, and
 * the vectors that they give are freed when the case ends. The macros use the variable ctx. */
#ifndef SPARSE_MAPS_H
#define SPARSE_MAPS_H

#include "twin.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BOOLS(...) VECTOR_OF(ctx, GPUVEC_BOOL, uint8_t, __VA_ARGS__)
#define I32(...) VECTOR_OF(ctx, GPUVEC_I32, int32_t, __VA_ARGS__)
#define I64(...) VECTOR_OF(ctx, GPUVEC_I64, int64_t, __VA_ARGS__)
#define F32(...) VECTOR_OF(ctx, GPUVEC_F32, float, __VA_ARGS__)
#define F64(...) VECTOR_OF(ctx, GPUVEC_F64, double, __VA_ARGS__)
#define EMPTY(type) tap_vector(ctx, type, 0, NULL)

/* An array and its length, as two arguments. */
#define LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define VALUES(...) LIST(gpuvec_vector *, __VA_ARGS__)
#define COLUMNS(...) LIST(column_spec, __VA_ARGS__)
#define COLUMN(name, type, width, reducer)                                                         \
    {                                                                                              \
        name, type, width, reducer, 0, NULL                                                        \
    }

#define INSERT(map, keys, ...) CHECK_OK(ctx, gpusparse_insert(map, keys, VALUES(__VA_ARGS__)))
#define REMOVE(map, keys) CHECK_OK(ctx, gpusparse_remove(map, keys))
#define FLUSH(map) CHECK_OK(ctx, gpusparse_flush(map))

/* The caller frees it. */
gpusparse_map *map_of(gpuvec_context *ctx, gpuvec_type key_type, const column_spec *columns,
                      size_t count);
/* i64 keys, and one i32 column, "v". */
gpusparse_map *simple_map(gpuvec_context *ctx, const char *reducer);

size_t size_of(const gpusparse_map *map);
gpuvec_vector *keys_of(gpusparse_map *map);
gpuvec_vector *column_of(gpusparse_map *map, const char *column);
gpuvec_vector *by_key(gpusparse_map *map, const char *column);
gpuvec_vector *values_at(const gpusparse_map *map, const gpuvec_vector *keys, const char *column,
                         gpuvec_type type);
/* A part other than the keys. */
gpuvec_vector *part_of(gpuvec_context *ctx, const gpusparse_map *map, gpusparse_part part);
/* first, first + step, ... */
gpuvec_vector *ramp(gpuvec_context *ctx, gpuvec_type type, size_t length, int64_t first,
                    int64_t step);

/* Each outdates a map's views, and those up to CHANGE_TRIM its pattern too. */
typedef enum map_change {
    CHANGE_FLUSH,
    CHANGE_INSERT_NOW,
    CHANGE_LOAD,
    CHANGE_REKEY,
    CHANGE_TRUNCATE,
    CHANGE_REMOVE_IF,
    CHANGE_CLEAR,
    CHANGE_TRIM,
    CHANGE_ADD_COLUMN,
    CHANGE_RESERVE,
    CHANGES
} map_change;

/* For a map like simple_map's, with three entries. */
gpuvec_status change_map(gpuvec_context *ctx, gpusparse_map *map, map_change change);

/* Sizes on both sides of the powers of two and the tiles at which a flush changes its ways. The
 * list ends with 0, and is shorter under a slow checker. */
const size_t *boundary_sizes(void);

#ifdef __cplusplus
}
#endif

#endif
