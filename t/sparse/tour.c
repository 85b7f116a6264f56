/* SPDX-License-Identifier: MIT */
/* The tour's steps, and what is compared at its end. */
#include "tour.h"

#include <stdlib.h>
#include <string.h>

#include "tap.h"

enum {
    ITEMS = 300
};

#define INPUTS (gpuvec_vector *[]){on->halves, on->row, on->one, on->halves}, 4

static gpuvec_status remove_some(tour *on)
{
    gpuvec_vector *mask = NULL;
    size_t n = 0;
    gpuvec_status status = gpusparse_size(on->map, &n);

    if (status == GPUVEC_OK)
        status = GPUVEC_LAZY(on->ctx, &mask, "iota(n) % 3 == 0", n);
    if (status == GPUVEC_OK)
        status = gpusparse_remove_if(on->map, mask);
    gpuvec_vector_free(mask);
    return status;
}

#define STEPS(ROW)                                                                                 \
    ROW(add_halves, gpusparse_map_add_column(on->map, "half", GPUVEC_F16, 1, "sum"))               \
    ROW(add_complex, gpusparse_map_add_column(on->map, "complex", GPUVEC_C64, 2, "sum"))           \
    ROW(add_leader, gpusparse_map_add_column(on->map, "leader", GPUVEC_F32, 1, "a + b"))           \
    ROW(set_reducer, gpusparse_map_set_reducer(on->map, "leader", "max"))                          \
    ROW(add_follower,                                                                              \
        gpusparse_map_add_column(on->map, "follower", GPUVEC_F16, 1, "at_max(leader)"))            \
    ROW(set_row, gpusparse_map_set_background_row(on->map, "complex", (float[]){1, 2, 3, 4}))      \
    ROW(set_row_again,                                                                             \
        gpusparse_map_set_background_row(on->map, "complex", (float[]){5, 6, 7, 8}))               \
    ROW(get_row, gpusparse_map_background_row(on->map, "complex", on->background))                 \
    ROW(insert_stretched, gpusparse_insert(on->map, on->keys, INPUTS))                             \
    ROW(insert_second_batch, gpusparse_insert(on->map, on->later_keys, INPUTS))                    \
    ROW(merge_sorted_batches, gpusparse_flush_with_new_keys(on->map, &on->made))                   \
    ROW(look_up_ascending, gpusparse_get(on->map, on->keys, "leader", on->out))                    \
    ROW(by_key, gpusparse_by_key(on->map, "leader", &on->leader))                                  \
    ROW(presence_by_key, gpusparse_by_key(on->map, NULL, &on->has))                                \
    ROW(row_by_key, gpusparse_by_key(on->map, "complex", &on->pair))                               \
    ROW(formula_by_key,                                                                            \
        GPUVEC_EVAL(on->ctx,                                                                       \
                    "out += 1; out += has[keys + 1] ? leader[keys - 2] : imag(pair[keys, 1])",     \
                    on->out, on->keys, on->has, on->leader, on->pair))                             \
    ROW(remove_by_lazy_mask, remove_some(on))                                                      \
    ROW(load_stretched, gpusparse_load(on->map, on->later_keys, INPUTS))

#define DEFINE(name, call)                                                                         \
    static gpuvec_status step_##name(tour *on)                                                     \
    {                                                                                              \
        return call;                                                                               \
    }
STEPS(DEFINE)

#define LIST(name, call) {#name, step_##name},
const tour_step tour_steps[] = {STEPS(LIST)};
const size_t tour_step_count = sizeof tour_steps / sizeof tour_steps[0];

tour tour_new(gpuvec_context *ctx, size_t step)
{
    const int n = ITEMS;
    tour on = {.ctx = ctx};

    CHECK_OK(ctx, gpusparse_map_new(ctx, GPUVEC_I64, &on.map));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &on.keys, "2 * iota(n)", n));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &on.later_keys, "3 * iota(n)", n));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &on.halves, "f16(iota(n))", n));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &on.row, "c64(complex(iota(2), n))", n));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &on.one, "f32(n)", n));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, 0, &on.out));
    for (size_t i = 0; i < step; i++)
        CHECK_OK(ctx, tour_steps[i].run(&on));
    CHECK_OK(ctx, gpuvec_context_trim(ctx));
    return on;
}

static uint64_t mix(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
    return (hash ^ bytes) * 0x100000001b3U;
}

static uint64_t mix_vector(uint64_t hash, const gpuvec_vector *vector)
{
    const size_t length = gpuvec_vector_length(vector);
    const size_t size = gpuvec_type_size(gpuvec_vector_type(vector));
    void *contents = tap_allocate(length, size);

    CHECK_OK(gpuvec_vector_context(vector), gpuvec_vector_read(vector, 0, length, contents));
    hash = mix(hash, contents, length * size);
    free(contents);
    return hash;
}

static uint64_t mix_map(uint64_t hash, const tour *on)
{
    gpuvec_vector *view;
    size_t columns = 0;

    if (CHECK_OK(on->ctx, gpusparse_keys(on->map, &view)))
        hash = mix_vector(hash, view);
    gpuvec_vector_free(view);
    CHECK_OK(on->ctx, gpusparse_map_column_count(on->map, &columns));
    for (size_t i = 0; i < columns; i++) {
        const char *name = "", *reducer = "";
        float row[4] = {0};

        CHECK_OK(on->ctx, gpusparse_map_column_info(on->map, i, &name, NULL, NULL, &reducer, NULL));
        CHECK_OK(on->ctx, gpusparse_map_background_row(on->map, name, row));
        hash = mix(mix(hash, reducer, strlen(reducer)), row, sizeof row);
        if (CHECK_OK(on->ctx, gpusparse_column(on->map, name, &view)))
            hash = mix_vector(hash, view);
        gpuvec_vector_free(view);
    }
    return hash;
}

uint64_t tour_finish(tour *on)
{
    gpuvec_vector *const vectors[] = {on->keys, on->later_keys, on->halves, on->row, on->one,
                                      on->out,  on->made,       on->leader, on->has, on->pair};
    uint64_t hash = mix_vector(mix(1, on->background, sizeof on->background), on->out);

    hash = mix_map(on->made ? mix_vector(hash, on->made) : hash, on);
    CHECK_OK(on->ctx, gpusparse_flush(on->map));
    hash = mix_map(hash, on);
    for (size_t i = 0; i < sizeof vectors / sizeof vectors[0]; i++)
        gpuvec_vector_free(vectors[i]);
    gpusparse_map_free(on->map);
    gpuvec_context_free(on->ctx);
    return hash;
}
