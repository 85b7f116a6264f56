/* SPDX-License-Identifier: MIT */
/* The loop step, which runs the steps that follow it again and again. */
#ifndef GVEC_PLAN_ROUNDS_H
#define GVEC_PLAN_ROUNDS_H

#include "steps.h"

/* For a loop whose launches have been encoded, as have those of the loops around it. */
void gvec_choose_way(const gvec_scheduler *scheduler, gvec_launch *launch);
/* Whether it is a loop whose first test the host will wait for. */
bool gvec_awaits_test(const gvec_pass *pass);
gpuvec_status gvec_run_rounds(gpuvec_context *ctx, const gvec_pass *loop, gvec_occasion occasion);
void gvec_explain_rounds(gvec_report *report, const gvec_launch *launch);

#endif
