/* SPDX-License-Identifier: MIT */
/* The naive evaluator's tokens. */
#ifndef NAIVE_LEXER_H
#define NAIVE_LEXER_H

#include "scalar.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_BAD,
    TOKEN_NAME,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_SYMBOL
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    size_t length;
    scalar number;
} token;

token token_first(const char *text);
token token_after(const token *previous);
bool token_is(const token *at, const char *text);

#endif
