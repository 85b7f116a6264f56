// SPDX-License-Identifier: MIT
// Condenses a batch, with the grouping of steps/totals.h. A block is a group, and each of its warps
// keeps a strand's totals in shared memory.
#include <type_traits>

#include "common/shared-limit.cuh"
#include "tiles.cuh"

namespace gsp
{
namespace
{

static_assert(GSP_ROW_ITEMS == warp_size, "a row has an item for each lane");

constexpr unsigned group_threads = GSP_STRANDS * warp_size, number_bits = 11;

static_assert(GSP_MOST_TOTALS <= 1 << number_bits, "lanes compare their whole numbers");

// The commonest folds get code of their own.
enum class fold_kind {
    any,
    sum_f32,
    sum_f64,
    sum_integers,
    float_extreme,
    integer_extreme
};

template <fold_kind kind>
struct folder {
    using Bits = std::conditional_t<kind == fold_kind::sum_f32, uint32_t, uint64_t>;
    static constexpr bool sums_floats = kind == fold_kind::sum_f32 || kind == fold_kind::sum_f64;

    __device__ static Bits load(const gsp_condense_job &job, uint64_t element)
    {
        if (sums_floats)
            return static_cast<const Bits *>(job.values)[element];
        if (kind == fold_kind::float_extreme)
            return gsp_get(job.values, job.size == 4 ? 4 : 8, element);
        return job.values ? gsp_get(job.values, job.size, element) : 0;
    }
    __device__ static uint64_t term_of(const gsp_condense_job &job, Bits bits)
    {
        if (sums_floats)
            return gvec_to_accumulator(sizeof bits == 4 ? GPUVEC_F32 : GPUVEC_F64, bits);
        if (kind == fold_kind::float_extreme)
            return job.size == 4 ? gvec_to_accumulator(GPUVEC_F32, bits) : bits;
        if (kind == fold_kind::any)
            return job.values ? gvec_any_to_accumulator(job.type, bits) : job.constant;
        __builtin_assume(job.type != GPUVEC_F32);
        return job.values ? gvec_to_accumulator(job.type, bits) : job.constant;
    }
    __device__ static uint64_t reduce(const gsp_condense_job &job, uint64_t a, uint64_t b)
    {
        // A maximum is the minimum in the opposite order.
        const uint64_t reversal = job.reducer != GSP_MAX             ? 0
                                  : kind == fold_kind::float_extreme ? GVEC_SIGN_BIT
                                                                     : UINT64_MAX;
        const uint64_t to_unsigned = reversal ^ (job.type == GPUVEC_U64 ? 0 : GVEC_SIGN_BIT);

        if (kind == fold_kind::any)
            return gsp_reduce(job.reducer, job.type, a, b);
        if (kind == fold_kind::float_extreme)
            return gsp_reduce(GSP_MIN, GPUVEC_F64, a ^ reversal, b ^ reversal) ^ reversal;
        if (kind == fold_kind::integer_extreme)
            return (b ^ to_unsigned) < (a ^ to_unsigned) ? b : a;
        return gsp_reduce(GSP_SUM, sums_floats ? GPUVEC_F64 : GPUVEC_I64, a, b);
    }
};

__device__ __noinline__ uint32_t number_from_memory(const gsp_code_table &table, uint64_t held)
{
    return gsp_number_of(&table, held, gsp_glimpse_cell(&table, gsp_home_cell(&table, held)));
}

// The table as it was when the block began. An empty cell has the number 0, and so matches item 0's
// code, which has no cell.
struct table_copy {
    uint64_t *held;    // by number
    uint16_t *numbers; // by cell

    __device__ void take(const gsp_code_table &table) const
    {
        if (threadIdx.x == 0)
            held[0] = 0;
#pragma unroll 8
        for (uint32_t cell = threadIdx.x; cell < 1U << table.cell_bits; cell += group_threads) {
            const gsp_cell seen = gsp_glimpse_cell(&table, cell);
            const bool is_whole = seen.held && seen.number && seen.number < table.room;

            numbers[cell] = is_whole ? static_cast<uint16_t>(seen.number) : 0;
            if (is_whole)
                held[seen.number] = seen.held;
        }
    }

    __device__ uint32_t number_of(const gsp_code_table &table, uint64_t sought) const
    {
        uint32_t cell = gsp_home_cell(&table, sought), number = numbers[cell];

#pragma unroll 1
        while (held[number] != sought) {
            if (!number)
                return number_from_memory(table, sought);
            cell = (cell + 1) & ((1U << table.cell_bits) - 1);
            number = numbers[cell];
        }
        return number;
    }
};

// A lane has several rows' scalars in flight, or else several elements of one row.
template <class Key, fold_kind kind, bool is_scalar>
class condenser
{
    using fold = folder<kind>;
    using Bits = typename fold::Bits;
    static constexpr unsigned rows = is_scalar ? 4 : 1;
    static constexpr unsigned elements = is_scalar || kind == fold_kind::any ? 1 : 4;

    // With each item's first elements.
    struct loaded_rows {
        Key keys[rows];
        Bits values[rows][elements];
    };

  public:
    __device__ condenser(const gsp_condense_job &its_job, table_copy its_copy, uint64_t *its_totals)
        : job(its_job), copy(its_copy), totals(its_totals), width(is_scalar ? 1 : its_job.width)
    {
    }

    // The next rows are on their way while these are folded.
    __device__ void run(uint64_t first, uint64_t stop) const
    {
        const uint64_t first_key = job.table.first_code - job.keys.packing.base;
        uint64_t item = first + lane();
        // It is this lane's. The warp goes on while the first lane has an item.
        int32_t left = static_cast<int32_t>(stop - item);
        loaded_rows next = load(item, left);

#pragma unroll 1
        for (; left + int32_t(lane()) > 0; item += rows * warp_size, left -= rows * warp_size) {
            const loaded_rows own = next;

            if (!is_scalar)
                prefetch_rows(item, left);
            next = load(item + rows * warp_size, left - int32_t(rows * warp_size));
#pragma unroll
            for (unsigned row = 0; row < rows; row++) {
                const bool exists = left > int32_t(row * warp_size);
                const uint32_t number =
                    copy.number_of(job.table, exists ? own.keys[row] ^ first_key : 0);

                fold_row(item, exists, number, own.values[row]);
            }
        }
    }

  private:
    __device__ void load_elements(uint64_t item, bool exists, uint32_t first, Bits *values) const
    {
#pragma unroll
        for (unsigned k = 0; k < elements; k++)
            values[k] = exists && first + k < width ? fold::load(job, item * width + first + k) : 0;
    }

    __device__ loaded_rows load(uint64_t item, int32_t left) const
    {
        loaded_rows loaded;

#pragma unroll
        for (unsigned row = 0, i = 0; row < rows; row++, i += warp_size) {
            loaded.keys[row] =
                left > int32_t(i) ? (static_cast<const Key *>(job.keys.data) + item)[i] : 0;
            load_elements(item + i, left > int32_t(i), 0, loaded.values[row]);
        }
        return loaded;
    }

    // Every few rows, the first lane fetches the next few.
    __device__ void prefetch_rows(uint64_t item, int32_t left) const
    {
        constexpr int32_t stretch = 4 * warp_size;

        if (item % stretch || left <= stretch)
            return;

        const uint32_t count = min(left - stretch, stretch), row_bytes = width * job.size;

        prefetch_range(static_cast<const Key *>(job.keys.data) + item + stretch, count);
        if (job.values)
            prefetch_range(static_cast<const char *>(job.values) + (item + stretch) * row_bytes,
                           count * row_bytes);
    }

    __device__ lane_mask lanes_with_same_number(uint32_t number) const
    {
        lane_mask same = lanes_with_same_bits<0, 6>(number);

        if (job.table.room > 1U << 6)
            same &= lanes_with_same_bits<6, 9>(number);
        if (job.table.room > 1U << 9)
            same &= lanes_with_same_bits<9, number_bits>(number);
        return same;
    }

    // Each lane points to the next one with its key, or else to itself. It takes in that lane's
    // terms and its pointer, so that its reach doubles, until the key's first lane has the whole.
    __device__ void fold_by_pairs(uint64_t (&terms)[elements], uint32_t next) const
    {
#pragma unroll 1
        while (any_lane(next != lane())) {
            const uint32_t after = shuffle(next, next);

#pragma unroll
            for (uint64_t &term : terms) {
                const uint64_t later = shuffle(term, next);

                term = next != lane() ? fold::reduce(job, term, later) : term;
            }
            next = after != next ? after : lane();
        }
    }

    __device__ void fold_row(uint64_t item, bool exists, uint32_t number,
                             const Bits *first_values) const
    {
        const lane_mask peers = lanes_with_same_number(number) & lanes_where(exists);
        const uint32_t next = lane() + __ffs(static_cast<int>(peers >> lane() >> 1));
        const bool leads = exists && !before_lane(peers);
        uint64_t *const total = totals + number * width;
        Bits values[elements];

#pragma unroll
        for (unsigned k = 0; k < elements; k++)
            values[k] = first_values[k];
#pragma unroll 1
        for (uint32_t first = 0; first < width; first += elements) {
            uint64_t terms[elements];

#pragma unroll
            for (unsigned k = 0; k < elements; k++)
                terms[k] = fold::term_of(job, values[k]);
            load_elements(item, exists, first + elements, values);
            fold_by_pairs(terms, next);
#pragma unroll
            for (unsigned k = 0; k < elements; k++)
                if (leads && first + k < width)
                    total[first + k] = fold::reduce(job, total[first + k], terms[k]);
        }
        sync_warp();
    }

    const gsp_condense_job &job;
    const table_copy copy;
    uint64_t *const totals;
    const uint32_t width;
};

size_t shared_bytes(const gsp_condense_job &job)
{
    return sizeof(uint64_t) * job.table.room * (1 + GSP_STRANDS * job.width) +
           (sizeof(uint16_t) << job.table.cell_bits);
}

template <class Key, fold_kind kind, bool is_scalar>
__global__ void __launch_bounds__(group_threads, 8)
    condense_kernel(const __grid_constant__ gsp_condense_job job)
{
    const uint32_t length = job.table.room * job.width;
    const uint64_t first = (uint64_t{blockIdx.x} * GSP_STRANDS + uniform_warp()) * job.strand_items;
    uint64_t *const totals = dynamic_shared<uint64_t>(), *const held =
                                                             totals + GSP_STRANDS * length;
    const table_copy copy = {held, reinterpret_cast<uint16_t *>(held + job.table.room)};

    for (uint32_t i = threadIdx.x; i < GSP_STRANDS * length; i += group_threads)
        totals[i] = job.identity;
    wait_for_earlier_kernels();
    copy.take(job.table);
    __syncthreads();
    condenser<Key, kind, is_scalar>(job, copy, totals + warp() * length)
        .run(first, gsp_min(first + job.strand_items, job.items));
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < length; i += group_threads) {
        uint64_t total = totals[i];

#pragma unroll
        for (uint32_t other = 1; other < GSP_STRANDS; other++)
            total = folder<kind>::reduce(job, total, totals[other * length + i]);
        job.by_group[uint64_t{blockIdx.x} * length + i] = total;
    }
}

template <class Key, fold_kind kind>
auto kernel_of(uint32_t width)
{
    return width == 1 ? condense_kernel<Key, kind, true> : condense_kernel<Key, kind, false>;
}

template <class Key>
auto kernel_for(const gsp_condense_job &job)
{
    const bool is_extreme = job.reducer == GSP_MIN || job.reducer == GSP_MAX;

    if (job.reducer == GSP_SUM && job.values && job.type == GPUVEC_F32)
        return kernel_of<Key, fold_kind::sum_f32>(job.width);
    if (job.reducer == GSP_SUM && job.values && job.type == GPUVEC_F64)
        return kernel_of<Key, fold_kind::sum_f64>(job.width);
    if (job.reducer == GSP_SUM && !gvec_type_is_float(job.type))
        return kernel_of<Key, fold_kind::sum_integers>(job.width);
    if (is_extreme && !gvec_type_is_half(job.type))
        return gvec_type_is_float(job.type) ? kernel_of<Key, fold_kind::float_extreme>(job.width)
                                            : kernel_of<Key, fold_kind::integer_extreme>(job.width);
    return condense_kernel<Key, fold_kind::any, false>;
}

} // namespace

gpuvec_status condense(gpuvec_context *ctx, const gsp_condense_job *job)
{
    // The same for every job, since other threads may be about to launch the kernel.
    constexpr int most_bytes = (GSP_CELL_WORDS + GSP_GROUP_WORDS) * sizeof(uint64_t);
    const auto kernel =
        job->keys.size == 8 ? kernel_for<uint64_t>(*job) : kernel_for<uint32_t>(*job);
    const kernel_shape shape = {static_cast<unsigned>(job->groups), group_threads,
                                shared_bytes(*job)};

    return cuda_call(ctx, [&](cudaStream_t stream) {
        const cudaError_t error = allow_shared_bytes(address_of(kernel), most_bytes);

        return error == cudaSuccess ? launch_chained(kernel, shape, stream, *job) : error;
    });
}

} // namespace gsp
