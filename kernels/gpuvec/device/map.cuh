// SPDX-License-Identifier: MIT
// Walks one block of a map pass. A Piece has run(words, cursor), for each tile, and end(words,
// block).
#ifndef GVEC_DEVICE_MAP_CUH
#define GVEC_DEVICE_MAP_CUH

#ifndef __CUDACC_RTC__
#include "reduce.cuh"
#endif

namespace gvec
{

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

// With Specialised, whole tiles get a copy of the code that checks no bounds.
template <bool Specialised, class Piece>
GVEC_STEP void run_block(const gvec_word *words, gvec_code code, const block_place &block,
                         Piece &piece)
{
    constexpr uint32_t most_in_short_code = 8;
    constexpr int32_t tiles_at_once = 4;
    const gvec_geometry &geometry = block.geometry;
    const bool down = code.walk == GVEC_WALK_COLUMNS;
    const int32_t tile_rows = (GVEC_LANES >> code.width_log2) * (down ? GVEC_STEPS_AT_ONCE : 1);
    const int32_t tile_columns = (down ? GVEC_QUAD : GVEC_ITEMS) << code.width_log2;
    int64_t row = block.down * gvec_block_rows(&geometry);
    int64_t column = block.across * gvec_block_columns(&geometry);
    int64_t tiles = geometry.steps / GVEC_STEPS_AT_ONCE;

    const auto fit = [&](int32_t count) {
        return row + tile_rows <= geometry.rows &&
               column + count * tile_columns <= geometry.columns;
    };
    const auto advance = [&] {
        row += down ? tile_rows : 0;
        column += down ? 0 : tile_columns;
        tiles--;
    };

    // A short whole reduction takes several tiles a turn, to have more loads in flight.
    if (Specialised && code.walk == GVEC_WALK_WHOLE && code.count <= most_in_short_code) {
#pragma unroll 1
        while (tiles >= tiles_at_once && fit(tiles_at_once)) {
            GVEC_EACH (tile, tiles_at_once) {
                piece.run(words, cursor_in_tile(code, row, column, geometry.columns));
                advance();
            }
        }
    }
#pragma unroll 1
    for (; tiles && row < geometry.rows && column < geometry.columns; advance()) {
        cursor at = cursor_in_tile(code, row, column, geometry.columns);

        if (Specialised && fit(1)) {
            piece.run(words, at);
        } else {
            at.in_pairs = !Specialised && at.in_pairs && fit(1);
            if (!fit(1))
                at.present = items_inside(at, geometry);
            piece.run(words, at);
        }
    }
    piece.end(words, block);
}

// The epilogue's one element belongs to thread 0.
GVEC_STEP block_place epilogue_place()
{
    return {{1, 1, GVEC_STEPS_AT_ONCE, 1, GVEC_LANES_LOG2, GVEC_WALK_MAP}, 0, 0};
}

// A host that sees the ticket sees the results too.
GVEC_STEP void deliver_ticket(const gvec_word *words)
{
    if (threadIdx.x == 0 && words[GVEC_MAP_TICKET])
        asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(words[GVEC_MAP_SIGNAL]),
                     "l"(words[GVEC_MAP_TICKET])
                     : "memory");
}

} // namespace gvec

#endif
