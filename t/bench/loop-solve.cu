// SPDX-License-Identifier: MIT
// Conjugate gradients on a Laplacian, tested for convergence before every iteration.
#include <cublas_v2.h>

#include "loop-csr.cuh"
#include "loop-families.h"

namespace bench
{
namespace
{

constexpr char formula[] = "var rr = sqnorm(r);"
                           "repeat (most) while (rr > goal) {"
                           "    let q = segsum(value * p[col], offsets);"
                           "    let alpha = rr / dot(p, q);"
                           "    x += alpha * p; r -= alpha * q;"
                           "    let next = sqnorm(r);"
                           "    p = r + next / rr * p; rr = next"
                           "}"
                           "left = rr";

// It is never reached, so both sides run every iteration.
constexpr double goal = 0;

void require_cublas(cublasStatus_t status)
{
    require(status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status));
}

// A program has one context on the GPU, and so one stream.
cublasHandle_t handle_for(const contest &on)
{
    static cublasHandle_t handle;

    if (!handle) {
        require_cublas(cublasCreate(&handle));
        require_cublas(cublasSetStream(handle, on.stream));
    }
    return handle;
}

template <class T>
struct blas;

template <>
struct blas<float> {
    static constexpr auto dot = cublasSdot;
    static constexpr auto axpy = cublasSaxpy;
    static constexpr auto scal = cublasSscal;
};

template <>
struct blas<double> {
    static constexpr auto dot = cublasDdot;
    static constexpr auto axpy = cublasDaxpy;
    static constexpr auto scal = cublasDscal;
};

template <class T>
struct solver_state {
    solver_state(const contest &on, size_t n) : x(on, n), r(on, n), p(on, n) {}

    array<T> x, r, p;
    double left = 0; // the residual's squared norm
};

template <class T>
void restart(const contest &on, solver_state<T> &state)
{
    const auto right_side = [] __device__(size_t i) { return 0.5 + fraction(i); };

    state.x.zero();
    generate(on, state.r, right_side);
    generate(on, state.p, right_side);
    state.left = 0;
}

template <class T>
void make_laplacian(const contest &on, const csr_pattern &pattern, T *value)
{
    const int32_t *offsets = pattern.offsets.data(), *col = pattern.col.data();
    const T diagonal = on.job.variant == VARIANT_5_POINT ? 4 : 6;

    for_each(on, pattern.rows, [=] __device__(size_t row) {
        for (int32_t i = offsets[row]; i < offsets[row + 1]; i++)
            value[i] = size_t(col[i]) == row ? diagonal : -1;
    });
}

// multiply computes q from the state's p.
template <class T>
void solve_with_libraries(const contest &on, solver_state<T> &state, const T *q,
                          const std::function<void()> &multiply)
{
    const cublasHandle_t handle = handle_for(on);
    const int n = static_cast<int>(state.x.length());
    T *x = state.x.data(), *r = state.r.data(), *p = state.p.data();
    const auto dot = [&](const T *a, const T *b) {
        T result;

        require_cublas(blas<T>::dot(handle, n, a, 1, b, 1, &result));
        return result;
    };
    const auto add = [&](T *to, T factor, const T *from) {
        require_cublas(blas<T>::axpy(handle, n, &factor, from, 1, to, 1));
    };
    T rr = dot(r, r);

    for (int64_t k = 0; k < on.iterations && rr > goal; k++) {
        multiply();

        const T alpha = rr / dot(p, q);

        add(x, alpha, p);
        add(r, -alpha, q);

        const T next = dot(r, r), beta = next / rr;

        require_cublas(blas<T>::scal(handle, n, &beta, p, 1));
        add(p, 1, r);
        rr = next;
    }
    state.left = rr;
}

// The iterations magnify differences of rounding, in the residual more than in the solution.
template <class T>
bool agree(const contest &on, const solver_state<T> &ours, const solver_state<T> &theirs)
{
    const double tolerance = std::is_same_v<T, float> ? 2e-3 : 1e-7;
    const size_t n = ours.x.length();
    const T *a = ours.x.data(), *b = theirs.x.data(), *r = ours.r.data();
    const double error =
        total(on, n, [=] __device__(size_t i) { return (a[i] - b[i]) * (a[i] - b[i]); });
    const double size = total(on, n, [=] __device__(size_t i) { return b[i] * b[i]; });
    const double left = total(on, n, [=] __device__(size_t i) { return double(r[i]) * r[i]; });

    return theirs.left > goal && error < tolerance * tolerance * size &&
           fabs(ours.left - left) < tolerance * left;
}

template <class T>
void solve(contest &on)
{
    const csr_pattern pattern(on);
    const array<T> value(on, pattern.col.length()), q(on, pattern.rows);
    solver_state<T> ours(on, pattern.rows), theirs(on, pattern.rows);
    const int64_t most = on.iterations = on.rounds(on.job.number);

    make_laplacian(on, pattern, value.data());
    q.zero();

    const auto multiply =
        cusparse_product(on, CUSPARSE_SPMV_ALG_DEFAULT, pattern, value, theirs.p, q);
    const auto evaluate = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, formula, most, goal, GPUVEC_AS("left", &ours.left),
                                  GPUVEC_AS("x", ours.x.vector()), GPUVEC_AS("r", ours.r.vector()),
                                  GPUVEC_AS("p", ours.p.vector()),
                                  GPUVEC_AS("value", value.vector()),
                                  GPUVEC_AS("col", pattern.col.vector()),
                                  GPUVEC_AS("offsets", pattern.offsets.vector())));
    };
    const auto restart_theirs = [&] { restart(on, theirs); };
    const auto call_libraries = [&] { solve_with_libraries(on, theirs, q.data(), multiply); };

    on.time_peer("cuSPARSE and cuBLAS", {restart_theirs, call_libraries, nullptr});
    on.time_ours({[&] { restart(on, ours); }, evaluate, [&] { return agree(on, ours, theirs); }});
}

} // namespace
} // namespace bench

void contest_solve(const contest_terms *terms, trial *one)
{
    using namespace bench;

    hold(terms, one, one->problem.type == GPUVEC_F32 ? solve<float> : solve<double>);
}
