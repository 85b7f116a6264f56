// SPDX-License-Identifier: MIT
// Builds a map from one large batch, against CUB's sort and a fold of the runs.
#include <gpusparse.cuh>

#include "cub-pairs.cuh"
#include "map-contest.cuh"

namespace bench
{
namespace
{

constexpr unsigned run_length = 37, hot_keys = 5;
// The wide peer's thread adds up a whole run if the mean run is this short, and else one chunk.
constexpr size_t short_run = 256;
constexpr uint32_t chunk_length = 64;

// Gives each item a number below the problem's. It is cheap, since a pool's kernel is timed.
class ranks
{
  public:
    explicit ranks(const problem &job)
        : variant(job.variant), count(static_cast<uint32_t>(job.number)),
          octaves(log2f(static_cast<float>(count))),
          per_item(static_cast<double>(count) / static_cast<double>(job.extent[1]))
    {
    }

    // What a user who knows the range would have CUB sort.
    int bits() const
    {
        return 32 - __builtin_clz(count - 1);
    }

    __device__ uint32_t operator()(uint32_t item) const
    {
        const uint64_t random = bench_hash(item);

        switch (variant) {
        case VARIANT_DISTINCT:
            return item;
        case VARIANT_SKEWED: // Zipf's law
            return min(uint32_t(exp2f(octaves * float(random >> 40) * 0x1p-24F)) - 1, count - 1);
        case VARIANT_HOT: // a quarter of the items
            return scaled(random % 4 ? random : bench_hash(item % hot_keys));
        case VARIANT_RUNS:
            return scaled(bench_hash(item / run_length));
        case VARIANT_NEARLY_SORTED: // particles in the last step's order, of which some have moved
            return (uint32_t(item * per_item) + (random % 16 ? 0 : 1U << (random >> 60))) % count;
        default:
            return scaled(random);
        }
    }

  private:
    __device__ uint32_t scaled(uint64_t random) const
    {
        return __umulhi(uint32_t(random >> 32), count);
    }

    data_variant variant;
    uint32_t count;
    float octaves;
    double per_item;
};

// The peer's memory, and its sort and fold of one column of the width 1.
template <class Key, class T>
struct sort_and_fold {
    sort_and_fold(const contest &on, size_t n)
        : room(on, n), sorted(on, n), keys(on, n), moved(on, n), values(on, n)
    {
    }

    template <class Reducer>
    void run(pairs<Key, T> batch, int bits, Reducer reducer)
    {
        const int n = static_cast<int>(keys.length());

        cub_sort_bits(room, as_words(batch), as_words(pairs_of(sorted, moved)), n, bits);
        cub_fold_runs(room, pairs_of(sorted, moved), pairs_of(keys, values), n, reducer);
        count = room.wait_for_count();
    }

    cub_room room;
    const array<Key> sorted, keys;
    const array<T> moved, values;
    size_t count = 0;
};

// The peer's memory, and its search for each key's items.
template <class Key>
struct sort_and_list {
    sort_and_list(const contest &on, size_t n)
        : room(on, n), sorted(on, n), keys(on, n), numbers(on, n), order(on, n), starts(on, n)
    {
        number_items(on, numbers);
    }

    void run(const array<Key> &batch, int bits)
    {
        const int n = static_cast<int>(keys.length());

        cub_sort_bits(room, pairs_of(batch, numbers), pairs_of(sorted, order), n, bits);
        cub_find_runs(room, sorted.data(), pairs_of(keys, starts), n);
        count = room.wait_for_count();
    }

    cub_room room;
    const array<Key> sorted, keys;
    const array<uint32_t> numbers, order, starts;
    uint32_t count = 0;
};

template <class Key, class T, class Reducer>
void fold_column(contest &on, const array<Key> &keys, const array<T> &values, int bits,
                 const char *text, Reducer reducer)
{
    sort_and_fold<Key, T> peer(on, keys.length());
    const contest_map map(on, text);

    on.time_peer("CUB sort, ReduceByKey",
                 {[] {}, [&] { peer.run(pairs_of(keys, values), bits, reducer); }, nullptr});
    on.time_ours(
        {[&] { map.clear(); }, [&] { map.rebuild(keys.vector(), values.vector()); },
         [&] { return map.has_entries(peer.keys.data(), peer.values.data(), peer.count); }});
}

template <class T>
struct row_sums {
    const uint32_t *order, *starts;
    const T *rows;
    T *sums;
    uint32_t items, runs, width;

    __device__ uint32_t stop(uint32_t run) const
    {
        return run + 1 < runs ? starts[run + 1] : items;
    }
    __device__ T add_up(uint32_t first, uint32_t last, uint32_t element) const
    {
        T sum = 0;

        for (uint32_t i = first; i < last; i++)
            sum += rows[order[i] * width + element];
        return sum;
    }
    __device__ void sum_run(uint32_t thread) const
    {
        const uint32_t run = thread / width;

        sums[thread] = add_up(starts[run], stop(run), thread % width);
    }
    __device__ void sum_chunk(uint32_t thread) const
    {
        const uint32_t element = thread % width;
        uint32_t first = thread / width * chunk_length;
        const uint32_t end = min(first + chunk_length, items);

        for (uint32_t run = bisect(starts, 0, runs, first + 1) - 1; first < end; run++) {
            const uint32_t last = min(stop(run), end);

            atomicAdd(&sums[run * width + element], add_up(first, last, element));
            first = last;
        }
    }
};

// Rows move once: their numbers go through the sort in their place.
template <class Key, class T>
void sum_rows(contest &on, const array<Key> &keys, const array<T> &values)
{
    const auto n = static_cast<uint32_t>(keys.length());
    const auto width = static_cast<uint32_t>(on.job.extent[2]);
    const bool is_even = on.job.variant != VARIANT_SKEWED && on.job.variant != VARIANT_HOT;
    sort_and_list<Key> peer(on, n);
    const array<T> sums(on, values.length());
    const contest_map map(on, "sum");
    const auto theirs = [&] {
        peer.run(keys, key_bits(on.job));

        const row_sums<T> job = {peer.order.data(),
                                 peer.starts.data(),
                                 values.data(),
                                 sums.data(),
                                 n,
                                 peer.count,
                                 width};
        const size_t elements = size_t{peer.count} * width;

        if (is_even && n <= peer.count * short_run) {
            for_each(on, elements, [=] __device__(size_t i) { job.sum_run(uint32_t(i)); });
            return;
        }
        require(cudaMemsetAsync(sums.data(), 0, elements * sizeof(T), on.stream));
        for_each(on, size_t{blocks_for(n, chunk_length)} * width,
                 [=] __device__(size_t i) { job.sum_chunk(uint32_t(i)); });
    };

    on.time_peer("CUB sort, UniqueByKey, a kernel", {[] {}, theirs, nullptr});
    on.time_ours({[&] { map.clear(); }, [&] { map.rebuild(keys.vector(), values.vector()); },
                  [&] { return map.has_entries(peer.keys.data(), sums.data(), peer.count); }});
}

template <class T>
void sum_groups(contest &on)
{
    const array<uint64_t> keys(on, on.job.extent[1], on.job.key_type);
    const array<T> values(on, problem_elements(&on.job));
    const ranks rank(on.job);
    const int bits = key_bits(on.job);

    generate(on, keys,
             [=] __device__(size_t i) { return bench_hash(rank(uint32_t(i))) >> (64 - bits); });
    generate(on, values, [] __device__(size_t i) { return small_term(i); });
    if (on.job.extent[2] == 1)
        fold_column(on, keys, values, bits, "sum", add_values{});
    else
        sum_rows(on, keys, values);
}

// Many values tie in magnitude, so the answer depends on the items' order.
template <class Key, class T>
void keep_larger(contest &on)
{
    const array<Key> keys(on, on.job.extent[1], on.job.key_type);
    const array<T> values(on, keys.length());
    const ranks rank(on.job);

    generate(on, keys, [=] __device__(size_t i) { return rank(uint32_t(i)); });
    generate(on, values, [] __device__(size_t i) { return int(tag_of(i) % 255) - 127; });
    fold_column(on, keys, values, rank.bits(), "abs(b) > abs(a) ? b : a", larger_magnitude{});
}

template <class Key>
void list_cells(contest &on)
{
    const auto n = static_cast<uint32_t>(on.job.extent[1]);
    const array<Key> cells(on, n, on.job.key_type);
    const array<uint32_t> stops(on, n), counts(on, n);
    const array<int64_t> order(on, n);
    const ranks rank(on.job);
    sort_and_list<Key> peer(on, n);
    const contest_map map(on, nullptr);
    const uint32_t *start = peer.starts.data(), *their_order = peer.order.data();
    uint32_t *stop = stops.data(), *count = counts.data();
    const int64_t *our_order = order.data();
    const auto theirs = [&] {
        peer.run(cells, rank.bits());

        const uint32_t runs = peer.count;

        for_each(on, runs, [=] __device__(size_t run) {
            const uint32_t end = run + 1 < runs ? start[run + 1] : n;

            count[run] = end - start[run];
            stop[run] = end;
        });
    };
    const auto ours = [&] {
        map.clear();
        on.require_ok(gpusparse_insert(map.get(), cells.vector(), nullptr, 0));
        on.require_ok(gpusparse_flush_with_pattern(map.get()));
        on.require_ok(gpusparse_pattern(map.get(), GPUSPARSE_SORTED_ORDER, order.vector()));
    };
    const auto agrees = [&] {
        return map.holds(nullptr, peer.keys.data(), peer.count) &&
               map.holds("start", start, peer.count) && map.holds("stop", stop, peer.count) &&
               map.holds("count", count, peer.count) &&
               total(on, n, [=] __device__(size_t i) { return our_order[i] != their_order[i]; }) ==
                   0;
    };

    generate(on, cells, [=] __device__(size_t i) { return rank(uint32_t(i)); });
    for (const char *name : {"count", "start", "stop"})
        on.require_ok(gpusparse_map_add_column(map.get(), name, GPUVEC_U32, 1, name));
    on.time_peer("CUB sort, UniqueByKey, a kernel", {[] {}, theirs, nullptr});
    on.time_ours({[&] { order.poison(); }, ours, agrees});
}

// Each side's time includes the kernel that makes the items.
template <class Key, class T>
void fill_pool(contest &on)
{
    const size_t n = on.job.extent[1];
    const array<Key> keys(on, n);
    const array<T> values(on, n);
    const pairs<Key, T> batch = pairs_of(keys, values);
    const ranks rank(on.job);
    sort_and_fold<Key, T> peer(on, n);
    const contest_map map(on, "sum");
    const auto theirs = [&] {
        for_each(on, n, [=] __device__(size_t i) {
            batch.keys[i] = rank(uint32_t(i));
            batch.values[i] = T(small_term(i));
        });
        peer.run(batch, rank.bits(), add_values{});
    };
    const auto ours = [&] {
        gpusparse_pool pool;
        void *column;

        map.clear();
        on.require_ok(gpusparse_open_pool(map.get(), n, GPUSPARSE_VIEW_VERSION, &pool));
        on.require_ok(gpusparse_pool_column(map.get(), "value", &column));
        for_each(on, n, [=] __device__(size_t i) {
            if (gpusparse::insert_at(pool, i, rank(uint32_t(i))) >= 0)
                static_cast<T *>(column)[i] = T(small_term(i));
        });
        on.require_ok(gpusparse_flush(map.get()));
    };

    on.time_peer("a kernel, CUB sort, ReduceByKey", {[] {}, theirs, nullptr});
    on.time_ours(
        {[&] { map.clear(); }, ours,
         [&] { return map.has_entries(peer.keys.data(), peer.values.data(), peer.count); }});
}

} // namespace
} // namespace bench

using namespace bench;

void contest_groups(const contest_terms *terms, trial *one)
{
    hold(terms, one, one->problem.type == GPUVEC_F64 ? sum_groups<double> : sum_groups<float>);
}

void contest_expression(const contest_terms *terms, trial *one)
{
    hold(terms, one, FOR_MAP_TYPES(one->problem, keep_larger));
}

void contest_cell_list(const contest_terms *terms, trial *one)
{
    hold(terms, one, key_bits(one->problem) > 32 ? list_cells<uint64_t> : list_cells<uint32_t>);
}

void contest_pool(const contest_terms *terms, trial *one)
{
    hold(terms, one, FOR_MAP_TYPES(one->problem, fill_pool));
}
