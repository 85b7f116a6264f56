/* SPDX-License-Identifier: MIT */
/* Regions, and where those of scratch lie. */
#include "scheduler.h"

enum {
    SCRATCH_ALIGNMENT = 256
};

gvec_region *gvec_new_region(gvec_scheduler *scheduler, gvec_region_kind kind, const char *name)
{
    gvec_region *region = GVEC_NEW(scheduler->arena, gvec_region, 1);

    region->kind = kind;
    region->name = name;
    region->notes = GVEC_NEW(scheduler->arena, gvec_region_notes, 1);
    return region;
}

static _Noreturn void refuse_scratch(gvec_scheduler *scheduler)
{
    gvec_mistake(scheduler->graph->compilation, GPUVEC_ERROR_LIMIT,
                 "this needs more scratch than can be addressed");
}

static gvec_region *new_scratch(gvec_scheduler *scheduler, const char *name, gpuvec_type type,
                                gvec_shape shape)
{
    gvec_region *region = gvec_new_region(scheduler, GVEC_REGION_SCRATCH, name);
    const int64_t size = gvec_element_size(type);

    if (gvec_elements(shape) > GVEC_LENGTH_LIMIT / size)
        refuse_scratch(scheduler);
    region->bytes = gvec_elements(shape) * size;
    return region;
}

gvec_node *gvec_scratch_for(gvec_scheduler *scheduler, const char *name, gpuvec_type type,
                            gvec_shape shape)
{
    return gvec_load(scheduler->graph, new_scratch(scheduler, name, type, shape), type, shape);
}

gvec_region *gvec_new_variable(gvec_scheduler *scheduler, const char *name, gpuvec_type type,
                               gvec_shape shape)
{
    gvec_region *region = new_scratch(scheduler, name, type, shape);

    region->is_variable = true;
    return region;
}

static size_t room_for(const gvec_region *region)
{
    return (size_t)gvec_divide_up(region->bytes, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
}

/* First fit, in a list of the live regions by offset. Gives the end of the region. */
static size_t find_room(gvec_scheduler *scheduler, gvec_region **live, gvec_region *region,
                        size_t launch)
{
    gvec_region **link = live;
    size_t offset = 0;

    while (*link && ((*link)->notes->last_launch < launch ||
                     (*link)->notes->offset < offset + room_for(region))) {
        if ((*link)->notes->last_launch < launch) {
            *link = (*link)->notes->next_live;
        } else {
            offset = (*link)->notes->offset + room_for(*link);
            link = &(*link)->notes->next_live;
        }
    }
    if (offset > GVEC_LENGTH_LIMIT)
        refuse_scratch(scheduler);
    region->notes->placed = true;
    region->notes->offset = offset;
    region->notes->next_live = *link;
    *link = region;
    return offset + room_for(region);
}

/* What comes into a loop from before it must last through all its rounds. */
static void note_use(gvec_region_notes *notes, size_t launch, const gvec_loop *loop)
{
    if (!notes->first_launch)
        notes->first_launch = launch + 1;
    for (; loop && loop->head >= notes->first_launch; loop = loop->outer)
        launch = loop->last;
    notes->last_launch = gvec_max_u64(notes->last_launch, launch);
}

size_t gvec_lay_out_scratch(gvec_scheduler *scheduler)
{
    gvec_region *live = NULL;
    size_t bytes = 0;

    for (size_t i = 0; i < scheduler->launch_count; i++)
        for (size_t j = 0; j < scheduler->launches[i]->use_count; j++)
            note_use(scheduler->launches[i]->uses[j].region->notes, i,
                     scheduler->launches[i]->loop);
    for (size_t i = 0; i < scheduler->launch_count; i++) {
        for (size_t j = 0; j < scheduler->launches[i]->use_count; j++) {
            gvec_region *region = scheduler->launches[i]->uses[j].region;

            if (region->kind == GVEC_REGION_SCRATCH && !region->notes->placed)
                bytes = gvec_max_u64(bytes, find_room(scheduler, &live, region, i));
        }
    }
    return bytes;
}
