// SPDX-License-Identifier: MIT
// The executor of a loop that is compiled whole. backend.h describes these functions.
#pragma once

#include "gpuvec/runtime/context.h"

namespace gvec
{

gpuvec_status launch_loop(gpuvec_context *ctx, const gvec_pass *loop, void *module);
bool holds_loop(void *module);

} // namespace gvec
