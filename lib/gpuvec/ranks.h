/* SPDX-License-Identifier: MIT */
/* What libgpuvec and libgpuvec-mpi lend to each other, on the terms of private.h. */
#ifndef GPUVEC_RANKS_H
#define GPUVEC_RANKS_H

#include "gpuvec/private.h"
#include "gpuvec/program/exchange.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One exchange step. Both arrays are in back-end memory, and have the words of all its parts. */
typedef struct gpuvec_exchange {
    uint64_t first; /* how many parts the formula has before these */
    uint64_t count;
    const uint64_t *parts;
    const uint64_t *outgoing;
    uint64_t *incoming;
} gpuvec_exchange;

/*
 * The other ranks, as formulas see them. A collective formula calls begin, and then, for as long as
 * nothing fails, start and its exchanges. It always ends with finish, which may be called twice.
 * Each takes this rank's status so far, and gives one that all ranks share.
 */
typedef struct gpuvec_ranks gpuvec_ranks;

struct gpuvec_ranks {
    void (*begin)(gpuvec_ranks *ranks, const char *text);
    /* No exchange has more parts and words, taken together, than size. */
    gpuvec_status (*start)(gpuvec_ranks *ranks, gpuvec_status status, size_t size);
    gpuvec_status (*exchange)(gpuvec_ranks *ranks, const gpuvec_exchange *exchange);
    gpuvec_status (*finish)(gpuvec_ranks *ranks, gpuvec_status status);
    /* The context is closing, and can still free memory. */
    void (*close)(gpuvec_ranks *ranks);
};

/* NULL until a communicator is attached. */
GPUVEC_API gpuvec_ranks *gpuvec_private_ranks(const gpuvec_context *ctx);
GPUVEC_API void gpuvec_private_set_ranks(gpuvec_context *ctx, gpuvec_ranks *ranks);
/* Unless a device is set, a GPU context takes this one, modulo the number of devices. */
GPUVEC_API void gpuvec_private_set_local_rank(gpuvec_options *options, int local_rank);

/* Host memory that a GPU copies directly, so GPUVEC_COPY_WITHIN can queue a copy to or from it.
 * Freeing it waits. */
GPUVEC_API gpuvec_status gpuvec_private_allocate_pinned(gpuvec_context *ctx, size_t bytes,
                                                        void **pointer);
GPUVEC_API void gpuvec_private_free_pinned(gpuvec_context *ctx, void *pointer, size_t bytes);

/* Does all of gpuvec_eval that can fail on the host, and runs nothing. If no output has to grow,
 * the same call of gpuvec_eval, made next, needs no memory. */
GPUVEC_API gpuvec_status gpuvec_private_rehearse(gpuvec_context *ctx, const char *text,
                                                 const gpuvec_arg *args, size_t count);

#ifdef __cplusplus
}
#endif

#endif
