/* SPDX-License-Identifier: MIT */
/*
 * libgpuvec: dense vectors, and formulas over them that run as fused kernels on a GPU or the CPU.
 *
 * gpuvec(7) has the concepts and gpuvec-formula(7) the language. Work is queued on the context's
 * stream, and a call waits only where its comment says so. One thread at a time uses a context and
 * its objects. Handles may be freed in any order, and every free accepts NULL. A call that fails
 * sets the handle that it would have made to NULL, and gpuvec_context_error() says why.
 */
#ifndef GPUVEC_H
#define GPUVEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GPUVEC_API __attribute__((visibility("default")))
#else
#define GPUVEC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpuvec_options gpuvec_options;
typedef struct gpuvec_context gpuvec_context;
typedef struct gpuvec_vector gpuvec_vector;

typedef enum gpuvec_status {
    GPUVEC_OK = 0,
    GPUVEC_ERROR_ARGUMENT = 1,  /* NULL, the wrong type or context, a read-only output */
    GPUVEC_ERROR_FORMULA = 2,   /* syntax, names or types in a formula or an operator */
    GPUVEC_ERROR_LENGTH = 3,    /* unequal lengths, a bad range, an output or pool too short */
    GPUVEC_ERROR_INDEX = 4,     /* a bad index or segment offset */
    GPUVEC_ERROR_MEMORY = 5,    /* out of memory; nothing has changed */
    GPUVEC_ERROR_OUTDATED = 6,  /* a view or pattern whose source was resized or flushed */
    GPUVEC_ERROR_LIMIT = 7,     /* past a documented limit, or a size that overflows */
    GPUVEC_ERROR_NO_DEVICE = 8, /* the GPU asked for is absent, or was inherited through fork */
    GPUVEC_ERROR_DEVICE = 9,    /* a CUDA call failed */
    GPUVEC_ERROR_IO = 10,       /* a file could not be opened, read or written */
    GPUVEC_ERROR_FORMAT = 11    /* a malformed or unsupported file or tensor */
} gpuvec_status;

typedef enum gpuvec_type {
    GPUVEC_BOOL = 0, /* one byte; any value but 0 reads as true */
    GPUVEC_I8 = 1,
    GPUVEC_I16 = 2,
    GPUVEC_I32 = 3,
    GPUVEC_I64 = 4,
    GPUVEC_U8 = 5,
    GPUVEC_U16 = 6,
    GPUVEC_U32 = 7,
    GPUVEC_U64 = 8,
    GPUVEC_F32 = 9,
    GPUVEC_F64 = 10,
    GPUVEC_F16 = 11,  /* IEEE binary16; see gpuvec-types(7) for this and those below */
    GPUVEC_BF16 = 12, /* the upper half of an f32 */
    GPUVEC_C64 = 13,  /* two f32: the real part, and then the imaginary one */
    GPUVEC_C128 = 14  /* two f64 */
} gpuvec_type;

typedef enum gpuvec_backend {
    GPUVEC_BACKEND_AUTO = 0, /* $GPUVEC_BACKEND if set, else a GPU if there is one, else the CPU */
    GPUVEC_BACKEND_CPU = 1,
    GPUVEC_BACKEND_CUDA = 2
} gpuvec_backend;

/* When formulas are compiled to native GPU code. The results are the same in every mode. */
typedef enum gpuvec_jit {
    GPUVEC_JIT_AUTO = 0,       /* $GPUVEC_JIT if set, else in the background */
    GPUVEC_JIT_OFF = 1,        /* never */
    GPUVEC_JIT_BACKGROUND = 2, /* once a formula has done enough work; no call waits */
    GPUVEC_JIT_EAGER = 3       /* before each formula's first run, which waits */
} gpuvec_jit;

/* A context on the CPU asks for host memory only. */
typedef enum gpuvec_memory {
    GPUVEC_MEMORY_HOST = 0,
    GPUVEC_MEMORY_DEVICE = 1
} gpuvec_memory;

/* These strings are static. An unknown type has the size 0. */
GPUVEC_API const char *gpuvec_version(void);
GPUVEC_API const char *gpuvec_status_text(gpuvec_status status);
GPUVEC_API const char *gpuvec_type_name(gpuvec_type type);
GPUVEC_API size_t gpuvec_type_size(gpuvec_type type);

/* ---- Options: read by gpuvec_context_new, which keeps no pointer to them ---- */

/* Returns memory aligned to 16 bytes, or NULL. The context's GPU is current for device memory. */
typedef void *gpuvec_allocate_fn(void *user, gpuvec_memory memory, size_t bytes);
/* Called once no queued work uses the memory. */
typedef void gpuvec_release_fn(void *user, gpuvec_memory memory, void *pointer, size_t bytes);

GPUVEC_API gpuvec_status gpuvec_options_new(gpuvec_options **options);
GPUVEC_API void gpuvec_options_free(gpuvec_options *options);
GPUVEC_API gpuvec_status gpuvec_options_set_backend(gpuvec_options *options,
                                                    gpuvec_backend backend);
/* The default, -1, is the calling thread's current device. */
GPUVEC_API gpuvec_status gpuvec_options_set_device(gpuvec_options *options, int device);
/* A cudaStream_t that outlives the context; NULL is CUDA's default stream. Without this call the
 * context makes its own. */
GPUVEC_API gpuvec_status gpuvec_options_set_stream(gpuvec_options *options, void *stream);
/* The default, 0, is $OMP_NUM_THREADS, else what the affinity mask and the cgroup's quota allow. */
GPUVEC_API gpuvec_status gpuvec_options_set_threads(gpuvec_options *options, int threads);
GPUVEC_API gpuvec_status gpuvec_options_set_jit(gpuvec_options *options, gpuvec_jit jit);
/* Makes errors of the traps that gpuvec_explain warns of. The default is $GPUVEC_STRICT, else off.
 */
GPUVEC_API gpuvec_status gpuvec_options_set_strict(gpuvec_options *options, bool strict);
GPUVEC_API gpuvec_status gpuvec_options_set_allocator(gpuvec_options *options,
                                                      gpuvec_allocate_fn *allocate,
                                                      gpuvec_release_fn *release, void *user);

/* A plain allocator with no pool, for hooks that only count or limit. It ignores user. */
GPUVEC_API void *gpuvec_default_allocate(void *user, gpuvec_memory memory, size_t bytes);
GPUVEC_API void gpuvec_default_release(void *user, gpuvec_memory memory, void *pointer,
                                       size_t bytes);

/* ---- Contexts ---- */

/* options may be NULL. On failure, gpuvec_context_error(NULL) has the cause. */
GPUVEC_API gpuvec_status gpuvec_context_new(const gpuvec_options *options, gpuvec_context **ctx);
GPUVEC_API void gpuvec_context_free(gpuvec_context *ctx);
/* The last failure's message, valid until the context's next call. With NULL, the calling thread's
 * last failure that had no context to go to. */
GPUVEC_API const char *gpuvec_context_error(const gpuvec_context *ctx);
/* Waits for queued work, and reports a bad index that it met. */
GPUVEC_API gpuvec_status gpuvec_context_sync(gpuvec_context *ctx);
GPUVEC_API gpuvec_backend gpuvec_context_backend(const gpuvec_context *ctx);
/* Such as "cuda (NVIDIA H200)" or "cpu (16 threads, avx2)". It lives as long as the context. */
GPUVEC_API const char *gpuvec_context_description(const gpuvec_context *ctx);
/* Why an automatic context is on the CPU, or NULL if it did not fall back. It lives as long. */
GPUVEC_API const char *gpuvec_context_fallback_reason(const gpuvec_context *ctx);
/* The CUDA device and the cudaStream_t; -1 and NULL on the CPU. */
GPUVEC_API int gpuvec_context_device(const gpuvec_context *ctx);
GPUVEC_API void *gpuvec_context_stream(const gpuvec_context *ctx);
/* Grows the formulas' scratch ahead of need; gives idle memory back. Both may wait. */
GPUVEC_API gpuvec_status gpuvec_context_reserve(gpuvec_context *ctx, size_t bytes);
GPUVEC_API gpuvec_status gpuvec_context_trim(gpuvec_context *ctx);
/* Compiles native code for the formulas and operators that have run so far, and waits for it. */
GPUVEC_API gpuvec_status gpuvec_context_warm_up(gpuvec_context *ctx);

/* ---- Vectors: lengths, offsets and strides count elements ---- */

/* Zero-filled. */
GPUVEC_API gpuvec_status gpuvec_vector_new(gpuvec_context *ctx, gpuvec_type type, size_t length,
                                           gpuvec_vector **vector);
/* On the caller's memory: device memory for a GPU context, host memory for a CPU one. It stays the
 * caller's, and must outlive the vector, its views and the work queued on them. */
GPUVEC_API gpuvec_status gpuvec_vector_wrap(gpuvec_context *ctx, gpuvec_type type, void *data,
                                            size_t length, gpuvec_vector **vector);
/* Elements first, first + stride, ... of base, with no copy. It keeps base's memory alive. */
GPUVEC_API gpuvec_status gpuvec_vector_view(const gpuvec_vector *base, size_t first, size_t length,
                                            size_t stride, gpuvec_vector **view);
GPUVEC_API void gpuvec_vector_free(gpuvec_vector *vector);

GPUVEC_API gpuvec_context *gpuvec_vector_context(const gpuvec_vector *vector);
GPUVEC_API gpuvec_type gpuvec_vector_type(const gpuvec_vector *vector);
GPUVEC_API size_t gpuvec_vector_length(const gpuvec_vector *vector);
GPUVEC_API size_t gpuvec_vector_stride(const gpuvec_vector *vector);
/* The first element's address, valid until the vector is resized or freed. Lazy vectors have none.
 */
GPUVEC_API gpuvec_status gpuvec_vector_data(const gpuvec_vector *vector, void **data);

/* Transfers to and from packed host memory of the vector's type. Reading waits; writing may. */
GPUVEC_API gpuvec_status gpuvec_vector_read(const gpuvec_vector *vector, size_t first, size_t count,
                                            void *host);
GPUVEC_API gpuvec_status gpuvec_vector_write(gpuvec_vector *vector, size_t first, size_t count,
                                             const void *host);
/* Reads elements first, first + step, ... */
GPUVEC_API gpuvec_status gpuvec_vector_read_slice(const gpuvec_vector *vector, size_t first,
                                                  size_t count, size_t step, void *host);
/* One element, in the vector's type. */
GPUVEC_API gpuvec_status gpuvec_vector_get(const gpuvec_vector *vector, size_t index, void *value);
GPUVEC_API gpuvec_status gpuvec_vector_set(gpuvec_vector *vector, size_t index, const void *value);

/* For vectors that own their memory. Resize keeps the contents and zero-fills the rest, and clear
 * resizes to 0; a new length outdates the vector's views. After a swap, views follow the memory. */
GPUVEC_API gpuvec_status gpuvec_vector_resize(gpuvec_vector *vector, size_t length);
GPUVEC_API gpuvec_status gpuvec_vector_clear(gpuvec_vector *vector);
GPUVEC_API gpuvec_status gpuvec_vector_swap(gpuvec_vector *a, gpuvec_vector *b);
/* Converts to the target's type. The lengths are equal, or the target is empty and takes the
 * source's. The two may overlap, or belong to different contexts, in which case the call waits. */
GPUVEC_API gpuvec_status gpuvec_vector_copy(gpuvec_vector *target, const gpuvec_vector *source);

/* ---- Formulas ---- */

typedef enum gpuvec_arg_kind {
    GPUVEC_ARG_VECTOR = 0, /* value.vector; type is ignored */
    GPUVEC_ARG_NUMBER = 1, /* value.i64 if signed, .u64 if unsigned or bool, .f64 or .parts */
    GPUVEC_ARG_RESULT = 2  /* value.result points to a host number of that type */
} gpuvec_arg_kind;

typedef struct gpuvec_arg {
    const char *name;
    gpuvec_arg_kind kind;
    gpuvec_type type;
    union {
        const gpuvec_vector *vector;
        int64_t i64;
        uint64_t u64;
        double f64;
        void *result;
        const void *parts; /* of a complex number, which the call reads before it returns */
    } value;
} gpuvec_arg;

/* Runs the statements in text. It waits only if an argument receives a result on the host. */
GPUVEC_API gpuvec_status gpuvec_eval(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                                     size_t count);
/* Makes a read-only vector from an expression, with no memory behind it. It sees its vectors'
 * current contents, keeps them alive, and captures numbers by value. */
GPUVEC_API gpuvec_status gpuvec_lazy(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                                     size_t count, gpuvec_vector **lazy);
/* Describes the passes that gpuvec_eval would run, and runs none. The context owns the report,
 * until its next gpuvec_explain. */
GPUVEC_API gpuvec_status gpuvec_explain(gpuvec_context *ctx, const char *text,
                                        const gpuvec_arg *args, size_t count, const char **report);

/* An argument named after the variable or member x, and one with a name of the caller's choice. */
#define GPUVEC_ARG(x) GPUVEC_ARG_OF_(#x, x)
#define GPUVEC_AS(name, value) gpuvec_arg_rename_(name, GPUVEC_ARG_OF_("", value))

/* After ctx (and the output) come the text and up to 64 arguments. */
#define GPUVEC_EVAL(ctx, ...) gpuvec_eval(ctx, GPUVEC_CALL_(__VA_ARGS__))
#define GPUVEC_LAZY(ctx, lazy, ...) gpuvec_lazy(ctx, GPUVEC_CALL_(__VA_ARGS__), lazy)
#define GPUVEC_EXPLAIN(ctx, report, ...) gpuvec_explain(ctx, GPUVEC_CALL_(__VA_ARGS__), report)

/* ---- Folds, selection and scans ---- */

/*
 * An operator, op, is "sum", "prod", "min", "max", "first", "last", "and", "or", "xor", or any
 * associative expression in a and b. Inputs may be lazy, and outputs may overlap them.
 *
 * Where a count comes out, it goes to *count, which waits, or to the length-1 integer vector
 * device_count, or to both; either may be NULL. Outputs may be longer than the count, and keep the
 * rest. One that is too short is GPUVEC_ERROR_LENGTH, from this call or the next one that waits.
 * An empty one that owns its memory takes the length that it needs, which waits.
 */

/* Folds each run of equal neighbouring keys. equal is NULL for ==, or an expression in a and b.
 * Either output may be NULL, and values may be too if out_values is. */
GPUVEC_API gpuvec_status gpuvec_reduce_by_key(const gpuvec_vector *keys,
                                              const gpuvec_vector *values, const char *equal,
                                              const char *op, gpuvec_vector *out_keys,
                                              gpuvec_vector *out_values, size_t *count,
                                              gpuvec_vector *device_count);
/* Folds initial, a number or a length-1 vector, and then the values. result is a pointer to a host
 * number, which waits, or a length-1 vector. Make both with GPUVEC_ARG; their names are ignored. */
GPUVEC_API gpuvec_status gpuvec_reduce(const gpuvec_vector *values, const char *op,
                                       gpuvec_arg initial, gpuvec_arg result);
/* Keeps, in order, the values, or the rows of values, where mask is not zero. */
GPUVEC_API gpuvec_status gpuvec_select(const gpuvec_vector *values, const gpuvec_vector *mask,
                                       gpuvec_vector *out, size_t *count,
                                       gpuvec_vector *device_count);

typedef enum gpuvec_scan_kind {
    GPUVEC_SCAN_INCLUSIVE = 0,
    GPUVEC_SCAN_EXCLUSIVE = 1 /* starts from the operator's identity */
} gpuvec_scan_kind;

/* op is as gpuvec_reduce takes it. out has the values' length, or is empty and takes it. */
GPUVEC_API gpuvec_status gpuvec_scan(const gpuvec_vector *values, const char *op,
                                     gpuvec_scan_kind kind, gpuvec_vector *out);

#ifdef __cplusplus
}
#endif

#include "gpuvec-macros.h"

#endif
