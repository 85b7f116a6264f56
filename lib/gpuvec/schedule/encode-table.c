/* SPDX-License-Identifier: MIT */
/* Which scatters gather their updates in a table, and what shape that has. */
#include "encode-table.h"

#include "gpuvec/runtime/types.h"

enum {
    FEWEST_UPDATES = 1 << 15,
    MOST_TABLES = 8,
    /* Of a block's shared memory. A launch may have 48 KiB, and a loop needs some besides. */
    GPU_BYTES = 33 << 10,
    GPU_BYTES_FOR_COPIES = 16 << 10,
    GPU_TAGGED_CELLS = 1024,
    GPU_BANKS_LOG2 = 5,
    /* Shared memory adds floats by swapping, which lanes on one cell must take turns at. */
    GPU_TAGGED_FLOAT_COPIES_LOG2 = 2,
    CPU_CELLS = 1 << 14
};

static bool is_float(gvec_kind kind)
{
    return kind == GVEC_KIND_f32 || kind == GVEC_KIND_f64;
}

/* Whether two updates can be combined before either meets the element. */
static bool can_gather(const gvec_effect *effect, gvec_shape space)
{
    if (effect->form != GVEC_EFFECT_SCATTER || effect->detail == GVEC_STORE)
        return false;

    const gvec_operation_facts *update = &gvec_operations[effect->detail];
    const gvec_key *target = &effect->place->is;
    const bool compares = update->operation == GVEC_OP_MIN || update->operation == GVEC_OP_MAX;

    return gvec_elements(space) >= FEWEST_UPDATES && target->type != GPUVEC_BOOL &&
           target->region->bytes / gvec_storage_size(target->type) < GVEC_NO_KEY - 1 &&
           update->operation != GVEC_OP_MULTIPLY && update->operation != GVEC_OP_DIVIDE &&
           (update->kind == target->kind || is_float(target->kind)) &&
           (!compares || gvec_storage_size(target->type) >= 4);
}

static uint32_t count_tables(const gvec_launch *launch)
{
    uint32_t count = 0;

    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next)
        for (const gvec_effect *effect = piece->effects; effect; effect = effect->next)
            count += can_gather(effect, piece->space);
    return count;
}

/* A CPU thread's table is a cache, in which each key pushes out the one before. */
static gvec_table shape_for_cpu(uint64_t keys)
{
    return (gvec_table){.cells = 2U << gvec_top_bit(gvec_min_u64(keys, CPU_CELLS) - 1),
                        .tagged = true};
}

static uint64_t keys_of(const gvec_effect *scatter)
{
    const gvec_key *target = &scatter->place->is;
    const int64_t size = gvec_storage_size(target->type);

    return (uint64_t)gvec_divide_up(target->region->alignment % size + target->region->bytes, size);
}

static gvec_table shape_for_gpu(uint64_t keys, gvec_kind kind, uint32_t tables)
{
    const uint32_t cell_bytes = gvec_kind_is_wide(kind) ? 8 : 4;
    gvec_table table = {0};

    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the count includes this table */
    if (keys * cell_bytes + 8 > GPU_BYTES / tables) {
        table.cells = gvec_min_u32(GPU_TAGGED_CELLS,
                                   1U << gvec_top_bit(GPU_BYTES / tables / (cell_bytes + 8)));
        table.copies_log2 = is_float(kind) ? GPU_TAGGED_FLOAT_COPIES_LOG2 : 0;
        table.tagged = true;
        return table;
    }
    table.copies_log2 =
        gvec_min_u32(gvec_top_bit(GPU_BYTES_FOR_COPIES / tables / cell_bytes / keys),
                     is_float(kind) ? GVEC_LANES_LOG2 : GPU_BANKS_LOG2);
    table.cells = (uint32_t)keys << table.copies_log2;
    return table;
}

bool gvec_stays_on_chip(const gvec_scheduler *scheduler, const gvec_effect *effect,
                        gvec_shape space)
{
    const uint64_t keys = scheduler->for_gpu && can_gather(effect, space) ? keys_of(effect) : 0;

    return keys && !shape_for_gpu(keys, gvec_operations[effect->detail].kind, 1).tagged;
}

bool gvec_plan_table(const gvec_scheduler *scheduler, gvec_launch *launch,
                     const gvec_effect *scatter, gvec_shape space, gvec_table *table)
{
    if (!can_gather(scatter, space))
        return false;

    const gvec_kind kind = gvec_operations[scatter->detail].kind;
    const uint64_t keys = keys_of(scatter);
    const uint32_t tables = count_tables(launch);

    if (keys == 0 || tables > MOST_TABLES)
        return false;
    *table = scheduler->for_gpu ? shape_for_gpu(keys, kind, tables) : shape_for_cpu(keys);
    table->offset = launch->pass.table_bytes;

    /* A tag takes 4 bytes, and on a GPU so does the key that waits for it. */
    const uint32_t cell_bytes = gvec_kind_is_wide(kind) || !scheduler->for_gpu ? 8 : 4;

    launch->pass.table_bytes += (table->cells * (cell_bytes + (table->tagged ? 8 : 0)) + 7) / 8 * 8;
    return true;
}

gvec_word gvec_neutral_update(uint32_t opcode)
{
    const gvec_operation_facts *update = &gvec_operations[opcode];
    const gvec_kind kind = update->kind;
    const gvec_word all = gvec_kind_is_wide(kind) ? UINT64_MAX : UINT32_MAX;

    if (update->operation == GVEC_OP_AND)
        return all;
    if (update->operation != GVEC_OP_MIN && update->operation != GVEC_OP_MAX)
        return is_float(kind) ? all ^ all >> 1 : 0;

    const gpuvec_type type = gvec_kind_type(kind);
    const gvec_reducer reducer =
        update->operation == GVEC_OP_MIN ? GVEC_REDUCER_MIN : GVEC_REDUCER_MAX;

    return gvec_from_accumulator(type, gvec_identity_for(reducer, type)) & all;
}
