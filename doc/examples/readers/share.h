/* SPDX-License-Identifier: MIT */
/* Reads one of several equal stretches of a file of matrix entries. */
#ifndef SHARE_H
#define SHARE_H

#include "entries.h"

typedef struct entry_share {
    entry_list list;
    int64_t declared, found; /* a matrix's lines of entries, in the whole file and in this share */
    text_file head;          /* closed; it has the notes on the lines before the entries */
} entry_share;

/* False, with an empty list, if only a reading of the whole file can judge it: it is compressed, a
 * pipe, a dense array, has decimal commas, or has a mistake or a remark among its entries. */
bool share_read(const char *path, edge_direction direction, int part, int parts,
                entry_share *share);

#endif
