// SPDX-License-Identifier: MIT
// Random lookups among uneven keys, against the same lookups among even ones.
#include <cmath>

#include "map-contest.cuh"

namespace bench
{
namespace
{

constexpr size_t entries_per_query = 4;

// The key of each position. They ascend strictly.
struct stored_keys {
    data_variant variant;
    uint64_t count, clusters;
    uint64_t side; // of the least cube that has count cells
    int bits;

    __device__ static uint64_t even(uint64_t position)
    {
        return 4 * position + bench_hash(position) % 4;
    }

    __device__ uint64_t operator()(uint64_t i) const
    {
        const uint64_t top = UINT64_MAX >> (64 - bits);

        switch (variant) {
        case VARIANT_OUTLIER:
            return i + 1 < count ? even(i) : top;
        case VARIANT_CLUSTERS: { // each lies anywhere in its share of the range
            const uint64_t size = (count + clusters - 1) / clusters, share = top / clusters;

            return i / size * share + bench_hash(i / size) % (share - 4 * size) + even(i % size);
        }
        case VARIANT_PACKED:
            return (i / side / side << bits / 3 | i / side % side) << bits / 3 | i % side;
        case VARIANT_SKEWED: { // the gaps grow as a seventh power
            const double x = double(i) / double(count), fourth = x * x * (x * x);

            return even(i) + uint64_t(fourth * fourth * double(top / 2));
        }
        default:
            return even(i);
        }
    }
};

template <class Key, class T>
void time_lookups(contest &on, data_variant spread)
{
    const size_t n = on.job.extent[1], width = on.job.extent[2];
    const stored_keys key = {spread, n, uint64_t(on.job.number), uint64_t(std::cbrt(n)) + 1,
                             key_bits(on.job)};
    const array<Key> keys(on, n, on.job.key_type),
        queries(on, n / entries_per_query, on.job.key_type);
    const array<T> values(on, n * width), answers(on, queries.length() * width);
    const T *answer = answers.data();
    const contest_map map(on, "sum");
    gpuvec_vector *const column = values.vector();
    const auto look_up = [&] {
        on.require_ok(gpusparse_get(map.get(), queries.vector(), "value", answers.vector()));
    };
    const auto is_right = [&] {
        return total(on, answers.length(), [=] __device__(size_t i) {
                   return answer[i] != T(tag_of(bench_hash(i / width) % n * width + i % width));
               }) == 0;
    };
    const entrant side = {[&] { answers.poison(); }, look_up, is_right};

    generate(on, keys, key);
    generate(on, values, [] __device__(size_t i) { return tag_of(i); });
    generate(on, queries, [=] __device__(size_t i) { return key(bench_hash(i) % n); });
    on.require_ok(gpusparse_load(map.get(), keys.vector(), &column, 1));
    if (spread == VARIANT_EVEN)
        on.time_peer("our time on even keys", side);
    else
        on.time_ours(side);
}

template <class Key, class T>
void look_up_skewed(contest &on)
{
    time_lookups<Key, T>(on, VARIANT_EVEN);
    time_lookups<Key, T>(on, on.job.variant);
}

} // namespace
} // namespace bench

void contest_lookup_skewed(const contest_terms *terms, trial *one)
{
    bench::hold(terms, one, FOR_MAP_TYPES(one->problem, bench::look_up_skewed));
}
