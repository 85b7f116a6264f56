/* SPDX-License-Identifier: MIT */
/* map-file print PATH prints any saved map, and map-file sample PATH saves the sample. */
#include "files.h"
#include "maps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_elements(const char *label, gpuvec_type type, const void *elements, size_t count)
{
    printf("%s", label);
    for (size_t i = 0; i < count; i++) {
        const cell value = cell_load(type, elements, i);
        double real;

        memcpy(&real, &value, sizeof real);
        printf(" %g", type == GPUVEC_F32 || type == GPUVEC_F64 ? real : (double)(int64_t)value);
    }
    printf("\n");
}

static bool print_column(gpusparse_map *map, size_t index, size_t entries)
{
    column_spec spec;

    if (gpusparse_map_column_info(map, index, &spec.name, &spec.type, &spec.width, &spec.reducer,
                                  &spec.mask))
        return false;

    const size_t row_bytes = spec.width * gpuvec_type_size(spec.type);
    char *rows = tap_allocate(entries + 1, row_bytes);
    const bool got = !gpusparse_map_background_row(map, spec.name, rows) &&
                     !gpusparse_export(map, spec.name, 0, entries, rows + row_bytes);

    printf("%s: %zu %s, by %s, mask %s\n", spec.name, spec.width, gpuvec_type_name(spec.type),
           spec.reducer, spec.mask ? spec.mask : "none");
    print_elements("  background", spec.type, rows, spec.width);
    print_elements("  values", spec.type, rows + row_bytes, entries * spec.width);
    free(rows);
    return got;
}

static bool print_map(gpusparse_map *map)
{
    const size_t entries = size_of(map);
    void *keys = tap_allocate(entries, sizeof(uint64_t));
    gpuvec_type type = GPUVEC_I64;
    size_t columns = 0;
    bool got = !gpusparse_map_key_type(map, &type) && !gpusparse_map_column_count(map, &columns) &&
               !gpusparse_export(map, NULL, 0, entries, keys);

    print_elements(gpuvec_type_name(type), type, keys, entries);
    for (size_t i = 0; got && i < columns; i++)
        got = print_column(map, i, entries);
    free(keys);
    return got;
}

int main(int argc, char **argv)
{
    gpuvec_context *ctx = NULL;
    gpusparse_map *map = NULL;
    bool done = argc == 3 && !gpuvec_context_new(NULL, &ctx);

    if (done && strcmp(argv[1], "sample") == 0) {
        map = sample_map(ctx);
        done = !gpusparse_map_save(map, argv[2]);
    } else if (done) {
        done = !gpusparse_map_open(ctx, argv[2], &map) && print_map(map);
    }
    if (!done)
        fprintf(stderr, "%s\n",
                argc == 3 ? gpuvec_context_error(ctx) : "usage: map-file print|sample PATH");
    gpusparse_map_free(map);
    gpuvec_context_free(ctx);
    return !done;
}
