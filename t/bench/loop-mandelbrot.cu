// SPDX-License-Identifier: MIT
// The Mandelbrot set: a loop whose count differs from each pixel to the next.
#include "contest.cuh"
#include "loop-families.h"

namespace bench
{
namespace
{

constexpr char formula[] = "let image = matrix(counts, width);"
                           "let a = real(index(image, axis=1)) * across + left;"
                           "let b = real(index(image, axis=0)) * down + top;"
                           "var x = real(0); var y = real(0); var k = i32(0);"
                           "repeat (most) while (x * x + y * y < 4) {"
                           "    let next = x * x - y * y + a;"
                           "    y = 2 * x * y + b; x = next; k += 1"
                           "}"
                           "image = k";

constexpr unsigned tile_side = 16;

template <class T>
struct window {
    int width, height;
    T left, top, across, down;
};

// These are never contracted, so that the counts are exactly ours.
__device__ float times(float a, float b)
{
    return __fmul_rn(a, b);
}

__device__ double times(double a, double b)
{
    return __dmul_rn(a, b);
}

template <class T>
__global__ void escape_kernel(int32_t *counts, window<T> view, int most)
{
    const int column = blockIdx.x * tile_side + threadIdx.x,
              row = blockIdx.y * tile_side + threadIdx.y;

    if (column >= view.width || row >= view.height)
        return;

    const T a = times(T(column), view.across) + view.left, b = times(T(row), view.down) + view.top;
    T x = 0, y = 0;
    int k = 0;

    for (; k < most && times(x, x) + times(y, y) < 4; k++) {
        const T next = times(x, x) - times(y, y) + a;

        y = times(x + x, y) + b;
        x = next;
    }
    counts[size_t(row) * view.width + column] = k;
}

template <class T>
window<T> window_of(const problem &job)
{
    const int width = int(job.extent[2]), height = int(job.extent[1]);

    if (job.variant == VARIANT_WHOLE_SET)
        return {width, height, -2, T(-1.5), T(3) / width, T(3) / height};
    // Here, in the valley between the two largest bulbs, neighbours' counts differ most.
    return {width, height, T(-0.76), T(0.1), T(0.04) / width, T(0.04) / height};
}

template <class T>
void render(contest &on)
{
    const window<T> view = window_of<T>(on.job);
    const int most = int(on.rounds(on.job.number));
    const array<int32_t> counts(on, problem_elements(&on.job)), expected(on, counts.length());
    const std::string text = with_real<T>(formula);
    const auto clear = [&] { expected.zero(); };
    const auto launch = [&] {
        const dim3 tiles(blocks_for(view.width, tile_side), blocks_for(view.height, tile_side));

        escape_kernel<<<tiles, dim3(tile_side, tile_side), 0, on.stream>>>(expected.data(), view,
                                                                           most);
        require(cudaGetLastError());
    };
    const auto evaluate = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, text.c_str(), most, GPUVEC_AS("counts", counts.vector()),
                                  GPUVEC_AS("width", view.width), GPUVEC_AS("left", view.left),
                                  GPUVEC_AS("top", view.top), GPUVEC_AS("across", view.across),
                                  GPUVEC_AS("down", view.down)));
    };

    on.time_peer("plain kernel", {clear, launch, nullptr});
    on.time_ours({[&] { counts.poison(); }, evaluate, [&] { return equal(on, counts, expected); }});
}

} // namespace
} // namespace bench

void contest_mandelbrot(const contest_terms *terms, trial *one)
{
    using namespace bench;

    hold(terms, one, one->problem.type == GPUVEC_F32 ? render<float> : render<double>);
}
