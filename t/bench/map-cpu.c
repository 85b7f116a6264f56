/* SPDX-License-Identifier: MIT */
/*
 * Keys that are already in order, on the CPU, against the merge loop that one would write by hand:
 * cpu-union sums two sorted batches, and cpu-ascending looks one up in the other.
 */
#include "map-cpu.h"

#include "bench.h"

#include <gpusparse.h>
#include <stdlib.h>
#include <string.h>

enum {
    LENGTH = 1 << 23,
    MEAN_GAP = 4, /* so a quarter of a list's keys are in the other too */
    RUNS = 5
};

typedef struct sorted_list {
    int64_t *keys;
    float *values;
    gpuvec_vector *key_vector, *value_vector;
} sorted_list;

typedef struct contest {
    gpuvec_context *ctx;
    gpusparse_map *map;
    sorted_list a, b;
    gpuvec_vector *answers;
    int64_t *peer_keys;
    float *peer_values;
    size_t peer_count;
} contest;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory)
        bench_die("out of memory");
    return memory;
}

static sorted_list make_list(gpuvec_context *ctx, uint64_t seed)
{
    sorted_list list = {.keys = allocate(LENGTH, sizeof *list.keys),
                        .values = allocate(LENGTH, sizeof *list.values)};
    int64_t key = 0;

    for (size_t i = 0; i < LENGTH; i++) {
        const uint64_t bits = bench_hash(seed * LENGTH + i);

        key += 1 + (int64_t)(bits % (2 * MEAN_GAP - 1));
        list.keys[i] = key;
        list.values[i] = (float)(1 + (bits >> 61));
    }
    BENCH_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_I64, list.keys, LENGTH, &list.key_vector));
    BENCH_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F32, list.values, LENGTH, &list.value_vector));
    return list;
}

static void free_list(const sorted_list *list)
{
    gpuvec_vector_free(list->key_vector);
    gpuvec_vector_free(list->value_vector);
    free(list->keys);
    free(list->values);
}

static void clear_ours(void *user)
{
    const contest *c = user;

    BENCH_OK(c->ctx, gpusparse_clear(c->map));
}

static void unite_ours(void *user)
{
    const contest *c = user;

    BENCH_OK(c->ctx, gpusparse_insert(c->map, c->a.key_vector, &c->a.value_vector, 1));
    BENCH_OK(c->ctx, gpusparse_insert(c->map, c->b.key_vector, &c->b.value_vector, 1));
    BENCH_OK(c->ctx, gpusparse_flush(c->map));
}

static void unite_theirs(void *user)
{
    contest *c = user;
    const sorted_list a = c->a, b = c->b;
    int64_t *keys = c->peer_keys;
    float *values = c->peer_values;
    size_t i = 0, j = 0, count = 0;

    for (; i < LENGTH && j < LENGTH; count++) {
        if (a.keys[i] < b.keys[j]) {
            keys[count] = a.keys[i];
            values[count] = a.values[i++];
        } else if (b.keys[j] < a.keys[i]) {
            keys[count] = b.keys[j];
            values[count] = b.values[j++];
        } else {
            keys[count] = a.keys[i];
            values[count] = a.values[i++] + b.values[j++];
        }
    }

    const sorted_list rest = i < LENGTH ? a : b;

    for (size_t k = i < LENGTH ? i : j; k < LENGTH; k++, count++) {
        keys[count] = rest.keys[k];
        values[count] = rest.values[k];
    }
    c->peer_count = count;
}

static bool holds(const contest *c, const gpuvec_vector *vector, const void *want)
{
    const size_t bytes = c->peer_count * gpuvec_type_size(gpuvec_vector_type(vector));
    void *got = allocate(bytes, 1);
    bool same = gpuvec_vector_length(vector) == c->peer_count;

    if (same) {
        BENCH_OK(c->ctx, gpuvec_vector_read(vector, 0, c->peer_count, got));
        same = memcmp(got, want, bytes) == 0;
    }
    free(got);
    return same;
}

static void run_union(contest *c)
{
    const double ours = bench_median(RUNS, clear_ours, unite_ours, c);
    const double theirs = bench_median(RUNS, NULL, unite_theirs, c);
    gpuvec_vector *keys = NULL, *values = NULL;

    BENCH_OK(c->ctx, gpusparse_keys(c->map, &keys));
    BENCH_OK(c->ctx, gpusparse_column(c->map, "value", &values));
    if (bench_verify("cpu-union", holds(c, keys, c->peer_keys) && holds(c, values, c->peer_values)))
        bench_report("cpu-union", ours, "merge loop", theirs, 1 / 1.5);
    gpuvec_vector_free(keys);
    gpuvec_vector_free(values);
}

static void look_up_ours(void *user)
{
    const contest *c = user;

    BENCH_OK(c->ctx, gpusparse_get(c->map, c->b.key_vector, "value", c->answers));
}

static void look_up_theirs(void *user)
{
    contest *c = user;
    const sorted_list a = c->a, b = c->b;
    float *answers = c->peer_values;
    size_t slot = 0;

    for (size_t i = 0; i < LENGTH; i++) {
        while (slot < LENGTH && a.keys[slot] < b.keys[i])
            slot++;
        answers[i] = slot < LENGTH && a.keys[slot] == b.keys[i] ? a.values[slot] : 0;
    }
    c->peer_count = LENGTH;
}

static void run_ascending(contest *c)
{
    BENCH_OK(c->ctx, gpusparse_load(c->map, c->a.key_vector, &c->a.value_vector, 1));
    BENCH_OK(c->ctx, gpuvec_vector_new(c->ctx, GPUVEC_F32, LENGTH, &c->answers));

    const double ours = bench_median(RUNS, NULL, look_up_ours, c);
    const double theirs = bench_median(RUNS, NULL, look_up_theirs, c);

    if (bench_verify("cpu-ascending", holds(c, c->answers, c->peer_values)))
        bench_report("cpu-ascending", ours, "merge loop", theirs, 1 / 1.5);
    gpuvec_vector_free(c->answers);
}

void run_cpu_ordered(void)
{
    const bool unites = bench_wanted("cpu-union"), looks_up = bench_wanted("cpu-ascending");
    contest c = {0};

    if (!unites && !looks_up)
        return;
    c.ctx = bench_context(GPUVEC_BACKEND_CPU);
    c.a = make_list(c.ctx, 0);
    c.b = make_list(c.ctx, 1);
    c.peer_keys = allocate(LENGTH, 2 * sizeof *c.peer_keys);
    c.peer_values = allocate(LENGTH, 2 * sizeof *c.peer_values);
    BENCH_OK(c.ctx, gpusparse_map_new(c.ctx, GPUVEC_I64, &c.map));
    BENCH_OK(c.ctx, gpusparse_map_add_column(c.map, "value", GPUVEC_F32, 1, "sum"));
    if (unites)
        run_union(&c);
    if (looks_up)
        run_ascending(&c);
    gpusparse_map_free(c.map);
    free_list(&c.a);
    free_list(&c.b);
    gpuvec_context_free(c.ctx);
    free(c.peer_keys);
    free(c.peer_values);
}
