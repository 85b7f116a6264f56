// SPDX-License-Identifier: MIT
// How a fold by offset is shared out.
//
// Spans cut the merged sequence of offsets and items evenly, so neither long segments nor empty
// ones unbalance them. A span ends where a segment does, unless that one is long: its parts are
// then joined afterwards. Bad offsets are clamped.
//
// Segment -1 is the items before the first offset, and the last segment those after the last one.
#pragma once

#include "fold.cuh"

namespace gvec
{

constexpr int32_t longest_uncut = chunk_items;
constexpr uint32_t half_warp = gpu::warp_size / 2;

// A share is a span of one line or, where lanes lie across the lines, of a warp's width of them.
struct span_layout {
    int64_t steps; // items and offsets
    int64_t spans;
    int64_t groups; // of lines
};

// The workspace has one for each line of each span.
struct span_ends {
    gvec_word lead;  // the fold of its part of a segment that began earlier
    gvec_word trail; // and of one that begins here, and is cut
    int64_t cut;     // that segment, or -1
};

GVEC_INLINE span_layout span_layout_of(const gvec_word *words, gvec_fold_form form)
{
    const int64_t steps =
        static_cast<int64_t>(words[GVEC_FOLD_ITEMS] + words[GVEC_FOLD_CAPACITY]) + 1;
    const int64_t lines = static_cast<int64_t>(words[GVEC_FOLD_LINES]);
    const int64_t groups = form.lines == GVEC_LINES_ONE      ? 1
                           : form.lines == GVEC_LINES_ACROSS ? gvec_divide_up(lines, gpu::warp_size)
                                                             : lines;

    return {steps, static_cast<int64_t>(words[GVEC_FOLD_SPANS]), groups};
}

template <class T>
GVEC_STEP T clamp(T value, T least, T greatest)
{
    return value < least ? least : value > greatest ? greatest : value;
}

template <class Fold>
class all_spans
{
  public:
    GVEC_STEP all_spans(const Fold &its_fold, const span_layout &its_layout)
        : fold(its_fold), words(its_fold.words), layout(its_layout),
          items(static_cast<int64_t>(words[GVEC_FOLD_ITEMS])),
          last_offset(static_cast<int64_t>(words[GVEC_FOLD_CAPACITY]))
    {
    }

    struct boundary {
        int64_t next_segment; // the first that starts at the step or later
        int64_t item;
        bool cuts; // the segment before that one
    };

    GVEC_STEP bool is_across() const
    {
        return fold.form().lines == GVEC_LINES_ACROSS;
    }

    GVEC_STEP int64_t lines() const
    {
        return fold.form().lines == GVEC_LINES_ONE ? 1
                                                   : static_cast<int64_t>(words[GVEC_FOLD_LINES]);
    }

    GVEC_STEP int32_t span_steps() const
    {
        return static_cast<int32_t>(words[GVEC_FOLD_SPAN]);
    }

    GVEC_STEP bool has_line(int64_t line) const
    {
        return !is_across() || line < lines();
    }

    GVEC_STEP int64_t span_of(int64_t share) const
    {
        return fold.form().lines == GVEC_LINES_ONE ? share : share / layout.groups;
    }

    GVEC_STEP int64_t line_of(int64_t share, int64_t span) const
    {
        const int64_t group =
            fold.form().lines == GVEC_LINES_ONE ? 0 : share - span * layout.groups;

        return is_across() ? group * gpu::warp_size + gpu::lane() : group;
    }

    GVEC_STEP span_ends *all_ends() const
    {
        return &memory_at<span_ends>(words[GVEC_PASS_WORKSPACE]);
    }

    GVEC_STEP span_ends &ends_of(int64_t span, int64_t line) const
    {
        return all_ends()[span * lines() + line];
    }

    GVEC_STEP int64_t start_of(int64_t segment) const
    {
        return segment < 0             ? 0
               : segment > last_offset ? items
                                       : clamp<int64_t>(offset(segment), 0, items);
    }

    // Each half of the warp searches for its own step, unless its guess is right.
    GVEC_STEP boundary find_boundary(int64_t step, int64_t guess) const
    {
        const uint32_t probe_number = gpu::lane() % half_warp;
        int64_t low = step < layout.steps ? 0 : last_offset + 1;
        int64_t high = step ? last_offset + 1 : 0;

        if (guess >= 0 && low < high && is_first_from(step, guess))
            low = high = guess;
        while (gpu::any_lane(low < high)) {
            const int64_t gap = static_cast<uint64_t>(high - low + half_warp - 1) / half_warp;
            const int64_t probe = low + probe_number * gap + gap - 1;
            const gpu::lane_mask passed =
                gpu::lanes_where(gap && probe < high && offset(probe) < step - probe);

            low += gap * __popc(passed >> (gpu::lane() - probe_number) & ((1U << half_warp) - 1));
            high = gvec_max_i64(low, gvec_min_i64(high, low + gap - 1));
        }

        const int64_t start = start_of(low - 1), end = start_of(low);
        const int64_t item =
            step == 0 || end - start > longest_uncut ? clamp<int64_t>(step - low, start, end) : end;

        return {low, item, item < end};
    }

    // The owner's gets the fold of all the lanes' parts.
    GVEC_STEP gvec_word add_warps_part(gvec_word folded, gvec_word part, uint32_t owner) const
    {
        GVEC_EACH (bit, int32_t{gpu::warp_size_log2})
            part = fold.combine(part, gpu::shuffle_xor(part, 1U << bit));
        return gpu::lane() == owner ? fold.combine(folded, part) : folded;
    }

    GVEC_STEP void write(int64_t segment, int64_t line, gvec_word folded) const
    {
        gvec_write_segment(words, fold.form().value_size, segment, line,
                           fold.convert_value(folded, 0));
    }

    const Fold &fold;
    const gvec_word *const words;
    const span_layout layout;
    const int64_t items, last_offset;

  private:
    GVEC_STEP int64_t offset(int64_t number) const
    {
        return gvec_fold_offset(words, fold.form().offset_size, number);
    }

    GVEC_STEP bool is_first_from(int64_t step, int64_t segment) const
    {
        const int64_t before = offset(gvec_max_i64(segment - 1, 0));
        const int64_t own = offset(gvec_min_i64(segment, last_offset));

        return (segment == 0 || before <= step - segment) &&
               (segment > last_offset || own >= step - segment);
    }
};

} // namespace gvec
