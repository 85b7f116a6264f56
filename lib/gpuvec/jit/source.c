/* SPDX-License-Identifier: MIT */
/* Writes a pass out as CUDA source: a type that holds its code, and a kernel that puts that type
 * into one of the frames in kernels/gpuvec/compiled/. */
#include "source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "body.h"
#include "loop-source.h"
#include "prelude.h"
#include "row-body.h"
#include "tile-code.h"
#include "tuning.h"

/* The kernel's parameters are left open. */
static void write_kernel_head(FILE *out, const gvec_pass *pass, const char *threads)
{
    fprintf(out,
            "extern \"C\" __global__ void __launch_bounds__(%s, %" PRIu32 ")\n"
            "gvec_compiled(const __grid_constant__ pass_data<%" PRIu32 "> data",
            threads, gvec_least_blocks(pass), pass->data_words);
}

static void open_kernel_body(FILE *out, const gvec_pass *pass)
{
    fputs(") {\nconst gvec_word *words = data.words;\n", out);
    if (pass->words[GVEC_PASS_DEPTH])
        fputs("if (gvec_pass_is_held(words)) return;\n", out);
}

/* ---- Maps ---- */

static void write_tiles(FILE *out, const gvec_pass *pass)
{
    gvec_write_prelude(out, pass, (const char *const[]){"compiled/map-kernel.cuh", NULL});
    (pass->table_bytes ? gvec_write_map_code : gvec_write_pieces)(out, pass);
    write_kernel_head(out, pass, "GVEC_LANES");
    open_kernel_body(out, pass);
    gvec_write_map_body(out, pass);
    fputs("}\n", out);
}

/* leader is the piece whose blocks it runs in. */
static void write_box(FILE *out, const gvec_pass *pass, uint32_t piece, gvec_box_piece leader)
{
    const gvec_box_piece box = gvec_piece_note(pass, piece)->box;

    fprintf(out,
            "{\nusing Cursor = box_cursor<%d, %d, %d, %d, %d, %d%s>;\n"
            "const Cursor at(frame.numbers, %" PRIu32 ", %" PRIu32 ", block);\n%s{\n",
            box.axes, box.march, box.side, box.across_log2, box.side_log2, box.items,
            box.marches_first ? ", true" : "", box.numbers, leader.numbers + leader.axes + 1,
            box.transposes ? "" : "if (at.inside) ");
    gvec_write_item_body(out, pass, gvec_piece_code(pass->words, piece));
    fputs("}\n}\n", out);
}

static void write_boxes(FILE *out, const gvec_pass *pass)
{
    gvec_write_prelude(out, pass, (const char *const[]){"compiled/box-transpose.cuh", NULL});
    write_kernel_head(out, pass, "box_threads");
    fprintf(out, ", const __grid_constant__ frame_data<%" PRIu32 "> frame",
            2 * pass->frame.number_words);
    open_kernel_body(out, pass);
    fputs("uint32_t block = blockIdx.x;\n", out);
    for (uint32_t piece = 0; piece < pass->piece_count;) {
        const gvec_box_piece leader = gvec_piece_note(pass, piece)->box;
        const uint32_t end_block = leader.numbers + leader.axes;

        fprintf(out, "if (blockIdx.x < frame.numbers[%" PRIu32 "]) {\n", end_block);
        do
            write_box(out, pass, piece++, leader);
        while (piece < pass->piece_count && gvec_piece_note(pass, piece)->box.shares_blocks);
        fprintf(out, "return;\n}\nblock = blockIdx.x - frame.numbers[%" PRIu32 "];\n", end_block);
    }
    fputs("}\n", out);
}

static void write_rows(FILE *out, const gvec_pass *pass)
{
    gvec_write_prelude(out, pass, (const char *const[]){"compiled/row-memory.cuh", NULL});
    write_kernel_head(out, pass, "GVEC_LANES");
    open_kernel_body(out, pass);
    gvec_write_row_body(out, pass);
    fputs("}\n", out);
}

static void write_map(FILE *out, const gvec_pass *pass)
{
    static void (*const writers[GVEC_FRAME_KINDS])(FILE *, const gvec_pass *) = {
        [GVEC_FRAME_TILES] = write_tiles,
        [GVEC_FRAME_BOXES] = write_boxes,
        [GVEC_FRAME_ROWS] = write_rows,
        [GVEC_FRAME_ITEMS] = write_tiles};

    writers[pass->frame.kind](out, pass);
}

/* ---- Folds ---- */

/* header has the function, which takes the fold and then the kernel's further parameters. */
static void write_fold_kernel(FILE *out, const gvec_pass *pass, const char *header,
                              const char *function, const char *layout)
{
    gvec_write_prelude(out, pass, (const char *const[]){"compiled/fold-kernel.cuh", header, NULL});
    gvec_write_fold_code(out, pass);
    write_kernel_head(out, pass, "fold_threads");
    fprintf(out, ", const %s layout, const fold_phase phase", layout);
    open_kernel_body(out, pass);
    fprintf(out, "%s(compiled_fold<fold_code>{{words}}, layout, phase);\n}\n", function);
}

static void write_fold(FILE *out, const gvec_pass *pass)
{
    if (gvec_decode_fold_form(pass->words[GVEC_FOLD_FORM]).segments == GVEC_SEGMENTS_BY_KEY)
        write_fold_kernel(out, pass, "device/fold-keys.cuh", "run_fold<keyed_tiles>",
                          "fold_layout");
    else
        write_fold_kernel(out, pass, "device/fold-join.cuh", "run_fold<plain_tiles>",
                          "fold_layout");
}

static void write_segments(FILE *out, const gvec_pass *pass)
{
    write_fold_kernel(out, pass, "device/segments.cuh", "run_segments", "span_layout");
}

static void write_scan(FILE *out, const gvec_pass *pass)
{
    write_fold_kernel(out, pass, "device/scan.cuh", "run_scan", "tile_layout");
}

static void write_select(FILE *out, const gvec_pass *pass)
{
    write_fold_kernel(out, pass, "device/select.cuh", "run_select", "tile_layout");
}

char *gvec_kernel_source(const gvec_pass *pass)
{
    static void (*const writers[GVEC_PASS_KINDS])(FILE *, const gvec_pass *) = {
        [GVEC_PASS_MAP] = write_map,           [GVEC_PASS_FOLD] = write_fold,
        [GVEC_PASS_SEGMENTS] = write_segments, [GVEC_PASS_SCAN] = write_scan,
        [GVEC_PASS_SELECT] = write_select,     [GVEC_PASS_LOOP] = gvec_write_loop};
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    writers[pass->kind](out, pass);
    fputs("} // namespace gvec\n", out);

    const bool failed = ferror(out) != 0;

    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
