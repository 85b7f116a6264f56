// SPDX-License-Identifier: MIT
// The bytecode kernel for folds by offset.
#include "fold.cuh"
#include "gpuvec/device/segments.cuh"

namespace gvec
{
namespace
{

// A sparse product's, with the operator inline.
struct interpreted_sum : interpreted_fold {
    using interpreted_fold::interpreted_fold;

    // These hide the base's on purpose: templates call the derived type's.
    // cppcheck-suppress duplInheritedMember
    GVEC_STEP gvec_fold_form form() const
    {
        gvec_fold_form known = interpreted_fold::form();

        known.lines = GVEC_LINES_ONE;
        return known;
    }
    // cppcheck-suppress duplInheritedMember
    GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const
    {
        return ADD_f64::on(a, b, 0);
    }
};

template <class Fold>
__global__ void __launch_bounds__(fold_threads, 2)
    interpret_segments(const __grid_constant__ pass_words pass, const span_layout layout,
                       const fold_phase phase, const spilled_slots spilled)
{
    if (!gvec_pass_is_held(pass.words))
        run_segments(Fold(pass.words, spilled), layout, phase);
}

} // namespace

const void *bytecode_segments_kernel()
{
    return gpu::address_of(interpret_segments<interpreted_fold>);
}

const void *bytecode_float_sums_kernel()
{
    return gpu::address_of(interpret_segments<interpreted_sum>);
}

} // namespace gvec
