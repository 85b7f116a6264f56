// SPDX-License-Identifier: MIT
// Expressions, and the members that they share with vectors.
#ifndef GPUVEC_CXX_EXPRESSION_HPP
#define GPUVEC_CXX_EXPRESSION_HPP

#include "reductions.hpp"

namespace gpuvec
{
namespace detail
{

template <class Self>
class members
{
  public:
#define GPUVEC_MEMBER_(name)                                                                       \
    template <class... A>                                                                          \
    auto name(A &&...operands) const                                                               \
    {                                                                                              \
        return gpuvec::name(self(), std::forward<A>(operands)...);                                 \
    }
#define GPUVEC_ON_HOST_(name)                                                                      \
    auto name() const                                                                              \
    {                                                                                              \
        return gpuvec::name(self()).value();                                                       \
    }

    GPUVEC_MEMBER_(slice)
    GPUVEC_MEMBER_(concat)
    GPUVEC_MEMBER_(abs)
    GPUVEC_MEMBER_(clamp)
    GPUVEC_MEMBER_(pow)

    GPUVEC_ON_HOST_(sum)
    GPUVEC_ON_HOST_(prod)
    GPUVEC_ON_HOST_(sqnorm)
    GPUVEC_ON_HOST_(norm)
    GPUVEC_ON_HOST_(infnorm)
    GPUVEC_ON_HOST_(min)
    GPUVEC_ON_HOST_(max)
    GPUVEC_ON_HOST_(min_positive)
    GPUVEC_ON_HOST_(mean)
    GPUVEC_ON_HOST_(variance)
    GPUVEC_ON_HOST_(argmin)
    GPUVEC_ON_HOST_(argmax)
    GPUVEC_ON_HOST_(count)
    GPUVEC_ON_HOST_(any)
    GPUVEC_ON_HOST_(all)
#undef GPUVEC_MEMBER_
#undef GPUVEC_ON_HOST_

    template <class B>
    auto dot(B &&b) const
    {
        return gpuvec::dot(self(), std::forward<B>(b)).value();
    }
    template <class B>
    auto min(B &&b) const
    {
        return gpuvec::min(self(), std::forward<B>(b));
    }
    template <class B>
    auto max(B &&b) const
    {
        return gpuvec::max(self(), std::forward<B>(b));
    }

    // A part of a vector that is not const can be assigned to.
    template <class... A>
    auto slice(A &&...bounds)
    {
        return gpuvec::slice(self(), std::forward<A>(bounds)...);
    }
    template <class I>
    auto operator[](I &&positions)
    {
        return pick(self(), std::forward<I>(positions));
    }
    template <class I>
    auto operator[](I &&positions) const
    {
        return pick(self(), std::forward<I>(positions));
    }

    // A const expression can be assigned through. For a const vector these do not compile.
#define GPUVEC_ASSIGNS_(qualifier)                                                                 \
    template <class Condition, class B>                                                            \
    void set(const Condition &condition, const B &value) qualifier                                 \
    {                                                                                              \
        require_target<decltype(self())>();                                                        \
        run("if ($) $ = $", condition, self(), value);                                             \
    }                                                                                              \
    template <class B>                                                                             \
    void min_in_place(B &&b) qualifier                                                             \
    {                                                                                              \
        store("$ = $", self(), min(std::forward<B>(b)));                                           \
    }                                                                                              \
    template <class B>                                                                             \
    void max_in_place(B &&b) qualifier                                                             \
    {                                                                                              \
        store("$ = $", self(), max(std::forward<B>(b)));                                           \
    }                                                                                              \
    template <class Low, class High>                                                               \
    void clamp_in_place(Low &&low, High &&high) qualifier                                          \
    {                                                                                              \
        store("$ = $", self(), clamp(std::forward<Low>(low), std::forward<High>(high)));           \
    }                                                                                              \
    void abs_in_place() qualifier                                                                  \
    {                                                                                              \
        store("$ = $", self(), abs());                                                             \
    }
    GPUVEC_ASSIGNS_()
    GPUVEC_ASSIGNS_(const)
#undef GPUVEC_ASSIGNS_

  private:
    Self &self()
    {
        return static_cast<Self &>(*this);
    }
    const Self &self() const
    {
        return static_cast<const Self &>(*this);
    }
};

struct not_a_scalar {
};

} // namespace detail

// Holds its numbers by value, and keeps its vectors alive. Each use sees their current elements.
template <class T, int Rank, role Role, size_t Terms>
class expression : public detail::members<expression<T, Rank, Role, Terms>>
{
  public:
    using value_type = T;
    static constexpr int rank = Rank;

    expression(const expression &) = default;
    expression(expression &&) noexcept = default;
    ~expression() = default;

    // Assigning stores to the elements, as in x[0] = x[1].
    // NOLINTBEGIN(*-unhandled-self-*): a formula may overlap
    void operator=(const expression &value) const &
    {
        operator=<expression>(value);
    }
    void operator=(const expression &value) const &&
    {
        detail::store("$ = $", *this, value);
    }
    // NOLINTEND(*-unhandled-self-*)
    template <class A, class = detail::facts<A>>
    void operator=(const A &value) const &
    {
        detail::refuse_named_element<const expression &>();
        detail::store("$ = $", *this, value);
    }
    template <class A, class = detail::facts<A>>
    void operator=(const A &value) const &&
    {
        detail::store("$ = $", *this, value);
    }

    size_t size() const
    {
        return detail::shape_of(*this).count();
    }
    size_t extent(axis along) const
    {
        return detail::shape_of(*this).extents[detail::checked(along, Rank)];
    }

    // These wait.
    T value() const
    {
        return std::get<0>(values(*this));
    }
    operator std::conditional_t<Rank == 0, std::conditional_t<detail::is_half<T>, float, T>,
                                detail::not_a_scalar>() const
    {
        return value();
    }
    std::vector<T> to_host() const
    {
        return vector<T>(*this).to_host();
    }

  private:
    friend detail::access;

    expression() = default;

    detail::owned_terms<Terms> owned;
};

} // namespace gpuvec

#endif
