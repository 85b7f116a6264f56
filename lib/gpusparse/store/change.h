/* SPDX-License-Identifier: MIT */
/* Applies a change to the set of keys, by merging. */
#ifndef GSP_CHANGE_H
#define GSP_CHANGE_H

#include "store.h"

/* What a batch does to the set of keys. */
typedef struct gsp_change {
    gsp_counts counts;
    size_t items;
    bool settles;         /* it must leave no tail and no marks */
    bool moves_only_keys; /* of the fresh rows, in a merge with a lone head */
} gsp_change;

/* Whether the change would rewrite a head that has no tail. */
bool gsp_merges_lone_head(const gsp_store *store, const gsp_change *change);
/* Whether that many fresh keys, from as many items, would stay in the tail. */
bool gsp_tail_has_room(const gsp_store *store, size_t fresh);
/* Allocates what gsp_merge needs for that change, or for one with fewer fresh keys. */
gpuvec_status gsp_prepare_merge(gsp_store *store, const gsp_change *change);
/* Takes the fresh rows in, and lets marked entries go or stay. */
gpuvec_status gsp_merge(gsp_store *store, const gsp_change *change, gsp_rows fresh);
/* Makes slots equal positions. */
gpuvec_status gsp_settle(gsp_store *store);
/* Drops the entries whose flags are set from a settled store that is not empty. It waits. */
gpuvec_status gsp_drop_flagged(gsp_store *store, const uint8_t *drops);

#endif
