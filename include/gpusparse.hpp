// SPDX-License-Identifier: MIT
// libgpusparse for C++17: a map whose keys and values are vectors or expressions of gpuvec.hpp.
// See gpusparse.hpp(3).
#ifndef GPUSPARSE_HPP
#define GPUSPARSE_HPP

#include <gpusparse-view.h>
#include <gpuvec.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace gpusparse
{

// In place of a column's values, leaves that column out of an insert.
inline constexpr std::nullptr_t omitted = nullptr;

struct column_info {
    std::string name;
    gpuvec_type type;
    size_t width;
    std::string reducer;
    std::string mask; // empty for a column with none
};

namespace detail
{

// A vector or an expression as the C library takes it, for the length of a call.
class input
{
  public:
    input(const gpuvec::context &, std::nullptr_t) {}
    template <class T>
    input(const gpuvec::context &, const gpuvec::vector<T> &vector)
        : handle(const_cast<gpuvec_vector *>(vector.handle()))
    {
    }
    template <class T, int Rank, gpuvec::role Role, size_t Terms>
    input(const gpuvec::context &ctx, const gpuvec::expression<T, Rank, Role, Terms> &expression)
    {
        using namespace gpuvec::detail;
        const auto terms = terms_of("flat($)", expression);
        queue *const own = find_home(terms.data(), terms.size());

        lazy.reset((own ? *own : gpuvec::detail::access::home_of(ctx)).make_lazy(terms.data()));
        handle = lazy.get();
    }

    gpuvec_vector *handle = nullptr;

  private:
    std::unique_ptr<gpuvec_vector, void (*)(gpuvec_vector *)> lazy{nullptr, gpuvec_vector_free};
};

// The keys' axes, and then the row's if its length is a third operand.
inline gpuvec::detail::shape shape_by_key(const gpuvec::detail::operand_shapes &operands)
{
    gpuvec::detail::shape result = operands.of[1];

    if (operands.count > 2)
        result.append(operands.of[2].as_extent());
    return result;
}

} // namespace detail

// A column that expressions read by key. It follows its map through every change.
template <class T>
class keyed
{
  public:
    // Each key's value, or the background.
    template <class Keys, class = gpuvec::detail::facts<Keys>>
    auto operator[](Keys &&keys) const
    {
        if (width > 1)
            throw gpuvec::error(GPUVEC_ERROR_ARGUMENT, "the column has the width " +
                                                           std::to_string(width) +
                                                           ", so read it with rows(keys)");
        return look_up<0>("$[$]", std::forward<Keys>(keys));
    }
    // The same with one more axis, along each key's row.
    template <class Keys, class = gpuvec::detail::facts<Keys>>
    auto rows(Keys &&keys) const
    {
        if (width == 1)
            throw gpuvec::error(GPUVEC_ERROR_ARGUMENT,
                                "the column has the width 1, so read it with [keys]");
        return look_up<1>("$[$, :$]", std::forward<Keys>(keys), width);
    }
    // For the C library, and for formulas as text.
    const gpuvec_vector *handle() const
    {
        return source->handle();
    }

  private:
    template <class Key>
    friend class map;

    keyed(const gpuvec::context &ctx, gpuvec_vector *made, size_t row_width) : width(row_width)
    {
        source =
            std::make_shared<const gpuvec::vector<T>>(gpuvec::vector<T>::from_handle(ctx, made));
    }

    template <int RowAxes, class Keys, class... Width>
    auto look_up(const char *text, Keys &&keys, Width... row_width) const
    {
        using of_keys = gpuvec::detail::facts<Keys>;

        static_assert(gpuvec::detail::are_integers<Keys> && of_keys::type != GPUVEC_BOOL,
                      "a key is an integer, or holds integers");
        return gpuvec::detail::rearranged<of_keys::rank + RowAxes>(
            {text, detail::shape_by_key}, *source, std::forward<Keys>(keys), row_width...);
    }

    std::shared_ptr<const gpuvec::vector<T>> source;
    size_t width;
};

template <class Key>
class map
{
    static_assert(std::is_integral_v<Key> && (sizeof(Key) == 4 || sizeof(Key) == 8),
                  "a key is an integer of 32 or 64 bits");

    template <class T>
    using vector = gpuvec::vector<T>;
    using input = detail::input;

  public:
    using key_type = Key;

    explicit map(const gpuvec::context &in) : ctx(in)
    {
        gpusparse_map *made = nullptr;

        ctx.check(gpusparse_map_new(ctx.handle(), gpuvec::detail::type_of<Key>(), &made));
        owner.reset(made);
    }
    // A copy has the columns and entries, and an empty queue.
    map(const gpuvec::context &in, const map &other) : ctx(in)
    {
        gpusparse_map *made = nullptr;

        ctx.check(gpusparse_map_clone(other.handle(), ctx.handle(), &made));
        owner.reset(made);
    }
    map(const map &other) : map(other.ctx, other) {}
    map(map &&) noexcept = default;
    map &operator=(map other) noexcept
    {
        swap(other);
        return *this;
    }
    ~map() = default;

    static map open(const gpuvec::context &in, const std::string &path)
    {
        map opened(in);
        gpusparse_map *made = nullptr;
        gpuvec_type type = GPUVEC_BOOL;

        in.check(gpusparse_map_open(in.handle(), path.c_str(), &made));
        opened.owner.reset(made);
        in.check(gpusparse_map_key_type(made, &type));
        if (type != gpuvec::detail::type_of<Key>())
            throw gpuvec::error(GPUVEC_ERROR_FORMAT,
                                path + " has keys of " + gpuvec_type_name(type) + ", not " +
                                    gpuvec_type_name(gpuvec::detail::type_of<Key>()));
        return opened;
    }
    void save(const std::string &path) const
    {
        ctx.check(gpusparse_map_save(handle(), path.c_str()));
    }

    void swap(map &other) noexcept
    {
        std::swap(ctx, other.ctx);
        owner.swap(other.owner);
    }

    gpuvec::context get_context() const
    {
        return ctx;
    }
    // For the C library. It first runs the statements that fuse has queued, which may use views.
    gpusparse_map *handle() const
    {
        if (!owner)
            throw gpuvec::error(GPUVEC_ERROR_ARGUMENT, "the map was moved from");
        ctx.handle();
        return owner.get();
    }

    // ---- Columns ----

    template <class T>
    void add_column(const char *name, const char *reducer, size_t width = 1)
    {
        ctx.check(
            gpusparse_map_add_column(handle(), name, gpuvec::detail::type_of<T>(), width, reducer));
    }
    void set_reducer(const char *column, const char *reducer)
    {
        ctx.check(gpusparse_map_set_reducer(handle(), column, reducer));
    }
    void set_mask(const char *column, const char *mask)
    {
        ctx.check(gpusparse_map_set_mask(handle(), column, mask));
    }
    template <class T>
    void set_background(const char *name, T value)
    {
        column<T>(name); // The C call takes the value's type on trust.
        ctx.check(gpusparse_map_set_background(handle(), name, &value));
    }
    template <class T>
    void set_background_row(const char *name, const std::vector<T> &row)
    {
        // The C call takes the row's type and length on trust.
        for (const column_info &each : columns())
            if (name && each.name == name &&
                (each.type != gpuvec::detail::type_of<T>() || each.width != row.size()))
                throw gpuvec::error(GPUVEC_ERROR_ARGUMENT,
                                    "row must have " + std::to_string(each.width) +
                                        " elements of " + gpuvec_type_name(each.type));

        // A std::vector<bool> has no array.
        const auto elements = std::make_unique<T[]>(row.size());

        std::copy(row.begin(), row.end(), elements.get());
        ctx.check(gpusparse_map_set_background_row(handle(), name, elements.get()));
    }
    std::vector<column_info> columns() const
    {
        size_t count = 0;

        ctx.check(gpusparse_map_column_count(handle(), &count));

        std::vector<column_info> all(count);

        for (size_t i = 0; i < count; i++) {
            const char *name = nullptr, *reducer = nullptr, *mask = nullptr;

            ctx.check(gpusparse_map_column_info(handle(), i, &name, &all[i].type, &all[i].width,
                                                &reducer, &mask));
            all[i].name = name;
            all[i].reducer = reducer;
            all[i].mask = mask ? mask : "";
        }
        return all;
    }

    // ---- The queue ----

    // The values are for the columns in the order added.
    template <class Keys, class... Values>
    void insert(const Keys &keys, const Values &...values)
    {
        const input inputs[] = {{ctx, keys}, {ctx, values}...};
        gpuvec_vector *handles[std::size(inputs)];

        for (size_t i = 0; i < std::size(inputs); i++)
            handles[i] = inputs[i].handle;
        ctx.check(gpusparse_insert(handle(), handles[0], handles + 1, sizeof...(Values)));
    }
    template <class Keys>
    void remove(const Keys &keys)
    {
        ctx.check(gpusparse_remove(handle(), input(ctx, keys).handle));
    }
    // Inserts and removals together.
    size_t queued() const
    {
        size_t inserts = 0, removals = 0;

        ctx.check(gpusparse_queue_size(handle(), &inserts, &removals));
        return inserts + removals;
    }
    void discard()
    {
        ctx.check(gpusparse_discard(handle()));
    }
    void flush()
    {
        ctx.check(gpusparse_flush(handle()));
    }
    vector<Key> flush_with_new_keys()
    {
        gpuvec_vector *added = nullptr;

        ctx.check(gpusparse_flush_with_new_keys(handle(), &added));
        return vector<Key>::from_handle(ctx, added);
    }

    // ---- Lookup ----

    template <class T, class Keys>
    vector<T> get(const Keys &keys, const char *column) const
    {
        vector<T> out(ctx);

        get(keys, column, out);
        return out;
    }
    // out has the length needed, or is empty.
    template <class T, class Keys>
    void get(const Keys &keys, const char *column, vector<T> &out) const
    {
        ctx.check(gpusparse_get(handle(), input(ctx, keys).handle, column, out.handle()));
    }
    template <class Keys>
    vector<bool> contains(const Keys &keys) const
    {
        return look_up<bool>(gpusparse_contains, keys);
    }
    template <class Keys>
    vector<int64_t> find(const Keys &keys) const
    {
        return look_up<int64_t>(gpusparse_find, keys);
    }
    template <class Keys>
    vector<int64_t> lower_bound(const Keys &keys) const
    {
        return look_up<int64_t>(gpusparse_lower_bound, keys);
    }

    template <class T>
    keyed<T> by_key(const char *column) const
    {
        gpuvec_vector *made = nullptr;
        size_t width = 1;

        for (const column_info &each : columns())
            if (column && each.name == column)
                width = each.width;
        ctx.check(gpusparse_by_key(handle(), column, &made));
        return keyed<T>(ctx, made, width);
    }
    // Says whether a key is stored.
    keyed<bool> by_key() const
    {
        return by_key<bool>(nullptr);
    }

    // ---- The entries as a whole ----

    size_t size() const
    {
        size_t count = 0;

        ctx.check(gpusparse_size(handle(), &count));
        return count;
    }
    // Views in key order, with no copy, until the entries next change.
    vector<Key> keys() const
    {
        gpuvec_vector *view = nullptr;

        ctx.check(gpusparse_keys(handle(), &view));
        return vector<Key>::from_handle(ctx, view);
    }
    template <class T>
    vector<T> column(const char *name)
    {
        gpuvec_vector *view = nullptr;

        ctx.check(gpusparse_column(handle(), name, &view));
        return vector<T>::from_handle(ctx, view);
    }
    template <class Mask>
    void remove_if(const Mask &mask)
    {
        ctx.check(gpusparse_remove_if(handle(), input(ctx, mask).handle));
    }
    void reserve(size_t entries, size_t items)
    {
        ctx.check(gpusparse_map_reserve(handle(), entries, items));
    }
    void trim()
    {
        ctx.check(gpusparse_map_trim(handle()));
    }
    void clear()
    {
        ctx.check(gpusparse_clear(handle()));
    }

  private:
    template <class T, class Call, class Keys>
    vector<T> look_up(Call call, const Keys &keys) const
    {
        vector<T> out(ctx);

        ctx.check(call(handle(), input(ctx, keys).handle, out.handle()));
        return out;
    }

    gpuvec::context ctx;
    std::unique_ptr<gpusparse_map, void (*)(gpusparse_map *)> owner{nullptr, gpusparse_map_free};
};

} // namespace gpusparse

#endif
