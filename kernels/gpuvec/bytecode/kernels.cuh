// SPDX-License-Identifier: MIT
// The bytecode kernels, which are compiled apart because each is large.
#pragma once

#include "gpuvec/program/element.h"

namespace gvec
{

// The largest pass. Every launch of a bytecode kernel copies this much.
struct pass_words {
    gvec_word words[GVEC_PASS_WORDS];
};

// Where the slots are, or 0 for shared memory.
struct spilled_slots {
    gvec_word address;
    uint32_t block_bytes;
};

// Takes pass_words, and 64 bits that say of which pieces every step runs inline. It runs no
// epilogue, loop or table, and its slots are in shared memory.
const void *bytecode_flat_kernel(bool has_inline_piece);
bool runs_inline(gvec_instruction in);
// Takes pass_words, spilled_slots and in 32 bits the number of pieces and the bytes of tables.
const void *bytecode_map_kernel();
// These take pass_words, their own layout, fold_phase and spilled_slots.
const void *bytecode_fold_kernel();
const void *bytecode_segments_kernel();
const void *bytecode_float_sums_kernel(); // of segments, in one line
const void *bytecode_scan_kernel();
const void *bytecode_select_kernel();
// Takes pass_words and tile_layout, and needs no slots. Null unless that scan is a plain sum.
const void *running_sum_kernel(const gvec_word *words);

} // namespace gvec
