// SPDX-License-Identifier: MIT
// A whole flush of a few inserts by one block: sort, plan, make room in the tail, and fold. All its
// warps share one multiprocessor, so those with nothing to do in a step pass over it.
#include "item-crew.cuh"

namespace gsp
{
namespace
{

constexpr unsigned team = 1024, batch_warps = GSP_TINY_BATCH / warp_size;
constexpr unsigned moved_at_once = 8, rows_in_group = GSP_TINY_TAIL / team;
static_assert(team >= 4 * GSP_TINY_BATCH, "a quarter of the block has a lane for each item");

struct batch_memory {
    // By item.
    uint64_t codes[GSP_TINY_BATCH];
    int64_t head_slots[GSP_TINY_BATCH]; // or -1
    uint32_t tail_places[GSP_TINY_BATCH];
    bool in_tail[GSP_TINY_BATCH];
    // By sorted place.
    uint32_t order[GSP_TINY_BATCH];
    lane_mask opens_run[batch_warps], opens_fresh_run[batch_warps];
    unsigned runs, fresh;
    // By run.
    uint32_t starts[GSP_TINY_BATCH + 1];
    uint64_t targets[GSP_TINY_BATCH];
    // For each fresh key the tail's entries before it, and for each group of those the fresh keys.
    uint32_t gaps[GSP_TINY_BATCH + 1];
    uint16_t gaps_before_group[team];
};

__device__ unsigned count_below(const lane_mask (&bits)[batch_warps], unsigned place)
{
    unsigned count = 0;

#pragma unroll
    for (unsigned word = 0; word < batch_warps; word++)
        count += word < place / warp_size    ? __popc(bits[word])
                 : word == place / warp_size ? __popc(bits[word] & ((1U << place % warp_size) - 1))
                                             : 0;
    return count;
}

class tiny_flush
{
  public:
    __device__ tiny_flush(const gsp_tiny_job &tiny_job, batch_memory &memory)
        : job(tiny_job), store(tiny_job.store), batch(memory)
    {
    }

    // Returns the number of fresh keys.
    __device__ unsigned plan()
    {
        // Half of the block searches the head, a quarter the tail, and a quarter ranks.
        const unsigned quarter = uniform_warp() / (team / 4 / warp_size);
        const unsigned sharers = quarter < 2 ? team / 2 : team / 4;
        const item_crew crew(threadIdx.x & (sharers - 1), sharers, job.items);

        if (threadIdx.x < job.items)
            batch.codes[threadIdx.x] =
                gsp_get(job.codes, gsp_key_size(store.key_type), threadIdx.x);
        __syncthreads();
        if (any_lane(crew.leads)) {
            if (quarter < 2)
                search_head(crew);
            else if (quarter == 2)
                search_tail(crew);
            else
                rank(crew);
        }
        __syncthreads();
        list_runs();
        return fresh;
    }

    __device__ void apply() const
    {
        if (fresh)
            make_room();
        if (opens_fresh_run)
            gsp_put_key(const_cast<void *>(store.keys), store.key_type, own_slot,
                        batch.codes[batch.order[threadIdx.x]]);
#pragma unroll 1
        for (unsigned c = 0; c < job.column_count; c++)
            fold(job.folds[c]);
    }

  private:
    __device__ void rank(const item_crew &crew) const
    {
        const uint64_t own = batch.codes[crew.item];
        unsigned place = 0;

#pragma unroll 8
        for (unsigned other = crew.member; other < job.items; other += crew.size)
            place += other < crew.item ? batch.codes[other] <= own : batch.codes[other] < own;
        place = crew.sum(place);
        if (crew.leads)
            batch.order[place] = crew.item;
    }

    __device__ void search_head(const item_crew &crew) const
    {
        const uint64_t code = batch.codes[crew.item];
        gpusparse_range_ range = {0, store.head};
        uint32_t shift;

        if (store.index)
            gpusparse_descend_(&store, &range, code, &shift);

        const uint64_t slot = crew.search(store, range, code);

        if (!crew.leads)
            return;

        const bool found =
            slot < store.head && gpusparse_code_at_(store.keys, store.key_type, slot) == code;

        batch.head_slots[crew.item] = found ? static_cast<int64_t>(slot) : -1;
#pragma unroll 1
        for (unsigned c = 0; found && c < job.column_count; c++)
            prefetch_line(static_cast<const char *>(job.folds[c].stored) +
                          slot * job.folds[c].width * job.folds[c].size);
    }

    __device__ void search_tail(const item_crew &crew) const
    {
        const uint64_t code = batch.codes[crew.item], end = store.head + store.tail;
        const uint64_t slot = crew.search(store, {store.head, end}, code);

        if (!crew.leads)
            return;
        batch.tail_places[crew.item] = static_cast<uint32_t>(slot - store.head);
        batch.in_tail[crew.item] =
            slot < end && gpusparse_code_at_(store.keys, store.key_type, slot) == code;
    }

    // A thread stands for a sorted place. Targets are the slots after the tail has moved.
    __device__ void list_runs()
    {
        const unsigned place = threadIdx.x;
        unsigned item = 0;
        bool opens_run = false, is_deep_in_run = false;

        if (place < job.items) {
            item = batch.order[place];
            opens_run = !place || batch.codes[batch.order[place - 1]] != batch.codes[item];
            opens_fresh_run = opens_run && batch.head_slots[item] < 0 && !batch.in_tail[item];
            is_deep_in_run = place >= GSP_SHORT_RUN &&
                             batch.codes[batch.order[place - GSP_SHORT_RUN]] == batch.codes[item];
        }

        const lane_mask opening = lanes_where(opens_run),
                        opening_fresh = lanes_where(opens_fresh_run);

        if (warp() < batch_warps && lane() == 0) {
            batch.opens_run[warp()] = opening;
            batch.opens_fresh_run[warp()] = opening_fresh;
        }
        has_long_run = __syncthreads_or(is_deep_in_run);
        if (place < job.items)
            note_place(item, opens_run);
        __syncthreads();
        runs = batch.runs;
        fresh = batch.fresh;
    }

    __device__ void note_place(unsigned item, bool opens_run)
    {
        const unsigned place = threadIdx.x, run = count_below(batch.opens_run, place);
        const unsigned fresh_before = count_below(batch.opens_fresh_run, place);

        if (opens_run) {
            own_slot = batch.head_slots[item] >= 0
                           ? static_cast<uint64_t>(batch.head_slots[item])
                           : store.head + batch.tail_places[item] + fresh_before;
            batch.starts[run] = place;
            batch.targets[run] = gsp_target(opens_fresh_run ? GSP_FRESH : GSP_STORED, own_slot);
        }
        if (opens_fresh_run)
            batch.gaps[fresh_before] = batch.tail_places[item];
        if (place == job.items - 1) {
            batch.runs = run + opens_run;
            batch.fresh = fresh_before + opens_fresh_run;
            batch.starts[run + opens_run] = job.items;
            batch.gaps[fresh_before + opens_fresh_run] = UINT32_MAX;
        }
    }

    __device__ void make_room() const
    {
        const unsigned first_row = threadIdx.x * rows_in_group;

        if (first_row < store.tail) {
            unsigned gaps = 0;

#pragma unroll
            for (unsigned step = GSP_TINY_BATCH; step; step /= 2)
                gaps += batch.gaps[min(gaps + step - 1, fresh)] < first_row ? step : 0;
            batch.gaps_before_group[threadIdx.x] = static_cast<uint16_t>(gaps);
        }
#pragma unroll 1
        for (unsigned c = 0; c <= job.column_count; c++) {
            const bool is_keys = c == job.column_count;
            void *array = is_keys ? const_cast<void *>(store.keys) : job.folds[c].stored;
            const uint64_t row_bytes =
                is_keys ? gsp_key_size(store.key_type) : job.folds[c].width * job.folds[c].size;

            if (row_bytes % 8 == 0)
                spread<uint64_t>(array, static_cast<unsigned>(row_bytes / 8));
            else if (row_bytes % 4 == 0)
                spread<uint32_t>(array, static_cast<unsigned>(row_bytes / 4));
            else
                spread<uint8_t>(array, static_cast<unsigned>(row_bytes));
        }
        __syncthreads();
    }

    // Moves each row of the tail up, past the gaps below it. The highest go first. Its first
    // barrier also awaits gaps_before_group.
    template <class Unit>
    __device__ void spread(void *array, unsigned row_units) const
    {
        Unit *tail = static_cast<Unit *>(array) + store.head * row_units;
        const auto lowest = static_cast<int>(batch.gaps[0] * row_units);

#pragma unroll 1
        for (auto end = static_cast<int>(store.tail * row_units); end > lowest;
             end -= team * moved_at_once) {
            const int own = end - 1 - static_cast<int>(threadIdx.x);
            Unit held[moved_at_once];

#pragma unroll
            for (unsigned k = 0; k < moved_at_once; k++)
                if (const int at = own - static_cast<int>(k * team); at >= lowest)
                    held[k] = tail[at];
            __syncthreads();
#pragma unroll
            for (unsigned k = 0; k < moved_at_once; k++) {
                const int at = own - static_cast<int>(k * team);

                if (at < lowest)
                    break;
                tail[at + gaps_below(row_units == 1 ? at : at / row_units) * row_units] = held[k];
            }
        }
    }

    __device__ unsigned gaps_below(unsigned row) const
    {
        unsigned gaps = batch.gaps_before_group[row / rows_in_group];

#pragma unroll 1
        while (batch.gaps[gaps] <= row)
            gaps++;
        return gaps;
    }

    __device__ void fold_runs(const gsp_fold_step &step) const
    {
#pragma unroll 1
        for (uint64_t i = threadIdx.x; i < runs * step.width; i += team)
            gsp_fold_at(&step, i);
    }

    // The code runs once, so fetching it takes much of the time, and the commonest folds have less.
    template <gpuvec_type type>
    __device__ void fold_sums(gsp_fold_step step) const
    {
        gsp_restate_plain_sum(&step, type);
        fold_runs(step);
    }

    __device__ gsp_fold_step with_runs(gsp_fold_step step) const
    {
        step.runs = {batch.order,   batch.starts, batch.starts + 1, nullptr,
                     batch.targets, runs,         job.items};
        return step;
    }

    __device__ void fold(const gsp_fold_step &given) const
    {
        if (has_long_run && given.tree) {
            const gsp_chunk_step step = {with_runs(given), {}, 0, 0, GSP_CHUNK_BITS};

            for (uint64_t i = threadIdx.x; i < job.items / GSP_CHUNK * given.width; i += team)
                gsp_chunk_at(&step, i);
            __syncthreads();
        }
        if (threadIdx.x < runs * static_cast<unsigned>(given.width)) {
            if (gsp_is_plain_sum(&given, GPUVEC_F32))
                fold_sums<GPUVEC_F32>(with_runs(given));
            else if (gsp_is_plain_sum(&given, GPUVEC_F64))
                fold_sums<GPUVEC_F64>(with_runs(given));
            else
                fold_runs(with_runs(given));
        }
        // The next column may be this one's mask, or need the tree.
        __syncthreads();
    }

    const gsp_tiny_job &job;
    const gpusparse_view &store;
    batch_memory &batch;
    unsigned runs = 0, fresh = 0;
    bool opens_fresh_run = false, has_long_run = false;
    uint64_t own_slot = 0;
};

__global__ void __launch_bounds__(team)
    tiny_kernel(const __grid_constant__ gsp_tiny_job job, gpuvec_mailbox *mailbox, uint64_t ticket,
                const uint32_t *faulted)
{
    __shared__ batch_memory batch;
    tiny_flush flush(job, batch);

    wait_for_earlier_kernels();

    const bool may_write = !*faulted;
    const unsigned fresh = flush.plan();

    // The host can go on while the entries change. The last thread has least to do with that.
    if (threadIdx.x == team - 1) {
        mailbox->words[0] = fresh;
        release_to_host(&mailbox->delivered, ticket);
    }
    if (may_write && fresh <= job.most_fresh)
        flush.apply();
}

} // namespace

gpuvec_status flush_tiny(gpuvec_context *ctx, const gsp_tiny_job *job, uint64_t *fresh)
{
    uint64_t ticket = 0;
    gpuvec_mailbox *mailbox = gpuvec_private_mailbox(ctx, &ticket);
    const gpuvec_status status = cuda_call(ctx, [&](cudaStream_t stream) {
        return launch_chained(tiny_kernel, {1, team}, stream, *job, mailbox, ticket,
                              gpuvec_private_fault_flag(ctx));
    });

    return status == GPUVEC_OK ? gsp_collect(ctx, mailbox, ticket, fresh, sizeof *fresh) : status;
}

} // namespace gsp
