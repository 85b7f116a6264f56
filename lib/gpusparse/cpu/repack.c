/* SPDX-License-Identifier: MIT */
/* Shortens sort keys. The commonest packing, one field of wide codes, gets a loop of its own. */
#include "repack.h"

void gsp_cpu_repack_range(void *user, gsp_range range)
{
    const gsp_repack_step step = *(const gsp_repack_step *)user;
    const gsp_packing *packing = &step.to.packing;
    const uint64_t offset = step.from.packing.base - packing->base;

    if (packing->fields == 1 && step.from.size == 8 && step.to.size == 4) {
        for (uint64_t i = range.first; i < range.stop; i++)
            gsp_put(step.to.data, 4, i,
                    (gsp_get(step.from.data, 8, i) + offset) >> packing->shifts[0] &
                        packing->masks[0]);
        return;
    }
    for (uint64_t i = range.first; i < range.stop; i++)
        gsp_repack_at(&step, i);
}
