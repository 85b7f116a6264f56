// SPDX-License-Identifier: MIT
// Hands the caller's memory to the library as a DLPack tensor. Only the library knows when the last
// view of it, and the last queued work, are gone.
#ifndef GPUVEC_CXX_ADOPTION_HPP
#define GPUVEC_CXX_ADOPTION_HPP

#include <gpuvec-exchange.h>

#include <memory>
#include <type_traits>

#include "types.hpp"

namespace gpuvec::detail
{

// The layout of DLManagedTensor.
struct dl_tensor {
    void *data;
    int32_t device_type, device, rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
    void *owner;
    void (*deleter)(dl_tensor *self);
};

template <class T>
constexpr uint8_t dl_type_code = std::is_same_v<T, bool>   ? 6
                                 : is_complex_number<T>    ? 5
                                 : std::is_same_v<T, bf16> ? 4
                                 : is_float(type_of<T>())  ? 2
                                 : std::is_unsigned_v<T>   ? 1
                                                           : 0;

template <class T, class Release>
gpuvec_status adopt(gpuvec_context *ctx, std::unique_ptr<T, Release> memory, size_t length,
                    gpuvec_vector **vector)
{
    struct adopted {
        std::unique_ptr<T, Release> memory;
        int64_t length;
        dl_tensor tensor;
    };
    constexpr int32_t dl_cpu = 1, dl_cuda = 2;
    const bool on_gpu = gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA;
    auto *const held = new adopted{std::move(memory), static_cast<int64_t>(length), {}};
    dl_tensor &tensor = held->tensor;

    tensor.data = held->memory.get();
    tensor.device_type = on_gpu ? dl_cuda : dl_cpu;
    tensor.device = on_gpu ? gpuvec_context_device(ctx) : 0;
    tensor.rank = 1;
    tensor.type_code = dl_type_code<T>;
    tensor.bits = 8 * sizeof(T);
    tensor.lanes = 1;
    tensor.shape = &held->length;
    tensor.owner = held;
    tensor.deleter = [](dl_tensor *self) { delete static_cast<adopted *>(self->owner); };

    const gpuvec_status status = gpuvec_vector_from_dlpack_legacy(
        ctx, reinterpret_cast<DLManagedTensor *>(&tensor), gpuvec_context_stream(ctx), vector);

    if (status != GPUVEC_OK)
        delete held;
    return status;
}

} // namespace gpuvec::detail

#endif
