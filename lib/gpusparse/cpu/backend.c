/* SPDX-License-Identifier: MIT */
/* The CPU back end's table, and its copies. */
#include "absorb.h"
#include "condense.h"
#include "merge.h"
#include "plan.h"
#include "sort.h"
#include "split.h"
#include "steps.h"
#include "survey.h"

/* The range counts 8-byte words, of which the last may be cut short. */
static void copy_words(void *user, gsp_range range)
{
    const gsp_span span = *(const gsp_span *)user;
    const uint64_t first = range.first * 8, bytes = gsp_min(range.stop * 8, span.bytes) - first;
    const char *from = (const char *)span.from + first;
    char *to = (char *)span.to + first;

    if (!span.flip) {
        memmove(to, from, bytes);
    } else if ((uint32_t)span.flip) {
        for (uint64_t i = 0; i < bytes / 4; i++)
            gsp_put(to, 4, i, gsp_get(from, 4, i) ^ span.flip);
    } else {
        for (uint64_t i = 0; i < bytes / 8; i++)
            gsp_put(to, 8, i, gsp_get(from, 8, i) ^ span.flip);
    }
}

static gpuvec_status copy(gpuvec_context *ctx, const gsp_copy_job *job)
{
    for (uint32_t i = 0; i < job->count; i++) {
        gsp_span span = job->spans[i];

        /* A GPU cannot launch an empty copy, so tests on the CPU must not let one pass. */
        if (!span.bytes)
            return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "internal: an empty copy");
        gsp_cpu_split(ctx, gsp_divide_up(span.bytes, 8), copy_words, &span);
    }
    return GPUVEC_OK;
}

static gpuvec_status fetch(gpuvec_context *ctx, void *host, const void *words, size_t bytes)
{
    (void)ctx;
    memcpy(host, words, bytes);
    return GPUVEC_OK;
}

/* Plans and merges keep their parts' counts on the stack. */
static size_t no_words(uint64_t count)
{
    (void)count;
    return 0;
}

#define NAME_STEP(name) .name = gsp_cpu_##name,

const gsp_backend *gsp_cpu_backend(void)
{
    static const gsp_backend backend = {.copy = copy,
                                        .fetch = fetch,
                                        .survey_bytes = sizeof(gsp_census),
                                        .survey = gsp_cpu_survey,
                                        .condense = gsp_cpu_condense,
                                        .sort_bytes = gsp_cpu_sort_bytes,
                                        .sort = gsp_cpu_sort,
                                        .sort_small = gsp_cpu_sort_small,
                                        .distinct_bytes = gsp_cpu_sort_bytes,
                                        .sort_distinct = gsp_cpu_sort,
                                        .partition = gsp_cpu_partition,
                                        .plan_words = no_words,
                                        .plan = gsp_cpu_plan,
                                        .absorb_words = no_words,
                                        .absorb = gsp_cpu_absorb,
                                        .merge_words = no_words,
                                        .merge = gsp_cpu_merge,
                                        GSP_STEPS(NAME_STEP)};

    return &backend;
}
