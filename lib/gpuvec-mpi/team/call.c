/* SPDX-License-Identifier: MIT */
/* A collective call: its status, and the memory that it frees when it ends. */
#include "call.h"

#include <string.h>

struct gmpi_holding {
    gmpi_holding *earlier;
    gpuvec_vector *vector;
    size_t bytes;
    uint64_t array[];
};

bool gmpi_open(gmpi_call *call, gpuvec_context *ctx, const char *name, const char *alike)
{
    *call = (gmpi_call){.ctx = ctx,
                        .team = ctx ? (gmpi_team *)gpuvec_private_ranks(ctx) : NULL,
                        .subject = {gmpi_hash_text(1, name), alike}};
    call->concluded = !call->team;
    if (!gmpi_did(call, gpuvec_private_enter(ctx)))
        return false;
    if (!call->team)
        return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT,
                         "the context has no communicator; call gpuvec_mpi_attach first");
    return gmpi_did(call, gpuvec_private_refuse_capture(ctx, "wait for other ranks"));
}

gpuvec_status gmpi_refuse_null(const char *name)
{
    return gpuvec_private_fail(NULL, GPUVEC_ERROR_ARGUMENT, "%s is NULL", name);
}

gpuvec_status gmpi_close(gmpi_call *call)
{
    gmpi_conclude(call);
    gmpi_release_since(call, NULL);
    return call->status;
}

void gmpi_must_match(gmpi_call *call, uint64_t word)
{
    call->subject.hash = gmpi_hash_word(call->subject.hash, word);
}

bool gmpi_agree(gmpi_call *call)
{
    if (!call->concluded)
        call->status = gmpi_agree_on(call->team, call->status, call->subject, NULL);
    call->concluded |= call->status != GPUVEC_OK;
    return call->status == GPUVEC_OK;
}

bool gmpi_conclude(gmpi_call *call)
{
    if (!call->concluded && call->status == GPUVEC_OK)
        call->status = gpuvec_private_await(call->ctx, 0);
    gmpi_agree(call);
    call->concluded = true;
    return call->status == GPUVEC_OK;
}

bool gmpi_all_gather(gmpi_call *call, const void *own, size_t count, void *all)
{
    if (!gmpi_agree(call))
        return false;
    gmpi_count_collective(call->team, count * sizeof(uint64_t));
    MPI_Allgather(own, (int)count, MPI_UINT64_T, all, (int)count, MPI_UINT64_T, call->team->comm);
    return true;
}

bool gmpi_add_up(gmpi_call *call, uint64_t own, size_t *total, size_t *before)
{
    uint64_t *all = gmpi_new_array(call, call->team->size, sizeof *all);

    if (!all || !gmpi_all_gather(call, &own, 1, all))
        return false;
    *total = *before = 0;
    for (size_t rank = 0; rank < call->team->size; rank++) {
        *total += all[rank];
        *before += rank < call->team->rank ? all[rank] : 0;
    }
    return true;
}

bool gmpi_all_or(gmpi_call *call, uint64_t *words, size_t count)
{
    if (!gmpi_agree(call))
        return false;
    gmpi_count_collective(call->team, count * sizeof *words);
    MPI_Allreduce(MPI_IN_PLACE, words, (int)count, MPI_UINT64_T, MPI_BOR, call->team->comm);
    return true;
}

bool gmpi_trade_starts(gmpi_call *call, const size_t *sent, size_t *received)
{
    const size_t ranks = call->team->size;
    uint64_t *counts = gmpi_new_array(call, 2 * ranks, sizeof *counts);

    if (!counts || !gmpi_agree(call))
        return false;
    for (size_t rank = 0; rank < ranks; rank++)
        counts[rank] = sent[rank + 1] - sent[rank];
    gmpi_count_collective(call->team, ranks * sizeof *counts);
    MPI_Alltoall(counts, 1, MPI_UINT64_T, counts + ranks, 1, MPI_UINT64_T, call->team->comm);
    received[0] = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        received[rank + 1] = received[rank] + counts[ranks + rank];
    return true;
}

static gmpi_holding *add_holding(gmpi_call *call, size_t array_bytes)
{
    const size_t bytes = sizeof(gmpi_holding) + array_bytes;
    void *memory;

    if (call->status != GPUVEC_OK ||
        !gmpi_did(call, gpuvec_private_allocate(call->ctx, GPUVEC_MEMORY_HOST, bytes, &memory)))
        return NULL;

    gmpi_holding *holding = memset(memory, 0, bytes);

    holding->earlier = call->holdings;
    holding->bytes = bytes;
    return call->holdings = holding;
}

void *gmpi_new_array(gmpi_call *call, size_t count, size_t size)
{
    gmpi_holding *holding = add_holding(call, count * size);

    return holding ? holding->array : NULL;
}

bool gmpi_hold(gmpi_call *call, gpuvec_status status, gpuvec_vector **vector)
{
    gmpi_holding *holding = gmpi_did(call, status) ? add_holding(call, 0) : NULL;

    if (holding) {
        holding->vector = *vector;
        return true;
    }
    if (status == GPUVEC_OK)
        gpuvec_vector_free(*vector);
    *vector = NULL;
    return false;
}

/* Takes the caller's reference to the buffer. */
static gpuvec_vector *view_of(gmpi_call *call, gpuvec_buffer *buffer, gpuvec_type type,
                              size_t length)
{
    gpuvec_vector *vector;

    gmpi_hold(call,
              gpuvec_private_buffer_view(buffer, type, gpuvec_private_buffer_data(buffer), length,
                                         1, GPUVEC_ACCESS_WRITE, &vector),
              &vector);
    gpuvec_private_buffer_release(buffer);
    return vector;
}

gpuvec_vector *gmpi_new_vector(gmpi_call *call, gpuvec_type type, size_t length, const void *host)
{
    size_t bytes;
    gpuvec_buffer *buffer;

    if (__builtin_mul_overflow(length, gpuvec_type_size(type), &bytes))
        bytes = SIZE_MAX;
    if (call->status != GPUVEC_OK ||
        !gmpi_did(call, gpuvec_private_buffer_new(call->ctx, bytes, &buffer)))
        return NULL;

    gpuvec_vector *vector = view_of(call, buffer, type, length);

    if (vector && host && !gmpi_did(call, gpuvec_vector_write(vector, 0, length, host)))
        return NULL;
    return vector;
}

gpuvec_vector *gmpi_vector_at(gmpi_call *call, gpuvec_type type, void *data, size_t length)
{
    gpuvec_buffer *buffer;

    if (call->status != GPUVEC_OK ||
        !gmpi_did(call, gpuvec_private_buffer_borrow(call->ctx, data, NULL, NULL, &buffer)))
        return NULL;
    return view_of(call, buffer, type, length);
}

gpuvec_vector *gmpi_take(gmpi_call *call, gpuvec_vector *vector)
{
    for (gmpi_holding *holding = call->holdings; holding; holding = holding->earlier)
        if (holding->vector == vector)
            holding->vector = NULL;
    return vector;
}

void gmpi_release_since(gmpi_call *call, const gmpi_holding *mark)
{
    while (call->holdings != mark) {
        gmpi_holding *holding = call->holdings;

        call->holdings = holding->earlier;
        gpuvec_vector_free(holding->vector);
        gpuvec_private_free(call->ctx, GPUVEC_MEMORY_HOST, holding, holding->bytes);
    }
}
