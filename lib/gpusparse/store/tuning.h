/* SPDX-License-Identifier: MIT */
/* The thresholds by which a map chooses its paths, and counts of the paths taken, for tests. This
 * header is not installed, and its symbol is outside the ABI promise. */
#ifndef GPUSPARSE_TUNING_H
#define GPUSPARSE_TUNING_H

#include <gpusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gsp_path {
    GSP_PATH_SMALL_SORT,    /* a small batch, sorted without a look at its keys */
    GSP_PATH_NO_SORT,       /* a batch already in order */
    GSP_PATH_NARROW_SORT,   /* a radix sort on 32-bit keys */
    GSP_PATH_WIDE_SORT,     /* a radix sort on 64-bit keys */
    GSP_PATH_RANK_SORT,     /* few distinct 64-bit keys, sorted by their ranks */
    GSP_PATH_TOP_SORT,      /* well-spread ones, sorted by their top bits */
    GSP_PATH_CONDENSED,     /* few keys, whose items were folded with no sort */
    GSP_PATH_TINY,          /* the whole flush was one launch */
    GSP_PATH_TOO_MANY_KEYS, /* ranking was given up */
    GSP_PATH_NOT_CONDENSED, /* so was condensing */
    GSP_PATH_PARTITIONED,   /* the items were shared out in parts, to be condensed */
    GSP_PATH_MANY_DISTINCT, /* the keys that were ranked or condensed were no small batch */
    GSP_PATH_LONG_TIES,     /* keys that shared their top bits were sorted at the side */
    GSP_PATH_SORT_AGAIN,    /* there were so many of them that all were sorted again */
    GSP_PATH_VALUES_RIDE,   /* the only input, of 4 or 8 bytes an item, was sorted with its keys */
    GSP_PATH_LONG_RUNS,     /* some key had many items: any with 128, and none with under 33 */
    GSP_PATH_FIRST_FILL,    /* the map was empty */
    GSP_PATH_IN_PLACE,      /* no entry moved */
    GSP_PATH_TAIL_START,    /* new keys became the tail */
    GSP_PATH_TAIL_MERGE,    /* the tail was merged with new keys, or lost removed ones */
    GSP_PATH_HEAD_MERGE,    /* a flush merged everything into the head */
    GSP_PATH_ABSORB,        /* it did so in the same pass as its fold */
    GSP_PATH_MERGE_FIRST,   /* it did so before its fold, so that new wide rows were written once */
    GSP_PATH_MARK_REMOVED,  /* a flush left entries of the head marked as removed */
    GSP_PATH_REVIVE,        /* a marked entry's key was inserted again */
    GSP_PATH_SETTLE,        /* a call that hands out order merged the head and the tail */
    GSP_PATH_INDEX,         /* the head got an index */
    GSP_PATHS
} gsp_path;

typedef struct gsp_tuning {
    size_t small_batch;     /* the most items that are a small batch; it may only be lowered */
    size_t short_tail;      /* a tail up to this length always stays, where there is room for it */
    size_t indexed_head;    /* the fewest entries that get an index; at least 1 */
    size_t tiny_batch;      /* the most items that are a tiny batch; it may only be lowered */
    size_t sampled_batch;   /* the fewest whose 64-bit keys are ranked or sampled; at least 16 */
    size_t condensed_batch; /* the fewest that may be condensed */
    size_t group_keys;      /* the most keys that are condensed in one part, if they have room */
    size_t group_bytes;     /* the most shared memory in which wide values are condensed whole */
    uint64_t taken[GSP_PATHS];
} gsp_tuning;

/* The map's own, to read and change between calls. */
GPUVEC_API gsp_tuning *gpusparse_private_tuning(gpusparse_map *map);

#ifdef __cplusplus
}
#endif

#endif
