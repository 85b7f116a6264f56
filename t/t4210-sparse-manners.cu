// SPDX-License-Identifier: MIT
// A map beside other CUDA code: it spoils no capture, and waits for no stream but its own.
#include <cuda_runtime.h>

#include <future>
#include <thread>
#include <vector>

#include <gpusparse-view.h>

#include "sparse/maps.h"

#define CHECK_CUDA(call) CHECK_INT(call, cudaSuccess)

namespace
{

// The clock ends it if the host does not, after some ten seconds.
__global__ void hold(const volatile int *released)
{
    for (const long long start = clock64(); !*released && clock64() - start < 20000000000LL;)
        continue;
}

__global__ void nothing(int) {}

cudaStream_t new_stream()
{
    cudaStream_t stream = nullptr;

    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void insert_random(twin *t, size_t count)
{
    std::vector<uint64_t> keys(count);

    for (uint64_t &key : keys)
        key = twin_random(t, 50000);
    twin_insert(t, keys.data(), count, ALL_COLUMNS);
}

// Makes each kind of call, with memory that grows, shrinks and is freed.
void work_out(gpuvec_context *ctx)
{
    const column_spec columns[] = {COLUMN("sum", GPUVEC_I32, 1, "sum"),
                                   COLUMN("expression", GPUVEC_I32, 2, LAST_NONZERO)};
    const uint64_t few[] = {3, 1, 4, 1, 5, 9, 2, 6};
    twin *t = twin_new(ctx, GPUVEC_I64, columns, 1);

    for (const size_t count : {100, 10000, 20000, 10}) {
        insert_random(t, count);
        twin_flush(t);
    }
    twin_add_column(t, &columns[1]);
    twin_insert_one(t, 7, ALL_COLUMNS);
    twin_fill_pool(t, few, COUNT_OF(few), ALL_COLUMNS);
    twin_remove(t, few, 2);
    twin_insert_now(t, 8, ALL_COLUMNS);
    twin_flush(t);
    twin_check_all(t);
    insert_random(t, 500);
    twin_flush_with_pattern(t);
    twin_replay(t, ALL_COLUMNS);
    twin_reserve(t, 100000, 100000);
    twin_truncate(t, 1000);
    twin_remove_if(t, 30);
    insert_random(t, 500);
    twin_flush_with_new_keys(t);
    twin_trim(t);
    twin_rekey(t, 2);
    twin_round_trip(t, ctx);
    twin_load(t, few, COUNT_OF(few), ALL_COLUMNS);
    twin_check_all(t);
    twin_clear(t);
    twin_free(t);
}

void another_thread_captures(gpuvec_context *ctx)
{
    const cudaStream_t stream = new_stream();
    std::promise<void> begun, worked;
    cudaGraph_t graph = nullptr;
    cudaError_t began = cudaSuccess, ended = cudaSuccess;

    nothing<<<1, 1, 0, stream>>>(0);
    CHECK_CUDA(cudaStreamSynchronize(stream));

    std::thread other([&] {
        began = cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        nothing<<<1, 1, 0, stream>>>(0);
        begun.set_value();
        worked.get_future().wait();
        ended = cudaStreamEndCapture(stream, &graph);
    });

    begun.get_future().wait();
    work_out(ctx);
    worked.set_value();
    other.join();
    if (CHECK_CUDA(began) && CHECK_CUDA(ended))
        CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK_CUDA(cudaStreamDestroy(stream));
}

// CUDA loads a kernel when it is first launched, and may wait then, so the work is done twice.
void beside_a_long_kernel(gpuvec_context *ctx)
{
    const cudaStream_t stream = new_stream();
    int *released = nullptr;

    if (tap_quick())
        return tap_skip("kernels that run side by side");
    if (!CHECK_CUDA(cudaMallocHost(&released, sizeof *released)))
        return;
    *released = 0;
    work_out(ctx);
    hold<<<1, 1, 0, stream>>>(released);
    work_out(ctx);
    CHECK_INT(cudaStreamQuery(stream), cudaErrorNotReady);
    *static_cast<volatile int *>(released) = 1;
    CHECK_CUDA(cudaStreamSynchronize(stream));
    CHECK_CUDA(cudaFreeHost(released));
    CHECK_CUDA(cudaStreamDestroy(stream));
}

// A map on a stream of the test's, with two entries and enough scratch.
struct captured_map {
    cudaStream_t stream = new_stream();
    gpuvec_context *ctx = nullptr;
    gpusparse_map *map = nullptr;
    gpuvec_vector *keys = nullptr, *values = nullptr, *out = nullptr;

    captured_map()
    {
        gpuvec_options *options = tap_options();

        CHECK_OK(nullptr, gpuvec_options_set_stream(options, stream));
        CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
        gpuvec_options_free(options);
        map = simple_map(ctx, "sum");
        CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, 2, &keys));
        CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 2, &values));
        CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 2, &out));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "keys = iota(2); values = 10 + iota(2)", keys, values));
        for (int round = 0; round < 2; round++)
            CHECK_OK(ctx, gpusparse_load(map, keys, nullptr, 0));
        CHECK_OK(ctx, gpusparse_insert(map, keys, &values, 1));
        CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    }
    ~captured_map()
    {
        gpuvec_vector_free(keys);
        gpuvec_vector_free(values);
        gpuvec_vector_free(out);
        gpusparse_map_free(map);
        gpuvec_context_free(ctx);
        CHECK_CUDA(cudaStreamDestroy(stream));
    }

    // Captures the calls, launches their graph that many times, and gives its number of nodes.
    template <class Calls>
    size_t capture(int launches, Calls calls) const
    {
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t runnable = nullptr;
        size_t nodes = 0;

        CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        calls();
        CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
        CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
        CHECK_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
        for (int i = 0; i < launches; i++)
            CHECK_CUDA(cudaGraphLaunch(runnable, stream));
        CHECK_CUDA(cudaStreamSynchronize(stream));
        CHECK_CUDA(cudaGraphExecDestroy(runnable));
        CHECK_CUDA(cudaGraphDestroy(graph));
        return nodes;
    }
};

void refused_calls_record_nothing(gpuvec_context *)
{
    const captured_map c;
    const int64_t key = 1;
    const int32_t twice[] = {20, 22};
    bool found = false;
    gpusparse_pool pool;
    const auto refused = [&](gpuvec_status status) {
        CHECK_FAILS(c.ctx, status, GPUVEC_ERROR_ARGUMENT, "captured");
    };

    CHECK_OK(c.ctx, gpusparse_insert_now(c.map, &key, nullptr, 0, nullptr));
    CHECK_OK(c.ctx, gpusparse_insert(c.map, c.keys, &c.values, 1));
    CHECK_INT(c.capture(1,
                        [&] {
                            refused(gpusparse_flush(c.map));
                            refused(gpusparse_flush_with_pattern(c.map));
                            refused(gpusparse_insert_now(c.map, &key, nullptr, 0, nullptr));
                            refused(gpusparse_get_one(c.map, &key, nullptr, nullptr, &found));
                            refused(gpusparse_load(c.map, c.keys, &c.values, 1));
                            refused(gpusparse_rekey(c.map, c.keys));
                        }),
              0);
    CHECK_OK(c.ctx, gpusparse_open_pool(c.map, 4, GPUSPARSE_VIEW_VERSION, &pool));
    CHECK_INT(c.capture(1, [&] { refused(gpusparse_remove(c.map, c.keys)); }), 0);
    CHECK_OK(c.ctx, gpusparse_flush(c.map));
    CHECK_OK(c.ctx, gpusparse_get(c.map, c.keys, "v", c.out));
    CHECK_VECTOR(c.out, twice, 2);
}

void lookups_and_replays_are_captured(gpuvec_context *)
{
    const captured_map c;
    const int32_t four_times[] = {40, 44};

    c.capture(3, [&] {
        CHECK_OK(c.ctx, gpusparse_replay(c.map, &c.values, 1));
        CHECK_OK(c.ctx, gpusparse_get(c.map, c.keys, "v", c.out));
    });
    CHECK_VECTOR(c.out, four_times, 2);
}

const tap_case cases[] = {
    {"another thread's capture survives every call", another_thread_captures, TAP_GPU_ONCE},
    {"no call waits for another stream's kernel", beside_a_long_kernel, TAP_GPU_ONCE},
    {"a call that is refused in a capture records nothing", refused_calls_record_nothing,
     TAP_GPU_ONCE},
    {"lookups and replays can be captured", lookups_and_replays_are_captured, TAP_GPU_ONCE},
};

} // namespace

int main()
{
    return TAP_RUN(cases);
}
