// SPDX-License-Identifier: MIT
// The executor of sort passes. backend.h describes its functions.
#pragma once

#include "gpuvec/runtime/context.h"

namespace gvec
{

size_t sort_workspace(const gpuvec_context *ctx, const gvec_pass *pass);
gpuvec_status launch_sort(gpuvec_context *ctx, const gvec_pass *pass, void *module);

} // namespace gvec
