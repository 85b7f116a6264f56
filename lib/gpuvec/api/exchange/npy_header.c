/* SPDX-License-Identifier: MIT */
/*
 * Reads the Python dictionary that describes a .npy file's array, such as
 *     {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
 */
#include "npy_header.h"

#include <stdlib.h>
#include <string.h>

#include "common.h"

#define TYPES                                                                                      \
    "vectors hold bool, integers of 8 to 64 bits, floats of 16 to 64 bits, complex64 or "          \
    "complex128"

enum {
    WORD_BYTES = 32
};

typedef struct parser {
    gpuvec_context *ctx;
    const char *path;
    const char *text;
    const char *next;
    gvec_npy_header *header;
} parser;

static gpuvec_status expected(const parser *in, const char *what)
{
    return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT,
                               "%s: expected %s at character %td of the header", in->path, what,
                               in->next - in->text + 1);
}

static void skip_spaces(parser *in)
{
    in->next += strspn(in->next, " \t\r\n");
}

static bool take(parser *in, const char *token)
{
    skip_spaces(in);
    if (strncmp(in->next, token, strlen(token)) != 0)
        return false;
    in->next += strlen(token);
    return true;
}

/* Cuts a long string short, and hides what a message could not show. */
static bool take_string(parser *in, char word[WORD_BYTES])
{
    skip_spaces(in);

    const char quote = *in->next;
    const char *end = quote == '\'' || quote == '"' ? strchr(in->next + 1, quote) : NULL;
    size_t length = 0;

    if (!end)
        return false;
    for (const char *c = in->next + 1; c < end && length < WORD_BYTES - 1; c++)
        word[length++] = (char)(*c >= ' ' && *c <= '~' ? *c : '?');
    word[length] = '\0';
    in->next = end + 1;
    return true;
}

static gpuvec_status parse_type(parser *in)
{
    char word[WORD_BYTES] = "";

    if (take(in, "[") || take(in, "("))
        return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT, "%s holds records; " TYPES,
                                   in->path);
    if (!take_string(in, word))
        return expected(in, "a type in quotes");

    const char *code = word + (word[0] && strchr("<>|=", word[0]));

    if (!code[0] || code[1 + strspn(code + 1, "0123456789")] ||
        !gvec_exchange_type(code[0], strtoul(code + 1, NULL, 10), &in->header->type))
        return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT, "%s has the type '%s'; " TYPES,
                                   in->path, word);
    in->header->swapped = word[0] == (GVEC_LITTLE_ENDIAN ? '>' : '<');
    return GPUVEC_OK;
}

static gpuvec_status parse_order(parser *in)
{
    in->header->column_major = take(in, "True");
    return in->header->column_major || take(in, "False") ? GPUVEC_OK
                                                         : expected(in, "True or False");
}

static gpuvec_status too_large(const parser *in)
{
    return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT, "%s has a shape whose size overflows",
                               in->path);
}

static gpuvec_status parse_dimension(parser *in, size_t *dimension)
{
    const size_t digits = strspn(in->next, "0123456789");

    if (!digits)
        return expected(in, "a dimension");
    *dimension = 0;
    for (size_t i = 0; i < digits; i++)
        if (__builtin_mul_overflow(*dimension, 10, dimension) ||
            __builtin_add_overflow(*dimension, in->next[i] - '0', dimension))
            return too_large(in);
    in->next += digits;
    take(in, "L"); /* from Python 2 */
    return GPUVEC_OK;
}

static gpuvec_status parse_shape(parser *in)
{
    gvec_npy_header *header = in->header;

    if (!take(in, "("))
        return expected(in, "a shape in brackets");
    while (!take(in, ")")) {
        if (header->dimensions == GVEC_NPY_MOST_DIMENSIONS)
            return expected(in, "')' after 64 dimensions");

        const gpuvec_status status = parse_dimension(in, &header->shape[header->dimensions++]);

        if (status)
            return status;
        if (!take(in, ",") && *in->next != ')')
            return expected(in, "',' or ')'");
    }
    return GPUVEC_OK;
}

static const struct {
    const char *key;
    gpuvec_status (*parse)(parser *in);
} fields[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

enum {
    FIELDS = sizeof fields / sizeof fields[0]
};

static gpuvec_status parse_field(parser *in, bool seen[FIELDS])
{
    char key[WORD_BYTES];

    if (!take_string(in, key))
        return expected(in, "a key in quotes");
    for (size_t f = 0; f < FIELDS; f++)
        if (strcmp(key, fields[f].key) == 0 && !seen[f]) {
            seen[f] = true;
            return take(in, ":") ? fields[f].parse(in) : expected(in, "':'");
        }
    return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT,
                               "%s has an unknown or repeated key '%s' in its header", in->path,
                               key);
}

static gpuvec_status parse_dictionary(parser *in)
{
    bool seen[FIELDS] = {false};

    if (!take(in, "{"))
        return expected(in, "'{'");
    while (!take(in, "}")) {
        const gpuvec_status status = parse_field(in, seen);

        if (status)
            return status;
        if (!take(in, ",") && *in->next != '}')
            return expected(in, "',' or '}'");
    }
    for (size_t f = 0; f < FIELDS; f++)
        if (!seen[f])
            return gpuvec_private_fail(in->ctx, GPUVEC_ERROR_FORMAT, "%s lacks '%s' in its header",
                                       in->path, fields[f].key);
    return GPUVEC_OK;
}

static gpuvec_status find_length(const parser *in)
{
    gvec_npy_header *header = in->header;
    bool overflow = false;
    bool empty = false;

    header->length = 1;
    for (size_t d = 0; d < header->dimensions; d++) {
        overflow |= __builtin_mul_overflow(header->length, header->shape[d], &header->length);
        empty |= header->shape[d] == 0;
    }
    if (!empty && (overflow || header->length > PTRDIFF_MAX / gpuvec_type_size(header->type)))
        return too_large(in);
    return GPUVEC_OK;
}

gpuvec_status gvec_npy_parse_header(gpuvec_context *ctx, const char *path, const char *text,
                                    size_t bytes, gvec_npy_header *header)
{
    parser in = {ctx, path, text, text, header};

    *header = (gvec_npy_header){0};

    const gpuvec_status status = parse_dictionary(&in);

    if (status)
        return status;
    skip_spaces(&in);
    /* The newline shows that the elements start where the header's length says. */
    if (in.next != text + bytes || in.next[-1] != '\n')
        return expected(&in, "spaces and a final newline");
    return find_length(&in);
}
