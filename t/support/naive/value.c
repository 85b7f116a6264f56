/* SPDX-License-Identifier: MIT */
/* Makes values, stretches them to a common shape, and converts them to a common type. */
#include "value.h"

#include <stdlib.h>
#include <string.h>

#include "tap.h"

void naive_refuse(evaluator *e, gpuvec_status status, const char *cause)
{
    e->verdict = (naive_verdict){.refusal = status, .cause = cause};
    longjmp(e->escape, 1);
}

void naive_give_up(evaluator *e)
{
    naive_doubt(e, NAIVE_TOO_LARGE, "too large");
    longjmp(e->escape, 1);
}

void naive_doubt(evaluator *e, naive_certainty certainty, const char *cause)
{
    if (certainty > e->verdict.certainty) {
        e->verdict.certainty = certainty;
        e->verdict.cause = cause;
    }
}

value *value_new(evaluator *e, typing kind, shape form, size_t rows, size_t cols)
{
    if (rows >= e->budget || cols >= e->budget || rows * cols >= e->budget)
        naive_give_up(e);
    e->budget -= rows * cols + 1;

    value *made = tap_allocate(1, sizeof *made + rows * cols * sizeof(element));

    made->type = kind.type;
    made->weak = kind.weak;
    made->shape = form;
    made->rows = rows;
    made->cols = cols;
    made->older = e->values;
    e->values = made;
    return made;
}

value *value_known(evaluator *e, gpuvec_type type, scalar x)
{
    value *made = value_new(e, (typing){type, true}, SHAPE_SCALAR, 1, 1);

    made->known = true;
    made->at[0].is = x;
    return made;
}

void value_collect(evaluator *e)
{
    for (value **link = &e->values; *link;) {
        value *v = *link;

        if (v->kept) {
            link = &v->older;
        } else {
            *link = v->older;
            free(v);
        }
    }
}

size_t value_size(const value *v)
{
    return v->rows * v->cols;
}

typing value_typing(const value *v)
{
    return (typing){v->type, v->weak};
}

const element *value_at(const value *v, const value *whole, size_t k)
{
    if (v->rows == whole->rows && v->cols == whole->cols)
        return &v->at[k];
    if (v->rows == 1)
        return &v->at[v->cols == 1 ? 0 : k % whole->cols];
    return &v->at[k / whole->cols];
}

bool value_has_bad(const value *v)
{
    for (size_t k = 0; k < value_size(v); k++)
        if (v->at[k].bad)
            return true;
    return false;
}

void value_may_be_evaluated(evaluator *e, const value *v)
{
    e->verdict.may_fault |= value_has_bad(v);
}

static bool is_rigid(const value *v)
{
    return v->shape == SHAPE_MATRIX && !v->elastic;
}

/* A rigid matrix's extents never stretch; any other extent of 1 does. */
static size_t common_extent(evaluator *e, value *const *operands, size_t count, shape axis)
{
    size_t extent = SIZE_MAX;

    for (size_t i = 0; i < count; i++) {
        const size_t own = axis == SHAPE_VECTOR ? operands[i]->cols : operands[i]->rows;

        if (own == 1 && !is_rigid(operands[i]))
            continue;
        if (extent != SIZE_MAX && extent != own)
            naive_refuse(e, GPUVEC_ERROR_LENGTH, "unequal lengths");
        extent = own;
    }
    return extent == SIZE_MAX ? 1 : extent;
}

value *value_broadcast(evaluator *e, typing kind, value *const *operands, size_t count)
{
    const size_t rows = common_extent(e, operands, count, SHAPE_COLUMN);
    const size_t cols = common_extent(e, operands, count, SHAPE_VECTOR);
    value *out = value_new(e, kind, SHAPE_SCALAR, rows, cols);

    out->known = true;
    out->elastic = true;
    for (size_t i = 0; i < count; i++) {
        out->shape |= operands[i]->shape;
        out->known &= operands[i]->known;
        out->elastic &= !is_rigid(operands[i]);
        if (rows * cols == 0)
            value_may_be_evaluated(e, operands[i]);
        for (size_t k = 0; k < rows * cols; k++) {
            const element *from = value_at(operands[i], out, k);

            out->at[k].bad |= from->bad;
            out->at[k].cut |= from->cut;
        }
    }
    return out;
}

typing typing_of_operand(const value *v)
{
    const bool huge_number = v->weak && v->known && v->type == GPUVEC_U64;

    return (typing){huge_number ? GPUVEC_I64 : v->type, v->weak};
}

typing typing_promote(typing kind)
{
    if (scalar_size(kind.type) < 4)
        kind.type = kind.weak ? GPUVEC_I64 : GPUVEC_I32;
    return kind;
}

typing typing_common(typing a, typing b)
{
    static const int ranks[SCALAR_TYPES] = {[GPUVEC_I32] = 1, [GPUVEC_U32] = 2, [GPUVEC_I64] = 3,
                                            [GPUVEC_U64] = 4, [GPUVEC_F32] = 5, [GPUVEC_F64] = 6};

    a = typing_promote(a);
    b = typing_promote(b);
    if (a.weak == b.weak)
        return ranks[a.type] > ranks[b.type] ? a : b;

    const typing strong = a.weak ? b : a;
    const typing weak = a.weak ? a : b;

    if (scalar_is_float(weak.type) && !scalar_is_float(strong.type))
        return (typing){GPUVEC_F64, false};
    return strong;
}

typing typing_join(value *const *operands, size_t count)
{
    typing kind = {GPUVEC_I64, true};

    /* The strong operands first, so that their order does not matter. */
    for (size_t i = 0; i < count; i++)
        if (!operands[i]->weak && (kind.weak || operands[i]->type != kind.type))
            kind = kind.weak ? value_typing(operands[i])
                             : typing_common(kind, value_typing(operands[i]));
    for (size_t i = 0; i < count; i++)
        if (operands[i]->weak)
            kind = typing_common(kind, typing_of_operand(operands[i]));
    return kind;
}

value *value_cast(evaluator *e, value *v, typing kind)
{
    value *out = value_broadcast(e, kind, &v, 1);

    for (size_t k = 0; k < value_size(v); k++)
        out->at[k].is = scalar_convert(v->at[k].is, v->type, kind.type);
    return out;
}

static bool fits(scalar x, gpuvec_type from, gpuvec_type to)
{
    if (to == GPUVEC_BOOL || scalar_is_float(to) || scalar_is_float(from))
        return true;
    if (scalar_is_signed(from) && x.i < 0)
        return x.i >= scalar_lowest(to).i;
    return x.u <= scalar_highest(to).u;
}

value *value_coerce(evaluator *e, value *v, typing kind)
{
    if (v->weak && v->known && !fits(v->at[0].is, v->type, kind.type))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "an integer does not fit");
    return v->type == kind.type ? v : value_cast(e, v, kind);
}
