/* SPDX-License-Identifier: MIT */
/* Gives an encoded map pass one of the frames of program/frames.h, where one suits it. */
#include "frame.h"

static bool needs_tiles(const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const uint32_t opcode = gvec_decode_instruction(pass->words[at]).opcode;

        if (opcode == GVEC_GATHER || opcode == GVEC_SCATTER || opcode == GVEC_BOUND ||
            opcode == GVEC_FINISH || opcode == GVEC_SEARCH || opcode == GVEC_FIND)
            return true;
    }
    return pass->words[GVEC_MAP_EPILOGUE] != 0;
}

static bool has_rows(const gvec_pass *pass)
{
    for (uint32_t piece = 0; piece < pass->piece_count; piece++)
        if (!gvec_piece_code(pass->words, piece).flat)
            return true;
    return false;
}

static bool has_loop(const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++)
        if (gvec_decode_instruction(pass->words[at]).opcode == GVEC_LOOP)
            return true;
    return false;
}

/* A loop keeps its thread for long, so that one with eight items would leave a GPU half empty. */
static void frame_as_items(gvec_pass *pass)
{
    const gvec_word blocks = pass->words[GVEC_MAP_BLOCKS];

    for (uint32_t piece = 0; piece < pass->piece_count; piece++)
        if (gvec_piece_code(pass->words, piece).walk != GVEC_WALK_MAP)
            return;
    if (blocks && !pass->table_bytes && blocks <= INT32_MAX / GVEC_ITEMS)
        pass->frame = (gvec_frame){.kind = GVEC_FRAME_ITEMS,
                                   .threads = GVEC_LANES,
                                   .blocks = (uint32_t)blocks * GVEC_ITEMS};
}

static void append_frame(const gvec_framer *out, gvec_pass *pass)
{
    const gvec_word *encoded = pass->words;

    pass->frame = out->frame;
    pass->words = GVEC_NEW(out->arena, gvec_word, gvec_pass_length(pass));
    memcpy(pass->words, encoded, pass->word_count * sizeof *encoded);
    memcpy(pass->words + pass->word_count, out->notes, out->frame.note_words * sizeof *out->notes);
    if (out->number_count)
        memcpy(gvec_frame_numbers(pass), out->numbers, out->number_count * sizeof *out->numbers);
}

void gvec_choose_frame(gvec_scheduler *scheduler, gvec_launch *launch, const gvec_actions *actions)
{
    gvec_pass *pass = &launch->pass;
    gvec_framer out = {.arena = scheduler->arena, .launch = launch, .actions = actions};

    if (has_loop(pass)) {
        frame_as_items(pass);
        return;
    }
    if (!has_rows(pass) || needs_tiles(pass))
        return;
    out.frame.note_words = pass->piece_count + pass->word_count - pass->data_words;
    out.notes = GVEC_NEW(out.arena, gvec_note, out.frame.note_words);
    if (!(launch->pieces->walk == GVEC_WALK_ROWS ? gvec_frame_as_rows(&out)
                                                 : gvec_frame_as_boxes(&out)))
        return;
    out.frame.number_words = (uint32_t)(out.number_count + 1) / 2;
    if (pass->data_words + out.frame.number_words <= GVEC_PASS_WORDS)
        append_frame(&out, pass);
}
