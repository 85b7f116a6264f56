/* SPDX-License-Identifier: MIT */
/* Stages a batch's keys on the CPU, and surveys them on the way. */
#include "survey.h"

#include "split.h"

typedef struct survey_pass {
    gsp_survey_job job;
    gsp_survey parts[GSP_CPU_PARTS];
} survey_pass;

/* Where a pass copies the codes to. */
typedef enum destination {
    NOWHERE,
    LOW_WORDS,
    CODES
} destination;

GVEC_INLINE uint64_t code_at(const gsp_survey_job *job, uint32_t size, uint64_t i)
{
    const uint64_t code = gsp_get(job->keys, size, i) ^ gpusparse_sign_bit_(job->key_type);

    return job->ranks.data ? gsp_rank_of(job->ranks, code) : code;
}

GVEC_INLINE gsp_survey survey_as(gsp_survey_job job, gsp_range range, uint32_t size, destination to)
{
    const uint64_t first = code_at(&job, size, 0);
    uint64_t previous = range.first ? code_at(&job, size, range.first - 1) : 0;
    uint64_t lowest = UINT64_MAX, highest = 0, differing = 0, descents = 0;

    for (uint64_t i = range.first; i < range.stop; i++) {
        const uint64_t code = code_at(&job, size, i);

        lowest = gsp_min(lowest, code);
        highest = gsp_max(highest, code);
        differing |= code ^ first;
        descents += code < previous;
        previous = code;
        if (to == LOW_WORDS && differing >> 32)
            break;
        if (to == LOW_WORDS)
            job.low_words[i] = (uint32_t)code;
        else if (to == CODES)
            gsp_put(job.codes, size, i, code);
    }
    return (gsp_survey){.first = first,
                        .not_lowest = ~lowest,
                        .highest = highest,
                        .differing = differing,
                        .unsorted = descents > 0};
}

static void take_census(const gsp_survey_job *job, gsp_range range)
{
    const uint64_t *keys = job->keys;
    gsp_census *census = (gsp_census *)job->survey;
    uint32_t items[GSP_PARTS] = {0}, levels[GSP_PARTS] = {0};

    for (uint64_t i = range.first; i < range.stop; i++) {
        const uint64_t mixed = gsp_mix(keys[i] ^ keys[0]);

        items[gsp_part_of(mixed)]++;
        levels[gsp_part_of(mixed)] |= 1U << gsp_level_of(mixed);
    }
    for (uint32_t part = 0; part < GSP_PARTS; part++) {
        __atomic_fetch_add(&census->items[part], items[part], __ATOMIC_RELAXED);
        __atomic_fetch_or(&census->levels[part], levels[part], __ATOMIC_RELAXED);
    }
}

static void survey_range(void *user, gsp_range range)
{
    survey_pass *pass = user;
    const gsp_survey_job job = pass->job;
    gsp_survey *seen = &pass->parts[range.part];

    if (job.low_words)
        *seen = survey_as(job, range, 8, LOW_WORDS);
    else if (gpusparse_is_wide_(job.key_type))
        *seen = job.codes ? survey_as(job, range, 8, CODES) : survey_as(job, range, 8, NOWHERE);
    else
        *seen = job.codes ? survey_as(job, range, 4, CODES) : survey_as(job, range, 4, NOWHERE);
    if (job.takes_census && !job.low_words)
        take_census(&job, range);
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

    memset(job->survey, 0, gsp_surveyed_bytes(job->takes_census));
    run_pass(ctx, &pass);
    if (job->low_words && !gsp_shares_high_word(job->survey)) {
        pass.job.low_words = NULL;
        run_pass(ctx, &pass);
    }
    return GPUVEC_OK;
}
