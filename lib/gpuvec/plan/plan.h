/* SPDX-License-Identifier: MIT */
/* A plan: typed steps for exact lengths, with blanks for each call's addresses and numbers. */
#ifndef GVEC_PLAN_PLAN_H
#define GVEC_PLAN_PLAN_H

#include "gpuvec/lower/lowering.h"
#include "host.h"
#include "steps.h"

/* A word that each call fills in: a host value, or an address in a region of that kind. */
typedef struct gvec_patch {
    bool is_value;
    gvec_region_kind region;
    uint32_t index; /* of a host value or an input */
    size_t word;
    gvec_word offset;
} gvec_patch;

typedef struct gvec_plan {
    struct gvec_plan *next;
    size_t bytes; /* of this one allocation, which holds the arrays too */
    size_t scratch_bytes;
    bool signals; /* the last step can deliver a ticket */
    bool has_loops;

    uint64_t *signature;
    gvec_fact *pins;
    gvec_fact *growths;
    gpuvec_buffer **grown;
    gvec_fact *results;
    gvec_fact *counts;
    gvec_host_operation *host_operations;
    gvec_word *host_values;
    gvec_patch *patches;
    gvec_word *words;
    gvec_pass *steps;
    size_t signature_count, pin_count, growth_count, result_count, count_count, host_count,
        patch_count, word_count, step_count;
} gvec_plan;

typedef enum gvec_manner {
    GVEC_RUN_ALONE,
    GVEC_RUN_WITH_RANKS, /* they start together, and agree on how it ended */
    GVEC_REHEARSE
} gvec_manner;

typedef struct gvec_request {
    gvec_formula *formula; /* it keeps the plans */
    const gvec_name *names;
    const gpuvec_arg *args;
    uint32_t count;
    uint64_t variant; /* whatever else lower depends on */
    void (*lower)(gvec_lowering *lowering, void *details);
    void *details;
    gvec_manner manner;
} gvec_request;

#endif
