/* SPDX-License-Identifier: MIT */
/* Saving and opening: what comes back, and what a failed save or a damaged file does. */
#include "safe-fork.h"
#include "scratch-files.h"
#include "sparse/files.h"
#include "sparse/maps.h"
#include "sparse/walk.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGE = 300001 /* entries, which take several chunks */
};

static bool enter(void)
{
    return can_save_maps() && scratch_enter();
}

static bool same_bytes(const char *path, const char *other)
{
    size_t bytes, other_bytes;
    char *a = scratch_read(path, &bytes), *b = scratch_read(other, &other_bytes);
    const bool same = bytes == other_bytes && memcmp(a, b, bytes) == 0;

    free(a);
    free(b);
    return same;
}

static void save_and_free(gpuvec_context *ctx, gpusparse_map *map, const char *path)
{
    CHECK_OK(ctx, gpusparse_map_save(map, path));
    gpusparse_map_free(map);
}

static gpusparse_map *large_map(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");

    CHECK_OK(ctx, gpusparse_load(map, ramp(ctx, GPUVEC_I64, LARGE, -9, 3),
                                 VALUES(ramp(ctx, GPUVEC_I32, LARGE, 0, 1))));
    return map;
}

static void every_kind_of_map(gpuvec_context *ctx)
{
    gpuvec_context *other = tap_cpu_context(1);

    for (size_t schema = 0; schema < WALK_SCHEMAS && can_save_maps(); schema++) {
        twin *t = twin_new(ctx, schema % 2 ? GPUVEC_U32 : GPUVEC_I64, NULL, 0);

        walk_add_columns(t, schema);
        for (int round = 0; round < 4; round++) {
            twin_through_file(t, other);
            twin_check_all(t);
            walk_queue(t);
            twin_flush(t);
        }
        twin_free(t);
    }
    gpuvec_context_free(other);
}

static void a_large_map(gpuvec_context *ctx)
{
    if (!enter())
        return;

    gpuvec_context *cpu = tap_cpu_context(1);
    gpusparse_map *map = large_map(ctx), *opened;

    INSERT(map, I64(1), I32(1));
    CHECK_OK(ctx, gpusparse_map_save(map, "a.npz"));
    FLUSH(map);
    CHECK_INT(size_of(map), LARGE + 1);
    CHECK_OK(ctx, gpusparse_map_open(ctx, "a.npz", &opened));
    CHECK_VALUES(values_at(opened, I64(-6, 1, 3 * LARGE - 12), "v", GPUVEC_I32), int32_t, 1, 0,
                 LARGE - 1);
    save_and_free(ctx, opened, "b.npz");
    save_and_free(cpu, large_map(cpu), "c.npz");
    CHECK(same_bytes("a.npz", "b.npz") && same_bytes("a.npz", "c.npz"));
    gpusparse_map_free(map);
    gpuvec_context_free(cpu);
}

static void odd_columns(gpuvec_context *ctx)
{
    static const char *const names[] = {"keys", "../x.npy", "a b/", "\xff\xfe", "tab\t", "A", "a"};
    static char long_name[5000];
    gpusparse_map *map = map_of(ctx, GPUVEC_I32, NULL, 0), *opened = NULL;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_OK(ctx, gpusparse_map_add_column(map, names[i], GPUVEC_F64, i ? 1 : 150000, "sum"));
    CHECK_OK(ctx, gpusparse_load(map, I32(1, 2), VALUES(F64(3))));
    if (enter() && CHECK_OK(ctx, gpusparse_map_save(map, "a.npz")) &&
        CHECK_OK(ctx, gpusparse_map_open(ctx, "a.npz", &opened))) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            column_of(opened, names[i]);
        save_and_free(ctx, opened, "b.npz");
        memset(long_name, 'x', sizeof long_name - 1);
        CHECK_OK(ctx, gpusparse_map_add_column(map, long_name, GPUVEC_I8, 1, "sum"));
        CHECK_FAILS(ctx, gpusparse_map_save(map, "a.npz"), GPUVEC_ERROR_LIMIT, "4000 bytes");
        CHECK(same_bytes("a.npz", "b.npz"));
    }
    gpusparse_map_free(map);
}

static void a_full_disk(gpuvec_context *ctx)
{
    if (!enter())
        return;

    gpusparse_map *map = large_map(ctx);
    struct stat whole;

    CHECK_OK(ctx, gpusparse_map_save(map, "a.npz"));
    CHECK(stat("a.npz", &whole) == 0);
    scratch_write("a.npz", "old", 3);

    const size_t limits[] = {1, 100, 300000, (size_t)whole.st_size / 2, (size_t)whole.st_size - 1};

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        scratch_limit_files(limits[i]);

        const gpuvec_status status = gpusparse_map_save(map, "a.npz");

        scratch_limit_files(0);
        CHECK_FAILS(ctx, status, GPUVEC_ERROR_IO, "cannot write a.npz: File too large");
        CHECK(scratch_holds("a.npz", "old") && scratch_count(".") == 1);
    }
    gpusparse_map_free(map);
}

static void a_killed_save(gpuvec_context *unused)
{
    (void)unused;
    if (!enter())
        return;

    gpuvec_context *ctx = tap_cpu_context(1);
    gpusparse_map *map = large_map(ctx);

    CHECK_OK(ctx, gpusparse_map_save(map, "a.npz"));
    CHECK_OK(ctx, gpusparse_map_save(map, "b.npz"));
    for (useconds_t delay = 100; delay < 50000; delay *= 4) {
        const pid_t child = fork_safely();
        int how = 0;

        if (child == 0) {
            while (gpusparse_map_save(map, "a.npz") == GPUVEC_OK)
                continue;
            _exit(1);
        }
        usleep(delay);
        CHECK(child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, &how, 0) == child);
        CHECK(WIFSIGNALED(how) && same_bytes("a.npz", "b.npz"));
    }
    gpusparse_map_free(map);
    gpuvec_context_free(ctx);
}

static void bad_paths(gpuvec_context *ctx)
{
    if (!enter())
        return;

    gpusparse_map *map = sample_map(ctx), *opened = map;
    const gpuvec_status io = GPUVEC_ERROR_IO, format = GPUVEC_ERROR_FORMAT;

    CHECK(mkfifo("pipe", 0600) == 0);
    scratch_write("empty", "", 0);
    scratch_write("text", "1,2\n", 4);
    scratch_write("array", "\x93NUMPY", 6);
    CHECK_FAILS(ctx, gpusparse_map_save(map, NULL), GPUVEC_ERROR_ARGUMENT, "path");
    CHECK_FAILS(ctx, gpusparse_map_save(map, "absent/a.npz"), io, "absent/a.npz: No such");
    CHECK_FAILS(ctx, gpusparse_map_save(map, "pipe"), io, "not a regular file");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, NULL, &opened), GPUVEC_ERROR_ARGUMENT, "path");
    CHECK(opened == NULL);
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "text", NULL), GPUVEC_ERROR_ARGUMENT, "map");
    CHECK_FAILS(NULL, gpusparse_map_open(NULL, "text", &opened), GPUVEC_ERROR_ARGUMENT, "ctx");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "absent", &opened), io, "absent: No such");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "pipe", &opened), io, "not a regular file");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, ".", &opened), io, "not a regular file");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "empty", &opened), format, "is empty");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "text", &opened), format, "does not start as");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "array", &opened), format, "one .npy array");
    gpusparse_map_free(map);
}

/* A byte that says nothing of the map, such as one of a date, may change. */
static bool is_refused_or_harmless(gpuvec_context *ctx, const char *data, size_t bytes)
{
    gpusparse_map *map;

    scratch_write("damaged.npz", data, bytes);

    const gpuvec_status status = gpusparse_map_open(ctx, "damaged.npz", &map);

    if (status != GPUVEC_OK)
        return CHECK_FAILS(ctx, status, GPUVEC_ERROR_FORMAT, "damaged.npz: ") && CHECK(!map);
    save_and_free(ctx, map, "again.npz");
    return CHECK(same_bytes("a.npz", "again.npz"));
}

static void damage_anywhere(gpuvec_context *ctx)
{
    if (!enter())
        return;
    save_and_free(ctx, sample_map(ctx), "a.npz");

    size_t bytes;
    char *data = scratch_read("a.npz", &bytes);
    bool held = true;

    for (size_t at = 2; held && at < bytes; at += tap_long() ? 1 : tap_quick() ? 41 : 5) {
        gpusparse_map *map;

        data[at] ^= (char)(1 << at % 8);
        held = is_refused_or_harmless(ctx, data, bytes);
        data[at] ^= (char)(1 << at % 8);
        scratch_write("cut.npz", data, at);
        held &= CHECK_FAILS(ctx, gpusparse_map_open(ctx, "cut.npz", &map), GPUVEC_ERROR_FORMAT,
                            "cut short");
        if (!held)
            tap_note("at byte %zu of %zu", at, bytes);
    }
    free(data);
}

static void damage_allocates_little(gpuvec_context *large)
{
    if (!enter())
        return;

    ledger book = {0};
    gpuvec_context *ctx = ledger_context(&book);
    gpusparse_map *map;
    size_t bytes;

    save_and_free(large, large_map(large), "a.npz");

    char *data = scratch_read("a.npz", &bytes);

    data[bytes / 4]++;
    scratch_write("a.npz", data, bytes);
    book.byte_limit = book.live_bytes + bytes / 2;
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "a.npz", &map), GPUVEC_ERROR_FORMAT,
                "values/v.npy is damaged");
    free(data);
    gpuvec_context_free(ctx);
}

static void without_libzip(gpuvec_context *ctx)
{
    if (has_libzip()) {
        tap_skip("a build without libzip");
        return;
    }

    gpusparse_map *map = sample_map(ctx), *opened = map;

    CHECK_FAILS(ctx, gpusparse_map_save(map, "a.npz"), GPUVEC_ERROR_IO, "built without libzip");
    CHECK_FAILS(ctx, gpusparse_map_open(ctx, "a.npz", &opened), GPUVEC_ERROR_IO, "without libzip");
    CHECK(opened == NULL);
    gpusparse_map_free(map);
}

static void bf16_is_refused(gpuvec_context *ctx)
{
    if (!can_save_maps())
        return;

    gpusparse_map *map = map_of(ctx, GPUVEC_I32, COLUMNS(COLUMN("w", GPUVEC_BF16, 1, "sum")));

    CHECK_FAILS(ctx, gpusparse_map_save(map, "never.npz"), GPUVEC_ERROR_FORMAT, "'w' is bf16");
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"every kind of map comes back, by way of the CPU, and goes on working", every_kind_of_map,
     TAP_BACKENDS},
    {"a large map gives the same bytes on every back end, and keeps its queue", a_large_map,
     TAP_BACKENDS},
    {"columns may have odd names and very wide rows", odd_columns, TAP_BACKENDS},
    {"a full disk leaves the old file, and no other", a_full_disk, TAP_BACKENDS},
    {"a killed save leaves a whole file", a_killed_save, TAP_CPU},
    {"bad paths and other kinds of file are named", bad_paths, TAP_BACKENDS},
    {"a file that is cut or changed anywhere never gives another map", damage_anywhere, TAP_CPU},
    {"damage is found before the entries get memory", damage_allocates_little, TAP_BACKENDS},
    {"a bf16 column cannot be saved", bf16_is_refused, TAP_CPU},
    {"a build without libzip says so", without_libzip, TAP_CPU},
};

int main(void)
{
    return TAP_RUN(cases);
}
