/* SPDX-License-Identifier: MIT */
/* A fold's operator on the CPU. The commonest run inline. */
#ifndef GVEC_CPU_OPERATOR_H
#define GVEC_CPU_OPERATOR_H

#include "machine.h"

typedef struct gvec_cpu_operator {
    const gvec_word *words;
    gvec_code code;
    uint32_t plain;
} gvec_cpu_operator;

/* word is the one of the header that describes it. */
gvec_cpu_operator gvec_cpu_operator_at(const gvec_word *words, uint32_t word);
gvec_word gvec_cpu_interpret(const gvec_cpu_operator *op, gvec_word a, gvec_word b);

static inline __attribute__((always_inline)) gvec_word gvec_cpu_operate(const gvec_cpu_operator *op,
                                                                        gvec_word a, gvec_word b)
{
#define GVEC_RUN_IF_PLAIN(name, k, result)                                                         \
    if (op->plain == GVEC_##name##_##k)                                                            \
        return GVEC_ON_WORDS(name, k, result, a, b, 0);
    GVEC_PLAIN_OPERATORS(GVEC_RUN_IF_PLAIN)
    return op->code.count ? gvec_cpu_interpret(op, a, b) : a;
}

#endif
