// SPDX-License-Identifier: MIT
// Launches a loop that is compiled whole.
#include "launch-loop.cuh"

#include <algorithm>
#include <vector>

#include "call.cuh"
#include "device/map.cuh"
#include "device/segments.cuh"
#include "modules.cuh"

namespace gvec
{
namespace
{

// As many as it could keep busy.
uint64_t blocks_for(const gvec_pass &pass)
{
    if (pass.kind == GVEC_PASS_MAP)
        return pass.frame.kind == GVEC_FRAME_ITEMS ? pass.frame.blocks
                                                   : pass.words[GVEC_MAP_BLOCKS];
    if (pass.kind != GVEC_PASS_SEGMENTS)
        return 1;

    const span_layout layout =
        span_layout_of(pass.words, gvec_decode_fold_form(pass.words[GVEC_FOLD_FORM]));

    return gvec_divide_up(layout.spans * layout.groups, GVEC_LANES / gpu::warp_size);
}

} // namespace

gpuvec_status launch_loop(gpuvec_context *ctx, const gvec_pass *loop, void *module)
{
    return cuda_call(ctx, [=](cudaStream_t stream) {
        uint32_t &most_blocks = most_blocks_together(module);
        std::vector<gvec_word> data;
        uint64_t blocks = 1;
        uint32_t table_bytes = 0;

        for (const gvec_pass *pass = loop; pass < loop + gvec_pass_span(loop); pass++) {
            data.insert(data.end(), pass->words, pass->words + pass->data_words);
            blocks = std::max(blocks, blocks_for(*pass));
            table_bytes = std::max(table_bytes, pass->table_bytes);
        }
        most_blocks = std::min<uint32_t>(most_blocks, loop_blocks * ctx->gpu.processors);
        // Only a launch tells how much of the GPU a stream has.
        for (; most_blocks; most_blocks = most_blocks * 3 / 4) {
            void *arguments[] = {data.data()};
            const auto grid = static_cast<uint32_t>(std::min<uint64_t>(blocks, most_blocks));
            const cudaError_t error =
                launch_together(module, grid, GVEC_LANES, table_bytes, arguments, stream);

            if (error != cudaErrorCooperativeLaunchTooLarge && error != cudaErrorNotSupported)
                return error;
            most_blocks = grid;
        }
        return cudaSuccess;
    });
}

bool holds_loop(void *module)
{
    return most_blocks_together(module) != 0;
}

} // namespace gvec
