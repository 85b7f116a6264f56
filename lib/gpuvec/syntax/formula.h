/* SPDX-License-Identifier: MIT */
/* A parsed formula. Names are resolved; types and lengths are the planner's business. */
#ifndef GVEC_SYNTAX_FORMULA_H
#define GVEC_SYNTAX_FORMULA_H

#include "arena.h"
#include "functions.h"

enum {
    GVEC_MOST_TEXT_BYTES = 16 << 20,
    GVEC_MOST_ARGUMENTS = 4096,
    GVEC_MOST_BRACKETS = 256,
    GVEC_MOST_DEPTH = 2000,
    GVEC_MOST_TERMS = 2000000,
    GVEC_MOST_PARAMETERS = 64,
    GVEC_MOST_NESTED_BLOCKS = 64,
    GVEC_MOST_INLINED_TERMS = 100000
};

typedef enum gvec_operator {
    GVEC_NO_OPERATOR,
    GVEC_TIMES,
    GVEC_OVER,
    GVEC_MODULO,
    GVEC_PLUS,
    GVEC_MINUS,
    GVEC_LEFT,
    GVEC_RIGHT,
    GVEC_BIT_AND,
    GVEC_BIT_XOR,
    GVEC_BIT_OR,
    GVEC_BELOW,
    GVEC_AT_MOST,
    GVEC_ABOVE,
    GVEC_AT_LEAST,
    GVEC_IS,
    GVEC_IS_NOT,
    GVEC_AND_THEN,
    GVEC_OR_ELSE,
    GVEC_NOT,
    GVEC_COMPLEMENT,
    GVEC_LEAST, /* these two only update, as min= and max= */
    GVEC_GREATEST
} gvec_operator;

typedef enum gvec_term_form {
    GVEC_TERM_LITERAL,
    GVEC_TERM_ARGUMENT,
    GVEC_TERM_TEMPORARY,
    GVEC_TERM_VARIABLE,  /* it is numbered among the temporaries */
    GVEC_TERM_PARAMETER, /* only in the body of a def */
    GVEC_TERM_UNARY,
    GVEC_TERM_BINARY,
    GVEC_TERM_CHOICE,
    GVEC_TERM_CALL,
    GVEC_TERM_SUBSCRIPTS /* the base, and then three operands for each subscript */
} gvec_term_form;

typedef enum gvec_subscript {
    GVEC_INDEX, /* in the first of its operands */
    GVEC_SLICE, /* start, end and step, any of which may be NULL */
    GVEC_NEW_AXIS
} gvec_subscript;

enum {
    GVEC_MOST_SUBSCRIPTS = 12
};

typedef struct gvec_term {
    gvec_term_form form;
    uint32_t position; /* a byte of the text */
    uint32_t depth;
    uint32_t size; /* its terms, with a shared one counted for each use */
    uint32_t count;
    struct gvec_term **operands;
    uint32_t index; /* of what it names, or else of its first check */
    gvec_operator symbol;
    gpuvec_type type; /* a literal's: bool, i64, u64 or f64 */
    gvec_word literal;
    const gvec_function *function;
    uint32_t subscripts; /* two bits for each one's gvec_subscript */
    uint32_t positional; /* how many of a call's operands have no keyword */
    uint32_t axis_at;    /* the operands that have, or 0 */
    uint32_t option_at;  /* fill= or descending= */
    bool bracketed;
    bool is_global; /* a reduction under global() */
    bool is_target; /* it names a place to store to, so no copy can stand for it */
} gvec_term;

static inline uint32_t gvec_subscript_count(const gvec_term *term)
{
    return term->count / 3;
}

static inline gvec_subscript gvec_subscript_at(const gvec_term *term, uint32_t number)
{
    return (gvec_subscript)(term->subscripts >> 2 * number & 3);
}

/* Whether its elements are those of its first operand, so that a store can go through it. */
static inline bool gvec_picks_elements(const gvec_term *term)
{
    return term->form == GVEC_TERM_SUBSCRIPTS ||
           (term->form == GVEC_TERM_CALL && term->function->id >= GVEC_FN_MATRIX &&
            term->function->id <= GVEC_FN_ROLL);
}

typedef enum gvec_statement_form {
    GVEC_STATEMENT_ASSIGNMENT,
    GVEC_STATEMENT_LET,
    GVEC_STATEMENT_VAR,
    /* Each of these three opens a block. Its statements follow, and the last of them is an end. */
    GVEC_STATEMENT_IF,
    GVEC_STATEMENT_ELSE,
    GVEC_STATEMENT_REPEAT,
    GVEC_STATEMENT_END
} gvec_statement_form;

typedef struct gvec_statement {
    gvec_statement_form form;
    uint32_t position;
    uint32_t temporary;   /* that it defines. A block's has no name, and holds its mask. */
    uint32_t block;       /* 1 + the statement that opens the innermost block around it, or 0 */
    uint32_t mask;        /* 1 + the temporary that says where the blocks around it run, or 0 */
    uint32_t end;         /* of the block that it opens */
    gvec_operator update; /* the + of += */
    gvec_term *condition; /* of an if, or a while */
    gvec_term *target;    /* NULL but for an assignment */
    gvec_term *value;     /* a repeat's is its count */
} gvec_statement;

typedef struct gvec_definition {
    const gvec_term *body; /* NULL while it is being parsed */
    uint32_t parameter_count;
} gvec_definition;

typedef struct gvec_name {
    const char *text;
    gvec_definition *function; /* NULL unless def made it */
    uint32_t position;         /* of a temporary's definition */
    uint32_t defined_in;       /* these two number statements */
    uint32_t last_used_in;
    bool is_variable;
    bool hidden; /* its block has ended, or it is a mask */
    bool used;
    bool read;
    bool read_first; /* before any plain assignment to it */
    bool assigned;
} gvec_name;

typedef enum gvec_grammar {
    GVEC_STATEMENTS,
    GVEC_EXPRESSION,
    GVEC_UP_TO_OUTPUT, /* the statements before the first `unknown = expression`, and that */
    GVEC_OPERATOR      /* an element-wise expression, which need not use its arguments */
} gvec_grammar;

typedef struct gvec_formula {
    gvec_grammar grammar;
    const char *text;
    const char **spellings; /* of the arguments, as the caller wrote them */
    uint32_t argument_count;
    uint32_t temporary_count;
    uint32_t statement_count;
    bool has_variables;
    gvec_name *arguments;
    gvec_name *temporaries;
    gvec_statement *statements;
    gvec_term *expression;
    uint32_t output; /* the position of the unknown name */
    /* The terms that check indices or offsets as they run, each once for each of its subscripts. */
    const gvec_term **checked;
    uint32_t checked_count;
    uint32_t comment_like_division; /* 1 + the position of the first, or 0 */
    gvec_arena arena;

    /* The cache's. */
    size_t references;
    uint32_t associative_types; /* on which it has passed as a reducer, a bit for each */
    uint64_t hash;
    uint64_t serial;
    uint64_t last_used;
    struct gvec_formula *next;
    struct gvec_formula *older, **newer; /* among all that live, cached or not */
    struct gvec_plan *plans;             /* the most recently used first */
} gvec_formula;

/* A site says in one word, which is never 0, where in which formula a fault arose. */
enum {
    GVEC_SITE_BITS = 25
};
_Static_assert(GVEC_MOST_SUBSCRIPTS *GVEC_MOST_TERMS <= 1 << GVEC_SITE_BITS,
               "each subscript can be a site");

static inline uint64_t gvec_site_of(const gvec_formula *formula, const gvec_term *term)
{
    return formula->serial << GVEC_SITE_BITS | term->index;
}

#endif
