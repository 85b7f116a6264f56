/* SPDX-License-Identifier: MIT */
/* What the tests of saved maps share. */
#include "config.h"

#include "files.h"
#include "maps.h"

bool has_libzip(void)
{
#ifdef HAVE_LIBZIP
    return true;
#else
    return false;
#endif
}

bool can_save_maps(void)
{
    if (!has_libzip())
        tap_skip("libzip");
    return has_libzip();
}

gpusparse_map *sample_map(gpuvec_context *ctx)
{
    const column_spec columns[] = {
        {"mass", GPUVEC_F64, 1, "a + b + 1", -1, NULL},
        {"set", GPUVEC_BOOL, 2, "or", 0, NULL},
        {"größe/x", GPUVEC_I16, 2, "max", 0, "set"},
        {"visits", GPUVEC_U32, 1, "count", 0, NULL},
    };
    const int64_t keys[] = {40, -5, 40};
    const double mass[] = {0.5, 2, 3};
    const uint8_t set[][2] = {{1, 0}, {0, 2}, {1, 0}};
    const int16_t sizes[][2] = {{1, 2}, {3, 4}, {5, 6}};
    gpusparse_map *map = map_of(ctx, GPUVEC_I64, columns, COUNT_OF(columns));

    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "größe/x", (int16_t[]){-7, -8}));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        CHECK_OK(ctx, gpusparse_insert_one(map, &keys[i],
                                           LIST(const void *, &mass[i], set[i], sizes[i])));
    FLUSH(map);
    return map;
}
