/* SPDX-License-Identifier: MIT */
/* Checks and times a list of problems on one device. */
#ifndef TRIAL_H
#define TRIAL_H

#include "machine.h"

typedef struct trial {
    char name[64];
    problem problem;
    /* The outcome. peer stays NULL, after a note, if a call failed or a result was wrong. */
    const char *peer;
    double ours, theirs;
} trial;

/* A time is the median of runs, each of which queues some calls, and is that of one call. */
typedef struct trial_effort {
    size_t runs, calls;
    size_t samples; /* elements of each result that are checked */
} trial_effort;

typedef struct contest_terms {
    gpuvec_context *ctx;
    trial_effort effort;
    bool rehearsal; /* only run our side, once, so that its formulas can be compiled */
} contest_terms;

/* Is told that the first `done` trials have their outcomes. It may reorder those. */
typedef void trials_progress_fn(trial *trials, size_t done);

/* One trial's failure does not stop the others. Without the device, none is run. */
void trials_run(const machine *device, trial_effort effort, trial *trials, size_t count,
                trials_progress_fn *progress);

/* Runs on the GPU those of the trials that are selected, and prints a line for each. */
void trials_report_wanted(trial_effort effort, trial *trials, size_t count);

#endif
