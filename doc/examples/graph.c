/* SPDX-License-Identifier: MIT */
/* Loads or generates a graph, and numbers its nodes and sums its edges by flushes. */
#include "graph.h"

#include "example.h"

enum {
    GENERATED_IDS = 1 << 19,
    GENERATED_EDGES = 1 << 22
};

graph_request graph_parse_arguments(int argc, char **argv, const char *usage)
{
    const bool directed = take_option(&argc, argv, "--directed");
    const bool undirected = take_option(&argc, argv, "--undirected");
    const bool stats = take_option(&argc, argv, "--stats");
    graph_request request = {NULL, EDGES_AS_FILE_SAYS, take_option(&argc, argv, "--all"), stats};

    check_usage(argc, argv, 0, 1, usage);
    if (directed && undirected)
        die("choose one of --directed and --undirected");
    if (undirected && argc == 1)
        die("--undirected needs a FILE");
    if (argc > 1)
        request.path = argv[1];
    if (directed || undirected)
        request.direction = directed ? EDGES_DIRECTED : EDGES_UNDIRECTED;
    return request;
}

/* Each edge is a hash of its number (SplitMix64's). Cubing a uniform number sends most edges to a
 * few targets, as on the web. */
triplets graph_generate(gpuvec_context *ctx, int part, int parts)
{
    const size_t first = part_start(GENERATED_EDGES, part, parts);
    const size_t count = part_start(GENERATED_EDGES, part + 1, parts) - first;
    const int ids = GENERATED_IDS;
    triplets edges;

    edges.row = new_vector(ctx, GPUVEC_I64, count, NULL);
    edges.col = new_vector(ctx, GPUVEC_I64, count, NULL);
    edges.value = new_vector(ctx, GPUVEC_F64, count, NULL);
    EVAL(ctx,
         "let a = u64(first + iota(count) + 1) * 0x9e3779b97f4a7c15;\n"
         "let b = (a ^ a >> 30) * 0xbf58476d1ce4e5b9;\n"
         "let c = (b ^ b >> 27) * 0x94d049bb133111eb;\n"
         "let hash = c ^ c >> 31;\n"
         "let uniform = (hash >> 32) / 0x1p32;\n"
         "row = hash % ids;\n"
         "col = uniform * uniform * uniform * ids;\n"
         "value = 1",
         edges.row, edges.col, edges.value, first, count, ids);
    return edges;
}

graph_edges graph_load(gpuvec_context *ctx, const graph_request *request)
{
    const char *path = request->path;
    entry_list list = {NULL, 0, 0, 0, 0, 0};
    graph_edges graph;

    if (path)
        list = read_entries(path, request->direction);
    graph.edges = path ? triplets_upload(ctx, &list, 0, list.count) : graph_generate(ctx, 0, 1);
    check(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &graph.nodes));
    if (list.rows > 0) {
        gpuvec_vector *ids;

        check(ctx, GPUVEC_LAZY(ctx, &ids, "iota(rows) + 1", list.rows));
        check(ctx, gpusparse_insert(graph.nodes, ids, NULL, 0));
        gpuvec_vector_free(ids);
    } else {
        check(ctx, gpusparse_insert(graph.nodes, graph.edges.row, NULL, 0));
        check(ctx, gpusparse_insert(graph.nodes, graph.edges.col, NULL, 0));
    }
    check(ctx, gpusparse_flush(graph.nodes));
    entries_free(&list);
    return graph;
}

void graph_free(graph_edges *graph)
{
    triplets_free(&graph->edges);
    gpusparse_map_free(graph->nodes);
}

size_t graph_node_count(const graph_edges *graph)
{
    size_t n;

    check(gpuvec_vector_context(graph->edges.row), gpusparse_size(graph->nodes, &n));
    if (n > CSR_LARGEST_ORDER)
        die("the graph has %zu nodes, and this program takes at most %d", n, CSR_LARGEST_ORDER);
    return n;
}

gpusparse_map *graph_sum_edges(const graph_edges *graph)
{
    gpuvec_context *ctx = gpuvec_vector_context(graph->edges.row);
    const size_t n = graph_node_count(graph);
    /* An empty output takes the length that it needs. */
    gpuvec_vector *source = new_vector(ctx, GPUVEC_I64, 0, NULL);
    gpuvec_vector *target = new_vector(ctx, GPUVEC_I64, 0, NULL);
    gpuvec_vector *keys;
    gpusparse_map *sums;

    check(ctx, gpusparse_find(graph->nodes, graph->edges.row, source));
    check(ctx, gpusparse_find(graph->nodes, graph->edges.col, target));
    check(ctx, GPUVEC_LAZY(ctx, &keys, "target * n + source", source, target, n));
    sums = sum_by_key(keys, graph->edges.value);

    gpuvec_vector_free(keys);
    gpuvec_vector_free(target);
    gpuvec_vector_free(source);
    return sums;
}

/* A flush adds in the same order on every run, which `outgoing[col] += abs(value)` would not. */
gpuvec_vector *graph_outgoing_weights(const csr_matrix *links, size_t n)
{
    gpuvec_context *ctx = gpuvec_vector_context(links->col);
    gpuvec_vector *outgoing = new_vector(ctx, GPUVEC_F64, n, NULL);
    gpuvec_vector *sources, *weights, *all_nodes;
    gpusparse_map *totals;

    check(ctx, GPUVEC_LAZY(ctx, &sources, "i64(col)", links->col));
    check(ctx, GPUVEC_LAZY(ctx, &weights, "abs(value)", links->value));
    check(ctx, GPUVEC_LAZY(ctx, &all_nodes, "iota(n)", n));
    totals = sum_by_key(sources, weights);
    check(ctx, gpusparse_get(totals, all_nodes, "value", outgoing));

    gpusparse_map_free(totals);
    gpuvec_vector_free(all_nodes);
    gpuvec_vector_free(weights);
    gpuvec_vector_free(sources);
    return outgoing;
}

void graph_normalise(const csr_matrix *links, const gpuvec_vector *outgoing)
{
    bool finite = false;

    EVAL(gpuvec_vector_context(outgoing),
         "finite = all(isfinite(outgoing));\n"
         "if (value != 0) value = abs(value) / outgoing[col]",
         links->value, links->col, outgoing, &finite);
    if (!finite)
        die("the weights of a node's edges add up to more than a double holds; scale them down");
}
