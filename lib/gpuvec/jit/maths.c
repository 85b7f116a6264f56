/* SPDX-License-Identifier: MIT */
/* Writes the carried functions out as CUDA source, with macros that give them their C names. */
#include "config.h"

#include "gpuvec/jit/maths.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct carried_function {
    const char *name; /* without its f */
    uint32_t operands;
    bool is_double;
    bool bulky;      /* it has tables, a stack or calls, which every inlined copy would repeat */
    const char *ptx; /* NULL if the build could not make an asm statement of it */
} carried_function;

#ifdef GPUVEC_WITH_CUDA
#include "gpuvec/jit/carried.h"

#define ROW_LIGHT(...)
#define ROW_SLOW(...)
#define ROW_HEAVY(...)
#define ROW_MATH(name, k, spelling, operands)                                                      \
    [GVEC_##name##_##                                                                              \
        k] = {spelling, operands, GVEC_KIND_##k == GVEC_KIND_f64, CARRIED_##name##_##k},
#define ROW(name, k, spelling, operands, result, cost, ...) ROW_##cost(name, k, spelling, operands)

static const carried_function carried[GVEC_OPCODE_COUNT] = {GVEC_OPERATIONS(ROW)};
#else
static const carried_function carried[GVEC_OPCODE_COUNT] = {{0}};
#endif

static void write_function(FILE *out, const carried_function *function)
{
    const char *name = function->name;
    const char *suffix = function->is_double ? "" : "f";
    const char *type = function->is_double ? "double" : "float";
    const char bank = function->is_double ? 'd' : 'f';
    const bool binary = function->operands == 2;

    if (!function->ptx) {
        fprintf(out, "#error %s%s needs the NVRTC of the toolkit that built libgpuvec\n", name,
                suffix);
        return;
    }
    fprintf(out, "static __device__ %s %s carried_%s%s(%s a",
            function->bulky ? "__noinline__" : "__forceinline__", type, name, suffix, type);
    if (binary)
        fprintf(out, ", %s b", type);
    fprintf(out, ") {\n%s result;\nasm(R\"({\n%s})\" : \"=%c\"(result) : \"%c\"(a), \"%c\"(%c));\n",
            type, function->ptx, bank, bank, bank, binary ? 'b' : 'a');
    fprintf(out, "return result;\n}\n#define %s%s(...) carried_%s%s(__VA_ARGS__)\n", name, suffix,
            name, suffix);
}

char *gvec_with_carried_maths(const gvec_pass *pass, int32_t toolkit, const char *source)
{
    bool used[GVEC_OPCODE_COUNT] = {false};
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    for (size_t i = 0; i < gvec_pass_span(pass); i++)
        for (uint32_t at = pass[i].data_words; at < pass[i].word_count; at++)
            used[gvec_decode_instruction(pass[i].words[at]).opcode] = true;
    fprintf(out, "#if __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 != %" PRId32 "\n",
            toolkit);
    for (size_t opcode = 0; opcode < GVEC_OPCODE_COUNT; opcode++)
        if (used[opcode] && carried[opcode].name)
            write_function(out, &carried[opcode]);
    fprintf(out, "#endif\n%s", source);

    const bool failed = ferror(out) != 0;

    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
