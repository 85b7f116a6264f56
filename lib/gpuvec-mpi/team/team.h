/* SPDX-License-Identifier: MIT */
/*
 * A context's ranks, and how they agree.
 *
 * Every call starts with an agreement, and has one before each other collective. All agreements are
 * the same MPI call, so a rank that fails goes straight to one, and meets the others wherever they
 * have got to. An error inside MPI ends the job.
 */
#ifndef GMPI_TEAM_H
#define GMPI_TEAM_H

#include <gpuvec-mpi.h>

#include "gpuvec/ranks.h"

enum {
    GMPI_COUNTERS = GPUVEC_MPI_COLLECTIVE_BYTES + 1
};

/* Pinned host memory that only grows. */
typedef struct gmpi_pinned {
    char *data;
    size_t bytes;
} gmpi_pinned;

/* What the ranks must have in common: a hash, and the words for it in a message. */
typedef struct gmpi_subject {
    uint64_t hash;
    const char *words;
} gmpi_subject;

typedef enum gmpi_stage {
    GMPI_FORMULA_OVER,
    GMPI_FORMULA_BEGUN,
    GMPI_FORMULA_RUNNING
} gmpi_stage;

typedef struct gmpi_team {
    gpuvec_ranks hooks; /* first, so that it points to the team */
    gpuvec_context *ctx;
    MPI_Comm comm;
    size_t rank, size;
    size_t message_limit;
    uint64_t traffic[GMPI_COUNTERS];
    uint64_t halos_made;
    gmpi_pinned staging; /* of transfers */

    gmpi_stage stage;
    gmpi_subject formula;
    size_t record_words; /* of the formula in hand */
    size_t record_room;  /* the same on every rank */
    gmpi_pinned records;
} gmpi_team;

uint64_t gmpi_hash_word(uint64_t hash, uint64_t word);
uint64_t gmpi_hash_text(uint64_t hash, const char *text);

/* Gives the lowest failed rank's status and message, or else checks the subject. most, which may be
 * NULL, becomes the greatest of the ranks'. */
gpuvec_status gmpi_agree_on(gmpi_team *team, gpuvec_status status, gmpi_subject subject,
                            size_t *most);
/* For when all ranks know that this one has failed. */
gpuvec_status gmpi_share_failure(gmpi_team *team, size_t rank, gpuvec_status status);
void gmpi_count_collective(gmpi_team *team, size_t bytes);

/* Growing loses the contents. */
gpuvec_status gmpi_reserve_pinned(gpuvec_context *ctx, gmpi_pinned *pinned, size_t bytes);
void gmpi_free_pinned(gpuvec_context *ctx, gmpi_pinned *pinned);

#endif
