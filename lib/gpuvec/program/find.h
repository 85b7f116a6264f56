/* SPDX-License-Identifier: MIT */
/* The FIND step: the slot in which a sparse map has a key, or -1. Its record holds the members of a
 * gpusparse_view, and its type is the map's key type. */
#ifndef GVEC_PROGRAM_FIND_H
#define GVEC_PROGRAM_FIND_H

#include <gpusparse-search.h>

#include "element.h"

enum {
    GVEC_NEAR_SLOTS = 20
};

GVEC_ELEMENT_INLINE gpusparse_view gvec_view_in(const gvec_word *record, uint32_t type)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): gvec_pointer takes no NULL */
    const gpusparse_view view = {(const void *)record[GVEC_AT_MAP_KEYS],
                                 (const uint32_t *)record[GVEC_AT_MAP_REMOVED],
                                 (const uint64_t *)record[GVEC_AT_MAP_INDEX],
                                 record[GVEC_AT_MAP_HEAD],
                                 record[GVEC_AT_MAP_TAIL],
                                 type,
                                 0};
    /* NOLINTEND(performance-no-int-to-ptr) */

    return view;
}

/* An integer of that kind, in 64 bits. */
GVEC_ELEMENT_INLINE gvec_word gvec_as_key(uint32_t kind, gvec_word value)
{
    return kind == GVEC_KIND_i32   ? (gvec_word)(int64_t)gvec_as_i32(value)
           : kind == GVEC_KIND_u32 ? (uint32_t)value
                                   : value;
}

GVEC_ELEMENT_INLINE bool gvec_is_key_of(uint32_t type, uint32_t kind, gvec_word key)
{
    const bool is_signed = kind == GVEC_KIND_i32 || kind == GVEC_KIND_i64;

    if (is_signed != gvec_type_is_signed(type) && gvec_as_i64(key) < 0)
        return false;
    return gvec_storage_size(type) == 8 ||
           key == gvec_as_key(gvec_type_is_signed(type) ? GVEC_KIND_i32 : GVEC_KIND_u32, key);
}

/* Where a series of searches has got to. It starts as zeros. */
typedef struct gvec_trail {
    uint64_t slot;
    bool is_warm; /* the last two ended close together, so the next starts there */
} gvec_trail;

GVEC_ELEMENT_INLINE gvec_word gvec_find(const gpusparse_view *view, uint32_t kind, gvec_word value,
                                        gvec_trail *trail)
{
    const gvec_word key = gvec_as_key(kind, value);
    const uint64_t code = gpusparse_code_of_(view, key);

    if (!gvec_is_key_of(view->key_type, kind, key))
        return ~0ULL;

    const uint64_t slot = trail->is_warm ? gpusparse_search_head_from_(view, code, trail->slot + 1)
                                         : gpusparse_search_head_(view, code);

    trail->is_warm = slot - trail->slot + GVEC_NEAR_SLOTS <= 2 * GVEC_NEAR_SLOTS;
    trail->slot = slot;
    return (gvec_word)gpusparse_entry_of_(view, slot, code);
}

#endif
