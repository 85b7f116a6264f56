/* SPDX-License-Identifier: MIT */
/*
 * Frames: how the compiled code of a map pass shares its elements among threads.
 *
 * The interpreters always walk the tiles of geometry.h. Compiled code may walk otherwise, if that
 * gives the same bits. Such a pass has further words after its instructions: a note for each piece,
 * a note for each instruction, and last 32-bit numbers. The kernel's source depends on the notes,
 * and the numbers are its second parameter.
 */
#ifndef GVEC_PROGRAM_FRAMES_H
#define GVEC_PROGRAM_FRAMES_H

#ifndef __CUDACC_RTC__
#include "scalar.h"
#endif

typedef enum gvec_frame_kind {
    GVEC_FRAME_TILES,
    GVEC_FRAME_BOXES, /* kernels/gpuvec/compiled/box-kernel.cuh */
    GVEC_FRAME_ROWS,  /* kernels/gpuvec/compiled/row-kernel.cuh */
    GVEC_FRAME_ITEMS, /* tiles, with a thread for each item, which suits loops */
    GVEC_FRAME_KINDS
} gvec_frame_kind;

typedef struct gvec_frame {
    gvec_frame_kind kind;
    uint32_t note_words;
    uint32_t number_words;
    uint32_t threads;
    uint32_t blocks;
} gvec_frame;

/* ---- Boxes ---- */

enum {
    GVEC_BOX_THREADS_LOG2 = 8,
    GVEC_BOX_TILE_BYTES = 16384 /* that a block can transpose at once */
};

/* Cells are numbered along one axis fastest, and then along the others from the last. */
GVEC_INLINE int32_t gvec_axis_in_turn(int32_t axes, int32_t fastest, int32_t turn)
{
    return turn == 0 ? fastest : axes - turn - (axes - turn <= fastest);
}

/*
 * A piece's numbers are its extents. Unless it shares the blocks of the piece before, there follow
 * its last block plus one, and for each axis in turn but the slowest the number of cells along it,
 * their reciprocal and its shift.
 */
typedef struct gvec_box_piece {
    uint32_t axes : 3;
    uint32_t march : 3;         /* the axis along which a thread's items lie */
    uint32_t side : 3;          /* the other axis that a cell's lanes spread along */
    uint32_t across_log2 : 4;   /* a cell's lanes along the last axis */
    uint32_t side_log2 : 4;     /* and along that other one */
    uint32_t items : 12;        /* of a thread */
    uint32_t marches_first : 1; /* that axis is the fastest, and not the last one */
    uint32_t transposes : 1;    /* some access does */
    uint32_t shares_blocks : 1;
    uint32_t numbers;
} gvec_box_piece;

/*
 * Its numbers are a stride for each axis, how many items ahead it fetches if it does, and a
 * coordinate and a jump for each bend.
 */
typedef struct gvec_box_access {
    uint16_t strides;
    uint16_t bends;
    uint8_t bent_axes;  /* a bit for each */
    bool marches;       /* its stride along that axis is not 0 */
    bool transposes;    /* it goes through shared memory, with lanes along that axis */
    bool fetches_ahead; /* it brings the elements of a later block into the second cache */
} gvec_box_access;

/* ---- Rows ---- */

/* The first piece's note holds it for all. */
typedef struct gvec_row_shape {
    uint8_t lanes_log2;  /* that share a row */
    uint8_t groups_log2; /* the lanes of geometry.h that each one stands for */
    uint8_t per_line;    /* a lane's items in one row */
    uint8_t lines;       /* rows that a lane has items in */
    bool whole_quads;    /* the width is a multiple of four */
} gvec_row_shape;

/* What becomes of an instruction. The last four are the ways for an access to reach its items. */
typedef enum gvec_row_role {
    GVEC_ROW_DROPPED, /* an earlier one has its value, or no later pass reads what it stores */
    GVEC_ROW_BY_LINE, /* once for each row */
    GVEC_ROW_BY_ITEM, /* and if it is an access, all rows share it, or it is a coordinate */
    GVEC_ROW_SINGLY,
    GVEC_ROW_IN_QUADS,
    GVEC_ROW_STAGED /* through shared memory, so that a warp moves neighbours together */
} gvec_row_role;

typedef struct gvec_row_step {
    uint16_t operands[3]; /* each the word that holds a number or an instruction, or 0 */
    uint8_t role;
    bool keeps_result; /* of a REDUCE: a later pass reads it */
} gvec_row_step;

/* Notes are compared as words, so they start as zeros, and are copied only if they have no padding.
 */
typedef union gvec_note {
    gvec_word word;
    gvec_box_piece box;
    gvec_box_access box_access;
    gvec_row_shape row_shape;
    gvec_row_step row_step;
} gvec_note;

#endif
