/* SPDX-License-Identifier: MIT */
/* Converts numbers from and to text. The command stays in the C locale, so the mark is a point. */
#include "numbers.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gpuvec/program/types.h"

/* Floats with a decimal exponent in this range are printed without it. */
enum {
    LEAST_PLAIN_EXPONENT = -4,
    GREATEST_PLAIN_EXPONENT = 15
};

/* A leading 0 does not mean octal. */
static number_reading parse_integer(const char *word, gpuvec_arg *number)
{
    const bool negative = word[0] == '-';
    const char *digits = word + (negative || word[0] == '+');
    char *end;

    if (!isdigit((unsigned char)digits[0]))
        return NUMBER_ABSENT;
    errno = 0;

    const int base = tolower((unsigned char)digits[1]) == 'x' ? 16 : 10;
    const uint64_t magnitude = strtoull(digits, &end, base);

    if (*end)
        return NUMBER_ABSENT;
    number->type = negative || magnitude <= INT64_MAX ? GPUVEC_I64 : GPUVEC_U64;
    number->value.u64 = negative ? -magnitude : magnitude;
    if (errno == ERANGE || (negative && magnitude > (uint64_t)INT64_MAX + 1))
        return NUMBER_TOO_LARGE;
    return NUMBER_READ;
}

static number_reading parse_float(const char *word, gpuvec_arg *number)
{
    char *end;

    errno = 0;
    number->type = GPUVEC_F64;
    number->value.f64 = strtod(word, &end);
    if (end == word || *end || isspace((unsigned char)word[0]))
        return NUMBER_ABSENT;
    return errno == ERANGE && isinf(number->value.f64) ? NUMBER_TOO_LARGE : NUMBER_READ;
}

number_reading number_parse(const char *word, gpuvec_arg *number)
{
    number->kind = GPUVEC_ARG_NUMBER;
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        number->type = GPUVEC_BOOL;
        number->value.u64 = word[0] == 't';
        return NUMBER_READ;
    }

    const number_reading integer = parse_integer(word, number);

    return integer == NUMBER_ABSENT ? parse_float(word, number) : integer;
}

number_reading number_parse_complex(const char *word, host_number *number)
{
    const char *rest = word;
    char *end;

    errno = 0;
    number->c128[0] = 0;
    number->c128[1] = strtod(rest, &end);
    if (end != word && (*end == '+' || *end == '-')) {
        rest = end;
        number->c128[0] = number->c128[1];
        number->c128[1] = strtod(rest, &end);
    }
    if (end == rest || strcmp(end, "j") != 0 || isspace((unsigned char)word[0]))
        return NUMBER_ABSENT;
    return errno == ERANGE && (isinf(number->c128[0]) || isinf(number->c128[1])) ? NUMBER_TOO_LARGE
                                                                                 : NUMBER_READ;
}

static void print_finite(FILE *out, double value)
{
    char text[32];
    int decimals = -1;

    do
        snprintf(text, sizeof text, "%.*e", ++decimals, value);
    while (decimals < DBL_DECIMAL_DIG - 1 && strtod(text, NULL) != value);

    const int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);

    if (exponent < LEAST_PLAIN_EXPONENT || exponent > GREATEST_PLAIN_EXPONENT)
        fputs(text, out);
    else
        fprintf(out, "%.*f", decimals > exponent ? decimals - exponent : 0, value);
}

static void print_float(FILE *out, double value)
{
    if (isnan(value))
        fputs("nan", out);
    else if (isinf(value))
        fputs(value < 0 ? "-inf" : "inf", out);
    else if (value == 0 && signbit(value))
        fputs("-0.0", out); /* "-0" would read back as an integer, which has no such sign */
    else
        print_finite(out, value);
}

static void print_complex(FILE *out, double real, double imaginary)
{
    print_float(out, real);
    fputc(signbit(imaginary) && !isnan(imaginary) ? '-' : '+', out);
    print_float(out, fabs(imaginary));
    fputc('j', out);
}

void number_print(FILE *out, gpuvec_type type, const host_number *number)
{
    switch (type) {
    case GPUVEC_BOOL:
        fputs(number->u8 ? "true" : "false", out);
        break;
    case GPUVEC_I8:
        fprintf(out, "%" PRId8, number->i8);
        break;
    case GPUVEC_I16:
        fprintf(out, "%" PRId16, number->i16);
        break;
    case GPUVEC_I32:
        fprintf(out, "%" PRId32, number->i32);
        break;
    case GPUVEC_I64:
        fprintf(out, "%" PRId64, number->i64);
        break;
    case GPUVEC_U8:
        fprintf(out, "%" PRIu8, number->u8);
        break;
    case GPUVEC_U16:
        fprintf(out, "%" PRIu16, number->u16);
        break;
    case GPUVEC_U32:
        fprintf(out, "%" PRIu32, number->u32);
        break;
    case GPUVEC_U64:
        fprintf(out, "%" PRIu64, number->u64);
        break;
    case GPUVEC_F16:
    case GPUVEC_BF16:
        print_float(out, gvec_as_f64(gvec_any_to_accumulator(type, number->u16)));
        break;
    case GPUVEC_F32:
        print_float(out, number->f32);
        break;
    case GPUVEC_F64:
        print_float(out, number->f64);
        break;
    case GPUVEC_C64:
        print_complex(out, number->c64[0], number->c64[1]);
        break;
    case GPUVEC_C128:
        print_complex(out, number->c128[0], number->c128[1]);
        break;
    }
}
