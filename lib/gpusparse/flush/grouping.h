/* SPDX-License-Identifier: MIT */
/* Cuts a batch that is condensed into groups. */
#ifndef GSP_GROUPING_H
#define GSP_GROUPING_H

#include "gpusparse/steps/totals.h"

/* The most keys for which a group has room, at that width. */
uint32_t gsp_most_group_keys(uint32_t width);
/* The groups have that room and width. part_items is NULL for one part, or has each part's count.
 */
void gsp_cut_into_groups(gsp_grouping *grouping, uint32_t items, const uint32_t *part_items,
                         uint32_t room, uint32_t width);
/* The stretches of groups that are folded into one subtotal: each part's, or with only one part, a
 * chunk. Returns their number. */
uint32_t gsp_list_stretches(const gsp_grouping *grouping, uint16_t first_groups[GSP_PARTS + 1]);

#endif
