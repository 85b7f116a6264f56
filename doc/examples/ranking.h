/* SPDX-License-Identifier: MIT */
/* Picks and prints PageRank's best nodes. */
#ifndef RANKING_H
#define RANKING_H

#include <gpusparse.h>

enum {
    RANKING_LENGTH = 10
};

typedef struct ranked_node {
    int64_t id;
    double score;
} ranked_node;

/* The highest scores, as printed. Those that print equal go by ascending id. */
typedef struct ranking {
    size_t count;
    ranked_node nodes[RANKING_LENGTH + 1]; /* the last is room to fall off */
} ranking;

/* Of nodes with equal scores, the lower id must come first. */
void consider_node(ranking *best, ranked_node node);
/* The ids ascend. */
ranking rank_nodes(const gpuvec_vector *ids, const gpuvec_vector *score);
void print_best(const ranking *best, size_t nodes, size_t edges);

/* Prints the counts and the best nodes, and if asked every node's score. The keys of nodes are the
 * ids that go with the scores. */
void print_ranking(gpusparse_map *nodes, const gpuvec_vector *score, size_t edges, bool all);

#endif
