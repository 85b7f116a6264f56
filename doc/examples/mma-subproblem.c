/* SPDX-License-Identifier: MIT */
/* Follows the subproblem's central path, on which each multiplier times its slack is eps. */
#include "mma-subproblem.h"

#include "example.h"

enum {
    BARRIER_LEVELS = 10, /* eps = 1, 0.1, ... */
    MOST_STEPS_A_LEVEL = 200,
    MOST_HALVINGS = 30
};

static const double c = 1000;

static void make_or_free(gpuvec_context *ctx, gpuvec_vector **vector, size_t length)
{
    if (ctx)
        *vector = new_vector(ctx, GPUVEC_F64, length, NULL);
    else
        gpuvec_vector_free(*vector);
}

/* With no context it frees them. */
static void make_or_free_all(gpuvec_context *ctx, subproblem *sub)
{
    gpuvec_vector **const of_n[] = {&sub->low, &sub->high, &sub->alpha,     &sub->beta, &sub->p0,
                                    &sub->q0,  &sub->x,    &sub->xi,        &sub->eta,  &sub->dx,
                                    &sub->dxi, &sub->deta, &sub->curvature, &sub->pull};
    gpuvec_vector **const of_m[] = {&sub->b,  &sub->y,   &sub->mu,      &sub->lambda, &sub->s,
                                    &sub->dy, &sub->dmu, &sub->dlambda, &sub->ds};

    for (size_t i = 0; i < sizeof of_n / sizeof of_n[0]; i++)
        make_or_free(ctx, of_n[i], sub->n);
    for (size_t i = 0; i < sizeof of_m / sizeof of_m[0]; i++)
        make_or_free(ctx, of_m[i], sub->m);
    make_or_free(ctx, &sub->p, sub->m * sub->pitch);
    make_or_free(ctx, &sub->q, sub->m * sub->pitch);
    make_or_free(ctx, &sub->jacobian, sub->m * sub->pitch);
    make_or_free(ctx, &sub->reduced, sub->m * (sub->m + 1));
}

void subproblem_init(subproblem *sub, gpuvec_context *ctx, size_t n, size_t m, size_t pitch)
{
    sub->ctx = ctx;
    sub->n = n;
    sub->m = m;
    sub->pitch = pitch;
    make_or_free_all(ctx, sub);
}

void subproblem_free(subproblem *sub)
{
    make_or_free_all(NULL, sub);
}

/* A formula is a string, so it can be written in parts. slope is the Lagrangian's derivative by x,
 * less the bounds' terms, and excess is what each constraint is exceeded by. residual has all the
 * optimality conditions. */
#define DEFINITIONS                                                                                \
    "let P = matrix(p, n, pitch);\n"                                                               \
    "let Q = matrix(q, n, pitch);\n"                                                               \
    "def u(x) = 1 / (high - x);\n"                                                                 \
    "def l(x) = 1 / (x - low);\n"                                                                  \
    "def rising(x) = (p0 + colsum(P * column(lambda))) * u(x) * u(x);\n"                           \
    "def falling(x) = (q0 + colsum(Q * column(lambda))) * l(x) * l(x);\n"                          \
    "def slope(x) = rising(x) - falling(x);\n"                                                     \
    "def excess(x) = rowsum(P * u(x) + Q * l(x)) - y - b;\n"                                       \
    "def residual(x) = concat(slope(x) - xi + eta, xi * (x - alpha) - eps,\n"                      \
    "                         eta * (beta - x) - eps, c + y - lambda - mu, excess(x) + s,\n"       \
    "                         mu * y - eps, lambda * s - eps);\n"

/* Every block of the Newton system is diagonal but the Jacobian J, so it comes down to
 * (J curvature^-1 J' + diagonal) dlambda = right side. */
#define REDUCE_SYSTEM                                                                              \
    "curvature = 2 * (rising(x) * u(x) + falling(x) * l(x))\n"                                     \
    "            + xi / (x - alpha) + eta / (beta - x);\n"                                         \
    "pull = slope(x) - eps / (x - alpha) + eps / (beta - x);\n"                                    \
    "let J = matrix(jacobian, n, pitch);\n"                                                        \
    "J = P * u(x) * u(x) - Q * l(x) * l(x);\n"                                                     \
    "let A = matrix(reduced, m + 1);\n"                                                            \
    "A[:, m] = excess(x) + eps / lambda - rowsum(J * (pull / curvature))\n"                        \
    "          + (c + y - lambda - eps / y) / (1 + mu / y);\n"                                     \
    "var i = 0; var k = 0;\n"                                                                      \
    "repeat (m) {\n"                                                                               \
    "    A[i, :m] = rowsum(J * (J[i] / curvature))\n"                                              \
    "               + (iota(m) == i ? 1 / (1 + mu / y) + s / lambda : 0);\n"                       \
    "    i += 1\n"                                                                                 \
    "}\n"

/* Gauss-Jordan elimination. The matrix is positive definite, and needs no pivoting. */
#define SOLVE_REDUCED                                                                              \
    "repeat (m) {\n"                                                                               \
    "    let row = A[k] / A[k, k];\n"                                                              \
    "    A = column(iota(m)) == k ? row : A - column(A[:, k]) * row;\n"                            \
    "    k += 1\n"                                                                                 \
    "}\n"                                                                                          \
    "dlambda = A[:, m];\n"

/* step is the longest, up to 1, that stays a little inside every bound. */
#define FIND_DIRECTION                                                                             \
    "dy = (dlambda - (c + y - lambda - eps / y)) / (1 + mu / y);\n"                                \
    "dmu = (eps - mu * dy) / y - mu;\n"                                                            \
    "ds = (eps - s * dlambda) / lambda - s;\n"                                                     \
    "dx = -(pull + colsum(J * column(dlambda))) / curvature;\n"                                    \
    "dxi = (eps - xi * dx) / (x - alpha) - xi;\n"                                                  \
    "deta = (eps + eta * dx) / (beta - x) - eta;\n"                                                \
    "let used = concat(max(max(-dx / (x - alpha), dx / (beta - x)),\n"                             \
    "                      max(-dxi / xi, -deta / eta)),\n"                                        \
    "                  -dy / y, -dmu / mu, -dlambda / lambda, -ds / s);\n"                         \
    "step = 1 / max(1.01 * max(used), 1);\n"

#define MEASURE "length = norm(residual(x)); largest = infnorm(residual(x));\n"

#define ADVANCE                                                                                    \
    "x += step * dx; xi += step * dxi; eta += step * deta;\n"                                      \
    "y += step * dy; mu += step * dmu; lambda += step * dlambda; s += step * ds;\n"

/* Backs off by halves until the residual is shorter. If it never is, rounding has the say. */
#define LINE_SEARCH                                                                                \
    "let before = length;\n"                                                                       \
    "improved = false;\n"                                                                          \
    "repeat (most_halvings) while (!improved) {\n" ADVANCE MEASURE                                 \
    "    improved = length < before;\n"                                                            \
    "    step = -abs(step) / 2\n"                                                                  \
    "}\n"

#define NEWTON_STEP REDUCE_SYSTEM SOLVE_REDUCED FIND_DIRECTION LINE_SEARCH "steps += 1\n"

/* A line search that fails ends the level, with its last step back still to be taken. */
#define APPROACH_PATH                                                                              \
    MEASURE                                                                                        \
    "finite = finite && isfinite(length);\n"                                                       \
    "var improved = finite;\n"                                                                     \
    "repeat (most_steps) while (improved && largest > 0.9 * eps) {\n" NEWTON_STEP "}\n"            \
    "if (!improved) {\n" ADVANCE "}\n"

/* The whole solve is one call. */
int subproblem_solve(const subproblem *sub)
{
    const int levels = BARRIER_LEVELS, most_steps = MOST_STEPS_A_LEVEL;
    const int most_halvings = MOST_HALVINGS;
    bool finite = true;
    int steps = 0;

    EVAL(sub->ctx,
         "x = (alpha + beta) / 2; xi = 1 / (x - alpha); eta = 1 / (beta - x);\n"
         "y = 1; mu = c; lambda = 1; s = 1;\n"
         "var eps = 1.0; var length = 0.0; var largest = 0.0; var step = 0.0;\n" DEFINITIONS
         "repeat (levels) {\n" APPROACH_PATH "eps /= 10 }",
         sub->p, sub->q, sub->n, sub->m, sub->pitch, sub->high, sub->low, sub->alpha, sub->beta,
         sub->p0, sub->q0, sub->b, sub->x, sub->xi, sub->eta, sub->y, sub->mu, sub->lambda, sub->s,
         sub->dx, sub->dxi, sub->deta, sub->dy, sub->dmu, sub->dlambda, sub->ds, sub->curvature,
         sub->pull, sub->jacobian, sub->reduced, c, levels, most_steps, most_halvings, &finite,
         &steps);
    if (!finite)
        die("MMA met a value or a derivative that is not finite");
    return steps;
}
