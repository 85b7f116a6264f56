/* SPDX-License-Identifier: MIT */
/* The table of calls beyond calls.c's, and the maps that they work on. */
#include "every-call.h"

#include <gpusparse-view.h>
#include <gpuvec-exchange.h>

#include <unistd.h>

#include "gpuvec/private.h"
#include "tap.h"

#define V(name) on->dense.vectors[CALL_##name]
#define BOTH_COLUMNS (gpuvec_vector *[]){V(X), V(Y)}, 2
#define ONE_ITEM &(const int32_t){-7}, (const void *[]){on->dense.host, on->dense.host}, 2

static gpuvec_status free_vector(call_subject *on)
{
    gpuvec_vector_free(V(Y));
    V(Y) = NULL;
    return GPUVEC_OK;
}

static gpuvec_status free_map(call_subject *on)
{
    gpusparse_map_free(on->other);
    on->other = NULL;
    return GPUVEC_OK;
}

static gpuvec_status open_and_close(void)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;
    const gpuvec_status status = gpuvec_context_new(options, &ctx);

    gpuvec_options_free(options);
    gpuvec_context_free(ctx);
    return status;
}

/* The tensor's deleter is the last to hold the memory. */
static gpuvec_status lend_and_borrow(call_subject *on)
{
    void *stream = gpuvec_context_stream(on->dense.ctx);
    struct DLManagedTensorVersioned *tensor;
    gpuvec_vector *borrowed = NULL;
    gpuvec_status status = gpuvec_vector_to_dlpack(V(Y), stream, &tensor);

    if (status == GPUVEC_OK)
        status = gpuvec_vector_from_dlpack(on->dense.ctx, tensor, stream, &borrowed);
    free_vector(on);
    gpuvec_vector_free(borrowed);
    return status;
}

static gpuvec_status clone_map(call_subject *on)
{
    gpusparse_map *copy;
    const gpuvec_status status = gpusparse_map_clone(on->other, on->dense.ctx, &copy);

    if (status == GPUVEC_OK) {
        gpusparse_map_free(on->map);
        on->map = copy;
    }
    return status;
}

static gpuvec_status read_by_key(call_subject *on)
{
    gpuvec_vector *v = NULL;
    gpuvec_status status = gpusparse_by_key(on->map, "v", &v);

    if (status == GPUVEC_OK)
        status = GPUVEC_EVAL(on->dense.ctx, "y = v[keys]", GPUVEC_AS("y", V(Y)), v,
                             GPUVEC_AS("keys", V(KEYS)));
    gpuvec_vector_free(v);
    return status;
}

static gpuvec_status rekey(call_subject *on)
{
    gpuvec_vector *keys = NULL;
    size_t n = 0;
    gpuvec_status status = gpusparse_size(on->map, &n);

    if (status == GPUVEC_OK)
        status = GPUVEC_LAZY(on->dense.ctx, &keys, "i32(2 * iota(n))", n);
    if (status == GPUVEC_OK)
        status = gpusparse_rekey(on->map, keys);
    gpuvec_vector_free(keys);
    return status;
}

#define MORE_CALLS(ROW)                                                                            \
    ROW(free_a_vector, free_vector(on))                                                            \
    ROW(new_context, ((void)on, open_and_close()))                                                 \
    ROW(dlpack, lend_and_borrow(on))                                                               \
    ROW(save_npy, gpuvec_vector_save_npy(V(LAZY), "lazy.npy"))                                     \
    ROW(load_npy, gpuvec_vector_load_npy(on->dense.ctx, "keys.npy", &V(MADE)))                     \
    ROW(save_mat, gpuvec_vector_save_mat_matrix(V(X), "x.mat", "x", 3, 4, 5, GPUVEC_ROW_MAJOR))    \
    ROW(select_on_device, gpuvec_select(V(X), V(KEYS), V(Y), NULL, V(ONE)))                        \
    ROW(select_short, gpuvec_select(V(STRIDED), V(STRIDED), V(EMPTY), NULL, NULL))                 \
    ROW(reduce_on_device, gpuvec_reduce(V(KEYS), "max", GPUVEC_ARG(1), GPUVEC_ARG(V(ONE))))        \
    ROW(fold_on_device,                                                                            \
        gpuvec_reduce_by_key(V(KEYS), V(X), NULL, "sum", NULL, V(Y), NULL, V(ONE)))                \
    ROW(free_a_map, free_map(on))                                                                  \
    ROW(add_column, gpusparse_map_add_column(on->map, "u", GPUVEC_I8, 3, "max"))                   \
    ROW(set_reducer, gpusparse_map_set_reducer(on->map, "v", "a * b"))                             \
    ROW(set_background, gpusparse_map_set_background(on->map, "v", on->dense.host))                \
    ROW(clone, clone_map(on))                                                                      \
    ROW(swap_maps, gpusparse_map_swap(on->map, on->other))                                         \
    ROW(reserve_map, gpusparse_map_reserve(on->other, 50000, 50000))                               \
    ROW(trim_map, gpusparse_map_trim(on->other))                                                   \
    ROW(insert, gpusparse_insert(on->map, V(KEYS), BOTH_COLUMNS))                                  \
    ROW(remove, gpusparse_remove(on->map, V(KEYS)))                                                \
    ROW(insert_one, gpusparse_insert_one(on->map, ONE_ITEM))                                       \
    ROW(remove_one, gpusparse_remove_one(on->map, &(const int32_t){5}))                            \
    ROW(discard, gpusparse_discard(on->other))                                                     \
    ROW(flush, gpusparse_flush(on->other))                                                         \
    ROW(insert_now, gpusparse_insert_now(on->map, ONE_ITEM, NULL))                                 \
    ROW(flush_with_pattern, gpusparse_flush_with_pattern(on->other))                               \
    ROW(pattern, gpusparse_pattern(on->map, GPUSPARSE_RUN_KEYS, V(EMPTY_KEYS)))                    \
    ROW(replay, gpusparse_replay(on->map, BOTH_COLUMNS))                                           \
    ROW(size, gpusparse_size(on->other, &on->dense.count))                                         \
    ROW(get_values, gpusparse_get(on->other, V(KEYS), "v", V(Y)))                                  \
    ROW(contains, gpusparse_contains(on->other, V(KEYS), on->found))                               \
    ROW(find, gpusparse_find(on->other, V(KEYS), on->positions))                                   \
    ROW(lower_bound, gpusparse_lower_bound(on->other, V(KEYS), on->positions))                     \
    ROW(get_one, gpusparse_get_one(on->other, &(const int32_t){5}, "v", on->dense.host, NULL))     \
    ROW(by_key, read_by_key(on))                                                                   \
    ROW(keys, gpusparse_keys(on->map, &V(MADE)))                                                   \
    ROW(column, gpusparse_column(on->other, "w", &V(MADE)))                                        \
    ROW(export, gpusparse_export(on->other, "v", 2, 8, on->dense.host))                            \
    ROW(load, gpusparse_load(on->map, on->ascending, BOTH_COLUMNS))                                \
    ROW(rekey_map, rekey(on))                                                                      \
    ROW(truncate, gpusparse_truncate(on->map, 10))                                                 \
    ROW(clear_map, gpusparse_clear(on->other))                                                     \
    ROW(map_view, gpusparse_map_view(on->other, GPUSPARSE_VIEW_VERSION, &(gpusparse_view){0}))     \
    ROW(open_pool, gpusparse_open_pool(on->map, 100, GPUSPARSE_VIEW_VERSION, &(gpusparse_pool){0}))

#define DEFINE(name, call)                                                                         \
    static gpuvec_status call_##name(call_subject *on)                                             \
    {                                                                                              \
        return call;                                                                               \
    }
MORE_CALLS(DEFINE)

#define LIST(name, call) {#name, call_##name},
static const struct {
    const char *name;
    gpuvec_status (*run)(call_subject *on);
} more_calls[] = {MORE_CALLS(LIST)};

size_t every_call_count(void)
{
    return public_call_count + sizeof more_calls / sizeof more_calls[0];
}

const char *every_call_name(size_t call)
{
    return call < public_call_count ? public_calls[call].name
                                    : more_calls[call - public_call_count].name;
}

gpuvec_status every_call_run(size_t call, call_subject *subject)
{
    return call < public_call_count ? public_calls[call].run(&subject->dense)
                                    : more_calls[call - public_call_count].run(subject);
}

static gpusparse_map *filled_map(call_subject *on)
{
    gpuvec_context *ctx = on->dense.ctx;
    gpusparse_map *map;

    CHECK_OK(ctx, gpusparse_map_new(ctx, GPUVEC_I32, &map));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "v", GPUVEC_F32, 1, "sum"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "w", GPUVEC_F32, 1, "b + a"));
    CHECK_OK(ctx, gpusparse_insert(map, V(KEYS), BOTH_COLUMNS));
    CHECK_OK(ctx, gpusparse_flush_with_pattern(map));
    return map;
}

call_subject call_subject_new(gpuvec_context *ctx)
{
    gpuvec_private_retain(ctx);

    call_subject made = {.dense = call_state_new(ctx)};
    call_subject *on = &made;
    const size_t n = gpuvec_vector_length(V(KEYS));

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &made.ascending, "i32(iota(n))", n));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_BOOL, n, &made.found));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, n, &made.positions));
    made.map = filled_map(on);
    made.other = filled_map(on);
    CHECK_OK(ctx, gpusparse_insert_one(made.other, ONE_ITEM));
    CHECK_OK(ctx, gpusparse_flush(made.other));
    CHECK_OK(ctx, gpusparse_insert(made.other, V(KEYS), BOTH_COLUMNS));
    if (access("keys.npy", F_OK) != 0)
        CHECK_OK(ctx, gpuvec_vector_save_npy(V(KEYS), "keys.npy"));
    return made;
}

static uint64_t end_map(gpuvec_context *ctx, gpusparse_map *map)
{
    gpuvec_vector *k = NULL, *v = NULL, *w = NULL;
    int64_t hash = 0;

    if (!map)
        return 0;
    CHECK_OK(ctx, gpusparse_flush(map));
    CHECK_OK(ctx, gpusparse_keys(map, &k));
    CHECK_OK(ctx, gpusparse_column(map, "v", &v));
    CHECK_OK(ctx, gpusparse_column(map, "w", &w));
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx,
                         "hash = sum((iota(len(k)) + 1) * (k + 1009 * i64(v) + 1000003 * i64(w)))",
                         &hash, k, v, w));
    gpuvec_vector_free(k);
    gpuvec_vector_free(v);
    gpuvec_vector_free(w);
    gpusparse_map_free(map);
    return (uint64_t)hash;
}

uint64_t call_subject_end(call_subject *subject)
{
    gpuvec_context *ctx = subject->dense.ctx;
    uint64_t hash = 0;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "hash = sum(positions + 3 * found)", &hash, subject->positions,
                              subject->found));
    hash = hash * 31 + call_state_fingerprint(&subject->dense);
    hash = hash * 31 + end_map(ctx, subject->map);
    hash = hash * 31 + end_map(ctx, subject->other);
    gpuvec_vector_free(subject->ascending);
    gpuvec_vector_free(subject->found);
    gpuvec_vector_free(subject->positions);
    call_state_free(&subject->dense);
    return hash;
}
