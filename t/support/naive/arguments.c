/* SPDX-License-Identifier: MIT */
/* Checks the arguments of calls and subscripts, and reads those that the host must know. */
#include "value.h"

bool call_is(evaluator *e, const call *site, const char *name, size_t fewest, size_t most)
{
    if (!token_is(&site->name, name))
        return false;
    if (site->count < fewest || site->count > most || site->axis || site->fill || site->descending)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "the wrong arguments");
    return true;
}

bool call_is_along(evaluator *e, const call *site, const char *name, size_t count)
{
    call plain = *site;

    plain.axis = NULL;
    return call_is(e, &plain, name, count, count);
}

size_t call_axis(evaluator *e, const call *site)
{
    const size_t rank = site->args[0]->shape.rank;

    if (rank == 0 || (rank > 1 && !site->axis))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "a scalar, or no axis");
    return site->axis ? host_axis(e, site->axis, rank) : 0;
}

void need_integers(evaluator *e, const value *v)
{
    if (v->type == GPUVEC_BOOL || scalar_is_float(v->type))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not an integer");
}

void need_vector(evaluator *e, const value *v)
{
    if (v->shape.rank > 1)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "an array where a vector is needed");
}

scalar host_integer(evaluator *e, const value *v)
{
    need_integers(e, v);
    if (!v->known)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not an integer that the host knows");
    return v->at[0].is;
}

uint64_t host_count(evaluator *e, const value *v)
{
    if (host_integer(e, v).i < 0)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "a negative or huge count");
    return v->at[0].is.u;
}

int64_t host_position(evaluator *e, const value *v, size_t extent)
{
    if (v->negative_literal)
        v = value_known(e, GPUVEC_I64, (scalar){.u = v->at[0].is.u + extent});
    return (int64_t)host_count(e, v);
}

size_t host_axis(evaluator *e, const value *v, size_t rank)
{
    const uint64_t axis = (uint64_t)host_position(e, v, rank);

    if (axis >= rank)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "no such axis");
    return axis;
}
