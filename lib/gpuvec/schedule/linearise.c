/* SPDX-License-Identifier: MIT */
/* A piece as straight-line code: stores are forwarded to loads, and what nothing needs is dropped.
 */
#include "linearise.h"

#include "gpuvec/graph/walk.h"
#include "overlap.h"

/* Loads that start together, before any arithmetic. More would only crowd the slots. */
enum {
    MOST_EARLY_LOADS = 12
};

typedef struct known_place {
    const gvec_node *place;
    gvec_action *value;
    gvec_action *store; /* the last one to it, if any */
} known_place;

/* Code outside all loops, or in one that has not ended yet. */
typedef struct level {
    gvec_action *loop; /* NULL outside them */
    gvec_actions actions;
    struct level *outer;
} level;

typedef struct lineariser {
    gvec_scheduler *scheduler;
    uint32_t walk;
    bool checks; /* whether the effect at hand must check its indices even if its value is unused */
    level *level;
    known_place *places;
    size_t place_count;
} lineariser;

static void append(const lineariser *state, level *to, gvec_action *action)
{
    *GVEC_APPEND(state->scheduler->arena, gvec_action *, to->actions.items, to->actions.count) =
        action;
}

static gvec_action *new_action(const lineariser *state, const level *in, gvec_action action)
{
    gvec_action *kept = GVEC_NEW(state->scheduler->arena, gvec_action, 1);

    *kept = action;
    kept->loop = in->loop;
    return kept;
}

static gvec_action *add_action(const lineariser *state, level *to, gvec_action action)
{
    gvec_action *kept = new_action(state, to, action);

    append(state, to, kept);
    return kept;
}

/* What no round changes is computed before the loop, unless it can fail. */
static level *level_for(const lineariser *state, const gvec_action *action)
{
    level *in = state->level;

    for (; in->outer && !gvec_is_bound(action->node); in = in->outer)
        for (size_t i = 0; i < 3 && action->operands[i]; i++)
            if (action->operands[i]->loop == in->loop)
                return in;
    return in;
}

static bool is_at_hand(const gvec_action *action)
{
    return !action->loop || !action->loop->again;
}

static known_place *find_place(lineariser *state, const gvec_node *place)
{
    for (size_t i = 0; i < state->place_count; i++)
        if (gvec_same_place(state->places[i].place, place))
            return &state->places[i];

    known_place *added =
        GVEC_APPEND(state->scheduler->arena, known_place, state->places, state->place_count);

    added->place = place;
    return added;
}

/*
 * Operand a goes last, so that it can stay in registers. But a lookup needs most of those, so the
 * operand with more lookups goes first: a sum of many then holds one value at a time.
 */
static size_t first_operand(const gvec_node *node)
{
    size_t first = 2;

    for (size_t i = 2; i--;)
        if (!node->is.operands[first] ||
            (node->is.operands[i] &&
             node->is.operands[i]->lookups > node->is.operands[first]->lookups))
            first = i;
    return first;
}

static gvec_action *compute(lineariser *state, gvec_node *node)
{
    if (!node)
        return NULL;
    if (node->walk == state->walk && is_at_hand(node->notes->action))
        return node->notes->action;

    gvec_action action = {.node = node};
    known_place *known = gvec_action_loads(&action) ? find_place(state, node) : NULL;

    if (!(node->flags & GVEC_ON_HOST)) {
        compute(state, node->is.operands[first_operand(node)]);
        for (size_t i = 3; i--;)
            action.operands[i] = compute(state, node->is.operands[i]);
    }
    action.live = state->checks && gvec_is_bound(node);
    gvec_notes_on(state->scheduler, node)->action =
        known && known->value ? known->value : add_action(state, level_for(state, &action), action);
    node->walk = state->walk;
    if (known)
        known->value = node->notes->action;
    return node->notes->action;
}

/* In a loop, only the place's value changes. */
static void store(lineariser *state, const gvec_effect *effect, gvec_action *value)
{
    const gvec_region *region = effect->place->is.region;
    known_place *known = find_place(state, effect->place);

    known->value = value;
    if (state->level->loop)
        return;
    if (known->store)
        known->store->live = false;
    known->store = add_action(
        state, state->level,
        (gvec_action){.node = effect->place,
                      .effect = effect,
                      .operands = {value},
                      .live = region->kind != GVEC_REGION_SCRATCH || region->notes->needed});
}

static gvec_action *value_at(lineariser *state, gvec_node *place)
{
    const gvec_action load = {.node = place};
    known_place *known = find_place(state, place);

    if (!known->value)
        known->value = add_action(state, level_for(state, &load), load);
    return known->value;
}

static gvec_action carrying(gvec_node *place, gvec_action *value)
{
    return (gvec_action){.node = place, .operands = {value}, .control = GVEC_CARRY};
}

/* All take their next values at once, so one that is another's is copied first. */
static void assign_carried(lineariser *state, gvec_action **carried, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        known_place *known = find_place(state, carried[i]->node);

        if (known->value != carried[i] && known->value->control == GVEC_CARRY)
            known->value =
                add_action(state, state->level, carrying(carried[i]->node, known->value));
    }
    for (size_t i = 0; i < count; i++) {
        gvec_action *next = find_place(state, carried[i]->node)->value;

        if (next != carried[i])
            add_action(state, state->level,
                       (gvec_action){.node = carried[i]->node,
                                     .operands = {next, carried[i]},
                                     .control = GVEC_ASSIGN});
    }
}

static void add_effect(lineariser *state, const gvec_effect *effect);

static void add_loop(lineariser *state, const gvec_effect *effect)
{
    const gvec_element_loop *loop = effect->loop;
    gvec_action **carried = GVEC_NEW(state->scheduler->arena, gvec_action *, loop->store_count);
    level *outer = state->level;
    gvec_action *head = new_action(
        state, outer,
        (gvec_action){.operands = {compute(state, effect->value)}, .control = GVEC_LOOP});
    level inner = {.loop = head, .outer = outer};

    /* Until the loop ends, a carried value counts as its own, since each round changes it. */
    for (size_t i = 0; i < loop->store_count; i++) {
        gvec_node *place = loop->stores[i]->place;

        carried[i] = new_action(state, &inner, carrying(place, value_at(state, place)));
        find_place(state, place)->value = carried[i];
    }
    head->operands[1] = loop->test ? value_at(state, loop->test) : NULL;
    state->level = &inner;
    for (const gvec_effect *step = loop->body; step; step = step->next)
        add_effect(state, step);
    assign_carried(state, carried, loop->store_count);
    head->again = add_action(
        state, &inner, (gvec_action){.operands = {head, head->operands[1]}, .control = GVEC_AGAIN});
    state->level = outer;

    for (size_t i = 0; i < loop->store_count; i++) {
        carried[i]->loop = outer->loop;
        append(state, outer, carried[i]);
    }
    append(state, outer, head);
    for (size_t i = 0; i < inner.actions.count; i++)
        append(state, outer, inner.actions.items[i]);
    for (size_t i = 0; i < loop->store_count; i++)
        store(state, loop->stores[i], carried[i]);
}

static void add_effect(lineariser *state, const gvec_effect *effect)
{
    state->checks = !effect->dormant && effect->form != GVEC_EFFECT_CHECK;
    if (effect->loop) {
        add_loop(state, effect);
        return;
    }

    gvec_action action = {.node = effect->place,
                          .effect = effect,
                          .operands = {compute(state, effect->value)},
                          .live = effect->form != GVEC_EFFECT_CHECK};

    if (effect->form == GVEC_EFFECT_SCATTER) {
        action.operands[1] = action.operands[0];
        action.operands[0] = compute(state, effect->place->is.operands[0]);
    }
    if (effect->form == GVEC_EFFECT_STORE)
        store(state, effect, action.operands[0]);
    else
        add_action(state, state->level, action);
}

static bool revive(gvec_action *action)
{
    const bool was_dead = !action->live;

    action->live = true;
    return was_dead;
}

/* A loop runs if anything in it is live, and assigns the carried values that are. */
static bool revive_loops(const gvec_actions *actions)
{
    bool changed = false;

    for (size_t i = 0; i < actions->count; i++) {
        gvec_action *action = actions->items[i];

        if (action->control == GVEC_ASSIGN && action->operands[1]->live)
            changed |= revive(action);
        if (action->live && action->loop)
            changed |= revive(action->loop->again);
    }
    return changed;
}

static void mark_live(const gvec_actions *actions, const gvec_piece *piece)
{
    do {
        for (size_t i = actions->count; i--;) {
            gvec_action *action = actions->items[i];

            if (!action->live)
                continue;
            for (size_t j = 0; j < 3 && action->operands[j]; j++)
                action->operands[j]->live = true;
            if (action->effect || action->control)
                continue;
            if (action->node->is.region)
                action->node->is.region->notes->needed = true;
            /* A loop may run no round. */
            if (gvec_is_bound(action->node) && !action->loop)
                action->node->notes->checked_in = piece;
        }
    } while (piece->loops && revive_loops(actions));
}

/* A let's check is left to whatever else evaluates the same indices. */
static void keep_uncovered_checks(const gvec_actions *actions, const gvec_piece *piece)
{
    for (size_t i = 0; i < actions->count; i++) {
        const gvec_action *action = actions->items[i];

        if (action->effect && action->effect->form == GVEC_EFFECT_CHECK) {
            const gvec_piece *covering = action->effect->value->notes->checked_in;

            action->operands[0]->live |=
                !covering || !gvec_same_space(covering->space, piece->space);
        }
    }
}

gvec_actions gvec_linearise(gvec_scheduler *scheduler, const gvec_piece *piece)
{
    level top = {0};
    lineariser state = {
        .scheduler = scheduler, .walk = gvec_start_walk(scheduler->graph), .level = &top};

    for (const gvec_effect *effect = piece->effects; effect; effect = effect->next)
        add_effect(&state, effect);

    const gvec_actions all = top.actions;

    mark_live(&all, piece);
    keep_uncovered_checks(&all, piece);
    mark_live(&all, piece);

    gvec_actions ordered = {GVEC_NEW(scheduler->arena, gvec_action *, all.count), 0};

    for (size_t i = 0; i < all.count && ordered.count < MOST_EARLY_LOADS; i++) {
        if (all.items[i]->live && gvec_action_loads(all.items[i])) {
            ordered.items[ordered.count++] = all.items[i];
            all.items[i] = NULL;
        }
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i] && all.items[i]->live && !gvec_action_is_on_host(all.items[i]))
            ordered.items[ordered.count++] = all.items[i];
    return ordered;
}
