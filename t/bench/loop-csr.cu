// SPDX-License-Identifier: MIT
// Makes the patterns of stencils and of irregular matrices, and prepares cusparseSpMV.
#include "loop-csr.cuh"

#include "cub-scan.cuh"

namespace bench
{
namespace
{

constexpr size_t band_spread = 4; // a banded row has one entry in each group of so many columns
constexpr size_t giant_rows = 4;

__host__ __device__ bool is_stencil(const problem &job)
{
    return job.variant == VARIANT_5_POINT || job.variant == VARIANT_7_POINT ||
           job.variant == VARIANT_27_POINT;
}

// Counts a row's entries, and lists their columns unless col is null.
__device__ int stencil_row(const problem &job, int row, int32_t *col)
{
    const int depth = int(job.extent[0]), height = int(job.extent[1]), width = int(job.extent[2]);
    const int x = row % width, y = row / width % height, z = row / width / height;
    int count = 0;

    for (int k = max(z - 1, 0); k <= min(z + 1, depth - 1); k++) {
        for (int j = max(y - 1, 0); j <= min(y + 1, height - 1); j++) {
            for (int i = max(x - 1, 0); i <= min(x + 1, width - 1); i++) {
                if (job.variant != VARIANT_27_POINT && (k != z) + (j != y) + (i != x) > 1)
                    continue;
                if (col)
                    col[count] = (k * height + j) * width + i;
                count++;
            }
        }
    }
    return count;
}

__device__ int row_length(const problem &job, size_t rows, size_t row)
{
    const double typical = double(job.number), draw = fraction(row);

    if (is_stencil(job))
        return stencil_row(job, int(row), nullptr);
    if (job.variant == VARIANT_BANDED)
        return int(typical * (0.5 + draw) + 0.5);
    // Pareto's distribution, whose least value is the problem's number.
    if (job.variant == VARIANT_POWER_LAW)
        return int(fmin(typical * pow(1 - draw, -1 / 1.2), double(rows / 16)));
    // Short and empty rows, and a few that fill an eighth of the columns.
    return row % (rows / giant_rows) == rows / giant_rows / 2 ? int(rows / 8)
                                                              : int((2 * typical + 1) * draw);
}

__device__ size_t row_holding(const int32_t *offsets, size_t rows, size_t entry)
{
    size_t low = 0, high = rows;

    while (high - low > 1) {
        const size_t middle = (low + high) / 2;

        (size_t(offsets[middle]) <= entry ? low : high) = middle;
    }
    return low;
}

__device__ size_t irregular_column(const problem &job, const int32_t *offsets, size_t rows,
                                   size_t entry)
{
    const size_t row = row_holding(offsets, rows, entry);
    const size_t rank = entry - offsets[row], length = offsets[row + 1] - offsets[row];
    const double draw = fraction(entry, 1);

    if (job.variant == VARIANT_BANDED)
        return row + rank * band_spread + size_t(draw * band_spread);

    // The cube favours low columns, as links favour popular pages.
    const double along = (double(rank) + draw) / double(length);

    return rank + size_t(along * along * along * double(rows - length));
}

// Returns the number of entries.
size_t make_offsets(const contest &on, const array<int32_t> &offsets)
{
    const problem job = on.job;
    const size_t rows = offsets.length() - 1;

    generate(on, offsets,
             [=] __device__(size_t row) { return row < rows ? row_length(job, rows, row) : 0; });
    cub_scan(on, GPUVEC_SCAN_EXCLUSIVE, offsets, offsets)();
    return size_t(offsets.at(rows));
}

void make_columns(const contest &on, const csr_pattern &pattern)
{
    const problem job = on.job;
    const size_t rows = pattern.rows;
    const int32_t *offsets = pattern.offsets.data();
    int32_t *col = pattern.col.data();

    if (is_stencil(job))
        for_each(on, rows,
                 [=] __device__(size_t row) { stencil_row(job, int(row), col + offsets[row]); });
    else
        generate(on, pattern.col, [=] __device__(size_t entry) {
            return irregular_column(job, offsets, rows, entry);
        });
}

void require_cusparse(cusparseStatus_t status)
{
    require(status == CUSPARSE_STATUS_SUCCESS, cusparseGetErrorString(status));
}

// A program has one context on the GPU, and so one stream.
cusparseHandle_t handle_for(const contest &on)
{
    static cusparseHandle_t handle;

    if (!handle) {
        require_cusparse(cusparseCreate(&handle));
        require_cusparse(cusparseSetStream(handle, on.stream));
    }
    return handle;
}

template <class T>
constexpr cudaDataType data_type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

template <class T>
std::shared_ptr<cusparseDnVecDescr> describe(const array<T> &dense)
{
    cusparseDnVecDescr_t made;

    require_cusparse(
        cusparseCreateDnVec(&made, int64_t(dense.length()), dense.data(), data_type<T>));
    return {made, cusparseDestroyDnVec};
}

template <class T>
std::shared_ptr<cusparseSpMatDescr> describe(const csr_pattern &pattern, const array<T> &value)
{
    cusparseSpMatDescr_t made;

    require_cusparse(cusparseCreateCsr(&made, int64_t(pattern.rows), int64_t(pattern.columns),
                                       int64_t(value.length()), pattern.offsets.data(),
                                       pattern.col.data(), value.data(), CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, data_type<T>));
    return {made, cusparseDestroySpMat};
}

} // namespace

csr_pattern::csr_pattern(const contest &on)
    : rows(problem_elements(&on.job)),
      columns(rows + (on.job.variant == VARIANT_BANDED ? 2 * band_spread * on.job.number : 0)),
      offsets(on, rows + 1), col(on, make_offsets(on, offsets))
{
    make_columns(on, *this);
}

template <class T>
std::function<void()> cusparse_product(const contest &on, cusparseSpMVAlg_t algorithm,
                                       const csr_pattern &pattern, const array<T> &value,
                                       const array<T> &x, const array<T> &y)
{
    // The three calls differ in their last argument only.
    const auto call = [algorithm, handle = handle_for(on), matrix = describe(pattern, value),
                       in = describe(x), out = describe(y)](auto function, auto last) {
        static const T one = 1, zero = 0;

        require_cusparse(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(),
                                  in.get(), &zero, out.get(), data_type<T>, algorithm, last));
    };
    size_t bytes = 0;

    call(cusparseSpMV_bufferSize, &bytes);

    const std::shared_ptr<void> scratch = allocate(on, bytes);

#if CUSPARSE_VERSION >= 12300 // CUDA 12.4
    call(cusparseSpMV_preprocess, scratch.get());
#endif
    return [call, scratch] { call(cusparseSpMV, scratch.get()); };
}

#define INSTANTIATE(T)                                                                             \
    template std::function<void()> cusparse_product(const contest &, cusparseSpMVAlg_t,            \
                                                    const csr_pattern &, const array<T> &,         \
                                                    const array<T> &, const array<T> &)
INSTANTIATE(float);
INSTANTIATE(double);

} // namespace bench
