/* SPDX-License-Identifier: MIT */
/* Packs and unpacks rows of width elements, by formulas, so on the back end. */
#include "rows.h"

bool gmpi_gather_rows(gmpi_call *call, gpuvec_vector *to, const gpuvec_vector *from,
                      const gpuvec_vector *rows, size_t width)
{
    if (gpuvec_vector_length(rows) == 0)
        return true;
    if (width == 1)
        return GMPI_EVAL(call, "to = from[rows]", to, from, rows);
    return GMPI_EVAL(call, "to = matrix(from, width)[rows]", to, from, rows, width);
}

gpuvec_vector *gmpi_gather_bytes(gmpi_call *call, void *from, size_t count, size_t row_bytes,
                                 const gpuvec_vector *rows)
{
    const uintptr_t steps = (uintptr_t)from | row_bytes;
    const gpuvec_type type = steps % 8 == 0   ? GPUVEC_U64
                             : steps % 4 == 0 ? GPUVEC_U32
                             : steps % 2 == 0 ? GPUVEC_U16
                                              : GPUVEC_U8;
    const size_t width = row_bytes / gpuvec_type_size(type);
    const gpuvec_vector *source = gmpi_vector_at(call, type, from, count * width);
    gpuvec_vector *to = gmpi_new_vector(call, type, gpuvec_vector_length(rows) * width, NULL);

    return to && gmpi_gather_rows(call, to, source, rows, width) ? to : NULL;
}

bool gmpi_conclude_and_scatter(gmpi_call *call, gpuvec_vector *to, const gpuvec_vector *from,
                               const gpuvec_vector *rows, size_t width)
{
    const char *text =
        width == 1 ? "to[rows] = from" : "matrix(to, width)[rows] = matrix(from, width)";
    const gpuvec_arg args[] = {GPUVEC_ARG(to), GPUVEC_ARG(from), GPUVEC_ARG(rows),
                               GPUVEC_ARG(width)};
    const size_t count = width == 1 ? 3 : 4;

    if (gpuvec_vector_length(rows) == 0)
        return gmpi_conclude(call);
    gmpi_did(call, gpuvec_private_rehearse(call->ctx, text, args, count));
    return gmpi_conclude(call) && gmpi_did(call, gpuvec_eval(call->ctx, text, args, count));
}

bool gmpi_conclude_and_deliver(gmpi_call *call, gpuvec_vector *out, const char *name,
                               const gpuvec_vector *from, const gpuvec_vector *rows, size_t width)
{
    const bool grows = gpuvec_vector_length(out) < gpuvec_vector_length(from);

    if (!gmpi_did(call,
                  gpuvec_private_check_output(call->ctx, out, name, gpuvec_vector_length(from))))
        return false;
    if (gmpi_conclude_and_scatter(call, out, from, rows, width))
        return true;
    if (grows)
        gpuvec_vector_clear(out);
    return false;
}

bool gmpi_check_vector(gmpi_call *call, const gpuvec_vector *vector, const char *name,
                       gpuvec_type type, gpuvec_access access)
{
    if (!gmpi_did(call, gpuvec_private_check(call->ctx, vector, name, access)))
        return false;
    return gpuvec_vector_type(vector) == type ||
           GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "%s is %s, and must be %s", name,
                     gpuvec_type_name(gpuvec_vector_type(vector)), gpuvec_type_name(type));
}
