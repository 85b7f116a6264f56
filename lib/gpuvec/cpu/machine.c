/* SPDX-License-Identifier: MIT */
/* Runs code over one strip. Packed inputs are used where they lie, and uniform values stay small.
 */
#include "machine.h"

#include "gpuvec/program/opcodes.h"

enum {
    ROW_BYTES = GVEC_LANES * GVEC_SLOT_ROW_BYTES,
    SPARE_TILES = 3,
    YIELD_TILES = 2,
    EXTRA_UNIFORMS = 5
};

/* The sum is a multiple of the cache line. */
static size_t slot_table_bytes(const gvec_pass *pass)
{
    return (pass->slot_rows + 3) / 4 * 4 * sizeof(gvec_lanes);
}

size_t gvec_machine_bytes(const gvec_pass *pass)
{
    return slot_table_bytes(pass) + (size_t)pass->slot_rows * (ROW_BYTES + GVEC_GROUP_BYTES) +
           (size_t)EXTRA_UNIFORMS * GVEC_GROUP_BYTES +
           (size_t)(SPARE_TILES + YIELD_TILES) * GVEC_TILE_BYTES +
           (size_t)gvec_divide_up(pass->table_bytes, GVEC_CACHE_LINE) * GVEC_CACHE_LINE;
}

gvec_machine gvec_machine_for(const gvec_pass *pass, size_t worker)
{
    char *memory =
        (char *)gvec_pointer(pass->words[GVEC_PASS_WORKSPACE]) + worker * gvec_machine_bytes(pass);
    gvec_machine machine = {
        .loops = gvec_cpu_loops(), .words = pass->words, .slots = (gvec_lanes *)memory};

    machine.uniforms = memory + slot_table_bytes(pass);
    machine.spares =
        machine.uniforms + (size_t)(EXTRA_UNIFORMS + pass->slot_rows) * GVEC_GROUP_BYTES;
    machine.yields[0] = (gvec_word *)(machine.spares + (size_t)SPARE_TILES * GVEC_TILE_BYTES);
    machine.yields[1] = machine.yields[0] + GVEC_TILE;
    machine.rows = (char *)(machine.yields[1] + GVEC_TILE);
    machine.tables = machine.rows + (size_t)pass->slot_rows * ROW_BYTES;
    return machine;
}

void *gvec_machine_row(const gvec_machine *machine, uint32_t row)
{
    return machine->rows + (size_t)(row & GVEC_INDEX_MASK) * ROW_BYTES;
}

static char *uniform_group(const gvec_machine *machine, uint32_t number)
{
    return machine->uniforms + (size_t)number * GVEC_GROUP_BYTES;
}

/* Whether operand number `which` is 64 bits wide. */
static bool takes_wide(gvec_instruction in, uint32_t which)
{
    switch (in.opcode) {
    case GVEC_STORE:
        return gvec_storage_size(in.type) == 8;
    case GVEC_SCATTER:
        return which == 0 || in.layout & 1;
    case GVEC_SEARCH:
    case GVEC_FIND:
        return gvec_kind_is_wide(in.b);
    case GVEC_BOUND:
        return which != 1;
    case GVEC_SELECT:
        return which != 0 && in.layout;
    case GVEC_YIELD:
        return in.layout;
    case GVEC_GATHER:
    case GVEC_REDUCE:
    case GVEC_LOOP:
    case GVEC_AGAIN:
        return true;
    default:
        return gvec_kind_is_wide(gvec_operations[in.opcode].kind);
    }
}

static inline __attribute__((always_inline)) gvec_lanes
fetch(const gvec_machine *machine, gvec_instruction in, uint32_t which, gvec_lanes previous)
{
    const uint32_t operand = which == 0 ? in.a : which == 1 ? in.b : in.c;

    if (operand >> GVEC_INDEX_BITS == GVEC_FROM_PREVIOUS)
        return previous;
    if (operand >> GVEC_INDEX_BITS == GVEC_FROM_WORD)
        return gvec_uniform(uniform_group(machine, which),
                            machine->words[operand & GVEC_INDEX_MASK], takes_wide(in, which));
    return machine->slots[operand & GVEC_INDEX_MASK];
}

const gvec_word *gvec_machine_words(const gvec_machine *machine, gvec_lanes value, bool wide,
                                    gvec_word *buffer)
{
    if (wide && value.advance)
        return (const gvec_word *)value.data;
    machine->loops->apply[wide ? GVEC_TO_U64_u64 : GVEC_TO_U64_u32](
        buffer, (gvec_lanes[]){value, value, value, {machine->uniforms, 0}}, machine->groups);
    return buffer;
}

/* Where in the pass the strip's loads so far are. */
typedef struct load_list {
    uint32_t count;
    uint16_t at[GVEC_PASS_WORDS];
} load_list;

static void store(const gvec_machine *machine, uint32_t at, gvec_lanes value,
                  const load_list *loads)
{
    const gvec_instruction in = gvec_decode_instruction(machine->words[at]);
    const bool is_last = at + 1 == machine->code.first + machine->code.count;
    const char *target = is_last ? NULL : gvec_pointer(gvec_cpu_first_address(machine, at));
    bool is_loaded = false;

    for (uint32_t i = 0; i < loads->count; i++) {
        const gvec_instruction load = gvec_decode_instruction(machine->words[loads->at[i]]);
        gvec_lanes *slot = &machine->slots[load.target & GVEC_INDEX_MASK];

        is_loaded |=
            machine->words[load.c + GVEC_AT_ADDRESS] == machine->words[in.c + GVEC_AT_ADDRESS];
        /* A value that was left where it lay is copied to its slot before it is replaced. */
        if (target && load.target && slot->data == target)
            slot->data = memcpy(gvec_machine_row(machine, load.target), target,
                                machine->groups * slot->advance);
    }
    gvec_cpu_store(machine, at, value, is_loaded);
}

static inline gvec_word bound_one(const gvec_machine *machine, gvec_instruction in,
                                  const gvec_lanes *operands, size_t i)
{
    return gvec_bound(machine->words, in, gvec_lane(operands[0], 8, i),
                      gvec_lane(operands[1], 4, i) != 0);
}

static void bound(const gvec_machine *machine, gvec_instruction in, const gvec_lanes *operands,
                  gvec_word *out)
{
    const gvec_word length = gvec_lane(operands[2], 8, 0);

    if (operands[0].advance && !operands[1].advance && gvec_lane(operands[1], 4, 0) &&
        machine->loops->copy_indices(out, (const gvec_word *)operands[0].data, machine->count,
                                     length))
        return;

    for (size_t i = 0; i < machine->count; i++)
        out[i] = bound_one(machine, in, operands, i);
}

static void run_effect(const gvec_machine *machine, gvec_code code, uint32_t at,
                       const gvec_lanes *operands, const load_list *loads)
{
    const gvec_instruction in = gvec_decode_instruction(machine->words[at]);

    if (in.opcode == GVEC_STORE) {
        store(machine, at, operands[0], loads);
    } else if (in.opcode == GVEC_SCATTER) {
        gvec_cpu_scatter(machine, in, operands[0], operands[1]);
    } else if (in.opcode == GVEC_REDUCE) {
        gvec_cpu_reduce(machine, code, in, operands[0]);
    } else {
        gvec_word *yield = machine->yields[in.target];

        memmove(yield, gvec_machine_words(machine, operands[0], in.layout, yield),
                machine->count * sizeof *yield);
    }
}

/*
 * Instructions take the inputs in turn, which would leave the memory idle in between. So each loop
 * prefetches its share of the next strip's.
 */
static gvec_lanes share_of_upcoming(gvec_machine *machine, gvec_instruction in, uint32_t at)
{
    if (machine->upcoming_count == 0)
        return (gvec_lanes){machine->uniforms, 0};

    gvec_upcoming *next = &machine->upcoming[machine->upcoming_count - 1];
    const gvec_word address = next->address;
    const uint32_t groups = (uint32_t)machine->groups;
    const uint32_t loops_left = gvec_max_u32(machine->code.first + machine->code.count - at - 1, 1);
    const uint32_t most =
        gvec_min_u32(next->bytes, groups * GVEC_GROUP * (takes_wide(in, 1) ? 8 : 4));
    uint32_t bytes = most;

    while (bytes / 2 * loops_left >= machine->upcoming_bytes && bytes > GVEC_TILE)
        bytes /= 2;
    next->address += bytes;
    next->bytes -= bytes;
    machine->upcoming_bytes -= bytes;
    machine->upcoming_count -= next->bytes == 0;
    return (gvec_lanes){gvec_pointer(address), bytes / groups};
}

static inline __attribute__((always_inline)) gvec_lanes compute(gvec_machine *machine,
                                                                gvec_instruction in, uint32_t at,
                                                                gvec_lanes *operands, char *out,
                                                                char *uniform)
{
    switch (in.opcode) {
    case GVEC_LOAD:
        return gvec_cpu_load(machine, at, out, uniform);
    case GVEC_FINISH:
        return gvec_uniform(uniform, gvec_cpu_finish(machine->words, in), true);
    case GVEC_GATHER:
        gvec_cpu_gather(machine, in, operands[0], out);
        return (gvec_lanes){out, GVEC_GROUP * gvec_word_size(in.type)};
    case GVEC_SEARCH:
        gvec_cpu_search(machine, in, operands[0], (gvec_word *)out);
        return (gvec_lanes){out, GVEC_GROUP_BYTES};
    case GVEC_FIND:
        gvec_cpu_find(machine, in, operands[0], (gvec_word *)out);
        return (gvec_lanes){out, GVEC_GROUP_BYTES};
    case GVEC_COORDINATE:
        return gvec_cpu_coordinate(machine, in, out, uniform);
    case GVEC_BOUND:
        if (!operands[0].advance && !operands[1].advance)
            return gvec_uniform(uniform, bound_one(machine, in, operands, 0), true);
        bound(machine, in, operands, (gvec_word *)out);
        return (gvec_lanes){out, GVEC_GROUP_BYTES};
    default:
        break;
    }

    const bool wide = in.opcode == GVEC_SELECT
                          ? in.layout != 0
                          : gvec_kind_is_wide(gvec_operations[in.opcode].result);
    gvec_loop *loop =
        in.opcode == GVEC_SELECT ? machine->loops->select[wide] : machine->loops->apply[in.opcode];

    if (operands[0].advance || operands[1].advance || operands[2].advance) {
        operands[3] = share_of_upcoming(machine, in, at);
        loop(out, operands, machine->groups);
        return (gvec_lanes){out, wide ? GVEC_GROUP_BYTES : GVEC_GROUP_BYTES / 2};
    }
    loop(uniform, operands, 1);
    return (gvec_lanes){uniform, 0};
}

/* A sum of f32 spends most of its time on moving the widened values, so it makes none. */
static bool widens_for_a_sum(const gvec_machine *machine, gvec_instruction in, uint32_t at)
{
    if (in.opcode != GVEC_TO_F64_f32 || in.target || machine->code.walk == GVEC_WALK_COLUMNS)
        return false;

    const gvec_instruction next = gvec_decode_instruction(machine->words[at + 1]);
    const bool last = at + 2 == machine->code.first + machine->code.count;

    return last && next.opcode == GVEC_REDUCE && next.type == GVEC_SUM_F64 && !next.a;
}

/* A carried value is copied to its own slot by a conversion that changes nothing. */
static inline gvec_instruction instruction_at(const gvec_machine *machine, uint32_t at)
{
    gvec_instruction in = gvec_decode_instruction(machine->words[at]);

    if (in.opcode == GVEC_CARRY || in.opcode == GVEC_ASSIGN) {
        in.opcode =
            in.target >> GVEC_INDEX_BITS == GVEC_FROM_WIDE_SLOT ? GVEC_TO_U64_u64 : GVEC_TO_U32_u32;
        in.b = 0;
    }
    return in;
}

static bool holds_anywhere(const gvec_machine *machine, gvec_lanes test)
{
    for (size_t i = 0; i < (test.advance ? machine->count : 1); i++)
        if (gvec_lane(test, 4, i))
            return true;
    return false;
}

/* For a LOOP or an AGAIN. Gives the word before the step that comes next. */
static uint32_t jump(gvec_machine *machine, gvec_instruction in, uint32_t at,
                     const gvec_lanes *operands)
{
    const uint32_t row = in.target & GVEC_INDEX_MASK;
    const gvec_word left = gvec_lane(operands[0], 8, 0) - (in.opcode == GVEC_AGAIN);
    const bool goes_on = left && (!in.b || holds_anywhere(machine, operands[1]));

    machine->slots[row] = gvec_uniform(uniform_group(machine, EXTRA_UNIFORMS + row), left, true);
    if (in.opcode == GVEC_AGAIN)
        return goes_on ? at - in.c : at;
    return goes_on ? at : at + in.c;
}

void gvec_machine_run(gvec_machine *machine, gvec_code code, gvec_strip strip)
{
    const gvec_lanes none = {machine->uniforms, 0};
    gvec_lanes previous = none;
    uint32_t spare = 0;
    load_list loads;

    loads.count = 0;
    machine->code = code;
    machine->strip = strip;
    machine->upcoming_count = machine->upcoming_bytes = machine->expected_count = 0;
    machine->count = strip.rows * strip.columns;
    machine->groups = (machine->count + GVEC_GROUP - 1) / GVEC_GROUP;
    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = instruction_at(machine, at);
        gvec_lanes operands[] = {fetch(machine, in, 0, previous), fetch(machine, in, 1, none),
                                 fetch(machine, in, 2, none), none};
        const uint32_t row = in.target & GVEC_INDEX_MASK;

        if (in.opcode == GVEC_LOAD)
            loads.at[loads.count++] = (uint16_t)at;
        if (in.opcode == GVEC_STORE || in.opcode == GVEC_SCATTER || in.opcode == GVEC_REDUCE ||
            in.opcode == GVEC_YIELD) {
            run_effect(machine, code, at, operands, &loads);
            /* The store may have moved the operand to its slot. */
            previous = in.a ? fetch(machine, in, 0, previous) : previous;
        } else if (in.opcode == GVEC_LOOP || in.opcode == GVEC_AGAIN) {
            at = jump(machine, in, at, operands);
        } else if (widens_for_a_sum(machine, in, at) && operands[0].advance) {
            gvec_cpu_sum_f32(machine, gvec_decode_instruction(machine->words[++at]), operands[0]);
        } else {
            /* A result takes its operand's spare, unless it may be wider or needs the operand
             * again. */
            if (!in.target && (in.opcode <= GVEC_YIELD || gvec_operations[in.opcode].result !=
                                                              gvec_operations[in.opcode].kind))
                spare = 1 - spare;
            previous =
                compute(machine, in, at, operands,
                        in.target ? gvec_machine_row(machine, row)
                                  : machine->spares + (size_t)spare * GVEC_TILE_BYTES,
                        uniform_group(machine, in.target ? EXTRA_UNIFORMS + row : 3 + spare));
            if (in.target)
                machine->slots[row] = previous;
        }
    }
    for (uint32_t i = 0; i < machine->upcoming_count; i++)
        for (uint32_t done = 0; done < machine->upcoming[i].bytes; done += GVEC_CACHE_LINE)
            __builtin_prefetch(gvec_pointer(machine->upcoming[i].address + done), 0, 2);
}
