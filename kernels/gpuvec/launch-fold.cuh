// SPDX-License-Identifier: MIT
// The executors of the passes that have a fold's header. backend.h describes their functions.
#pragma once

#include <cuda_runtime.h>

#include "gpuvec/runtime/context.h"

namespace gvec
{

cudaError_t prepare_fold_bytecode(const gvec_gpu &gpu);

size_t fold_workspace(const gpuvec_context *ctx, const gvec_pass *pass);
gpuvec_status launch_fold(gpuvec_context *ctx, const gvec_pass *pass, void *module);

} // namespace gvec
