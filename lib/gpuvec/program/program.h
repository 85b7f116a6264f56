/* SPDX-License-Identifier: MIT */
/*
 * A pass as every executor reads it: one array of words, which on a GPU is the kernel's parameter.
 * It holds a header, the pieces, records and constants, and last the instructions.
 *
 *   step        operands          record at word c
 *   LOAD                          address, row stride, column stride (strides count elements)
 *   STORE       a                 the same
 *   GATHER      index a           the same, and the index's stride. A negative index gives 0.
 *   SCATTER     index a, value b  as GATHER. target is the opcode that updates, or GVEC_STORE.
 *                                 It may go on with a table, which table.h describes.
 *   SEARCH      a                 address, stride, length. b is the kind that it compares in.
 *   FIND        key a             a map's keys, which find.h describes. b is the kind of a.
 *   BOUND       a, guard b        length, site. Gives a, or -1 if it is unguarded or out of range,
 *                                 which is a fault. c is written as an operand that is a word.
 *                                 If its type is bool, a is 0 or a bad offset's position, inverted.
 *   COORDINATE                    first value, row stride, column stride
 *   SELECT      a ? b : c
 *   REDUCE      a                 address, then for a whole reduction the first index, else the
 *                                 strides by line and by block. target is the accumulator's row.
 *   FINISH                        address and number of the blocks' results. Gives their fold.
 *   YIELD       a                 target is the fold's input that it feeds
 *
 * A loop that each element runs by itself keeps its changing values in slots of their own:
 *
 *   CARRY       a                 gives such a value, which starts as a
 *   ASSIGN      a, carried b      b, which is also the target, becomes a
 *   LOOP        count a, test b   target counts the rounds that are left. If there is none, or b is
 *                                 0 in every element, it skips c steps. b may be absent.
 *   AGAIN       counter a, test b takes one from a, and then by the same rule goes c steps back
 *
 * A pass walks rows and columns. For more axes, and for rolls, the record of a LOAD, a STORE or a
 * COORDINATE goes on with bends, which bends.h describes. Its b then says which there are.
 */
#ifndef GVEC_PROGRAM_PROGRAM_H
#define GVEC_PROGRAM_PROGRAM_H

#ifndef __CUDACC_RTC__
#include "fault.h"
#include "geometry.h"
#include "reducers.h"
#endif

enum {
    GVEC_PASS_WORDS = 500,    /* a kernel's parameters hold 4 KiB */
    GVEC_OPERATOR_SLOTS = 64, /* values that a fold's operator can hold at once */
    GVEC_SLOT_ROW_BYTES = 16  /* per lane; a 32-bit value takes two rows and a 64-bit one four */
};

/* ---- Instructions ---- */

/* An operand is a source and an index: a word of the pass, or a slot's first row. */
typedef enum gvec_source {
    GVEC_FROM_PREVIOUS, /* for a, the last result; elsewhere, no operand or a plain number */
    GVEC_FROM_WORD,
    GVEC_FROM_NARROW_SLOT,
    GVEC_FROM_WIDE_SLOT
} gvec_source;

enum {
    GVEC_INDEX_BITS = 10,
    GVEC_INDEX_MASK = (1 << GVEC_INDEX_BITS) - 1
};

/* What is known of an access's columns. */
typedef enum gvec_layout {
    GVEC_LAYOUT_STRIDED,
    GVEC_LAYOUT_CONSTANT, /* stride 0 */
    GVEC_LAYOUT_PACKED,   /* stride 1 */
    GVEC_LAYOUT_ALIGNED   /* stride 1, and each quad aligned to its size, or to 16 bytes */
} gvec_layout;

enum {
    GVEC_HAS_TABLE = 2
};

typedef struct gvec_instruction {
    uint32_t opcode;
    uint32_t a;
    uint32_t b;
    uint32_t c;
    uint32_t target;
    uint32_t type; /* a gvec_storage, or a gvec_reduction */
    /* A gvec_layout for LOAD, STORE and COORDINATE. A GATHER is PACKED if the index alone counts
     * the elements from its address. Otherwise 1 says that REDUCE rounds its results to f32, or
     * that the value of a SELECT, SCATTER or YIELD has 64 bits, or that a FIND's slot may. A
     * SCATTER with a table adds GVEC_HAS_TABLE. */
    uint32_t layout;
} gvec_instruction;

GVEC_INLINE gvec_word gvec_encode_instruction(gvec_instruction in)
{
    return in.opcode | (gvec_word)in.a << 10 | (gvec_word)in.type << 22 |
           (gvec_word)in.layout << 26 | (gvec_word)in.b << 28 | (gvec_word)in.c << 40 |
           (gvec_word)in.target << 52;
}

GVEC_INLINE gvec_instruction gvec_decode_instruction(gvec_word word)
{
    const gvec_instruction in = {(uint32_t)word & 0x3ff,         (uint32_t)word >> 10 & 0xfff,
                                 (uint32_t)(word >> 28) & 0xfff, (uint32_t)(word >> 40) & 0xfff,
                                 (uint32_t)(word >> 52),         (uint32_t)word >> 22 & 15,
                                 (uint32_t)word >> 26 & 3};

    return in;
}

#ifndef __CUDACC_RTC__ /* not embedded */
/* As a LOAD's a or a STORE's target, this says that the next instruction does the same with the
 * following element in memory, and that the two are aligned as one. Interpreters ignore it. */
enum {
    GVEC_LEADS_PAIR = 1
};

GVEC_INLINE bool gvec_leads_pair(gvec_instruction in)
{
    return (in.opcode == GVEC_LOAD && in.a == GVEC_LEADS_PAIR) ||
           (in.opcode == GVEC_STORE && in.target == GVEC_LEADS_PAIR);
}
#endif

enum {
    GVEC_AT_ADDRESS,
    GVEC_AT_ROW_STRIDE,
    GVEC_AT_COLUMN_STRIDE,
    GVEC_AT_INDEX_STRIDE
};
enum {
    GVEC_AT_FIRST_INDEX = 1,
    GVEC_AT_COUNT = 1,
    GVEC_AT_LENGTH = 0,
    GVEC_AT_SITE = 1,
    GVEC_AT_LINE_STRIDE = 1,
    GVEC_AT_BLOCK_STRIDE = 2
};

enum {
    GVEC_AT_MAP_KEYS,
    GVEC_AT_MAP_REMOVED,
    GVEC_AT_MAP_INDEX,
    GVEC_AT_MAP_HEAD,
    GVEC_AT_MAP_TAIL,
    GVEC_MAP_KEY_WORDS
};

/* A run of instructions, with what a compiled kernel takes as constant. */
typedef struct gvec_code {
    uint32_t first;
    uint32_t count;
    uint32_t walk;
    uint32_t width_log2;
    bool flat;    /* one row */
    bool striped; /* a lane's columns are a grid's width apart, which suits unaligned memory */
    /* The piece has no blocks of its own. Each block of the piece before goes on to it, and sees
     * all that it has itself written. Both have one walk, along rows or columns, one width and one
     * number of steps, and a block holds whole lines. This one may have one element to a line. */
    bool follows;
} gvec_code;

GVEC_INLINE gvec_word gvec_encode_code(gvec_code code)
{
    return code.first | code.count << 10 | code.walk << 20 | code.width_log2 << 22 |
           (uint32_t)code.flat << 25 | (uint32_t)code.striped << 26 | (uint32_t)code.follows << 27;
}

GVEC_INLINE gvec_code gvec_decode_code(gvec_word word)
{
    const uint32_t bits = (uint32_t)word;
    const gvec_code code = {bits & 0x3ff,         bits >> 10 & 0x3ff,    bits >> 20 & 3,
                            bits >> 22 & 7,       (bits >> 25 & 1) != 0, (bits >> 26 & 1) != 0,
                            (bits >> 27 & 1) != 0};

    return code;
}

/* ---- Passes ---- */

/*
 * The gate stops loops with no word from the host. A pass's depth is the number of loops with a
 * while around it. A test that fails sets the gate to its loop's depth, and from then on passes of
 * that depth or more do nothing. A test that holds opens it again.
 */
enum {
    GVEC_GATE_OPEN = 255
};

/* In back-end memory, one for each context. Kernels leave the counts at 0. */
typedef struct gvec_control {
    gvec_fault_sink faults;
    uint32_t finished_blocks;
    uint32_t gate;
    /* For the barriers of a cooperative launch. Blocks watch the last, in another cache line. */
    uint32_t arrivals[2];
    uint32_t spacing[32];
    uint32_t release;
} gvec_control;

enum {
    GVEC_PASS_CONTROL,
    GVEC_PASS_WORKSPACE,
    GVEC_PASS_DEPTH,
    GVEC_PASS_HEADER_WORDS,

    /* A map pass runs its pieces side by side. The last block to finish runs the epilogue, which
     * works on scalars, and then stores a ticket other than 0 at the signal's address. Before that
     * it copies the gate to the host, if it has an address for it. There may be no piece. */
    GVEC_MAP_BLOCKS = GVEC_PASS_HEADER_WORDS,
    GVEC_MAP_EPILOGUE,
    GVEC_MAP_SIGNAL,
    GVEC_MAP_TICKET,
    GVEC_MAP_GATE_COPY,
    GVEC_MAP_PIECES
};

enum {
    GVEC_PIECE_CODE,
    GVEC_PIECE_END_BLOCK,
    GVEC_PIECE_ROWS,
    GVEC_PIECE_COLUMNS,
    GVEC_PIECE_STEPS,
    GVEC_PIECE_BLOCKS_ACROSS,
    GVEC_PIECE_WORDS
};

GVEC_INLINE gvec_code gvec_piece_code(const gvec_word *words, uint32_t piece)
{
    return gvec_decode_code(words[GVEC_MAP_PIECES + piece * GVEC_PIECE_WORDS + GVEC_PIECE_CODE]);
}

GVEC_INLINE gvec_geometry gvec_piece_geometry(const gvec_word *piece, gvec_code code)
{
    const gvec_geometry geometry = {code.flat ? 1 : (int64_t)piece[GVEC_PIECE_ROWS],
                                    (int64_t)piece[GVEC_PIECE_COLUMNS],
                                    code.walk == GVEC_WALK_MAP ? (int64_t)GVEC_STEPS_AT_ONCE
                                                               : (int64_t)piece[GVEC_PIECE_STEPS],
                                    (int64_t)piece[GVEC_PIECE_BLOCKS_ACROSS],
                                    code.width_log2,
                                    code.walk};

    return geometry;
}

/* A loop runs the passes that follow it. If it has a test, the pass before it and the last of
 * those both end by setting the gate. */
enum {
    GVEC_LOOP_ROUNDS = GVEC_PASS_HEADER_WORDS,
    GVEC_LOOP_PASSES,
    GVEC_LOOP_TESTS,
    GVEC_LOOP_WAY,
    GVEC_LOOP_LEAD, /* the rounds that the host may queue before it has seen their test */
    GVEC_LOOP_WORDS
};

/* When all the rounds of a loop run as one launch of compiled code. */
typedef enum gvec_loop_way {
    GVEC_WHOLE_NEVER,
    GVEC_WHOLE_IN_CAPTURE, /* where the host cannot watch its test */
    GVEC_WHOLE_ALWAYS
} gvec_loop_way;

/* What ends a segment of a fold. */
typedef enum gvec_segments {
    GVEC_SEGMENTS_ONE,
    GVEC_SEGMENTS_BY_KEY,
    GVEC_SEGMENTS_BY_OFFSET,
    GVEC_SEGMENTS_BY_PERIOD /* for a scan along rows */
} gvec_segments;

enum {
    GVEC_YIELD_VALUE,
    GVEC_YIELD_KEY
};

/*
 * A fold pass. An operator is scalar code: a and b are in slots 0 and 1, and no code gives a.
 *
 * A scan has the same header, and writes a value for each item. So does a select, whose keys say
 * which values to keep.
 */
enum {
    GVEC_FOLD_INPUT = GVEC_PASS_HEADER_WORDS, /* code that yields the values and keys */
    GVEC_FOLD_COMBINE,
    GVEC_FOLD_EQUAL,
    GVEC_FOLD_CONVERT_VALUE,
    GVEC_FOLD_CONVERT_KEY,
    GVEC_FOLD_FORM,
    GVEC_FOLD_ITEMS,
    GVEC_FOLD_CAPACITY, /* of the outputs; by offset, the number of segments */
    GVEC_FOLD_COUNT,    /* where the number of segments goes, or 0 */
    GVEC_FOLD_SITE,     /* of a bad offset */
    /* By offset, the input has a row for each line, and each line is folded by itself. */
    GVEC_FOLD_LINES,
    GVEC_FOLD_LINE_STRIDE, /* of the values that it writes */
    GVEC_FOLD_NEUTRAL,     /* by offset, what combines with any value to give that value */
    GVEC_FOLD_PERIOD,      /* of a scan along rows */
    GVEC_FOLD_SPAN = GVEC_FOLD_PERIOD, /* by offset, the items and offsets that a warp takes */
    GVEC_FOLD_EMPTY,                   /* the fold of no items */
    GVEC_FOLD_VALUES, /* these two are an address and a stride; offsets are packed */
    GVEC_FOLD_KEYS = GVEC_FOLD_VALUES + 2,
    GVEC_FOLD_OFFSETS = GVEC_FOLD_KEYS + 2,
    GVEC_FOLD_SPANS,
    GVEC_FOLD_WORDS
};

/* How the lines of a fold by offset lie among a warp's lanes. */
typedef enum gvec_lines {
    GVEC_LINES_ONE,
    GVEC_LINES_APART, /* a warp has one of them */
    GVEC_LINES_ACROSS /* each lane has its own */
} gvec_lines;

/* Sizes are in bytes, and 0 for an output that is discarded. Offsets are signed. */
typedef struct gvec_fold_form {
    uint32_t segments;
    uint32_t value_size;
    uint32_t key_size;
    uint32_t offset_size;
    uint32_t lines;
    bool exclusive; /* a scan leaves each item out of its own result */
    bool counted;   /* a select's count is there already, and if that is too many it stores none */
} gvec_fold_form;

GVEC_INLINE gvec_word gvec_encode_fold_form(gvec_fold_form form)
{
    return form.segments | form.lines << 4 | (uint32_t)form.exclusive << 6 |
           (uint32_t)form.counted << 7 | form.value_size << 8 | form.key_size << 16 |
           form.offset_size << 24;
}

GVEC_INLINE gvec_fold_form gvec_decode_fold_form(gvec_word word)
{
    const uint32_t bits = (uint32_t)word;
    const gvec_fold_form form = {bits & 15,           bits >> 8 & 255, bits >> 16 & 255,
                                 bits >> 24,          bits >> 4 & 3,   (bits >> 6 & 1) != 0,
                                 (bits >> 7 & 1) != 0};

    return form;
}

#endif
