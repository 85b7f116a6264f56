// SPDX-License-Identifier: MIT
// cuBLAS's zaxpy and zdotc. The first works in place, and so moves as many bytes as our formula.
#include <cublas_v2.h>

#include <cmath>

#include "grid-complex.h"

namespace
{

void require(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        bench_die("cuBLAS: %s", cublasGetStatusString(status));
}

cublasHandle_t handle_for(const operands *on, cublasPointerMode_t scalars)
{
    static cublasHandle_t handle;

    if (!handle) {
        require(cublasCreate(&handle));
        require(cublasSetStream(handle, static_cast<cudaStream_t>(gpuvec_context_stream(on->ctx))));
    }
    require(cublasSetPointerMode(handle, scalars));
    return handle;
}

int length_of(const operands *on)
{
    return static_cast<int>(problem_elements(on->problem) / 2);
}

cuDoubleComplex *array_of(const operands *on, operand which)
{
    return static_cast<cuDoubleComplex *>(on->data[which]);
}

bool holds(const operands *on, size_t i, double wanted, double tolerance)
{
    double found = 0;

    return gpuvec_vector_get(on->out, i, &found) == GPUVEC_OK &&
           std::fabs(found - wanted) <= tolerance;
}

void run_axpy(const operands *on)
{
    const cuDoubleComplex a = {COMPLEX_FACTOR_REAL, COMPLEX_FACTOR_IMAGINARY};

    require(cublasZaxpy(handle_for(on, CUBLAS_POINTER_MODE_HOST), length_of(on), &a,
                        array_of(on, OPERAND_X), 1, array_of(on, OPERAND_OUT), 1));
}

bool axpy_is_right(const operands *on)
{
    const size_t last = problem_elements(on->problem) - 1;

    return holds(on, 0, complex_axpy_at(OPERAND_OUT, 0), 1e-12) &&
           holds(on, last, complex_axpy_at(OPERAND_OUT, last), 1e-12);
}

void run_vdot(const operands *on)
{
    require(cublasZdotc(handle_for(on, CUBLAS_POINTER_MODE_DEVICE), length_of(on),
                        array_of(on, OPERAND_X), 1, array_of(on, OPERAND_Y), 1,
                        array_of(on, OPERAND_OUT)));
}

bool vdot_is_right(const operands *on)
{
    const double tolerance = 1e-11 * length_of(on);

    return holds(on, 0, complex_vdot_part(on->problem, 0), tolerance) &&
           holds(on, 1, complex_vdot_part(on->problem, 1), tolerance);
}

} // namespace

const rival complex_axpy_rivals[] = {{"cublasZaxpy", run_axpy, axpy_is_right}, {}};
const rival complex_vdot_rivals[] = {{"cublasZdotc", run_vdot, vdot_is_right}, {}};
