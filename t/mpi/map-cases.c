/* SPDX-License-Identifier: MIT */
/* The distributed map's ranges, checkpoints and mistakes, on four ranks. It writes in its folder.
 */
#include <glob.h>
#include <gpuvec-exchange.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ranks.h"

enum {
    KEYS = 1000
};

/* The keys 0, 3, 6, ..., each with the value key / 3, all given by one rank. */
static gpusparse_map *thirds(gpuvec_context *ctx, bool gives, size_t count)
{
    gpusparse_map *map = simple_map(ctx, "sum");

    if (gives)
        INSERT(map, ramp(ctx, GPUVEC_I64, count, 0, 3), ramp(ctx, GPUVEC_I32, count, 0, 1));
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    return map;
}

static void check_thirds(gpuvec_context *ctx, gpusparse_map *map, size_t count)
{
    size_t total = 0, before = 0;
    bool is_right = false;

    CHECK_OK(ctx, gpusparse_mpi_size(map, &total, &before));
    CHECK_INT(total, count);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "is_right = all(v == before + iota(len(v)) && k == 3 * v)",
                              GPUVEC_AS("k", keys_of(map)), GPUVEC_AS("v", column_of(map, "v")),
                              before, &is_right));
    CHECK(is_right);
}

static void ranges_follow_items_and_weights(gpuvec_context *ctx)
{
    int64_t firsts[4] = {0};
    gpuvec_vector *weights;

    attach(ctx);

    gpusparse_map *map = thirds(ctx, rank == 2, KEYS);

    CHECK_NEAR((double)size_of(map), KEYS / 4.0, 0.02);
    CHECK_OK(ctx, gpusparse_mpi_balance(map, NULL));
    CHECK_INT(size_of(map), KEYS / 4);
    CHECK_OK(ctx, gpusparse_mpi_ranges(map, firsts));
    CHECK(firsts[0] == INT64_MIN && firsts[1] == 750 && firsts[2] == 1500 && firsts[3] == 2250);
    CHECK_OK(ctx,
             GPUVEC_LAZY(ctx, &weights, "v < 100 ? 9 : 1", GPUVEC_AS("v", column_of(map, "v"))));
    CHECK_OK(ctx, gpusparse_mpi_balance(map, tap_keep(weights)));
    CHECK_INT(size_of(map), rank < 2 ? 50 : 450);
    check_thirds(ctx, map, KEYS);
    CHECK_OK(ctx, gpusparse_mpi_set_range(map, &(int64_t){rank < 3 ? 30 : INT64_MAX}));
    CHECK_INT(size_of(map), ((int[]){10, 0, 990, 0})[rank]);
    check_thirds(ctx, map, KEYS);
    gpusparse_map_free(map);
}

static void a_flush_sends_only_what_was_given(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I32,
               COLUMNS(COLUMN("a", GPUVEC_F64, 1, "sum"), COLUMN("b", GPUVEC_F64, 9, "sum")));

    attach(ctx);
    CHECK_OK(ctx, gpusparse_mpi_set_range(map, &(int32_t){100 * rank}));
    INSERT(map, ramp(ctx, GPUVEC_I32, 400, 0, 1), F64(1));
    sent_bytes = sent_messages = 0;
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_INT(sent_bytes, 300 * (4 + 8));
    CHECK_INT(sent_messages, 3 * 2);
    gpusparse_map_free(map);
}

static void entries_of_its_own_give_a_map_ranges(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum"), *crossed = simple_map(ctx, "sum");
    gpuvec_vector *out = EMPTY(GPUVEC_I32);
    size_t total = 9;

    attach(ctx);
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_OK(ctx, gpusparse_mpi_balance(map, NULL));
    CHECK_OK(ctx, gpusparse_mpi_size(map, &total, NULL));
    CHECK_INT(total, 0);
    if (rank % 2 == 0)
        CHECK_OK(ctx, gpusparse_load(map, rank ? I64(50, INT64_MAX) : I64(INT64_MIN, 9),
                                     VALUES(I32(1 + rank, 2 + rank))));
    CHECK_OK(ctx, gpusparse_mpi_get(map, I64(INT64_MAX, 9, 10, INT64_MIN, 50), "v", out));
    CHECK_VALUES(out, int32_t, 4, 2, 0, 1, 3);

    CHECK_OK(ctx, gpusparse_load(crossed, I64(-rank), NULL, 0));
    CHECK_FAILS(ctx, gpusparse_mpi_flush(crossed), GPUVEC_ERROR_ARGUMENT,
                "rank 0 holds 0, and rank 1 holds -1");
    gpusparse_map_free(crossed);
    gpusparse_map_free(map);
}

static void mistakes_lose_nothing(gpuvec_context *ctx)
{
    const bool errs = is_last_rank();
    gpuvec_vector *keys = I64(3), *out = I32(-1);
    size_t inserts = 0;

    attach(ctx);

    gpusparse_map *map = thirds(ctx, rank == 0, KEYS);
    gpuvec_vector *weights = tap_vector(ctx, GPUVEC_F64, size_of(map), NULL);

    INSERT(map, I64(3), I32(10));
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "v", errs ? "max" : "sum"));
    CHECK_FAILS(ctx, gpusparse_mpi_flush(map), GPUVEC_ERROR_ARGUMENT,
                "the map's key type, columns");
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "v", "sum"));
    CHECK_FAILS(ctx, errs ? gpusparse_mpi_balance(map, NULL) : gpusparse_mpi_flush(map),
                GPUVEC_ERROR_ARGUMENT, "different calls");
    CHECK_FAILS(ctx, gpusparse_mpi_get(map, keys, errs ? "w" : "v", out), GPUVEC_ERROR_ARGUMENT,
                "rank 3: the map has no column 'w'");
    CHECK_FAILS(ctx, gpusparse_mpi_get(map, errs ? out : keys, "v", out), GPUVEC_ERROR_ARGUMENT,
                "keys is i32, and must be i64");
    CHECK_FAILS(ctx, gpusparse_mpi_get(map, errs ? I64(3, 6) : keys, "v", out), GPUVEC_ERROR_LENGTH,
                "out has length 1, but needs 2");
    CHECK_VALUES(out, int32_t, -1);
    CHECK_FAILS(ctx, gpusparse_mpi_set_range(map, &(int64_t){-rank}), GPUVEC_ERROR_ARGUMENT,
                "first_key is -2 on rank 2");
    CHECK_FAILS(ctx, gpusparse_mpi_balance(map, errs ? keys : weights), GPUVEC_ERROR_LENGTH,
                "weights has length 1");
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "weights[0] = errs ? nan : 1", weights, errs));
    CHECK_FAILS(ctx, gpusparse_mpi_balance(map, weights), GPUVEC_ERROR_ARGUMENT,
                "negative, or NaN");
    CHECK_FAILS(NULL, gpusparse_mpi_flush(NULL), GPUVEC_ERROR_ARGUMENT, "map is NULL");

    /* A bad index in earlier work is met at the flush's first wait, or on the CPU at once. */
    if (gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA) {
        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "out[keys * errs] = 1", out, keys, errs));
        CHECK_FAILS(ctx, gpusparse_mpi_flush(map), GPUVEC_ERROR_INDEX, "rank 3: ");
    }
    if (errs)
        CHECK_OK(ctx, gpusparse_insert_now(map, &(int64_t){-5}, NULL, 0, NULL));
    CHECK_FAILS(ctx, gpusparse_mpi_flush(map), GPUVEC_ERROR_ARGUMENT,
                "rank 3: the map holds the key -5");

    gpuvec_vector *strays;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &strays, "k < 0", GPUVEC_AS("k", keys_of(map))));
    CHECK_OK(ctx, gpusparse_remove_if(map, tap_keep(strays)));
    check_thirds(ctx, map, KEYS);
    CHECK_OK(ctx, gpusparse_queue_size(map, &inserts, NULL));
    CHECK_INT(inserts, 1);
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_OK(ctx, gpusparse_mpi_get(map, keys, "v", out));
    CHECK_VALUES(out, int32_t, 41);
    gpusparse_map_free(map);
}

/* A context on the first ranks, or NULL on the others. */
static gpuvec_context *on_first(int count)
{
    gpuvec_context *ctx = NULL;
    MPI_Comm some;

    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &some);
    if (rank < count) {
        ctx = new_context();
        CHECK_OK(ctx, gpuvec_mpi_attach(ctx, some));
        MPI_Comm_free(&some);
    }
    return ctx;
}

static size_t files_in(const char *pattern)
{
    glob_t found;
    size_t count = 0;

    MPI_Barrier(MPI_COMM_WORLD);
    if (glob(pattern, 0, NULL, &found) == 0) {
        count = found.gl_pathc;
        globfree(&found);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
}

static void reopen_on(int openers, size_t count)
{
    gpuvec_context *ctx = on_first(openers);
    gpusparse_map *map;

    if (ctx && CHECK_OK(ctx, gpusparse_mpi_open(ctx, "saved", &map))) {
        CHECK(size_of(map) <= count / (size_t)openers + 10);
        check_thirds(ctx, map, count);
        if (rank == 0)
            INSERT(map, I64(3 * (int64_t)count, 0), I32((int32_t)count, 0));
        CHECK_OK(ctx, gpusparse_mpi_flush(map));
        check_thirds(ctx, map, count + 1);
        gpusparse_map_free(map);
    }
    gpuvec_context_free(ctx);
}

static void opens_on_any_number_of_ranks(gpuvec_context *unused)
{
    (void)unused;
    if (!can_save()) {
        tap_skip("no libzip");
        return;
    }
    for (int savers = 4; savers >= 1; savers--) {
        const size_t count = savers == 2 ? 3 : KEYS;
        gpuvec_context *ctx = on_first(savers);

        if (ctx) {
            gpusparse_map *map = thirds(ctx, rank == 0, count);

            CHECK_OK(ctx, gpusparse_mpi_save(map, "saved"));
            gpusparse_map_free(map);
        }
        gpuvec_context_free(ctx);
        CHECK_INT(files_in("saved/*"), savers + 1);
        for (int openers = 1; openers <= 4; openers++)
            reopen_on(openers, count);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Rank 0 makes the call, while the others wait. */
#define ON_FILES(call)                                                                             \
    do {                                                                                           \
        MPI_Barrier(MPI_COMM_WORLD);                                                               \
        CHECK(rank != 0 || (call) == 0);                                                           \
        MPI_Barrier(MPI_COMM_WORLD);                                                               \
    } while (0)

static void damage_is_refused(gpuvec_context *ctx)
{
    gpusparse_map *opened;

    if (!can_save()) {
        tap_skip("no libzip");
        return;
    }
    attach(ctx);

    gpusparse_map *map = thirds(ctx, rank == 0, KEYS);

    CHECK_OK(ctx, gpusparse_mpi_balance(map, NULL));
    CHECK_FAILS(ctx, gpusparse_mpi_open(ctx, "kept", &opened), GPUVEC_ERROR_IO, "kept/index.npy");
    CHECK_FAILS(ctx, gpusparse_mpi_save(map, "absent/kept"), GPUVEC_ERROR_IO,
                "cannot make the folder");
    CHECK_FAILS(ctx, gpusparse_mpi_save(map, rank ? "kept" : "other"), GPUVEC_ERROR_ARGUMENT,
                "another argument");
    CHECK_OK(ctx, gpusparse_mpi_save(map, "kept"));

    /* One rank cannot write its part of the next generation. */
    ON_FILES(mkdir("kept/2-3.npz", 0777));
    CHECK_OK(ctx, gpusparse_clear(map));
    CHECK_FAILS(ctx, gpusparse_mpi_save(map, "kept"), GPUVEC_ERROR_IO, "rank 3: ");
    ON_FILES(rmdir("kept/2-3.npz"));
    CHECK_INT(files_in("kept/*"), 5);
    CHECK_OK(ctx, gpusparse_mpi_open(ctx, "kept", &opened));
    check_thirds(ctx, opened, KEYS);
    gpusparse_map_free(opened);

    ON_FILES(rename("kept/1-1.npz", "kept/held"));
    CHECK_FAILS(ctx, gpusparse_mpi_open(ctx, "kept", &opened), GPUVEC_ERROR_IO, "rank 1: ");
    ON_FILES(rename("kept/1-2.npz", "kept/1-1.npz") || rename("kept/held", "kept/1-2.npz"));
    CHECK_FAILS(ctx, gpusparse_mpi_open(ctx, "kept", &opened), GPUVEC_ERROR_FORMAT, "out of place");
    ON_FILES(truncate("kept/1-0.npz", 100));
    CHECK_FAILS(ctx, gpusparse_mpi_open(ctx, "kept", &opened), GPUVEC_ERROR_FORMAT, "1-0.npz");
    ON_FILES(gpuvec_vector_save_npy(I64(1, 2, 3), "kept/index.npy"));
    CHECK_FAILS(ctx, gpusparse_mpi_open(ctx, "kept", &opened), GPUVEC_ERROR_FORMAT,
                "is not the index");
    CHECK_FAILS(ctx, gpusparse_mpi_save(map, "kept"), GPUVEC_ERROR_FORMAT, "is not the index");
    CHECK(!opened);
    ON_FILES(unlink("kept/index.npy"));
    gpusparse_map_free(map);
}

/* Rank 0 queues rows of more than 2^31 bytes together, and rank 1 owns them. */
static void passes_two_gibibytes(gpuvec_context *ctx)
{
    const size_t width = 1 << 14, count = (1 << 14) + 10;
    bool is_right = false;
    gpuvec_vector *values;

    if (!tap_long()) {
        tap_skip("GPUVEC_TEST_LONG=1");
        return;
    }

    gpusparse_map *map = map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_I64, width, "last")));

    attach(ctx);
    CHECK_OK(ctx, gpusparse_mpi_set_range(map, &(int64_t){rank < 2 ? 0 : INT64_MAX}));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &values, "iota(width * count)", width, count));
    if (rank == 0)
        INSERT(map, ramp(ctx, GPUVEC_I64, count, 0, 1), values);
    gpuvec_vector_free(values);
    sent_bytes = 0;
    CHECK_OK(ctx, gpusparse_mpi_flush(map));
    CHECK_INT(sent_bytes, rank == 0 ? 8 * count * (width + 1) : 0);
    CHECK_INT(size_of(map), rank == 1 ? count : 0);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "is_right = all(v == iota(len(v)))",
                              GPUVEC_AS("v", column_of(map, "v")), &is_right));
    CHECK(is_right);
    gpusparse_map_free(map);
}

int main(void)
{
    static const tap_case cases[] = {
        {"ranges follow the first items, the weights, or the caller",
         ranges_follow_items_and_weights, TAP_EVERYWHERE},
        {"a flush sends only what was given, and only to others", a_flush_sends_only_what_was_given,
         TAP_BACKENDS},
        {"entries of its own give a map its ranges", entries_of_its_own_give_a_map_ranges,
         TAP_BACKENDS},
        {"one rank's mistake is an error on all, and loses nothing", mistakes_lose_nothing,
         TAP_BACKENDS},
        {"a checkpoint opens on any number of ranks", opens_on_any_number_of_ranks, TAP_BACKENDS},
        {"a failed save leaves the old checkpoint, and damage is refused", damage_is_refused,
         TAP_BACKENDS},
        {"a flush can pass 2 GiB", passes_two_gibibytes, TAP_BACKENDS},
    };

    return RANKS_RUN(cases);
}
