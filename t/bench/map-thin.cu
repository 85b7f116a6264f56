// SPDX-License-Identifier: MIT
// Removes entries by a stored mask, against cub::DeviceSelect of keys and values.
#include "cub-pairs.cuh"
#include "map-contest.cuh"

namespace bench
{
namespace
{

constexpr size_t run_length = 10007;

template <class Key, class T>
void thin_out(contest &on)
{
    const int n = static_cast<int>(on.job.extent[1]);
    const auto width = static_cast<uint32_t>(on.job.extent[2]);
    const size_t alike = on.job.variant == VARIANT_RUNS ? run_length : 1;
    const auto percentage = static_cast<uint64_t>(on.job.number);
    const array<Key> keys(on, n, on.job.key_type), kept_keys(on, n);
    const array<T> values(on, problem_elements(&on.job)), kept_values(on, values.length());
    const array<uint32_t> numbers(on, n), kept_numbers(on, n);
    const array<bool> drop(on, n), keep(on, n);
    const auto in = as_words(pairs_of(keys, values)),
               out = as_words(pairs_of(kept_keys, kept_values));
    const bool *dropped = drop.data();
    const uint32_t *row = kept_numbers.data();
    cub_room room(on, n);
    const contest_map map(on, "sum");
    size_t count = 0;
    const auto together = [&] {
        cub_select_pairs(room, in, keep.data(), out, n);
        count = room.wait_for_count();
    };
    const auto apart = [&] {
        cub_select(room, in.keys, keep.data(), out.keys, n);
        cub_select(room, in.values, keep.data(), out.values, n);
        count = room.wait_for_count();
    };
    const auto by_rows = [&] {
        cub_select_pairs(room, pairs_of(keys, numbers), keep.data(),
                         pairs_of(kept_keys, kept_numbers), n);
        count = room.wait_for_count();
        if (count == 0)
            return;
        for_each(on, count * width, [=] __device__(size_t i) {
            out.values[i] = in.values[row[uint32_t(i) / width] * width + uint32_t(i) % width];
        });
    };
    const auto fill = [&] { map.rebuild(keys.vector(), values.vector()); };
    const auto ours = [&] { on.require_ok(gpusparse_remove_if(map.get(), drop.vector())); };
    const auto agrees = [&] {
        return map.has_entries(kept_keys.data(), kept_values.data(), count);
    };
    const auto poison = [&] {
        kept_keys.poison();
        kept_values.poison();
    };

    generate(on, keys, [] __device__(size_t i) { return 4 * i + bench_hash(i) % 4; });
    generate(on, values, [] __device__(size_t i) { return tag_of(i); });
    generate(on, drop,
             [=] __device__(size_t i) { return fraction(i / alike, 1) * 100 < percentage; });
    generate(on, keep, [=] __device__(size_t i) { return !dropped[i]; });
    number_items(on, numbers);
    // Each peer is checked against the map's result.
    fill();
    ours();
    on.iterations = 1;
    if (width == 1) {
        on.time_peer("cub::DeviceSelect, zipped", {poison, together, agrees});
        on.time_peer("cub::DeviceSelect, twice", {poison, apart, agrees});
    } else {
        on.time_peer("cub::DeviceSelect, a gather", {poison, by_rows, agrees});
    }
    on.time_ours({fill, ours, agrees});
}

} // namespace
} // namespace bench

void contest_thin(const contest_terms *terms, trial *one)
{
    bench::hold(terms, one, FOR_MAP_TYPES(one->problem, bench::thin_out));
}
