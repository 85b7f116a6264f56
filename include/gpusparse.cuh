// SPDX-License-Identifier: MIT
// A map inside the caller's CUDA kernels. Pass the structs of gpusparse-view.h by value. Any thread
// may make any call, at any time: there is no set-up and no barrier.
#ifndef GPUSPARSE_CUH
#define GPUSPARSE_CUH

#include <gpusparse-view.h>

#include <string.h>

namespace gpusparse
{

// ---- Entries. Key is the map's key type, and T the column's type ----

// The key's slot, which serves every column, or -1.
template <class Key>
__device__ inline int64_t find(const gpusparse_view &view, Key key)
{
    return gpusparse_view_find(&view, static_cast<uint64_t>(key));
}

// The same from a slot that is likely to be near, such as a neighbour's. Any start will do.
template <class Key>
__device__ inline int64_t find_from(const gpusparse_view &view, Key key, int64_t start)
{
    return gpusparse_view_find_from(&view, static_cast<uint64_t>(key), start);
}

// To visit every entry, take each slot below slots(view) for which holds(view, slot).
__host__ __device__ inline uint64_t slots(const gpusparse_view &view)
{
    return view.head + view.tail;
}

__device__ inline bool holds(const gpusparse_view &view, int64_t slot)
{
    return static_cast<uint64_t>(slot) < slots(view) && gpusparse_view_holds(&view, slot);
}

template <class Key>
__device__ inline Key key_at(const gpusparse_view &view, int64_t slot)
{
    return static_cast<Key>(gpusparse_code_at_(view.keys, view.key_type, slot) ^
                            gpusparse_sign_bit_(view.key_type));
}

// False for the slot -1, and for an element whose mask is clear.
__device__ inline bool exists(const gpusparse_column_view &column, int64_t slot,
                              uint64_t element = 0)
{
    return slot >= 0 && (!column.mask || column.mask[slot * column.width + element]);
}

// The stored element itself, to read or write.
template <class T>
__device__ inline T &at(const gpusparse_column_view &column, int64_t slot, uint64_t element = 0)
{
    return static_cast<T *>(column.values)[slot * column.width + element];
}

// The element if it exists, else the background.
template <class T>
__device__ inline T value_at(const gpusparse_column_view &column, int64_t slot,
                             uint64_t element = 0)
{
    static_assert(sizeof(T) <= sizeof column.background, "T is the type of one element");
    const uint64_t bytes = column.background;
    T background;

    if (exists(column, slot, element))
        return at<T>(column, slot, element);
    if (column.has_row)
        return reinterpret_cast<const T *>(bytes)[element];
    memcpy(&background, &bytes, sizeof background);
    return background;
}

template <class T, class Key>
__device__ inline T get(const gpusparse_view &view, const gpusparse_column_view &column, Key key,
                        uint64_t element = 0)
{
    return value_at<T>(column, find(view, key), element);
}

// ---- Pools ----

namespace detail
{

__device__ inline unsigned long long *needed(const gpusparse_pool &pool)
{
    return reinterpret_cast<unsigned long long *>(pool.needed);
}

__device__ inline int64_t put(const gpusparse_pool &pool, uint64_t slot, uint64_t key,
                              gpusparse_action action)
{
    if (slot >= pool.capacity)
        return -1;
    if (gpusparse_is_wide_(pool.key_type))
        static_cast<uint64_t *>(pool.keys)[slot] = key;
    else
        static_cast<uint32_t *>(pool.keys)[slot] = static_cast<uint32_t>(key);
    pool.actions[slot] = static_cast<uint8_t>(action);
    return static_cast<int64_t>(slot);
}

__device__ inline int64_t put_at(const gpusparse_pool &pool, uint64_t slot, uint64_t key,
                                 gpusparse_action action)
{
    if (slot >= pool.capacity)
        atomicMax(needed(pool), slot == UINT64_MAX ? slot : slot + 1);
    return put(pool, slot, key, action);
}

} // namespace detail

// Each returns the item's slot, or -1 if the pool is too small, which is counted and later
// reported. After an insert, write the values at that slot of gpusparse_pool_column's buffers.

// These take the next free slot, so the order of one kernel's items varies from run to run.
template <class Key>
__device__ inline int64_t insert(const gpusparse_pool &pool, Key key)
{
    return detail::put(pool, atomicAdd(detail::needed(pool), 1ULL), static_cast<uint64_t>(key),
                       GPUSPARSE_INSERT);
}

template <class Key>
__device__ inline int64_t remove(const gpusparse_pool &pool, Key key)
{
    return detail::put(pool, atomicAdd(detail::needed(pool), 1ULL), static_cast<uint64_t>(key),
                       GPUSPARSE_REMOVE);
}

// These take a slot of the caller's choice, which fixes the order and so the bits. Slots may stay
// unused. Give each item its own, and none that the two calls above will take.
template <class Key>
__device__ inline int64_t insert_at(const gpusparse_pool &pool, uint64_t slot, Key key)
{
    return detail::put_at(pool, slot, static_cast<uint64_t>(key), GPUSPARSE_INSERT);
}

template <class Key>
__device__ inline int64_t remove_at(const gpusparse_pool &pool, uint64_t slot, Key key)
{
    return detail::put_at(pool, slot, static_cast<uint64_t>(key), GPUSPARSE_REMOVE);
}

} // namespace gpusparse

// flush_blocks, which is for the host. What is above needs neither C++17 nor the CUDA runtime.
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__) && __cplusplus >= 201703L
#include "gpusparse-blocks.cuh"
#endif

#endif
