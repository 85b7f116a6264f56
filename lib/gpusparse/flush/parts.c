/* SPDX-License-Identifier: MIT */
/* Decides whether a batch is condensed, and whether whole or in parts. */
#include "parts.h"

#include "estimate.h"
#include "grouping.h"

enum {
    LEAST_REPEATS = 16 /* of each key, for parts to pay */
};

bool gsp_is_condensed(const gsp_column *column, const gsp_supply *supply)
{
    return column->reducer == GSP_COUNT || supply->given;
}

static bool can_condense(const gsp_column *column, const gsp_supply *supply, size_t items)
{
    const gsp_reducer reducer = column->reducer;

    if (column->mask != GSP_NO_MASK || reducer == GSP_START || reducer == GSP_STOP ||
        reducer == GSP_FOLLOW)
        return false;
    if (reducer == GSP_COUNT || !supply->given)
        return true;
    /* A wider row is read faster whole, in sorted order. */
    return supply->given == items && column->width <= GSP_MOST_GROUP_WIDTH &&
           reducer != GSP_FIRST && reducer != GSP_LAST && reducer != GSP_EXPRESSION;
}

uint32_t gsp_widest_condensed(const gsp_schema *schema, const gsp_queue *queue)
{
    size_t widest = 1;

    for (size_t c = 0; c < schema->column_count; c++)
        if (gsp_is_condensed(&schema->columns[c], &queue->supplies[c]))
            widest = gsp_max(widest, schema->columns[c].width);
    return (uint32_t)widest;
}

/* It is 0 if some column needs more of its items than their fold. With nothing to fold, the keys
 * are still numbered as those of scalars are. */
static uint32_t most_room(const gsp_schema *schema, const gsp_queue *queue)
{
    uint32_t most = UINT32_MAX;

    for (size_t c = 0; c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];

        if (!can_condense(column, &queue->supplies[c], queue->count))
            return 0;
        if (gsp_is_condensed(column, &queue->supplies[c]))
            most = (uint32_t)gsp_min(most, gsp_most_group_keys((uint32_t)column->width));
    }
    if (queue->removals)
        return 0;
    return most == UINT32_MAX ? gsp_most_group_keys(1) : most;
}

/* The room that each part needs, or 0 if that is well over the most. */
static uint32_t room_for(uint64_t keys, uint32_t parts, uint64_t most)
{
    const uint64_t share = gsp_divide_up(keys, parts), spare = gsp_spare_keys(keys, parts);

    return share + spare * 2 / 3 <= most ? (uint32_t)gsp_min(share + spare, most) : 0;
}

static uint32_t room_for_whole(gsp_key_counts keys, uint64_t most)
{
    if (!keys.likely || keys.most <= keys.likely + gsp_spare_keys(keys.likely, 1))
        return keys.most <= most ? (uint32_t)keys.most : 0;
    return room_for(keys.likely, 1, most);
}

void gsp_choose_parts(const gsp_store *store, const gsp_queue *queue, gsp_key_counts keys,
                      bool may_partition, gsp_condensing *how)
{
    const uint32_t most = most_room(&store->schema, queue);

    how->parts = 1;
    how->room = room_for_whole(keys, gsp_min(most, store->tuning.group_keys));
    if (!how->room && may_partition && keys.likely && keys.likely <= queue->count / LEAST_REPEATS) {
        how->parts = GSP_PARTS;
        how->room = room_for(keys.likely, GSP_PARTS, most);
        /* This room rules out teams, whose strands would gather from all over the queue at once. */
        if (how->room && gsp_widest_condensed(&store->schema, queue) > 1)
            how->room = (uint32_t)gsp_max(how->room, GSP_MOST_TEAM_KEYS + 1);
    }
}
