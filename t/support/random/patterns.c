/* SPDX-License-Identifier: MIT */
/* Writes random element-wise expressions, from a table of patterns. */
#include <string.h>

#include "generator.h"
#include "naive/scalar.h"

/*
 * In a pattern, E is an operand of the full shape and O one that may stretch; both hold integers if
 * the result must. A and B are the same two of any type, and I and J of integers. T is a type.
 */
typedef struct pattern {
    const char *name;
    const char *text;
} pattern;

static const pattern arithmetic[] = {
    {"+", "(E + O)"}, {"+", "(O + E)"}, {"-", "(E - O)"},
    {"-", "(O - E)"}, {"*", "(E * O)"}, {"*", "(O * E)"},
};

static const pattern for_any_result[] = {
    {"/", "(E / O)"},
    {"/", "(O / E)"},
    {"%", "(E % O)"},
    {"%", "(O % E)"},
    {"mod", "mod(E, O)"},
    {"mod", "mod(O, E)"},
    {"negation", "(- E)"},
    {"unary +", "(+ E)"},
    {"abs", "abs(E)"},
    {"min", "min(E, O)"},
    {"max", "max(O, E)"},
    {"clamp", "clamp(E, O, O)"},
    {"?:", "(A ? O : O)"},
    {"?:", "(B < A ? E : O)"},
    {"?:", "(B ? O : E)"},
    {"chained ?:", "(A > B ? O : B ? O : O)"},
    {"cast", "T(A)"},
    {"cast", "T(A)"},
    {"&", "(I & J)"},
    {"|", "(J | I)"},
    {"^", "(I ^ J)"},
    {"~", "(~I)"},
    {"<<", "(I << J)"},
    {"<<", "(J << I)"},
    {">>", "(I >> J)"},
    {">>", "(J >> I)"},
    {"<", "(A < B)"},
    {"<=", "(B <= A)"},
    {">", "(B > A)"},
    {">=", "(A >= B)"},
    {"==", "(A == B)"},
    {"!=", "(B != A)"},
    {"!", "(!A)"},
    {"&&", "(A && B)"},
    {"&&", "(B && A)"},
    {"||", "(A || B)"},
    {"||", "(B || A)"},
    {"isnan", "isnan(A)"},
    {"isinf", "isinf(A)"},
    {"isfinite", "isfinite(A)"},
    {"signbit", "signbit(fmax(A, -inf))"}, /* a NaN's sign is unspecified */
    {"bits", "bits(fmax(A, -inf))"},
    {"popcount", "popcount(I)"},
    {"clz", "clz(I)"},
    {"random_bits", "random_bits(+J, +I)"}, /* + makes an integer of a bool */
    {"comment", "(E /* ; */ + // )\n O)"},
};

static const pattern for_floats[] = {
    {"fabs", "fabs(A)"},
    {"sqrt", "sqrt(abs(A))"},
    {"sqrt", "sqrt(A)"},
    {"rsqrt", "rsqrt(abs(A))"},
    {"floor", "floor(A)"},
    {"ceil", "ceil(A)"},
    {"trunc", "trunc(A)"},
    {"round", "round(A)"},
    {"rint", "rint(A)"},
    {"nearbyint", "nearbyint(A)"},
    {"fmin", "fmin(A, B)"},
    {"fmax", "fmax(B, A)"},
    {"fmod", "fmod(A, B)"},
    {"fdim", "fdim(B, A)"},
    {"fma", "fma(B, A, B)"},
    {"copysign", "copysign(A, fmax(B, -inf))"},
    {"uniform", "uniform(+I, +J)"},
    {"uniformf", "uniformf(+J, +I)"},
    {"normal", "normal(+J, +I)"},
    {"normalf", "normalf(+I, +J)"},
};

static void emit_pattern(generator *g, const pattern *chosen, demand wanted, emitter *full,
                         emitter *stretching)
{
    note_construct(g, chosen->name);
    for (const char *at = chosen->text; *at; at++) {
        demand part = wanted;

        part.depth--;
        part.integer = strchr("IJ", *at) || (strchr("EO", *at) && wanted.integer);
        if (strchr("EAI", *at))
            full(g, part);
        else if (strchr("OBJ", *at))
            stretching(g, part);
        else if (*at == 'T')
            emit(g, "%s", scalar_type_name(below(g, wanted.integer ? GPUVEC_F32 : SCALAR_TYPES)));
        else
            emit(g, "%c", *at);
    }
}

static const pattern *pick_pattern(generator *g, bool integer)
{
    if (chance(g, 35))
        return &ONE_OF(g, arithmetic);
    return !integer && chance(g, 30) ? &ONE_OF(g, for_floats) : &ONE_OF(g, for_any_result);
}

static void emit_known(generator *g, demand wanted)
{
    if (wanted.depth <= 0)
        emit_constant(g, wanted.integer);
    else
        emit_pattern(g, pick_pattern(g, wanted.integer), wanted, emit_known, emit_known);
}

/* Operators with no brackets between them, which tests precedence. */
static void emit_chain(generator *g, demand wanted)
{
    static const char *const operators[] = {"+",  "-",  "*",  "/",  "%", "<", "<=", ">",  ">=",
                                            "==", "!=", "&&", "||", "&", "|", "^",  "<<", ">>"};
    const size_t for_integers_only = 5;

    note_construct(g, "precedence");
    wanted.integer |= chance(g, 50);
    wanted.depth = 0;
    emit(g, "(");
    for (size_t terms = 2 + below(g, 4); terms > 0; terms--) {
        emit(g, "%s", chance(g, 15) ? "- " : chance(g, 10) ? "!" : "");
        emit_expression(g, wanted);
        emit(g, " %s ",
             operators[below(g, COUNT_OF(operators) - (wanted.integer ? 0 : for_integers_only))]);
    }
    emit_expression(g, wanted);
    emit(g, ")");
}

static void emit_lazy(generator *g, demand wanted)
{
    FILE *outer = g->text;
    const bool was_in_lazy = g->in_lazy;
    char *text = NULL;
    size_t size;

    note_construct(g, was_in_lazy ? "nested lazy" : "lazy");
    g->text = open_memstream(&text, &size);
    g->in_lazy = true;
    wanted.depth--;
    emit_expression(g, wanted);
    fclose(g->text);
    g->text = outer;
    g->in_lazy = was_in_lazy;

    operand *item = add_operand(g, 'z', OPERAND_LAZY, GPUVEC_BOOL, wanted.cols);

    item->text = text;
    emit(g, "%s", add_symbol(g, item->name, wanted, item)->name);
}

static void emit_leaf(generator *g, demand wanted)
{
    symbol *found = find_symbol(g, wanted, false);

    if (found && (is_crowded(g) || !chance(g, g->fresh_percent))) {
        found->used = true;
        if (found->item && found->item->kind == OPERAND_RESULT)
            note_construct(g, "result read back");
        emit(g, "%s", found->name);
    } else if (wanted.form == FORM_MATRIX && chance(g, 65)) {
        wanted.depth = 0;
        emit_matrix_call(g, wanted);
    } else if (wanted.form >= FORM_MATRIX) {
        wanted.depth = 0;
        emit_array_call(g, wanted, emit_expression, shape_of_vector(wanted.rows * wanted.cols));
    } else if (wanted.form == FORM_SCALAR) {
        const size_t length = pick_length(g, 1);

        note_construct(g, "element");
        emit(g, "%s[", pick_vector(g, length, wanted.integer)->name);
        emit_count(g, below(g, length + (g->risky && chance(g, 10))));
        emit(g, "]");
    } else if (is_crowded(g) || chance(g, 6)) {
        note_construct(g, "iota");
        emit(g, "iota(");
        emit_count(g, wanted.cols);
        emit(g, ")");
    } else {
        emit(g, "%s", pick_vector(g, wanted.cols, wanted.integer)->name);
    }
}

void emit_expression(generator *g, demand wanted)
{
    if (g->loop.count && emit_loop_operand(g, wanted))
        return;
    if (wanted.depth <= 0 || is_crowded(g) || chance(g, 12))
        emit_leaf(g, wanted);
    else if (!g->loop.count && chance(g, wanted.form == FORM_SCALAR ? 60 : 36))
        emit_reshaping(g, wanted);
    else if (wanted.form == FORM_VECTOR && chance(g, 7))
        emit_lazy(g, wanted);
    else if (chance(g, 5))
        emit_chain(g, wanted);
    else
        emit_pattern(g, pick_pattern(g, wanted.integer), wanted, emit_expression, emit_stretching);
}

static void emit_broadcast(generator *g, demand wanted)
{
    const bool down = chance(g, 50);

    note_construct(g, down ? "column broadcast" : "row broadcast");
    emit(g, "%s", down ? "column(" : "(");
    emit_expression(g, vector_of(down ? wanted.rows : wanted.cols, wanted.integer, wanted.depth));
    emit(g, ")");
}

void emit_stretching(generator *g, demand wanted)
{
    if (chance(g, 22)) {
        emit_constant(g, wanted.integer);
    } else if (chance(g, 6)) {
        note_construct(g, "arithmetic on the host");
        emit(g, "%s(", g->risky ? "" : scalar_type_name(pick_type(g, wanted.integer)));
        emit_known(g, scalar_of(wanted.integer, 1));
        emit(g, ")");
    } else if (wanted.form != FORM_SCALAR && chance(g, 12)) {
        note_construct(g, "stretched scalar");
        emit_expression(g, scalar_of(wanted.integer, wanted.depth));
    } else if (wanted.form != FORM_SCALAR && chance(g, 5)) {
        note_construct(g, "stretched vector");
        emit_expression(g, vector_of(1, wanted.integer, wanted.depth));
    } else if (wanted.form == FORM_MATRIX && chance(g, 45)) {
        emit_broadcast(g, wanted);
    } else if (wanted.form >= FORM_MATRIX && chance(g, 45)) {
        note_construct(g, "broadcast of an array");
        emit_expression(g, reshaped(wanted, pick_stretching(g, shape_demanded(wanted))));
    } else {
        emit_expression(g, wanted);
    }
}
