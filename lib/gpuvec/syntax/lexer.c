/* SPDX-License-Identifier: MIT */
/* A formula's text as tokens. Nothing here depends on the locale. */
#include "lexer.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "advice.h"
#include "diagnose.h"
#include "gpuvec/runtime/float_mode.h"

enum {
    LONGEST_QUOTED = 40
};

static const char *const operator_texts[] = {
    [GVEC_NO_OPERATOR] = "", [GVEC_TIMES] = "*",     [GVEC_OVER] = "/",       [GVEC_MODULO] = "%",
    [GVEC_PLUS] = "+",       [GVEC_MINUS] = "-",     [GVEC_LEFT] = "<<",      [GVEC_RIGHT] = ">>",
    [GVEC_BIT_AND] = "&",    [GVEC_BIT_XOR] = "^",   [GVEC_BIT_OR] = "|",     [GVEC_BELOW] = "<",
    [GVEC_AT_MOST] = "<=",   [GVEC_ABOVE] = ">",     [GVEC_AT_LEAST] = ">=",  [GVEC_IS] = "==",
    [GVEC_IS_NOT] = "!=",    [GVEC_AND_THEN] = "&&", [GVEC_OR_ELSE] = "||",   [GVEC_NOT] = "!",
    [GVEC_COMPLEMENT] = "~", [GVEC_LEAST] = "min",   [GVEC_GREATEST] = "max",
};

const char *gvec_operator_text(gvec_operator symbol)
{
    return operator_texts[symbol];
}

void gvec_syntax_error(gvec_parser *parser, gpuvec_status status, uint32_t position,
                       const char *format, ...)
{
    char cause[GVEC_MESSAGE_BYTES / 2];
    va_list args;

    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    gvec_escape_with(&parser->escape, gvec_diagnose(parser->escape.ctx, status,
                                                    parser->formula->text, position, cause));
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t gvec_identifier_length(const char *text)
{
    size_t length = 0;

    while (is_letter(text[length]) || (length && is_digit(text[length])))
        length++;
    return length;
}

bool gvec_token_is(const gvec_parser *parser, gvec_token token, const char *text)
{
    return strncmp(parser->formula->text + token.position, text, token.length) == 0 &&
           text[token.length] == '\0';
}

static uint32_t skip_space(gvec_parser *parser, uint32_t at)
{
    const char *text = parser->formula->text;
    const uint32_t next = at + (uint32_t)strspn(text + at, " \t");

    parser->comment = text[next] == '/' && text[next + 1] == '/' ? next + 1 : 0;
    for (;;) {
        at += (uint32_t)strspn(text + at, " \t\n\r\v\f");
        if (text[at] == '/' && text[at + 1] == '/') {
            at += (uint32_t)strcspn(text + at, "\n");
        } else if (text[at] == '/' && text[at + 1] == '*') {
            const char *end = strstr(text + at + 2, "*/");

            if (!end)
                gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, at, "this comment never ends");
            at = (uint32_t)(end - text) + 2;
        } else {
            return at;
        }
    }
}

static uint32_t digit_value(char c)
{
    return is_digit(c)    ? (uint32_t)(c - '0')
           : is_letter(c) ? (uint32_t)((c | 0x20) - 'a' + 10)
                          : UINT32_MAX;
}

static const char *read_float(gvec_parser *parser, const char *start)
{
    gvec_token *token = &parser->token;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    gvec_float_mode mode;
    char *end;

    if (!plain)
        gvec_escape_with(&parser->escape,
                         gpuvec_private_fail(parser->escape.ctx, GPUVEC_ERROR_MEMORY,
                                             "out of memory for a locale"));
    gvec_float_mode_begin(&mode);

    double value = strtod_l(start, &end, plain);

    if ((*end | 0x20) == 'f')
        value = strtof_l(start, &end, plain);
    token->literal = gvec_word_f64(value);
    gvec_float_mode_end(&mode);
    freelocale(plain);
    if (token->literal == GVEC_INFINITY_BITS)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token->position,
                          "this number does not fit in its floating type; write inf for infinity");
    token->type = GPUVEC_F64;
    return end + ((*end | 0x20) == 'f' || (*end | 0x20) == 'l');
}

static const char *read_number(gvec_parser *parser, const char *start)
{
    gvec_token *token = &parser->token;
    const int prefix = start[0] == '0' ? start[1] | 0x20 : 0;
    const uint32_t base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    const char *digits = base == 10 ? start : start + 2;
    const char *end = digits;
    bool overflow = false;

    for (; digit_value(*end) < base; end++) {
        overflow |= token->literal > (UINT64_MAX - digit_value(*end)) / base;
        token->literal = token->literal * base + digit_value(*end);
    }
    if (base != 2 && (*end == '.' || (*end | 0x20) == (base == 10 ? 'e' : 'p')))
        return read_float(parser, start);
    if (end == digits)
        return start + 1;
    if (overflow)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token->position,
                          "this integer does not fit in 64 bits");
    if (base == 10 && *start == '0' && end - start > 1)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token->position,
                          "an integer with a leading 0 would be octal in C; leave the 0 out");
    token->type = token->literal > INT64_MAX ? GPUVEC_U64 : GPUVEC_I64;
    return end + gvec_min_u64(strspn(end, "uUlL"), 3);
}

static void scan_number(gvec_parser *parser, const char *start)
{
    const char *end = read_number(parser, start);
    const char *rest = end;

    while (is_letter(*rest) || is_digit(*rest) || *rest == '.')
        rest++;
    if (rest != end)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, parser->token.position,
                          "'%.*s' is a malformed number",
                          (int)gvec_min_i64(rest - start, LONGEST_QUOTED), start);
    parser->token.form = GVEC_TOKEN_NUMBER;
    parser->token.length = (uint32_t)(end - start);
}

static void scan_symbol(gvec_parser *parser, const char *start)
{
    gvec_token *token = &parser->token;

    for (gvec_operator symbol = GVEC_TIMES; symbol <= GVEC_COMPLEMENT; symbol++) {
        const char *text = operator_texts[symbol];
        const uint32_t length = text[1] ? 2 : 1;

        if (length > token->length && start[0] == text[0] && (length == 1 || start[1] == text[1])) {
            token->symbol = symbol;
            token->length = length;
        }
    }
    token->form = GVEC_TOKEN_OPERATOR;
    if (token->symbol <= GVEC_BIT_OR && start[token->length] == '=') {
        token->form = GVEC_TOKEN_ASSIGN;
        token->length++;
    }
    if (token->length)
        return;
    if (strchr("()[]{},;?:", *start)) {
        token->form = GVEC_TOKEN_PUNCTUATION;
        token->length = 1;
    } else if (*start > ' ' && *start <= '~') {
        const char *advice = gvec_advice(start, 1);

        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token->position,
                          "unexpected character '%c'%s%s", *start, advice ? "; " : "",
                          advice ? advice : "");
    } else {
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token->position,
                          "unexpected byte 0x%02x; outside comments, a formula is printable ASCII",
                          (unsigned char)*start);
    }
}

void gvec_advance(gvec_parser *parser)
{
    gvec_token *token = &parser->token;
    const uint32_t position = skip_space(parser, token->position + token->length);
    const char *start = parser->formula->text + position;

    *token = (gvec_token){.form = GVEC_TOKEN_END, .position = position};
    if (is_letter(*start)) {
        token->form = GVEC_TOKEN_NAME;
        token->length = (uint32_t)gvec_identifier_length(start);
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        scan_number(parser, start);
    } else if (*start) {
        scan_symbol(parser, start);
    }
}
