/* SPDX-License-Identifier: MIT */
/* The kinds of step that plans are made of. A new kind is a row of this table. */
#ifndef GVEC_PLAN_STEPS_H
#define GVEC_PLAN_STEPS_H

#include "gpuvec/schedule/scheduler.h"
#include "report.h"

/* What differs from one run of a step to the next, besides its blanks. */
typedef struct gvec_occasion {
    bool capturing;
    bool signals; /* it ends by handing the host a new ticket, the context's last */
    bool tests;   /* and before that the gate */
} gvec_occasion;

typedef struct gvec_step_functions {
    void (*encode)(gvec_scheduler *scheduler, gvec_launch *launch);
    /* The scratch that its pass needs for itself. */
    size_t (*size)(const gpuvec_context *ctx, const gvec_pass *pass);
    gpuvec_status (*run)(gpuvec_context *ctx, const gvec_pass *pass, gvec_occasion occasion);
    /* What it works on, as the rest of a line. */
    void (*explain)(gvec_report *report, const gvec_launch *launch);
} gvec_step_functions;

extern const gvec_step_functions gvec_steps[GVEC_PASS_KINDS];

/* Encodes every launch, and drops those that do nothing. */
void gvec_encode_launches(gvec_scheduler *scheduler);
/* Only the last step signals as the occasion says. */
gpuvec_status gvec_run_steps(gpuvec_context *ctx, const gvec_pass *steps, size_t count,
                             gvec_occasion occasion);

#endif
