/* SPDX-License-Identifier: MIT */
/* The dense workloads on all of the CPU's cores. */
#include "dense.h"

#include <math.h>

enum {
    LENGTH = 1 << 26,
    RUNS = 15
};

typedef enum role {
    X,
    P,
    Q,
    U,
    OURS,
    THEIRS,
    ROLES
} role;

/* Both sides work on the library's memory, so that neither has better pages. */
typedef struct arena {
    gpuvec_context *ctx;
    gpuvec_vector *vectors[ROLES];
    float *data[ROLES];
    float our_sum;
    float their_sum;
} arena;

typedef struct workload {
    const char *name;
    bench_step_fn *ours;
    bench_step_fn *theirs;
    bool (*agree)(const arena *);
} workload;

#define NAMED(name, role) GPUVEC_AS(name, on->vectors[role])

static void our_triad(void *user)
{
    const arena *on = user;
    const float a = 1.5F;

    BENCH_OK(on->ctx,
             GPUVEC_EVAL(on->ctx, DENSE_TRIAD, NAMED("z", OURS), a, NAMED("x", X), NAMED("y", P)));
}

static void their_triad(void *user)
{
    const arena *on = user;

    dense_loop_triad(LENGTH, on->data[THEIRS], 1.5F, on->data[X], on->data[P]);
}

static void our_heavy(void *user)
{
    const arena *on = user;

    BENCH_OK(on->ctx, GPUVEC_EVAL(on->ctx, DENSE_HEAVY, NAMED("z", OURS), NAMED("x", X),
                                  NAMED("p", P), NAMED("q", Q), NAMED("u", U)));
}

static void their_heavy(void *user)
{
    const arena *on = user;

    dense_loop_heavy(LENGTH, on->data[THEIRS], on->data[X], on->data[P], on->data[Q], on->data[U]);
}

static void our_dot(void *user)
{
    arena *on = user;

    BENCH_OK(on->ctx, GPUVEC_EVAL(on->ctx, "our_sum = dot(x, y)", &on->our_sum, NAMED("x", X),
                                  NAMED("y", P)));
}

static void their_dot(void *user)
{
    arena *on = user;

    on->their_sum = dense_loop_dot(LENGTH, on->data[X], on->data[P]);
}

static bool near(float ours, float theirs)
{
    return theirs > 0 && fabsf(ours - theirs) <= 1e-5F * theirs;
}

static bool outputs_agree(const arena *on)
{
    for (size_t i = 0; i < LENGTH; i++)
        if (!near(on->data[OURS][i], on->data[THEIRS][i]))
            return false;
    return true;
}

static bool sums_agree(const arena *on)
{
    return near(on->our_sum, on->their_sum);
}

static void open_arena(arena *on)
{
    on->ctx = bench_context(GPUVEC_BACKEND_CPU);
    for (unsigned r = 0; r < ROLES; r++) {
        void *data;

        BENCH_OK(on->ctx, gpuvec_vector_new(on->ctx, GPUVEC_F32, LENGTH, &on->vectors[r]));
        BENCH_OK(on->ctx, gpuvec_vector_data(on->vectors[r], &data));
        on->data[r] = data;
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < LENGTH; i++)
            on->data[r][i] = dense_input(i, r);
    }
}

void dense_run_cpu(void)
{
    static const workload workloads[] = {
        {"cpu-triad", our_triad, their_triad, outputs_agree},
        {"cpu-heavy", our_heavy, their_heavy, outputs_agree},
        {"cpu-dot", our_dot, their_dot, sums_agree},
    };
    arena on = {0};

    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++) {
        const workload *work = &workloads[i];

        if (!bench_wanted(work->name))
            continue;
        if (!on.ctx)
            open_arena(&on);

        const double ours = bench_warm_median(on.ctx, RUNS, NULL, work->ours, &on);
        const double theirs = bench_median(RUNS, NULL, work->theirs, &on);

        if (bench_verify(work->name, work->agree(&on)))
            bench_report(work->name, ours, "OpenMP loop", theirs, 0.8);
    }
    for (size_t r = 0; r < ROLES; r++)
        gpuvec_vector_free(on.vectors[r]);
    gpuvec_context_free(on.ctx);
}
