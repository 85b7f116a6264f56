/* SPDX-License-Identifier: MIT */
/* Views and wrapped memory: what they share, and when they are outdated. */
#include "tap.h"

static gpuvec_vector *view_of(const gpuvec_vector *base, size_t first, size_t length, size_t stride)
{
    gpuvec_vector *view;

    CHECK_OK(gpuvec_vector_context(base), gpuvec_vector_view(base, first, length, stride, &view));
    return tap_keep(view);
}

static gpuvec_vector *digits(gpuvec_context *ctx)
{
    return VECTOR_OF(ctx, GPUVEC_I32, int32_t, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

static void views_compose_and_share_memory(gpuvec_context *ctx)
{
    gpuvec_vector *x = digits(ctx);
    gpuvec_vector *odd = view_of(x, 1, 5, 2);
    gpuvec_vector *inner = view_of(odd, 1, 2, 3);
    void *base;
    void *start;
    int32_t one;

    CHECK_VALUES(inner, int32_t, 3, 9);
    CHECK_INT(gpuvec_vector_stride(inner), 6);
    CHECK_OK(ctx, gpuvec_vector_data(x, &base));
    CHECK_OK(ctx, gpuvec_vector_data(inner, &start));
    CHECK(start == (int32_t *)base + 3);
    CHECK_OK(ctx, gpuvec_vector_write(odd, 1, 2, (const int32_t[]){-3, -5}));
    CHECK_OK(ctx, gpuvec_vector_set(inner, 1, &(const int32_t){-9}));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "inner *= 10", inner));
    CHECK_VALUES(x, int32_t, 0, 1, 2, -30, 4, -5, 6, 7, 8, -90);
    CHECK_OK(ctx, gpuvec_vector_get(odd, 2, &one));
    CHECK_INT(one, -5);
    CHECK_INT(gpuvec_vector_length(view_of(x, 10, 0, 1)), 0);
}

static void overlapping_copies_read_first(gpuvec_context *ctx)
{
    gpuvec_vector *x = digits(ctx);

    CHECK_OK(ctx, gpuvec_vector_copy(view_of(x, 1, 9, 1), view_of(x, 0, 9, 1)));
    CHECK_VALUES(x, int32_t, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8);
    CHECK_OK(ctx, gpuvec_vector_copy(view_of(x, 0, 5, 2), view_of(x, 1, 5, 1)));
    CHECK_OK(ctx, gpuvec_vector_copy(x, x));
    CHECK_VALUES(x, int32_t, 0, 0, 1, 2, 2, 4, 3, 6, 4, 8);
}

static void a_new_length_outdates_views(gpuvec_context *ctx)
{
    const gpuvec_status outdated = GPUVEC_ERROR_OUTDATED;
    gpuvec_vector *x = digits(ctx);
    gpuvec_vector *head = view_of(x, 0, 2, 1);
    gpuvec_vector *nested = view_of(head, 1, 1, 1);
    gpuvec_vector *made;
    gpuvec_vector *lazy;
    int32_t one = 0;
    void *data;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "head + 1", head));
    tap_keep(lazy);
    CHECK_OK(ctx, gpuvec_vector_resize(x, 10));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "head += 1", head));
    CHECK_OK(ctx, gpuvec_vector_resize(x, 9));
    CHECK_OK(ctx, gpuvec_vector_resize(x, 10));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "head += 1", head), outdated, "head is an outdated");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x[:2] = lazy", x, lazy), outdated, "lazy is an outdated");
    CHECK_FAILS(ctx, GPUVEC_LAZY(ctx, &made, "head", head), outdated, "head is an outdated");
    CHECK_FAILS(ctx, gpuvec_vector_get(nested, 0, &one), outdated, "");
    CHECK_FAILS(ctx, gpuvec_vector_set(head, 0, &one), outdated, "");
    CHECK_FAILS(ctx, gpuvec_vector_data(head, &data), outdated, "");
    CHECK_FAILS(ctx, gpuvec_vector_view(head, 0, 1, 1, &made), outdated, "base");
    CHECK_FAILS(ctx, gpuvec_vector_copy(view_of(x, 0, 2, 1), head), outdated, "source");
    CHECK_VALUES(x, int32_t, 1, 2, 2, 3, 4, 5, 6, 7, 8, 0);
}

static void growth_outdates_views(gpuvec_context *ctx)
{
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_I32, 0, NULL);
    gpuvec_vector *none = view_of(y, 0, 0, 1);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = iota(3)", y));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "none = 1", none), GPUVEC_ERROR_OUTDATED,
                "none is an outdated");
}

static void views_follow_the_memory_through_a_swap(gpuvec_context *ctx)
{
    gpuvec_vector *a = digits(ctx);
    gpuvec_vector *b = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 7);
    gpuvec_vector *tail = view_of(a, 8, 2, 1);

    CHECK_OK(ctx, gpuvec_vector_swap(a, b));
    CHECK_OK(ctx, gpuvec_vector_clear(a));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "b *= 2", b));
    CHECK_VALUES(tail, int32_t, 16, 18);
    CHECK_OK(ctx, gpuvec_vector_clear(b));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "tail = 0", tail), GPUVEC_ERROR_OUTDATED,
                "tail is an outdated");
}

static void wrapped_memory_of_another_type_still_overlaps(gpuvec_context *ctx)
{
    gpuvec_vector *words = tap_vector(ctx, GPUVEC_U32, 4096, NULL);
    gpuvec_vector *bytes;
    void *data;
    int64_t wrong = -1;

    CHECK_OK(ctx, gpuvec_vector_data(words, &data));
    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_U8, data, 4096, &bytes));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "bytes = iota(4096); words = bytes;"
                              "wrong = count(words != iota(4096) % 256)",
                              words, bytes, &wrong));
    CHECK_INT(wrong, 0);
    gpuvec_vector_free(bytes);
}

static void host_memory_can_be_wrapped(gpuvec_context *ctx)
{
    double host[4] = {1, 2, 3, 4};
    gpuvec_vector *x;
    gpuvec_vector *nothing;

    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F64, host + 1, 2, &x));
    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F64, NULL, 0, &nothing));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x *= 10 + sum(nothing)", x, nothing));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "nothing = x", x, nothing), GPUVEC_ERROR_LENGTH, "2");
    gpuvec_vector_free(x);
    gpuvec_vector_free(nothing);
    CHECK(host[0] == 1 && host[1] == 20 && host[2] == 30 && host[3] == 4);
}

static void a_lazy_vector_has_views(gpuvec_context *ctx)
{
    gpuvec_vector *x = digits(ctx);
    gpuvec_vector *twice;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &twice, "2 * x", x));

    gpuvec_vector *odd = view_of(tap_keep(twice), 1, 5, 2);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += 100", x));
    CHECK_VALUES(view_of(odd, 1, 2, 3), int32_t, 206, 218);
    CHECK_INT(gpuvec_vector_length(view_of(twice, 10, 0, 1)), 0);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "odd = 0", odd), GPUVEC_ERROR_ARGUMENT, "lazy");
}

static void transfers_may_overlap_wrapped_memory(gpuvec_context *ctx)
{
    int32_t host[5] = {1, 2, 3, 4, 5};
    gpuvec_vector *x;

    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_I32, host, 5, &x));
    CHECK_OK(ctx, gpuvec_vector_write(x, 1, 4, host));
    CHECK_VALUES(x, int32_t, 1, 1, 2, 3, 4);
    CHECK_OK(ctx, gpuvec_vector_read(x, 2, 3, host + 1));
    CHECK_VALUES(x, int32_t, 1, 2, 3, 4, 4);
    CHECK_OK(ctx, gpuvec_vector_write(view_of(x, 0, 3, 2), 0, 3, host));
    CHECK_VALUES(x, int32_t, 1, 2, 2, 4, 3);
    gpuvec_vector_free(x);
}

static void host_memory_is_not_device_memory(gpuvec_context *ctx)
{
    double host[4] = {0};
    gpuvec_vector *x;

    CHECK_FAILS(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F64, host, 4, &x), GPUVEC_ERROR_ARGUMENT,
                "data");
    CHECK(x == NULL);
}

int main(void)
{
    static const tap_case cases[] = {
        {"views compose, and share memory", views_compose_and_share_memory, TAP_EVERYWHERE},
        {"overlapping copies read first", overlapping_copies_read_first, TAP_EVERYWHERE},
        {"a new length outdates views", a_new_length_outdates_views, TAP_EVERYWHERE},
        {"growth in a formula outdates views", growth_outdates_views, TAP_EVERYWHERE},
        {"views follow the memory through a swap", views_follow_the_memory_through_a_swap,
         TAP_EVERYWHERE},
        {"wrapped memory of another type still overlaps",
         wrapped_memory_of_another_type_still_overlaps, TAP_EVERYWHERE},
        {"host memory can be wrapped", host_memory_can_be_wrapped, TAP_CPU},
        {"a lazy vector has views, which are lazy", a_lazy_vector_has_views, TAP_EVERYWHERE},
        {"a transfer may overlap wrapped memory", transfers_may_overlap_wrapped_memory, TAP_CPU},
        {"host memory is refused as device memory", host_memory_is_not_device_memory, TAP_GPU},
    };

    return TAP_RUN(cases);
}
