/* SPDX-License-Identifier: MIT */
/* Writes the entries of an empty store on the CPU, where the plan folds the short runs. */
#ifndef GSP_CPU_FIRST_FILL_H
#define GSP_CPU_FIRST_FILL_H

#include "split.h"

/* For a job with an empty store and no removal. */
static inline bool gsp_cpu_can_fill(const gsp_plan_job *job)
{
    const gsp_packing *packing = &job->keys.packing;
    const bool only_subtracts = !packing->fields || (packing->fields == 1 && !packing->shifts[0]);

    return job->fold.values && only_subtracts;
}

/* Writes the runs that end in the range. before counts those that end earlier. */
void gsp_cpu_fill_range(const gsp_plan_job *job, gsp_range range, gsp_counts before);

#endif
