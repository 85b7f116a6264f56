// SPDX-License-Identifier: MIT
// Our side of a contest on a map. Keys are never negative, so peers treat them all as unsigned.
#pragma once

#include <gpusparse.h>

#include "contest.cuh"
#include "map-families.h"

// The instance of body<Key, T> for a problem's types.
#define FOR_MAP_TYPES(job, body)                                                                   \
    (gpuvec_type_size((job).key_type) == 4                                                         \
         ? ((job).type == GPUVEC_F64 ? body<uint32_t, double> : body<uint32_t, float>)             \
         : ((job).type == GPUVEC_F64 ? body<uint64_t, double> : body<uint64_t, float>))

namespace bench
{

// The bits that a key of the problem's type can use.
int key_bits(const problem &job);
// Fills it with 0, 1, 2 and so on.
void number_items(const contest &on, const array<uint32_t> &numbers);

// The first position in [first, last) whose key is not below the wanted one, or last.
template <class Key>
__device__ uint32_t bisect(const Key *keys, uint32_t first, uint32_t last, Key wanted)
{
    while (first < last) {
        const uint32_t middle = (first + last) / 2;

        if (keys[middle] < wanted)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

// A whole number that tells one element from another. Sums of a few are exact in a float.
__device__ inline uint32_t tag_of(size_t element)
{
    return 1 + static_cast<uint32_t>(bench_hash(~element) >> 44);
}

class contest_map
{
  public:
    // With a reducer, it has a column "value" of the problem's type and width.
    contest_map(const contest &owner, const char *reducer);

    gpusparse_map *get() const
    {
        return map.get();
    }
    void clear() const;
    // One insert and a flush.
    void add(gpuvec_vector *keys, gpuvec_vector *values) const;
    void rebuild(gpuvec_vector *keys, gpuvec_vector *values) const;
    // A column, or with null the keys.
    owned_vector view(const char *column) const;

    template <class T>
    bool holds(const char *column, const T *expected, size_t n) const
    {
        const owned_vector stored = view(column);
        void *data;

        on.require_ok(gpuvec_vector_data(stored.get(), &data));
        return gpuvec_vector_length(stored.get()) == n &&
               equal(on, static_cast<const T *>(data), expected, n);
    }

    template <class Key, class T>
    bool has_entries(const Key *keys, const T *values, size_t count) const
    {
        return holds(nullptr, keys, count) && holds("value", values, count * on.job.extent[2]);
    }

  private:
    const contest &on;
    std::unique_ptr<gpusparse_map, void (*)(gpusparse_map *)> map{nullptr, gpusparse_map_free};
};

} // namespace bench
