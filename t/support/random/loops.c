/* SPDX-License-Identifier: MIT */
/*
 * Writes the two kinds of loop that random statements hardly ever add up to: one whose body works
 * element by element, and a solver's.
 */
#include "generator.h"

enum {
    MOST_NESTING = 2
};

static symbol *pick_loop_var(generator *g)
{
    return &g->symbols[g->loop.vars[below(g, g->loop.count)]];
}

static void emit_gather_from_memory(generator *g, demand wanted)
{
    const size_t limit = pick_length(g, 1);

    note_construct(g, "gather in an element-wise loop");
    emit(g, "%s[u32(", pick_vector(g, limit, wanted.integer)->name);
    wanted.depth--;
    wanted.integer = true;
    emit_expression(g, wanted);
    emit(g, ") %% %zu]", limit + (g->risky && chance(g, 20)));
}

bool emit_loop_operand(generator *g, demand wanted)
{
    const symbol *var = pick_loop_var(g);

    if (wanted.depth > 0 && !is_crowded(g) && chance(g, 12)) {
        emit_gather_from_memory(g, wanted);
        return true;
    }
    if (g->in_lazy || (wanted.integer && !var->is.integer) ||
        !chance(g, wanted.depth > 0 ? 15 : 70))
        return false;
    emit(g, "%s", var->name);
    return true;
}

static void emit_rounds(generator *g)
{
    emit(g, "repeat (");
    emit_count(g, below(g, g->blocks || g->longest > 100 ? 4 : 12));
    emit(g, ")");
}

static void swap_vars(generator *g)
{
    const size_t kept = g->let_count++, first = below(g, g->loop.count);
    const char *a = g->symbols[g->loop.vars[first]].name;
    const char *b = g->symbols[g->loop.vars[(first + 1) % g->loop.count]].name;

    note_construct(g, "swap of vars");
    emit(g, "let u%zu = %s; %s = %s; %s = u%zu", kept, a, a, b, b, kept);
}

static void update_var(generator *g, demand each)
{
    const symbol *var = pick_loop_var(g);

    each.integer = var->is.integer;
    emit_conditions(g, each);
    emit(g, "%s", var->name);
    emit_assignment(g, each, ALL_ASSIGNMENTS);
}

static void emit_loop(generator *g, demand each, int nesting);

static void emit_statements(generator *g, demand each, int nesting)
{
    for (size_t left = 1 + below(g, 3); left && !is_crowded(g); left--) {
        const size_t style = below(g, 10);

        if (style == 0 && nesting < MOST_NESTING) {
            emit_loop(g, each, nesting + 1);
        } else if (style == 1 && nesting < MOST_NESTING) {
            note_construct(g, "block in an element-wise loop");
            emit(g, "if ");
            emit_test(g, each);
            emit(g, " {;\n");
            emit_statements(g, each, nesting + 1);
            emit(g, "} else {;\n");
            emit_statements(g, each, MOST_NESTING);
            emit(g, "}");
        } else if (style == 2) {
            swap_vars(g);
        } else if (style == 3) {
            note_construct(g, "store in an element-wise loop");
            store_to_home(g, each.cols, each.depth);
        } else {
            update_var(g, each);
        }
        emit(g, ";\n");
    }
}

/* The counter stays a scalar unless a test on a vector masks it. */
static void emit_loop(generator *g, demand each, int nesting)
{
    const size_t counter = g->let_count++, style = below(g, 4);

    note_construct(g, style == 0   ? "element-wise repeat"
                      : style == 1 ? "element-wise while on a counter"
                      : nesting    ? "nested element-wise while"
                                   : "element-wise while");
    emit(g, "var n%zu = 0;\n", counter);
    emit_rounds(g);
    if (style > 0) {
        emit(g, " while (n%zu < %zu", counter, below(g, 7));
        if (style > 1) {
            emit(g, chance(g, 50) ? " && " : " || ");
            emit_test(g, each);
        }
        emit(g, ")");
    }
    g->blocks++;
    emit(g, " {;\n");
    emit_statements(g, each, nesting);
    emit(g, "%s += n%zu; n%zu += 1 }", pick_loop_var(g)->name, counter, counter);
    g->blocks--;
}

/* A var may be narrower than its symbol says, so none outlives the stores that show it. */
void emit_elementwise_loop(generator *g, int depth)
{
    const demand each = vector_of(pick_length(g, 0), false, depth > 2 ? 2 : depth);
    const size_t first = g->symbol_count, count = 2 + below(g, MOST_LOOP_VARS - 1);

    protect_lets_if_many(g);
    for (size_t i = 0; i < count; i++) {
        const bool stretched = chance(g, 35);
        const demand is = vector_of(each.cols, chance(g, 40), 1);
        symbol *var = declare(g, "var", is, stretched ? emit_literal : emit_expression);

        if (stretched)
            note_construct(g, "stretched var in an element-wise loop");
        var->is.cols = SIZE_MAX; /* so that only emit_loop_operand finds it */
        g->loop.vars[i] = (size_t)(var - g->symbols);
        emit(g, ";\n");
    }
    g->loop.count = count;
    emit_loop(g, each, 0);
    g->loop.count = 0;
    for (size_t i = 0; i < count; i++)
        emit(g, ";\n%s %s %s", pick_vector(g, each.cols, false)->name,
             chance(g, 50) ? "=" : "+=", g->symbols[g->loop.vars[i]].name);
    end_names(g, first);
}

static void emit_sparse_product(generator *g, const char *vector, size_t n)
{
    const size_t entries = n ? pick_length(g, 0) : 0;

    /* Few digits, so that every order gives the same sums. */
    emit(g, "segsum(%s(i16(", chance(g, 50) ? "f32" : "f64");
    emit_expression(g, vector_of(entries, false, 0));
    emit(g, " * %s[", vector);
    emit_index_vector(g, entries, n, false);
    emit(g, "])), ");
    emit_offsets(g, n, entries);
    emit(g, ")");
}

void emit_solver_loop(generator *g, int depth)
{
    static const char *const measures[] = {"sqnorm", "sum", "max", "infnorm"};
    const demand each = vector_of(pick_length(g, 0), false, depth > 2 ? 2 : depth);
    const size_t id = g->let_count++;

    protect_lets_if_many(g);
    note_construct(g, "solver's loop");

    const char *p = pick_vector(g, each.cols, false)->name;
    const char *x = pick_vector(g, each.cols, false)->name;

    emit(g, "var n%zu = 0; var m%zu = f64(sqnorm(%s));\n", id, id, x);
    emit_rounds(g);
    emit(g, " while (n%zu < %zu %s m%zu > ", id, below(g, 7), chance(g, 50) ? "&&" : "||", id);
    emit_stretching(g, scalar_of(false, 0));
    g->blocks++;
    emit(g, ") {;\nlet q%zu = ", id);
    emit_sparse_product(g, p, each.cols);
    emit(g, ";\n%s -= m%zu / (1 + abs(dot(%s, q%zu))) * q%zu;\n", x, id, p, id, id);
    if (chance(g, 50)) {
        store_to_home(g, each.cols, each.depth);
        emit(g, ";\n");
    }
    emit(g, "m%zu = %s(%s);\n%s = %s + ", id, ONE_OF(g, measures), x, p, x);
    emit_stretching(g, each);
    g->blocks--;
    emit(g, ";\nn%zu += 1 };\n%s += n%zu", id, pick_vector(g, each.cols, false)->name, id);
}
