// SPDX-License-Identifier: MIT
// What CUDA keeps for each thread: its context, its stream and its last error. This program links
// the libraries statically, so it shares one CUDA runtime with them.
#include "gpuvec/driver.cuh"
#include "guest/every-call.h"
#include "guest/streams.cuh"
#include "scratch-files.h"

namespace
{

CUcontext current_context()
{
    CUcontext context = nullptr;

    CHECK_CUDA(GVEC_DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

// Calls check(name) after each call has been made ready, run and cleared away.
template <class Check>
void run_every_call(Check check)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx = nullptr;

    scratch_enter();
    CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    check("opening a context");
    for (size_t call = 0; call < every_call_count(); call++) {
        call_subject subject = call_subject_new(ctx);

        if (every_call_run(call, &subject) != GPUVEC_OK)
            tap_fail(__FILE__, __LINE__, "%s: %s", every_call_name(call),
                     gpuvec_context_error(ctx));
        call_subject_end(&subject);
        check(every_call_name(call));
    }
    gpuvec_context_free(ctx);
    check("closing the context");
}

// With two GPUs, a context that became current here would be a new one, on GPU 0.
void a_thread_with_no_context_gets_none(gpuvec_context *)
{
    std::thread([] {
        run_every_call([](const char *name) {
            if (current_context())
                tap_fail(__FILE__, __LINE__, "%s left a context current", name);
            CHECK_CUDA(GVEC_DRIVER(cuCtxSetCurrent)(nullptr));
        });
    }).join();
}

void compiled_code_needs_no_context_either(gpuvec_context *)
{
    std::thread([] {
        gpuvec_context *ctx = context_on(nullptr);
        double total = 0;

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(iota(1000))", &total));
        CHECK_OK(ctx, gpuvec_context_warm_up(ctx));
        CHECK_REAL(total, 499500);
        gpuvec_context_free(ctx);
        CHECK(!current_context());
    }).join();
}

// A second context on one GPU stands in for a second GPU's.
void the_callers_context_comes_back(gpuvec_context *ctx)
{
    using create_fn = CUresult(CUcontext *, unsigned, CUdevice);
    auto *const create = reinterpret_cast<create_fn *>(gvec::find_in_driver("cuCtxCreate_v2"));
    CUcontext callers = nullptr;
    gpuvec_vector *x = nullptr;
    double total = 0;

    if (create(&callers, 0, gpuvec_context_device(ctx)) != CUDA_SUCCESS)
        return tap_skip("a second CUDA context");
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, 1000, &x));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += 1; total = sum(x)", x, &total));
    CHECK_REAL(total, 1000);
    gpuvec_vector_free(x);
    CHECK_OK(ctx, gpuvec_context_sync(ctx));
    CHECK(current_context() == callers);
    CHECK_CUDA(GVEC_DRIVER(cuCtxDestroy)(callers));
}

void a_pending_error_is_left_alone(gpuvec_context *)
{
    const auto raise = [] { CHECK_INT(cudaSetDevice(9999), cudaErrorInvalidDevice); };

    raise();
    run_every_call([&](const char *name) {
        if (cudaGetLastError() != cudaErrorInvalidDevice)
            tap_fail(__FILE__, __LINE__, "%s took the caller's error", name);
        raise();
    });
    cudaGetLastError();
}

// A long sort asks for more shared memory, and a long select clears its tiles' states.
void so_do_long_sorts_and_selects(gpuvec_context *ctx)
{
    const size_t n = 1 << 24;
    gpuvec_vector *keys = tap_vector(ctx, GPUVEC_U32, n, nullptr);
    gpusparse_map *map = nullptr;
    size_t count = 0;

    CHECK_INT(cudaSetDevice(9999), cudaErrorInvalidDevice);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "keys = iota(n) * 2654435761", keys, n));
    CHECK_OK(ctx, gpusparse_map_new(ctx, GPUVEC_U32, &map));
    CHECK_OK(ctx, gpusparse_insert(map, keys, nullptr, 0));
    CHECK_OK(ctx, gpusparse_flush(map));
    CHECK_OK(ctx, gpusparse_size(map, &count));
    CHECK_INT(count, n);
    CHECK_OK(ctx, gpuvec_select(keys, keys, keys, &count, nullptr));
    CHECK_INT(count, n - 1);
    gpusparse_map_free(map);
    CHECK_INT(cudaGetLastError(), cudaErrorInvalidDevice);
}

void hand_work_between_threads(bool first_thread_exits)
{
    gpuvec_context *ctx = context_on(cudaStreamPerThread);
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_I32, 1000, nullptr);
    int64_t total = 0;
    void *data = nullptr;
    const auto spread = [&] { CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x[1:] = x[0]", x)); };
    const auto add_up = [&] { CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(x)", x, &total)); };

    CHECK_OK(ctx, gpuvec_vector_data(x, &data));
    for (int32_t round = 1; round <= 3; round++) {
        // The first round loads the kernels, which waits.
        std::thread([&] {
            store_late<<<1, 1, 0, cudaStreamPerThread>>>(static_cast<int32_t *>(data), round);
            spread();
            if (!first_thread_exits)
                std::thread(add_up).join();
        }).join();
        if (first_thread_exits)
            add_up();
        CHECK_INT(total, 1000 * round);
    }
    gpuvec_context_free(ctx);
}

void a_free_from_another_thread_follows_the_work(gpuvec_context *)
{
    static cudaEvent_t work;
    static bool early;
    gpuvec_context *ctx = context_on(
        cudaStreamPerThread, [](void *, gpuvec_memory memory, void *pointer, size_t bytes) {
            early |= memory == GPUVEC_MEMORY_DEVICE && cudaEventQuery(work) != cudaSuccess;
            gpuvec_default_release(nullptr, memory, pointer, bytes);
        });
    gpuvec_vector *x = nullptr;
    void *data = nullptr;

    CHECK_CUDA(cudaEventCreate(&work));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 1, &x));
    CHECK_OK(ctx, gpuvec_vector_data(x, &data));
    store_late<<<1, 1, 0, cudaStreamPerThread>>>(static_cast<int32_t *>(data), 1);
    CHECK_CUDA(cudaEventRecord(work, cudaStreamPerThread));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += 1", x));
    std::thread(gpuvec_vector_free, x).join();
    CHECK(!early);
    gpuvec_context_free(ctx);
    CHECK_CUDA(cudaEventDestroy(work));
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"a thread with no CUDA context has none after any call",
         a_thread_with_no_context_gets_none, TAP_GPU_ONCE},
        {"nor after code is compiled, loaded and unloaded", compiled_code_needs_no_context_either,
         TAP_GPU},
        {"every call leaves the caller's pending error alone", a_pending_error_is_left_alone,
         TAP_GPU_ONCE},
        {"so do long sorts and selects", so_do_long_sorts_and_selects, TAP_GPU_ONCE},
        {"cudaStreamPerThread keeps its order across threads",
         [](gpuvec_context *) { hand_work_between_threads(false); }, TAP_GPU},
        {"a free from another thread follows the work", a_free_from_another_thread_follows_the_work,
         TAP_GPU_ONCE},
        {"the caller's own CUDA context comes back", the_callers_context_comes_back, TAP_GPU},
        {"and after a thread exits with its work queued",
         [](gpuvec_context *) { hand_work_between_threads(true); }, TAP_GPU_ONCE},
    };

    // The driver can hang as a thread exits with work on its per-thread stream.
    if (!tap_quick())
        alarm(30);
    return TAP_RUN(cases);
}
