/* SPDX-License-Identifier: MIT */
/*
 * How much of a pass's code is unrolled, which trades its speed against the time to compile it.
 *
 * Short code waits for memory, so a thread must start the loads of all its items together. Long
 * code has enough to do for one item, and eight copies would only cost time and registers.
 */
#include "tuning.h"

#include "gpuvec/program/opcodes.h"
#include "gpuvec/program/origin.h"

/* A weight is roughly the machine instructions for one item. */
enum {
    ACCESS_WEIGHT = 2,
    INDEX_WEIGHT = 4,
    HEAVY_WEIGHT = 10,
    WIDE_HEAVY_WEIGHT = 32,
    MATH_WEIGHT = 20,
    WIDE_MATH_WEIGHT = 100,

    MOST_FOR_WHOLE_TILES = 384,
    MOST_FOR_ALL_TILES = 192,
    MOST_FOR_LAST_TILES = 96, /* in the whole pass */
    MOST_IN_COPIED_OPERATOR = 24
};

/* In instructions of the pass. */
enum {
    MOST_FOR_SEVERAL_TILES = 8,
    MOST_IN_SHORT_PIECE = 48,
    MOST_IN_SHORT_FOLD = 16,
    MOST_IN_SHORT_TRANSPOSE = 6,
    MOST_COPIED_FINISHES = 4
};

enum {
    MOST_BYTES_FOR_WHOLE_TILES =
        56, /* loaded for an item; eight times that would fill the registers */
    SEVERAL_TILES = 4,
    SHORT_REDUCTION_BLOCKS = 4,
    SHORT_TRANSPOSE_BLOCKS = 4,
    SHORT_FOLD_BLOCKS = 5,
    SCAN_BLOCKS = 2,
    NARROW_SCAN_BLOCKS = 4,
    WIDE_SEGMENTS_BLOCKS = 4,
    NARROW_SELECT_BLOCKS = 4,
    FIND_BLOCKS = 7
};

static uint32_t weight_of_operation(const gvec_operation_facts *facts)
{
    const bool wide = gvec_kind_is_wide(facts->kind);

    if (facts->cost == GVEC_COST_LIGHT)
        return 1;
    if (facts->cost == GVEC_COST_MATH)
        return wide ? WIDE_MATH_WEIGHT : MATH_WEIGHT;
    return wide ? WIDE_HEAVY_WEIGHT : HEAVY_WEIGHT;
}

static uint32_t weight_of_step(gvec_instruction in)
{
    switch (in.opcode) {
    case GVEC_SCATTER:
        return in.target == GVEC_STORE ? INDEX_WEIGHT : HEAVY_WEIGHT;
    case GVEC_LOOP: /* each item takes its own number of rounds */
        return MOST_FOR_WHOLE_TILES + 1;
    case GVEC_SEARCH:
        return HEAVY_WEIGHT;
    case GVEC_FIND: /* it is a call */
    case GVEC_GATHER:
    case GVEC_BOUND:
        return INDEX_WEIGHT;
    default:
        return gvec_operations[in.opcode].name ? weight_of_operation(&gvec_operations[in.opcode])
                                               : ACCESS_WEIGHT;
    }
}

static uint32_t weight_of(const gvec_pass *pass, uint32_t first, uint32_t count)
{
    uint32_t weight = 0;

    for (uint32_t at = first; at < first + count; at++)
        weight += weight_of_step(gvec_decode_instruction(pass->words[at]));
    return weight;
}

static uint32_t bytes_loaded(const gvec_pass *pass, gvec_code code)
{
    uint32_t bytes = 0;

    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        if (in.opcode == GVEC_LOAD && in.layout != GVEC_LAYOUT_CONSTANT)
            bytes += gvec_storage_size(in.type);
    }
    return bytes;
}

gvec_unrolling gvec_unrolling_of(const gvec_pass *pass, gvec_code code)
{
    const uint32_t weight = weight_of(pass, code.first, code.count);

    if (weight > MOST_FOR_WHOLE_TILES ||
        (code.striped && bytes_loaded(pass, code) > MOST_BYTES_FOR_WHOLE_TILES))
        return GVEC_UNROLL_NONE;
    /* These have four copies of their input already, and one ragged tile. */
    if (pass->kind == GVEC_PASS_SCAN || pass->kind == GVEC_PASS_SELECT)
        return weight <= MOST_FOR_LAST_TILES ? GVEC_UNROLL_WHOLE_TILES : GVEC_UNROLL_NONE;
    /* Any tile of a matrix or a fold can be ragged. A vector's last one only adds to its latency.
     */
    if (pass->kind == GVEC_PASS_MAP && code.flat
            ? weight_of(pass, pass->data_words, pass->word_count - pass->data_words) <=
                  MOST_FOR_LAST_TILES
            : weight <= MOST_FOR_ALL_TILES)
        return GVEC_UNROLL_ALL_TILES;
    return GVEC_UNROLL_WHOLE_TILES;
}

/* A short whole reduction takes several, to have more loads in flight. */
uint32_t gvec_tiles_at_once(const gvec_pass *pass, gvec_code code)
{
    const bool is_short = code.count <= MOST_FOR_SEVERAL_TILES &&
                          weight_of(pass, code.first, code.count) <= MOST_FOR_LAST_TILES;

    return code.walk == GVEC_WALK_WHOLE && is_short ? SEVERAL_TILES : 1;
}

static bool is_wide_maths(uint32_t opcode)
{
    const gvec_operation_facts *facts = &gvec_operations[opcode];

    return facts->cost == GVEC_COST_MATH && gvec_kind_is_wide(facts->kind);
}

/*
 * Copies of a 64-bit transcendental function are slow to compile, and mostly gain little. But rows
 * in registers leave few warps to hide a call's latency, so there a lone one is copied.
 */
bool gvec_operation_is_called(const gvec_pass *pass, uint32_t opcode)
{
    uint32_t calls = 0, own_calls = 0;

    if (pass->frame.kind != GVEC_FRAME_ROWS)
        return is_wide_maths(opcode);
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const uint32_t other = gvec_decode_instruction(pass->words[at]).opcode;

        if (gvec_instruction_note(pass, at)->row_step.role == GVEC_ROW_BY_ITEM) {
            calls += is_wide_maths(other);
            own_calls += other == opcode;
        }
    }
    return is_wide_maths(opcode) && !(calls == 1 && own_calls == 1);
}

bool gvec_operator_is_called(const gvec_pass *pass, gvec_code code)
{
    return weight_of(pass, code.first, code.count) > MOST_IN_COPIED_OPERATOR;
}

bool gvec_finishes_are_called(const gvec_pass *pass, gvec_code code)
{
    uint32_t finishes = 0;

    for (uint32_t at = code.first; at < code.first + code.count; at++)
        finishes += gvec_decode_instruction(pass->words[at]).opcode == GVEC_FINISH;
    return finishes > MOST_COPIED_FINISHES;
}

static bool is_short_transpose(const gvec_pass *pass)
{
    return pass->frame.kind == GVEC_FRAME_BOXES && gvec_piece_note(pass, 0)->box.transposes &&
           pass->word_count - pass->data_words <= MOST_IN_SHORT_TRANSPOSE;
}

static bool finds_keys(const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++)
        if (gvec_decode_instruction(pass->words[at]).opcode == GVEC_FIND)
            return true;
    return false;
}

/* Given a number, the compiler spends the registers that it leaves on loads in flight. Long code
 * would run out of them. */
uint32_t gvec_least_blocks(const gvec_pass *pass)
{
    uint32_t longest = 0;
    bool reduces = false;

    if (pass->frame.kind != GVEC_FRAME_TILES)
        return is_short_transpose(pass) ? SHORT_TRANSPOSE_BLOCKS : 0;
    if (pass->kind == GVEC_PASS_SCAN)
        return gvec_origin_of_values(pass->words) == GVEC_ORIGIN_WORD ? SCAN_BLOCKS
                                                                      : NARROW_SCAN_BLOCKS;
    if (pass->kind == GVEC_PASS_SELECT)
        return gvec_decode_fold_form(pass->words[GVEC_FOLD_FORM]).value_size == 8
                   ? SCAN_BLOCKS
                   : NARROW_SELECT_BLOCKS;
    if (gvec_pass_folds(pass) && pass->word_count - pass->data_words > MOST_IN_SHORT_FOLD)
        return 0;
    if (gvec_pass_folds(pass))
        return pass->kind == GVEC_PASS_SEGMENTS &&
                       gvec_origin_of_values(pass->words) == GVEC_ORIGIN_WORD
                   ? WIDE_SEGMENTS_BLOCKS
                   : SHORT_FOLD_BLOCKS;
    if (finds_keys(pass))
        return FIND_BLOCKS;
    for (uint32_t piece = 0; piece < pass->piece_count; piece++) {
        const gvec_code code = gvec_piece_code(pass->words, piece);

        longest = gvec_max_u32(longest, code.count);
        reduces |= code.walk == GVEC_WALK_WHOLE;
    }
    return reduces && longest <= MOST_IN_SHORT_PIECE ? SHORT_REDUCTION_BLOCKS : 0;
}
