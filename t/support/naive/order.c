/* SPDX-License-Identifier: MIT */
/* What puts elements in order, or relies on their order: sort, argsort and search. */
#include <math.h>
#include <stdlib.h>

#include "tap.h"
#include "value.h"

typedef struct ranked {
    scalar key;
    size_t position;
    gpuvec_type type;
    scalar_op before;
} ranked;

/* NaN comes last, in either direction. */
static bool precedes(scalar_op before, gpuvec_type type, scalar a, scalar b)
{
    if (scalar_is_float(type) && isnan(b.f))
        return !isnan(a.f);
    return scalar_apply(before, type, a, b).u;
}

static int compare_stably(const void *left, const void *right)
{
    const ranked *a = left, *b = right;

    if (precedes(a->before, a->type, a->key, b->key))
        return -1;
    if (precedes(a->before, a->type, b->key, a->key))
        return 1;
    return (a->position > b->position) - (a->position < b->position);
}

static scalar_op direction(evaluator *e, const value *descending)
{
    if (descending && (!descending->known || scalar_is_float(descending->type)))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not a flag that the host knows");
    return descending && descending->at[0].is.u ? SCALAR_GREATER : SCALAR_LESS;
}

static value *sort(evaluator *e, const value *x, scalar_op before, bool gives_positions)
{
    need_vector(e, x);
    value_may_be_evaluated(e, x);

    value *out =
        value_new(e, gives_positions ? (typing){GPUVEC_I64, false} : value_typing(x), x->shape);
    ranked *list = tap_allocate(x->size, sizeof *list);
    const bool bad = value_has_bad(x);

    for (size_t k = 0; k < x->size; k++)
        list[k] = (ranked){x->at[k].is, k, x->type, before};
    qsort(list, x->size, sizeof *list, compare_stably);
    for (size_t k = 0; k < x->size; k++) {
        out->at[k].is = gives_positions ? (scalar){.u = list[k].position} : list[k].key;
        out->at[k].bad = bad;
    }
    free(list);
    return out;
}

static size_t count_below(const value *sorted, scalar query)
{
    size_t count = 0;

    for (size_t step = (size_t)1 << 32; step; step /= 2)
        if (count + step <= sorted->size &&
            precedes(SCALAR_LESS, sorted->type, sorted->at[count + step - 1].is, query))
            count += step;
    return count;
}

static value *search(evaluator *e, value *sorted, value *queries)
{
    const typing kind = operator_typing(e, SCALAR_LESS, sorted, queries);
    const typing work = operator_work(kind, (value *[]){sorted, queries}, 2);

    need_vector(e, sorted);
    value_may_be_evaluated(e, sorted);
    sorted = operator_operand(e, sorted, kind, work);
    queries = operator_operand(e, queries, kind, work);
    for (size_t k = 1; k < sorted->size; k++)
        if (precedes(SCALAR_LESS, work.type, sorted->at[k].is, sorted->at[k - 1].is))
            naive_doubt(e, NAIVE_UNSPECIFIED, "a search of what is not sorted");

    value *out = value_broadcast(e, (typing){GPUVEC_I64, false}, &queries, 1);

    out->known = false;
    for (size_t k = 0; k < out->size; k++)
        out->at[k].is.u = count_below(sorted, queries->at[k].is);
    return out;
}

value *call_ordering(evaluator *e, const call *site)
{
    call plain = *site;

    plain.descending = NULL;
    if (call_is(e, &plain, "sort", 1, 1))
        return sort(e, site->args[0], direction(e, site->descending), false);
    if (call_is(e, &plain, "argsort", 1, 1))
        return sort(e, site->args[0], direction(e, site->descending), true);
    if (call_is(e, site, "search", 2, 2))
        return search(e, site->args[0], site->args[1]);
    return NULL;
}
