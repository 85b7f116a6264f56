/* SPDX-License-Identifier: MIT */
/* Writes a loop in the frame of kernels/gpuvec/compiled/loop-kernel.cuh. */
#include "loop-source.h"

#include <inttypes.h>

#include "prelude.h"
#include "tile-code.h"

static bool has_test(const gvec_pass *pass)
{
    return pass->kind == GVEC_PASS_LOOP && pass->words[GVEC_LOOP_TESTS];
}

static uint32_t first_word_of(const gvec_pass *passes, size_t number)
{
    uint32_t first = 0;

    for (size_t i = 0; i < number; i++)
        first += passes[i].data_words;
    return first;
}

static void write_rounds(FILE *out, const gvec_pass *passes, size_t head)
{
    const gvec_pass *loop = &passes[head];
    const size_t end = head + gvec_pass_span(loop);

    fprintf(out,
            "#pragma unroll 1\nfor (gvec_word left = data.words[%" PRIu32
            "]; left && grid.is_open_at(%" PRIu64 "); left--) {\n",
            first_word_of(passes, head) + GVEC_LOOP_ROUNDS,
            loop->words[GVEC_PASS_DEPTH] + loop->words[GVEC_LOOP_TESTS]);
    for (size_t i = head + 1; i < end; i += gvec_pass_span(&passes[i])) {
        const bool sets_gate = has_test(i + 1 < end ? &passes[i + 1] : loop);

        if (passes[i].kind == GVEC_PASS_LOOP)
            write_rounds(out, passes, i);
        else if (passes[i].kind == GVEC_PASS_MAP)
            fprintf(out, "map_in_loop<pass%zu::map_code, %s>(grid, data.words + %" PRIu32 ");\n", i,
                    sets_gate ? "true" : "false", first_word_of(passes, i));
        else
            fprintf(out,
                    "segments_in_loop(grid, compiled_fold<pass%zu::fold_code>{{data.words + "
                    "%" PRIu32 "}}, found%zu);\n",
                    i, first_word_of(passes, i), i);
    }
    fputs("}\n", out);
}

void gvec_write_loop(FILE *out, const gvec_pass *loop)
{
    const size_t span = gvec_pass_span(loop);
    const char *frames[] = {"compiled/loop-kernel.cuh", NULL, NULL};

    for (size_t i = 1; i < span; i++)
        if (loop[i].kind == GVEC_PASS_SEGMENTS)
            frames[1] = "compiled/loop-segments.cuh";
    gvec_write_prelude(out, loop, frames);
    for (size_t i = 1; i < span; i++) {
        fprintf(out, "namespace pass%zu {\n", i);
        if (loop[i].kind == GVEC_PASS_MAP)
            gvec_write_map_code(out, &loop[i]);
        else if (loop[i].kind == GVEC_PASS_SEGMENTS)
            gvec_write_fold_code(out, &loop[i]);
        fputs("}\n", out);
    }
    fprintf(out,
            "extern \"C\" __global__ void __launch_bounds__(GVEC_LANES, loop_blocks)\n"
            "gvec_compiled(const __grid_constant__ pass_data<%" PRIu32 "> data) {\n"
            "whole_grid grid(data.words);\n",
            first_word_of(loop, span));
    for (size_t i = 1; i < span; i++)
        if (loop[i].kind == GVEC_PASS_SEGMENTS)
            fprintf(out, "int64_t found%zu = -1;\n", i);
    write_rounds(out, loop, 0);
    fputs("grid.leave();\n}\n", out);
}
