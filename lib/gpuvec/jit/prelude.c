/* SPDX-License-Identifier: MIT */
/* What comes before a pass's code: the headers and the rows of tables that it uses, and no others.
 */
#include "prelude.h"

#include <inttypes.h>
#include <string.h>

#include "body.h"
#include "embedded.h"
#include "gpuvec/program/opcodes.h"
#include "tuning.h"

static const struct operation_text {
    const char *kind;
    const char *result;
    const char *value;
} operations[GVEC_OPCODE_COUNT] = {
#define OPERATION(name, k, spelling, operands, result, cost, value)                                \
    [GVEC_##name##_##k] = {#k, #result, #value},
    GVEC_OPERATIONS(OPERATION)};

static const struct reduction_row {
    uint32_t opcode;
    gvec_word identity;
} reductions[GVEC_ARGMIN] = {
#define REDUCTION(name, k, operation, identity) [GVEC_##name] = {GVEC_##operation##_##k, identity},
    GVEC_REDUCTIONS(REDUCTION)};

typedef struct uses {
    bool opcode[GVEC_OPCODE_COUNT];
    bool reduction[GVEC_ARGMIN];
    bool pairs;
} uses;

static void note_uses(uses *used, const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        used->opcode[in.opcode] = true;
        used->pairs |= gvec_leads_pair(in);
        if (in.opcode == GVEC_SCATTER)
            used->opcode[in.target] = true;
        if ((in.opcode == GVEC_REDUCE || in.opcode == GVEC_FINISH) && in.type != GVEC_ARGMIN)
            used->reduction[in.type] = used->opcode[reductions[in.type].opcode] = true;
    }
}

static bool calls_arithmetic(uint32_t opcode)
{
    const char *value = operations[opcode].value;

    for (const char *name = value ? strstr(value, "gvec_") : NULL; name;
         name = strstr(name + 1, "gvec_"))
        if (name[strcspn(name, "()")] == '(')
            return true;
    return false;
}

static void write_operation(FILE *out, const gvec_pass *pass, uint32_t opcode)
{
    const gvec_operation_facts *facts = &gvec_operations[opcode];
    const bool is_called = gvec_operation_is_called(pass, opcode);

    fprintf(out, "GVEC_OPERATION(%s, %s, %s, %s, %s)\n", is_called ? "GVEC_CALLED" : "GVEC_STEP",
            facts->name, operations[opcode].kind, operations[opcode].result,
            operations[opcode].value);
    if (gvec_is_random(opcode))
        fprintf(out, "GVEC_DRAWS(%s, %s, %s)\n", facts->name, operations[opcode].result,
                operations[opcode].value);
}

static void write_update(FILE *out, uint32_t at, gvec_instruction in)
{
    if (in.target == GVEC_STORE)
        fprintf(out, "using update%" PRIu32 " = plain_store<%" PRIu32 ">;\n", at, in.type);
    else
        fprintf(out, "GVEC_UPDATE(update%" PRIu32 ", %s, %s, %" PRIu32 ")\n", at,
                gvec_operations[in.target].name, operations[in.target].kind, in.type);
}

void gvec_write_prelude(FILE *out, const gvec_pass *pass, const char *const *frames)
{
    uses used = {0};
    gvec_header_set written = 0;

    for (size_t i = 0; i < gvec_pass_span(pass); i++)
        note_uses(&used, &pass[i]);
    gvec_write_header(out, &written, "compiled/nvrtc-types.cuh");
    for (; *frames; frames++)
        gvec_write_header(out, &written, *frames);
    if (used.opcode[GVEC_REDUCE] || used.opcode[GVEC_FINISH])
        gvec_write_header(out, &written, "compiled/reductions.cuh");
    if (used.pairs)
        gvec_write_header(out, &written, "compiled/pairs.cuh");
    if (used.opcode[GVEC_SEARCH])
        gvec_write_header(out, &written, "compiled/search.cuh");
    if (used.opcode[GVEC_FIND])
        gvec_write_header(out, &written, "compiled/find.cuh");
    if (used.opcode[GVEC_SCATTER])
        gvec_write_header(out, &written, "compiled/updates.cuh");
    for (uint32_t opcode = 0; opcode < GVEC_OPCODE_COUNT; opcode++) {
        if (used.opcode[opcode] && calls_arithmetic(opcode))
            gvec_write_header(out, &written, "program/arithmetic.h");
        if (used.opcode[opcode] && gvec_is_random(opcode))
            gvec_write_header(out, &written, "compiled/draws.cuh");
    }
#define OR_USED(name, k, ...) || used.opcode[GVEC_##name##_##k]
    if (false GVEC_HALF_OPERATIONS(OR_USED)) {
        gvec_write_header(out, &written, "halves");
        gvec_write_header(out, &written, "program/half.h");
    }

    fputs("namespace gvec {\n", out);
    for (uint32_t opcode = 0; opcode < GVEC_OPCODE_COUNT; opcode++)
        if (used.opcode[opcode] && gvec_operations[opcode].name)
            write_operation(out, pass, opcode);
    for (uint32_t i = 0; i < GVEC_ARGMIN; i++)
        if (used.reduction[i])
            fprintf(out, "GVEC_REDUCER(%s, %s, %#" PRIx64 "ULL)\n", gvec_reducer_type_name(i),
                    gvec_operations[reductions[i].opcode].name, reductions[i].identity);
}

void gvec_write_updates(FILE *out, const gvec_pass *pass)
{
    for (uint32_t at = pass->data_words; at < pass->word_count; at++)
        if (gvec_decode_instruction(pass->words[at]).opcode == GVEC_SCATTER)
            write_update(out, at, gvec_decode_instruction(pass->words[at]));
}
