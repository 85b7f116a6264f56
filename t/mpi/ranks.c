/* SPDX-License-Identifier: MIT */
#include "config.h"

#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rank, ranks;
uint64_t sent_messages, sent_bytes, longest_message;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    int size;

    MPI_Type_size(datatype, &size);

    const uint64_t bytes = (uint64_t)count * (uint64_t)size;

    sent_messages++;
    sent_bytes += bytes;
    longest_message = bytes > longest_message ? bytes : longest_message;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int ranks_run(const tap_case *cases, size_t count)
{
    int threading;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const int status = tap_run(cases, count);

    fflush(stdout);
    MPI_Finalize();
    return status;
}

void attach(gpuvec_context *ctx)
{
    CHECK_OK(ctx, gpuvec_mpi_attach(ctx, MPI_COMM_WORLD));
}

gpuvec_context *new_context(void)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;

    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    return ctx;
}

uint64_t traffic(gpuvec_context *ctx, gpuvec_mpi_counter counter)
{
    uint64_t count = 0;

    CHECK_OK(ctx, gpuvec_mpi_traffic(ctx, counter, &count));
    return count;
}

bool is_last_rank(void)
{
    return rank == ranks - 1;
}

bool all_alike(uint64_t number)
{
    uint64_t bits[] = {number, ~number};

    MPI_Allreduce(MPI_IN_PLACE, bits, 2, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
    return (bits[0] & bits[1]) == 0;
}

bool blames_last_rank(const gpuvec_context *ctx)
{
    char start[32];

    snprintf(start, sizeof start, "rank %d: ", ranks - 1);
    return strncmp(gpuvec_context_error(ctx), start, strlen(start)) == 0;
}

bool can_save(void)
{
#ifdef HAVE_LIBZIP
    return true;
#else
    return false;
#endif
}

uint64_t test_seed(void)
{
    const char *seed = getenv("GPUVEC_TEST_SEED");

    return seed ? strtoull(seed, NULL, 10) : 1;
}
