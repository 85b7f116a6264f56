// SPDX-License-Identifier: MIT
// Where a block of a map pass lies, and the tiles that it walks.
#pragma once

#include "common/hand-over.cuh"
#include "cursor.cuh"

namespace gvec
{

// For each multiprocessor, in a loop that is one launch. More would lengthen its barriers.
constexpr int32_t loop_blocks = 4;

struct block_place {
    gvec_geometry geometry;
    int64_t across;
    int64_t down;
};

// number counts from the piece's first block.
GVEC_STEP block_place place_block(const gvec_word *piece, gvec_code code, uint64_t number)
{
    // With few rows, blocks go down first, so that a vector which they all read stays in the cache.
    constexpr int64_t few_blocks_down = 64;
    const gvec_geometry geometry = gvec_piece_geometry(piece, code);

    if (code.flat)
        return {geometry, static_cast<int64_t>(number), 0};
    if (geometry.blocks_across == 1)
        return {geometry, 0, static_cast<int64_t>(number)};

    const uint32_t height_log2 = GVEC_LANES_LOG2 - code.width_log2;
    const int64_t blocks_down = (geometry.rows + (1 << height_log2) - 1) >> height_log2;
    const bool down_first = code.walk != GVEC_WALK_COLUMNS && blocks_down <= few_blocks_down;
    const uint64_t divisor = down_first ? blocks_down : geometry.blocks_across;
    const int64_t slow = static_cast<int64_t>(number / divisor);
    const int64_t fast = static_cast<int64_t>(number - slow * divisor);

    return {geometry, down_first ? slow : fast, down_first ? fast : slow};
}

GVEC_STEP cursor cursor_in_tile(gvec_code code, int64_t row, int64_t column, int64_t row_length)
{
    const bool down = code.walk == GVEC_WALK_COLUMNS;
    const int32_t width = 1 << code.width_log2;
    const uint32_t across = threadIdx.x & (width - 1);

    return {row + (code.width_log2 == GVEC_LANES_LOG2 ? 0 : threadIdx.x >> code.width_log2),
            column + (code.striped ? across : across * GVEC_QUAD),
            row_length,
            down ? GVEC_LANES >> code.width_log2 : 0,
            down ? 0 : GVEC_QUAD * width,
            code.striped ? width : 1,
            all_items,
            code.width_log2 > 0,
            0};
}

GVEC_STEP uint32_t items_inside(const cursor &at, const gvec_geometry &geometry)
{
    const int32_t rows = static_cast<int32_t>(gvec_min_i64(geometry.rows - at.row, GVEC_TILE));
    const int32_t columns =
        static_cast<int32_t>(gvec_min_i64(geometry.columns - at.column, GVEC_TILE));
    uint32_t present = 0;

    GVEC_EACH (i, GVEC_ITEMS)
        present |= static_cast<uint32_t>(at.rows_to(i) < rows && at.columns_to(i) < columns) << i;
    return present;
}

// Steps through a block's tiles: to the right or, for column reductions, down.
class tile_walk
{
  public:
    GVEC_STEP tile_walk(gvec_code code, const block_place &block)
        : geometry(block.geometry), down(code.walk == GVEC_WALK_COLUMNS),
          tile_rows((GVEC_LANES >> code.width_log2) * (down ? GVEC_STEPS_AT_ONCE : 1)),
          tile_columns((down ? GVEC_QUAD : GVEC_ITEMS) << code.width_log2),
          row(block.down * gvec_block_rows(&geometry)),
          column(block.across * gvec_block_columns(&geometry)),
          left(geometry.steps / GVEC_STEPS_AT_ONCE)
    {
    }

    GVEC_STEP bool goes_on() const
    {
        return left && row < geometry.rows && column < geometry.columns;
    }
    // Whether that many tiles, side by side from this one, lie wholly inside the space.
    GVEC_STEP bool fits(int32_t tiles) const
    {
        return row + tile_rows <= geometry.rows &&
               column + tiles * tile_columns <= geometry.columns;
    }
    GVEC_STEP bool has_left(int32_t tiles) const
    {
        return left >= tiles;
    }
    // As if the tile were whole.
    GVEC_STEP cursor place(gvec_code code) const
    {
        return cursor_in_tile(code, row, column, geometry.columns);
    }
    GVEC_STEP void advance()
    {
        row += down ? tile_rows : 0;
        column += down ? 0 : tile_columns;
        left--;
    }

  private:
    const gvec_geometry geometry;
    const bool down;
    const int32_t tile_rows;
    const int32_t tile_columns;
    int64_t row;
    int64_t column;
    int64_t left;
};

GVEC_STEP bool runs_epilogue(const gvec_word *words)
{
    return gpu::is_last_block(&gvec_pass_control(words)->finished_blocks);
}

GVEC_STEP void end_epilogue(const gvec_word *words)
{
    if (words[GVEC_MAP_GATE_COPY] && threadIdx.x == 0)
        gvec_write_bits(words[GVEC_MAP_GATE_COPY], 4, gvec_pass_control(words)->gate);
    if (words[GVEC_MAP_TICKET])
        gpu::deliver_ticket(reinterpret_cast<uint64_t *>(words[GVEC_MAP_SIGNAL]),
                            words[GVEC_MAP_TICKET]);
}

} // namespace gvec
