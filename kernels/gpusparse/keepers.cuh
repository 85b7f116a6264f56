// SPDX-License-Identifier: MIT
// The three ways in which a block keeps a group's totals; see gsp_keeper. Each has run, which folds
// the group and returns whether its keys had room, and result, which then gives one total.
#pragma once

#include "group-work.cuh"

namespace gsp
{

// The totals lie by warp, and then by number. A lane has several rows in flight, and the order of
// those after them.
template <fold_kind kind>
class strand_warps
{
    static constexpr uint32_t rows = kind == fold_kind::any ? 1 : 4, turn = rows * warp_size;

    struct loaded_rows {
        uint2 keys[rows];
        typename folder<kind>::Bits values[rows];
        uint32_t next_order[rows];
    };

  public:
    static constexpr uint32_t most_threads = GSP_GROUP_WARPS * warp_size;

    __device__ static bool run(const group_work &work)
    {
        const uint32_t length = gsp_strand_items(work.group, GSP_GROUP_WARPS);
        const uint32_t first = warp() * length + lane();
        const uint32_t stop = min((warp() + 1) * length, work.group.count);
        uint64_t *const totals = held_in_register(work.totals + warp() * work.room);
        loaded_rows next;

#pragma unroll
        for (uint32_t row = 0; row < rows; row++)
            next.next_order[row] = work.order_at(first + row * warp_size);
        load(work, first, next);
#pragma unroll 1
        for (uint32_t done = 0; done < length; done += turn) {
            const loaded_rows own = next;
            uint32_t numbers[rows];

            load(work, first + done + turn, next);
            if (!work.number_keys(own.keys, numbers))
                return false;

            row_place places[rows];

#pragma unroll
            for (uint32_t row = 0; row < rows; row++)
                places[row] =
                    place_in_row(numbers[row], first + done + row * warp_size < stop, work.room);
            fold_rows<kind, false>(work.job, places, own.values, totals);
        }
        return true;
    }

    __device__ static uint64_t result(const group_work &work, uint32_t number, uint32_t)
    {
        uint64_t total = work.totals[number];

#pragma unroll
        for (uint32_t strand = 1; strand < GSP_GROUP_WARPS; strand++)
            total = folder<kind>::reduce(work.job, total, work.totals[strand * work.room + number]);
        return total;
    }

  private:
    __device__ static void load(const group_work &work, uint32_t offset, loaded_rows &loaded)
    {
#pragma unroll
        for (uint32_t row = 0; row < rows; row++, offset += warp_size) {
            const uint32_t item = work.item_at(offset, loaded.next_order[row]);

            loaded.keys[row] = work.key_at(offset);
            loaded.values[row] = work.element_of<kind>(item);
            loaded.next_order[row] = work.order_at(offset + turn);
        }
    }
};

// The totals lie by number, and then by thread, so no lane meets another's. A team's lanes share
// out the keys of a turn's items, and each reads its own element of them all.
template <fold_kind kind, uint32_t team>
class strand_teams
{
    static constexpr uint32_t turn = GSP_TEAM_ITEMS, rows = turn / team;

    struct loaded_items {
        uint2 keys[rows];
        typename folder<kind>::Bits values[turn];
        uint32_t next_order[rows];
    };

  public:
    static constexpr uint32_t most_threads = GSP_GROUP_WARPS * warp_size;

    __device__ static bool run(const group_work &work)
    {
        const uint32_t length = gsp_strand_items(work.group, most_threads / team);
        const uint32_t first = threadIdx.x / team * length;
        loaded_items next;

#pragma unroll
        for (uint32_t row = 0; row < rows; row++)
            next.next_order[row] = work.order_at(first + row * team + lane() % team);
        load(work, first, next);
#pragma unroll 1
        for (uint32_t done = 0; done < length; done += turn) {
            const loaded_items own = next;
            uint32_t numbers[rows];

            load(work, first + done + turn, next);
            if (!work.number_keys(own.keys, numbers))
                return false;
#pragma unroll
            for (uint32_t k = 0; k < turn; k++) {
                uint64_t &total = work.totals[of_item(numbers, k) * most_threads + threadIdx.x];

                if (first + done + k < work.group.count)
                    total = folder<kind>::reduce(work.job, total,
                                                 folder<kind>::term_of(work.job, own.values[k]));
            }
        }
        return true;
    }

    __device__ static uint64_t result(const group_work &work, uint32_t number, uint32_t element)
    {
        const uint64_t *own = work.totals + number * most_threads + element;
        uint64_t total = own[0];

#pragma unroll(kind == fold_kind::any ? 1 : 4)
        for (uint32_t thread = team; thread < most_threads; thread += team)
            total = folder<kind>::reduce(work.job, total, own[thread]);
        return total;
    }

  private:
    __device__ static uint32_t of_item(const uint32_t (&shared_out)[rows], uint32_t k)
    {
        return shuffle(shared_out[k / team], lane() / team * team + k % team);
    }

    __device__ static void load(const group_work &work, uint32_t offset, loaded_items &loaded)
    {
        uint32_t items[rows];

        offset += lane() % team;
#pragma unroll
        for (uint32_t row = 0; row < rows; row++, offset += team) {
            items[row] = work.item_at(offset, loaded.next_order[row]);
            loaded.keys[row] = work.key_at(offset);
            loaded.next_order[row] = work.order_at(offset + turn);
        }
#pragma unroll
        for (uint32_t k = 0; k < turn; k++)
            loaded.values[k] = work.element_of<kind, team>(of_item(items, k));
    }
};

// The totals lie by warp, and then by number. In each turn, every warp numbers one row and stages
// its values, which its teams read. Then each warp folds its own element of all those rows.
template <fold_kind kind, uint32_t team>
class element_warps
{
    using Bits = typename folder<kind>::Bits;
    static constexpr uint32_t teams = warp_size / team;

    struct loaded_row {
        uint2 key;
        Bits values[team];
        uint32_t next_order;
    };

  public:
    static constexpr uint32_t most_threads = team * warp_size;

    static_assert(most_threads <= group_table::most_in_turn, "the table cannot fill");

    __device__ static bool run(const group_work &work)
    {
        const uint32_t turn = blockDim.x;
        // An odd distance between items puts a row's in different banks.
        const uint32_t pitch = work.width | 1;
        auto *const places = reinterpret_cast<row_place *>(work.totals + work.width * work.room);
        auto *const staged = reinterpret_cast<Bits *>(places + turn);
        uint64_t *const totals = held_in_register(work.totals + warp() * work.room);
        loaded_row row = load(work, threadIdx.x, work.order_at(threadIdx.x));

#pragma unroll 1
        for (uint32_t done = 0; done < work.group.count; done += turn) {
            const uint64_t key = joined(row.key) ^ work.job.first_key;
            const uint32_t found = work.table.find(key);

            __syncthreads();
            if (lane() % team < work.width)
                stage(row, staged + (warp() * warp_size + lane() / team) * pitch + lane() % team,
                      pitch);
            row = load(work, done + turn + threadIdx.x, row.next_order);
            places[threadIdx.x] = with_all_steps(place_in_row(
                work.table.complete(key, found), done + threadIdx.x < work.group.count, work.room));
            __syncthreads();
            if (work.table.has_overflowed())
                return false;

            fold_element(work, places + lane(), staged + lane() * pitch + warp(), totals);
        }
        return true;
    }

    __device__ static uint64_t result(const group_work &work, uint32_t number, uint32_t element)
    {
        return work.totals[element * work.room + number];
    }

  private:
    __device__ static loaded_row load(const group_work &work, uint32_t offset, uint32_t order)
    {
        const uint32_t item = work.item_at(offset, order);
        loaded_row row;

        row.key = work.key_at(offset);
        row.next_order = work.order_at(offset + blockDim.x);
#pragma unroll
        for (uint32_t k = 0; k < team; k++)
            row.values[k] = work.element_of<kind, team>(shuffle(item, k * teams + lane() / team));
        return row;
    }

    // Folds as many rows at once as it can, of those from the first on.
    template <uint32_t rows = kind == fold_kind::any ? 1 : 4>
    __device__ static void fold_element(const group_work &work, const row_place *own_places,
                                        const Bits *own_values, uint64_t *totals,
                                        uint32_t first = 0)
    {
#pragma unroll 1
        for (; first + rows <= work.width; first += rows) {
            row_place places[rows];
            Bits values[rows];

#pragma unroll
            for (uint32_t row = 0; row < rows; row++) {
                places[row] = own_places[(first + row) * warp_size];
                values[row] = own_values[(first + row) * warp_size * (work.width | 1)];
            }
            fold_rows<kind, true>(work.job, places, values, totals);
        }
        if constexpr (rows > 1)
            fold_element<rows - 1>(work, own_places, own_values, totals, first);
    }

    __device__ static void stage(const loaded_row &row, Bits *first, uint32_t pitch)
    {
#pragma unroll
        for (uint32_t k = 0; k < team; k++)
            first[k * teams * pitch] = row.values[k];
    }
};

} // namespace gsp
