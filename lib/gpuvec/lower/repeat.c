/* SPDX-License-Identifier: MIT */
/*
 * Lowers loops. A while keeps its mask in a variable. Its test comes before the loop and at the end
 * of each round, where it can share a launch with what it reads.
 */
#include "repeat.h"

#include <inttypes.h>
#include <stdio.h>

#include "elementwise.h"
#include "expression.h"
#include "gpuvec/schedule/loop.h"
#include "gpuvec/syntax/diagnose.h"
#include "mask.h"
#include "promote.h"
#include "result.h"
#include "target.h"
#include "temporary.h"

typedef struct gvec_repeat {
    const gvec_statement *statement;
    uint32_t number;
    gvec_variable running; /* the mask */
    /* Only if the test has indices, which must not be checked once the rounds have run out. */
    gvec_variable rounds_left;
    gvec_repetition scheduled;
    struct gvec_repeat *outer;
} gvec_repeat;

gpuvec_status gvec_check_rounds(gpuvec_context *ctx, const char *text, uint32_t position,
                                int64_t rounds)
{
    char cause[96];

    if (rounds >= 0)
        return GPUVEC_OK;
    snprintf(cause, sizeof cause, "repeat's count is %" PRId64 ", but must be at least 0", rounds);
    return gvec_diagnose(ctx, GPUVEC_ERROR_FORMULA, text, position, cause);
}

static gvec_node *lower_count(gvec_lowering *lowering, const gvec_term *term)
{
    gvec_compilation *compilation = lowering->compilation;
    const gvec_value count = gvec_lower(lowering, term);

    gvec_point_at(lowering, term->position);
    gvec_require_integer(lowering, count, "repeat's count");
    if (!gvec_is_host_scalar(count))
        gvec_mistake(compilation, GPUVEC_ERROR_FORMULA,
                     "repeat's count is not known on the host: give a bound that is, and stop "
                     "sooner with while");

    gvec_node *rounds = gvec_widen_value(lowering, count).node;

    if (rounds->is.kind == GVEC_KIND_u64)
        return rounds;

    const gpuvec_status status = gvec_check_rounds(compilation->escape.ctx, compilation->text,
                                                   term->position, gvec_as_i64(rounds->value));

    if (status != GPUVEC_OK)
        gvec_escape_with(&compilation->escape, status);
    gvec_add_fact(lowering, &lowering->counts, rounds->host_number, term->position);
    return gvec_cast(lowering->graph, rounds, GVEC_KIND_u64);
}

/* ---- What the body stores to ---- */

static uint32_t home_of(const gvec_lowering *lowering, uint32_t statement)
{
    return lowering->scope.formula->statements[statement].target
               ? gvec_root_of(lowering, statement).home
               : GVEC_NONE;
}

static bool is_result(const gvec_lowering *lowering, uint32_t home)
{
    return home < lowering->inputs->count &&
           lowering->inputs->items[home].form == GVEC_INPUT_RESULT;
}

static void carry_results(gvec_lowering *lowering, const gvec_repeat *loop)
{
    for (uint32_t i = loop->number; i < loop->statement->end; i++) {
        const uint32_t home = home_of(lowering, i);

        if (is_result(lowering, home) && !lowering->meanings[home].region)
            gvec_carry_result(lowering, home, gvec_lower_input(lowering, home));
    }
}

static void hand_over_results(gvec_lowering *lowering, const gvec_repeat *loop)
{
    for (uint32_t i = loop->number; i < loop->statement->end; i++) {
        const uint32_t home = home_of(lowering, i);

        if (is_result(lowering, home) && lowering->meanings[home].region)
            gvec_hand_over_result(lowering, home);
    }
}

static bool is_older(const gvec_lowering *lowering, const gvec_repeat *loop, uint32_t temporary)
{
    return temporary != GVEC_NONE &&
           lowering->scope.formula->temporaries[temporary].defined_in < loop->number;
}

static void carry(gvec_lowering *lowering, gvec_repeat *loop, gvec_region *region)
{
    if (region)
        *GVEC_APPEND(lowering->arena, gvec_region *, loop->scheduled.carried,
                     loop->scheduled.carried_count) = region;
}

static void carry_targets(gvec_lowering *lowering, gvec_repeat *loop)
{
    const uint32_t inputs = (uint32_t)lowering->inputs->count;

    for (uint32_t i = loop->number; i < loop->statement->end; i++) {
        const uint32_t home = home_of(lowering, i);

        if (home < inputs)
            carry(lowering, loop, lowering->meanings[home].region);
        else if (home != GVEC_NONE && is_older(lowering, loop, home - inputs))
            carry(lowering, loop, lowering->variables[home - inputs].region);
    }
}

/* On either side of a loop's edge, what the body stores to may hold something else. */
static void cross_edge(gvec_lowering *lowering, const gvec_repeat *loop)
{
    for (size_t i = 0; i < loop->scheduled.carried_count; i++)
        gvec_note_change(lowering, loop->scheduled.carried[i]);
}

/* ---- Lets from before the loop that it stores through ---- */

static void refuse_if_older(gvec_lowering *lowering, const gvec_repeat *loop, uint32_t statement)
{
    const gvec_formula *formula = lowering->scope.formula;
    const uint32_t alias = gvec_root_of(lowering, statement).alias;

    if (!is_older(lowering, loop, alias))
        return;
    gvec_point_at(lowering, formula->statements[statement].position);
    gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                 "a loop assigns '%s', but its vector is also assigned by another name; move the "
                 "let into the loop",
                 formula->temporaries[alias].text);
}

/* Such a let must name its memory's contents in every round, since no copy follows it around. */
static void check_aliases(gvec_lowering *lowering, const gvec_repeat *loop)
{
    for (uint32_t i = loop->number; i < loop->statement->end; i++) {
        if (home_of(lowering, i) == GVEC_NONE)
            continue;

        const gvec_root root = gvec_root_of(lowering, i);

        if (is_older(lowering, loop, root.alias)) {
            /* A let that is no target at all has a better message. */
            gvec_find_target(lowering, lowering->scope.formula->statements[i].target);
            if (!gvec_is_current(lowering, root.alias))
                refuse_if_older(lowering, loop, i);
        }
        if (root.next_store < loop->statement->end &&
            gvec_root_of(lowering, root.next_store).alias != root.alias) {
            refuse_if_older(lowering, loop, i);
            refuse_if_older(lowering, loop, root.next_store);
        }
    }
}

/* edge is the statement in hand. */
static void renew_aliases(gvec_lowering *lowering, const gvec_repeat *loop, uint32_t edge)
{
    for (uint32_t i = loop->number; i < loop->statement->end; i++) {
        const gvec_root root = gvec_root_of(lowering, i);

        if (home_of(lowering, i) == GVEC_NONE || !is_older(lowering, loop, root.alias) ||
            root.next_store < loop->statement->end)
            continue;

        const gvec_target target =
            gvec_find_target(lowering, lowering->scope.formula->statements[i].target);

        gvec_set_temporary(lowering, root.alias, gvec_lower(lowering, target.aliased), edge);
    }
}

/* ---- The test ---- */

static gvec_variable make_own(gvec_lowering *lowering, const gvec_repeat *loop, const char *name,
                              gpuvec_type type, gvec_shape shape)
{
    return gvec_make_variable(lowering, name,
                              (uint32_t)lowering->inputs->count + loop->statement->temporary, type,
                              shape);
}

static gvec_value only_above(gvec_lowering *lowering, gvec_node *rounds, int64_t least,
                             gvec_value test)
{
    gvec_graph *graph = lowering->graph;
    gvec_node *more =
        gvec_binary(graph, GVEC_OP_LESS, gvec_integer(graph, GVEC_KIND_u64, least), rounds);

    return gvec_lower_logic(lowering, GVEC_AND_THEN,
                            (gvec_value[]){gvec_weak_scalar(more, GPUVEC_BOOL), test});
}

/* Gives the mask as it then is. */
static gvec_node *set_running(gvec_lowering *lowering, const gvec_repeat *loop, gvec_node *running)
{
    gvec_write_variable(lowering, &loop->running, running);
    return gvec_read_variable(lowering, &loop->running).node;
}

/* No round runs once every element has failed its test, so a mask of one element always holds. */
static gvec_value mask_of_body(gvec_lowering *lowering, const gvec_repeat *loop)
{
    gvec_value mask = gvec_read_variable(lowering, &loop->running);

    if (gvec_elements(mask.shape) == 1)
        mask.node = gvec_integer(lowering->graph, GVEC_KIND_i32, 1);
    return mask;
}

static void test_first(gvec_lowering *lowering, gvec_repeat *loop)
{
    gvec_node *rounds = loop->scheduled.rounds;
    gvec_value test = gvec_lower_conditional(lowering, loop->statement->condition);

    if (test.node->flags & GVEC_HAS_BOUND) {
        loop->rounds_left = make_own(lowering, loop, "a loop's count", GPUVEC_U64, GVEC_SCALAR);
        gvec_write_variable(lowering, &loop->rounds_left, rounds);
        test = only_above(lowering, rounds, 0, test);
    }
    test = gvec_within_mask(lowering, loop->statement->mask, test);
    loop->running = make_own(lowering, loop, "a loop's mask", GPUVEC_BOOL, test.shape);
    loop->scheduled.first_test = set_running(lowering, loop, test.node);
    loop->scheduled.test_shape = test.shape;
    carry(lowering, loop, loop->running.region);
    carry(lowering, loop, loop->rounds_left.region);
}

static void test_again(gvec_lowering *lowering, gvec_repeat *loop)
{
    gvec_value test = gvec_lower_conditional(lowering, loop->statement->condition);
    gvec_node *left =
        loop->rounds_left.region ? gvec_read_variable(lowering, &loop->rounds_left).node : NULL;

    if (left)
        test = only_above(lowering, left, 1, test);
    loop->scheduled.next_test = set_running(
        lowering, loop, gvec_within_mask(lowering, loop->statement->temporary + 1, test).node);
    if (left)
        gvec_write_variable(lowering, &loop->rounds_left,
                            gvec_with_integer(lowering->graph, GVEC_OP_SUBTRACT, left, 1));
}

void gvec_begin_repeat(gvec_lowering *lowering, uint32_t number)
{
    const gvec_statement *statement = &lowering->scope.formula->statements[number];
    gvec_repeat *loop = GVEC_NEW(lowering->arena, gvec_repeat, 1);
    gvec_node *rounds = lower_count(lowering, statement->value);

    *loop = (gvec_repeat){.statement = statement,
                          .number = number,
                          .scheduled.rounds = rounds,
                          .outer = lowering->repeat};
    lowering->repeat = loop;
    check_aliases(lowering, loop);
    carry_results(lowering, loop);
    if (statement->condition)
        test_first(lowering, loop);
    gvec_open_loop(lowering->scheduler, &loop->scheduled);
    carry_targets(lowering, loop);
    cross_edge(lowering, loop);
    if (statement->condition)
        gvec_set_temporary(lowering, statement->temporary, mask_of_body(lowering, loop), number);
    renew_aliases(lowering, loop, number);
}

void gvec_end_repeat(gvec_lowering *lowering)
{
    gvec_repeat *loop = lowering->repeat;

    if (loop->statement->condition)
        test_again(lowering, loop);
    gvec_close_loop(lowering->scheduler);
    lowering->graph->loops_ended++;
    cross_edge(lowering, loop);
    renew_aliases(lowering, loop, loop->statement->end);
    if (!loop->outer)
        hand_over_results(lowering, loop);
    lowering->repeat = loop->outer;
}
