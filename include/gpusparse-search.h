/* SPDX-License-Identifier: MIT */
/* A map's keys in memory, and the search of them. Include gpusparse-view.h, which has the rest. */
#ifndef GPUSPARSE_SEARCH_H
#define GPUSPARSE_SEARCH_H

#include <gpuvec.h>

#ifdef __CUDACC__
#define GPUSPARSE_INLINE static __host__ __device__ __forceinline__
#else
#define GPUSPARSE_INLINE static inline
#endif

/*
 * Entries lie in head + tail slots. The head's keys ascend, so do the tail's, and a key is in only
 * one. A slot is the entry's position if tail is 0 and removed is NULL, which holds from a call of
 * gpusparse_keys until the next flush.
 */
typedef struct gpusparse_view {
    const void *keys;
    const uint32_t *removed; /* NULL, or a bit for each slot, set if it holds no entry */
    const uint64_t *index;   /* NULL, or a table for gpusparse_view_find */
    uint64_t head;
    uint64_t tail;
    uint32_t key_type; /* a gpuvec_type */
    uint32_t reserved;
} gpusparse_view;

/* ---- The search. Names that end in an underscore are not for the caller ---- */

/*
 * The index cuts the head's range of keys into equal buckets, and lists each one's first slot and
 * then the last one's end. Version 1 reads no further.
 *
 * Each further level has a word for each whole span of slots. A crowded bucket, as uneven keys
 * give, has a table of the same form in the next level's words for the spans that it covers. The
 * keys below such a table's range, and those above it, count as two more buckets.
 */
enum {
    GPUSPARSE_INDEX_LOWEST_,
    GPUSPARSE_INDEX_SHIFT_,
    GPUSPARSE_INDEX_BUCKETS_,
    GPUSPARSE_INDEX_STARTS_,
    GPUSPARSE_INDEX_INNER_LEVELS_ = 3,
    GPUSPARSE_INDEX_SPAN_ = 256,
    GPUSPARSE_INDEX_CROWD_ = 16 * GPUSPARSE_INDEX_SPAN_,
    GPUSPARSE_FEW_SLOTS_ = 64
};

GPUSPARSE_INLINE bool gpusparse_is_wide_(uint32_t key_type)
{
    return key_type == GPUVEC_I64 || key_type == GPUVEC_U64;
}

/* A key's code is an unsigned number with the same order: the key with any sign bit flipped. */
GPUSPARSE_INLINE uint64_t gpusparse_sign_bit_(uint32_t key_type)
{
    return key_type == GPUVEC_I64 ? UINT64_C(1) << 63 : key_type == GPUVEC_I32 ? 1U << 31 : 0;
}

GPUSPARSE_INLINE uint64_t gpusparse_code_at_(const void *keys, uint32_t key_type, uint64_t slot)
{
    return (gpusparse_is_wide_(key_type) ? ((const uint64_t *)keys)[slot]
                                         : ((const uint32_t *)keys)[slot]) ^
           gpusparse_sign_bit_(key_type);
}

/* The first slot from first up to last whose code is not below code, or last. */
GPUSPARSE_INLINE uint64_t gpusparse_bisect_(const void *keys, uint32_t key_type, uint64_t first,
                                            uint64_t last, uint64_t code)
{
    while (first < last) {
        const uint64_t middle = first + (last - first) / 2;
        const bool below = gpusparse_code_at_(keys, key_type, middle) < code;

        first = below ? middle + 1 : first;
        last = below ? last : middle;
    }
    return first;
}

/* The slots, from first to last inclusive, among which a search of the head will end. */
typedef struct gpusparse_range_ {
    uint64_t first, last;
} gpusparse_range_;

/*
 * Tries a slot, and then ever further ones, for as long as they lie on the same side of the code.
 * Where keys may be consecutive, as in a grid's row, their difference says how far to go.
 */
GPUSPARSE_INLINE gpusparse_range_ gpusparse_probe_(const gpusparse_view *view,
                                                   gpusparse_range_ range, uint64_t probe,
                                                   uint64_t code)
{
    for (uint32_t step = 1; step <= 64 && probe >= range.first && probe < range.last; step *= 4) {
        const uint64_t found = gpusparse_code_at_(view->keys, view->key_type, probe);
        const uint64_t apart = found < code ? code - found : found - code;

        range.first = found <= code ? probe + (found < code) : range.first;
        range.last = found < code ? range.last : probe;

        const uint64_t leap = apart > 16 && apart <= range.last - range.first ? apart : step;

        probe = found < code ? probe + leap : probe - leap;
    }
    return range;
}

/* The low shift bits of an offset, as a share of 65,536. */
GPUSPARSE_INLINE uint32_t gpusparse_fraction_(uint64_t offset, uint32_t shift)
{
    return (uint32_t)(offset << (63 - shift) << 1 >> 48);
}

/* Narrows the range to a table's bucket. Returns a guess, as if the bucket's keys were evenly
 * spread, or the range's end for a code outside the table. */
GPUSPARSE_INLINE uint64_t gpusparse_consult_(const uint64_t *table, gpusparse_range_ *range,
                                             uint64_t code)
{
    const uint64_t *starts = table + GPUSPARSE_INDEX_STARTS_;
    const uint64_t offset = code - table[GPUSPARSE_INDEX_LOWEST_];
    const uint32_t shift = (uint32_t)table[GPUSPARSE_INDEX_SHIFT_];
    const uint64_t bucket = offset >> shift, buckets = table[GPUSPARSE_INDEX_BUCKETS_];

    if (code < table[GPUSPARSE_INDEX_LOWEST_])
        return range->last = starts[0];
    if (bucket >= buckets) {
        range->first = starts[buckets];
        return range->last;
    }
    range->first = starts[bucket];
    range->last = starts[bucket + 1];
    return range->first + ((range->last - range->first) * gpusparse_fraction_(offset, shift) >> 16);
}

/* Where in the index a crowded bucket that starts at that slot has its table. */
GPUSPARSE_INLINE uint64_t gpusparse_inner_table_(uint64_t outer_buckets, uint64_t head,
                                                 uint32_t level, uint64_t first)
{
    return GPUSPARSE_INDEX_STARTS_ + outer_buckets + 1 + level * (head / GPUSPARSE_INDEX_SPAN_) +
           (first + GPUSPARSE_INDEX_SPAN_ - 1) / GPUSPARSE_INDEX_SPAN_;
}

/* gpusparse_consult_, down to a bucket that is not crowded, or to the last level. That bucket has
 * room for 1 << shift codes. */
GPUSPARSE_INLINE uint64_t gpusparse_descend_(const gpusparse_view *view, gpusparse_range_ *range,
                                             uint64_t code, uint32_t *shift)
{
    const uint64_t *table = view->index;

    for (uint32_t level = 0;; level++) {
        const uint64_t guess = gpusparse_consult_(table, range, code);

        *shift = (uint32_t)table[GPUSPARSE_INDEX_SHIFT_];
        if (range->last - range->first < GPUSPARSE_INDEX_CROWD_ ||
            level >= GPUSPARSE_INDEX_INNER_LEVELS_)
            return guess;
        table = view->index + gpusparse_inner_table_(view->index[GPUSPARSE_INDEX_BUCKETS_],
                                                     view->head, level, range->first);
    }
}

/* Whether the keys from a slot to one four away, in a range of more than eight, are consecutive. */
GPUSPARSE_INLINE bool gpusparse_is_in_row_(const gpusparse_view *view, uint64_t slot,
                                           uint64_t found, uint64_t end)
{
    const uint64_t beside = (slot ^ 4) < end ? slot ^ 4 : slot - 4;

    return gpusparse_code_at_(view->keys, view->key_type, beside) - beside == found - slot;
}

/* Of numbers with one sign, and huge if b is 0. An exact one would cost a GPU registers. */
GPUSPARSE_INLINE float gpusparse_rough_quotient_(float a, float b)
{
#ifdef __CUDA_ARCH__
    return fabsf(__fdividef(a, b));
#else
    return b < 0 || b > 0 ? a / b : 1e9F; /* the host may trap a division by zero */
#endif
}

/*
 * Narrows a bucket of under 2^31 slots by the secant method. The first leap from the guess goes by
 * the bucket's density, or along a grid's row. Each later one goes by the density between the last
 * two probes, so that it suits a cluster too. One that would leave the range halves it.
 */
GPUSPARSE_INLINE gpusparse_range_ gpusparse_follow_guess_(const gpusparse_view *view,
                                                          gpusparse_range_ range, uint64_t guess,
                                                          uint32_t shift, uint64_t code)
{
    int32_t first = 0, last = (int32_t)(range.last - range.first);
    int32_t probe = (int32_t)(guess - range.first);
    /* The last leap, and how far ahead the code lay before it. At first they are the bucket's size.
     */
    int32_t leap = last;
    float earlier = (float)(UINT64_C(1) << shift);

#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int32_t turn = 0; turn < 8; turn++) {
        const uint64_t slot = range.first + (uint32_t)probe;
        const uint64_t found = gpusparse_code_at_(view->keys, view->key_type, slot);

        first = found <= code ? probe + (found < code) : first;
        last = found < code ? last : probe;
        if (last - first <= 4)
            break;

        const float ahead = (float)(int64_t)(code - found), apart = found < code ? ahead : -ahead;
        float slots =
            apart * gpusparse_rough_quotient_((float)leap, turn ? earlier - ahead : earlier);

        if (!turn && slots > 4.5F && apart > 8 && apart < (float)leap &&
            gpusparse_is_in_row_(view, slot, found, range.first + (uint32_t)leap))
            slots = apart;
        slots += 0.5F;
        leap = slots < 1 ? 1 : slots < (float)(last - first) ? (int32_t)slots : (last - first) / 2;
        leap = found < code ? leap : -leap;
        probe += leap;
        earlier = ahead;
    }
    range.last = range.first + (uint32_t)last;
    range.first += (uint32_t)first;
    return range;
}

/* gpusparse_bisect_ over the head. */
GPUSPARSE_INLINE uint64_t gpusparse_search_head_(const gpusparse_view *view, uint64_t code)
{
    gpusparse_range_ range = {0, view->head};

    if (view->index) {
        uint32_t shift;
        const uint64_t guess = gpusparse_descend_(view, &range, code, &shift);

        if (guess < range.last && range.last - range.first < 1U << 31)
            range = gpusparse_follow_guess_(view, range, guess, shift, code);
    }
    return gpusparse_bisect_(view->keys, view->key_type, range.first, range.last, code);
}

/* The same, starting from a slot that is thought to be near. */
GPUSPARSE_INLINE uint64_t gpusparse_search_head_from_(const gpusparse_view *view, uint64_t code,
                                                      uint64_t start)
{
    const gpusparse_range_ head = {0, view->head};
    const gpusparse_range_ range = gpusparse_probe_(view, head, start, code);

    return range.last - range.first <= GPUSPARSE_FEW_SLOTS_
               ? gpusparse_bisect_(view->keys, view->key_type, range.first, range.last, code)
               : gpusparse_search_head_(view, code);
}

/* The slot that has that code, even if its entry was removed, or -1. The search of the head has
 * ended at slot. */
GPUSPARSE_INLINE int64_t gpusparse_finish_search_(const gpusparse_view *view, uint64_t slot,
                                                  uint64_t code)
{
    const uint64_t end = view->head + view->tail;

    if (slot < view->head && gpusparse_code_at_(view->keys, view->key_type, slot) == code)
        return (int64_t)slot;
    slot = gpusparse_bisect_(view->keys, view->key_type, view->head, end, code);
    if (slot < end && gpusparse_code_at_(view->keys, view->key_type, slot) == code)
        return (int64_t)slot;
    return -1;
}

GPUSPARSE_INLINE int64_t gpusparse_search_(const gpusparse_view *view, uint64_t code)
{
    return gpusparse_finish_search_(view, gpusparse_search_head_(view, code), code);
}

GPUSPARSE_INLINE uint64_t gpusparse_code_of_(const gpusparse_view *view, uint64_t key)
{
    return (gpusparse_is_wide_(view->key_type) ? key : (uint32_t)key) ^
           gpusparse_sign_bit_(view->key_type);
}

/* Whether a slot below head + tail holds an entry. */
GPUSPARSE_INLINE bool gpusparse_view_holds(const gpusparse_view *view, uint64_t slot)
{
    return !view->removed || !(view->removed[slot / 32] >> slot % 32 & 1);
}

/* gpusparse_finish_search_, for an entry that was not removed. */
GPUSPARSE_INLINE int64_t gpusparse_entry_of_(const gpusparse_view *view, uint64_t slot,
                                             uint64_t code)
{
    const int64_t found = gpusparse_finish_search_(view, slot, code);

    return found >= 0 && gpusparse_view_holds(view, (uint64_t)found) ? found : -1;
}

/* The slot of a key of the map's type, converted to uint64_t, or -1. */
GPUSPARSE_INLINE int64_t gpusparse_view_find(const gpusparse_view *view, uint64_t key)
{
    const uint64_t code = gpusparse_code_of_(view, key);

    return gpusparse_entry_of_(view, gpusparse_search_head_(view, code), code);
}

/* The same, and quicker if the key lies within some twenty slots of start. Any start will do. */
GPUSPARSE_INLINE int64_t gpusparse_view_find_from(const gpusparse_view *view, uint64_t key,
                                                  int64_t start)
{
    const uint64_t code = gpusparse_code_of_(view, key);

    return gpusparse_entry_of_(view, gpusparse_search_head_from_(view, code, (uint64_t)start),
                               code);
}

#endif
