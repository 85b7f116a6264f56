// SPDX-License-Identifier: MIT
// What gpusparse-search.h needs of gpuvec.h and <stdint.h>, which NVRTC does not have.
#pragma once

#include "gpuvec/program/types.h"

#define GPUVEC_I32 GVEC_STORED_I32
#define GPUVEC_I64 GVEC_STORED_I64
#define GPUVEC_U64 GVEC_STORED_U64
#ifndef UINT64_C
#define UINT64_C(number)                                                                           \
    uint64_t                                                                                       \
    {                                                                                              \
        number                                                                                     \
    }
#endif
