/* SPDX-License-Identifier: MIT */
/* Complex arithmetic, as operations on the parts. */
#include "complex-maths.h"

#include "gpuvec/graph/division.h"

#define RE(z) gvec_part_of(z, 0)
#define IM(z) gvec_part_of(z, 1)
/* These use the variable graph. */
#define OF(operation, a) gvec_unary(graph, GVEC_OP_##operation, a)
#define OP(operation, a, b) gvec_binary(graph, GVEC_OP_##operation, a, b)
#define WITH(operation, a, number) OP(operation, a, constant_like(graph, a, number))

enum {
    SCALE_LOG2 = 64 /* even, and more than the digits of any part */
};

static gvec_node *constant_like(gvec_graph *graph, const gvec_node *like, double number)
{
    return gvec_cast(graph, gvec_constant(graph, GVEC_KIND_f64, gvec_word_f64(number)),
                     like->is.kind);
}

static gvec_node *imaginary_or_zero(gvec_graph *graph, gvec_node *z)
{
    return gvec_is_pair(z) ? IM(z) : constant_like(graph, z, 0);
}

static gvec_node *sum(gvec_graph *graph, gvec_operation operation, gvec_node *z, gvec_node *w)
{
    gvec_node *real = gvec_binary(graph, operation, RE(z), RE(w));

    if (!gvec_is_pair(w))
        return gvec_pair(graph, real, IM(z));
    if (!gvec_is_pair(z))
        return gvec_pair(graph, real, operation == GVEC_OP_ADD ? IM(w) : OF(NEGATE, IM(w)));
    return gvec_pair(graph, real, gvec_binary(graph, operation, IM(z), IM(w)));
}

static gvec_node *product(gvec_graph *graph, gvec_node *z, gvec_node *w)
{
    gvec_node *reals = OP(MULTIPLY, RE(z), RE(w)), *others = OP(MULTIPLY, IM(z), IM(w));

    if (!gvec_is_pair(z) || !gvec_is_pair(w))
        return gvec_pair(graph, reals, others);

    gvec_node *cross = OP(MULTIPLY, RE(z), IM(w));

    cross = OP(ADD, cross, OP(MULTIPLY, IM(z), RE(w)));
    return gvec_pair(graph, OP(SUBTRACT, reals, others), cross);
}

/* Smith's method, which divides through by the divisor's larger part, and so squares nothing. */
static gvec_node *quotient(gvec_graph *graph, gvec_node *z, gvec_node *w)
{
    if (!gvec_is_pair(w))
        return gvec_pair(graph, gvec_divide(graph, GVEC_OP_DIVIDE, RE(z), w),
                         gvec_divide(graph, GVEC_OP_DIVIDE, IM(z), w));

    gvec_node *upright = OP(LESS_OR_EQUAL, OF(ABS, IM(w)), OF(ABS, RE(w)));
    gvec_node *large = gvec_select(graph, upright, RE(w), IM(w));
    gvec_node *small = gvec_select(graph, upright, IM(w), RE(w));
    /* A divisor of 0 then gives infinities. */
    gvec_node *ratio = gvec_select(graph, WITH(EQUAL, large, 0), small, OP(DIVIDE, small, large));
    gvec_node *divisor = OP(ADD, large, OP(MULTIPLY, small, ratio));
    gvec_node *x = RE(z), *y = imaginary_or_zero(graph, z);
    gvec_node *x_ratio = OP(MULTIPLY, x, ratio), *y_ratio = OP(MULTIPLY, y, ratio);
    gvec_node *real = gvec_select(graph, upright, OP(ADD, x, y_ratio), OP(ADD, x_ratio, y));
    gvec_node *imaginary =
        gvec_select(graph, upright, OP(SUBTRACT, y, x_ratio), OP(SUBTRACT, y_ratio, x));

    return gvec_pair(graph, OP(DIVIDE, real, divisor), OP(DIVIDE, imaginary, divisor));
}

gvec_node *gvec_complex_binary(gvec_graph *graph, gvec_operation operation, gvec_node *z,
                               gvec_node *w)
{
    if (operation == GVEC_OP_MULTIPLY)
        return product(graph, z, w);
    if (operation == GVEC_OP_DIVIDE)
        return quotient(graph, z, w);
    if (operation == GVEC_OP_ADD || operation == GVEC_OP_SUBTRACT)
        return sum(graph, operation, z, w);
    return gvec_binary(
        graph, operation == GVEC_OP_EQUAL ? GVEC_OP_AND : GVEC_OP_OR,
        gvec_binary(graph, operation, RE(z), RE(w)),
        gvec_binary(graph, operation, imaginary_or_zero(graph, z), imaginary_or_zero(graph, w)));
}

gvec_node *gvec_conjugate(gvec_graph *graph, gvec_node *z)
{
    return gvec_pair(graph, RE(z), OF(NEGATE, IM(z)));
}

gvec_node *gvec_angle(gvec_graph *graph, gvec_node *z)
{
    return OP(ATAN2, imaginary_or_zero(graph, z), RE(z));
}

gvec_node *gvec_squared_size(gvec_graph *graph, gvec_node *z)
{
    gvec_node *square = OP(MULTIPLY, RE(z), RE(z));

    return gvec_is_pair(z) ? OP(ADD, square, OP(MULTIPLY, IM(z), IM(z))) : square;
}

/* A large exponential is taken in halves, since its product with a sine may not overflow. */
static gvec_node *exponential(gvec_graph *graph, gvec_node *z)
{
    gvec_node *x = RE(z), *y = IM(z);
    gvec_node *is_small = WITH(LESS, x, gvec_kind_is_wide(x->is.kind) ? 709 : 88);
    gvec_node *size = OF(EXP, gvec_select(graph, is_small, x, WITH(MULTIPLY, x, 0.5)));
    gvec_node *rest = gvec_select(graph, is_small, constant_like(graph, x, 1), size);
    gvec_node *real = OP(MULTIPLY, OP(MULTIPLY, size, OF(COS, y)), rest);
    gvec_node *imaginary = OP(MULTIPLY, OP(MULTIPLY, size, OF(SIN, y)), rest);

    return gvec_pair(graph, real, gvec_select(graph, WITH(EQUAL, y, 0), y, imaginary));
}

/* The magnitudes of the parts, scaled to where their hypot neither overflows nor is subnormal. */
typedef struct scaled {
    gvec_node *is_small, *is_moderate;
    gvec_node *x, *y;
} scaled;

static gvec_node *by_scale(gvec_graph *graph, const scaled *z, double small, double moderate,
                           double large)
{
    return gvec_select(graph, z->is_small, constant_like(graph, z->x, small),
                       gvec_select(graph, z->is_moderate, constant_like(graph, z->x, moderate),
                                   constant_like(graph, z->x, large)));
}

static scaled scale(gvec_graph *graph, gvec_node *z)
{
    const double limit = gvec_kind_is_wide(z->is.kind) ? 0x1p1000 : 0x1p100;
    scaled parts = {.x = OF(ABS, RE(z))};

    parts.y = OF(ABS, IM(z));

    gvec_node *larger = OP(MAX, parts.x, parts.y);

    parts.is_small = WITH(LESS, larger, 1 / limit);
    parts.is_moderate = WITH(LESS, larger, limit);

    gvec_node *factor = by_scale(graph, &parts, ldexp(1, SCALE_LOG2), 1, ldexp(1, -SCALE_LOG2));

    parts.x = OP(MULTIPLY, parts.x, factor);
    parts.y = OP(MULTIPLY, parts.y, factor);
    return parts;
}

/* Near the unit circle, log1p of |z|^2 - 1 keeps the digits that rounding |z| would lose. */
static gvec_node *logarithm(gvec_graph *graph, gvec_node *z)
{
    const scaled parts = scale(graph, z);
    gvec_node *size = OP(HYPOT, parts.x, parts.y);
    gvec_node *far =
        OP(ADD, OF(LOG, size), by_scale(graph, &parts, -SCALE_LOG2 * M_LN2, 0, SCALE_LOG2 * M_LN2));
    gvec_node *large = OP(MAX, parts.x, parts.y), *small = OP(MIN, parts.x, parts.y);
    gvec_node *excess = OP(ADD, OP(MULTIPLY, WITH(SUBTRACT, large, 1), WITH(ADD, large, 1)),
                           OP(MULTIPLY, small, small));
    gvec_node *near = OF(LOG1P, excess), *distance = OF(ABS, excess);

    return gvec_pair(graph,
                     gvec_select(graph, WITH(LESS, distance, 0.5), WITH(MULTIPLY, near, 0.5), far),
                     gvec_angle(graph, z));
}

/* The root's larger part has no cancellation, and the other follows from it. */
static gvec_node *square_root(gvec_graph *graph, gvec_node *z)
{
    const scaled parts = scale(graph, z);
    gvec_node *twice = OP(ADD, parts.x, OP(HYPOT, parts.x, parts.y));
    gvec_node *large =
        OP(MULTIPLY, OF(SQRT, WITH(MULTIPLY, twice, 0.5)),
           by_scale(graph, &parts, ldexp(1, -SCALE_LOG2 / 2), 1, ldexp(1, SCALE_LOG2 / 2)));
    gvec_node *y = OF(ABS, IM(z)), *is_left = WITH(LESS, RE(z), 0);
    gvec_node *small = gvec_select(graph, OP(OR, WITH(EQUAL, large, 0), OF(ISINF, y)), y,
                                   OP(DIVIDE, y, OP(ADD, large, large)));

    return gvec_pair(graph, gvec_select(graph, is_left, small, large),
                     OP(COPYSIGN, gvec_select(graph, is_left, large, small), IM(z)));
}

gvec_node *gvec_complex_unary(gvec_graph *graph, gvec_operation operation, gvec_node *z)
{
    switch (operation) {
    case GVEC_OP_NEGATE:
        return gvec_pair(graph, OF(NEGATE, RE(z)), OF(NEGATE, IM(z)));
    case GVEC_OP_ABS:
        return OP(HYPOT, RE(z), IM(z));
    case GVEC_OP_EXP:
        return exponential(graph, z);
    case GVEC_OP_LOG:
        return logarithm(graph, z);
    case GVEC_OP_SQRT:
        return square_root(graph, z);
    case GVEC_OP_ISNAN:
    case GVEC_OP_ISINF:
        return OP(OR, gvec_unary(graph, operation, RE(z)), gvec_unary(graph, operation, IM(z)));
    case GVEC_OP_ISFINITE:
        return OP(AND, OF(ISFINITE, RE(z)), OF(ISFINITE, IM(z)));
    default:
        return NULL;
    }
}
