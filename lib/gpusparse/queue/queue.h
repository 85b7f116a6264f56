/* SPDX-License-Identifier: MIT */
/* A queue: items that wait for a flush, in the order that they came. */
#ifndef GSP_QUEUE_H
#define GSP_QUEUE_H

#include "gpusparse/store/table.h"

#define GSP_MOST_ITEMS UINT32_MAX

typedef enum gsp_queue_kind {
    GSP_QUEUED,
    GSP_BUFFERED, /* in host memory */
    GSP_INSTANT   /* for one item */
} gsp_queue_kind;

/* Which of a queue's items give one column. */
typedef struct gsp_supply {
    size_t given;    /* how many of the items */
    size_t arriving; /* how many of those that gsp_append is to count in */
    bool pooled;     /* all those of the open pool */
} gsp_supply;

/*
 * A table of items, with codes for keys, followed by the arrays below. On the back end, actions
 * hold something only if there is a removal, a column's values only if some item gives it (and then
 * zeros for the others), and its gaps only if some do and some do not.
 */
typedef struct gsp_queue {
    gsp_queue_kind kind;
    gsp_supply *supplies; /* by column, in host memory; there whenever the table is */
    gsp_table table;
    uint32_t *low_words; /* for 64-bit keys */
    uint8_t *actions, *gaps;
    gsp_survey *survey;
    gsp_tally *tally;
    size_t bytes, count, removals;
    uint64_t first_place;   /* of its sorted items, in a batch that several ranks share */
    uint64_t survey_ticket; /* 0, or that with which the survey was posted */
    bool surveyed;          /* it is one batch, whose codes are in low_words if the survey allows */
    bool has_census;        /* that survey took one */
} gsp_queue;

uint8_t *gsp_gaps_in(const gsp_queue *queue, size_t column);
/* Refuses count more items, which messages call name, if a queue cannot take them. */
gpuvec_status gsp_check_items(const gsp_schema *schema, size_t queued, size_t count,
                              const char *name);
/* Gives the queue exactly the room for that many items, which is at least its count. */
gpuvec_status gsp_resize_queue(const gsp_schema *schema, gsp_queue *queue, size_t items);
/* Makes room for at least that many items. A queue that has items grows by half or more. */
gpuvec_status gsp_reserve_queue(const gsp_schema *schema, gsp_queue *queue, size_t items);
/* Readies the queue for count more items. */
gpuvec_status gsp_make_room(const gsp_schema *schema, gsp_queue *queue, size_t count,
                            const char *name);
/* Counts in the items written after the queue's last, which give each column as its arriving says.
 * The caller has written their actions and gaps only where those vary among them. */
gpuvec_status gsp_append(const gsp_schema *schema, gsp_queue *queue, size_t count, size_t removals);
void gsp_empty_queue(const gsp_schema *schema, gsp_queue *queue);
/* A schema gains a column only when its queues are freed. */
void gsp_free_queue(const gsp_schema *schema, gsp_queue *queue);

#endif
