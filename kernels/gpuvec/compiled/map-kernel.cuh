// SPDX-License-Identifier: MIT
// The frame of a generated map pass.
//
// A Piece has the constants code, walk, width_log2, flat, strides, is_lone, unrolled and
// tiles_at_once. All of a block's threads call its begin(words) and end(words, block), and between
// them run(words, cursor) for their items. A Map has by_item, has_epilogue and if so that Piece,
// and run(words, number), which runs the pieces of one block. It says whether that
// shares_memory among threads, and whether it has_tables, which it can then clear and flush, and
// then also its first_piece, and whether it has_only_bins(words).
//
// NVRTC copies a piece's code once for each function that lies around it, before it simplifies any
// of it. So run_piece is one long function, and most kernels call it themselves, with no Map.
#pragma once

#include "gpuvec/device/map.cuh"
#include "steps.cuh"

namespace gvec
{

// The items from first up to end.
template <class Piece>
GVEC_STEP void run_each_item(const gvec_word *words, const tile_walk &walk,
                             const gvec_geometry &geometry, Piece &piece, int32_t first = 0,
                             int32_t end = GVEC_ITEMS)
{
    gvec_code code = gvec_decode_code(Piece::code);

    // Without a reduction lanes may take any elements, and neighbours should take neighbours.
    code.striped = Piece::walk == GVEC_WALK_MAP;

    const cursor at = walk.place(code);

#pragma unroll 1
    for (int32_t i = first; i < end; i++) {
        item_cursor item = item_of(at, i);
        const bool inside = item.row < geometry.rows && item.column < geometry.columns;

        if (Piece::walk != GVEC_WALK_MAP)
            item.present = inside;
        else if (!inside)
            return;
        piece.run(words, item);
    }
}

// Each thread fetches its share of the block's next tile.
GVEC_STEP int32_t columns_to_next_tile(const cursor &at)
{
    return gridDim.x * GVEC_TILE + threadIdx.x * GVEC_ITEMS - uint32_t(at.column) % GVEC_TILE;
}

// A following piece reads only what was written for its own line.
template <class Piece>
GVEC_STEP void await_earlier_piece()
{
    if (Piece::walk == GVEC_WALK_ROWS && Piece::width_log2 <= gpu::warp_size_log2)
        gpu::sync_warp();
    else
        __syncthreads();
}

// At is the piece's first word, and Leader that of the piece whose blocks it runs in. By item,
// each thread takes only that one.
template <class Piece, uint32_t At, uint32_t Leader, bool ByItem>
GVEC_STEP void run_piece(const gvec_word *words, uint32_t number, int32_t item)
{
    constexpr bool prefetches = Piece::strides && Piece::flat && Piece::walk == GVEC_WALK_MAP;
    // One row has one ragged tile. A matrix may have no others, so its threads still try packets.
    using ragged_cursor = tile_cursor<Piece::flat ? presence::each : presence::unknown, prefetches>;
    using whole_cursor = tile_cursor<presence::all, prefetches>;
    const gvec_code code = gvec_decode_code(Piece::code);
    const gvec_word first =
        Leader == GVEC_MAP_PIECES ? 0 : words[Leader - GVEC_PIECE_WORDS + GVEC_PIECE_END_BLOCK];
    const block_place block = Piece::flat ? block_place{gvec_piece_geometry(words + At, code),
                                                        number - uint32_t(first), 0}
                                          : place_block(words + At, code, number - uint32_t(first));
    tile_walk walk(code, block);
    Piece piece;

    if constexpr (At != Leader)
        await_earlier_piece<Piece>();
    piece.begin(words);
    if constexpr (Piece::tiles_at_once > 1) {
#pragma unroll 1
        while (walk.has_left(Piece::tiles_at_once) && walk.fits(Piece::tiles_at_once)) {
            GVEC_EACH (tile, Piece::tiles_at_once) {
                piece.run(words, whole_cursor{walk.place(code)});
                walk.advance();
            }
        }
    }
    if constexpr (ByItem) {
        run_each_item(words, walk, block.geometry, piece, item, item + 1);
    } else {
#pragma unroll 1
        for (; walk.goes_on(); walk.advance()) {
            cursor at = walk.place(code);

            if constexpr (prefetches)
                at.ahead = columns_to_next_tile(at);
            if constexpr (Piece::unrolled != unrolling::none && !Piece::is_lone) {
                if (walk.fits(1)) {
                    piece.run(words, whole_cursor{at});
                    continue;
                }
            }
            if constexpr (Piece::unrolled == unrolling::all_tiles) {
                at.present = items_inside(at, block.geometry);
                at.in_pairs = false;
                if constexpr (Piece::width_log2 == 0 && Piece::walk != GVEC_WALK_COLUMNS) {
                    if (block.geometry.columns <= GVEC_QUAD) {
                        piece.run(words, quad_cursor{at});
                        continue;
                    }
                }
                piece.run(words, ragged_cursor{at});
            } else {
                run_each_item(words, walk, block.geometry, piece);
            }
        }
    }
    piece.end(words, block);
}

// A lone piece over a vector has a tile in each block, and none of those that are whole needs the
// general walk. Gives the first of this thread block's that is left.
template <class Piece, class Cursor>
GVEC_STEP uint32_t stride_over_whole_tiles(const gvec_word *words)
{
    const int64_t columns = int64_t(words[GVEC_MAP_PIECES + GVEC_PIECE_COLUMNS]);
    const uint32_t whole = uint32_t(columns / GVEC_TILE);
    uint32_t tile = blockIdx.x;
    Piece piece;

#pragma unroll 1
    for (; tile < whole; tile += gridDim.x) {
        cursor at =
            cursor_in_tile(gvec_decode_code(Piece::code), 0, int64_t(tile) * GVEC_TILE, columns);

        at.ahead = columns_to_next_tile(at);
        __builtin_assume(at.ahead > 0);
        piece.run(words, Cursor{{at}});
    }
    return tile;
}

// For a launch with fewer blocks than the pass has.
template <class Map>
GVEC_STEP void stride_over_blocks(const gvec_word *words)
{
    const uint32_t blocks = uint32_t(words[GVEC_MAP_BLOCKS]) * (Map::by_item ? GVEC_ITEMS : 1);
    uint32_t first = blockIdx.x;

    if constexpr (Map::has_tables) {
        if (blockIdx.x >= blocks)
            return;
        Map::clear_tables(words);
        __syncthreads();
        using piece = typename Map::first_piece;

        if constexpr (piece::is_lone)
            first = Map::has_only_bins(words)
                        ? stride_over_whole_tiles<piece, binning_cursor>(words)
                        : stride_over_whole_tiles<piece, tile_cursor<presence::all>>(words);
    }
#pragma unroll 1
    for (uint32_t block = first; block < blocks; block += gridDim.x) {
        if (Map::shares_memory && block != blockIdx.x)
            __syncthreads();
        Map::run(words, block);
    }
    if constexpr (Map::has_tables) {
        __syncthreads();
        Map::flush_tables(words);
    }
}

// Its one element belongs to thread 0.
template <class Piece>
GVEC_STEP void run_epilogue(const gvec_word *words)
{
    Piece piece;

    piece.begin(words);
    if (threadIdx.x == 0)
        piece.run(words, item_cursor{{0, 0, 1, 0, 0, 0, 1, false, 0}, 0});
}

} // namespace gvec
