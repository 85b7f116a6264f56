// SPDX-License-Identifier: MIT
// Element types, and the rules of gpuvec-formula(7) for the type of a result.
#ifndef GPUVEC_CXX_TYPES_HPP
#define GPUVEC_CXX_TYPES_HPP

#include <gpuvec.h>

#include <complex>
#include <tuple>
#include <type_traits>

#include "half.hpp"

namespace gpuvec::detail
{

template <class T>
constexpr bool is_half =
    std::is_same_v<std::remove_cv_t<T>, f16> || std::is_same_v<std::remove_cv_t<T>, bf16>;

template <class T>
constexpr bool is_complex_number = std::is_same_v<std::remove_cv_t<T>, std::complex<float>> ||
                                   std::is_same_v<std::remove_cv_t<T>, std::complex<double>>;

template <class T>
constexpr bool
    is_element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || is_half<T> || is_complex_number<T>;

template <class T>
constexpr gpuvec_type type_of()
{
    static_assert(is_element<T>, "no vector has this element type");
    constexpr gpuvec_type integers[2][4] = {{GPUVEC_U8, GPUVEC_U16, GPUVEC_U32, GPUVEC_U64},
                                            {GPUVEC_I8, GPUVEC_I16, GPUVEC_I32, GPUVEC_I64}};

    if (std::is_same_v<std::remove_cv_t<T>, bool>)
        return GPUVEC_BOOL;
    if (is_complex_number<T>)
        return sizeof(T) == 8 ? GPUVEC_C64 : GPUVEC_C128;
    if (is_half<T>)
        return std::is_same_v<std::remove_cv_t<T>, f16> ? GPUVEC_F16 : GPUVEC_BF16;
    if (std::is_floating_point_v<T>)
        return sizeof(T) == 4 ? GPUVEC_F32 : GPUVEC_F64;
    return integers[std::is_signed_v<T>][sizeof(T) >= 8 ? 3 : sizeof(T) / 2];
}

template <gpuvec_type Type>
using element = std::tuple_element_t<
    Type, std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
                     float, double, f16, bf16, std::complex<float>, std::complex<double>>>;

constexpr bool is_float(gpuvec_type type)
{
    return type == GPUVEC_F32 || type == GPUVEC_F64 || type == GPUVEC_F16 || type == GPUVEC_BF16;
}

constexpr bool is_complex(gpuvec_type type)
{
    return type == GPUVEC_C64 || type == GPUVEC_C128;
}

// A weak value takes the type of what it meets.
struct typing {
    gpuvec_type type;
    bool weak;
};

constexpr typing real_part(typing a)
{
    return is_complex(a.type) ? typing{a.type == GPUVEC_C64 ? GPUVEC_F32 : GPUVEC_F64, a.weak} : a;
}

// parts is what arithmetic on the two gives.
constexpr typing complex_of(typing parts)
{
    return {parts.type == GPUVEC_F32 ? GPUVEC_C64 : GPUVEC_C128, parts.weak};
}

constexpr typing promoted(typing a)
{
    switch (a.type) {
    case GPUVEC_BOOL:
    case GPUVEC_I8:
    case GPUVEC_I16:
    case GPUVEC_U8:
    case GPUVEC_U16:
        return {a.weak ? GPUVEC_I64 : GPUVEC_I32, a.weak};
    case GPUVEC_F16:
    case GPUVEC_BF16:
        return {GPUVEC_F32, a.weak};
    default:
        return a;
    }
}

constexpr typing computed(typing a, typing b)
{
    constexpr gpuvec_type widest_first[] = {GPUVEC_F64, GPUVEC_F32, GPUVEC_U64, GPUVEC_I64,
                                            GPUVEC_U32};

    if (is_complex(a.type) || is_complex(b.type))
        return complex_of(computed(real_part(a), real_part(b)));
    if (a.weak != b.weak) {
        const typing strong = a.weak ? b : a, weak = a.weak ? a : b;

        return is_float(weak.type) && !is_float(strong.type) ? typing{GPUVEC_F64, false}
                                                             : promoted(strong);
    }
    for (const gpuvec_type type : widest_first)
        if (promoted(a).type == type || promoted(b).type == type)
            return {type, a.weak};
    return promoted(a);
}

// Of an operation whose result is one of its operands.
constexpr typing chosen(typing a, typing b)
{
    return a.type == b.type && a.weak == b.weak ? a : computed(a, b);
}

constexpr typing shifted(typing a, typing b)
{
    return promoted(a.weak && !b.weak ? b : a);
}

constexpr typing truth(typing a, typing b)
{
    return {GPUVEC_BOOL, a.weak && b.weak};
}

constexpr typing floating(typing a)
{
    return {is_float(real_part(a).type) ? promoted(a).type : GPUVEC_F64, a.weak};
}

constexpr gpuvec_type accumulated(gpuvec_type type)
{
    if (is_complex(type))
        return GPUVEC_C128;
    return is_float(type) ? GPUVEC_F64 : type == GPUVEC_U64 ? GPUVEC_U64 : GPUVEC_I64;
}

} // namespace gpuvec::detail

#endif
