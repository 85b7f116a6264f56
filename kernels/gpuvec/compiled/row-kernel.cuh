// SPDX-License-Identifier: MIT
// The frame of a chain along rows: see program/frames.h. A team is a warp, or for wide rows the
// block. Its lanes hold whole rows from the first load to the last store, a quad at a time in turn.
// An absent item has some harmless value, counts for nothing and stores nothing.
#pragma once

#include "gpuvec/program/arithmetic.h"
#include "gpuvec/program/frames.h"
#include "steps.cuh"

namespace gvec
{

template <int32_t LanesLog2, int32_t GroupsLog2, int32_t PerLine, int32_t Lines, bool WholeQuads>
struct row_cursor {
    static constexpr int32_t lanes_log2 = LanesLog2, lanes = 1 << LanesLog2;
    static constexpr int32_t groups_log2 = GroupsLog2;
    static constexpr int32_t per_line = PerLine, lines = Lines, count = PerLine * Lines;
    static constexpr bool whole_quads = WholeQuads;
    static constexpr bool takes_block = LanesLog2 > int32_t{gpu::warp_size_log2};
    static constexpr int32_t team_lanes = takes_block ? GVEC_LANES : gpu::warp_size;
    static constexpr int32_t rows_at_once = team_lanes / lanes;

    int64_t first_row; // of the team
    int32_t rows;      // that the team has, which may be none
    int32_t columns;

    GVEC_STEP explicit row_cursor(const gvec_word *piece)
        : first_row((int64_t{blockIdx.x} * (GVEC_LANES / team_lanes) + threadIdx.x / team_lanes) *
                    (rows_at_once * Lines)),
          rows(int32_t(
              gvec_min_i64(int64_t(piece[GVEC_PIECE_ROWS]) - first_row, rows_at_once * Lines))),
          columns(LanesLog2 ? int32_t(piece[GVEC_PIECE_COLUMNS]) : PerLine)
    {
    }

    static GVEC_STEP int32_t lane()
    {
        return threadIdx.x % lanes;
    }
    static GVEC_STEP int32_t row_in_team(int32_t line)
    {
        return line * rows_at_once + threadIdx.x % team_lanes / lanes;
    }
    GVEC_STEP bool has_line(int32_t line) const
    {
        return (line == 0 && rows_at_once == 1) || row_in_team(line) < rows;
    }
    GVEC_STEP int64_t row(int32_t line) const
    {
        return first_row + (has_line(line) ? row_in_team(line) : 0);
    }

    // From here on, i counts the items of all the lane's lines.
    static GVEC_STEP int32_t column(int32_t i)
    {
        return (i % PerLine / GVEC_QUAD * lanes + lane()) * GVEC_QUAD + i % PerLine % GVEC_QUAD;
    }
    // Only a line's last quad can pass the row's end.
    static GVEC_STEP bool may_be_absent(int32_t i)
    {
        return LanesLog2 && i % PerLine >= PerLine - GVEC_QUAD;
    }
    GVEC_STEP bool has_column(int32_t i) const
    {
        return !may_be_absent(i) || column(WholeQuads ? i - i % GVEC_QUAD : i) < columns;
    }
    // In 64 bits, the distance from the first item becomes part of the instruction.
    GVEC_STEP int64_t column_to_load(int32_t i) const
    {
        return has_column(i) ? int64_t{column(0)} + (column(i) - column(0)) : 0;
    }

    static GVEC_STEP void meet()
    {
        if (takes_block)
            __syncthreads();
        else
            gpu::sync_warp();
    }
};

// A float's least or greatest is found before it is widened, which gives the same number.
template <bool Greatest>
struct f32_extreme {
    GVEC_STEP gvec_partial identity() const
    {
        return {Greatest ? 0xff800000U : 0x7f800000U, 0};
    }
    GVEC_STEP gvec_partial combine(gvec_partial a, gvec_partial b) const
    {
        const float x = gvec_as_f32(a.value), y = gvec_as_f32(b.value);

        if constexpr (gpu::has_extremes_with_nan)
            return {gvec_word_f32(gpu::extreme_with_nan<Greatest>(x, y)), 0};
        else
            return {gvec_word_f32(Greatest ? gvec_max_f32(x, y) : gvec_min_f32(x, y)), 0};
    }
};

// Reduces each line in the order of program/geometry.h. A lane stands for several of that order's,
// which are a row's lanes apart, and keeps a sum for each. Bits is as wide as the Reducer's values.
template <class Reducer, class Bits, class Cursor>
class row_reduction
{
  public:
    GVEC_STEP row_reduction()
    {
        GVEC_EACH (i, Cursor::lines * groups)
            sums[i / groups][i % groups] = identity();
    }

    // Takes the items in order.
    GVEC_STEP void add(const Cursor &at, int32_t i, gvec_word value)
    {
        const int32_t item = i % Cursor::per_line, in_quad = item % GVEC_QUAD;
        Bits &sum = sums[i / Cursor::per_line][item / GVEC_QUAD % groups];

        terms[in_quad] = at.has_column(i) ? Bits(value) : identity();
        if (in_quad < GVEC_QUAD - 1 && item < Cursor::per_line - 1)
            return;
        GVEC_EACH (j, GVEC_QUAD)
            if (j > in_quad)
                terms[j] = identity();
        sum = join(sum, join(join(terms[0], terms[1]), join(terms[2], terms[3])));
    }

    // Each of a row's lanes gets the result. room has a place for each line of each warp.
    GVEC_STEP void fold(gvec_word *results, Bits (*room)[GVEC_LANES / gpu::warp_size])
    {
        GVEC_EACH (line, Cursor::lines)
            results[line] = fold_in_warp(sums[line]);
        if constexpr (Cursor::takes_block) {
            GVEC_EACH (line, Cursor::lines)
                if (gpu::lane() == 0)
                    room[line][gpu::warp()] = Bits(results[line]);
            __syncthreads();
            GVEC_EACH (line, Cursor::lines)
                results[line] =
                    join(join(room[line][0], room[line][1]), join(room[line][2], room[line][3]));
        }
    }

  private:
    static constexpr int32_t groups = 1 << Cursor::groups_log2;
    static constexpr int32_t lane_bits =
        Cursor::takes_block ? gpu::warp_size_log2 : Cursor::lanes_log2;
    static constexpr int32_t splits =
        lane_bits < Cursor::groups_log2 ? lane_bits : Cursor::groups_log2;

    static GVEC_STEP Bits identity()
    {
        return Bits(Reducer().identity().value);
    }
    static GVEC_STEP Bits join(Bits a, Bits b)
    {
        return Bits(Reducer().combine({a, 0}, {b, 0}).value);
    }

    // Neighbours first split their sums between them, so that each shuffle serves two.
    static GVEC_STEP Bits fold_in_warp(Bits *sum)
    {
        GVEC_EACH (bit, splits) {
            const int32_t half = groups >> (bit + 1);
            const bool upper = threadIdx.x >> bit & 1;

            GVEC_EACH (g, groups / 2) {
                if (g < half) {
                    const Bits low = sum[g], high = sum[g + half];

                    sum[g] =
                        join(upper ? high : low, gpu::shuffle_xor(upper ? low : high, 1U << bit));
                }
            }
        }
        GVEC_EACH (bit, lane_bits - splits)
            sum[0] = join(sum[0], gpu::shuffle_xor(sum[0], 1U << (splits + bit)));
        GVEC_EACH (level, Cursor::groups_log2 - splits)
            GVEC_EACH (g, groups / 2)
                if (g < groups >> (splits + level + 1))
                    sum[g] = join(sum[2 * g], sum[2 * g + 1]);
        GVEC_EACH (bit, splits)
            sum[0] = join(sum[0], gpu::shuffle_xor(sum[0], 1U << (splits - 1 - bit)));
        return sum[0];
    }

    Bits sums[Cursor::lines][groups];
    Bits terms[GVEC_QUAD];
};

} // namespace gvec
