// SPDX-License-Identifier: MIT
// How condensing loads a column's values and folds them, within a row and into totals.
#pragma once

#include <type_traits>

#include "tiles.cuh"

namespace gsp
{

static_assert(GSP_ROW_ITEMS == warp_size, "a row has an item for each lane");

// Of 4 or 8 bytes. The words are joined only where they are used, since that waits for them.
__device__ inline uint2 load_words(const void *element, uint32_t size)
{
    const auto *words = static_cast<const uint32_t *>(element);

    return {words[0], size == 8 ? words[1] : 0};
}

__device__ inline uint64_t joined(uint2 words)
{
    return uint64_t{words.y} << 32 | words.x;
}

// The commonest folds, of 4 or 8 bytes, get code of their own.
enum class fold_kind {
    any,
    sum_f32,
    sum_f64,
    sum_integers,
    float_extreme,
    integer_extreme
};

template <fold_kind kind>
struct folder {
    static constexpr bool sums_floats = kind == fold_kind::sum_f32 || kind == fold_kind::sum_f64;
    using Bits = std::conditional_t<kind == fold_kind::sum_f32, uint32_t, uint2>;

    __device__ static Bits load(const gsp_condense_job &job, const void *element)
    {
        if constexpr (sums_floats) {
            return *static_cast<const Bits *>(element);
        } else if (kind == fold_kind::any && job.values && job.size < 4) {
            return {static_cast<uint32_t>(gsp_get(element, job.size == 1 ? 1 : 2, 0)), 0};
        } else {
            return job.values ? load_words(element, job.size) : Bits{};
        }
    }
    __device__ static uint64_t term_of(const gsp_condense_job &, uint32_t bits)
    {
        return gvec_to_accumulator(GPUVEC_F32, bits);
    }
    __device__ static uint64_t term_of(const gsp_condense_job &job, uint2 words)
    {
        if (kind == fold_kind::sum_f64)
            return joined(words);
        if (kind == fold_kind::float_extreme)
            return job.size == 4 ? term_of(job, words.x) : joined(words);
        if (!job.values)
            return job.constant;
        if (kind == fold_kind::any)
            return gvec_any_to_accumulator(job.type, joined(words));
        return job.type == GPUVEC_I32 ? gvec_to_accumulator(GPUVEC_I32, words.x) : joined(words);
    }
    __device__ static uint64_t reduce(const gsp_condense_job &job, uint64_t a, uint64_t b)
    {
        // A maximum is the minimum in the opposite order.
        const uint64_t reversal = job.reducer != GSP_MAX             ? 0
                                  : kind == fold_kind::float_extreme ? GVEC_SIGN_BIT
                                                                     : UINT64_MAX;
        const uint64_t to_unsigned = reversal ^ (job.type == GPUVEC_U64 ? 0 : GVEC_SIGN_BIT);

        if (kind == fold_kind::any)
            return gsp_reduce(job.reducer, job.type, a, b);
        if (kind == fold_kind::float_extreme)
            return gsp_reduce(GSP_MIN, GPUVEC_F64, a ^ reversal, b ^ reversal) ^ reversal;
        if (kind == fold_kind::integer_extreme)
            return (b ^ to_unsigned) < (a ^ to_unsigned) ? b : a;
        return gsp_reduce(GSP_SUM, sums_floats ? GPUVEC_F64 : GPUVEC_I64, a, b);
    }
};

// A lane's item among those of its row that share its key.
struct alignas(8) row_place {
    uint32_t total; // where the key's is, in bytes, if this lane is its first; else none
    uint32_t next;  // the distance to the next such lane, or 0

    static constexpr uint32_t none = UINT32_MAX;
};

// It is a warp call. The numbers are below room.
__device__ inline row_place place_in_row(uint32_t number, bool exists, uint32_t room)
{
    lane_mask peers = lanes_with_same_bits<0, 6>(number) & lanes_where(exists);

    if (room > 1U << 6)
        peers &= lanes_with_same_bits<6, 9>(number);
    if (room > 1U << 9)
        peers &= lanes_with_same_bits<9, GSP_NUMBER_BITS>(number);
    return {exists && !before_lane(peers) ? number * uint32_t{sizeof(uint64_t)} : row_place::none,
            static_cast<uint32_t>(__ffs(static_cast<int>(peers >> lane() >> 1)))};
}

// A fold by pairs takes steps. In each, a lane takes in the term of the next one, and then looks as
// far as that did, so that its reach doubles until the key's first lane has the whole.
__device__ inline uint32_t next_after_step(uint32_t next)
{
    const uint32_t after = shuffle_down(next, next);

    return after ? next + after : 0;
}

// For a row that is folded several times: the distances of all its steps, from the low bits up.
__device__ inline row_place with_all_steps(row_place place)
{
    uint32_t steps = 0;

#pragma unroll 1
    for (uint32_t shift = 0; any_lane(place.next); shift += warp_size_log2) {
        steps |= place.next << shift;
        place.next = next_after_step(place.next);
    }
    return {place.total, steps};
}

// Several rows take their steps together, so that one's wait hides another's.
template <fold_kind kind, bool has_all_steps, uint32_t rows>
__device__ void fold_rows(const gsp_condense_job &job, row_place (&places)[rows],
                          const typename folder<kind>::Bits (&values)[rows], uint64_t *totals)
{
    uint64_t terms[rows];
    uint32_t left = 0;

#pragma unroll
    for (uint32_t row = 0; row < rows; row++) {
        terms[row] = folder<kind>::term_of(job, values[row]);
        left |= places[row].next;
    }
#pragma unroll 1
    while (any_lane(left)) {
        left = has_all_steps ? left / warp_size : 0;
#pragma unroll
        for (uint32_t row = 0; row < rows; row++) {
            uint32_t &next = places[row].next;
            const uint32_t distance = next % warp_size;
            const uint64_t later = shuffle_down(terms[row], distance);

            terms[row] = distance ? folder<kind>::reduce(job, terms[row], later) : terms[row];
            next = has_all_steps ? next / warp_size : next_after_step(next);
            left |= has_all_steps ? 0 : next;
        }
    }
#pragma unroll
    for (uint32_t row = 0; row < rows; row++) {
        if (places[row].total != row_place::none) {
            auto *total =
                reinterpret_cast<uint64_t *>(reinterpret_cast<char *>(totals) + places[row].total);

            *total = folder<kind>::reduce(job, *total, terms[row]);
        }
        sync_warp();
    }
}

} // namespace gsp
