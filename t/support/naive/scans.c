/* SPDX-License-Identifier: MIT */
/* Running sums, products, minima and maxima, grouped as the manual says. */
#include "value.h"

/* Rows of that length lie end to end. A level joins the groups of the level before it. */
static void scan_rows(scalar_op op, value *rows, size_t length)
{
    static const size_t groups[] = {1, 8, 256, 8192, 262144, SIZE_MAX};

    for (size_t level = 1; level < sizeof groups / sizeof groups[0]; level++) {
        for (size_t k = 0; k < rows->size; k++) {
            const size_t start = k - k % groups[level - 1];

            if (start % groups[level] == 0 || (start - 1) / length != k / length)
                continue;
            rows->at[k].is = scalar_apply(op, rows->type, rows->at[start - 1].is, rows->at[k].is);
            rows->at[k].bad |= rows->at[start - 1].bad;
        }
    }
}

/* The number that element k has once the axis is moved last. */
static size_t with_axis_last(const shape *form, size_t axis, size_t k)
{
    const point at = shape_point(form, k);
    size_t row = 0;

    for (size_t a = 0; a < form->rank; a++)
        if (a != axis)
            row = row * form->extent[a] + at.along[a];
    return row * form->extent[axis] + at.along[axis];
}

static value *scan(evaluator *e, scalar_op op, const value *x, size_t axis)
{
    value *rows = value_new(e, typing_of_fold(x->type), shape_of_vector(x->size));
    value *out = value_new(e, value_typing(rows), x->shape);

    value_may_be_evaluated(e, x);
    for (size_t k = 0; k < x->size; k++)
        rows->at[with_axis_last(&x->shape, axis, k)] =
            (element){.is = x->at[k].is, .bad = x->at[k].bad};
    scan_rows(op, rows, x->shape.extent[axis]);
    for (size_t k = 0; k < x->size; k++)
        out->at[k] = rows->at[with_axis_last(&x->shape, axis, k)];
    return out;
}

value *call_scan(evaluator *e, const call *site)
{
    static const struct {
        const char *name;
        scalar_op op;
    } scans[] = {{"cumsum", SCALAR_ADD},
                 {"cumprod", SCALAR_MULTIPLY},
                 {"cummin", SCALAR_MIN},
                 {"cummax", SCALAR_MAX}};

    for (size_t i = 0; i < sizeof scans / sizeof scans[0]; i++)
        if (call_is_along(e, site, scans[i].name, 1))
            return scan(e, scans[i].op, site->args[0], call_axis(e, site));
    return NULL;
}
