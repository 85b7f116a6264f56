/* SPDX-License-Identifier: MIT */
/* Reads a point cloud from an ASCII .pcd file, or from a table of x, y and z. */
#ifndef CLOUD_H
#define CLOUD_H

#include "text.h"

typedef struct point_cloud {
    double *xyz; /* x y z x y z ..., all finite */
    size_t count;
    size_t capacity;
} point_cloud;

/* Tells the two formats apart by their contents. Points with a NaN, which is how scanners record a
 * miss, are left out with a note. On failure the cloud is empty. */
bool cloud_read(text_file *text, point_cloud *cloud);
void cloud_free(point_cloud *cloud);

#endif
