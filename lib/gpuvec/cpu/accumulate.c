/* SPDX-License-Identifier: MIT */
/* Reductions on the CPU, in the order that shared/geometry.h lays down. */
#include "machine.h"

/* An accumulator is a word for each lane, or for each of its four columns. ARGMIN's indices follow.
 */
static size_t accumulator_words(gvec_code code)
{
    return code.walk == GVEC_WALK_COLUMNS ? GVEC_LANES * GVEC_QUAD : GVEC_LANES;
}

void gvec_cpu_begin_block(const gvec_machine *machine, gvec_code code)
{
    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = gvec_decode_instruction(machine->words[at]);

        if (in.opcode != GVEC_REDUCE)
            continue;

        const gvec_partial identity = gvec_identity(in.type);
        gvec_word *lanes = gvec_machine_row(machine, in.target);

        for (size_t i = 0; i < accumulator_words(code); i++)
            lanes[i] = identity.value;
        for (size_t i = 0; in.type == GVEC_ARGMIN && i < GVEC_LANES; i++)
            lanes[GVEC_LANES + i] = identity.index;
    }
}

/* No order changes the least pair, so one lane does for all. */
static void find_least(const gvec_machine *machine, gvec_instruction in, const gvec_word *keys,
                       gvec_word *lanes)
{
    const gvec_strip strip = machine->strip;
    gvec_partial least = {lanes[0], lanes[GVEC_LANES]};

    for (size_t row = 0; row < strip.rows; row++) {
        const uint64_t first =
            machine->words[in.c + GVEC_AT_FIRST_INDEX] +
            (uint64_t)((strip.row + (int64_t)row) * machine->row_length + strip.column);

        for (size_t column = 0; column < strip.columns; column++)
            least = gvec_combine(GVEC_ARGMIN, least, (gvec_partial){*keys++, first + column});
    }
    lanes[0] = least.value;
    lanes[GVEC_LANES] = least.index;
}

static void add_row(const gvec_machine *machine, uint32_t reduction, gvec_word *lanes, size_t width,
                    const gvec_word *items)
{
    gvec_accumulation *add_quads = machine->loops->add_quads[reduction];

    for (size_t first = 0; first < machine->strip.columns; first += width * GVEC_QUAD) {
        const size_t count = gvec_min_u64(machine->strip.columns - first, width * GVEC_QUAD);
        const size_t whole = count / GVEC_QUAD;
        gvec_word last[GVEC_QUAD];

        add_quads(lanes, items + first, whole);
        if (count % GVEC_QUAD == 0)
            continue;
        for (size_t j = 0; j < GVEC_QUAD; j++)
            last[j] = j < count % GVEC_QUAD ? items[first + whole * GVEC_QUAD + j]
                                            : gvec_identity(reduction).value;
        add_quads(lanes + whole, last, 1);
    }
}

void gvec_cpu_reduce(const gvec_machine *machine, gvec_code code, gvec_instruction in,
                     gvec_lanes value)
{
    const gvec_word *items =
        gvec_machine_words(machine, value, true, gvec_machine_workbench(machine));
    const size_t width = (size_t)1 << code.width_log2;
    const size_t columns = machine->strip.columns;
    gvec_word *lanes = gvec_machine_row(machine, in.target);

    if (in.type == GVEC_ARGMIN) {
        find_least(machine, in, items, lanes);
        return;
    }
    for (size_t row = 0; row < machine->strip.rows; row++) {
        gvec_word *row_lanes =
            lanes + row * width % GVEC_LANES * (accumulator_words(code) / GVEC_LANES);

        if (code.walk == GVEC_WALK_COLUMNS)
            machine->loops->add_items[in.type](row_lanes, items + row * columns, columns);
        else
            add_row(machine, in.type, row_lanes, width, items + row * columns);
    }
}

static gvec_word fold_neighbours(uint32_t reduction, gvec_word *lanes, size_t count, size_t stride)
{
    for (size_t distance = 1; distance < count; distance *= 2)
        for (size_t i = 0; i < count; i += 2 * distance)
            lanes[i * stride] = gvec_combine(reduction, (gvec_partial){lanes[i * stride], 0},
                                             (gvec_partial){lanes[(i + distance) * stride], 0})
                                    .value;
    return lanes[0];
}

static void write_results(const gvec_word *words, gvec_instruction in, gvec_word *lanes,
                          const gvec_geometry *geometry, int64_t block)
{
    const size_t width = (size_t)1 << geometry->width_log2;
    const int64_t across = block % geometry->blocks_across;
    const int64_t down = block / geometry->blocks_across;
    const int64_t row = down * gvec_block_rows(geometry);
    const int64_t column = across * gvec_block_columns(geometry);

    if (in.type == GVEC_ARGMIN) {
        gvec_block_result(words, in, block)[0] = lanes[0];
        gvec_block_result(words, in, block)[1] = lanes[GVEC_LANES];
    } else if (geometry->walk == GVEC_WALK_WHOLE) {
        *gvec_block_result(words, in, block) = fold_neighbours(in.type, lanes, GVEC_LANES, 1);
    } else if (geometry->walk == GVEC_WALK_ROWS) {
        for (int64_t i = 0; i < gvec_min_i64(gvec_block_rows(geometry), geometry->rows - row); i++)
            gvec_write_line_result(words, in, row + i, across,
                                   fold_neighbours(in.type, lanes + (size_t)i * width, width, 1));
    } else {
        for (int64_t i = 0;
             i < gvec_min_i64(gvec_block_columns(geometry), geometry->columns - column); i++)
            gvec_write_line_result(
                words, in, column + i, down,
                fold_neighbours(in.type, lanes + i, GVEC_LANES / width, width * GVEC_QUAD));
    }
}

void gvec_cpu_end_block(const gvec_machine *machine, gvec_code code, const gvec_geometry *geometry,
                        int64_t block)
{
    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = gvec_decode_instruction(machine->words[at]);

        if (in.opcode == GVEC_REDUCE)
            write_results(machine->words, in, gvec_machine_row(machine, in.target), geometry,
                          block);
    }
}

gvec_word gvec_cpu_finish(const gvec_word *words, gvec_instruction in)
{
    const int64_t count = (int64_t)words[in.c + GVEC_AT_COUNT];
    gvec_partial least = gvec_identity(in.type);
    gvec_word lanes[GVEC_LANES];

    for (size_t i = 0; i < GVEC_LANES; i++)
        lanes[i] = least.value;
    for (int64_t block = 0; block < count; block++) {
        const gvec_word *result = gvec_block_result(words, in, block);
        gvec_word *lane = &lanes[block % GVEC_LANES];

        if (in.type == GVEC_ARGMIN)
            least = gvec_combine(in.type, least, (gvec_partial){result[0], result[1]});
        else
            *lane =
                gvec_combine(in.type, (gvec_partial){*lane, 0}, (gvec_partial){*result, 0}).value;
    }
    return in.type == GVEC_ARGMIN ? least.index : fold_neighbours(in.type, lanes, GVEC_LANES, 1);
}
