/* SPDX-License-Identifier: MIT */
/*
 * A branch on whether a run ends is often mispredicted. So each item of a block is first written as
 * if it were alone, over its run's earlier ones, and then the longer runs are
 * folded.
 */
#include "first-fill.h"

#include "walk.h"

enum {
    BLOCK = 512
};

typedef struct noted_run {
    uint32_t last, slot;
} noted_run;

/* A lone value's fold changes nothing, except that a float's trip through f64 makes a NaN quiet. */
GVEC_INLINE uint32_t folded_alone(uint32_t bits, bool is_float)
{
    const uint32_t infinity = 0x7f800000, quiet = 0x00400000;

    return bits | (is_float && (bits & INT32_MAX) > infinity ? quiet : 0);
}

/* Returns how many runs it has noted for folding. */
GVEC_INLINE size_t write_as_if_alone(const gsp_plan_job *job, gsp_range block, uint64_t *next_slot,
                                     noted_run *noted, uint32_t stored_size)
{
    const uint64_t sign = gpusparse_sign_bit_(job->store.key_type);
    const uint32_t *values = job->fold.values;
    const bool is_float = job->fold.type == GPUVEC_F32;
    bool follows = block.first && gsp_share_key(job, block.first - 1, block.first);
    uint64_t slot = *next_slot;
    size_t count = 0;

    for (uint64_t i = block.first; i < block.stop; i++) {
        const uint32_t value = folded_alone(values[i], is_float);
        const bool ends = gsp_ends_run(job, i);

        gsp_put(job->fresh_keys, stored_size, slot, gsp_code_of(&job->keys, i) ^ sign);
        gsp_put(job->fold.fresh, sizeof value, slot, value);
        noted[count] = (noted_run){(uint32_t)i, (uint32_t)slot};
        count += ends & follows;
        slot += ends;
        follows = !ends;
    }
    *next_slot = slot;
    return count;
}

GVEC_INLINE void fold_or_list(const gsp_plan_job *job, noted_run run, gsp_counts *counts)
{
    if (gsp_ends_long_run(job, run.last)) {
        job->runs.stops[counts->long_runs] = run.last + 1;
        job->runs.targets[counts->long_runs++] = gsp_target(GSP_FRESH, run.slot);
    } else {
        gsp_put(job->fold.fresh, sizeof(uint32_t), run.slot,
                gsp_fold_run(job, NULL, gsp_look_back(job, run.last), run.last));
    }
}

GVEC_INLINE void fill_sized(const gsp_plan_job *given, gsp_range range, gsp_counts counts,
                            uint32_t sorted_size, uint32_t stored_size)
{
    gsp_plan_job job = *given;
    noted_run noted[BLOCK];

    job.keys.size = sorted_size;
    job.keys.packing.fields = 0;
    /* The slot of a run that goes on past the range is another thread's. */
    while (range.stop > range.first && !gsp_ends_run(&job, range.stop - 1))
        range.stop--;
    for (uint64_t first = range.first; first < range.stop; first += BLOCK) {
        const gsp_range block = {range.part, first, gsp_min(first + BLOCK, range.stop)};
        const size_t count = write_as_if_alone(&job, block, &counts.fresh, noted, stored_size);

        for (size_t i = 0; i < count; i++)
            fold_or_list(&job, noted[i], &counts);
    }
}

void gsp_cpu_fill_range(const gsp_plan_job *job, gsp_range range, gsp_counts before)
{
    if (job->keys.size == 8)
        fill_sized(job, range, before, 8, 8);
    else if (gpusparse_is_wide_(job->store.key_type))
        fill_sized(job, range, before, 4, 8);
    else
        fill_sized(job, range, before, 4, 4);
}
