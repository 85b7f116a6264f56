/* SPDX-License-Identifier: MIT */
/* Checks the examples' readers against tables of texts and what they must give. */
#ifndef READING_H
#define READING_H

#include <stddef.h>

typedef enum reader_kind {
    READ_ENTRIES,
    READ_CLOUD
} reader_kind;

typedef struct reading {
    const char *text;
    size_t size;
    /* What is read, as "row col value|..." or "x y z|...", with values times 1000 so that no locale
     * shows in them; or else "!" and words of the error. */
    const char *result;
    const char *note; /* words of the notes; NULL if there must be none */
} reading;

#define NOTED(text, result, note)                                                                  \
    {                                                                                              \
        text, sizeof(text) - 1, result, note                                                       \
    }
#define GIVES(text, result) NOTED(text, result, NULL)
#define REFUSED(text, words) NOTED(text, "!" words, "")

void check_readings(reader_kind kind, const char *name, const reading *readings, size_t count);
#define CHECK_READINGS(kind, name, readings)                                                       \
    check_readings(kind, name, readings, sizeof(readings) / sizeof((readings)[0]))

#endif
