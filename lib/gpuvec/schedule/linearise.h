/* SPDX-License-Identifier: MIT */
/* A piece as straight-line code. */
#ifndef GVEC_SCHEDULE_LINEARISE_H
#define GVEC_SCHEDULE_LINEARISE_H

#include "scheduler.h"

typedef struct gvec_action {
    gvec_node *node; /* the value that it gives, or the place that its effect writes */
    const gvec_effect *effect;
    struct gvec_action *operands[3];
    bool live;
    /* GVEC_CARRY, GVEC_ASSIGN, GVEC_LOOP or GVEC_AGAIN, or else 0. The first two have a place. */
    uint32_t control;
    struct gvec_action *loop;  /* the LOOP of the innermost loop that runs it, or NULL */
    struct gvec_action *again; /* a LOOP's, once that has ended */

    /* The encoder's. */
    bool leads_pair; /* see pairs.h */
    bool takes_previous;
    bool needs_slot;
    const struct gvec_action *last_user;
    uint32_t operand; /* how instructions name its value */
    uint32_t number;  /* in the order that they run */
} gvec_action;

/* The actions that are needed, in the order that they run. Values on the host are not among them.
 */
typedef struct gvec_actions {
    gvec_action **items;
    size_t count;
} gvec_actions;

/* Later passes come first, since they decide which of this one's stores to scratch are needed. */
gvec_actions gvec_linearise(gvec_scheduler *scheduler, const gvec_piece *piece);

static inline bool gvec_action_is_on_host(const gvec_action *action)
{
    return !action->effect && !action->control && action->node->flags & GVEC_ON_HOST;
}

static inline bool gvec_action_loads(const gvec_action *action)
{
    return !action->effect && !action->control && gvec_is_affine(action->node);
}

#endif
