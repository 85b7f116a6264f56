/* SPDX-License-Identifier: MIT */
/*
 * Fails each allocation of each collective call in turn, on one rank. All ranks must then fail
 * alike with nothing changed, and the same call must then do what it would have done.
 */
#include <stdlib.h>
#include <string.h>

#include "ledger.h"
#include "ranks.h"

enum {
    ITEMS = 60
};

typedef struct scene {
    gpuvec_context *ctx;
    gpusparse_map *map;
    gpuvec_mpi_halo *halo;
    gpuvec_vector *keys, *x, *out;
} scene;

typedef struct attempt {
    const char *name;
    void (*prepare)(scene *s); /* or NULL */
    gpuvec_status (*run)(scene *s);
} attempt;

static gpuvec_vector *vector_of(gpuvec_context *ctx, gpuvec_type type, size_t length,
                                const void *host)
{
    gpuvec_vector *vector;

    CHECK_OK(ctx, gpuvec_vector_new(ctx, type, length, &vector));
    CHECK_OK(ctx, gpuvec_vector_write(vector, 0, length, host));
    return vector;
}

static scene set_up(ledger *book)
{
    scene s = {.ctx = ledger_context(book)};
    int64_t keys[ITEMS];
    int32_t values[ITEMS];

    for (int i = 0; i < ITEMS; i++) {
        keys[i] = (i * 7 + rank * 11) % (ITEMS * ranks);
        values[i] = 1 + i + rank;
    }
    s.keys = vector_of(s.ctx, GPUVEC_I64, ITEMS, keys);
    s.x = vector_of(s.ctx, GPUVEC_I32, ITEMS, values);
    s.out = vector_of(s.ctx, GPUVEC_I32, 0, values);
    s.map = simple_map(s.ctx, "sum");
    return s;
}

static void tear_down(scene *s, const ledger *book)
{
    gpuvec_mpi_halo_free(s->halo);
    gpusparse_map_free(s->map);
    gpuvec_vector_free(s->keys);
    gpuvec_vector_free(s->x);
    gpuvec_vector_free(s->out);
    gpuvec_context_free(s->ctx);
    CHECK_INT(book->live_blocks, 0);
}

static uint64_t mix(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
    return hash;
}

/* Of all that the calls can change on this rank. */
static uint64_t digest(const scene *s)
{
    struct {
        int64_t keys[8 * ITEMS];
        int32_t values[8 * ITEMS], x[ITEMS], out[8 * ITEMS];
        size_t sizes[5];
    } seen;

    memset(&seen, 0, sizeof seen);
    seen.sizes[0] = size_of(s->map);
    seen.sizes[1] = gpuvec_vector_length(s->out);
    seen.sizes[2] = s->halo != NULL;
    CHECK_OK(s->ctx, gpusparse_queue_size(s->map, &seen.sizes[3], &seen.sizes[4]));
    CHECK_OK(s->ctx, gpusparse_export(s->map, NULL, 0, seen.sizes[0], seen.keys));
    CHECK_OK(s->ctx, gpusparse_export(s->map, "v", 0, seen.sizes[0], seen.values));
    CHECK_OK(s->ctx, gpuvec_vector_read(s->x, 0, ITEMS, seen.x));
    CHECK_OK(s->ctx, gpuvec_vector_read(s->out, 0, seen.sizes[1], seen.out));
    return mix(1, &seen, sizeof seen);
}

/* ---- The calls, each with what must come before it ---- */

static gpuvec_status run_attach(scene *s)
{
    return gpuvec_mpi_attach(s->ctx, MPI_COMM_WORLD);
}

static void attached(scene *s)
{
    attach(s->ctx);
}

static gpuvec_status run_formula(scene *s)
{
    return GPUVEC_EVAL(s->ctx,
                       "x += 1; out = x * global(max(x)); repeat (2) { x += global(min(x)) }", s->x,
                       s->out);
}

static gpuvec_status run_halo_new(scene *s)
{
    return gpuvec_mpi_halo_new(s->ctx, ITEMS, s->keys, &s->halo);
}

static void with_halo(scene *s)
{
    attached(s);
    CHECK_OK(s->ctx, run_halo_new(s));
}

static gpuvec_status run_fetch(scene *s)
{
    const gpuvec_status status = gpuvec_mpi_fetch_begin(s->halo, s->x, 1);

    return status == GPUVEC_OK ? gpuvec_mpi_fetch_end(s->halo, s->out) : status;
}

static gpuvec_status run_fold(scene *s)
{
    const gpuvec_status status = gpuvec_mpi_fold_begin(s->halo, s->x, 1);

    return status == GPUVEC_OK ? gpuvec_mpi_fold_end(s->halo, "sum", s->x) : status;
}

static gpuvec_status run_flush(scene *s)
{
    return gpusparse_mpi_flush(s->map);
}

static void with_items(scene *s)
{
    attached(s);
    CHECK_OK(s->ctx, gpusparse_insert(s->map, s->keys, &s->x, 1));
}

static void with_entries(scene *s)
{
    with_items(s);
    CHECK_OK(s->ctx, run_flush(s));
}

/* A lone narrow column is folded by the flush's plan, which asks for consent sooner. */
static void with_more_inserts(scene *s)
{
    with_entries(s);
    CHECK_OK(s->ctx, GPUVEC_EVAL(s->ctx, "keys = keys * 3 / 2", s->keys));
    CHECK_OK(s->ctx, gpusparse_insert(s->map, s->keys, &s->x, 1));
}

static void with_mixed_items(scene *s)
{
    with_more_inserts(s);
    CHECK_OK(s->ctx, gpusparse_map_set_reducer(s->map, "v", SUM_AND_ONE));
    CHECK_OK(s->ctx, gpusparse_remove_one(s->map, &(int64_t){7 * rank}));
}

static gpuvec_status run_get(scene *s)
{
    return gpusparse_mpi_get(s->map, s->keys, "v", s->out);
}

static gpuvec_status run_keyed_halo_new(scene *s)
{
    return gpusparse_mpi_halo_new(s->map, s->keys, &s->halo);
}

static gpuvec_status run_set_range(scene *s)
{
    return gpusparse_mpi_set_range(s->map, &(int64_t){5 * rank});
}

static gpuvec_status run_balance(scene *s)
{
    return gpusparse_mpi_balance(s->map, s->out);
}

static void with_weights(scene *s)
{
    gpuvec_vector *keys;

    with_more_inserts(s);
    CHECK_OK(s->ctx, gpusparse_keys(s->map, &keys));
    CHECK_OK(s->ctx, GPUVEC_EVAL(s->ctx, "out = keys", s->out, keys));
    gpuvec_vector_free(keys);
}

static gpuvec_status run_save(scene *s)
{
    return gpusparse_mpi_save(s->map, "starved");
}

static gpuvec_status run_open(scene *s)
{
    gpusparse_map *opened;
    const gpuvec_status status = gpusparse_mpi_open(s->ctx, "starved", &opened);

    CHECK((status == GPUVEC_OK) == (opened != NULL));
    if (opened)
        CHECK_OK(s->ctx, gpusparse_map_swap(s->map, opened));
    gpusparse_map_free(opened);
    return status;
}

/* Two ranks save, so that all must cut their shares from the parts. */
static void save_on_two(void)
{
    MPI_Comm two;

    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &two);
    if (rank < 2) {
        ledger book = {0};
        scene s = set_up(&book);

        CHECK_OK(s.ctx, gpuvec_mpi_attach(s.ctx, two));
        CHECK_OK(s.ctx, gpusparse_insert(s.map, s.keys, &s.x, 1));
        CHECK_OK(s.ctx, run_flush(&s));
        CHECK_OK(s.ctx, run_save(&s));
        tear_down(&s, &book);
        MPI_Comm_free(&two);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* ---- The sweep ---- */

/* With nth 0 nothing fails, and *outcome is set. Says whether the call failed. */
static bool starve(const attempt *call, int victim, size_t nth, uint64_t *outcome, size_t *requests)
{
    ledger book = {0};
    scene s = set_up(&book);

    if (call->prepare)
        call->prepare(&s);

    const uint64_t before = digest(&s);
    const size_t earlier = book.requests;

    if (rank == victim && nth)
        (nth % 2 ? ledger_fail_once : ledger_fail_from)(&book, nth);

    const gpuvec_status status = call->run(&s);

    *requests = book.requests - earlier;
    ledger_recover(&book);
    if (!CHECK(all_alike(status)))
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (status != GPUVEC_OK) {
        if (!CHECK_FAILS(s.ctx, status, GPUVEC_ERROR_MEMORY, "memory") ||
            !CHECK(digest(&s) == before))
            tap_note("%s, with allocation %zu of rank %d", call->name, nth, victim);
        CHECK_OK(s.ctx, call->run(&s));
    }
    if (!nth)
        *outcome = digest(&s);
    if (!CHECK(digest(&s) == *outcome))
        tap_note("%s, after allocation %zu of rank %d", call->name, nth, victim);
    tear_down(&s, &book);
    return status != GPUVEC_OK;
}

static void sweep(gpuvec_context *ctx, const attempt *call, int victim)
{
    /* Ranks that share a GPU take turns on it, and this allocator makes each free wait. */
    const size_t step = gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA || tap_quick() ? 17 : 1;
    uint64_t outcome = 0;
    size_t requests, unused, failures = 0;

    CHECK(!starve(call, victim, 0, &outcome, &requests));
    MPI_Bcast(&requests, sizeof requests, MPI_BYTE, victim, MPI_COMM_WORLD);
    /* From the last, since those come closest to the call's first write. */
    for (size_t back = 0; back < requests; back += back < 3 ? 1 : step)
        failures += starve(call, victim, requests - back, &outcome, &unused);
    CHECK(failures > 0);
    if (rank == 0)
        tap_note("%s: %zu allocations, %zu failures", call->name, requests, failures);
}

static void formulas_and_halos(gpuvec_context *ctx)
{
    static const attempt calls[] = {{"attach", NULL, run_attach},
                                    {"a formula", attached, run_formula},
                                    {"a new halo", attached, run_halo_new},
                                    {"a fetch", with_halo, run_fetch},
                                    {"a fold", with_halo, run_fold}};

    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        sweep(ctx, &calls[i], (int)i % ranks);
}

static void maps(gpuvec_context *ctx)
{
    static const attempt calls[] = {{"a first flush", with_items, run_flush},
                                    {"a flush of inserts", with_more_inserts, run_flush},
                                    {"a mixed flush", with_mixed_items, run_flush},
                                    {"a lookup", with_more_inserts, run_get},
                                    {"a halo by keys", with_entries, run_keyed_halo_new},
                                    {"new ranges", with_more_inserts, run_set_range},
                                    {"balancing", with_weights, run_balance}};

    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        sweep(ctx, &calls[i], (int)(i + 1) % ranks);
}

static void checkpoints(gpuvec_context *ctx)
{
    if (!can_save()) {
        tap_skip("no libzip");
        return;
    }
    sweep(ctx, &(attempt){"a save", with_entries, run_save}, 0);
    save_on_two();
    sweep(ctx, &(attempt){"an open", attached, run_open}, 1 % ranks);
}

static void a_compiled_formula(gpuvec_context *ctx)
{
    sweep(ctx, &(attempt){"a formula", attached, run_formula}, ranks - 1);
}

int main(void)
{
    static const tap_case cases[] = {
        {"formulas and halos", formulas_and_halos, TAP_BACKENDS},
        {"maps", maps, TAP_BACKENDS},
        {"checkpoints", checkpoints, TAP_BACKENDS},
        {"a formula on a GPU, also compiled", a_compiled_formula, TAP_GPU},
    };

    return RANKS_RUN(cases);
}
