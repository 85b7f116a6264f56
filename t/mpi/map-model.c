/* SPDX-License-Identifier: MIT */
/*
 * Random calls on a distributed map, against a whole map on the CPU. Every rank draws every rank's
 * batches, queues its own, and gives the whole map all of them in rank order. The values are small
 * whole numbers, so that the grouping of a float sum cannot matter.
 */
#include <gpusparse-view.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum {
    MOST_COLUMNS = 16,
    LARGE_BATCH = 20000
};

typedef struct trial {
    gpuvec_context *ctx, *cpu;
    gpusparse_map *spread, *whole;
    gpuvec_type key_type;
    const column_spec *columns;
    size_t column_count;
    uint64_t state;
} trial;

/* The same elements in both contexts. */
typedef struct twins {
    gpuvec_vector *spread, *whole;
} twins;

static size_t draw(trial *t, size_t bound)
{
    return tap_random(&t->state) % bound;
}

static void *read_all(const gpuvec_vector *vector)
{
    const size_t length = gpuvec_vector_length(vector);
    void *host = tap_allocate(length, gpuvec_type_size(gpuvec_vector_type(vector)));

    CHECK_OK(gpuvec_vector_context(vector), gpuvec_vector_read(vector, 0, length, host));
    return host;
}

static twins generate(trial *t, gpuvec_type type, size_t length, const char *text, bool is_own)
{
    const uint64_t seed = tap_random(&t->state) >> 1;
    twins made = {NULL, tap_vector(t->cpu, type, length, NULL)};

    CHECK_OK(t->cpu, GPUVEC_EVAL(t->cpu, text, GPUVEC_AS("x", made.whole), seed));
    if (is_own) {
        void *host = read_all(made.whole);

        made.spread = tap_vector(t->ctx, type, length, host);
        free(host);
    }
    return made;
}

/* Negative ones wrap to the top of an unsigned type. */
static twins draw_keys(trial *t, size_t count, bool is_own)
{
    static const char *const texts[] = {
        "x = i64(random_bits(seed, iota(len(x))) % 600) - 300",
        "x = i64(random_bits(seed, iota(len(x))) % 3) + i64(seed % 300)",
        "x = (i64(random_bits(seed, iota(len(x))) % 5000) - 2500) * 0x1000000001001"};

    return generate(t, t->key_type, count, texts[draw(t, 3)], is_own);
}

static bool takes_input(const column_spec *column)
{
    return strcmp(column->reducer, "count") != 0 && strcmp(column->reducer, "start") != 0 &&
           strcmp(column->reducer, "stop") != 0;
}

/* A masked column, or a follower, comes just after the one that it must be given with. */
static void draw_values(trial *t, size_t count, bool is_own, gpuvec_vector **spread,
                        gpuvec_vector **whole)
{
    const bool gives_all = draw(t, 2);

    for (size_t c = 0; c < t->column_count; c++) {
        const column_spec *column = &t->columns[c];
        const bool is_tied = column->mask || strncmp(column->reducer, "at_", 3) == 0;
        twins values = {NULL, NULL};

        if (is_tied ? c && whole[c - 1] : takes_input(column) && (gives_all || draw(t, 2)))
            values = generate(t, column->type, count * column->width,
                              column->type == GPUVEC_BOOL
                                  ? "x = random_bits(seed, iota(len(x))) % 2"
                                  : "x = i64(random_bits(seed, iota(len(x))) % 7) - 3",
                              is_own);
        spread[c] = values.spread;
        whole[c] = values.whole;
    }
}

static void queue_singly(const trial *t, gpusparse_map *map, const gpuvec_vector *keys,
                         gpuvec_vector *const *values)
{
    gpuvec_context *ctx = map == t->whole ? t->cpu : t->ctx;
    void *rows[MOST_COLUMNS] = {NULL}, *key = read_all(keys);

    for (size_t c = 0; c < t->column_count; c++)
        rows[c] = values[c] ? read_all(values[c]) : NULL;
    CHECK_OK(ctx, gpusparse_remove_one(map, key));
    CHECK_OK(ctx, gpusparse_insert_one(map, key, (const void *const *)rows, t->column_count));
    for (size_t c = 0; c < t->column_count; c++)
        free(rows[c]);
    free(key);
}

static void fill_pool(gpuvec_context *ctx, gpusparse_map *map, const gpuvec_vector *keys)
{
    const size_t count = gpuvec_vector_length(keys);
    gpuvec_vector *slots, *actions;
    gpusparse_pool pool;

    if (!count || !CHECK_OK(ctx, gpusparse_open_pool(map, count, GPUSPARSE_VIEW_VERSION, &pool)))
        return;
    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, gpuvec_vector_type(keys), pool.keys, count, &slots));
    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_U8, pool.actions, count, &actions));
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "slots = keys; actions = iota(len(keys)) % 3", slots, keys, actions));
    gpuvec_vector_free(actions);
    gpuvec_vector_free(slots);
}

static void queue_a_batch(trial *t, bool is_own, bool only_inserts)
{
    enum {
        REMOVAL,
        SINGLE,
        POOL,
        KINDS = 7
    };
    const size_t kind = only_inserts ? KINDS : draw(t, KINDS);
    const size_t count = kind == SINGLE ? 1 : draw(t, 12) ? draw(t, 300) : LARGE_BATCH;
    const twins keys = draw_keys(t, count, is_own);
    gpuvec_vector *values[2][MOST_COLUMNS];

    draw_values(t, count, is_own, values[1], values[0]);
    for (int side = 0; side <= is_own; side++) {
        gpuvec_context *ctx = side ? t->ctx : t->cpu;
        gpusparse_map *map = side ? t->spread : t->whole;
        const gpuvec_vector *given = side ? keys.spread : keys.whole;

        if (kind == REMOVAL)
            CHECK_OK(ctx, gpusparse_remove(map, given));
        else if (kind == SINGLE)
            queue_singly(t, map, given, values[side]);
        else if (kind == POOL)
            fill_pool(ctx, map, given);
        else
            CHECK_OK(ctx, gpusparse_insert(map, given, values[side], t->column_count));
    }
}

static void compare_entries(const trial *t)
{
    const size_t count = size_of(t->spread);
    size_t total = 0, before = 0;

    CHECK_OK(t->ctx, gpusparse_mpi_size(t->spread, &total, &before));
    if (!CHECK_INT(total, size_of(t->whole)))
        return;
    for (size_t c = 0; c <= t->column_count; c++) {
        const column_spec *column = c ? &t->columns[c - 1] : NULL;
        const char *name = column ? column->name : NULL;
        const size_t bytes =
            column ? column->width * gpuvec_type_size(column->type) : gpuvec_type_size(t->key_type);
        void *got = tap_allocate(count, bytes), *want = tap_allocate(count, bytes);

        CHECK_OK(t->ctx, gpusparse_export(t->spread, name, 0, count, got));
        CHECK_OK(t->cpu, gpusparse_export(t->whole, name, before, count, want));
        if (!CHECK(memcmp(got, want, count * bytes) == 0))
            tap_note("rank %d differs in %s", rank, name ? name : "the keys");
        free(got);
        free(want);
    }
}

static void compare_answers(const gpuvec_vector *got, const gpuvec_vector *want)
{
    void *host = read_all(want);

    CHECK_VECTOR(got, host, gpuvec_vector_length(want));
    free(host);
}

static void compare_lookups(trial *t)
{
    const column_spec *column = t->column_count ? &t->columns[draw(t, t->column_count)] : NULL;
    twins keys = {NULL, NULL}, out;

    for (int asker = 0; asker < ranks; asker++) {
        const twins drawn = draw_keys(t, draw(t, 4) ? draw(t, 200) : 0, asker == rank);

        keys = asker == rank ? drawn : keys;
    }
    out = (twins){tap_vector(t->ctx, GPUVEC_I64, 0, NULL), tap_vector(t->cpu, GPUVEC_I64, 0, NULL)};
    CHECK_OK(t->ctx, gpusparse_mpi_find(t->spread, keys.spread, out.spread));
    CHECK_OK(t->cpu, gpusparse_find(t->whole, keys.whole, out.whole));
    compare_answers(out.spread, out.whole);
    out =
        (twins){tap_vector(t->ctx, GPUVEC_BOOL, 0, NULL), tap_vector(t->cpu, GPUVEC_BOOL, 0, NULL)};
    CHECK_OK(t->ctx, gpusparse_mpi_contains(t->spread, keys.spread, out.spread));
    CHECK_OK(t->cpu, gpusparse_contains(t->whole, keys.whole, out.whole));
    compare_answers(out.spread, out.whole);
    if (!column)
        return;
    out = (twins){tap_vector(t->ctx, column->type, 0, NULL),
                  tap_vector(t->cpu, column->type, 0, NULL)};
    CHECK_OK(t->ctx, gpusparse_mpi_get(t->spread, keys.spread, column->name, out.spread));
    CHECK_OK(t->cpu, gpusparse_get(t->whole, keys.whole, column->name, out.whole));
    compare_answers(out.spread, out.whole);
}

/* It may come while items are queued, and must leave them. */
static void rearrange(trial *t)
{
    const size_t way = draw(t, 4);
    gpuvec_vector *weights;

    if (way == 0) {
        CHECK_OK(t->ctx, gpusparse_mpi_balance(t->spread, NULL));
        CHECK(labs((long)size_of(t->spread) - (long)(size_of(t->whole) / (size_t)ranks)) <= 1);
    } else if (way == 1) {
        const gpuvec_vector *keys = keys_of(t->spread);

        CHECK_OK(t->ctx, GPUVEC_LAZY(t->ctx, &weights, "keys & 3", keys));
        CHECK_OK(t->ctx, gpusparse_mpi_balance(t->spread, tap_keep(weights)));
    } else if (way == 2) {
        const cell first = cell_of(t->key_type, rank / 2 * (int64_t)draw(t, 200));
        uint64_t key = 0;

        cell_store(t->key_type, &key, 0, first);
        CHECK_OK(t->ctx, gpusparse_mpi_set_range(t->spread, &key));
    }
}

static void reopen(trial *t)
{
    char folder[64];

    snprintf(folder, sizeof folder, "model-%s", gpuvec_type_name(t->key_type));
    CHECK_OK(t->ctx, gpusparse_mpi_save(t->spread, folder));
    gpusparse_map_free(t->spread);
    CHECK_OK(t->ctx, gpusparse_mpi_open(t->ctx, folder, &t->spread));
}

static void run_trial(gpuvec_context *ctx, gpuvec_type key_type, const column_spec *columns,
                      size_t count, size_t message_limit)
{
    const bool is_slow = tap_compiles() || tap_quick();
    const int rounds = is_slow ? 3 : gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CPU ? 24 : 10;
    trial t = {ctx,   tap_cpu_context(1),           NULL, NULL, key_type, columns,
               count, test_seed() * 1000 + key_type};

    attach(ctx);
    CHECK_OK(ctx, gpuvec_mpi_set_message_limit(ctx, message_limit));
    t.spread = map_of(ctx, key_type, columns, count);
    t.whole = map_of(t.cpu, key_type, columns, count);
    for (int round = 0; round < rounds; round++) {
        const bool only_inserts = round == 0 || draw(&t, 2);
        size_t inserts = 1, removals = 1;

        for (int giver = 0; giver < ranks; giver++)
            for (size_t batches = round || giver ? draw(&t, 4) : 1; batches; batches--)
                queue_a_batch(&t, giver == rank, only_inserts);
        if (round)
            rearrange(&t);
        CHECK_OK(ctx, gpusparse_mpi_flush(t.spread));
        CHECK_OK(t.cpu, gpusparse_flush(t.whole));
        CHECK_OK(ctx, gpusparse_queue_size(t.spread, &inserts, &removals));
        CHECK_INT(inserts + removals, 0);
        if (round % 8 == 2 && can_save())
            reopen(&t);
        /* Both put the entries in order, so some flushes must follow one another without them. */
        if (round % 3 != 1 || round == rounds - 1) {
            compare_lookups(&t);
            compare_entries(&t);
        }
    }
    gpusparse_map_free(t.whole);
    gpusparse_map_free(t.spread);
    gpuvec_context_free(t.cpu);
}

static void one_narrow_column(gpuvec_context *ctx)
{
    run_trial(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_F32, 1, "sum")), 1 << 20);
}

static void every_reducer(gpuvec_context *ctx)
{
    run_trial(
        ctx, GPUVEC_U32,
        COLUMNS(COLUMN("count", GPUVEC_I32, 1, "count"), COLUMN("start", GPUVEC_I64, 1, "start"),
                COLUMN("stop", GPUVEC_F64, 1, "stop"), COLUMN("best", GPUVEC_F64, 1, "min"),
                COLUMN("where", GPUVEC_U8, 3, "at_min(best)"), COLUMN("top", GPUVEC_F16, 1, "max"),
                COLUMN("when", GPUVEC_I32, 1, "at_max(top)"), COLUMN("prod", GPUVEC_I16, 1, "prod"),
                COLUMN("sum", GPUVEC_C64, 2, "sum"), COLUMN("and", GPUVEC_BOOL, 1, "and"),
                COLUMN("xor", GPUVEC_U64, 1, "xor"), COLUMN("first", GPUVEC_I8, 5, "first"),
                COLUMN("last", GPUVEC_F64, 9, "last"),
                COLUMN("latest", GPUVEC_I32, 2, LAST_NONZERO)),
        1 << 16);
}

static void masks_in_short_messages(gpuvec_context *ctx)
{
    run_trial(ctx, GPUVEC_I32,
              COLUMNS(COLUMN("has", GPUVEC_BOOL, 4, "or"), {"v", GPUVEC_F32, 4, "sum", 7, "has"}),
              1001);
}

static void keys_alone(gpuvec_context *ctx)
{
    run_trial(ctx, GPUVEC_U64, NULL, 0, 1 << 20);
}

int main(void)
{
    static const tap_case cases[] = {
        {"one narrow column", one_narrow_column, TAP_EVERYWHERE},
        {"every reducer", every_reducer, TAP_BACKENDS},
        {"masks, in short messages", masks_in_short_messages, TAP_EVERYWHERE},
        {"keys alone", keys_alone, TAP_BACKENDS},
    };

    return RANKS_RUN(cases);
}
