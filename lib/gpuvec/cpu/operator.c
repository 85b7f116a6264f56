/* SPDX-License-Identifier: MIT */
/* A fold's operator on the CPU. */
#include "operator.h"

#include "gpuvec/program/opcodes.h"

/* A transcendental function must give here what it gives in a formula. */
static gvec_word apply(uint32_t opcode, gvec_word a, gvec_word b, gvec_word c)
{
    if (gvec_operations[opcode].cost != GVEC_COST_MATH)
        return gvec_apply(opcode, a, b, c);

    const bool wide = gvec_kind_is_wide(gvec_operations[opcode].kind);
    gvec_word groups[2][GVEC_GROUP];
    const gvec_lanes first = gvec_uniform((char *)groups[0], a, wide);
    const gvec_lanes operands[] = {first, gvec_uniform((char *)groups[1], b, wide), first, first};

    gvec_cpu_loops()->apply[opcode](groups[0], operands, 1);
    return gvec_lane(first, wide ? 8 : 4, 0);
}

gvec_word gvec_cpu_interpret(const gvec_cpu_operator *op, gvec_word a, gvec_word b)
{
    return op->plain == GVEC_YIELD ? gvec_run_operator(op->words, op->code, a, b, apply)
                                   : apply(op->plain, a, b, 0);
}

gvec_cpu_operator gvec_cpu_operator_at(const gvec_word *words, uint32_t word)
{
    const gvec_code code = gvec_decode_code(words[word]);

    return (gvec_cpu_operator){words, code, gvec_plain_operator(words, code)};
}
