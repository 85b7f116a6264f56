/* SPDX-License-Identifier: MIT */
/* Cuts a batch that is condensed into groups. The bits of a sum depend on the cuts, which therefore
 * suit a large GPU, and cannot ask the one at hand. */
#include "grouping.h"

enum {
    MULTIPROCESSORS = 128,
    WARPS_IN_EACH = 32,
    BYTES_IN_EACH = 228 << 10,
    MOST_ROUNDS = 16
};

uint32_t gsp_most_group_keys(uint32_t width)
{
    uint32_t room = 0;

    for (uint32_t step = 1U << (GSP_NUMBER_BITS - 1); step; step /= 2)
        if (gsp_group_bytes(room + step, gsp_slice_of(width), sizeof(uint64_t)) <= GSP_GROUP_BYTES)
            room += step;
    return room;
}

static uint64_t resident_groups(uint32_t room, uint32_t width, bool gathers)
{
    const uint32_t bytes = BYTES_IN_EACH * (gathers ? GSP_GATHERING_PERCENT : 95) / 100;

    return MULTIPROCESSORS * gsp_min(bytes / gsp_group_bytes(room, width, sizeof(uint64_t)),
                                     WARPS_IN_EACH / gsp_group_warps(room, width));
}

/* A group's start and end cost as much as its totals are long. */
static uint64_t fewest_items(uint64_t room)
{
    return 512 + 2 * room;
}

/* Wide rows are gathered, and share more cache lines in shorter rounds. */
static uint64_t items_for_a_round(uint64_t room, uint32_t width)
{
    return (width > 1 ? 2048 : 12288) + 12 * room;
}

void gsp_cut_into_groups(gsp_grouping *grouping, uint32_t items, const uint32_t *part_items,
                         uint32_t room, uint32_t width)
{
    const uint32_t parts = part_items ? GSP_PARTS : 1;
    const uint64_t for_each_part =
        gsp_min(resident_groups(room, width, parts > 1 && width > 1), items / fewest_items(room)) /
        parts;
    const uint64_t shares = parts * gsp_max(for_each_part, 1);
    const uint64_t rounds = gsp_max(items / (shares * items_for_a_round(room, width)), 1);

    *grouping = (gsp_grouping){.parts = parts,
                               .rounds = parts > 1 ? (uint32_t)gsp_min(rounds, MOST_ROUNDS) : 1};
    for (uint32_t part = 0; part < parts; part++) {
        const uint32_t own_items = part_items ? part_items[part] : items;
        const uint64_t own_shares =
            gsp_max((own_items * shares + items / 2) / items, own_items > 0);

        grouping->first_items[part + 1] = grouping->first_items[part] + own_items;
        grouping->first_shares[part + 1] = (uint16_t)(grouping->first_shares[part] + own_shares);
    }
}

uint32_t gsp_list_stretches(const gsp_grouping *grouping, uint16_t first_groups[GSP_PARTS + 1])
{
    const uint32_t groups = gsp_group_count(grouping);
    const uint32_t stretches =
        grouping->parts > 1 ? grouping->parts : (uint32_t)gsp_divide_up(groups, GSP_CHUNK);

    for (uint32_t i = 0; i <= stretches; i++)
        first_groups[i] =
            (uint16_t)(grouping->parts > 1 ? grouping->first_shares[i] * grouping->rounds
                                           : gsp_min(i * GSP_CHUNK, groups));
    return stretches;
}
