/* SPDX-License-Identifier: MIT */
/* Plans a flush on the CPU: each part counts the runs that end in it, and then lists them. */
#include "cpu.h"

typedef struct plan_pass {
    const gsp_plan_job *job;
    gsp_counts parts[GSP_CPU_PARTS]; /* each part's own, and then those of the parts before it */
} plan_pass;

GSP_INLINE uint64_t key_at(const gsp_plan_job *job, uint64_t place)
{
    return gsp_load(job->keys.data, job->keys.size, place);
}

GSP_INLINE bool ends_run(const gsp_plan_job *job, uint64_t place)
{
    return place + 1 == job->runs.items || key_at(job, place) != key_at(job, place + 1);
}

GSP_INLINE bool ends_long_run(const gsp_plan_job *job, uint64_t last)
{
    return last >= GSP_SHORT_RUN && key_at(job, last - GSP_SHORT_RUN) == key_at(job, last);
}

GSP_INLINE uint64_t target_of(const gsp_plan_job *job, uint64_t last)
{
    return gsp_locate(&job->store, gsp_code_of(&job->keys, last),
                      job->actions &&
                          job->actions[gsp_item_at(&job->runs, last)] == GPUSPARSE_REMOVE);
}

static void count_runs(void *user, gsp_range range)
{
    plan_pass *pass = user;
    const gsp_plan_job job = *pass->job;
    gsp_counts counts = {0};

    for (uint64_t last = range.first; last < range.stop; last++) {
        if (!ends_run(&job, last))
            continue;
        const uint64_t target = target_of(&job, last);
        const bool dropped = gsp_fate_of(target) == GSP_DROPPED;

        counts.runs++;
        counts.long_runs += ends_long_run(&job, last);
        counts.fresh += gsp_fate_of(target) == GSP_FRESH;
        counts.revived += gsp_fate_of(target) == GSP_REVIVED;
        counts.dropped_from_head += dropped && gsp_slot_of(target) < job.store.head;
        counts.dropped_from_tail += dropped && gsp_slot_of(target) >= job.store.head;
    }
    pass->parts[range.part] = counts;
}

GSP_INLINE void list_runs_of(const gsp_plan_job *job, gsp_range range, gsp_counts before)
{
    uint64_t listed = job->fold.values ? before.long_runs : before.runs;

    for (uint64_t last = range.first; last < range.stop; last++) {
        if (!ends_run(job, last))
            continue;
        uint64_t target = target_of(job, last), first = last;

        if (gsp_fate_of(target) == GSP_FRESH) {
            gsp_store_key(job->fresh_keys, job->store.key_type, before.fresh,
                          gsp_code_of(&job->keys, last));
            target = gsp_target(GSP_FRESH, before.fresh++);
        }
        if (!job->fold.values || ends_long_run(job, last)) {
            job->runs.stops[listed] = (uint32_t)last + 1;
            job->runs.targets[listed++] = target;
            continue;
        }
        while (first && !ends_run(job, first - 1))
            first--;
        gsp_fold_short_run(&job->fold, target, (uint32_t)first, (uint32_t)last + 1);
    }
}

static void list_runs(void *user, gsp_range range)
{
    const plan_pass *pass = user;
    gsp_plan_job job = *pass->job;

    if (gsp_is_plain_sum(&job.fold, GPUVEC_F32)) {
        gsp_restate_plain_sum(&job.fold, GPUVEC_F32);
        list_runs_of(&job, range, pass->parts[range.part]);
    } else {
        list_runs_of(&job, range, pass->parts[range.part]);
    }
}

gpuvec_status gsp_cpu_plan(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts)
{
    plan_pass pass = {.job = job};

    gsp_cpu_split(ctx, job->runs.items, count_runs, &pass);
    *counts = (gsp_counts){0};
    for (size_t part = 0; part < gsp_cpu_parts(job->runs.items); part++) {
        const gsp_counts own = pass.parts[part];

        pass.parts[part] = *counts;
        counts->runs += own.runs;
        counts->fresh += own.fresh;
        counts->long_runs += own.long_runs;
        counts->revived += own.revived;
        counts->dropped_from_head += own.dropped_from_head;
        counts->dropped_from_tail += own.dropped_from_tail;
    }
    job->runs.starts[0] = 0;
    gsp_cpu_split(ctx, job->runs.items, list_runs, &pass);
    return GPUVEC_OK;
}
