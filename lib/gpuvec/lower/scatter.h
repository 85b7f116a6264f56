/* SPDX-License-Identifier: MIT */
/* Lowers assignments through indices that may repeat. */
#ifndef GVEC_LOWER_SCATTER_H
#define GVEC_LOWER_SCATTER_H

#include "lowering.h"

/* old is what an update starts from: the place, unless a let has kept its earlier contents. */
void gvec_lower_scatter(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                        gvec_value value, gvec_value old);

#endif
