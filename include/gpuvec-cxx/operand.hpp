// SPDX-License-Identifier: MIT
// Turns vectors, numbers and expressions into the terms of a larger expression or a statement.
#ifndef GPUVEC_CXX_OPERAND_HPP
#define GPUVEC_CXX_OPERAND_HPP

#include <array>

#include "queue.hpp"
#include "types.hpp"

namespace gpuvec
{

// A target is strong, and can be assigned to.
enum class role {
    weak,
    strong,
    target
};

// The type holds only the number of terms, and not their tree, so compilers' messages stay short.
template <class T, int Rank, role Role, size_t Terms>
class expression;
template <class T>
class vector;

namespace detail
{

template <class T, int Rank, role Role, size_t Terms>
struct description {
    using value_type = T;
    static constexpr gpuvec_type type = type_of<T>();
    static constexpr typing types = {type, Role == role::weak};
    static constexpr int rank = Rank;
    static constexpr role kind = Role;
    static constexpr size_t terms = Terms;
};

template <class S>
constexpr bool is_number =
    (std::is_arithmetic_v<S> && !std::is_same_v<S, long double>) ||
    (std::is_enum_v<S> && std::is_convertible_v<S, int>) || is_half<S> || is_complex_number<S>;

template <class S>
using weak_type = std::conditional_t<std::is_floating_point_v<S> || is_half<S>, double,
                                     std::conditional_t<std::is_same_v<S, bool>, bool, int64_t>>;

// Overloads, so that they also take a class that derives from vector.
template <class T>
description<T, 1, role::target, 1> describe(vector<T> *);
template <class T>
description<T, 1, role::strong, 1> describe(const vector<T> *);
template <class T, int Rank, role Role, size_t Terms>
description<T, Rank, Role, Terms> describe(const expression<T, Rank, Role, Terms> *);
template <class S, class = std::enable_if_t<is_number<S>>>
std::conditional_t<is_complex_number<S>, description<std::complex<double>, 0, role::weak, 3>,
                   description<weak_type<S>, 0, role::weak, 1>>
describe(const S *);

template <class A>
using facts = decltype(describe(std::declval<std::remove_reference_t<A> *>()));

// Leaves a function out unless all of these are operands, and one is more than a number.
template <class... A>
using if_operands =
    std::enable_if_t<((facts<A>::terms > 0) && ...) && (!is_number<std::decay_t<A>> || ...)>;

// Any integer, as a bound or an extent, with no warning about its sign.
struct integer {
    template <class I, class = std::enable_if_t<is_number<I> &&
                                                (std::is_integral_v<I> || std::is_enum_v<I>)>>
    integer(I number) : value(static_cast<int64_t>(number))
    {
    }
    int64_t value;
};

struct operation {
    const char *text;
    shape_rule *rule = shapes::broadcast;
    int axis = 0;
};

template <class T>
gpuvec_arg result_at(const char *name, T *result)
{
    gpuvec_arg arg = gpuvec_arg_make_(name, GPUVEC_ARG_RESULT, type_of<T>());

    arg.value.result = result;
    return arg;
}

inline term term_of_number(const gpuvec_arg &number)
{
    static thread_local uint32_t last_serial;
    term leaf = term_of(number);

    leaf.serial = ++last_serial;
    return leaf;
}

// An expression's terms, with a reference to each of their vectors until it is moved from.
template <size_t Count>
struct owned_terms {
    owned_terms() {} // NOLINT(*-member-init,*.UninitializedObject): access::build fills it
    owned_terms(const owned_terms &other) noexcept : terms(other.terms), alive(other.alive)
    {
        if (alive)
            retain_vectors();
    }
    owned_terms(owned_terms &&other) noexcept
        : terms(other.terms), alive(std::exchange(other.alive, false))
    {
    }
    owned_terms &operator=(const owned_terms &) = delete;
    ~owned_terms()
    {
        for (size_t i = 0; alive && i < Count; i++)
            if (terms[i].vector)
                release(terms[i].vector);
    }

    void retain_vectors() const noexcept
    {
        for (const term &each : terms)
            retain(each.vector);
    }

    std::array<term, Count> terms;
    bool alive = false;
};

// The one friend of contexts, vectors and expressions.
struct access {
    template <class Context>
    static queue &home_of(const Context &of)
    {
        return *of.home.get();
    }
    template <class T>
    static const intrusive_ptr<storage> &storage_of(const vector<T> &of)
    {
        return of.shared;
    }
    template <class T, int Rank, role Role, size_t Terms>
    static const term *terms_of(const expression<T, Rank, Role, Terms> &of)
    {
        if (!of.owned.alive)
            refuse_null_vector();
        return of.owned.terms.data();
    }

    // These take no reference, so the terms last only as long as the operands.
    template <class T>
    static term *put(term *to, const vector<T> &from)
    {
        *to = {};
        to->vector = from.shared.get();
        return to + 1;
    }
    template <class T, int Rank, role Role, size_t Terms>
    static term *put(term *to, const expression<T, Rank, Role, Terms> &from)
    {
        return std::copy_n(terms_of(from), Terms, to);
    }
    template <class S, class = std::enable_if_t<is_number<S>>>
    static term *put(term *to, S number)
    {
        if constexpr (is_complex_number<S>)
            put_all(to, {"complex($, $)"}, number.real(), number.imag());
        else
            *to = term_of_number(GPUVEC_ARG(number));
        return to + facts<S>::terms;
    }
    template <class... A>
    static void put_all(term *to, operation first, const A &...operands)
    {
        *to++ = {
            first.text, first.rule, nullptr, {}, 0, sizeof...(A), static_cast<uint8_t>(first.axis),
            0,          0};
        ((to = put(to, operands)), ...);
    }

    template <class T>
    static void take_references(const vector<T> &from)
    {
        retain(from.shared.get());
    }
    template <class T, int Rank, role Role, size_t Terms>
    static void take_references(const expression<T, Rank, Role, Terms> &from)
    {
        from.owned.retain_vectors();
    }
    // It may be two of the operands, and has references for only one.
    template <class T, int Rank, role Role, size_t Terms>
    static void take_references(expression<T, Rank, Role, Terms> &&from)
    {
        if (!std::exchange(from.owned.alive, false))
            from.owned.retain_vectors();
    }
    template <class S, class = std::enable_if_t<is_number<S>>>
    static void take_references(S)
    {
    }

    template <class Expression, class... A>
    static Expression build(operation first, A &&...operands)
    {
        Expression built;

        put_all(built.owned.terms.data(), first, operands...);
        (take_references(std::forward<A>(operands)), ...);
        built.owned.alive = true;
        return built;
    }
};

template <class... A>
constexpr size_t terms_with = (1 + ... + facts<A>::terms);

constexpr role role_of(typing types)
{
    return types.weak ? role::weak : role::strong;
}

template <gpuvec_type Type, int Rank, role Role, class... A>
auto make(operation first, A &&...operands)
{
    static_assert(Rank <= most_axes, "an array has at most six axes");
    using result = expression<element<Type>, Rank, Role, terms_with<A...>>;

    return access::build<result>(first, std::forward<A>(operands)...);
}

template <gpuvec_type Type, bool Weak, class... A>
auto elementwise(const char *text, A &&...operands)
{
    constexpr int rank = std::max({facts<A>::rank...});

    return make<Type, rank, role_of({Type, Weak})>({text}, std::forward<A>(operands)...);
}

// The elements of a in another arrangement, which can be assigned to if a can.
template <int Rank, class A, class... More>
auto rearranged(operation how, A &&a, More &&...more)
{
    return make<facts<A>::type, Rank, facts<A>::kind>(how, std::forward<A>(a),
                                                      std::forward<More>(more)...);
}

template <class... A>
std::array<term, terms_with<A...>> terms_of(const char *text, const A &...operands)
{
    std::array<term, terms_with<A...>> terms;

    access::put_all(terms.data(), {text}, operands...);
    return terms;
}

template <class... A>
void run(const char *statement, const A &...operands)
{
    const auto terms = terms_of(statement, operands...);

    run_terms(terms.data(), terms.size());
}

template <class Target>
constexpr void require_target()
{
    static_assert(facts<Target>::kind == role::target,
                  "only a vector that is not const, or a part of one, can be assigned to");
}

// After auto best = x[0], an assignment to best is seldom meant for x.
template <class Target>
constexpr void refuse_named_element()
{
    static_assert(
        facts<Target>::rank != 0 || !std::is_lvalue_reference_v<Target>,
        "this is an expression, and no number: give the variable a type in place of auto");
}

template <class Target, class... A>
void store(const char *statement, Target &&target, const A &...operands)
{
    require_target<Target>();
    run(statement, target, operands...);
}

template <class T>
shape shape_of(const vector<T> &of)
{
    return line_of(of.size());
}

template <class T, int Rank, role Role, size_t Terms>
shape shape_of(const expression<T, Rank, Role, Terms> &of)
{
    shape stack[Terms];

    return measure(access::terms_of(of), Terms, stack);
}

} // namespace detail
} // namespace gpuvec

#endif
