// SPDX-License-Identifier: MIT
// The bytecode interpreter. One dispatch serves a thread's eight elements, and the last result
// stays in registers.
#pragma once

#include "gpuvec/program/find.h"
#include "gpuvec/program/search.h"
#include "kernels.cuh"
#include "slots.cuh"

namespace gvec
{

static __device__ __noinline__ gvec_word apply_any(uint32_t opcode, gvec_word a, gvec_word b,
                                                   gvec_word c)
{
    return gvec_apply_inline(opcode, a, b, c);
}

static __device__ __noinline__ lanes search_any(const gvec_word *record, uint32_t type,
                                                uint32_t kind, lanes values)
{
#pragma unroll 1
    for (gvec_word &value : values.item)
        value = gvec_search(record, type, kind, value);
    return values;
}

static __device__ __noinline__ lanes find_any(const gvec_word *record, uint32_t type, uint32_t kind,
                                              lanes values)
{
    const gpusparse_view view = gvec_view_in(record, type);

#pragma unroll 1
    for (gvec_word &value : values.item) {
        gvec_trail none = {0, false};

        value = gvec_find(&view, kind, value, &none);
    }
    return values;
}

template <int32_t Threads>
class interpreter
{
  public:
    GVEC_STEP explicit interpreter(spilled_slots spilled)
        : slots(spilled.address, spilled.block_bytes)
    {
    }

    // owner.own_step(words, in, at, a) runs the steps that only a map or only a fold has, and says
    // if it gave a value. A lambda would not always be inlined, and `a` would leave its registers.
    // AnyShape says that the tile's shape is known only at run time.
    template <bool AnyShape = false, bool MayLoop = false, class Owner>
    GVEC_STEP void run(const gvec_word *words, gvec_code code, const cursor &tile,
                       const Owner &owner) const
    {
        lanes a = splat(0);

#pragma unroll 1
        for (uint32_t next = code.first; next < code.first + code.count; next++) {
            const gvec_instruction in = gvec_decode_instruction(words[next]);
            const cursor at = AnyShape ? for_one_step(tile) : tile;

            if (in.opcode == GVEC_LOAD) {
                slots.start_load(words, in, at);
                continue;
            }
            slots.finish_loads();
            if (in.a)
                a = operand(words, in.a);
            if (in.opcode > GVEC_YIELD)
                compute(words, in, a);
            else if (in.opcode == GVEC_SELECT)
                a = apply(SELECT(), a, operand(words, in.b), operand(words, in.c));
            else if (MayLoop && in.opcode >= GVEC_CARRY && in.opcode <= GVEC_AGAIN)
                next += in.c ? jump(in, at, a) : 0;
            else if (!address(words, in, at, a) && !owner.own_step(words, in, at, a))
                continue;
            if (in.target)
                slots.write(in.target, a);
        }
    }

    GVEC_STEP lanes operand(const gvec_word *words, uint32_t source) const
    {
        return source >> GVEC_INDEX_BITS == GVEC_FROM_WORD ? splat(words[source & GVEC_INDEX_MASK])
                                                           : slots.read(source);
    }

    // Runs a step that finds or follows indices, and says if it was one.
    GVEC_STEP bool address(const gvec_word *words, gvec_instruction in, const cursor &at,
                           lanes &a) const
    {
        if (in.opcode == GVEC_GATHER)
            a = gather_any(words, in, at, a);
        else if (in.opcode == GVEC_BOUND)
            a = bound(words, in, at, a, operand(words, in.b));
        else if (in.opcode == GVEC_COORDINATE)
            a = coordinates(words, in, at);
        else if (in.opcode == GVEC_SEARCH)
            a = search_any(words + in.c, in.type, in.b, a);
        else if (in.opcode == GVEC_FIND)
            a = find_any(words + in.c, in.type, in.b, a);
        else
            return false;
        return true;
    }

    // The loop stays rolled, to keep the code small, so the items rotate through its one register.
    GVEC_STEP void call_on_each(const gvec_word *words, gvec_instruction in, lanes &a) const
    {
        lanes b = second_operand(words, in);

#pragma unroll 1
        for (int32_t turn = 0; turn < GVEC_ITEMS; turn++) {
            const gvec_word result = apply_any(in.opcode, a.item[0], b.item[0], 0);

            GVEC_EACH (i, GVEC_ITEMS - 1) {
                a.item[i] = a.item[i + 1];
                b.item[i] = b.item[i + 1];
            }
            a.item[GVEC_ITEMS - 1] = result;
        }
    }

    const slot_file<Threads> slots;

  private:
    // The compiler would work out each item's offsets for every kind of step beforehand, and spill
    // them.
    static GVEC_STEP cursor for_one_step(cursor at)
    {
        at.quad_rows = gpu::kept_in_loop(at.quad_rows);
        at.quad_columns = gpu::kept_in_loop(at.quad_columns);
        at.item_columns = gpu::kept_in_loop(at.item_columns);
        at.present = gpu::kept_in_loop(at.present);
        return at;
    }

    // For a LOOP or an AGAIN, whose count is in a. A warp goes on while any of its items does.
    GVEC_STEP int32_t jump(gvec_instruction in, const cursor &at, lanes &a) const
    {
        const bool again = in.opcode == GVEC_AGAIN;
        bool holds = !in.b && at.present;

        if (in.b) {
            const lanes test = slots.template read_as<uint32_t>(in.b);

            GVEC_EACH (i, GVEC_ITEMS)
                holds |= at.has(i) && test.item[i];
        }
        a = splat(a.item[0] - again);
        if (gpu::any_lane(holds && a.item[0]))
            return again ? -static_cast<int32_t>(in.c) : 0;
        return again ? 0 : static_cast<int32_t>(in.c);
    }

    GVEC_STEP lanes second_operand(const gvec_word *words, gvec_instruction in) const
    {
        return operand(words, in.b ? in.b : GVEC_FROM_WORD << GVEC_INDEX_BITS);
    }

    GVEC_STEP void compute(const gvec_word *words, gvec_instruction in, lanes &a) const
    {
#define GVEC_UNROLL_LIGHT(name, k, operands)                                                       \
    case GVEC_##name##_##k:                                                                        \
        a = apply(name##_##k(), a, b, (operands) == 3 ? operand(words, in.c) : b);                 \
        break;
#define GVEC_UNROLL_SLOW(name, k, operands) GVEC_UNROLL_LIGHT(name, k, operands)
#define GVEC_UNROLL_HEAVY(name, k, operands) static_assert((operands) < 3, "calls take two");
#define GVEC_UNROLL_MATH(name, k, operands) GVEC_UNROLL_HEAVY(name, k, operands)
#define GVEC_UNROLL(name, k, spelling, operands, result, cost, value)                              \
    GVEC_UNROLL_##cost(name, k, operands)
        const lanes b = second_operand(words, in);

        switch (in.opcode) {
            GVEC_OPERATIONS(GVEC_UNROLL)
        default:
            call_on_each(words, in, a);
        }
    }
};

} // namespace gvec
