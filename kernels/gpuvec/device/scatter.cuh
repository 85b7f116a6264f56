// SPDX-License-Identifier: MIT
// The scatter step. Its updates are atomic, and round as the same arithmetic does anywhere else.
//
// An Update has an opcode, the element's type, and updated(bits, value), as gvec_updated has them.
#pragma once

#include "memory.cuh"

namespace gvec
{

template <class Unit, class Update>
GVEC_STEP void swap_until_updated(Update update, gvec_word address, gvec_word value)
{
    // A narrow element is swapped with the neighbours that share its 32 bits.
    const uint32_t shift = static_cast<uint32_t>(address % sizeof(Unit)) * 8;
    const Unit mask = static_cast<Unit>(~0ULL >> (64 - 8 * gvec_storage_size(update.type)));
    Unit *unit = &memory_at<Unit>(address - address % sizeof(Unit));

    for (Unit seen = *static_cast<volatile Unit *>(unit);;) {
        const Unit element = static_cast<Unit>(update.updated(seen >> shift & mask, value)) & mask;
        const Unit expected = seen;

        // Most of a min's or a max's updates change nothing.
        if (element == (seen >> shift & mask))
            return;
        seen = atomicCAS(unit, expected, (expected & ~(mask << shift)) | element << shift);
        if (seen == expected)
            return;
    }
}

template <class Update>
__device__ __noinline__ void update_by_swapping(Update update, gvec_word address, gvec_word value)
{
    if (gvec_storage_size(update.type) == 8)
        swap_until_updated<unsigned long long>(update, address, value);
    else
        swap_until_updated<unsigned>(update, address, value);
}

#define GVEC_IS_INTEGER(opcode, name)                                                              \
    ((opcode) == GVEC_##name##_i32 || (opcode) == GVEC_##name##_u32 ||                             \
     (opcode) == GVEC_##name##_i64 || (opcode) == GVEC_##name##_u64)

// These wrap, so an operand's bits above the element's do not matter.
template <class Unit>
GVEC_STEP bool update_integer(uint32_t opcode, Unit *element, Unit value)
{
    if (GVEC_IS_INTEGER(opcode, ADD))
        gpu::add_in_global(element, value);
    else if (GVEC_IS_INTEGER(opcode, SUBTRACT))
        gpu::add_in_global(element, Unit{0} - value);
    else if (GVEC_IS_INTEGER(opcode, AND))
        gpu::and_in_global(element, value);
    else if (GVEC_IS_INTEGER(opcode, OR))
        gpu::or_in_global(element, value);
    else if (GVEC_IS_INTEGER(opcode, XOR))
        gpu::xor_in_global(element, value);
    else
        return false;
    return true;
}

// False if the hardware has no instruction that gives the right bits.
GVEC_STEP bool update_in_hardware(uint32_t opcode, uint32_t type, gvec_word address,
                                  gvec_word value)
{
    // The f32 instruction flushes subnormals, which cannot show in a sum with a term this large.
    constexpr float least_safe_term = 0x1p-100F;

    if (type == GVEC_STORED_F32) {
        const float term = opcode == GVEC_ADD_f32 ? gvec_as_f32(value) : -gvec_as_f32(value);

        if ((opcode != GVEC_ADD_f32 && opcode != GVEC_SUBTRACT_f32) ||
            fabsf(term) < least_safe_term)
            return false;
        gpu::add_in_global(&memory_at<float>(address), term);
        return true;
    }
    if (type == GVEC_STORED_F64) {
        if (opcode != GVEC_ADD_f64 && opcode != GVEC_SUBTRACT_f64)
            return false;
        gpu::add_in_global(&memory_at<double>(address),
                           opcode == GVEC_ADD_f64 ? gvec_as_f64(value) : -gvec_as_f64(value));
        return true;
    }
    if (gvec_storage_size(type) == 8)
        return update_integer(opcode, &memory_at<uint64_t>(address), value);
    return gvec_storage_size(type) == 4 &&
           update_integer(opcode, &memory_at<uint32_t>(address), static_cast<uint32_t>(value));
}

template <class Update>
GVEC_STEP void update_element(Update update, gvec_word address, gvec_word value)
{
    if (!update_in_hardware(update.opcode, update.type, address, value))
        update_by_swapping(update, address, value);
}

// Calls take(i, address) for each item whose index is good.
template <class Cursor, class Indices, class Take>
GVEC_STEP void for_each_target(uint32_t type, const gvec_word *record, const Cursor &at,
                               const Indices &index, Take take)
{
    const uint32_t size = gvec_storage_size(type);
    const places to = places_of(record, GVEC_LAYOUT_STRIDED, at, size);
    const gvec_word stride = record[GVEC_AT_INDEX_STRIDE] * size;

    GVEC_EACH (i, Cursor::count)
        if (is_indexed(at, i, index[i]))
            take(i, to[i] + good_index(index[i]) * stride);
}

template <class Update, class Cursor, class Indices, class Values>
GVEC_STEP void scatter(Update update, const gvec_word *record, const Cursor &at,
                       const Indices &index, const Values &values)
{
    for_each_target(update.type, record, at, index, [&](int32_t i, gvec_word address) {
        if (update.opcode == GVEC_STORE)
            gvec_write_bits(address, gvec_storage_size(update.type), values[i]);
        else
            update_element(update, address, values[i]);
    });
}

} // namespace gvec
