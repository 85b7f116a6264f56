// SPDX-License-Identifier: MIT
// Slices, gathers, and the functions that give elements another shape, with no copy.
#ifndef GPUVEC_CXX_ARRAYS_HPP
#define GPUVEC_CXX_ARRAYS_HPP

#include "operators.hpp"

namespace gpuvec
{

// Counts from 0, or, if negative, from the end.
struct axis {
    explicit constexpr axis(int which) : number(which) {}
    int number;
};

namespace detail
{

inline int checked(axis along, int rank)
{
    if (along.number < -rank || along.number >= rank)
        throw error(GPUVEC_ERROR_LENGTH, "axis " + std::to_string(along.number) +
                                             " is out of range for rank " + std::to_string(rank));
    return along.number < 0 ? along.number + rank : along.number;
}

template <class A>
operation on_axis(const char *text, shape_rule *rule, axis along)
{
    static_assert(facts<A>::rank > 0, "a scalar has no axis");
    return {text, rule, checked(along, facts<A>::rank)};
}

constexpr const char *array_texts[most_axes] = {
    "array($, $)",          "array($, $, $)",          "array($, $, $, $)",
    "array($, $, $, $, $)", "array($, $, $, $, $, $)", "array($, $, $, $, $, $, $)"};

} // namespace detail

// Positions first, first + step, and so on, below end.
template <class A, class = detail::if_operands<A>>
auto slice(A &&a, detail::integer first, detail::integer end, detail::integer step = 1,
           axis along = axis(0))
{
    if (step.value < 1)
        throw error(GPUVEC_ERROR_LENGTH, "a slice's step is " + std::to_string(step.value) +
                                             ", and must be 1 or more; reverse() goes backwards");
    return detail::rearranged<detail::facts<A>::rank>(
        detail::on_axis<A>("$[@$:$:$]", detail::shapes::sliced, along), std::forward<A>(a),
        first.value, end.value, step.value);
}

template <class A, class = detail::if_operands<A>>
auto slice(A &&a, detail::integer first, detail::integer end, axis along)
{
    return slice(std::forward<A>(a), first, end, 1, along);
}

template <class A, class = detail::if_operands<A>>
auto reverse(A &&a, axis along = axis(0))
{
    return detail::rearranged<detail::facts<A>::rank>(
        detail::on_axis<A>("$[@::-1]", detail::shapes::of_first, along), std::forward<A>(a));
}

// One position, or a gather. Assigned to, it is a scatter.
template <class A, class I, class = detail::if_operands<A>, class = detail::facts<I>>
auto pick(A &&a, I &&positions, axis along = axis(0))
{
    static_assert(detail::are_integers<I> && detail::facts<I>::type != GPUVEC_BOOL,
                  "a subscript is an integer, or holds integers; for a mask, use set or where");
    return detail::rearranged<detail::facts<A>::rank - 1 + detail::facts<I>::rank>(
        detail::on_axis<A>("$[@$]", detail::shapes::axis_replaced, along), std::forward<A>(a),
        std::forward<I>(positions));
}

// The new axis has the extent 1, and that number in the result.
template <class A, class = detail::if_operands<A>>
auto add_axis(A &&a, axis along)
{
    constexpr int rank = detail::facts<A>::rank + 1;

    static_assert(rank > 1, "a scalar stretches without an axis");
    return detail::rearranged<rank>(
        {"$[@newaxis]", detail::shapes::axis_added, detail::checked(along, rank)},
        std::forward<A>(a));
}

template <class A, class = detail::if_operands<A>>
auto column(A &&a)
{
    static_assert(detail::facts<A>::rank == 1, "column takes a vector");
    return add_axis(std::forward<A>(a), axis(1));
}

template <class A, class... Extents, class = detail::if_operands<A>>
auto array(A &&a, Extents... extents)
{
    constexpr int rank = sizeof...(Extents);

    static_assert(rank >= 1 && rank <= detail::most_axes, "an array has one to six axes");
    return detail::rearranged<rank>({detail::array_texts[rank - 1], detail::shapes::array},
                                    std::forward<A>(a), detail::integer(extents).value...);
}

// Rows of columns elements, which start pitch apart.
template <class A, class = detail::if_operands<A>>
auto matrix(A &&a, detail::integer columns, detail::integer pitch)
{
    static_assert(detail::facts<A>::rank == 1, "matrix takes a vector: use flat");
    return detail::rearranged<2>({"matrix($, $, $)", detail::shapes::matrix}, std::forward<A>(a),
                                 columns.value, pitch.value);
}

template <class A, class = detail::if_operands<A>>
auto matrix(A &&a, detail::integer columns)
{
    return matrix(std::forward<A>(a), columns, columns);
}

template <class A, class = detail::if_operands<A>>
auto flat(A &&a)
{
    return detail::rearranged<1>({"flat($)", detail::shapes::flat}, std::forward<A>(a));
}

template <class A, class = detail::if_operands<A>>
auto transpose(A &&a)
{
    return detail::rearranged<detail::facts<A>::rank>({"transpose($)", detail::shapes::transposed},
                                                      std::forward<A>(a));
}

template <class A, class = detail::if_operands<A>>
auto roll(A &&a, detail::integer distance, axis along = axis(0))
{
    return detail::rearranged<detail::facts<A>::rank>(
        detail::on_axis<A>("roll($, $, axis=#)", detail::shapes::of_first, along),
        std::forward<A>(a), distance.value);
}

template <class A, class Fill, class = detail::if_operands<A>, class = detail::facts<Fill>>
auto shift(A &&a, detail::integer distance, Fill &&fill, axis along = axis(0))
{
    using detail::facts;
    constexpr detail::typing result = detail::chosen(facts<A>::types, facts<Fill>::types);

    return detail::make<result.type, facts<A>::rank, detail::role_of(result)>(
        detail::on_axis<A>("shift($, $, axis=#, fill=$)", detail::shapes::of_first, along),
        std::forward<A>(a), distance.value, std::forward<Fill>(fill));
}

template <class A, class = detail::if_operands<A>>
auto shift(A &&a, detail::integer distance, axis along = axis(0))
{
    using detail::facts;

    return detail::make<facts<A>::type, facts<A>::rank, detail::role_of(facts<A>::types)>(
        detail::on_axis<A>("shift($, $, axis=#)", detail::shapes::of_first, along),
        std::forward<A>(a), distance.value);
}

// Each element's position on the axis.
template <class A, class = detail::if_operands<A>>
auto index(A &&a, axis along = axis(0))
{
    return detail::make<GPUVEC_I64, detail::facts<A>::rank, role::strong>(
        detail::on_axis<A>("index($, axis=#)", detail::shapes::of_first, along),
        std::forward<A>(a));
}

template <class Count, class = std::enable_if_t<detail::is_number<Count>>>
auto iota(Count count)
{
    static_assert(detail::are_integers<Count>, "iota takes an integer");
    return detail::make<GPUVEC_I64, 1, role::strong>({"iota($)", detail::shapes::iota}, count);
}

// The first count bits of a packed mask, from the lowest bit of the first word.
template <class A, class Count, class = detail::if_operands<A>>
auto unpack_bits(A &&words, Count count)
{
    static_assert(detail::are_integers<A> && detail::facts<A>::rank == 1,
                  "a packed mask is a vector of integers");
    return detail::make<GPUVEC_BOOL, 1, role::strong>({"bit($, $)", detail::shapes::of_second},
                                                      std::forward<A>(words), iota(count));
}

template <class A, class B, class... More, class = std::void_t<detail::facts<A>, detail::facts<B>>>
auto concat(A &&a, B &&b, More &&...more)
{
    using detail::facts;
    static_assert(facts<A>::rank <= 1 && facts<B>::rank <= 1, "concat takes no array: use flat");
    constexpr detail::typing result = detail::met<detail::chosen, A, B>();
    auto pair = detail::make<result.type, 1, detail::role_of(result)>(
        {"concat($, $)", detail::shapes::concat}, detail::among<A, B>(std::forward<A>(a)),
        detail::among<A, B>(std::forward<B>(b)));

    if constexpr (sizeof...(More) == 0)
        return pair;
    else
        return concat(std::move(pair), std::forward<More>(more)...);
}

namespace detail
{

// A vector of rows * pitch elements. Element j of row i is from[i] or from[j], by the axis, where j
// is below columns, and otherwise 0.
template <class A, class Size>
auto repeated(const A &from, axis along, Size rows, Size columns, Size pitch)
{
    static_assert(facts<A>::rank == 1, "only a vector can be repeated over rows");
    if (columns > pitch)
        throw error(GPUVEC_ERROR_LENGTH, "rows of " + std::to_string(columns) +
                                             " elements do not fit a pitch of " +
                                             std::to_string(pitch));

    const auto grid = array(iota(rows * pitch), rows, pitch);

    return flat(cast<typename facts<A>::value_type>(
        where(index(grid, axis(1)) < columns, pick(from, index(grid, along)), 0)));
}

} // namespace detail

// Pitched rows as one vector, with 0 for padding, to meet vectors that hold the same. Every row is
// the given one; or, in the other, each is filled with its element of the given column.
template <class A, class = detail::if_operands<A>>
auto repeat_row(const A &row, size_t rows, size_t pitch)
{
    return detail::repeated(row, axis(1), rows, row.size(), pitch);
}

template <class A, class = detail::if_operands<A>>
auto repeat_column(const A &column, size_t columns, size_t pitch)
{
    return detail::repeated(column, axis(0), column.size(), columns, pitch);
}

} // namespace gpuvec

#endif
