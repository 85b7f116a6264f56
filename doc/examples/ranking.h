/* SPDX-License-Identifier: MIT */
/* Prints PageRank's result. */
#ifndef RANKING_H
#define RANKING_H

#include <gpusparse.h>

/* Prints the counts and the ten highest scores, and if asked every node's score. The keys of nodes
 * are the ids that go with the scores. */
void print_ranking(gpusparse_map *nodes, const gpuvec_vector *score, size_t edges, bool all);

#endif
