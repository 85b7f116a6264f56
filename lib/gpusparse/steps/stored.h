/* SPDX-License-Identifier: MIT */
/* The steps that read and maintain the stored entries. */
#ifndef GSP_STORED_H
#define GSP_STORED_H

#include "runs.h"

/* For each element. */
typedef struct gsp_fill_step {
    void *array;
    uint64_t bits;
    uint32_t size;
} gsp_fill_step;

GVEC_INLINE void gsp_fill_at(const gsp_fill_step *step, uint64_t i)
{
    gsp_put(step->array, step->size, i, step->bits);
}

/* For each element after the first period of them, which it repeats. */
typedef struct gsp_repeat_step {
    void *array;
    uint64_t period;
    uint32_t size;
} gsp_repeat_step;

GVEC_INLINE void gsp_repeat_at(const gsp_repeat_step *step, uint64_t i)
{
    const uint64_t element = i - gsp_row_of(i, step->period) * step->period;

    gsp_put(step->array, step->size, step->period + i, gsp_get(step->array, step->size, element));
}

/* For each word that has marks from the slot first on: clears those. */
typedef struct gsp_unmark_step {
    uint32_t *removed;
    uint64_t first;
} gsp_unmark_step;

GVEC_INLINE void gsp_unmark_at(const gsp_unmark_step *step, uint64_t i)
{
    step->removed[step->first / 32 + i] &= i ? 0 : (1U << step->first % 32) - 1;
}

/* For each key but the first: keeps the complement of the first index that does not ascend. */
typedef struct gsp_ascent_step {
    const void *keys;
    uint32_t key_type;
    uint64_t *not_first;
} gsp_ascent_step;

GVEC_INLINE void gsp_ascent_at(const gsp_ascent_step *step, uint64_t i)
{
    if (gpusparse_code_at_(step->keys, step->key_type, i) >=
        gpusparse_code_at_(step->keys, step->key_type, i + 1))
        gsp_atomic_max(step->not_first, ~(i + 1));
}

typedef struct gsp_source {
    const void *values;
    const uint8_t *mask;
    gsp_background background;
    uint64_t width;
    uint32_t size;
} gsp_source;

GVEC_INLINE uint64_t gsp_element_at(const gsp_source *source, int64_t slot, uint64_t element)
{
    const uint64_t at = (uint64_t)slot * source->width + element;

    if (slot < 0 || (source->mask && !source->mask[at]))
        return gsp_background_at(source->background, source->size, element);
    return gsp_get(source->values, source->size, at);
}

/* For each element of out. Its rows come from slots, else from order, else from first on. */
typedef struct gsp_gather_step {
    gsp_source source;
    const int64_t *slots;
    const uint32_t *order;
    uint64_t first;
    void *out;
} gsp_gather_step;

GVEC_INLINE void gsp_gather_at(const gsp_gather_step *step, uint64_t i)
{
    const uint64_t row = gsp_row_of(i, step->source.width);
    const int64_t slot = step->slots   ? step->slots[row]
                         : step->order ? (int64_t)step->order[row]
                                       : (int64_t)(step->first + row);

    gsp_put(step->out, step->source.size, i,
            gsp_element_at(&step->source, slot, i - row * step->source.width));
}

typedef enum gsp_answer {
    GSP_ANSWER_VALUE, /* of a scalar column */
    GSP_ANSWER_PRESENCE,
    GSP_ANSWER_SLOT,
    GSP_ANSWER_LOWER_BOUND,
    GSP_ANSWER_TARGET
} gsp_answer;

/* For each key. */
typedef struct gsp_lookup_step {
    gpusparse_view store;
    gsp_source source;
    const void *keys; /* NULL stands for the one key that has this code */
    uint64_t code;
    gsp_answer answer;
    void *out;
} gsp_lookup_step;

/* Any answer but a lower bound, from the slot that has the key, or -1. */
GVEC_INLINE void gsp_answer_slot(const gsp_lookup_step *step, uint64_t i, int64_t slot)
{
    if (slot >= 0 && !gpusparse_view_holds(&step->store, (uint64_t)slot))
        slot = -1;
    if (step->answer == GSP_ANSWER_VALUE)
        gsp_put(step->out, step->source.size, i, gsp_element_at(&step->source, slot, 0));
    else if (step->answer == GSP_ANSWER_PRESENCE)
        gsp_put(step->out, 1, i, slot >= 0);
    else if (step->answer == GSP_ANSWER_SLOT)
        gsp_put(step->out, 8, i, (uint64_t)slot);
    else
        gsp_put(step->out, 8, i,
                slot < 0 ? gsp_target(GSP_ABSENT, 0) : gsp_target(GSP_STORED, (uint64_t)slot));
}

GVEC_INLINE void gsp_lookup_at(const gsp_lookup_step *step, uint64_t i)
{
    const uint64_t code =
        step->keys ? gpusparse_code_at_(step->keys, step->store.key_type, i) : step->code;

    if (step->answer == GSP_ANSWER_LOWER_BOUND)
        gsp_put(step->out, 8, i, gpusparse_search_head_(&step->store, code));
    else
        gsp_answer_slot(step, i, gpusparse_search_(&step->store, code));
}

#endif
