// SPDX-License-Identifier: MIT
// Keeps the values below a bound, by a lazy mask, against cub::DeviceSelect::If.
#include <cub/device/device_select.cuh>

#include "contest.cuh"
#include "order-families.h"

namespace bench
{
namespace
{

constexpr size_t run_length = 10007;

template <class T>
struct below {
    T bound;

    __device__ bool operator()(T value) const
    {
        return value < bound;
    }
};

// A value's percentile decides whether it is kept, and the rest tells it from its neighbours.
constexpr int percentile_width = 100000;

template <class T>
void make_values(const contest &on, const array<T> &x)
{
    const size_t alike = on.job.variant == VARIANT_RUNS ? run_length : 1;

    generate(on, x, [=] __device__(size_t i) {
        return bench_hash(i / alike) % 100 * percentile_width + i % percentile_width;
    });
}

template <class T>
void keep(contest &on)
{
    const int n = static_cast<int>(problem_elements(&on.job));
    const T bound = static_cast<T>(on.job.number * percentile_width);
    const array<T> x(on, n), kept(on, n), expected(on, n);
    const array<int32_t> count(on, 1), expected_count(on, 1);
    gpuvec_vector *lazy;

    make_values(on, x);
    on.require_ok(GPUVEC_LAZY(on.ctx, &lazy, "x < bound", GPUVEC_AS("x", x.vector()), bound));

    const owned_vector mask(lazy);
    const auto theirs = with_scratch(on, [&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, x.data(), expected.data(),
                                     expected_count.data(), n, below<T>{bound}, on.stream);
    });
    const auto poison = [&] {
        kept.poison();
        count.poison();
    };
    const auto ours = [&] {
        on.require_ok(
            gpuvec_select(x.vector(), mask.get(), kept.vector(), nullptr, count.vector()));
    };
    const auto agrees = [&] {
        const int32_t found = count.at(0);

        return found == expected_count.at(0) && equal(on, kept.data(), expected.data(), found);
    };

    on.time_peer("cub::DeviceSelect::If", {[&] { expected_count.zero(); }, theirs, nullptr});
    on.time_ours({poison, ours, agrees});
}

} // namespace
} // namespace bench

void contest_select(const contest_terms *terms, trial *one)
{
    using namespace bench;
    const gpuvec_type type = one->problem.type;

    hold(terms, one,
         type == GPUVEC_F32   ? keep<float>
         : type == GPUVEC_F64 ? keep<double>
                              : keep<int32_t>);
}
