/* SPDX-License-Identifier: MIT */
/*
 * Ranks a graph's nodes, with the same bits on every run:
 *
 *     score = damping * (links * score + stranded / n) + (1 - damping) / n
 *
 * stranded is the total score of the nodes that have no outgoing weight.
 */
#include "example.h"
#include "graph.h"
#include "meter.h"
#include "ranking.h"

#include <inttypes.h>
#include <stdio.h>

static const char usage[] = "pagerank [--all] [--stats] [--undirected | --directed] [FILE]\n"
                            "Ranks the nodes of a Matrix Market file or an edge list, or else of a "
                            "generated graph.\n" GRAPH_OPTIONS_HELP;

/* The whole iteration is one call, and only one number comes to the host. */
static int iterate(const csr_matrix *links, const gpuvec_vector *outgoing, gpuvec_vector *score)
{
    const double damping = PAGERANK_DAMPING, tolerance = PAGERANK_TOLERANCE;
    const int most = PAGERANK_MOST_ITERATIONS;
    int iterations = 0;

    EVAL(gpuvec_vector_context(score),
         "score = 1.0 / len(score);\n"
         "var change = inf;\n"
         "repeat (most) while (change > tolerance) {\n"
         "    let stranded = sum(outgoing == 0 ? score : 0);\n"
         "    let next = damping * segsum(value * score[col], offsets)\n"
         "               + (damping * stranded + (1 - damping)) / len(score);\n"
         "    change = sum(abs(next - score));\n"
         "    score = next;\n"
         "    iterations += 1\n"
         "}",
         links->offsets, links->col, links->value, outgoing, score, damping, tolerance, most,
         &iterations);
    return iterations;
}

int main(int argc, char **argv)
{
    const graph_request request = graph_parse_arguments(argc, argv, usage);
    gpuvec_options *options;

    check(NULL, gpuvec_options_new(&options));
    if (request.stats)
        meter_install(options);

    gpuvec_context *ctx = open_context_with(options);
    const double start = seconds();
    graph_edges graph = graph_load(ctx, &request);
    const double loaded = seconds();

    const size_t n = graph_node_count(&graph);
    gpusparse_map *sums = graph_sum_edges(&graph);
    csr_matrix links = csr_from_map(ctx, sums, 0, n, n);
    gpuvec_vector *outgoing = graph_outgoing_weights(&links, n);

    gpusparse_map_free(sums);
    graph_normalise(&links, outgoing);

    const double built = seconds();
    gpuvec_vector *score = new_vector(ctx, GPUVEC_F64, n, NULL);
    const int iterations = iterate(&links, outgoing, score);

    fprintf(stderr, "load %.4f s, build %.4f s, %d iterations %.4f s\n", loaded - start,
            built - loaded, iterations, seconds() - built);
    print_ranking(graph.nodes, score, gpuvec_vector_length(links.col), request.all);
    if (request.stats)
        fprintf(stderr, "peak bytes allocated %" PRIu64 " resident %" PRIu64 "\n",
                meter_peak_allocated(), meter_peak_resident());

    gpuvec_vector_free(score);
    gpuvec_vector_free(outgoing);
    csr_free(&links);
    graph_free(&graph);
    close_context(ctx);
    return finish_output();
}
