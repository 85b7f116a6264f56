/* SPDX-License-Identifier: MIT */
/* The parts of a vector that is read by key: its map's search, and arrays with a row for each slot.
 */
#ifndef GVEC_LOWER_KEYED_H
#define GVEC_LOWER_KEYED_H

#include "lowering.h"

/* The input that the term subscripts, if that is read by key. Otherwise NULL. */
const gvec_input *gvec_keyed_base(const gvec_lowering *lowering, const gvec_term *term);

/* which is GVEC_KEYED_VALUES, _MASK or _BACKGROUND. The node is NULL if there is no such array.
 * The first axis has any length, since only slots index it. */
gvec_value gvec_keyed_array(gvec_lowering *lowering, const gvec_input *keyed, uint32_t which);

/* Each key's slot, or -1. */
gvec_value gvec_slots_of(gvec_lowering *lowering, const gvec_input *keyed, gvec_value keys);

#endif
