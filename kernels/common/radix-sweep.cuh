// SPDX-License-Identifier: MIT
// One sweep of a radix sort, on one byte of the keys. Both libraries sort with it.
//
// The method is Adinets and Merrill's Onesweep, as in CUB. It is written out here because the
// callers have already counted the bytes, and because a sweep can number the items as it goes.
#pragma once

#include "warp.cuh"

namespace gpu::radix
{

constexpr unsigned digits = 256, digit_warps = digits / warp_size;

// Long tiles write longer stretches, and short ones fill the GPU. A team's first threads each look
// after one digit.
template <class K, bool Carries, class P, unsigned Team, unsigned Rows, unsigned Blocks>
struct tiling {
    using Key = K;
    using Payload = P;
    static constexpr bool carries = Carries; // payloads
    static constexpr unsigned team = Team, rows = Rows, length = Team * Rows, blocks = Blocks;
};

// As many pairs as a thread has registers for, and a medium tile 64 KiB.
template <class Key, class Payload>
constexpr unsigned long_rows = sizeof(Key) + sizeof(Payload) == 8    ? 24
                               : sizeof(Key) + sizeof(Payload) == 12 ? 18
                                                                     : 13;

template <class Key, bool Carries, class Payload = uint32_t>
using short_tiles = tiling<Key, Carries, Payload, digits, 8, 4>;
template <class Key, bool Carries, class Payload = uint32_t>
using medium_tiles = tiling<Key, Carries, Payload, digits, long_rows<Key, Payload>, 3>;
template <class Key, bool Carries, class Payload = uint32_t>
using long_tiles = tiling<Key, Carries, Payload, 3 * digits, long_rows<Key, Payload>, 1>;

constexpr uint64_t fewest_in_medium_tiles = 1 << 21, fewest_in_long_tiles = 1 << 23;
// Tiles whose states are read at once in the look-back, and how far ahead a sweep prefetches.
constexpr int window = 4;
constexpr unsigned sweeps_ahead = 64;

struct key_arrays {
    void *keys;
    void *payloads; // in what a sweep reads, NULL stands for each key's position
};

// For keys that are sorted as they lie. Another such type may change them as they are first read,
// rank two alike, and store the last sweep's results in its own way.
struct plain_keys {
    static constexpr bool encodes = false, finishes = false;

    template <class Key>
    __device__ Key encoded(Key key) const
    {
        return key;
    }
    template <class Key>
    __device__ Key ranked(Key key) const
    {
        return key;
    }
    template <class Key>
    __device__ void finish(uint32_t, Key, uint32_t) const
    {
    }
};

struct sweep {
    key_arrays from, to;
    const uint32_t *totals; // by digit
    uint32_t *states;       // by tile and digit, all zero
    uint64_t *zeroed;       // for the next launch
    uint32_t zeroed_words, count, shift;
};

// A tile's pairs in sorted order. Narrow ones lie together, to be moved in one access.
template <class Key, bool Carries, class Payload, unsigned length>
struct staged_pairs {
    Key keys[length];
    Payload payloads[length];

    __device__ void put(unsigned place, Key key, Payload payload)
    {
        keys[place] = key;
        payloads[place] = payload;
    }
    __device__ Key get(unsigned place, Payload &payload) const
    {
        payload = payloads[place];
        return keys[place];
    }
};

template <class Key, unsigned length>
struct staged_pairs<Key, false, uint32_t, length> {
    Key keys[length];

    __device__ void put(unsigned place, Key key, uint32_t)
    {
        keys[place] = key;
    }
    __device__ Key get(unsigned place, uint32_t &payload) const
    {
        payload = 0;
        return keys[place];
    }
};

template <unsigned length>
struct staged_pairs<uint32_t, true, uint32_t, length> {
    uint2 pairs[length];

    __device__ void put(unsigned place, uint32_t key, uint32_t payload)
    {
        pairs[place] = {key, payload};
    }
    __device__ uint32_t get(unsigned place, uint32_t &payload) const
    {
        const uint2 pair = pairs[place];

        payload = pair.y;
        return pair.x;
    }
};

template <class Tiling>
struct tile_memory {
    // First a count, then where the warp's next such key goes.
    uint32_t places[Tiling::team / warp_size][digits];
    uint32_t offsets[digits]; // from a staged place to the final one
    uint64_t warp_sums[digit_warps];
    staged_pairs<typename Tiling::Key, Tiling::carries, typename Tiling::Payload, Tiling::length>
        staged;
};

// For a digit's thread, the sum over the earlier ones. It is a barrier.
__device__ inline uint64_t sum_before_thread(uint64_t (&warp_sums)[digit_warps], uint64_t own)
{
    uint64_t sum = sum_through_lane(own);

    if (lane() == warp_size - 1 && warp() < digit_warps)
        warp_sums[warp()] = sum;
    __syncthreads();
#pragma unroll
    for (unsigned other = 0; other < digit_warps - 1; other++)
        sum += other < warp() ? warp_sums[other] : 0;
    return sum - own;
}

// A digit's state in a tile: 0, then the tile's count plus 1, then the running total plus this.
constexpr uint32_t running = 1 << 16;

// How many keys of the earlier tiles have this thread's digit. In look-back.cuh a warp seeks
// one sum; here each thread seeks its own.
__device__ inline uint32_t count_in_earlier_tiles(const uint32_t *own_state)
{
    uint32_t before = 0;

    for (int passed = 0;;) {
        uint32_t states[window];

#pragma unroll
        for (int k = 0; k < window; k++) {
            const int distance = passed + k + 1;

            states[k] = distance <= static_cast<int>(blockIdx.x)
                            ? load_relaxed(own_state - distance * static_cast<int>(digits))
                            : running;
        }
#pragma unroll
        for (int k = 0; k < window && states[k]; k++, passed++) {
            if (states[k] >= running)
                return before + states[k] - running;
            before += states[k] - 1;
        }
    }
}

template <class Tiling, class Coding>
class sweeper
{
    using Key = typename Tiling::Key;
    using Payload = typename Tiling::Payload;
    static constexpr unsigned team = Tiling::team, rows = Tiling::rows;

  public:
    // cppcheck-suppress uninitMemberVar ; payloads are loaded before they are read
    __device__ sweeper(const sweep &one_pass, const Coding &its_coding, tile_memory<Tiling> &memory)
        : pass(one_pass), coding(its_coding), tile(memory), first(blockIdx.x * full_length),
          length(min(one_pass.count - first, full_length))
    {
    }

    __device__ void run()
    {
        uint32_t *const state = pass.states + blockIdx.x * digits + threadIdx.x;
        const uint64_t total = has_digit() ? pass.totals[threadIdx.x] : 0;

        if (length == full_length)
            load<true>();
        else
            load<false>();
        prepare_others();

        const uint32_t own = count_digits();

        if (has_digit())
            store_relaxed(state, own + 1);

        const uint64_t starts = sum_before_thread(tile.warp_sums, total << 32 | own);

        if (has_digit())
            place_warps(static_cast<uint32_t>(starts));
        __syncthreads();
        stage();
        if (has_digit()) {
            const uint32_t before = count_in_earlier_tiles(state);

            // Near 2^32 a total does not fit, and the few tiles after it look further back.
            if (before + own <= UINT32_MAX - running)
                store_relaxed(state, before + own + running);
            tile.offsets[threadIdx.x] = static_cast<uint32_t>((starts >> 32) - starts) + before;
        }
        __syncthreads();
        if (coding.finishes)
            store<true>();
        else
            store<false>();
    }

  private:
    static constexpr unsigned full_length = Tiling::length;
    static_assert(full_length + 1 < running, "a tile's own count is told from a running total");

    __device__ static bool has_digit()
    {
        return team == digits || threadIdx.x < digits;
    }

    __device__ unsigned digit_of(Key key) const
    {
        return static_cast<unsigned>(coding.ranked(key) >> pass.shift) % digits;
    }

    // Places past the end take the highest key, and so stay past the end.
    template <bool is_full>
    __device__ void load()
    {
        const unsigned start = warp() * rows * warp_size + lane();
        const Key *from_keys = static_cast<const Key *>(pass.from.keys) + first + start;

#pragma unroll
        for (unsigned row = 0, i = 0; row < rows; row++, i += warp_size)
            keys[row] = is_full || start + i < length ? from_keys[i] : ~Key{0};
        if (coding.encodes) {
#pragma unroll
            for (unsigned row = 0, i = 0; row < rows; row++, i += warp_size)
                keys[row] = is_full || start + i < length ? coding.encoded(keys[row]) : keys[row];
        }
        if (Tiling::carries && pass.from.payloads) {
            const Payload *from_payloads =
                static_cast<const Payload *>(pass.from.payloads) + first + start;

#pragma unroll
            for (unsigned row = 0, i = 0; row < rows; row++, i += warp_size)
                payloads[row] = is_full || start + i < length ? from_payloads[i] : 0;
        } else {
#pragma unroll
            for (unsigned row = 0; row < rows; row++)
                payloads[row] = first + start + row * warp_size;
        }
    }

    __device__ void prepare_others() const
    {
        const uint64_t ahead = static_cast<uint64_t>(first) + sweeps_ahead * full_length;

        if (threadIdx.x == 0 && ahead + full_length <= pass.count) {
            prefetch_range(static_cast<const Key *>(pass.from.keys) + ahead, full_length);
            if (Tiling::carries && pass.from.payloads)
                prefetch_range(static_cast<const Payload *>(pass.from.payloads) + ahead,
                               full_length);
        }
        for (uint32_t i = blockIdx.x * team + threadIdx.x; i < pass.zeroed_words;
             i += gridDim.x * team)
            pass.zeroed[i] = 0;
    }

    // Returns how many keys of the tile have this thread's digit.
    __device__ uint32_t count_digits()
    {
        uint32_t count = 0;

#pragma unroll
        for (unsigned i = 0; i < digits; i += warp_size)
            tile.places[warp()][i + lane()] = 0;
        sync_warp();
#pragma unroll
        for (unsigned row = 0; row < rows; row++)
            atomicAdd(&tile.places[warp()][digit_of(keys[row])], 1);
        __syncthreads();
#pragma unroll
        for (unsigned other = 0; other < team / warp_size; other++)
            count += has_digit() ? tile.places[other][threadIdx.x] : 0;
        return count;
    }

    __device__ void place_warps(uint32_t place)
    {
#pragma unroll
        for (unsigned other = 0; other < team / warp_size; other++) {
            const uint32_t count = tile.places[other][threadIdx.x];

            tile.places[other][threadIdx.x] = place;
            place += count;
        }
    }

    // The last lane with each digit takes the places for all of them.
    __device__ void stage()
    {
#pragma unroll
        for (unsigned row = 0; row < rows; row++) {
            const unsigned digit = digit_of(keys[row]), peers = lanes_with_same_bits<0, 8>(digit);
            const unsigned last = last_of(peers), rank = __popc(before_lane(peers));
            unsigned place = 0;

            if (lane() == last)
                place = atomicAdd(&tile.places[warp()][digit], rank + 1);
            tile.staged.put(shuffle(place, last) + rank, keys[row], payloads[row]);
        }
    }

    template <bool Finishes>
    __device__ void store_one(unsigned place) const
    {
        Payload payload;
        const Key key = tile.staged.get(place, payload);
        const uint32_t to = tile.offsets[digit_of(key)] + place;

        if (Finishes)
            return coding.finish(to, key, static_cast<uint32_t>(payload));
        static_cast<Key *>(pass.to.keys)[to] = key;
        if (Tiling::carries)
            static_cast<Payload *>(pass.to.payloads)[to] = payload;
    }

    template <bool Finishes>
    __device__ void store() const
    {
        if (length == full_length) {
#pragma unroll
            for (unsigned row = 0; row < rows; row++)
                store_one<Finishes>(row * team + threadIdx.x);
        } else {
            for (unsigned place = threadIdx.x; place < length; place += team)
                store_one<Finishes>(place);
        }
    }

    const sweep &pass;
    const Coding &coding;
    tile_memory<Tiling> &tile;
    const uint32_t first, length;
    Key keys[rows];
    Payload payloads[rows];
};

template <class Tiling>
uint32_t tiles_for(uint64_t items)
{
    return static_cast<uint32_t>((items + Tiling::length - 1) / Tiling::length);
}

// Of one sweep's states. Sweeps use two sets in turn.
template <class Tiling>
size_t state_bytes(uint64_t items)
{
    return size_t{tiles_for<Tiling>(items)} * digits * sizeof(uint32_t);
}

// Enough for any tiling that with_tiling may choose.
inline size_t most_state_bytes(uint64_t items)
{
    return items < fewest_in_medium_tiles
               ? state_bytes<short_tiles<uint64_t, true>>(items)
               : state_bytes<medium_tiles<uint64_t, true, uint64_t>>(items);
}

// Calls sort with a tiling. Only some GPUs have the shared memory for long tiles.
template <class Key, bool Carries, class Payload = uint32_t, class Sort>
auto with_tiling(uint64_t items, size_t most_shared_bytes, Sort sort)
{
    if (items < fewest_in_medium_tiles)
        return sort(short_tiles<Key, Carries, Payload>());
    if (items < fewest_in_long_tiles ||
        most_shared_bytes < sizeof(tile_memory<long_tiles<Key, Carries, Payload>>))
        return sort(medium_tiles<Key, Carries, Payload>());
    return sort(long_tiles<Key, Carries, Payload>());
}

} // namespace gpu::radix
