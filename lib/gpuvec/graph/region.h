/* SPDX-License-Identifier: MIT */
/* Memory that passes can touch: vectors that overlap each other, some scratch, or the host's. */
#ifndef GVEC_GRAPH_REGION_H
#define GVEC_GRAPH_REGION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum gvec_region_kind {
    GVEC_REGION_INPUT,
    GVEC_REGION_SCRATCH,
    GVEC_REGION_MAILBOX,
    GVEC_REGION_GATE /* of program/program.h */
} gvec_region_kind;

typedef struct gvec_region {
    gvec_region_kind kind;
    bool is_variable;   /* scratch that is stored to more than once */
    bool holds_pairs;   /* some of it is complex */
    uint32_t input;     /* the lowest vector, or a variable's home: see lower/temporary.h */
    uint32_t alignment; /* its address modulo 16 */
    uint32_t version;   /* counts the statements that have stored to it */
    int64_t bytes;
    const char *name;
    struct gvec_region_notes *notes; /* the scheduler's */
} gvec_region;

/* Whether a store may follow a load of it. */
static inline bool gvec_can_change(const gvec_region *region)
{
    return region->kind == GVEC_REGION_INPUT || region->is_variable;
}

#endif
