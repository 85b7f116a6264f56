/* SPDX-License-Identifier: MIT */
/* Lowers terms, and the names in them. */
#include "expression.h"

#include "broadcast.h"
#include "complex-terms.h"
#include "elementwise.h"
#include "indexing.h"
#include "keyed.h"
#include "order.h"
#include "promote.h"
#include "reduction.h"
#include "result.h"
#include "segments.h"
#include "structure.h"
#include "temporary.h"
#include "traps.h"
#include "variable.h"

static gvec_value lower_in_scope(gvec_lowering *lowering, gvec_scope scope)
{
    const gvec_scope outer = gvec_enter_scope(lowering, scope);
    const uint32_t position = lowering->compilation->position;

    gvec_check_text(lowering);

    gvec_value value = gvec_lower(lowering, scope.formula->expression);

    if (!scope.parameters)
        value.shape = GVEC_VECTOR(gvec_length_of(lowering, value, "a lazy expression"));
    gvec_enter_scope(lowering, outer);
    gvec_point_at(lowering, position);
    return value;
}

gvec_value gvec_lower_lazy(gvec_lowering *lowering, const gvec_formula *formula,
                           const uint32_t *links)
{
    gvec_value value = lower_in_scope(lowering, (gvec_scope){formula, links, NULL});

    value.weak = false;
    return value;
}

gvec_value gvec_lower_operator(gvec_lowering *lowering, const gvec_formula *formula, gvec_value a,
                               gvec_value b)
{
    return lower_in_scope(lowering, (gvec_scope){formula, NULL, (gvec_value[]){a, b}});
}

/* Not inlined, so that its locals stay out of the recursion's frames. */
static __attribute__((noinline)) gvec_value
load_vector(gvec_lowering *lowering, const gvec_input *bound, const gvec_meaning *meaning)
{
    const gvec_key key = {.form = GVEC_NODE_LOAD,
                          .kind = gvec_storage_kind(bound->type),
                          .type = bound->type,
                          .region = meaning->region,
                          .access = {.offset = (int64_t)bound->offset,
                                     .stride[GVEC_LAST_AXIS] =
                                         meaning->length > 1 ? (int64_t)bound->vector->stride : 0,
                                     .version = meaning->region->version}};

    return gvec_strong(gvec_load_elements(lowering->graph, key), bound->type,
                       GVEC_VECTOR(meaning->length));
}

static __attribute__((noinline)) gvec_value read_number(gvec_graph *graph, const gvec_input *bound,
                                                        uint32_t input)
{
    const gvec_kind kind = gvec_storage_kind(bound->number_type);
    gvec_node *node = gvec_number(graph, kind, input, 0, bound->number[0]);

    if (gvec_type_is_complex(bound->number_type))
        node = gvec_pair(graph, node, gvec_number(graph, kind, input, 1, bound->number[1]));
    return gvec_weak_scalar(node, bound->number_type);
}

gvec_value gvec_lower_input(gvec_lowering *lowering, uint32_t input)
{
    const gvec_input *bound = &lowering->inputs->items[input];
    gvec_meaning *meaning = &lowering->meanings[input];

    if (bound->form == GVEC_INPUT_VECTOR)
        return load_vector(lowering, bound, meaning);
    if (bound->form == GVEC_INPUT_KEYED)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, GVEC_ONLY_BY_KEY, bound->name,
                     bound->name);
    if (bound->form == GVEC_INPUT_LAZY &&
        (!meaning->value.node || meaning->as_of != lowering->stores)) {
        meaning->value = gvec_lower_lazy(lowering, bound->vector->lazy->formula,
                                         lowering->inputs->links + bound->first_link);
        meaning->as_of = lowering->stores;
    }
    if (meaning->region)
        return gvec_read_carried_result(lowering, input);
    if (meaning->value.node)
        return meaning->value;
    return read_number(lowering->graph, bound, input);
}

static gvec_value call(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands)
{
    const gvec_function_id id = term->function->id;

    if (id == GVEC_FN_CAST)
        return gvec_convert(lowering, operands[0], term->function->detail);
    if (id >= GVEC_FN_COMPLEX && id <= GVEC_FN_ANGLE)
        return gvec_lower_parts(lowering, term->function, operands);
    if (id >= GVEC_FN_SCAN)
        return gvec_lower_order(lowering, term, operands);
    if (id >= GVEC_FN_SEGMENTS)
        return gvec_lower_segments(lowering, term, operands);
    if (id >= GVEC_FN_WHOLE || (id == GVEC_FN_EXTREME && term->positional == 1))
        return gvec_lower_reduction(lowering, term, operands);
    return id >= GVEC_FN_LEN ? gvec_lower_structure(lowering, term, operands)
                             : gvec_lower_function(lowering, term, operands);
}

static gvec_value combine(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands)
{
    switch (term->form) {
    case GVEC_TERM_LITERAL:
        return gvec_weak_scalar(
            gvec_constant(lowering->graph, gvec_storage_kind(term->type), term->literal),
            term->type);
    case GVEC_TERM_TEMPORARY:
        return gvec_read_temporary(lowering, term->index);
    case GVEC_TERM_VARIABLE:
        return gvec_read_variable(lowering, &lowering->variables[term->index]);
    case GVEC_TERM_UNARY:
        return gvec_lower_unary(lowering, term->symbol, operands[0]);
    case GVEC_TERM_BINARY:
        return term->symbol >= GVEC_AND_THEN
                   ? gvec_lower_logic(lowering, term->symbol, operands)
                   : gvec_arithmetic(lowering, term->symbol, operands[0], operands[1]);
    case GVEC_TERM_CHOICE:
        return gvec_lower_choice(lowering, operands);
    case GVEC_TERM_CALL:
        return call(lowering, term, operands);
    default:
        return gvec_lower_subscripts(lowering, term, operands);
    }
}

/* Not inlined, so that its callees' locals stay out of the recursion's frames. */
static __attribute__((noinline)) void apply_term(gvec_lowering *lowering, const gvec_term *term,
                                                 gvec_value *operands, gvec_value *result)
{
    const size_t bytes = term->count * sizeof *operands;
    /* Combining converts the operands in place. */
    const gvec_value *originals =
        gvec_looks_for_traps(lowering) && bytes
            ? memcpy(gvec_arena_take(lowering->arena, bytes), operands, bytes)
            : NULL;

    gvec_point_at(lowering, term->position);
    *result = gvec_has_complex_operand(term, operands)
                  ? gvec_lower_complex_term(lowering, term, operands, combine)
                  : combine(lowering, term, operands);
    if (originals)
        result->doubt = gvec_check_term(lowering, term, originals, *result);
}

static __attribute__((noinline)) void apply_key(gvec_lowering *lowering, const gvec_term *term,
                                                gvec_value *operands, gvec_value *result)
{
    gvec_point_at(lowering, term->position);
    *result = gvec_lower_by_key(lowering, term, operands, gvec_keyed_base(lowering, term));
}

static void count_term(gvec_lowering *lowering, const gvec_term *term)
{
    gvec_point_at(lowering, term->position);
    if (lowering->depth > GVEC_MOST_DEPTH)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "with its lazy vectors, this expression is more than %d operations deep",
                     GVEC_MOST_DEPTH);
    if (++lowering->terms > 10 * GVEC_MOST_TERMS)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "the formula expands to more than %d terms", GVEC_MOST_TERMS);
    gvec_check_stack(lowering->compilation, lowering->depth);
}

static __attribute__((noinline)) void read_argument(gvec_lowering *lowering, const gvec_term *term,
                                                    gvec_value *result)
{
    *result = lowering->scope.parameters
                  ? lowering->scope.parameters[term->index]
                  : gvec_lower_input(lowering, lowering->scope.links[term->index]);
}

/* Room for the operands of a term at this depth. They are kept off the thread's stack. */
static gvec_value *room_for_operands(gvec_lowering *lowering, uint32_t count)
{
    enum {
        USUAL_COUNT = 4
    };

    if (count > USUAL_COUNT)
        return GVEC_NEW(lowering->arena, gvec_value, count);
    while (lowering->level_count <= lowering->depth) {
        gvec_value *level = GVEC_NEW(lowering->arena, gvec_value, USUAL_COUNT);

        *GVEC_APPEND(lowering->arena, gvec_value *, lowering->levels, lowering->level_count) =
            level;
    }
    return lowering->levels[lowering->depth];
}

static void lower_into(gvec_lowering *lowering, const gvec_term *term, gvec_value *result)
{
    const bool selects = term->form == GVEC_TERM_CHOICE ||
                         (term->form == GVEC_TERM_BINARY && term->symbol >= GVEC_AND_THEN);
    const uint32_t branch = lowering->branch;
    const bool by_key = gvec_keyed_base(lowering, term) != NULL;

    count_term(lowering, term);

    gvec_value *operands = room_for_operands(lowering, term->count);

    lowering->depth++;
    for (uint32_t i = by_key; i < term->count; i++) {
        if (!term->operands[i])
            continue;
        if (selects && i)
            lowering->branch = term->operands[i]->position + 1;
        lower_into(lowering, term->operands[i], &operands[i]);
    }
    lowering->branch = branch;
    if (term->form == GVEC_TERM_ARGUMENT)
        read_argument(lowering, term, result);
    else if (by_key)
        apply_key(lowering, term, operands, result);
    else
        apply_term(lowering, term, operands, result);
    lowering->depth--;
}

gvec_value gvec_lower(gvec_lowering *lowering, const gvec_term *term)
{
    gvec_value value;

    lower_into(lowering, term, &value);
    return value;
}

gvec_value gvec_lower_conditional(gvec_lowering *lowering, const gvec_term *term)
{
    const uint32_t outer = lowering->branch;

    lowering->branch = term->position + 1;

    const gvec_value value = gvec_lower(lowering, term);

    lowering->branch = outer;
    return value;
}
