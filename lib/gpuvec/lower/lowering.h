/* SPDX-License-Identifier: MIT */
/* The state of lowering, which turns terms into values and statements into effects. */
#ifndef GVEC_LOWER_LOWERING_H
#define GVEC_LOWER_LOWERING_H

#include "gpuvec/schedule/scheduler.h"
#include "inputs.h"
#include "value.h"

/* What an input means at the statement that is being lowered. */
typedef struct gvec_meaning {
    gvec_region *region; /* a vector's, or that of a result while a loop assigns it */
    int64_t length;
    gvec_value value; /* of a lazy vector or an assigned result */
    uint32_t as_of;   /* the number of stores when the lazy vector was lowered */
    uint32_t mailbox; /* 1 + an assigned result's word */
} gvec_meaning;

/* Where the names of the text that is being lowered lead. */
typedef struct gvec_scope {
    const gvec_formula *formula;
    const uint32_t *links;
    const gvec_value *parameters; /* an operator's, in place of links */
} gvec_scope;

/* Something that a plan is made for, and a number: a node on the host and the value that shaped the
 * plan, an empty output and the length that it takes, a result and its word of the mailbox, or a
 * loop's signed count and its position in the text. */
typedef struct gvec_fact {
    uint32_t subject;
    gvec_word value;
} gvec_fact;

typedef struct gvec_facts {
    gvec_fact *items;
    size_t count;
} gvec_facts;

typedef struct gvec_lowering {
    gvec_compilation *compilation;
    gvec_arena *arena;
    gvec_graph *graph;
    gvec_scheduler *scheduler;
    const gvec_inputs *inputs;

    gvec_scope scope;
    uint32_t depth;
    gvec_value **levels; /* the operands in hand at each depth */
    size_t level_count;
    uint32_t terms;
    uint32_t branch; /* 1 + the position of the innermost term that a condition selects, or 0 */
    uint32_t stores;
    bool spans_ranks; /* the reduction in hand does */
    gvec_meaning *meanings;
    struct gvec_temporaries *temporaries;
    struct gvec_variable *variables; /* numbered as temporaries are; NULL if there is no var */
    struct gvec_repeat *repeat;      /* the innermost loop in hand, or NULL */
    gvec_region *mailbox;
    uint32_t mailbox_words; /* that results have taken */

    gvec_facts pins, growths, results, counts;
} gvec_lowering;

void gvec_start_lowering(gvec_lowering *lowering, gvec_scheduler *scheduler,
                         const gvec_inputs *inputs, const gvec_formula *formula);
/* Gives the scope that it replaces. */
gvec_scope gvec_enter_scope(gvec_lowering *lowering, gvec_scope scope);
void gvec_add_fact(gvec_lowering *lowering, gvec_facts *facts, uint32_t subject, gvec_word value);
/* The value of a node on the host. The plan now holds only while that stays the same. */
gvec_word gvec_pin(gvec_lowering *lowering, const gvec_node *node);

/* Loads of the region from now on are other nodes than those before. */
static inline void gvec_note_change(gvec_lowering *lowering, gvec_region *region)
{
    region->version++;
    lowering->stores++;
}

static inline void gvec_point_at(gvec_lowering *lowering, uint32_t position)
{
    lowering->compilation->position = position;
}

#endif
