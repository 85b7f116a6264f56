/* SPDX-License-Identifier: MIT */
/* Merges two lists of entries on the CPU, in parts of equal length. */
#include "merge.h"

#include "split.h"

enum {
    BLOCK = 1024 /* entries whose sources are listed before the columns follow */
};

typedef struct merge_pass {
    const gsp_merge_job *job;
    uint64_t dropped[GSP_CPU_PARTS]; /* in each part, and then before it */
} merge_pass;

/* A source is twice an index, plus 1 if it is into b. */
GVEC_INLINE void move_sized(gsp_merged_array array, const uint64_t *sources, size_t count,
                            uint64_t to, size_t bytes)
{
    for (size_t i = 0; i < count; i++)
        if (array.b || !(sources[i] & 1))
            /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): b is read only if set */
            memcpy((char *)array.to + (to + i) * bytes,
                   (const char *)(sources[i] & 1 ? array.b : array.a) + sources[i] / 2 * bytes,
                   bytes);
}

static void move_rows(gsp_merged_array array, const uint64_t *sources, size_t count, uint64_t to)
{
    if (array.row_bytes == 4)
        move_sized(array, sources, count, to, 4);
    else if (array.row_bytes == 8)
        move_sized(array, sources, count, to, 8);
    else
        move_sized(array, sources, count, to, array.row_bytes);
}

GVEC_INLINE bool drops(const gsp_merge_job *job, uint64_t a_index)
{
    return job->drops ? job->drops[a_index] != 0 : gsp_merge_drops(job, a_index);
}

static void count_dropped(void *user, gsp_range range)
{
    merge_pass *pass = user;
    const uint64_t stop = gsp_merge_split(pass->job, range.stop);
    uint64_t dropped = 0;

    for (uint64_t a = gsp_merge_split(pass->job, range.first); a < stop; a++)
        dropped += drops(pass->job, a);
    pass->dropped[range.part] = dropped;
}

static void merge_range(void *user, gsp_range range)
{
    const merge_pass *pass = user;
    const gsp_merge_job job = *pass->job;
    uint64_t a = gsp_merge_split(&job, range.first), b = range.first - a;
    uint64_t to = range.first - pass->dropped[range.part], sources[BLOCK] = {0};

    while (a + b < range.stop) {
        size_t count = 0;

        while (count < BLOCK && a + b < range.stop) {
            const bool from_b =
                a == job.a_count ||
                (b < job.b_count && gpusparse_code_at_(job.keys.b, job.key_type, b) <
                                        gpusparse_code_at_(job.keys.a, job.key_type, a));

            sources[count] = from_b ? 2 * b + 1 : 2 * a;
            count += from_b || !drops(&job, a);
            a += !from_b;
            b += from_b;
        }
        move_rows(job.keys, sources, count, to);
        for (uint32_t c = 0; c < job.column_count; c++)
            move_rows(job.columns[c], sources, count, to);
        to += count;
    }
}

gpuvec_status gsp_cpu_merge(gpuvec_context *ctx, const gsp_merge_job *job)
{
    const uint64_t total = job->a_count + job->b_count;
    merge_pass pass = {.job = job};
    uint64_t before = 0;

    if (job->removed || job->drops)
        gsp_cpu_split(ctx, total, count_dropped, &pass);
    for (size_t part = 0; part < gsp_cpu_parts(total); part++) {
        const uint64_t own = pass.dropped[part];

        pass.dropped[part] = before;
        before += own;
    }
    if (job->drops)
        *job->kept = total - before;
    gsp_cpu_split(ctx, total, merge_range, &pass);
    return GPUVEC_OK;
}
