/* SPDX-License-Identifier: MIT */
/* The parts of the dense benchmark. */
#ifndef DENSE_H
#define DENSE_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DENSE_TRIAD "z = a * x + y"
/* Twelve operations on four inputs, the shape of a moving-asymptote update. */
#define DENSE_HEAVY                                                                                \
    "let a = sqrt(p * 1.5 + q); let b = sqrt(q * 2.5 + p); z = min((a * x + b * u) / (a + b), "    \
    "1.25)"

/* An input's element, in [0.5, 1.5). */
static inline BENCH_ANYWHERE float dense_input(size_t index, unsigned seed)
{
    return 0.5F + (float)(bench_hash(index * 16 + seed) >> 41) / 8388608.0F;
}

void dense_run_cpu(void);
void dense_run_gpu(void);

/* The CPU's peers: C loops under OpenMP, in the widest instructions that the processor has. */
void dense_loop_triad(size_t n, float *z, float a, const float *x, const float *y);
void dense_loop_heavy(size_t n, float *z, const float *x, const float *p, const float *q,
                      const float *u);
float dense_loop_dot(size_t n, const float *x, const float *y);

#ifdef __cplusplus
}
#endif

#endif
