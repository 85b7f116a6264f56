// SPDX-License-Identifier: MIT
// Runs the GPU's dense workloads, starting with the one that needs a process that has done nothing.
#include <nvrtc.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "dense-gpu.cuh"

namespace dense
{
namespace
{

constexpr char heavy_source[] = R"(
extern "C" __global__ void heavy(float *z, const float *x, const float *p, const float *q,
                                 const float *u, size_t n)
{
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const float a = sqrtf(p[i] * 1.5f + q[i]), b = sqrtf(q[i] * 2.5f + p[i]);
    z[i] = fminf((a * x[i] + b * u[i]) / (a + b), 1.25f);
})";

void require_nvrtc(nvrtcResult result)
{
    if (result != NVRTC_SUCCESS)
        bench_die("NVRTC: %s", nvrtcGetErrorString(result));
}

// Only the compile counts: the peer is not charged for loading or running its kernel.
double time_first_compile(const gpu &on)
{
    cudaDeviceProp device;
    nvrtcProgram program;

    BENCH_CUDA(cudaGetDeviceProperties(&device, gpuvec_context_device(on.ctx)));

    const std::string architecture = "-arch=sm_" + std::to_string(device.major * 10 + device.minor);
    const char *const options[] = {architecture.c_str(), "--fmad=false", "--no-cache"};
    const int option_count = CUDART_VERSION >= 12090 ? 3 : 2; // older ones have no cache
    const double start = bench_now();

    require_nvrtc(nvrtcCreateProgram(&program, heavy_source, "heavy.cu", 0, nullptr, nullptr));
    require_nvrtc(nvrtcCompileProgram(program, option_count, options));

    const double time = bench_now() - start;

    require_nvrtc(nvrtcDestroyProgram(&program));
    return time;
}

struct heavy_at {
    const float *x, *p, *q, *u;

    __device__ float operator()(size_t i) const
    {
        return heavy_update{}(x[i], p[i], q[i], u[i]);
    }
};

// One sample each, since nothing happens first twice. This is the process's first formula.
void run_first_call(const gpu &on)
{
    const array<float> x(on, small, random_input{0}), p(on, small, random_input{1});
    const array<float> q(on, small, random_input{2}), u(on, small, random_input{3});
    const array<float> expected(on, small, heavy_at{x.data, p.data, q.data, u.data});
    const array<float> z(on, small);
    const double theirs = time_first_compile(on);

    on.drain();

    const double start = bench_now();

    BENCH_OK(on.ctx, GPUVEC_EVAL(on.ctx, DENSE_HEAVY, z, x, p, q, u));
    on.drain();

    const double ours = bench_now() - start;

    if (bench_verify("first", near(z, expected, 1e-6)))
        bench_report("first", ours, "NVRTC compile", theirs, 100);
}

// Gives the library an empty cache of compiled code, and removes it afterwards.
class empty_cache
{
  public:
    empty_cache() : path(std::filesystem::temp_directory_path() / "gpuvec-bench-XXXXXX")
    {
        if (!mkdtemp(path.data()) || setenv("GPUVEC_CACHE_DIR", path.c_str(), 1) != 0)
            bench_die("cannot make the folder %s", path.c_str());
    }
    ~empty_cache()
    {
        std::error_code ignored;

        std::filesystem::remove_all(path, ignored);
    }

  private:
    std::string path;
};

} // namespace
} // namespace dense

void dense_run_gpu(void)
{
    static const dense::empty_cache cache; // static, so that it also goes when a failure exits
    gpuvec_context *ctx = bench_context(GPUVEC_BACKEND_CUDA);

    if (!ctx)
        return;

    const dense::gpu on{ctx, static_cast<cudaStream_t>(gpuvec_context_stream(ctx))};

    if (bench_wanted("first"))
        dense::run_first_call(on);
    dense::run_maps(on);
    dense::run_reductions(on);
    dense::run_algorithms(on);
    gpuvec_context_free(ctx);
}
