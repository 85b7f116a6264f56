// SPDX-License-Identifier: MIT
// Running sums, against cub::DeviceScan.
#include "cub-scan.cuh"
#include "order-families.h"

namespace bench
{
namespace
{

template <class T>
void scan(contest &on)
{
    const size_t n = problem_elements(&on.job);
    const gpuvec_scan_kind kind =
        on.job.variant == VARIANT_INCLUSIVE ? GPUVEC_SCAN_INCLUSIVE : GPUVEC_SCAN_EXCLUSIVE;
    const array<T> x(on, n), sums(on, n), expected(on, n);
    const auto ours = [&] { on.require_ok(gpuvec_scan(x.vector(), "sum", kind, sums.vector())); };

    generate(on, x, [] __device__(size_t i) { return small_term(i); });
    on.time_peer("cub::DeviceScan",
                 {[&] { expected.zero(); }, cub_scan(on, kind, x, expected), nullptr});
    on.time_ours({[&] { sums.poison(); }, ours, [&] { return equal(on, sums, expected); }});
}

} // namespace
} // namespace bench

void contest_scan(const contest_terms *terms, trial *one)
{
    using namespace bench;
    const gpuvec_type type = one->problem.type;

    hold(terms, one,
         type == GPUVEC_F32   ? scan<float>
         : type == GPUVEC_F64 ? scan<double>
         : type == GPUVEC_I32 ? scan<int32_t>
                              : scan<int64_t>);
}
