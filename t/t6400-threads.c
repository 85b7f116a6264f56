/* SPDX-License-Identifier: MIT */
/* Separate contexts are independent, and the number of CPU threads changes no bit. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "judge.h"
#include "random/formulas.h"
#include "sparse/maps.h"

enum {
    THREADS = 8,
    LENGTH = 300007
};

typedef struct worker {
    pthread_t thread;
    int threads;
    uint64_t bits[5];
} worker;

/* Sorts, folds and merges in parallel, selects and scans, and gives a number that all that sets. */
static double flush_and_weigh(gpuvec_context *ctx, gpuvec_vector *x)
{
    const column_spec column = COLUMN("v", GPUVEC_F64, 1, "sum");
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, &column, 1);
    gpuvec_vector *keys, *odd, *v, *kept;
    double weight = 0;

    for (int round = 1; round <= 2; round++) {
        CHECK_OK(ctx, GPUVEC_LAZY(ctx, &keys, "iota(len(x)) * 7919 % (100003 * round)", x, round));
        INSERT(map, keys, x);
        FLUSH(map);
        gpuvec_vector_free(keys);
    }
    CHECK_INT(size_of(map), 200006);
    CHECK_OK(ctx, gpusparse_column(map, "v", &v));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &odd, "iota(len(v)) % 2", v));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F64, 0, &kept));
    CHECK_OK(ctx, gpuvec_select(v, odd, kept, NULL, NULL));
    CHECK_OK(ctx, gpuvec_scan(kept, "sum", GPUVEC_SCAN_INCLUSIVE, kept));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "weight = norm(kept)", kept, &weight));
    CHECK(weight > 0);
    gpuvec_vector_free(kept);
    gpuvec_vector_free(odd);
    gpuvec_vector_free(v);
    gpusparse_map_free(map);
    return weight;
}

static void compute(gpuvec_context *ctx, worker *self)
{
    const size_t n = LENGTH;
    gpuvec_vector *x;
    gpuvec_vector *counts;
    double r[5] = {0};

    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F64, n, &x));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I16, 7, &counts));
    for (int round = 0; round < 3; round++)
        CHECK_OK(ctx,
                 GPUVEC_EVAL(ctx,
                             "x += sin(iota(n)); x[1:] -= x[:n - 1] / 3; counts[iota(n) % 7] += 1;"
                             "a = sum(x); b = norm(colsum(matrix(x, 7, 8)));"
                             "c = sum(segsum(x, iota(4) * 100000)); d = sum(counts)",
                             x, counts, n, GPUVEC_AS("a", &r[0]), GPUVEC_AS("b", &r[1]),
                             GPUVEC_AS("c", &r[2]), GPUVEC_AS("d", &r[3])));
    CHECK_REAL(r[3], 3.0 * LENGTH - 7 * 2 * 65536);
    r[4] = flush_and_weigh(ctx, x);
    memcpy(self->bits, r, sizeof r);
    gpuvec_vector_free(x);
    gpuvec_vector_free(counts);
}

static void run_random_formulas(gpuvec_context *ctx, const worker *self)
{
    for (uint64_t i = 0; i < (tap_compiles() || tap_quick() ? 1 : 25); i++) {
        random_formula *made =
            random_formula_new(i * THREADS + (uint64_t)self->threads, RANDOM_TINY);
        const judgement found = judge_scenario(made->scene, ctx, ctx, 1 << 24);

        if (found.mismatch[0])
            tap_fail(__FILE__, __LINE__, "%s\n%s", found.mismatch, made->scene->text);
        random_formula_free(made);
    }
}

static void *work(void *argument)
{
    worker *self = argument;
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;
    char own_words[16];

    snprintf(own_words, sizeof own_words, "%d", -1000 - self->threads);
    CHECK_INT(gpuvec_options_set_threads(options, -1000 - self->threads), GPUVEC_ERROR_ARGUMENT);
    gpuvec_options_set_threads(options, self->threads);
    if (CHECK_OK(NULL, gpuvec_context_new(options, &ctx))) {
        compute(ctx, self);
        run_random_formulas(ctx, self);
    }
    CHECK(strstr(gpuvec_context_error(NULL), own_words));
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
    return NULL;
}

static void eight_contexts_at_once_agree(gpuvec_context *unused)
{
    worker workers[THREADS];

    (void)unused;
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.threads = i + 1};
        CHECK_INT(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        for (size_t k = 0; k < COUNT_OF(workers[0].bits); k++)
            CHECK_INT(workers[i].bits[k], workers[0].bits[k]);
    }
}

static void *add_one(void *vector)
{
    gpuvec_vector *x = vector;
    gpuvec_context *ctx = gpuvec_vector_context(x);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += 1", x));
    return NULL;
}

static void a_context_may_pass_from_thread_to_thread(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, LENGTH, NULL);
    double total = 0;

    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;

        if (CHECK_INT(pthread_create(&thread, NULL, add_one, x), 0))
            pthread_join(thread, NULL);
    }
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(x)", x, &total));
    CHECK_REAL(total, (double)THREADS * LENGTH);
}

int main(void)
{
    static const tap_case cases[] = {
        {"eight contexts at once, of 1 to 8 threads, give the same bits",
         eight_contexts_at_once_agree, TAP_EVERYWHERE},
        {"a context may pass from thread to thread", a_context_may_pass_from_thread_to_thread,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
