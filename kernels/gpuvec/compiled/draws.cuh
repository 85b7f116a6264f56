// SPDX-License-Identifier: MIT
// The random functions for a thread's items. Neighbours mostly lie in one Philox block.
#pragma once

#include "gpuvec/program/random.h"
#include "steps.cuh"

// A row of the table of operations, as a type. Its text then finds the members of draws.
#define GVEC_DRAWS(name, result, ...)                                                              \
    struct name##_draws : draws {                                                                  \
        template <int32_t Count, class Seeds, class Positions>                                     \
        GVEC_STEP void of(gvec_word *out, const Seeds &its_seeds, const Positions &its_positions)  \
        {                                                                                          \
            count = Count;                                                                         \
            GVEC_EACH (i, Count)                                                                   \
                seeds[i] = its_seeds[i], positions[i] = its_positions[i];                          \
            GVEC_EACH (i, Count) {                                                                 \
                const gvec_u64 a = seeds[item = i], b = positions[i];                              \
                out[i] = gvec_word_##result((gvec_##result)(__VA_ARGS__));                         \
            }                                                                                      \
        }                                                                                          \
    };

namespace gvec
{

// All calls of one object name the same stream. The first item's call draws the bits of all.
class draws
{
  public:
    GVEC_STEP gvec_u32 gvec_random_u32(uint64_t, uint64_t, uint32_t stream)
    {
        return uint32_t(own_bits<4>(stream));
    }
    GVEC_STEP gvec_u64 gvec_random_u64(uint64_t, uint64_t, uint32_t stream)
    {
        return own_bits<2>(stream);
    }

  protected:
    int32_t count = 0, item = 0;
    uint64_t seeds[GVEC_ITEMS] = {}, positions[GVEC_ITEMS] = {};

  private:
    template <int32_t InBlock>
    static GVEC_STEP uint64_t share_of(gvec_philox_block block, uint64_t position)
    {
        return InBlock == 4 ? gvec_share_u32(block, position) : gvec_share_u64(block, position);
    }

    // Whether each quad's positions follow one another. The compiler sees that for index().
    GVEC_STEP bool are_in_rows() const
    {
        bool all = count >= GVEC_QUAD;

        GVEC_EACH (i, GVEC_ITEMS) {
            const int32_t first = i - i % GVEC_QUAD;

            all &= i >= count || (seeds[i] == seeds[first] &&
                                  positions[i] - positions[first] == uint64_t(i - first));
        }
        return all;
    }

    // A row that starts within a block takes one more, and its shares move down.
    template <int32_t InBlock, bool IsAligned>
    GVEC_STEP void draw_row(int32_t first, uint32_t stream)
    {
        const uint64_t position = positions[first];
        uint64_t shares[GVEC_QUAD + InBlock];

        GVEC_EACH (block, GVEC_QUAD / InBlock + !IsAligned) {
            const gvec_philox_block drawn =
                gvec_random_block(seeds[first], (position + block * InBlock) / InBlock, stream);

            GVEC_EACH (i, InBlock)
                shares[block * InBlock + i] = share_of<InBlock>(drawn, i);
        }
        if constexpr (!IsAligned && InBlock == 4) {
            GVEC_EACH (i, GVEC_QUAD + 1)
                shares[i] = position & 2 ? shares[i + 2] : shares[i];
        }
        GVEC_EACH (i, GVEC_QUAD)
            bits[first + i] = !IsAligned && position & 1 ? shares[i + 1] : shares[i];
    }

    template <int32_t InBlock>
    GVEC_STEP uint64_t own_bits(uint32_t stream)
    {
        if (item > 0)
            return bits[item];
        if (!are_in_rows()) {
            GVEC_EACH (i, GVEC_ITEMS)
                if (i < count)
                    bits[i] = share_of<InBlock>(block_at(seeds[i], positions[i] / InBlock, stream),
                                                positions[i]);
        } else if ((positions[0] | positions[GVEC_QUAD]) % InBlock == 0) {
            GVEC_EACH (quad, GVEC_ITEMS / GVEC_QUAD)
                draw_row<InBlock, true>(quad * GVEC_QUAD, stream);
        } else {
            GVEC_EACH (quad, GVEC_ITEMS / GVEC_QUAD)
                draw_row<InBlock, false>(quad * GVEC_QUAD, stream);
        }
        return bits[0];
    }

    // A thread with one item may still come back to a block, in the next round of a loop.
    GVEC_STEP gvec_philox_block block_at(uint64_t seed, uint64_t number, uint32_t stream)
    {
        if (!is_held || seed != held_seed || number != held_number)
            held = gvec_random_block(seed, number, stream);
        is_held = true;
        held_seed = seed;
        held_number = number;
        return held;
    }

    bool is_held = false;
    uint64_t held_seed = 0, held_number = 0, bits[GVEC_ITEMS] = {};
    gvec_philox_block held = {};
};

} // namespace gvec
