// SPDX-License-Identifier: MIT
// A scan in one pass, in the order of program/geometry.h. A lane scans its own items. Every level
// above that is a chain through 32 totals, from the first, so timing cannot change a bit. A tile
// reads the totals of the earlier tiles in its group, and looks back over the groups.
#pragma once

#include "long-tile.cuh"

namespace gvec
{

static_assert(GVEC_SCAN_FAN == gpu::warp_size, "a chain has a link in each lane");

// A word that one block leaves for others. Each half says by itself that it is there.
struct alignas(16) posted_word {
    uint64_t halves[2];

    GVEC_STEP void post(gvec_word word) volatile
    {
        halves[0] = is_there | uint32_t(word);
        halves[1] = is_there | word >> 32;
    }
    GVEC_STEP bool take(gvec_word &word) const volatile
    {
        const uint64_t low = halves[0], high = halves[1];

        word = uint32_t(low) | high << 32;
        return (low & high & is_there) != 0;
    }

  private:
    static constexpr uint64_t is_there = 1ULL << 32;
};

struct group_state {
    posted_word own;     // the group's total
    posted_word running; // its last value
};

GVEC_INLINE uint64_t scan_workspace_bytes(int64_t tiles)
{
    return states_offset + tiles * sizeof(posted_word) +
           tiles / GVEC_SCAN_FAN * sizeof(group_state);
}

struct scan_storage {
    // By chunk and lane: a total, and then the last value of the lane before.
    gvec_word of_lanes[GVEC_SCAN_FAN][GVEC_SCAN_FAN + 1];
    gvec_word of_chunks[GVEC_SCAN_FAN]; // the last value of the chunk before
    gvec_word of_tile, in_group, of_groups;
    chunk_memory results[fold_warps];
};

template <class Fold>
class tile_scanner
{
  public:
    GVEC_STEP tile_scanner(const Fold &its_fold, const tile_layout &its_layout, int64_t its_tile,
                           scan_storage &its_shared)
        : fold(its_fold), words(its_fold.words), shared(its_shared), tiles(its_layout.tiles),
          tile(its_tile), in_group(static_cast<uint32_t>(its_tile % GVEC_SCAN_FAN)),
          first_reach(is_periodic() ? its_tile * GVEC_SCAN_TILE % period() : 0)
    {
    }

    GVEC_STEP void run() const
    {
        long_tile held(fold, tile, 1);
        gpu::lane_mask continuing = 0;

        GVEC_EACH (chunk, chunks_in_warp) {
            const lanes running = scanned(chunk, held.values[chunk]);
            const gpu::lane_mask through = lanes_gone_through(chunk);

            shared.of_lanes[number_of(chunk)][gpu::lane()] = running.item[GVEC_ITEMS - 1];
            continuing = gpu::lane() == uint32_t(chunk) ? through : continuing;
            if (!is_held_narrow)
                held.values[chunk] = running;
        }
        gpu::sync_warp();
        if (gpu::lane() < chunks_in_warp)
            scan_lanes(shared.of_lanes[number_of(gpu::lane())], continuing);
        __syncthreads();
        if (gpu::uniform_warp() == 0)
            scan_chunks_and_tiles();
        if (gpu::uniform_warp() == 1 && tile >= GVEC_SCAN_FAN)
            look_back_over_groups();
        __syncthreads();
        if (threadIdx.x == 0 && in_group == GVEC_SCAN_FAN - 1)
            groups()[tile / GVEC_SCAN_FAN].running.post(
                joined(tile >= GVEC_SCAN_FAN && goes_through(tile / GVEC_SCAN_FAN, GVEC_SCAN_GROUP),
                       shared.of_groups, shared.of_tile));
        GVEC_EACH (chunk, chunks_in_warp)
            write_chunk(chunk, is_held_narrow ? scanned(chunk, anew(held.values[chunk]))
                                              : held.values[chunk]);
    }

  private:
    static constexpr uint32_t nanoseconds_between_looks = 40;
    static constexpr bool is_held_narrow = Fold::origin != GVEC_ORIGIN_WORD;
    static constexpr int32_t far = 1 << 30;

    GVEC_STEP bool is_periodic() const
    {
        return fold.form().segments == GVEC_SEGMENTS_BY_PERIOD;
    }
    GVEC_STEP int64_t period() const
    {
        return static_cast<int64_t>(words[GVEC_FOLD_PERIOD]);
    }
    static GVEC_STEP int32_t number_of(int32_t chunk)
    {
        return gpu::warp() * chunks_in_warp + chunk;
    }
    GVEC_STEP volatile posted_word *tile_totals() const
    {
        return &memory_at<volatile posted_word>(words[GVEC_PASS_WORKSPACE] + states_offset);
    }
    GVEC_STEP volatile group_state *groups() const
    {
        return reinterpret_cast<volatile group_state *>(tile_totals() + tiles);
    }
    GVEC_STEP gvec_word joined(bool joins, gvec_word before, gvec_word value) const
    {
        return joins ? fold.combine(before, value) : value;
    }

    // How many items of its row come before that one of the tile.
    GVEC_STEP int64_t exact_reach_of(int32_t item) const
    {
        const int64_t reach = first_reach + item;

        if (period() < GVEC_SCAN_TILE)
            return uint32_t(reach) % uint32_t(period());
        return reach < period() ? reach : reach - period();
    }
    // The same, or far if that is less.
    GVEC_STEP int32_t reach_of(int32_t item) const
    {
        return is_periodic() ? static_cast<int32_t>(gvec_min_i64(exact_reach_of(item), far)) : far;
    }
    // Whether a row comes into that tile or group, and goes all through it.
    GVEC_STEP bool goes_through(int64_t number, int32_t length) const
    {
        return !is_periodic() || ((number + 1) * length - 1) % period() >= length;
    }
    // How many of a lane's items, from that one, lie in that one's row.
    GVEC_STEP int32_t in_row_of(int32_t item) const
    {
        return is_periodic()
                   ? static_cast<int32_t>(gvec_min_i64(period() - exact_reach_of(item), GVEC_ITEMS))
                   : GVEC_ITEMS;
    }

    static GVEC_STEP int32_t first_item_of(int32_t chunk)
    {
        return number_of(chunk) * chunk_items + gpu::lane() * GVEC_ITEMS;
    }

    // The compiler would otherwise keep the wide results of the first time that they were scanned.
    static GVEC_STEP lanes anew(lanes held)
    {
        GVEC_EACH (i, GVEC_ITEMS)
            held.item[i] = uint32_t(gpu::kept_in_loop(gvec_as_i32(held.item[i])));
        return held;
    }

    GVEC_STEP lanes scanned(int32_t chunk, lanes values) const
    {
        int32_t next_start = in_row_of(first_item_of(chunk));

        GVEC_EACH (i, GVEC_ITEMS)
            values.item[i] = gvec_from_origin(Fold::origin, values.item[i]);
        GVEC_EACH (i, GVEC_ITEMS - 1) {
            const bool starts = is_periodic() && i + 1 == next_start;

            values.item[i + 1] = joined(!starts, values.item[i], values.item[i + 1]);
            next_start += starts ? static_cast<int32_t>(gvec_min_i64(period(), GVEC_ITEMS)) : 0;
        }
        return values;
    }

    // The lanes that a row goes all through.
    GVEC_STEP gpu::lane_mask lanes_gone_through(int32_t chunk) const
    {
        return is_periodic()
                   ? gpu::lanes_where(reach_of(first_item_of(chunk) + GVEC_ITEMS - 1) >= GVEC_ITEMS)
                   : gpu::all_lanes;
    }

    // One thread moves the running values up a place, so that the chunk's total ends up last.
    GVEC_STEP void scan_lanes(gvec_word *totals, gpu::lane_mask continuing) const
    {
        gvec_word running = totals[0];

#pragma unroll 8
        for (uint32_t lane = 1; lane < GVEC_SCAN_FAN; lane++) {
            const gvec_word total = totals[lane];

            totals[lane] = running;
            running = joined(!is_periodic() || continuing >> lane & 1, running, total);
        }
        totals[GVEC_SCAN_FAN] = running;
    }

    // Each lane gets the running value of the lanes' totals, from first up to its own or last.
    GVEC_STEP gvec_word chain(gvec_word total, bool continues, uint32_t first, uint32_t last) const
    {
        const gpu::lane_mask continuing =
            is_periodic() ? gpu::lanes_where(continues) : gpu::all_lanes;
        gvec_word running = gpu::shuffle(total, first);

#pragma unroll 4
        for (uint32_t lane = first + 1; lane <= last; lane++) {
            const gvec_word next = gpu::shuffle(total, lane);

            if (lane <= gpu::lane())
                running = joined(!is_periodic() || continuing >> lane & 1, running, next);
        }
        return running;
    }

    GVEC_STEP void scan_chunks_and_tiles() const
    {
        constexpr uint32_t last = GVEC_SCAN_FAN - 1;
        const uint32_t lane = gpu::lane();
        const gvec_word running =
            chain(shared.of_lanes[lane][GVEC_SCAN_FAN],
                  reach_of((lane + 1) * chunk_items - 1) >= chunk_items, 0, last);
        const int64_t other = tile - in_group + lane;
        gvec_word total = gpu::shuffle(running, last);

        if (lane == 0 && in_group < last)
            tile_totals()[tile].post(total);
        if (lane < last)
            shared.of_chunks[lane + 1] = running;
        for (bool waits = lane < in_group;
             gpu::any_lane(waits = waits && !tile_totals()[other].take(total));)
            gpu::back_off(nanoseconds_between_looks);
        total = chain(total, goes_through(other, GVEC_SCAN_TILE), 0, in_group);
        if (lane + 1 == in_group)
            shared.in_group = total;
        if (lane == in_group && lane == last) {
            groups()[tile / GVEC_SCAN_FAN].own.post(total);
            shared.of_tile = total;
        }
    }

    // It chains on from the nearest group whose last value is known.
    GVEC_STEP void look_back_over_groups() const
    {
        const int64_t other = tile / GVEC_SCAN_FAN - GVEC_SCAN_FAN + gpu::lane();
        gvec_word value = 0, running = 0;
        bool has_own = false, has_running = false;
        gpu::lane_mask known;

        for (;; gpu::back_off(nanoseconds_between_looks)) {
            if (other >= 0 && !has_running) {
                has_running = groups()[other].running.take(running);
                has_own = groups()[other].own.take(value);
            }
            known = gpu::lanes_where(has_running);
            if (known && gpu::lanes_where(!has_own && !has_running) >> gpu::last_of(known) == 0)
                break;
        }
        value =
            chain(has_running ? running : value, other >= 0 && goes_through(other, GVEC_SCAN_GROUP),
                  gpu::last_of(known), GVEC_SCAN_FAN - 1);
        if (gpu::lane() == GVEC_SCAN_FAN - 1)
            shared.of_groups = value;
    }

    // The result of the item before the chunk, in a scan with one row.
    GVEC_STEP gvec_word value_before(int32_t number) const
    {
        if (number == 0 && in_group == 0)
            return tile ? shared.of_groups : words[GVEC_FOLD_EMPTY];
        return joined(tile >= GVEC_SCAN_FAN, shared.of_groups,
                      number ? joined(in_group, shared.in_group, shared.of_chunks[number])
                             : shared.in_group);
    }

    GVEC_STEP gvec_word converted(gvec_word value) const
    {
        const gvec_word bits = fold.convert_value(value, 0);

        return fold.form().value_size == 8 ? bits : uint32_t(bits);
    }

    // Results pass through shared memory, so that neighbouring lanes store neighbours.
    GVEC_STEP void write_chunk(int32_t chunk, const lanes &values) const
    {
        const int32_t number = number_of(chunk), lane = static_cast<int32_t>(gpu::lane());
        const int32_t item = first_item_of(chunk);
        const int32_t reach = reach_of(item), in_row = in_row_of(item);
        const bool joins[] = {
            lane && reach > 0, number && reach > lane * GVEC_ITEMS, in_group && reach > item,
            tile >= GVEC_SCAN_FAN && reach > int32_t(in_group) * GVEC_SCAN_TILE + item};
        const gvec_word before[] = {shared.of_lanes[number][lane], shared.of_chunks[number],
                                    shared.in_group, shared.of_groups};
        const int32_t moved = fold.form().exclusive;
        chunk_memory &results = shared.results[gpu::warp()];

        gpu::sync_warp();
        GVEC_EACH (i, GVEC_ITEMS) {
            gvec_word value = values.item[i];

            GVEC_EACH (level, 4)
                value = joined(joins[level] && i < in_row, before[level], value);
            if (moved && i == GVEC_ITEMS - 1 && lane == GVEC_SCAN_FAN - 1)
                value = value_before(number);
            results[lane * GVEC_ITEMS + i] = converted(value);
        }
        gpu::sync_warp();

        const int64_t first = tile * GVEC_SCAN_TILE + number * chunk_items + lane;
        const int32_t left = static_cast<int32_t>(
            gvec_min_i64(static_cast<int64_t>(words[GVEC_FOLD_ITEMS]) - first, chunk_items));
        const gvec_word step = words[GVEC_FOLD_VALUES + 1] * fold.form().value_size;
        gvec_word address = words[GVEC_FOLD_VALUES] + first * step;

        GVEC_EACH (i, GVEC_ITEMS) {
            const int32_t at = i * GVEC_SCAN_FAN + lane - moved;

            if (i * GVEC_SCAN_FAN < left)
                gvec_write_bits(address, fold.form().value_size,
                                results[i ? at : at & (chunk_items - 1)]);
            address += GVEC_SCAN_FAN * step;
        }
    }

    const Fold &fold;
    const gvec_word *const words;
    scan_storage &shared;
    const int64_t tiles, tile;
    const uint32_t in_group;
    const int64_t first_reach;
};

template <class Fold>
GVEC_STEP void run_scan(const Fold &fold, const tile_layout &layout, fold_phase)
{
    __shared__ scan_storage shared;

#pragma unroll 1
    for (int64_t tile = -1; (tile = next_long_tile(fold, layout, tile)) >= 0;)
        tile_scanner<Fold>(fold, layout, tile, shared).run();
}

} // namespace gvec
