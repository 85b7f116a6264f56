// SPDX-License-Identifier: MIT
// Runs the element-wise steps as kernels, with code of their own for the commonest folds.
#include "tiles.cuh"

namespace gsp
{
namespace
{

template <class Step, class Body>
__global__ void __launch_bounds__(threads)
    step_kernel(const __grid_constant__ Step step, uint64_t count)
{
    const uint64_t i =
        (static_cast<uint64_t>(blockIdx.y) * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;

    wait_for_earlier_kernels();
    if (i < count)
        Body::at(step, i);
}

template <class Body, class Step>
gpuvec_status launch_step(gpuvec_context *ctx, const Step *step, uint64_t count,
                          unsigned most_threads = threads)
{
    if (!count)
        return GPUVEC_OK;
    return cuda_call(ctx, [&](cudaStream_t stream) {
        // A short step waits for its multiprocessors' scattered loads, so it spreads over more of
        // them.
        const unsigned team = count <= threads * warp_size ? warp_size
                              : count <= threads * threads ? 2 * warp_size
                                                           : most_threads;
        const unsigned across = blocks_for(count, team);
        const dim3 grid(across, blocks_for(count, static_cast<uint64_t>(across) * team));

        return launch_chained(step_kernel<Step, Body>, {grid, team}, stream, *step, count);
    });
}

#define DEFINE_BODY(name)                                                                          \
    struct name##_body {                                                                           \
        template <class Step>                                                                      \
        __device__ static void at(const Step &step, uint64_t i)                                    \
        {                                                                                          \
            gsp_##name##_at(&step, i);                                                             \
        }                                                                                          \
    };
GSP_STEPS(DEFINE_BODY)

// Each case that is ruled out saves registers, and so keeps more loads in flight.
template <gpuvec_type type, bool scalar, bool has_tree>
struct sum_body {
    __device__ static void at(gsp_fold_step step, uint64_t i)
    {
        gsp_restate_plain_sum(&step, type);
        if (scalar)
            step.width = 1;
        if (!has_tree)
            step.tree = nullptr;
        gsp_fold_at(&step, i);
    }
};

// A block stays until its longest run is done, so with wide rows and long runs it is small.
template <gpuvec_type type>
gpuvec_status launch_sum(gpuvec_context *ctx, const gsp_fold_step *step, uint64_t count)
{
    if (step->width == 1)
        return step->tree ? launch_step<sum_body<type, true, true>>(ctx, step, count)
                          : launch_step<sum_body<type, true, false>>(ctx, step, count);
    return step->tree ? launch_step<sum_body<type, false, true>>(ctx, step, count, threads / 2)
                      : launch_step<sum_body<type, false, false>>(ctx, step, count);
}

// Quads of neighbouring elements of a wide column of 4 bytes, in a batch with no long run. A thread
// takes two where it can, to have more loads in flight. Each is used once, so it streams through
// the cache.
template <bool sums_f32, unsigned count>
struct quad_body {
    __device__ static void at(const gsp_fold_step &step, uint64_t i)
    {
        const gsp_reducer reducer = sums_f32 ? GSP_SUM : step.reducer;
        const gpuvec_type type = sums_f32 ? GPUVEC_F32 : step.type;
        const uint64_t quads = step.width / 4, team = quads / count;
        const uint64_t run = gsp_row_of(i, team), quad = i - run * team;
        const uint64_t target = step.runs.targets[run];
        const uint32_t stop = step.runs.stops[run];
        uint32_t place;
        const bool continues = gsp_continues(&step, run, 0, &place);
        uint4 *result =
            static_cast<uint4 *>(gsp_fate_of(target) == GSP_FRESH ? step.fresh : step.stored) +
            gsp_slot_of(target) * quads + quad;
        const auto given = [&](uint32_t at) {
            return static_cast<const uint4 *>(step.values) + gsp_item_at(&step.runs, at) * quads +
                   quad;
        };
        uint64_t totals[count][4];
        const auto take = [&](const uint4 *from, bool is_first) {
#pragma unroll
            for (unsigned k = 0; k < count; k++) {
                const uint4 next = load_streaming(&from[k * team]);
                const uint32_t elements[] = {next.x, next.y, next.z, next.w};

#pragma unroll
                for (unsigned e = 0; e < 4; e++) {
                    const uint64_t value = gvec_to_accumulator(type, elements[e]);

                    totals[k][e] =
                        is_first ? value : gsp_reduce(reducer, type, totals[k][e], value);
                }
            }
        };

        if (!gsp_survives(target))
            return;
        take(continues ? result : given(place++), true);
#pragma unroll 1
        for (; place < stop; place++)
            take(given(place), false);
#pragma unroll
        for (unsigned k = 0; k < count; k++)
            store_streaming(&result[k * team],
                            make_uint4(gvec_from_accumulator(type, totals[k][0]),
                                       gvec_from_accumulator(type, totals[k][1]),
                                       gvec_from_accumulator(type, totals[k][2]),
                                       gvec_from_accumulator(type, totals[k][3])));
    }
};

bool folds_in_quads(const gsp_fold_step &step)
{
    return step.size == 4 && step.width % 4 == 0 && step.values && gsp_takes_input(step.reducer) &&
           step.reducer != GSP_EXPRESSION && !step.gaps && !step.mask && !step.stored_mask &&
           !step.tree && reinterpret_cast<uintptr_t>(step.values) % sizeof(uint4) == 0;
}

template <gpuvec_type type>
struct sum_chunk_body {
    __device__ static void at(gsp_chunk_step step, uint64_t i)
    {
        gsp_restate_plain_sum(&step.fold, type);
        gsp_chunk_at(&step, i);
    }
};

// Level 1 of the tree, over sorted scalars. A thread's chunk is whole cache lines, which it must
// read in few pieces.
template <class Bits, bool sums_floats>
struct sorted_chunk_body {
    struct alignas(16) piece {
        Bits item[16 / sizeof(Bits)];
    };

    __device__ static void at(const gsp_chunk_step &step, uint64_t i)
    {
        constexpr unsigned pieces = GSP_CHUNK * sizeof(Bits) / sizeof(piece);
        gsp_fold_step fold = step.fold;
        gsp_partial total = {0, false, false};

        if (sums_floats)
            gsp_restate_plain_sum(&fold, sizeof(Bits) == 4 ? GPUVEC_F32 : GPUVEC_F64);
#pragma unroll(sums_floats ? pieces : 1)
        for (unsigned p = 0; p < pieces; p++) {
            const piece next = static_cast<const piece *>(fold.values)[i * pieces + p];

#pragma unroll
            for (const Bits bits : next.item)
                gsp_combine(&fold, &total, {gvec_to_accumulator(fold.type, bits), true, false});
        }
        fold.tree[i] = total;
    }
};

// It only moves the results to their slots.
struct expression_body {
    __device__ static void at(gsp_fold_step step, uint64_t i)
    {
        if (!step.values)
            __builtin_unreachable();
        step.reducer = GSP_EXPRESSION;
        gsp_fold_at(&step, i);
    }
};

// A warp shares out its slots, and adds to the tally once.
struct warp_tally_body {
    __device__ static void at(const gsp_tally_step &step, uint64_t i)
    {
        const auto highest = [](uint64_t a, uint64_t b) { return gsp_max(a, b); };
        gsp_tally seen = gsp_tally_slots(&step, (i - lane()) * GSP_TALLY_SLOTS + lane(), warp_size);

        seen.items = warp_sum(static_cast<uint32_t>(seen.items));
        seen.removals = warp_sum(static_cast<uint32_t>(seen.removals));
        seen.extent = across_warp(seen.extent, highest);
        seen.not_junk = across_warp(seen.not_junk, highest);
        if (lane() == 0)
            gsp_add_to_tally(step.tally, seen);
    }
};

// Without the code for input, these take few registers.
struct describe_body {
    __device__ static void at(gsp_fold_step step, uint64_t i)
    {
        if (gsp_takes_input(step.reducer))
            __builtin_unreachable();
        step.width = 1;
        step.stored_mask = nullptr;
        gsp_fold_at(&step, i);
    }
};

template <class Body, class Step>
gpuvec_status run(gpuvec_context *ctx, const Step *step, uint64_t count)
{
    return launch_step<Body>(ctx, step, count);
}

template <>
gpuvec_status run<tally_body>(gpuvec_context *ctx, const gsp_tally_step *step, uint64_t count)
{
    return launch_step<warp_tally_body>(ctx, step, gsp_divide_up(count, warp_size) * warp_size);
}

template <>
gpuvec_status run<fold_body>(gpuvec_context *ctx, const gsp_fold_step *step, uint64_t count)
{
    if (!gsp_takes_input(step->reducer))
        return launch_step<describe_body>(ctx, step, count);
    if (step->reducer == GSP_EXPRESSION && step->values)
        return launch_step<expression_body>(ctx, step, count);
    if (folds_in_quads(*step) && !gsp_is_plain_sum(step, GPUVEC_F32))
        return launch_step<quad_body<false, 1>>(ctx, step, count / 4);
    if (folds_in_quads(*step))
        return step->width % 16 ? launch_step<quad_body<true, 1>>(ctx, step, count / 4)
                                : launch_step<quad_body<true, 2>>(ctx, step, count / 8);
    if (gsp_is_plain_sum(step, GPUVEC_F32))
        return launch_sum<GPUVEC_F32>(ctx, step, count);
    if (gsp_is_plain_sum(step, GPUVEC_F64))
        return launch_sum<GPUVEC_F64>(ctx, step, count);
    return launch_step<fold_body>(ctx, step, count);
}

template <>
gpuvec_status run<chunk_body>(gpuvec_context *ctx, const gsp_chunk_step *step, uint64_t count)
{
    const gsp_fold_step &fold = step->fold;
    const bool sums_f32 = gsp_is_plain_sum(&fold, GPUVEC_F32);
    const bool sums_f64 = gsp_is_plain_sum(&fold, GPUVEC_F64);

    if (step->shift != GSP_CHUNK_BITS || fold.runs.order || fold.gaps || fold.mask ||
        fold.width != 1 || fold.size < 4 || reinterpret_cast<uintptr_t>(fold.values) % 16)
        return sums_f32   ? launch_step<sum_chunk_body<GPUVEC_F32>>(ctx, step, count)
               : sums_f64 ? launch_step<sum_chunk_body<GPUVEC_F64>>(ctx, step, count)
                          : launch_step<chunk_body>(ctx, step, count);
    if (fold.size == 8)
        return sums_f64 ? launch_step<sorted_chunk_body<uint64_t, true>>(ctx, step, count)
                        : launch_step<sorted_chunk_body<uint64_t, false>>(ctx, step, count);
    return sums_f32 ? launch_step<sorted_chunk_body<uint32_t, true>>(ctx, step, count)
                    : launch_step<sorted_chunk_body<uint32_t, false>>(ctx, step, count);
}

} // namespace

#define DEFINE_STEP(name)                                                                          \
    gpuvec_status run_##name(gpuvec_context *ctx, const gsp_##name##_step *step, uint64_t count)   \
    {                                                                                              \
        return run<name##_body>(ctx, step, count);                                                 \
    }
GSP_STEPS(DEFINE_STEP)

} // namespace gsp
