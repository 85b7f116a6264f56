/* SPDX-License-Identifier: MIT */
/* Runs the element-wise steps on the CPU's threads. */
#include "steps.h"

#include "ascending.h"
#include "repack.h"
#include "split.h"

/* Two steps have loops of their own. */
#define LOOP_OF(step, usual)                                                                       \
    _Generic(step, const gsp_lookup_step * : gsp_cpu_look_up_range, const gsp_repack_step * : gsp_cpu_repack_range, default : (usual))

/* Each part works on its own copy of the step, which no store can alias. */
#define DEFINE_STEP(name)                                                                          \
    static void name##_range(void *user, gsp_range range)                                          \
    {                                                                                              \
        const gsp_##name##_step step = *(const gsp_##name##_step *)user;                           \
                                                                                                   \
        for (uint64_t i = range.first; i < range.stop; i++)                                        \
            gsp_##name##_at(&step, i);                                                             \
    }                                                                                              \
                                                                                                   \
    gpuvec_status gsp_cpu_##name(gpuvec_context *ctx, const gsp_##name##_step *step,               \
                                 uint64_t count)                                                   \
    {                                                                                              \
        gsp_##name##_step shared = *step;                                                          \
                                                                                                   \
        gsp_cpu_split(ctx, count, LOOP_OF(step, name##_range), &shared);                           \
        return GPUVEC_OK;                                                                          \
    }

GSP_STEPS(DEFINE_STEP)
