/* SPDX-License-Identifier: MIT */
/* Blocks and loops. Each round of a loop reads its text again. */
#include <stdlib.h>

#include "tap.h"
#include "value.h"

enum {
    MOST_BLOCKS = 60,
    MOST_DOUBTFUL_ROUNDS = 1000
};

value *parse_bracketed(evaluator *e)
{
    parse_expect(e, "(");

    value *inner = parse_expression(e);

    parse_expect(e, ")");
    return inner;
}

value *block_mask(evaluator *e)
{
    return e->mask ? e->mask : value_known(e, GPUVEC_BOOL, (scalar){.u = 1});
}

static bool selects_any(const value *mask)
{
    for (size_t k = 0; k < mask->size; k++)
        if (mask->at[k].is.u)
            return true;
    return false;
}

/* The mask without its leading axes of extent 1, or NULL if it does not stretch to the value. */
static const value *lined_up(evaluator *e, const value *mask, const value *v)
{
    shape form = mask->shape;

    while (form.rank && form.extent[0] == 1)
        form = shape_without(form, 0);
    if (form.rank > v->shape.rank)
        return NULL;
    for (size_t a = 0; a < form.rank; a++)
        if (form.extent[a] != 1 && form.extent[a] != v->shape.extent[v->shape.rank - form.rank + a])
            return NULL;
    return value_reshape(e, mask, form);
}

void meet_bad_indices(evaluator *e, value *v)
{
    const value *mask = block_mask(e);

    if (e->rehearsing || !selects_any(mask))
        return;
    mask = lined_up(e, mask, v);
    for (size_t k = 0; k < v->size; k++)
        e->verdict.must_fault |= v->at[k].bad && (!mask || value_at(mask, v, k)->is.u);
}

/* A mask that lasts until it is let go. counts says whether its bad indices are met. */
static value *narrowed(evaluator *e, value *outer, value *condition, bool counts)
{
    value *mask = operator_logical(e, true, outer, condition);

    e->verdict.must_fault |= counts && !e->rehearsing && value_has_bad(mask);
    for (size_t k = 0; k < mask->size; k++)
        mask->at[k].bad = false;
    mask->kept = true;
    return mask;
}

/* Without braces, the block is one statement. */
static void run_block(evaluator *e, value *mask, bool has_braces)
{
    value *outer = e->mask;
    const definition *last = e->definitions;

    if (++e->blocks > MOST_BLOCKS)
        naive_give_up(e);
    e->mask = mask;
    if (has_braces) {
        parse_expect(e, "{");
        while (!parse_accept(e, "}"))
            run_statement(e);
    } else {
        run_statement(e);
    }
    check_names_used(e, last);
    drop_definitions(e, last);
    e->mask = outer;
    e->blocks--;
}

void run_if(evaluator *e, value *condition)
{
    value *taken = narrowed(e, block_mask(e), condition, true);
    value *other = narrowed(e, block_mask(e), operator_unary(e, '!', condition), false);

    run_block(e, taken, true);

    const token after = token_after(&e->next);

    if ((token_is(&after, "{") || token_is(&after, "if")) && parse_accept(e, "else"))
        run_block(e, other, token_is(&after, "{"));
    taken->kept = other->kept = false;
}

/* From a loop's test on, the host does not know a result that the loop assigns. */
static void forget_results(evaluator *e)
{
    size_t open = 0;

    for (token at = e->next; at.kind != TOKEN_END && !(token_is(&at, "}") && open <= 1);) {
        const token after = token_after(&at);
        const operand *item = at.kind == TOKEN_NAME ? find_operand(e, &at) : NULL;

        if (item && is_assignment(&after))
            e->assigned[item - e->scene->operands] = true;
        open += token_is(&at, "{");
        open -= token_is(&at, "}");
        at = after;
    }
}

/* Reads the test, if there is one, and gives the mask of the next round. */
static value *run_test(evaluator *e, value *mask, bool counts)
{
    if (!parse_accept(e, "while"))
        return mask;
    e->conditions = 1;

    value *condition = parse_bracketed(e);
    value *next = narrowed(e, mask ? mask : block_mask(e), condition, counts);

    if (mask && mask != e->mask)
        mask->kept = false;
    return next;
}

void run_repeat(evaluator *e)
{
    const value *bound = parse_bracketed(e);
    const uint64_t count =
        bound->type == GPUVEC_U64 ? host_integer(e, bound).u : host_count(e, bound);
    const token start = e->next;
    const bool tests = token_is(&start, "while"), was_rehearsing = e->rehearsing;
    value *mask = e->mask;

    forget_results(e);
    e->loops++;
    /* One more round than runs is rehearsed, as a GPU may queue it. */
    for (uint64_t round = 0;; round++) {
        value_known(e, GPUVEC_BOOL, (scalar){0}); /* even an empty round has a cost */
        e->next = start;
        mask = run_test(e, mask, round < count);
        e->rehearsing |= round == count || (tests && !selects_any(mask));
        run_block(e, mask, true);
        if (e->rehearsing)
            break;
    }
    if (count > MOST_DOUBTFUL_ROUNDS && (was_rehearsing || e->verdict.certainty != NAIVE_EXACT))
        naive_give_up(e); /* the library might run them all */
    if (tests)
        mask->kept = false;
    e->rehearsing = was_rehearsing;
    e->loops--;
    for (writers *at = e->writers; at; at = at->older)
        if (at->carried && at->carried->loops == e->loops)
            at->carried = NULL;
}

void note_writer(evaluator *e, const operand *home, value *alias)
{
    const operand *memory = home->data ? home : &e->scene->operands[home->owner];
    const bool is_carried = alias && alias->loops < e->loops;
    writers *known = e->writers;

    while (known && known->memory != memory)
        known = known->older;
    if (!known) {
        known = tap_allocate(1, sizeof *known);
        *known = (writers){.memory = memory, .older = e->writers};
        e->writers = known;
    }
    if ((known->carried && known->carried != alias) ||
        (is_carried && known->last_store > alias->as_of))
        naive_give_up(e); /* the library refuses it, unless the two names share no memory */
    known->last_store = ++e->stores;
    if (alias)
        alias->as_of = e->stores;
    if (is_carried)
        known->carried = alias;
}

void forget_writers(evaluator *e)
{
    while (e->writers) {
        writers *newest = e->writers;

        e->writers = newest->older;
        free(newest);
    }
}
