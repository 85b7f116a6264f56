/* SPDX-License-Identifier: MIT */
/* What the MPI examples need: a context on each rank, a share of a file, and one rank to print. */
#ifndef MPI_JOB_H
#define MPI_JOB_H

#include "csr.h"

#include <gpuvec-mpi.h>

/* When one rank exits with a failure, mpirun ends the others. */
typedef struct mpi_job {
    gpuvec_context *ctx;
    int rank;
    int ranks;
} mpi_job;

mpi_job job_start(bool meters_memory);
/* main's exit status. */
int job_finish(const mpi_job *job);
/* For a failure that every rank has seen, so that it is printed once. */
void job_die(const mpi_job *job, const char *format, ...)
    __attribute__((noreturn, format(printf, 2, 3)));

/* This rank's share of what read_entries gives, in the file's order by rank. */
entry_list job_read_entries(const mpi_job *job, const char *path, edge_direction direction);
/* Rank 0 prints each rank's lines `ID VALUE`, in turn, with all their digits. */
void job_print_values(const mpi_job *job, const gpuvec_vector *ids, const gpuvec_vector *values);

#endif
