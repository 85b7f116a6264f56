/* SPDX-License-Identifier: MIT */
/*
 * Joins the two parts of a complex element. A piece's loads never read what it stores, so a load
 * may move forward and a store back.
 */
#include "pairs.h"

#include "gpuvec/graph/access.h"

static bool stores(const gvec_action *action)
{
    return action->effect && action->effect->form == GVEC_EFFECT_STORE;
}

static bool may_lead(const gvec_action *action)
{
    if (!stores(action) && !gvec_action_loads(action))
        return false;

    const gvec_key *key = &action->node->is;
    const int64_t size = gvec_storage_size(key->type);
    int64_t steps = 0;

    for (int32_t axis = 0; axis < GVEC_AXES; axis++)
        steps |= key->access.stride[axis] | (key->access.bends ? key->access.bends->jump[axis] : 0);
    return key->region->holds_pairs && size >= 4 && steps && steps % 2 == 0 &&
           (key->region->alignment + key->access.offset) % (2 * size) == 0;
}

static bool completes(const gvec_action *real, const gvec_action *other)
{
    if (stores(real) ? !stores(other) : !gvec_action_loads(other))
        return false;

    const gvec_key *key = &real->node->is, *found = &other->node->is;
    gvec_access wanted = key->access;

    wanted.offset += gvec_storage_size(key->type);
    return found->region == key->region && found->type == key->type &&
           gvec_same_access(&wanted, &found->access);
}

static void move(gvec_action **items, size_t from, size_t to)
{
    gvec_action *moved = items[from];

    for (; from < to; from++)
        items[from] = items[from + 1];
    for (; from > to; from--)
        items[from] = items[from - 1];
    items[to] = moved;
}

/* Whether it found the partner of the action at that place. */
static bool join(gvec_actions actions, size_t real)
{
    gvec_action *leader = actions.items[real];
    size_t other = 0;

    while (other < actions.count && !completes(leader, actions.items[other]))
        other++;
    if (other == actions.count)
        return false;
    leader->leads_pair = true;
    if (stores(leader) == (real < other))
        move(actions.items, real, real < other ? other - 1 : other);
    else
        move(actions.items, other, other < real ? real : real + 1);
    return true;
}

void gvec_join_pairs(gvec_actions actions)
{
    /* After a move, another action may have come to this place. */
    for (size_t i = 0; i < actions.count;)
        if (actions.items[i]->leads_pair || !may_lead(actions.items[i]) || !join(actions, i))
            i++;
}
