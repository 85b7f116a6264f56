/* SPDX-License-Identifier: MIT */
/* Chooses the random operations, with odds that favour small batches in a larger map. */
#include "walk.h"

#include "gpusparse/steps/census.h"
#include "gpusparse/store/tuning.h"

#include <string.h>

enum {
    MOST_KEYS = 400,
    KEY_RANGE = 1200,
    CROWDED = 700
};

static const column_spec schemas[WALK_SCHEMAS][5] = {
    {{"sum", GPUVEC_F32, 1, "sum", 7, NULL}},
    {{0}},
    {{"last", GPUVEC_I16, 3, "last", -1, NULL},
     {"min", GPUVEC_F64, 1, "min", 2, NULL},
     {"count", GPUVEC_U32, 1, "count", 3, NULL},
     {"start", GPUVEC_I64, 1, "start", 4, NULL},
     {"stop", GPUVEC_U8, 1, "stop", 5, NULL}},
    {{"mask", GPUVEC_BOOL, 4, "or", 0, NULL},
     {"sum", GPUVEC_F32, 4, "sum", 66, "mask"},
     {"first", GPUVEC_I64, 4, "first", -6, "mask"},
     {"xor", GPUVEC_U8, 1, "xor", 1, NULL}},
    {{"own", GPUVEC_I32, 1, LAST_NONZERO, 0, NULL}, {"wide", GPUVEC_U32, 36, "max", 8, NULL}},
    {{"mask", GPUVEC_BOOL, 2, "or", 0, NULL},
     {"own", GPUVEC_F64, 2, SUM_AND_ONE, 9, "mask"},
     {"prod", GPUVEC_U64, 1, "prod", 3, NULL}},
    {{"leader", GPUVEC_F32, 1, "min", 20, NULL},
     {"colour", GPUVEC_U32, 16, "at_min(leader)", 0, NULL},
     {"id", GPUVEC_I32, 1, "at_min(leader)", -1, NULL},
     {"leader 2", GPUVEC_I8, 1, "max", 0, NULL},
     {"tag", GPUVEC_U8, 3, "at_max(leader 2)", 2, NULL}},
    {{"sum", GPUVEC_I64, 1, "sum", 7, NULL}},
    {{"own", GPUVEC_F64, 1, SUM_AND_ONE, 9, NULL}},
};

void walk_add_columns(twin *t, size_t schema)
{
    for (size_t i = 0; i < COUNT_OF(schemas[schema]) && schemas[schema][i].name; i++)
        twin_add_column(t, &schemas[schema][i]);
    if (schema >= 3 && t->oracle.column_count > 1)
        twin_set_background_row(t, 1, 5, -2);
}

static bool one_in(twin *t, uint64_t odds)
{
    return twin_random(t, odds) == 0;
}

/* A key near zero, so that unsigned types have keys at both ends; or one of the stored ones. */
static uint64_t random_key(twin *t, bool stored)
{
    const row_list *entries = &t->oracle.entries;

    if (stored && entries->count)
        return entries->rows[twin_random(t, entries->count)].key;
    return twin_random(t, KEY_RANGE) - KEY_RANGE / 16;
}

/* Keys from the whole range: all different, a few that repeat, more that a census takes for one, or
 * a crowd that shares its top bits among others. */
static size_t scattered_keys(twin *t, uint64_t keys[MOST_KEYS])
{
    const size_t count = MOST_KEYS / 4 + twin_random(t, MOST_KEYS - MOST_KEYS / 4);
    const uint64_t shape = twin_random(t, 6), few = 2 + twin_random(t, shape == 1 ? 3 : 16);
    const uint64_t crowd_in_ten = shape >= 4 ? 2 + twin_random(t, 4) : 0;
    const uint64_t crowded = tap_random(&t->seed);

    for (size_t i = 0; i < count; i++) {
        uint64_t choice = twin_random(t, few);

        if (shape == 1 || shape == 2)
            keys[i] = tap_random(&choice);
        else if (shape == 3)
            keys[i] = crowded ^ gsp_unmix(i ? choice << 32 : 0);
        else if (twin_random(t, 10) < crowd_in_ten)
            keys[i] = crowded ^ one_in(t, 40);
        else
            keys[i] = i && one_in(t, 20) ? keys[i - 1] ^ twin_random(t, 4) : tap_random(&t->seed);
    }
    return count;
}

static size_t random_keys(twin *t, uint64_t keys[MOST_KEYS], uint64_t stored_in_four)
{
    const size_t most = one_in(t, 10) ? MOST_KEYS : one_in(t, 2) ? 24 : 5;
    const size_t count = 1 + twin_random(t, most);
    const uint64_t shape = twin_random(t, 8);

    if (gpuvec_type_size(t->oracle.key_type) == 8 && one_in(t, 4))
        return scattered_keys(t, keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = random_key(t, twin_random(t, 4) < stored_in_four);
        if (shape <= 1 && i > 0)
            keys[i] = keys[i - 1] + twin_random(t, 2);
        else if (shape == 2 && i > 0 && !one_in(t, 8))
            keys[i] = keys[0];
        else if (shape == 3 && stored_in_four < 4 && one_in(t, 8))
            keys[i] = tap_random(&t->seed);
        else if (shape == 4)
            keys[i] %= KEY_RANGE;
    }
    return count;
}

static uint32_t random_columns(twin *t)
{
    return one_in(t, 4) ? (uint32_t)tap_random(&t->seed) : ALL_COLUMNS;
}

static void queue_single_items(twin *t, const uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (one_in(t, 4))
            twin_remove_one(t, keys[i]);
        else
            twin_insert_one(t, keys[i], random_columns(t));
    }
}

void walk_queue(twin *t)
{
    const uint64_t stored_in_four = twin_random(t, 5);
    uint64_t keys[MOST_KEYS];

    do {
        const size_t count = random_keys(t, keys, stored_in_four);
        const uint64_t choice = twin_random(t, 10);

        if (choice < 2)
            twin_remove(t, keys, count);
        else if (choice == 2)
            queue_single_items(t, keys, count);
        else if (choice == 3)
            twin_fill_pool(t, keys, count, random_columns(t));
        else
            twin_insert(t, keys, count, random_columns(t));
        if (one_in(t, 40))
            twin_insert_now(t, random_key(t, one_in(t, 2)), random_columns(t));
        if (one_in(t, 100))
            twin_discard(t);
        twin_check_queue(t);
    } while (one_in(t, 3));
}

void walk_flush(twin *t)
{
    gsp_tuning *tuning = gpusparse_private_tuning(t->map);

    /* So that one map's few keys are ranked, condensed, and condensed in parts. */
    tuning->condensed_batch = one_in(t, 3) ? SIZE_MAX : 12;
    tuning->group_keys = one_in(t, 3) ? 0 : SIZE_MAX;
    if (one_in(t, 16))
        twin_flush_with_pattern(t);
    else if (one_in(t, 6))
        twin_flush_with_new_keys(t);
    else
        twin_flush(t);
}

static bool is_mask(const twin *t, size_t column)
{
    return strcmp(t->oracle.columns[column].name, "mask") == 0;
}

static bool is_leader(const twin *t, size_t column)
{
    return strncmp(t->oracle.columns[column].name, "leader", strlen("leader")) == 0;
}

static void change_column(twin *t)
{
    static const char *const reducers[] = {"sum", "min", "max", "first", "last"};
    const size_t column = twin_random(t, t->oracle.column_count);
    const char *reducer = t->oracle.columns[column].reducer;

    if (is_mask(t, column))
        twin_clear_mask(t, column);
    else if (one_in(t, 3))
        twin_overwrite(t, column);
    else if (one_in(t, 2))
        twin_set_background(t, column, (int64_t)twin_random(t, 50));
    else if (one_in(t, 3))
        twin_set_background_row(t, column, (int64_t)twin_random(t, 50), (int64_t)twin_random(t, 3));
    else if (model_takes_input(&t->oracle, column) && !strpbrk(reducer, " (") &&
             !is_leader(t, column))
        twin_set_reducer(t, column, reducers[twin_random(t, COUNT_OF(reducers))]);
}

void walk_aside(twin *t, gpuvec_context *other)
{
    const size_t stored = t->oracle.entries.count;
    const uint64_t choice = twin_random(t, 120);
    uint64_t keys[MOST_KEYS];

    if (twin_can_replay(t) && one_in(t, 2))
        twin_replay(t, random_columns(t));
    else if (choice < 6)
        twin_clear(t);
    else if (choice == 6 || stored > CROWDED)
        twin_truncate(t, twin_random(t, stored + 2));
    else if (choice == 7)
        twin_load(t, keys, random_keys(t, keys, 1), random_columns(t));
    else if (choice == 8)
        twin_rekey(t, 1 + twin_random(t, 3));
    else if (choice < 14)
        twin_reserve(t, stored + twin_random(t, 300), twin_random(t, 300));
    else if (choice == 14)
        twin_trim(t);
    else if (choice == 15)
        twin_round_trip(t, other);
    else if (choice == 16)
        CHECK_OK(t->ctx, gpuvec_context_trim(t->ctx));
    else if (choice < 24 && t->oracle.column_count)
        change_column(t);
    else if (choice >= 24 && choice < 28)
        twin_remove_if(t, 25 * twin_random(t, 5));
    else if (choice == 28)
        twin_through_file(t, other);
}
