/* SPDX-License-Identifier: MIT */
/* A family is one job at any size: its formula, its answer, its peer and the shapes it comes in. */
#ifndef FAMILY_H
#define FAMILY_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PROBLEM_AXES = 3
};

typedef struct family family;
struct contest_terms;
struct trial;

/* How a problem's data are laid out or distributed, if its family has a choice. */
typedef enum data_variant {
    VARIANT_ONLY,
    VARIANT_5_POINT,
    VARIANT_7_POINT,
    VARIANT_27_POINT,
    VARIANT_BANDED,
    VARIANT_POWER_LAW,
    VARIANT_GIANT_ROWS,
    VARIANT_WHOLE_SET,
    VARIANT_BOUNDARY,
    VARIANT_EVEN,
    VARIANT_NORMAL,
    VARIANT_SKEWED,
    VARIANT_HOT,
    VARIANT_FEW,
    VARIANT_RUNS,
    VARIANT_ASCENDING,
    VARIANT_DESCENDING,
    VARIANT_INCLUSIVE,
    VARIANT_EXCLUSIVE,
    VARIANT_DISTINCT,
    VARIANT_NEARLY_SORTED,
    VARIANT_OUTLIER,
    VARIANT_CLUSTERS,
    VARIANT_LINEAR,
    VARIANT_PACKED,
    VARIANTS
} data_variant;

/* What a variant adds to a workload's name, such as "-skewed". */
const char *variant_suffix(data_variant which);

typedef struct problem {
    const family *family;
    gpuvec_type type;
    size_t extent[PROBLEM_AXES]; /* outermost first, with leading ones for axes that it lacks */
    int64_t number;              /* an exponent, a divisor or a position, if the family has one */
    data_variant variant;
    gpuvec_type key_type; /* a map's; GPUVEC_BOOL, which is 0, if the job has none */
} problem;

/* Each operand has an element for each of the problem's, and starts as operand_element says. */
typedef enum operand {
    OPERAND_X,
    OPERAND_Y,
    OPERAND_OUT,
    OPERANDS
} operand;

typedef struct operands {
    gpuvec_context *ctx;
    const problem *problem;
    gpuvec_vector *x, *y, *out;
    void *data[OPERANDS]; /* the same memory, for the peer */
} operands;

typedef struct position {
    size_t along[PROBLEM_AXES];
} position;

/* A peer on the GPU whose right answer differs from ours, as another generator's does. */
typedef struct rival {
    const char *name;
    void (*run)(const operands *on);
    bool (*is_right)(const operands *on);
} rival;

struct family {
    const char *name;
    double target;
    /* Shapes about as many elements as asked. Each call of random_between advances the state. */
    problem (*draw)(uint64_t *state, size_t elements);
    /* For a job on a GPU that makes its own operands, checks and peers. It replaces all below. */
    void (*contest)(const struct contest_terms *terms, struct trial *one);
    /* Changes the inputs before anything runs. It may be NULL. */
    gpuvec_status (*prepare)(const operands *on);
    /* Queues the job. A second run must leave what the first did. */
    gpuvec_status (*run)(const operands *on);
    /* The element of out at a position, computed on the host. */
    double (*expected)(const problem *job, position at);
    /* Errors are measured against the expected value's magnitude plus this. */
    double error_floor;
    /* The result is one i64 in place of an array. */
    bool gives_position;
    /* The peer is the limit, unless a kernel is: a copy that moves this many arrays' bytes. */
    unsigned arrays_moved;
    void (*kernel)(const operands *on);
    /* If there are any, the fastest of these is the peer instead. The last has no name. */
    const rival *rivals;
    /* The peer on the CPU, for f32. It may be NULL. */
    void (*loop)(const operands *on);
};

static inline size_t problem_elements(const problem *job)
{
    return job->extent[0] * job->extent[1] * job->extent[2];
}

static inline size_t problem_offset(const problem *job, position at)
{
    return (at.along[0] * job->extent[1] + at.along[1]) * job->extent[2] + at.along[2];
}

/* In [0.5, 1.5), or below 2^30 for i32 and 2^52 for i64. Its type and a double both hold it. */
static inline BENCH_ANYWHERE double operand_element(gpuvec_type type, operand which, size_t index)
{
    const uint64_t bits = bench_hash(index * OPERANDS + which);

    if (type == GPUVEC_I32 || type == GPUVEC_I64)
        return (double)(bits >> (type == GPUVEC_I32 ? 34 : 12));
    if (type == GPUVEC_F16)
        return 0.5 + (double)(bits >> 54) / 1024;
    return 0.5 + (double)(bits >> 41) / 8388608;
}

static inline double operand_at(const problem *job, operand which, position at)
{
    return operand_element(job->type, which, problem_offset(job, at));
}

/* The position one step away or none, wrapping round. */
static inline position problem_neighbour(const problem *job, position at, size_t axis, int step)
{
    at.along[axis] = (at.along[axis] + job->extent[axis] + (size_t)step) % job->extent[axis];
    return at;
}

/* Draws from low to high, both included. low is at least 1, and every octave is as likely. */
size_t random_between(uint64_t *state, size_t low, size_t high);
bool random_flip(uint64_t *state);
#define RANDOM_ELEMENT(state, array)                                                               \
    (array)[bench_hash((*(state))++) % (sizeof(array) / sizeof((array)[0]))]

static inline gpuvec_type random_float_type(uint64_t *state)
{
    return random_flip(state) ? GPUVEC_F32 : GPUVEC_F64;
}

/* A float matrix of about so many elements, whose width is between the two. */
problem random_matrix(uint64_t *state, size_t elements, size_t narrowest, size_t widest);

#ifdef __cplusplus
}
#endif

#endif
