/* SPDX-License-Identifier: MIT */
/*
 * Writes a run of instructions as the statements of a CUDA function.
 *
 * A step that touches memory takes all of a thread's items at once, so that their loads travel
 * together. The steps between two of those share one loop over the items: the compiler simplifies
 * its body once and then unrolls it, which is several times quicker than a copy for each item.
 */
#include "body.h"

#include <inttypes.h>

#include "gpuvec/program/opcodes.h"

enum {
    OPERANDS = 3,
    NO_VALUE = GVEC_PASS_WORDS
};

/* A value is named after the word that holds its instruction. 0 and 1 are an operator's. */
typedef struct body {
    FILE *out;
    const gvec_word *words;
    const gvec_pass *boxes;                       /* the pass, if it is framed as boxes */
    uint16_t operands[GVEC_PASS_WORDS][OPERANDS]; /* values, or NO_VALUE */
    bool is_array[GVEC_PASS_WORDS];               /* of a value that outlives its loop */
} body;

static gvec_instruction instruction_at(const body *code, uint32_t at)
{
    return gvec_decode_instruction(code->words[at]);
}

static bool takes_all_items(uint32_t opcode)
{
    return opcode == GVEC_LOAD || opcode == GVEC_STORE || opcode == GVEC_GATHER ||
           opcode == GVEC_SCATTER || opcode == GVEC_REDUCE || opcode == GVEC_SEARCH ||
           opcode == GVEC_FIND || gvec_is_random(opcode);
}

static bool is_effect(uint32_t opcode)
{
    return opcode == GVEC_STORE || opcode == GVEC_SCATTER || opcode == GVEC_REDUCE ||
           opcode == GVEC_YIELD;
}

static bool is_jump(uint32_t opcode)
{
    return opcode == GVEC_LOOP || opcode == GVEC_AGAIN;
}

static bool is_arithmetic(uint32_t opcode)
{
    return opcode == GVEC_SELECT || gvec_operations[opcode].name;
}

static uint32_t operand_field(gvec_instruction in, uint32_t operand)
{
    return operand == 0 ? in.a : operand == 1 ? in.b : in.c;
}

/* Follows the slots and the last result, to find the instruction that made each operand. */
static void find_operands(body *code, gvec_code range)
{
    uint16_t in_slot[GVEC_INDEX_MASK + 1] = {0, 1};
    uint16_t previous = 0;

    for (uint32_t at = range.first; at < range.first + range.count; at++) {
        const gvec_instruction in = instruction_at(code, at);
        uint16_t *operands = code->operands[at];

        for (uint32_t i = 0; i < OPERANDS; i++) {
            const uint32_t field = operand_field(in, i);

            operands[i] = field >> GVEC_INDEX_BITS >= GVEC_FROM_NARROW_SLOT
                              ? in_slot[field & GVEC_INDEX_MASK]
                              : NO_VALUE;
        }
        if (!in.a && in.opcode != GVEC_LOAD && in.opcode != GVEC_COORDINATE &&
            in.opcode != GVEC_FINISH)
            operands[0] = previous;
        if (in.opcode != GVEC_LOAD)
            previous = is_effect(in.opcode) ? operands[0] : (uint16_t)at;
        if (!is_effect(in.opcode) && in.opcode != GVEC_ASSIGN && in.target >> GVEC_INDEX_BITS)
            in_slot[in.target & GVEC_INDEX_MASK] = (uint16_t)at;
    }
}

static void find_arrays(body *code, gvec_code range)
{
    uint32_t loop_start = range.first;

    for (uint32_t at = range.first; at < range.first + range.count; at++) {
        const uint32_t opcode = instruction_at(code, at).opcode;

        if (takes_all_items(opcode) || is_jump(opcode))
            loop_start = at + 1;
        for (uint32_t i = 0; i < OPERANDS; i++) {
            const uint32_t value = code->operands[at][i];

            if (value < loop_start && instruction_at(code, value).opcode != GVEC_FINISH)
                code->is_array[value] = true;
        }
    }
}

/* The operand for item i. */
static gvec_text name_item(const body *code, uint32_t at, uint32_t operand)
{
    const uint32_t value = code->operands[at][operand];
    gvec_text name;

    if (value == NO_VALUE)
        snprintf(name.text, sizeof name.text, "words[%" PRIu32 "]",
                 operand_field(instruction_at(code, at), operand) & GVEC_INDEX_MASK);
    else if (code->is_array[value] && instruction_at(code, value).opcode == GVEC_BOUND)
        snprintf(name.text, sizeof name.text, "gvec_word(v%" PRIu32 "[i])", value);
    else
        snprintf(name.text, sizeof name.text, "v%" PRIu32 "%s", value,
                 code->is_array[value] ? "[i]" : "");
    return name;
}

/* The operand for all items, as a further argument. */
static void write_items_argument(const body *code, uint32_t at, uint32_t operand)
{
    const uint32_t value = code->operands[at][operand];

    if (value != NO_VALUE && code->is_array[value])
        fprintf(code->out, ", v%" PRIu32, value);
    else
        fprintf(code->out, ", uniform{%s}", name_item(code, at, operand).text);
}

gvec_text gvec_name_access(gvec_instruction in)
{
    gvec_text name;

    snprintf(name.text, sizeof name.text,
             "fixed_access<%" PRIu32 ", %" PRIu32 ">{words + %" PRIu32 "}", in.layout, in.b, in.c);
    return name;
}

static gvec_text name_access(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);

    if (!code->boxes)
        return gvec_name_access(in);

    const gvec_box_access *note = &gvec_instruction_note(code->boxes, at)->box_access;
    gvec_text name;

    if (note->transposes)
        snprintf(name.text, sizeof name.text, "transposed_access<%d>{words + %" PRIu32 "}",
                 note->strides, in.c);
    else
        snprintf(name.text, sizeof name.text, "box_access<%d, %d, %d, %d, %d>{words + %" PRIu32 "}",
                 note->strides, note->bends, note->bent_axes, note->marches, note->fetches_ahead,
                 in.c);
    return name;
}

void gvec_write_arithmetic(FILE *out, gvec_instruction in, const gvec_text operands[3])
{
    const char *a = operands[0].text, *b = operands[1].text, *c = operands[2].text;

    if (in.opcode == GVEC_SELECT)
        fprintf(out, "uint32_t(%s) ? %s : %s", a, b, c);
    else
        fprintf(out, "%s(%s%s%s%s%s)", gvec_operations[in.opcode].name, a, in.b ? ", " : "",
                in.b ? b : "", in.c ? ", " : "", in.c ? c : "");
}

static void write_expression(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);
    const gvec_text operands[] = {name_item(code, at, 0), name_item(code, at, 1),
                                  name_item(code, at, 2)};

    if (is_arithmetic(in.opcode))
        gvec_write_arithmetic(code->out, in, operands);
    else if (in.opcode == GVEC_CARRY || in.opcode == GVEC_ASSIGN)
        fputs(operands[0].text, code->out);
    else if (in.opcode == GVEC_COORDINATE)
        fprintf(code->out, "coordinate(%s, at, i)", name_access(code, at).text);
    else
        fprintf(code->out, "bound%" PRIu32 ".of(%s, at.has(i) & (uint32_t(%s) != 0))", at,
                operands[0].text, code->operands[at][1] == NO_VALUE ? "1" : operands[1].text);
}

static void write_value(const body *code, uint32_t at)
{
    if (instruction_at(code, at).opcode == GVEC_ASSIGN)
        fprintf(code->out, "%s = ", name_item(code, at, 1).text);
    else
        fprintf(code->out,
                code->is_array[at] ? "v%" PRIu32 "[i] = " : "const gvec_word v%" PRIu32 " = ", at);
    write_expression(code, at);
    fputs(";\n", code->out);
}

static uint32_t maker_of(const body *code, uint32_t at)
{
    const uint32_t operand = code->operands[at][0];

    return operand == NO_VALUE ? GVEC_LOAD : instruction_at(code, operand).opcode;
}

static void declare_bound(const body *code, uint32_t at)
{
    const uint32_t maker = maker_of(code, at);
    const char *index =
        maker == GVEC_TO_I64_i32 || maker == GVEC_TO_I64_u32 ? "uint32_t" : "uint64_t";

    fprintf(code->out,
            "bound_step<%s, %d> bound%" PRIu32 "{words[%" PRIu32 "], uint32_t(%s) != 0};\n", index,
            maker == GVEC_TO_I64_i32, at,
            (instruction_at(code, at).c & GVEC_INDEX_MASK) + GVEC_AT_LENGTH,
            code->operands[at][1] == NO_VALUE ? name_item(code, at, 1).text : "1");
    if (code->is_array[at])
        fprintf(code->out, "checked<%s> v%" PRIu32 "[Cursor::count];\n", index, at);
}

/* Steps from first to end, none of which takes all items. */
static void write_loop(const body *code, uint32_t first, uint32_t end)
{
    if (first == end)
        return;
    for (uint32_t at = first; at < end; at++) {
        if (instruction_at(code, at).opcode == GVEC_BOUND)
            declare_bound(code, at);
        else if (code->is_array[at])
            fprintf(code->out, "gvec_word v%" PRIu32 "[Cursor::count];\n", at);
    }
    fputs("GVEC_EACH (i, Cursor::count) {\n", code->out);
    for (uint32_t at = first; at < end; at++) {
        const gvec_instruction in = instruction_at(code, at);

        if (in.opcode == GVEC_YIELD)
            fprintf(code->out, "%s[i] = %s;\n", in.target == GVEC_YIELD_KEY ? "keys" : "values",
                    name_item(code, at, 0).text);
        else if (in.opcode != GVEC_FINISH)
            write_value(code, at);
    }
    fputs("}\n", code->out);
    for (uint32_t at = first; at < end; at++)
        if (instruction_at(code, at).opcode == GVEC_BOUND)
            fprintf(code->out, "check.note(%#" PRIx64 "ULL, bound%" PRIu32 ");\n", code->words[at],
                    at);
}

/* A LOAD or a GATHER. Elements of 32 bits or more are words as they come. */
static void write_read(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);
    const uint32_t bits = 8 * gvec_storage_size(in.type);
    const char *array = bits < 32 ? "narrow" : "v";

    fprintf(code->out, "uint%" PRIu32 "_t %s%" PRIu32 "[Cursor::count];\n", bits, array, at);
    if (in.opcode == GVEC_LOAD) {
        fprintf(code->out, "load(%s, at", name_access(code, at).text);
    } else {
        fprintf(code->out, "gather<%s>(words + %" PRIu32 ", at",
                in.layout == GVEC_LAYOUT_PACKED ? "true" : "false", in.c);
        write_items_argument(code, at, 0);
    }
    fprintf(code->out, ", %s%" PRIu32 ");\n", array, at);
    if (bits < 32)
        fprintf(code->out,
                "gvec_word v%" PRIu32 "[Cursor::count];\nGVEC_EACH (i, Cursor::count) v%" PRIu32
                "[i] = gvec_widen(%" PRIu32 ", narrow%" PRIu32 "[i]);\n",
                at, at, in.type, at);
}

/* Two LOADs or two STOREs, from that one on. */
static void write_pair(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);
    const uint32_t bits = 8 * gvec_storage_size(in.type);

    if (in.opcode == GVEC_LOAD) {
        fprintf(code->out,
                "uint%" PRIu32 "_t v%" PRIu32 "[Cursor::count], v%" PRIu32 "[Cursor::count];\n"
                "load_pairs(%s, at, v%" PRIu32 ", v%" PRIu32 ");\n",
                bits, at, at + 1, gvec_name_access(in).text, at, at + 1);
        return;
    }
    fprintf(code->out, "store_pairs<uint%" PRIu32 "_t>(%s, at", bits, gvec_name_access(in).text);
    write_items_argument(code, at, 0);
    write_items_argument(code, at + 1, 0);
    fputs(");\n", code->out);
}

static void write_search(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);

    fprintf(code->out,
            "gvec_word v%" PRIu32 "[Cursor::count];\n"
            "search<%" PRIu32 ", %" PRIu32 ", Cursor::count>(words + %" PRIu32,
            at, in.type, in.b, in.c);
    write_items_argument(code, at, 0);
    fprintf(code->out, ", v%" PRIu32 ");\n", at);
}

static void write_find(const body *code, uint32_t at, bool in_map)
{
    const gvec_instruction in = instruction_at(code, at);

    fprintf(code->out,
            "gvec_word v%" PRIu32 "[Cursor::count];\n"
            "find<%" PRIu32 ", %" PRIu32 ", int%d_t, %s>(words + %" PRIu32 ", at",
            at, in.type, in.b, in.layout ? 64 : 32, in_map ? "true" : "false", in.c);
    write_items_argument(code, at, 0);
    fprintf(code->out, ", v%" PRIu32 ");\n", at);
}

static void write_draws(const body *code, uint32_t at)
{
    fprintf(code->out,
            "gvec_word v%" PRIu32 "[Cursor::count];\ndraws%" PRIu32 ".of<Cursor::count>(v%" PRIu32,
            at, at, at);
    write_items_argument(code, at, 0);
    write_items_argument(code, at, 1);
    fputs(");\n", code->out);
}

static const char *name_reducer(const body *code, uint32_t at)
{
    const uint32_t reduction = instruction_at(code, at).type, maker = maker_of(code, at);

    return reduction == GVEC_ARGMIN && (maker == GVEC_ORDER_KEY_f32 || maker == GVEC_TO_I64_i32)
               ? "narrow_argmin"
               : gvec_reducer_type_name(reduction);
}

static void write_effect(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);

    if (in.opcode == GVEC_STORE)
        fprintf(code->out, "store<uint%" PRIu32 "_t>(%s, at", 8 * gvec_storage_size(in.type),
                name_access(code, at).text);
    else if (in.opcode == GVEC_SCATTER)
        fprintf(code->out, "%s(update%" PRIu32 "(), words + %" PRIu32 ", at",
                in.layout & GVEC_HAS_TABLE ? "scatter_to_table" : "scatter", at, in.c);
    else
        fprintf(code->out, "accumulate(%s(), words + %" PRIu32 ", at", name_reducer(code, at),
                in.c);
    write_items_argument(code, at, 0);
    if (in.opcode == GVEC_SCATTER)
        write_items_argument(code, at, 1);
    if (in.opcode == GVEC_REDUCE)
        fprintf(code->out, ", sum%" PRIu32, at);
    fputs(");\n", code->out);
}

/*
 * Code with a loop has one item. It counts the rounds in 32 bits at a time. Its test holds within
 * a round, and saying so takes the mask out of the round's selects.
 */
static void write_jump(const body *code, uint32_t at)
{
    const gvec_instruction in = instruction_at(code, at);
    const uint32_t head = in.opcode == GVEC_LOOP ? at : at - in.c;
    gvec_text test = {"true"};

    if (in.b)
        snprintf(test.text, sizeof test.text, "uint32_t(v%d[0])", code->operands[at][1]);
    if (in.opcode == GVEC_AGAIN) {
        fprintf(code->out, "} while (--some%" PRIu32 " && %s);\n}\n", head, test.text);
        return;
    }
    fprintf(code->out,
            "for (gvec_word left%" PRIu32 " = %s; left%" PRIu32 " && %s;) {\n"
            "uint32_t some%" PRIu32 " = take_rounds(left%" PRIu32 ");\ndo {\n",
            head, name_item(code, at, 0).text, head, test.text, head, head);
    if (in.b)
        fprintf(code->out, "v%d[0] = 1;\n", code->operands[at][1]);
}

void gvec_write_item_body(FILE *out, const gvec_pass *pass, gvec_code range)
{
    const uint32_t end = range.first + range.count;
    body code = {.out = out,
                 .words = pass->words,
                 .boxes = pass->frame.kind == GVEC_FRAME_BOXES ? pass : NULL};
    uint32_t loop_start = range.first;
    bool checks = false;

    find_operands(&code, range);
    find_arrays(&code, range);
    for (uint32_t at = range.first; at < end; at++) {
        const uint32_t opcode = instruction_at(&code, at).opcode;

        checks |= opcode == GVEC_BOUND;
        if (gvec_is_random(opcode))
            fprintf(out, "%s_draws draws%" PRIu32 ";\n", gvec_operations[opcode].name, at);
    }
    if (checks)
        fputs("index_check check;\n", out);
    for (uint32_t at = range.first; at < end; at++) {
        const uint32_t opcode = instruction_at(&code, at).opcode;

        if (!takes_all_items(opcode) && !is_jump(opcode))
            continue;
        write_loop(&code, loop_start, at);
        if (!code.boxes && gvec_leads_pair(instruction_at(&code, at)))
            write_pair(&code, at++);
        else if (is_jump(opcode))
            write_jump(&code, at);
        else if (is_effect(opcode))
            write_effect(&code, at);
        else if (opcode == GVEC_SEARCH)
            write_search(&code, at);
        else if (opcode == GVEC_FIND)
            write_find(&code, at, pass->kind == GVEC_PASS_MAP);
        else if (gvec_is_random(opcode))
            write_draws(&code, at);
        else
            write_read(&code, at);
        loop_start = at + 1;
    }
    write_loop(&code, loop_start, end);
    if (checks)
        fputs("check.report(words);\n", out);
}

void gvec_write_operator_body(FILE *out, const gvec_word *words, gvec_code range)
{
    const uint32_t yield = range.first + range.count - 1;
    body code = {.out = out, .words = words};

    if (!range.count) {
        fputs("return v0;\n", out);
        return;
    }
    find_operands(&code, range);
    for (uint32_t at = range.first; at < yield; at++)
        write_value(&code, at);
    fprintf(out, "return %s;\n", name_item(&code, yield, 0).text);
}

const char *gvec_reducer_type_name(uint32_t reduction)
{
#define NAME(name, ...) #name,
    static const char *const names[] = {GVEC_REDUCTIONS(NAME) "ARGMIN"};

    return names[reduction];
}
