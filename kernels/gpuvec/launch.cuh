// SPDX-License-Identifier: MIT
// The part of the CUDA back end that runs map passes. backend.h describes an executor's functions.
#pragma once

#include <cuda_runtime.h>

#include "gpuvec/runtime/context.h"

namespace gvec
{

// Loads all bytecode kernels on the current device, so that no formula has to wait for that.
cudaError_t prepare_bytecode(const gvec_gpu &gpu);

size_t map_workspace(const gpuvec_context *ctx, const gvec_pass *pass);
gpuvec_status launch_map(gpuvec_context *ctx, const gvec_pass *pass, void *module);

} // namespace gvec
