/* SPDX-License-Identifier: MIT */
/*
 * A map's memory, for the caller's own kernels and loops. Valid as C11, C++ and CUDA; gpusparse.cuh
 * builds on it. All pointers are to device memory in a GPU context and host memory in a CPU one.
 *
 * These layouts are compiled into the caller's program, so each getter takes GPUSPARSE_VIEW_VERSION
 * and refuses a version that it does not know.
 */
#ifndef GPUSPARSE_VIEW_H
#define GPUSPARSE_VIEW_H

#include <gpusparse-search.h>
#include <gpusparse.h>

#define GPUSPARSE_VIEW_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading and updating entries ---- */

typedef struct gpusparse_column_view {
    void *values;        /* width elements for each slot */
    uint8_t *mask;       /* NULL, or as many bytes, 0 where the element does not exist */
    uint64_t background; /* one element, in the first bytes; or see has_row */
    uint64_t width;
    uint32_t type; /* a gpuvec_type */
    union {
        uint32_t has_row;  /* if not 0, background is the address of width elements */
        uint32_t reserved; /* its name in version 1, which has no such columns */
    };
} gpusparse_column_view;

/*
 * Neither waits nor moves entries. Use the views on the context's stream, and get them anew after
 * any call that outdates gpusparse_keys' vectors, or that hands out sorted keys, columns or
 * positions for the first time since a flush.
 */
GPUVEC_API gpuvec_status gpusparse_map_view(const gpusparse_map *map, uint32_t version,
                                            gpusparse_view *view);
GPUVEC_API gpuvec_status gpusparse_map_column_view(gpusparse_map *map, const char *column,
                                                   uint32_t version, gpusparse_column_view *view);

/* ---- Pools: a batch that the caller's code writes ---- */

typedef enum gpusparse_action {
    GPUSPARSE_UNUSED = 0,
    GPUSPARSE_INSERT = 1,
    GPUSPARSE_REMOVE = 2
} gpusparse_action;

/* An item is a slot's key, its action and, for an insert, its values. Items are in slot order. */
typedef struct gpusparse_pool {
    void *keys;
    uint8_t *actions; /* a gpusparse_action for each slot, all unused at first */
    uint64_t *needed; /* slots asked for, 0 at first; code that stays in range may ignore it */
    uint64_t capacity;
    uint32_t key_type; /* a gpuvec_type */
    uint32_t reserved;
} gpusparse_pool;

/*
 * Queues a batch of capacity slots, which any number of kernels on the context's stream then fill.
 * The map's next insert, remove, pool or flush closes it, which waits. If it has overflowed, that
 * call gives GPUVEC_ERROR_LENGTH and the size needed, until gpusparse_discard or gpusparse_clear.
 * While a pool is open, reserve and trim leave the queue's room as it is.
 */
GPUVEC_API gpuvec_status gpusparse_open_pool(gpusparse_map *map, size_t capacity, uint32_t version,
                                             gpusparse_pool *pool);
/* The open pool's buffer for a column: width elements for each slot, which every insert must write.
 * Columns that are not asked for are left out. */
GPUVEC_API gpuvec_status gpusparse_pool_column(gpusparse_map *map, const char *column,
                                               void **values);

#ifdef __cplusplus
}
#endif

#endif
