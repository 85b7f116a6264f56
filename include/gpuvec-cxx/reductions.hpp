// SPDX-License-Identifier: MIT
// Reductions, which stay on the device as expressions, and the way from a scalar to the host.
#ifndef GPUVEC_CXX_REDUCTIONS_HPP
#define GPUVEC_CXX_REDUCTIONS_HPP

#include "arrays.hpp"

namespace gpuvec
{
namespace detail
{

constexpr gpuvec_type squared(gpuvec_type type)
{
    return is_complex(type) ? GPUVEC_F64 : accumulated(type);
}

constexpr gpuvec_type magnitude(gpuvec_type type)
{
    return type == GPUVEC_I64 ? GPUVEC_U64 : squared(type);
}

constexpr gpuvec_type averaged(gpuvec_type type)
{
    return is_complex(type) ? GPUVEC_C128 : GPUVEC_F64;
}

template <class A, class B>
auto sum_of_products(const char *text, A &&a, B &&b)
{
    return make<accumulated(met<computed, A, B>().type), 0, role::weak>(
        {text, shapes::scalar}, among<A, B>(std::forward<A>(a)), among<A, B>(std::forward<B>(b)));
}

template <gpuvec_type Type>
constexpr gpuvec_type always(gpuvec_type)
{
    return Type;
}

template <class Result, class A>
auto fetching(Result *result, const A &scalar)
{
    static_assert(facts<const A &>::rank == 0, "only a scalar has a value: reduce it, or use [0]");
    auto statement = terms_of("$ = $", false, scalar);

    statement[1] = term_of(result_at("", result));
    return statement;
}

// The scalars join the batch, and all come back with one wait. With a null home it is theirs.
template <class... A, size_t... I>
auto fetch(queue *home, std::index_sequence<I...>, const A &...scalars)
{
    std::tuple<typename facts<const A &>::value_type...> results;
    const auto statements = std::make_tuple(fetching(&std::get<I>(results), scalars)...);
    const auto share_home = [&home](const auto &statement) {
        queue *own = find_home(statement.data(), statement.size());

        if (own && home && own != home)
            throw error(GPUVEC_ERROR_ARGUMENT, "the values are of different contexts");
        home = own ? own : home;
    };

    (share_home(std::get<I>(statements)), ...);
    if (!home)
        refuse_lack_of_vectors();
    home->make_room((std::get<I>(statements).size() + ...));
    (home->add(std::get<I>(statements).data(), std::get<I>(statements).size()), ...);
    home->flush();
    return results;
}

} // namespace detail

// Waits, and gives a tuple of numbers. Reductions of the same vectors share a pass.
template <class... A, class = detail::if_operands<A...>>
auto values(const A &...scalars)
{
    return detail::fetch(nullptr, std::index_sequence_for<A...>{}, scalars...);
}

#define GPUVEC_REDUCTION_(name, rule)                                                              \
    template <class A, class = detail::if_operands<A>>                                             \
    auto name(A &&a)                                                                               \
    {                                                                                              \
        return detail::make<detail::rule(detail::facts<A>::type), 0, role::weak>(                  \
            {#name "($)", detail::shapes::scalar}, std::forward<A>(a));                            \
    }                                                                                              \
    template <class A, class = detail::if_operands<A>>                                             \
    auto name(A &&a, axis along)                                                                   \
    {                                                                                              \
        using of = detail::facts<A>;                                                               \
        return detail::make<detail::rule(of::type), of::rank - 1, role::weak>(                     \
            detail::on_axis<A>(#name "($, axis=#)", detail::shapes::axis_replaced, along),         \
            std::forward<A>(a));                                                                   \
    }

GPUVEC_REDUCTION_(sum, accumulated)
GPUVEC_REDUCTION_(prod, accumulated)
GPUVEC_REDUCTION_(sqnorm, squared)
GPUVEC_REDUCTION_(min, accumulated)
GPUVEC_REDUCTION_(max, accumulated)
GPUVEC_REDUCTION_(min_positive, accumulated)
GPUVEC_REDUCTION_(infnorm, magnitude)
GPUVEC_REDUCTION_(norm, always<GPUVEC_F64>)
GPUVEC_REDUCTION_(mean, averaged)
GPUVEC_REDUCTION_(variance, always<GPUVEC_F64>)
GPUVEC_REDUCTION_(argmin, always<GPUVEC_I64>)
GPUVEC_REDUCTION_(argmax, always<GPUVEC_I64>)
GPUVEC_REDUCTION_(count, always<GPUVEC_I64>)
GPUVEC_REDUCTION_(any, always<GPUVEC_BOOL>)
GPUVEC_REDUCTION_(all, always<GPUVEC_BOOL>)
#undef GPUVEC_REDUCTION_

template <class A, class B, class = detail::if_operands<A, B>>
auto dot(A &&a, B &&b)
{
    return detail::sum_of_products("dot($, $)", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, class = detail::if_operands<A, B>>
auto vdot(A &&a, B &&b)
{
    return detail::sum_of_products("vdot($, $)", std::forward<A>(a), std::forward<B>(b));
}

template <class A, class = detail::if_operands<A>>
auto rowsum(A &&a)
{
    static_assert(detail::facts<A>::rank == 2, "rowsum takes a matrix");
    return sum(std::forward<A>(a), axis(1));
}

template <class A, class = detail::if_operands<A>>
auto colsum(A &&a)
{
    static_assert(detail::facts<A>::rank == 2, "colsum takes a matrix");
    return sum(std::forward<A>(a), axis(0));
}

template <class A, class Offsets, class = detail::if_operands<A, Offsets>>
auto segsum(A &&a, Offsets &&offsets)
{
    static_assert(detail::are_integers<Offsets>, "offsets are integers");
    return detail::make<detail::accumulated(detail::facts<A>::type), 1, role::weak>(
        {"segsum($, $)", detail::shapes::segments}, std::forward<A>(a),
        std::forward<Offsets>(offsets));
}

} // namespace gpuvec

#endif
