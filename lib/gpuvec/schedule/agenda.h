/* SPDX-License-Identifier: MIT */
/* What a loop does, in order. It is placed only once the outermost loop has ended, since how a loop
 * runs depends on all its body. */
#ifndef GVEC_SCHEDULE_AGENDA_H
#define GVEC_SCHEDULE_AGENDA_H

#include "scheduler.h"

/* A loop as lowering gives it. */
typedef struct gvec_repetition {
    gvec_node *rounds; /* a u64 on the host */
    /* Loads of the mask of a while, as it is before the loop and after a round. NULL for none. */
    gvec_node *first_test, *next_test;
    gvec_shape test_shape;
    /* What it stores to that was there before it. */
    gvec_region **carried;
    size_t carried_count;

    size_t end;                /* the number of the first entry after its body */
    gvec_node *last_scheduled; /* of the nodes that were scheduled in it */
    struct gvec_repetition *outer;
} gvec_repetition;

/* It is a loop, which its body follows; or a fold; or an exchange; or else an effect on that space.
 */
typedef struct gvec_entry {
    gvec_repetition *loop;
    const gvec_fold *fold;
    const struct gvec_exchange_entry *exchange;
    gvec_effect effect;
    gvec_shape space;
} gvec_entry;

typedef struct gvec_agenda {
    gvec_entry *entries;
    size_t count;
    gvec_repetition *innermost;
} gvec_agenda;

static inline void gvec_add_to_agenda(gvec_scheduler *scheduler, gvec_entry entry)
{
    *GVEC_APPEND(scheduler->arena, gvec_entry, scheduler->agenda->entries,
                 scheduler->agenda->count) = entry;
}

#endif
