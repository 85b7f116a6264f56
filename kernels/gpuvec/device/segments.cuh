// SPDX-License-Identifier: MIT
// A fold by offset, such as a sparse matrix's product.
//
// Spans cut the merged sequence of offsets and items evenly, so neither long segments nor empty
// ones unbalance them. A warp takes a span alone, with a segment for each lane. If those are all
// short, each lane evaluates its own items. Otherwise the warp puts a chunk of values in shared
// memory, and each lane then folds its own segment's part of that. A span ends where a segment
// does, unless that one is long: its parts are then joined afterwards. Bad offsets are reported,
// and meanwhile clamped.
//
// Segment -1 is the items before the first offset, and the last segment those after the last one.
#pragma once

#include "common/hand-over.cuh"
#include "fold.cuh"

namespace gvec
{

constexpr int32_t longest_uncut = chunk_items;
constexpr int32_t longest_alone = GVEC_ITEMS, longest_for_a_lane = 32;
constexpr int32_t offsets_ahead = 64, groups_ahead = 1;
// Up to here, the last block to finish joins the cut segments, which saves a launch.
constexpr uint64_t most_ends_in_one_launch = 1024;

// A share is a span of one line or, where lanes lie across the lines, of a warp's width of them.
struct span_layout {
    int64_t steps; // items and offsets
    int64_t spans;
    int64_t groups; // of lines
    uint32_t span_log2;
};

// The workspace has one for each line of each span.
struct span_ends {
    gvec_word lead;  // the fold of its part of a segment that began earlier
    gvec_word trail; // and of one that begins here, and is cut
    int64_t cut;     // that segment, or -1
};

// Longer spans search less often, and shorter ones fill the GPU.
GVEC_INLINE span_layout span_layout_of(const gvec_word *words, gvec_fold_form form)
{
    constexpr uint32_t shortest_log2 = 8, longest_log2 = 12, spans_to_length_log2 = 3;
    const int64_t steps =
        static_cast<int64_t>(words[GVEC_FOLD_ITEMS] + words[GVEC_FOLD_CAPACITY]) + 1;
    const int64_t lines = static_cast<int64_t>(words[GVEC_FOLD_LINES]);
    const int64_t groups = form.lines == GVEC_LINES_ONE      ? 1
                           : form.lines == GVEC_LINES_ACROSS ? gvec_divide_up(lines, gpu::warp_size)
                                                             : lines;
    const uint32_t span_log2 =
        form.lines == GVEC_LINES_ACROSS
            ? shortest_log2
            : gvec_min_u32(
                  gvec_max_u32((gvec_top_bit(steps) + 2 - spans_to_length_log2) / 2, shortest_log2),
                  longest_log2);

    return {steps, ((steps - 1) >> span_log2) + 1, groups, span_log2};
}

template <class T>
GVEC_STEP T clamp(T value, T least, T greatest)
{
    return value < least ? least : value > greatest ? greatest : value;
}

GVEC_STEP void report_offset(const gvec_word *words, int64_t position)
{
    gvec_report_fault(&gvec_pass_control(words)->faults, GVEC_FAULT_OFFSET, position,
                      static_cast<int64_t>(words[GVEC_FOLD_ITEMS]), words[GVEC_FOLD_SITE]);
}

template <class Fold>
class span_folder
{
  public:
    GVEC_STEP span_folder(const Fold &its_fold, const span_layout &its_layout)
        : fold(its_fold), words(its_fold.words), layout(its_layout),
          items(static_cast<int64_t>(words[GVEC_FOLD_ITEMS])),
          last_offset(static_cast<int64_t>(words[GVEC_FOLD_CAPACITY]))
    {
    }

    // Says whether it left a segment cut.
    GVEC_STEP bool fold_share(int64_t share, chunk_memory &chunk) const
    {
        const int64_t span = span_of(share), line = line_of(share, span);
        const boundary either = find_boundary((span + gpu::lane() / half_warp) << layout.span_log2);
        const int64_t first_item = gpu::shuffle(either.item, 0);
        const int32_t longest = (1 << layout.span_log2) + longest_uncut;
        const int32_t length = static_cast<int32_t>(
            clamp<int64_t>(gpu::shuffle(either.item, half_warp) - first_item, 0, longest));
        const int64_t end_segment = gpu::shuffle(either.next_segment, half_warp);
        int64_t first_segment = gpu::shuffle(either.next_segment, 0) - 1;
        const bool ends_cut =
            gpu::shuffle(int32_t{either.cuts}, half_warp) && end_segment - first_segment > 1;

        if (has_line(line) && (is_across() || gpu::lane() == 0))
            ends_of(span, line).cut = ends_cut ? end_segment - 1 : -1;
        // With bad offsets, there may be any number of segments.
        do {
            const int32_t segments =
                static_cast<int32_t>(clamp<int64_t>(end_segment - first_segment, 1, most_segments));

            fold_stretch({line, first_segment, first_item, segments, length, ends_cut},
                         ends_of(span, line), chunk);
            first_segment += most_segments - 1;
        } while (first_segment + 1 < end_segment);
        return ends_cut;
    }

    // The warp takes the ends from first on, one to a lane, and finishes the segments cut there.
    GVEC_STEP void join_cuts(int64_t first) const
    {
        const int64_t own = first + gpu::lane();
        const int64_t cut = own < layout.spans * lines() ? all_ends()[own].cut : -1;

        for (gpu::lane_mask left = gpu::lanes_where(cut >= 0 && cut < last_offset); left;
             left ^= 1U << gpu::last_of(left)) {
            const uint32_t owner = gpu::last_of(left);
            const int64_t segment = gpu::shuffle(cut, owner);
            const int64_t span = (first + owner) / lines(), line = first + owner - span * lines();
            const int64_t last_span = (segment + start_of(segment + 1)) >> layout.span_log2;
            gvec_word folded = gpu::lane() ? words[GVEC_FOLD_NEUTRAL] : ends_of(span, line).trail;

#pragma unroll 4
            for (int64_t later = span + 1 + gpu::lane(); later <= last_span;
                 later += gpu::warp_size)
                folded = fold.combine(folded, ends_of(later, line).lead);
            folded = fold_warp(folded);
            if (gpu::lane() == 0)
                write(segment, line, folded);
        }
    }

    // For the warp with that number, of so many.
    GVEC_STEP void join_all_cuts(int64_t warp, int64_t warps) const
    {
        for (int64_t first = warp * gpu::warp_size; first < layout.spans * lines();
             first += warps * gpu::warp_size)
            join_cuts(first);
    }

  private:
    static constexpr uint32_t half_warp = gpu::warp_size / 2, last_lane = gpu::warp_size - 1;
    static constexpr int32_t most_segments = 1 << 30;

    struct boundary {
        int64_t next_segment; // the first that starts at the step or later
        int64_t item;
        bool cuts; // the segment before that one
    };

    // A span of one line. Its first segment began earlier.
    struct stretch {
        int64_t line, first_segment, first_item;
        int32_t segments, length;
        bool ends_cut;
    };

    // Of items, counted from the span's first.
    struct range {
        int32_t first, end;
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
    GVEC_STEP bool has_line(int64_t line) const
    {
        return !is_across() || line < lines();
    }
    GVEC_STEP int32_t chunk_length() const
    {
        return is_across() ? int32_t{GVEC_ITEMS} : chunk_items;
    }
    GVEC_STEP int32_t segments_at_once() const
    {
        return is_across() ? 1 : gpu::warp_size;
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
    GVEC_STEP int64_t offset(int64_t number) const
    {
        return gvec_fold_offset(words, fold.form().offset_size, number);
    }
    GVEC_STEP int64_t start_of(int64_t segment) const
    {
        return segment < 0             ? 0
               : segment > last_offset ? items
                                       : clamp<int64_t>(offset(segment), 0, items);
    }

    // Each half of the warp searches for its own step.
    GVEC_STEP boundary find_boundary(int64_t step) const
    {
        const uint32_t probe_number = gpu::lane() % half_warp;
        int64_t low = step < layout.steps ? 0 : last_offset + 1;
        int64_t high = step ? last_offset + 1 : 0;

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

    GVEC_STEP void fold_stretch(const stretch &span, span_ends &ends, chunk_memory &chunk) const
    {
        int32_t base = -chunk_length(); // the item that the chunk starts with

#pragma unroll 1
        for (int32_t group = 0; group < span.segments; group += segments_at_once()) {
            const int32_t number = group + (is_across() ? 0 : gpu::lane());
            const range own = range_of(span, number);
            const int32_t group_end = is_across() ? own.end : gpu::shuffle(own.end, last_lane);
            gvec_word folded = words[GVEC_FOLD_NEUTRAL];

            if (!is_across() && !gpu::any_lane(own.end - own.first > longest_alone)) {
                folded = fold_alone(span, own, group_end - gpu::shuffle(own.first, 0));
                base = group_end - chunk_length();
            } else {
                for (;; base += chunk_length()) {
                    folded = add_part(folded, chunk, max(own.first - base, 0),
                                      min(own.end - base, chunk_length()));
                    if (group_end <= base + chunk_length())
                        break;
                    fill_chunk(chunk, span.line, span.first_item + base + chunk_length(),
                               span.length - base - chunk_length());
                }
            }
            if (!has_line(span.line) || number >= span.segments)
                continue;
            if (number == 0)
                ends.lead = folded;
            else if (number == span.segments - 1 && span.ends_cut)
                ends.trail = folded;
            else
                write(span.first_segment + number, span.line,
                      own.first < own.end ? folded : words[GVEC_FOLD_EMPTY]);
        }
    }

    // Each offset is checked in the span where its segment starts, with the one after it.
    GVEC_STEP range range_of(const stretch &span, int32_t number) const
    {
        const int64_t segment = span.first_segment + number;

        if (number >= span.segments)
            return {span.length, span.length};

        const int64_t start = number ? offset(segment) : span.first_item;
        const int64_t end = segment < last_offset ? offset(segment + 1) : items;
        const bool starts_outside = static_cast<uint64_t>(start) > static_cast<uint64_t>(items);
        const auto within = [&](int64_t item) {
            return static_cast<int32_t>(
                min(static_cast<uint32_t>(item - span.first_item), uint32_t(span.length)));
        };

        if (!is_across())
            prefetch(gvec_offset_address(words, fold.form().offset_size, segment + offsets_ahead));
        if (number && (starts_outside || end < start))
            report_offset(words, segment + !starts_outside);
        return {within(start), number == span.segments - 1 ? span.length : within(end)};
    }

    // The next group's items lie about that far ahead.
    GVEC_STEP gvec_word fold_alone(const stretch &span, range own, int32_t ahead) const
    {
        const cursor at = {span.line,
                           span.first_item + own.first,
                           0,
                           0,
                           GVEC_QUAD,
                           1,
                           (1U << max(own.end - own.first, 0)) - 1,
                           false,
                           ahead * groups_ahead};
        gvec_word folded = words[GVEC_FOLD_NEUTRAL];
        lanes values = splat(0), keys = values;

        fold.run_some(at, values, keys);
        GVEC_EACH (i, GVEC_ITEMS)
            if (at.has(i))
                folded = fold.combine(folded, values.item[i]);
        return folded;
    }

    // left is the number of the span's items from first on.
    GVEC_STEP void fill_chunk(chunk_memory &chunk, int64_t line, int64_t first, int32_t left) const
    {
        const int32_t lane = static_cast<int32_t>(gpu::lane());
        const int32_t step = is_across() ? 1 : gpu::warp_size, own = is_across() ? 0 : lane;
        // Each lane fetches an eighth of the next chunk.
        const int32_t ahead = !is_across() && chunk_items + GVEC_ITEMS * lane < left
                                  ? chunk_items + (GVEC_ITEMS - 1) * lane
                                  : 0;
        const uint32_t present = has_line(line) ? items_within(left - own, step) : 0;
        lanes values, keys;

        evaluate_at(fold, {line, first + own, 0, 0, GVEC_QUAD * step, step, present, false, ahead},
                    values, keys);
        gpu::sync_warp();
        GVEC_EACH (i, GVEC_ITEMS)
            chunk[i * gpu::warp_size + lane] = values.item[i];
        gpu::sync_warp();
    }

    GVEC_STEP gvec_word fold_warp(gvec_word folded) const
    {
        GVEC_EACH (bit, int32_t{gpu::warp_size_log2})
            folded = fold.combine(folded, gpu::shuffle_xor(folded, 1U << bit));
        return folded;
    }

    // The whole warp shares a part that is long. The operator commutes.
    GVEC_STEP gvec_word add_part(gvec_word folded, chunk_memory &chunk, int32_t first,
                                 int32_t end) const
    {
        const bool is_long = end - first > longest_for_a_lane;

#pragma unroll 1
        for (int32_t item = is_long ? end : first; item < end; item += GVEC_QUAD) {
            gvec_word quad[GVEC_QUAD];

            GVEC_EACH (i, GVEC_QUAD)
                quad[i] = item + i >= end ? words[GVEC_FOLD_NEUTRAL]
                          : is_across()   ? chunk[(item + i) * gpu::warp_size + gpu::lane()]
                                          : chunk[item + i];
            GVEC_EACH (i, GVEC_QUAD)
                folded = fold.combine(folded, quad[i]);
        }
        for (gpu::lane_mask left = is_across() ? 0 : gpu::lanes_where(is_long); left;
             left ^= 1U << gpu::last_of(left)) {
            const uint32_t owner = gpu::last_of(left);
            const int32_t shared_end = gpu::shuffle(end, owner);
            gvec_word part = words[GVEC_FOLD_NEUTRAL];

#pragma unroll 1
            for (int32_t item = gpu::shuffle(first, owner) + gpu::lane(); item < shared_end;
                 item += gpu::warp_size)
                part = fold.combine(part, chunk[item]);
            part = fold_warp(part);
            folded = gpu::lane() == owner ? fold.combine(folded, part) : folded;
        }
        return folded;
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
};

template <class Fold>
GVEC_STEP void run_segments(const Fold &fold, const span_layout &layout, fold_phase phase)
{
    __shared__ chunk_memory chunks[fold_warps];
    const span_folder<Fold> folder(fold, layout);
    const uint32_t own_warp = gpu::uniform_warp();
    int64_t warp = int64_t{blockIdx.x} * fold_warps + own_warp;
    int64_t warps = int64_t{gridDim.x} * fold_warps;

    if (phase == fold_phase::tiles) {
#pragma unroll 1
        for (int64_t share = warp; share < layout.spans * layout.groups; share += warps)
            folder.fold_share(share, chunks[own_warp]);
        if (layout.spans == 1 ||
            layout.spans * fold.words[GVEC_FOLD_LINES] > most_ends_in_one_launch ||
            !gpu::is_last_block(&gvec_pass_control(fold.words)->finished_blocks))
            return;
        warp = own_warp;
        warps = fold_warps;
    }
    folder.join_all_cuts(warp, warps);
}

} // namespace gvec
