/* SPDX-License-Identifier: MIT */
/* The arrays of a saved map, which gpusparse_map_save(3) describes. */
#ifndef GSP_FORMAT_H
#define GSP_FORMAT_H

#define GSP_VERSION_ARRAY "gpusparse_format"
#define GSP_KEYS_ARRAY "keys"
/* Each is followed by a column's name. */
#define GSP_VALUES_FOLDER "values/"
#define GSP_BACKGROUNDS_FOLDER "backgrounds/"
#define GSP_REDUCERS_FOLDER "reducers/"
#define GSP_MASKS_FOLDER "masks/"
#define GSP_ARRAY_SUFFIX ".npy"

enum {
    GSP_FORMAT_VERSION = 1,
    GSP_MAP_ARRAYS = 2,
    GSP_COLUMN_ARRAYS = 4,
    GSP_LONGEST_TEXT = 4000,                          /* of a column's name or reducer */
    GSP_ARRAY_NAME_BYTES = 3 * GSP_LONGEST_TEXT + 32, /* libzip may turn a byte into three */
    GSP_CHUNK_BYTES = 1 << 20                         /* that pass through the host at a time */
};

#endif
