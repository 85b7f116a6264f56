// SPDX-License-Identifier: MIT
// The mean price along each of many random walks, as for an Asian option.
#include <curand_kernel.h>

#include "contest.cuh"
#include "loop-families.h"

namespace bench
{
namespace
{

template <class T>
std::string formula()
{
    const std::string normal = std::is_same_v<T, float> ? "normalf" : "normal";

    return with_real<T>("var price = real(1); var total = real(0); var k = 0;") +
           "repeat (steps) {"
           "    price *= exp(drift + vol * " +
           normal +
           "(seed, index(out) * steps + k));"
           "    total += price; k += 1"
           "}"
           "out = total / steps";
}

using philox = curandStatePhilox4_32_10_t;

__device__ void draw(philox *state, float (&normals)[1])
{
    normals[0] = curand_normal(state);
}

__device__ void draw(philox *state, double (&normals)[1])
{
    normals[0] = curand_normal_double(state);
}

__device__ void draw(philox *state, float (&normals)[4])
{
    const float4 block = curand_normal4(state);

    normals[0] = block.x, normals[1] = block.y, normals[2] = block.z, normals[3] = block.w;
}

__device__ void draw(philox *state, double (&normals)[2])
{
    const double2 block = curand_normal2_double(state);

    normals[0] = block.x, normals[1] = block.y;
}

template <class T, int Batch>
__global__ void walk_kernel(T *out, size_t paths, int steps)
{
    const size_t path = thread_index();
    philox state;
    T price = 1, sum = 0, normals[Batch];

    if (path >= paths)
        return;
    curand_init(PATHS_SEED, path, 0, &state);
    for (int k = 0; k < steps; k += Batch) {
        draw(&state, normals);
#pragma unroll
        for (int i = 0; i < Batch; i++) {
            if (k + i < steps) {
                price *= exp(T(PATHS_DRIFT) + T(PATHS_VOLATILITY) * normals[i]);
                sum += price;
            }
        }
    }
    out[path] = sum / steps;
}

// Any generator's paths have this mean. The bound is over ten standard errors.
template <class T>
bool has_expected_mean(const contest &on, const array<T> &out)
{
    const T *prices = out.data();
    const double paths = double(out.length()), steps = double(on.job.number);
    const double growth = PATHS_DRIFT + PATHS_VOLATILITY * PATHS_VOLATILITY / 2;
    const double expected = exp(growth) * expm1(growth * steps) / expm1(growth) / steps;
    const double found =
        total(on, out.length(), [=] __device__(size_t i) { return prices[i]; }) / paths;

    return fabs(found / expected - 1) < 8 * PATHS_VOLATILITY * sqrt(steps / paths);
}

template <class T>
bool samples_agree(const contest &on, const array<T> &out)
{
    const double tolerance = std::is_same_v<T, float> ? 1e-4 : 1e-11;

    for (const size_t path : {size_t{0}, out.length() / 3, out.length() - 1})
        if (!(fabs(out.at(path) / paths_mean_price(&on.job, path) - 1) < tolerance))
            return false;
    return true;
}

template <class T, int Batch>
void time_kernel(contest &on, const char *name, const array<T> &out)
{
    const auto launch = [&] {
        walk_kernel<T, Batch><<<blocks_for(out.length()), block_threads, 0, on.stream>>>(
            out.data(), out.length(), int(on.job.number));
        require(cudaGetLastError());
    };

    on.time_peer(name, {[&] { out.poison(); }, launch, [&] { return has_expected_mean(on, out); }});
}

template <class T>
void walk(contest &on)
{
    const array<T> out(on, problem_elements(&on.job));
    const std::string text = formula<T>();
    const int64_t seed = PATHS_SEED, steps = on.rounds(on.job.number);
    const double drift = PATHS_DRIFT, vol = PATHS_VOLATILITY;
    const auto evaluate = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, text.c_str(), GPUVEC_AS("out", out.vector()), seed, steps,
                                  drift, vol));
    };

    time_kernel<T, 1>(on, "cuRAND kernel", out);
    time_kernel<T, sizeof(uint4) / sizeof(T)>(on, "cuRAND kernel by blocks", out);
    on.time_ours({[&] { out.poison(); }, evaluate,
                  [&] { return samples_agree(on, out) && has_expected_mean(on, out); }});
}

} // namespace
} // namespace bench

void contest_paths(const contest_terms *terms, trial *one)
{
    using namespace bench;

    hold(terms, one, one->problem.type == GPUVEC_F32 ? walk<float> : walk<double>);
}
