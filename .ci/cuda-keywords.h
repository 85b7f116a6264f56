/* SPDX-License-Identifier: MIT */
/* Hides CUDA's keywords from cppcheck, so that it reads kernels as C++. */
#define __CUDACC__ 1
#define __GNUC__ 12
#define __align__(bytes)
#define __constant__
#define __device__
#define __forceinline__ inline
#define __global__
#define __grid_constant__
#define __host__
#define __launch_bounds__(...)
#define __noinline__
#define __shared__ static
