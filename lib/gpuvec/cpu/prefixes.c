/* SPDX-License-Identifier: MIT */
/*
 * The scan on the CPU, in the order of program/geometry.h. Threads find the total of each tile, one
 * of them the prefixes of the tiles, and then they scan each tile again. A lone thread needs no
 * first pass.
 */
#include "operator.h"

enum {
    TILES_PER_TASK = 8
};

typedef struct prefixes {
    gvec_word in_group; /* at first, the tile's own total */
    gvec_word of_groups;
} prefixes;

typedef struct scan_job {
    const gvec_pass *pass;
    gvec_fold_form form;
    gvec_cpu_operator combine, convert;
    int64_t items, period, tiles;
    gvec_word *buffers; /* a tile for each worker */
    prefixes *of_tiles;
} scan_job;

static int64_t tiles_of(const gvec_pass *pass)
{
    return gvec_divide_up((int64_t)pass->words[GVEC_FOLD_ITEMS], GVEC_SCAN_TILE);
}

size_t gvec_cpu_scan_bytes(const gvec_pass *pass, size_t workers)
{
    return workers * GVEC_SCAN_TILE * sizeof(gvec_word) + (size_t)tiles_of(pass) * sizeof(prefixes);
}

/* How many items from that position on lie in a row that began before it. */
static int64_t continuing(const scan_job *job, int64_t position)
{
    const int64_t reach = job->period < job->items ? position % job->period : position;

    return reach ? job->period - reach : 0;
}

static inline __attribute__((always_inline)) void scan_levels(const scan_job *job,
                                                              const gvec_cpu_operator combine,
                                                              gvec_word *values, int64_t first,
                                                              int64_t count)
{
    int64_t left = continuing(job, first);

    for (int64_t i = 0; i < count; i++, left--) {
        if (left == 0)
            left = job->period;
        else if (i % GVEC_ITEMS)
            values[i] = gvec_cpu_operate(&combine, values[i - 1], values[i]);
    }
    for (int64_t size = GVEC_ITEMS; size < GVEC_SCAN_TILE; size *= GVEC_SCAN_FAN) {
        for (int64_t start = size, number = 1; start < count; start += size, number++) {
            const gvec_word before = values[start - 1];
            const int64_t end =
                number % GVEC_SCAN_FAN
                    ? gvec_min_i64(start + gvec_min_i64(size, continuing(job, first + start)),
                                   count)
                    : start;

            for (int64_t i = start; i < end; i++)
                values[i] = gvec_cpu_operate(&combine, before, values[i]);
        }
    }
}

/* The two commonest operators get loops of their own. */
#define WITH_OPERATOR(job, function, ...)                                                          \
    ((job)->combine.plain == GVEC_ADD_f64                                                          \
         ? function(job, (gvec_cpu_operator){.plain = GVEC_ADD_f64}, __VA_ARGS__)                  \
     : (job)->combine.plain == GVEC_ADD_i64                                                        \
         ? function(job, (gvec_cpu_operator){.plain = GVEC_ADD_i64}, __VA_ARGS__)                  \
         : function(job, (job)->combine, __VA_ARGS__))

/* Leaves the tile's own scan in the worker's buffer, and gives its length. */
static int64_t scan_tile(const scan_job *job, int64_t tile, size_t worker)
{
    gvec_machine machine = gvec_machine_for(job->pass, worker);
    gvec_word *values = job->buffers + worker * GVEC_SCAN_TILE;
    const int64_t first = tile * GVEC_SCAN_TILE;
    const int64_t count = gvec_min_i64(GVEC_SCAN_TILE, job->items - first);

    for (int64_t done = 0; done < count; done += GVEC_TILE) {
        machine.yields[GVEC_YIELD_VALUE] = values + done;
        gvec_machine_run(
            &machine, gvec_decode_code(job->pass->words[GVEC_FOLD_INPUT]),
            (gvec_strip){0, first + done, 1, (size_t)gvec_min_i64(GVEC_TILE, count - done)});
    }
    WITH_OPERATOR(job, scan_levels, values, first, count);
    return count;
}

static inline __attribute__((always_inline)) void add_prefix(const scan_job *job,
                                                             const gvec_cpu_operator combine,
                                                             gvec_word prefix, gvec_word *values,
                                                             int64_t count)
{
    (void)job;
    for (int64_t i = 0; i < count; i++)
        values[i] = gvec_cpu_operate(&combine, prefix, values[i]);
}

static void write_tile(const scan_job *job, int64_t tile, prefixes before, gvec_word *values,
                       int64_t count)
{
    const gvec_word *words = job->pass->words;
    const int64_t first = tile * GVEC_SCAN_TILE, in_group = first % GVEC_SCAN_GROUP;
    const gvec_word step = words[GVEC_FOLD_VALUES + 1] * job->form.value_size;
    const gvec_cpu_operator convert = job->convert;
    gvec_word address = words[GVEC_FOLD_VALUES] + (gvec_word)first * step;
    gvec_word previous = words[GVEC_FOLD_EMPTY];

    if (in_group)
        WITH_OPERATOR(job, add_prefix, before.in_group, values,
                      gvec_min_i64(count, continuing(job, first)));
    WITH_OPERATOR(job, add_prefix, before.of_groups, values,
                  gvec_min_i64(count, continuing(job, first - in_group) - in_group));
    if (job->form.exclusive && tile)
        previous = !in_group ? before.of_groups
                   : tile < GVEC_SCAN_FAN
                       ? before.in_group
                       : gvec_cpu_operate(&job->combine, before.of_groups, before.in_group);
    for (int64_t i = 0; i < count; previous = values[i++], address += step)
        gvec_write_bits(address, job->form.value_size,
                        gvec_cpu_operate(&convert, job->form.exclusive ? previous : values[i], 0));
}

/* The prefixes of the next tile. */
static prefixes after_tile(const scan_job *job, int64_t tile, prefixes before, gvec_word total)
{
    const int64_t first = tile * GVEC_SCAN_TILE, in_group = first % GVEC_SCAN_GROUP;

    if (in_group && continuing(job, first) >= GVEC_SCAN_TILE)
        total = gvec_cpu_operate(&job->combine, before.in_group, total);
    before.in_group = total;
    if (in_group + GVEC_SCAN_TILE == GVEC_SCAN_GROUP)
        before.of_groups = continuing(job, first - in_group) >= GVEC_SCAN_GROUP
                               ? gvec_cpu_operate(&job->combine, before.of_groups, total)
                               : total;
    return before;
}

static int64_t task_end(const scan_job *job, size_t task)
{
    return gvec_min_i64(job->tiles, (int64_t)(task + 1) * TILES_PER_TASK);
}

static void find_totals(void *user, size_t task, size_t worker)
{
    const scan_job *job = user;
    const gvec_word *values = job->buffers + worker * GVEC_SCAN_TILE;

    for (int64_t tile = (int64_t)task * TILES_PER_TASK; tile < task_end(job, task); tile++)
        job->of_tiles[tile].in_group = values[scan_tile(job, tile, worker) - 1];
}

static void finish_tiles(const scan_job *job, int64_t tile, int64_t end, prefixes before,
                         size_t worker)
{
    gvec_word *values = job->buffers + worker * GVEC_SCAN_TILE;

    for (; tile < end; tile++) {
        const int64_t count = scan_tile(job, tile, worker);
        const prefixes next = after_tile(job, tile, before, values[count - 1]);

        write_tile(job, tile, before, values, count);
        before = next;
    }
}

static void finish_task(void *user, size_t task, size_t worker)
{
    const scan_job *job = user;
    const int64_t first = (int64_t)task * TILES_PER_TASK;

    finish_tiles(job, first, task_end(job, task), job->of_tiles[first], worker);
}

void gvec_cpu_run_scan(gpuvec_context *ctx, const gvec_pass *pass)
{
    const gvec_word *words = pass->words;
    const size_t workers = gpuvec_private_workers(ctx);
    scan_job job = {.pass = pass,
                    .form = gvec_decode_fold_form(words[GVEC_FOLD_FORM]),
                    .combine = gvec_cpu_operator_at(words, GVEC_FOLD_COMBINE),
                    .convert = gvec_cpu_operator_at(words, GVEC_FOLD_CONVERT_VALUE),
                    .items = (int64_t)words[GVEC_FOLD_ITEMS],
                    .tiles = tiles_of(pass),
                    .buffers = gvec_past_machines(pass, workers)};
    const size_t tasks = (size_t)gvec_divide_up(job.tiles, TILES_PER_TASK);
    prefixes before = {0, 0};

    job.period =
        job.form.segments == GVEC_SEGMENTS_BY_PERIOD ? (int64_t)words[GVEC_FOLD_PERIOD] : job.items;
    job.of_tiles = (prefixes *)(job.buffers + workers * GVEC_SCAN_TILE);
    if (workers == 1 || tasks == 1) {
        finish_tiles(&job, 0, job.tiles, before, 0);
        return;
    }
    gpuvec_private_parallel_for(ctx, tasks, find_totals, &job);
    for (int64_t tile = 0; tile < job.tiles; tile++) {
        const prefixes next = after_tile(&job, tile, before, job.of_tiles[tile].in_group);

        job.of_tiles[tile] = before;
        before = next;
    }
    gpuvec_private_parallel_for(ctx, tasks, finish_task, &job);
}
