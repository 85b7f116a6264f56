/* SPDX-License-Identifier: MIT */
/* Lists the keys that a planned flush will add, by compacting its runs' keys. */
#include "new-keys.h"

static void lay_out(gsp_arena *arena, const gsp_schema *schema, gsp_novelty_step *step,
                    gsp_merge_job *job)
{
    job->keys.a = job->keys.b = step->keys.keys = gsp_take(arena, job->a_count * schema->key_size);
    job->drops = step->not_new = gsp_take(arena, job->a_count);
    job->kept = gsp_take(arena, sizeof *job->kept);
    job->work = gsp_take(arena, schema->backend->merge_words(job->a_count) * sizeof *job->work);
}

gpuvec_status gsp_list_new_keys(const gsp_schema *schema, const gsp_folding *folding, size_t count,
                                gpuvec_vector **added)
{
    const gsp_runs *runs = &folding->runs;
    gsp_novelty_step step = {
        .keys = {.sorted = folding->keys, .starts = runs->starts, .key_type = schema->key_type},
        .targets = runs->targets,
    };
    gsp_merge_job job = {
        .keys = {.row_bytes = schema->key_size},
        .key_type = schema->key_type,
        .a_count = runs->count,
    };
    gsp_arena arena = {0};
    gpuvec_status status = gpuvec_vector_new(schema->ctx, schema->key_type, count, added);

    if (status != GPUVEC_OK || !count)
        return status;
    lay_out(&arena, schema, &step, &job);
    status = gsp_open_scratch(schema->ctx, GPUVEC_SCRATCH_SPARSE_WORK, &arena);
    if (status != GPUVEC_OK)
        return status;
    lay_out(&arena, schema, &step, &job);
    job.keys.to = gpuvec_private_packed(*added);
    status = schema->backend->novelty(schema->ctx, &step, runs->count);
    return status == GPUVEC_OK ? schema->backend->merge(schema->ctx, &job) : status;
}
