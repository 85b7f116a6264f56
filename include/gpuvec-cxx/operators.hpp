// SPDX-License-Identifier: MIT
// The operators and functions that work element by element. Each makes an expression, and runs
// nothing; a compound assignment is a statement.
#ifndef GPUVEC_CXX_OPERATORS_HPP
#define GPUVEC_CXX_OPERATORS_HPP

#include "operand.hpp"

namespace gpuvec
{
namespace detail
{

template <class... A>
constexpr bool are_integers = (!is_float(real_part(facts<A>::types).type) && ...);

// Checks of the operands. Inside the macros below, a failure would print each expansion.
template <class... A>
constexpr void any_types()
{
}

template <class... A>
constexpr void ordered()
{
    static_assert((!is_complex(facts<A>::type) && ...), "complex numbers have no order");
}

template <class... A>
constexpr void bitwise()
{
    static_assert(are_integers<A...>, "a bitwise operator takes no floats");
}

template <class... A>
constexpr void exclusive_or()
{
    static_assert(are_integers<A...>, "^ is exclusive or: write pow(a, b)");
}

template <class... A>
constexpr void seed_and_position()
{
    static_assert(are_integers<A...>, "a seed and a position are integers");
}

constexpr typing computed_as_float(typing a, typing b)
{
    return floating(computed(a, b));
}

constexpr typing computed_as_complex(typing a, typing b)
{
    return complex_of(computed(a, b));
}

constexpr typing absolute(typing a)
{
    return real_part(promoted(a));
}

constexpr typing angle(typing a)
{
    return real_part(floating(a));
}

constexpr typing unchanged(typing a)
{
    return a;
}

constexpr typing truth_of_one(typing a)
{
    return truth(a, a);
}

constexpr const char *type_casts[] = {"bool($)", "i8($)",  "i16($)",  "i32($)", "i64($)",
                                      "u8($)",   "u16($)", "u32($)",  "u64($)", "f32($)",
                                      "f64($)",  "f16($)", "bf16($)", "c64($)", "c128($)"};

// A is one of All, the operands that meet in one type. A number is weak beside a vector. Beside
// single elements it keeps its type, or a host's total = total + x[i] would be narrowed to theirs.
template <class... All, class A>
decltype(auto) among(A &&a)
{
    if constexpr (is_number<std::decay_t<A>> && ((facts<All>::rank == 0) && ...) &&
                  (!facts<All>::types.weak || ...)) {
        constexpr gpuvec_type type = type_of<decltype(+a)>();

        return elementwise<type, false>(type_casts[type], a);
    } else {
        return std::forward<A>(a);
    }
}

template <class A, class... All>
constexpr typing typing_among = facts<decltype(among<All...>(std::declval<A>()))>::types;

template <typing Rule(typing, typing), class First, class... Rest>
constexpr typing met()
{
    typing result = typing_among<First, First, Rest...>;

    ((result = Rule(result, typing_among<Rest, First, Rest...>)), ...);
    return result;
}

template <typing Rule(typing, typing), class... A>
auto combined(const char *text, A &&...operands)
{
    constexpr typing result = met<Rule, A...>();

    return elementwise<result.type, result.weak>(text, among<A...>(std::forward<A>(operands))...);
}

} // namespace detail

#define GPUVEC_UNARY_(name, text, rule, check)                                                     \
    template <class A, class = detail::if_operands<A>>                                             \
    auto name(A &&a)                                                                               \
    {                                                                                              \
        detail::check<A>();                                                                        \
        constexpr detail::typing result = detail::rule(detail::facts<A>::types);                   \
        return detail::elementwise<result.type, result.weak>(text, std::forward<A>(a));            \
    }
#define GPUVEC_BINARY_(name, text, rule, check)                                                    \
    template <class A, class B, class = detail::if_operands<A, B>>                                 \
    auto name(A &&a, B &&b)                                                                        \
    {                                                                                              \
        detail::check<A, B>();                                                                     \
        return detail::combined<detail::rule>(text, std::forward<A>(a), std::forward<B>(b));       \
    }
#define GPUVEC_WITH_ASSIGNMENT_(plain, compound, rule, check)                                      \
    GPUVEC_BINARY_(operator plain, "($ " #plain " $)", rule, check)                                \
    template <class A, class B, class = detail::if_operands<A>, class = detail::facts<B>>          \
    A &&operator compound(A &&a, const B &b)                                                       \
    {                                                                                              \
        detail::check<A, B>();                                                                     \
        detail::refuse_named_element<A>();                                                         \
        detail::store("$ " #compound " $", a, b);                                                  \
        return std::forward<A>(a);                                                                 \
    }
#define GPUVEC_TEST_(symbol, check)                                                                \
    GPUVEC_BINARY_(operator symbol, "($ " #symbol " $)", truth, check)
#define GPUVEC_MATHS_(name) GPUVEC_UNARY_(name, #name "($)", floating, any_types)
#define GPUVEC_MATHS_OF_TWO_(name)                                                                 \
    GPUVEC_BINARY_(name, #name "($, $)", computed_as_float, any_types)
#define GPUVEC_CLASS_(name) GPUVEC_UNARY_(name, #name "($)", truth_of_one, any_types)
#define GPUVEC_RANDOM_(name, type)                                                                 \
    template <class Seed, class I, class = detail::if_operands<Seed, I>>                           \
    auto name(Seed &&seed, I &&i)                                                                  \
    {                                                                                              \
        detail::seed_and_position<Seed, I>();                                                      \
        return detail::elementwise<type, false>(#name "($, $)", std::forward<Seed>(seed),          \
                                                std::forward<I>(i));                               \
    }

// clang-format off
GPUVEC_UNARY_(operator+, "(+$)", promoted, any_types)
GPUVEC_UNARY_(operator-, "(-$)", promoted, any_types)
GPUVEC_UNARY_(operator~, "(~$)", promoted, bitwise)
GPUVEC_UNARY_(operator!, "(!$)", truth_of_one, any_types)

GPUVEC_WITH_ASSIGNMENT_(+, +=, computed, any_types)
GPUVEC_WITH_ASSIGNMENT_(-, -=, computed, any_types)
GPUVEC_WITH_ASSIGNMENT_(*, *=, computed, any_types)
GPUVEC_WITH_ASSIGNMENT_(/, /=, computed, any_types)
GPUVEC_WITH_ASSIGNMENT_(%, %=, computed, any_types)
GPUVEC_WITH_ASSIGNMENT_(&, &=, computed, bitwise)
GPUVEC_WITH_ASSIGNMENT_(|, |=, computed, bitwise)
GPUVEC_WITH_ASSIGNMENT_(^, ^=, computed, exclusive_or)
GPUVEC_WITH_ASSIGNMENT_(<<, <<=, shifted, bitwise)
GPUVEC_WITH_ASSIGNMENT_(>>, >>=, shifted, bitwise)

GPUVEC_TEST_(==, any_types) GPUVEC_TEST_(!=, any_types)
GPUVEC_TEST_(&&, any_types) GPUVEC_TEST_(||, any_types)
GPUVEC_TEST_(<, ordered) GPUVEC_TEST_(<=, ordered)
GPUVEC_TEST_(>, ordered) GPUVEC_TEST_(>=, ordered)

GPUVEC_UNARY_(abs, "abs($)", absolute, any_types)
GPUVEC_BINARY_(min, "min($, $)", chosen, ordered)
GPUVEC_BINARY_(max, "max($, $)", chosen, ordered)

GPUVEC_BINARY_(make_complex, "complex($, $)", computed_as_complex, any_types)
GPUVEC_UNARY_(real, "real($)", real_part, any_types)
GPUVEC_UNARY_(imag, "imag($)", real_part, any_types)
GPUVEC_UNARY_(conj, "conj($)", unchanged, any_types)
GPUVEC_UNARY_(arg, "arg($)", angle, any_types)

GPUVEC_MATHS_(fabs) GPUVEC_MATHS_(sqrt) GPUVEC_MATHS_(rsqrt) GPUVEC_MATHS_(cbrt)
GPUVEC_MATHS_(floor) GPUVEC_MATHS_(ceil) GPUVEC_MATHS_(trunc) GPUVEC_MATHS_(round)
GPUVEC_MATHS_(rint) GPUVEC_MATHS_(nearbyint)
GPUVEC_MATHS_(exp) GPUVEC_MATHS_(exp2) GPUVEC_MATHS_(exp10) GPUVEC_MATHS_(expm1)
GPUVEC_MATHS_(log) GPUVEC_MATHS_(log2) GPUVEC_MATHS_(log10) GPUVEC_MATHS_(log1p)
GPUVEC_MATHS_(sin) GPUVEC_MATHS_(cos) GPUVEC_MATHS_(tan)
GPUVEC_MATHS_(asin) GPUVEC_MATHS_(acos) GPUVEC_MATHS_(atan)
GPUVEC_MATHS_(sinh) GPUVEC_MATHS_(cosh) GPUVEC_MATHS_(tanh)
GPUVEC_MATHS_(asinh) GPUVEC_MATHS_(acosh) GPUVEC_MATHS_(atanh)
GPUVEC_MATHS_(erf) GPUVEC_MATHS_(erfc) GPUVEC_MATHS_(tgamma) GPUVEC_MATHS_(lgamma)

GPUVEC_MATHS_OF_TWO_(pow) GPUVEC_MATHS_OF_TWO_(hypot) GPUVEC_MATHS_OF_TWO_(atan2)
GPUVEC_MATHS_OF_TWO_(fmin) GPUVEC_MATHS_OF_TWO_(fmax) GPUVEC_MATHS_OF_TWO_(fmod)
GPUVEC_MATHS_OF_TWO_(fdim) GPUVEC_MATHS_OF_TWO_(copysign)

GPUVEC_CLASS_(isnan) GPUVEC_CLASS_(isinf) GPUVEC_CLASS_(isfinite) GPUVEC_CLASS_(signbit)

GPUVEC_RANDOM_(random_bits, GPUVEC_U32)
GPUVEC_RANDOM_(uniformf, GPUVEC_F32) GPUVEC_RANDOM_(uniform, GPUVEC_F64)
GPUVEC_RANDOM_(normalf, GPUVEC_F32) GPUVEC_RANDOM_(normal, GPUVEC_F64)

#undef GPUVEC_UNARY_
#undef GPUVEC_BINARY_
#undef GPUVEC_WITH_ASSIGNMENT_
#undef GPUVEC_TEST_
#undef GPUVEC_MATHS_
#undef GPUVEC_MATHS_OF_TWO_
#undef GPUVEC_CLASS_
#undef GPUVEC_RANDOM_

template <class T, class A, class = detail::if_operands<A>>
auto cast(A &&a)
// clang-format on
{
    constexpr gpuvec_type type = detail::type_of<T>();

    return detail::elementwise<type, false>(detail::type_casts[type], std::forward<A>(a));
}

template <class A, class B, class C, class = detail::if_operands<A, B, C>>
auto fma(A &&a, B &&b, C &&c)
{
    constexpr detail::typing result = detail::floating(detail::met<detail::computed, A, B, C>());

    return detail::elementwise<result.type, result.weak>(
        "fma($, $, $)", detail::among<A, B, C>(std::forward<A>(a)),
        detail::among<A, B, C>(std::forward<B>(b)), detail::among<A, B, C>(std::forward<C>(c)));
}

template <class A, class Low, class High, class = detail::if_operands<A, Low, High>>
auto clamp(A &&a, Low &&low, High &&high)
{
    return detail::combined<detail::chosen>("clamp($, $, $)", std::forward<A>(a),
                                            std::forward<Low>(low), std::forward<High>(high));
}

// C++ cannot overload ?:.
template <class C, class A, class B, class = detail::if_operands<C, A, B>>
auto where(C &&condition, A &&a, B &&b)
{
    constexpr detail::typing result = detail::met<detail::chosen, A, B>();

    return detail::elementwise<result.type, result.weak>("($ ? $ : $)", std::forward<C>(condition),
                                                         detail::among<A, B>(std::forward<A>(a)),
                                                         detail::among<A, B>(std::forward<B>(b)));
}

} // namespace gpuvec

#endif
