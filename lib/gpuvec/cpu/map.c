/* SPDX-License-Identifier: MIT */
/* A map pass on the CPU: threads take runs of the blocks that a GPU would have. */
#include "machine.h"

/* In elements times instructions. Below a task's worth, waking threads costs more than it saves. */
enum {
    TASK_WORK = 1 << 18,
    TASKS_PER_WORKER = 16,
    PREFETCHED_ELEMENTS = 1 << 18, /* of a grid, whose rows the processor does not foresee */
    STREAMING_ELEMENTS = 1 << 22
};

typedef struct map_job {
    const gvec_pass *pass;
    uint64_t blocks_per_task;
    size_t tasks;
} map_job;

/* Loads may all be of one array, but each store has elements of its own. */
static bool is_beyond_cache(const gvec_word *words, gvec_code code, const gvec_geometry *geometry)
{
    const int64_t elements = geometry->rows * geometry->columns;
    int64_t stores = 0;

    if (elements >= STREAMING_ELEMENTS || elements * code.count < STREAMING_ELEMENTS)
        return elements >= STREAMING_ELEMENTS;
    for (uint32_t at = code.first; at < code.first + code.count; at++)
        stores += gvec_decode_instruction(words[at]).opcode == GVEC_STORE;
    return elements * stores >= STREAMING_ELEMENTS;
}

static void run_block(gvec_machine *machine, const gvec_word *piece, int64_t block)
{
    const gvec_code code = gvec_decode_code(piece[GVEC_PIECE_CODE]);
    const gvec_geometry geometry = gvec_piece_geometry(piece, code);
    const bool down = code.walk == GVEC_WALK_COLUMNS;
    const int64_t strip_rows =
        (int64_t)(GVEC_LANES >> code.width_log2) * (down ? GVEC_STEPS_AT_ONCE : 1);
    const int64_t strip_columns = GVEC_TILE / strip_rows;
    int64_t row = block / geometry.blocks_across * gvec_block_rows(&geometry);
    int64_t column = block % geometry.blocks_across * gvec_block_columns(&geometry);

    machine->row_length = geometry.columns;
    /* The machine holds the code that it last ran. */
    if (machine->code.first != code.first || !machine->code.count) {
        machine->streaming = is_beyond_cache(machine->words, code, &geometry);
        machine->prefetching =
            machine->streaming ||
            (!code.flat && geometry.rows * geometry.columns >= PREFETCHED_ELEMENTS);
    }
    if (code.walk != GVEC_WALK_MAP)
        gvec_cpu_begin_block(machine, code);
    for (int64_t step = 0;
         step < geometry.steps && row < geometry.rows && column < geometry.columns;
         step += GVEC_STEPS_AT_ONCE) {
        gvec_machine_run(
            machine, code,
            (gvec_strip){row, column, (size_t)gvec_min_i64(strip_rows, geometry.rows - row),
                         (size_t)gvec_min_i64(strip_columns, geometry.columns - column)});
        row += down ? strip_rows : 0;
        column += down ? 0 : strip_columns;
    }
    if (code.walk != GVEC_WALK_MAP)
        gvec_cpu_end_block(machine, code, &geometry, block);
}

static void run_task(void *user, size_t task, size_t worker)
{
    const map_job *job = user;
    const gvec_word *piece = job->pass->words + GVEC_MAP_PIECES;
    const gvec_word *pieces_end = piece + (size_t)job->pass->piece_count * GVEC_PIECE_WORDS;
    const uint64_t end =
        gvec_min_u64((task + 1) * job->blocks_per_task, job->pass->words[GVEC_MAP_BLOCKS]);
    gvec_machine machine = gvec_machine_for(job->pass, worker);
    uint64_t first_of_piece = 0;

    machine.shared = job->tasks > 1;
    gvec_cpu_reset_tables(&machine, job->pass, false);
    for (uint64_t block = task * job->blocks_per_task; block < end; block++) {
        for (; block >= piece[GVEC_PIECE_END_BLOCK]; piece += GVEC_PIECE_WORDS)
            first_of_piece = piece[GVEC_PIECE_END_BLOCK];

        const gvec_word *stage = piece;

        do {
            run_block(&machine, stage, (int64_t)(block - first_of_piece));
            stage += GVEC_PIECE_WORDS;
        } while (stage < pieces_end && gvec_decode_code(stage[GVEC_PIECE_CODE]).follows);
    }
    gvec_cpu_reset_tables(&machine, job->pass, true);
#ifdef __x86_64__
    /* Streaming stores are not ordered with the stores that say the task is done. */
    __builtin_ia32_sfence();
#endif
}

void gvec_cpu_run_map(gpuvec_context *ctx, const gvec_pass *pass)
{
    const uint64_t blocks = pass->words[GVEC_MAP_BLOCKS];
    const size_t workers = gpuvec_private_workers(ctx);
    const uint64_t wanted =
        workers == 1
            ? 1
            : gvec_max_u64(1, gvec_min_u64(pass->work / TASK_WORK, workers * TASKS_PER_WORKER));
    map_job job = {pass, (blocks + wanted - 1) / wanted, 0};

    job.tasks = blocks ? (blocks + job.blocks_per_task - 1) / job.blocks_per_task : 0;
    gpuvec_private_parallel_for(ctx, job.tasks, run_task, &job);
    if (pass->words[GVEC_MAP_EPILOGUE]) {
        gvec_machine machine = gvec_machine_for(pass, 0);

        gvec_machine_run(&machine, gvec_decode_code(pass->words[GVEC_MAP_EPILOGUE]),
                         (gvec_strip){0, 0, 1, 1});
    }
    if (pass->words[GVEC_MAP_GATE_COPY])
        gvec_write_bits(pass->words[GVEC_MAP_GATE_COPY], 4, ctx->control->gate);
}
