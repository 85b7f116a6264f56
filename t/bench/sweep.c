/* SPDX-License-Identifier: MIT */
/*
 * Looks for cliffs: times each family on random sizes, shapes and types.
 * Usage: sweep [SEED [FAMILY]...], where the seed defaults to 1.
 *
 * A family prints a line for each draw, and then its median and its worst.
 */
#include "grid-families.h"
#include "loop-families.h"
#include "map-families.h"
#include "order-families.h"
#include "random-families.h"
#include "trial.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const family *const families[] = {
    &family_stencil_2d,  &family_stencil_3d,    &family_red_black,   &family_lattice,
    &family_transpose,   &family_softmax,       &family_layernorm,   &family_unit_rows,
    &family_argmax,      &family_cube,          &family_digits,      &family_uniform,
    &family_normal,
#ifdef SWEEP_WITH_LOOPS
    &family_solve_small, &family_solve_middle,  &family_solve_large, &family_spmv,
    &family_mandelbrot,  &family_paths,
#endif
#ifdef SWEEP_WITH_ORDER
    &family_histogram,   &family_group_sum,     &family_deposit,     &family_scan,
    &family_select,      &family_sort,          &family_argsort,     &family_top,
    &family_top_largest, &family_top_middle,
#endif
#ifdef SWEEP_WITH_MAPS
    &family_neighbours,  &family_lookup_skewed, &family_groups_few,  &family_groups_some,
    &family_groups_many, &family_expression,    &family_cell_list,   &family_pool,
    &family_tiny_new,    &family_tiny_present,  &family_thin,
#endif
};

enum {
    FAMILIES = sizeof families / sizeof families[0],
    DRAWS = 20,
    FEWEST_ELEMENTS = 1 << 23,
    MOST_ELEMENTS = 1 << 27
};

/* The share of its family's target that the worst draw must reach. */
static const double worst_share = 0.7;

/* Such as softmax-f32-1x9000x1000, and digits-i64-1x1x9000000-10 where there is a number. A map's
 * key type comes before the type of its values. */
static void name_trial(trial *one)
{
    const problem *job = &one->problem;
    char number[24] = "", key_type[8] = "";

    if (job->number)
        snprintf(number, sizeof number, "-%" PRId64, job->number);
    if (job->key_type != GPUVEC_BOOL)
        snprintf(key_type, sizeof key_type, "-%s", gpuvec_type_name(job->key_type));
    snprintf(one->name, sizeof one->name, "%s%s%s-%s-%zux%zux%zu%s", job->family->name,
             variant_suffix(job->variant), key_type, gpuvec_type_name(job->type), job->extent[0],
             job->extent[1], job->extent[2], number);
}

/* A family's draws depend on the seed and its name alone, so that it can be run again by itself. */
static void draw(const family *kind, uint64_t seed, trial trials[DRAWS])
{
    uint64_t state = bench_hash(seed);

    for (const char *letter = kind->name; *letter; letter++)
        state = bench_hash(state + (unsigned char)*letter);
    for (size_t i = 0; i < DRAWS; i++) {
        const size_t elements = random_between(&state, FEWEST_ELEMENTS, MOST_ELEMENTS);

        trials[i].problem = kind->draw(&state, elements);
        trials[i].problem.family = kind;
        name_trial(&trials[i]);
    }
}

static int compare_ratios(const void *left, const void *right)
{
    const trial *a = left, *b = right;
    const double difference = a->theirs / a->ours - b->theirs / b->ours;

    return (difference > 0) - (difference < 0);
}

static void report_as(const char *suffix, const trial *one, double share)
{
    const family *kind = one->problem.family;
    char name[sizeof one->name];

    snprintf(name, sizeof name, "%s-%s", kind->name, suffix);
    bench_report(name, one->ours, one->peer, one->theirs, share * kind->target);
}

/* A family with a failed draw has no median and no worst. */
static void report(trial trials[DRAWS])
{
    size_t timed = 0;

    for (size_t i = 0; i < DRAWS; i++)
        if (trials[i].peer)
            trials[timed++] = trials[i];
    qsort(trials, timed, sizeof *trials, compare_ratios);
    for (size_t i = 0; i < timed; i++)
        bench_report(trials[i].name, trials[i].ours, trials[i].peer, trials[i].theirs, 0);
    if (timed == DRAWS) {
        report_as("median", &trials[(DRAWS - 1) / 2], 1);
        report_as("worst", &trials[0], worst_share);
    }
}

static void report_finished_family(trial *trials, size_t done)
{
    if (done % DRAWS == 0)
        report(&trials[done - DRAWS]);
}

static uint64_t parse_seed(const char *text)
{
    char *end;

    errno = 0;

    const uint64_t seed = strtoull(text, &end, 10);

    if (*text < '0' || *text > '9' || *end || errno)
        bench_die("usage: sweep [SEED [FAMILY]...]; \"%s\" is not a whole number below 2^64", text);
    return seed;
}

int main(int argc, char **argv)
{
    static trial trials[FAMILIES * DRAWS];
    const int seeded = argc > 1;
    const uint64_t seed = seeded ? parse_seed(argv[1]) : 1;
    size_t count = 0;

    bench_start(argc - seeded, argv + seeded);
    bench_assume_busy();
    for (size_t i = 0; i < FAMILIES; i++) {
        if (bench_wanted(families[i]->name)) {
            draw(families[i], seed, &trials[count]);
            count += DRAWS;
        }
    }
    trials_run(&machine_gpu, (trial_effort){.runs = 3, .calls = 5, .samples = 300}, trials, count,
               report_finished_family);
    return bench_finish();
}
