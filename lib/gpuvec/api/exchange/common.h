/* SPDX-License-Identifier: MIT */
/* What the exchange formats share: the check of arguments, and types by kind and size. */
#ifndef GVEC_API_EXCHANGE_COMMON_H
#define GVEC_API_EXCHANGE_COMMON_H

#include <gpuvec-exchange.h>

#include "gpuvec/runtime/error.h"

#define GVEC_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

enum {
    GVEC_FILE_CHUNK_BYTES = 4 << 20
};

/* Starts a call that reads vector, and gives its context. */
gpuvec_status gvec_exchange_enter(const gpuvec_vector *vector, gpuvec_context **ctx);
/* Starts a call that makes *vector, and sets that to NULL. */
gpuvec_status gvec_exchange_enter_new(gpuvec_context *ctx, gpuvec_vector **vector);

/* A kind is NumPy's letter, or this for bf16, which NumPy lacks. No header can spell it. */
#define GVEC_EXCHANGE_BFLOAT ((char)1)
char gvec_exchange_kind(gpuvec_type type);
bool gvec_exchange_type(char kind, size_t bytes, gpuvec_type *type);

#endif
