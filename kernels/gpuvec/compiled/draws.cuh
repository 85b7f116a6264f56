// SPDX-License-Identifier: MIT
// The random functions for a thread's items in turn. Neighbours mostly lie in one Philox block.
#pragma once

#include "gpuvec/program/random.h"
#include "steps.cuh"

// A row of the table of operations, as a type. Its text then finds the members of last_block.
#define GVEC_DRAWS(name, result, ...)                                                              \
    struct name##_draws : last_block {                                                             \
        template <int32_t Count>                                                                   \
        GVEC_STEP gvec_word of(int32_t i, gvec_u64 a, gvec_u64 b)                                  \
        {                                                                                          \
            item = Count == 1 ? alone : i;                                                         \
            return gvec_word_##result((gvec_##result)(__VA_ARGS__));                               \
        }                                                                                          \
    };

namespace gvec
{

// All calls of one object name the same stream.
class last_block
{
  public:
    GVEC_STEP gvec_u32 gvec_random_u32(uint64_t seed, uint64_t i, uint32_t stream)
    {
        if (is_in_step(seed, i, stream, 4))
            return gvec_share_u32(held, item);
        return gvec_share_u32(block_at(seed, i / 4, stream), i);
    }
    GVEC_STEP gvec_u64 gvec_random_u64(uint64_t seed, uint64_t i, uint32_t stream)
    {
        if (is_in_step(seed, i, stream, 2))
            return gvec_share_u64(held, item);
        return gvec_share_u64(block_at(seed, i / 2, stream), i);
    }

  protected:
    // A thread with one item may still come back to a block, in the next round of a loop.
    static constexpr int32_t alone = -1;
    int32_t item = 0; // the thread's, counted up from 0

  private:
    // Whether the item's own number gives its place in the held block. For index() plus a number,
    // the compiler sees that all items of a block have the first one's answer.
    GVEC_STEP bool is_in_step(uint64_t seed, uint64_t i, uint32_t stream, int32_t in_block)
    {
        if (item == alone)
            return false;
        if (item % in_block == 0) {
            block_at(seed, i / in_block, stream);
            first = i;
            in_step = i % in_block == 0;
        } else {
            in_step &= seed == held_seed && i == first + item % in_block;
        }
        return in_step;
    }

    GVEC_STEP gvec_philox_block block_at(uint64_t seed, uint64_t number, uint32_t stream)
    {
        if (!is_held || seed != held_seed || number != held_number)
            held = gvec_random_block(seed, number, stream);
        is_held = true;
        held_seed = seed;
        held_number = number;
        return held;
    }

    bool is_held = false, in_step = false;
    uint64_t held_seed = 0, held_number = 0, first = 0;
    gvec_philox_block held = {};
};

} // namespace gvec
