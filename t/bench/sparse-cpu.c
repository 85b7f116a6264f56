/* SPDX-License-Identifier: MIT */
/*
 * cpu-build: a flush on the CPU against GrB_Vector_build. GraphBLAS is loaded at run time, from
 * $GPUVEC_BENCH_GRAPHBLAS or the system, so that a staged benchmark also starts without it.
 */
#include "sparse.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 1 << 24,
    KEY_RANGE = 1 << 28,
    RUNS = 5,
    GRAPHBLAS_BLOCKING = 1
};

/* The few entries of the GraphBLAS C API that are needed. Its objects are opaque pointers. */
typedef struct graphblas {
    int (*init)(int mode);
    int (*finalize)(void);
    int (*vector_new)(void **vector, void *type, uint64_t length);
    int (*vector_free)(void **vector);
    int (*build)(void *vector, const uint64_t *keys, const float *values, uint64_t count, void *op);
    int (*extract)(uint64_t *keys, float *values, uint64_t *count, void *vector);
    void **f32;
    void **plus;
} graphblas;

typedef struct contest {
    uint64_t *keys;
    float *values;
    gpuvec_context *ctx;
    gpusparse_map *map;
    gpuvec_vector *key_vector;
    gpuvec_vector *value_vector;
    graphblas peer;
    void *peer_vector;
} contest;

static void find_symbol(void *library, const char *name, void *entry)
{
    const void *address = dlsym(library, name);

    if (!address)
        bench_die("GraphBLAS lacks %s", name);
    memcpy(entry, &address, sizeof address);
}

static bool load_graphblas(graphblas *peer)
{
    const char *path = getenv("GPUVEC_BENCH_GRAPHBLAS");
    void *library = dlopen(path ? path : "libgraphblas.so", RTLD_NOW);

    if (!library) {
        bench_note("skipping cpu-build: %s", dlerror());
        return false;
    }
    find_symbol(library, "GrB_init", &peer->init);
    find_symbol(library, "GrB_finalize", &peer->finalize);
    find_symbol(library, "GrB_Vector_new", &peer->vector_new);
    find_symbol(library, "GrB_Vector_free", &peer->vector_free);
    find_symbol(library, "GrB_Vector_build_FP32", &peer->build);
    find_symbol(library, "GrB_Vector_extractTuples_FP32", &peer->extract);
    find_symbol(library, "GrB_FP32", &peer->f32);
    find_symbol(library, "GrB_PLUS_FP32", &peer->plus);
    return true;
}

static void require_graphblas(int info)
{
    if (info != 0)
        bench_die("GraphBLAS failed with %d", info);
}

static void *allocate_items(size_t size)
{
    void *memory = calloc(ITEMS, size);

    if (!memory)
        bench_die("out of memory");
    return memory;
}

static void clear_ours(void *user)
{
    const contest *c = user;

    BENCH_OK(c->ctx, gpusparse_clear(c->map));
}

static void build_ours(void *user)
{
    const contest *c = user;

    BENCH_OK(c->ctx, gpusparse_insert(c->map, c->key_vector, &c->value_vector, 1));
    BENCH_OK(c->ctx, gpusparse_flush(c->map));
}

static void clear_theirs(void *user)
{
    contest *c = user;

    require_graphblas(c->peer.vector_free(&c->peer_vector));
    require_graphblas(c->peer.vector_new(&c->peer_vector, *c->peer.f32, KEY_RANGE));
}

static void build_theirs(void *user)
{
    const contest *c = user;

    require_graphblas(c->peer.build(c->peer_vector, c->keys, c->values, ITEMS, *c->peer.plus));
}

static bool results_agree(const contest *c)
{
    uint64_t *keys = allocate_items(2 * sizeof *keys);
    float *values = allocate_items(2 * sizeof *values);
    uint64_t their_count = ITEMS;
    size_t count;

    require_graphblas(c->peer.extract(keys + ITEMS, values + ITEMS, &their_count, c->peer_vector));
    BENCH_OK(c->ctx, gpusparse_size(c->map, &count));

    bool same = count == their_count;

    if (same) {
        BENCH_OK(c->ctx, gpusparse_export(c->map, NULL, 0, count, keys));
        BENCH_OK(c->ctx, gpusparse_export(c->map, "value", 0, count, values));
    }
    for (size_t i = 0; same && i < count; i++)
        same = keys[i] == keys[ITEMS + i] && values[i] == values[ITEMS + i];
    free(keys);
    free(values);
    return same;
}

void run_cpu_build(void)
{
    contest c = {0};

    if (!bench_wanted("cpu-build") || !load_graphblas(&c.peer))
        return;
    c.keys = allocate_items(sizeof *c.keys);
    c.values = allocate_items(sizeof *c.values);
    for (size_t i = 0; i < ITEMS; i++) {
        c.keys[i] = bench_hash(i) % KEY_RANGE;
        c.values[i] = (float)(bench_hash(i) >> 61);
    }
    c.ctx = bench_context(GPUVEC_BACKEND_CPU);
    BENCH_OK(c.ctx, gpuvec_vector_wrap(c.ctx, GPUVEC_I64, c.keys, ITEMS, &c.key_vector));
    BENCH_OK(c.ctx, gpuvec_vector_wrap(c.ctx, GPUVEC_F32, c.values, ITEMS, &c.value_vector));
    BENCH_OK(c.ctx, gpusparse_map_new(c.ctx, GPUVEC_I64, &c.map));
    BENCH_OK(c.ctx, gpusparse_map_add_column(c.map, "value", GPUVEC_F32, 1, "sum"));

    const double ours = bench_median(RUNS, clear_ours, build_ours, &c);

    require_graphblas(c.peer.init(GRAPHBLAS_BLOCKING));

    const double theirs = bench_median(RUNS, clear_theirs, build_theirs, &c);

    if (bench_verify("cpu-build", results_agree(&c)))
        bench_report("cpu-build", ours, "GraphBLAS", theirs, 1.5);
    require_graphblas(c.peer.vector_free(&c.peer_vector));
    require_graphblas(c.peer.finalize());
    gpusparse_map_free(c.map);
    gpuvec_vector_free(c.key_vector);
    gpuvec_vector_free(c.value_vector);
    gpuvec_context_free(c.ctx);
    free(c.keys);
    free(c.values);
}
