// SPDX-License-Identifier: MIT
// libgpuvec inside your own CUDA kernels: views of vectors, scatter and folds by one thread or by a
// block, and the map of a device lambda. It needs C++17 and no device linking. See gpuvec.cuh(3).
#ifndef GPUVEC_CUH
#define GPUVEC_CUH

#include <gpuvec.h>

#include "gpuvec-cuda/algorithms.cuh"
#include "gpuvec-cuda/map.cuh"
#include "gpuvec-cuda/view.cuh"

#endif
