// SPDX-License-Identifier: MIT
// The FIND step of generated code.
//
// Keys such as k + 1 ascend with k, so a warp's neighbouring keys lie in neighbouring slots. One
// key in eight is searched for in full, as an anchor, and the others only in a window that starts
// there. What a window cannot decide gets a full search too, so the order of the keys changes no
// result. Keys that differ little from those stored at the items' own positions need no search.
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

// Where a lane's items lie in the pass. It is only a hint at their slots.
struct positions {
    uint32_t first, quads_apart, items_apart;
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

// Slot is int32_t where the map is small enough, which saves registers and half the arithmetic.
template <uint32_t Type, class Slot>
struct warp_finder {
    using Key = typename key_type<Type>::type;

    template <class T>
    struct items {
        T item[GVEC_ITEMS];
    };

    // Past this a window takes more probes than the index does.
    static constexpr uint32_t widest_gap = 500, least_head = 4 * widest_gap;

    static GVEC_CALLED Slot find_one(map_keys map, Key key)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);

        return Slot(gpusparse_view_find(&view, uint64_t(key)));
    }

    // The first slot whose key is not below the lane's. Neighbours probe the same lines, so a plain
    // bisection is quicker than guesses.
    static GVEC_STEP uint32_t find_anchor(const map_keys &map, const Key *stored, Key key)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);
        gpusparse_range_ range = {0, view.head};
        uint32_t shift;

        if (view.index)
            gpusparse_descend_(&view, &range, gpusparse_code_of_(&view, uint64_t(key)), &shift);

        uint32_t first = uint32_t(range.first), left = uint32_t(range.last) - first;

#pragma unroll 1
        while (left) {
            const uint32_t half = left / 2;

            if (stored[first + half] < key)
                first += left - half;
            left = half;
        }
        return first;
    }

    // The barrier keeps the loads in flight together. Short of registers, ptxas would wait for
    // each.
    template <class KeyOf>
    static GVEC_STEP items<Key> load_together(KeyOf key_of)
    {
        items<Key> keys;

        GVEC_EACH (i, GVEC_ITEMS)
            keys.item[i] = key_of(i);
        gpu::sync_warp();
        return keys;
    }

    template <uint32_t Step>
    static GVEC_STEP void halve_windows(const Key *stored, const items<Key> &sought,
                                        uint32_t (&below)[GVEC_ITEMS])
    {
        const items<Key> middles =
            load_together([&](int32_t i) { return (stored + below[i])[Step - 1]; });

        GVEC_EACH (i, GVEC_ITEMS)
            if (middles.item[i] < sought.item[i])
                below[i] += Step;
    }

    // Keys are distinct integers, so one that differs by d from a stored key lies within d slots of
    // it. That decides every item if they are the map's own keys plus one small number.
    template <int32_t Run>
    static GVEC_STEP bool find_beside(const map_keys &map, const items<Key> &sought, positions at,
                                      items<Slot> &slots)
    {
        constexpr uint32_t reach = 4; // a window takes about as many probes
        const Key *stored = &memory_at<const Key>(map.words[GVEC_AT_MAP_KEYS]);
        const auto offset_of = [&](int32_t i) {
            return i / GVEC_QUAD * at.quads_apart + i % GVEC_QUAD * (Run > 1 ? 1 : at.items_apart);
        };
        const auto keys_from = [&](uint32_t first) {
            return load_together([&](int32_t i) { return (stored + first)[offset_of(i)]; });
        };
        const gvec_word last = gvec_word{at.first} + offset_of(GVEC_ITEMS - 1);

        if (gpu::any_lane(at.first < reach || last + reach >= map.words[GVEC_AT_MAP_HEAD]))
            return false;

        // The warp's first item rules out most other keys, for one load. The compiler sees that
        // the lanes stay together only if they branch on the result of a warp call.
        const Key first_own = gpu::lane() ? 0 : stored[at.first];
        const auto first_apart = int32_t(uint64_t(sought.item[0]) - first_own);
        const bool is_near = uint32_t(first_apart) + reach <= 2 * reach &&
                             first_own + Key(first_apart) == sought.item[0];

        if (!(gpu::lanes_where(is_near) & 1))
            return false;

        int32_t apart = gpu::shuffle(first_apart, 0);
        const items<Key> own = keys_from(at.first);
        bool differs = false;

        GVEC_EACH (i, GVEC_ITEMS) {
            differs |= own.item[i] + Key(apart) != sought.item[i];
            slots.item[i] = -1;
        }
        if (gpu::any_lane(differs))
            return false;
#pragma unroll 1
        do {
            const items<Key> near = keys_from(at.first + apart);

            GVEC_EACH (i, GVEC_ITEMS)
                if (near.item[i] == sought.item[i])
                    slots.item[i] = Slot(at.first + apart + offset_of(i));
            apart += apart > 0 ? -1 : apart < 0;
        } while (apart);
        return true;
    }

    // Run of a lane's items are neighbours in the pass, and the next lane goes on from there. Gives
    // a bit for each item that is still to be searched for in the head.
    template <int32_t Run>
    static GVEC_STEP uint32_t find_nearby(const map_keys &map, const items<Key> &sought,
                                          positions at, items<Slot> &slots)
    {
        constexpr uint32_t anchors_in_row = gpu::warp_size * Run / GVEC_ITEMS;
        constexpr uint32_t lanes_apart = GVEC_ITEMS / Run, most_strays = 5;
        const Key *stored = &memory_at<const Key>(map.words[GVEC_AT_MAP_KEYS]);
        const bool has_next = (gpu::lane() + 1) % anchors_in_row;
        Key own = 0;

        GVEC_EACH (row, GVEC_ITEMS / Run) {
            const Key key =
                gpu::shuffle(sought.item[row * Run], gpu::lane() % anchors_in_row * lanes_apart);

            own = gpu::lane() / anchors_in_row == uint32_t(row) ? key : own;
        }
        if (__popc(gpu::lanes_where(has_next & (gpu::shuffle_down(own, 1) < own))) > most_strays)
            return all_items;
        if (find_beside<Run>(map, sought, at, slots))
            return 0;

        const uint32_t anchor = find_anchor(map, stored, own);
        const uint32_t gap = gpu::shuffle_down(anchor, 1) - anchor;
        const bool is_close = has_next && gap <= widest_gap;
        uint32_t window = 15;

        if (__popc(gpu::lanes_where(is_close)) < gpu::warp_size / 2)
            return all_items;
        // A window reaches a slot past either anchor, which shows that a key is absent.
        while (gpu::any_lane(is_close && window < gap + 2))
            window = 2 * window + 1;

        const uint32_t own_first =
            min(max(anchor, 1U) - 1, uint32_t(map.words[GVEC_AT_MAP_HEAD]) - window - 1);
        const auto first_of = [&](int32_t i) {
            return gpu::shuffle(own_first, i / Run * anchors_in_row + gpu::lane() / lanes_apart);
        };
        uint32_t below[GVEC_ITEMS], unsure = 0;

        GVEC_EACH (i, GVEC_ITEMS)
            below[i] = first_of(i);
#pragma unroll 1
        for (uint32_t step = window / 2 + 1; step > 8; step /= 2) {
            GVEC_EACH (i, GVEC_ITEMS)
                below[i] += stored[below[i] + step - 1] < sought.item[i] ? step : 0;
        }
        halve_windows<8>(stored, sought, below);
        halve_windows<4>(stored, sought, below);
        halve_windows<2>(stored, sought, below);
        halve_windows<1>(stored, sought, below);
        GVEC_EACH (i, GVEC_ITEMS) {
            const bool found = stored[below[i]] == sought.item[i];

            slots.item[i] = found ? Slot(below[i]) : -1;
            if (!found & (below[i] - first_of(i) - 1 >= window - 1))
                unsure |= 1U << i;
        }
        return unsure;
    }

    // A key that the head lacks may be in the tail, and one that it has may have been removed.
    static GVEC_STEP uint32_t doubt_pending_changes(const map_keys &map, const items<Slot> &slots)
    {
        const gpusparse_view view = gvec_view_in(map.words, Type);
        uint32_t unsure = 0;

        GVEC_EACH (i, GVEC_ITEMS)
            unsure |= uint32_t(slots.item[i] < 0 ? view.tail != 0
                                                 : !gpusparse_view_holds(&view, slots.item[i]))
                      << i;
        return unsure;
    }

    // With a Run of 0, the lanes are not known to be together.
    template <int32_t Run>
    static GVEC_CALLED items<Slot> find_all(map_keys map, items<Key> sought, positions at = {})
    {
        items<Slot> slots = {};
        uint32_t unsure = all_items;

        if constexpr (Run > 0) {
            if (map.words[GVEC_AT_MAP_HEAD] - least_head < ~0U - least_head)
                unsure = find_nearby<Run>(map, sought, at, slots);
            if (unsure != all_items &&
                (map.words[GVEC_AT_MAP_TAIL] | map.words[GVEC_AT_MAP_REMOVED]))
                unsure |= doubt_pending_changes(map, slots);
        }
#pragma unroll 1
        for (; unsure; unsure &= unsure - 1) {
            const int32_t next = __ffs(int32_t(unsure)) - 1;
            const gpusparse_view view = gvec_view_in(map.words, Type);
            Key key = 0;

            GVEC_EACH (i, GVEC_ITEMS)
                key = i == next ? sought.item[i] : key;

            const Slot slot = Slot(gpusparse_view_find(&view, uint64_t(key)));

            GVEC_EACH (i, GVEC_ITEMS)
                slots.item[i] = i == next ? slot : slots.item[i];
        }
        return slots;
    }
};

// InMap says that a warp's lanes run a whole tile together.
template <uint32_t Type, uint32_t Kind, class Slot, bool InMap, class Cursor, class Values>
GVEC_STEP void find(const gvec_word *record, const Cursor &at, const Values &values,
                    gvec_word *slots)
{
    using finder = warp_finder<Type, Slot>;
    using Key = typename finder::Key;
    const map_keys map = {{record[0], record[1], record[2], record[3], record[4]}};
    typename finder::template items<Key> sought;
    typename finder::template items<Slot> found;
    uint32_t misfits = 0;

    GVEC_EACH (i, Cursor::count) {
        sought.item[i] = Key(gvec_as_key(Kind, values[i]));
        misfits |= uint32_t(!gvec_is_key_of(Type, Kind, gvec_as_key(Kind, values[i]))) << i;
    }
    if constexpr (Cursor::count != GVEC_ITEMS) {
        GVEC_EACH (i, Cursor::count)
            found.item[i] = finder::find_one(map, sought.item[i]);
    } else if constexpr (!InMap || Cursor::known != presence::all) {
        found = finder::template find_all<0>(map, sought);
    } else {
        const positions own = {uint32_t(at.column), uint32_t(at.quad_columns),
                               uint32_t(at.item_columns)};

        if (at.item_columns == 1)
            found = finder::template find_all<GVEC_QUAD>(map, sought, own);
        else
            found = finder::template find_all<1>(map, sought, own);
    }
    GVEC_EACH (i, Cursor::count)
        slots[i] = gvec_word(int64_t{misfits >> i & 1 ? -1 : found.item[i]});
}

} // namespace gvec
