/* SPDX-License-Identifier: MIT */
/* The types and functions that hold a pass's code, for the frames that walk tiles. */
#include "tile-code.h"

#include <inttypes.h>

#include "body.h"
#include "gpuvec/program/origin.h"
#include "gpuvec/program/table.h"
#include "prelude.h"
#include "tuning.h"

static void write_unrolling(FILE *out, const gvec_pass *pass, gvec_code code)
{
    static const char *const names[] = {[GVEC_UNROLL_NONE] = "none",
                                        [GVEC_UNROLL_WHOLE_TILES] = "whole_tiles",
                                        [GVEC_UNROLL_ALL_TILES] = "all_tiles"};

    fprintf(out, "static constexpr unrolling unrolled = GVEC_UP_TO(unrolling::%s);\n",
            names[gvec_unrolling_of(pass, code)]);
}

/* ---- Maps ---- */

/* Calls a macro of compiled/reductions.cuh for each instruction with that opcode. */
static void write_each_reduction(FILE *out, const gvec_pass *pass, gvec_code code, uint32_t opcode,
                                 const char *macro)
{
    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        if (in.opcode == opcode)
            fprintf(out, "%s(%" PRIu32 ", %s, %#" PRIx64 "ULL);\n", macro, at,
                    gvec_reducer_type_name(in.type), pass->words[at]);
    }
}

/* The only piece of a pass with tables, if it maps a vector in unrolled code. */
static bool is_lone(const gvec_pass *pass, uint32_t word, gvec_code code)
{
    return pass->table_bytes && pass->piece_count == 1 && word != GVEC_MAP_EPILOGUE && code.flat &&
           code.walk == GVEC_WALK_MAP && code.width_log2 == GVEC_LANES_LOG2 &&
           gvec_unrolling_of(pass, code) == GVEC_UNROLL_ALL_TILES;
}

static void write_piece(FILE *out, const gvec_pass *pass, uint32_t word)
{
    const gvec_code code = gvec_decode_code(pass->words[word]);

    fprintf(out,
            "struct piece%" PRIu32 " {\nstatic constexpr uint32_t code = %#" PRIx64
            ", walk = %" PRIu32 ", width_log2 = %" PRIu32
            ", flat = %d, strides = %d, is_lone = %d;\nstatic constexpr int32_t tiles_at_once = "
            "%" PRIu32 ";\n",
            word, pass->words[word], code.walk, code.width_log2, code.flat, pass->table_bytes != 0,
            is_lone(pass, word, code), gvec_tiles_at_once(pass, code));
    write_unrolling(out, pass, code);
    write_each_reduction(out, pass, code, GVEC_REDUCE, "GVEC_ACCUMULATOR");
    write_each_reduction(out, pass, code, GVEC_FINISH, "GVEC_FINISHED");
    fputs("GVEC_STEP void begin(const gvec_word *words) {\n", out);
    write_each_reduction(out, pass, code, GVEC_FINISH,
                         gvec_finishes_are_called(pass, code) ? "GVEC_FINISH_BY_CALL"
                                                              : "GVEC_FINISH_INLINE");
    fputs("}\ntemplate <class Cursor>\n"
          "GVEC_STEP void run(const gvec_word *words, const Cursor &at) {\n",
          out);
    gvec_write_item_body(out, pass, code);
    fputs("}\nGVEC_STEP void end(const gvec_word *words, const block_place &block) {\n", out);
    if (code.walk == GVEC_WALK_WHOLE) {
        write_each_reduction(out, pass, code, GVEC_REDUCE, "GVEC_FOLD_WARPS");
        fputs("__syncthreads();\n", out);
        write_each_reduction(out, pass, code, GVEC_REDUCE, "GVEC_JOIN_WARPS");
    } else {
        write_each_reduction(out, pass, code, GVEC_REDUCE,
                             code.walk == GVEC_WALK_ROWS ? "GVEC_WRITE_ROWS"
                                                         : "GVEC_WRITE_COLUMNS");
    }
    fputs("}\n};\n", out);
}

/* Runs a piece and those that follow it, in their blocks. Gives the first word after them. */
static uint32_t write_chain(FILE *out, const gvec_pass *pass, uint32_t leader, uint32_t pieces_end)
{
    uint32_t end = leader + GVEC_PIECE_WORDS;

    while (end < pieces_end && gvec_decode_code(pass->words[end + GVEC_PIECE_CODE]).follows)
        end += GVEC_PIECE_WORDS;
    if (end < pieces_end)
        fprintf(out, "if (block < words[%" PRIu32 "]) ", leader + GVEC_PIECE_END_BLOCK);
    fputs("{\n", out);
    for (uint32_t word = leader; word < end; word += GVEC_PIECE_WORDS)
        fprintf(out,
                "run_piece<piece%" PRIu32 ", %" PRIu32 ", %" PRIu32
                ", by_item>(words, block, item);\n",
                word + GVEC_PIECE_CODE, word, leader);
    fputs(end < pieces_end ? "} else " : "}\n", out);
    return end;
}

/* Whether its threads trade values through shared memory. */
static bool reduces(const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const uint32_t opcode = gvec_decode_instruction(pass->words[at]).opcode;

        if (opcode == GVEC_REDUCE || opcode == GVEC_FINISH)
            return true;
    }
    return false;
}

static void write_each_table(FILE *out, const gvec_pass *pass, const char *verb)
{
    fprintf(out, "static GVEC_STEP void %s_tables(const gvec_word *words) {\n", verb);
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        if (gvec_has_table(in))
            fprintf(out, "table_of(update%" PRIu32 "(), words + %" PRIu32 ").%s();\n", at, in.c,
                    verb);
    }
    fputs("}\n", out);
}

static void write_tables(FILE *out, const gvec_pass *pass)
{
    write_each_table(out, pass, "clear");
    write_each_table(out, pass, "flush");
    fprintf(out, "using first_piece = piece%d;\n", GVEC_MAP_PIECES + GVEC_PIECE_CODE);
    fputs("static GVEC_STEP bool has_only_bins(const gvec_word *words) {\nreturn true", out);
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        if (gvec_has_table(in))
            fprintf(out, " && has_bins(words + %" PRIu32 ")", in.c);
    }
    fputs(";\n}\n", out);
}

static uint32_t end_of_pieces(const gvec_pass *pass)
{
    return GVEC_MAP_PIECES + pass->piece_count * GVEC_PIECE_WORDS;
}

static void write_block(FILE *out, const gvec_pass *pass, const char *number)
{
    const int32_t items = pass->frame.kind == GVEC_FRAME_ITEMS ? GVEC_ITEMS : 1;

    fprintf(out,
            "constexpr bool by_item = %d;\nconst uint32_t block = %s / %" PRId32
            ", item = %s %% %" PRId32 ";\n",
            items > 1, number, items, number, items);
    for (uint32_t leader = GVEC_MAP_PIECES; leader < end_of_pieces(pass);)
        leader = write_chain(out, pass, leader, end_of_pieces(pass));
}

void gvec_write_pieces(FILE *out, const gvec_pass *given)
{
    gvec_pass pass = *given;

    pass.frame = (gvec_frame){0};
    gvec_write_updates(out, &pass);
    for (uint32_t word = GVEC_MAP_PIECES; word < end_of_pieces(&pass); word += GVEC_PIECE_WORDS)
        write_piece(out, &pass, word + GVEC_PIECE_CODE);
    if (pass.words[GVEC_MAP_EPILOGUE])
        write_piece(out, &pass, GVEC_MAP_EPILOGUE);
}

void gvec_write_map_code(FILE *out, const gvec_pass *pass)
{
    const bool has_epilogue = pass->words[GVEC_MAP_EPILOGUE] != 0;

    gvec_write_pieces(out, pass);
    fprintf(out,
            "struct map_code {\nstatic constexpr bool by_item = %d, has_epilogue = %d, has_tables "
            "= %d;\n",
            pass->frame.kind == GVEC_FRAME_ITEMS, has_epilogue, pass->table_bytes != 0);
    fprintf(out, "static constexpr bool shares_memory = %d;\n", reduces(pass));
    if (pass->table_bytes)
        write_tables(out, pass);
    if (has_epilogue)
        fprintf(out, "using epilogue = piece%d;\n", GVEC_MAP_EPILOGUE);
    fputs("static GVEC_STEP void run(const gvec_word *words, uint32_t number) {\n", out);
    write_block(out, pass, "number");
    fputs("}\n};\n", out);
}

void gvec_write_map_body(FILE *out, const gvec_pass *pass)
{
    if (pass->table_bytes)
        fputs("stride_over_blocks<map_code>(words);\n", out);
    else
        write_block(out, pass, "blockIdx.x");
    if (pass->words[GVEC_MAP_EPILOGUE])
        fprintf(out,
                "if (!runs_epilogue(words)) "
                "return;\nrun_epilogue<piece%d>(words);\nend_epilogue(words);\n",
                GVEC_MAP_EPILOGUE);
}

/* ---- Folds ---- */

static void write_operator(FILE *out, const gvec_pass *pass, uint32_t word, const char *name)
{
    const gvec_code code = gvec_decode_code(pass->words[word]);

    fprintf(out, "%s gvec_word %s(gvec_word v0, gvec_word v1) const {\n",
            gvec_operator_is_called(pass, code) ? "GVEC_CALLED" : "GVEC_STEP", name);
    gvec_write_operator_body(out, pass->words, code);
    fputs("}\n", out);
}

void gvec_write_fold_code(FILE *out, const gvec_pass *pass)
{
    const gvec_code input = gvec_decode_code(pass->words[GVEC_FOLD_INPUT]);

    fprintf(out,
            "struct fold_code {\nconst gvec_word *words;\n"
            "static constexpr gvec_word form_bits = %#" PRIx64 ", origin = %d;\n",
            pass->words[GVEC_FOLD_FORM],
            pass->kind == GVEC_PASS_SCAN ? (int)gvec_origin_of_values(pass->words) : 0);
    fprintf(out, "static constexpr bool streams = %d;\n",
            pass->kind == GVEC_PASS_SEGMENTS &&
                gvec_decode_fold_form(pass->words[GVEC_FOLD_FORM]).lines == GVEC_LINES_ONE);
    write_unrolling(out, pass, input);
    fputs("template <class Cursor>\n"
          "GVEC_STEP void input(const Cursor &at, gvec_word *values, gvec_word *keys) const {\n",
          out);
    gvec_write_item_body(out, pass, input);
    fputs("}\n", out);
    write_operator(out, pass, GVEC_FOLD_COMBINE, "combine");
    write_operator(out, pass, GVEC_FOLD_EQUAL, "equal");
    write_operator(out, pass, GVEC_FOLD_CONVERT_VALUE, "convert_value");
    write_operator(out, pass, GVEC_FOLD_CONVERT_KEY, "convert_key");
    fputs("};\n", out);
}
