/* SPDX-License-Identifier: MIT */
/* Jobs on c128 vectors: z = a * x + y, and vdot. Without cuBLAS, their peer is the limit. */
#include "grid-complex.h"

#include <complex.h>

#ifdef GRIDS_WITH_CUBLAS
#define RIVALS(list) (list)
#else
#define RIVALS(list) NULL
#endif

static const double complex factor = COMPLEX_FACTOR_REAL + COMPLEX_FACTOR_IMAGINARY * I;

static double complex element(operand which, size_t i)
{
    return operand_element(GPUVEC_F64, which, 2 * i) +
           operand_element(GPUVEC_F64, which, 2 * i + 1) * I;
}

double complex_axpy_at(operand y, size_t i)
{
    const double complex z = factor * element(OPERAND_X, i / 2) + element(y, i / 2);

    return i % 2 ? cimag(z) : creal(z);
}

double complex_vdot_part(const problem *job, size_t part)
{
    static size_t summed;
    static long double complex total;

    if (summed != problem_elements(job)) {
        summed = problem_elements(job);
        total = 0;
        for (size_t i = 0; i < summed / 2; i++)
            total += conj(element(OPERAND_X, i)) * element(OPERAND_Y, i);
    }
    return (double)(part ? cimagl(total) : creall(total));
}

/* The text has the vectors x, y and z, and with a factor, a too. */
static gpuvec_status run_on_complex(const operands *on, const char *text, bool has_factor)
{
    static const char *const names[OPERANDS] = {"x", "y", "z"};
    gpuvec_vector *vectors[OPERANDS] = {NULL};
    gpuvec_arg args[OPERANDS + 1] = {[OPERANDS] = GPUVEC_AS("a", &factor)};
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0; i < OPERANDS && status == GPUVEC_OK; i++) {
        status = gpuvec_vector_wrap(on->ctx, GPUVEC_C128, on->data[i],
                                    problem_elements(on->problem) / 2, &vectors[i]);
        args[i] = GPUVEC_AS(names[i], vectors[i]);
    }
    if (status == GPUVEC_OK)
        status = gpuvec_eval(on->ctx, text, args, OPERANDS + has_factor);
    for (size_t i = 0; i < OPERANDS; i++)
        gpuvec_vector_free(vectors[i]);
    return status;
}

static gpuvec_status run_axpy(const operands *on)
{
    return run_on_complex(on, "z = a * x + y", true);
}

static double expect_axpy(const problem *job, position at)
{
    return complex_axpy_at(OPERAND_Y, problem_offset(job, at));
}

const family family_complex_axpy = {
    .name = "complex-axpy",
    .target = 1,
    .run = run_axpy,
    .expected = expect_axpy,
    .error_floor = 1,
    .arrays_moved = 3,
    .rivals = RIVALS(complex_axpy_rivals),
};

/* The samples favour both ends, and so see both parts. */
static gpuvec_status run_vdot(const operands *on)
{
    return run_on_complex(on, "let s = vdot(x, y); z[0] = s; z[-1] = s", false);
}

static double expect_vdot(const problem *job, position at)
{
    const size_t i = problem_offset(job, at);

    return i < 2 || i + 2 >= problem_elements(job) ? complex_vdot_part(job, i % 2)
                                                   : operand_at(job, OPERAND_OUT, at);
}

const family family_complex_vdot = {
    .name = "complex-vdot",
    .target = 1,
    .run = run_vdot,
    .expected = expect_vdot,
    .error_floor = 1e4,
    .arrays_moved = 2,
    .rivals = RIVALS(complex_vdot_rivals),
};
