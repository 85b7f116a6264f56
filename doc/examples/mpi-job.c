/* SPDX-License-Identifier: MIT */
/* What the MPI examples need: a context on each rank, a share of a file, and one rank to print. */
#include "mpi-job.h"

#include "example.h"
#include "meter.h"
#include "readers/share.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

mpi_job job_start(bool meters_memory)
{
    gpuvec_options *options;
    mpi_job job;
    int threading;

    /* The library has threads of its own, but only this one calls MPI. */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    check(NULL, gpuvec_options_new(&options));
    check(NULL, gpuvec_mpi_choose_device(options, MPI_COMM_WORLD));
    if (meters_memory)
        meter_install(options);
    job.ctx = open_context_with(options);
    check(job.ctx, gpuvec_mpi_attach(job.ctx, MPI_COMM_WORLD));
    return job;
}

int job_finish(const mpi_job *job)
{
    close_context(job->ctx);
    MPI_Finalize();
    return finish_output();
}

void job_die(const mpi_job *job, const char *format, ...)
{
    char message[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (job->rank == 0)
        fprintf(stderr, "error: %s\n", message);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

entry_list job_read_entries(const mpi_job *job, const char *path, edge_direction direction)
{
    entry_share share;
    const bool is_read = share_read(path, direction, job->rank, job->ranks, &share);
    int64_t totals[] = {!is_read, share.found};

    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (totals[0] == 0 && totals[1] == share.declared) {
        if (job->rank == 0) {
            finish_reading(&share.head);
            require_square(path, &share.list);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        return share.list;
    }

    /* The whole file gives the right message, or else entries for the first flush to spread. */
    entries_free(&share.list);
    if (job->rank == 0)
        share.list = read_entries(path, direction);
    if (job->rank == 0 && job->ranks > 1)
        fprintf(stderr, "note: %s cannot be read in shares, so rank 0 has read it all\n", path);
    MPI_Bcast(&share.list.rows, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    share.list.cols = share.list.rows;
    return share.list;
}

void job_print_values(const mpi_job *job, const gpuvec_vector *ids, const gpuvec_vector *values)
{
    int count = (int)gpuvec_vector_length(ids); /* no more than CSR_LARGEST_ORDER */
    int64_t *host_ids = (int64_t *)read_vector(ids);
    double *host_values = (double *)read_vector(values);

    if (job->rank > 0) {
        MPI_Send(&count, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Send(host_ids, count, MPI_INT64_T, 0, 0, MPI_COMM_WORLD);
        MPI_Send(host_values, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    for (int rank = 0; job->rank == 0 && rank < job->ranks; rank++) {
        if (rank > 0) {
            free(host_ids);
            free(host_values);
            MPI_Recv(&count, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            host_ids = (int64_t *)new_array((size_t)count, sizeof *host_ids);
            host_values = (double *)new_array((size_t)count, sizeof *host_values);
            MPI_Recv(host_ids, count, MPI_INT64_T, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Recv(host_values, count, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        for (int i = 0; i < count; i++)
            printf("%" PRId64 " %.17g\n", host_ids[i], host_values[i]);
    }
    free(host_ids);
    free(host_values);
}
