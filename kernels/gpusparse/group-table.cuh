// SPDX-License-Identifier: MIT
// A hash table in shared memory, which numbers the keys of one group of a condensed batch.
//
// The block takes turns, with a barrier after each: it looks keys up with plain loads, and then
// adds those that were missing with atomics alone.
#pragma once

#include "tiles.cuh"

namespace gsp
{

class group_table
{
  public:
    // A turn may add this many keys before the block sees that they have no room.
    static constexpr uint32_t most_in_turn = 512;

    // It takes the memory from start up to end().
    __device__ group_table(uint64_t *start, uint32_t its_room)
        : held(start), others(reinterpret_cast<uint32_t *>(start + its_room + 1)),
          cells(others + 2), room(its_room), bits(gsp_group_cell_bits(its_room))
    {
    }

    __device__ uint32_t *end() const
    {
        return cells + (1U << bits) / 2;
    }

    __device__ void clear() const
    {
        for (uint32_t *word = others + threadIdx.x; word < end(); word += blockDim.x)
            *word = 0;
        for (uint32_t number = threadIdx.x; number <= room; number += blockDim.x)
            held[number] = 0;
    }

    // The key's number, or else the empty cell where its search ended, marked as missing. An empty
    // cell has the number 0, and so matches the key 0, which is never added.
    __device__ uint32_t find(uint64_t key) const
    {
        uint32_t cell = gsp_hash_to_bits(key, bits), number = number_in(cell);

#pragma unroll 1
        while (held[number] != key) {
            if (!number)
                return cell | missing;
            cell = after(cell);
            number = number_in(cell);
        }
        return number;
    }

    __device__ static bool is_missing(uint32_t found)
    {
        return found >= missing;
    }

    // Gives what find did its number. It is a warp call, in which one lane acts for each key.
    __device__ uint32_t complete(uint64_t key, uint32_t found) const
    {
        if (!any_lane(is_missing(found)))
            return found;

        const uint32_t actor = last_of(lanes_with_same(is_missing(found) ? key : 0));
        const uint32_t added =
            shuffle(is_missing(found) && lane() == actor ? add(key, found - missing) : 0, actor);

        return is_missing(found) ? added : found;
    }

    __device__ bool has_overflowed() const
    {
        return *others >= room;
    }

    // Ends the table's use. For each number of the batch's table, it gives the group's, or room if
    // the group lacks that key. It is a barrier.
    __device__ const uint32_t *translate(const gsp_code_table &batch) const
    {
        for (uint32_t number = threadIdx.x; number < room; number += blockDim.x)
            cells[number] = number ? room : 0;
        __syncthreads();
        for (uint32_t own = 1 + threadIdx.x; own <= *others; own += blockDim.x)
            if (const uint32_t number = gsp_look_up_number(&batch, held[own]))
                cells[number] = own;
        __syncthreads();
        return cells;
    }

  private:
    // A cell has 16 bits: whether it is taken, and a number, which comes a moment later.
    static constexpr uint32_t missing = 1U << 31, taken = 1U << 15;

    static_assert(2 * most_in_turn <= 1 << GSP_FEWEST_CELL_BITS &&
                      most_in_turn + (1 << GSP_NUMBER_BITS) < 1 << GSP_MOST_CELL_BITS,
                  "some cell stays empty");

    __device__ uint32_t after(uint32_t cell) const
    {
        return (cell + 1) & ((1U << bits) - 1);
    }

    __device__ uint32_t number_in(uint32_t cell) const
    {
        return reinterpret_cast<const volatile uint16_t *>(cells)[cell] % taken;
    }

    // Returns what the cell had.
    __device__ uint32_t mark(uint32_t cell, uint32_t mark_bits) const
    {
        return atomicOr(&cells[cell / 2], mark_bits << cell % 2 * 16) >> cell % 2 * 16 & 0xffff;
    }

    // A fence would wait for the warp's loads. So what is not yet there is 0, and is read again.
    // Keys that have no room share one more number.
    __device__ uint32_t add(uint64_t key, uint32_t cell) const
    {
        auto *const keys = reinterpret_cast<unsigned long long *>(held);
        uint32_t result = 0;

#pragma unroll 1
        while (!result) {
            const uint32_t seen = mark(cell, taken);

            if (!seen) {
                result = min(atomicAdd(others, 1) + 1, room);
                atomicExch(&keys[result], key);
                mark(cell, result);
            } else if (const uint64_t theirs = atomicCAS(&keys[seen - taken], 0, 0)) {
                result = theirs == key ? seen - taken : 0;
                cell = after(cell);
            }
        }
        return result;
    }

    uint64_t *const held; // by number
    uint32_t *const others, *const cells;
    const uint32_t room, bits;
};

} // namespace gsp
