// SPDX-License-Identifier: MIT
// A sparse matrix times a vector, against the faster of cuSPARSE's two algorithms for CSR.
#include "loop-csr.cuh"
#include "loop-families.h"

namespace bench
{
namespace
{

template <class T>
void multiply(contest &on)
{
    const csr_pattern pattern(on);
    const array<T> value(on, pattern.col.length()), x(on, pattern.columns);
    const array<T> y(on, pattern.rows), expected(on, pattern.rows);

    generate(on, value, [] __device__(size_t i) { return small_term(i); });
    generate(on, x, [] __device__(size_t i) { return 1 + bench_hash(i) % 3; });

    const auto clear_expected = [&] { expected.zero(); };
    const auto clear = [&] { y.zero(); };
    const auto poison = [&] { y.poison(); };
    const auto agrees = [&] { return equal(on, y, expected); };
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "y = segsum(value * x[col], offsets)",
                                  GPUVEC_AS("y", y.vector()), GPUVEC_AS("value", value.vector()),
                                  GPUVEC_AS("x", x.vector()),
                                  GPUVEC_AS("col", pattern.col.vector()),
                                  GPUVEC_AS("offsets", pattern.offsets.vector())));
    };
    const auto first = cusparse_product(on, CUSPARSE_SPMV_CSR_ALG1, pattern, value, x, expected);
    const auto second = cusparse_product(on, CUSPARSE_SPMV_CSR_ALG2, pattern, value, x, y);

    on.time_peer("cusparseSpMV ALG1", {clear_expected, first, nullptr});
    on.time_peer("cusparseSpMV ALG2", {clear, second, agrees});
    on.time_ours({poison, ours, agrees});
}

} // namespace
} // namespace bench

void contest_spmv(const contest_terms *terms, trial *one)
{
    using namespace bench;

    hold(terms, one, one->problem.type == GPUVEC_F32 ? multiply<float> : multiply<double>);
}
