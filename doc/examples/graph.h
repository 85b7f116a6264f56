/* SPDX-License-Identifier: MIT */
/* The steps from a list of edges to PageRank's matrix, which pagerank and pagerank-mpi share. */
#ifndef GRAPH_H
#define GRAPH_H

#include "csr.h"

#define PAGERANK_DAMPING 0.85
/* For the sum of the scores' changes. Each iteration multiplies the error by the damping or less,
 * so only rounding can be left after the most iterations. */
#define PAGERANK_TOLERANCE 1e-14
#define PAGERANK_MOST_ITERATIONS 250

/* What the command line asks for. */
typedef struct graph_request {
    const char *path; /* NULL for a generated graph */
    edge_direction direction;
    bool all;
    bool stats;
} graph_request;

#define GRAPH_OPTIONS_HELP                                                                         \
    "  --all         also print every node's id and score, with all its digits\n"                  \
    "  --stats       also tell the peak memory, and any traffic between ranks\n"                   \
    "  --undirected  each edge of FILE also runs the other way\n"                                  \
    "  --directed    an edge list's edges run one way, whatever it says\n"

typedef struct graph_edges {
    triplets edges;       /* from the id row to the id col */
    gpusparse_map *nodes; /* ids, with no columns; a node's number is its position */
} graph_edges;

/* Prints the usage and exits, if asked to or after a mistake. */
graph_request graph_parse_arguments(int argc, char **argv, const char *usage);

/* One of that many equal parts of the generated graph's edges. */
triplets graph_generate(gpuvec_context *ctx, int part, int parts);
/* The nodes are 1 to n for a matrix, and otherwise the ids that the edges name. */
graph_edges graph_load(gpuvec_context *ctx, const graph_request *request);
void graph_free(graph_edges *graph);
size_t graph_node_count(const graph_edges *graph);

/* Sums repeated edges, in a map keyed by target * n + source, so that a row holds a node's incoming
 * edges. */
gpusparse_map *graph_sum_edges(const graph_edges *graph);
/* For each of n nodes, the total absolute weight of its outgoing edges in links. */
gpuvec_vector *graph_outgoing_weights(const csr_matrix *links, size_t n);
/* Turns each weight into the share of its source's score that goes along the edge. */
void graph_normalise(const csr_matrix *links, const gpuvec_vector *outgoing);

#endif
