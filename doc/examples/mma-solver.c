/* SPDX-License-Identifier: MIT */
/* MMA's outer loop: moves the asymptotes, and replaces the problem with a convex, separable one. */
#include "mma-solver.h"

#include "example.h"
#include "mma-subproblem.h"

void mma_problem_init(mma_problem *problem, gpuvec_context *ctx, size_t n, size_t m)
{
    const size_t row_alignment = 32; /* 256 bytes, as cudaMallocPitch might choose */

    problem->n = n;
    problem->m = m;
    problem->pitch = (n + row_alignment - 1) / row_alignment * row_alignment;
    problem->x = new_vector(ctx, GPUVEC_F64, n, NULL);
    problem->df = new_vector(ctx, GPUVEC_F64, n, NULL);
    problem->g = new_vector(ctx, GPUVEC_F64, m, NULL);
    problem->dg = new_vector(ctx, GPUVEC_F64, m * problem->pitch, NULL);
}

void mma_problem_free(mma_problem *problem)
{
    gpuvec_vector_free(problem->x);
    gpuvec_vector_free(problem->df);
    gpuvec_vector_free(problem->g);
    gpuvec_vector_free(problem->dg);
}

/* The asymptotes are at x (1 - reach) and x (1 + reach), so variables of any size get the same
 * care. A rising function is modelled by a pole at the upper one, and a falling one at the lower;
 * a little of both keeps the model strictly convex. */
static void approximate(const mma_problem *problem, const gpuvec_vector *reach, subproblem *sub)
{
    EVAL(sub->ctx,
         "let d = reach * x;\n"
         "low = x - d;\n"
         "high = x + d;\n"
         "alpha = max(x - 0.5 * d, x_min);\n"
         "beta = min(x + 0.5 * d, x_max);\n"
         "let both0 = 0.001 * abs(df) + 1e-6;\n"
         "p0 = d * d * (max(df, 0) + both0);\n"
         "q0 = d * d * (max(-df, 0) + both0);\n"
         "let G = matrix(dg, n, pitch);\n"
         "let both = 0.001 * abs(G) + 1e-6;\n"
         "matrix(p, n, pitch) = d * d * (max(G, 0) + both);\n"
         "matrix(q, n, pitch) = d * d * (max(-G, 0) + both);\n"
         "b = rowsum(d * (abs(G) + 2 * both)) - g",
         reach, problem->x, problem->x_min, problem->x_max, problem->df, problem->dg, problem->g,
         problem->n, problem->pitch, sub->low, sub->high, sub->alpha, sub->beta, sub->p0, sub->q0,
         sub->p, sub->q, sub->b);
}

mma_outcome mma_solve(const mma_problem *problem, double tolerance, int most_iterations)
{
    gpuvec_context *ctx = gpuvec_vector_context(problem->x);
    gpuvec_vector *reach = new_vector(ctx, GPUVEC_F64, problem->n, NULL);
    gpuvec_vector *last_move = new_vector(ctx, GPUVEC_F64, problem->n, NULL);
    mma_outcome outcome = {false, 0, 0};
    subproblem sub;

    subproblem_init(&sub, ctx, problem->n, problem->m, problem->pitch);
    EVAL(ctx, "reach = 0.8", reach);
    problem->evaluate(problem);
    while (!outcome.converged && outcome.iterations < most_iterations) {
        double change = 0;

        approximate(problem, reach, &sub);
        outcome.newton_steps += subproblem_solve(&sub);
        /* The asymptotes close in on a variable that oscillates, and back away from the others. */
        EVAL(ctx,
             "let move = next - x;\n"
             "reach = clamp(reach * (move * last_move < 0 ? 0.7 : 1.2), 0.01, 0.8);\n"
             "change = infnorm(move / x);\n"
             "last_move = move;\n"
             "x = next",
             GPUVEC_AS("next", sub.x), problem->x, reach, last_move, &change);
        problem->evaluate(problem);
        outcome.iterations++;
        outcome.converged = change <= tolerance;
    }
    subproblem_free(&sub);
    gpuvec_vector_free(last_move);
    gpuvec_vector_free(reach);
    return outcome;
}
