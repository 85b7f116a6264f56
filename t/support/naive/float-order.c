/* SPDX-License-Identifier: MIT */
/* Follows the reduction trees described in gpuvec-reductions(7) and program/geometry.h. */
#include "float-order.h"

#include <math.h>
#include <stdlib.h>

#include "tap.h"

enum {
    LANES = 128,
    QUAD = 4,
    TILE = 1024
};

typedef struct lanes {
    scalar_op op;
    double identity;
    size_t count;
    size_t taken;
    double lane[LANES];
} lanes;

static double combine(const lanes *set, double a, double b)
{
    return set->op == SCALAR_ADD ? a + b : a * b;
}

static lanes lanes_start(scalar_op op, size_t count)
{
    lanes set = {.op = op, .identity = op == SCALAR_ADD ? 0 : 1, .count = count};

    for (size_t i = 0; i < count; i++)
        set.lane[i] = set.identity;
    return set;
}

static void lanes_take(lanes *set, double x)
{
    double *lane = &set->lane[set->taken++ % set->count];

    *lane = combine(set, *lane, x);
}

static double lanes_fold(lanes *set)
{
    for (size_t distance = 1; distance < set->count; distance *= 2)
        for (size_t i = 0; i < set->count; i += 2 * distance)
            set->lane[i] = combine(set, set->lane[i], set->lane[i + distance]);
    return set->lane[0];
}

/* At most count items, from the first. */
static element_run part_of(element_run items, size_t first, size_t count)
{
    const size_t left = items.count - first;

    return (element_run){items.first + first * items.step, left < count ? left : count, items.step};
}

static double fold_quads(scalar_op op, element_run items, size_t lane_count)
{
    lanes set = lanes_start(op, lane_count);

    for (size_t first = 0; first < items.count; first += QUAD) {
        double x[QUAD];

        for (size_t i = 0; i < QUAD; i++)
            x[i] =
                first + i < items.count ? items.first[(first + i) * items.step].is.f : set.identity;
        lanes_take(&set, combine(&set, combine(&set, x[0], x[1]), combine(&set, x[2], x[3])));
    }
    return lanes_fold(&set);
}

static double fold_singly(scalar_op op, element_run items, size_t lane_count)
{
    lanes set = lanes_start(op, lane_count);

    for (size_t k = 0; k < items.count; k++)
        lanes_take(&set, items.first[k * items.step].is.f);
    return lanes_fold(&set);
}

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static size_t tiles_per_block(size_t tiles, size_t least, size_t most_blocks)
{
    size_t t = least;

    while ((t < 8 && t * 512 < tiles) || t * most_blocks < tiles)
        t *= 2;
    return t;
}

double float_order_tree(scalar_op op, const element *items, size_t count)
{
    lanes results = lanes_start(op, LANES);

    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !items[end].cut)
            end++;

        const size_t chunk = TILE * tiles_per_block(divide_up(end - start, TILE), 1, 8192);
        const element_run piece = {items + start, end - start, 1};

        for (size_t at = 0; at < piece.count; at += chunk)
            lanes_take(&results, fold_quads(op, part_of(piece, at, chunk), LANES));
    }
    return lanes_fold(&results);
}

/* A block's lanes form a grid, as wide as a row needs, or wider if there are too few rows. */
static size_t grid_width(size_t rows, size_t lanes_needed)
{
    size_t width = 1;

    while (width < LANES && (width < lanes_needed || LANES / (2 * width) >= rows))
        width *= 2;
    return width;
}

typedef struct block {
    size_t width; /* in lanes */
    size_t rows;
    size_t cols;
} block;

static block block_that_steps_right(size_t rows, size_t cols, size_t least_tiles)
{
    const size_t width = grid_width(rows, divide_up(cols, TILE / LANES));
    block tile = {width, LANES / width, TILE / LANES * width};

    tile.cols *=
        tiles_per_block(divide_up(rows, tile.rows) * divide_up(cols, tile.cols), least_tiles, 8192);
    return tile;
}

static block block_that_steps_down(size_t rows, size_t cols)
{
    const size_t width = grid_width(rows, divide_up(cols, QUAD));
    block tile = {width, TILE / QUAD / width, QUAD * width};

    tile.rows *= tiles_per_block(divide_up(rows, tile.rows) * divide_up(cols, tile.cols), 8, 1024);
    return tile;
}

double float_order_matrix(scalar_op op, element_run items, size_t cols)
{
    const size_t rows = items.count / cols;
    const block each = block_that_steps_right(rows, cols, 1);
    lanes results = lanes_start(op, LANES);

    for (size_t top = 0; top < rows; top += each.rows) {
        for (size_t left = 0; left < cols; left += each.cols) {
            lanes by_row = lanes_start(op, each.rows);

            for (size_t row = top; row < top + each.rows && row < rows; row++)
                lanes_take(&by_row,
                           fold_quads(op,
                                      part_of(part_of(items, row * cols, cols), left, each.cols),
                                      each.width));
            lanes_take(&results, lanes_fold(&by_row));
        }
    }
    return lanes_fold(&results);
}

/* One line of a matrix that has `lines` of them. Its blocks' results are folded the same way. */
static double fold_line(scalar_op op, element_run items, size_t lines, bool down)
{
    const size_t least_tiles = lines >= 1024 && items.count <= 16 * TILE ? 16 : 8;
    const block each = down ? block_that_steps_down(items.count, lines)
                            : block_that_steps_right(lines, items.count, least_tiles);
    const size_t length = down ? each.rows : each.cols;
    const size_t blocks = divide_up(items.count, length);
    element *results = tap_allocate(blocks, sizeof *results);

    for (size_t b = 0; b < blocks; b++) {
        const element_run part = part_of(items, b * length, length);

        results[b].is.f =
            down ? fold_singly(op, part, LANES / each.width) : fold_quads(op, part, each.width);
    }

    const double total = blocks == 1
                             ? results[0].is.f
                             : fold_line(op, (element_run){results, blocks, 1}, lines, down);

    free(results);
    return total;
}

double float_order_row(scalar_op op, element_run items, size_t rows)
{
    return fold_line(op, items, rows, false);
}

double float_order_column(scalar_op op, element_run items, size_t cols)
{
    return fold_line(op, items, cols, true);
}

/* The largest power of two that divides x. */
static double grain(double x)
{
    int exponent;
    const uint64_t digits = (uint64_t)ldexp(frexp(fabs(x), &exponent), 53);

    return ldexp(1, exponent - 53 + __builtin_ctzll(digits));
}

bool float_order_is_free(element_run items, int digits)
{
    double finest = INFINITY;
    double magnitude = 0;
    bool infinite = false;

    for (size_t k = 0; k < items.count; k++) {
        const double x = items.first[k * items.step].is.f;

        if (isnan(x))
            return true;
        infinite |= isinf(x) != 0;
        if (isfinite(x) && x != 0) {
            finest = fmin(finest, grain(x));
            magnitude += fabs(x);
        }
    }
    if (items.count <= 2)
        return true;
    return magnitude < 1e38 && (infinite || magnitude < ldexp(finest, digits - 1));
}
