// SPDX-License-Identifier: MIT
// Formulas on the caller's stream and memory, and inside CUDA graphs.
#include <cuda_runtime.h>

#include <vector>

#include "tap.h"

#define CHECK_CUDA(call) CHECK_INT(call, cudaSuccess)

namespace
{

constexpr size_t length = 1 << 20;

// A context on a non-blocking stream, which nothing on the default stream waits for.
struct own_stream {
    cudaStream_t stream = nullptr;
    gpuvec_context *ctx = nullptr;
    std::vector<gpuvec_vector *> vectors;

    own_stream()
    {
        gpuvec_options *options = tap_options();

        CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CHECK_OK(nullptr, gpuvec_options_set_stream(options, stream));
        CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
        gpuvec_options_free(options);
    }
    ~own_stream()
    {
        for (gpuvec_vector *vector : vectors)
            gpuvec_vector_free(vector);
        gpuvec_context_free(ctx);
        CHECK_CUDA(cudaStreamDestroy(stream));
    }
    own_stream(const own_stream &) = delete;
    own_stream &operator=(const own_stream &) = delete;

    gpuvec_vector *zeros(gpuvec_type type, size_t count)
    {
        gpuvec_vector *made = nullptr;

        CHECK_OK(ctx, gpuvec_vector_new(ctx, type, count, &made));
        vectors.push_back(made);
        return made;
    }
};

// Dawdles first, so that work which ignored the stream's order would run ahead of it.
__global__ void fill_late(float *x, size_t count, float value, long long cycles)
{
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        x[i] = value;
}

void fill_and_sum_on_the_callers_stream(gpuvec_context *)
{
    own_stream on;
    double total = 0;

    CHECK(gpuvec_context_stream(on.ctx) == on.stream);
    for (size_t n = 1; n < 32 * length; n = n * 5 + 3) {
        gpuvec_vector *x = on.zeros(GPUVEC_F32, n);

        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x += 1", x));
        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "total = sum(x)", x, &total));
        CHECK_REAL(total, static_cast<double>(n));
    }
}

void formulas_keep_their_place_among_the_callers_kernels(gpuvec_context *)
{
    own_stream on;
    float *memory = nullptr;
    gpuvec_vector *x = nullptr;
    float last = 0;

    CHECK_CUDA(cudaMalloc(&memory, length * sizeof(float)));
    CHECK_OK(on.ctx, gpuvec_vector_wrap(on.ctx, GPUVEC_F32, memory, length, &x));
    for (int round = 1; round <= 3; round++) {
        fill_late<<<1, 256, 0, on.stream>>>(memory, length, static_cast<float>(round), 20000000);
        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x[1:] += x[:len(x) - 1]", x));
        CHECK_CUDA(cudaMemcpyAsync(&last, memory + length - 1, sizeof last, cudaMemcpyDeviceToHost,
                                   on.stream));
        CHECK_CUDA(cudaStreamSynchronize(on.stream));
        CHECK_REAL(last, 2.0 * round);
    }
    gpuvec_vector_free(x);
    CHECK_CUDA(cudaFree(memory));
}

void the_default_stream_can_be_chosen(gpuvec_context *)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx = nullptr;
    double total = 0;

    CHECK_OK(nullptr, gpuvec_options_set_stream(options, nullptr));
    CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
    CHECK(gpuvec_context_stream(ctx) == nullptr);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(iota(1000))", &total));
    CHECK_REAL(total, 499500);
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
}

template <class Work>
cudaGraphExec_t capture(const own_stream &on, Work work)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;

    CHECK_CUDA(cudaStreamBeginCapture(on.stream, cudaStreamCaptureModeGlobal));
    work();
    if (CHECK_CUDA(cudaStreamEndCapture(on.stream, &graph))) {
        CHECK_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
        CHECK_CUDA(cudaGraphDestroy(graph));
    }
    return runnable;
}

// It has a reduction that stays on the device, a scratch vector, a concat and a number.
void take_step(gpuvec_context *ctx, gpuvec_vector *x, gpuvec_vector *s, double k)
{
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = concat(x[1:], x[0]) + k; s += sum(x); x -= min(x) - 1", x,
                              s, k));
}

void a_warm_formula_replays_from_a_graph(gpuvec_context *)
{
    own_stream on;
    gpuvec_vector *x = on.zeros(GPUVEC_F32, length);
    gpuvec_vector *s = on.zeros(GPUVEC_F64, 1);
    gpuvec_vector *larger = on.zeros(GPUVEC_F32, 8 * length);
    gpuvec_vector *other = on.zeros(GPUVEC_F64, 1);
    double total = 0;

    take_step(on.ctx, x, s, 1);
    CHECK_OK(on.ctx, gpuvec_context_warm_up(on.ctx));

    const cudaGraphExec_t graph = capture(on, [&] { take_step(on.ctx, x, s, 2); });

    if (!graph)
        return;
    CHECK_OK(on.ctx, gpuvec_vector_get(s, 0, &total));
    CHECK_REAL(total, 1.0 * length);
    for (int round = 1; round <= 3; round++) {
        CHECK_CUDA(cudaGraphLaunch(graph, on.stream));
        CHECK_OK(on.ctx, gpuvec_vector_get(s, 0, &total));
        CHECK_REAL(total, (1.0 + 3 * round) * length);

        // Neither new numbers, nor scratch that grows or is trimmed, may disturb the graph.
        take_step(on.ctx, larger, other, 100);
        CHECK_OK(on.ctx, gpuvec_context_trim(on.ctx));
        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x = 1", x));
        on.zeros(GPUVEC_F32, length);
    }
    for (size_t i = 4; i < on.vectors.size(); i++) {
        CHECK_OK(on.ctx,
                 GPUVEC_EVAL(on.ctx, "total = count(x)", GPUVEC_AS("x", on.vectors[i]), &total));
        CHECK_REAL(total, 0);
    }
    CHECK_CUDA(cudaGraphExecDestroy(graph));
}

void a_host_result_is_refused_during_capture(gpuvec_context *)
{
    own_stream on;
    gpuvec_vector *x = on.zeros(GPUVEC_F32, length);
    double total = -1;

    CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x += 1; total = sum(x)", x, &total));
    CHECK_CUDA(cudaStreamBeginCapture(on.stream, cudaStreamCaptureModeGlobal));
    CHECK(GPUVEC_EVAL(on.ctx, "x += 1; total = sum(x)", x, &total) != GPUVEC_OK);

    cudaGraph_t graph = nullptr;

    if (cudaStreamEndCapture(on.stream, &graph) == cudaSuccess)
        CHECK_CUDA(cudaGraphDestroy(graph));
    cudaGetLastError();
    CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x += 1; total = sum(x)", x, &total));
    CHECK_REAL(total, 2.0 * length);
}

// Capture refuses any wait, so a graph shows that none was made.
void a_bad_index_in_a_graph_is_reported_by_the_next_wait(gpuvec_context *)
{
    own_stream on;
    gpuvec_vector *x = on.zeros(GPUVEC_F32, 10);
    gpuvec_vector *y = on.zeros(GPUVEC_F32, 10);
    gpuvec_vector *i = on.zeros(GPUVEC_I32, 10);
    const auto gather = [&] { CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "y = x[i]", x, y, i)); };

    gather();

    const cudaGraphExec_t graph = capture(on, gather);

    for (int32_t bad = 12; graph && bad <= 13; bad++) {
        CHECK_OK(on.ctx, gpuvec_vector_set(i, 3, &bad));
        CHECK_CUDA(cudaGraphLaunch(graph, on.stream));
        CHECK_FAILS(on.ctx, gpuvec_context_sync(on.ctx), GPUVEC_ERROR_INDEX,
                    bad == 12 ? "index 12" : "index 13");
        CHECK_OK(on.ctx, gpuvec_context_sync(on.ctx));
    }
    CHECK_CUDA(cudaGraphExecDestroy(graph));
}

void the_callers_device_stays_current(gpuvec_context *)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx = nullptr;
    int devices = 0;
    int current = -1;
    double total = 0;

    CHECK_CUDA(cudaGetDeviceCount(&devices));
    if (devices == 1)
        tap_note("with one GPU, the context's device is the caller's");
    CHECK_OK(nullptr, gpuvec_options_set_device(options, devices - 1));
    CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
    CHECK_INT(gpuvec_context_device(ctx), devices - 1);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(iota(5))", &total));
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
    CHECK_CUDA(cudaGetDevice(&current));
    CHECK_INT(current, 0);
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"fill and then sum, on a non-blocking stream", fill_and_sum_on_the_callers_stream,
         TAP_GPU},
        {"formulas keep their place among the caller's kernels",
         formulas_keep_their_place_among_the_callers_kernels, TAP_GPU},
        {"the default stream can be chosen", the_default_stream_can_be_chosen, TAP_GPU},
        {"a warm formula replays from a graph", a_warm_formula_replays_from_a_graph, TAP_GPU},
        {"a host result is refused during capture", a_host_result_is_refused_during_capture,
         TAP_GPU},
        {"a bad index in a graph is reported by the next wait",
         a_bad_index_in_a_graph_is_reported_by_the_next_wait, TAP_GPU},
        {"the caller's device stays current", the_callers_device_stays_current, TAP_GPU},
    };

    return TAP_RUN(cases);
}
