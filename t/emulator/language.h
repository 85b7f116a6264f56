// SPDX-License-Identifier: MIT
// The keywords, types and functions that a CUDA compiler knows without any header, as far as the
// kernels use them. Only one thread runs at a time, so plain code is atomic, and needs no fence.
#pragma once

#include <math.h>
#include <string.h>

#include <type_traits>

#include "grid.h"

#define __CUDACC__ 1
#define __CUDA_ARCH__ 900

#define __device__
#define __forceinline__ inline
#define __global__
#define __grid_constant__
#define __host__
#define __launch_bounds__(...)
#define __noinline__
#define __shared__ static thread_local
#define __builtin_assume(fact) static_cast<void>(0)

struct alignas(8) uint2 {
    unsigned x, y;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w)
{
    return {x, y, z, w};
}

inline void __syncthreads(emulator::source_line at = emulator::source_line::here())
{
    if (!emulator::is_removed(at))
        emulator::meet_block(false);
}

inline int __syncthreads_or(int holds)
{
    return emulator::meet_block(holds != 0);
}

inline void __threadfence() {}
inline void __threadfence_system() {}

inline float __fdividef(float a, float b)
{
    return a / b;
}

inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline int __popcll(unsigned long long bits)
{
    return __builtin_popcountll(bits);
}

inline int __clz(unsigned bits)
{
    return bits ? __builtin_clz(bits) : 32;
}

inline int __clzll(long long bits)
{
    return bits ? __builtin_clzll(bits) : 64;
}

inline unsigned __umulhi(unsigned a, unsigned b)
{
    return static_cast<unsigned>(static_cast<unsigned long long>(a) * b >> 32);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b)
{
    return __extension__(unsigned __int128) a * b >> 64;
}

inline long long __mul64hi(long long a, long long b)
{
    return __extension__(__int128) a * b >> 64;
}

template <class A, class B>
std::common_type_t<A, B> min(A a, B b)
{
    return a < b ? a : b;
}

template <class A, class B>
std::common_type_t<A, B> max(A a, B b)
{
    return a > b ? a : b;
}

#define EMULATOR_ATOMIC(name, updated)                                                             \
    template <class T>                                                                             \
    T name(T *word, std::common_type_t<T> value)                                                   \
    {                                                                                              \
        const T old = *word;                                                                       \
                                                                                                   \
        *word = (updated);                                                                         \
        return old;                                                                                \
    }
EMULATOR_ATOMIC(atomicAdd, old + value)
EMULATOR_ATOMIC(atomicAnd, old &value)
EMULATOR_ATOMIC(atomicExch, value)
EMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
EMULATOR_ATOMIC(atomicMax, max(old, value))
EMULATOR_ATOMIC(atomicOr, old | value)
EMULATOR_ATOMIC(atomicXor, old ^ value)
#undef EMULATOR_ATOMIC

template <class T>
T atomicCAS(T *word, std::common_type_t<T> expected, std::common_type_t<T> value)
{
    return atomicExch(word, *word == expected ? value : *word);
}
