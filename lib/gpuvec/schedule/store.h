/* SPDX-License-Identifier: MIT */
/* Stores and scatters. Each acts as if it read its whole right side first. A place and its
 * value may both be pairs. */
#ifndef GVEC_SCHEDULE_STORE_H
#define GVEC_SCHEDULE_STORE_H

#include "scheduler.h"

void gvec_store(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape, gvec_node *value);
/* start, unless it is NULL, is stored through the same indices before any update. */
void gvec_scatter(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape, uint32_t opcode,
                  gvec_node *value, gvec_node *start);
gvec_node *gvec_store_to_scratch(gvec_scheduler *scheduler, gvec_node *value, gpuvec_type type,
                                 gvec_shape shape);
/* The node, or a copy of it if a store to the region could change it. */
gvec_node *gvec_saved_from(gvec_scheduler *scheduler, gvec_node *node, gvec_shape shape,
                           const gvec_region *region);
/* The same gather, in new scratch that has an element of that type for each of its region's. */
gvec_node *gvec_shadow_of(gvec_scheduler *scheduler, const gvec_node *gather, gpuvec_type type);
bool gvec_reads_region(gvec_scheduler *scheduler, gvec_node *node, const gvec_region *region);
/* Whether it reads the place's region other than at that place. */
bool gvec_reads_elsewhere(gvec_scheduler *scheduler, gvec_node *node, const gvec_node *place);

#endif
