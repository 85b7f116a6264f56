/* SPDX-License-Identifier: MIT */
/* What a stretch of a fold's items leaves unfinished, and how two neighbouring stretches join. */
#ifndef GVEC_PROGRAM_STRETCH_H
#define GVEC_PROGRAM_STRETCH_H

#ifndef __CUDACC_RTC__
#include "element.h"
#endif

enum {
    GVEC_HAS_LEAD = 1,
    GVEC_HAS_START = 2,
    GVEC_HAS_TRAIL = 4
};

typedef struct gvec_stretch {
    gvec_word lead;   /* the fold of the items before the first segment that starts here */
    gvec_word trail;  /* the fold from the last such start onwards */
    int64_t position; /* that last segment's number */
    uint64_t has;     /* operators have no identity, so each part may be absent */
} gvec_stretch;

/*
 * Defines `name`, which appends right to left, and writes the segment that this completes. An empty
 * segment gives empty(owner). That, combine(owner, a, b) and write(owner, position, value) are the
 * executor's.
 */
#define GVEC_DEFINE_JOIN(name, owner_type, combine, write, empty)                                  \
    GVEC_ELEMENT_INLINE gvec_stretch name(owner_type owner, gvec_stretch left, gvec_stretch right) \
    {                                                                                              \
        const bool started = (left.has & GVEC_HAS_START) != 0;                                     \
        const uint64_t open_part = started ? GVEC_HAS_TRAIL : GVEC_HAS_LEAD;                       \
        gvec_word open = started ? left.trail : left.lead;                                         \
        if (right.has & GVEC_HAS_LEAD) {                                                           \
            open = left.has & open_part ? combine(owner, open, right.lead) : right.lead;           \
            left.has |= open_part;                                                                 \
        }                                                                                          \
        if (started)                                                                               \
            left.trail = open;                                                                     \
        else                                                                                       \
            left.lead = open;                                                                      \
        if (!(right.has & GVEC_HAS_START))                                                         \
            return left;                                                                           \
        if (started)                                                                               \
            write(owner, left.position, left.has &GVEC_HAS_TRAIL ? open : empty(owner));           \
        right.lead = left.lead;                                                                    \
        right.has = (right.has & ~(uint64_t)GVEC_HAS_LEAD) | (left.has & GVEC_HAS_LEAD);           \
        return right;                                                                              \
    }

#endif
