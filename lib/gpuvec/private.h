/* SPDX-License-Identifier: MIT */
/*
 * What libgpuvec lends to libgpusparse. This header is not installed, and its symbols are versioned
 * GPUVEC_PRIVATE_<release>, outside the ABI promise.
 *
 * "Back-end memory" is device memory in a GPU context and host memory in a CPU one.
 */
#ifndef GPUVEC_PRIVATE_H
#define GPUVEC_PRIVATE_H

#include <gpusparse-search.h>
#include <gpuvec.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Lifetime and errors ---- */

GPUVEC_API void gpuvec_private_retain(gpuvec_context *ctx);
GPUVEC_API void gpuvec_private_release(gpuvec_context *ctx);
/* Starts every public call that can fail: refuses NULL, a context that met a fatal CUDA error, and
 * a GPU context inherited through fork. */
GPUVEC_API gpuvec_status gpuvec_private_enter(gpuvec_context *ctx);
/* Whether to refuse what is valid but hardly ever meant: see gpuvec_options_set_strict(3). */
GPUVEC_API bool gpuvec_private_strict(const gpuvec_context *ctx);
/* Sets the message and returns status. With a NULL ctx the message goes to the calling thread. */
GPUVEC_API gpuvec_status gpuvec_private_fail(gpuvec_context *ctx, gpuvec_status status,
                                             const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Turns a failed cudaError_t into a status. A fatal one fails every later call as well. */
GPUVEC_API gpuvec_status gpuvec_private_cuda_failed(gpuvec_context *ctx, int code,
                                                    const char *text);

/* Fails while the stream is being captured into a CUDA graph. A call that will wait, or that keeps
 * on the host what its work has done, asks before it queues anything. action is such as "wait". */
GPUVEC_API gpuvec_status gpuvec_private_refuse_capture(gpuvec_context *ctx, const char *action);

typedef gpuvec_status gpuvec_device_fn(gpuvec_context *ctx, void *user);

/* Runs body, which queues work, with the device current and no harm to other streams' captures. */
GPUVEC_API gpuvec_status gpuvec_private_on_device(gpuvec_context *ctx, gpuvec_device_fn *body,
                                                  void *user);

/* ---- Memory ---- */

/* Not zeroed. GPUVEC_MEMORY_DEVICE means back-end memory. Zero bytes give NULL. Device memory
 * is for use in the order of the stream: it may be freed with work queued. free accepts NULL. */
GPUVEC_API gpuvec_status gpuvec_private_allocate(gpuvec_context *ctx, gpuvec_memory memory,
                                                 size_t bytes, void **pointer);
GPUVEC_API void gpuvec_private_free(gpuvec_context *ctx, gpuvec_memory memory, void *pointer,
                                    size_t bytes);

/* Separate areas, so that a caller can hold one across a call that uses an earlier one. */
typedef enum gpuvec_scratch_area {
    GPUVEC_SCRATCH_FORMULA,   /* formulas and folds */
    GPUVEC_SCRATCH_ALGORITHM, /* transfers, select, scan and files */
    GPUVEC_SCRATCH_SPARSE_BATCH,
    GPUVEC_SCRATCH_SPARSE_WORK,
    GPUVEC_SCRATCH_SPARSE_RANKS,
    GPUVEC_SCRATCH_AREAS
} gpuvec_scratch_area;

/* Back-end memory aligned to 256 bytes. It and its contents last until the area grows or is
 * trimmed. */
GPUVEC_API gpuvec_status gpuvec_private_scratch(gpuvec_context *ctx, gpuvec_scratch_area area,
                                                size_t bytes, void **pointer);

typedef enum gpuvec_copy_direction {
    GPUVEC_COPY_WITHIN,    /* queued; the ranges do not overlap */
    GPUVEC_COPY_FROM_HOST, /* the host memory is free for reuse on return */
    GPUVEC_COPY_TO_HOST    /* waits, as gpuvec_context_sync does */
} gpuvec_copy_direction;

GPUVEC_API gpuvec_status gpuvec_private_copy(gpuvec_context *ctx, void *target, const void *source,
                                             size_t bytes, gpuvec_copy_direction direction);
GPUVEC_API gpuvec_status gpuvec_private_zero(gpuvec_context *ctx, void *target, size_t bytes);

/* ---- Small results, without a copy or a stream wait ---- */

#define GPUVEC_MAILBOX_WORDS 1024

/* Host memory that kernels can write at the same address. The last kernel fills words, and then
 * releases its ticket to delivered at system scope. Any formula may overwrite words. */
typedef struct gpuvec_mailbox {
    uint64_t delivered;
    uint64_t words[GPUVEC_MAILBOX_WORDS];
} gpuvec_mailbox;

/* Gives the mailbox and a ticket that was never used before. */
GPUVEC_API gpuvec_mailbox *gpuvec_private_mailbox(gpuvec_context *ctx, uint64_t *ticket);
/* The mailbox again, or NULL if the ticket is 0 or later work may have overwritten its words. */
GPUVEC_API const gpuvec_mailbox *gpuvec_private_mailbox_of(const gpuvec_context *ctx,
                                                           uint64_t ticket);
/* Waits for that ticket, or for the stream to drain. Reports what gpuvec_context_sync would. */
GPUVEC_API gpuvec_status gpuvec_private_await(gpuvec_context *ctx, uint64_t ticket);

/* A word of back-end memory that is not zero, in stream order, if the next wait will report a
 * fault. */
GPUVEC_API const uint32_t *gpuvec_private_fault_flag(const gpuvec_context *ctx);

/* ---- CPU threads ---- */

typedef void gpuvec_task_fn(void *user, size_t task, size_t worker);

/* The bound on worker. No two tasks run at once with the same one. */
GPUVEC_API size_t gpuvec_private_workers(const gpuvec_context *ctx);
/* Runs tasks 0 to count - 1 in the default floating-point mode, and returns when all are done. It
 * cannot fail, and does not nest. */
GPUVEC_API void gpuvec_private_parallel_for(gpuvec_context *ctx, size_t count, gpuvec_task_fn *run,
                                            void *user);

/* ---- Buffers: counted back-end memory that vectors can look at ---- */

typedef struct gpuvec_buffer gpuvec_buffer;

/* Not zeroed. */
GPUVEC_API gpuvec_status gpuvec_private_buffer_new(gpuvec_context *ctx, size_t bytes,
                                                   gpuvec_buffer **buffer);
/* On memory of someone else's. done, which may be NULL, runs once no vector or queued work uses it.
 * It does not run if this call fails. */
GPUVEC_API gpuvec_status gpuvec_private_buffer_borrow(gpuvec_context *ctx, void *data,
                                                      void (*done)(void *user), void *user,
                                                      gpuvec_buffer **buffer);
GPUVEC_API void gpuvec_private_buffer_release(gpuvec_buffer *buffer);
GPUVEC_API void *gpuvec_private_buffer_data(const gpuvec_buffer *buffer);
/* Makes every vector that now looks at the buffer give GPUVEC_ERROR_OUTDATED. */
GPUVEC_API void gpuvec_private_buffer_outdate(gpuvec_buffer *buffer);

typedef enum gpuvec_access {
    GPUVEC_ACCESS_READ,
    GPUVEC_ACCESS_WRITE
} gpuvec_access;

/* A view that starts at data, inside the buffer, and keeps the buffer alive. */
GPUVEC_API gpuvec_status gpuvec_private_buffer_view(gpuvec_buffer *buffer, gpuvec_type type,
                                                    void *data, size_t length, size_t stride,
                                                    gpuvec_access access, gpuvec_vector **view);

/* ---- Vectors that formulas read by key ---- */

/* A map's column as it is now. Arrays are in back-end memory, with a row for each of slots. */
typedef struct gpuvec_keyed_column {
    const void *map; /* the same for columns that share their keys */
    gpusparse_view keys;
    size_t slots;
    const void *values;
    const uint8_t *mask;        /* NULL, or like values */
    const void *background_row; /* NULL, or one row */
    uint64_t background;        /* otherwise the bits of every element, or of each part of one */
} gpuvec_keyed_column;

typedef struct gpuvec_keyed_source {
    size_t width; /* 0 for a vector that only says whether a key is stored */
    /* Runs for each call that takes the vector. name is what messages call that. */
    gpuvec_status (*describe)(void *user, const char *name, gpuvec_keyed_column *column);
    void (*release)(void *user);
    void *user;
} gpuvec_keyed_source;

/* release runs when the vector is freed, and not if this call fails. */
GPUVEC_API gpuvec_status gpuvec_private_keyed_vector(gpuvec_context *ctx, gpuvec_type type,
                                                     const gpuvec_keyed_source *source,
                                                     gpuvec_vector **vector);

/* ---- Vectors as arguments; name is what messages call them ---- */

/* Refuses NULL, another context's, an outdated one, one that is read by key, and a write to a lazy
 * or read-only one. */
GPUVEC_API gpuvec_status gpuvec_private_check(gpuvec_context *ctx, const gpuvec_vector *vector,
                                              const char *name, gpuvec_access access);
/* Checks an output and its length. An empty one that owns its memory is resized to length. */
GPUVEC_API gpuvec_status gpuvec_private_check_output(gpuvec_context *ctx, gpuvec_vector *vector,
                                                     const char *name, size_t length);
/* The elements' address if they are packed in memory; NULL for a lazy, strided or empty vector. */
GPUVEC_API void *gpuvec_private_packed(const gpuvec_vector *vector);
/* Queues a copy of any vector to packed back-end memory of that type, and the reverse. */
GPUVEC_API gpuvec_status gpuvec_private_pack(const gpuvec_vector *source, gpuvec_type type,
                                             void *target);
GPUVEC_API gpuvec_status gpuvec_private_unpack(gpuvec_vector *target, gpuvec_type type,
                                               const void *source);
/* Checks an operator of gpuvec_reduce_by_key, the segmented fold, for values of that type. */
GPUVEC_API gpuvec_status gpuvec_private_check_operator(gpuvec_context *ctx, const char *op,
                                                       gpuvec_type type);

#ifdef __cplusplus
}
#endif

#endif
