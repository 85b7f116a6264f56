/* SPDX-License-Identifier: MIT */
/* The exchange step, which the context's ranks run. */
#ifndef GVEC_PLAN_EXCHANGE_H
#define GVEC_PLAN_EXCHANGE_H

#include "steps.h"

gpuvec_status gvec_run_exchange(gpuvec_context *ctx, const gvec_pass *pass, gvec_occasion occasion);
void gvec_explain_exchange(gvec_report *report, const gvec_launch *launch);
/* What gpuvec_ranks' start needs to know of these steps. */
size_t gvec_largest_exchange(const gvec_pass *steps, size_t count);

#endif
