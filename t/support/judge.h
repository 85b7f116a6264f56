/* SPDX-License-Identifier: MIT */
/* Runs a scenario through the library, and holds the outcome against the naive evaluator's. */
#ifndef JUDGE_H
#define JUDGE_H

#include "naive/naive.h"

enum {
    DIFFERENCE_BYTES = 160
};

typedef struct outcome {
    scenario *after;      /* the caller frees it */
    gpuvec_status status; /* of the call, or else of the wait after it */
    bool call_succeeded;
    char message[512];
} outcome;

outcome outcome_of(const scenario *scene, gpuvec_context *ctx);
/* Compares all contents, NaN payloads aside, and describes the first difference. */
bool scenarios_differ(const scenario *got, const scenario *want, char difference[DIFFERENCE_BYTES]);

typedef struct judgement {
    naive_verdict expected;
    char mismatch[1024]; /* empty if the library did right */
} judgement;

/*
 * witness is a second context, whose bits must be ctx's where the order of a reduction is fixed but
 * not modelled. A scenario that exceeds the evaluator's budget is only planned, not run.
 */
judgement judge_scenario(const scenario *scene, gpuvec_context *ctx, gpuvec_context *witness,
                         size_t budget);

#endif
