// SPDX-License-Identifier: MIT
// Compiled code on the GPU. A module holds one kernel. backend.h describes load and unload.
#pragma once

#include <cuda_runtime.h>

#include "gpuvec/runtime/context.h"

namespace gvec
{

void *load_module(gpuvec_context *ctx, const void *code, const char **cause);
void unload_module(gpuvec_context *ctx, void *module);
cudaError_t launch_module(const void *module, uint64_t blocks, uint32_t threads,
                          uint32_t shared_bytes, void **arguments, cudaStream_t stream);
// How many blocks one multiprocessor holds at once, and at least 1.
uint32_t blocks_per_processor(const void *module, uint32_t threads, uint32_t shared_bytes);
// A cooperative launch: all its blocks are resident at once, or it is refused.
cudaError_t launch_together(const void *module, uint32_t blocks, uint32_t threads,
                            uint32_t shared_bytes, void **arguments, cudaStream_t stream);
// A bound on the blocks of such a launch, which the caller lowers as it learns more.
uint32_t &most_blocks_together(void *module);

} // namespace gvec
