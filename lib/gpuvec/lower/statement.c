/* SPDX-License-Identifier: MIT */
/* Lowers and schedules statements, one after another. */
#include "statement.h"

#include <inttypes.h>

#include "broadcast.h"
#include "elementwise.h"
#include "expression.h"
#include "gpuvec/graph/guard.h"
#include "gpuvec/schedule/store.h"
#include "mask.h"
#include "promote.h"
#include "repeat.h"
#include "result.h"
#include "scatter.h"
#include "structure.h"
#include "target.h"
#include "temporary.h"
#include "traps.h"

enum {
    MOST_ABANDONED_TERMS = 500000
};

/* Both sides of an assignment. A side that it does not have has no node. */
typedef struct sides {
    gvec_value place;
    gvec_value old; /* what an update starts from */
    gvec_value value;
    gvec_value condition;
} sides;

/* An array goes to a vector of as many elements. The vector then takes the array's shape, as does
 * any other that is as long. */
static void view_as_array(gvec_lowering *lowering, sides *both)
{
    gvec_value *const values[] = {&both->value, &both->condition, &both->place, &both->old};
    const gvec_shape target = both->place.shape;
    gvec_shape shape = GVEC_SCALAR;

    for (size_t i = 0; i < 2; i++)
        if (values[i]->shape.rank > 1)
            shape = gvec_common_shape(lowering, shape, values[i]->shape);
    if (target.rank != 1 || shape.rank == 0)
        return;
    if (gvec_elements(shape) != gvec_columns(target))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH,
                     "unequal lengths: %s, of %" PRId64 " elements, meets a target that is %s",
                     gvec_describe_shape(shape).text, gvec_elements(shape),
                     gvec_describe_shape(target).text);
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++)
        if (values[i]->shape.rank == 1 && gvec_same_space(values[i]->shape, target))
            *values[i] = gvec_reshaped(lowering, *values[i], shape);
}

void gvec_grow(gvec_lowering *lowering, uint32_t input, gvec_value value)
{
    gvec_meaning *meaning = &lowering->meanings[input];
    const gpuvec_type type = lowering->inputs->items[input].type;

    if (meaning->length || !gvec_vector_can_grow(lowering->inputs->items[input].vector) ||
        gvec_is_host_scalar(value))
        return;
    meaning->length = gvec_elements(value.shape);
    if (__builtin_mul_overflow(meaning->length, gvec_element_size(type), &meaning->region->bytes))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "a length of %" PRId64 " is too large for %s elements", meaning->length,
                     gpuvec_type_name(type));
    if (meaning->length)
        gvec_add_fact(lowering, &lowering->growths, input, (gvec_word)meaning->length);
}

void gvec_deliver(gvec_lowering *lowering, uint32_t input, gvec_value value)
{
    const gvec_input *bound = &lowering->inputs->items[input];

    value = gvec_convert(lowering, value, bound->type);
    if (bound->form == GVEC_INPUT_RESULT) {
        gvec_store_result(lowering, input, value, false);
        return;
    }
    value.shape = GVEC_VECTOR(1);
    gvec_grow(lowering, input, value);
    gvec_store(lowering->scheduler, gvec_lower_input(lowering, input).node, value.shape,
               value.node);
}

static gvec_value lower_selected(gvec_lowering *lowering, const gvec_statement *statement,
                                 const gvec_term *term)
{
    return gvec_is_conditional(statement) ? gvec_lower_conditional(lowering, term)
                                          : gvec_lower(lowering, term);
}

static void fit_sides(gvec_lowering *lowering, const gvec_statement *statement,
                      const gvec_target *target, sides *both)
{
    both->place = lower_selected(lowering, statement, target->term);
    /* A temporary names what its place held at the let. */
    both->old = target->alias && statement->update
                    ? lower_selected(lowering, statement, statement->target)
                    : both->place;
    gvec_point_at(lowering, statement->position);
    view_as_array(lowering, both);

    const gvec_shape shape = both->place.shape;
    gvec_graph *graph = lowering->graph;

    gvec_stretch(lowering, &both->value, shape, "a target that is ");
    if (!gvec_is_conditional(statement))
        return;
    gvec_stretch(lowering, &both->condition, shape, "a target that is ");
    both->value.node = gvec_guard(graph, both->value.node, both->condition.node, shape);
    both->place.node = gvec_guard_place(graph, both->place.node, both->condition.node, shape);
    both->old.node = gvec_guard_place(graph, both->old.node, both->condition.node, shape);
}

static void store(gvec_lowering *lowering, const gvec_statement *statement,
                  const gvec_target *target, const sides *both)
{
    const gvec_value place = both->place;
    const gvec_node *first = gvec_part_of(place.node, 0);

    if (target->region && gvec_is_gather(first) && first->flags & GVEC_HAS_BOUND) {
        if (gvec_looks_for_traps(lowering) && first->is.operands[0]->flags & GVEC_VARIES)
            gvec_check_scatter(lowering, statement);
        gvec_lower_scatter(lowering, statement->update, place, both->value, both->old);
        return;
    }

    gvec_value value = gvec_coerce(
        lowering,
        statement->update ? gvec_arithmetic(lowering, statement->update, both->old, both->value)
                          : both->value,
        target->type);

    if (gvec_is_conditional(statement) && !gvec_always_holds(both->condition.node))
        value.node = gvec_select(lowering->graph, both->condition.node, value.node,
                                 gvec_convert(lowering, place, target->type).node);
    if (!target->region)
        gvec_store_result(lowering, target->input, value,
                          lowering->scope.formula->arguments[target->term->index].read);
    else if (gvec_is_gather(first)) /* such as a roll of a roll, in which no place repeats */
        gvec_scatter(lowering->scheduler, place.node, place.shape, GVEC_STORE, value.node, NULL);
    else
        gvec_store(lowering->scheduler, place.node, place.shape, value.node);
}

/* false if it has found that a var needs a larger shape. */
static bool assign(gvec_lowering *lowering, uint32_t number)
{
    const gvec_statement *statement = &lowering->scope.formula->statements[number];
    const gvec_target target = gvec_find_target(lowering, statement->target);
    sides both = {.condition.shape = GVEC_SCALAR};

    if (gvec_is_conditional(statement))
        both.condition = gvec_lower_selection(lowering, statement);
    both.value = lower_selected(lowering, statement, statement->value);
    gvec_check_conversion(lowering, both.value, target.type);
    if (target.term->form == GVEC_TERM_VARIABLE) {
        gvec_point_at(lowering, statement->position);
        gvec_check_variable(lowering, statement, target.variable, both.value);
        if (!gvec_variable_holds(
                lowering, target.variable,
                gvec_common_shape(lowering, both.value.shape, both.condition.shape)))
            return false;
    }
    if (target.region && target.term->form == GVEC_TERM_ARGUMENT && !statement->update &&
        !statement->condition && !statement->block)
        gvec_grow(lowering, target.input, both.value);
    fit_sides(lowering, statement, &target, &both);
    store(lowering, statement, &target, &both);
    if (target.region)
        gvec_note_change(lowering, target.region);
    if (target.alias)
        gvec_set_temporary(lowering, target.alias->index, gvec_lower(lowering, target.aliased),
                           number);
    return true;
}

static bool lower_statement(gvec_lowering *lowering, uint32_t number)
{
    const gvec_statement *statements = lowering->scope.formula->statements;
    const gvec_statement *statement = &statements[number];

    gvec_point_at(lowering, statement->position);
    switch (statement->form) {
    case GVEC_STATEMENT_ASSIGNMENT:
        return assign(lowering, number);
    case GVEC_STATEMENT_LET:
        gvec_set_temporary(lowering, statement->temporary,
                           gvec_lower_definition(lowering, statement), number);
        break;
    case GVEC_STATEMENT_VAR:
        gvec_define_variable(lowering, statement->temporary,
                             gvec_lower_definition(lowering, statement));
        break;
    case GVEC_STATEMENT_IF:
    case GVEC_STATEMENT_ELSE:
        gvec_open_branch(lowering, number);
        break;
    case GVEC_STATEMENT_REPEAT:
        gvec_begin_repeat(lowering, number);
        break;
    case GVEC_STATEMENT_END:
        if (statements[statement->block - 1].form == GVEC_STATEMENT_REPEAT)
            gvec_end_repeat(lowering);
        break;
    }
    return true;
}

static bool attempt(gvec_lowering *lowering)
{
    gvec_check_text(lowering);
    gvec_start_temporaries(lowering);
    for (uint32_t i = 0; i < lowering->scope.formula->statement_count; i++)
        if (!lower_statement(lowering, i))
            return false;
    return true;
}

/* Each time that an assignment widens a var, all that was made of its old shape is abandoned. */
static void attempt_until_shapes_hold(gvec_lowering *lowering)
{
    const gvec_formula *formula = lowering->scope.formula;
    const gvec_graph empty_graph = *lowering->graph;
    const gvec_scheduler empty_scheduler = *lowering->scheduler;
    gvec_variable *variables = lowering->variables = gvec_new_variables(lowering);
    size_t abandoned = 0;

    while (!attempt(lowering)) {
        abandoned += gvec_max_u64(lowering->terms, lowering->graph->node_count) +
                     formula->statement_count + lowering->inputs->count;
        if (abandoned > MOST_ABANDONED_TERMS)
            gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                         "too many vars take their shapes from later statements; give them first "
                         "values of their whole shapes");
        *lowering->graph = empty_graph;
        *lowering->scheduler = empty_scheduler;
        lowering->compilation->warning_count = 0;
        gvec_start_lowering(lowering, lowering->scheduler, lowering->inputs, formula);
        lowering->variables = variables;
    }
}

void gvec_lower_statements(gvec_lowering *lowering)
{
    if (lowering->scope.formula->has_variables)
        attempt_until_shapes_hold(lowering);
    else
        attempt(lowering);
}

void gvec_check_results(gvec_lowering *lowering)
{
    const gvec_formula *formula = lowering->scope.formula;

    gvec_point_at(lowering, 0);
    for (uint32_t i = 0; i < formula->argument_count; i++) {
        const uint32_t input = lowering->scope.links[i];

        /* A complex number has only its address to go by. */
        if (lowering->inputs->items[input].form == GVEC_INPUT_RESULT &&
            !gvec_type_is_complex(lowering->inputs->items[input].type) &&
            !lowering->meanings[input].mailbox)
            gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                         "'%s' receives a result, but is never assigned; pass a number by value",
                         formula->arguments[i].text);
    }
}
