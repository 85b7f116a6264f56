// SPDX-License-Identifier: MIT
// Runs a call of gpuvec.cuh's by one thread and by blocks of many shapes.
#pragma once

#include <algorithm>

#include "device.cuh"

struct team_shape {
    bool whole_block;
    dim3 threads;

    size_t size() const
    {
        return size_t{threads.x} * threads.y * threads.z;
    }
    void note() const
    {
        tap_note("%s, %u x %u x %u", whole_block ? "whole_block" : "one_thread", threads.x,
                 threads.y, threads.z);
    }
};

// Each test ends at its first failure, so the simplest come first.
inline std::vector<team_shape> team_shapes()
{
    if (tap_quick())
        return {{false, 1}, {true, 33}, {true, {5, 7, 3}}};
    return {{false, 1}, {true, 1},   {true, 2},         {true, 31},       {true, 32},  {true, 33},
            {true, 96}, {true, 257}, {true, {5, 7, 3}}, {true, {32, 32}}, {true, 1023}};
}

// Two numbers that a call returned.
struct returned {
    int64_t first;
    int64_t second;
};

template <class Team, class Call>
__global__ void __launch_bounds__(1024) call_kernel(Call call, gpuvec::view<int64_t> results)
{
    const size_t rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const returned own = call(Team{});

    results[2 * rank] = own.first;
    results[2 * rank + 1] = own.second;
}

// Whether every thread's call(team) returned what was expected.
template <class Call>
bool team_returns(gpuvec_context *ctx, const team_shape &shape, Call call, returned expected)
{
    const gpuvec_vector *results = tap_vector(ctx, GPUVEC_I64, 2 * shape.size(), nullptr);
    const auto kernel = shape.whole_block ? call_kernel<gpuvec::whole_block, Call>
                                          : call_kernel<gpuvec::one_thread, Call>;
    std::vector<int64_t> all;

    for (size_t rank = 0; rank < shape.size(); rank++)
        all.insert(all.end(), {expected.first, expected.second});
    kernel<<<1, shape.threads, 0, stream_of(ctx)>>>(call, checked_view<int64_t>(results));
    return CHECK_CUDA(cudaGetLastError()) && CHECK_HOLDS(results, all);
}

// Runs check(shape), which returns whether it held, for each shape. The header compiles nothing at
// run time, so the configuration that does gets only the first shape.
template <class Check>
void for_each_team(Check check)
{
    for (const team_shape &shape : team_shapes()) {
        if (!check(shape))
            return shape.note();
        if (tap_compiles())
            return;
    }
}
