/* SPDX-License-Identifier: MIT */
/* Numbers as the command line gives them, and as the command prints them. */
#ifndef GPUVEC_CMD_NUMBERS_H
#define GPUVEC_CMD_NUMBERS_H

#include <gpuvec.h>
#include <stdio.h>

typedef enum number_reading {
    NUMBER_READ,
    NUMBER_ABSENT, /* the word is something else */
    NUMBER_TOO_LARGE
} number_reading;

/* Sets the argument's kind, type and value. */
number_reading number_parse(const char *word, gpuvec_arg *number);

/* Room for a result of any type. */
typedef union host_number {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    float c64[2];
    double c128[2];
} host_number;

/* Reads 2j or 1.5-2j. */
number_reading number_parse_complex(const char *word, host_number *number);

/* A float gets the fewest digits from which a double reads back exactly. */
void number_print(FILE *out, gpuvec_type type, const host_number *number);

#endif
