/* SPDX-License-Identifier: MIT */
/*
 * Svanberg's method of moving asymptotes, for many positive variables and a few constraints:
 *
 *     minimise f(x)  subject to  g_i(x) <= 0 for i < m,  and  0 < x_min <= x_j <= x_max for j < n
 *
 * Scale f and g so that their derivatives are of the order of 1.
 */
#ifndef MMA_SOLVER_H
#define MMA_SOLVER_H

#include <gpuvec.h>

/* All vectors are f64. */
typedef struct mma_problem {
    size_t n, m;
    size_t pitch; /* from one row of dg to the next */
    double x_min, x_max;
    gpuvec_vector *x;  /* n: the start, and then the result */
    gpuvec_vector *df; /* n: the objective's gradient */
    gpuvec_vector *g;  /* m: the constraints' values */
    gpuvec_vector *dg; /* m rows of n: their gradients */
    /* Fills df, g and dg for the current x. */
    void (*evaluate)(const struct mma_problem *problem);
    const void *user;
} mma_problem;

typedef struct mma_outcome {
    bool converged;
    int iterations;
    int newton_steps;
} mma_outcome;

/* Makes the vectors, zero-filled, and sets the pitch. */
void mma_problem_init(mma_problem *problem, gpuvec_context *ctx, size_t n, size_t m);
void mma_problem_free(mma_problem *problem);
/* Iterates until no x_j moves by more than tolerance * x_j. Where the constraints cannot be met, it
 * converges to a point that breaks them: check g, which is up to date on return. */
mma_outcome mma_solve(const mma_problem *problem, double tolerance, int most_iterations);

#endif
