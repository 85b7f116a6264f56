/* SPDX-License-Identifier: MIT */
/* The table of types, in terms of the public gpuvec_type. */
#include "types.h"

#include "gpuvec/private.h"

#define SAME_NUMBER(name, ...)                                                                     \
    _Static_assert((int)GVEC_STORED_##name == (int)GPUVEC_##name, "in the order of gpuvec_type");
GVEC_TYPES(SAME_NUMBER)

static bool is_known(gpuvec_type type)
{
    return (uint32_t)type < GVEC_TYPE_COUNT;
}

const char *gpuvec_type_name(gpuvec_type type)
{
#define SPELLING(name, spelling, ...) spelling,
    static const char *const names[] = {GVEC_TYPES(SPELLING)};

    return is_known(type) ? names[type] : "unknown";
}

size_t gpuvec_type_size(gpuvec_type type)
{
    return is_known(type) ? gvec_element_size(type) : 0;
}

gpuvec_status gvec_check_type(gpuvec_context *ctx, gpuvec_type type, const char *name)
{
    if (is_known(type))
        return GPUVEC_OK;
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "%s is %d, which is not a gpuvec_type",
                               name, (int)type);
}
