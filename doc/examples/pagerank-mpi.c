/* SPDX-License-Identifier: MIT */
/*
 * PageRank over MPI. Each rank reads a share of the edges, and ends up with a range of the nodes,
 * their scores and their incoming edges. The ranges are cut so that those edges are shared evenly.
 * An iteration sends only the scores that other ranks' edges start from.
 */
#include "example.h"
#include "graph.h"
#include "meter.h"
#include "mpi-job.h"
#include "mpi-matrix.h"
#include "ranking.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "mpirun -n RANKS pagerank-mpi [--all] [--stats] [--undirected | --directed] [FILE]\n"
    "Prints what pagerank prints. Every rank must be able to read FILE.\n" GRAPH_OPTIONS_HELP;

enum {
    COUNTERS = GPUVEC_MPI_COLLECTIVE_BYTES + 1
};

typedef struct spread_graph {
    size_t n;
    gpusparse_map *nodes; /* ids; a node's number is its position in the whole map */
    spread_matrix links;
    gpuvec_vector *outgoing;
} spread_graph;

/* order receives a matrix's number of rows, or else 0. */
static triplets load_share(const mpi_job *job, const graph_request *request, size_t *order)
{
    *order = 0;
    if (!request->path)
        return graph_generate(job->ctx, job->rank, job->ranks);

    entry_list list = job_read_entries(job, request->path, request->direction);
    const triplets edges = triplets_upload(job->ctx, &list, 0, list.count);

    *order = (size_t)list.rows;
    entries_free(&list);
    return edges;
}

/* From ids to their numbers of incoming edges. */
static gpusparse_map *new_node_map(gpuvec_context *ctx)
{
    gpusparse_map *nodes;

    check(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &nodes));
    check(ctx, gpusparse_map_add_column(nodes, "incoming", GPUVEC_F64, 1, "sum"));
    return nodes;
}

/* The ids in this rank's edges, and its share of a matrix's. Each then travels only once. */
static gpusparse_map *list_own_ids(const mpi_job *job, const triplets *edges, size_t order)
{
    gpuvec_context *ctx = job->ctx;
    const size_t first = part_start(order, job->rank, job->ranks);
    const size_t count = part_start(order, job->rank + 1, job->ranks) - first;
    const double unit = 1;
    gpuvec_vector *one = new_vector(ctx, GPUVEC_F64, 1, &unit), *rows;
    gpusparse_map *seen = new_node_map(ctx);

    check(ctx, GPUVEC_LAZY(ctx, &rows, "i64(first + iota(count) + 1)", first, count));
    check(ctx, gpusparse_insert(seen, rows, NULL, 0));
    check(ctx, gpusparse_insert(seen, edges->row, NULL, 0));
    check(ctx, gpusparse_flush(seen));
    check(ctx, gpusparse_insert(seen, edges->col, &one, 1));
    check(ctx, gpusparse_flush(seen));
    check(ctx, gpusparse_map_trim(seen));
    check(ctx, gpuvec_context_trim(ctx));
    gpuvec_vector_free(rows);
    gpuvec_vector_free(one);
    return seen;
}

/* Gives the map of all nodes, and replaces the edges' ids by their positions in it. */
static gpusparse_map *number_nodes(const mpi_job *job, const triplets *edges, size_t order)
{
    gpuvec_context *ctx = job->ctx;
    gpusparse_map *seen = list_own_ids(job, edges, order), *nodes = new_node_map(ctx);
    gpuvec_vector *ids, *counts, *incoming, *number = new_vector(ctx, GPUVEC_I64, 0, NULL);

    check(ctx, gpusparse_keys(seen, &ids));
    check(ctx, gpusparse_column(seen, "incoming", &counts));
    check(ctx, gpusparse_insert(nodes, ids, &counts, 1));
    check(ctx, gpusparse_mpi_flush(nodes));
    check(ctx, gpusparse_column(nodes, "incoming", &incoming));
    check(ctx, gpusparse_mpi_balance(nodes, incoming));
    check(ctx, gpusparse_map_trim(nodes));

    check(ctx, gpusparse_mpi_find(nodes, ids, number));
    check(ctx, gpusparse_find(seen, edges->row, edges->row));
    check(ctx, gpusparse_find(seen, edges->col, edges->col));
    EVAL(ctx, "row = number[row]; col = number[col]", edges->row, edges->col, number);

    gpuvec_vector_free(number);
    gpuvec_vector_free(incoming);
    gpuvec_vector_free(counts);
    gpuvec_vector_free(ids);
    gpusparse_map_free(seen);
    check(ctx, gpuvec_context_trim(ctx));
    return nodes;
}

/* The keys target * n + source put a node's incoming edges in its row. It frees the edges. */
static spread_matrix link_nodes(const mpi_job *job, spread_graph *graph, triplets *edges)
{
    gpuvec_context *ctx = job->ctx;
    gpuvec_vector *keys;
    size_t first, rows;

    check(ctx, gpusparse_mpi_size(graph->nodes, &graph->n, &first));
    check(ctx, gpusparse_size(graph->nodes, &rows));
    if (graph->n > CSR_LARGEST_ORDER)
        job_die(job, "the graph has %zu nodes, and this program takes at most %d", graph->n,
                CSR_LARGEST_ORDER);

    gpusparse_map *sums = spread_new_sums(ctx, first, graph->n);

    check(ctx, GPUVEC_LAZY(ctx, &keys, "col * n + row", edges->col, edges->row, graph->n));
    check(ctx, gpusparse_insert(sums, keys, &edges->value, 1));
    gpuvec_vector_free(keys);
    triplets_free(edges);
    check(ctx, gpusparse_mpi_flush(sums));
    check(ctx, gpusparse_map_trim(sums));
    check(ctx, gpuvec_context_trim(ctx));

    const spread_matrix links = spread_from_map(ctx, sums, first, rows, graph->n);

    gpusparse_map_free(sums);
    return links;
}

/* A node's outgoing edges lie on any ranks. Their weights go to its owner, and the total returns.
 */
static gpuvec_vector *normalise(gpuvec_context *ctx, const spread_matrix *links)
{
    gpuvec_vector *outgoing = graph_outgoing_weights(&links->near, links->rows);
    gpuvec_vector *far = graph_outgoing_weights(&links->far, gpuvec_vector_length(links->ghosts));

    check(ctx, gpuvec_mpi_fold_begin(links->halo, far, 1));
    check(ctx, gpuvec_mpi_fold_end(links->halo, "sum", outgoing));
    check(ctx, gpuvec_mpi_fetch_begin(links->halo, outgoing, 1));
    graph_normalise(&links->near, outgoing);
    check(ctx, gpuvec_mpi_fetch_end(links->halo, far));
    graph_normalise(&links->far, far);
    gpuvec_vector_free(far);
    return outgoing;
}

static spread_graph load_graph(const mpi_job *job, const graph_request *request)
{
    size_t order;
    triplets edges = load_share(job, request, &order);
    spread_graph graph;

    graph.nodes = number_nodes(job, &edges, order);
    graph.links = link_nodes(job, &graph, &edges);
    graph.outgoing = normalise(job->ctx, &graph.links);
    return graph;
}

/* Replaces each count by the traffic since then. */
static void count_traffic(gpuvec_context *ctx, uint64_t *counts)
{
    for (int i = 0; i < COUNTERS; i++) {
        uint64_t now;

        check(ctx, gpuvec_mpi_traffic(ctx, (gpuvec_mpi_counter)i, &now));
        counts[i] = now - counts[i];
    }
}

/* traffic receives that of the last iteration. */
static int iterate(const spread_graph *graph, gpuvec_vector *score, uint64_t *traffic)
{
    gpuvec_context *ctx = gpuvec_vector_context(score);
    gpuvec_vector *inflow = new_vector(ctx, GPUVEC_F64, graph->links.rows, NULL);
    const double damping = PAGERANK_DAMPING;
    double change = 1, stranded = 0;
    int iterations = 0;

    EVAL(ctx, "score = 1.0 / n; stranded = global(sum(outgoing == 0 ? score : 0))", score, graph->n,
         graph->outgoing, &stranded);
    for (; change > PAGERANK_TOLERANCE && iterations < PAGERANK_MOST_ITERATIONS; iterations++) {
        for (int i = 0; i < COUNTERS; i++)
            check(ctx, gpuvec_mpi_traffic(ctx, (gpuvec_mpi_counter)i, &traffic[i]));
        spread_multiply(&graph->links, score, inflow);
        EVAL(ctx,
             "let next = damping * inflow + (damping * stranded + (1 - damping)) / n;\n"
             "change = global(sum(abs(next - score)));\n"
             "score = next;\n"
             "stranded = global(sum(outgoing == 0 ? score : 0))",
             inflow, score, graph->outgoing, graph->n, damping, &stranded, &change);
        count_traffic(ctx, traffic);
    }
    gpuvec_vector_free(inflow);
    return iterations;
}

static uint64_t edges_here(const spread_graph *graph)
{
    return gpuvec_vector_length(graph->links.near.col) + gpuvec_vector_length(graph->links.far.col);
}

/* The best of all are among each rank's best. */
static void print_result(const mpi_job *job, const spread_graph *graph, const gpuvec_vector *score,
                         bool all)
{
    const uint64_t own_edges = edges_here(graph);
    ranking *bests = (ranking *)new_array((size_t)job->ranks, sizeof *bests);
    gpuvec_vector *ids;
    uint64_t edges = 0;

    check(job->ctx, gpusparse_keys(graph->nodes, &ids));

    ranking best = rank_nodes(ids, score);

    MPI_Gather(&best, sizeof best, MPI_BYTE, bests, sizeof best, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Reduce(&own_edges, &edges, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    for (int rank = 1; job->rank == 0 && rank < job->ranks; rank++)
        for (size_t i = 0; i < bests[rank].count; i++)
            consider_node(&best, bests[rank].nodes[i]);
    if (job->rank == 0)
        print_best(&best, graph->n, (size_t)edges);
    if (all)
        job_print_values(job, ids, score);
    gpuvec_vector_free(ids);
    free(bests);
}

static void print_stats(const mpi_job *job, const spread_graph *graph, const uint64_t *traffic)
{
    enum {
        LINE_BYTES = 320
    };
    char line[LINE_BYTES] = "", *lines = (char *)new_array((size_t)job->ranks, LINE_BYTES);

    snprintf(line, sizeof line,
             "rank %d: nodes %zu edges %" PRIu64 " ghosts %zu; an iteration sends messages %" PRIu64
             " bytes %" PRIu64 " collectives %" PRIu64 " of %" PRIu64
             " bytes; peak bytes allocated %" PRIu64 " resident %" PRIu64,
             job->rank, graph->links.rows, edges_here(graph),
             gpuvec_vector_length(graph->links.ghosts), traffic[GPUVEC_MPI_MESSAGES],
             traffic[GPUVEC_MPI_MESSAGE_BYTES], traffic[GPUVEC_MPI_COLLECTIVES],
             traffic[GPUVEC_MPI_COLLECTIVE_BYTES], meter_peak_allocated(), meter_peak_resident());
    MPI_Gather(line, LINE_BYTES, MPI_CHAR, lines, LINE_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int rank = 0; job->rank == 0 && rank < job->ranks; rank++)
        fprintf(stderr, "%s\n", lines + (size_t)rank * LINE_BYTES);
    free(lines);
}

int main(int argc, char **argv)
{
    const graph_request request = graph_parse_arguments(argc, argv, usage);
    const mpi_job job = job_start(request.stats);
    const double start = seconds();
    spread_graph graph = load_graph(&job, &request);
    const double built = seconds();

    gpuvec_vector *score = new_vector(job.ctx, GPUVEC_F64, graph.links.rows, NULL);
    uint64_t traffic[COUNTERS] = {0};
    const int iterations = iterate(&graph, score, traffic);

    if (job.rank == 0)
        fprintf(stderr, "ranks %d, load and build %.4f s, %d iterations %.4f s\n", job.ranks,
                built - start, iterations, seconds() - built);
    print_result(&job, &graph, score, request.all);
    if (request.stats)
        print_stats(&job, &graph, traffic);

    gpuvec_vector_free(score);
    gpuvec_vector_free(graph.outgoing);
    spread_free(&graph.links);
    gpusparse_map_free(graph.nodes);
    return job_finish(&job);
}
