// SPDX-License-Identifier: MIT
// A series of tiny batches, each of which is waited for, against a sorted array.
#include <utility>
#include <vector>

#include "cub-pairs.cuh"
#include "map-contest.cuh"

namespace bench
{
namespace
{

// Enough that the work which a flush puts off is paid for.
constexpr int64_t series = 256;

// No two numbers give one key, since each step can be undone.
__device__ uint64_t scramble(uint64_t number, int bits)
{
    for (int round = 0; round < 3; round++) {
        number = number * 0x9e3779b97f4a7c15U & UINT64_MAX >> (64 - bits);
        number ^= number >> bits / 2;
    }
    return number;
}

template <class T>
owned_vector wrap(const contest &on, gpuvec_type type, T *data, size_t n)
{
    gpuvec_vector *made;

    on.require_ok(gpuvec_vector_wrap(on.ctx, type, data, n, &made));
    return owned_vector(made);
}

template <class Key, class T>
__global__ void add_to_stored(pairs<Key, T> store, uint32_t count, pairs<Key, T> batch)
{
    const uint32_t i = threadIdx.x;

    atomicAdd(&store.values[bisect(store.keys, 0, count, batch.keys[i])], batch.values[i]);
}

// The peer. It is told whether a batch's keys are new, which the map has to find out.
template <class Key, class T>
class sorted_array
{
  public:
    sorted_array(const contest &on, size_t most, int batch_length)
        : room(on, most), keys(on, most), spare_keys(on, most), batch_keys(on, batch_length),
          values(on, most), spare_values(on, most), batch_values(on, batch_length),
          bits(key_bits(on.job)), length(batch_length)
    {
    }

    void load(pairs<Key, T> from, int n)
    {
        count = n;
        cub_sort_bits(room, as_words(from), as_words(store), n, bits);
    }
    void add_new(pairs<Key, T> batch)
    {
        const auto sorted = as_words(pairs_of(batch_keys, batch_values));

        cub_sort_bits(room, as_words(batch), sorted, length, bits);
        cub_merge(room, as_words(store), count, sorted, length, as_words(spare));
        std::swap(store, spare);
        count += length;
    }
    void add_present(pairs<Key, T> batch) const
    {
        add_to_stored<<<1, length, 0, room.stream>>>(store, count, batch);
        require(cudaGetLastError());
    }
    bool equals(const contest_map &map) const
    {
        return map.has_entries(store.keys, store.values, count);
    }

  private:
    cub_room room;
    const array<Key> keys, spare_keys, batch_keys;
    const array<T> values, spare_values, batch_values;
    const int bits, length;
    pairs<Key, T> store = pairs_of(keys, values), spare = pairs_of(spare_keys, spare_values);
    int count = 0;
};

template <class Key, class T>
void time_series(contest &on, bool keys_are_new)
{
    const size_t stored = on.job.extent[1], length = on.job.number, steps = on.rounds(series);
    const size_t all = stored + steps * length;
    const array<Key> keys(on, all);
    const array<T> values(on, all);
    const pairs<Key, T> batches = {keys.data() + (keys_are_new ? stored : 0),
                                   values.data() + stored};
    const owned_vector first_keys = wrap(on, on.job.key_type, keys.data(), stored);
    const owned_vector first_values = wrap(on, on.job.type, values.data(), stored);
    const bool ascends = on.job.variant == VARIANT_ASCENDING;
    const int bits = key_bits(on.job);
    std::vector<owned_vector> batch_keys, batch_values;
    sorted_array<Key, T> peer(on, all, int(length));
    const contest_map map(on, "sum");
    const auto theirs = [&] {
        for (size_t step = 0; step < steps; step++) {
            if (keys_are_new)
                peer.add_new(batches.from(step * length));
            else
                peer.add_present(batches.from(step * length));
            require(cudaStreamSynchronize(on.stream));
        }
    };
    const auto ours = [&] {
        for (size_t step = 0; step < steps; step++) {
            map.add(batch_keys[step].get(), batch_values[step].get());
            require(cudaStreamSynchronize(on.stream));
        }
    };

    require(steps * length <= stored, "the batches name more keys than are stored");
    generate(on, keys, [=] __device__(size_t i) { return ascends ? 3 * i : scramble(i, bits); });
    generate(on, values, [] __device__(size_t i) { return tag_of(i); });
    for (size_t first = 0; first < steps * length; first += length) {
        batch_keys.push_back(wrap(on, on.job.key_type, batches.keys + first, length));
        batch_values.push_back(wrap(on, on.job.type, batches.values + first, length));
    }
    on.iterations = int64_t(steps);
    on.time_peer(keys_are_new ? "CUB sort, merge" : "one kernel",
                 {[&] { peer.load(pairs_of(keys, values), int(stored)); }, theirs, nullptr});
    on.time_ours({[&] { map.rebuild(first_keys.get(), first_values.get()); }, ours,
                  [&] { return peer.equals(map); }});
}

template <class Key, class T>
void add_new_keys(contest &on)
{
    time_series<Key, T>(on, true);
}

template <class Key, class T>
void add_present_keys(contest &on)
{
    time_series<Key, T>(on, false);
}

} // namespace
} // namespace bench

void contest_tiny_new(const contest_terms *terms, trial *one)
{
    bench::hold(terms, one, FOR_MAP_TYPES(one->problem, bench::add_new_keys));
}

void contest_tiny_present(const contest_terms *terms, trial *one)
{
    bench::hold(terms, one, FOR_MAP_TYPES(one->problem, bench::add_present_keys));
}
