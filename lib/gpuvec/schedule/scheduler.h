/* SPDX-License-Identifier: MIT */
/* The scheduler's state, and what it notes on the graph's nodes and regions. */
#ifndef GVEC_SCHEDULE_SCHEDULER_H
#define GVEC_SCHEDULE_SCHEDULER_H

#include "launch.h"

typedef struct gvec_scheduler {
    gvec_graph *graph;
    gvec_arena *arena;
    gvec_launch **launches;
    size_t launch_count;
    uint32_t piece_count;
    uint32_t fittings;
    bool for_gpu; /* it may shape tiles, but never the order of a reduction */

    struct gvec_agenda *agenda; /* not NULL while a loop is being lowered: see loop.h */
    gvec_loop *loop;            /* the innermost one that launches are being added to, or NULL */
    size_t after_edge; /* the first launch since a loop began or ended. Nothing goes before it. */
    gvec_region *gate; /* NULL until a while needs it */

    struct gvec_exchanges *exchanges; /* NULL until a global() needs it */
} gvec_scheduler;

typedef struct gvec_node_notes {
    gvec_node *scheduled;        /* the same, with its pending nodes scheduled */
    gvec_node *scheduled_before; /* in the same loop */
    gvec_node *fitted;           /* the same, made small enough by that fitting */
    uint32_t fitting;
    uint32_t counted_in;          /* a piece */
    const gvec_piece *checked_in; /* for a bound */
    struct gvec_action *action;   /* that computes it, in the piece that is being linearised */
} gvec_node_notes;

typedef struct gvec_region_notes {
    struct gvec_history *history;

    /* For scratch. A region that no pass reads is never stored. */
    bool needed;
    bool placed;
    size_t first_launch; /* 1 + its number */
    size_t last_launch;
    size_t offset;
    gvec_region *next_live;
} gvec_region_notes;

static inline gvec_node_notes *gvec_notes_on(gvec_scheduler *scheduler, gvec_node *node)
{
    if (!node->notes)
        node->notes = GVEC_NEW(scheduler->arena, gvec_node_notes, 1);
    return node->notes;
}

gvec_region *gvec_new_region(gvec_scheduler *scheduler, gvec_region_kind kind, const char *name);
/* A load of new scratch for a value of that type and shape. */
gvec_node *gvec_scratch_for(gvec_scheduler *scheduler, const char *name, gpuvec_type type,
                            gvec_shape shape);
/* Scratch that may be stored to again and again. */
gvec_region *gvec_new_variable(gvec_scheduler *scheduler, const char *name, gpuvec_type type,
                               gvec_shape shape);
/* Gives each scratch region that encoded launches use an offset, and returns the bytes that they
 * need. */
size_t gvec_lay_out_scratch(gvec_scheduler *scheduler);

#endif
