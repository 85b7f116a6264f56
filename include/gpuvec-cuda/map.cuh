// SPDX-License-Identifier: MIT
// Maps a device lambda over vectors. Include <gpuvec.cuh>, not this file.
#ifndef GPUVEC_CUDA_MAP_CUH
#define GPUVEC_CUDA_MAP_CUH

#include <memory>
#include <tuple>
#include <utility>

#include "vendor.cuh"
#include "view.cuh"

namespace gpuvec
{
namespace detail
{

constexpr unsigned map_threads = 256;
constexpr unsigned map_thread_items = 4;
constexpr size_t map_tile = map_threads * map_thread_items;

// A thread finds all of its results before it stores one, so that its loads overlap.
template <class Function, class Out, class... In>
__global__ void __launch_bounds__(map_threads)
    map_kernel(Function function, view<Out> out, view<const In>... inputs)
{
    const size_t first = blockIdx.x * map_tile + threadIdx.x;
    Out results[map_thread_items];

#pragma unroll
    for (unsigned item = 0; item < map_thread_items; item++)
        if (const size_t i = first + item * map_threads; i < out.length)
            results[item] = static_cast<Out>(function(inputs[i]...));
#pragma unroll
    for (unsigned item = 0; item < map_thread_items; item++)
        if (const size_t i = first + item * map_threads; i < out.length)
            out[i] = results[item];
}

// Launches on the context's device and stream, and leaves the caller's device current.
template <class Kernel, class... Arguments>
outcome launch_in(const gpuvec_context *ctx, const char *what, Kernel kernel,
                  const vendor::kernel_shape &shape, const Arguments &...arguments)
{
    const int device = gpuvec_context_device(ctx);
    const auto stream = static_cast<cudaStream_t>(gpuvec_context_stream(ctx));
    int callers_device = device;
    cudaError_t error = cudaGetDevice(&callers_device);

    if (error == cudaSuccess && callers_device != device)
        error = cudaSetDevice(device);
    if (error == cudaSuccess)
        error = vendor::launch(kernel, shape, stream, arguments...);
    if (callers_device != device)
        cudaSetDevice(callers_device);
    if (error != cudaSuccess)
        return failure(GPUVEC_ERROR_DEVICE, "cannot launch %s: %s", what,
                       cudaGetErrorString(error));
    return {};
}

template <class Function, class Out, class... In>
outcome launch_map(const gpuvec_context *ctx, Function function, view<Out> out,
                   view<const In>... inputs)
{
    const auto blocks = static_cast<unsigned>((out.length + map_tile - 1) / map_tile);
    const vendor::kernel_shape shape = {blocks, map_threads};
    void (*const kernel)(Function, view<Out>, view<const In>...) = map_kernel<Function, Out, In...>;

    return launch_in(ctx, "the map", kernel, shape, function, out, inputs...);
}

// Whether one thread's store could reach an element that another has yet to load.
template <class In, class Out>
bool store_could_overtake_load(const view<In> &input, const view<Out> &out)
{
    const auto start = [](const auto &of) { return reinterpret_cast<uintptr_t>(of.data); };
    const auto end = [](const auto &of) {
        return reinterpret_cast<uintptr_t>(&of[of.length - 1] + 1);
    };

    if (!out.length ||
        (start(input) == start(out) && input.stride == out.stride && sizeof(In) == sizeof(Out)))
        return false;
    return start(input) < end(out) && start(out) < end(input);
}

// One of a map's inputs, read where it is if it can be, and else from a copy.
template <class T>
class map_input
{
  public:
    template <class Out>
    outcome open(const gpuvec_vector *vector, size_t number, gpuvec_context *ctx, size_t length,
                 const view<Out> &out)
    {
        char name[32];

        std::snprintf(name, sizeof name, "input %zu", number);

        const outcome checked = check_vector<const T>(vector, name);

        if (checked.status != GPUVEC_OK)
            return checked;
        if (gpuvec_vector_context(vector) != ctx)
            return failure(GPUVEC_ERROR_ARGUMENT, "%s belongs to another context than out", name);
        if (gpuvec_vector_length(vector) != length)
            return failure(GPUVEC_ERROR_LENGTH, "%s has length %zu, but the map has length %zu",
                           name, gpuvec_vector_length(vector), length);
        if (look_at(vector, name, &elements).status == GPUVEC_OK &&
            !store_could_overtake_load(elements, out))
            return {};

        gpuvec_vector *made;
        gpuvec_status status = gpuvec_vector_new(ctx, gpuvec_vector_type(vector), length, &made);

        copy.reset(made);
        if (status == GPUVEC_OK)
            status = gpuvec_vector_copy(made, vector);
        return status == GPUVEC_OK ? look_at(made, name, &elements)
                                   : outcome_of(status, vector, name);
    }

    view<const T> elements;

  private:
    std::unique_ptr<gpuvec_vector, void (*)(gpuvec_vector *)> copy{nullptr, gpuvec_vector_free};
};

template <class Out, class... In, class Function, size_t... I>
outcome run_map(Function function, gpuvec_vector *out, const gpuvec_vector *const *vectors,
                std::index_sequence<I...>)
{
    std::tuple<map_input<In>...> inputs;
    view<Out> target;
    outcome last = check_vector<Out>(out, "out");
    const auto succeeds = [&](const outcome &step) { return (last = step).status == GPUVEC_OK; };

    if (last.status != GPUVEC_OK || !succeeds(look_at(out, "out", &target)))
        return last;

    gpuvec_context *ctx = gpuvec_vector_context(out);
    const size_t length =
        target.length || !vectors[0] ? target.length : gpuvec_vector_length(vectors[0]);

    if (!(succeeds(std::get<I>(inputs).open(vectors[I], I + 1, ctx, length, target)) && ...) ||
        !length)
        return last;
    if (!target.length && !(succeeds(outcome_of(gpuvec_vector_resize(out, length), out, "out")) &&
                            succeeds(look_at(out, "out", &target))))
        return last;
    return launch_map(ctx, function, target, std::get<I>(inputs).elements...);
}

} // namespace detail

// Queues out[i] = function(inputs[i]...) on the context's stream. Name the element types, out's
// first: gpuvec::map<float, float, int>(function, z, x, k). An empty out takes the inputs' length.
// An input that is lazy, or overlaps out at other positions, is copied first, which waits.
template <class Out, class... In, class Function, class... Vectors>
outcome map(Function function, gpuvec_vector *out, const Vectors &...inputs)
{
    static_assert(sizeof...(In) > 0 && sizeof...(In) == sizeof...(Vectors),
                  "name the element type of out, and then that of each input");
    const gpuvec_vector *const vectors[] = {inputs...};

    return detail::run_map<Out, In...>(function, out, vectors, std::index_sequence_for<In...>{});
}

} // namespace gpuvec

#endif
