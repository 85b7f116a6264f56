/* SPDX-License-Identifier: MIT */
/* Reads decimal numbers with a point or a comma, alike in every locale. */
#ifndef NUMBER_H
#define NUMBER_H

#include "text.h"

#include <stdint.h>

#define DECIMAL_MOST_DIGITS 800

/* digits * 10^exponent */
typedef struct decimal {
    span written;
    char digits[DECIMAL_MOST_DIGITS + 1];
    size_t count; /* leading zeros are left out */
    int64_t exponent;
    bool negative;
    bool infinite;
    bool undefined; /* NaN */
    bool plain;     /* written with no mark and no exponent */
    char mark;      /* '.', ',' or 0 */
    bool ambiguous; /* the mark could also group thousands, as in 1,234 */
} decimal;

/* These return NULL, or the fault in words that follow the number in a message. */
const char *decimal_scan(span field, decimal *number);
const char *decimal_to_integer(const decimal *number, int64_t *value);
/* Correctly rounded; infinite if it is too large. */
double decimal_to_real(const decimal *number);

/* A file has one decimal mark, and some number in it must show that it does not group thousands. */
typedef struct decimal_marks {
    char mark;
    size_t first_line;
    span first;
    bool certain;
} decimal_marks;

bool decimal_marks_add(decimal_marks *marks, text_file *text, const decimal *number,
                       char separator);
bool decimal_marks_check(const decimal_marks *marks, text_file *text);

#endif
