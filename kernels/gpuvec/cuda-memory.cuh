// SPDX-License-Identifier: MIT
// Device memory: getting it, giving it back, and copies. backend.h describes the calls.
#pragma once

#include "gpuvec/runtime/context.h"

namespace gvec
{

gpuvec_status allocate(gpuvec_context *ctx, size_t bytes, void **pointer);
void release(gpuvec_context *ctx, void *pointer, size_t bytes);
gpuvec_status allocate_pinned(gpuvec_context *ctx, size_t bytes, void **pointer);
void release_pinned(gpuvec_context *ctx, void *pointer);
void await_borrowers(gpuvec_context *ctx);
void trim(gpuvec_context *ctx);
gpuvec_status check_foreign(gpuvec_context *ctx, const void *pointer);
gpuvec_status copy(gpuvec_context *ctx, void *target, const void *source, size_t bytes,
                   gpuvec_copy_direction direction);
gpuvec_status zero(gpuvec_context *ctx, void *target, size_t bytes);

} // namespace gvec
