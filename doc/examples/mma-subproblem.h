/* SPDX-License-Identifier: MIT */
/*
 * MMA's convex subproblem, and a primal-dual Newton method for it:
 *
 *     minimise    sum_j (p0_j / (high_j - x_j) + q0_j / (x_j - low_j)) + sum_i (c y_i + y_i^2 / 2)
 *     subject to  sum_j (p_ij / (high_j - x_j) + q_ij / (x_j - low_j)) - y_i <= b_i
 *                 alpha <= x <= beta,  y >= 0
 *
 * y buys a way out of each constraint, at the high price c, so that there is always a solution.
 */
#ifndef MMA_SUBPROBLEM_H
#define MMA_SUBPROBLEM_H

#include <gpuvec.h>

typedef struct subproblem {
    gpuvec_context *ctx;
    size_t n, m, pitch;
    /* The caller fills these. p and q are m rows of n, and b has m elements. */
    gpuvec_vector *low, *high, *alpha, *beta, *p0, *q0, *p, *q, *b;
    /* n each: x, the multipliers of its lower and upper bounds, and the Newton direction. */
    gpuvec_vector *x, *xi, *eta, *dx, *dxi, *deta;
    /* m each: y, its bound's multiplier, the constraints' multipliers and slacks, and likewise. */
    gpuvec_vector *y, *mu, *lambda, *s, *dy, *dmu, *dlambda, *ds;
    /* The Newton system: x's diagonal and right side, the constraints' gradients as m rows of n,
     * and m rows of m + 1 for what is left once all but lambda is eliminated. */
    gpuvec_vector *curvature, *pull, *jacobian, *reduced;
} subproblem;

void subproblem_init(subproblem *sub, gpuvec_context *ctx, size_t n, size_t m, size_t pitch);
void subproblem_free(subproblem *sub);
/* Leaves the solution in x, and returns the number of Newton steps. */
int subproblem_solve(const subproblem *sub);

#endif
