/* SPDX-License-Identifier: MIT */
/* Random numbers for a formula's operands, and variations on a formula that keep its text. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "generator.h"
#include "naive/scalar.h"
#include "tap.h"

static size_t draw(random_formula *formula, size_t bound)
{
    return (size_t)(tap_random(&formula->state) % bound);
}

size_t below(generator *g, size_t bound)
{
    return draw(g->out, bound);
}

bool chance(generator *g, unsigned percent)
{
    return below(g, 100) < percent;
}

static scalar random_float(random_formula *formula, flavour kind)
{
    static const double edges[] = {0,       0.5,      1.5,     2.5,     127.5,      255.5,
                                   32768,   0x1p24,   0x1p31,  0x1p32,  0x1p53,     0x1p63,
                                   0x1p64,  0x1p-149, FLT_MIN, FLT_MAX, 0x1p-1074,  DBL_MIN,
                                   DBL_MAX, INFINITY, NAN,     1,       0x1p31 - 1, 0.5 - 0x1p-54};
    const double sign = draw(formula, 2) ? 1 : -1;

    if (kind == FLAVOUR_WILD)
        return (scalar){.f = sign * edges[draw(formula, COUNT_OF(edges))]};
    if (kind == FLAVOUR_TAME)
        return (scalar){.f = sign * (double)draw(formula, 33) / 4};

    const double digits = (double)(tap_random(&formula->state) >> 11);

    return (scalar){.f = sign * ldexp(digits, (int)draw(formula, 8) - 55)};
}

static scalar random_integer(random_formula *formula, flavour kind, gpuvec_type type)
{
    const uint64_t bits = tap_random(&formula->state);
    const uint64_t nudge = draw(formula, 3);

    if (type == GPUVEC_BOOL)
        return (scalar){.u = kind == FLAVOUR_WILD ? nudge * 127 : bits & 1};
    if (kind == FLAVOUR_TAME)
        return (scalar){.u = bits % 17 - (scalar_is_signed(type) ? 8 : 0)};
    if (kind == FLAVOUR_ROUGH)
        return (scalar){.u = bits >> draw(formula, 64)};

    const uint64_t edges[] = {0, scalar_lowest(type).u, scalar_highest(type).u, 32, 64};

    return (scalar){.u = edges[bits % COUNT_OF(edges)] + nudge - 1};
}

void fill_with_contents(random_formula *formula, operand *item)
{
    const bool counts = item->kind != OPERAND_OWNER && !scalar_is_float(item->type);

    for (size_t k = 0; k < item->length; k++) {
        flavour kind = (flavour)formula->flavour;
        scalar x;

        if (kind == FLAVOUR_WILD && draw(formula, 3))
            kind = draw(formula, 2) ? FLAVOUR_TAME : FLAVOUR_ROUGH;
        if (counts) /* so that it fits every type */
            x.u = draw(formula, item->type == GPUVEC_BOOL ? 2 : 40);
        else if (scalar_is_float(item->type))
            x = random_float(formula, kind);
        else
            x = random_integer(formula, kind, item->type);
        scalar_store(item->type, item->data, k, x);
    }
}

static size_t extent_of(const operand *view)
{
    return view->length ? (view->length - 1) * view->stride + 1 : 0;
}

static void move_view(random_formula *formula, operand *view)
{
    const size_t place = draw(formula, (size_t)(view - formula->scene->operands));
    const operand *other = &formula->scene->operands[place];

    if (other->kind == OPERAND_OWNER && formula->variable[place] && other->type == view->type &&
        other->length > extent_of(view))
        view->owner = place;

    const size_t room = formula->scene->operands[view->owner].length - extent_of(view);

    view->first = draw(formula, (room < 6 ? room : 6) + 1);
}

static bool has_views(const scenario *scene, size_t owner)
{
    for (size_t i = owner + 1; i < scene->count; i++) {
        const operand *item = &scene->operands[i];

        if ((item->kind == OPERAND_VIEW || item->kind == OPERAND_WRAP) && item->owner == owner)
            return true;
    }
    return false;
}

/* Either is likely to make the formula a mistake, which a cached plan must not hide. */
static void change_length_or_type(random_formula *formula, operand *item)
{
    if (draw(formula, 2) && item->kind == OPERAND_OWNER)
        item->length = draw(formula, 2) ? 1 : item->length + 1;
    else
        item->type = (gpuvec_type)draw(formula, SCALAR_TYPES);
    free(item->data);
    item->data = tap_allocate(item->length, scalar_size(item->type));
}

void random_formula_vary(random_formula *formula)
{
    scenario *scene = formula->scene;
    const size_t changed = draw(formula, 3 * scene->count + 1);

    for (size_t i = 0; i < scene->count; i++) {
        operand *item = &scene->operands[i];

        if (item->kind == OPERAND_VIEW || item->kind == OPERAND_WRAP)
            move_view(formula, item);
        if (!formula->variable[i])
            continue;
        if (i == changed && !has_views(scene, i))
            change_length_or_type(formula, item);
        fill_with_contents(formula, item);
    }
}
