/* SPDX-License-Identifier: MIT */
/*
 * A scatter's table: cells near one worker, a thread block or a CPU thread, that gather its updates
 * before they reach the target. A key is an element's place in the target's region.
 *
 * A short target has a cell for each element, or several, so that lanes seldom meet. A long one has
 * tags that say which elements the cells stand for.
 */
#ifndef GVEC_PROGRAM_TABLE_H
#define GVEC_PROGRAM_TABLE_H

#include "element.h"

enum {
    GVEC_AT_TABLE_BASE = GVEC_AT_INDEX_STRIDE + 1, /* the region's address */
    GVEC_AT_TABLE_SHAPE,
    GVEC_AT_TABLE_NEUTRAL, /* what a cell holds before any update */
    GVEC_TABLE_WORDS = 3
};

#define GVEC_NO_KEY 0xffffffffU

typedef struct gvec_table {
    uint32_t offset; /* in bytes, among the pass's tables */
    uint32_t cells;
    uint32_t copies_log2;
    bool tagged;
} gvec_table;

GVEC_INLINE gvec_word gvec_encode_table(gvec_table table)
{
    return table.offset | (gvec_word)table.cells << 32 | (gvec_word)table.copies_log2 << 56 |
           (gvec_word)table.tagged << 63;
}

GVEC_INLINE gvec_table gvec_decode_table(gvec_word word)
{
    const gvec_table table = {(uint32_t)word, (uint32_t)(word >> 32) & 0xffffff,
                              (uint32_t)(word >> 56) & 15, word >> 63 != 0};

    return table;
}

GVEC_INLINE bool gvec_has_table(gvec_instruction in)
{
    return in.opcode == GVEC_SCATTER && (in.layout & GVEC_HAS_TABLE) != 0;
}

GVEC_ELEMENT_INLINE uint32_t gvec_key_at(const gvec_word *record, uint32_t size, gvec_word address)
{
    return (uint32_t)((address - (record[GVEC_AT_TABLE_BASE] & ~(gvec_word)(size - 1))) >>
                      gvec_top_bit(size));
}

GVEC_ELEMENT_INLINE gvec_word gvec_address_of_key(const gvec_word *record, uint32_t size,
                                                  uint32_t key)
{
    return (record[GVEC_AT_TABLE_BASE] & ~(gvec_word)(size - 1)) + (gvec_word)key * size;
}

#endif
