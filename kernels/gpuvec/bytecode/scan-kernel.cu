// SPDX-License-Identifier: MIT
// The bytecode kernel for scans.
#include "fold.cuh"
#include "gpuvec/device/scan.cuh"

namespace gvec
{
namespace
{

__global__ void __launch_bounds__(fold_threads, 2)
    interpret_scan(const __grid_constant__ pass_words pass, const tile_layout layout,
                   const fold_phase phase, const spilled_slots spilled)
{
    if (!gvec_pass_is_held(pass.words))
        run_scan(interpreted_fold(pass.words, spilled), layout, phase);
}

} // namespace

const void *bytecode_scan_kernel()
{
    return gpu::address_of(interpret_scan);
}

} // namespace gvec
