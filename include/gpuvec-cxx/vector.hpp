// SPDX-License-Identifier: MIT
// Vectors: their memory, assignment, and transfers to and from the host and files.
#ifndef GPUVEC_CXX_VECTOR_HPP
#define GPUVEC_CXX_VECTOR_HPP

#include <gpuvec-exchange.h>

#include "adoption.hpp"
#include "context.hpp"

namespace gpuvec
{

template <class T>
class vector : public detail::members<vector<T>>
{
    static_assert(
        detail::is_element<T>,
        "an element is bool, an integer, f16, bf16, float or double, or std::complex of those two");
    static constexpr gpuvec_type type = detail::type_of<T>();

  public:
    using value_type = T;

    // It has no context until it is assigned to, like one that was moved from.
    vector() = default;
    explicit vector(const context &ctx, size_t length = 0) : shared(new detail::storage(ctx.home))
    {
        ctx.check(gpuvec_vector_new(ctx.home->handle, type, length, &shared->now.handle));
    }
    vector(const context &ctx, size_t length, T fill) : vector(ctx, length)
    {
        *this = fill;
    }
    vector(const context &ctx, std::initializer_list<T> host) : vector(ctx, host.size())
    {
        write(0, host.size(), host.begin());
    }
    vector(const context &ctx, const std::vector<T> &host) : vector(ctx, host.size())
    {
        *this = host;
    }
    // A vector may come from another context.
    template <class A, class = detail::if_operands<const A &>>
    vector(const context &ctx, const A &value) : vector(ctx)
    {
        static_assert(detail::facts<const A &>::rank != 0,
                      "a scalar could be the length or the element: write s.value() or flat(s)");
        *this = value;
    }
    template <class U, int Rank, role Role, size_t Terms>
    vector(const expression<U, Rank, Role, Terms> &value)
        : vector(context_of(detail::access::terms_of(value), Terms), Rank == 0 ? 1 : 0)
    {
        *this = value;
    }
    template <class U>
    explicit vector(const vector<U> &other)
    {
        *this = other;
    }
    vector(const vector &other) : detail::members<vector>()
    {
        *this = other;
    }
    vector(vector &&) noexcept = default;
    ~vector() = default;

    // On the caller's memory, which must outlive the vector, its expressions and their work.
    static vector wrap(const context &ctx, T *data, size_t length)
    {
        vector made(ctx, no_handle{});

        ctx.check(gpuvec_vector_wrap(ctx.home->handle, type, data, length, &made.now().handle));
        made.now().borrowed = true;
        return made;
    }
    // Calls release(data) once nothing uses the memory, or at once if this fails.
    template <class Release>
    static vector adopt(const context &ctx, T *data, size_t length, Release release)
    {
        std::unique_ptr<T, Release> memory(data, std::move(release));
        vector made(ctx, no_handle{});

        ctx.check(detail::adopt(ctx.home->handle, std::move(memory), length, &made.now().handle));
        made.now().adopted = true;
        return made;
    }
    // Takes over a handle of the C library, even if this fails. Its length is then fixed.
    static vector from_handle(const context &ctx, gpuvec_vector *handle)
    {
        std::unique_ptr<gpuvec_vector, void (*)(gpuvec_vector *)> owner(handle, gpuvec_vector_free);

        if (!handle || gpuvec_vector_context(handle) != ctx.home->handle)
            throw error(GPUVEC_ERROR_ARGUMENT, "the handle is NULL, or of another context");
        if (gpuvec_vector_type(handle) != type)
            throw error(GPUVEC_ERROR_ARGUMENT, std::string("the elements are ") +
                                                   gpuvec_type_name(gpuvec_vector_type(handle)) +
                                                   ", not " + gpuvec_type_name(type));

        vector made(ctx, no_handle{});

        made.now().handle = owner.release();
        made.now().borrowed = true;
        return made;
    }
    static vector load_npy(const context &ctx, const std::string &path)
    {
        gpuvec_vector *loaded = nullptr;

        ctx.check(gpuvec_vector_load_npy(ctx.home->handle, path.c_str(), &loaded));

        vector made = from_handle(ctx, loaded);

        made.now().borrowed = false;
        return made;
    }

    // ---- Assignment: a scalar fills the vector, and anything else gives it its length ----

    vector &operator=(const vector &other) // NOLINT(*-unhandled-self-*): a formula may overlap
    {
        return operator=<T>(other);
    }
    template <class U>
    vector &operator=(const vector<U> &other)
    {
        const auto &source = detail::access::storage_of(other);

        if (!source && !shared)
            return *this;
        if (!source)
            clear();
        else if (!shared)
            *this = vector(other.get_context(), other);
        else if (source->home.get() == shared->home.get())
            assign(other);
        else
            copy_across(other.handle());
        return *this;
    }
    template <class U, int Rank, role Role, size_t Terms>
    vector &operator=(const expression<U, Rank, Role, Terms> &value)
    {
        if (!shared)
            *this = vector(value);
        else if constexpr (Rank == 0)
            fill(value);
        else
            assign(value);
        return *this;
    }
    template <class S, class = std::enable_if_t<detail::is_number<S>>>
    vector &operator=(S number)
    {
        fill(number);
        return *this;
    }
    vector &operator=(const std::vector<T> &host)
    {
        if (host.size() != size()) {
            require_own_memory(host.size());
            replace_by(vector(get_context(), host));
        } else if constexpr (std::is_same_v<T, bool>) {
            const auto unpacked = std::make_unique<bool[]>(host.size());

            std::copy(host.begin(), host.end(), unpacked.get());
            write(0, host.size(), unpacked.get());
        } else {
            write(0, host.size(), host.data());
        }
        return *this;
    }
    // It copies where taking the memory would make a view of this vector, or end its being one, or
    // change what an expression of the other one sees.
    vector &operator=(vector &&other) // NOLINT(*-noexcept-move-*,*-exception-escape)
    {
        if (this == &other)
            return *this;
        if (!shared) {
            shared = std::move(other.shared);
            return *this;
        }
        // A refused batch could not give the source back.
        shared->home->flush();
        if (!other.shared || now().borrowed || other.now().borrowed ||
            shared->home.get() != other.shared->home.get() || other.shared->references > 1)
            return *this = other;
        replace_by(std::move(other));
        return *this;
    }
    // Becomes the other vector, with its context and its memory, whoever owns that.
    void rebind(vector other)
    {
        swap(other);
    }

    // Expressions go on naming the same vectors, and so see the other elements.
    void swap(vector &other)
    {
        if (shared && other.shared && shared->home.get() == other.shared->home.get())
            shared->home->exchange(shared, other.shared);
        else
            std::swap(shared, other.shared);
    }
    friend void swap(vector &a, vector &b) // NOLINT(bugprone-exception-escape)
    {
        a.swap(b);
    }

    // ---- Length and memory ----

    size_t size() const noexcept
    {
        return shared ? gpuvec_vector_length(shared->now.handle) : 0;
    }
    bool empty() const noexcept
    {
        return size() == 0;
    }
    void resize(size_t length)
    {
        if (length == size())
            return;
        require_own_memory(length);
        if (now().adopted)
            replace_by(vector(*this));
        check(gpuvec_vector_resize(handle(), length));
    }
    void resize(size_t length, T fill)
    {
        const size_t old_length = size();

        resize(length);
        if (length > old_length)
            this->slice(old_length, length) = fill;
    }
    void clear()
    {
        resize(0);
    }

    context get_context() const
    {
        return context(present().home);
    }
    // These first run the statements that fuse has queued, and do not wait for them. Both are valid
    // until the vector is swapped, moved to, given another length or destroyed.
    gpuvec_vector *handle()
    {
        present().home->flush();
        return shared->now.handle;
    }
    const gpuvec_vector *handle() const
    {
        present().home->flush();
        return shared->now.handle;
    }
    T *data()
    {
        return address();
    }
    const T *data() const
    {
        return address();
    }

    // ---- The host and files. Reading and saving wait ----

    void write(size_t first, size_t count, const T *host)
    {
        check(gpuvec_vector_write(handle(), first, count, host));
    }
    void read(size_t first, size_t count, T *host, size_t step = 1) const
    {
        check(gpuvec_vector_read_slice(handle(), first, count, step, host));
    }
    std::vector<T> to_host() const
    {
        if (!shared)
            return {};
        if constexpr (std::is_same_v<T, bool>) {
            const auto unpacked = std::make_unique<bool[]>(size());

            read(0, size(), unpacked.get());
            return std::vector<T>(unpacked.get(), unpacked.get() + size());
        } else {
            std::vector<T> host(size());

            read(0, host.size(), host.data());
            return host;
        }
    }
    void save_npy(const std::string &path) const
    {
        check(gpuvec_vector_save_npy(handle(), path.c_str()));
    }
    void save_mat(const std::string &path, const std::string &name) const
    {
        check(gpuvec_vector_save_mat(handle(), path.c_str(), name.c_str()));
    }
    void save_mat(const std::string &path, const std::string &name, size_t rows, size_t columns,
                  size_t pitch, gpuvec_order order = GPUVEC_ROW_MAJOR) const
    {
        check(gpuvec_vector_save_mat_matrix(handle(), path.c_str(), name.c_str(), rows, columns,
                                            pitch, order));
    }

#ifdef __CUDACC__
    // Queues (*this)[i] = function(inputs[i]...), as gpuvec::map does, for a device lambda.
    template <class Function, class... In>
    void transform(Function function, const vector<In> &...inputs)
    {
        const outcome done = map<T, In...>(function, handle(), inputs.handle()...);

        if (done.status != GPUVEC_OK)
            throw error(done.status, done.message);
    }
#endif

  private:
    friend detail::access;

    struct no_handle {
    };

    vector(const context &ctx, no_handle) : shared(new detail::storage(ctx.home)) {}

    static context context_of(const detail::term *terms, size_t count)
    {
        return context(detail::intrusive_ptr<detail::queue>(&detail::home_of(terms, count)));
    }

    detail::storage &present() const
    {
        if (!shared)
            detail::refuse_null_vector();
        return *shared.get();
    }
    detail::contents &now() const
    {
        return present().now;
    }
    void check(gpuvec_status status) const
    {
        shared->home->check(status);
    }
    T *address() const
    {
        void *first = nullptr;

        check(gpuvec_vector_data(handle(), &first));
        return static_cast<T *>(first);
    }

    void require_own_memory(size_t length) const
    {
        if (now().borrowed)
            throw error(GPUVEC_ERROR_LENGTH, "a vector of length " + std::to_string(size()) +
                                                 " does not own its memory, so it cannot take "
                                                 "the length " +
                                                 std::to_string(length));
    }
    void replace_by(vector other)
    {
        shared->home->exchange(shared, other.shared);
    }

    template <class A>
    void fill(const A &scalar)
    {
        // The library would give an empty vector one element.
        if (!shared || !empty())
            detail::store("$ = $", *this, scalar);
    }

    // A new length means new memory, as the value may read the old, and a failure must keep it.
    template <class A>
    void assign(const A &value)
    {
        const size_t length = detail::shape_of(value).count();

        if (length == size())
            return detail::store("$ = $", *this, value);
        require_own_memory(length);

        // An empty target takes the length without being filled first, but only when the statement
        // runs, and size() must be right at once.
        vector fresh(get_context(), shared->home->fuse_depth ? length : 0);

        detail::store("$ = $", fresh, value);
        replace_by(std::move(fresh));
    }

    void copy_across(const gpuvec_vector *source)
    {
        if (gpuvec_vector_length(source) == size())
            return check(gpuvec_vector_copy(handle(), source));
        require_own_memory(gpuvec_vector_length(source));

        vector fresh(get_context());

        check(gpuvec_vector_copy(fresh.handle(), source));
        replace_by(std::move(fresh));
    }

    detail::intrusive_ptr<detail::storage> shared;
};

template <class T, int Rank, role Role, size_t Terms>
vector(const expression<T, Rank, Role, Terms> &) -> vector<T>;

} // namespace gpuvec

// Three moves would take each vector's expressions along with its memory, and a loop that swaps two
// buffers would then be wrong without a word.
namespace std
{

template <class T>
void swap(gpuvec::vector<T> &a, gpuvec::vector<T> &b) // NOLINT(bugprone-exception-escape)
{
    a.swap(b);
}

} // namespace std

#endif
