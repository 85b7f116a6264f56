// SPDX-License-Identifier: MIT
// The workloads that reduce, against CUB and cuBLAS: sum, dot, norm, cg, rowsum and colsum.
#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>

#include "dense-gpu.cuh"

namespace dense
{
namespace
{

// The peers add floats up in float.
constexpr double float_sum_tolerance = 1e-4;

void require_blas(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        bench_die("cuBLAS: %s", cublasGetStatusString(status));
}

class blas
{
  public:
    explicit blas(const gpu &on)
    {
        require_blas(cublasCreate(&handle));
        require_blas(cublasSetStream(handle, on.stream));
    }
    ~blas()
    {
        cublasDestroy(handle);
    }
    blas(const blas &) = delete;
    blas &operator=(const blas &) = delete;

    cublasHandle_t handle;
};

// Both sides leave the sum on the device.
void run_sum(const gpu &on)
{
    const array<float> x(on, large, random_input{0}), total(on, 1), expected(on, 1);
    size_t bytes = 0;

    BENCH_CUDA(cub::DeviceReduce::Sum(nullptr, bytes, x.data, expected.data, int{large}));

    const array<uint8_t> scratch(on, bytes);

    compete(
        {"sum", "cub::DeviceReduce", 0.97}, total, expected, float_sum_tolerance,
        [&] { return GPUVEC_EVAL(on.ctx, "total = sum(x)", total, x); },
        [&] {
            BENCH_CUDA(cub::DeviceReduce::Sum(scratch.data, bytes, x.data, expected.data,
                                              int{large}, on.stream));
        });
}

void run_dot(const gpu &on, const contest &rules, size_t n)
{
    const blas peer(on);
    const array<float> x(on, n, random_input{0}), y(on, n, random_input{1});
    float result = 0, expected = 0;

    compete(
        on, rules, [&] { return GPUVEC_EVAL(on.ctx, "result = dot(x, y)", &result, x, y); },
        [&] { require_blas(cublasSdot(peer.handle, int(n), x.data, 1, y.data, 1, &expected)); },
        [&] { result = 0; }, [&] { return near(result, expected, float_sum_tolerance); });
}

void run_norm(const gpu &on)
{
    const blas peer(on);
    const array<float> x(on, large, random_input{0});
    float result = 0, expected = 0;

    compete(
        on, {"norm", "cublasSnrm2", 1.6, ends::on_host},
        [&] { return GPUVEC_EVAL(on.ctx, "result = norm(x)", &result, x); },
        [&] { require_blas(cublasSnrm2(peer.handle, int{large}, x.data, 1, &expected)); },
        [&] { result = 0; }, [&] { return near(result, expected, float_sum_tolerance); });
}

void run_cg(const gpu &on)
{
    const blas peer(on);
    const array<float> p(on, large, random_input{0}), q(on, large, random_input{1});
    const array<float> x(on, large), r(on, large), their_x(on, large), their_r(on, large);
    const float alpha = 0.25F, minus_alpha = -alpha;
    double rr = 0;
    float their_rr = 0;
    const auto reset = [&] {
        x.generate(random_input{2});
        r.generate(random_input{3});
        their_x.generate(random_input{2});
        their_r.generate(random_input{3});
    };

    reset();
    compete(
        on, {"cg", "2 cublasSaxpy + cublasSdot", 1.05, ends::on_host},
        [&] {
            return GPUVEC_EVAL(on.ctx, "x += alpha * p; r -= alpha * q; rr = sum(r * r)", x, p, r,
                               q, alpha, &rr);
        },
        [&] {
            const int n = large;

            require_blas(cublasSaxpy(peer.handle, n, &alpha, p.data, 1, their_x.data, 1));
            require_blas(cublasSaxpy(peer.handle, n, &minus_alpha, q.data, 1, their_r.data, 1));
            require_blas(cublasSdot(peer.handle, n, their_r.data, 1, their_r.data, 1, &their_rr));
        },
        reset,
        [&] {
            return near(x, their_x, 1e-6) && near(r, their_r, 1e-6) &&
                   near(rr, their_rr, float_sum_tolerance);
        });
}

struct product {
    const char *name;
    cublasOperation_t operation; // cuBLAS is column-major, so it sees the transpose
    int rows;
    int cols;
    int padding;
};

void run_product(const gpu &on, const product &shape)
{
    const blas peer(on);
    const bool by_row = shape.operation == CUBLAS_OP_T;
    const int rows = shape.rows, cols = shape.cols, pitch = cols + shape.padding;
    const array<double> A(on, size_t(rows) * size_t(pitch), random_input{0});
    const array<double> x(on, by_row ? cols : rows, random_input{1});
    const array<double> y(on, by_row ? rows : cols), expected(on, y.length);
    const char *text = by_row ? "y = rowsum(matrix(A, cols, pitch) * x)"
                              : "y = colsum(matrix(A, cols, pitch) * column(x))";
    const double one = 1, zero = 0;

    compete(
        {shape.name, "cublasDgemv", 0.9, ends::drained, 11}, y, expected, 1e-10,
        [&] { return GPUVEC_EVAL(on.ctx, text, y, A, cols, pitch, x); },
        [&] {
            require_blas(cublasDgemv(peer.handle, shape.operation, cols, rows, &one, A.data, pitch,
                                     x.data, 1, &zero, expected.data, 1));
        });
}

} // namespace

void run_reductions(const gpu &on)
{
    static const product products[] = {
        {"rowsum-wide", CUBLAS_OP_T, 2, 1 << 26, 32},
        {"rowsum-square", CUBLAS_OP_T, 1 << 13, 1 << 13, 32},
        {"rowsum-tall", CUBLAS_OP_T, 1 << 24, 8, 4},
        {"colsum-wide", CUBLAS_OP_N, 2, 1 << 26, 32},
        {"colsum-square", CUBLAS_OP_N, 1 << 13, 1 << 13, 32},
        {"colsum-tall", CUBLAS_OP_N, 1 << 24, 8, 4},
    };

    if (bench_wanted("sum"))
        run_sum(on);
    if (bench_wanted("dot"))
        run_dot(on, {"dot", "cublasSdot", 1.0, ends::on_host}, large);
    if (bench_wanted("dot-small"))
        run_dot(on, {"dot-small", "cublasSdot", 2.0, ends::on_host, 301}, size_t{1} << 16);
    if (bench_wanted("norm"))
        run_norm(on);
    if (bench_wanted("cg"))
        run_cg(on);
    for (const product &shape : products)
        if (bench_wanted(shape.name))
            run_product(on, shape);
}

} // namespace dense
