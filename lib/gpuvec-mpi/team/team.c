/* SPDX-License-Identifier: MIT */
/* A context's ranks, and how they agree. */
#include "team.h"

#include <stdio.h>

enum {
    MESSAGE_BYTES = 1000
};

uint64_t gmpi_hash_word(uint64_t hash, uint64_t word)
{
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U + 1;
}

uint64_t gmpi_hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = gmpi_hash_word(hash, (unsigned char)*text);
    return gmpi_hash_word(hash, 0);
}

void gmpi_count_collective(gmpi_team *team, size_t bytes)
{
    team->traffic[GPUVEC_MPI_COLLECTIVES]++;
    team->traffic[GPUVEC_MPI_COLLECTIVE_BYTES] += bytes;
}

gpuvec_status gmpi_share_failure(gmpi_team *team, size_t rank, gpuvec_status status)
{
    struct {
        gpuvec_status status;
        char message[MESSAGE_BYTES];
    } failure = {status, ""};

    if (team->rank == rank)
        snprintf(failure.message, sizeof failure.message, "%s", gpuvec_context_error(team->ctx));
    gmpi_count_collective(team, team->rank == rank ? sizeof failure : 0);
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, (int)rank, team->comm);
    return gpuvec_private_fail(team->ctx, failure.status, "rank %zu: %s", rank, failure.message);
}

gpuvec_status gmpi_agree_on(gmpi_team *team, gpuvec_status status, gmpi_subject subject,
                            size_t *most)
{
    enum {
        FAILED,
        SUBJECT,
        MINUS_SUBJECT, /* its maximum gives the least subject */
        MOST,
        WORDS
    };
    const int64_t hash = (int64_t)(subject.hash >> 1);
    int64_t words[WORDS] = {[FAILED] = status == GPUVEC_OK ? 0 : (int64_t)(team->size - team->rank),
                            [SUBJECT] = hash,
                            [MINUS_SUBJECT] = -hash,
                            [MOST] = most ? (int64_t)*most : 0};

    gmpi_count_collective(team, sizeof words);
    MPI_Allreduce(MPI_IN_PLACE, words, WORDS, MPI_INT64_T, MPI_MAX, team->comm);
    if (words[FAILED])
        return gmpi_share_failure(team, team->size - (size_t)words[FAILED], status);
    if (words[SUBJECT] != -words[MINUS_SUBJECT])
        return gpuvec_private_fail(team->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "the ranks are in different calls, or differ in %s",
                                   subject.words);
    if (most)
        *most = (size_t)words[MOST];
    return GPUVEC_OK;
}

gpuvec_status gmpi_reserve_pinned(gpuvec_context *ctx, gmpi_pinned *pinned, size_t bytes)
{
    void *memory;

    if (bytes <= pinned->bytes)
        return GPUVEC_OK;
    gmpi_free_pinned(ctx, pinned);

    const gpuvec_status status = gpuvec_private_allocate_pinned(ctx, bytes, &memory);

    if (status == GPUVEC_OK)
        *pinned = (gmpi_pinned){memory, bytes};
    return status;
}

void gmpi_free_pinned(gpuvec_context *ctx, gmpi_pinned *pinned)
{
    gpuvec_private_free_pinned(ctx, pinned->data, pinned->bytes);
    *pinned = (gmpi_pinned){NULL, 0};
}
