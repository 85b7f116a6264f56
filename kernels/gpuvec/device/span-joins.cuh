// SPDX-License-Identifier: MIT
// Finishes the segments that spans have cut, in a fixed order.
#pragma once

#include "spans.cuh"

namespace gvec
{

constexpr int32_t most_leads_for_a_lane = 16;

// Of the spans that lie from first to last after that of those ends.
template <class Fold>
GVEC_STEP gvec_word add_leads(const all_spans<Fold> &all, gvec_word folded, int64_t ends,
                              int64_t first, int64_t last, int32_t step)
{
#pragma unroll 4
    for (int64_t later = first; later <= last; later += step)
        folded = all.fold.combine(folded, all.all_ends()[ends + later * all.lines()].lead);
    return folded;
}

// The warp takes the ends from first on, one to a lane, and finishes the segments cut there.
// The lanes share one that crosses many spans.
template <class Fold>
GVEC_STEP void join_cuts(const all_spans<Fold> &all, int64_t first)
{
    const int64_t own = first + gpu::lane();
    const int64_t cut = own < all.layout.spans * all.lines() ? all.all_ends()[own].cut : -1;
    const bool joins = cut >= 0 && cut < all.last_offset;
    const int64_t span = own / all.lines();
    const int64_t later = joins ? (cut + all.start_of(cut + 1)) / all.span_steps() - span : 0;
    gvec_word folded = joins ? all.all_ends()[own].trail : 0;

    if (later <= most_leads_for_a_lane)
        folded = add_leads(all, folded, own, 1, later, 1);
    for (gpu::lane_mask left = gpu::lanes_where(later > most_leads_for_a_lane); left;
         left ^= 1U << gpu::last_of(left)) {
        const uint32_t owner = gpu::last_of(left);
        const gvec_word leads =
            add_leads(all, all.words[GVEC_FOLD_NEUTRAL], first + owner, 1 + gpu::lane(),
                      gpu::shuffle(later, owner), gpu::warp_size);

        folded = all.add_warps_part(folded, leads, owner);
    }
    if (joins)
        all.write(cut, own - span * all.lines(), folded);
}

// For the warp with that number, of so many.
template <class Fold>
GVEC_STEP void join_all_cuts(const all_spans<Fold> &all, int64_t warp, int64_t warps)
{
    for (int64_t first = warp * gpu::warp_size; first < all.layout.spans * all.lines();
         first += warps * gpu::warp_size)
        join_cuts(all, first);
}

} // namespace gvec
