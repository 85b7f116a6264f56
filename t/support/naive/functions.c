/* SPDX-License-Identifier: MIT */
/* The language's casts and element-wise functions on whole values. */
#include <math.h>
#include <string.h>

#include "gpuvec/program/normal.h"
#include "philox.h"
#include "value.h"

typedef enum trait {
    EXACT = 0,
    PREDICATE = 1,
    READS_SIGN = 2, /* of its last argument, which is unspecified for a NaN */
    TRANSCENDENTAL = 4
} trait;

typedef struct function {
    const char *name;
    size_t arity;
    int traits;
    double (*compute)(const double *x, gpuvec_type type);
} function;

static double pick_number(scalar_op op, const double *x)
{
    if (isnan(x[0]) || isnan(x[1]))
        return isnan(x[0]) ? x[1] : x[0];
    return scalar_apply(op, GPUVEC_F64, (scalar){.f = x[0]}, (scalar){.f = x[1]}).f;
}

/* The result is rounded to the type afterwards. */
#define EXACT_FUNCTIONS(X)                                                                         \
    X(fabs, 1, EXACT, fabs(x[0]))                                                                  \
    X(sqrt, 1, EXACT, sqrt(x[0]))                                                                  \
    X(rsqrt, 1, EXACT, 1 / (type == GPUVEC_F32 ? sqrtf((float)x[0]) : sqrt(x[0])))                 \
    X(floor, 1, EXACT, floor(x[0]))                                                                \
    X(ceil, 1, EXACT, ceil(x[0]))                                                                  \
    X(trunc, 1, EXACT, trunc(x[0]))                                                                \
    X(round, 1, EXACT, round(x[0]))                                                                \
    X(rint, 1, EXACT, rint(x[0]))                                                                  \
    X(nearbyint, 1, EXACT, nearbyint(x[0]))                                                        \
    X(fmin, 2, EXACT, pick_number(SCALAR_MIN, x))                                                  \
    X(fmax, 2, EXACT, pick_number(SCALAR_MAX, x))                                                  \
    X(fmod, 2, EXACT, fmod(x[0], x[1]))                                                            \
    X(fdim, 2, EXACT, fdim(x[0], x[1]))                                                            \
    X(copysign, 2, READS_SIGN, copysign(x[0], x[1]))                                               \
    X(fma, 3, EXACT,                                                                               \
      type == GPUVEC_F32 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]))    \
    X(isnan, 1, PREDICATE, isnan(x[0]) != 0)                                                       \
    X(isinf, 1, PREDICATE, isinf(x[0]) != 0)                                                       \
    X(isfinite, 1, PREDICATE, isfinite(x[0]) != 0)                                                 \
    X(signbit, 1, PREDICATE | READS_SIGN, signbit(x[0]) != 0)

#define DEFINE(name, arity, traits, formula)                                                       \
    static double compute_##name(const double *x, gpuvec_type type)                                \
    {                                                                                              \
        (void)type;                                                                                \
        return formula;                                                                            \
    }
EXACT_FUNCTIONS(DEFINE)

static value *apply(evaluator *e, const function *callee, const call *site)
{
    typing kind = typing_join(site->args, site->count);
    value *args[3];

    if (!scalar_is_float(kind.type))
        kind.type = GPUVEC_F64;
    for (size_t i = 0; i < site->count; i++)
        args[i] = value_coerce(e, site->args[i], kind);

    value *out = value_broadcast(e, kind, args, site->count);

    if (callee->traits & PREDICATE)
        out->type = GPUVEC_BOOL;
    if (callee->traits & TRANSCENDENTAL) {
        naive_doubt(e, NAIVE_UNSPECIFIED, "a transcendental function");
        out->known = false;
        return out;
    }
    for (size_t k = 0; k < out->size; k++) {
        double x[3] = {0};

        for (size_t i = 0; i < site->count; i++)
            x[i] = value_at(args[i], out, k)->is.f;
        if (callee->traits & READS_SIGN && isnan(x[site->count - 1]))
            naive_doubt(e, NAIVE_UNSPECIFIED, "the sign of a NaN");
        out->at[k].is =
            scalar_convert((scalar){.f = callee->compute(x, kind.type)}, GPUVEC_F64, out->type);
    }
    return out;
}

static value *absolute(evaluator *e, value *x)
{
    const typing kind = typing_promote(typing_of_operand(x));
    value *out = value_cast(e, value_coerce(e, x, kind), kind);

    for (size_t k = 0; k < out->size; k++) {
        scalar *at = &out->at[k].is;

        if (scalar_is_float(out->type))
            at->f = fabs(at->f);
        else if (scalar_is_signed(out->type) && at->i < 0)
            *at = scalar_apply(SCALAR_SUBTRACT, out->type, (scalar){0}, *at);
    }
    return out;
}

static value *clamp(evaluator *e, value *const args[3])
{
    const typing kind = typing_join(args, 3);
    const typing work = operator_work(kind, args, 3);
    value *same[3];

    for (size_t i = 0; i < 3; i++)
        same[i] = value_cast(e, operator_operand(e, args[i], kind, work), work);
    return value_cast(
        e,
        operator_binary(e, SCALAR_MIN, operator_binary(e, SCALAR_MAX, same[0], same[1]), same[2]),
        kind);
}

static value *float_bits(evaluator *e, value *x)
{
    if (!scalar_is_float(x->type))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "the bits of what is no float");

    const bool narrow = x->type == GPUVEC_F32;
    value *out = value_broadcast(e, (typing){narrow ? GPUVEC_U32 : GPUVEC_U64, false}, &x, 1);

    for (size_t k = 0; k < out->size; k++) {
        const float single = (float)x->at[k].is.f;
        uint32_t word;

        if (isnan(single))
            naive_doubt(e, NAIVE_UNSPECIFIED, "the bits of a NaN");
        memcpy(&word, &single, sizeof word);
        out->at[k].is.u = narrow ? word : x->at[k].is.u;
    }
    return out;
}

static uint64_t count_ones(uint64_t word, size_t width)
{
    uint64_t count = 0;

    for (size_t place = 0; place < width; place++)
        count += word >> place & 1;
    return count;
}

static uint64_t count_leading_zeros(uint64_t word, size_t width)
{
    uint64_t count = 0;

    while (count < width && !(word >> (width - 1 - count) & 1))
        count++;
    return count;
}

static value *count_bits(evaluator *e, value *x, uint64_t (*count)(uint64_t, size_t))
{
    if (scalar_is_float(x->type))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "a count of a float's bits");

    value *out = value_broadcast(e, (typing){x->weak ? GPUVEC_I64 : GPUVEC_I32, x->weak}, &x, 1);

    for (size_t k = 0; k < out->size; k++)
        out->at[k].is.u = count(x->at[k].is.u, 8 * scalar_size(x->type));
    return out;
}

static value *call_transcendental(evaluator *e, const call *site)
{
    static const char *const names[] = {
        "pow",   "atan2", "hypot", "exp",  "exp2", "exp10", "expm1",  "log",   "log2", "log10",
        "log1p", "sin",   "cos",   "tan",  "asin", "acos",  "atan",   "sinh",  "cosh", "tanh",
        "asinh", "acosh", "atanh", "cbrt", "erf",  "erfc",  "tgamma", "lgamma"};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        const size_t arity = i < 3 ? 2 : 1;

        if (call_is(e, site, names[i], arity, arity))
            return apply(e, &(const function){names[i], arity, TRANSCENDENTAL, NULL}, site);
    }
    return NULL;
}

/* The library's polynomials define a normal's last bits, so that one step is borrowed. t1420 holds
 * it to the true quantile. */
static scalar drawn_value(random_function which, uint64_t seed, uint64_t i)
{
    if (which == RANDOM_NORMALF)
        return (scalar){.f = gvec_normal_f32((uint32_t)philox_bits(which, seed, i))};
    if (which == RANDOM_NORMAL)
        return (scalar){.f = gvec_normal_f64(philox_bits(which, seed, i))};
    return philox_value(which, seed, i);
}

static value *draw(evaluator *e, random_function which, value *const args[2])
{
    const typing wide = {GPUVEC_U64, false};
    value *out = value_broadcast(e, (typing){philox_type(which), false}, args, 2);

    need_integers(e, args[0]);
    need_integers(e, args[1]);

    const value *seeds = value_cast(e, args[0], wide), *positions = value_cast(e, args[1], wide);

    for (size_t k = 0; k < out->size; k++)
        out->at[k].is =
            drawn_value(which, value_at(seeds, out, k)->is.u, value_at(positions, out, k)->is.u);
    return out;
}

static value *call_random(evaluator *e, const call *site)
{
    for (random_function which = 0; which < RANDOM_FUNCTIONS; which++)
        if (call_is(e, site, philox_name(which), 2, 2))
            return draw(e, which, site->args);
    return NULL;
}

value *call_function(evaluator *e, const call *site)
{
#define LIST(name, arity, traits, formula) {#name, arity, traits, compute_##name},
    static const function functions[] = {EXACT_FUNCTIONS(LIST)};
    value *const *args = site->args;

    for (gpuvec_type type = 0; type <= GPUVEC_F64; type++)
        if (call_is(e, site, scalar_type_name(type), 1, 1))
            return value_cast(e, args[0], (typing){type, false});
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++)
        if (call_is(e, site, functions[i].name, functions[i].arity, functions[i].arity))
            return apply(e, &functions[i], site);
    if (call_is(e, site, "abs", 1, 1))
        return absolute(e, args[0]);
    if (site->count != 1 && call_is(e, site, "min", 2, 2))
        return operator_binary(e, SCALAR_MIN, args[0], args[1]);
    if (site->count != 1 && call_is(e, site, "max", 2, 2))
        return operator_binary(e, SCALAR_MAX, args[0], args[1]);
    if (call_is(e, site, "clamp", 3, 3))
        return clamp(e, args);
    if (call_is(e, site, "mod", 2, 2))
        return operator_binary(e, SCALAR_MODULO, args[0], args[1]);
    if (call_is(e, site, "bits", 1, 1))
        return float_bits(e, args[0]);
    if (call_is(e, site, "popcount", 1, 1))
        return count_bits(e, args[0], count_ones);
    if (call_is(e, site, "clz", 1, 1))
        return count_bits(e, args[0], count_leading_zeros);

    value *drawn = call_random(e, site);

    return drawn ? drawn : call_transcendental(e, site);
}
