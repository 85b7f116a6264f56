// SPDX-License-Identifier: MIT
// Takes the place of kernels/common/shared-limit.cuh, which calls the driver.
#pragma once

#include "cuda_runtime.h"

using emulator::allow_shared_bytes;

inline cudaError_t prefer_shared_percent(const void *, int percent)
{
    return percent >= -1 && percent <= 100 ? cudaSuccess : cudaErrorInvalidValue;
}
