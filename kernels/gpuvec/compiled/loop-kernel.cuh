// SPDX-License-Identifier: MIT
// The frame of a loop that is one cooperative launch. Its blocks stride over the blocks that each
// pass would have by itself, so the bits are the same, and then meet at a barrier.
#pragma once

#include "map-kernel.cuh"

namespace gvec
{

class whole_grid
{
  public:
    // Neither word can change before this block has come to its first barrier.
    GVEC_STEP explicit whole_grid(const gvec_word *words)
        : control(gvec_pass_control(words)),
          news((gpu::load_relaxed(&control->release) & ~(next_generation - 1)) |
               gpu::load_relaxed(&control->gate))
    {
    }

    GVEC_STEP bool is_open_at(uint32_t depth) const
    {
        return depth == 0 || (news & gate_bits) > depth;
    }

    // The barrier. The last block to come runs finish() before any goes on. It says whether any
    // thread voted.
    template <bool Finishes, bool SetsGate, class Finish>
    GVEC_STEP bool meet(bool vote, Finish finish)
    {
        __shared__ uint32_t heard[2];

        vote = __syncthreads_or(vote);
        if (threadIdx.x == 0) {
            const uint32_t own = vote ? 1 + one_vote : 1;
            const uint32_t all =
                gridDim.x == 1 ? own : gpu::add_in_order(&control->arrivals, own) + own;

            if (all % one_vote != gridDim.x)
                heard[0] = await_release();
            else if (Finishes)
                heard[0] = is_last;
            else
                heard[0] = release(all >= one_vote, false);
        }
        __syncthreads();
        if (Finishes && heard[0] == is_last) {
            finish();
            if (threadIdx.x == 0)
                heard[1] = release(false, SetsGate);
            __syncthreads();
            news = heard[1];
        } else {
            news = heard[0];
        }
        return (news & voted) != 0;
    }

  private:
    // The parts of the release word, and of the count of arrivals.
    static constexpr uint32_t gate_bits = 255, voted = 256, is_last = 512, next_generation = 1024;
    static constexpr uint32_t one_vote = 1 << 16;
    static_assert(GVEC_GATE_OPEN <= gate_bits, "the gate travels in the release word");

    GVEC_STEP uint32_t release(bool vote, bool reads_gate) const
    {
        const uint32_t word = ((news & ~(next_generation - 1)) + next_generation) |
                              (vote ? voted : 0) | (reads_gate ? control->gate : news & gate_bits);

        if (gridDim.x > 1) {
            gpu::store_relaxed(&control->arrivals, 0);
            gpu::store_releasing(&control->release, word);
        }
        return word;
    }

    // Each acquiring load empties the first cache, which other blocks are still using.
    GVEC_STEP uint32_t await_release() const
    {
        while ((gpu::load_relaxed(&control->release) ^ news) < next_generation)
            ;
        return gpu::load_acquiring(&control->release);
    }

    gvec_control *const control;
    uint32_t news; // the last release word
};

template <class Map, bool SetsGate>
GVEC_STEP void map_in_loop(whole_grid &grid, const gvec_word *words)
{
    stride_over_blocks<Map>(words);
    grid.meet<Map::has_epilogue, SetsGate>(false, [&] {
        if constexpr (Map::has_epilogue)
            run_epilogue<typename Map::epilogue>(words);
    });
}

} // namespace gvec
