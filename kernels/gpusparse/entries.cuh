// SPDX-License-Identifier: MIT
// The functions of the CUDA back end's table, as its files share them.
#pragma once

#include "gpusparse/steps/backend.h"
#include "gpuvec/call.cuh"

namespace gsp
{

#define GSP_DECLARE_STEP(name)                                                                     \
    gpuvec_status run_##name(gpuvec_context *ctx, const gsp_##name##_step *step, uint64_t count);
GSP_STEPS(GSP_DECLARE_STEP)
#undef GSP_DECLARE_STEP

// For whole, aligned units of 16 bytes. Unlike cudaMemsetAsync, it does not break the chain.
cudaError_t zero(void *memory, size_t bytes, cudaStream_t stream);

gpuvec_status copy(gpuvec_context *ctx, const gsp_copy_job *job);
gpuvec_status fetch(gpuvec_context *ctx, void *host, const void *words, size_t bytes);
gpuvec_status post(gpuvec_context *ctx, const void *words, size_t bytes, uint64_t *ticket);
gpuvec_status survey(gpuvec_context *ctx, const gsp_survey_job *job);
gpuvec_status condense(gpuvec_context *ctx, const gsp_condense_job *job);
size_t sort_bytes(uint64_t items);
gpuvec_status sort(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status sort_small(gpuvec_context *ctx, gsp_sort_job *job);
size_t distinct_bytes(uint64_t keys);
gpuvec_status sort_distinct(gpuvec_context *ctx, gsp_sort_job *job);
gpuvec_status partition(gpuvec_context *ctx, gsp_sort_job *job, uint64_t first_code);
size_t plan_words(uint64_t items);
gpuvec_status plan(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
size_t absorb_words(uint64_t rows);
gpuvec_status absorb(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
size_t merge_words(uint64_t entries);
gpuvec_status merge(gpuvec_context *ctx, const gsp_merge_job *job);

gpuvec_status flush_tiny(gpuvec_context *ctx, const gsp_tiny_job *job, uint64_t *fresh);

} // namespace gsp
