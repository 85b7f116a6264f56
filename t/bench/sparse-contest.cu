// SPDX-License-Identifier: MIT
// Times the same flushes in libgpusparse, Thrust and CUB.
#include "sparse-contest.cuh"

#include <algorithm>

void *measured_map::allocate(void *self, gpuvec_memory memory, size_t bytes)
{
    measured_map &owner = *static_cast<measured_map *>(self);
    void *pointer = gpuvec_default_allocate(nullptr, memory, bytes);

    owner.live_bytes += pointer ? bytes : 0;
    owner.peak_bytes = std::max(owner.peak_bytes, owner.live_bytes);
    return pointer;
}

void measured_map::release(void *self, gpuvec_memory memory, void *pointer, size_t bytes)
{
    static_cast<measured_map *>(self)->live_bytes -= bytes;
    gpuvec_default_release(nullptr, memory, pointer, bytes);
}

measured_map::measured_map(size_t row_width) : width(row_width)
{
    gpuvec_options *options;

    BENCH_OK(nullptr, gpuvec_options_new(&options));
    BENCH_OK(nullptr, gpuvec_options_set_backend(options, GPUVEC_BACKEND_CUDA));
    BENCH_OK(nullptr, gpuvec_options_set_allocator(options, allocate, release, this));
    BENCH_OK(nullptr, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    BENCH_OK(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &map));
    BENCH_OK(ctx, gpusparse_map_add_column(map, "value", GPUVEC_F32, width, "sum"));
}

measured_map::~measured_map()
{
    for (gpuvec_vector *vector : wrapped)
        gpuvec_vector_free(vector);
    gpusparse_map_free(map);
    gpuvec_context_free(ctx);
}

measured_map::vectors measured_map::wrap(const pairs &memory)
{
    vectors made;

    BENCH_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_I64, memory.keys, memory.count, &made.keys));
    BENCH_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F32, memory.values, memory.count * memory.width,
                                     &made.values));
    wrapped.insert(wrapped.end(), {made.keys, made.values});
    return made;
}

void measured_map::load(const vectors &store)
{
    BENCH_OK(ctx, gpusparse_clear(map));
    if (gpuvec_vector_length(store.keys) > 0)
        BENCH_OK(ctx, gpusparse_load(map, store.keys, &store.values, 1));
    sync();
}

void measured_map::insert(const vectors &batch)
{
    BENCH_OK(ctx, gpusparse_insert(map, batch.keys, &batch.values, 1));
}

void measured_map::sync()
{
    BENCH_OK(ctx, gpuvec_context_sync(ctx));
}

pairs measured_map::entries()
{
    gpuvec_vector *keys, *values;
    void *key_data, *value_data;

    BENCH_OK(ctx, gpusparse_keys(map, &keys));
    BENCH_OK(ctx, gpusparse_column(map, "value", &values));
    BENCH_OK(ctx, gpuvec_vector_data(keys, &key_data));
    BENCH_OK(ctx, gpuvec_vector_data(values, &value_data));

    const size_t count = gpuvec_vector_length(keys);

    gpuvec_vector_free(keys);
    gpuvec_vector_free(values);
    sync();
    return {static_cast<int64_t *>(key_data), static_cast<float *>(value_data), count, width};
}

namespace
{

size_t flush_count(const flush_workload &work)
{
    return std::max(work.series, size_t{1});
}

double time_peer(peer_library library, const flush_workload &work, const pairs &store,
                 const pairs &batches, const pairs &ours, bool &correct)
{
    const size_t flushes = flush_count(work);
    peer_pipeline peer(library, work.stored + (flushes - 1) * work.batch, work.batch, work.width,
                       work.key_bits);
    pairs result = store;
    const auto prepare = [&] { generate(batches, work.shape, work.key_bits); };
    const auto run = [&](size_t count) {
        result = store;
        for (size_t i = 0; i < count; i++)
            result = peer.flush(result, batches.slice(i * work.batch, work.batch));
        drain();
    };
    double time;

    if (flushes < 16) {
        time = bench_median(timed_runs, prepare, [&] { run(flushes); });
    } else {
        // A long series takes a second, and is its own average.
        run(2);
        prepare();

        const double start = bench_now();

        run(flushes);
        time = bench_now() - start;
    }
    correct = correct && same_pairs(ours, result);
    return time / double(flushes);
}

} // namespace

void time_peers(const flush_workload &work, const pairs &store, const pairs &batches,
                const pairs &ours, flush_figures &figures)
{
    figures.correct = true;
    figures.thrust = time_peer(peer_library::thrust, work, store, batches, ours, figures.correct);
    figures.cub = time_peer(peer_library::cub, work, store, batches, ours, figures.correct);
}

flush_figures time_flushes(const flush_workload &work)
{
    const size_t flushes = flush_count(work);
    const pair_storage store(work.stored, work.width), batches(flushes * work.batch, work.width);
    measured_map ours(work.width);
    std::vector<measured_map::vectors> our_batches;
    flush_figures figures;

    generate(store, key_shape::stored, work.key_bits);
    generate(batches, work.shape, work.key_bits);
    for (size_t i = 0; i < flushes; i++)
        our_batches.push_back(ours.wrap(batches.slice(i * work.batch, work.batch)));

    const measured_map::vectors our_store = ours.wrap(store);
    const auto prepare = [&] { ours.load(our_store); };
    const auto run = [&] {
        for (const measured_map::vectors &batch : our_batches) {
            ours.insert(batch);
            BENCH_OK(ours.ctx, gpusparse_flush(ours.map));
        }
        if (work.series)
            ours.entries();
        ours.sync();
    };

    figures.ours = bench_warm_median(ours.ctx, timed_runs, prepare, run) / double(flushes);
    figures.peak_bytes = ours.peak_bytes;
    time_peers(work, store, batches, ours.entries(), figures);
    return figures;
}
