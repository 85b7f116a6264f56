/* SPDX-License-Identifier: MIT */
/* Makes nodes. Equal nodes are one node, so shared terms are computed once. */
#ifndef GVEC_GRAPH_GRAPH_H
#define GVEC_GRAPH_GRAPH_H

#include "gpuvec/syntax/compilation.h"
#include "node.h"
#include "shape.h"

typedef struct gvec_graph {
    gvec_compilation *compilation;
    gvec_arena *arena;
    gvec_node **buckets;
    uint32_t bucket_mask;
    uint32_t node_count;
    gvec_node **host_nodes; /* operands first */
    size_t host_node_count;

    bool has_bends;
    uint32_t cuts;
    uint32_t loops_ended;
    uint32_t last_walk;
    uint64_t visits;
    gvec_node **listed;
    size_t listed_count, listed_capacity;
} gvec_graph;

/* Those that take operands fold constants. */
gvec_node *gvec_intern(gvec_graph *graph, const gvec_key *key);
gvec_node *gvec_constant(gvec_graph *graph, gvec_kind kind, gvec_word word);
gvec_node *gvec_integer(gvec_graph *graph, gvec_kind kind, int64_t value);
/* A number argument, and its value in this call. */
gvec_node *gvec_number(gvec_graph *graph, gvec_kind kind, uint32_t input, uint32_t part,
                       gvec_word value);
gvec_node *gvec_pair(gvec_graph *graph, gvec_node *real, gvec_node *imaginary);
gvec_node *gvec_parameter(gvec_graph *graph, gvec_kind kind, uint32_t number);
gvec_node *gvec_operate(gvec_graph *graph, gvec_operation operation, gvec_node *a, gvec_node *b,
                        gvec_node *c);
gvec_node *gvec_unary(gvec_graph *graph, gvec_operation operation, gvec_node *a);
gvec_node *gvec_binary(gvec_graph *graph, gvec_operation operation, gvec_node *a, gvec_node *b);
/* With an integer that takes a's kind. */
gvec_node *gvec_with_integer(gvec_graph *graph, gvec_operation operation, gvec_node *a, int64_t b);
gvec_node *gvec_cast(gvec_graph *graph, gvec_node *node, gvec_kind kind);
gvec_node *gvec_select(gvec_graph *graph, gvec_node *condition, gvec_node *chosen,
                       gvec_node *other);
/* Where a bound's guard and a further condition both hold. */
gvec_node *gvec_both(gvec_graph *graph, gvec_node *guard, gvec_node *condition);
/* The same value, but not known on the host, so that no rule depends on whether a vector is empty.
 */
gvec_node *gvec_off_host(gvec_graph *graph, gvec_node *node);
/* The index, as i64, or -1 and a fault if it is not below length. */
gvec_node *gvec_checked_index(gvec_graph *graph, gvec_node *index, int64_t length, uint64_t branch,
                              uint64_t site);
gvec_node *gvec_concat(gvec_graph *graph, gvec_node *left, int64_t left_length, gvec_node *right,
                       int64_t right_length);
/* offset, plus each coordinate times its stride. */
gvec_node *gvec_coordinate(gvec_graph *graph, gvec_access access);
/* The coordinate on that axis of the shape. */
gvec_node *gvec_position(gvec_graph *graph, gvec_shape shape, int32_t axis);
/* The graph's own copy, or NULL if there are none. */
const gvec_bends *gvec_intern_bends(gvec_graph *graph, const gvec_bends *bends);
/* A load by strides alone. For a complex type it is a pair of loads. */
gvec_node *gvec_load_elements(gvec_graph *graph, gvec_key load);
/* Packed elements of the type, in row-major order. */
gvec_node *gvec_load(gvec_graph *graph, gvec_region *region, gpuvec_type type, gvec_shape shape);
/* The same, of what a pending node will give. */
gvec_node *gvec_result_of(gvec_graph *graph, const gvec_key *pending, gpuvec_type type);
gvec_shape gvec_result_shape(const gvec_key *pending);
/* The result of reducing operand, which is of the reduction's kind: a scalar, or a vector with an
 * element for each row or column. seams may be NULL. */
gvec_node *gvec_reduction_result(gvec_graph *graph, gvec_reduction how, gvec_walk walk,
                                 gvec_node *operand, gvec_shape shape, const gvec_seams *seams);
/* The words of a pass that the node takes, without its operands or bends. */
uint32_t gvec_own_words(const gvec_node *node);

#endif
