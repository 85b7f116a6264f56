// SPDX-License-Identifier: MIT
// Typed vectors for the tests that launch kernels of their own.
#pragma once

#include <gpuvec.cuh>

#include <vector>

#include "items.h"

#define CHECK_CUDA(call) check_cuda(__FILE__, __LINE__, call)

inline bool check_cuda(const char *file, int line, cudaError_t error)
{
    return error == cudaSuccess || tap_fail(file, line, "%s", cudaGetErrorString(error));
}

inline cudaStream_t stream_of(const gpuvec_context *ctx)
{
    return static_cast<cudaStream_t>(gpuvec_context_stream(ctx));
}

// It is freed when the case ends.
template <class T>
gpuvec_vector *vector_of(gpuvec_context *ctx, const std::vector<T> &values)
{
    return tap_vector(ctx, gpuvec::detail::type_of<T>(), values.size(), values.data());
}

#define CHECK_HOLDS(vector, ...) check_holds(__FILE__, __LINE__, #vector, vector, __VA_ARGS__)

template <class T>
bool check_holds(const char *file, int line, const char *text, const gpuvec_vector *vector,
                 const std::vector<T> &expected)
{
    return tap_check_vector(file, line, text, vector, expected.data(), expected.size());
}

template <class T>
gpuvec::view<T> checked_view(const gpuvec_vector *vector)
{
    gpuvec::view<T> view;
    const gpuvec::outcome made = gpuvec::view_of(vector, &view);

    if (made != GPUVEC_OK)
        tap_fail(__FILE__, __LINE__, "%s", made.message);
    return view;
}

// A context on a stream that does not synchronise with CUDA's default one.
class callers_stream
{
  public:
    callers_stream()
    {
        gpuvec_options *options = tap_options();

        CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CHECK_OK(nullptr, gpuvec_options_set_stream(options, stream));
        CHECK_OK(nullptr, gpuvec_context_new(options, &ctx));
        gpuvec_options_free(options);
    }
    ~callers_stream()
    {
        gpuvec_context_free(ctx);
    }
    callers_stream(const callers_stream &) = delete;
    callers_stream &operator=(const callers_stream &) = delete;

    gpuvec_context *ctx = nullptr;
    cudaStream_t stream = nullptr; // never destroyed: the case's vectors outlive this object
};
