/* SPDX-License-Identifier: MIT */
/* Complex numbers as arguments, in views, in the algorithms and in a map. */
#include <complex.h>
#include <gpusparse-view.h>

#include "scratch-files.h"
#include "sparse/files.h"
#include "sparse/maps.h"
#include "typed.h"

#define THREE "complex(1, 2), complex(3, -4), complex(5, 6)"

static void numbers_go_by_address(gpuvec_context *ctx)
{
    gpuvec_vector *x = F32(1, 2), *lazy = NULL;
    double complex a = COMPLEX(0, 1);
    float complex r = 0;
    double after = 0;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "a * x", &a, x));
    CHECK_INT(gpuvec_vector_type(tap_keep(lazy)), GPUVEC_C64);
    for (int round = 1; round <= 2; round++) {
        a = COMPLEX(round, 2 * round);
        EVAL("r += a * sum(x); after = imag(r)", &r, &a, x, &after);
    }
    CHECK(r == COMPLEX(9, 18) && after == 18);
    CHECK_LIST(lazy, "complex(0, 1), complex(0, 2)");

    const double complex *absent = NULL;

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "r = absent", &r, absent), GPUVEC_ERROR_ARGUMENT, "absent");
    absent = &a;
    REFUSES("is a number", "absent = 1", absent);
}

static void views_and_transfers(gpuvec_context *ctx)
{
    gpuvec_vector *z = TYPED(C128, THREE), *ends = NULL;
    double complex host[] = {COMPLEX(7, 8), COMPLEX(9, 10)};

    CHECK_OK(ctx, gpuvec_vector_view(z, 0, 2, 2, &ends));
    CHECK_OK(ctx, gpuvec_vector_write(tap_keep(ends), 0, 2, host));
    EVAL("ends = z[1:]", ends, z);
    CHECK_OK(ctx, gpuvec_vector_read(ends, 0, 2, host));
    CHECK(host[0] == COMPLEX(3, -4) && host[1] == COMPLEX(9, 10));
    CHECK_OK(ctx, gpuvec_vector_resize(z, 4));
    CHECK_LIST(z, "complex(3, -4), complex(3, -4), complex(9, 10), 0");
    CHECK_FAILS(ctx, gpuvec_vector_copy(EMPTY(GPUVEC_F64), z), GPUVEC_ERROR_FORMULA, "is real");
}

static void algorithms_take_a_part_at_a_time(gpuvec_context *ctx)
{
    gpuvec_vector *z = TYPED(C64, THREE), *out = EMPTY(GPUVEC_C128), *sums = EMPTY(GPUVEC_C64);
    gpuvec_vector *keys = I32(4, 4, 9), *turned = NULL, *mask = NULL;
    double complex total = COMPLEX(1, 1);
    size_t count = 0;

    CHECK_OK(ctx, gpuvec_reduce(z, "sum", GPUVEC_ARG(&total), GPUVEC_ARG(&total)));
    CHECK(total == COMPLEX(10, 5));
    CHECK_OK(ctx, gpuvec_scan(z, "sum", GPUVEC_SCAN_EXCLUSIVE, out));
    CHECK_LIST(out, "0, complex(1, 2), complex(4, -2)");
    CHECK_OK(ctx, gpuvec_scan(keys, "sum", GPUVEC_SCAN_INCLUSIVE, out));
    CHECK_LIST(out, "4, 8, 17");
    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, z, NULL, "sum", keys, sums, &count, NULL));
    CHECK_LIST(sums, "complex(4, -2), complex(5, 6)");
    CHECK_LIST(keys, "4, 9, 9");

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &turned, "z * complex(0, -1)", z));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &mask, "imag(z) > 0", z));
    CHECK_OK(ctx, gpuvec_select(tap_keep(turned), tap_keep(mask), z, &count, NULL));
    CHECK_INT(count, 2);
    CHECK_LIST(z, "complex(2, -1), complex(6, -5), complex(5, 6)");

    CHECK_FAILS(ctx, gpuvec_scan(z, "prod", GPUVEC_SCAN_INCLUSIVE, out), GPUVEC_ERROR_FORMULA,
                "sum, first or last");
    CHECK_FAILS(ctx, gpuvec_scan(z, "sum", GPUVEC_SCAN_INCLUSIVE, keys), GPUVEC_ERROR_FORMULA,
                "is real");
    CHECK_FAILS(ctx, gpuvec_reduce_by_key(z, NULL, NULL, NULL, NULL, NULL, &count, NULL),
                GPUVEC_ERROR_ARGUMENT, "cannot be complex");
}

static gpusparse_map *filled_map(gpuvec_context *ctx)
{
    gpusparse_map *map = NULL;
    const float complex background = 7 + 8 * I;

    CHECK_OK(ctx, gpusparse_map_new(ctx, GPUVEC_I32, &map));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "sum", GPUVEC_C128, 1, "sum"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "wide", GPUVEC_C64, 2, "last"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "low", GPUVEC_I32, 1, "min"));
    CHECK_OK(ctx, gpusparse_map_add_column(map, "at", GPUVEC_C64, 1, "at_min(low)"));
    CHECK_OK(ctx, gpusparse_map_set_background(map, "wide", &background));
    INSERT(map, I32(9, 4, 9), TYPED(C128, THREE), TYPED(C64, "complex(1, 2)"), I32(1, 2, 3),
           TYPED(C64, THREE));
    FLUSH(map);
    return map;
}

static void check_and_free(gpuvec_context *ctx, gpusparse_map *map)
{
    float complex background = 0;
    size_t width = 0;

    CHECK_LIST(column_of(map, "sum"), "complex(3, -4), complex(6, 8)");
    CHECK_LIST(column_of(map, "at"), "complex(3, -4), complex(1, 2)");
    CHECK_LIST(values_at(map, I32(9, 5), "wide", GPUVEC_C64),
               "complex(1, 2), complex(1, 2), complex(7, 8), complex(7, 8)");
    CHECK_OK(ctx, gpusparse_map_background(map, "wide", &background));
    CHECK_OK(ctx, gpusparse_map_column_info(map, 1, NULL, NULL, &width, NULL, NULL));
    CHECK(background == COMPLEX(7, 8) && width == 2);
    gpusparse_map_free(map);
}

static void columns_fold(gpuvec_context *ctx)
{
    gpusparse_map *map = filled_map(ctx), *clone = NULL;
    gpusparse_column_view view;

    CHECK_OK(ctx, gpusparse_map_clone(map, ctx, &clone));
    check_and_free(ctx, clone);
    CHECK_OK(ctx, gpusparse_map_column_view(map, "sum", GPUSPARSE_VIEW_VERSION, &view));
    CHECK(view.type == GPUVEC_F64 && view.width == 2 && !view.has_row);
    CHECK_FAILS(ctx, gpusparse_map_set_reducer(map, "sum", "max"), GPUVEC_ERROR_FORMULA,
                "'sum' is complex");
    CHECK_OK(ctx, gpusparse_map_add_column(map, "set", GPUVEC_BOOL, 2, "or"));
    CHECK_FAILS(ctx, gpusparse_map_set_mask(map, "sum", "set"), GPUVEC_ERROR_ARGUMENT,
                "complex column takes no mask");
    check_and_free(ctx, map);
}

static void columns_are_saved(gpuvec_context *ctx)
{
    if (!can_save_maps() || !scratch_enter())
        return;

    gpusparse_map *map = filled_map(ctx), *opened = NULL;

    CHECK_OK(ctx, gpusparse_map_add_column(map, "half", GPUVEC_F16, 1, "count"));
    INSERT(map, I32(4, 4), NULL, NULL, NULL, NULL, NULL);
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_map_save(map, "a.npz"));
    gpusparse_map_free(map);
    if (CHECK_OK(ctx, gpusparse_map_open(ctx, "a.npz", &opened))) {
        CHECK_LIST(column_of(opened, "half"), "2, 0");
        check_and_free(ctx, opened);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"numbers go by address, and a lazy vector keeps their value", numbers_go_by_address,
         TAP_BACKENDS},
        {"views and transfers count whole elements", views_and_transfers, TAP_BACKENDS},
        {"the algorithms take a part at a time", algorithms_take_a_part_at_a_time, TAP_BACKENDS},
        {"a map's columns fold, and have backgrounds", columns_fold, TAP_BACKENDS},
        {"they are saved and opened", columns_are_saved, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}
