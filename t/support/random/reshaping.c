/* SPDX-License-Identifier: MIT */
/* Writes the random constructs that change shape: slices, gathers, matrices and reductions. */
#include <string.h>

#include "generator.h"

size_t pick_length(generator *g, size_t least)
{
    const size_t length = ONE_OF(g, g->lengths);

    return length >= least ? length : least + below(g, 4);
}

/* The other extent of a matrix that has this one. */
static size_t pick_extent(generator *g, size_t known, size_t least)
{
    const size_t most = 2 * g->longest / (known + 1);
    size_t extent = 1 + below(g, 9);

    if ((known == g->rows || known == g->cols) && chance(g, 80))
        extent = known == g->rows ? g->cols : g->rows;
    if (extent > most)
        extent = most;
    return extent > least ? extent : least;
}

slice pick_slice(generator *g, size_t length)
{
    const size_t step = length <= g->longest / 2 + 8 && chance(g, 30) ? 2 + below(g, 3) : 1;
    const size_t extent = length ? (length - 1) * step + 1 : 0;
    const size_t source = pick_length(g, extent);
    const size_t room = source - extent;
    const size_t start = chance(g, 25) ? 0 : chance(g, 30) ? room : below(g, room + 1);
    const size_t slack = length ? below(g, step) : 0;

    return (slice){source, start, start + extent + slack > source ? source : start + extent + slack,
                   step};
}

void emit_slice(generator *g, slice range)
{
    emit(g, "[");
    if (range.start > 0 || chance(g, 30))
        emit_count(g, range.start);
    emit(g, ":");
    if (range.stop < range.source || chance(g, 30))
        emit_count(g, range.stop + (g->risky && chance(g, 3)));
    if (range.step > 1) {
        note_construct(g, "slice with a step");
        emit(g, ":");
        emit_count(g, range.step);
    }
    emit(g, "]");
}

void emit_index(generator *g, demand wanted, size_t limit)
{
    if (wanted.form == FORM_VECTOR && !is_crowded(g) && chance(g, 60)) {
        emit_index_vector(g, wanted.cols, limit, false);
    } else if (wanted.form == FORM_SCALAR && chance(g, 30)) {
        emit_count(g, below(g, limit));
    } else if (wanted.form == FORM_SCALAR && chance(g, 50)) {
        emit(g, "%s(", chance(g, 50) ? "argmax" : "argmin");
        emit_expression(g, vector_of(limit, false, wanted.depth - 1));
        emit(g, ")");
    } else {
        wanted.integer = true;
        wanted.depth--;
        note_construct(g, "computed index");
        emit(g, "u32(");
        emit_expression(g, wanted);
        emit(g, ") %% %zu", limit);
    }
}

bool emit_matrix_call(generator *g, demand wanted)
{
    const size_t padding = chance(g, 50) && wanted.rows <= g->longest / 2 + 8 ? below(g, 4) : 0;
    const size_t pitch = wanted.cols + padding;
    const size_t length = wanted.rows ? wanted.rows * pitch - (chance(g, 50) ? padding : 0) : 0;
    bool integer = wanted.integer;

    note_construct(g, padding ? "pitched matrix" : "packed matrix");
    emit(g, "matrix(");
    if (wanted.depth < 0) {
        const symbol *home = pick_vector(g, length, integer);

        emit(g, "%s", home->name);
        integer = home->is.integer;
    } else {
        emit_expression(g, vector_of(length, integer, wanted.depth));
    }
    emit(g, ", ");
    emit_count(g, wanted.cols);
    if (padding || chance(g, 30)) {
        emit(g, ", ");
        emit_count(g, pitch);
    }
    emit(g, ")");
    return integer;
}

void emit_summable(generator *g, demand wanted)
{
    if (wanted.integer || g->any_order) {
        emit_expression(g, wanted);
        return;
    }
    emit(g, "%s(i16(", chance(g, 50) ? "f32" : "f64");
    emit_expression(g, wanted);
    emit(g, " * 8.0)) * 0.125");
}

static shape pick_whole_input(generator *g)
{
    if (chance(g, 25)) {
        note_construct(g, "reduction of a whole array");
        return chance(g, 60) ? g->grid : shape_of_matrix(g->rows, g->cols);
    }
    if (chance(g, 3)) {
        note_construct(g, "reduction of a scalar");
        return shape_of_scalar();
    }
    return shape_of_vector(pick_length(g, 0));
}

void emit_reduction(generator *g, demand wanted)
{
#define REDUCTION(name)                                                                            \
    {                                                                                              \
        name, name " of all", name " along an axis"                                                \
    }
    static const struct {
        const char *name;
        const char *whole;
        const char *along;
    } reductions[] = {REDUCTION("argmin"), REDUCTION("argmax"),  REDUCTION("any"),
                      REDUCTION("all"),    REDUCTION("count"),   REDUCTION("min"),
                      REDUCTION("max"),    REDUCTION("infnorm"), REDUCTION("min_positive"),
                      REDUCTION("sum"),    REDUCTION("sum"),     REDUCTION("sum"),
                      REDUCTION("sqnorm"), REDUCTION("dot"),     REDUCTION("prod"),
                      REDUCTION("norm"),   REDUCTION("mean"),    REDUCTION("variance")};
    enum {
        FIRST_TYPED = 5,
        FIRST_FLOAT = 15
    };
    const size_t which = below(g, wanted.integer ? FIRST_FLOAT : COUNT_OF(reductions));
    const char *name = reductions[which].name;
    const shape result = shape_demanded(wanted);
    const size_t axis = below(g, result.rank + 1);
    const shape extents =
        result.rank ? shape_with(result, axis, pick_new_extent(g, result, 0)) : pick_whole_input(g);
    const demand input = demand_of(extents, wanted.integer && which >= FIRST_TYPED, wanted.depth);

    note_construct(g, result.rank ? reductions[which].along : reductions[which].whole);
    emit(g, "%s(", name);
    (strcmp(name, "norm") == 0 ? emit_summable : emit_expression)(g, input);
    if (strcmp(name, "dot") == 0) {
        emit(g, ", ");
        emit_stretching(g, input);
    }
    if (extents.rank == result.rank + 1)
        emit_axis(g, axis, extents.rank);
    emit(g, ")");
}

static void emit_axis_reduction(generator *g, demand wanted)
{
    static const char *const names[] = {"rowsum", "rowmin", "rowmax", "colsum", "colmin", "colmax"};
    const size_t which = below(g, wanted.cols ? 6 : 3);
    const size_t other = pick_extent(g, wanted.cols, which < 3);
    const demand input = {FORM_MATRIX,
                          which < 3 ? wanted.cols : other,
                          which < 3 ? other : wanted.cols,
                          wanted.integer,
                          wanted.depth,
                          {0}};

    note_construct(g, names[which]);
    emit(g, "%s(", names[which]);
    emit_expression(g, input);
    emit(g, ")");
}

void emit_gather(generator *g, demand wanted)
{
    const size_t limit = pick_length(g, 1);
    const bool of_expression = chance(g, 30);

    note_construct(g, wanted.form == FORM_SCALAR ? "element at a computed index"
                      : of_expression            ? "gather of an expression"
                                                 : "gather");
    emit_expression(g, vector_of(limit, wanted.integer, of_expression ? wanted.depth : 0));
    emit(g, "[");
    emit_index(g, wanted, limit);
    emit(g, "]");
}

/* Many of its indices are bad, and none of those is selected. */
static void emit_guarded_gather(generator *g, demand wanted)
{
    const size_t limit = pick_length(g, 0);
    const char *index = pick_stray_indices(g, wanted.cols);
    const size_t style = below(g, 3);

    note_construct(g, "gather under a condition");
    emit(g, "(u64(%s) %s %zu %s ", index, style == 2 ? ">=" : "<", limit,
         (const char *[]){"?", "&&", "||"}[style]);
    emit_expression(g, vector_of(limit, wanted.integer, chance(g, 30) ? wanted.depth : 0));
    emit(g, "[%s]", index);
    if (style == 0) {
        emit(g, " : ");
        emit_stretching(g, wanted);
    }
    emit(g, ")");
}

static void emit_bit(generator *g, demand wanted)
{
    static const char *const casts[] = {"u8", "i16", "u32", "i64", "u64"};
    static const size_t widths[] = {8, 16, 32, 64, 64};
    const size_t which = below(g, COUNT_OF(casts));
    const size_t words = 1 + below(g, 5);

    note_construct(g, "bit");
    emit(g, "bit(%s(", casts[which]);
    emit_expression(g, vector_of(words, true, 0));
    emit(g, "), ");
    emit_index(g, wanted, words * widths[which]);
    emit(g, ")");
}

void emit_concat(generator *g, demand wanted)
{
    size_t left = wanted.cols;

    note_construct(g, "concat");
    emit(g, "concat(");
    for (size_t pieces = chance(g, 10) ? 9 : 1 + below(g, 3); pieces > 0; pieces--) {
        size_t length = ONE_OF(g, g->lengths);

        if (length > left)
            length = below(g, left + 1);
        if (left > 0 && chance(g, 25)) {
            length = 1;
            note_construct(g, "scalar in a concat");
            emit_stretching(g, scalar_of(wanted.integer, wanted.depth));
        } else {
            emit_expression(g, vector_of(length, wanted.integer, wanted.depth));
        }
        emit(g, ", ");
        left -= length;
    }
    emit_expression(g, vector_of(left, wanted.integer, wanted.depth));
    emit(g, ")");
}

static void emit_sliced(generator *g, demand wanted)
{
    const bool of_rows = wanted.form == FORM_MATRIX;
    slice range = pick_slice(g, of_rows ? wanted.rows : wanted.cols);

    if (of_rows && range.source > range.stop + 3)
        range.source = range.stop;
    if (of_rows && range.start > 3) {
        range.source -= range.start;
        range.stop -= range.start;
        range.start = 0;
    }
    *(of_rows ? &wanted.rows : &wanted.cols) = range.source;
    note_construct(g, of_rows ? "slice of rows" : "slice");
    emit_expression(g, wanted);
    emit_slice(g, range);
}

static void emit_rows(generator *g, demand wanted)
{
    const size_t rows = pick_extent(g, wanted.cols, 1);
    const bool one = wanted.form == FORM_VECTOR;

    note_construct(g, one ? "row" : "gather of rows");
    emit_expression(g, reshaped(wanted, shape_of_matrix(rows, wanted.cols)));
    emit(g, "[");
    emit_index(g, one ? scalar_of(true, wanted.depth) : vector_of(wanted.rows, true, wanted.depth),
               rows);
    emit(g, "]");
}

static void emit_outer_product(generator *g, demand wanted)
{
    note_construct(g, "outer product");
    emit(g, "(column(");
    emit_expression(g, vector_of(wanted.rows, wanted.integer, wanted.depth));
    emit(g, ") * ");
    emit_expression(g, vector_of(wanted.cols, wanted.integer, wanted.depth));
    emit(g, ")");
}

static void emit_matrix_of_expression(generator *g, demand wanted)
{
    emit_matrix_call(g, wanted);
}

void emit_reshaping(generator *g, demand wanted)
{
    static void (*const for_scalars[])(generator *, demand) = {emit_reduction, emit_reduction,
                                                               emit_reduction, emit_gather};
    static void (*const for_vectors[])(generator *, demand) = {
        emit_sliced, emit_sliced,         emit_concat,         emit_concat,
        emit_gather, emit_gather,         emit_guarded_gather, emit_axis_reduction,
        emit_bit,    emit_axis_reduction, emit_segment_fold,   emit_rows};
    static void (*const for_matrices[])(generator *, demand) = {
        emit_matrix_of_expression, emit_sliced, emit_rows, emit_outer_product, emit_gather};

    wanted.depth--;
    if (chance(g, 15))
        emit_order_construct(g, wanted);
    else if (wanted.form == FORM_ARRAY || chance(g, wanted.form == FORM_SCALAR ? 10 : 40))
        emit_array_construct(g, wanted);
    else if (wanted.form == FORM_SCALAR)
        ONE_OF(g, for_scalars)(g, wanted);
    else if (wanted.form == FORM_MATRIX)
        ONE_OF(g, for_matrices)(g, wanted);
    else /* No matrix has empty rows. */
        for_vectors[below(g, COUNT_OF(for_vectors) - (wanted.cols == 0))](g, wanted);
}
