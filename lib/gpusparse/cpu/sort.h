/* SPDX-License-Identifier: MIT */
/* Sorts pairs on the CPU. */
#ifndef GSP_CPU_SORT_H
#define GSP_CPU_SORT_H

#include "gpusparse/steps/backend.h"

size_t gsp_cpu_sort_bytes(uint64_t items);
gpuvec_status gsp_cpu_sort(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status gsp_cpu_sort_small(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status gsp_cpu_partition(gpuvec_context *ctx, gsp_sort_job *job, uint64_t first_code);

#endif
