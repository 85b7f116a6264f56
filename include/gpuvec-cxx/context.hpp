// SPDX-License-Identifier: MIT
// Contexts: where vectors live, fusing statements, and formulas as text.
#ifndef GPUVEC_CXX_CONTEXT_HPP
#define GPUVEC_CXX_CONTEXT_HPP

#include <memory>
#include <optional>

#include "expression.hpp"

namespace gpuvec
{

// As in gpuvec_options_new(3).
struct options {
    gpuvec_backend backend = GPUVEC_BACKEND_AUTO;
    int device = -1;
    std::optional<void *> stream;
    int threads = 0;
    gpuvec_jit jit = GPUVEC_JIT_AUTO;
};

// A name in a formula, with a vector, a number, or a pointer to a number that receives a result.
class argument
{
  public:
    template <class T>
    argument(const char *name, const vector<T> &value) : arg(GPUVEC_AS(name, value.handle()))
    {
    }
    template <class S,
              class = std::enable_if_t<detail::is_number<S> && !detail::is_complex_number<S>>>
    argument(const char *name, S value) : arg(GPUVEC_AS(name, value))
    {
    }
    // Like a vector, it must outlive the argument.
    template <class Part>
    argument(const char *name, const std::complex<Part> &value) : arg(GPUVEC_AS(name, &value))
    {
    }
    template <class T, class = std::enable_if_t<detail::is_element<T> && !std::is_const_v<T>>>
    argument(const char *name, T *result) : arg(detail::result_at(name, result))
    {
    }

    gpuvec_arg arg;
};

// Copies are the same context, which lives until the last of them and of its vectors is gone.
class context
{
  public:
    context() : context(options{}) {}
    explicit context(const options &wanted) : home(new detail::queue)
    {
        gpuvec_options *made = nullptr;

        home->check(gpuvec_options_new(&made));

        const std::unique_ptr<gpuvec_options, void (*)(gpuvec_options *)> owner(
            made, gpuvec_options_free);

        home->check(gpuvec_options_set_strict(made, true));
        home->check(gpuvec_options_set_backend(made, wanted.backend));
        home->check(gpuvec_options_set_device(made, wanted.device));
        home->check(gpuvec_options_set_threads(made, wanted.threads));
        home->check(gpuvec_options_set_jit(made, wanted.jit));
        if (wanted.stream)
            home->check(gpuvec_options_set_stream(made, *wanted.stream));
        home->check(gpuvec_context_new(made, &home->handle));
        home->owns_handle = true;
    }
    // With no moves, a context is never empty.
    context(const context &) = default;
    context &operator=(const context &) = default;
    ~context() = default;

    // The handle stays the caller's, as strict as it was made, and must outlive the vectors.
    static context borrow(gpuvec_context *handle)
    {
        if (!handle)
            throw error(GPUVEC_ERROR_ARGUMENT, "the context to borrow is NULL");

        const context borrowed{detail::intrusive_ptr<detail::queue>(new detail::queue)};

        borrowed.home->handle = handle;
        return borrowed;
    }

    // For the C library. It first runs the statements that fuse has queued.
    gpuvec_context *handle() const
    {
        home->flush();
        return home->handle;
    }
    void check(gpuvec_status status) const
    {
        home->check(status);
    }

    gpuvec_backend backend() const
    {
        return gpuvec_context_backend(home->handle);
    }
    std::string description() const
    {
        return gpuvec_context_description(home->handle);
    }
    void sync() const
    {
        check(gpuvec_context_sync(handle()));
    }

    // Queues the statements of body as one formula, until it ends or the host needs a value.
    template <class Body>
    auto fuse(Body &&body) const
    {
        if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
            const context kept = *this;

            kept.home->fuse_depth++;
            try {
                std::forward<Body>(body)();
            } catch (...) {
                // The statements before a throw have run, with fuse as without it.
                kept.end_fuse();
                throw;
            }
            kept.end_fuse();
        } else {
            std::optional<std::decay_t<std::invoke_result_t<Body>>> result;

            fuse([&] { result.emplace(std::forward<Body>(body)()); });
            return *std::move(result);
        }
    }

    void eval(const char *text, std::initializer_list<argument> arguments) const
    {
        gpuvec_context *const settled = handle();
        std::vector<gpuvec_arg> &args = home->args_of_text;

        args.clear();
        for (const argument &each : arguments)
            args.push_back(each.arg);
        check(gpuvec_eval(settled, text, args.data(), args.size()));
    }
    void eval(const std::string &text, std::initializer_list<argument> arguments) const
    {
        eval(text.c_str(), arguments);
    }

    // For a scalar that has no vector, and so no context of its own, such as sum(iota(n)).
    template <class A, class = detail::if_operands<A>>
    auto value(const A &scalar) const
    {
        return std::get<0>(detail::fetch(home.get(), std::index_sequence<0>{}, scalar));
    }

  private:
    template <class T>
    friend class vector;
    friend detail::access;

    explicit context(detail::intrusive_ptr<detail::queue> of) : home(std::move(of)) {}

    void end_fuse() const
    {
        if (--home->fuse_depth == 0)
            home->flush();
    }

    detail::intrusive_ptr<detail::queue> home;
};

} // namespace gpuvec

#endif
