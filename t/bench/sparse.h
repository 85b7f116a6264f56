/* SPDX-License-Identifier: MIT */
/* The sparse benchmark's groups of workloads. Each runs those of its own that are selected. */
#ifndef BENCH_SPARSE_H
#define BENCH_SPARSE_H

#include "bench.h"

#include <gpusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

void run_cpu_build(void);
void run_gpu_workloads(void);
/* Hostile shapes, scaling and the sweep, which run only when named. */
void run_gpu_studies(void);

#ifdef __cplusplus
}
#endif

#endif
