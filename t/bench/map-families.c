/* SPDX-License-Identifier: MIT */
/* The shapes and the targets of the jobs on a map. */
#include "map-families.h"

static const gpuvec_type key_types[] = {GPUVEC_I32, GPUVEC_U32, GPUVEC_I64, GPUVEC_U64};
static const data_variant item_spreads[] = {VARIANT_EVEN, VARIANT_EVEN, VARIANT_SKEWED, VARIANT_HOT,
                                            VARIANT_RUNS};

static problem draw_narrow(uint64_t *state, size_t rows)
{
    problem job = {.type = random_float_type(state), .extent = {1, rows, 1}};

    job.key_type = RANDOM_ELEMENT(state, key_types);
    return job;
}

/* One in four has a wide column. */
static problem draw_any_width(uint64_t *state, size_t elements)
{
    static const size_t widths[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 7};
    const size_t width = RANDOM_ELEMENT(state, widths);
    problem job = draw_narrow(state, (elements + width - 1) / width);

    job.extent[2] = width;
    return job;
}

/* A thick shell is small enough for 10 bits on each axis. */
static problem draw_neighbours(uint64_t *state, size_t elements)
{
    problem job = draw_narrow(state, (1 << 23) + elements / 4);
    const bool is_wide = gpuvec_type_size(job.key_type) == 8;

    job.number = (int64_t)random_between(state, is_wide ? 4 : 20, 64);
    job.variant = is_wide && random_flip(state) ? VARIANT_PACKED : VARIANT_LINEAR;
    return job;
}

const family family_neighbours = {
    .name = "neighbours", .target = 0.7, .draw = draw_neighbours, .contest = contest_neighbours};

static problem draw_lookup_skewed(uint64_t *state, size_t elements)
{
    static const data_variant spreads[] = {VARIANT_OUTLIER, VARIANT_CLUSTERS, VARIANT_PACKED,
                                           VARIANT_SKEWED};
    problem job = draw_any_width(state, elements);

    job.variant = RANDOM_ELEMENT(state, spreads);
    if (job.variant == VARIANT_CLUSTERS)
        job.number = (int64_t)random_between(state, 2, 1 << 16);
    return job;
}

const family family_lookup_skewed = {.name = "lookup-skewed",
                                     .target = 0.85,
                                     .draw = draw_lookup_skewed,
                                     .contest = contest_lookup_skewed};

static problem draw_groups(uint64_t *state, size_t elements, size_t fewest, size_t most)
{
    problem job = draw_any_width(state, elements);

    job.key_type = random_flip(state) ? GPUVEC_U64 : GPUVEC_I64;
    job.number = (int64_t)random_between(state, fewest, most);
    job.variant = RANDOM_ELEMENT(state, item_spreads);
    return job;
}

static problem draw_few(uint64_t *state, size_t elements)
{
    return draw_groups(state, elements, 2, 1 << 12);
}

static problem draw_some(uint64_t *state, size_t elements)
{
    return draw_groups(state, elements, 1 << 12, 1 << 18);
}

static problem draw_many(uint64_t *state, size_t elements)
{
    problem job = draw_groups(state, elements, 1 << 18, elements);

    if (job.variant == VARIANT_EVEN && random_flip(state)) {
        job.variant = VARIANT_DISTINCT;
        job.number = (int64_t)job.extent[1];
    }
    return job;
}

const family family_groups_few = {
    .name = "groups-few", .target = 3.5, .draw = draw_few, .contest = contest_groups};
const family family_groups_some = {
    .name = "groups-some", .target = 2, .draw = draw_some, .contest = contest_groups};
const family family_groups_many = {
    .name = "groups-many", .target = 1.4, .draw = draw_many, .contest = contest_groups};

static problem draw_items(uint64_t *state, size_t items)
{
    problem job = draw_narrow(state, items);

    job.number = (int64_t)random_between(state, items / 1024, items);
    job.variant = RANDOM_ELEMENT(state, item_spreads);
    return job;
}

const family family_expression = {
    .name = "expression", .target = 0.8, .draw = draw_items, .contest = contest_expression};
const family family_pool = {
    .name = "pool", .target = 0.85, .draw = draw_items, .contest = contest_pool};

static problem draw_cell_list(uint64_t *state, size_t items)
{
    problem job = draw_items(state, items);

    job.type = GPUVEC_U32;
    if (job.variant == VARIANT_EVEN && random_flip(state))
        job.variant = VARIANT_NEARLY_SORTED;
    return job;
}

const family family_cell_list = {
    .name = "cell-list", .target = 0.85, .draw = draw_cell_list, .contest = contest_cell_list};

/* The maps are small, since a large one only slows the peer, which rewrites it at each step. */
static problem draw_tiny(uint64_t *state, size_t elements)
{
    problem job = draw_narrow(state, elements / 32);

    job.number = (int64_t)random_between(state, 1, 256);
    job.variant = random_flip(state) ? VARIANT_EVEN : VARIANT_ASCENDING;
    return job;
}

const family family_tiny_new = {
    .name = "tiny-new", .target = 1.3, .draw = draw_tiny, .contest = contest_tiny_new};
const family family_tiny_present = {
    .name = "tiny-present", .target = 0.7, .draw = draw_tiny, .contest = contest_tiny_present};

static problem draw_thin(uint64_t *state, size_t elements)
{
    const int64_t minority = (int64_t)random_between(state, 1, 50);
    problem job = draw_any_width(state, elements);

    job.number = random_flip(state) ? minority : 100 - minority;
    job.variant = random_flip(state) ? VARIANT_EVEN : VARIANT_RUNS;
    return job;
}

const family family_thin = {
    .name = "thin", .target = 0.85, .draw = draw_thin, .contest = contest_thin};
