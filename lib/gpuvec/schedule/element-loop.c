/* SPDX-License-Identifier: MIT */
/*
 * Loops that each element runs by itself. All their effects must be stores and checks over one
 * space, and whatever they store to must be read only in the same place.
 *
 * A place that only stretches to that space, such as a scalar counter, gets a shadow: a copy for
 * each element, made before the loop and taken back after it. Unless a later pass reads the place,
 * the shadow never reaches memory.
 */
#include "element-loop.h"

#include "gpuvec/graph/access.h"
#include "gpuvec/graph/walk.h"
#include "overlap.h"
#include "place.h"

enum {
    MOST_NODES = 200,
    MOST_WORDS = GVEC_PASS_WORDS - 40,
    MOST_PLACES = 32,
    /* A place is carried, perhaps copied, and assigned in each loop. At the end it is stored. */
    STEPS_PER_PLACE = 3,
    STORE_WORDS = 4,
    WORDS_PER_LOOP = 3
};

typedef struct stored_place {
    gvec_node *place;
    gvec_shape space;
    gvec_node *shadow; /* or NULL */
} stored_place;

typedef struct draft {
    gvec_scheduler *scheduler;
    const gvec_entry *entries;
    size_t head, end;
    gvec_shape space;
    stored_place places[MOST_PLACES];
    size_t place_count;
    gvec_element_loop *whole;
} draft;

static bool find_space(draft *loop)
{
    loop->space = GVEC_SCALAR;
    for (size_t i = loop->head; i < loop->end; i++) {
        const gvec_entry *entry = &loop->entries[i];

        if (entry->loop)
            continue;
        if (entry->fold || entry->exchange ||
            (entry->effect.form != GVEC_EFFECT_STORE && entry->effect.form != GVEC_EFFECT_CHECK))
            return false;
        if (gvec_elements(entry->space) > gvec_elements(loop->space))
            loop->space = entry->space;
    }
    for (size_t i = loop->head; i < loop->end; i++)
        if (!loop->entries[i].loop && !gvec_stretches_to(loop->entries[i].space, loop->space))
            return false;
    return true;
}

static stored_place *find_place(draft *loop, const gvec_node *load)
{
    for (size_t i = 0; i < loop->place_count; i++)
        if (gvec_same_place(loop->places[i].place, load))
            return &loop->places[i];
    return NULL;
}

static bool meets_other_elements(const draft *loop, const gvec_node *load, gvec_shape space)
{
    for (size_t i = 0; i < loop->place_count; i++) {
        const stored_place *stored = &loop->places[i];

        if (!gvec_same_place(stored->place, load) &&
            gvec_may_overlap(stored->place, stored->space, load, space))
            return true;
    }
    return false;
}

static bool find_places(draft *loop)
{
    for (size_t i = loop->head; i < loop->end; i++) {
        const gvec_entry *entry = &loop->entries[i];

        if (!entry->effect.place || find_place(loop, entry->effect.place))
            continue;
        if (loop->place_count == MOST_PLACES ||
            meets_other_elements(loop, entry->effect.place, entry->space))
            return false;
        loop->places[loop->place_count++] = (stored_place){entry->effect.place, entry->space, NULL};
    }
    return true;
}

/* A mask that is empty is never stored, and one with a concat in it is stored in parts. */
static bool tests_are_places(draft *loop)
{
    for (size_t i = loop->head; i < loop->end; i++) {
        const gvec_repetition *given = loop->entries[i].loop;

        if (given && given->first_test) {
            const stored_place *stored = find_place(loop, given->first_test);

            if (!stored || !gvec_same_space(stored->space, given->test_shape))
                return false;
        }
    }
    return true;
}

static bool reads_only_own_elements(const draft *loop)
{
    for (size_t i = loop->head; i < loop->end; i++) {
        size_t count;
        gvec_node **nodes =
            gvec_list(loop->scheduler->graph, loop->entries[i].effect.value, 0, &count);

        for (size_t j = 0; j < count; j++)
            if (nodes[j]->is.region &&
                (nodes[j]->is.form == GVEC_NODE_FINISH ||
                 meets_other_elements(loop, nodes[j], loop->entries[i].space)))
                return false;
    }
    return true;
}

/* ---- The effect ---- */

static gvec_node *with_shadows(draft *loop, gvec_node *root)
{
    gvec_graph *graph = loop->scheduler->graph;
    size_t count;
    gvec_node **nodes = gvec_list(graph, root, 0, &count);

    for (size_t i = 0; i < count; i++) {
        const stored_place *stored = find_place(loop, nodes[i]);
        gvec_key key = stored && stored->shadow ? stored->shadow->is : nodes[i]->is;

        if (stored)
            key.access.version = nodes[i]->is.access.version;
        for (size_t j = 0; j < 3 && key.operands[j]; j++)
            if (!(key.operands[j]->flags & GVEC_ON_HOST))
                key.operands[j] = key.operands[j]->image;
        nodes[i]->image = gvec_intern(graph, &key);
    }
    return count ? root->image : root;
}

/* false if there are too many. */
static bool add_nodes(draft *loop, gvec_node *root)
{
    gvec_element_loop *whole = loop->whole;
    size_t count;
    gvec_node **nodes = gvec_list(loop->scheduler->graph, root, 0, &count);

    for (size_t i = 0; i < count; i++) {
        size_t at = 0;

        while (at < whole->node_count && whole->nodes[at] != nodes[i])
            at++;
        if (at == MOST_NODES)
            return false;
        if (at == whole->node_count)
            *GVEC_APPEND(loop->scheduler->arena, gvec_node *, whole->nodes, whole->node_count) =
                nodes[i];
    }
    return true;
}

static void note_store(draft *loop, gvec_element_loop *inner, const gvec_effect *store)
{
    for (size_t i = 0; i < inner->store_count; i++)
        if (gvec_same_place(inner->stores[i]->place, store->place))
            return;
    *GVEC_APPEND(loop->scheduler->arena, const gvec_effect *, inner->stores, inner->store_count) =
        store;
}

/* Gives the effect for the loop at that entry, or NULL if it has too many nodes. */
static gvec_effect *build(draft *loop, size_t head, gvec_element_loop *built)
{
    const gvec_repetition *given = loop->entries[head].loop;
    gvec_arena *arena = loop->scheduler->arena;
    gvec_effect **link = &built->body;

    for (size_t i = head + 1; i < given->end; link = &(*link)->next) {
        const gvec_entry *entry = &loop->entries[i];

        i = entry->loop ? entry->loop->end : i + 1;
        if (entry->loop) {
            *link =
                build(loop, (size_t)(entry - loop->entries), GVEC_NEW(arena, gvec_element_loop, 1));
            if (!*link)
                return NULL;
            for (size_t j = 0; j < (*link)->loop->store_count; j++)
                note_store(loop, built, (*link)->loop->stores[j]);
            continue;
        }
        *link = GVEC_NEW(arena, gvec_effect, 1);
        **link = entry->effect;
        (*link)->value = with_shadows(loop, entry->effect.value);
        (*link)->place = with_shadows(loop, entry->effect.place);
        if (!add_nodes(loop, (*link)->value) || !add_nodes(loop, (*link)->place))
            return NULL;
        if ((*link)->place)
            note_store(loop, built, *link);
        loop->whole->further_words += ((*link)->value->flags & GVEC_ON_HOST) != 0;
    }
    built->test = with_shadows(loop, given->first_test);
    loop->whole->further_nodes += 1 + 2 * (uint32_t)built->store_count;
    loop->whole->further_words += WORDS_PER_LOOP + STEPS_PER_PLACE * (uint32_t)built->store_count;

    gvec_effect *effect = GVEC_NEW(arena, gvec_effect, 1);

    *effect = (gvec_effect){.form = GVEC_EFFECT_LOOP, .value = given->rounds, .loop = built};
    return effect;
}

/* What checks an index is computed where it is used, and so perhaps once more for each loop. */
static bool fits_a_pass(const draft *loop)
{
    gvec_element_loop *whole = loop->whole;
    uint32_t loops = 0, words = 0;

    for (size_t i = loop->head; i < loop->end; i++)
        loops += loop->entries[i].loop != NULL;
    for (size_t i = 0; i < whole->store_count; i++)
        whole->further_words +=
            STORE_WORDS + gvec_bend_words(&whole->stores[i]->place->is.access, loop->space);
    for (size_t i = 0; i < whole->node_count; i++) {
        const gvec_node *node = whole->nodes[i];
        const uint32_t again = node->flags & GVEC_HAS_BOUND ? loops : 0;

        whole->further_nodes += again;
        whole->further_words += again * gvec_own_words(node);
        words += gvec_own_words(node) +
                 (gvec_has_access(&node->is) ? gvec_bend_words(&node->is.access, loop->space) : 0);
        for (size_t j = 0; j < 3 && node->is.operands[j]; j++)
            words += (node->is.operands[j]->flags & GVEC_ON_HOST) != 0;
    }
    return words + whole->further_words <= MOST_WORDS &&
           whole->node_count + whole->further_nodes < GVEC_MOST_PIECE_NODES;
}

static bool outlasts_a_round(const draft *loop, const stored_place *stored)
{
    const gvec_repetition *given = loop->entries[loop->head].loop;

    for (size_t i = 0; i < given->carried_count; i++)
        if (given->carried[i] == stored->place->is.region)
            return true;
    return false;
}

/* No load of the formula's has that version, so these stand for what the memory holds just then. */
static gvec_node *fresh_load(gvec_graph *graph, gvec_key key)
{
    key.access.version = UINT64_MAX - graph->node_count;
    return gvec_intern(graph, &key);
}

static void copy_shadows(const draft *loop, bool back)
{
    gvec_graph *graph = loop->scheduler->graph;

    for (size_t i = 0; i < loop->place_count; i++) {
        const stored_place *stored = &loop->places[i];

        if (!stored->shadow || !outlasts_a_round(loop, stored))
            continue;

        gvec_key source = (back ? stored->shadow : stored->place)->is;

        for (int32_t axis = 0; axis < GVEC_AXES; axis++)
            if (stored->space.extent[axis] == 1)
                source.access.stride[axis] = 0;
        gvec_place(loop->scheduler,
                   (gvec_effect){.form = GVEC_EFFECT_STORE,
                                 .value = fresh_load(graph, source),
                                 .place = back ? stored->place : stored->shadow},
                   back ? stored->space : loop->space);
    }
}

bool gvec_place_element_loop(gvec_scheduler *scheduler, const gvec_entry *entries, size_t head)
{
    draft *loop = GVEC_NEW(scheduler->arena, draft, 1);

    loop->scheduler = scheduler;
    loop->entries = entries;
    loop->head = head;
    loop->end = entries[head].loop->end;
    if (loop->end - head > MOST_NODES || !find_space(loop) || !find_places(loop) ||
        !tests_are_places(loop) || !reads_only_own_elements(loop))
        return false;
    for (size_t i = 0; i < loop->place_count; i++) {
        stored_place *stored = &loop->places[i];
        const gvec_key *place = &stored->place->is;

        if (!gvec_same_space(stored->space, loop->space))
            stored->shadow = gvec_load(
                scheduler->graph,
                gvec_new_variable(scheduler, place->region->name, place->type, loop->space),
                place->type, loop->space);
    }
    loop->whole = GVEC_NEW(scheduler->arena, gvec_element_loop, 1);

    const gvec_effect *effect = build(loop, head, loop->whole);

    if (!effect || !fits_a_pass(loop))
        return false;
    copy_shadows(loop, false);
    gvec_place(scheduler, *effect, loop->space);
    copy_shadows(loop, true);
    return true;
}
