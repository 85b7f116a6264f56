/* SPDX-License-Identifier: MIT */
/* Writes random sorts, scans and searches, and what takes offsets. */
#include "generator.h"
#include "naive/scalar.h"

static void emit_sort(generator *g, demand wanted)
{
    static const char *const flags[] = {"true", "true", "false", "1", "0", "2 > 1"};
    const bool positions = chance(g, 50);

    note_construct(g, positions ? "argsort" : "sort");
    emit(g, positions ? "argsort(" : "sort(");
    wanted.integer &= !positions;
    emit_expression(g, wanted);
    if (chance(g, 50)) {
        note_construct(g, "descending");
        emit(g, ", descending=");
        if (chance(g, 30))
            emit_constant(g, true);
        else
            emit(g, "%s", ONE_OF(g, flags));
    }
    emit(g, ")");
}

/* Of a long vector, this is a selection. */
static void emit_part_of_sort(generator *g, demand wanted)
{
    const size_t length = pick_length(g, wanted.cols), room = length - wanted.cols;
    const size_t first = chance(g, 35) ? 0 : chance(g, 40) ? room : below(g, room + 1);

    note_construct(g, wanted.form == FORM_SCALAR ? "element of a sort" : "slice of a sort");
    emit_sort(g, vector_of(length, wanted.integer, wanted.depth));
    emit(g, "[");
    if (wanted.form == FORM_SCALAR)
        emit_position(g, first, length);
    else
        emit_range(g, (axis_range){length, first, wanted.cols, 1, chance(g, 15)});
    emit(g, "]");
}

static void emit_scan(generator *g, demand wanted)
{
    static const char *const names[] = {"cumsum", "cumsum", "cumprod", "cummin", "cummax"};
    const char *name = ONE_OF(g, names);
    const size_t rank = shape_demanded(wanted).rank, axis = below(g, rank);

    note_construct(g, name);
    if (rank > 1)
        note_construct(g, axis + 1 < rank ? "scan of columns" : "scan of rows");
    emit(g, "%s(", name);
    emit_expression(g, wanted);
    emit_axis(g, axis, rank);
    emit(g, ")");
}

/* What is searched must stay in order when it is converted to meet the queries. */
static void emit_search(generator *g, demand wanted)
{
    const size_t length = pick_length(g, 0);
    const char *type = scalar_type_name(pick_type(g, false));
    const bool stored = length > 0 && chance(g, 40);

    note_construct(g, stored ? "search" : "search of a sort");
    emit(g, "search(");
    if (stored) {
        emit_offsets(g, length - 1, 1 + below(g, 20));
    } else {
        emit(g, "sort(%s(", type);
        emit_expression(g, vector_of(length, false, wanted.depth));
        emit(g, "))");
    }
    emit(g, ", %s(", stored ? "" : type);
    wanted.integer = false;
    emit_expression(g, wanted);
    emit(g, "))");
}

void emit_segment_fold(generator *g, demand wanted)
{
    static const char *const names[] = {"segsum", "segsum", "segmin", "segmax"};
    const size_t which = below(g, COUNT_OF(names));
    const bool of_rows = wanted.form == FORM_MATRIX;
    const size_t room = room_for_axis(g, shape_of_vector(of_rows ? wanted.cols : 1));
    const size_t length = pick_length(g, 0), items = length < room ? length : room;
    shape values = shape_demanded(wanted);

    note_construct(g, names[which]);
    if (of_rows)
        note_construct(g, "segments of rows");
    values.extent[0] = items;
    emit(g, "%s(", names[which]);
    (which < 2 ? emit_summable : emit_expression)(g, reshaped(wanted, values));
    emit(g, ", ");
    emit_offsets(g, of_rows ? wanted.rows : wanted.cols, items);
    emit(g, ")");
}

static void emit_segment_numbers(generator *g, demand wanted)
{
    note_construct(g, "segment");
    emit(g, "segment(");
    emit_offsets(g, pick_length(g, 0), wanted.cols);
    emit(g, ", ");
    emit_count(g, wanted.cols);
    emit(g, ")");
}

void emit_order_construct(generator *g, demand wanted)
{
    static emitter *const for_scalars[] = {emit_part_of_sort, emit_part_of_sort, emit_search};
    static emitter *const for_vectors[] = {emit_sort, emit_part_of_sort, emit_scan,
                                           emit_scan, emit_search,       emit_segment_numbers,
                                           emit_sort, emit_segment_fold};
    static emitter *const for_matrices[] = {emit_scan, emit_scan, emit_search, emit_segment_fold};

    if (wanted.form == FORM_SCALAR)
        ONE_OF(g, for_scalars)(g, wanted);
    else if (wanted.form == FORM_VECTOR)
        ONE_OF(g, for_vectors)(g, wanted);
    else
        for_matrices[below(g, COUNT_OF(for_matrices) - (wanted.form == FORM_ARRAY))](g, wanted);
}
