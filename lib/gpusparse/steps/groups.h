/* SPDX-License-Identifier: MIT */
/* How a batch that is condensed is cut into groups, each of which a GPU folds in shared memory. */
#ifndef GSP_GROUPS_H
#define GSP_GROUPS_H

#include "census.h"

enum {
    GSP_ROW_ITEMS = 32,
    GSP_TEAM_ITEMS = 8,  /* in a turn */
    GSP_GROUP_WARPS = 4, /* unless it has one for each element */
    GSP_MOST_GROUP_WIDTH = 8,
    GSP_GROUP_BYTES = 65536, /* which every GPU has */
    GSP_MOST_TEAM_KEYS = 61, /* that fit there */
    /* Of a multiprocessor's shared memory. The rest is cache, which a gather's loads need. */
    GSP_GATHERING_PERCENT = 70,
    GSP_NUMBER_BITS = 11,
    GSP_FEWEST_CELL_BITS = 10,
    GSP_MOST_CELL_BITS = 12
};

/* Who keeps a total for each key, and so how many strands a group has. */
typedef enum gsp_keeper {
    GSP_STRAND_WARPS, /* scalars: each warp, for a strand */
    GSP_STRAND_TEAMS, /* wide values of very few keys: each team of lanes, for a strand */
    GSP_ELEMENT_WARPS /* other wide values: each warp, for an element of the only strand */
} gsp_keeper;

GVEC_INLINE gsp_keeper gsp_keeper_for(uint32_t room, uint32_t width)
{
    if (width <= 1)
        return GSP_STRAND_WARPS;
    return room <= GSP_MOST_TEAM_KEYS ? GSP_STRAND_TEAMS : GSP_ELEMENT_WARPS;
}

/* The lanes that read one wide value. */
GVEC_INLINE uint32_t gsp_team_for(uint32_t width)
{
    return width <= GSP_MOST_GROUP_WIDTH / 2 ? GSP_MOST_GROUP_WIDTH / 2
                                             : (uint32_t)GSP_MOST_GROUP_WIDTH;
}

GVEC_INLINE uint32_t gsp_group_warps(uint32_t room, uint32_t width)
{
    return gsp_keeper_for(room, width) == GSP_ELEMENT_WARPS ? width : (uint32_t)GSP_GROUP_WARPS;
}

GVEC_INLINE uint32_t gsp_group_strands(uint32_t room, uint32_t width)
{
    if (gsp_keeper_for(room, width) == GSP_STRAND_TEAMS)
        return GSP_GROUP_WARPS * GSP_ROW_ITEMS / gsp_team_for(width);
    return width == 1 ? (uint32_t)GSP_GROUP_WARPS : 1;
}

/* Of a group's own hash table, whose cells have two bytes. */
GVEC_INLINE uint32_t gsp_group_cell_bits(uint32_t room)
{
    return (uint32_t)gsp_min(gsp_max(gsp_bit_length(8 * room - 1), GSP_FEWEST_CELL_BITS),
                             GSP_MOST_CELL_BITS);
}

GVEC_INLINE uint32_t gsp_group_totals(uint32_t room, uint32_t width)
{
    return room * gsp_group_warps(room, width) *
           (gsp_keeper_for(room, width) == GSP_STRAND_TEAMS ? (uint32_t)GSP_ROW_ITEMS : 1);
}

/* A group has that table, a code for each key, and the totals. Warps that keep elements also stage
 * a row each, with two more words for each item. */
GVEC_INLINE uint32_t gsp_group_bytes(uint32_t room, uint32_t width, uint32_t element_bytes)
{
    const uint32_t staged_items =
        gsp_keeper_for(room, width) == GSP_ELEMENT_WARPS ? width * GSP_ROW_ITEMS : 0;

    return (2U << gsp_group_cell_bits(room)) + 8 * (2 + room + gsp_group_totals(room, width)) +
           staged_items * (8 + (width | 1) * element_bytes);
}

/* A GPU that lacks the memory for whole values folds them in two slices, which changes no bit. One
 * element alone would be a scalar. */
GVEC_INLINE uint32_t gsp_slice_of(uint32_t width)
{
    return width < 4 ? width : (width + 1) / 2;
}

/*
 * The items lie part by part, in one part or in GSP_PARTS. Each has shares to match its items, and
 * a share is one group in every round. So the groups that run together are at about the same place
 * in the queue, and the values that they gather from it share cache lines.
 */
typedef struct gsp_grouping {
    uint32_t parts, rounds;
    uint32_t first_items[GSP_PARTS + 1];
    uint16_t first_shares[GSP_PARTS + 1];
} gsp_grouping;

GVEC_INLINE uint32_t gsp_group_count(const gsp_grouping *grouping)
{
    return grouping->first_shares[grouping->parts] * grouping->rounds;
}

typedef struct gsp_group {
    uint32_t part;
    uint32_t index; /* among all groups, in the order of their items */
    uint32_t first, count;
} gsp_group;

GVEC_INLINE gsp_group gsp_group_at(const gsp_grouping *grouping, uint32_t share, uint32_t round)
{
    uint32_t part = 0;

    for (uint32_t step = grouping->parts / 2; step; step /= 2)
        part += grouping->first_shares[part + step] <= share ? step : 0;

    const uint32_t first_share = grouping->first_shares[part];
    const uint32_t shares = grouping->first_shares[part + 1] - first_share;
    const uint32_t items = grouping->first_items[part + 1] - grouping->first_items[part];
    const uint32_t own = round * shares + share - first_share;
    const uint64_t length =
        ((items - 1) / (grouping->rounds * shares * GSP_ROW_ITEMS) + UINT64_C(1)) * GSP_ROW_ITEMS;
    const uint32_t before = (uint32_t)gsp_min(own * length, items);
    const gsp_group group = {part, first_share * grouping->rounds + own,
                             grouping->first_items[part] + before,
                             (uint32_t)gsp_min(items - before, length)};

    return group;
}

/* The last strands may have fewer. */
GVEC_INLINE uint32_t gsp_strand_items(gsp_group group, uint32_t strands)
{
    const uint32_t unit =
        strands > GSP_GROUP_WARPS ? (uint32_t)GSP_TEAM_ITEMS : (uint32_t)GSP_ROW_ITEMS;

    return (uint32_t)gsp_divide_up(group.count, strands * unit) * unit;
}

#endif
