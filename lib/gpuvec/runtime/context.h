/* SPDX-License-Identifier: MIT */
/* The context and its options, as the library sees them. */
#ifndef GVEC_RUNTIME_CONTEXT_H
#define GVEC_RUNTIME_CONTEXT_H

#include "backend.h"
#include "error.h"
#include "memory.h"
#include "scratch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GVEC_MESSAGE_BYTES = 1024,
    GVEC_MOST_THREADS = 1024
};

/* Lengths stay below this, so that sums of indices cannot overflow. */
#define GVEC_LENGTH_LIMIT (INT64_C(1) << 62)

struct gpuvec_options {
    gpuvec_backend backend;
    gpuvec_jit jit;
    int32_t device;
    int32_t threads;
    bool has_local_rank;
    int32_t local_rank;
    bool has_strict;
    bool strict;
    bool has_stream;
    void *stream;
    bool has_allocator;
    gpuvec_allocate_fn *allocate;
    gpuvec_release_fn *release;
    void *user;
};

/* What kernels write to the host. */
typedef struct gvec_inbox {
    gvec_fault fault;
    gpuvec_mailbox mailbox;
    uint32_t last_idle_probe; /* that found the GPU idle */
    uint32_t gate;            /* as the latest test with a ticket left it */
} gvec_inbox;

typedef struct gvec_gpu {
    int32_t architecture; /* 90 for sm_90 */
    int32_t toolkit;      /* that built the bytecode kernel */
    int32_t processors;
    int32_t shared_bytes; /* the most that a block can have */
    uint32_t idle_probes;
    bool owns_stream;
    size_t memory_bytes;
    void *driver_context; /* a CUcontext */
    void *memory_pool;    /* a cudaMemPool_t, or NULL where the allocator serves */
    struct gvec_pool_member *pool_member;
    void *last_work;      /* a cudaEvent_t, only if the stream is cudaStreamPerThread */
    uint64_t last_thread; /* that recorded it */
    void *exit_wait;      /* see kernels/gpuvec/cuda-thread-exit.cuh */
} gvec_gpu;

enum {
    GVEC_MOST_PARAMETER_WORDS = 4000
};

/* From CUDA 12.1 on, a kernel's parameters can hold 32 KiB. */
static inline size_t gvec_most_parameter_words(const gvec_gpu *gpu)
{
    return gpu->toolkit >= 12010 ? (size_t)GVEC_MOST_PARAMETER_WORDS : (size_t)GVEC_PASS_WORDS;
}

struct gvec_lazy;

/* What the runtime needs of the layers above it, since any free may be the last. */
typedef struct gvec_upcalls {
    void (*close_context)(gpuvec_context *ctx);
    void (*free_lazy)(gpuvec_context *ctx, struct gvec_lazy *lazy);
    gpuvec_status (*check_lazy)(const gpuvec_vector *vector, const char *name);
    gpuvec_status (*fail_at_site)(gpuvec_context *ctx, gpuvec_status status, uint64_t site,
                                  const char *cause);
} gvec_upcalls;

struct gpuvec_context {
    /* Atomic, as a buffer's is: any thread may delete an exported tensor. */
    size_t references;
    const gvec_backend *backend;
    const gvec_upcalls *upcalls;
    gpuvec_options options; /* with every default resolved */
    gvec_gpu gpu;
    uint32_t fork_count;
    const char *fatal; /* CUDA's static text for the error that ended the context */

    gvec_inbox *inbox;
    gvec_control *control;
    uint64_t last_ticket;
    gvec_scratch scratch[GPUVEC_SCRATCH_AREAS];
    gvec_scratch *outgrown;

    struct gvec_pool *pool;
    struct gvec_cache *cache;
    struct gvec_kernels *kernels;
    struct gpuvec_ranks *ranks; /* NULL without a communicator */

    char description[96];
    char fallback_reason[256]; /* empty unless a GPU was tried first */
    char message[GVEC_MESSAGE_BYTES];
};

void gvec_watch_forks(void);
/* How many times this process's ancestors have forked since gvec_watch_forks was first called. */
uint32_t gvec_fork_count(void);

#ifdef __cplusplus
}
#endif

#endif
