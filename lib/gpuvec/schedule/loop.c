/* SPDX-License-Identifier: MIT */
/* Loops among the launches. */
#include "loop.h"

#include "element-loop.h"
#include "exchange.h"
#include "gpuvec/graph/guard.h"
#include "gpuvec/graph/walk.h"
#include "place.h"
#include "split.h"

void gvec_open_loop(gvec_scheduler *scheduler, gvec_repetition *loop)
{
    if (!scheduler->agenda)
        scheduler->agenda = GVEC_NEW(scheduler->arena, gvec_agenda, 1);
    loop->outer = scheduler->agenda->innermost;
    scheduler->agenda->innermost = loop;
    gvec_add_to_agenda(scheduler, (gvec_entry){.loop = loop});
}

void gvec_note_scheduled(gvec_scheduler *scheduler, gvec_node *node)
{
    if (!scheduler->agenda)
        return;
    node->notes->scheduled_before = scheduler->agenda->innermost->last_scheduled;
    scheduler->agenda->innermost->last_scheduled = node;
}

static void set_gate(gvec_scheduler *scheduler, gvec_node *mask, gvec_shape shape, uint32_t depth)
{
    gvec_graph *graph = scheduler->graph;
    gvec_node *gate = gvec_select(graph, gvec_anywhere(graph, mask, shape),
                                  gvec_integer(graph, GVEC_KIND_u32, GVEC_GATE_OPEN),
                                  gvec_integer(graph, GVEC_KIND_u32, depth));

    if (!scheduler->gate) {
        scheduler->gate = gvec_new_region(scheduler, GVEC_REGION_GATE, "a loop's test");
        scheduler->gate->bytes = sizeof(uint32_t);
    }
    gvec_place_last(
        scheduler,
        (gvec_effect){.form = GVEC_EFFECT_STORE,
                      .value = gvec_settle(scheduler, gate, GVEC_SCALAR, GVEC_ROOT_WORDS),
                      .place = gvec_load(graph, scheduler->gate, GPUVEC_U32, GVEC_SCALAR)});
}

static void place_entries(gvec_scheduler *scheduler, const gvec_entry *entries, size_t first,
                          size_t end);

static void place_rounds(gvec_scheduler *scheduler, const gvec_entry *entries, size_t head)
{
    const gvec_repetition *given = entries[head].loop;
    gvec_launch *launch = GVEC_NEW(scheduler->arena, gvec_launch, 1);
    gvec_loop *loop = GVEC_NEW(scheduler->arena, gvec_loop, 1);

    loop->rounds = given->rounds;
    loop->tests = given->first_test != NULL;
    loop->outer = scheduler->loop;
    loop->depth = (loop->outer ? loop->outer->depth : 0) + loop->tests;
    /* A round reads what the one before it stored, so those stores are needed, whatever follows. */
    for (size_t i = 0; i < given->carried_count; i++)
        given->carried[i]->notes->needed = true;
    if (loop->tests)
        set_gate(scheduler, given->first_test, given->test_shape, loop->depth);

    launch->pass.kind = GVEC_PASS_LOOP;
    launch->loop = loop->outer;
    launch->opens = scheduler->loop = loop;
    loop->head = scheduler->launch_count;
    *GVEC_APPEND(scheduler->arena, gvec_launch *, scheduler->launches, scheduler->launch_count) =
        launch;
    scheduler->after_edge = scheduler->launch_count;
    place_entries(scheduler, entries, head + 1, given->end);
    if (loop->tests)
        set_gate(scheduler, given->next_test, given->test_shape, loop->depth);
    loop->last = scheduler->launch_count - 1;
    scheduler->loop = loop->outer;
    scheduler->after_edge = scheduler->launch_count;
}

static void place_entries(gvec_scheduler *scheduler, const gvec_entry *entries, size_t first,
                          size_t end)
{
    for (size_t i = first; i < end; i = entries[i].loop ? entries[i].loop->end : i + 1) {
        if (entries[i].fold)
            gvec_place_fold(scheduler, entries[i].fold);
        else if (entries[i].exchange)
            gvec_place_exchange(scheduler, entries[i].exchange);
        else if (!entries[i].loop)
            gvec_place(scheduler, entries[i].effect, entries[i].space);
        else if (!gvec_place_element_loop(scheduler, entries, i))
            place_rounds(scheduler, entries, i);
    }
}

void gvec_close_loop(gvec_scheduler *scheduler)
{
    gvec_agenda *agenda = scheduler->agenda;
    gvec_repetition *loop = agenda->innermost;

    for (gvec_node *node = loop->last_scheduled; node; node = node->notes->scheduled_before)
        node->notes->scheduled = NULL;
    loop->end = agenda->count;
    agenda->innermost = loop->outer;
    if (loop->outer)
        return;
    scheduler->agenda = NULL;
    place_entries(scheduler, agenda->entries, 0, agenda->count);
}

static void forget_checks_under(gvec_scheduler *scheduler, gvec_node *root)
{
    size_t count;
    gvec_node **nodes = gvec_list(scheduler->graph, root, GVEC_HAS_BOUND, &count);

    for (size_t i = 0; i < count; i++)
        gvec_notes_on(scheduler, nodes[i])->checked_in = NULL;
}

static void forget_checks(gvec_scheduler *scheduler, const gvec_piece *pieces)
{
    for (const gvec_piece *piece = pieces; piece; piece = piece->next) {
        for (const gvec_effect *effect = piece->effects; effect; effect = effect->next) {
            forget_checks_under(scheduler, effect->value);
            forget_checks_under(scheduler, effect->place);
        }
    }
}

void gvec_encode_loop(gvec_scheduler *scheduler, gvec_launch *launch)
{
    gvec_pass *pass = &launch->pass;

    /* A let before the loop cannot leave the check of its indices to rounds that may not run. */
    for (size_t i = launch->opens->head + 1; i <= launch->opens->last; i++) {
        if (scheduler->launches[i]->loop == launch->opens) {
            forget_checks(scheduler, scheduler->launches[i]->pieces);
            forget_checks(scheduler, scheduler->launches[i]->epilogue);
        }
    }
    pass->word_count = pass->data_words = GVEC_LOOP_WORDS;
    pass->words = GVEC_NEW(scheduler->arena, gvec_word, GVEC_LOOP_WORDS);
    pass->words[GVEC_PASS_DEPTH] = launch->opens->depth - launch->opens->tests;
    pass->words[GVEC_LOOP_TESTS] = launch->opens->tests;
    *GVEC_APPEND(scheduler->arena, gvec_blank, launch->blanks, launch->blank_count) =
        (gvec_blank){.word = GVEC_LOOP_ROUNDS, .value = launch->opens->rounds};
}

void gvec_renumber_loops(gvec_scheduler *scheduler)
{
    gvec_launch **launches = scheduler->launches;

    for (size_t i = 0; i < scheduler->launch_count; i++) {
        if (launches[i]->opens)
            launches[i]->opens->head = launches[i]->opens->last = i;
        for (gvec_loop *loop = launches[i]->loop; loop; loop = loop->outer) {
            loop->last = i;
            launches[loop->head]->pass.words[GVEC_LOOP_PASSES]++;
            launches[loop->head]->pass.work += launches[i]->pass.work;
        }
    }
}
