/* SPDX-License-Identifier: MIT */
/* Writes a random formula's defs, vars, blocks and loops. */
#include <stdio.h>

#include "generator.h"

enum {
    MOST_BLOCKS = 3,
    FEW_SYMBOLS = 12
};

/* Writes a block's statements. length is that of its mask, if that is a vector. */
typedef void filler(generator *g, size_t length, int depth);

static symbol *add_local(generator *g, demand is)
{
    char name[16];

    snprintf(name, sizeof name, "u%zu", g->let_count++);

    symbol *made = add_symbol(g, name, is, NULL);

    made->late = true;
    return made;
}

void end_names(generator *g, size_t first)
{
    size_t kept = first;

    for (size_t i = first; i < g->symbol_count; i++)
        if (g->symbols[i].item)
            g->symbols[kept++] = g->symbols[i];
    g->symbol_count = kept;
}

symbol *declare(generator *g, const char *word, demand is, emitter *first)
{
    emit(g, "%s u%zu = ", word, g->let_count);
    first(g, is);
    return add_local(g, is);
}

void emit_literal(generator *g, demand is)
{
    emit(g, is.integer ? "1" : "0.5");
}

void store_to_home(generator *g, size_t length, int depth)
{
    demand target = vector_of(length, false, depth);

    emit_conditions(g, target);

    const symbol *home = pick_vector(g, length, false);

    target.integer = home->is.integer;
    emit(g, "%s", home->name);
    emit_assignment(g, target, ALL_ASSIGNMENTS);
}

static void assign_var(generator *g, symbol *var, int depth)
{
    const bool in_part = var->is.cols > 1 && !g->blocks && chance(g, 30);
    demand target = var->is;

    target.depth = depth;
    target.cols -= in_part;
    note_construct(g, g->blocks ? "store to a var in a block" : "store to a var");
    if (target.form == FORM_VECTOR)
        emit_conditions(g, target);
    emit(g, "%s", var->name);
    if (in_part) {
        note_construct(g, "store to a part of a var");
        emit(g, "[1:]");
    }
    emit_assignment(g, target, ALL_ASSIGNMENTS);
}

void define_var(generator *g, int depth)
{
    const bool integer = chance(g, 40);
    const demand is =
        chance(g, 40) ? scalar_of(integer, depth) : vector_of(pick_length(g, 0), integer, depth);
    const bool widens = is.form == FORM_VECTOR && chance(g, 30);
    symbol *var = declare(g, "var", is, widens ? emit_literal : emit_expression);

    note_construct(g, widens ? "var that widens" : "var");
    if (widens) {
        /* It is not read with axes before it has them. */
        var->is.cols = SIZE_MAX;
        emit(g, ";\n%s += ", var->name);
        emit_expression(g, is);
        var->is = is;
    }
    var->is_var = true;
    if (chance(g, 50)) {
        emit(g, ";\n");
        assign_var(g, var, depth);
    }
}

/* Of any shape, or else a vector of that length. */
static symbol *find_var(generator *g, bool any_shape, size_t length)
{
    symbol *found = NULL;
    size_t candidates = 0;

    for (size_t i = 0; i < g->symbol_count; i++) {
        symbol *at = &g->symbols[i];

        if (at->is_var && (any_shape || (at->is.form == FORM_VECTOR && at->is.cols == length)) &&
            below(g, ++candidates) == 0)
            found = at;
    }
    return found;
}

void store_to_var(generator *g, int depth)
{
    symbol *var = find_var(g, true, 0);

    if (var)
        assign_var(g, var, depth);
    else
        define_var(g, depth);
}

void store_through_def(generator *g, int depth)
{
    const demand is = vector_of(pick_length(g, 0), false, depth > 2 ? 2 : depth);
    const size_t function = g->let_count++, first = g->symbol_count;
    const char *a = add_local(g, is)->name, *b = add_local(g, scalar_of(false, 0))->name;

    note_construct(g, "def");
    emit(g, "def fn%zu(%s, %s) = %s * %s - ", function, a, b, a, b);
    emit_expression(g, is);
    end_names(g, first);
    emit(g, ";\n%s = fn%zu(", pick_vector(g, is.cols, false)->name, function);
    emit_expression(g, is);
    emit(g, ", ");
    emit_expression(g, scalar_of(false, 1));
    emit(g, ")");
}

void emit_test(generator *g, demand tested)
{
    emit(g, "(");
    emit_expression(g, tested);
    emit(g, " %s ", chance(g, 50) ? ">" : "<=");
    emit_stretching(g, scalar_of(false, 0));
    emit(g, ")");
}

static void emit_body(generator *g, filler *fill, size_t length, int depth)
{
    const size_t first = g->symbol_count;

    if (g->blocks++)
        note_construct(g, "nested block");
    emit(g, " {;\n");
    for (size_t left = 1 + below(g, 3); left && !is_crowded(g); left--)
        fill(g, length, depth);
    use_idle_lets(g, first);
    end_names(g, first);
    g->blocks--;
}

static void emit_if(generator *g, demand tested, filler *fill)
{
    note_construct(g, tested.form == FORM_SCALAR ? "if block" : "if block on a vector");
    emit(g, "if ");
    emit_test(g, tested);
    emit_body(g, fill, tested.cols, tested.depth);
    if (chance(g, 25)) {
        note_construct(g, "else if");
        emit(g, "} else if ");
        emit_test(g, tested);
        emit_body(g, fill, tested.cols, tested.depth);
    }
    if (chance(g, 50)) {
        note_construct(g, "else");
        emit(g, "} else");
        emit_body(g, fill, tested.cols, tested.depth);
    }
    emit(g, "}");
}

/* A count of the rounds, which takes the test's shape, shows where each element has stopped. */
static void emit_while(generator *g, demand tested, filler *fill)
{
    const size_t counter = g->let_count++;

    note_construct(g, tested.form == FORM_SCALAR ? "while" : "while on a vector");
    emit(g, "var n%zu = 0;\nrepeat (", counter);
    emit_count(g, below(g, g->blocks || g->longest > 100 ? 4 : 12));
    emit(g, ") while (n%zu < %zu %s ", counter, below(g, 7), chance(g, 50) ? "&&" : "||");
    emit_test(g, tested);
    emit(g, ")");
    emit_body(g, fill, tested.cols, tested.depth);
    emit(g, "n%zu += 1 };\n%s += n%zu", counter, pick_vector(g, tested.cols, false)->name, counter);
}

/* A loop cannot store through an older let whose vector other names store to, as is then likely. */
void protect_lets_if_many(generator *g)
{
    for (size_t i = 0; g->symbol_count > FEW_SYMBOLS && i < g->symbol_count; i++)
        g->symbols[i].writable &= g->symbols[i].item != NULL;
}

static void emit_block(generator *g, demand tested, filler *fill)
{
    const size_t style = g->longest > LONGEST_IN_LOOP ? 0 : below(g, 3);

    if (style)
        protect_lets_if_many(g);
    if (style == 0) {
        emit_if(g, tested, fill);
    } else if (style == 1) {
        emit_while(g, tested, fill);
    } else {
        note_construct(g, "repeat");
        emit(g, "repeat (");
        emit_count(g, below(g, 4));
        emit(g, ")");
        emit_body(g, fill, tested.cols, tested.depth);
        emit(g, "}");
    }
}

static void fill_with_anything(generator *g, size_t length, int depth)
{
    (void)length;
    emit_statement(g, depth);
}

static void fill_with_vectors(generator *g, size_t length, int depth)
{
    const size_t style = below(g, 6);
    const demand is = vector_of(length, false, depth);
    symbol *var = find_var(g, false, length);

    if (style == 0 && g->blocks < MOST_BLOCKS)
        emit_block(g, is, fill_with_vectors);
    else if (style == 1)
        declare(g, "let", is, emit_expression);
    else if (style == 2)
        declare(g, "var", is, emit_expression)->is_var = true;
    else if (style == 3 && var)
        assign_var(g, var, depth);
    else
        store_to_home(g, length, depth);
    emit(g, ";\n");
}

void emit_scalar_block(generator *g, int depth)
{
    if (g->blocks < MOST_BLOCKS)
        emit_block(g, scalar_of(false, depth > 2 ? 2 : depth), fill_with_anything);
    else
        store_to_var(g, depth);
}

void emit_vector_block(generator *g, int depth)
{
    emit_block(g, vector_of(pick_length(g, 0), false, depth > 2 ? 2 : depth), fill_with_vectors);
}
