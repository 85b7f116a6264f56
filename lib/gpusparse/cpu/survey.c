/* SPDX-License-Identifier: MIT */
/* Stages a batch's keys on the CPU, and surveys them on the way. */
#include "survey.h"

#include "split.h"

typedef struct survey_pass {
    gsp_survey_job job;
    gsp_survey parts[GSP_CPU_PARTS];
} survey_pass;

static inline uint64_t code_at(const gsp_survey_job *job, uint64_t i)
{
    const uint64_t code = gpusparse_code_at_(job->keys, job->key_type, i);

    return job->ranks ? job->ranks[code] : code;
}

static void survey_range(void *user, gsp_range range)
{
    survey_pass *pass = user;
    const gsp_survey_job job = pass->job;
    gsp_survey seen = {.first = code_at(&job, 0)};
    uint64_t previous = range.first ? code_at(&job, range.first - 1) : 0;

    for (uint64_t i = range.first; i < range.stop; i++) {
        const uint64_t code = code_at(&job, i);

        seen.not_lowest = gsp_max(seen.not_lowest, ~code);
        seen.highest = gsp_max(seen.highest, code);
        seen.differing |= code ^ seen.first;
        seen.unsorted |= code < previous;
        previous = code;
        if (job.low_words) {
            if (!gsp_shares_high_word(&seen))
                break;
            job.low_words[i] = (uint32_t)code;
        } else if (job.codes) {
            gsp_put(job.codes, gsp_key_size(job.key_type), i, code);
        }
    }
    pass->parts[range.part] = seen;
}

static void run_pass(gpuvec_context *ctx, survey_pass *pass)
{
    gsp_survey *all = pass->job.survey;

    gsp_cpu_split(ctx, pass->job.count, survey_range, pass);
    *all = pass->parts[0];
    for (size_t part = 1; part < gsp_cpu_parts(pass->job.count); part++) {
        all->not_lowest = gsp_max(all->not_lowest, pass->parts[part].not_lowest);
        all->highest = gsp_max(all->highest, pass->parts[part].highest);
        all->differing |= pass->parts[part].differing;
        all->unsorted |= pass->parts[part].unsorted;
    }
}

gpuvec_status gsp_cpu_survey(gpuvec_context *ctx, const gsp_survey_job *job)
{
    survey_pass pass = {.job = *job};

    run_pass(ctx, &pass);
    if (job->low_words && !gsp_shares_high_word(job->survey)) {
        pass.job.low_words = NULL;
        run_pass(ctx, &pass);
    }
    return GPUVEC_OK;
}
