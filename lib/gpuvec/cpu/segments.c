/* SPDX-License-Identifier: MIT */
/*
 * The segmented fold on the CPU. Threads fold chunks of the items, and one joins what the chunks
 * leave open. The chunks do not depend on the number of threads, so neither do the bits.
 */
#include "gpuvec/program/stretch.h"
#include "operator.h"

enum {
    LEAST_CHUNK = 1 << 15,
    MOST_CHUNKS = 1 << 16
};

typedef struct fold_job {
    const gvec_pass *pass;
    const gvec_word *words;
    gvec_fold_form form;
    gvec_cpu_operator combine, equal, convert_value, convert_key;
    int64_t items;
    int64_t lines;
    int64_t line; /* the one in hand, in a task's own copy of the job */
    int64_t chunk_items;
    size_t chunks;
    gvec_stretch *stretches; /* by key, position starts as the number of a chunk's first run */
    bool bad_offsets;
} fold_job;

/* With several lines, a chunk of all of them should stay in the cache. */
static int64_t chunk_items_of(const gvec_word *words)
{
    const int64_t items = (int64_t)words[GVEC_FOLD_ITEMS];

    return gvec_max_i64(gvec_max_i64(LEAST_CHUNK / (int64_t)words[GVEC_FOLD_LINES], GVEC_LANES),
                        gvec_divide_up(items, (int64_t)MOST_CHUNKS * GVEC_TILE) * GVEC_TILE);
}

static size_t chunks_of(const gvec_word *words)
{
    return (size_t)gvec_max_i64(
        1, gvec_divide_up((int64_t)words[GVEC_FOLD_ITEMS], chunk_items_of(words)));
}

size_t gvec_cpu_fold_bytes(const gvec_pass *pass)
{
    return chunks_of(pass->words) * pass->words[GVEC_FOLD_LINES] * sizeof(gvec_stretch);
}

static inline gvec_word combine(const fold_job *job, gvec_word a, gvec_word b)
{
    return gvec_cpu_operate(&job->combine, a, b);
}

static inline void write_value(const fold_job *job, int64_t position, gvec_word value)
{
    if (job->form.value_size)
        gvec_write_segment(job->words, job->form.value_size, position, job->line,
                           gvec_cpu_operate(&job->convert_value, value, 0));
}

static inline gvec_word fold_of_nothing(const fold_job *job)
{
    return job->words[GVEC_FOLD_EMPTY];
}

GVEC_DEFINE_JOIN(join, const fold_job *, combine, write_value, fold_of_nothing)

static inline gvec_stretch start_segment(const fold_job *job, gvec_stretch stretch,
                                         int64_t position)
{
    return join(job, stretch, (gvec_stretch){.position = position, .has = GVEC_HAS_START});
}

static inline gvec_stretch add_values(const fold_job *job, gvec_stretch stretch,
                                      const gvec_word *values, int64_t count)
{
    if (count == 0)
        return stretch;

    gvec_word folded = values[0];

    for (int64_t i = 1; i < count; i++)
        folded = combine(job, folded, values[i]);
    return join(job, stretch, (gvec_stretch){.lead = folded, .has = GVEC_HAS_LEAD});
}

static int64_t evaluate(const fold_job *job, gvec_machine *machine, int64_t first, int64_t end)
{
    const int64_t count = gvec_min_i64(GVEC_TILE, end - first);

    if (count)
        gvec_machine_run(machine, gvec_decode_code(job->words[GVEC_FOLD_INPUT]),
                         (gvec_strip){job->line, first, 1, (size_t)count});
    return count;
}

static int64_t chunk_end(const fold_job *job, size_t chunk)
{
    return gvec_min_i64(job->items, (int64_t)(chunk + 1) * job->chunk_items);
}

/* Gives the number of runs that start in the chunk. With no stretch it only counts them. */
static int64_t scan_keys(const fold_job *job, size_t chunk, size_t worker, gvec_stretch *stretch)
{
    gvec_machine machine = gvec_machine_for(job->pass, worker);
    const gvec_word *keys = machine.yields[GVEC_YIELD_KEY];
    const gvec_word *values = machine.yields[GVEC_YIELD_VALUE];
    const int64_t first_position = stretch ? stretch->position : 0;
    int64_t first = (int64_t)chunk * job->chunk_items;
    gvec_word previous = first && evaluate(job, &machine, first - 1, first) ? keys[0] : 0;
    gvec_stretch open = {0};
    int64_t runs = 0;

    for (int64_t count; (count = evaluate(job, &machine, first, chunk_end(job, chunk)));
         first += count) {
        int64_t folded = 0;

        for (int64_t i = 0; i < count; previous = keys[i++]) {
            if (first + i && gvec_as_i32(gvec_cpu_operate(&job->equal, previous, keys[i])))
                continue;
            if (stretch) {
                open = start_segment(job, add_values(job, open, values + folded, i - folded),
                                     first_position + runs);
                gvec_fold_write(job->words, GVEC_FOLD_KEYS, job->form.key_size,
                                first_position + runs,
                                gvec_cpu_operate(&job->convert_key, keys[i], 0));
                folded = i;
            }
            runs++;
        }
        if (stretch)
            open = add_values(job, open, values + folded, count - folded);
    }
    if (stretch)
        *stretch = open;
    return runs;
}

static void count_runs(void *user, size_t chunk, size_t worker)
{
    const fold_job *job = user;

    job->stretches[chunk + 1].position = scan_keys(job, chunk, worker, NULL);
}

static void fold_runs(void *user, size_t chunk, size_t worker)
{
    const fold_job *job = user;

    scan_keys(job, chunk, worker, &job->stretches[chunk]);
}

/* A whole fold is one segment that starts at 0. The last offset starts one that is thrown away. */
static int64_t offset_of(const fold_job *job, int64_t segment)
{
    if (job->form.segments == GVEC_SEGMENTS_ONE)
        return segment ? job->items : 0;
    return gvec_fold_offset(job->words, job->form.offset_size, segment);
}

static int64_t last_segment(const fold_job *job)
{
    return (int64_t)job->words[GVEC_FOLD_CAPACITY];
}

static void check_offsets(void *user, size_t chunk, size_t worker)
{
    fold_job *job = user;
    const int64_t share = gvec_divide_up(last_segment(job) + 1, (int64_t)job->chunks);
    const int64_t end = gvec_min_i64((int64_t)(chunk + 1) * share, last_segment(job) + 1);

    (void)worker;
    for (int64_t segment = (int64_t)chunk * share; segment < end; segment++) {
        const int64_t offset = offset_of(job, segment);

        if (offset < 0 || offset > job->items ||
            (segment && offset < offset_of(job, segment - 1))) {
            gvec_report_fault(&gvec_pass_control(job->words)->faults, GVEC_FAULT_OFFSET, segment,
                              job->items, job->words[GVEC_FOLD_SITE]);
            __atomic_store_n(&job->bad_offsets, true, __ATOMIC_RELAXED);
        }
    }
}

static int64_t first_segment_from(const fold_job *job, int64_t item)
{
    int64_t low = 0;

    for (int64_t high = last_segment(job) + 1; low < high;) {
        const int64_t middle = low + (high - low) / 2;

        if (offset_of(job, middle) < item)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gvec_stretch fold_line(const fold_job *job, size_t chunk, size_t worker)
{
    gvec_machine machine = gvec_machine_for(job->pass, worker);
    const gvec_word *values = machine.yields[GVEC_YIELD_VALUE];
    int64_t first = (int64_t)chunk * job->chunk_items;
    int64_t segment = first_segment_from(job, first);
    gvec_stretch open = {0};

    do {
        const int64_t end = first + evaluate(job, &machine, first, chunk_end(job, chunk));
        int64_t folded = first;

        for (int64_t offset; segment <= last_segment(job) &&
                             ((offset = offset_of(job, segment)) < end || end == job->items);
             folded = offset)
            open = start_segment(
                job, add_values(job, open, values + (folded - first), offset - folded), segment++);
        open = add_values(job, open, values + (folded - first), end - folded);
        first = end;
    } while (first < chunk_end(job, chunk));
    return open;
}

static void fold_segments(void *user, size_t chunk, size_t worker)
{
    fold_job job = *(const fold_job *)user;

    for (job.line = 0; job.line < job.lines; job.line++)
        job.stretches[(size_t)job.line * job.chunks + chunk] = fold_line(&job, chunk, worker);
}

static gvec_stretch join_chunks(const fold_job *job)
{
    gvec_stretch all = {0};

    for (size_t chunk = 0; chunk < job->chunks; chunk++)
        all = join(job, all, job->stretches[(size_t)job->line * job->chunks + chunk]);
    return all;
}

void gvec_cpu_run_fold(gpuvec_context *ctx, const gvec_pass *pass)
{
    const gvec_word *words = pass->words;
    const int64_t items = (int64_t)words[GVEC_FOLD_ITEMS];
    fold_job job = {pass,
                    words,
                    gvec_decode_fold_form(words[GVEC_FOLD_FORM]),
                    gvec_cpu_operator_at(words, GVEC_FOLD_COMBINE),
                    gvec_cpu_operator_at(words, GVEC_FOLD_EQUAL),
                    gvec_cpu_operator_at(words, GVEC_FOLD_CONVERT_VALUE),
                    gvec_cpu_operator_at(words, GVEC_FOLD_CONVERT_KEY),
                    items,
                    (int64_t)words[GVEC_FOLD_LINES],
                    0,
                    chunk_items_of(words),
                    chunks_of(words),
                    gvec_past_machines(pass, gpuvec_private_workers(ctx)),
                    false};

    if (job.form.segments == GVEC_SEGMENTS_BY_KEY) {
        gpuvec_private_parallel_for(ctx, job.chunks - 1, count_runs, &job);
        job.stretches[0].position = 0;
        for (size_t chunk = 1; chunk < job.chunks; chunk++)
            job.stretches[chunk].position += job.stretches[chunk - 1].position;
        gpuvec_private_parallel_for(ctx, job.chunks, fold_runs, &job);

        const gvec_stretch all = join_chunks(&job);

        write_value(&job, all.position, all.trail);
        gvec_fold_report_count(words, all.position + 1);
        return;
    }
    gpuvec_private_parallel_for(ctx, job.chunks, check_offsets, &job);
    if (job.bad_offsets)
        return;
    gpuvec_private_parallel_for(ctx, job.chunks, fold_segments, &job);
    for (; job.line < job.lines; job.line++)
        join_chunks(&job);
}
