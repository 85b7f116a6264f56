/* SPDX-License-Identifier: MIT */
/* Vectors, as the library sees them. */
#ifndef GVEC_RUNTIME_VECTOR_H
#define GVEC_RUNTIME_VECTOR_H

#include "buffer.h"

typedef struct gvec_lazy gvec_lazy;
typedef struct gvec_keyed gvec_keyed;

struct gpuvec_vector {
    gpuvec_context *ctx;
    size_t references; /* the caller's, and one for each lazy vector that reads it */
    gpuvec_type type;
    bool owner;
    bool read_only;
    size_t length;
    size_t stride;
    char *data;
    gpuvec_buffer *buffer; /* NULL for a lazy vector, and maybe for an empty one */
    uint64_t generation;   /* the buffer's, when this vector was made */
    gvec_lazy *lazy;
    gvec_keyed *keyed;

    /* Where the call that is being bound has put this vector, so that it is bound only once. */
    uint64_t binding;
    uint32_t input;
};

/* The vectors are the map's arrays, as the call that is being bound found them. */
struct gvec_keyed {
    gpuvec_keyed_source source;
    gpuvec_keyed_column column;
    gpuvec_vector values, mask, background_row;
};

/* Why a vector that is read by key cannot serve in another way. It takes the name twice. */
#define GVEC_ONLY_BY_KEY                                                                           \
    "%s is a map's column by key, and can only be read in a formula, as %s[key]"

/* A handle with a stride of 1 and nothing behind it, or NULL. */
gpuvec_vector *gvec_vector_handle(gpuvec_context *ctx, gpuvec_type type, size_t length);
/* A vector on packed back-end memory, to be passed to a formula. It needs no free. */
gpuvec_vector gvec_vector_on(gpuvec_context *ctx, gpuvec_type type, void *data, size_t length);
/* gpuvec_private_enter and gpuvec_private_check, for a call whose context comes from the vector. */
gpuvec_status gvec_vector_enter(const gpuvec_vector *vector, const char *name,
                                gpuvec_access access);
/* For a call that looks at a length before it binds the vector. */
gpuvec_status gvec_refuse_keyed(const gpuvec_vector *vector, const char *name);
gpuvec_status gvec_vector_check_range(const gpuvec_vector *vector, size_t first, size_t count,
                                      size_t step);
/* Gives an owner new memory, and takes the caller's reference to it. */
void gvec_vector_adopt(gpuvec_vector *vector, gpuvec_buffer *buffer, size_t length);

static inline bool gvec_vector_can_grow(const gpuvec_vector *vector)
{
    return vector->owner && vector->length == 0;
}

#endif
