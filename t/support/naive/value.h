/* SPDX-License-Identifier: MIT */
/* The naive evaluator's values and state, shared by its files. */
#ifndef NAIVE_VALUE_H
#define NAIVE_VALUE_H

#include <setjmp.h>

#include "extents.h"
#include "lexer.h"
#include "naive.h"

typedef struct element {
    scalar is;
    int32_t position; /* in the value's home; -1 after a bad index */
    bool bad;         /* computing it met a bad index */
    bool cut;         /* a piece of a concat starts here */
} element;

/* Elements first[0], first[step], ... */
typedef struct element_run {
    const element *first;
    size_t count;
    size_t step;
} element_run;

typedef struct typing {
    gpuvec_type type;
    bool weak;
} typing;

typedef struct value {
    gpuvec_type type;
    bool weak;
    bool known;   /* on the host */
    bool literal; /* an i64, as it was written */
    bool negative_literal;
    shape shape;
    size_t size;
    operand *home;  /* where a store to this value would go, or NULL */
    bool whole;     /* it is all of home, by name */
    bool scattered; /* its positions came from indices */
    bool uneven;    /* it was reshaped from unevenly spaced positions, so may count as scattered */
    bool kept;      /* a let holds it */
    struct value *alias; /* the let that it is a part of, or NULL */
    size_t as_of;        /* the stores before a let's elements were read */
    size_t loops;        /* around a let */
    struct value *older;
    element at[];
} value;

/* A var of the text. It outlives its block, and each start of the formula. */
typedef struct variable {
    const char *named_at;
    operand home;
    bool weak;
    shape shape;
    shape needed; /* by the assignments that have been seen */
    struct variable *older;
} variable;

/* What decides whether a loop may store to a vector through an older let. */
typedef struct writers {
    const operand *memory;
    size_t last_store;
    const value *carried; /* such a let, until its loop ends */
    struct writers *older;
} writers;

typedef struct definition {
    token name;
    value *is; /* a let's */
    variable *variable;
    token text; /* a def's, from its first parameter on */
    bool used;
    struct definition *older;
} definition;

/* A call of a def, whose arguments are read again wherever its body names them. */
typedef struct expansion {
    const definition *function;
    token arguments;
    struct expansion *caller;
    uint64_t used; /* a bit for each parameter */
} expansion;

typedef struct evaluator {
    scenario *scene;
    naive_verdict verdict;
    jmp_buf escape;
    size_t budget;
    value *values;
    definition *definitions;
    expansion *expanding; /* NULL outside the body of a def */
    token next;
    size_t depth;
    size_t conditions; /* around the expression that is being read */
    bool in_lazy;
    value *mask; /* of the blocks in hand, or NULL */
    size_t blocks;
    size_t loops;
    bool rehearsing; /* a round that does not run is read for its mistakes */
    variable *variables;
    bool starts_again; /* since a var has grown */
    writers *writers;
    size_t stores;
    bool assigned[SCENARIO_MOST_OPERANDS];
} evaluator;

/* ---- value.c ---- */

_Noreturn void naive_refuse(evaluator *e, gpuvec_status status, const char *cause);
_Noreturn void naive_give_up(evaluator *e);
void naive_doubt(evaluator *e, naive_certainty certainty, const char *cause);

value *value_new(evaluator *e, typing kind, shape form);
value *value_known(evaluator *e, gpuvec_type type, scalar x);
/* A value of the shape that the operands stretch to, with their marks and no numbers yet. */
value *value_broadcast(evaluator *e, typing kind, value *const *operands, size_t count);
/* Frees the values that no let holds, or all of them. */
void value_collect(evaluator *e);
/* A value for some of source's elements, which can be stored to if source can. */
value *value_part(evaluator *e, const value *source, shape form);
/* The same elements in the same order. */
value *value_reshape(evaluator *e, const value *source, shape form);
bool value_is_uneven(const value *v);
typing value_typing(const value *v);
/* The element that stretches to position k of whole. */
const element *value_at(const value *v, const value *whole, size_t k);
bool value_has_bad(const value *v);
/* For where the language leaves it open whether v's bad indices are met. */
void value_may_be_evaluated(evaluator *e, const value *v);

/* A number above INT64_MAX asks for i64 like any other, and then does not fit. */
typing typing_of_operand(const value *v);
/* Of a sum, a product, a minimum or a maximum of that type. */
typing typing_of_fold(gpuvec_type type);
typing typing_promote(typing kind);
typing typing_common(typing a, typing b);
/* As typing_common, but operands that all have one strong type keep it. */
typing typing_join(value *const *operands, size_t count);
/* An explicit conversion, and an implicit one, which a known weak integer must fit. */
value *value_cast(evaluator *e, value *v, typing kind);
value *value_coerce(evaluator *e, value *v, typing kind);

/* ---- operators.c ---- */

/* The type that op gives. */
typing operator_typing(evaluator *e, scalar_op op, value *a, value *b);
/* Beside a weak integer that the host does not know, integers are computed in 64 bits. */
typing operator_work(typing kind, value *const *operands, size_t count);
value *operator_operand(evaluator *e, value *v, typing kind, typing work);
value *operator_right_side(evaluator *e, scalar_op op, value *b, typing kind, typing work);
bool operator_is_shift(scalar_op op);
value *operator_binary(evaluator *e, scalar_op op, value *a, value *b);
value *operator_unary(evaluator *e, char symbol, value *a);
value *operator_logical(evaluator *e, bool is_and, value *a, value *b);
value *operator_choose(evaluator *e, value *condition, value *a, value *b);

/* ---- arguments.c ---- */

typedef struct call {
    token name;
    value **args;
    size_t count;
    value *axis; /* NULL if it is not given, as are the next two */
    value *fill;
    value *descending;
} call;

bool call_is(evaluator *e, const call *site, const char *name, size_t fewest, size_t most);
/* For a function that takes axis=. */
bool call_is_along(evaluator *e, const call *site, const char *name, size_t count);
/* The axis of the first operand, which only a vector may leave out. */
size_t call_axis(evaluator *e, const call *site);
void need_integers(evaluator *e, const value *v);
/* A scalar will do. */
void need_vector(evaluator *e, const value *v);
scalar host_integer(evaluator *e, const value *v);
uint64_t host_count(evaluator *e, const value *v);
/* As host_count, but a negative literal counts from the end. */
int64_t host_position(evaluator *e, const value *v, size_t extent);
size_t host_axis(evaluator *e, const value *v, size_t rank);

/* ---- The built-in functions, a file to each kind. Each gives NULL for another's name. ---- */

value *call_function(evaluator *e, const call *site);
value *call_reduction(evaluator *e, const call *site);
value *call_shaper(evaluator *e, const call *site);
value *call_mover(evaluator *e, const call *site);
value *call_ordering(evaluator *e, const call *site);
value *call_scan(evaluator *e, const call *site);
value *call_segmented(evaluator *e, const call *site);

/* ---- reductions.c ---- */

/* Starts from the identity in the items' type. */
element fold_from_left(scalar_op op, gpuvec_type type, element_run items);

/* ---- subscripts.c ---- */

enum {
    MOST_SUBSCRIPTS = 2 * MOST_AXES
};

typedef struct subscript {
    enum {
        SUBSCRIPT_INDEX,
        SUBSCRIPT_SLICE,
        SUBSCRIPT_NEWAXIS
    } kind;
    value *parts[3]; /* an index, or a slice's bounds, with NULL for one that is left out */
} subscript;

value *value_subscript(evaluator *e, const value *source, const subscript *list, size_t count);

/* ---- definitions.c ---- */

/* Takes the next token as a name, which must be new. It has no meaning until it is added. */
token parse_new_name(evaluator *e);
definition *add_definition(evaluator *e, token name, value *is);
definition *find_definition(const evaluator *e, const token *name);
static inline bool is_function(const definition *defined)
{
    return defined && !defined->is && !defined->variable;
}

/* Those that are newer than last, which may be NULL. */
void drop_definitions(evaluator *e, const definition *last);
void run_def(evaluator *e);
bool is_parameter(const evaluator *e, const token *name);
bool is_being_expanded(const evaluator *e, const token *name);
value *read_parameter(evaluator *e, const token *name);
/* The next token is the first after the opening bracket. */
value *expand_call(evaluator *e, definition *function);

/* ---- variables.c ---- */

void run_var(evaluator *e);
value *variable_read(evaluator *e, variable *var);
/* NULL if the operand is the scenario's. */
variable *variable_at(const evaluator *e, const operand *home);
/* Starts the formula again, if the var is too small for this source and mask. */
void variable_make_room(evaluator *e, variable *var, value *source, value *mask);
void free_variables(evaluator *e);

/* ---- blocks.c ---- */

/* Each takes the text that follows its first word, or for an if, its condition. */
void run_if(evaluator *e, value *condition);
void run_repeat(evaluator *e);
value *parse_bracketed(evaluator *e);
/* Where the blocks in hand run. */
value *block_mask(evaluator *e);
/* Of the value that a let or a var starts with. */
void meet_bad_indices(evaluator *e, value *v);
void note_writer(evaluator *e, const operand *home, value *alias);
void forget_writers(evaluator *e);

/* ---- statement.c ---- */

/* Whether the text from that token on starts with =, +=, min= or the like. */
bool is_assignment(const token *at);
void run_statement(evaluator *e);
/* Refuses the unused names that are newer than last, which may be NULL. */
void check_names_used(evaluator *e, const definition *last);

/* ---- expression.c ---- */

bool parse_accept(evaluator *e, const char *symbol);
void parse_expect(evaluator *e, const char *symbol);
value *parse_expression(evaluator *e);
value *parse_postfix(evaluator *e);
operand *find_operand(const evaluator *e, const token *name);
/* The array that holds a vector's elements, and one's index in it. */
void *operand_array(const evaluator *e, const operand *item);
size_t operand_index(const operand *item, size_t position);
value *operand_read(evaluator *e, operand *item);

#endif
