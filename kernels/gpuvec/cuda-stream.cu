// SPDX-License-Identifier: MIT
// A context's stream: queueing on it, captures of it, and waiting.
#include "cuda-stream.cuh"

#include <atomic>
#include <chrono>

#include "call.cuh"
#include "cuda-thread-exit.cuh"
#include "driver.cuh"

namespace gvec
{
namespace
{

bool is_default(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy;
}

// A captured stream can draw another into its capture, but cannot wait for anything outside it.
bool can_order(cudaStream_t earlier, cudaStream_t later)
{
    cudaStreamCaptureStatus status;
    unsigned long long captures[2] = {};

    if (!is_captured(earlier))
        return !is_captured(later);
    if (is_default(earlier) || is_default(later))
        return false;
    return !is_captured(later) ||
           (succeeded(cudaStreamGetCaptureInfo(earlier, &status, &captures[0])) &&
            succeeded(cudaStreamGetCaptureInfo(later, &status, &captures[1])) &&
            captures[0] == captures[1]);
}

// Unlike a pthread_t, it is never used again.
uint64_t thread_number()
{
    static std::atomic<uint64_t> threads{0};
    thread_local const uint64_t number = ++threads;

    return number;
}

cudaError_t take_over(gpuvec_context *ctx)
{
    const cudaError_t error = wait_at_thread_exit(ctx);

    return error == cudaSuccess ? follow_other_threads(ctx) : error;
}

// cudaStreamPerThread is another stream in each thread. One thread cannot name another's, so each
// call leaves an event behind for the next thread to wait on.
gpuvec_status on_per_thread_stream(gpuvec_context *ctx, gpuvec_device_fn *body, void *user)
{
    gpuvec_status status =
        ctx->gpu.last_thread == thread_number() ? GPUVEC_OK : status_of(ctx, take_over(ctx));

    if (status != GPUVEC_OK)
        return status;
    ctx->gpu.last_thread = thread_number();
    status = body(ctx, user);

    const cudaError_t error =
        cudaEventRecord(static_cast<cudaEvent_t>(ctx->gpu.last_work), cudaStreamPerThread);

    return succeeded(error) || status != GPUVEC_OK ? status : status_of(ctx, error);
}

// A kernel's own store reaches the host some microseconds before the driver sees it end. A kernel
// that faults never stores, so the watch is short, and the driver has the last word.
bool watch_for(const gpuvec_mailbox &mailbox, uint64_t ticket)
{
    using clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds patience{5};
    constexpr int32_t looks_per_clock_reading = 256;
    const clock::time_point start = clock::now();

    do {
        for (int32_t look = 0; look < looks_per_clock_reading; look++)
            if (__atomic_load_n(&mailbox.delivered, __ATOMIC_ACQUIRE) >= ticket)
                return true;
    } while (clock::now() - start < patience);
    return false;
}

} // namespace

bool is_captured(cudaStream_t stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const cudaError_t error = GVEC_DRIVER(cuStreamIsCapturing)(stream, &status);

    return error == cudaErrorStreamCaptureImplicit ||
           (error == cudaSuccess && status != CU_STREAM_CAPTURE_STATUS_NONE);
}

cudaError_t open_stream(gpuvec_context *ctx)
{
    cudaError_t error = cudaSuccess;

    if (!ctx->options.has_stream) {
        cudaStream_t stream = nullptr;

        error = cudaStreamCreate(&stream);
        ctx->options.stream = stream;
        ctx->gpu.owns_stream = error == cudaSuccess;
    } else if (stream_of(ctx) == cudaStreamPerThread) {
        cudaEvent_t event = nullptr;

        error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
        ctx->gpu.last_work = event;
    }
    return error;
}

void close_stream(gpuvec_context *ctx)
{
    end_waits_at_thread_exit(ctx);
    if (ctx->gpu.owns_stream)
        succeeded(cudaStreamDestroy(stream_of(ctx)));
    if (ctx->gpu.last_work)
        succeeded(cudaEventDestroy(static_cast<cudaEvent_t>(ctx->gpu.last_work)));
}

cudaError_t follow_other_threads(const gpuvec_context *ctx)
{
    const auto event = static_cast<cudaEvent_t>(ctx->gpu.last_work);

    return event ? cudaStreamWaitEvent(stream_of(ctx), event, 0) : cudaSuccess;
}

// cudaDeviceSynchronize is illegal while any stream is captured. A free of memory that is from no
// pool makes the same wait, and is legal.
void wait_for_device()
{
    void *token = nullptr;

    if (succeeded(cudaMalloc(&token, 1)))
        succeeded(cudaFree(token));
    else if (succeeded(cudaMallocHost(&token, 1)))
        succeeded(cudaFreeHost(token));
}

gpuvec_status on_device(gpuvec_context *ctx, gpuvec_device_fn *body, void *user)
{
    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    if (scope.error != cudaSuccess)
        return status_of(ctx, scope.error);
    if (is_default(stream_of(ctx)) && is_captured(stream_of(ctx)))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "CUDA's default stream cannot be used while a blocking stream "
                                   "is being captured into a CUDA graph");
    return ctx->gpu.last_work && !is_captured(stream_of(ctx))
               ? on_per_thread_stream(ctx, body, user)
               : body(ctx, user);
}

bool capturing(gpuvec_context *ctx)
{
    const device_scope scope(ctx);

    return is_captured(stream_of(ctx));
}

gpuvec_status wait_for(gpuvec_context *ctx, uint64_t ticket)
{
    const gpuvec_status status = gpuvec_private_refuse_capture(ctx, "wait");

    if (status != GPUVEC_OK || (ticket && watch_for(ctx->inbox->mailbox, ticket)))
        return status;
    return cuda_call(ctx, [](cudaStream_t stream) { return cudaStreamSynchronize(stream); });
}

void drain(gpuvec_context *ctx)
{
    if (is_inherited(ctx))
        return;

    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    // A captured stream cannot be waited for, but may still be running what came before.
    if (is_captured(stream_of(ctx)))
        wait_for_device();
    else if (succeeded(follow_other_threads(ctx)))
        succeeded(cudaStreamSynchronize(stream_of(ctx)));
}

gpuvec_status order_streams(gpuvec_context *ctx, void *earlier, void *later)
{
    const auto giver = static_cast<cudaStream_t>(earlier);
    const auto taker = static_cast<cudaStream_t>(later);
    bool refused = false;

    // Even the same handle may be a different stream, if it is the per-thread one.
    if (giver == taker && !ctx->gpu.last_work)
        return GPUVEC_OK;

    const gpuvec_status status = cuda_call(ctx, [&](cudaStream_t) {
        cudaEvent_t event;

        refused = !can_order(giver, taker);
        if (refused)
            return cudaSuccess;

        cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);

        if (error != cudaSuccess)
            return error;
        error = cudaEventRecord(event, giver);
        if (error == cudaSuccess)
            error = cudaStreamWaitEvent(taker, event, 0);
        // CUDA keeps the event until the wait is over.
        succeeded(cudaEventDestroy(event));
        return error;
    });

    return refused ? gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                         "stream cannot be ordered with the context's while one of "
                                         "them is being captured into a CUDA graph")
                   : status;
}

} // namespace gvec
