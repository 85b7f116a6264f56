// SPDX-License-Identifier: MIT
// The words in which lib/gpuvec/jit/body.c writes a run of instructions. Only NVRTC reads this
// folder.
#pragma once

#include "gpuvec/device/memory.cuh"

#define GVEC_CALLED __device__ __noinline__

// One row of the table of operations, as a function of words.
#define GVEC_OPERATION(linkage, name, k, result, ...)                                              \
    static linkage gvec_word name(gvec_word x, gvec_word y = 0, gvec_word z = 0)                   \
    {                                                                                              \
        [[maybe_unused]] const gvec_##k a = gvec_as_##k(x), b = gvec_as_##k(y),                    \
                                        c = gvec_as_##k(z);                                        \
        return gvec_word_##result((gvec_##result)(__VA_ARGS__));                                   \
    }

namespace gvec
{

// The kernel holds the instructions, so its parameter is the pass's data alone.
template <uint32_t Words>
struct pass_data {
    gvec_word words[Words];
};

// Which tiles get a copy of the code for each of a thread's items. The others loop over the items.
enum class unrolling {
    none,
    whole_tiles,
    all_tiles
};

// lib/gpuvec/jit/helper/nvrtc.c lowers it for code that does not compile otherwise.
#ifndef GVEC_MOST_UNROLLING
#define GVEC_MOST_UNROLLING all_tiles
#endif
#define GVEC_UP_TO(wanted)                                                                         \
    (wanted < unrolling::GVEC_MOST_UNROLLING ? wanted : unrolling::GVEC_MOST_UNROLLING)

// These hide the constants of cursor on purpose: templates read the derived type's.
template <presence Known, bool Prefetches = true>
struct tile_cursor : cursor {
    // cppcheck-suppress duplInheritedMember
    static constexpr bool prefetches = Prefetches;
    // cppcheck-suppress duplInheritedMember
    static constexpr presence known = Known;
};

// A whole tile of a pass whose tables all have bins, as updates.cuh says.
struct binning_cursor : tile_cursor<presence::all> {
};

// Only the first quad.
struct quad_cursor : cursor {
    // cppcheck-suppress duplInheritedMember
    static constexpr int32_t count = GVEC_QUAD;
    // cppcheck-suppress duplInheritedMember
    static constexpr presence known = presence::each;
};

struct item_cursor : cursor {
    // cppcheck-suppress duplInheritedMember
    static constexpr int32_t count = 1;
    // cppcheck-suppress duplInheritedMember
    static constexpr presence known = presence::each;

    int32_t number; // among the thread's items
};

// The item is taken to be present.
GVEC_STEP item_cursor item_of(const cursor &at, int32_t i)
{
    return {{at.row + at.rows_to(i), at.column + at.columns_to(i), at.row_length, at.quad_rows,
             at.quad_columns, at.item_columns, 1, false, 0},
            i};
}

template <uint32_t Layout, uint32_t Bends>
struct fixed_access {
    static constexpr bool may_bend = Bends != 0;
    static constexpr bool is_straight = !may_bend && Layout != GVEC_LAYOUT_CONSTANT;
    static constexpr bool is_aligned = !may_bend && Layout == GVEC_LAYOUT_ALIGNED;
    static constexpr uint32_t layout = Layout, bends = Bends;
    const gvec_word *record;
};

// An operand that is the same for every item.
struct uniform {
    gvec_word word;

    GVEC_STEP gvec_word operator[](int32_t) const
    {
        return word;
    }
};

// Takes as many from the rounds that are left as 32 bits can count.
GVEC_STEP uint32_t take_rounds(gvec_word &left)
{
    const gvec_word some = gvec_min_u64(left, ~0U);

    left -= some;
    return static_cast<uint32_t>(some);
}

// What a BOUND step gives. The compiler does not see through the -1 that stands for a bad index.
template <class Index>
struct checked {
    Index index;
    bool is_good;
    bool ends_good_run; // so are all of the thread's items before it

    GVEC_STEP operator gvec_word() const
    {
        return is_good ? index : ~0ULL;
    }
};

template <class Index>
GVEC_STEP bool is_indexed(const cursor &, int32_t, checked<Index> item)
{
    return item.is_good;
}

template <class Index, int32_t Count>
GVEC_STEP bool are_indexed(const cursor &, const checked<Index> (&items)[Count])
{
    return items[Count - 1].ends_good_run;
}

template <class Index>
GVEC_STEP gvec_word good_index(checked<Index> item)
{
    return item.index;
}

// A BOUND step, for a thread's items in turn. Index is the unsigned type of what its operand was
// before it became an i64.
template <class Index, bool IsSigned>
struct bound_step {
    gvec_word length;
    bool is_guarded; // for all items, or each says for itself
    Index greatest = 0;
    bool counted = false, all_counted = true;

    GVEC_STEP checked<Index> of(gvec_word word, bool counts)
    {
        const Index index = Index(word), tested = counts ? index : 0;

        greatest = tested > greatest ? tested : greatest;
        counted |= counts;
        all_counted &= counts;
        return {index, bool(is_guarded & counts & admits(index)),
                bool(is_guarded & all_counted & admits(greatest))};
    }
    GVEC_STEP bool admits(Index index) const
    {
        if constexpr (IsSigned)
            return index < Index(gvec_min_u64(length, 1U << 31));
        else
            return index < length;
    }
};

// A thread reports its first bad step when the run ends, so that no store comes between the loads.
class index_check
{
  public:
    template <class Index, bool IsSigned>
    GVEC_STEP void note(gvec_word instruction, const bound_step<Index, IsSigned> &step)
    {
        const gvec_word index = IsSigned ? int64_t{int32_t(step.greatest)} : step.greatest;

        bad_index = failed ? bad_index : index;
        bad_step = failed ? bad_step : instruction;
        failed |= step.is_guarded & step.counted & !step.admits(step.greatest);
    }
    GVEC_STEP void report(const gvec_word *words) const
    {
        if (failed)
            gvec_bound(words, gvec_decode_instruction(bad_step), bad_index, true);
    }

  private:
    bool failed = false;
    gvec_word bad_index = 0;
    gvec_word bad_step = 0;
};

} // namespace gvec
