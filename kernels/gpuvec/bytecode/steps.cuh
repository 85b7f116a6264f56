// SPDX-License-Identifier: MIT
// Each step on a thread's eight items, for an instruction that is known only at run time.
#pragma once

#include "gpuvec/device/reduce.cuh"
#include "gpuvec/device/scatter.cuh"
#include "gpuvec/program/update.h"

namespace gvec
{

#define GVEC_DEFINE_OPERATION_TYPE(name, k, spelling, operands, result, ...)                       \
    struct name##_##k {                                                                            \
        static GVEC_STEP gvec_word on(gvec_word a, gvec_word b, gvec_word c)                       \
        {                                                                                          \
            return GVEC_ON_WORDS(name, k, result, a, b, c);                                        \
        }                                                                                          \
    };
GVEC_OPERATIONS(GVEC_DEFINE_OPERATION_TYPE)

struct SELECT {
    static GVEC_STEP gvec_word on(gvec_word a, gvec_word b, gvec_word c)
    {
        return gvec_as_i32(a) ? b : c;
    }
};

template <class Operation>
GVEC_STEP lanes apply(Operation, const lanes &a, const lanes &b, const lanes &c)
{
    lanes result;

    GVEC_EACH (i, GVEC_ITEMS)
        result.item[i] = Operation::on(a.item[i], b.item[i], c.item[i]);
    return result;
}

// ---- Memory ----

// Bends cost instructions for each item, so the usual accesses have a path without them.
template <bool MayBend>
GVEC_STEP any_access<MayBend> access_of(const gvec_word *words, gvec_instruction in)
{
    return {words + in.c, in.layout, in.b};
}

template <class Bits>
GVEC_STEP lanes widen(uint32_t type, const Bits *bits)
{
    lanes result;

    GVEC_EACH (i, GVEC_ITEMS)
        result.item[i] = sizeof(Bits) < 4 ? gvec_widen(type, bits[i]) : bits[i];
    return result;
}

// Returns function<Bits>(...), for the unsigned type of the instruction's size.
#define GVEC_RETURN_BY_SIZE(in, function, ...)                                                     \
    switch (gvec_storage_size((in).type)) {                                                        \
    case 4:                                                                                        \
        return function<uint32_t>(__VA_ARGS__);                                                    \
    case 8:                                                                                        \
        return function<uint64_t>(__VA_ARGS__);                                                    \
    case 2:                                                                                        \
        return function<uint16_t>(__VA_ARGS__);                                                    \
    default:                                                                                       \
        return function<uint8_t>(__VA_ARGS__);                                                     \
    }

template <class Bits>
GVEC_STEP lanes load_as(const gvec_word *words, gvec_instruction in, const cursor &at)
{
    Bits bits[GVEC_ITEMS];

    if (in.b)
        load(access_of<true>(words, in), at, bits);
    else
        load(access_of<false>(words, in), at, bits);
    return widen(in.type, bits);
}

GVEC_STEP lanes load_any(const gvec_word *words, gvec_instruction in, const cursor &at)
{
    GVEC_RETURN_BY_SIZE(in, load_as, words, in, at);
}

template <class Bits>
GVEC_STEP void store_as(const gvec_word *words, gvec_instruction in, const cursor &at,
                        const lanes &value)
{
    if (in.b)
        store<Bits>(access_of<true>(words, in), at, value.item);
    else
        store<Bits>(access_of<false>(words, in), at, value.item);
}

GVEC_STEP void store_any(const gvec_word *words, gvec_instruction in, const cursor &at,
                         const lanes &value)
{
    GVEC_RETURN_BY_SIZE(in, store_as, words, in, at, value);
}

template <class Bits>
GVEC_STEP lanes gather_as(const gvec_word *words, gvec_instruction in, const cursor &at,
                          const lanes &index)
{
    Bits bits[GVEC_ITEMS];

    gather<false>(words + in.c, at, index.item, bits);
    return widen(in.type, bits);
}

GVEC_STEP lanes gather_any(const gvec_word *words, gvec_instruction in, const cursor &at,
                           const lanes &index)
{
    GVEC_RETURN_BY_SIZE(in, gather_as, words, in, at, index);
}

struct any_update {
    uint32_t opcode;
    uint32_t type;

    GVEC_STEP gvec_word updated(gvec_word bits, gvec_word value) const
    {
        return gvec_updated(opcode, type, bits, value);
    }
};

GVEC_STEP void scatter_any(const gvec_word *words, gvec_instruction in, const cursor &at,
                           const lanes &index, const lanes &value)
{
    scatter(any_update{in.target, in.type}, words + in.c, at, index.item, value.item);
}

GVEC_STEP lanes coordinates(const gvec_word *words, gvec_instruction in, const cursor &at)
{
    const bent_places values =
        places_of(any_access<true>{words + in.c, GVEC_LAYOUT_STRIDED, in.b}, at, 1);
    lanes result;

    GVEC_EACH (i, GVEC_ITEMS)
        result.item[i] = values[i];
    return result;
}

GVEC_STEP lanes bound(const gvec_word *words, gvec_instruction in, const cursor &at,
                      const lanes &index, const lanes &guard)
{
    const gvec_word length = words[(in.c & GVEC_INDEX_MASK) + GVEC_AT_LENGTH];
    gvec_word greatest = 0;
    uint32_t counted = 0;
    lanes result;

    GVEC_EACH (i, GVEC_ITEMS) {
        const bool counts = at.has(i) & (gvec_as_i32(guard.item[i]) != 0);

        counted |= counts;
        greatest = gvec_max_u64(greatest, counts ? index.item[i] : 0);
        result.item[i] = counts & (index.item[i] < length) ? index.item[i] : ~0ULL;
    }
    gvec_bound(words, in, greatest, counted != 0);
    return result;
}

// ---- Reductions ----

struct any_reducer {
    uint32_t reduction;
    bool has_index;

    GVEC_STEP explicit any_reducer(uint32_t which)
        : reduction(which), has_index(which == GVEC_ARGMIN)
    {
    }
    GVEC_STEP gvec_partial identity() const
    {
        return gvec_identity(reduction);
    }
    GVEC_STEP gvec_partial combine(gvec_partial a, gvec_partial b) const
    {
        return gvec_combine(reduction, a, b);
    }
};

GVEC_STEP void accumulate_any(const gvec_word *words, gvec_instruction in, const cursor &at,
                              const lanes &value, accumulator &sum)
{
#define GVEC_ACCUMULATE_CASE(name, ...)                                                            \
    case GVEC_##name:                                                                              \
        return add_quads(any_reducer(GVEC_##name), at, value.item, sum);
    switch (in.type) {
        GVEC_REDUCTIONS(GVEC_ACCUMULATE_CASE)
    default:
        return find_least(words + in.c, at, value.item, sum);
    }
}

GVEC_STEP void write_results(const gvec_word *words, gvec_instruction in, const block_place &block,
                             const accumulator &sum)
{
    const any_reducer reducer(in.type);

    if (block.geometry.walk == GVEC_WALK_COLUMNS)
        return write_column_results(reducer, words, in, block, sum);
    if (block.geometry.walk == GVEC_WALK_ROWS)
        return write_row_results(reducer, words, in, block, sum);

    const gvec_partial result = fold_block(reducer, {sum.cell[0], sum.cell[1]});

    if (threadIdx.x == 0)
        write_block_result(words, in, block, result);
}

GVEC_STEP lanes finish_any(const gvec_word *words, gvec_instruction in)
{
    return splat(finish(any_reducer(in.type), words[in.c + GVEC_AT_ADDRESS],
                        static_cast<int64_t>(words[in.c + GVEC_AT_COUNT])));
}

} // namespace gvec
