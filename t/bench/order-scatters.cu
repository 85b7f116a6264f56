// SPDX-License-Identifier: MIT
// Scatters that add: counts and sums in a few bins, and deposits on a long vector.
#include <cub/device/device_histogram.cuh>

#include "contest.cuh"
#include "order-families.h"

namespace bench
{
namespace
{

constexpr size_t run_length = 37;
constexpr unsigned hot_bins = 5;
constexpr double hot_share = 0.3;

__device__ size_t bin_of(const problem &job, size_t item)
{
    const size_t bins = size_t(job.number);

    switch (job.variant) {
    case VARIANT_SKEWED: // Zipf's law
        return min(size_t(pow(double(bins + 1), fraction(item))), bins) - 1;
    case VARIANT_HOT:
        return bench_hash(fraction(item, 1) < hot_share ? item % hot_bins : item) % bins;
    case VARIANT_RUNS:
        return bench_hash(item / run_length) % bins;
    case VARIANT_ASCENDING:
        return item * bins / job.extent[2];
    default:
        return bench_hash(item) % bins;
    }
}

// Sums under these weights are exact in a double, and change if an update strays or is lost.
__device__ double weight(size_t bin)
{
    return double(1 + bench_hash(bin) % 65536);
}

// Without values, each item adds 1.
template <class Index, class T>
bool is_scatter(const contest &on, const array<T> &y, const array<Index> &indices, const T *values)
{
    const T *bins = y.data();
    const Index *at = indices.data();

    return total(on, y.length(), [=] __device__(size_t bin) { return weight(bin) * bins[bin]; }) ==
           total(on, indices.length(),
                 [=] __device__(size_t i) { return weight(at[i]) * (values ? values[i] : 1); });
}

template <class Index>
void make_indices(const contest &on, const array<Index> &indices)
{
    const problem job = on.job;

    generate(on, indices, [=] __device__(size_t item) { return bin_of(job, item); });
}

template <class Index>
void count(contest &on)
{
    const int n = static_cast<int>(problem_elements(&on.job)), bins = int(on.job.number);
    const array<Index> i(on, n);
    const array<int32_t> y(on, bins);
    const auto poison = [&] { y.poison(); };
    const auto is_right = [&] { return is_scatter<Index, int32_t>(on, y, i, nullptr); };
    const auto theirs = with_scratch(on, [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, i.data(), y.data(), bins + 1, 0,
                                                   bins, n, on.stream);
    });
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "y = 0; y[i] += 1", GPUVEC_AS("y", y.vector()),
                                  GPUVEC_AS("i", i.vector())));
    };

    make_indices(on, i);
    on.time_peer("cub::DeviceHistogram", {poison, theirs, is_right});
    on.time_ours({poison, ours, is_right});
}

template <class T>
__global__ void deposit_kernel(T *y, const int32_t *indices, const T *values, size_t n)
{
    if (thread_index() < n)
        atomicAdd(&y[indices[thread_index()]], values[thread_index()]);
}

enum class peer {
    limit,
    atomics
};

template <class T, peer Peer>
void add(contest &on)
{
    const size_t n = problem_elements(&on.job);
    const array<int32_t> i(on, n);
    const array<T> x(on, n), y(on, size_t(on.job.number));
    const auto poison = [&] { y.poison(); };
    const auto is_right = [&] { return is_scatter(on, y, i, x.data()); };
    const auto theirs = [&] {
        y.zero();
        deposit_kernel<<<blocks_for(n), block_threads, 0, on.stream>>>(y.data(), i.data(), x.data(),
                                                                       n);
        require(cudaGetLastError());
    };
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "y = 0; y[i] += x", GPUVEC_AS("y", y.vector()),
                                  GPUVEC_AS("i", i.vector()), GPUVEC_AS("x", x.vector())));
    };

    make_indices(on, i);
    generate(on, x, [] __device__(size_t item) { return small_term(item); });
    if (Peer == peer::limit)
        on.time_limit(n * (sizeof(int32_t) + sizeof(T)));
    else
        on.time_peer("atomicAdd kernel", {poison, theirs, is_right});
    on.time_ours({poison, ours, is_right});
}

template <peer Peer>
void hold_sums(const contest_terms *terms, trial *one)
{
    hold(terms, one, one->problem.type == GPUVEC_F32 ? add<float, Peer> : add<double, Peer>);
}

} // namespace
} // namespace bench

void contest_histogram(const contest_terms *terms, trial *one)
{
    using namespace bench;

    hold(terms, one, one->problem.type == GPUVEC_U8 ? count<uint8_t> : count<int32_t>);
}

void contest_group_sum(const contest_terms *terms, trial *one)
{
    bench::hold_sums<bench::peer::limit>(terms, one);
}

void contest_deposit(const contest_terms *terms, trial *one)
{
    bench::hold_sums<bench::peer::atomics>(terms, one);
}
