/* SPDX-License-Identifier: MIT */
/*
 * How a rows x columns space is cut into blocks and lanes. This fixes the order of every reduction,
 * so all executors follow it, and it depends on the shape alone.
 *
 * A quad is four neighbouring columns of one row. A block's 128 lanes form a grid that is
 * 2^width_log2 quads wide. The grid takes `steps` steps, to the right or, for column reductions,
 * down. Missing elements count as the identity.
 *
 * - A lane starts at the identity. At each step it does acc = acc + ((e0 + e1) + (e2 + e3)), or for
 *   columns, acc[j] = acc[j] + e[j].
 * - Lanes that feed one result then fold by neighbours: lane[i] += lane[i + d], d = 1, 2, 4, ...
 * - For a whole reduction, block j's result goes to lane j % 128 of one more block, which folds the
 *   same way. For rows or columns, the blocks' results form a matrix that is reduced in turn.
 */
#ifndef GVEC_PROGRAM_GEOMETRY_H
#define GVEC_PROGRAM_GEOMETRY_H

#ifndef __CUDACC_RTC__
#include "scalar.h"
#endif

enum {
    GVEC_LANES_LOG2 = 7,
    GVEC_LANES = 1 << GVEC_LANES_LOG2,
    GVEC_QUAD = 4,
    GVEC_STEPS_AT_ONCE = 2,
    GVEC_ITEMS = GVEC_QUAD * GVEC_STEPS_AT_ONCE, /* what one instruction does in one lane */
    GVEC_TILE = GVEC_LANES * GVEC_ITEMS
};

/*
 * A scan has five levels: groups of 8 items, then three of 32 groups of the level below, and then
 * all. Within a group, each subgroup's values are combined with the last value of the one before
 * it. So a running sum of numbers that are not negative never falls.
 */
enum {
    GVEC_SCAN_FAN = 32,
    GVEC_SCAN_ROW = GVEC_ITEMS * GVEC_SCAN_FAN,
    GVEC_SCAN_TILE = GVEC_SCAN_ROW * GVEC_SCAN_FAN,
    GVEC_SCAN_GROUP = GVEC_SCAN_TILE * GVEC_SCAN_FAN
};

typedef enum gvec_walk {
    GVEC_WALK_MAP,
    GVEC_WALK_WHOLE,
    GVEC_WALK_ROWS,
    GVEC_WALK_COLUMNS
} gvec_walk;

typedef struct gvec_geometry {
    int64_t rows;
    int64_t columns;
    int64_t steps;         /* a multiple of GVEC_STEPS_AT_ONCE */
    int64_t blocks_across; /* blocks are numbered across, then down */
    uint32_t width_log2;
    uint32_t walk;
} gvec_geometry;

GVEC_INLINE int64_t gvec_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

GVEC_INLINE int64_t gvec_block_rows(const gvec_geometry *geometry)
{
    return (geometry->walk == GVEC_WALK_COLUMNS ? geometry->steps : 1) *
           (GVEC_LANES >> geometry->width_log2);
}

GVEC_INLINE int64_t gvec_block_columns(const gvec_geometry *geometry)
{
    return (geometry->walk == GVEC_WALK_COLUMNS ? 1 : geometry->steps) *
           (GVEC_QUAD << geometry->width_log2);
}

#ifndef __CUDACC__
GVEC_INLINE int64_t gvec_blocks_down(const gvec_geometry *geometry)
{
    return gvec_divide_up(geometry->rows, gvec_block_rows(geometry));
}

GVEC_INLINE int64_t gvec_blocks(const gvec_geometry *geometry)
{
    return geometry->blocks_across * gvec_blocks_down(geometry);
}

/* Enough blocks to fill a GPU, and few enough that folding their results costs nothing. */
GVEC_INLINE int64_t gvec_tiles_per_block(int64_t tiles, gvec_walk walk)
{
    const int64_t most_blocks = walk == GVEC_WALK_COLUMNS ? 1024 : 8192;
    int64_t each = 1;

    /* A column's partial result costs as much as a row, so short columns stay in one block. */
    if (walk == GVEC_WALK_COLUMNS || walk == GVEC_WALK_ROWS)
        each = 8;
    while (walk != GVEC_WALK_MAP &&
           (each * most_blocks < tiles || (each < 8 && each * 512 < tiles)))
        each *= 2;
    return each;
}

/* The space is not empty. */
GVEC_INLINE gvec_geometry gvec_geometry_of(int64_t rows, int64_t columns, gvec_walk walk)
{
    const bool down = walk == GVEC_WALK_COLUMNS;
    const int64_t lanes_across = gvec_divide_up(columns, down ? GVEC_QUAD : GVEC_ITEMS);
    gvec_geometry geometry = {rows, columns, GVEC_STEPS_AT_ONCE, 0, 0, walk};

    /* As wide as the rows are, and wider if there are too few rows for the other lanes. */
    while (geometry.width_log2 < GVEC_LANES_LOG2 &&
           (1 << geometry.width_log2 < lanes_across ||
            GVEC_LANES >> (geometry.width_log2 + 1) >= rows))
        geometry.width_log2++;

    const int64_t across = gvec_divide_up(columns, gvec_block_columns(&geometry));
    const int64_t tiles = gvec_tiles_per_block(across * gvec_blocks_down(&geometry), walk);
    /* A row in one block can be used again from the chip. There must be enough to fill a GPU. */
    const bool keeps_rows_whole = walk == GVEC_WALK_ROWS && across <= 16 && rows >= 1024;

    geometry.steps *= keeps_rows_whole && tiles < across ? 16 : tiles;
    geometry.blocks_across = gvec_divide_up(columns, gvec_block_columns(&geometry));
    return geometry;
}
#endif

#endif
