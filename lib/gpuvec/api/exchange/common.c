/* SPDX-License-Identifier: MIT */
/* What the exchange formats share: the check of arguments, and types by kind and size. */
#include "common.h"

#include "gpuvec/program/types.h"

gpuvec_status gvec_exchange_enter(const gpuvec_vector *vector, gpuvec_context **ctx)
{
    *ctx = NULL;
    if (!vector)
        return gvec_fail_null(NULL, "vector");
    *ctx = gpuvec_vector_context(vector);

    const gpuvec_status status = gpuvec_private_enter(*ctx);

    return status ? status : gpuvec_private_check(*ctx, vector, "vector", GPUVEC_ACCESS_READ);
}

gpuvec_status gvec_exchange_enter_new(gpuvec_context *ctx, gpuvec_vector **vector)
{
    if (!vector)
        return gvec_fail_null(ctx, "vector");
    *vector = NULL;
    return gpuvec_private_enter(ctx);
}

char gvec_exchange_kind(gpuvec_type type)
{
    static const char kinds[] = {[GVEC_FAMILY_TRUTH] = 'b',
                                 [GVEC_FAMILY_SIGNED] = 'i',
                                 [GVEC_FAMILY_UNSIGNED] = 'u',
                                 [GVEC_FAMILY_FLOAT] = 'f',
                                 [GVEC_FAMILY_COMPLEX] = 'c'};

    return type == GPUVEC_BF16 ? GVEC_EXCHANGE_BFLOAT : kinds[gvec_type_family(type)];
}

bool gvec_exchange_type(char kind, size_t bytes, gpuvec_type *type)
{
    for (size_t t = 0; t < GVEC_TYPE_COUNT; t++)
        if (gvec_exchange_kind((gpuvec_type)t) == kind &&
            gpuvec_type_size((gpuvec_type)t) == bytes) {
            *type = (gpuvec_type)t;
            return true;
        }
    return false;
}
