/* SPDX-License-Identifier: MIT */
/* The binary layout of DLPack 1.x, stated here because distributions still ship headers before 1.0.
 */
#ifndef GVEC_API_EXCHANGE_DLPACK_ABI_H
#define GVEC_API_EXCHANGE_DLPACK_ABI_H

#include <stdint.h>

enum {
    GVEC_DL_MAJOR = 1,
    GVEC_DL_READ_ONLY = 1 /* a bit of flags */
};

enum {
    GVEC_DL_CPU = 1,
    GVEC_DL_CUDA = 2,
    GVEC_DL_CUDA_HOST = 3,
    GVEC_DL_CUDA_MANAGED = 13
};

enum {
    GVEC_DL_INT = 0,
    GVEC_DL_UINT = 1,
    GVEC_DL_FLOAT = 2,
    GVEC_DL_BFLOAT = 4,
    GVEC_DL_COMPLEX = 5,
    GVEC_DL_BOOL = 6
};

typedef struct gvec_dl_tensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t ndim;
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL means packed and row-major */
    uint64_t byte_offset;
} gvec_dl_tensor;

struct DLManagedTensor {
    gvec_dl_tensor dl_tensor;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensor *self);
};

struct DLManagedTensorVersioned {
    uint32_t major;
    uint32_t minor;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    gvec_dl_tensor dl_tensor;
};

#endif
