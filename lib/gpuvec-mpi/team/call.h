/* SPDX-License-Identifier: MIT */
/*
 * A collective call: its status, and the memory that it frees when it ends.
 *
 * A function that takes a call returns whether it has succeeded. After a failure, the caller goes
 * straight to gmpi_close, which tells the other ranks if they do not know yet.
 */
#ifndef GMPI_CALL_H
#define GMPI_CALL_H

#include "team.h"

typedef struct gmpi_holding gmpi_holding;

typedef struct gmpi_call {
    gpuvec_context *ctx;
    gmpi_team *team;
    gmpi_subject subject;
    gpuvec_status status;
    bool concluded; /* the ranks have made their last agreement */
    gmpi_holding *holdings;
} gmpi_call;

/* alike names what the ranks must have in common. */
bool gmpi_open(gmpi_call *call, gpuvec_context *ctx, const char *name, const char *alike);
/* For an argument that was to lead to the context. No other rank can be told. */
gpuvec_status gmpi_refuse_null(const char *name);
gpuvec_status gmpi_close(gmpi_call *call);

/* Inline, so that static analysis sees them fail. */
static inline bool gmpi_did(gmpi_call *call, gpuvec_status status)
{
    call->status = status;
    return status == GPUVEC_OK;
}

#define GMPI_FAIL(call, ...) (gmpi_did(call, gpuvec_private_fail((call)->ctx, __VA_ARGS__)), false)
#define GMPI_EVAL(call, ...) gmpi_did(call, GPUVEC_EVAL((call)->ctx, __VA_ARGS__))

static inline bool gmpi_require(gmpi_call *call, const void *argument, const char *name)
{
    return argument || GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "%s is NULL", name);
}

/* Adds to what the ranks must have in common. */
void gmpi_must_match(gmpi_call *call, uint64_t word);
bool gmpi_agree(gmpi_call *call);
/* Waits for queued work, and makes the last agreement. Nothing after it may need memory. */
bool gmpi_conclude(gmpi_call *call);

/* ---- Collectives on host words. Each agrees first ---- */

/* all has count words for each rank. */
bool gmpi_all_gather(gmpi_call *call, const void *own, size_t count, void *all);
/* The sum over all ranks, and that over the earlier ones. */
bool gmpi_add_up(gmpi_call *call, uint64_t own, size_t *total, size_t *before);
bool gmpi_all_or(gmpi_call *call, uint64_t *words, size_t count);
/* From where this rank's rows for each rank start, to where each rank's rows for this one do. Both
 * end with the total. */
bool gmpi_trade_starts(gmpi_call *call, const size_t *sent, size_t *received);

/* ---- What the call holds. These give NULL after a failure ---- */

/* Zeroed, on the host. */
void *gmpi_new_array(gmpi_call *call, size_t count, size_t size);
/* Not zeroed, unless it is filled from host. */
gpuvec_vector *gmpi_new_vector(gmpi_call *call, gpuvec_type type, size_t length, const void *host);
/* On back-end memory of someone else's. */
gpuvec_vector *gmpi_vector_at(gmpi_call *call, gpuvec_type type, void *data, size_t length);
/* Takes over *vector, which a function that returned status has made. */
bool gmpi_hold(gmpi_call *call, gpuvec_status status, gpuvec_vector **vector);
/* The caller now frees it. */
gpuvec_vector *gmpi_take(gmpi_call *call, gpuvec_vector *vector);
/* Frees all that has come since call->holdings was mark. */
void gmpi_release_since(gmpi_call *call, const gmpi_holding *mark);

#endif
