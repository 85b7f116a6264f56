/* SPDX-License-Identifier: MIT */
/* Puts each effect in the earliest pass that its meaning allows. */
#include "place.h"

#include "agenda.h"
#include "chain.h"
#include "gpuvec/graph/access.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/verify.h"
#include "gpuvec/graph/walk.h"
#include "gpuvec/program/table.h"

/* This keeps planning linear. Past it the scheduler fuses less, and stays right. */
enum {
    OPEN_LAUNCHES = 8
};

enum {
    LARGE_PIECE_NODES = 20,
    LONG_SPACE = 1 << 16,
    /* Up to here, counting the blocks that have ended costs less than one more launch. */
    MOST_ELEMENTS_FOR_EPILOGUE = 1 << 18
};

/* An effect that is being placed, with its nodes. A node that two roots share is there twice. */
typedef struct candidate {
    gvec_effect effect;
    gvec_shape space;
    gvec_node *nodes[GVEC_ROOT_WORDS];
    size_t node_count;
} candidate;

static void add_listed(gvec_scheduler *scheduler, candidate *pending, gvec_node *const *nodes,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (scheduler->graph->compilation->verifies)
            gvec_verify_in_pass(scheduler->graph, nodes[i], pending->space);
        gvec_notes_on(scheduler, nodes[i]);
        pending->nodes[pending->node_count++] = nodes[i];
    }
}

static void add_nodes(gvec_scheduler *scheduler, candidate *pending, gvec_node *root)
{
    size_t count;
    gvec_node **nodes = gvec_list(scheduler->graph, root, 0, &count);

    add_listed(scheduler, pending, nodes, count);
}

static uint32_t count_once(gvec_node *node, const gvec_piece *piece, bool claim)
{
    if (!node || node->notes->counted_in == piece->id)
        return 0;
    if (claim)
        node->notes->counted_in = piece->id;
    return gvec_own_words(node) +
           (gvec_has_access(&node->is) ? gvec_bend_words(&node->is.access, piece->space) : 0);
}

/* Adds the effect's size to the piece and the launch, or with claim false, says if it would fit. */
static bool take_room(gvec_scheduler *scheduler, const candidate *pending, gvec_launch *launch,
                      gvec_piece *piece, bool claim)
{
    static const uint32_t effect_words[] = {[GVEC_EFFECT_STORE] = 4,
                                            [GVEC_EFFECT_SCATTER] = 5 + GVEC_TABLE_WORDS,
                                            [GVEC_EFFECT_CHECK] = 0,
                                            [GVEC_EFFECT_REDUCE] = 4,
                                            [GVEC_EFFECT_LOOP] = 0};
    uint32_t words = launch->words + effect_words[pending->effect.form] +
                     (piece->effects ? 0 : GVEC_PIECE_WORDS) +
                     (pending->effect.value->flags & GVEC_ON_HOST ? 1 : 0);
    uint32_t nodes = piece->nodes + 1;
    const uint32_t walk = gvec_start_walk(scheduler->graph);

    if (pending->effect.form == GVEC_EFFECT_STORE)
        words += gvec_bend_words(&pending->effect.place->is.access, piece->space);
    if (pending->effect.loop) {
        words += pending->effect.loop->further_words;
        nodes += pending->effect.loop->further_nodes;
    }
    for (size_t i = 0; i < pending->node_count; i++) {
        gvec_node *node = pending->nodes[i];

        nodes += node->notes->counted_in != piece->id;
        words += count_once(node, piece, claim);
        for (size_t j = 0; j < 3; j++) {
            gvec_node *operand = node->is.operands[j];

            if (operand && operand->flags & GVEC_ON_HOST && operand->walk != walk) {
                operand->walk = walk;
                gvec_notes_on(scheduler, operand);
                words += count_once(operand, piece, claim);
            }
        }
    }
    if (claim) {
        launch->words = words;
        piece->nodes = nodes;
    }
    return words <= GVEC_PASS_WORDS && nodes <= GVEC_MOST_PIECE_NODES;
}

/* A loop wants a thread for each element, and a reduction would fix eight or more to one. */
static bool mixes_loop_and_reduction(const candidate *pending, const gvec_launch *launch)
{
    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next)
        if (pending->effect.loop ? piece->walk != GVEC_WALK_MAP
                                 : piece->loops && pending->effect.walk != GVEC_WALK_MAP)
            return true;
    return false;
}

static bool can_join(gvec_scheduler *scheduler, const candidate *pending, gvec_launch *launch,
                     gvec_piece *piece)
{
    const gvec_walk walk = pending->effect.walk;
    const bool walks_agree =
        walk == GVEC_WALK_MAP ||
        (piece != launch->epilogue && (piece->walk == GVEC_WALK_MAP || piece->walk == walk));

    return walks_agree && gvec_same_space(piece->space, pending->space) &&
           (piece == launch->epilogue || !mixes_loop_and_reduction(pending, launch)) &&
           take_room(scheduler, pending, launch, piece, false);
}

static gvec_piece *add_piece(gvec_scheduler *scheduler, gvec_piece **link, gvec_shape space)
{
    gvec_piece *piece = GVEC_NEW(scheduler->arena, gvec_piece, 1);

    *piece = (gvec_piece){.space = space, .id = ++scheduler->piece_count, .next = *link};
    return *link = piece;
}

/*
 * A long reduction that shares nothing with a large piece would only crowd a GPU's registers there.
 * A let's snapshot is kept out too, or what reads the let would seem to share its nodes.
 */
static bool would_crowd(const candidate *pending, const gvec_piece *piece)
{
    const bool stays_apart = pending->effect.walk == GVEC_WALK_WHOLE || pending->effect.dormant;

    if (!stays_apart || gvec_columns(pending->space) < LONG_SPACE || piece->walk != GVEC_WALK_MAP ||
        piece->nodes < LARGE_PIECE_NODES)
        return false;
    for (size_t i = 0; i < pending->node_count; i++)
        if (pending->nodes[i]->notes->counted_in == piece->id)
            return false;
    return true;
}

static gvec_piece *find_piece(gvec_scheduler *scheduler, const candidate *pending, uint32_t moment)
{
    gvec_launch *launch = scheduler->launches[moment / 2];
    gvec_piece **link = moment % 2 ? &launch->epilogue : &launch->pieces;
    gvec_piece fresh = {.space = pending->space, .id = scheduler->piece_count + 1};

    if (launch->alone ||
        (moment % 2 && !(launch->takes_epilogue && pending->effect.walk == GVEC_WALK_MAP &&
                         gvec_elements(pending->space) == 1)))
        return NULL;
    for (; *link; link = &(*link)->next)
        if (!(*link)->leader && !would_crowd(pending, *link) &&
            can_join(scheduler, pending, launch, *link))
            return *link;
    if ((moment % 2 && launch->epilogue) || !can_join(scheduler, pending, launch, &fresh))
        return NULL;
    return add_piece(scheduler, link, pending->space);
}

static gvec_launch *add_launch(gvec_scheduler *scheduler, gvec_opening earliest, const char *alone)
{
    gvec_launch *launch = GVEC_NEW(scheduler->arena, gvec_launch, 1);
    const size_t count = scheduler->launch_count;

    launch->words = GVEC_MAP_PIECES;
    launch->alone = alone;
    launch->loop = scheduler->loop;
    if (count && count == scheduler->after_edge) {
        launch->barrier = GVEC_LOOP_EDGE;
    } else if (count && earliest.moment > 2 * (count - 1)) {
        launch->barrier = earliest.barrier;
        launch->obstacle = earliest.obstacle ? earliest.obstacle->name : NULL;
        launch->waits_on_scratch =
            earliest.obstacle && earliest.obstacle->kind == GVEC_REGION_SCRATCH;
    } else if (count) {
        launch->obstacle = alone ? alone : scheduler->launches[count - 1]->alone;
        launch->barrier = launch->obstacle ? GVEC_ALONE : GVEC_FULL;
    }
    *GVEC_APPEND(scheduler->arena, gvec_launch *, scheduler->launches, scheduler->launch_count) =
        launch;
    return launch;
}

gvec_launch *gvec_add_lone_launch(gvec_scheduler *scheduler, gvec_opening earliest,
                                  const char *what)
{
    return add_launch(scheduler, earliest, what);
}

static void append_effect(gvec_scheduler *scheduler, gvec_piece *piece, gvec_effect effect)
{
    gvec_effect *kept = GVEC_NEW(scheduler->arena, gvec_effect, 1);

    *kept = effect;
    *(piece->effects ? &piece->last_effect->next : &piece->effects) = kept;
    piece->last_effect = kept;
    piece->loops |= effect.loop != NULL;
    if (effect.walk != GVEC_WALK_MAP)
        piece->walk = effect.walk;
}

static gvec_piece *choose_piece(gvec_scheduler *scheduler, const candidate *pending,
                                gvec_opening earliest, uint32_t *moment)
{
    *moment = earliest.moment;
    if (earliest.piece &&
        can_join(scheduler, pending, scheduler->launches[*moment / 2], earliest.piece))
        return earliest.piece;
    for (*moment += earliest.piece != NULL; *moment < 2 * scheduler->launch_count; ++*moment) {
        gvec_piece *piece = find_piece(scheduler, pending, *moment);

        if (piece)
            return piece;
    }
    return add_piece(scheduler, &add_launch(scheduler, earliest, NULL)->pieces, pending->space);
}

static void list_effect(gvec_scheduler *scheduler, candidate *pending, gvec_effect effect,
                        gvec_shape space)
{
    pending->effect = effect;
    pending->space = space;
    pending->node_count = 0;
    add_nodes(scheduler, pending, effect.value);
    if (effect.place)
        add_nodes(scheduler, pending, effect.place->is.operands[0]);
    if (effect.loop)
        add_listed(scheduler, pending, effect.loop->nodes, effect.loop->node_count);
}

static size_t write_count(const candidate *pending)
{
    return pending->effect.loop ? pending->effect.loop->store_count : pending->effect.place != NULL;
}

static gvec_touch write_of(const candidate *pending, size_t number)
{
    const gvec_effect *effect = &pending->effect;
    const bool reduces = effect->form == GVEC_EFFECT_REDUCE;

    return (gvec_touch){.node = (effect->loop ? effect->loop->stores[number] : effect)->place,
                        .space = reduces ? pending->effect.results : pending->space,
                        .write = true,
                        .is_result = reduces};
}

static gvec_touch read_of(const candidate *pending, size_t node)
{
    return (gvec_touch){.node = pending->nodes[node], .space = pending->space};
}

static void remember_at(gvec_scheduler *scheduler, gvec_touch touch, uint32_t moment,
                        gvec_piece *piece)
{
    touch.moment = moment;
    touch.piece = touch.is_result ? NULL : piece;
    touch.maker = piece;
    gvec_remember(scheduler, touch);
}

/* A round's last scalars can then end its last launch. */
static bool is_short_store_in_loop(const gvec_scheduler *scheduler, const candidate *pending)
{
    return scheduler->loop && pending->effect.form == GVEC_EFFECT_STORE &&
           gvec_elements(pending->space) <= MOST_ELEMENTS_FOR_EPILOGUE;
}

static void commit(gvec_scheduler *scheduler, const candidate *pending, gvec_piece *piece,
                   uint32_t moment)
{
    gvec_launch *launch = scheduler->launches[moment / 2];

    take_room(scheduler, pending, launch, piece, true);
    append_effect(scheduler, piece, pending->effect);
    launch->takes_epilogue |=
        pending->effect.walk == GVEC_WALK_WHOLE || is_short_store_in_loop(scheduler, pending);
    for (size_t i = 0; i < pending->node_count; i++)
        if (pending->nodes[i]->is.region)
            remember_at(scheduler, read_of(pending, i), moment, piece);
    for (size_t i = 0; i < write_count(pending); i++)
        remember_at(scheduler, write_of(pending, i), moment, piece);
}

/* Gives the effect another space of as many elements, unless that would take gathers. */
static bool reshape_effect(gvec_graph *graph, gvec_effect *effect, gvec_shape from, gvec_shape to)
{
    if (gvec_same_space(from, to))
        return true;
    if (effect->form != GVEC_EFFECT_STORE)
        return false;
    effect->value = gvec_reshape(graph, effect->value, from, to);
    effect->place = gvec_reshape(graph, effect->place, from, to);
    return !((effect->value->flags | effect->place->flags) & GVEC_HAS_GATHER) &&
           !gvec_takes_more_than(graph, effect->value, to, GVEC_ROOT_WORDS);
}

/* Places the effect at the end of the leader's chain, if it can go there. */
static __attribute__((noinline)) bool follow(gvec_scheduler *scheduler, gvec_piece *leader,
                                             uint32_t moment, gvec_effect effect,
                                             gvec_shape own_space)
{
    const gvec_shape space = gvec_space_to_follow(leader, gvec_elements(own_space));
    gvec_launch *launch = scheduler->launches[moment / 2];
    gvec_piece *last = leader;
    uint32_t link = 0;
    candidate pending;

    if (gvec_is_empty(space) || effect.loop ||
        (effect.walk != GVEC_WALK_MAP &&
         (effect.walk != leader->walk || !gvec_same_space(space, leader->space))) ||
        !reshape_effect(scheduler->graph, &effect, own_space, space))
        return false;
    list_effect(scheduler, &pending, effect, space);
    if (effect.place && !gvec_can_follow(leader, moment, write_of(&pending, 0), &link))
        return false;
    for (size_t i = 0; i < pending.node_count; i++)
        if (pending.nodes[i]->is.region &&
            !gvec_can_follow(leader, moment, read_of(&pending, i), &link))
            return false;
    while (last->next && last->next->leader)
        last = last->next;
    if (link > last->link || !can_join(scheduler, &pending, launch, last)) {
        if (!can_join(scheduler, &pending, launch,
                      &(gvec_piece){.space = space, .id = scheduler->piece_count + 1}))
            return false;
        link = last->link + 1;
        last = add_piece(scheduler, &last->next, space);
        last->walk = leader->walk;
        last->leader = leader;
        last->link = link;
    }
    commit(scheduler, &pending, last, moment);
    return true;
}

static gvec_opening find_opening(gvec_scheduler *scheduler, const candidate *pending)
{
    const uint32_t first_open =
        (uint32_t)(scheduler->launch_count > scheduler->after_edge + OPEN_LAUNCHES
                       ? scheduler->launch_count - OPEN_LAUNCHES
                       : scheduler->after_edge);
    gvec_opening earliest = {.moment = 2 * first_open};

    for (size_t i = 0; i < write_count(pending); i++) {
        const gvec_touch write = write_of(pending, i);

        if (scheduler->graph->compilation->verifies)
            gvec_verify_in_pass(scheduler->graph, write.node, write.space);
        gvec_wait_for_conflicts(&earliest, write, !write.is_result);
    }
    for (size_t i = 0; i < pending->node_count; i++)
        if (pending->nodes[i]->is.region)
            gvec_wait_for_conflicts(&earliest, read_of(pending, i), true);
    return earliest;
}

void gvec_place(gvec_scheduler *scheduler, gvec_effect effect, gvec_shape space)
{
    candidate pending;
    uint32_t moment;

    if (scheduler->agenda) {
        gvec_add_to_agenda(scheduler, (gvec_entry){.effect = effect, .space = space});
        return;
    }
    list_effect(scheduler, &pending, effect, space);

    const gvec_opening earliest = find_opening(scheduler, &pending);

    /* An odd moment is just after a launch's pieces. */
    if (earliest.moment % 2)
        for (gvec_piece *piece = scheduler->launches[earliest.moment / 2]->pieces; piece;
             piece = piece->next)
            if (gvec_can_lead(piece) &&
                follow(scheduler, piece, earliest.moment - 1, effect, space))
                return;

    gvec_piece *piece = choose_piece(scheduler, &pending, earliest, &moment);

    commit(scheduler, &pending, piece, moment);
}

static bool is_short(const gvec_launch *launch)
{
    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next)
        if (gvec_elements(piece->space) > MOST_ELEMENTS_FOR_EPILOGUE)
            return false;
    return true;
}

void gvec_place_last(gvec_scheduler *scheduler, gvec_effect effect)
{
    candidate pending;

    list_effect(scheduler, &pending, effect, GVEC_SCALAR);

    const gvec_opening earliest = find_opening(scheduler, &pending);
    gvec_piece *piece = NULL;

    if (earliest.moment < 2 * scheduler->launch_count) {
        gvec_launch *last = scheduler->launches[scheduler->launch_count - 1];

        last->takes_epilogue |= is_short(last);
        piece = find_piece(scheduler, &pending, 2 * (uint32_t)scheduler->launch_count - 1);
    }
    if (!piece)
        piece = add_piece(scheduler, &add_launch(scheduler, earliest, NULL)->epilogue, GVEC_SCALAR);
    commit(scheduler, &pending, piece, 2 * (uint32_t)scheduler->launch_count - 1);
}

static void place_fold(gvec_scheduler *scheduler, gvec_fold *fold)
{
    static const char *const names[GVEC_PASS_KINDS] = {[GVEC_PASS_FOLD] = "a segmented fold",
                                                       [GVEC_PASS_SEGMENTS] = "a segmented fold",
                                                       [GVEC_PASS_SCAN] = "a scan",
                                                       [GVEC_PASS_SELECT] = "a select",
                                                       [GVEC_PASS_SORT] = "a sort"};
    const int64_t lines = gvec_max_i64(fold->lines, 1);
    const int64_t items = gvec_max_i64(fold->items, 1);
    const int64_t outputs = gvec_max_i64(
        gvec_min_i64(fold->capacity, fold->segments == GVEC_SEGMENTS_BY_OFFSET ? INT64_MAX : items),
        1);
    const gvec_touch arrays[] = {
        {.node = fold->values_out, .space = GVEC_MATRIX(lines, outputs), .write = true},
        {.node = fold->keys_out, .space = GVEC_VECTOR(outputs), .write = true},
        {.node = fold->count, .space = GVEC_SCALAR, .write = true},
        {.node = fold->offsets, .space = GVEC_VECTOR(outputs + 1)}};
    const size_t array_count = sizeof arrays / sizeof arrays[0];
    const uint32_t moment = 2 * (uint32_t)scheduler->launch_count;
    candidate inputs;
    gvec_opening earliest = {0};

    inputs.space = GVEC_MATRIX(lines, items);
    inputs.node_count = 0;
    add_nodes(scheduler, &inputs, fold->value);
    add_nodes(scheduler, &inputs, fold->key);
    /* All the conflicts are with earlier launches, so they are found before any touch is kept. */
    for (int32_t keeps = 0; keeps < 2; keeps++) {
        for (size_t i = 0; i < array_count + inputs.node_count; i++) {
            const gvec_touch touch =
                i < array_count ? arrays[i] : read_of(&inputs, i - array_count);

            if (touch.node && touch.node->is.region && keeps)
                remember_at(scheduler, touch, moment, NULL);
            else if (touch.node && touch.node->is.region)
                gvec_wait_for_conflicts(&earliest, touch, false);
        }
    }

    gvec_launch *launch = add_launch(scheduler, earliest, names[fold->kind]);
    gvec_piece *piece = add_piece(scheduler, &launch->pieces, GVEC_MATRIX(lines, fold->items));

    launch->pass.kind = fold->kind;
    launch->fold = fold;
    append_effect(
        scheduler, piece,
        (gvec_effect){.form = GVEC_EFFECT_YIELD, .value = fold->value, .detail = GVEC_YIELD_VALUE});
    if (fold->key)
        append_effect(
            scheduler, piece,
            (gvec_effect){.form = GVEC_EFFECT_YIELD, .value = fold->key, .detail = GVEC_YIELD_KEY});
}

void gvec_place_fold(gvec_scheduler *scheduler, const gvec_fold *fold)
{
    gvec_fold *kept = GVEC_NEW(scheduler->arena, gvec_fold, 1);

    *kept = *fold;
    if (scheduler->agenda)
        gvec_add_to_agenda(scheduler, (gvec_entry){.fold = kept});
    else
        place_fold(scheduler, kept);
}
