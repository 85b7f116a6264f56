// SPDX-License-Identifier: MIT
// Checks and times a job that makes its own operands: first its peers, and then our side.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "trial.h"

namespace bench
{

// These throw, which ends one trial and no other.
void require(cudaError_t error);
void require(bool holds, const char *complaint);

struct entrant {
    // Spoils the outputs, or restores a solver's state. It is not timed.
    std::function<void()> reset;
    std::function<void()> run;
    // A peer may lack it, if our side's check compares the two results.
    std::function<bool()> is_right;
};

class contest
{
  public:
    contest(const contest_terms &given, trial &one);

    void require_ok(gpuvec_status status) const;
    // The fastest peer counts. A rehearsal runs none.
    void time_peer(const char *name, const entrant &peer);
    // As a peer, a copy that moves so many bytes, read and written together.
    void time_limit(size_t bytes);
    void time_ours(const entrant &ours);
    // A rehearsal runs as bytecode, so it cuts a loop short. Unrolling may depend on the low bits.
    int64_t rounds(int64_t wanted) const
    {
        return terms.rehearsal ? 4 + wanted % 4 : wanted;
    }

    gpuvec_context *const ctx;
    const cudaStream_t stream;
    const problem &job;
    // If set, each run starts from a reset, and the times are those of one iteration.
    int64_t iterations = 0;

  private:
    double time_and_check(const entrant &side, const char *whose) const;
    double median(const entrant &side, size_t calls) const;

    const contest_terms &terms;
    trial &outcome;
    const char *fastest_peer = nullptr;
};

// Runs body, and turns its failure into a note.
void hold(const contest_terms *terms, trial *one, void (*body)(contest &on));

// Device memory from a pool that the trials share, in the order of the contest's stream.
std::shared_ptr<void> allocate(const contest &on, size_t bytes);

constexpr unsigned block_threads = 256;

inline unsigned blocks_for(size_t n, size_t each = block_threads)
{
    return static_cast<unsigned>((n + each - 1) / each);
}

__device__ inline size_t thread_index()
{
    return size_t{blockIdx.x} * block_threads + threadIdx.x;
}

// In [0, 1). Different streams are independent.
__device__ inline double fraction(size_t index, unsigned stream = 0)
{
    return static_cast<double>(bench_hash(index + (uint64_t{stream} << 40)) >> 11) * 0x1p-53;
}

// One of -2, -1, 1 and 2. Sums of these stay small, and so are exact in any order and any type.
__device__ inline int small_term(size_t index)
{
    const int draw = static_cast<int>(bench_hash(~index) % 4);

    return draw < 2 ? draw - 2 : draw - 1;
}

template <class Visit>
__global__ void each_kernel(size_t n, Visit visit)
{
    if (thread_index() < n)
        visit(thread_index());
}

template <class Visit>
void for_each(const contest &on, size_t n, Visit visit)
{
    each_kernel<<<blocks_for(n), block_threads, 0, on.stream>>>(n, visit);
    require(cudaGetLastError());
}

template <class T>
constexpr gpuvec_type type_of = std::is_same_v<T, float>      ? GPUVEC_F32
                                : std::is_same_v<T, double>   ? GPUVEC_F64
                                : std::is_same_v<T, int64_t>  ? GPUVEC_I64
                                : std::is_same_v<T, int32_t>  ? GPUVEC_I32
                                : std::is_same_v<T, uint64_t> ? GPUVEC_U64
                                : std::is_same_v<T, uint32_t> ? GPUVEC_U32
                                : std::is_same_v<T, bool>     ? GPUVEC_BOOL
                                                              : GPUVEC_U8;

struct vector_deleter {
    void operator()(gpuvec_vector *vector) const
    {
        gpuvec_vector_free(vector);
    }
};
using owned_vector = std::unique_ptr<gpuvec_vector, vector_deleter>;

// Memory for a peer, and a vector on it for the library. Its first contents are undefined.
template <class T>
class array
{
  public:
    array(const contest &owner, size_t n, gpuvec_type type = type_of<T>)
        : on(owner), count(n), memory(allocate(on, n * sizeof(T)))
    {
        gpuvec_vector *made;

        on.require_ok(gpuvec_vector_wrap(on.ctx, type, data(), n, &made));
        wrapper.reset(made);
    }

    T *data() const
    {
        return static_cast<T *>(memory.get());
    }
    size_t length() const
    {
        return count;
    }
    gpuvec_vector *vector() const
    {
        return wrapper.get();
    }
    T at(size_t index) const
    {
        T value;

        require(cudaMemcpyAsync(&value, data() + index, sizeof value, cudaMemcpyDeviceToHost,
                                on.stream));
        require(cudaStreamSynchronize(on.stream));
        return value;
    }
    void zero() const
    {
        require(cudaMemsetAsync(data(), 0, count * sizeof(T), on.stream));
    }
    // Huge in every type, so that a run which writes nothing cannot pass.
    void poison() const
    {
        require(cudaMemsetAsync(data(), 0x7f, count * sizeof(T), on.stream));
    }

  private:
    const contest &on;
    size_t count;
    std::shared_ptr<void> memory;
    owned_vector wrapper;
};

template <class T, class Make>
__global__ void generate_kernel(T *out, size_t n, Make make)
{
    if (thread_index() < n)
        out[thread_index()] = static_cast<T>(make(thread_index()));
}

template <class T, class Make>
void generate(const contest &on, const array<T> &out, Make make)
{
    generate_kernel<<<blocks_for(out.length()), block_threads, 0, on.stream>>>(out.data(),
                                                                               out.length(), make);
    require(cudaGetLastError());
}

template <class Term>
__global__ void total_kernel(double *total, size_t n, Term term)
{
    double sum = 0;

    for (size_t i = thread_index(); i < n; i += size_t{gridDim.x} * block_threads)
        sum += static_cast<double>(term(i));
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(total, sum);
}

// The sum of term(i) for i below n, without the library's help. It waits.
template <class Term>
double total(const contest &on, size_t n, Term term)
{
    constexpr unsigned blocks = 1024;
    const array<double> sum(on, 1);

    sum.zero();
    total_kernel<<<blocks, block_threads, 0, on.stream>>>(sum.data(), n, term);
    require(cudaGetLastError());
    return sum.at(0);
}

template <class T>
bool equal(const contest &on, const T *a, const T *b, size_t n)
{
    return total(on, n, [=] __device__(size_t i) { return a[i] != b[i]; }) == 0;
}

template <class T>
bool equal(const contest &on, const array<T> &a, const array<T> &b)
{
    return equal(on, a.data(), b.data(), a.length());
}

// A call of CUB, as call(scratch, bytes), with its scratch allocated beforehand.
template <class Call>
std::function<void()> with_scratch(const contest &on, Call call)
{
    size_t bytes = 0;

    require(call(nullptr, bytes));
    return [call, bytes, scratch = allocate(on, bytes)] {
        size_t room = bytes;

        require(call(scratch.get(), room));
    };
}

// Goes before a formula that is written for either float type.
template <class T>
std::string with_real(const char *text)
{
    return std::string("def real(v) = ") + gpuvec_type_name(type_of<T>) + "(v);" + text;
}

} // namespace bench
