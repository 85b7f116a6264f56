/* SPDX-License-Identifier: MIT */
/* Jobs on c128 vectors. A problem is of f64, with two elements for each complex one. */
#ifndef GRID_COMPLEX_H
#define GRID_COMPLEX_H

#include "family.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COMPLEX_FACTOR_REAL 0.75
#define COMPLEX_FACTOR_IMAGINARY (-0.5)

extern const family family_complex_axpy, family_complex_vdot;
extern const rival complex_axpy_rivals[], complex_vdot_rivals[];

/* Element i of a * x + y, where that operand is y. */
double complex_axpy_at(operand y, size_t i);
/* Part 0 is the real one. */
double complex_vdot_part(const problem *job, size_t part);

#ifdef __cplusplus
}
#endif

#endif
