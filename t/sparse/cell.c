/* SPDX-License-Identifier: MIT */
/* The model's numbers, and what each reducer does to two of them. */
#include "model.h"
#include "tap.h"

#include <string.h>

static bool is_real(gpuvec_type type)
{
    return type == GPUVEC_F32 || type == GPUVEC_F64;
}

static bool is_signed(gpuvec_type type)
{
    return type == GPUVEC_I8 || type == GPUVEC_I16 || type == GPUVEC_I32 || type == GPUVEC_I64;
}

static cell from_real(double number)
{
    cell bits;

    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static double to_real(cell bits)
{
    double number;

    memcpy(&number, &bits, sizeof number);
    return number;
}

cell cell_of(gpuvec_type type, int64_t number)
{
    const size_t spare_bits = 64 - 8 * gpuvec_type_size(type);
    const uint64_t high = (uint64_t)number << spare_bits;

    if (is_real(type))
        return from_real((double)number);
    if (type == GPUVEC_BOOL)
        return number != 0;
    return is_signed(type) ? (cell)((int64_t)high >> spare_bits) : high >> spare_bits;
}

cell cell_load(gpuvec_type type, const void *array, size_t index)
{
    const size_t size = gpuvec_type_size(type);
    uint64_t bits = 0;

    if (type == GPUVEC_F32)
        return from_real(((const float *)array)[index]);
    memcpy(&bits, (const char *)array + index * size, size);
    return type == GPUVEC_F64 ? bits : cell_of(type, (int64_t)bits);
}

void cell_store(gpuvec_type type, void *array, size_t index, cell value)
{
    const size_t size = gpuvec_type_size(type);

    if (type == GPUVEC_F32)
        ((float *)array)[index] = (float)to_real(value);
    else
        memcpy((char *)array + index * size, &value, size);
}

bool cell_equal(gpuvec_type type, cell a, cell b)
{
    return is_real(type) ? to_real(a) == to_real(b) : a == b;
}

static bool is_less(gpuvec_type type, cell a, cell b)
{
    if (is_real(type))
        return to_real(a) < to_real(b);
    return is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
}

static cell add(gpuvec_type type, cell a, cell b)
{
    return is_real(type) ? from_real(to_real(a) + to_real(b)) : cell_of(type, (int64_t)(a + b));
}

cell cell_fold(gpuvec_type type, const char *reducer, cell a, cell b)
{
    if (strcmp(reducer, "sum") == 0)
        return add(type, a, b);
    if (strcmp(reducer, "prod") == 0)
        return is_real(type) ? from_real(to_real(a) * to_real(b)) : cell_of(type, (int64_t)(a * b));
    if (strcmp(reducer, "min") == 0)
        return is_less(type, b, a) ? b : a;
    if (strcmp(reducer, "max") == 0)
        return is_less(type, a, b) ? b : a;
    if (strcmp(reducer, "first") == 0)
        return a;
    if (strcmp(reducer, "last") == 0)
        return b;
    if (strcmp(reducer, "and") == 0)
        return a & b;
    if (strcmp(reducer, "or") == 0)
        return a | b;
    if (strcmp(reducer, "xor") == 0)
        return a ^ b;
    if (strcmp(reducer, SUM_AND_ONE) == 0)
        return add(type, add(type, a, b), cell_of(type, 1));
    CHECK(strcmp(reducer, LAST_NONZERO) == 0);
    return cell_equal(type, b, cell_of(type, 0)) ? a : b;
}
