// SPDX-License-Identifier: MIT
// What the kernels of a sort pass share. program/order.h describes the pass.
#pragma once

#include "common/radix-sweep.cuh"
#include "gpuvec/program/order.h"
#include "gpuvec/runtime/context.h"

namespace gvec
{

// A kernel's parameter.
struct sort_words {
    gvec_word words[GVEC_SORT_WORDS];

    __host__ __device__ uint32_t operator[](uint32_t word) const
    {
        return static_cast<uint32_t>(words[word]);
    }
};

// program/order.h's functions for keys of either width.
template <class Key>
struct coding;

#define GVEC_WRAP_CODING(bits)                                                                     \
    template <>                                                                                    \
    struct coding<uint##bits##_t> {                                                                \
        using Key = uint##bits##_t;                                                                \
        gvec_coding##bits facts;                                                                   \
        explicit coding(const sort_words &pass) : facts(gvec_coding_of##bits(pass.words)) {}       \
        __device__ Key code_of(Key element) const                                                  \
        {                                                                                          \
            return gvec_code_of##bits(&facts, element);                                            \
        }                                                                                          \
        __device__ Key element_of(Key code) const                                                  \
        {                                                                                          \
            return gvec_element_of##bits(&facts, code);                                            \
        }                                                                                          \
        __device__ Key rank_of(Key code) const                                                     \
        {                                                                                          \
            return gvec_rank_of##bits(&facts, code);                                               \
        }                                                                                          \
    };
GVEC_WRAP_CODING(32)
GVEC_WRAP_CODING(64)

template <class Key>
__device__ Key rank_at(const sort_words &pass, const coding<Key> &codes, uint64_t position)
{
    return codes.rank_of(codes.code_of(
        static_cast<const Key *>(gvec_pointer(pass.words[GVEC_SORT_INPUT]))[position]));
}

// Up to here, counting each key's rank beats a radix sort's many launches.
constexpr uint32_t most_ranked = 8192;
constexpr uint32_t reading_threads = 512, reading_blocks = 3;
// Some GPUs hold fewer.
constexpr uint32_t resident_readers = gpu::resident_threads < reading_blocks * reading_threads
                                          ? gpu::resident_threads / reading_threads
                                          : reading_blocks;

// The launch calls visit(element) for each of that many elements, in no order.
template <class Key, class Visit>
__device__ void for_each_element(const Key *elements, uint32_t count, Visit visit)
{
    constexpr uint32_t at_once = 64 / sizeof(Key), tile = at_once * reading_threads;

    for (uint64_t first = blockIdx.x * tile + threadIdx.x; first < count;
         first += gridDim.x * tile) {
        Key held[at_once];

        if (first + tile <= count) {
#pragma unroll
            for (uint32_t i = 0; i < at_once; i++)
                held[i] = elements[first + i * reading_threads];
#pragma unroll
            for (uint32_t i = 0; i < at_once; i++)
                visit(held[i]);
        } else {
            for (uint64_t i = first; i < count; i += reading_threads)
                if (i - first < tile)
                    visit(elements[i]);
        }
    }
}

inline uint32_t blocks_to_read(const gvec_gpu &gpu, uint64_t count)
{
    return static_cast<uint32_t>(gvec_min_i64(gvec_divide_up(count, 8 * reading_threads),
                                              int64_t{reading_blocks} * gpu.processors));
}

// Hands out the parts of a workspace.
class carver
{
  public:
    explicit carver(gvec_word workspace) : start(workspace) {}

    template <class T>
    T *take(size_t count)
    {
        const gvec_word address = start + used;

        used += (count * sizeof(T) + 255) / 256 * 256;
        return reinterpret_cast<T *>(address);
    }

    const gvec_word start;
    size_t used = 0;
};

// What a radix sort is to do. Keys are elements, or with payloads codes that are ranked already.
struct sweeps_job {
    const void *keys;
    const uint32_t *payloads;
    uint32_t count;
    void *output;
    uint32_t index_size; // as the pass has it
};

// With no stream, each of these only carves out its memory.
template <class Key>
cudaError_t sort_by_sweeps(const gvec_gpu &gpu, const sort_words &pass, const sweeps_job &job,
                           carver &memory, const cudaStream_t *stream);
template <class Key>
cudaError_t sort_slice(const gvec_gpu &gpu, const sort_words &pass, carver &memory,
                       const cudaStream_t *stream);

} // namespace gvec
