// SPDX-License-Identifier: MIT
// The lanes that work on one item together, where a block has more threads than items.
#pragma once

#include "tiles.cuh"

namespace gsp
{

// The threads are a power of two, and no fewer than the items. Spare crews repeat the last item.
struct item_crew {
    __device__ item_crew(unsigned thread, unsigned threads, unsigned items)
    {
        const unsigned size_log2 =
            min(__clz(static_cast<int>(items - 1)) - __clz(static_cast<int>(threads - 1)),
                static_cast<int>(warp_size_log2));

        size = 1U << size_log2;
        member = thread & (size - 1);
        item = min(thread >> size_log2, items - 1);
        leads = thread == item << size_log2;
    }

    // It is a warp call.
    __device__ unsigned sum(unsigned term) const
    {
#pragma unroll 1
        for (unsigned distance = 1; distance < size; distance *= 2)
            term += shuffle_xor(term, distance);
        return term;
    }

    // gpusparse_bisect_ in fewer waits: each lane tries a slot of its own. It is a warp call.
    __device__ uint64_t search(const gpusparse_view &store, gpusparse_range_ range,
                               uint64_t code) const
    {
        const lane_mask own_lanes = all_lanes >> (warp_size - size) << (lane() - member);
        const unsigned share = (1U << 16) / (size + 1);

#pragma unroll 1
        while (any_lane(range.first < range.last)) {
            const uint64_t apart = (range.last - range.first) * share >> 16;
            const uint64_t probe = range.first + member * (apart + 1) + apart;
            const unsigned below =
                __popc(own_lanes &
                       lanes_where(probe < range.last &&
                                   gpusparse_code_at_(store.keys, store.key_type, probe) < code));

            range.first += below * (apart + 1);
            if (below < size)
                range.last = gsp_min(range.last, range.first + apart);
        }
        return range.first;
    }

    unsigned item, size, member;
    bool leads; // one lane does for each item
};

} // namespace gsp
