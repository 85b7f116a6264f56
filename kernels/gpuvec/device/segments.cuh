// SPDX-License-Identifier: MIT
// A fold by offset, such as a sparse matrix's product.
//
// A warp takes a span alone, with a segment for each lane, and checks their offsets. If those
// segments are all short, each lane evaluates its own items. Otherwise the warp puts a chunk of
// values in shared memory, and each lane then folds its own segment's part of that.
#pragma once

#include "common/hand-over.cuh"
#include "span-joins.cuh"

namespace gvec
{

constexpr int32_t longest_alone = GVEC_ITEMS;
// A lane folds its part of a chunk up to the first length, or the second if several lanes do.
constexpr int32_t longest_for_one_lane = 24, longest_for_lanes = 96, several_lanes = 3;
// Up to here, the last block to finish joins the cut segments, which saves a launch.
constexpr uint64_t most_ends_in_one_launch = 1024;

GVEC_STEP void report_offset(const gvec_word *words, int64_t position)
{
    gvec_report_fault(&gvec_pass_control(words)->faults, GVEC_FAULT_OFFSET, position,
                      static_cast<int64_t>(words[GVEC_FOLD_ITEMS]), words[GVEC_FOLD_SITE]);
}

template <class Fold>
class span_folder
{
  public:
    GVEC_STEP explicit span_folder(const all_spans<Fold> &spans)
        : all(spans), fold(spans.fold), words(spans.words)
    {
    }

    // Says whether it left a segment cut. found is -1, or what it left there for this share before.
    GVEC_STEP bool fold_share(int64_t share, chunk_memory &chunk, int64_t &found) const
    {
        const int64_t span = all.span_of(share), line = all.line_of(share, span);
        const auto either =
            all.find_boundary((span + gpu::lane() / half_warp) * all.span_steps(), found);
        const int64_t first_item = gpu::shuffle(either.item, 0);
        const int32_t longest = all.span_steps() + longest_uncut;
        const int32_t length = static_cast<int32_t>(
            clamp<int64_t>(gpu::shuffle(either.item, half_warp) - first_item, 0, longest));
        const int64_t end_segment = gpu::shuffle(either.next_segment, half_warp);
        int64_t first_segment = gpu::shuffle(either.next_segment, 0) - 1;
        const bool ends_cut =
            gpu::shuffle(int32_t{either.cuts}, half_warp) && end_segment - first_segment > 1;

        found = either.next_segment;
        if (all.has_line(line) && (all.is_across() || gpu::lane() == 0))
            all.ends_of(span, line).cut = ends_cut ? end_segment - 1 : -1;
        // With bad offsets, there may be any number of segments.
        do {
            const int32_t segments =
                static_cast<int32_t>(clamp<int64_t>(end_segment - first_segment, 1, most_segments));

            fold_stretch({line, first_segment, first_item, segments, length, ends_cut},
                         all.ends_of(span, line), chunk);
            first_segment += most_segments - 1;
        } while (first_segment + 1 < end_segment);
        return ends_cut;
    }

  private:
    static constexpr uint32_t last_lane = gpu::warp_size - 1;
    static constexpr int32_t most_segments = 1 << 30;

    // A span of one line. Its first segment began earlier.
    struct stretch {
        int64_t line, first_segment, first_item;
        int32_t segments, length;
        bool ends_cut;
    };

    // A segment's offsets, as they lie in memory. They are read a turn before they are needed.
    struct edges {
        gvec_word start, end;
    };

    // Of items, counted from the span's first.
    struct range {
        int32_t first, end;
    };

    GVEC_STEP int32_t chunk_length() const
    {
        return all.is_across() ? int32_t{GVEC_ITEMS} : chunk_items;
    }
    GVEC_STEP int32_t segments_at_once() const
    {
        return all.is_across() ? 1 : gpu::warp_size;
    }
    GVEC_STEP void fold_stretch(const stretch &span, span_ends &ends, chunk_memory &chunk) const
    {
        const int32_t own_number = all.is_across() ? 0 : gpu::lane();
        int32_t base = base_before(span, 0); // the item that the chunk starts with
        edges next = edges_of(span.first_segment + own_number);

#pragma unroll 1
        for (int32_t group = 0; group < span.segments; group += segments_at_once()) {
            const int32_t number = group + own_number;
            const range own = range_of(span, number, next);
            const int32_t group_end = all.is_across() ? own.end : gpu::shuffle(own.end, last_lane);
            gvec_word folded = words[GVEC_FOLD_NEUTRAL];

            next = edges_of(span.first_segment + number + segments_at_once());
            if (!all.is_across() && !gpu::any_lane(own.end - own.first > longest_alone)) {
                folded = fold_alone(span, own);
                base = base_before(span, group_end);
            } else {
                for (;;) {
                    folded = add_part(folded, chunk, max(own.first - base, 0),
                                      min(own.end - base, chunk_length()));
                    if (group_end <= base + chunk_length())
                        break;
                    fill_chunk(chunk, values_of_next_chunk(span, own, base, folded));
                }
            }
            if (!all.has_line(span.line) || number >= span.segments)
                continue;
            if (number == 0)
                ends.lead = folded;
            else if (number == span.segments - 1 && span.ends_cut)
                ends.trail = folded;
            else
                all.write(span.first_segment + number, span.line,
                          own.first < own.end ? folded : words[GVEC_FOLD_EMPTY]);
        }
    }

    // Of a chunk that ends at or before that item. Those after it start on whole lines of memory.
    GVEC_STEP int32_t base_before(const stretch &span, int32_t item) const
    {
        const uint32_t past_line = (uint32_t(span.first_item) + item) % gpu::warp_size;

        return item - chunk_length() - (all.is_across() ? 0 : static_cast<int32_t>(past_line));
    }

    GVEC_STEP edges edges_of(int64_t segment) const
    {
        const uint32_t size = fold.form().offset_size;
        const gvec_word address = gvec_offset_address(words, size, segment);

        return {static_cast<uint64_t>(segment) <= static_cast<uint64_t>(all.last_offset)
                    ? gvec_read_bits(address, size)
                    : 0,
                segment < all.last_offset ? gvec_read_bits(address + size, size) : 0};
    }

    // Each offset is checked in the span where its segment starts, with the one after it.
    GVEC_STEP range range_of(const stretch &span, int32_t number, edges read) const
    {
        const int64_t segment = span.first_segment + number;
        const uint32_t size = fold.form().offset_size;

        if (number >= span.segments)
            return {span.length, span.length};

        const int64_t start = number ? gvec_as_offset(size, read.start) : span.first_item;
        const int64_t end = segment < all.last_offset ? gvec_as_offset(size, read.end) : all.items;
        const bool starts_outside = static_cast<uint64_t>(start) > static_cast<uint64_t>(all.items);
        const auto within = [&](int64_t item) {
            return static_cast<int32_t>(
                min(static_cast<uint32_t>(item - span.first_item), uint32_t(span.length)));
        };

        if (number && (starts_outside || end < start))
            report_offset(words, segment + !starts_outside);
        return {within(start), number == span.segments - 1 ? span.length : within(end)};
    }

    GVEC_STEP gvec_word fold_alone(const stretch &span, range own) const
    {
        const uint32_t present = (1U << max(own.end - own.first, 0)) - 1;
        const cursor at = {
            span.line, span.first_item + own.first, 0, 0, GVEC_QUAD, 1, present, false, 0};
        gvec_word folded = words[GVEC_FOLD_NEUTRAL];
        lanes values = splat(0), keys = values;

        fold.run_some(at, values, keys);
        GVEC_EACH (i, GVEC_ITEMS)
            if (at.has(i))
                folded = fold.combine(folded, values.item[i]);
        return folded;
    }

    GVEC_STEP lanes values_at(const stretch &span, int32_t base) const
    {
        const int32_t step = all.is_across() ? 1 : gpu::warp_size;
        const int32_t first = base + (all.is_across() ? 0 : static_cast<int32_t>(gpu::lane()));
        const uint32_t present =
            all.has_line(span.line) ? items_within(span.length - first, step) : 0;
        lanes values, keys;

        evaluate_at(
            fold,
            {span.line, span.first_item + first, 0, 0, GVEC_QUAD * step, step, present, false, 0},
            values, keys);
        return values;
    }

    // Moves base on. Chunks that one segment goes all through are folded on the way, in registers.
    GVEC_STEP lanes values_of_next_chunk(const stretch &span, range own, int32_t &base,
                                         gvec_word &folded) const
    {
        base += chunk_length();

        const gpu::lane_mask through =
            all.is_across() ? 0
                            : gpu::lanes_where(own.first <= base && own.end > base + chunk_items);
        const int32_t end = through ? gpu::shuffle(own.end, gpu::last_of(through)) : base;
        gvec_word part = words[GVEC_FOLD_NEUTRAL];

        for (;; base += chunk_items) {
            const lanes values = values_at(span, base);

            if (end <= base + chunk_items) {
                if (through)
                    folded = all.add_warps_part(folded, part, gpu::last_of(through));
                return values;
            }
            GVEC_EACH (i, GVEC_ITEMS)
                part = fold.combine(part, values.item[i]);
        }
    }

    GVEC_STEP void fill_chunk(chunk_memory &chunk, const lanes &values) const
    {
        const int32_t lane = static_cast<int32_t>(gpu::lane());

        gpu::sync_warp();
        GVEC_EACH (i, GVEC_ITEMS)
            chunk.words[chunk_memory::word_of(i * gpu::warp_size) + chunk_memory::word_of(lane)] =
                values.item[i];
        if (lane < chunk_items / chunk_memory::spacing)
            chunk.words[chunk_memory::word_of((lane + 1) * chunk_memory::spacing) - 1] =
                words[GVEC_FOLD_NEUTRAL];
        gpu::sync_warp();
    }

    // The chunk's spare words hold the neutral value, so a lane need not step over them.
    GVEC_STEP gvec_word add_stretch(gvec_word folded, const gvec_word *from, int32_t count) const
    {
#pragma unroll 1
        for (; count >= GVEC_QUAD; count -= GVEC_QUAD, from += GVEC_QUAD)
            folded = fold.combine(folded, fold.combine(fold.combine(from[0], from[1]),
                                                       fold.combine(from[2], from[3])));
        GVEC_EACH (i, GVEC_QUAD - 1)
            if (i < count)
                folded = fold.combine(folded, from[i]);
        return folded;
    }

    // The whole warp shares a part that is long. The operator commutes.
    GVEC_STEP gvec_word add_part(gvec_word folded, chunk_memory &chunk, int32_t first,
                                 int32_t end) const
    {
        if (all.is_across()) {
            for (int32_t item = first; item < end; item++)
                folded = fold.combine(folded, chunk[item * gpu::warp_size + gpu::lane()]);
            return folded;
        }

        const int32_t start = chunk_memory::word_of(min(first, chunk_items));
        const int32_t count = end > first ? chunk_memory::word_of(end) - start : 0;
        const bool are_several =
            __popc(gpu::lanes_where(count > longest_for_one_lane)) >= several_lanes;
        const bool is_long = count > (are_several ? longest_for_lanes : longest_for_one_lane);

        folded = add_stretch(folded, chunk.words + start, is_long ? 0 : count);
        for (gpu::lane_mask left = gpu::lanes_where(is_long); left;
             left ^= 1U << gpu::last_of(left)) {
            const uint32_t owner = gpu::last_of(left);
            const int32_t stop = gpu::shuffle(start + count, owner);
            gvec_word part = words[GVEC_FOLD_NEUTRAL];

#pragma unroll 1
            for (int32_t word = gpu::shuffle(start, owner) + gpu::lane(); word < stop;
                 word += gpu::warp_size)
                part = fold.combine(part, chunk.words[word]);
            folded = all.add_warps_part(folded, part, owner);
        }
        return folded;
    }

    const all_spans<Fold> &all;
    const Fold &fold;
    const gvec_word *const words;
};

template <class Fold>
GVEC_STEP void run_segments(const Fold &fold, const span_layout &layout, fold_phase phase)
{
    __shared__ chunk_memory chunks[fold_warps];
    const all_spans<Fold> all(fold, layout);
    const span_folder<Fold> folder(all);
    const uint32_t own_warp = gpu::uniform_warp();
    int64_t warp = int64_t{blockIdx.x} * fold_warps + own_warp;
    int64_t warps = int64_t{gridDim.x} * fold_warps;

    if (phase == fold_phase::tiles) {
#pragma unroll 1
        for (int64_t share = warp; share < layout.spans * layout.groups; share += warps) {
            int64_t found = -1;

            folder.fold_share(share, chunks[own_warp], found);
        }
        if (layout.spans == 1 ||
            layout.spans * fold.words[GVEC_FOLD_LINES] > most_ends_in_one_launch ||
            !gpu::is_last_block(&gvec_pass_control(fold.words)->finished_blocks))
            return;
        warp = own_warp;
        warps = fold_warps;
    }
    join_all_cuts(all, warp, warps);
}

} // namespace gvec
