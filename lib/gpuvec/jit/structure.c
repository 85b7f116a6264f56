/* SPDX-License-Identifier: MIT */
/* A pass's structure: its instructions, its frame's notes, and a few words of its header. */
#include "structure.h"

/* The first word of the structure after that one. */
static uint32_t next_word(const gvec_pass *pass, uint32_t at)
{
    const uint32_t pieces_end = GVEC_MAP_PIECES + pass->piece_count * GVEC_PIECE_WORDS;

    if (at >= pass->data_words)
        return at + 1;
    if (pass->kind == GVEC_PASS_LOOP)
        return at == GVEC_PASS_DEPTH    ? GVEC_LOOP_PASSES
               : at == GVEC_LOOP_PASSES ? GVEC_LOOP_TESTS
                                        : pass->data_words;
    if (gvec_pass_folds(pass))
        return at < GVEC_FOLD_FORM ? at + 1 : pass->data_words;
    if (at == GVEC_PASS_DEPTH)
        return GVEC_MAP_EPILOGUE;
    at = at == GVEC_MAP_EPILOGUE ? GVEC_MAP_PIECES + GVEC_PIECE_CODE : at + GVEC_PIECE_WORDS;
    return at < pieces_end ? at : pass->data_words;
}

static uint32_t end_word(const gvec_pass *pass)
{
    return pass->word_count + pass->frame.note_words;
}

#define EACH_WORD(at, pass)                                                                        \
    for (uint32_t at = GVEC_PASS_DEPTH; (at) < end_word(pass); (at) = next_word(pass, at))

uint64_t gvec_hash_structure(const gvec_pass *pass)
{
    uint64_t hash = pass->data_words;

    for (size_t i = 0; i < gvec_pass_span(pass); i++) {
        EACH_WORD (at, &pass[i])
            hash = (hash ^ hash >> 31 ^ pass[i].words[at]) * 0x9e3779b97f4a7c15U;
    }
    return hash >> 32;
}

static bool same_pass(const gvec_pass *a, const gvec_pass *b)
{
    if (a->kind != b->kind || a->piece_count != b->piece_count || a->data_words != b->data_words ||
        a->word_count != b->word_count || a->frame.kind != b->frame.kind ||
        a->frame.note_words != b->frame.note_words)
        return false;
    EACH_WORD (at, a)
        if (a->words[at] != b->words[at])
            return false;
    return true;
}

bool gvec_same_structure(const gvec_pass *a, const gvec_pass *b)
{
    for (size_t i = 0; i < gvec_pass_span(a); i++)
        if (!same_pass(&a[i], &b[i]))
            return false;
    return true;
}

size_t gvec_structure_bytes(const gvec_pass *pass)
{
    size_t bytes = 0;

    for (size_t i = 0; i < gvec_pass_span(pass); i++)
        bytes += sizeof *pass + end_word(&pass[i]) * sizeof(gvec_word);
    return bytes;
}

void gvec_copy_structure(gvec_pass *copy, const gvec_pass *pass)
{
    gvec_word *words = (gvec_word *)(copy + gvec_pass_span(pass));

    for (size_t i = 0; i < gvec_pass_span(pass); words += end_word(&pass[i++])) {
        copy[i] = pass[i];
        copy[i].words = words;
        copy[i].kernel = NULL;
        EACH_WORD (at, &pass[i])
            words[at] = pass[i].words[at];
    }
}
