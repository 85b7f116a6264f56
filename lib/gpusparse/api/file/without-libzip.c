/* SPDX-License-Identifier: MIT */
/* Stands in for this folder's other files in a build without libzip. */
#include "gpusparse/api/arguments.h"

static gpuvec_status refuse(gpuvec_context *ctx, const char *verb)
{
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_IO,
                               "cannot %s a map: libgpusparse was built without libzip; install "
                               "that (libzip-dev), and configure and build again",
                               verb);
}

gpuvec_status gpusparse_map_save(gpusparse_map *map, const char *path)
{
    const gpuvec_status status = gsp_enter(map);

    (void)path;
    return status == GPUVEC_OK ? refuse(map->ctx, "save") : status;
}

gpuvec_status gpusparse_map_open(gpuvec_context *ctx, const char *path, gpusparse_map **map)
{
    const gpuvec_status status = gpuvec_private_enter(ctx);

    (void)path;
    if (map)
        *map = NULL;
    return status == GPUVEC_OK ? refuse(ctx, "open") : status;
}
