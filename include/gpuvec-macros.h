/* SPDX-License-Identifier: MIT */
/*
 * The machinery behind GPUVEC_ARG, GPUVEC_EVAL, GPUVEC_LAZY and GPUVEC_EXPLAIN. gpuvec.h includes
 * this file. Names that end in an underscore are not part of the API.
 */
#ifndef GPUVEC_MACROS_H
#define GPUVEC_MACROS_H

#ifndef GPUVEC_H
#error "include <gpuvec.h> instead"
#endif

#include <limits.h>

static inline gpuvec_arg gpuvec_arg_make_(const char *name, gpuvec_arg_kind kind, gpuvec_type type)
{
    gpuvec_arg arg;

    arg.name = name;
    arg.kind = kind;
    arg.type = type;
    arg.value.u64 = 0;
    return arg;
}

/* Ends every list, so that a formula with no arguments still has a legal array. */
static inline gpuvec_arg gpuvec_arg_end_(void)
{
    return gpuvec_arg_make_("", GPUVEC_ARG_NUMBER, GPUVEC_BOOL);
}

#ifdef __cplusplus
#define GPUVEC_MAKER_(suffix) gpuvec_arg_of_
#else
#define GPUVEC_MAKER_(suffix) gpuvec_arg_of_##suffix##_
#endif

static inline gpuvec_arg GPUVEC_MAKER_(vector)(const char *name, const gpuvec_vector *vector)
{
    gpuvec_arg arg = gpuvec_arg_make_(name, GPUVEC_ARG_VECTOR, GPUVEC_BOOL);

    arg.value.vector = vector;
    return arg;
}

/* What GPUVEC_AS made has its name already. */
static inline gpuvec_arg GPUVEC_MAKER_(named)(const char *name, gpuvec_arg arg)
{
    (void)name;
    return arg;
}

static inline gpuvec_arg gpuvec_arg_rename_(const char *name, gpuvec_arg arg)
{
    arg.name = name;
    return arg;
}

/* The fundamental types, since int64_t names only one of long and long long. */
#define GPUVEC_NUMBERS_(X)                                                                         \
    X(boolean, bool, GPUVEC_BOOL, u64)                                                             \
    X(plain_char, char, CHAR_MIN < 0 ? GPUVEC_I8 : GPUVEC_U8, i64)                                 \
    X(signed_char, signed char, GPUVEC_I8, i64)                                                    \
    X(unsigned_char, unsigned char, GPUVEC_U8, u64)                                                \
    X(signed_short, short, GPUVEC_I16, i64)                                                        \
    X(unsigned_short, unsigned short, GPUVEC_U16, u64)                                             \
    X(signed_int, int, GPUVEC_I32, i64)                                                            \
    X(unsigned_int, unsigned, GPUVEC_U32, u64)                                                     \
    X(signed_long, long, sizeof(long) == 8 ? GPUVEC_I64 : GPUVEC_I32, i64)                         \
    X(unsigned_long, unsigned long, sizeof(long) == 8 ? GPUVEC_U64 : GPUVEC_U32, u64)              \
    X(signed_long_long, long long, GPUVEC_I64, i64)                                                \
    X(unsigned_long_long, unsigned long long, GPUVEC_U64, u64)                                     \
    X(single_float, float, GPUVEC_F32, f64)                                                        \
    X(double_float, double, GPUVEC_F64, f64)

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-signed-char-misuse) */
#define GPUVEC_DEFINE_MAKERS_(suffix, c_type, type, member)                                        \
    static inline gpuvec_arg GPUVEC_MAKER_(suffix)(const char *name, c_type number)                \
    {                                                                                              \
        gpuvec_arg arg = gpuvec_arg_make_(name, GPUVEC_ARG_NUMBER, type);                          \
        arg.value.member = number;                                                                 \
        return arg;                                                                                \
    }                                                                                              \
    static inline gpuvec_arg GPUVEC_MAKER_(suffix##_result)(const char *name, c_type *result)      \
    {                                                                                              \
        gpuvec_arg arg = gpuvec_arg_make_(name, GPUVEC_ARG_RESULT, type);                          \
        arg.value.result = result;                                                                 \
        return arg;                                                                                \
    }
GPUVEC_NUMBERS_(GPUVEC_DEFINE_MAKERS_)

/* A complex number has no room in an argument, so it goes by address, also to be read. */
#define GPUVEC_DEFINE_COMPLEX_MAKER_(function, pointer, kind, type, member)                        \
    static inline gpuvec_arg function(const char *name, pointer number)                            \
    {                                                                                              \
        gpuvec_arg arg = gpuvec_arg_make_(name, kind, type);                                       \
        arg.value.member = number;                                                                 \
        return arg;                                                                                \
    }
GPUVEC_DEFINE_COMPLEX_MAKER_(gpuvec_arg_of_c64_, const void *, GPUVEC_ARG_NUMBER, GPUVEC_C64, parts)
GPUVEC_DEFINE_COMPLEX_MAKER_(gpuvec_arg_of_c128_, const void *, GPUVEC_ARG_NUMBER, GPUVEC_C128,
                             parts)
GPUVEC_DEFINE_COMPLEX_MAKER_(gpuvec_arg_of_c64_result_, void *, GPUVEC_ARG_RESULT, GPUVEC_C64,
                             result)
GPUVEC_DEFINE_COMPLEX_MAKER_(gpuvec_arg_of_c128_result_, void *, GPUVEC_ARG_RESULT, GPUVEC_C128,
                             result)

/* clang-format off */
#ifdef __cplusplus
/* Without this, any other pointer would quietly convert to bool. */
gpuvec_arg gpuvec_arg_of_(const char *name, const volatile void *unsupported) = delete;

/* std::complex is known by its members, so that this header need not include it. */
#define GPUVEC_DEFINE_COMPLEX_(part, suffix) \
    static inline gpuvec_arg gpuvec_arg_of_parts_(const char *name, const void *number, part *) \
    { return gpuvec_arg_of_##suffix##_(name, number); } \
    static inline gpuvec_arg gpuvec_arg_of_parts_(const char *name, void *number, part *) \
    { return gpuvec_arg_of_##suffix##_result_(name, number); }
GPUVEC_DEFINE_COMPLEX_(float, c64)
GPUVEC_DEFINE_COMPLEX_(double, c128)
template <class Complex, class = decltype(static_cast<Complex *>(nullptr)->imag())>
static inline gpuvec_arg gpuvec_arg_of_(const char *name, Complex *number)
{
    return gpuvec_arg_of_parts_(name, number, static_cast<typename Complex::value_type *>(nullptr));
}

#define GPUVEC_ARG_OF_(name, x) gpuvec_arg_of_(name, x)

/* A temporary array, which lives until the call that it is an argument of has returned. */
template <size_t N> struct gpuvec_arg_list_ {
    gpuvec_arg items[N];
    const gpuvec_arg *data() const { return items; }
};
#define GPUVEC_ARRAY_(n, ...) (gpuvec_arg_list_<n>{{__VA_ARGS__}}.data())
#else
#define GPUVEC_SELECT_(suffix, c_type, type, member) \
    c_type: gpuvec_arg_of_##suffix##_, c_type *: gpuvec_arg_of_##suffix##_result_,
#ifdef __STDC_NO_COMPLEX__
#define GPUVEC_SELECT_COMPLEX_
#else
#define GPUVEC_SELECT_COMPLEX_ \
    const float _Complex *: gpuvec_arg_of_c64_, float _Complex *: gpuvec_arg_of_c64_result_, \
    const double _Complex *: gpuvec_arg_of_c128_, double _Complex *: gpuvec_arg_of_c128_result_,
#endif
#define GPUVEC_ARG_OF_(name, x) \
    _Generic((x), GPUVEC_NUMBERS_(GPUVEC_SELECT_) GPUVEC_SELECT_COMPLEX_ \
             gpuvec_vector *: gpuvec_arg_of_vector_, \
             const gpuvec_vector *: gpuvec_arg_of_vector_, \
             gpuvec_arg: gpuvec_arg_of_named_)(name, x)
#define GPUVEC_ARRAY_(n, ...) ((const gpuvec_arg[n]){__VA_ARGS__})
#endif
/* NOLINTEND(bugprone-macro-parentheses,bugprone-signed-char-misuse) */
/* clang-format on */

/* Expands (text, a, b, ...) to: text, array, count. */
#define GPUVEC_CALL_(...) GPUVEC_CALL_N_(GPUVEC_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define GPUVEC_CALL_N_(n, ...)                                                                     \
    GPUVEC_FIRST_(__VA_ARGS__, 0), GPUVEC_ARRAY_(n, GPUVEC_EACH_(n)(__VA_ARGS__)), (size_t)((n)-1)
#define GPUVEC_FIRST_(text, ...) (text)
#define GPUVEC_EACH_(n) GPUVEC_EACH_##n##_
#define GPUVEC_COUNT_(...)                                                                         \
    GPUVEC_PICK_(__VA_ARGS__, 65, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49,  \
                 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29,   \
                 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, \
                 7, 6, 5, 4, 3, 2, 1, 0)
#define GPUVEC_PICK_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17,   \
                     a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32,    \
                     a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47,    \
                     a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62,    \
                     a63, a64, a65, n, ...)                                                        \
    n

#define GPUVEC_EACH_1_(text) gpuvec_arg_end_()
#define GPUVEC_EACH_2_(text, a) GPUVEC_ARG(a), gpuvec_arg_end_()
#define GPUVEC_EACH_3_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_2_(text, __VA_ARGS__)
#define GPUVEC_EACH_4_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_3_(text, __VA_ARGS__)
#define GPUVEC_EACH_5_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_4_(text, __VA_ARGS__)
#define GPUVEC_EACH_6_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_5_(text, __VA_ARGS__)
#define GPUVEC_EACH_7_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_6_(text, __VA_ARGS__)
#define GPUVEC_EACH_8_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_7_(text, __VA_ARGS__)
#define GPUVEC_EACH_9_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_8_(text, __VA_ARGS__)
#define GPUVEC_EACH_10_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_9_(text, __VA_ARGS__)
#define GPUVEC_EACH_11_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_10_(text, __VA_ARGS__)
#define GPUVEC_EACH_12_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_11_(text, __VA_ARGS__)
#define GPUVEC_EACH_13_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_12_(text, __VA_ARGS__)
#define GPUVEC_EACH_14_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_13_(text, __VA_ARGS__)
#define GPUVEC_EACH_15_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_14_(text, __VA_ARGS__)
#define GPUVEC_EACH_16_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_15_(text, __VA_ARGS__)
#define GPUVEC_EACH_17_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_16_(text, __VA_ARGS__)
#define GPUVEC_EACH_18_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_17_(text, __VA_ARGS__)
#define GPUVEC_EACH_19_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_18_(text, __VA_ARGS__)
#define GPUVEC_EACH_20_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_19_(text, __VA_ARGS__)
#define GPUVEC_EACH_21_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_20_(text, __VA_ARGS__)
#define GPUVEC_EACH_22_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_21_(text, __VA_ARGS__)
#define GPUVEC_EACH_23_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_22_(text, __VA_ARGS__)
#define GPUVEC_EACH_24_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_23_(text, __VA_ARGS__)
#define GPUVEC_EACH_25_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_24_(text, __VA_ARGS__)
#define GPUVEC_EACH_26_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_25_(text, __VA_ARGS__)
#define GPUVEC_EACH_27_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_26_(text, __VA_ARGS__)
#define GPUVEC_EACH_28_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_27_(text, __VA_ARGS__)
#define GPUVEC_EACH_29_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_28_(text, __VA_ARGS__)
#define GPUVEC_EACH_30_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_29_(text, __VA_ARGS__)
#define GPUVEC_EACH_31_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_30_(text, __VA_ARGS__)
#define GPUVEC_EACH_32_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_31_(text, __VA_ARGS__)
#define GPUVEC_EACH_33_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_32_(text, __VA_ARGS__)
#define GPUVEC_EACH_34_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_33_(text, __VA_ARGS__)
#define GPUVEC_EACH_35_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_34_(text, __VA_ARGS__)
#define GPUVEC_EACH_36_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_35_(text, __VA_ARGS__)
#define GPUVEC_EACH_37_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_36_(text, __VA_ARGS__)
#define GPUVEC_EACH_38_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_37_(text, __VA_ARGS__)
#define GPUVEC_EACH_39_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_38_(text, __VA_ARGS__)
#define GPUVEC_EACH_40_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_39_(text, __VA_ARGS__)
#define GPUVEC_EACH_41_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_40_(text, __VA_ARGS__)
#define GPUVEC_EACH_42_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_41_(text, __VA_ARGS__)
#define GPUVEC_EACH_43_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_42_(text, __VA_ARGS__)
#define GPUVEC_EACH_44_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_43_(text, __VA_ARGS__)
#define GPUVEC_EACH_45_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_44_(text, __VA_ARGS__)
#define GPUVEC_EACH_46_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_45_(text, __VA_ARGS__)
#define GPUVEC_EACH_47_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_46_(text, __VA_ARGS__)
#define GPUVEC_EACH_48_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_47_(text, __VA_ARGS__)
#define GPUVEC_EACH_49_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_48_(text, __VA_ARGS__)
#define GPUVEC_EACH_50_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_49_(text, __VA_ARGS__)
#define GPUVEC_EACH_51_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_50_(text, __VA_ARGS__)
#define GPUVEC_EACH_52_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_51_(text, __VA_ARGS__)
#define GPUVEC_EACH_53_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_52_(text, __VA_ARGS__)
#define GPUVEC_EACH_54_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_53_(text, __VA_ARGS__)
#define GPUVEC_EACH_55_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_54_(text, __VA_ARGS__)
#define GPUVEC_EACH_56_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_55_(text, __VA_ARGS__)
#define GPUVEC_EACH_57_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_56_(text, __VA_ARGS__)
#define GPUVEC_EACH_58_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_57_(text, __VA_ARGS__)
#define GPUVEC_EACH_59_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_58_(text, __VA_ARGS__)
#define GPUVEC_EACH_60_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_59_(text, __VA_ARGS__)
#define GPUVEC_EACH_61_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_60_(text, __VA_ARGS__)
#define GPUVEC_EACH_62_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_61_(text, __VA_ARGS__)
#define GPUVEC_EACH_63_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_62_(text, __VA_ARGS__)
#define GPUVEC_EACH_64_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_63_(text, __VA_ARGS__)
#define GPUVEC_EACH_65_(text, a, ...) GPUVEC_ARG(a), GPUVEC_EACH_64_(text, __VA_ARGS__)

#endif
