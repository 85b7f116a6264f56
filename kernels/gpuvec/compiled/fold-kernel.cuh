// SPDX-License-Identifier: MIT
// The frame of a generated fold.
//
// Code has words, the constants form_bits, origin, streams and unrolled, the pass's four operators,
// and input(cursor, values, keys).
#pragma once

#include "gpuvec/device/fold.cuh"
#include "steps.cuh"

namespace gvec
{

// Items move down by one, so that a rolled loop can fill them and leave them in registers.
GVEC_STEP void shift_in(lanes &items, gvec_word last)
{
    GVEC_EACH (i, GVEC_ITEMS - 1)
        items.item[i] = items.item[i + 1];
    items.item[GVEC_ITEMS - 1] = last;
}

template <bool Streams>
struct whole_cursor : tile_cursor<presence::all> {
    // cppcheck-suppress duplInheritedMember
    static constexpr bool streams = Streams;
};

template <class Code>
struct compiled_fold : Code {
    static constexpr bool is_compiled = true;

    GVEC_STEP gvec_fold_form form() const
    {
        return gvec_decode_fold_form(Code::form_bits);
    }

    GVEC_STEP void run_whole(const cursor &at, lanes &values, lanes &keys) const
    {
        if constexpr (Code::unrolled == unrolling::none)
            run_items(at, values, keys);
        else
            Code::input(tile_cursor<presence::all>{at}, values.item, keys.item);
    }

    GVEC_STEP void run(const cursor &at, lanes &values, lanes &keys) const
    {
        if constexpr (Code::unrolled != unrolling::none) {
            // A sparse matrix would push the vector that it gathers from out of the caches.
            whole_cursor<Code::streams> whole = {{at}};

            whole.present = all_items;
            if (at.present == all_items)
                return Code::input(whole, values.item, keys.item);
        }
        run_some(at, values, keys);
    }

    GVEC_STEP void run_some(const cursor &at, lanes &values, lanes &keys) const
    {
        if constexpr (Code::unrolled == unrolling::all_tiles)
            Code::input(tile_cursor<presence::each>{at}, values.item, keys.item);
        else
            run_items(at, values, keys);
    }

    GVEC_STEP void run_items(const cursor &at, lanes &values, lanes &keys) const
    {
#pragma unroll 1
        for (int32_t i = 0; i < GVEC_ITEMS; i++) {
            gvec_word value = 0, key = 0;

            if (at.has(i))
                Code::input(item_of(at, i), &value, &key);
            shift_in(values, value);
            shift_in(keys, key);
        }
    }
};

} // namespace gvec
