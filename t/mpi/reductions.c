/* SPDX-License-Identifier: MIT */
/* Attaching, and global() against one process that has all the ranks' elements. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum {
    WIDTH = 3,
    /* Besides its exchanges, a formula has an agreement to start and a meeting at its end. */
    FRAMING = 2
};

/* Rank 1 has none. */
static size_t rows_of(int owner)
{
    return (size_t[]){5, 0, 3000, 1}[owner % 4];
}

static size_t rows_before(int owner)
{
    size_t rows = 0;

    while (owner--)
        rows += rows_of(owner);
    return rows;
}

/* Small whole numbers, so that the order of a sum cannot matter. */
static gpuvec_vector *elements(gpuvec_context *ctx, gpuvec_type type, size_t first, size_t rows)
{
    gpuvec_context *cpu = tap_cpu_context(1);
    gpuvec_vector *x = tap_vector(cpu, type, rows * WIDTH, NULL);
    void *host = tap_allocate(rows * WIDTH, gpuvec_type_size(type));

    first *= WIDTH;
    CHECK_OK(cpu,
             GPUVEC_EVAL(cpu, "x = i64(random_bits(7, first + iota(len(x))) % 41) - 9", x, first));
    if (type == GPUVEC_C128)
        CHECK_OK(cpu, GPUVEC_EVAL(cpu, "x = complex(real(x), 3 - 2 * real(x))", x));
    CHECK_OK(cpu, gpuvec_vector_read(x, 0, rows * WIDTH, host));
    x = tap_vector(ctx, type, rows * WIDTH, host);
    free(host);
    gpuvec_context_free(cpu);
    return x;
}

static void compare(gpuvec_context *ctx, gpuvec_type type, const char *const *reductions)
{
    gpuvec_context *alone = tap_cpu_context(1);
    gpuvec_vector *whole = elements(alone, type, 0, rows_before(ranks));
    gpuvec_vector *own = elements(ctx, type, rows_before(rank), rows_of(rank));

    for (; *reductions; reductions++) {
        gpuvec_vector *got = tap_vector(ctx, GPUVEC_C128, WIDTH, NULL);
        gpuvec_vector *want = tap_vector(alone, GPUVEC_C128, WIDTH, NULL);
        double a[2 * WIDTH] = {0}, b[2 * WIDTH] = {0};
        char text[200];

        snprintf(text, sizeof text, "let A = matrix(x, 3); out = global(%s) + 0 * sum(A[:0])",
                 *reductions);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, GPUVEC_AS("x", own), GPUVEC_AS("out", got)));
        CHECK_OK(alone, GPUVEC_EVAL(alone, text, GPUVEC_AS("x", whole), GPUVEC_AS("out", want)));
        CHECK_OK(ctx, gpuvec_vector_read(got, 0, WIDTH, a));
        CHECK_OK(alone, gpuvec_vector_read(want, 0, WIDTH, b));
        for (size_t i = 0; i < 2 * WIDTH; i++) {
            uint64_t bits;

            memcpy(&bits, &a[i], sizeof bits);
            if (!CHECK(all_alike(bits)) || !CHECK_NEAR(a[i], b[i], ranks > 1 ? 1e-13 : 0))
                tap_note("%s of %s", *reductions, gpuvec_type_name(type));
        }
    }
    gpuvec_context_free(alone);
}

static void every_reduction_agrees(gpuvec_context *ctx)
{
    static const char *const real[] = {"sum(x)",
                                       "prod(x == 0 ? -1 : 1)",
                                       "min(x)",
                                       "max(x)",
                                       "dot(x, x + 1)",
                                       "sqnorm(x)",
                                       "norm(x)",
                                       "infnorm(x)",
                                       "min_positive(x)",
                                       "any(x == 31)",
                                       "any(x == 99)",
                                       "all(x != 99)",
                                       "all(x != 31)",
                                       "count(x)",
                                       "mean(x)",
                                       "variance(x)",
                                       "colsum(A)",
                                       "colmin(A)",
                                       "colmax(A)",
                                       "rowsum(transpose(A))",
                                       "norm(A, axis=0)",
                                       "mean(A, axis=0)",
                                       "variance(A, axis=0)",
                                       "variance(transpose(A), axis=1)",
                                       "all(A != 31, axis=0)",
                                       "infnorm(A, axis=0)",
                                       "segsum(flat(transpose(A)), iota(4) * len(A, axis=0))",
                                       "segmax(flat(transpose(A)), iota(4) * len(A, axis=0))",
                                       NULL};
    static const char *const complex_ones[] = {"sum(x)",    "dot(x, x)", "vdot(x, x + 1)",
                                               "norm(x)",   "mean(x)",   "variance(x)",
                                               "colsum(A)", NULL};
    static const char *const few[] = {"norm(x)", "variance(A, axis=0)", "max(x)", NULL};
    static const gpuvec_type types[] = {GPUVEC_F64, GPUVEC_F32, GPUVEC_F16, GPUVEC_I8, GPUVEC_U32};

    attach(ctx);
    if (tap_compiles()) {
        compare(ctx, GPUVEC_F64, few);
        return;
    }
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++)
        compare(ctx, types[i], real);
    compare(ctx, GPUVEC_C128, complex_ones);
}

static void combines_in_rank_order(gpuvec_context *ctx)
{
    static const double terms[] = {1e16, 1, -1e16, 1}, sums[] = {1e16, 1e16, 0, 1};
    gpuvec_vector *x = F64(terms[rank % 4]), *big = F64(1e9 + 2 * rank, 1e9 + 2 * rank + 1);
    gpuvec_vector *wide = VECTOR_OF(ctx, GPUVEC_U64, uint64_t, is_last_rank() ? UINT64_MAX : 5);
    double total = -1, spread = 0, least = 0, length = 0;
    uint64_t top = 0;

    /* A plan from before the communicator must not be used after it. */
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(sum(x))", x, &total));
    CHECK_REAL(total, terms[rank % 4]);
    attach(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(sum(x))", x, &total));
    CHECK_REAL(total, sums[(ranks - 1) % 4]);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "spread = global(variance(big)); top = global(max(wide));"
                              "least = global(min(wide > 5 ? nan : big));"
                              "length = global(norm(0 * big + 1e200))",
                              big, wide, &spread, &top, &least, &length));
    CHECK_NEAR(spread, (4.0 * ranks * ranks - 1) / 12, 1e-15);
    CHECK(top == UINT64_MAX);
    CHECK(isnan(least));
    CHECK_NEAR(length, 1e200 * sqrt(2.0 * ranks), 1e-15);
}

static void a_pass_shares_a_collective(gpuvec_context *ctx)
{
    static const char text[] = "a = global(sum(x)); x *= 2; b = global(norm(x));"
                               "x /= global(max(x)); c = global(mean(x))";
    gpuvec_vector *x = F64(3, 4);
    const char *report;
    double a = 0, b = 0, c = 0;
    uint64_t before = 0;

    attach(ctx);
    /* The first call also agrees on the memory for the exchanges. */
    for (int call = 0; call < 2; call++) {
        before = traffic(ctx, GPUVEC_MPI_COLLECTIVES);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x, &a, &b, &c));
    }
    CHECK_INT(traffic(ctx, GPUVEC_MPI_COLLECTIVES) - before, 2 + FRAMING);
    CHECK_REAL(a, 1.75 * ranks);
    CHECK_NEAR(b, 2.5 * sqrt(ranks), 1e-15);
    CHECK_REAL(c, 0.875);
    before = traffic(ctx, GPUVEC_MPI_COLLECTIVES);
    if (CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, text, x, &a, &b, &c)))
        CHECK(strstr(report, "pass 2: an exchange of 5 numbers between ranks"));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "a = sum(global) /* global(x) */", GPUVEC_AS("global", x), &a));
    CHECK_INT(traffic(ctx, GPUVEC_MPI_COLLECTIVES), before);
}

/* With no x to update, rank 0 has all its parts ready at once, and the others do not. */
static void plans_may_differ(gpuvec_context *ctx)
{
    gpuvec_vector *x = rank ? F64(1, 1) : EMPTY(GPUVEC_F64), *y = F64(1);
    const double n = 2.0 * (ranks - 1);
    double b = -1, c = -1;

    attach(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "x += global(sum(y)); b = global(sum(x));"
                              "x += b; if (len(x) > 0) y = global(count(x)); c = global(sum(x))",
                              x, y, &b, &c));
    CHECK_REAL(b, n * (1 + ranks));
    CHECK_REAL(c, n * (1 + ranks + b));
    CHECK_VALUES(y, double, rank ? n : 1);
}

static void many_parts_and_long_ones(gpuvec_context *ctx)
{
    enum {
        PARTS = 150,
        LONG = 50000
    };
    gpuvec_vector *x = ramp(ctx, GPUVEC_I64, LONG, rank, 1);
    char text[PARTS * 32] = "total = 0";
    int64_t total = 0, first = 0, last = 0;

    attach(ctx);
    for (int i = 0; i < PARTS; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), " + global(max(x[%d:%d]))", i,
                 i + 1);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x, &total));
    CHECK_INT(total, PARTS * (PARTS - 1) / 2 + PARTS * (ranks - 1));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = global(colsum(x[newaxis])); first = x[0]; last = x[-1]", x,
                              &first, &last));
    CHECK_INT(first, ranks * (ranks - 1) / 2);
    CHECK_INT(last, first + (int64_t)ranks * (LONG - 1));
}

static void loops_exchange_in_each_round(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F64, rows_of(rank), NULL);
    const double n = (double)rows_before(ranks);
    int64_t rounds = 0;
    double total = 0;
    uint64_t before = 0;

    attach(ctx);
    for (int call = 0; call < 2; call++) {
        rounds = 0;
        before = traffic(ctx, GPUVEC_MPI_COLLECTIVES);
        CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                                  "x = 1024; repeat (100) while (global(max(x)) > 1) {"
                                  "    x /= 2; rounds += 1 }",
                                  x, &rounds));
    }
    CHECK_INT(rounds, 10);
    CHECK_INT(traffic(ctx, GPUVEC_MPI_COLLECTIVES) - before, 11 + FRAMING);
    /* The innermost loop is each rank's own, and may run any number of rounds. */
    CHECK_OK(ctx,
             GPUVEC_EVAL(
                 ctx,
                 "repeat (3) { var k = 0;"
                 "    repeat (9) while (k < 2) {"
                 "        x += global(sum(x)) / n; k += 1;"
                 "        var spin = 0; repeat (9) while (spin < rank + 0 * sum(x)) { spin += 1 }"
                 "    }"
                 "    total += global(sum(x)) }",
                 x, n, rank, &total));
    CHECK_REAL(total, n * (4 + 16 + 64));
}

static void one_ranks_mistake_is_everyones(gpuvec_context *ctx)
{
    static const char text[] = "fresh = x; x += y; total = global(sum(x[at]))";
    gpuvec_vector *x = F64(1, 2), *y = F64(1, 1), *at = I64(1), *fresh = EMPTY(GPUVEC_F64);
    gpuvec_vector *odd = is_last_rank() ? F64(1, 1, 1) : y, *wild = is_last_rank() ? I64(9) : at;
    double total = -1;

    attach(ctx);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, fresh, x, GPUVEC_AS("y", odd), at, &total),
                GPUVEC_ERROR_LENGTH, "unequal lengths");
    CHECK(blames_last_rank(ctx));
    CHECK_FAILS(
        ctx, GPUVEC_EVAL(ctx, text, fresh, x, GPUVEC_AS(is_last_rank() ? "z" : "y", y), at, &total),
        GPUVEC_ERROR_FORMULA, "unknown name 'y'");
    CHECK_VALUES(x, double, 1, 2);
    CHECK_INT(gpuvec_vector_length(fresh), 0);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, fresh, x, y, GPUVEC_AS("at", wild), &total),
                GPUVEC_ERROR_INDEX, "index 9 is out of range");
    CHECK(blames_last_rank(ctx));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "y[wild] = global(sum(x))", x, y, wild), GPUVEC_ERROR_INDEX,
                "index 9 is out of range");
    CHECK_REAL(total, -1);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(sum(at))", at, &total));
    CHECK_REAL(total, ranks);
}

static void ranks_that_disagree_are_told(gpuvec_context *ctx)
{
    gpuvec_vector *x = F64(1, 2), *mixed = is_last_rank() ? I64(1, 2) : x;
    const int n = 1 + is_last_rank();
    double total = 0;

    if (ranks == 1) {
        tap_skip("one rank");
        return;
    }
    attach(ctx);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, rank ? "x = global(sum(x))" : "x = global(max(x))", x),
                GPUVEC_ERROR_ARGUMENT, "differ in the formula's text");
    CHECK_FAILS(ctx,
                rank ? GPUVEC_EVAL(ctx, "x = global(sum(x))", x)
                     : gpuvec_mpi_set_message_limit(ctx, 8),
                GPUVEC_ERROR_ARGUMENT, "different calls");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "repeat (n) { total += global(sum(x)) }", n, x, &total),
                GPUVEC_ERROR_FORMULA, "different numbers of rounds");
    CHECK_FAILS(ctx,
                GPUVEC_EVAL(ctx,
                            "var k = 0; repeat (9) while (k < n) { k += global(all(x)) }"
                            "total = global(sum(x))",
                            n, x, &total),
                GPUVEC_ERROR_FORMULA, "different numbers of rounds");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "total = global(sum(mixed))", mixed, &total),
                GPUVEC_ERROR_FORMULA, "other types");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "total = sum(global(colsum(matrix(x, n))))", x, n, &total),
                GPUVEC_ERROR_LENGTH, "1 results on rank 0, and 2 on");
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(sum(x))", x, &total));
    CHECK_REAL(total, 3 * ranks);
}

static void attaches_once_to_any_communicator(gpuvec_context *ctx)
{
    gpuvec_vector *x = F64(1);
    MPI_Comm half;
    double total = 0;

    CHECK_FAILS(ctx, gpuvec_mpi_set_message_limit(ctx, 8), GPUVEC_ERROR_ARGUMENT,
                "gpuvec_mpi_attach");
    CHECK_FAILS(ctx, gpuvec_mpi_attach(ctx, MPI_COMM_NULL), GPUVEC_ERROR_ARGUMENT, "MPI_COMM_NULL");

    gpuvec_context *given = is_last_rank() ? NULL : ctx;

    CHECK_FAILS(given, gpuvec_mpi_attach(given, MPI_COMM_WORLD), GPUVEC_ERROR_ARGUMENT,
                "ctx is NULL");
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    CHECK_OK(ctx, gpuvec_mpi_attach(ctx, half));
    MPI_Comm_free(&half);
    CHECK_FAILS(ctx, gpuvec_mpi_attach(ctx, MPI_COMM_WORLD), GPUVEC_ERROR_ARGUMENT, "already");
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(sum(x))", x, &total));
    CHECK_INT(total, (ranks + 1 - rank % 2) / 2);
    CHECK_FAILS(ctx, gpuvec_mpi_set_message_limit(ctx, 0), GPUVEC_ERROR_ARGUMENT, "outside 1 to");
}

static int count_devices(void)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;
    int count = 0;

    /* No more than there are ranks, which is all that the test can tell apart. */
    for (; count < ranks; count++) {
        gpuvec_options_set_device(options, count);
        if (gpuvec_context_new(options, &ctx) != GPUVEC_OK)
            break;

        const int device = gpuvec_context_device(ctx);

        gpuvec_context_free(ctx);
        if (device != count)
            break;
    }
    gpuvec_options_free(options);
    return count;
}

static void picks_a_device_by_local_rank(gpuvec_context *given)
{
    const int devices = gpuvec_context_backend(given) == GPUVEC_BACKEND_CUDA ? count_devices() : 0;
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;

    CHECK_FAILS(NULL, gpuvec_mpi_choose_device(is_last_rank() ? NULL : options, MPI_COMM_WORLD),
                GPUVEC_ERROR_ARGUMENT, "options is NULL");
    CHECK_OK(NULL, gpuvec_mpi_choose_device(options, MPI_COMM_WORLD));
    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    CHECK_INT(gpuvec_context_device(ctx), devices ? rank % devices : -1);
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
}

int main(void)
{
    static const tap_case cases[] = {
        {"every reduction agrees with one process", every_reduction_agrees, TAP_EVERYWHERE},
        {"results combine in rank order, with no cancellation or overflow", combines_in_rank_order,
         TAP_BACKENDS},
        {"the reductions of a pass share a collective", a_pass_shares_a_collective, TAP_EVERYWHERE},
        {"the ranks' plans may differ", plans_may_differ, TAP_BACKENDS},
        {"many reductions, and long ones", many_parts_and_long_ones, TAP_BACKENDS},
        {"loops exchange in each round, and no more", loops_exchange_in_each_round, TAP_EVERYWHERE},
        {"one rank's mistake is an error on all", one_ranks_mistake_is_everyones, TAP_BACKENDS},
        {"ranks that disagree get an error, and no hang", ranks_that_disagree_are_told,
         TAP_BACKENDS},
        {"a context attaches once, to any communicator", attaches_once_to_any_communicator,
         TAP_BACKENDS},
        {"a rank's place on its machine picks its GPU", picks_a_device_by_local_rank, TAP_BACKENDS},
    };

    return RANKS_RUN(cases);
}
