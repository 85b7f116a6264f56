/* SPDX-License-Identifier: MIT */
/* The mma example's solver handles several constraints, active or not, and bounds. */
#include "../doc/examples/mma-solver.h"
#include "tap.h"

/* Minimise |x|^2 within distance 3 of each row of the matrix of centres. */
static void evaluate_spheres(const mma_problem *problem)
{
    const gpuvec_vector *centres = problem->user;
    gpuvec_context *ctx = gpuvec_vector_context(centres);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let D = x - matrix(centres, 3); df = 2 * x;"
                              "g = rowsum(D * D) - 9; matrix(dg, 3, pitch) = 2 * D",
                              centres, problem->x, problem->df, problem->g, problem->dg,
                              problem->pitch));
}

static void check_optimum(gpuvec_context *ctx, const gpuvec_vector *centres, double x_min,
                          const double *want)
{
    mma_problem problem = {
        .x_min = x_min, .x_max = 5, .evaluate = evaluate_spheres, .user = centres};
    double x[3] = {4, 3, 2};

    mma_problem_init(&problem, ctx, 3, gpuvec_vector_length(centres) / 3);
    CHECK_OK(ctx, gpuvec_vector_write(problem.x, 0, 3, x));
    CHECK(mma_solve(&problem, 1e-7, 200).converged);
    CHECK_OK(ctx, gpuvec_vector_read(problem.x, 0, 3, x));
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(x[i], want[i], 1e-5);
    mma_problem_free(&problem);
}

/* The optimum is from SciPy's SLSQP. */
static void meets_two_of_three(gpuvec_context *ctx)
{
    check_optimum(ctx, VECTOR_OF(ctx, GPUVEC_F64, double, 5, 2, 1, 2, 2, 2, 3, 4, 3), 0.1,
                  (const double[]){2.0175186, 1.7800114, 1.2375072});
}

/* The point of the sphere around (5, 1, 1) that is nearest the origin has y and z below 1. */
static void stops_at_bounds(gpuvec_context *ctx)
{
    check_optimum(ctx, VECTOR_OF(ctx, GPUVEC_F64, double, 5, 1, 1, 2, 2, 2, 3, 2, 2), 1,
                  (const double[]){2, 1, 1});
}

int main(void)
{
    static const tap_case cases[] = {
        {"two active constraints and an idle one", meets_two_of_three, TAP_EVERYWHERE},
        {"an optimum on the variables' bounds", stops_at_bounds, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
