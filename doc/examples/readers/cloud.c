/* SPDX-License-Identifier: MIT */
/* Reads a .pcd or .xyz header, and then the points that it describes. */
#include "cloud.h"

#include "table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    AXES = 3,
    UNSTATED = -1
};

static const table_column axes[AXES] = {
    {"x coordinate", " x ", true},
    {"y coordinate", " y ", true},
    {"z coordinate", " z ", true},
};

typedef struct cloud_layout {
    size_t at[AXES];
    size_t fields; /* on each line; 0 where a header row, or else the first point, decides */
    int64_t points, width, height; /* as a .pcd header states them */
} cloud_layout;

void cloud_free(point_cloud *cloud)
{
    free(cloud->xyz);
    memset(cloud, 0, sizeof *cloud);
}

static bool read_count(text_table *table, size_t position, const char *title, int64_t *count)
{
    return table_integer(table, position, title, count) &&
           (*count >= 0 || text_fail(table->text, "the %s is negative", title));
}

static bool read_field_names(text_table *table, cloud_layout *layout)
{
    static const char *const names[AXES] = {"x", "y", "z"};

    if (layout->fields)
        return text_fail(table->text, "a second FIELDS line");
    layout->fields = table->count - 1;
    for (int axis = 0; axis < AXES; axis++) {
        size_t found = 0;

        for (size_t i = 0; i < layout->fields; i++) {
            if (span_is(table->fields[i + 1], names[axis])) {
                layout->at[axis] = i;
                found++;
            }
        }
        if (found != 1)
            return text_fail(table->text, "FIELDS must name %s once", names[axis]);
    }
    return true;
}

/* A field with a COUNT of n takes n numbers on a line, which moves the fields after it. */
static bool read_field_counts(text_table *table, cloud_layout *layout)
{
    const cloud_layout named = *layout;

    if (table->count - 1 != named.fields)
        return text_fail(table->text, "COUNT has %zu values, but FIELDS has named %zu",
                         table->count - 1, named.fields);
    layout->fields = 0;
    for (size_t i = 0; i < named.fields; i++) {
        int64_t count;

        if (!read_count(table, i + 1, "COUNT", &count))
            return false;
        if (count > INT32_MAX)
            return text_fail(table->text, "the COUNT %" PRId64 " is too large", count);
        for (int axis = 0; axis < AXES; axis++) {
            if (named.at[axis] != i)
                continue;
            if (count != 1)
                return text_fail(table->text, "the %s must have a COUNT of 1", axes[axis].title);
            layout->at[axis] = layout->fields;
        }
        layout->fields += (size_t)count;
    }
    return true;
}

static bool finish_pcd_header(text_table *table, cloud_layout *layout)
{
    text_file *text = table->text;

    if (table->count != 2 || !span_is(table->fields[1], "ascii"))
        return text_fail(text, "only 'DATA ascii' can be read; convert a binary cloud with "
                               "pcl_convert_pcd_ascii_binary");
    if (!layout->fields)
        return text_fail(text, "the header has no FIELDS line");
    if (layout->width == UNSTATED)
        return true;
    if (layout->height > 0 && layout->width > INT64_MAX / layout->height)
        return text_fail(text, "WIDTH times HEIGHT is too large");
    if (layout->points == UNSTATED)
        layout->points = layout->width * layout->height;
    return layout->points == layout->width * layout->height ||
           text_fail(text, "POINTS is %" PRId64 ", but WIDTH times HEIGHT is %" PRId64,
                     layout->points, layout->width * layout->height);
}

static bool read_pcd_header(text_table *table, cloud_layout *layout)
{
    text_file *text = table->text;

    while (table_next_row(table)) {
        const span key = table->fields[0];

        if (span_is(key, "DATA"))
            return finish_pcd_header(table, layout);
        if (span_is(key, "FIELDS") || span_is(key, "COLUMNS"))
            read_field_names(table, layout);
        else if (span_is(key, "COUNT"))
            read_field_counts(table, layout);
        else if (span_is(key, "POINTS"))
            read_count(table, 1, "number of POINTS", &layout->points);
        else if (span_is(key, "WIDTH"))
            read_count(table, 1, "WIDTH", &layout->width);
        else if (span_is(key, "HEIGHT"))
            read_count(table, 1, "HEIGHT", &layout->height);
        else if (!span_is(key, "VERSION") && !span_is(key, "SIZE") && !span_is(key, "TYPE") &&
                 !span_is(key, "VIEWPOINT"))
            text_fail(text,
                      "'%s' is not a .pcd header entry, and no DATA line has ended the header",
                      text_show(text, key));
    }
    return text_fail(text, "the file ends before its DATA line");
}

static bool read_header(text_table *table, cloud_layout *layout)
{
    text_file *text = table->text;
    const text_place start = text->place;
    span line;

    /* Its banner would pass for a comment, and its entries for points. */
    if (text_next_line(text, &line) && span_starts(line, "%%MatrixMarket"))
        return text_fail(text, "this is a Matrix Market file, not a point cloud");
    text->place = start;

    const span first = table_next_row(table) ? table->fields[0] : span_of("");

    if (span_is(first, "ply"))
        return text_fail(text, "this is a PLY file; save it as .xyz or as ASCII .pcd");
    text->place = start;
    if (span_is(first, "VERSION") || span_is(first, "FIELDS") || span_is(first, "COLUMNS") ||
        span_ends(span_of(text->name), ".pcd"))
        return read_pcd_header(table, layout);
    return table_find_columns(table, axes, AXES, layout->at);
}

static bool read_point(text_table *table, cloud_layout *layout, double *point)
{
    text_file *text = table->text;

    for (int axis = 0; axis < AXES; axis++) {
        if (!table_real(table, layout->at[axis], axes[axis].title, &point[axis]))
            return false;
        if (isinf(point[axis]))
            return text_fail(text, "the %s '%s' is not finite", axes[axis].title,
                             text_show(text, table->fields[layout->at[axis]]));
    }
    /* Under a header, only separators can show that a field is empty. */
    if (table->header_count && table->separator != ' ')
        return true;
    if (!layout->fields) {
        layout->fields = table->header_count ? table->header_count : table->count;
        if (!table->header_count && table->count > AXES)
            text_note(text, "the first 3 of %zu fields are taken as x, y and z", table->count);
    }
    return table->count == layout->fields ||
           text_fail(text, "%zu fields, where a point of this file has %zu", table->count,
                     layout->fields);
}

static bool add_point(text_file *text, point_cloud *cloud, const double *point)
{
    const size_t size = AXES * sizeof *point;
    double *xyz = (double *)text_grow(text, cloud->xyz, size, cloud->count, &cloud->capacity);

    if (!xyz)
        return false;
    cloud->xyz = xyz;
    memcpy(xyz + AXES * cloud->count++, point, size);
    return true;
}

static void read_points(text_table *table, cloud_layout *layout, point_cloud *cloud)
{
    text_file *text = table->text;
    size_t misses = 0, first_miss = 0;
    int64_t found = 0;
    double point[AXES];

    for (; table_next_row(table) && read_point(table, layout, point); found++) {
        if (found == layout->points)
            text_fail(text, "more points than the %" PRId64 " that the header declares", found);
        else if (!isnan(point[0]) && !isnan(point[1]) && !isnan(point[2]))
            add_point(text, cloud, point);
        else if (misses++ == 0)
            first_miss = text->place.line;
    }
    if (found < layout->points)
        text_fail(text,
                  "the file ends after %" PRId64 " of the %" PRId64
                  " points that the header declares",
                  found, layout->points);
    if (cloud->count == 0)
        text_fail(text, "the file holds no points%s", misses ? " but NaN" : "");
    if (misses > 0) {
        text->place.line = first_miss;
        text_note(text, "points with a NaN are left out (%zu of %" PRId64 ")", misses, found);
    }
}

bool cloud_read(text_file *text, point_cloud *cloud)
{
    cloud_layout layout = {{0, 0, 0}, 0, UNSTATED, UNSTATED, 1};
    text_table table;

    memset(cloud, 0, sizeof *cloud);
    table_open(&table, text);
    if (read_header(&table, &layout))
        read_points(&table, &layout, cloud);
    if (table_close(&table))
        return true;
    cloud_free(cloud);
    return false;
}
