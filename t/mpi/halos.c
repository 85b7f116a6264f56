/* SPDX-License-Identifier: MIT */
/* Halos, against loops on the host. Every rank can work out what each of the others wants. */
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum {
    MOST_WANTED = 700
};

/* Rank 1 owns none, and rank 2 wants none. */
static size_t owned_by(int owner)
{
    return (size_t[]){300, 0, 7, 1000}[owner % 4];
}

static size_t first_of(int owner)
{
    size_t first = 0;

    while (owner--)
        first += owned_by(owner);
    return first;
}

static size_t wanted_by(int asker, int64_t *rows)
{
    const size_t total = first_of(ranks);
    const size_t count = total ? (size_t[]){MOST_WANTED, 40, 0, 333}[asker % 4] : 0;
    uint64_t state = test_seed() * 100 + (uint64_t)asker;

    for (size_t i = 0; i < count; i++)
        rows[i] = (int64_t)(tap_random(&state) % total);
    return count;
}

static bool is_own(int64_t number)
{
    return (size_t)number >= first_of(rank) && (size_t)number < first_of(rank + 1);
}

static gpuvec_mpi_halo *random_halo(gpuvec_context *ctx, int64_t *rows, size_t *count)
{
    gpuvec_mpi_halo *halo;

    *count = wanted_by(rank, rows);
    CHECK_OK(ctx, gpuvec_mpi_halo_new(ctx, owned_by(rank),
                                      tap_vector(ctx, GPUVEC_I64, *count, rows), &halo));
    return halo;
}

/* Bytes that tell the rows apart, and make no NaN. */
static void fill_row(unsigned char *host, size_t bytes, size_t number)
{
    for (size_t i = 0; i < bytes; i++)
        host[i] = (unsigned char)((number * 31 + number / 61 + i * 7) % 61);
}

static void check_traffic(gpuvec_context *ctx, size_t row_bytes, size_t limit, uint64_t counted)
{
    size_t bytes = 0, messages = 0;

    for (int asker = 0; asker < ranks; asker++) {
        int64_t rows[MOST_WANTED];
        size_t served = 0;

        for (size_t i = wanted_by(asker, rows); asker != rank && i--;)
            served += is_own(rows[i]) ? row_bytes : 0;
        bytes += served;
        messages += (served + limit - 1) / limit;
    }
    CHECK_INT(sent_bytes, bytes);
    CHECK_INT(sent_messages, messages);
    CHECK_INT(traffic(ctx, GPUVEC_MPI_MESSAGE_BYTES) - counted, bytes);
    CHECK(longest_message <= limit);
}

static void fetches_its_rows_and_no_more(gpuvec_context *ctx)
{
    static const struct {
        gpuvec_type type;
        size_t width, limit;
    } trials[] = {{GPUVEC_F64, 1, 1 << 20},
                  {GPUVEC_U8, 3, 1 << 20},
                  {GPUVEC_C64, 2, 100},
                  {GPUVEC_F16, 1, 7},
                  {GPUVEC_I32, 40, 4096}};
    int64_t rows[MOST_WANTED];
    size_t count;

    attach(ctx);

    gpuvec_mpi_halo *halo = random_halo(ctx, rows, &count);

    for (size_t t = 0; t < (tap_compiles() ? 2 : sizeof trials / sizeof trials[0]); t++) {
        const size_t width = trials[t].width, bytes = width * gpuvec_type_size(trials[t].type);
        unsigned char *own = tap_allocate(owned_by(rank), bytes),
                      *want = tap_allocate(count, bytes);
        gpuvec_vector *ghosts = EMPTY(trials[t].type);
        const uint64_t counted = traffic(ctx, GPUVEC_MPI_MESSAGE_BYTES);

        for (size_t i = 0; i < owned_by(rank); i++)
            fill_row(own + i * bytes, bytes, first_of(rank) + i);
        for (size_t i = 0; i < count; i++)
            fill_row(want + i * bytes, bytes, (size_t)rows[i]);

        gpuvec_vector *owned = tap_vector(ctx, trials[t].type, owned_by(rank) * width, own);

        CHECK_OK(ctx, gpuvec_mpi_set_message_limit(ctx, trials[t].limit));
        sent_messages = sent_bytes = longest_message = 0;
        CHECK_OK(ctx, gpuvec_mpi_fetch_begin(halo, owned, width));
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "owned = 0", owned));
        CHECK_OK(ctx, gpuvec_mpi_fetch_end(halo, ghosts));
        CHECK_VECTOR(ghosts, want, count * width);
        check_traffic(ctx, bytes, trials[t].limit, counted);
        free(own);
        free(want);
    }
    gpuvec_mpi_halo_free(halo);
}

static int64_t contribution(int asker, size_t element)
{
    return element % 5 ? 1000 * (int64_t)asker + (int64_t)element : 0;
}

static void folds_in_rank_order(gpuvec_context *ctx)
{
    static const char *const operators[] = {"sum", LAST_NONZERO, "min", "first", "last"};
    int64_t rows[MOST_WANTED];
    size_t count;

    attach(ctx);

    gpuvec_mpi_halo *halo = random_halo(ctx, rows, &count);

    for (size_t t = 0; t < (tap_compiles() ? 2 : sizeof operators / sizeof operators[0]); t++) {
        const size_t width = 1 + t % 3, length = owned_by(rank) * width;
        int64_t *want = tap_allocate(length, sizeof *want), given[3 * MOST_WANTED];
        gpuvec_vector *owned = ramp(ctx, GPUVEC_I64, length, 500, 1);

        for (size_t i = 0; i < length; i++)
            want[i] = 500 + (int64_t)i;
        for (int asker = 0; asker < ranks; asker++) {
            const size_t asked = wanted_by(asker, rows);

            for (size_t i = 0; i < asked * width; i++) {
                if (!is_own(rows[i / width]))
                    continue;

                int64_t *total =
                    &want[((size_t)rows[i / width] - first_of(rank)) * width + i % width];

                *total = (int64_t)cell_fold(GPUVEC_I64, operators[t], (cell)*total,
                                            (cell)contribution(asker, i));
            }
        }
        for (size_t i = 0; i < count * width; i++)
            given[i] = contribution(rank, i);
        CHECK_OK(ctx, gpuvec_mpi_fold_begin(halo, tap_vector(ctx, GPUVEC_I64, count * width, given),
                                            width));
        CHECK_OK(ctx, gpuvec_mpi_fold_end(halo, operators[t], owned));
        CHECK_VECTOR(owned, want, length);
        free(want);
    }
    gpuvec_mpi_halo_free(halo);
}

/* Each rank owns two rows, and wants the next rank's. */
static gpuvec_mpi_halo *ring(gpuvec_context *ctx)
{
    const int32_t next = 2 * ((rank + 1) % ranks);
    gpuvec_mpi_halo *halo;

    CHECK_OK(ctx, gpuvec_mpi_halo_new(ctx, 2, I32(next + 1, next), &halo));
    return halo;
}

static void other_calls_go_on_meanwhile(gpuvec_context *ctx)
{
    const double next = (rank + 1) % ranks;
    gpuvec_vector *x = F64(rank, -1, rank + 0.5, -1), *even, *twice, *a = F64(0, 0),
                  *b = F64(0, 0, 0);
    gpuvec_vector *ends;
    double total = 0;

    attach(ctx);
    CHECK_OK(ctx, gpuvec_vector_view(x, 0, 2, 2, &even));
    CHECK_OK(ctx, gpuvec_vector_view(b, 0, 2, 2, &ends));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &twice, "2 * even", even));

    gpuvec_mpi_halo *first = ring(ctx), *second = ring(ctx);

    CHECK_OK(ctx, gpuvec_mpi_fetch_begin(first, tap_keep(even), 1));
    CHECK_OK(ctx, gpuvec_mpi_fetch_begin(second, tap_keep(twice), 1));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = global(count(x < 0))", x, &total));

    gpuvec_mpi_halo *third = ring(ctx);

    CHECK_OK(ctx, gpuvec_mpi_fetch_end(second, tap_keep(ends)));
    CHECK_OK(ctx, gpuvec_mpi_fetch_end(first, a));
    CHECK_REAL(total, 2 * ranks);
    CHECK_VALUES(a, double, next + 0.5, next);
    CHECK_VALUES(b, double, 2 * next + 1, 0, 2 * next);
    CHECK_OK(ctx, gpuvec_mpi_fold_begin(third, a, 1));
    gpuvec_mpi_halo_free(third);
    gpuvec_mpi_halo_free(second);
    gpuvec_mpi_halo_free(first);
}

static void goes_by_keys(gpuvec_context *ctx)
{
    const int64_t next = 100 * ((rank + 1) % ranks);
    gpuvec_vector *ghosts = EMPTY(GPUVEC_I32);
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_mpi_halo *halo;

    attach(ctx);
    INSERT(map, I64(100 * rank - 7, 100 * rank), I32(rank, 10 + rank));
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_FAILS(ctx, gpusparse_mpi_halo_new(map, I64(is_last_rank() ? -8 : 0), &halo),
                GPUVEC_ERROR_INDEX, "the key -8 is wanted, but not stored");
    CHECK(!halo);
    CHECK_OK(ctx, gpusparse_mpi_halo_new(map, I64(next, next - 7, 0), &halo));
    CHECK_OK(ctx, gpuvec_mpi_fetch_begin(halo, column_of(map, "v"), 1));
    CHECK_OK(ctx, gpuvec_mpi_fetch_end(halo, ghosts));
    CHECK_VALUES(ghosts, int32_t, 10 + (rank + 1) % ranks, (rank + 1) % ranks, 10);
    CHECK_OK(ctx, gpuvec_mpi_fold_begin(halo, I32(0, 0, 1), 1));
    CHECK_OK(ctx, gpuvec_mpi_fold_end(halo, "sum", column_of(map, "v")));
    CHECK_OK(ctx, gpusparse_mpi_get(map, I64(0, -7, 1), "v", ghosts));
    CHECK_VALUES(ghosts, int32_t, 10 + ranks, 0, 0);
    REMOVE(map, I64(0));
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_FAILS(ctx, gpuvec_mpi_fold_begin(halo, ghosts, 1), GPUVEC_ERROR_OUTDATED,
                "its map has changed");
    gpuvec_mpi_halo_free(halo);
    gpusparse_map_free(map);
}

static void mistakes_reach_every_rank(gpuvec_context *ctx)
{
    const bool errs = is_last_rank();
    gpuvec_vector *x = F64(1, 2), *ghosts = F64(0, 0), *three = F64(0, 0, 0),
                  *fresh = EMPTY(GPUVEC_F64);
    gpuvec_mpi_halo *halo;

    attach(ctx);
    CHECK_FAILS(ctx, gpuvec_mpi_halo_new(ctx, 1, I32(0, errs ? -3 : 0), &halo), GPUVEC_ERROR_INDEX,
                "wanted[1] is -3");
    CHECK(blames_last_rank(ctx) && !halo);
    CHECK_FAILS(ctx, gpuvec_mpi_halo_new(ctx, 1, I64(errs ? ranks : 0), &halo), GPUVEC_ERROR_INDEX,
                "and the ranks own");
    CHECK_FAILS(ctx, gpuvec_mpi_halo_new(ctx, 1, errs ? x : I64(0), &halo), GPUVEC_ERROR_ARGUMENT,
                "must be of integers");
    CHECK_FAILS(ctx, gpuvec_mpi_halo_new(ctx, 1, I64(0), errs ? NULL : &halo),
                GPUVEC_ERROR_ARGUMENT, "halo is NULL");
    CHECK_FAILS(NULL, gpuvec_mpi_fetch_end(NULL, x), GPUVEC_ERROR_ARGUMENT, "halo is NULL");
    halo = ring(ctx);
    CHECK_FAILS(ctx, gpuvec_mpi_fetch_end(halo, ghosts), GPUVEC_ERROR_ARGUMENT,
                "no fetch has begun");
    CHECK_FAILS(ctx, gpuvec_mpi_fetch_begin(halo, errs ? three : x, 1), GPUVEC_ERROR_LENGTH,
                "owned has length 3, but needs 2 rows of 1");
    CHECK_FAILS(ctx, gpuvec_mpi_fetch_begin(halo, x, !errs), GPUVEC_ERROR_ARGUMENT, "width is 0");
    if (ranks > 1)
        CHECK_FAILS(ctx, gpuvec_mpi_fetch_begin(halo, errs ? F32(1, 2) : x, 1),
                    GPUVEC_ERROR_ARGUMENT, "differ in the halo, the type");

    CHECK_OK(ctx, gpuvec_mpi_fetch_begin(halo, x, 1));
    CHECK_FAILS(ctx, gpuvec_mpi_fetch_begin(halo, x, 1), GPUVEC_ERROR_ARGUMENT, "has not ended");
    CHECK_FAILS(ctx,
                errs ? gpuvec_mpi_fold_end(halo, "sum", x) : gpuvec_mpi_fetch_end(halo, ghosts),
                GPUVEC_ERROR_ARGUMENT, "no fold has begun");
    CHECK_FAILS(ctx, gpuvec_mpi_fetch_end(halo, errs ? three : fresh), GPUVEC_ERROR_LENGTH,
                "ghosts has length 3");
    CHECK_INT(gpuvec_vector_length(fresh), 0);
    CHECK_VALUES(ghosts, double, 0, 0);
    CHECK_OK(ctx, gpuvec_mpi_fetch_end(halo, ghosts));
    CHECK_VALUES(ghosts, double, 2, 1);

    CHECK_OK(ctx, gpuvec_mpi_fold_begin(halo, ghosts, 1));
    CHECK_FAILS(ctx, gpuvec_mpi_fold_end(halo, errs ? "a +" : "sum", x), GPUVEC_ERROR_FORMULA,
                "rank ");
    CHECK_VALUES(x, double, 1, 2);
    CHECK_OK(ctx, gpuvec_mpi_fold_end(halo, "sum", x));
    CHECK_VALUES(x, double, 2, 4);
    gpuvec_mpi_halo_free(halo);
}

/* Rank 1 fetches two rows from rank 0, of more than 2^31 bytes together. */
static void passes_two_gibibytes(gpuvec_context *ctx)
{
    const size_t width = (1 << 27) + 1000;
    gpuvec_mpi_halo *halo;
    bool is_right = false;

    if (!tap_long() || ranks != 2) {
        tap_skip("GPUVEC_TEST_LONG=1, on two ranks");
        return;
    }

    gpuvec_vector *owned = tap_vector(ctx, GPUVEC_I64, rank ? 0 : 2 * width, NULL);
    gpuvec_vector *ghosts = EMPTY(GPUVEC_I64);

    attach(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "owned = iota(len(owned))", owned));
    CHECK_OK(ctx, gpuvec_mpi_set_message_limit(ctx, 1 << 30));
    CHECK_OK(ctx,
             gpuvec_mpi_halo_new(ctx, rank ? 0 : 2, rank ? I64(1, 0) : EMPTY(GPUVEC_I64), &halo));
    sent_bytes = 0;
    CHECK_OK(ctx, gpuvec_mpi_fetch_begin(halo, owned, width));
    CHECK_OK(ctx, gpuvec_mpi_fetch_end(halo, ghosts));
    CHECK_INT(sent_bytes, rank ? 0 : 16 * width);
    CHECK_INT(gpuvec_vector_length(ghosts), rank ? 2 * width : 0);
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "is_right = all(ghosts == (iota(len(ghosts)) + width) % (2 * width))",
                         ghosts, width, &is_right));
    CHECK(is_right);
    gpuvec_mpi_halo_free(halo);
}

int main(void)
{
    static const tap_case cases[] = {
        {"a fetch sends the wanted rows, and no more", fetches_its_rows_and_no_more,
         TAP_EVERYWHERE},
        {"a fold goes in rank order", folds_in_rank_order, TAP_EVERYWHERE},
        {"other calls go on between begin and end", other_calls_go_on_meanwhile, TAP_BACKENDS},
        {"a halo goes by a map's keys", goes_by_keys, TAP_BACKENDS},
        {"one rank's mistake is an error on all", mistakes_reach_every_rank, TAP_BACKENDS},
        {"a halo can pass 2 GiB", passes_two_gibibytes, TAP_BACKENDS},
    };

    return RANKS_RUN(cases);
}
