// SPDX-License-Identifier: MIT
// What a launch of any bytecode kernel needs.
#pragma once

#include <algorithm>

#include "bytecode/kernels.cuh"
#include "gpuvec/runtime/context.h"

namespace gvec
{

constexpr uint64_t most_blocks = INT32_MAX;
constexpr uint64_t most_spilled_bytes = 32 << 20;

// Where a bytecode kernel keeps a pass's slots: in shared memory or, spilled, in the workspace.
class slot_plan
{
  public:
    slot_plan(const gvec_gpu &gpu, const gvec_pass &pass, uint32_t threads, int32_t declared_bytes,
              uint64_t blocks)
        : block_bytes(pass.slot_rows * threads * GVEC_SLOT_ROW_BYTES),
          spills(block_bytes > static_cast<uint32_t>(gpu.shared_bytes - declared_bytes))
    {
        const uint64_t room =
            spills ? std::min<uint64_t>(most_spilled_bytes / block_bytes, gpu.processors)
                   : most_blocks;

        grid = static_cast<uint32_t>(std::min(blocks, room));
    }

    size_t shared_bytes() const
    {
        return spills ? 0 : block_bytes;
    }
    size_t spilled_bytes() const
    {
        return spills ? size_t{grid} * block_bytes : 0;
    }
    spilled_slots spilled_at(gvec_word address) const
    {
        return {spills ? address : 0, block_bytes};
    }

    const uint32_t block_bytes;
    const bool spills;
    uint32_t grid; // may be fewer than the pass's blocks, and each then takes several
};

inline pass_words padded(const gvec_pass &pass)
{
    pass_words all;

    std::fill(std::copy_n(pass.words, pass.word_count, all.words), all.words + GVEC_PASS_WORDS, 0);
    return all;
}

} // namespace gvec
