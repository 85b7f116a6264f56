// SPDX-License-Identifier: MIT
// The calls that every contest makes on its map.
#include "map-contest.cuh"

namespace bench
{

int key_bits(const problem &job)
{
    const bool is_signed = job.key_type == GPUVEC_I32 || job.key_type == GPUVEC_I64;

    return 8 * static_cast<int>(gpuvec_type_size(job.key_type)) - is_signed;
}

void number_items(const contest &on, const array<uint32_t> &numbers)
{
    generate(on, numbers, [] __device__(size_t i) { return i; });
}

contest_map::contest_map(const contest &owner, const char *reducer) : on(owner)
{
    gpusparse_map *made;

    on.require_ok(gpusparse_map_new(on.ctx, on.job.key_type, &made));
    map.reset(made);
    if (reducer)
        on.require_ok(
            gpusparse_map_add_column(made, "value", on.job.type, on.job.extent[2], reducer));
}

void contest_map::clear() const
{
    on.require_ok(gpusparse_clear(get()));
}

void contest_map::add(gpuvec_vector *keys, gpuvec_vector *values) const
{
    on.require_ok(gpusparse_insert(get(), keys, &values, 1));
    on.require_ok(gpusparse_flush(get()));
}

void contest_map::rebuild(gpuvec_vector *keys, gpuvec_vector *values) const
{
    clear();
    add(keys, values);
}

owned_vector contest_map::view(const char *column) const
{
    gpuvec_vector *made;

    on.require_ok(column ? gpusparse_column(get(), column, &made) : gpusparse_keys(get(), &made));
    return owned_vector(made);
}

} // namespace bench
