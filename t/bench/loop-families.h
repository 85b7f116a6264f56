/* SPDX-License-Identifier: MIT */
/* The families of jobs with loops: whole solvers, their sparse product, and loops per element. */
#ifndef LOOP_FAMILIES_H
#define LOOP_FAMILIES_H

#include "trial.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The extents are a grid's, with a row for each point. The number counts iterations. */
extern const family family_solve_small, family_solve_middle, family_solve_large;
/* The elements are rows. The number sets their lengths, unless the variant is a stencil. */
extern const family family_spmv;
/* The number is the most rounds for a pixel. */
extern const family family_mandelbrot;
/* The elements are paths, and the number counts their steps. */
extern const family family_paths;

void contest_solve(const contest_terms *terms, trial *one);
void contest_spmv(const contest_terms *terms, trial *one);
void contest_mandelbrot(const contest_terms *terms, trial *one);
void contest_paths(const contest_terms *terms, trial *one);

#define PATHS_SEED 7
#define PATHS_DRIFT 1e-4
#define PATHS_VOLATILITY 0.02

/* The mean price along one of our paths, computed on the host. */
double paths_mean_price(const problem *job, size_t path);

#ifdef __cplusplus
}
#endif

#endif
