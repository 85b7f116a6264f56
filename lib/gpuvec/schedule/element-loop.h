/* SPDX-License-Identifier: MIT */
/* Loops that each element runs by itself, within one pass, with what they change in registers. */
#ifndef GVEC_SCHEDULE_ELEMENT_LOOP_H
#define GVEC_SCHEDULE_ELEMENT_LOOP_H

#include "agenda.h"

/* Places the loop at that entry as one effect. false if its elements depend on each other, or it
 * is too large for a pass. */
bool gvec_place_element_loop(gvec_scheduler *scheduler, const gvec_entry *entries, size_t head);

#endif
