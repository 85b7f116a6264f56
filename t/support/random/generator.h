/* SPDX-License-Identifier: MIT */
/* The random formula generator's state, shared by its files. */
#ifndef RANDOM_GENERATOR_H
#define RANDOM_GENERATOR_H

#include "formulas.h"
#include "naive/extents.h"

typedef enum flavour {
    FLAVOUR_TAME,  /* small numbers with few digits */
    FLAVOUR_ROUGH, /* every digit in use */
    FLAVOUR_WILD   /* extremes, infinities, NaN and subnormals too */
} flavour;

typedef enum form {
    FORM_SCALAR,
    FORM_VECTOR,
    FORM_MATRIX,
    FORM_ARRAY /* any shape that matrix() cannot make */
} form;

/* What an expression must be. A vector's length is cols, as is an array's number of elements. */
typedef struct demand {
    form form;
    size_t rows;
    size_t cols;
    bool integer;
    int depth;
    shape array; /* of FORM_ARRAY */
} demand;

/* A name that an expression may read. */
typedef struct symbol {
    char name[16];
    demand is;
    const operand *item; /* NULL for a let */
    bool late;           /* it comes about while the formula runs, so no lazy vector reads it */
    bool writable;
    bool is_var;
    bool used;
} symbol;

enum {
    POOL_LENGTHS = 4,
    MOST_LOOP_VARS = 4,
    LONGEST_IN_LOOP = 200000, /* the naive evaluator would take seconds for more */
    MOST_SYMBOLS = 2 * SCENARIO_MOST_OPERANDS
};

/* What is known of the target that is being written. */
typedef struct place_facts {
    bool in_let; /* so it must not become a scatter */
    bool integer;
    bool refolded; /* by flat or array, which may count as a scatter and so cannot take a let */
    bool scatters;
    bool repeats; /* an index may */
} place_facts;

/* The vars of the element-wise loop that is being written. There are none outside it. */
typedef struct loop_vars {
    size_t count;
    size_t vars[MOST_LOOP_VARS]; /* places among the symbols */
} loop_vars;

typedef struct generator {
    random_formula *out;
    FILE *text;
    size_t lengths[POOL_LENGTHS]; /* most vectors have one of these, so that statements interact */
    size_t rows;
    size_t cols;
    shape grid; /* likewise for arrays */
    size_t longest;
    gpuvec_type types[3];
    unsigned fresh_percent; /* how often a new operand is preferred to an old one */
    bool risky;             /* mistakes and bad indices are allowed */
    bool any_order;         /* so are float reductions whose order is not modelled */
    bool in_lazy;
    place_facts place;
    loop_vars loop;
    size_t let_count;
    int blocks; /* around the statement that is being written */
    size_t symbol_count;
    symbol symbols[MOST_SYMBOLS];
} generator;

typedef void emitter(generator *g, demand wanted);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ONE_OF(g, array) ((array)[below(g, COUNT_OF(array))])

static inline demand vector_of(size_t length, bool integer, int depth)
{
    return (demand){FORM_VECTOR, 1, length, integer, depth, {0}};
}

static inline demand scalar_of(bool integer, int depth)
{
    return (demand){FORM_SCALAR, 1, 1, integer, depth, {0}};
}

/* ---- contents.c ---- */

size_t below(generator *g, size_t bound);
bool chance(generator *g, unsigned percent);
void fill_with_contents(random_formula *formula, operand *item);

/* ---- operands.c ---- */

void emit(generator *g, const char *format, ...) __attribute__((format(printf, 2, 3)));
void note_construct(generator *g, const char *name);
bool is_crowded(const generator *g);
gpuvec_type pick_type(generator *g, bool integer);
operand *add_operand(generator *g, char initial, operand_kind kind, gpuvec_type type,
                     size_t length);
symbol *add_symbol(generator *g, const char *name, demand is, const operand *item);
symbol *find_symbol(generator *g, demand wanted, bool writable);
/* A vector in memory, old or new. */
const symbol *pick_vector(generator *g, size_t length, bool integer);
/* The name of a vector of any integers, which a bool vector is not. */
const char *pick_stray_indices(generator *g, size_t length);

void emit_constant(generator *g, bool integer);
/* A number that the host knows, in one of several spellings. */
void emit_count(generator *g, size_t count);
void emit_index_vector(generator *g, size_t count, size_t limit, bool distinct);
void emit_offsets(generator *g, size_t segments, size_t items);

/* ---- patterns.c ---- */

/* Of exactly that shape, and never known on the host. */
void emit_expression(generator *g, demand wanted);
/* Of that shape, or of one that stretches to it. */
void emit_stretching(generator *g, demand wanted);

/* ---- reshaping.c ---- */

typedef struct slice {
    size_t source; /* the length that it is taken from */
    size_t start;
    size_t stop;
    size_t step;
} slice;

size_t pick_length(generator *g, size_t least);
slice pick_slice(generator *g, size_t length);
void emit_slice(generator *g, slice range);
/* Indices below limit, in a shape. */
void emit_index(generator *g, demand wanted, size_t limit);
/* On a writable vector if depth is negative. Gives whether it certainly holds integers. */
bool emit_matrix_call(generator *g, demand wanted);
/* Its sum is likely to be the same in any order. */
void emit_summable(generator *g, demand wanted);
void emit_gather(generator *g, demand wanted);
void emit_concat(generator *g, demand wanted);
/* Of a whole value for a scalar, and otherwise along an axis. */
void emit_reduction(generator *g, demand wanted);
/* A construct that changes shape. */
void emit_reshaping(generator *g, demand wanted);

/* ---- order.c ---- */

/* Of a vector or a matrix. */
void emit_segment_fold(generator *g, demand wanted);
/* A sort, a scan, a search, or what takes offsets. */
void emit_order_construct(generator *g, demand wanted);

/* ---- axes.c ---- */

/* count elements of an axis, step apart, the lowest of which is first. */
typedef struct axis_range {
    size_t extent;
    size_t first;
    size_t count;
    size_t step;
    bool backward;
} axis_range;

demand demand_of(shape extents, bool integer, int depth);
demand reshaped(demand wanted, shape extents);
shape shape_demanded(demand wanted);
/* The most that one more axis may have, so that values stay small. */
size_t room_for_axis(const generator *g, shape others);
size_t pick_new_extent(generator *g, shape others, size_t least);
/* Of about that many elements, and of exactly that many. */
shape pick_grid(generator *g, size_t elements);
shape pick_factors(generator *g, size_t elements);
shape pick_stretching(generator *g, shape full);
size_t range_span(axis_range part);
/* Counted from the start or from the end. */
void emit_position(generator *g, size_t position, size_t extent);
void emit_range(generator *g, axis_range part);
/* These two continue a list of arguments. */
void emit_axis(generator *g, size_t axis, size_t rank);
void emit_extents(generator *g, shape extents);

/* ---- arrays.c, subscripts.c: inner writes the operand, and is emit_place for a target ---- */

void emit_array_call(generator *g, demand wanted, emitter *inner, shape source);
void emit_subscripted(generator *g, demand wanted, emitter *inner);
/* The arguments of roll and shift that follow the array. */
void emit_distance(generator *g, shape extents);
/* A chain of wanted.depth views on memory. It fills in g->place. */
void emit_place(generator *g, demand wanted);
void emit_array_construct(generator *g, demand wanted);

/* ---- stores.c ---- */

/* How many assignments to choose from. Repeated indices have no fixed order, so take the fewest. */
enum {
    ORDERLESS_ASSIGNMENTS = 6,
    SCATTER_ASSIGNMENTS = 10,
    ALL_ASSIGNMENTS = 13
};

void emit_conditions(generator *g, demand target);
/* source.integer says whether the target holds integers. */
void emit_assignment(generator *g, demand source, size_t choices);

/* Of any kind, with its semicolon. */
void emit_statement(generator *g, int depth);
/* Those from that symbol on. */
void use_idle_lets(generator *g, size_t first);

/* ---- control.c ---- */

/* word is let or var, and first writes the value. */
symbol *declare(generator *g, const char *word, demand is, emitter *first);
/* Forgets the names from that symbol on, but not the operands. */
void end_names(generator *g, size_t first);
void protect_lets_if_many(generator *g);
void emit_literal(generator *g, demand is);
/* A comparison, in brackets. */
void emit_test(generator *g, demand tested);

/* Each of these writes one or more statements, without the last semicolon. */
void store_to_home(generator *g, size_t length, int depth);
void define_var(generator *g, int depth);
void store_to_var(generator *g, int depth);
void store_through_def(generator *g, int depth);
/* An if or a repeat, with a scalar condition or none, around statements of any kind. */
void emit_scalar_block(generator *g, int depth);
/* The same with a vector condition, around statements of its length. */
void emit_vector_block(generator *g, int depth);

/* ---- loops.c ---- */

/* Each writes several statements, without the last semicolon. */
void emit_elementwise_loop(generator *g, int depth);
void emit_solver_loop(generator *g, int depth);
/* In an element-wise loop, it may write one of the vars or a gather, and says whether it did. */
bool emit_loop_operand(generator *g, demand wanted);

/* ---- array-stores.c: each writes one or more statements, without the last semicolon ---- */

void store_view(generator *g, int depth);
void store_array_to_vector(generator *g, int depth);
void store_stencil(generator *g, int depth);
void store_normalised(generator *g, int depth);
void store_reduced(generator *g, int depth);
void define_array(generator *g, int depth);

#endif
