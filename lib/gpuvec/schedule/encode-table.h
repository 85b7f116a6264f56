/* SPDX-License-Identifier: MIT */
/* Which scatters gather their updates in a table, and what shape that has: see program/table.h. */
#ifndef GVEC_SCHEDULE_ENCODE_TABLE_H
#define GVEC_SCHEDULE_ENCODE_TABLE_H

#include "gpuvec/program/table.h"
#include "scheduler.h"

/* false if the scatter, over that space, is to have none. Otherwise it counts the table's bytes in
 * the launch's pass. */
bool gvec_plan_table(const gvec_scheduler *scheduler, gvec_launch *launch,
                     const gvec_effect *scatter, gvec_shape space, gvec_table *table);
/* What leaves any element as it is, under the update with that opcode. */
gvec_word gvec_neutral_update(uint32_t opcode);
/* Whether it is a scatter to so few elements that a GPU's table can hold them all. */
bool gvec_stays_on_chip(const gvec_scheduler *scheduler, const gvec_effect *effect,
                        gvec_shape space);

#endif
