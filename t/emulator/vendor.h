// SPDX-License-Identifier: MIT
// include/gpuvec-cuda/vendor.cuh, for the CPU. The compiler reads this file first, and it takes
// that header's guard, so a kernel's source needs no change.
#ifndef GPUVEC_CUDA_VENDOR_CUH
#define GPUVEC_CUDA_VENDOR_CUH
#define GPUVEC_CUDA_VENDOR_HALVES

#include <utility>

#include "cuda_runtime.h"
#include "language.h"

namespace emulator
{

template <class T>
const warp_values &bring(uint32_t lanes, T value)
{
    static_assert(sizeof value <= sizeof(uint64_t));
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof value);
    return meet_lanes(lanes, bits);
}

// source gives the lane to read, from this one's number.
template <class T, class Source>
T shuffle(uint32_t lanes, T value, Source source)
{
    const warp_values &all = bring(lanes, value);
    const uint32_t lane = source(all.own_lane);

    if (lane < lanes_in_warp)
        memcpy(&value, &all.of_lane[lane], sizeof value);
    return value;
}

template <class... Parameters, size_t... I>
void call_with(void (*kernel)(Parameters...), [[maybe_unused]] void **arguments,
               std::index_sequence<I...>)
{
    kernel(*static_cast<Parameters *>(arguments[I])...);
}

template <class... Parameters>
void call(const void *kernel, void **arguments)
{
    call_with(reinterpret_cast<void (*)(Parameters...)>(kernel), arguments,
              std::index_sequence_for<Parameters...>{});
}

} // namespace emulator

namespace gpuvec::detail::vendor
{

// ---- Warps ----

using lane_mask = uint32_t;
constexpr uint32_t warp_size_log2 = 5, warp_size = emulator::lanes_in_warp;
constexpr lane_mask all_lanes = ~lane_mask{0};
constexpr uint32_t resident_threads = emulator::most_threads;

inline void sync_warp(emulator::source_line at = emulator::source_line::here())
{
    if (!emulator::is_removed(at))
        emulator::meet_lanes(all_lanes, 0);
}

template <class T>
T shuffle(T value, uint32_t from_lane)
{
    return emulator::shuffle(all_lanes, value, [=](uint32_t) { return from_lane % warp_size; });
}

template <class T>
T shuffle_up(T value, uint32_t distance, lane_mask lanes = all_lanes)
{
    return emulator::shuffle(lanes, value, [=](uint32_t own) { return own - distance; });
}

template <class T>
T shuffle_down(T value, uint32_t distance)
{
    return emulator::shuffle(all_lanes, value, [=](uint32_t own) { return own + distance; });
}

template <class T>
T shuffle_xor(T value, uint32_t lane_bits)
{
    return emulator::shuffle(all_lanes, value, [=](uint32_t own) { return own ^ lane_bits; });
}

inline lane_mask lanes_where(bool holds)
{
    return emulator::meet_lanes(all_lanes, holds).not_zero;
}

inline bool any_lane(bool holds)
{
    return lanes_where(holds) != 0;
}

template <class T>
lane_mask lanes_with_same(T value)
{
    const emulator::warp_values &all = emulator::bring(all_lanes, value);
    lane_mask same = 0;

    for (uint32_t lane = 0; lane < warp_size; lane++)
        same |= lane_mask{all.of_lane[lane] == all.of_lane[all.own_lane]} << lane;
    return same;
}

template <uint32_t First, uint32_t End>
lane_mask lanes_with_same_bits(uint32_t value)
{
    return lanes_with_same(value % (1U << End) >> First);
}

template <class T>
T warp_sum(T value)
{
    uint64_t sum = 0;

    for (const uint64_t term : emulator::bring(all_lanes, value).of_lane)
        sum += term;
    return static_cast<T>(sum);
}

// ---- Arithmetic ----

constexpr bool has_extremes_with_nan = false;

template <bool Greatest>
float extreme_with_nan(float a, float b);

constexpr bool converts_f16 = false, converts_bf16 = false;

uint16_t f16_of(float value);
float value_of_f16(uint32_t bits);
uint16_t bf16_of(float value);

// ---- Signals ----

// Some loops wait on this with no back_off.
inline uint32_t load_relaxed(const uint32_t *word)
{
    constexpr uint32_t loads_in_a_turn = 64;
    static uint32_t loads;

    if (++loads % loads_in_a_turn == 0)
        emulator::give_way();
    return *word;
}

inline void store_relaxed(uint32_t *word, uint32_t value)
{
    *word = value;
}

inline uint32_t load_acquiring(const uint32_t *word)
{
    return *word;
}

inline void store_releasing(uint32_t *word, uint32_t value)
{
    *word = value;
}

inline void release_to_host(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

inline uint32_t increment_in_order(uint32_t *counter, uint32_t last)
{
    return atomicInc(counter, last);
}

inline uint32_t add_in_order(uint32_t *counter, uint32_t term)
{
    return atomicAdd(counter, term);
}

inline void back_off(uint32_t)
{
    emulator::give_way();
}

// ---- Atomic updates ----

template <class T>
void add_in_global(T *element, T value)
{
    atomicAdd(element, value);
}

template <class T>
void and_in_global(T *element, T value)
{
    atomicAnd(element, value);
}

template <class T>
void or_in_global(T *element, T value)
{
    atomicOr(element, value);
}

template <class T>
void xor_in_global(T *element, T value)
{
    atomicXor(element, value);
}

// ---- Caches ----

inline void prefetch_line(const void *) {}
inline void prefetch_range(const void *, uint32_t) {}

template <class T>
T load_streaming(const T *from)
{
    return *from;
}

template <class T>
void store_streaming(T *to, T value)
{
    *to = value;
}

inline void store_at_once(uint4 *to, uint4 value)
{
    *to = value;
}

template <class Bits>
void load_some(const Bits *from, uint64_t stride, uint32_t present, Bits *four)
{
    for (uint32_t i = 0; i < 4; i++)
        if (present >> i & 1)
            four[i] = from[int64_t(i * stride) / int64_t(sizeof(Bits))];
}

template <class Bits>
void store_some(Bits *to, uint64_t stride, uint32_t present, Bits a, Bits b, Bits c, Bits d)
{
    const Bits four[] = {a, b, c, d};

    for (uint32_t i = 0; i < 4; i++)
        if (present >> i & 1)
            to[int64_t(i * stride) / int64_t(sizeof(Bits))] = four[i];
}

// ---- Shared memory ----

template <class T>
T *dynamic_shared()
{
    return static_cast<T *>(emulator::dynamic_shared_memory());
}

template <class T>
T *held_in_register(T *shared)
{
    return shuffle_xor(shared, 0);
}

inline int32_t kept_in_loop(int32_t number)
{
    return number;
}

constexpr bool has_async_copy = true;

template <int32_t Bytes, bool ThroughL1>
void start_copy(void *shared, const void *global)
{
    emulator::start_copy(shared, global, Bytes);
}

using emulator::finish_copies;

// ---- Launches ----

inline void wait_for_earlier_kernels()
{
    emulator::note_wait_for_earlier_kernels();
}

struct kernel_shape {
    dim3 blocks;
    uint32_t threads;
    size_t shared_bytes = 0;
    bool starts_early = false;
};

template <class... Parameters>
const void *address_of(void (*kernel)(Parameters...))
{
    const auto *address = reinterpret_cast<const void *>(kernel);

    emulator::declare_kernel(address, emulator::call<Parameters...>);
    return address;
}

inline bool can_start_early(const cudaFuncAttributes &)
{
    return true;
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), const kernel_shape &shape, cudaStream_t,
                   const Arguments &...arguments)
{
    return [&](Parameters... converted) {
        void *addresses[] = {&converted..., nullptr};

        return emulator::launch(address_of(kernel), shape.blocks, shape.threads, addresses,
                                shape.shared_bytes, shape.starts_early);
    }(arguments...);
}

} // namespace gpuvec::detail::vendor

#endif
