// SPDX-License-Identifier: MIT
// The frame of a loop that is one cooperative launch. Its blocks stride over the blocks that each
// pass would have by itself, so the bits are the same, and then meet at a barrier.
#pragma once

#include "map-kernel.cuh"

namespace gvec
{

// Barriers take the two counts of arrivals in turn. Those only rise until the launch ends, so a
// count that is complete stays as it is until every block has seen it.
class whole_grid
{
  public:
    // Neither word can change before this block has come to its first barrier.
    GVEC_STEP explicit whole_grid(const gvec_word *words)
        : control(gvec_pass_control(words)),
          news((gpu::load_relaxed(&control->release) & ~gate_bits) |
               gpu::load_relaxed(&control->gate))
    {
    }

    GVEC_STEP bool is_open_at(uint32_t depth) const
    {
        return depth == 0 || (news & gate_bits) > depth;
    }

    // A barrier. It says whether any thread voted.
    GVEC_STEP bool meet(bool vote)
    {
        bool any = __syncthreads_or(vote);

        if (gridDim.x == 1)
            return any;
        if (threadIdx.x == 0) {
            uint32_t arrived = arrive(any ? 1 + one_vote : 1);

            if (arrived % one_vote != gridDim.x) {
                // Each acquiring load empties the first cache, which other blocks are still using.
                while ((gpu::load_relaxed(count()) - counted) % one_vote != gridDim.x)
                    ;
                arrived = gpu::load_acquiring(count()) - counted;
            }
            any = arrived >= one_vote;
            turn(arrived);
        }
        return __syncthreads_or(any);
    }

    // A barrier at which the last block to come runs finish() before any goes on.
    template <bool SetsGate, class Finish>
    GVEC_STEP void meet_and_finish(Finish finish)
    {
        __shared__ uint32_t heard;
        bool is_last = gridDim.x == 1;

        __syncthreads();
        if (threadIdx.x == 0 && !is_last) {
            is_last = arrive(1) == gridDim.x;
            turn(gridDim.x);
            if (!is_last)
                heard = await_release();
        }
        if (__syncthreads_or(is_last)) {
            finish();
            if (threadIdx.x == 0)
                heard = release(SetsGate);
            __syncthreads();
        }
        news = heard;
    }

    GVEC_STEP void leave() const
    {
        if (gpu::is_last_block(&control->finished_blocks) && threadIdx.x == 0)
            control->arrivals[0] = control->arrivals[1] = 0;
    }

  private:
    // The release word has a generation above the gate, and a count has votes above the arrivals.
    static constexpr uint32_t gate_bits = 255, next_generation = 256, one_vote = 1 << 16;
    static_assert(GVEC_GATE_OPEN <= gate_bits, "the gate travels in the release word");

    GVEC_STEP uint32_t *count() const
    {
        return control->arrivals + which;
    }
    // Gives what this barrier has added to its count so far.
    GVEC_STEP uint32_t arrive(uint32_t own) const
    {
        return gpu::add_in_order(count(), own) + own - counted;
    }
    GVEC_STEP void turn(uint32_t arrived)
    {
        const uint32_t total = counted + arrived;

        counted = counted_in_other;
        counted_in_other = total;
        which ^= 1;
    }

    GVEC_STEP uint32_t release(bool reads_gate) const
    {
        const uint32_t word = ((news & ~gate_bits) + next_generation) |
                              (reads_gate ? control->gate : news & gate_bits);

        if (gridDim.x > 1)
            gpu::store_releasing(&control->release, word);
        return word;
    }

    GVEC_STEP uint32_t await_release() const
    {
        while ((gpu::load_relaxed(&control->release) ^ news) < next_generation)
            ;
        return gpu::load_acquiring(&control->release);
    }

    gvec_control *const control;
    uint32_t news;                                         // the last release word
    uint32_t which = 0, counted = 0, counted_in_other = 0; // thread 0's
};

template <class Map, bool SetsGate>
GVEC_STEP void map_in_loop(whole_grid &grid, const gvec_word *words)
{
    stride_over_blocks<Map>(words);
    if constexpr (Map::has_epilogue)
        grid.meet_and_finish<SetsGate>([&] { run_epilogue<typename Map::epilogue>(words); });
    else
        grid.meet(false);
}

} // namespace gvec
