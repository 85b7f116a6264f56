/* SPDX-License-Identifier: MIT */
/* What the files of the CPU back end share. */
#ifndef GSP_CPU_H
#define GSP_CPU_H

#include "gpusparse/backend.h"

enum {
    GSP_CPU_PARTS = 128,  /* the most that a job is cut into */
    GSP_CPU_GRAIN = 16384 /* the fewest items that are worth a part */
};

typedef struct gsp_range {
    size_t part;
    uint64_t first, stop;
} gsp_range;

typedef void gsp_range_fn(void *user, gsp_range range);

/* Cuts 0 to count into ranges, which depend on count alone, and runs them in parallel. */
void gsp_cpu_split(gpuvec_context *ctx, uint64_t count, gsp_range_fn *run, void *user);
size_t gsp_cpu_parts(uint64_t count);

extern const gsp_steps gsp_cpu_steps;

gpuvec_status gsp_cpu_survey(gpuvec_context *ctx, const gsp_survey_job *job);
size_t gsp_cpu_sort_bytes(uint64_t items);
gpuvec_status gsp_cpu_sort(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status gsp_cpu_sort_small(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status gsp_cpu_plan(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
gpuvec_status gsp_cpu_absorb(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
gpuvec_status gsp_cpu_merge(gpuvec_context *ctx, const gsp_merge_job *job);

#endif
