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

value *value_new(evaluator *e, typing kind, shape form)
{
    const size_t size = shape_size(&form);

    for (size_t a = 0; a < form.rank; a++)
        if (form.extent[a] >= e->budget)
            naive_give_up(e);
    if (size >= e->budget)
        naive_give_up(e);
    e->budget -= size + 1;

    value *made = tap_allocate(1, sizeof *made + size * sizeof(element));

    made->type = kind.type;
    made->weak = kind.weak;
    made->shape = form;
    made->size = size;
    made->older = e->values;
    e->values = made;
    return made;
}

value *value_known(evaluator *e, gpuvec_type type, scalar x)
{
    value *made = value_new(e, (typing){type, true}, shape_of_scalar());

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

value *value_part(evaluator *e, const value *source, shape form)
{
    value *out = value_new(e, value_typing(source), form);

    out->home = source->home && source->home->kind != OPERAND_RESULT ? source->home : NULL;
    out->alias = source->alias;
    out->scattered = source->scattered;
    out->uneven = source->uneven;
    return out;
}

bool value_is_uneven(const value *v)
{
    for (size_t k = 2; k < v->size; k++)
        if (v->at[k].position - v->at[k - 1].position != v->at[1].position - v->at[0].position)
            return true;
    return v->uneven;
}

value *value_reshape(evaluator *e, const value *source, shape form)
{
    value *out = value_part(e, source, form);

    out->uneven = value_is_uneven(source);
    for (size_t k = 0; k < out->size; k++) {
        out->at[k] = source->at[k];
        out->at[k].cut = false;
    }
    return out;
}

typing value_typing(const value *v)
{
    return (typing){v->type, v->weak};
}

const element *value_at(const value *v, const value *whole, size_t k)
{
    if (v->size == whole->size || v->size == 1)
        return &v->at[v->size == 1 ? 0 : k];

    const point at = shape_point(&whole->shape, k);
    const size_t missing = whole->shape.rank - v->shape.rank;
    point own = {{0}};

    for (size_t a = 0; a < v->shape.rank; a++)
        own.along[a] = v->shape.extent[a] == 1 ? 0 : at.along[missing + a];
    return &v->at[shape_number(&v->shape, &own)];
}

bool value_has_bad(const value *v)
{
    for (size_t k = 0; k < v->size; k++)
        if (v->at[k].bad)
            return true;
    return false;
}

void value_may_be_evaluated(evaluator *e, const value *v)
{
    e->verdict.may_fault |= value_has_bad(v);
}

static shape common_shape(evaluator *e, shape a, shape b)
{
    while (a.rank < b.rank)
        a = shape_with(a, 0, 1);
    while (b.rank < a.rank)
        b = shape_with(b, 0, 1);
    for (size_t axis = 0; axis < a.rank; axis++) {
        if (a.extent[axis] == 1)
            a.extent[axis] = b.extent[axis];
        else if (b.extent[axis] != 1 && b.extent[axis] != a.extent[axis])
            naive_refuse(e, GPUVEC_ERROR_LENGTH, "unequal extents");
    }
    return a;
}

value *value_broadcast(evaluator *e, typing kind, value *const *operands, size_t count)
{
    shape form = shape_of_scalar();

    for (size_t i = 0; i < count; i++)
        form = common_shape(e, form, operands[i]->shape);

    value *out = value_new(e, kind, form);

    out->known = true;
    for (size_t i = 0; i < count; i++) {
        out->known &= operands[i]->known;
        if (out->size == 0)
            value_may_be_evaluated(e, operands[i]);
        for (size_t k = 0; k < out->size; k++) {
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

typing typing_of_fold(gpuvec_type type)
{
    if (scalar_is_float(type))
        return (typing){GPUVEC_F64, true};
    return (typing){type == GPUVEC_U64 ? GPUVEC_U64 : GPUVEC_I64, true};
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

    for (size_t k = 0; k < v->size; k++)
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
