// SPDX-License-Identifier: MIT
// Interprets one tile of a piece that has one row.
//
// Light arithmetic, and plain loads and stores of whole tiles, run inline. All else is a call,
// which keeps its addressing from taking the registers that the inline steps need. Any call in the
// loop makes the compiler dispatch thread by thread, so pieces that need none get a loop of their
// own. In the other loop, unaligned loads and stores of whole tiles run inline too.
#pragma once

#include <type_traits>

#include "piece.cuh"

namespace gvec
{

using flat_interpreter = interpreter<GVEC_LANES>;

GVEC_INLINE bool is_plain_access(gvec_instruction in)
{
    return in.layout == GVEC_LAYOUT_ALIGNED && gvec_storage_size(in.type) >= 4;
}

// The same, but for its alignment.
GVEC_INLINE bool is_packed_access(gvec_instruction in)
{
    return in.layout == GVEC_LAYOUT_PACKED && !in.b && gvec_storage_size(in.type) >= 4;
}

GVEC_INLINE bool is_plain_reduction(gvec_instruction in)
{
    return in.type != GVEC_ARGMIN;
}

GVEC_STEP gvec_code flat_code(const gvec_word *piece)
{
    gvec_code code = gvec_decode_code(piece[GVEC_PIECE_CODE]);

    code.walk = code.walk == GVEC_WALK_MAP ? GVEC_WALK_MAP : GVEC_WALK_WHOLE;
    code.width_log2 = GVEC_LANES_LOG2;
    code.flat = true;
    return code;
}

GVEC_STEP cursor any_cursor(const gvec_word *piece, int64_t column)
{
    const gvec_code code = flat_code(piece);
    const gvec_geometry geometry = gvec_piece_geometry(piece, code);
    cursor at = cursor_in_tile(code, 0, column, geometry.columns);

    at.present = items_inside(at, geometry);
    at.in_pairs = false;
    return at;
}

// This is apart from the other steps, because the last result has to outlive it.
static __device__ __noinline__ void call_load(const gvec_word *words, uint32_t piece,
                                              int64_t column, gvec_word instruction)
{
    slot_file<GVEC_LANES>(0, 0).start_load(words, gvec_decode_instruction(instruction),
                                           any_cursor(words + piece, column));
}

static __device__ __noinline__ lanes call_step(const gvec_word *words, uint32_t piece,
                                               int64_t column, gvec_word instruction, lanes a)
{
    const flat_interpreter machine(spilled_slots{});
    const gvec_instruction in = gvec_decode_instruction(instruction);
    const gvec_code code = flat_code(words + piece);
    const cursor at = any_cursor(words + piece, column);

    if (in.opcode > GVEC_YIELD)
        machine.call_on_each(words, in, a);
    else if (in.opcode == GVEC_FINISH)
        a = finish_any(words, in);
    else if (!machine.address(words, in, at, a))
        interpreted_piece{machine, code}.take_effect(words, in, at, a);
    return a;
}

// The last result has one set of registers for each size, so that no operation has to move it.
template <bool MayCall>
class flat_tile
{
  public:
    GVEC_STEP flat_tile(const gvec_word *pass_words, slot_file<GVEC_LANES> own_slots,
                        uint32_t piece_word, int64_t first_column, bool whole,
                        int32_t columns_ahead)
        : words(pass_words), slots(own_slots), piece(piece_word), column(first_column),
          is_whole(whole), ahead(columns_ahead)
    {
    }

    GVEC_STEP void run(gvec_code code)
    {
#pragma unroll 1
        for (uint32_t next = code.first; next < code.first + code.count; next++)
            step(words[next]);
    }

  private:
    GVEC_STEP void step(gvec_word instruction)
    {
        const gvec_instruction in = gvec_decode_instruction(instruction);
        const bool moves_packets = is_whole && is_plain_access(in);
        const bool moves_items = MayCall && is_whole && is_packed_access(in);
        const uint32_t size = gvec_storage_size(in.type);

        if (in.opcode == GVEC_LOAD) {
            if (moves_packets && size == 4)
                start_load(in, GVEC_STORED_U32);
            else if (moves_packets)
                start_load(in, GVEC_STORED_U64);
            else if (moves_items && size == 4)
                slots.start_load(words, restated(in, GVEC_STORED_U32, GVEC_LAYOUT_PACKED),
                                 item_by_item());
            else if (moves_items)
                slots.start_load(words, restated(in, GVEC_STORED_U64, GVEC_LAYOUT_PACKED),
                                 item_by_item());
            else if (MayCall)
                call_load(words, piece, column, instruction);
            else
                load_scalar(in);
            return;
        }
        slots.finish_loads();
        fetch(in.a);

        // The size of the operand for a step that is not inline.
        uint32_t called_size = 0;

#define GVEC_FLAT_LIGHT(name, k, operands, result)                                                 \
    compute<name##_##k, gvec_##k, gvec_##result, operands>(in);
#define GVEC_FLAT_SLOW GVEC_FLAT_LIGHT
#define GVEC_FLAT_HEAVY(name, k, operands, result) called_size = sizeof(gvec_##k);
#define GVEC_FLAT_MATH GVEC_FLAT_HEAVY
#define GVEC_FLAT_CASE(name, k, spelling, operands, result, cost, value)                           \
    case GVEC_##name##_##k:                                                                        \
        GVEC_FLAT_##cost(name, k, operands, result) break;
        switch (in.opcode) {
            GVEC_OPERATIONS(GVEC_FLAT_CASE)
        case GVEC_SELECT:
            if (in.layout)
                select<uint64_t>(in);
            else
                select<uint32_t>(in);
            break;
        case GVEC_STORE:
            if (moves_packets && size == 4)
                return store_any(words, restated(in, GVEC_STORED_U32), whole_cursor(),
                                 last<uint32_t>());
            if (moves_packets)
                return store_any(words, restated(in, GVEC_STORED_U64), whole_cursor(),
                                 last<uint64_t>());
            if (moves_items && size == 4)
                return store_any(words, restated(in, GVEC_STORED_U32, GVEC_LAYOUT_PACKED),
                                 item_by_item(), last<uint32_t>());
            if (moves_items)
                return store_any(words, restated(in, GVEC_STORED_U64, GVEC_LAYOUT_PACKED),
                                 item_by_item(), last<uint64_t>());
            called_size = size;
            break;
        case GVEC_REDUCE:
            if (is_whole && is_plain_reduction(in))
                return reduce(in);
            called_size = 8;
            break;
        case GVEC_SEARCH:
        case GVEC_FIND:
            called_size = gvec_kind_is_wide(static_cast<gvec_kind>(in.b)) ? 8 : 4;
            break;
        default:
            called_size = 8;
        }
        if (MayCall && called_size) {
            keep_both(call_step(words, piece, column, instruction,
                                called_size == 8 ? last<uint64_t>() : last<uint32_t>()));
            if (in.opcode == GVEC_STORE || in.opcode == GVEC_SCATTER || in.opcode == GVEC_REDUCE)
                return;
        }
        if (in.target >> GVEC_INDEX_BITS == GVEC_FROM_NARROW_SLOT)
            slots.write_as<uint32_t>(in.target, last<uint32_t>());
        else if (in.target)
            slots.write_as<uint64_t>(in.target, last<uint64_t>());
    }

    template <class Kind>
    GVEC_STEP lanes last() const
    {
        lanes value;

        GVEC_EACH (i, GVEC_ITEMS)
            value.item[i] = sizeof(Kind) == 8 ? wide[i] : narrow[i];
        return value;
    }

    template <class Kind>
    GVEC_STEP void keep(const lanes &value)
    {
        GVEC_EACH (i, GVEC_ITEMS) {
            if (sizeof(Kind) == 8)
                wide[i] = value.item[i];
            else
                narrow[i] = static_cast<uint32_t>(value.item[i]);
        }
    }

    GVEC_STEP void keep_both(const lanes &value)
    {
        keep<uint32_t>(value);
        keep<uint64_t>(value);
    }

    template <class Kind>
    GVEC_STEP lanes operand(uint32_t source) const
    {
        if (source >> GVEC_INDEX_BITS == GVEC_FROM_WORD)
            return splat(words[source & GVEC_INDEX_MASK]);
        return slots.read_as<std::conditional_t<sizeof(Kind) == 8, uint64_t, uint32_t>>(source);
    }

    GVEC_STEP void fetch(uint32_t source)
    {
        if (!source)
            return;
        if (source >> GVEC_INDEX_BITS == GVEC_FROM_NARROW_SLOT)
            keep<uint32_t>(slots.read_as<uint32_t>(source));
        else if (source >> GVEC_INDEX_BITS == GVEC_FROM_WIDE_SLOT)
            keep<uint64_t>(slots.read_as<uint64_t>(source));
        else
            keep_both(splat(words[source & GVEC_INDEX_MASK]));
    }

    template <class Operation, class Kind, class Result, int32_t Operands>
    GVEC_STEP void compute(gvec_instruction in)
    {
        const lanes a = last<Kind>();

        keep<Result>(apply(Operation(), a, Operands > 1 ? operand<Kind>(in.b) : a,
                           Operands > 2 ? operand<Kind>(in.c) : a));
    }

    template <class Kind>
    GVEC_STEP void select(gvec_instruction in)
    {
        keep<Kind>(apply(SELECT(), last<uint32_t>(), operand<Kind>(in.b), operand<Kind>(in.c)));
    }

    GVEC_STEP cursor whole_cursor() const
    {
        return cursor_in_tile({0, 0, GVEC_WALK_MAP, GVEC_LANES_LOG2, true, false}, 0, column, 0);
    }

    // A piece with an unaligned access may be striped.
    GVEC_STEP cursor item_by_item() const
    {
        return cursor_in_tile(flat_code(words + piece), 0, column, 0);
    }

    // What the caller has tested, so that the compiler drops the other cases.
    static GVEC_STEP gvec_instruction restated(gvec_instruction in, uint32_t type,
                                               uint32_t layout = GVEC_LAYOUT_ALIGNED)
    {
        in.type = type;
        in.layout = layout;
        in.b = 0; // one row has no row bends, and what is aligned no column bend
        return in;
    }

    GVEC_STEP void start_load(gvec_instruction in, uint32_t type) const
    {
        const gvec_word next = column + ahead + threadIdx.x * GVEC_ITEMS;

        slots.start_load(words, restated(in, type), whole_cursor());
        if (ahead)
            prefetch(words[in.c + GVEC_AT_ADDRESS] + next * gvec_storage_size(type));
    }

    GVEC_STEP void load_scalar(gvec_instruction in) const
    {
        slots.write(in.target, splat(gvec_read_element(words[in.c + GVEC_AT_ADDRESS], in.type)));
    }

    GVEC_STEP void reduce(gvec_instruction in) const
    {
        accumulator sum = slots.read_sum(in.target, false);

        __builtin_assume(in.type != GVEC_ARGMIN);
        accumulate_any(words, in, whole_cursor(), last<uint64_t>(), sum);
        slots.write_sum(in.target, false, sum);
    }

    const gvec_word *words;
    const slot_file<GVEC_LANES> slots;
    const uint32_t piece;
    const int64_t column;
    const bool is_whole;
    const int32_t ahead; // 0, or how far on each load prefetches
    uint32_t narrow[GVEC_ITEMS] = {};
    uint64_t wide[GVEC_ITEMS] = {};
};

} // namespace gvec
