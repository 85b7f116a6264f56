/* SPDX-License-Identifier: MIT */
/* Runs a formula's statements one after another, each reading all that it needs before it stores.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tap.h"
#include "value.h"

typedef struct assignment {
    const char *symbol;
    bool plain;
    bool scatters;
    scalar_op op;
} assignment;

static const assignment assignments[] = {
    {"=", true, true, SCALAR_ADD},
    {"+=", false, true, SCALAR_ADD},
    {"-=", false, true, SCALAR_SUBTRACT},
    {"*=", false, true, SCALAR_MULTIPLY},
    {"/=", false, true, SCALAR_DIVIDE},
    {"%=", false, false, SCALAR_REMAINDER},
    {"&=", false, true, SCALAR_AND},
    {"|=", false, true, SCALAR_OR},
    {"^=", false, true, SCALAR_XOR},
    {"<<=", false, false, SCALAR_SHIFT_LEFT},
    {">>=", false, false, SCALAR_SHIFT_RIGHT},
    {"min", false, true, SCALAR_MIN}, /* a word is followed by = */
    {"max", false, true, SCALAR_MAX},
};

typedef struct store {
    const assignment *how;
    value *target;
    value *source; /* converted to computed */
    value *mask;   /* true where there is no if */
    gpuvec_type computed;
    gpuvec_type given; /* by an update, before it is stored */
    bool through_let;
} store;

static bool is_small_whole(double x)
{
    return x == trunc(x) && fabs(x) < 1024;
}

/* Whether a number of the computed type reads back the same from the target. */
static bool survives_store(const store *s, scalar x)
{
    const gpuvec_type type = s->target->home->type;
    const scalar stored = scalar_convert(scalar_convert(x, s->computed, s->given), s->given, type);

    return scalar_same(scalar_convert(stored, type, s->computed), x, s->computed);
}

/* Whether an update gives the same outcome before or after others of its kind. */
static bool commutes(const store *s, scalar old, scalar update)
{
    const gpuvec_type type = s->target->home->type;

    if (s->how->plain)
        return scalar_same(old, update, type);
    if (s->how->op == SCALAR_MIN || s->how->op == SCALAR_MAX)
        return scalar_is_float(type) || (survives_store(s, update) &&
                                         survives_store(s, scalar_convert(old, type, s->computed)));
    if (scalar_is_float(type))
        return s->how->op <= SCALAR_SUBTRACT && is_small_whole(old.f) && is_small_whole(update.f);
    return type != GPUVEC_BOOL && !scalar_is_float(s->computed) && s->how->op != SCALAR_DIVIDE;
}

static void store_elements(evaluator *e, const store *s)
{
    const operand *home = s->target->home;
    void *array = operand_array(e, home);
    value *visits = value_new(e, value_typing(s->mask), shape_of_vector(home->length));

    for (size_t k = 0; k < s->target->size; k++) {
        const element *place = &s->target->at[k];
        const element *test = value_at(s->mask, s->target, k);
        const element *source = value_at(s->source, s->target, k);

        e->verdict.must_fault |= test->bad || (test->is.u && (place->bad || source->bad));
        if (!test->is.u || place->position < 0)
            continue;

        const size_t index = operand_index(home, (size_t)place->position);
        element *visit = &visits->at[place->position];
        /* A let names what its place held then. */
        const scalar old =
            s->through_let && !visit->is.u ? place->is : scalar_load(home->type, array, index);
        scalar x = source->is;

        /* A compound update is vouched for only if the first one at its place was too. */
        if (visit->is.u++ == 0)
            visit->bad = !s->how->plain && !commutes(s, old, x);
        else if (visit->bad || !commutes(s, old, x))
            naive_doubt(e, NAIVE_UNSPECIFIED, "the order of a scatter");
        if (!s->how->plain)
            x = scalar_apply(s->how->op, s->computed, scalar_convert(old, home->type, s->computed),
                             x);
        scalar_store(
            home->type, array, index,
            scalar_convert(scalar_convert(x, s->computed, s->given), s->given, home->type));
    }
}

static value *grow(evaluator *e, operand *home, size_t length)
{
    free(home->data);
    home->data = tap_allocate(length, scalar_size(home->type));
    home->length = length;
    return operand_read(e, home);
}

/* The shape of whichever of the source and the mask are arrays; a scalar's if neither is. */
static shape array_shape(evaluator *e, const store *s)
{
    value *arrays[2] = {NULL};
    size_t count = 0;

    if (s->source->shape.rank > 1)
        arrays[count++] = s->source;
    if (s->mask->shape.rank > 1)
        arrays[count++] = s->mask;
    return value_broadcast(e, value_typing(s->mask), arrays, count)->shape;
}

/* A vector takes an array of as many elements. */
static void view_as_array(evaluator *e, store *s)
{
    const shape form = array_shape(e, s);
    value **parts[] = {&s->target, &s->source, &s->mask};

    if (form.rank == 0 || s->target->shape.rank != 1)
        return;
    if (shape_size(&form) != s->target->size)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "an array stored to a vector of another size");
    for (size_t i = 0; i < 3; i++)
        if ((*parts[i])->shape.rank == 1 && (*parts[i])->size == s->target->size)
            *parts[i] = value_reshape(e, *parts[i], form);
}

/* The source and the mask may stretch to the target, but not it to them. */
static void check_shapes(evaluator *e, const store *s)
{
    const shape *target = &s->target->shape;
    const value *all =
        value_broadcast(e, value_typing(s->target), (value *[]){s->target, s->source, s->mask}, 3);

    if (all->shape.rank > 1 && all->shape.rank > target->rank)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "a value with more axes than its target");
    if (target->rank == 0 ? all->size != 1 : !shape_equal(&all->shape, target))
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "the target is too short");
}

static void reload(evaluator *e, value *alias)
{
    const operand *home = alias->home;

    for (size_t k = 0; k < alias->size; k++)
        alias->at[k].is = scalar_load(home->type, operand_array(e, home),
                                      operand_index(home, (size_t)alias->at[k].position));
}

static const assignment *assignment_at(const token *at)
{
    for (size_t i = 0; i < sizeof assignments / sizeof assignments[0]; i++)
        if (token_is(at, assignments[i].symbol))
            return at->kind != TOKEN_NAME || token_is((token[]){token_after(at)}, "=")
                       ? &assignments[i]
                       : NULL;
    return NULL;
}

bool is_assignment(const token *at)
{
    return assignment_at(at) != NULL;
}

static const assignment *parse_assignment(evaluator *e)
{
    const assignment *found = assignment_at(&e->next);

    if (!found)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "syntax");
    if (e->next.kind == TOKEN_NAME)
        e->next = token_after(&e->next);
    e->next = token_after(&e->next);
    return found;
}

/* condition is that of an if that has been read, or NULL. */
static value *parse_conditions(evaluator *e, value *condition)
{
    value *mask = condition;

    for (e->conditions += condition != NULL; parse_accept(e, "if"); e->conditions++)
        mask = operator_logical(e, true, mask, parse_bracketed(e));
    return mask ? operator_logical(e, true, block_mask(e), mask) : block_mask(e);
}

static void note_assigned(evaluator *e, const operand *home)
{
    bool *assigned = &e->assigned[home - e->scene->operands];

    if (home->kind == OPERAND_RESULT && e->loops && !*assigned)
        naive_give_up(e); /* the loop's start did not see this store coming */
    *assigned = true;
}

static void run_store(evaluator *e, value *condition)
{
    store s = {.mask = parse_conditions(e, condition)};

    s.target = parse_postfix(e);
    s.how = parse_assignment(e);
    s.source = parse_expression(e);

    operand *home = s.target->home;
    value *alias = s.target->alias;
    variable *var = variable_at(e, home);

    if (!home || (s.target->scattered && !s.how->scatters))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not a place for that store");
    if (s.target->uneven && (alias || !s.how->scatters))
        naive_give_up(e); /* the library may take it or refuse it */
    note_writer(e, home, alias);
    if (var && s.target->whole)
        variable_make_room(e, var, s.source, s.mask);
    if (!var && home->kind == OPERAND_OWNER && home->length == 0 && s.target->whole &&
        s.how->plain && e->conditions == 0 && e->blocks == 0 && !s.source->known)
        s.target = grow(e, home, s.source->size);
    view_as_array(e, &s);
    check_shapes(e, &s);

    if (!var)
        note_assigned(e, home);
    if (s.how->plain) {
        s.computed = s.given = home->type;
        s.source = value_coerce(e, s.source, (typing){home->type, false});
    } else {
        const typing kind = operator_typing(e, s.how->op, s.target, s.source);
        const typing work = operator_work(kind, (value *[]){s.target, s.source},
                                          operator_is_shift(s.how->op) ? 1 : 2);

        s.computed = work.type;
        s.given = kind.type;
        s.through_let = alias;
        s.source = operator_right_side(e, s.how->op, s.source, kind, work);
        if (s.target->known)
            value_coerce(e, operator_binary(e, s.how->op, s.target, s.source),
                         (typing){home->type, false});
    }
    if (!e->rehearsing)
        store_elements(e, &s);
    if (alias)
        reload(e, alias);
}

static void run_let(evaluator *e)
{
    const token name = parse_new_name(e);

    parse_expect(e, "=");

    value *source = parse_expression(e);
    value *copy = value_new(e, value_typing(source), source->shape);

    meet_bad_indices(e, source);
    for (size_t k = 0; k < source->size; k++) {
        copy->at[k] = source->at[k];
        copy->at[k].bad = false;
    }
    copy->known = source->known;
    copy->uneven = source->uneven;
    copy->home =
        source->shape.rank > 0 && !source->whole && !source->scattered ? source->home : NULL;
    copy->alias = copy;
    copy->as_of = source->alias ? source->alias->as_of : e->stores;
    copy->loops = e->loops;
    add_definition(e, name, copy);
}

static bool accept_before_name(evaluator *e, const char *word)
{
    return token_after(&e->next).kind == TOKEN_NAME && parse_accept(e, word);
}

static bool accept_repeat(evaluator *e)
{
    const token after = token_after(&e->next);

    return token_is(&after, "(") && !is_function(find_definition(e, &e->next)) &&
           parse_accept(e, "repeat");
}

static void run_simple_statement(evaluator *e, value *condition)
{
    if (condition)
        run_store(e, condition);
    else if (parse_accept(e, "let"))
        run_let(e);
    else if (accept_before_name(e, "var"))
        run_var(e);
    else if (accept_before_name(e, "def"))
        run_def(e);
    else
        run_store(e, NULL);
    if (e->next.kind != TOKEN_END && !(e->blocks && token_is(&e->next, "}")))
        parse_expect(e, ";");
}

void run_statement(evaluator *e)
{
    e->conditions = e->mask != NULL;

    value *condition = parse_accept(e, "if") ? parse_bracketed(e) : NULL;

    if (condition && token_is(&e->next, "{"))
        run_if(e, condition);
    else if (!condition && accept_repeat(e))
        run_repeat(e);
    else if (condition || !parse_accept(e, ";"))
        run_simple_statement(e, condition);
    value_collect(e);
}

void check_names_used(evaluator *e, const definition *last)
{
    for (const definition *at = e->definitions; at != last; at = at->older)
        if (!at->used && is_function(at))
            naive_give_up(e); /* the body of a def that is never called has not been read */
    for (const definition *at = e->definitions; at != last; at = at->older)
        if (!at->used)
            naive_refuse(e, GPUVEC_ERROR_FORMULA, "an unused let");
}

static void check_usage(evaluator *e)
{
    check_names_used(e, NULL);
    for (token at = token_first(e->scene->text); at.kind != TOKEN_END; at = token_after(&at)) {
        const operand *item = at.kind == TOKEN_NAME ? find_operand(e, &at) : NULL;

        if (item && item->kind == OPERAND_RESULT && !e->assigned[item - e->scene->operands])
            naive_refuse(e, GPUVEC_ERROR_FORMULA, "a result that is never assigned");
    }
}

static void run_formula(evaluator *e)
{
    /* A lazy vector's mistakes are refused when it is made, whether or not it is read. */
    for (size_t i = 0; i < e->scene->count; i++) {
        const naive_verdict before = e->verdict;

        if (e->scene->operands[i].kind == OPERAND_LAZY)
            operand_read(e, &e->scene->operands[i]);
        e->verdict = before;
        value_collect(e);
    }
    e->next = token_first(e->scene->text);
    while (e->next.kind != TOKEN_END)
        run_statement(e);
    check_usage(e);
}

static void try_formula(evaluator *e)
{
    if (setjmp(e->escape) == 0)
        run_formula(e);
}

static void try_and_clear_up(evaluator *e)
{
    try_formula(e);
    drop_definitions(e, NULL);
    forget_writers(e);
    for (value *v = e->values; v; v = v->older)
        v->kept = false;
    value_collect(e);
}

static void restore_contents(scenario *scene, const scenario *before)
{
    scenario *copy = scenario_copy(before);

    for (size_t i = 0; i < scene->count; i++) {
        const operand changed = scene->operands[i];

        scene->operands[i] = copy->operands[i];
        copy->operands[i] = changed;
    }
    scenario_free(copy);
}

naive_verdict naive_evaluate(scenario *scene, size_t budget)
{
    scenario *before = strstr(scene->text, "var") ? scenario_copy(scene) : NULL;
    evaluator e = {.scene = scene, .budget = budget};

    for (try_and_clear_up(&e); e.starts_again; try_and_clear_up(&e)) {
        restore_contents(scene, before);
        e = (evaluator){.scene = scene, .budget = e.budget, .variables = e.variables};
    }
    free_variables(&e);
    if (before)
        scenario_free(before);
    if (e.verdict.certainty != NAIVE_EXACT) {
        e.verdict.must_fault = false;
        e.verdict.may_fault = true;
    }
    e.verdict.may_fault |= e.verdict.must_fault;
    return e.verdict;
}
