// SPDX-License-Identifier: MIT
// The bytecode kernel's values: rows of 16 bytes a thread, which only that thread touches.
#pragma once

#include "device/reduce.cuh"

namespace gvec
{

template <int32_t Threads>
class slot_file
{
  public:
    // Slots are in shared memory, unless the launch gives each block that many bytes of a
    // workspace.
    GVEC_STEP slot_file(gvec_word workspace, uint32_t block_bytes) : in_shared(workspace == 0)
    {
        extern __shared__ uint4 shared_rows[];

        mine = in_shared ? shared_rows
                         : &memory_at<uint4>(workspace + gvec_word{block_bytes} * blockIdx.x);
        mine += threadIdx.x;
    }

    // For slots in shared memory. The compiler would work their address out anew at each use.
    GVEC_STEP slot_file held_in_register() const
    {
        const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(mine));
        slot_file copy = *this;

        copy.mine =
            static_cast<uint4 *>(__cvta_shared_to_generic(__shfl_xor_sync(whole_warp, address, 0)));
        return copy;
    }

    template <class Bits>
    GVEC_STEP lanes read_as(uint32_t slot) const
    {
        constexpr int32_t count = packet<Bits>::count;
        lanes value;

        GVEC_EACH (part, GVEC_ITEMS / count) {
            const packet<Bits> held = row<Bits>(slot, part);

            GVEC_EACH (i, count)
                value.item[part * count + i] = held.item[i];
        }
        // cppcheck-suppress uninitvar ; the loops set every item
        return value;
    }

    template <class Bits>
    GVEC_STEP void write_as(uint32_t slot, const lanes &value) const
    {
        constexpr int32_t count = packet<Bits>::count;

        GVEC_EACH (part, GVEC_ITEMS / count) {
            packet<Bits> held;

            GVEC_EACH (i, count)
                held.item[i] = static_cast<Bits>(value.item[part * count + i]);
            row<Bits>(slot, part) = held;
        }
    }

    GVEC_STEP lanes read(uint32_t slot) const
    {
        return is_wide(slot) ? read_as<uint64_t>(slot) : read_as<uint32_t>(slot);
    }
    GVEC_STEP void write(uint32_t slot, const lanes &value) const
    {
        if (is_wide(slot))
            write_as<uint64_t>(slot, value);
        else
            write_as<uint32_t>(slot, value);
    }

    GVEC_STEP accumulator read_sum(uint32_t first, bool by_column) const
    {
        const packet<uint64_t> low = row<uint64_t>(first, 0);
        const packet<uint64_t> high = by_column ? row<uint64_t>(first, 1) : low;

        return {{low.item[0], low.item[1], high.item[0], high.item[1]}};
    }
    GVEC_STEP void write_sum(uint32_t first, bool by_column, const accumulator &sum) const
    {
        row<uint64_t>(first, 0) = {{sum.cell[0], sum.cell[1]}};
        if (by_column)
            row<uint64_t>(first, 1) = {{sum.cell[2], sum.cell[3]}};
    }

    // Where it can, this only starts the load, so that all of a tile's inputs travel together.
    GVEC_STEP void start_load(const gvec_word *words, gvec_instruction in, const cursor &at) const
    {
#if __CUDA_ARCH__ >= 800
        if (in_shared && gvec_storage_size(in.type) == 4)
            return copy_later<uint32_t>(words, in, at);
        if (in_shared && gvec_storage_size(in.type) == 8)
            return copy_later<uint64_t>(words, in, at);
#endif
        write(in.target, load(words, in, at));
    }
    static GVEC_STEP void finish_loads()
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    }

  private:
    static GVEC_STEP bool is_wide(uint32_t slot)
    {
        return slot >> GVEC_INDEX_BITS == GVEC_FROM_WIDE_SLOT;
    }

    template <class Bits>
    GVEC_STEP packet<Bits> &row(uint32_t slot, int32_t part) const
    {
        return *reinterpret_cast<packet<Bits> *>(mine +
                                                 ((slot & GVEC_INDEX_MASK) + part) * Threads);
    }

    // Only a copy that uses all of what it fetches goes past the L1 cache.
    template <int32_t Bytes, bool Cached>
    static GVEC_STEP void copy_async(void *target, gvec_word source)
    {
        const uint32_t shared = static_cast<uint32_t>(__cvta_generic_to_shared(target));

        if constexpr (Cached)
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(source),
                         "n"(Bytes)
                         : "memory");
        else
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(source)
                         : "memory");
    }

    template <class Bits>
    GVEC_STEP void copy_later(const gvec_word *words, gvec_instruction in, const cursor &at) const
    {
        constexpr int32_t count = packet<Bits>::count;
        constexpr bool cached = sizeof(Bits) == 8 || Threads != GVEC_LANES;
        const places from = places_of(words, in, at, sizeof(Bits), in.layout);

        if (moves_packets(in, at)) {
            GVEC_EACH (part, GVEC_ITEMS / count)
                copy_async<16, cached>(&row<Bits>(in.target, part), from[part * count]);
            return;
        }
        GVEC_EACH (i, GVEC_ITEMS) {
            Bits &held = row<Bits>(in.target, i / count).item[i % count];

            if (at.has(i))
                copy_async<sizeof(Bits), true>(&held, from[i]);
            else
                held = 0;
        }
    }

    uint4 *mine;
    bool in_shared;
};

} // namespace gvec
