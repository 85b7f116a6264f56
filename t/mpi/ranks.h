/* SPDX-License-Identifier: MIT */
/* Runs test cases on every rank of a job. Each prints its own TAP, and any one's failure fails it.
 */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include <gpuvec-mpi.h>

#include "../sparse/maps.h"
#include "tap.h"

extern int rank, ranks;

int ranks_run(const tap_case *cases, size_t count);
#define RANKS_RUN(cases) ranks_run(cases, sizeof(cases) / sizeof((cases)[0]))

void attach(gpuvec_context *ctx);
/* One that is not attached, with the running configuration. The caller frees it. */
gpuvec_context *new_context(void);
uint64_t traffic(gpuvec_context *ctx, gpuvec_mpi_counter counter);
/* What has gone through MPI_Isend, as MPI's profiling interface sees it. */
extern uint64_t sent_messages, sent_bytes, longest_message;

bool is_last_rank(void);
/* Whether all ranks give the same number. */
bool all_alike(uint64_t number);
/* Whether the failure's message starts with the last rank's number. */
bool blames_last_rank(const gpuvec_context *ctx);
/* Whether the library was built with libzip. */
bool can_save(void);
uint64_t test_seed(void);

#endif
