// SPDX-License-Identifier: MIT
// A loop that may be one cooperative launch, where it does not have the GPU to itself.
#include <vector>

#include "common/driver-call.cuh"
#include "guest/streams.cuh"

namespace
{

constexpr size_t length = 1 << 20; // enough to want every block that the GPU can hold
constexpr int64_t rounds = 200;

#define ROUND "x = (x + roll(x, 1)) / 2 + sum(x) / 1e9; k += 1"

class smoothing
{
  public:
    explicit smoothing(cudaStream_t stream) : ctx(context_on(stream))
    {
        CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, length, &x));
        CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, 1, &k));
        loop(rounds);
        CHECK_OK(ctx, gpuvec_context_sync(ctx));
        restart();
        for (int64_t round = 0; round < rounds; round++)
            CHECK_OK(ctx, GPUVEC_EVAL(ctx, ROUND, x, k));
        CHECK_OK(ctx, gpuvec_vector_read(x, 0, length, right.data()));
        restart();
    }
    ~smoothing()
    {
        gpuvec_vector_free(x);
        gpuvec_vector_free(k);
        gpuvec_context_free(ctx);
    }
    smoothing(const smoothing &) = delete;
    smoothing &operator=(const smoothing &) = delete;

    void loop(int64_t most) const
    {
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "repeat (most) while (k[0] < rounds) {" ROUND "}", x, k,
                                  most, rounds));
    }
    void check_and_restart() const
    {
        CHECK_VECTOR(k, &rounds, 1);
        CHECK_VECTOR(x, right.data(), length);
        restart();
    }

  private:
    void restart() const
    {
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = index(x) % 1001; k = 0", x, k));
    }

    gpuvec_context *const ctx;
    gpuvec_vector *x = nullptr, *k = nullptr;
    std::vector<float> right = std::vector<float>(length);
};

void a_loop_runs_beside_long_kernels(gpuvec_context *ctx)
{
    const side_stream ours, theirs;
    const smoothing job(ours);
    void *place = nullptr;

    CHECK_OK(ctx, gpuvec_vector_data(tap_vector(ctx, GPUVEC_I32, 1, nullptr), &place));
    for (const unsigned blocks : {1, 50, 300}) {
        store_late<<<blocks, 1024, 0, theirs>>>(static_cast<int32_t *>(place), 1);
        job.loop(INT64_MAX);
        job.check_and_restart();
        CHECK_CUDA(cudaStreamSynchronize(theirs));
    }
}

void loops_run_beside_each_other(gpuvec_context *)
{
    const side_stream first_stream, second_stream;
    const smoothing first(first_stream), second(second_stream);

    for (int turn = 0; turn < 5; turn++) {
        std::thread other([&] { second.loop(INT64_MAX); });

        first.loop(INT64_MAX);
        other.join();
        first.check_and_restart();
        second.check_and_restart();
    }
}

void a_compiled_loop_is_captured_whole(gpuvec_context *)
{
    if (!tap_compiles())
        return tap_skip("compiled code");

    const side_stream stream;
    const smoothing job(stream);
    const cudaGraph_t graph = capture(stream, [&] { job.loop(100000); });
    cudaGraphExec_t runnable = nullptr;
    size_t nodes = 0;

    CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
    CHECK(nodes <= 3);
    CHECK_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    for (int launch = 0; launch < 2; launch++) {
        CHECK_CUDA(cudaGraphLaunch(runnable, stream));
        job.check_and_restart();
    }
    CHECK_CUDA(cudaGraphExecDestroy(runnable));
    CHECK_CUDA(cudaGraphDestroy(graph));
}

#if CUDA_VERSION >= 12050
bool make_green_context(CUdevice device, CUgreenCtx &green)
{
    constexpr unsigned processors = 16;
    CUdevResource all = {}, part = {};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;

    return !GVEC_DRIVER(cuDeviceGetDevResource)(device, &all, CU_DEV_RESOURCE_TYPE_SM) &&
           !GVEC_DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, 0U,
                                                     processors) &&
           !GVEC_DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1U) &&
           !GVEC_DRIVER(cuGreenCtxCreate)(&green, description, device,
                                          unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
}

void a_loop_runs_on_a_part_of_the_gpu(gpuvec_context *ctx)
{
    CUgreenCtx green = nullptr;
    CUstream stream = nullptr;

    if (!make_green_context(gpuvec_context_device(ctx), green))
        return tap_skip("a green context");
    CHECK_CUDA(
        GVEC_DRIVER(cuGreenCtxStreamCreate)(&stream, green, unsigned{CU_STREAM_NON_BLOCKING}, 0));
    {
        const smoothing job(stream);

        job.loop(INT64_MAX);
        job.check_and_restart();
    }
    CHECK_CUDA(GVEC_DRIVER(cuStreamDestroy)(stream));
    CHECK_CUDA(GVEC_DRIVER(cuGreenCtxDestroy)(green));
}
#else
void a_loop_runs_on_a_part_of_the_gpu(gpuvec_context *)
{
    tap_skip("CUDA 12.5, for a green context");
}
#endif

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"a loop runs beside another stream's long kernels", a_loop_runs_beside_long_kernels,
         TAP_GPU},
        {"two contexts' loops run beside each other", loops_run_beside_each_other, TAP_GPU},
        {"a compiled loop is captured whole", a_compiled_loop_is_captured_whole, TAP_GPU},
        {"a loop runs on a part of the GPU", a_loop_runs_on_a_part_of_the_gpu, TAP_GPU},
    };

    return TAP_RUN(cases);
}
