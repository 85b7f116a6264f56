/* SPDX-License-Identifier: MIT */
/* Gives a context its ranks, and its settings for them. */
#include "gpuvec-mpi/team/call.h"
#include "gpuvec-mpi/team/formula.h"

enum {
    USUAL_MESSAGE_BYTES = 2 << 20, /* far past where latency counts, and little to pin */
    MOST_MESSAGE_BYTES = 1 << 30   /* MPI counts in an int */
};

/* These would be the same mistake on every rank, and leave no way to tell the others. */
static gpuvec_status check_communicator(gpuvec_context *ctx, MPI_Comm comm)
{
    int started, ended, is_inter;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "this call must come between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "comm is MPI_COMM_NULL");
    MPI_Comm_test_inter(comm, &is_inter);
    return is_inter
               ? gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "comm is an intercommunicator")
               : GPUVEC_OK;
}

/* The library's own communicator keeps its messages apart from the caller's. */
static gpuvec_status form_team(gpuvec_context *ctx, MPI_Comm comm, gmpi_team *team)
{
    const gpuvec_status status = check_communicator(ctx, comm);
    int rank, size;

    *team = (gmpi_team){.ctx = ctx, .message_limit = USUAL_MESSAGE_BYTES};
    if (status != GPUVEC_OK)
        return status;
    if (MPI_Comm_dup(comm, &team->comm) != MPI_SUCCESS)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "MPI cannot duplicate comm");
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(team->comm, &rank);
    MPI_Comm_size(team->comm, &size);
    team->rank = (size_t)rank;
    team->size = (size_t)size;
    return GPUVEC_OK;
}

gpuvec_status gpuvec_mpi_choose_device(gpuvec_options *options, MPI_Comm comm)
{
    gmpi_team team;
    gpuvec_status status = form_team(NULL, comm, &team);

    if (status != GPUVEC_OK)
        return status;
    status = gmpi_agree_on(&team, options ? GPUVEC_OK : gmpi_refuse_null("options"),
                           (gmpi_subject){gmpi_hash_text(1, __func__), "comm"}, NULL);
    if (status == GPUVEC_OK) {
        MPI_Comm machine;
        int local_rank;

        MPI_Comm_split_type(team.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &local_rank);
        MPI_Comm_free(&machine);
        gpuvec_private_set_local_rank(options, local_rank);
    }
    MPI_Comm_free(&team.comm);
    return status;
}

static void close_team(gpuvec_ranks *ranks)
{
    gmpi_team *team = (gmpi_team *)ranks;
    int ended;

    MPI_Finalized(&ended);
    if (!ended)
        MPI_Comm_free(&team->comm);
    gmpi_free_pinned(team->ctx, &team->staging);
    gmpi_free_pinned(team->ctx, &team->records);
    gpuvec_private_free(team->ctx, GPUVEC_MEMORY_HOST, team, sizeof *team);
}

gpuvec_status gpuvec_mpi_attach(gpuvec_context *ctx, MPI_Comm comm)
{
    gmpi_team team;
    void *memory = NULL;
    gpuvec_status status = form_team(ctx, comm, &team);

    if (status != GPUVEC_OK)
        return status;
    status = gpuvec_private_enter(ctx);
    if (status == GPUVEC_OK && gpuvec_private_ranks(ctx))
        status = gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                     "the context already has a communicator");
    if (status == GPUVEC_OK)
        status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, sizeof team, &memory);
    status =
        gmpi_agree_on(&team, status, (gmpi_subject){gmpi_hash_text(1, __func__), "comm"}, NULL);
    if (status != GPUVEC_OK || !memory) {
        gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, memory, sizeof team);
        MPI_Comm_free(&team.comm);
        return status;
    }
    gmpi_serve_formulas(&team);
    team.hooks.close = close_team;
    *(gmpi_team *)memory = team;
    gpuvec_private_set_ranks(ctx, memory);
    return GPUVEC_OK;
}

gpuvec_status gpuvec_mpi_set_message_limit(gpuvec_context *ctx, size_t bytes)
{
    gmpi_call call;

    if (gmpi_open(&call, ctx, __func__, "the limit") &&
        ((bytes >= 1 && bytes <= MOST_MESSAGE_BYTES) ||
         GMPI_FAIL(&call, GPUVEC_ERROR_ARGUMENT, "bytes is %zu, outside 1 to %d", bytes,
                   MOST_MESSAGE_BYTES))) {
        gmpi_must_match(&call, bytes);
        if (gmpi_conclude(&call))
            call.team->message_limit = bytes;
    }
    return gmpi_close(&call);
}

gpuvec_status gpuvec_mpi_traffic(gpuvec_context *ctx, gpuvec_mpi_counter counter, uint64_t *count)
{
    const gpuvec_status status = gpuvec_private_enter(ctx);

    if (status != GPUVEC_OK)
        return status;
    if (!count)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "count is NULL");
    if ((unsigned)counter >= GMPI_COUNTERS)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "counter is %d, which is not a gpuvec_mpi_counter",
                                   (int)counter);

    const gmpi_team *team = (const gmpi_team *)gpuvec_private_ranks(ctx);

    *count = team ? team->traffic[counter] : 0;
    return GPUVEC_OK;
}
