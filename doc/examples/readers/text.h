/* SPDX-License-Identifier: MIT */
/* A text file in memory, read line by line, with messages that give the file's name and line. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Part of a text. It has no terminating NUL. */
typedef struct span {
    const char *start;
    const char *end;
} span;

/* A place in a text, to which a reader may go back. */
typedef struct text_place {
    size_t offset;
    size_t line; /* the last line read, from 1 */
} text_place;

typedef struct text_file {
    const char *name;
    char *bytes;
    size_t size;
    bool is_excerpt; /* it lacks some of its file's later lines */
    text_place place;
    char error[1024]; /* the first failure, or empty */
    char notes[2048]; /* lines that say what a reader left out or assumed */
    char shown[160];  /* text_show's buffer */
} text_file;

/* Copies and decodes the bytes. Call text_close whether or not it succeeds; that keeps the error
 * and the notes. */
bool text_open_memory(text_file *text, const char *name, const void *bytes, size_t size);
void text_close(text_file *text);
/* Accepts UTF-16 with a byte-order mark, UTF-8 and other supersets of ASCII. */
bool text_decode(text_file *text);
/* Whether the name ends so, but for any .gz. */
bool text_has_extension(const text_file *text, const char *extension);

/* The next line, which LF, CRLF or CR ends. False at the end, and after any failure. */
bool text_next_line(text_file *text, span *line);

/* These refer to the last line read, if any. text_fail returns false. */
bool text_fail(text_file *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_note(text_file *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool text_failed(const text_file *text);
/* A short, printable copy for a message, valid until the next call. */
const char *text_show(text_file *text, span part);

/* Makes room for one more item in a growing array. Returns NULL, and fails, if there is none; the
 * old array is then still the caller's. */
void *text_grow(text_file *text, void *items, size_t item_size, size_t count, size_t *capacity);

span span_of(const char *string);
size_t span_length(span part);
span span_trim(span part);
/* These ignore the case of ASCII letters. */
bool span_is(span part, const char *word);
bool span_starts(span part, const char *prefix);
bool span_ends(span part, const char *suffix);

/* Unlike ctype.h's, these do not depend on the locale. */
static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

#endif
