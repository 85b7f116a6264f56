/* SPDX-License-Identifier: MIT */
/* Picks and prints PageRank's best nodes. */
#include "ranking.h"

#include "example.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static double as_printed(double score)
{
    char digits[32];

    snprintf(digits, sizeof digits, "%.8e", score);
    return strtod(digits, NULL);
}

/* A node must beat an earlier one to pass it. */
void consider_node(ranking *best, ranked_node node)
{
    size_t place = best->count;

    if (place == RANKING_LENGTH && node.score <= best->nodes[place - 1].score)
        return;
    node.score = as_printed(node.score);
    for (; place > 0 && best->nodes[place - 1].score < node.score; place--)
        best->nodes[place] = best->nodes[place - 1];
    best->nodes[place] = node;
    best->count += best->count < RANKING_LENGTH;
}

ranking rank_nodes(const gpuvec_vector *ids, const gpuvec_vector *score)
{
    int64_t *host_ids = (int64_t *)read_vector(ids);
    double *scores = (double *)read_vector(score);
    ranking best = {0, {{0, 0}}};

    for (size_t i = 0; i < gpuvec_vector_length(score); i++) {
        const ranked_node node = {host_ids[i], scores[i]};

        consider_node(&best, node);
    }
    free(scores);
    free(host_ids);
    return best;
}

void print_best(const ranking *best, size_t nodes, size_t edges)
{
    printf("nodes %zu edges %zu\n", nodes, edges);
    for (size_t i = 0; i < best->count; i++)
        printf("%zu %" PRId64 " %.8e\n", i + 1, best->nodes[i].id, best->nodes[i].score);
}

static void print_scores(const gpuvec_vector *ids, const gpuvec_vector *score)
{
    int64_t *host_ids = (int64_t *)read_vector(ids);
    double *scores = (double *)read_vector(score);

    for (size_t i = 0; i < gpuvec_vector_length(score); i++)
        printf("%" PRId64 " %.17g\n", host_ids[i], scores[i]);
    free(scores);
    free(host_ids);
}

void print_ranking(gpusparse_map *nodes, const gpuvec_vector *score, size_t edges, bool all)
{
    gpuvec_vector *ids;

    check(gpuvec_vector_context(score), gpusparse_keys(nodes, &ids));

    const ranking best = rank_nodes(ids, score);

    print_best(&best, gpuvec_vector_length(score), edges);
    if (all)
        print_scores(ids, score);
    gpuvec_vector_free(ids);
}
