// SPDX-License-Identifier: MIT
// All that the kernels spell in NVIDIA's own way: inline PTX, warp calls, the warp's width, dynamic
// shared memory and launches. It is no public interface: include <gpuvec.cuh>, not this file.
//
// The libraries' kernels use it too, and so does NVRTC, which must be given the fixed-width types.
// t/emulator/vendor.h says the same for the CPU.
#ifndef GPUVEC_CUDA_VENDOR_CUH
#define GPUVEC_CUDA_VENDOR_CUH

#ifndef __CUDACC_RTC__
#include <cuda_runtime.h>
#include <stdint.h>
#endif

#ifdef __CUDA_ARCH__
#define GPUVEC_ARCH_ __CUDA_ARCH__
#else
#define GPUVEC_ARCH_ 0
#endif
#define GPUVEC_DEVICE_ __device__ __forceinline__

namespace gpuvec::detail::vendor
{

// ---- Warps. Every lane of the warp, or of the given lanes, makes the same call ----

using lane_mask = uint32_t;
constexpr uint32_t warp_size_log2 = 5, warp_size = 1U << warp_size_log2;
constexpr lane_mask all_lanes = ~lane_mask{0};

// What one multiprocessor is sure to hold. It is for launch bounds: host code sees another value.
[[maybe_unused]] constexpr uint32_t resident_threads = GPUVEC_ARCH_ == 750 ? 1024 : 1536;

GPUVEC_DEVICE_ void sync_warp()
{
    __syncwarp();
}

template <class T>
GPUVEC_DEVICE_ T shuffle(T value, uint32_t from_lane)
{
    return __shfl_sync(all_lanes, value, from_lane);
}

// In these two, a lane with nobody at that distance keeps its own value.
template <class T>
GPUVEC_DEVICE_ T shuffle_up(T value, uint32_t distance, lane_mask lanes = all_lanes)
{
    return __shfl_up_sync(lanes, value, distance);
}

template <class T>
GPUVEC_DEVICE_ T shuffle_down(T value, uint32_t distance)
{
    return __shfl_down_sync(all_lanes, value, distance);
}

template <class T>
GPUVEC_DEVICE_ T shuffle_xor(T value, uint32_t lane_bits)
{
    return __shfl_xor_sync(all_lanes, value, lane_bits);
}

GPUVEC_DEVICE_ lane_mask lanes_where(bool holds)
{
    return __ballot_sync(all_lanes, holds);
}

GPUVEC_DEVICE_ bool any_lane(bool holds)
{
    return __any_sync(all_lanes, holds);
}

template <class T>
GPUVEC_DEVICE_ lane_mask lanes_with_same(T value)
{
    return __match_any_sync(all_lanes, value);
}

// Those whose values agree in the bits from First up to End. It is faster than lanes_with_same
// where the values are many. The compiler turns the C++ for this into twice the work.
template <uint32_t First, uint32_t End>
GPUVEC_DEVICE_ lane_mask lanes_with_same_bits(uint32_t value)
{
    lane_mask same = all_lanes;

#pragma unroll
    for (uint32_t bit = 1U << First; bit < 1U << End; bit *= 2) {
        lane_mask agree;

        asm volatile("{.reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0;}"
                     : "=r"(agree)
                     : "r"(value), "r"(bit));
        same &= agree;
    }
    return same;
}

// For integers. Each lane gets the sum.
template <class T>
GPUVEC_DEVICE_ T warp_sum(T value)
{
#if GPUVEC_ARCH_ >= 800
    if constexpr (sizeof value == 4)
        return __reduce_add_sync(all_lanes, value);
    else
#endif
    {
#pragma unroll
        for (uint32_t distance = warp_size / 2; distance; distance /= 2)
            value += shuffle_xor(value, distance);
        return value;
    }
}

// ---- Arithmetic ----

[[maybe_unused]] constexpr bool has_extremes_with_nan = GPUVEC_ARCH_ >= 800;

// Where has_extremes_with_nan: the greater or the lesser. It is NaN if either is, and -0 is below
// +0.
template <bool Greatest>
GPUVEC_DEVICE_ float extreme_with_nan(float a, [[maybe_unused]] float b)
{
#if GPUVEC_ARCH_ >= 800
    if constexpr (Greatest)
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    else
        asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
#endif
    return a;
}

// ---- Words of global memory through which blocks, or a kernel and the host, signal ----

GPUVEC_DEVICE_ uint32_t load_relaxed(const uint32_t *word)
{
    uint32_t value;

    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

GPUVEC_DEVICE_ void store_relaxed(uint32_t *word, uint32_t value)
{
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

GPUVEC_DEVICE_ uint32_t load_acquiring(const uint32_t *word)
{
    uint32_t value;

    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

GPUVEC_DEVICE_ void store_releasing(uint32_t *word, uint32_t value)
{
    asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

GPUVEC_DEVICE_ void release_to_host(uint64_t *word, uint64_t value)
{
    asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

// atomicInc that releases and acquires, which costs less than a __threadfence on each side of it.
GPUVEC_DEVICE_ uint32_t increment_in_order(uint32_t *counter, uint32_t last)
{
    uint32_t earlier;

    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(counter), "r"(last)
                 : "memory");
    return earlier;
}

// The same for atomicAdd.
GPUVEC_DEVICE_ uint32_t add_in_order(uint32_t *counter, uint32_t term)
{
    uint32_t earlier;

    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(counter), "r"(term)
                 : "memory");
    return earlier;
}

// For a loop that waits for another block.
GPUVEC_DEVICE_ void back_off(uint32_t nanoseconds)
{
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}

// ---- Atomic updates of global memory ----

// These give nothing back. atomicAdd and its kin do, and so wait, unless the compiler can see that
// the address is a global one.
#define GPUVEC_UPDATE_(name, type, instruction, constraint)                                        \
    GPUVEC_DEVICE_ void name(type *element, type value)                                            \
    {                                                                                              \
        asm volatile("red.global." instruction " [%0], %1;" ::"l"(element), constraint(value)      \
                     : "memory");                                                                  \
    }
GPUVEC_UPDATE_(add_in_global, float, "add.f32", "f")
GPUVEC_UPDATE_(add_in_global, double, "add.f64", "d")
GPUVEC_UPDATE_(add_in_global, uint32_t, "add.u32", "r")
GPUVEC_UPDATE_(add_in_global, uint64_t, "add.u64", "l")
GPUVEC_UPDATE_(and_in_global, uint32_t, "and.b32", "r")
GPUVEC_UPDATE_(and_in_global, uint64_t, "and.b64", "l")
GPUVEC_UPDATE_(or_in_global, uint32_t, "or.b32", "r")
GPUVEC_UPDATE_(or_in_global, uint64_t, "or.b64", "l")
GPUVEC_UPDATE_(xor_in_global, uint32_t, "xor.b32", "r")
GPUVEC_UPDATE_(xor_in_global, uint64_t, "xor.b64", "l")
#undef GPUVEC_UPDATE_

// ---- Caches ----

// Starts to bring one line into the L2 cache. Any address will do.
GPUVEC_DEVICE_ void prefetch_line(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// One thread starts to bring count elements there, on GPUs that can.
template <class T>
GPUVEC_DEVICE_ void prefetch_range([[maybe_unused]] const T *first, [[maybe_unused]] uint32_t count)
{
#if GPUVEC_ARCH_ >= 900
    const uint64_t start = (reinterpret_cast<uint64_t>(first) + 15) / 16 * 16;
    const uint64_t stop = reinterpret_cast<uint64_t>(first + count) / 16 * 16;

    if (start < stop)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start),
                     "r"(static_cast<uint32_t>(stop - start)));
#endif
}

// For data that is used once, and so should leave the cache first.
template <class T>
GPUVEC_DEVICE_ T load_streaming(const T *from)
{
    return __ldcs(from);
}

template <class T>
GPUVEC_DEVICE_ void store_streaming(T *to, T value)
{
    __stcs(to, value);
}

// One instruction. An assignment becomes four, if the words were computed as floats.
GPUVEC_DEVICE_ void store_at_once(uint4 *to, uint4 value)
{
    __stwb(to, value);
}

// Four accesses that lie stride bytes apart, of which only those with a bit in present take place.
// The C++ for this has a branch for each, and so is slow to compile.
#define GPUVEC_IF_PRESENT_(bit, access)                                                            \
    "and.b32 t, %6, " #bit "; setp.ne.u32 p, t, 0; @p " access "; add.u64 at, at, %5;"
// clang-format off
#define GPUVEC_SOME_OF_FOUR_(before, after) \
    "{.reg .pred p; .reg .b32 t; .reg .b64 at; mov.b64 at, %4;" \
    GPUVEC_IF_PRESENT_(1, before "%0" after) GPUVEC_IF_PRESENT_(2, before "%1" after) \
    GPUVEC_IF_PRESENT_(4, before "%2" after) GPUVEC_IF_PRESENT_(8, before "%3" after) "}"
// clang-format on
#define GPUVEC_DEFINE_SOME_(Bits, Held, type, bank)                                                \
    GPUVEC_DEVICE_ void load_some(const Bits *from, uint64_t stride, uint32_t present, Bits *four) \
    {                                                                                              \
        Held a = four[0], b = four[1], c = four[2], d = four[3];                                   \
        asm volatile(GPUVEC_SOME_OF_FOUR_("ld.global." type " ", ", [at]")                         \
                     : "+" bank(a), "+" bank(b), "+" bank(c), "+" bank(d)                          \
                     : "l"(from), "l"(stride), "r"(present)                                        \
                     : "memory");                                                                  \
        four[0] = Bits(a), four[1] = Bits(b), four[2] = Bits(c), four[3] = Bits(d);                \
    }                                                                                              \
    GPUVEC_DEVICE_ void store_some(Bits *to, uint64_t stride, uint32_t present, Held a, Held b,    \
                                   Held c, Held d)                                                 \
    {                                                                                              \
        asm volatile(GPUVEC_SOME_OF_FOUR_("st.global." type " [at], ", "")                         \
                     : /* no results */                                                            \
                     : bank(a), bank(b), bank(c), bank(d), "l"(to), "l"(stride), "r"(present)      \
                     : "memory");                                                                  \
    }
GPUVEC_DEFINE_SOME_(uint8_t, uint32_t, "u8", "r")
GPUVEC_DEFINE_SOME_(uint16_t, uint32_t, "u16", "r")
GPUVEC_DEFINE_SOME_(uint32_t, uint32_t, "b32", "r")
GPUVEC_DEFINE_SOME_(uint64_t, uint64_t, "b64", "l")

// ---- Shared memory ----

// The bytes that the launch asked for, aligned to 16.
template <class T>
GPUVEC_DEVICE_ T *dynamic_shared()
{
    extern __shared__ uint4 gpuvec_dynamic_shared[];

    return reinterpret_cast<T *>(gpuvec_dynamic_shared);
}

// The same pointer, which the compiler cannot work out anew at each use. It is a warp call.
template <class T>
GPUVEC_DEVICE_ T *held_in_register(T *shared)
{
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(shared));

    return static_cast<T *>(__cvta_shared_to_generic(shuffle_xor(address, 0)));
}

// The same number. Nothing that depends on it is moved out of the loop that this is in.
GPUVEC_DEVICE_ int32_t kept_in_loop(int32_t number)
{
    asm volatile("" : "+r"(number));
    return number;
}

[[maybe_unused]] constexpr bool has_async_copy = GPUVEC_ARCH_ >= 800;

// Where has_async_copy, starts to copy 4, 8 or 16 bytes. Only 16 can go past the L1 cache.
template <int32_t Bytes, bool ThroughL1>
GPUVEC_DEVICE_ void start_copy([[maybe_unused]] void *shared, [[maybe_unused]] const void *global)
{
#if GPUVEC_ARCH_ >= 800
    const auto to = static_cast<uint32_t>(__cvta_generic_to_shared(shared));

    if constexpr (ThroughL1)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(Bytes)
                     : "memory");
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(Bytes)
                     : "memory");
#endif
}

// Waits for the copies that this thread has started.
GPUVEC_DEVICE_ void finish_copies()
{
#if GPUVEC_ARCH_ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// ---- Launches ----

// Each thread of a kernel that may start early calls this before it touches global memory.
GPUVEC_DEVICE_ void wait_for_earlier_kernels()
{
#if GPUVEC_ARCH_ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#ifndef __CUDACC_RTC__

struct kernel_shape {
    dim3 blocks;
    uint32_t threads;
    size_t shared_bytes = 0;
    bool starts_early = false; // as the kernel before it ends; only if can_start_early
};

// What cudaLaunchKernel and its kin take for a kernel.
template <class... Parameters>
const void *address_of(void (*kernel)(Parameters...))
{
    return reinterpret_cast<const void *>(kernel);
}

// A new GPU may be running code that was built for an old one, which would not wait.
inline bool can_start_early(const cudaFuncAttributes &kernel)
{
    return kernel.ptxVersion >= 90;
}

// Returns this launch's own error. After chevrons, cudaGetLastError may give an older one.
template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const kernel_shape &shape, cudaStream_t stream,
                   const Arguments &...arguments)
{
    cudaLaunchAttribute early = {};

    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;

    const cudaLaunchConfig_t config = {shape.blocks, shape.threads, shape.shared_bytes,
                                       stream,       &early,        shape.starts_early ? 1U : 0U};

    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#endif

} // namespace gpuvec::detail::vendor

#undef GPUVEC_ARCH_
#undef GPUVEC_DEVICE_

// ---- 16-bit floats, as bits. Generated code gets this part only where it is used ----

#ifndef GPUVEC_CUDA_VENDOR_HALVES
#define GPUVEC_CUDA_VENDOR_HALVES

namespace gpuvec::detail::vendor
{

[[maybe_unused]] constexpr bool converts_f16 = true;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
[[maybe_unused]] constexpr bool converts_bf16 = true;
#else
[[maybe_unused]] constexpr bool converts_bf16 = false;
#endif

__device__ __forceinline__ uint16_t f16_of(float value)
{
    uint16_t bits;

    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

__device__ __forceinline__ float value_of_f16(uint32_t bits)
{
    float value;

    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<uint16_t>(bits)));
    return value;
}

// Only where converts_bf16.
__device__ __forceinline__ uint16_t bf16_of([[maybe_unused]] float value)
{
    uint16_t bits = 0;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#endif
    return bits;
}

} // namespace gpuvec::detail::vendor

#endif // GPUVEC_CUDA_VENDOR_HALVES

#endif
