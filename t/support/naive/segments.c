/* SPDX-License-Identifier: MIT */
/* What takes offsets: segsum, segmin, segmax and segment. */
#include <math.h>

#include "float-order.h"

static size_t count_segments(evaluator *e, const value *offsets)
{
    need_vector(e, offsets);
    need_integers(e, offsets);
    if (offsets->size == 0)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "no offsets");
    value_may_be_evaluated(e, offsets);
    return offsets->size - 1;
}

static bool offsets_are_good(evaluator *e, const value *offsets, size_t items)
{
    for (size_t k = 0; k < offsets->size; k++) {
        if (offsets->at[k].is.u > items || (k && offsets->at[k].is.u < offsets->at[k - 1].is.u)) {
            naive_doubt(e, NAIVE_UNSPECIFIED, "bad offsets");
            return false;
        }
    }
    return true;
}

/* A segment's sum starts from its first item, and not from +0. */
static element fold_segment(evaluator *e, scalar_op op, gpuvec_type type, element_run items)
{
    element out = fold_from_left(op, type, items);
    bool negative = items.count > 0;

    if (op != SCALAR_ADD || !scalar_is_float(type))
        return out;
    if (!float_order_is_free(items, 53))
        naive_doubt(e, NAIVE_UNSPECIFIED, "the order of a segment's sum");
    for (size_t k = 0; k < items.count; k++)
        negative &= signbit(items.first[k * items.step].is.f) != 0;
    if (negative)
        out.is.f = -fabs(out.is.f);
    return out;
}

static value *fold_segments(evaluator *e, scalar_op op, const value *x, const value *offsets)
{
    if (x->shape.rank > 2)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "segments of more than a matrix");

    const bool of_rows = x->shape.rank == 2;
    const size_t segments = count_segments(e, offsets), width = of_rows ? x->shape.extent[1] : 1;
    value *out = value_new(e, typing_of_fold(x->type),
                           of_rows ? shape_of_matrix(segments, width) : shape_of_vector(segments));

    value_may_be_evaluated(e, x);
    if (!offsets_are_good(e, offsets, of_rows ? x->shape.extent[0] : x->size))
        return out;
    for (size_t k = 0; k < out->size; k++) {
        const size_t start = offsets->at[k / width].is.u, end = offsets->at[k / width + 1].is.u;
        const element *first = x->at + (start < end ? start * width + k % width : 0);

        out->at[k] = fold_segment(e, op, x->type, (element_run){first, end - start, width});
    }
    return out;
}

static value *number_segments(evaluator *e, const value *offsets, size_t items)
{
    const size_t segments = count_segments(e, offsets);
    value *out = value_new(e, (typing){GPUVEC_I64, false}, shape_of_vector(items));

    if (!offsets_are_good(e, offsets, items))
        return out;
    for (size_t i = 0; i < items; i++)
        out->at[i].is.i = -1;
    for (size_t k = 0; k < segments; k++)
        for (size_t i = offsets->at[k].is.u; i < offsets->at[k + 1].is.u; i++)
            out->at[i].is.u = k;
    return out;
}

value *call_segmented(evaluator *e, const call *site)
{
    value *const *args = site->args;

    if (call_is(e, site, "segsum", 2, 2))
        return fold_segments(e, SCALAR_ADD, args[0], args[1]);
    if (call_is(e, site, "segmin", 2, 2))
        return fold_segments(e, SCALAR_MIN, args[0], args[1]);
    if (call_is(e, site, "segmax", 2, 2))
        return fold_segments(e, SCALAR_MAX, args[0], args[1]);
    if (call_is(e, site, "segment", 2, 2))
        return number_segments(e, args[0], host_count(e, args[1]));
    return NULL;
}
