/* SPDX-License-Identifier: MIT */
/* A map's columns. */
#ifndef GSP_COLUMN_H
#define GSP_COLUMN_H

#include "map.h"

/* Adds a column like one of another map's, to a map that has no memory for entries or items. It
 * does not yet have its mask or its leader, which may come later. */
gpuvec_status gsp_clone_column(gpusparse_map *map, const gsp_column *column);

#endif
