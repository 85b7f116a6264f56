/* SPDX-License-Identifier: MIT */
/* Picks the ten highest scores. Those that print equal go by ascending id. */
#include "ranking.h"

#include "example.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TOP = 10
};

typedef struct ranked_node {
    int64_t id;
    double score; /* as printed */
} ranked_node;

static double as_printed(double score)
{
    char digits[32];

    snprintf(digits, sizeof digits, "%.8e", score);
    return strtod(digits, NULL);
}

/* The ids ascend, so a node must beat an earlier one to pass it. */
static void print_top(const int64_t *ids, const double *scores, size_t n)
{
    ranked_node top[TOP + 1];
    size_t count = 0;

    for (size_t i = 0; i < n; i++) {
        if (count == TOP && scores[i] <= top[TOP - 1].score)
            continue;

        const ranked_node node = {ids[i], as_printed(scores[i])};
        size_t place = count;

        for (; place > 0 && top[place - 1].score < node.score; place--)
            top[place] = top[place - 1];
        top[place] = node;
        count += count < TOP;
    }
    for (size_t i = 0; i < count; i++)
        printf("%zu %" PRId64 " %.8e\n", i + 1, top[i].id, top[i].score);
}

void print_ranking(gpusparse_map *nodes, const gpuvec_vector *score, size_t edges, bool all)
{
    const size_t n = gpuvec_vector_length(score);
    int64_t *ids = (int64_t *)new_array(n, sizeof *ids);
    double *scores = (double *)read_vector(score);

    check(gpuvec_vector_context(score), gpusparse_export(nodes, NULL, 0, n, ids));
    printf("nodes %zu edges %zu\n", n, edges);
    print_top(ids, scores, n);
    for (size_t i = 0; all && i < n; i++)
        printf("%" PRId64 " %.17g\n", ids[i], scores[i]);
    free(scores);
    free(ids);
}
