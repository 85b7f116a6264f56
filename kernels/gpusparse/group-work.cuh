// SPDX-License-Identifier: MIT
// What a block needs to condense its group, however it keeps its totals.
#pragma once

#include "folder.cuh"
#include "group-table.cuh"

namespace gsp
{

// The elements of each value that one launch folds.
struct slice {
    uint32_t first, width;
};

struct group_work {
    __device__ group_work(const gsp_condense_job &its_job, slice its_slice)
        : job(its_job), group(gsp_group_at(&its_job.grouping, blockIdx.x, blockIdx.y)),
          room(its_job.table.room), width(its_slice.width), row_bytes(its_job.width * its_job.size),
          values(static_cast<const char *>(its_job.values) + its_slice.first * its_job.size),
          table(dynamic_shared<uint64_t>(), room), totals(reinterpret_cast<uint64_t *>(table.end()))
    {
    }

    // Past the group's end, these repeat its last item.
    __device__ uint32_t place_of(uint32_t offset) const
    {
        return group.first + min(offset, group.count - 1);
    }
    __device__ uint32_t order_at(uint32_t offset) const
    {
        return job.order ? job.order[place_of(offset)] : 0;
    }
    // order is what order_at gave, which this waits for.
    __device__ uint32_t item_at(uint32_t offset, uint32_t order) const
    {
        return order + (job.order ? 0 : place_of(offset));
    }
    __device__ uint2 key_at(uint32_t offset) const
    {
        return load_words(static_cast<const char *>(job.keys) +
                              uint64_t{place_of(offset)} * job.key_size,
                          job.key_size);
    }

    // A lane of a team reads its own element, or else the last.
    template <fold_kind kind, uint32_t team = 1>
    __device__ typename folder<kind>::Bits element_of(uint32_t item) const
    {
        const uint32_t element = team > 1 ? min(lane() % team, width - 1) : 0;

        return folder<kind>::load(job, values + element * job.size + uint64_t{item} * row_bytes);
    }

    // Returns whether the keys had room. It is a barrier.
    template <uint32_t rows>
    __device__ bool number_keys(const uint2 (&loaded)[rows], uint32_t (&numbers)[rows]) const
    {
        static_assert(rows * GSP_GROUP_WARPS * warp_size <= group_table::most_in_turn,
                      "the table cannot fill");
        uint64_t keys[rows];
        uint32_t all = 0;

#pragma unroll
        for (uint32_t row = 0; row < rows; row++) {
            keys[row] = joined(loaded[row]) ^ job.first_key;
            all |= numbers[row] = table.find(keys[row]);
        }
        if (!__syncthreads_or(group_table::is_missing(all)))
            return true;
#pragma unroll
        for (uint32_t row = 0; row < rows; row++)
            numbers[row] = table.complete(keys[row], numbers[row]);
        __syncthreads();
        return !table.has_overflowed();
    }

    const gsp_condense_job &job;
    const gsp_group group;
    const uint32_t room, width, row_bytes;
    const char *const values;
    const group_table table;
    uint64_t *const totals;
};

} // namespace gsp
