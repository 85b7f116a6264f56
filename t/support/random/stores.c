/* SPDX-License-Identifier: MIT */
/* Writes a random formula, statement by statement. */
#include <stdlib.h>

#include "generator.h"
#include "naive/scalar.h"
#include "tap.h"

static const char *const assignments[ALL_ASSIGNMENTS] = {
    "+=", "-=", "*=", "&=", "|=", "^=", "=", "/=", "min=", "max=", "%=", "<<=", ">>="};

void emit_conditions(generator *g, demand target)
{
    target.integer = false;
    target.depth--;
    for (int nesting = 0; chance(g, 22); nesting++) {
        note_construct(g, nesting ? "nested if" : "if");
        emit(g, "if (");
        emit_stretching(g, target);
        emit(g, " %s ", chance(g, 50) ? ">" : "<=");
        emit_stretching(g, scalar_of(false, 0));
        emit(g, ") ");
    }
}

void emit_assignment(generator *g, demand source, size_t choices)
{
    const bool orderless = choices == ORDERLESS_ASSIGNMENTS;
    const char *symbol_text = !orderless && chance(g, 55) ? "=" : assignments[below(g, choices)];
    const bool bitwise = *symbol_text == '&' || *symbol_text == '|' || *symbol_text == '^' ||
                         *symbol_text == '<' || *symbol_text == '>';

    if (bitwise && !source.integer)
        symbol_text = "+=";
    source.integer &= bitwise || orderless || chance(g, 50);
    note_construct(g, symbol_text);
    emit(g, " %s ", symbol_text);
    (chance(g, 75) ? emit_expression : emit_stretching)(g, source);
}

static bool emit_home(generator *g, size_t length, bool integer)
{
    const symbol *home = pick_vector(g, length, integer);

    emit(g, "%s", home->name);
    return home->is.integer;
}

static bool emit_sliced_home(generator *g, size_t length, int slices)
{
    if (slices == 0)
        return emit_home(g, length, false);

    const slice range = pick_slice(g, length);
    const bool integer = emit_sliced_home(g, range.source, slices - 1);

    note_construct(g, slices > 1 ? "store to a slice of a slice" : "store to a slice");
    emit_slice(g, range);
    return integer;
}

static void store_vector(generator *g, int depth)
{
    demand target = vector_of(pick_length(g, 0), false, depth);

    if (target.cols > 2 && chance(g, 15))
        target.cols -= 1 + below(g, 2);
    emit_conditions(g, target);
    target.integer = emit_sliced_home(g, target.cols, chance(g, 70) ? 0 : 1 + chance(g, 20));
    emit_assignment(g, target, ALL_ASSIGNMENTS);
}

static void store_element(generator *g, int depth)
{
    const size_t length = pick_length(g, 1);
    demand target = scalar_of(false, depth);

    note_construct(g, "store to an element");
    emit_conditions(g, target);
    target.integer = emit_home(g, length, false);
    emit(g, "[");
    emit_index(g, target, length);
    emit(g, "]");
    emit_assignment(g, target, SCATTER_ASSIGNMENTS);
}

static void store_scalar_on_device(generator *g, int depth)
{
    note_construct(g, "scalar kept in a vector");
    emit_assignment(g, scalar_of(emit_home(g, 1, false), depth), ALL_ASSIGNMENTS);
}

static void scatter_distinct(generator *g, int depth)
{
    demand target = vector_of(pick_length(g, 0), false, depth);
    const size_t limit = pick_length(g, target.cols);

    note_construct(g, "scatter");
    emit_conditions(g, target);
    target.integer = emit_sliced_home(g, limit, chance(g, 20));
    emit(g, "[");
    if (chance(g, 75))
        emit_index_vector(g, target.cols, limit, true);
    else
        emit(g, "%zu - 1 - iota(%zu)", limit, target.cols);
    emit(g, "]");
    emit_assignment(g, target, SCATTER_ASSIGNMENTS);
}

static void scatter_repeated(generator *g, int depth)
{
    const demand target = vector_of(pick_length(g, 0), true, depth);
    const size_t limit = pick_length(g, 1);
    const symbol *home = pick_vector(g, limit, true);

    emit_conditions(g, target);
    emit(g, "%s[", home->name);
    emit_index(g, target, limit);
    emit(g, "]");
    if (home->item->type == GPUVEC_BOOL) {
        emit(g, " = true");
    } else {
        note_construct(g, "scatter to repeated indices");
        emit_assignment(g, target, ORDERLESS_ASSIGNMENTS);
    }
}

/* In the target's own type, no order of the updates matters. */
static void scatter_extremes(generator *g, int depth)
{
    const demand target = vector_of(pick_length(g, 0), false, depth);
    const size_t limit = chance(g, 50) ? pick_length(g, 1) : 1 + below(g, 4);
    const symbol *home = pick_vector(g, limit, false);

    note_construct(g, "scatter of extremes");
    emit_conditions(g, target);
    emit(g, "%s[", home->name);
    emit_index(g, target, limit);
    emit(g, "] %s %s(", chance(g, 50) ? "min=" : "max=", scalar_type_name(home->item->type));
    emit_stretching(g, target);
    emit(g, ")");
}

static void scatter_guarded(generator *g, int depth)
{
    const size_t count = pick_length(g, 0);
    const size_t limit = pick_length(g, 0);
    const char *index = pick_stray_indices(g, count);
    const symbol *home = pick_vector(g, limit, true);

    note_construct(g, "scatter under a condition");
    emit(g, "if (u64(%s) < %zu) %s[%s]", index, limit, home->name, index);
    if (home->item->type == GPUVEC_BOOL)
        emit(g, " = false");
    else
        emit_assignment(g, vector_of(count, true, depth), ORDERLESS_ASSIGNMENTS);
}

static demand usual_matrix(const generator *g, int depth)
{
    return demand_of(shape_of_matrix(g->rows, g->cols), false, depth);
}

/* A let that names a matrix in memory, or the call itself. */
static bool emit_matrix_home(generator *g)
{
    symbol *named = find_symbol(g, usual_matrix(g, 0), true);

    if (!named || chance(g, 30))
        return emit_matrix_call(g, usual_matrix(g, -1));
    note_construct(g, "store through a let");
    named->used = true;
    emit(g, "%s", named->name);
    return named->is.integer;
}

static void store_matrix(generator *g, int depth)
{
    const size_t style = g->rows ? below(g, 6) : 3;
    demand target = style == 0 ? vector_of(g->cols, false, depth) : usual_matrix(g, depth);

    if (style == 1 || style == 2)
        target.rows = below(g, g->rows + 1);
    emit_conditions(g, target);
    target.integer = emit_matrix_home(g);
    note_construct(g,
                   (const char *[]){"store to a row", "scatter of rows", "store to a slice of rows",
                                    "store to a matrix"}[style < 3 ? style : 3]);
    if (style < 2) {
        emit(g, "[");
        if (style == 0)
            emit_index(g, scalar_of(true, depth), g->rows);
        else
            emit_index_vector(g, target.rows, g->rows, true);
        emit(g, "]");
    } else if (style == 2) {
        const size_t start = below(g, g->rows - target.rows + 1);

        emit_slice(g, (slice){g->rows, start, start + target.rows, 1});
    }
    emit_assignment(g, target, style < 2 ? SCATTER_ASSIGNMENTS : ALL_ASSIGNMENTS);
}

static void store_result(generator *g, int depth)
{
    const gpuvec_type type = chance(g, 50) ? GPUVEC_F64 : (gpuvec_type)below(g, SCALAR_TYPES);
    operand *item = add_operand(g, 'r', OPERAND_RESULT, type, 1);
    const demand target = scalar_of(!scalar_is_float(type), depth);
    const bool compound = chance(g, 15);

    fill_with_contents(g->out, item);
    note_construct(g, compound ? "compound result" : "result");
    emit_conditions(g, target);
    emit(g, "%s %s ", item->name, !compound ? "=" : chance(g, 70) ? "+=" : "max=");
    emit_expression(g, chance(g, 90) ? scalar_of(false, depth) : vector_of(1, false, depth));
    add_symbol(g, item->name, target, item)->late = true;
}

static void store_growing(generator *g, int depth)
{
    const operand *item = add_operand(g, 'g', OPERAND_OWNER, pick_type(g, false), 0);
    const size_t length = 1 + pick_length(g, 0) * chance(g, 20);
    const demand source =
        chance(g, 15) ? scalar_of(false, depth) : vector_of(pick_length(g, length), false, depth);

    note_construct(g, "growth");
    emit(g, "%s = ", item->name);
    emit_expression(g, source);

    symbol *grown =
        add_symbol(g, item->name, vector_of(source.cols, !scalar_is_float(item->type), 0), item);

    grown->late = true;
    grown->writable = true;
}

static void define_let(generator *g, int depth)
{
    const size_t style = below(g, 8);
    demand is = style == 0  ? usual_matrix(g, -1)
                : style < 2 ? usual_matrix(g, depth)
                : style < 4 ? scalar_of(false, depth)
                            : vector_of(pick_length(g, 0), false, depth);
    char name[16];

    snprintf(name, sizeof name, "t%zu", g->symbol_count);
    note_construct(g, "let");
    emit(g, "let %s = ", name);
    is.integer = chance(g, 20);
    if (style == 0)
        is.integer = emit_matrix_call(g, is);
    else
        emit_expression(g, is);

    symbol *made = add_symbol(g, name, is, NULL);

    made->late = true;
    made->writable = style == 0;
}

static void store_many_terms(generator *g)
{
    const demand term = vector_of(pick_length(g, 1), chance(g, 50), 1);
    const bool nested = chance(g, 30); /* which keeps many values alive at once */
    const size_t terms = nested ? 20 + below(g, 60) : 100 + below(g, 300);

    note_construct(g, "many terms");
    emit_home(g, term.cols, false);
    emit(g, " = ");
    for (size_t i = 0; i < terms; i++) {
        emit_expression(g, term);
        emit(g, " %c %s", chance(g, 50) ? '+' : '-', nested ? "(" : "\n");
    }
    emit_expression(g, term);
    for (size_t i = 0; nested && i < terms; i++)
        emit(g, ")");
    emit(g, ";\n");
}

void use_idle_lets(generator *g, size_t first)
{
    for (size_t i = first; i < g->symbol_count; i++) {
        const symbol *let = &g->symbols[i];

        if (let->item || let->used)
            continue;
        emit_home(g, let->is.rows * let->is.cols, false);
        emit(g, " += %s;\n", let->name);
    }
}

static size_t pick_base_length(generator *g, random_size size)
{
    static const size_t tiles[] = {128, 256, 512, 512, 1024, 1024, 2048, 2048, 3072, 4096};
    static const size_t large[] = {8192, 16384, 32768, 50000, 65536, 131072};

    if (size == RANDOM_TINY || (size >= RANDOM_MANY_STATEMENTS && chance(g, 60)))
        return chance(g, 70) ? below(g, 10) : below(g, 21);
    if (size == RANDOM_HUGE)
        return (1U << 20) + below(g, 5000);
    return (size == RANDOM_LARGE ? ONE_OF(g, large) : ONE_OF(g, tiles)) + below(g, 9) - 4;
}

static void choose_sizes(generator *g, random_size size)
{
    static const size_t narrow[] = {1, 2, 3, 4, 5, 8, 9, 31, 32, 33, 64, 127, 129, 257};
    const size_t base = pick_base_length(g, size);
    const size_t few = base > 20 ? ONE_OF(g, narrow) : below(g, 6);
    const size_t many = base > 20 ? base / (few < 4 ? 1 : few) + below(g, 2) : 1 + below(g, 6);
    const bool tall = few > 0 && chance(g, 50);

    g->longest = base + 20;
    g->rows = tall ? many : few;
    g->cols = tall || many == 0 ? few : many;
    g->grid = pick_grid(g, base);
    g->lengths[0] = base;
    g->lengths[1] = chance(g, 25) && base > 20 ? shape_size(&g->grid) : base;
    g->lengths[2] = chance(g, 50) ? base : chance(g, 50) ? g->rows : g->cols;
    g->lengths[3] = chance(g, 40) ? base : pick_base_length(g, chance(g, 50) ? size : RANDOM_TINY);
}

static void choose_style(generator *g, random_size size)
{
    const bool uniform = chance(g, 35);

    for (size_t i = 0; i < COUNT_OF(g->types); i++) {
        const gpuvec_type type = chance(g, 40) ? GPUVEC_F32 + below(g, 2) : below(g, SCALAR_TYPES);

        g->types[i] = uniform && i > 0 ? g->types[0] : type;
    }
    g->out->flavour = (int)below(g, 3);
    g->fresh_percent =
        (unsigned)(size == RANDOM_MANY_STATEMENTS ? 5 + below(g, 20) : 10 + below(g, 50));
    g->risky = size < RANDOM_HUGE && chance(g, 20);
    g->any_order = size < RANDOM_MANY_STATEMENTS && chance(g, 25);
}

void emit_statement(generator *g, int depth)
{
    static void (*const kinds[])(generator *, int) = {store_vector,
                                                      store_vector,
                                                      store_vector,
                                                      store_vector,
                                                      store_vector,
                                                      store_vector,
                                                      store_element,
                                                      store_scalar_on_device,
                                                      scatter_distinct,
                                                      scatter_repeated,
                                                      scatter_guarded,
                                                      scatter_extremes,
                                                      store_matrix,
                                                      store_matrix,
                                                      store_result,
                                                      store_result,
                                                      store_result,
                                                      store_growing,
                                                      define_let,
                                                      define_let,
                                                      define_let,
                                                      store_view,
                                                      store_view,
                                                      store_view,
                                                      store_view,
                                                      store_view,
                                                      store_array_to_vector,
                                                      store_array_to_vector,
                                                      store_stencil,
                                                      store_stencil,
                                                      store_normalised,
                                                      store_normalised,
                                                      store_reduced,
                                                      define_array,
                                                      define_var,
                                                      store_to_var,
                                                      store_through_def,
                                                      emit_scalar_block,
                                                      emit_scalar_block,
                                                      emit_vector_block,
                                                      emit_vector_block,
                                                      emit_elementwise_loop,
                                                      emit_elementwise_loop,
                                                      emit_elementwise_loop,
                                                      emit_solver_loop};
    void (*const kind)(generator *, int) = ONE_OF(g, kinds);
    const bool loops = kind == emit_elementwise_loop || kind == emit_solver_loop;

    /* Nothing grows in a block. */
    ((kind == store_growing && g->blocks) || (loops && g->longest > LONGEST_IN_LOOP)
         ? store_vector
         : kind)(g, depth);
    emit(g, ";\n");
}

static void emit_statements(generator *g, random_size size)
{
    const bool many = size == RANDOM_MANY_STATEMENTS;
    const size_t count = many ? 20 + below(g, 100) : 1 + below(g, size == RANDOM_HUGE ? 2 : 5);

    if (many)
        note_construct(g, "many statements");
    if (size == RANDOM_MANY_TERMS)
        store_many_terms(g);
    for (size_t i = 0; i < count && !is_crowded(g); i++)
        emit_statement(g, 1 + (int)below(g, size >= RANDOM_HUGE ? 2 : 4));
    use_idle_lets(g, 0);
}

random_formula *random_formula_new(uint64_t seed, random_size size)
{
    random_formula *formula = tap_allocate(1, sizeof *formula);
    generator *g = tap_allocate(1, sizeof *g);
    size_t text_size;

    formula->scene = scenario_new();
    formula->state = seed * 0x2545f4914f6cdd1dU + size;
    g->out = formula;
    g->text = open_memstream(&formula->scene->text, &text_size);
    choose_sizes(g, size);
    choose_style(g, size);
    emit_statements(g, size);
    fclose(g->text);
    free(g);
    return formula;
}

void random_formula_free(random_formula *formula)
{
    scenario_free(formula->scene);
    free(formula);
}
