/* SPDX-License-Identifier: MIT */
/*
 * Runs the exchanges of formulas that use global().
 *
 * Once the ranks have agreed to start, all that they say is a record, which every rank gathers: a
 * failure, the end of the formula, or the parts that a rank has ready. Each takes as many parts as
 * all have, and folds them in rank order. A rank that had more offers the rest again.
 */
#include "formula.h"

#include <string.h>

enum {
    RECORD_STATUS,
    RECORD_PLACE, /* the number of its first part */
    RECORD_COUNT,
    RECORD_PARTS /* and then their words */
};

#define THE_END UINT64_MAX

/* The records' memory holds an exchange's words, this rank's record, and then each rank's. */
static gvec_word *own_words(const gmpi_team *team)
{
    return (gvec_word *)team->records.data;
}

static gvec_word *own_record(const gmpi_team *team)
{
    return own_words(team) + team->record_words;
}

static const gvec_word *record_of(const gmpi_team *team, size_t rank)
{
    return own_record(team) + (1 + rank) * team->record_words;
}

static void begin(gpuvec_ranks *ranks, const char *text)
{
    gmpi_team *team = (gmpi_team *)ranks;

    team->stage = GMPI_FORMULA_BEGUN;
    team->formula = (gmpi_subject){gmpi_hash_text(0, text), "the formula's text"};
}

static gpuvec_status start(gpuvec_ranks *ranks, gpuvec_status status, size_t size)
{
    gmpi_team *team = (gmpi_team *)ranks;

    status = gmpi_agree_on(team, status, team->formula, &size);
    team->record_words = RECORD_PARTS + size;
    if (status == GPUVEC_OK && team->record_words > team->record_room) {
        status = gmpi_reserve_pinned(team->ctx, &team->records,
                                     (2 + team->size) * team->record_words * sizeof(gvec_word));
        status = gmpi_agree_on(team, status, team->formula, NULL);
        team->record_room = status == GPUVEC_OK ? team->record_words : 0;
    }
    team->stage = status == GPUVEC_OK ? GMPI_FORMULA_RUNNING : GMPI_FORMULA_OVER;
    return status;
}

/* Gathers the records. It fails on all ranks or on none. */
static gpuvec_status meet(gmpi_team *team, gpuvec_status status, uint64_t place)
{
    gvec_word *record = own_record(team);
    const int words = (int)team->record_words;

    record[RECORD_STATUS] = status;
    record[RECORD_PLACE] = place;
    gmpi_count_collective(team, team->record_words * sizeof *record);
    MPI_Allgather(record, words, MPI_UINT64_T, record + words, words, MPI_UINT64_T, team->comm);
    for (size_t rank = 0; rank < team->size; rank++)
        if (record_of(team, rank)[RECORD_STATUS] != GPUVEC_OK)
            return gmpi_share_failure(team, rank, status);
    for (size_t rank = 1; rank < team->size; rank++)
        if (record_of(team, rank)[RECORD_PLACE] != record_of(team, 0)[RECORD_PLACE])
            return gpuvec_private_fail(
                team->ctx, GPUVEC_ERROR_FORMULA,
                "ranks 0 and %zu ran different numbers of rounds of a loop that uses global; its "
                "count and its test must be the same on every rank",
                rank);
    return GPUVEC_OK;
}

/* Measures the other rank's sums from the same origin, which is that of the first element. */
static void add_moments(gvec_word *total, const gvec_word *other, size_t results)
{
    for (size_t i = 0; i < results; i++) {
        double a[GVEC_MOMENT_ARRAYS], b[GVEC_MOMENT_ARRAYS];

        for (size_t m = 0; m < GVEC_MOMENT_ARRAYS; m++) {
            a[m] = gvec_as_f64(total[m * results + i]);
            b[m] = gvec_as_f64(other[m * results + i]);
        }
        if (b[GVEC_MOMENT_COUNT] == 0)
            continue;
        if (a[GVEC_MOMENT_COUNT] == 0) {
            memcpy(a, b, sizeof a);
        } else {
            const double gap = b[GVEC_MOMENT_ORIGIN] - a[GVEC_MOMENT_ORIGIN];
            const double moved = b[GVEC_MOMENT_SUM] + b[GVEC_MOMENT_COUNT] * gap;

            a[GVEC_MOMENT_COUNT] += b[GVEC_MOMENT_COUNT];
            a[GVEC_MOMENT_SUM] += moved;
            a[GVEC_MOMENT_SQUARES] += b[GVEC_MOMENT_SQUARES] + gap * (b[GVEC_MOMENT_SUM] + moved);
        }
        for (size_t m = 0; m < GVEC_MOMENT_ARRAYS; m++)
            total[m * results + i] = gvec_word_f64(a[m]);
    }
}

static void combine(gvec_word part, gvec_word *total, const gvec_word *other)
{
    const uint32_t how = gvec_part_how(part);

    if (how == GVEC_MOMENTS)
        add_moments(total, other, gvec_part_results(part));
    for (size_t i = 0; how != GVEC_MOMENTS && i < gvec_part_results(part); i++)
        total[i] =
            gvec_combine(how, (gvec_partial){total[i], 0}, (gvec_partial){other[i], 0}).value;
}

static size_t words_of(const gvec_word *parts, size_t count)
{
    size_t words = 0;

    for (size_t i = 0; i < count; i++)
        words += gvec_part_words(parts[i]);
    return words;
}

static gpuvec_status refuse_parts(const gmpi_team *team, size_t rank, size_t number)
{
    const gvec_word first = record_of(team, 0)[RECORD_PARTS + number];
    const gvec_word other = record_of(team, rank)[RECORD_PARTS + number];

    if (gvec_part_how(first) != gvec_part_how(other))
        return gpuvec_private_fail(team->ctx, GPUVEC_ERROR_FORMULA,
                                   "a reduction under global has other types on rank %zu than on "
                                   "rank 0",
                                   rank);
    return gpuvec_private_fail(team->ctx, GPUVEC_ERROR_LENGTH,
                               "a reduction under global has %zu results on rank 0, and %zu on "
                               "rank %zu",
                               gvec_part_results(first), gvec_part_results(other), rank);
}

/* Folds the parts that all records have into totals, and says how many those are. */
static gpuvec_status fold_records(const gmpi_team *team, gvec_word *totals, size_t *taken)
{
    const gvec_word *parts = record_of(team, 0) + RECORD_PARTS;

    *taken = SIZE_MAX;
    for (size_t rank = 0; rank < team->size; rank++)
        *taken = gvec_min_u64(*taken, record_of(team, rank)[RECORD_COUNT]);
    for (size_t rank = 0; rank < team->size; rank++) {
        const gvec_word *record = record_of(team, rank);
        const gvec_word *words = record + RECORD_PARTS + record[RECORD_COUNT];

        for (size_t i = 0, at = 0; i < *taken; at += gvec_part_words(parts[i++])) {
            if (record[RECORD_PARTS + i] != parts[i])
                return refuse_parts(team, rank, i);
            if (rank == 0)
                memcpy(totals + at, words + at, gvec_part_words(parts[i]) * sizeof *words);
            else
                combine(parts[i], totals + at, words + at);
        }
    }
    return GPUVEC_OK;
}

static gpuvec_status exchange(gpuvec_ranks *ranks, const gpuvec_exchange *step)
{
    gmpi_team *team = (gmpi_team *)ranks;
    const size_t words = words_of(step->parts, step->count);
    gvec_word *record = own_record(team);
    gpuvec_status status = gpuvec_private_copy(team->ctx, own_words(team), step->outgoing,
                                               words * sizeof(gvec_word), GPUVEC_COPY_TO_HOST);

    for (size_t done = 0, taken = 0; done < step->count; done += taken) {
        const size_t left = step->count - done, at = words_of(step->parts, done);

        record[RECORD_COUNT] = left;
        memcpy(record + RECORD_PARTS, step->parts + done, left * sizeof *record);
        memcpy(record + RECORD_PARTS + left, own_words(team) + at, (words - at) * sizeof *record);
        status = meet(team, status, step->first + done);
        if (status == GPUVEC_OK)
            status = fold_records(team, own_words(team) + at, &taken);
        if (status != GPUVEC_OK) {
            team->stage = GMPI_FORMULA_OVER;
            return status;
        }
    }
    /* The host does not touch these words again until it has waited for a later copy. */
    return gpuvec_private_copy(team->ctx, step->incoming, own_words(team),
                               words * sizeof(gvec_word), GPUVEC_COPY_WITHIN);
}

static gpuvec_status finish(gpuvec_ranks *ranks, gpuvec_status status)
{
    gmpi_team *team = (gmpi_team *)ranks;
    const gmpi_stage stage = team->stage;

    team->stage = GMPI_FORMULA_OVER;
    if (stage == GMPI_FORMULA_BEGUN)
        return gmpi_agree_on(team, status, team->formula, NULL);
    return stage == GMPI_FORMULA_RUNNING ? meet(team, status, THE_END) : status;
}

void gmpi_serve_formulas(gmpi_team *team)
{
    team->hooks.begin = begin;
    team->hooks.start = start;
    team->hooks.exchange = exchange;
    team->hooks.finish = finish;
}
