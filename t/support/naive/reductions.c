/* SPDX-License-Identifier: MIT */
/* The language's reductions: of a whole value, and along an axis. */
#include <math.h>

#include "float-order.h"

static scalar identity(scalar_op op, gpuvec_type type)
{
    if (op == SCALAR_MIN || op == SCALAR_MAX)
        return op == SCALAR_MIN ? scalar_highest(type) : scalar_lowest(type);
    return scalar_convert((scalar){.u = op == SCALAR_MULTIPLY}, GPUVEC_U64, type);
}

/* The lines of x that each give one element of the result. */
typedef struct lines {
    const value *x;
    bool whole;
    size_t axis;
    shape result;
    size_t length;
    size_t step;
} lines;

/* axis is NULL for a whole reduction. */
static lines lines_of(evaluator *e, const value *x, const value *axis)
{
    const size_t rank = x->shape.rank;
    const size_t along = axis ? host_axis(e, axis, rank ? rank : 1) : 0;

    if (!axis || rank < 2)
        return (lines){x, true, 0, shape_of_scalar(), x->size, 1};

    lines all = {x, false, along, shape_without(x->shape, along), x->shape.extent[along], 1};

    for (size_t a = along + 1; a < rank; a++)
        all.step *= x->shape.extent[a];
    return all;
}

static element_run line_at(const lines *all, size_t k)
{
    const size_t first = all->length ? k / all->step * all->step * all->length + k % all->step : 0;

    return (element_run){all->x->at + first, all->length, all->step};
}

element fold_from_left(scalar_op op, gpuvec_type type, element_run items)
{
    element out = {.is = identity(op, type)};

    for (size_t k = 0; k < items.count; k++) {
        const element *item = &items.first[k * items.step];

        out.is = scalar_apply(op, typing_of_fold(type).type, out.is, item->is);
        out.bad |= item->bad;
    }
    return out;
}

static double fold_in_order(scalar_op op, const lines *all, element_run items)
{
    const shape *form = &all->x->shape;

    if (form->rank < 2)
        return float_order_tree(op, items.first, items.count);
    if (all->whole)
        return float_order_matrix(op, items, form->extent[form->rank - 1]);
    if (all->axis == form->rank - 1)
        return float_order_row(op, items, shape_size(&all->result));
    return float_order_column(op, items, shape_size(&all->result));
}

static value *reduce(evaluator *e, scalar_op op, const value *x, const value *axis)
{
    const lines all = lines_of(e, x, axis);
    value *out = value_new(e, typing_of_fold(x->type), all.result);

    if (!all.whole)
        value_may_be_evaluated(e, x);
    for (size_t k = 0; k < out->size; k++) {
        out->at[k] = fold_from_left(op, x->type, line_at(&all, k));
        if (scalar_is_float(x->type) && op <= SCALAR_MULTIPLY && all.length > 0)
            out->at[k].is.f = fold_in_order(op, &all, line_at(&all, k));
    }
    return out;
}

static value *dot(evaluator *e, value *x, value *y, const value *axis)
{
    if (!scalar_is_float(x->type) && !scalar_is_float(y->type)) {
        x = x->weak ? x : value_cast(e, x, (typing){typing_of_fold(x->type).type, false});
        y = y->weak ? y : value_cast(e, y, (typing){typing_of_fold(y->type).type, false});
    }
    return reduce(e, SCALAR_ADD, operator_binary(e, SCALAR_MULTIPLY, x, y), axis);
}

static value *reduce_truth(evaluator *e, scalar_op op, value *x, const value *axis)
{
    value *out = reduce(e, op, value_cast(e, x, (typing){GPUVEC_BOOL, false}), axis);

    out->type = op == SCALAR_ADD ? GPUVEC_I64 : GPUVEC_BOOL;
    return out;
}

static int64_t position_of_extreme(scalar_op beats, gpuvec_type type, element_run items)
{
    size_t best = 0;

    for (size_t k = 0; k < items.count; k++) {
        const scalar x = items.first[k * items.step].is;

        if (scalar_is_float(type) && isnan(x.f))
            return (int64_t)k;
        if (scalar_apply(beats, type, x, items.first[best * items.step].is).u)
            best = k;
    }
    return items.count ? (int64_t)best : -1;
}

static value *find_extreme(evaluator *e, scalar_op beats, const value *x, const value *axis)
{
    const lines all = lines_of(e, x, axis);
    value *out = reduce(e, SCALAR_MAX, x, axis); /* for its shape and its marks */

    out->type = GPUVEC_I64;
    for (size_t k = 0; k < out->size; k++)
        out->at[k].is.i = position_of_extreme(beats, x->type, line_at(&all, k));
    return out;
}

static value *least_positive(evaluator *e, value *x, const value *axis)
{
    value *kept = value_cast(e, x, value_typing(x));

    for (size_t k = 0; k < x->size; k++)
        if (!scalar_apply(SCALAR_GREATER, x->type, x->at[k].is, (scalar){0}).u)
            kept->at[k].is = scalar_highest(x->type);
    return reduce(e, SCALAR_MIN, kept, axis);
}

static value *largest_magnitude(evaluator *e, value *x, const value *axis)
{
    value *sizes = value_cast(e, x, typing_of_fold(x->type == GPUVEC_I64 ? GPUVEC_U64 : x->type));

    for (size_t k = 0; k < x->size; k++) {
        if (scalar_is_float(x->type))
            sizes->at[k].is.f = fabs(x->at[k].is.f);
        else if (scalar_is_signed(x->type) && x->at[k].is.i < 0)
            sizes->at[k].is.u = 0 - x->at[k].is.u;
    }

    value *out = reduce(e, SCALAR_MAX, sizes, axis);

    for (size_t k = 0; x->size == 0 && k < out->size; k++)
        out->at[k].is.u = 0;
    return out;
}

/* How a norm is scaled is the library's business, so only exact sums of squares are certain. */
static value *euclidean_norm(evaluator *e, value *x, const value *axis)
{
    value *squares = value_cast(e, x, typing_of_fold(GPUVEC_F64));
    const lines all = lines_of(e, squares, axis);

    for (size_t k = 0; k < x->size; k++) {
        double *at = &squares->at[k].is.f;

        if (!isnan(*at) && *at != (float)*at)
            naive_doubt(e, NAIVE_REPEATABLE, "the rounding of a norm");
        *at *= *at;
    }

    value *out = reduce(e, SCALAR_ADD, squares, axis);

    for (size_t k = 0; k < out->size; k++) {
        if (!float_order_is_free(line_at(&all, k), 53))
            naive_doubt(e, NAIVE_REPEATABLE, "the order of a norm");
        out->at[k].is.f = sqrt(out->at[k].is.f);
    }
    return out;
}

static value *mean(evaluator *e, value *x, const value *axis)
{
    const double n = (double)lines_of(e, x, axis).length;
    value *out = reduce(e, SCALAR_ADD, value_cast(e, x, typing_of_fold(GPUVEC_F64)), axis);

    for (size_t k = 0; k < out->size; k++)
        out->at[k].is.f /= n;
    return out;
}

static value *variance(evaluator *e, value *x, const value *axis)
{
    value *d = value_cast(e, x, typing_of_fold(GPUVEC_F64));
    const lines all = lines_of(e, d, axis);
    const double n = (double)all.length;

    /* Backwards, so that each line's first element changes last. */
    for (size_t k = d->size; k-- > 0;)
        d->at[k].is.f -= d->at[k - k / all.step % all.length * all.step].is.f;

    const value *sums = reduce(e, SCALAR_ADD, d, axis);
    value *out = dot(e, d, d, axis);

    for (size_t k = 0; k < out->size; k++) {
        const double s = sums->at[k].is.f;
        const scalar spread = {.f = (out->at[k].is.f - s * s / n) / n};

        out->at[k].is = scalar_apply(SCALAR_MAX, GPUVEC_F64, spread, (scalar){.f = 0});
    }
    return out;
}

static value *reduce_matrix(evaluator *e, scalar_op op, const value *x, uint64_t axis)
{
    if (x->shape.rank != 2)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "rowsum and its kin need a matrix");
    return reduce(e, op, x, value_known(e, GPUVEC_I64, (scalar){.u = axis}));
}

static value *call_fold(evaluator *e, const call *site)
{
    static const struct {
        scalar_op op;
        const char *whole;
        const char *by_row;
        const char *by_column;
    } folds[] = {{SCALAR_ADD, "sum", "rowsum", "colsum"},
                 {SCALAR_MIN, "min", "rowmin", "colmin"},
                 {SCALAR_MAX, "max", "rowmax", "colmax"}};

    for (size_t i = 0; i < sizeof folds / sizeof folds[0]; i++) {
        if (call_is_along(e, site, folds[i].whole, 1))
            return reduce(e, folds[i].op, site->args[0], site->axis);
        if (call_is(e, site, folds[i].by_row, 1, 1))
            return reduce_matrix(e, folds[i].op, site->args[0], 1);
        if (call_is(e, site, folds[i].by_column, 1, 1))
            return reduce_matrix(e, folds[i].op, site->args[0], 0);
    }
    return NULL;
}

value *call_reduction(evaluator *e, const call *site)
{
    value *x = site->args[0];

    if (call_is_along(e, site, "prod", 1))
        return reduce(e, SCALAR_MULTIPLY, x, site->axis);
    if (call_is_along(e, site, "dot", 2) || call_is_along(e, site, "sqnorm", 1))
        return dot(e, x, site->args[site->count - 1], site->axis);
    if (call_is_along(e, site, "norm", 1))
        return euclidean_norm(e, x, site->axis);
    if (call_is_along(e, site, "infnorm", 1))
        return largest_magnitude(e, x, site->axis);
    if (call_is_along(e, site, "min_positive", 1))
        return least_positive(e, x, site->axis);
    if (call_is_along(e, site, "argmin", 1))
        return find_extreme(e, SCALAR_LESS, x, site->axis);
    if (call_is_along(e, site, "argmax", 1))
        return find_extreme(e, SCALAR_GREATER, x, site->axis);
    if (call_is_along(e, site, "any", 1))
        return reduce_truth(e, SCALAR_MAX, x, site->axis);
    if (call_is_along(e, site, "all", 1))
        return reduce_truth(e, SCALAR_MIN, x, site->axis);
    if (call_is_along(e, site, "count", 1))
        return reduce_truth(e, SCALAR_ADD, x, site->axis);
    if (call_is_along(e, site, "mean", 1))
        return mean(e, x, site->axis);
    if (call_is_along(e, site, "variance", 1))
        return variance(e, x, site->axis);
    return call_fold(e, site);
}
