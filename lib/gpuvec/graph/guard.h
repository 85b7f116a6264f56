/* SPDX-License-Identifier: MIT */
/* Conditions, pushed down to the index checks that they cover. */
#ifndef GVEC_GRAPH_GUARD_H
#define GVEC_GRAPH_GUARD_H

#include "graph.h"

/* The same values, with indices checked only where the condition, of that shape, holds. */
gvec_node *gvec_guard(gvec_graph *graph, gvec_node *node, gvec_node *condition, gvec_shape shape);
/* The same, and every index that it does not select becomes -1, which a scatter skips. */
gvec_node *gvec_guard_place(gvec_graph *graph, gvec_node *node, gvec_node *condition,
                            gvec_shape shape);
/* A guard may give -1 for any index that it does not select. This keeps those that are good. */
gvec_node *gvec_excuse(gvec_graph *graph, gvec_node *node, gvec_node *condition, gvec_shape shape);
/* All that bound's indices, over that shape, are checked here, whatever selects from them later. */
void gvec_note_checked(gvec_graph *graph, gvec_node *bound, gvec_shape shape);
/* Whether the condition holds for any element. */
gvec_node *gvec_anywhere(gvec_graph *graph, gvec_node *condition, gvec_shape shape);

#endif
