/* SPDX-License-Identifier: MIT */
/* Plans a flush on the CPU: each part counts the runs that end in it, and then lists them. */
#include "plan.h"

#include "first-fill.h"
#include "walk.h"

enum {
    BLOCK = 256
};

typedef struct plan_pass {
    const gsp_plan_job *job;
    bool lists;
    gsp_counts parts[GSP_CPU_PARTS]; /* each part's own, and then those of the parts before it */
} plan_pass;

/* The commonest jobs get code of their own, by restating what is known of them. */
typedef struct plan_form {
    uint32_t key_size;
    bool all_fresh; /* the store is empty, and no item is a removal */
} plan_form;

GVEC_INLINE gsp_plan_job restate(const gsp_plan_job *job, plan_form form)
{
    gsp_plan_job restated = *job;

    restated.keys.size = form.key_size;
    return restated;
}

GVEC_INLINE uint64_t target_of(const gsp_plan_job *job, plan_form form, uint64_t last)
{
    if (form.all_fresh)
        return gsp_target(GSP_FRESH, 0);
    return gsp_locate(&job->store, gsp_code_of(&job->keys, last),
                      job->actions &&
                          job->actions[gsp_item_at(&job->runs, last)] == GPUSPARSE_REMOVE);
}

/* Counts runs away from the batch's ends, in blocks of a fixed length, which lets it be vectorised.
 * Returns the place at which it stopped. */
GVEC_INLINE uint64_t count_blocks(const gsp_plan_job *job, gsp_range range, gsp_counts *counts)
{
    uint64_t first = range.first;

    for (; first >= GSP_SHORT_RUN && first + BLOCK < range.stop; first += BLOCK) {
        uint32_t runs = 0, long_runs = 0;

        for (size_t i = 0; i < BLOCK; i++) {
            const uint32_t ends = !gsp_share_key(job, first + i, first + i + 1);

            runs += ends;
            long_runs += ends & gsp_share_key(job, first + i - GSP_SHORT_RUN, first + i);
        }
        counts->runs += runs;
        counts->long_runs += long_runs;
    }
    return first;
}

GVEC_INLINE void count_fate(const gsp_plan_job *job, uint64_t target, gsp_counts *counts)
{
    const bool dropped = gsp_fate_of(target) == GSP_DROPPED;

    counts->fresh += gsp_fate_of(target) == GSP_FRESH;
    counts->revived += gsp_fate_of(target) == GSP_REVIVED;
    counts->dropped_from_head += dropped && gsp_slot_of(target) < job->store.head;
    counts->dropped_from_tail += dropped && gsp_slot_of(target) >= job->store.head;
}

GVEC_INLINE void count_runs(plan_pass *pass, gsp_range range, plan_form form)
{
    const gsp_plan_job job = restate(pass->job, form);
    gsp_counts counts = {0};
    const uint64_t first = form.all_fresh ? count_blocks(&job, range, &counts) : range.first;

    for (uint64_t last = first; last < range.stop; last++) {
        const bool ends = gsp_ends_run(&job, last);

        counts.runs += ends;
        counts.long_runs += gsp_ends_long_run(&job, last) & ends;
        if (ends && !form.all_fresh)
            count_fate(&job, target_of(&job, form, last), &counts);
    }
    if (form.all_fresh)
        counts.fresh = counts.runs;
    pass->parts[range.part] = counts;
}

/* It goes on counting from the parts before. */
GVEC_INLINE void list_runs(plan_pass *pass, gsp_range range, plan_form form)
{
    const gsp_plan_job job = restate(pass->job, form);
    gsp_counts counts = pass->parts[range.part];
    uint64_t first = gsp_look_back(&job, range.first);

    for (uint64_t last = range.first; last < range.stop; last++) {
        if (!gsp_ends_run(&job, last))
            continue;
        uint64_t target = target_of(&job, form, last);
        const bool is_fresh = gsp_fate_of(target) == GSP_FRESH,
                   is_long = last - first >= GSP_SHORT_RUN;

        if (is_fresh) {
            gsp_put_key(job.fresh_keys, job.store.key_type, counts.fresh,
                        gsp_code_of(&job.keys, last));
            target = gsp_target(GSP_FRESH, counts.fresh);
        }
        if (!job.fold.values || is_long) {
            const uint64_t listed = job.fold.values ? counts.long_runs : counts.runs;

            job.runs.stops[listed] = (uint32_t)last + 1;
            job.runs.targets[listed] = target;
        } else {
            uint32_t *result =
                (uint32_t *)(is_fresh ? job.fold.fresh : job.fold.stored) + gsp_slot_of(target);

            *result = gsp_fold_run(&job, is_fresh ? NULL : result, first, last);
        }
        counts.runs++;
        counts.long_runs += is_long;
        count_fate(&job, target, &counts);
        first = last + 1;
    }
    pass->parts[range.part] = counts;
}

GVEC_INLINE void walk_as(plan_pass *pass, gsp_range range, plan_form form)
{
    if (pass->lists)
        list_runs(pass, range, form);
    else
        count_runs(pass, range, form);
}

static void walk(void *user, gsp_range range)
{
    plan_pass *pass = user;
    const gsp_plan_job *job = pass->job;

    if (job->store.head || job->actions)
        walk_as(pass, range, (plan_form){job->keys.size, false});
    else if (pass->lists && gsp_cpu_can_fill(job))
        gsp_cpu_fill_range(job, range, pass->parts[range.part]);
    else if (job->keys.size == 4)
        walk_as(pass, range, (plan_form){4, true});
    else
        walk_as(pass, range, (plan_form){8, true});
}

gpuvec_status gsp_cpu_plan(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts)
{
    const size_t parts = gsp_cpu_parts(job->runs.items);
    /* A lone part has none before it, and so need not search for its keys twice. */
    const bool counts_first = parts > 1 || !job->store.head;
    plan_pass pass = {.job = job};

    if (counts_first) {
        gsp_cpu_split(ctx, job->runs.items, walk, &pass);
        *counts = gsp_sum_counts(pass.parts, parts);
    }
    job->runs.starts[0] = 0;
    pass.lists = true;
    gsp_cpu_split(ctx, job->runs.items, walk, &pass);
    if (!counts_first)
        *counts = pass.parts[0];
    return GPUVEC_OK;
}
