/* SPDX-License-Identifier: MIT */
/* The shapes and the targets of the jobs on order and keys. */
#include "order-families.h"

/* Each costs a compile of CUB's sort and of its selection. */
static const gpuvec_type key_types[] = {GPUVEC_F32, GPUVEC_F64, GPUVEC_I32};

static problem draw_bins(uint64_t *state, size_t items, size_t fewest, size_t most)
{
    static const data_variant spreads[] = {VARIANT_EVEN, VARIANT_EVEN, VARIANT_SKEWED,
                                           VARIANT_HOT,  VARIANT_RUNS, VARIANT_ASCENDING};
    problem job = {.type = random_float_type(state), .extent = {1, 1, items}};

    job.number = (int64_t)random_between(state, fewest, most);
    job.variant = RANDOM_ELEMENT(state, spreads);
    return job;
}

static problem draw_histogram(uint64_t *state, size_t items)
{
    problem job = draw_bins(state, items, 2, 4096);

    job.type = job.number <= UINT8_MAX + 1 && random_flip(state) ? GPUVEC_U8 : GPUVEC_I32;
    return job;
}

const family family_histogram = {
    .name = "histogram", .target = 1, .draw = draw_histogram, .contest = contest_histogram};

static problem draw_group_sum(uint64_t *state, size_t items)
{
    return draw_bins(state, items, 2, 1024);
}

const family family_group_sum = {
    .name = "group-sum", .target = 0.5, .draw = draw_group_sum, .contest = contest_group_sum};

static problem draw_deposit(uint64_t *state, size_t items)
{
    problem job = draw_bins(state, items, 1 << 14, 1 << 24);

    /* The peer queues at the hot bins, which would take most of the sweep's time. */
    if (job.variant == VARIANT_HOT || job.variant == VARIANT_SKEWED)
        job.extent[2] = (1 << 23) + items / 8;
    return job;
}

const family family_deposit = {
    .name = "deposit", .target = 0.95, .draw = draw_deposit, .contest = contest_deposit};

static problem draw_scan(uint64_t *state, size_t elements)
{
    static const gpuvec_type types[] = {GPUVEC_F32, GPUVEC_F64, GPUVEC_I32, GPUVEC_I64};
    problem job = {.type = RANDOM_ELEMENT(state, types), .extent = {1, 1, elements}};

    job.variant = random_flip(state) ? VARIANT_INCLUSIVE : VARIANT_EXCLUSIVE;
    return job;
}

const family family_scan = {
    .name = "scan", .target = 0.9, .draw = draw_scan, .contest = contest_scan};

static problem draw_select(uint64_t *state, size_t elements)
{
    const int64_t minority = (int64_t)random_between(state, 1, 50);
    problem job = {.type = RANDOM_ELEMENT(state, key_types), .extent = {1, 1, elements}};

    job.number = random_flip(state) ? minority : 100 - minority;
    job.variant = random_flip(state) ? VARIANT_EVEN : VARIANT_RUNS;
    return job;
}

const family family_select = {
    .name = "select", .target = 0.95, .draw = draw_select, .contest = contest_select};

static problem draw_keys(uint64_t *state, size_t elements)
{
    static const data_variant spreads[] = {VARIANT_EVEN,      VARIANT_NORMAL, VARIANT_SKEWED,
                                           VARIANT_HOT,       VARIANT_FEW,    VARIANT_ASCENDING,
                                           VARIANT_DESCENDING};
    problem job = {.type = RANDOM_ELEMENT(state, key_types), .extent = {1, 1, elements}};

    job.variant = RANDOM_ELEMENT(state, spreads);
    return job;
}

static problem draw_top(uint64_t *state, size_t elements)
{
    problem job = draw_keys(state, elements);

    job.number = (int64_t)random_between(state, 1, 10000);
    return job;
}

const family family_sort = {
    .name = "sort", .target = 0.9, .draw = draw_keys, .contest = contest_sort};
const family family_argsort = {
    .name = "argsort", .target = 0.8, .draw = draw_keys, .contest = contest_argsort};
const family family_top = {.name = "top", .target = 4, .draw = draw_top, .contest = contest_top};
const family family_top_largest = {
    .name = "top-largest", .target = 4, .draw = draw_top, .contest = contest_top_largest};
const family family_top_middle = {
    .name = "top-middle", .target = 4, .draw = draw_keys, .contest = contest_top_middle};
