/* SPDX-License-Identifier: MIT */
/* Stores and scatters. What reads its own target out of step goes through scratch first. */
#include "store.h"

#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/restride.h"
#include "gpuvec/graph/walk.h"
#include "gpuvec/runtime/types.h"
#include "hazard.h"
#include "pending.h"
#include "place.h"
#include "split.h"

static gvec_node **list_argument_reads(gvec_scheduler *scheduler, gvec_node *node,
                                       const gvec_region *region, size_t *count)
{
    return gvec_list(scheduler->graph, gvec_can_change(region) ? node : NULL, GVEC_READS_ARGUMENT,
                     count);
}

bool gvec_reads_region(gvec_scheduler *scheduler, gvec_node *node, const gvec_region *region)
{
    size_t count;
    gvec_node **nodes = list_argument_reads(scheduler, node, region, &count);

    for (size_t i = 0; i < count; i++)
        if (nodes[i]->is.region == region)
            return true;
    return false;
}

bool gvec_reads_elsewhere(gvec_scheduler *scheduler, gvec_node *node, const gvec_node *place)
{
    size_t count;
    gvec_node **nodes = list_argument_reads(scheduler, node, place->is.region, &count);

    for (size_t i = 0; i < count; i++)
        if (nodes[i]->is.region == place->is.region &&
            (node->flags & GVEC_HAS_CONCAT || !gvec_same_place(nodes[i], place)))
            return true;
    return false;
}

/* A load in the part of what the statement stores, other than of the element that it stores. */
static gvec_node *find_hazard(gvec_scheduler *scheduler, const gvec_part *part,
                              const gvec_node *own_place, const gvec_node *place, gvec_shape space)
{
    size_t count;
    gvec_node **nodes = list_argument_reads(scheduler, part->node, place->is.region, &count);
    gvec_node *found = NULL;

    for (size_t i = 0; i < count; i++)
        if (gvec_may_overlap(nodes[i], part->space, place, space) &&
            !gvec_same_place(nodes[i], own_place) && (!found || nodes[i]->flags & GVEC_VARIES))
            found = nodes[i];
    return found;
}

static gvec_node *replace(gvec_scheduler *scheduler, gvec_node *root, const gvec_node *old,
                          gvec_node *replacement)
{
    size_t count;
    gvec_node **nodes = gvec_list(scheduler->graph, root, GVEC_READS_ARGUMENT, &count);

    for (size_t i = 0; i < count; i++) {
        gvec_key key = nodes[i]->is;

        for (size_t j = 0; j < 3 && key.operands[j]; j++)
            if (key.operands[j]->flags & GVEC_READS_ARGUMENT)
                key.operands[j] = key.operands[j]->image;
        nodes[i]->image = nodes[i] == old ? replacement : gvec_intern(scheduler->graph, &key);
    }
    return root->image;
}

static gvec_node *place_of(gvec_scheduler *scheduler, gvec_node *place, const gvec_parts *parts,
                           const gvec_part *part)
{
    return parts->count == 1
               ? place
               : gvec_slice(scheduler->graph, place, part->first, gvec_columns(part->space), 1);
}

gvec_node *gvec_saved_from(gvec_scheduler *scheduler, gvec_node *node, gvec_shape shape,
                           const gvec_region *region)
{
    if (!gvec_can_change(region))
        return node;
    node = gvec_schedule_reductions(scheduler, node);
    return gvec_reads_region(scheduler, node, region)
               ? gvec_store_to_scratch(scheduler, node, gvec_kind_type(node->is.kind), shape)
               : node;
}

/* Where all three stores share a piece, the encoder drops the one that saves a part. */
static void store_pair(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape,
                       gvec_node *value)
{
    gvec_node *imaginary = gvec_saved_from(scheduler, gvec_part_of(value, 1), shape,
                                           gvec_part_of(place, 0)->is.region);

    gvec_store(scheduler, gvec_part_of(place, 0), shape, gvec_part_of(value, 0));
    gvec_store(scheduler, gvec_part_of(place, 1), shape, imaginary);
}

void gvec_store(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape, gvec_node *value)
{
    if (gvec_is_pair(place)) {
        store_pair(scheduler, place, shape, value);
        return;
    }
    if (gvec_reduce_in_place(scheduler, place, shape, value))
        return;

    const gvec_parts parts = gvec_split(scheduler, value, shape);

    for (size_t i = 0; i < parts.count; i++) {
        gvec_part *part = &parts.items[i];
        const gvec_node *own_place = place_of(scheduler, place, &parts, part);
        gvec_node *hazard;

        /* For x /= x[0], saving one element is enough. */
        while ((hazard = find_hazard(scheduler, part, own_place, place, shape))) {
            if (hazard->flags & GVEC_VARIES)
                hazard = part->node;
            part->node =
                replace(scheduler, part->node, hazard, gvec_spill(scheduler, hazard, part->space));
            part->node = gvec_settle(scheduler, part->node, part->space, GVEC_ROOT_WORDS);
        }
    }
    for (size_t i = 0; i < parts.count; i++)
        gvec_place(scheduler,
                   (gvec_effect){.form = GVEC_EFFECT_STORE,
                                 .value = parts.items[i].node,
                                 .place = place_of(scheduler, place, &parts, &parts.items[i])},
                   parts.items[i].space);
}

static gvec_node *settle_apart(gvec_scheduler *scheduler, gvec_node *node, gvec_shape space,
                               const gvec_region *target)
{
    node = gvec_settle(scheduler, node, space, GVEC_PAIR_WORDS);
    return gvec_reads_region(scheduler, node, target) ? gvec_spill(scheduler, node, space) : node;
}

void gvec_scatter(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape, uint32_t opcode,
                  gvec_node *value, gvec_node *start)
{
    const uint32_t parts = gvec_is_pair(place) ? 2 : 1;
    gvec_effect effects[2];

    if (gvec_is_empty(shape))
        return;
    for (uint32_t i = 0; i < parts; i++) {
        gvec_key target =
            gvec_straighten_gathers(scheduler->graph, gvec_part_of(place, i), shape)->is;

        target.operands[0] = settle_apart(scheduler, target.operands[0], shape, target.region);
        effects[i] = (gvec_effect){
            .form = GVEC_EFFECT_SCATTER,
            .value = settle_apart(scheduler, gvec_part_of(value, i), shape, target.region),
            .place = gvec_intern(scheduler->graph, &target),
            .detail = opcode};
    }
    for (uint32_t i = 0; i < parts; i++) {
        if (start)
            gvec_scatter(scheduler, effects[i].place, shape, GVEC_STORE, gvec_part_of(start, i),
                         NULL);
        gvec_place(scheduler, effects[i], shape);
    }
}

gvec_node *gvec_store_to_scratch(gvec_scheduler *scheduler, gvec_node *value, gpuvec_type type,
                                 gvec_shape shape)
{
    gvec_node *place = gvec_scratch_for(
        scheduler, value->flags & GVEC_HAS_REDUCTION ? "a reduction's result" : "scratch", type,
        shape);

    gvec_store(scheduler, place, shape, value);
    return place;
}

gvec_node *gvec_shadow_of(gvec_scheduler *scheduler, const gvec_node *gather, gpuvec_type type)
{
    gvec_key key = gather->is;
    const int64_t size = gvec_storage_size(key.type);

    key.region = gvec_new_variable(scheduler, "scratch", type,
                                   GVEC_VECTOR(gvec_divide_up(key.region->bytes, size)));
    key.type = type;
    key.kind = gvec_storage_kind(type);
    key.access.offset = (key.access.offset & -size) / size * gvec_storage_size(type);
    key.access.version = 0;
    return gvec_intern(scheduler->graph, &key);
}
