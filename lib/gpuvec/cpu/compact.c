/* SPDX-License-Identifier: MIT */
/* The select on the CPU: threads count what each chunk keeps, and then copy it. A lone thread only
 * copies. */
#include "machine.h"

enum {
    CHUNK_ITEMS = 1 << 16
};

typedef struct select_job {
    const gvec_pass *pass;
    int64_t items;
    int64_t *starts; /* where each chunk starts in the output, and where the last one ends */
} select_job;

static size_t chunks_of(const gvec_pass *pass)
{
    return (size_t)gvec_divide_up((int64_t)pass->words[GVEC_FOLD_ITEMS], CHUNK_ITEMS);
}

size_t gvec_cpu_select_bytes(const gvec_pass *pass)
{
    return (chunks_of(pass) + 1) * sizeof(int64_t);
}

/* Gives the place after the chunk's last value. */
static int64_t keep(const select_job *job, size_t chunk, size_t worker, int64_t place, bool copies)
{
    const gvec_word *words = job->pass->words;
    const uint32_t size = copies ? gvec_decode_fold_form(words[GVEC_FOLD_FORM]).value_size : 0;
    const int64_t end = gvec_min_i64(job->items, (int64_t)(chunk + 1) * CHUNK_ITEMS);
    gvec_machine machine = gvec_machine_for(job->pass, worker);
    gvec_word *values = machine.yields[GVEC_YIELD_VALUE];

    for (int64_t first = (int64_t)chunk * CHUNK_ITEMS; first < end; first += GVEC_TILE) {
        const size_t count = (size_t)gvec_min_i64(GVEC_TILE, end - first);
        int64_t kept = 0;

        gvec_machine_run(&machine, gvec_decode_code(words[GVEC_FOLD_INPUT]),
                         (gvec_strip){0, first, 1, count});
        /* No branch on the mask: a value that is not kept is overwritten by the next one. */
        for (size_t i = 0; i < count; i++) {
            values[kept] = values[i];
            kept += gvec_as_i32(machine.yields[GVEC_YIELD_KEY][i]) != 0;
        }
        for (int64_t i = 0; size && i < kept; i++)
            gvec_fold_write(words, GVEC_FOLD_VALUES, size, place + i, values[i]);
        place += kept;
    }
    return place;
}

static void count_chunk(void *user, size_t chunk, size_t worker)
{
    const select_job *job = user;

    job->starts[chunk + 1] = keep(job, chunk, worker, 0, false);
}

static void copy_chunk(void *user, size_t chunk, size_t worker)
{
    const select_job *job = user;

    keep(job, chunk, worker, job->starts[chunk], true);
}

void gvec_cpu_run_select(gpuvec_context *ctx, const gvec_pass *pass)
{
    const size_t workers = gpuvec_private_workers(ctx), chunks = chunks_of(pass);
    select_job job = {pass, (int64_t)pass->words[GVEC_FOLD_ITEMS],
                      gvec_past_machines(pass, workers)};

    job.starts[0] = 0;
    if (workers == 1 || chunks == 1) {
        for (size_t chunk = 0; chunk < chunks; chunk++)
            job.starts[chunk + 1] = keep(&job, chunk, 0, job.starts[chunk], true);
    } else {
        gpuvec_private_parallel_for(ctx, chunks, count_chunk, &job);
        for (size_t chunk = 0; chunk < chunks; chunk++)
            job.starts[chunk + 1] += job.starts[chunk];
        gpuvec_private_parallel_for(ctx, chunks, copy_chunk, &job);
    }
    gvec_fold_report_count(pass->words, job.starts[chunks]);
}
