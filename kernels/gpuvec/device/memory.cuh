// SPDX-License-Identifier: MIT
// The steps that read, write or find places in memory: load, store, coordinate and gather.
//
// Bits is the unsigned type of an element's size. Values is anything that gives a word for an item.
#pragma once

#include "cursor.cuh"
#include "gpuvec/program/bends.h"

namespace gvec
{

template <bool MayBend>
struct any_access {
    static constexpr bool may_bend = MayBend, is_straight = false, is_aligned = false;
    const gvec_word *record;
    uint32_t layout;
    uint32_t bends;
};

// first + row * row_stride + column * column_stride, for each of a cursor's items.
struct places {
    gvec_word first;
    gvec_word row_stride;
    gvec_word column_stride;
    const cursor &at;

    GVEC_STEP gvec_word operator[](int32_t i) const
    {
        return first + at.rows_to(i) * row_stride + at.columns_to(i) * column_stride;
    }
};

GVEC_STEP places places_of(const gvec_word *record, uint32_t layout, const cursor &at,
                           uint32_t size)
{
    const gvec_word row_stride = record[GVEC_AT_ROW_STRIDE] * size;
    const gvec_word column_stride = layout == GVEC_LAYOUT_STRIDED
                                        ? record[GVEC_AT_COLUMN_STRIDE] * size
                                    : layout == GVEC_LAYOUT_CONSTANT ? 0
                                                                     : size;

    return {record[GVEC_AT_ADDRESS] + at.row * row_stride + at.column * column_stride, row_stride,
            column_stride, at};
}

// The same, with the jumps that program/bends.h describes. A row's are found once for its items.
struct bent_places {
    places straight;
    gvec_word to_second_quad;
    int32_t columns_to_bend;
    gvec_word jump;

    GVEC_STEP gvec_word operator[](int32_t i) const
    {
        return straight[i] + (i >= GVEC_QUAD ? to_second_quad : 0) +
               (straight.at.columns_to(i) >= columns_to_bend ? jump : 0);
    }
};

template <class Access>
GVEC_STEP auto places_of(Access access, const cursor &at, uint32_t size)
{
    const gvec_word *record = access.record;

    if constexpr (Access::may_bend) {
        bent_places bent = {places_of(record, access.layout, at, size), 0, 0, 0};

        if (access.bends % GVEC_BENDS_COLUMNS) {
            const gvec_word jumps = gvec_row_jumps(record, access.bends, at.row);

            bent.straight.first += jumps * size;
            if (at.quad_rows)
                bent.to_second_quad =
                    (gvec_row_jumps(record, access.bends, at.row + at.quad_rows) - jumps) * size;
        }
        if (access.bends & GVEC_BENDS_COLUMNS) {
            const int64_t distance = static_cast<int64_t>(record[GVEC_AT_BEND_COLUMN]) - at.column;

            bent.columns_to_bend =
                static_cast<int32_t>(gvec_min_i64(gvec_max_i64(distance, 0), GVEC_TILE));
            bent.jump = record[GVEC_AT_BEND_JUMP] * size;
        }
        return bent;
    } else {
        return places_of(record, access.layout, at, size);
    }
}

template <class T>
GVEC_STEP T &memory_at(gvec_word address)
{
    return *static_cast<T *>(gvec_pointer(address));
}

GVEC_STEP void prefetch(gvec_word address)
{
    gpu::prefetch_line(reinterpret_cast<const void *>(address));
}

// As much of a quad as one instruction can move.
template <class Bits>
struct alignas(sizeof(Bits) == 8 ? 16 : GVEC_QUAD * sizeof(Bits)) packet {
    static constexpr int32_t count = sizeof(Bits) == 8 ? 2 : GVEC_QUAD;
    Bits item[count];
};

// A function would hide from the compiler's front end that this is often a constant.
#define GVEC_MOVES_PACKETS(place, at)                                                              \
    ((at).known != presence::each && (place).layout == GVEC_LAYOUT_ALIGNED &&                      \
     ((at).known == presence::all || (at).present == all_items))

// These two move one aligned quad. They are written out, since a loop is slow to compile.
template <class Bits>
GVEC_STEP void load_quad(gvec_word address, Bits *quad)
{
    constexpr int32_t count = packet<Bits>::count;
    const packet<Bits> *packets = &memory_at<const packet<Bits>>(address);
    const packet<Bits> first = packets[0], last = packets[GVEC_QUAD / count - 1];

    quad[0] = first.item[0];
    quad[1] = first.item[1];
    quad[2] = last.item[count - 2];
    quad[3] = last.item[count - 1];
}

template <class Bits, class Values>
GVEC_STEP void store_quad(gvec_word address, const Values &values, int32_t first)
{
    const Bits a = Bits(values[first]), b = Bits(values[first + 1]);
    const Bits c = Bits(values[first + 2]), d = Bits(values[first + 3]);

    if constexpr (sizeof(Bits) == 8) {
        memory_at<packet<Bits>>(address) = {{a, b}};
        memory_at<packet<Bits>>(address + sizeof(packet<Bits>)) = {{c, d}};
    } else if constexpr (sizeof(Bits) == 4) {
        gpu::store_at_once(&memory_at<uint4>(address), {a, b, c, d});
    } else {
        memory_at<packet<Bits>>(address) = {{a, b, c, d}};
    }
}

static_assert(GVEC_ITEMS == 2 * GVEC_QUAD, "a thread has two quads");

// The commonest tiles of generated code, whole and ragged, which need none of the other cases.
template <class Access, class Cursor>
constexpr bool moves_quads = Cursor::known == presence::all &&Access::is_aligned;
template <class Access, class Cursor>
constexpr bool moves_some =
    Cursor::known == presence::each &&Cursor::count == GVEC_ITEMS &&Access::is_straight;

template <class Bits, class Access, class Cursor>
GVEC_STEP void load(Access source, const Cursor &at, Bits *bits)
{
    const auto from = places_of(source, at, sizeof(Bits));

    if constexpr (Cursor::prefetches) {
        if (source.layout >= GVEC_LAYOUT_PACKED && at.ahead)
            prefetch(from[0] + at.ahead * sizeof(Bits));
    }
    if constexpr (moves_some<Access, Cursor>) {
        const gvec_word stride = at.item_columns * from.column_stride;

        bits[0] = bits[1] = bits[2] = bits[3] = bits[4] = bits[5] = bits[6] = bits[7] = 0;
        gpu::load_some(reinterpret_cast<const Bits *>(from.first), stride, at.present, bits);
        gpu::load_some(reinterpret_cast<const Bits *>(from[GVEC_QUAD]), stride,
                       at.present >> GVEC_QUAD, bits + GVEC_QUAD);
    } else if constexpr (moves_quads<Access, Cursor>) {
        load_quad(from.first, bits);
        load_quad(from[GVEC_QUAD], bits + GVEC_QUAD);
    } else if (GVEC_MOVES_PACKETS(source, at)) {
        load_quad(from[0], bits);
        load_quad(from[GVEC_QUAD], bits + GVEC_QUAD);
    } else if (source.layout == GVEC_LAYOUT_CONSTANT) {
        // Absent items get their row's value too, so that what depends on it alone is computed
        // once.
        const Bits first = at.present ? memory_at<const Bits>(from[0]) : 0;
        const bool has_next_row = at.quad_rows && at.present >> GVEC_QUAD;
        const Bits second = has_next_row ? memory_at<const Bits>(from[GVEC_QUAD]) : first;

        GVEC_EACH (i, Cursor::count)
            bits[i] = i < GVEC_QUAD ? first : second;
    } else if constexpr (Cursor::streams) {
        GVEC_EACH (i, Cursor::count)
            bits[i] = gpu::load_streaming(&memory_at<const Bits>(from[i]));
    } else {
        GVEC_EACH (i, Cursor::count)
            bits[i] = at.has(i) ? memory_at<const Bits>(from[i]) : 0;
    }
}

// A quad of 8-byte elements takes two stores. Neighbouring lanes trade halves, so that each store
// fills whole sectors of memory.
template <class Values>
GVEC_STEP void store_in_pairs(gvec_word address, const Values &values, int32_t first_item)
{
    const bool odd = threadIdx.x & 1;
    packet<uint64_t> first, second;

    GVEC_EACH (i, 2) {
        const gvec_word low = values[first_item + i];
        const gvec_word high = values[first_item + 2 + i];
        const gvec_word traded = gpu::shuffle_xor(odd ? low : high, 1);

        first.item[i] = odd ? traded : low;
        second.item[i] = odd ? high : traded;
    }
    address -= odd ? sizeof first : 0;
    memory_at<packet<uint64_t>>(address) = first;
    memory_at<packet<uint64_t>>(address + 2 * sizeof first) = second;
}

template <class Bits, class Access, class Cursor, class Values>
GVEC_STEP void store(Access target, const Cursor &at, const Values &values)
{
    const auto to = places_of(target, at, sizeof(Bits));

    if constexpr (Cursor::count == 1) {
        if (at.has(0))
            memory_at<Bits>(to[0]) = Bits(values[0]);
    } else if constexpr (moves_some<Access, Cursor>) {
        const gvec_word stride = at.item_columns * to.column_stride;

        gpu::store_some(reinterpret_cast<Bits *>(to.first), stride, at.present, Bits(values[0]),
                        Bits(values[1]), Bits(values[2]), Bits(values[3]));
        gpu::store_some(reinterpret_cast<Bits *>(to[GVEC_QUAD]), stride, at.present >> GVEC_QUAD,
                        Bits(values[4]), Bits(values[5]), Bits(values[6]), Bits(values[7]));
    } else if constexpr (moves_quads<Access, Cursor> && sizeof(Bits) < 8) {
        store_quad<Bits>(to.first, values, 0);
        store_quad<Bits>(to[GVEC_QUAD], values, GVEC_QUAD);
    } else if (sizeof(Bits) == 8 && GVEC_MOVES_PACKETS(target, at) && at.in_pairs) {
        store_in_pairs(to[0], values, 0);
        store_in_pairs(to[GVEC_QUAD], values, GVEC_QUAD);
    } else if (GVEC_MOVES_PACKETS(target, at)) {
        store_quad<Bits>(to[0], values, 0);
        store_quad<Bits>(to[GVEC_QUAD], values, GVEC_QUAD);
    } else {
        GVEC_EACH (i, Cursor::count)
            if (at.has(i))
                memory_at<Bits>(to[i]) = static_cast<Bits>(values[i]);
    }
}

template <class Access>
GVEC_STEP gvec_word coordinate(Access access, const cursor &at, int32_t i)
{
    return places_of(access, at, 1)[i];
}

GVEC_STEP bool is_indexed(const cursor &at, int32_t i, gvec_word index)
{
    return at.has(i) && static_cast<int64_t>(index) >= 0;
}

GVEC_STEP gvec_word good_index(gvec_word index)
{
    return index;
}

template <bool IsPacked, class Bits, class Cursor, class Values>
GVEC_STEP void gather(const gvec_word *record, const Cursor &at, const Values &index, Bits *bits)
{
    const places from = IsPacked ? places{record[GVEC_AT_ADDRESS], 0, 0, at}
                                 : places_of(record, GVEC_LAYOUT_STRIDED, at, sizeof(Bits));
    const gvec_word stride = (IsPacked ? 1 : record[GVEC_AT_INDEX_STRIDE]) * sizeof(Bits);

    GVEC_EACH (i, Cursor::count)
        bits[i] = is_indexed(at, i, index[i])
                      ? memory_at<const Bits>(from[i] + good_index(index[i]) * stride)
                      : 0;
}

} // namespace gvec
