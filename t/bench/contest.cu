// SPDX-License-Identifier: MIT
// The timing, the failures and the memory of contests.
#include "contest.cuh"

#include <algorithm>
#include <exception>

namespace bench
{
namespace
{

// In microseconds: a run queues calls until it is this long, and a call this slow is timed once.
constexpr double long_run = 4000, slow_call = 60000;

// Not the device's default pool, whose settings the library could feel.
cudaMemPool_t new_pool(int device)
{
    cudaMemPoolProps properties{};
    cudaMemPool_t pool;
    uint64_t kept_bytes = UINT64_MAX;

    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    require(cudaMemPoolCreate(&pool, &properties));
    require(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    return pool;
}

} // namespace

void require(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

void require(bool holds, const char *complaint)
{
    if (!holds)
        throw std::runtime_error(complaint);
}

std::shared_ptr<void> allocate(const contest &on, size_t bytes)
{
    static const cudaMemPool_t pool = new_pool(gpuvec_context_device(on.ctx));
    void *memory;

    require(cudaMallocFromPoolAsync(&memory, std::max(bytes, size_t{1}), pool, on.stream));
    return {memory, [stream = on.stream](void *unused) { (void)cudaFreeAsync(unused, stream); }};
}

contest::contest(const contest_terms &given, trial &one)
    : ctx(given.ctx), stream(static_cast<cudaStream_t>(gpuvec_context_stream(given.ctx))),
      job(one.problem), terms(given), outcome(one)
{
}

void contest::require_ok(gpuvec_status status) const
{
    if (status != GPUVEC_OK)
        throw std::runtime_error(gpuvec_context_error(ctx));
}

double contest::median(const entrant &side, size_t calls) const
{
    std::exception_ptr failure;
    // The timer is C, so no exception may pass through it.
    const auto finish = [&](const std::function<void()> &step, size_t times) {
        try {
            for (size_t i = 0; i < times && !failure; i++)
                step();
            require(cudaStreamSynchronize(stream));
        } catch (const std::exception &) {
            failure = std::current_exception();
        }
    };
    const double time = bench_median(
        terms.effort.runs, [&] { finish(side.reset, iterations ? 1 : 0); },
        [&] { finish(side.run, calls); });

    if (failure)
        std::rethrow_exception(failure);
    return time / static_cast<double>(calls);
}

double contest::time_and_check(const entrant &side, const char *whose) const
{
    side.reset();
    require(cudaStreamSynchronize(stream));

    const double start = bench_now();

    side.run();
    require(cudaStreamSynchronize(stream));

    double time = bench_now() - start;
    const auto check = [&] {
        require_ok(gpuvec_context_sync(ctx));
        if (side.is_right && !side.is_right())
            throw std::runtime_error(std::string("the result of ") + whose + " is wrong");
    };

    check();
    if (time < slow_call) {
        const size_t calls = std::min(terms.effort.calls, 1 + static_cast<size_t>(long_run / time));

        time = median(side, iterations ? 1 : calls);
        // The library may have changed its method after seeing the data.
        check();
    }
    return iterations ? time / static_cast<double>(iterations) : time;
}

void contest::time_peer(const char *name, const entrant &peer)
{
    if (terms.rehearsal)
        return;
    // The first call loads the peer's kernels.
    peer.reset();
    peer.run();

    const double time = time_and_check(peer, name);

    if (fastest_peer)
        bench_note("%s: %s took %.2f, and %s %.2f", outcome.name, fastest_peer, outcome.theirs,
                   name, time);
    if (!fastest_peer || time < outcome.theirs) {
        fastest_peer = name;
        outcome.theirs = time;
    }
}

void contest::time_limit(size_t bytes)
{
    const array<uint8_t> from(*this, bytes / 2), to(*this, bytes / 2);
    const auto copy = [&] {
        require(
            cudaMemcpyAsync(to.data(), from.data(), to.length(), cudaMemcpyDeviceToDevice, stream));
    };

    time_peer("the limit", {[&] { from.poison(); }, copy, nullptr});
}

void contest::time_ours(const entrant &ours)
{
    ours.reset();
    ours.run();
    if (terms.rehearsal)
        return;
    // A long list can push a formula's code out of the context, so it is asked for again.
    require_ok(gpuvec_context_warm_up(ctx));
    outcome.ours = time_and_check(ours, "our side");
    outcome.peer = fastest_peer;
}

void hold(const contest_terms *terms, trial *one, void (*body)(contest &on))
{
    contest on(*terms, *one);

    try {
        body(on);
    } catch (const std::exception &failure) {
        // A rehearsal's failure comes again.
        if (!terms->rehearsal) {
            bench_note("%s: %s", one->name, failure.what());
            if (one->theirs > 0)
                bench_note("%s: the peer took %.2f", one->name, one->theirs);
            bench_verify(one->name, false);
        }
    }
    // What this trial left must not be blamed on the next.
    (void)gpuvec_context_sync(terms->ctx);
    (void)cudaGetLastError();
}

} // namespace bench
