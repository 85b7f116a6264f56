// SPDX-License-Identifier: MIT
// The algorithms on a non-blocking stream of the caller's, between the caller's own kernels.
#include "algorithms/device.cuh"
#include "algorithms/known-answers.h"

namespace
{

constexpr int64_t length = 30000;

template <void (*Case)(gpuvec_context *)>
void on_callers_stream(gpuvec_context *)
{
    const callers_stream own;

    if (own.ctx)
        Case(own.ctx);
}

// Work on any other stream would run during the delay, and find the old contents.
__global__ void fill_late(gpuvec::view<int64_t> x, int64_t value)
{
    for (const long long start = clock64(); clock64() - start < 10000000;) {
    }
    for (size_t i = threadIdx.x; i < x.size(); i += blockDim.x)
        x[i] = value;
}

// Each call reads what the one before it wrote, and none of them waits.
struct chain {
    explicit chain(gpuvec_context *context)
        : ctx(context), even(KEPT_LAZY(context, "iota(length) % 2 == 0", length)),
          triples(KEPT_LAZY(context, "iota(length / 2) / 3", length))
    {
    }

    gpuvec_vector *zeros(size_t n) const
    {
        return tap_vector(ctx, GPUVEC_I64, n, nullptr);
    }
    void queue() const
    {
        CHECK_OK(ctx, gpuvec_scan(steps, "sum", GPUVEC_SCAN_EXCLUSIVE, ramp));
        CHECK_OK(ctx, gpuvec_select(ramp, even, half, nullptr, kept));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "reversed[len(half) - 1 - iota(len(half))] = half", reversed,
                                  half));
        CHECK_OK(ctx, gpuvec_reduce_by_key(triples, reversed, nullptr, "first", nullptr, firsts,
                                           nullptr, runs));
        CHECK_OK(ctx, gpuvec_reduce(firsts, "sum", GPUVEC_ARG(runs), GPUVEC_ARG(total)));
    }
    void check(int64_t step) const
    {
        int64_t expected = length / 6;

        for (int64_t i = length - 2; i > 0; i -= 6)
            expected += i * step;
        CHECK_HOLDS(kept, std::vector<int64_t>{length / 2});
        CHECK_HOLDS(total, std::vector<int64_t>{expected});
    }

    gpuvec_context *ctx;
    gpuvec_vector *steps = zeros(length), *ramp = zeros(length), *half = zeros(length / 2);
    gpuvec_vector *reversed = zeros(length / 2), *firsts = zeros(length / 6);
    gpuvec_vector *kept = zeros(1), *runs = zeros(1), *total = zeros(1);
    const gpuvec_vector *even, *triples;
};

void follows_callers_kernels(gpuvec_context *ctx)
{
    const chain calls(ctx);

    for (int64_t step = 1; step <= 3; step++) {
        fill_late<<<1, 256, 0, stream_of(ctx)>>>(checked_view<int64_t>(calls.steps), step);
        calls.queue();
        calls.check(step);
    }
}

// Capture fails on any call that waits or allocates.
void is_captured_in_a_graph(gpuvec_context *ctx)
{
    const chain calls(ctx);
    const cudaStream_t stream = stream_of(ctx);
    cudaGraph_t graph;
    cudaGraphExec_t replay;

    calls.queue();
    CHECK_OK(ctx, gpuvec_context_warm_up(ctx));
    CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    calls.queue();
    if (!CHECK_CUDA(cudaStreamEndCapture(stream, &graph)) ||
        !CHECK_CUDA(cudaGraphInstantiate(&replay, graph, 0)))
        return;
    for (int64_t step = 1; step <= 3; step++) {
        fill_late<<<1, 256, 0, stream>>>(checked_view<int64_t>(calls.steps), step);
        CHECK_CUDA(cudaGraphLaunch(replay, stream));
        calls.check(step);
    }
    CHECK_CUDA(cudaGraphExecDestroy(replay));
    CHECK_CUDA(cudaGraphDestroy(graph));
}

} // namespace

#define ON_CALLERS_STREAM(name, title) {title, on_callers_stream<name>, TAP_GPU},

int main()
{
    static const tap_case cases[] = {
        {"every algorithm runs after the caller's kernels",
         on_callers_stream<follows_callers_kernels>, TAP_GPU},
        {"calls that give the host no count can be captured and replayed",
         on_callers_stream<is_captured_in_a_graph>, TAP_GPU},
        KNOWN_ANSWERS(ON_CALLERS_STREAM)};

    return TAP_RUN(cases);
}
