// SPDX-License-Identifier: MIT
// The FIND step of generated code.
//
// Keys such as k + 1 ascend with k, so a warp's neighbouring keys lie in neighbouring slots. One
// key in eight is searched for in full, as an anchor, and the others only in a window that starts
// there. What a window cannot decide gets a full search too, so the order of the keys changes no
// result.
#pragma once

#include "key-types.cuh"

#include "gpuvec/program/find.h"
#include "steps.cuh"

namespace gvec
{

// A copy of the record, which reaches a called function in registers.
struct map_keys {
    gvec_word words[GVEC_MAP_KEY_WORDS];
};

template <uint32_t Type>
struct key_type {
    using type = uint64_t;
};
template <>
struct key_type<GVEC_STORED_I64> {
    using type = int64_t;
};
template <>
struct key_type<GVEC_STORED_U32> {
    using type = uint32_t;
};
template <>
struct key_type<GVEC_STORED_I32> {
    using type = int32_t;
};

template <uint32_t Type>
struct warp_finder {
    using Key = typename key_type<Type>::type;

    struct keys {
        Key item[GVEC_ITEMS];
    };

    // Past this a window takes more probes than the index does.
    static constexpr uint32_t widest_gap = 500;

    static GVEC_CALLED uint64_t search_head(map_keys map, Key key)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);

        return gpusparse_search_head_(&view, gpusparse_code_of_(&view, uint64_t(key)));
    }

    static GVEC_STEP gvec_word find_one(const map_keys &map, Key key)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);

        return gvec_word(gpusparse_entry_of_(&view, search_head(map, key),
                                             gpusparse_code_of_(&view, uint64_t(key))));
    }

    // Run of a lane's items are neighbours in the pass, and the next lane goes on from there. Gives
    // a bit for each item that is still to be searched for.
    template <int32_t Run>
    static GVEC_STEP uint32_t find_in_windows(const map_keys &map, const keys &sought, lanes &slots)
    {
        constexpr uint32_t anchors_in_row = gpu::warp_size * Run / GVEC_ITEMS;
        constexpr uint32_t lanes_apart = GVEC_ITEMS / Run;
        const uint32_t head = uint32_t(map.words[GVEC_AT_MAP_HEAD]);
        const Key *stored = &memory_at<const Key>(map.words[GVEC_AT_MAP_KEYS]);
        Key own = 0;

        GVEC_EACH (row, GVEC_ITEMS / Run) {
            const Key key =
                gpu::shuffle(sought.item[row * Run], gpu::lane() % anchors_in_row * lanes_apart);

            own = gpu::lane() / anchors_in_row == uint32_t(row) ? key : own;
        }

        const uint32_t anchor = uint32_t(search_head(map, own));
        const uint32_t gap = gpu::shuffle_down(anchor, 1) - anchor;
        const bool is_close = (gpu::lane() + 1) % anchors_in_row && gap <= widest_gap;
        uint32_t window = 3;

        if (__popc(gpu::lanes_where(is_close)) < gpu::warp_size / 2)
            return all_items;
        // A window reaches a slot past either anchor, which shows that a key is absent.
        while (gpu::any_lane(is_close && window < gap + 2))
            window = 2 * window + 1;

        uint32_t first[GVEC_ITEMS], below[GVEC_ITEMS], unsure = 0;
        const uint32_t own_first = min(max(anchor, 1U) - 1, head - window - 1);

        GVEC_EACH (i, GVEC_ITEMS)
            below[i] = first[i] =
                gpu::shuffle(own_first, i / Run * anchors_in_row + gpu::lane() / lanes_apart);
#pragma unroll 1
        for (uint32_t step = window / 2 + 1; step; step /= 2) {
            const Key *probes = stored + (step - 1);

            GVEC_EACH (i, GVEC_ITEMS)
                below[i] += probes[below[i]] < sought.item[i] ? step : 0;
        }
        GVEC_EACH (i, GVEC_ITEMS) {
            const bool found = stored[below[i]] == sought.item[i];

            slots.item[i] = found ? below[i] : ~0ULL;
            unsure |= uint32_t(!found && below[i] - first[i] - 1 >= window - 1) << i;
        }
        if (map.words[GVEC_AT_MAP_TAIL] | map.words[GVEC_AT_MAP_REMOVED])
            unsure |= doubt_pending_changes(map, slots);
        return unsure;
    }

    // A key that the head lacks may be in the tail, and one that it has may have been removed.
    static GVEC_STEP uint32_t doubt_pending_changes(const map_keys &map, const lanes &slots)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);
        uint32_t unsure = 0;

        GVEC_EACH (i, GVEC_ITEMS)
            unsure |= uint32_t(slots.item[i] == ~0ULL ? view.tail != 0
                                                      : !gpusparse_view_holds(&view, slots.item[i]))
                      << i;
        return unsure;
    }

    // With a Run of 0, the lanes are not known to be together.
    template <int32_t Run>
    static GVEC_CALLED lanes find_all(map_keys map, keys sought)
    {
        constexpr uint64_t least_head = 4 * widest_gap;
        lanes slots = splat(0);
        uint32_t unsure = all_items;

        if constexpr (Run > 0) {
            if (map.words[GVEC_AT_MAP_HEAD] - least_head < 1U << 31)
                unsure = find_in_windows<Run>(map, sought, slots);
        }
#pragma unroll 1
        for (; unsure; unsure &= unsure - 1) {
            const int32_t next = __ffs(int32_t(unsure)) - 1;
            Key key = 0;

            GVEC_EACH (i, GVEC_ITEMS)
                key = i == next ? sought.item[i] : key;

            const gvec_word slot = find_one(map, key);

            GVEC_EACH (i, GVEC_ITEMS)
                slots.item[i] = i == next ? slot : slots.item[i];
        }
        return slots;
    }
};

// InMap says that a warp's lanes run a whole tile together.
template <uint32_t Type, uint32_t Kind, bool InMap, class Cursor, class Values>
GVEC_STEP void find(const gvec_word *record, const Cursor &at, const Values &values,
                    gvec_word *slots)
{
    using finder = warp_finder<Type>;
    using Key = typename finder::Key;
    const map_keys map = {{record[0], record[1], record[2], record[3], record[4]}};

    if constexpr (Cursor::count == GVEC_ITEMS) {
        typename finder::keys sought;
        lanes found;

        GVEC_EACH (i, GVEC_ITEMS)
            sought.item[i] = Key(gvec_as_key(Kind, values[i]));
        if constexpr (!InMap || Cursor::known != presence::all)
            found = finder::template find_all<0>(map, sought);
        else if (at.item_columns == 1)
            found = finder::template find_all<GVEC_QUAD>(map, sought);
        else
            found = finder::template find_all<1>(map, sought);
        GVEC_EACH (i, GVEC_ITEMS)
            slots[i] = found.item[i];
    } else {
        GVEC_EACH (i, Cursor::count)
            slots[i] = finder::find_one(map, Key(gvec_as_key(Kind, values[i])));
    }
    GVEC_EACH (i, Cursor::count)
        slots[i] = gvec_is_key_of(Type, Kind, gvec_as_key(Kind, values[i])) ? slots[i] : ~0ULL;
}

} // namespace gvec
