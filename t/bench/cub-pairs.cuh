// SPDX-License-Identifier: MIT
// CUB's steps on keys of u32 or u64 with values of 4 or 8 bytes, each compiled in one file.
#pragma once

#include "contest.cuh"

namespace bench
{

template <class Key, class T>
struct pairs {
    Key *keys;
    T *values;

    pairs from(size_t first) const
    {
        return {keys + first, values + first};
    }
};

template <class Key, class T>
pairs<Key, T> pairs_of(const array<Key> &keys, const array<T> &values)
{
    return {keys.data(), values.data()};
}

// A step that only moves values sees them as unsigned words, which halves its instances.
template <class T>
using word_of = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class Key, class T>
pairs<Key, word_of<T>> as_words(pairs<Key, T> given)
{
    return {given.keys, reinterpret_cast<word_of<T> *>(given.values)};
}

// Scratch for any step on so many pairs. The sort needs most: a copy of them, and a little more.
class cub_room
{
  public:
    cub_room(const contest &on, size_t most)
        : stream(on.stream), bytes(18 * most + (size_t{1} << 22)), scratch(allocate(on, bytes))
    {
    }

    // Where a step puts its count. It is pinned, so that reading it costs a wait and no copy.
    static int *count()
    {
        static int *pinned;

        if (!pinned)
            require(cudaMallocHost(&pinned, sizeof *pinned));
        return pinned;
    }
    uint32_t wait_for_count() const
    {
        require(cudaStreamSynchronize(stream));
        return static_cast<uint32_t>(*count());
    }

    const cudaStream_t stream;
    size_t bytes; // CUB takes it by reference
    const std::shared_ptr<void> scratch;
};

struct add_values {
    template <class T>
    __host__ __device__ T operator()(T a, T b) const
    {
        return a + b;
    }
};

struct larger_magnitude {
    template <class T>
    __host__ __device__ T operator()(T a, T b) const
    {
        return fabs(b) > fabs(a) ? b : a;
    }
};

// Stable, and on the low bits alone.
template <class Key, class Word>
void cub_sort_bits(cub_room &room, pairs<Key, Word> in, pairs<Key, Word> out, int n, int bits);
template <class Key, class Word>
void cub_merge(cub_room &room, pairs<Key, Word> a, int a_count, pairs<Key, Word> b, int b_count,
               pairs<Key, Word> out);

// These leave the length of their output in the room's count.

template <class Key, class T, class Reducer>
void cub_fold_runs(cub_room &room, pairs<Key, T> in, pairs<Key, T> out, int n, Reducer reducer);
// Each run's key, and where it starts.
template <class Key>
void cub_find_runs(cub_room &room, const Key *sorted, pairs<Key, uint32_t> out, int n);
template <class Word>
void cub_select(cub_room &room, const Word *in, const bool *keep, Word *out, int n);
template <class Key, class Word>
void cub_select_pairs(cub_room &room, pairs<Key, Word> in, const bool *keep, pairs<Key, Word> out,
                      int n);

} // namespace bench
