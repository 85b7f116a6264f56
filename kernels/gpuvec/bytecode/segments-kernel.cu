// SPDX-License-Identifier: MIT
// The bytecode kernel for folds by offset.
#include "fold.cuh"
#include "gpuvec/device/segments.cuh"

namespace gvec
{
namespace
{

__global__ void __launch_bounds__(fold_threads, 2)
    interpret_segments(const __grid_constant__ pass_words pass, const span_layout layout,
                       const fold_phase phase, const spilled_slots spilled)
{
    if (!gvec_pass_is_held(pass.words))
        run_segments(interpreted_fold(pass.words, spilled), layout, phase);
}

} // namespace

const void *bytecode_segments_kernel()
{
    return gpu::address_of(interpret_segments);
}

} // namespace gvec
