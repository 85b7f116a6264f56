/* SPDX-License-Identifier: MIT */
/* A strip's gathers, searches and scatters. */
#include "gpuvec/program/find.h"
#include "gpuvec/program/opcodes.h"
#include "gpuvec/program/search.h"
#include "gpuvec/program/table.h"
#include "machine.h"

/* Runs body with i, the element's place in the strip, and its address. type is a constant there. */
#define EACH_ELEMENT(machine, in, body)                                                            \
    do {                                                                                           \
        const gvec_word *record = (machine)->words + (in).c;                                       \
        const gvec_word step = record[GVEC_AT_COLUMN_STRIDE] * gvec_storage_size(type);            \
        const gvec_word pitch = record[GVEC_AT_ROW_STRIDE] * gvec_storage_size(type);              \
        const gvec_word first = record[GVEC_AT_ADDRESS] +                                          \
                                (gvec_word)(machine)->strip.row * pitch +                          \
                                (gvec_word)(machine)->strip.column * step;                         \
        const gvec_strip strip = (machine)->strip;                                                 \
        for (size_t row = 0, i = 0; row < strip.rows; row++) {                                     \
            gvec_word address = first + row * pitch;                                               \
            for (size_t column = 0; column < strip.columns; column++, i++, address += step) {      \
                body;                                                                              \
            }                                                                                      \
        }                                                                                          \
    } while (0)

/* Gives the two common sizes loops of their own. */
#define BY_SIZE(in, function, ...)                                                                 \
    do {                                                                                           \
        if (gvec_storage_size((in).type) == 4)                                                     \
            function(GVEC_STORED_U32, __VA_ARGS__);                                                \
        else if (gvec_storage_size((in).type) == 8)                                                \
            function(GVEC_STORED_U64, __VA_ARGS__);                                                \
        else                                                                                       \
            function((in).type, __VA_ARGS__);                                                      \
    } while (0)

static inline __attribute__((always_inline)) void put(char *out, uint32_t type, size_t i,
                                                      gvec_word word)
{
    gvec_write_bits((uintptr_t)out + i * gvec_word_size(type), (uint32_t)gvec_word_size(type),
                    word);
}

static inline __attribute__((always_inline)) void gather_each(uint32_t type,
                                                              const gvec_machine *machine,
                                                              gvec_instruction in,
                                                              gvec_lanes indices, char *out)
{
    const gvec_word stride = machine->words[in.c + GVEC_AT_INDEX_STRIDE] * gvec_storage_size(type);

    EACH_ELEMENT(machine, in, {
        const gvec_word index = gvec_lane(indices, 8, i);

        put(out, type, i,
            gvec_as_i64(index) < 0 ? 0 : gvec_read_element(address + index * stride, type));
    });
}

void gvec_cpu_gather(const gvec_machine *machine, gvec_instruction in, gvec_lanes index, char *out)
{
    BY_SIZE(in, gather_each, machine, in, index, out);
    gvec_machine_pad(machine, out, gvec_word_size(in.type));
}

void gvec_cpu_search(const gvec_machine *machine, gvec_instruction in, gvec_lanes values,
                     gvec_word *out)
{
    const gvec_word *record = machine->words + in.c;
    gvec_word *sought = gvec_machine_workbench(machine);

    /* They may lie where the results go. */
    memmove(sought, gvec_machine_words(machine, values, gvec_kind_is_wide(in.b), sought),
            machine->count * sizeof *sought);
    memset(out, 0, machine->groups * GVEC_GROUP_BYTES);
    for (gvec_word left = record[GVEC_AT_SORTED_LENGTH]; left; left -= gvec_search_step(left))
        for (size_t i = 0; i < machine->count; i++)
            out[i] += gvec_search_step(left) *
                      gvec_lies_below(record, in.type, in.b, out[i] + left / 2, sought[i]);
}

static inline __attribute__((always_inline)) void find_each(uint32_t type,
                                                            const gvec_machine *machine,
                                                            gvec_instruction in,
                                                            const gvec_word *keys, gvec_word *out)
{
    const gpusparse_view view = gvec_view_in(machine->words + in.c, type);
    gvec_trail trail = {0, false};

    for (size_t i = 0; i < machine->count; i++)
        out[i] = gvec_find(&view, in.b, keys[i], &trail);
}

void gvec_cpu_find(const gvec_machine *machine, gvec_instruction in, gvec_lanes keys,
                   gvec_word *out)
{
    gvec_word *sought = gvec_machine_workbench(machine);

    /* They may lie where the results go. */
    memmove(sought, gvec_machine_words(machine, keys, gvec_kind_is_wide(in.b), sought),
            machine->count * sizeof *sought);
    if (in.type == GVEC_STORED_U64)
        find_each(GVEC_STORED_U64, machine, in, sought, out);
    else if (in.type == GVEC_STORED_I64)
        find_each(GVEC_STORED_I64, machine, in, sought, out);
    else
        find_each(in.type == GVEC_STORED_I32 ? GVEC_STORED_I32 : GVEC_STORED_U32, machine, in,
                  sought, out);
    gvec_machine_pad(machine, (char *)out, sizeof *out);
}

/* Threads may meet at one index, so even a plain scatter is atomic. */
#define DEFINE_UPDATE(bits)                                                                        \
    static inline __attribute__((always_inline)) void update_##bits(                               \
        uint##bits##_t *element, gvec_instruction in, gvec_word value, bool shared)                \
    {                                                                                              \
        uint##bits##_t old = __atomic_load_n(element, __ATOMIC_RELAXED);                           \
        uint##bits##_t wanted;                                                                     \
        do                                                                                         \
            wanted = (uint##bits##_t)updated(in, old, value);                                      \
        while (shared && !__atomic_compare_exchange_n(element, &old, wanted, true,                 \
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED));        \
        if (!shared)                                                                               \
            *element = wanted;                                                                     \
    }

static gvec_word updated_slowly(uint32_t opcode, uint32_t type, gvec_word bits, gvec_word value)
{
    return gvec_updated(opcode, type, bits, value);
}

static inline __attribute__((always_inline)) gvec_word updated(gvec_instruction in, gvec_word bits,
                                                               gvec_word value)
{
    if (in.target == GVEC_ADD_f32 && in.type == GVEC_STORED_F32)
        return GVEC_ON_WORDS(ADD, f32, f32, bits, value, 0);
    if (in.target == GVEC_ADD_f64 && in.type == GVEC_STORED_F64)
        return GVEC_ON_WORDS(ADD, f64, f64, bits, value, 0);
    return updated_slowly(in.target, in.type, bits, value);
}

DEFINE_UPDATE(8)
DEFINE_UPDATE(16)
DEFINE_UPDATE(32)
DEFINE_UPDATE(64)

static inline __attribute__((always_inline)) void
scatter_one(uint32_t size, gvec_instruction in, void *element, gvec_word value, bool shared)
{
    if (in.target == GVEC_STORE && size == 4)
        __atomic_store_n((uint32_t *)element, (uint32_t)value, __ATOMIC_RELAXED);
    else if (in.target == GVEC_STORE && size == 8)
        __atomic_store_n((uint64_t *)element, value, __ATOMIC_RELAXED);
    else if (size == 8)
        update_64(element, in, value, shared);
    else if (size == 4)
        update_32(element, in, value, shared);
    else if (size == 2)
        update_16(element, in, value, shared);
    else
        update_8(element, in, value, shared);
}

static inline __attribute__((always_inline)) void
scatter_each(uint32_t type, const gvec_machine *machine, gvec_instruction in, gvec_lanes indices,
             const gvec_word *values)
{
    const gvec_word stride = machine->words[in.c + GVEC_AT_INDEX_STRIDE] * gvec_storage_size(type);

    EACH_ELEMENT(machine, in, {
        const gvec_word index = gvec_lane(indices, 8, i);

        if (gvec_as_i64(index) >= 0)
            scatter_one(gvec_storage_size(type), in, gvec_pointer(address + index * stride),
                        values[i], machine->shared);
    });
}

typedef struct table_cell {
    gvec_word value;
    uint32_t key;
} table_cell;

static void empty_cell(const gvec_word *record, gvec_instruction in, const table_cell *cell)
{
    const uint32_t size = gvec_storage_size(in.type);

    if (cell->key != GVEC_NO_KEY)
        scatter_one(size, in, gvec_pointer(gvec_address_of_key(record, size, cell->key)),
                    cell->value, true);
}

static inline gvec_word combined(uint32_t opcode, gvec_word a, gvec_word b)
{
#define ADD_CASE(k)                                                                                \
    case GVEC_ADD_##k:                                                                             \
        return GVEC_ON_WORDS(ADD, k, k, a, b, 0);
    switch (opcode) {
        ADD_CASE(i32)
        ADD_CASE(i64)
        ADD_CASE(f32)
        ADD_CASE(f64)
    default:
        return gvec_apply(opcode, a, b, 0);
    }
}

static inline __attribute__((always_inline)) void
scatter_to_table(uint32_t type, const gvec_machine *machine, gvec_instruction in,
                 gvec_lanes indices, const gvec_word *values)
{
    const gvec_word *own = machine->words + in.c;
    const gvec_word stride = own[GVEC_AT_INDEX_STRIDE] * gvec_storage_size(type);
    const gvec_table table = gvec_decode_table(own[GVEC_AT_TABLE_SHAPE]);
    table_cell *cells = (table_cell *)(machine->tables + table.offset);

    EACH_ELEMENT(machine, in, {
        const gvec_word index = gvec_lane(indices, 8, i);
        const uint32_t key = gvec_key_at(own, gvec_storage_size(type), address + index * stride);
        table_cell *cell = &cells[key & (table.cells - 1)];

        if (gvec_as_i64(index) < 0)
            continue;
        if (cell->key == key) {
            cell->value = combined(in.target, cell->value, values[i]);
        } else {
            empty_cell(own, in, cell);
            cell->value = values[i];
            cell->key = key;
        }
    });
}

void gvec_cpu_reset_tables(const gvec_machine *machine, const gvec_pass *pass, bool hold_updates)
{
    for (uint32_t at = pass->data_words;
         machine->shared && pass->table_bytes && at < pass->word_count; at++) {
        const gvec_instruction in = gvec_decode_instruction(pass->words[at]);

        if (!gvec_has_table(in))
            continue;

        const gvec_table table = gvec_decode_table(pass->words[in.c + GVEC_AT_TABLE_SHAPE]);
        table_cell *cells = (table_cell *)(machine->tables + table.offset);

        for (uint32_t i = 0; i < table.cells; i++) {
            if (hold_updates)
                empty_cell(pass->words + in.c, in, &cells[i]);
            cells[i].key = GVEC_NO_KEY;
        }
    }
}

void gvec_cpu_scatter(const gvec_machine *machine, gvec_instruction in, gvec_lanes index,
                      gvec_lanes value)
{
    const gvec_word *values =
        gvec_machine_words(machine, value, in.layout & 1, gvec_machine_workbench(machine));

    if (machine->shared && gvec_has_table(in))
        BY_SIZE(in, scatter_to_table, machine, in, index, values);
    else
        BY_SIZE(in, scatter_each, machine, in, index, values);
}
