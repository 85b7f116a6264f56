/* SPDX-License-Identifier: MIT */
/* Whatever picks or rearranges elements: slices, gathers, concat, matrices, iota and bit. */
#include "value.h"

static void need_integers(evaluator *e, const value *v)
{
    if (v->type == GPUVEC_BOOL || scalar_is_float(v->type))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not an integer");
}

static uint64_t host_count(evaluator *e, const value *v)
{
    need_integers(e, v);
    if (!v->known)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not an integer that the host knows");
    if (v->at[0].is.i < 0)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "a negative or huge count");
    return v->at[0].is.u;
}

static void need_vector(evaluator *e, const value *v)
{
    if (v->shape >= SHAPE_COLUMN)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "a matrix where a vector is needed");
}

static size_t length_of(evaluator *e, const value *v)
{
    if (v->shape == SHAPE_SCALAR || v->shape == SHAPE_COLUMN)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "neither a vector nor a matrix");
    return v->shape >= SHAPE_COLUMN ? v->rows : v->cols;
}

/* A value made of some of source's elements, which can be stored to if source can. */
static value *part_of(evaluator *e, const value *source, shape form, size_t rows, size_t cols)
{
    value *out = value_new(e, value_typing(source), form, rows, cols);

    out->home = source->home;
    out->scattered = source->scattered;
    return out;
}

value *shape_slice(evaluator *e, value *source, value *const bounds[3])
{
    const uint64_t start = bounds[0] ? host_count(e, bounds[0]) : 0;
    const uint64_t stop = bounds[1] ? host_count(e, bounds[1]) : length_of(e, source);
    const uint64_t step = bounds[2] ? host_count(e, bounds[2]) : 1;

    if (start > stop || stop > length_of(e, source) || step == 0)
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "a bad slice");

    const size_t count = (stop - start + step - 1) / step;

    if (source->shape >= SHAPE_COLUMN) {
        value *out = part_of(e, source, source->shape, count, source->cols);

        for (size_t k = 0; k < value_size(out); k++)
            out->at[k] = source->at[(start + k / out->cols * step) * out->cols + k % out->cols];
        return out;
    }

    value *out = part_of(e, source, SHAPE_VECTOR, 1, count);

    for (size_t k = 0; k < count; k++) {
        out->at[k] = source->at[start + k * step];
        out->at[k].cut = false;
        for (size_t back = 0; k > 0 && back < step; back++)
            out->at[k].cut |= source->at[start + k * step - back].cut;
    }
    return out;
}

static element pick(const value *source, const element *index, size_t width, size_t column)
{
    element out = {.position = -1, .bad = true};

    if (index->is.u < (source->shape == SHAPE_MATRIX ? source->rows : source->cols))
        out = source->at[index->is.u * width + column];
    out.bad |= index->bad;
    return out;
}

value *shape_index(evaluator *e, value *source, value *index)
{
    const size_t length = length_of(e, source);
    const bool outside = index->known && index->at[0].is.u >= length;
    value *out;

    need_integers(e, index);
    if (outside && e->conditions == 0)
        naive_refuse(e, GPUVEC_ERROR_INDEX, "an index that the host knows to be bad");
    if (!index->known || outside)
        value_may_be_evaluated(e, source);
    if (source->shape >= SHAPE_COLUMN) {
        need_vector(e, index);
        out = part_of(e, source, index->shape == SHAPE_SCALAR ? SHAPE_VECTOR : SHAPE_MATRIX,
                      index->cols, source->cols);
        for (size_t k = 0; k < value_size(out); k++)
            out->at[k] = pick(source, &index->at[k / out->cols], out->cols, k % out->cols);
    } else {
        out = part_of(e, source, index->shape, index->rows, index->cols);
        for (size_t k = 0; k < value_size(out); k++) {
            out->at[k] = pick(source, &index->at[k], 1, 0);
            out->at[k].cut = index->at[k].cut;
        }
    }
    out->scattered |= !index->known || outside;
    return out;
}

static value *read_bits(evaluator *e, const value *words, value *index)
{
    const uint64_t width = 8 * scalar_size(words->type);

    need_vector(e, words);
    need_integers(e, words);
    need_integers(e, index);
    value_may_be_evaluated(e, words);

    value *out = value_broadcast(e, (typing){GPUVEC_BOOL, false}, &index, 1);

    out->known = false;
    out->elastic = false;
    for (size_t k = 0; k < value_size(out); k++) {
        const uint64_t i = index->at[k].is.u;
        const element word = pick(words, &(const element){.is.u = i / width}, 1, 0);

        out->at[k].is.u = word.is.u >> i % width & 1;
        out->at[k].bad |= word.bad;
    }
    return out;
}

static value *concatenate(evaluator *e, value *const *pieces, size_t count)
{
    const typing kind = typing_join(pieces, count);
    size_t length = 0;

    for (size_t i = 0; i < count; i++) {
        need_vector(e, pieces[i]);
        length += pieces[i]->cols;
    }

    value *out = value_new(e, kind, SHAPE_VECTOR, 1, length);

    length = 0;
    for (size_t i = 0; i < count; i++) {
        const value *piece = value_coerce(e, pieces[i], kind);

        for (size_t k = 0; k < piece->cols; k++, length++) {
            out->at[length] = piece->at[k];
            out->at[length].cut |= k == 0 && length > 0;
        }
    }
    return out;
}

static value *as_matrix(evaluator *e, const value *source, uint64_t cols, uint64_t pitch)
{
    need_vector(e, source);
    if (cols == 0 || cols > pitch || (source->cols % pitch != 0 && source->cols % pitch < cols))
        naive_refuse(e, GPUVEC_ERROR_LENGTH, "a bad matrix shape");

    value *out = part_of(e, source, SHAPE_MATRIX, (source->cols + pitch - 1) / pitch, cols);

    for (size_t k = 0; k < value_size(out); k++) {
        out->at[k] = source->at[k / cols * pitch + k % cols];
        out->at[k].cut = false;
    }
    return out;
}

static value *as_column(evaluator *e, const value *source)
{
    need_vector(e, source);

    value *out = value_new(e, value_typing(source), SHAPE_COLUMN, source->cols, 1);

    for (size_t k = 0; k < source->cols; k++)
        out->at[k] = (element){.is = source->at[k].is, .bad = source->at[k].bad};
    return out;
}

static value *count_up(evaluator *e, uint64_t length)
{
    value *out = value_new(e, (typing){GPUVEC_I64, false}, SHAPE_VECTOR, 1, length);

    for (size_t k = 0; k < length; k++)
        out->at[k].is.u = k;
    return out;
}

value *call_shaper(evaluator *e, const call *site)
{
    value *const *args = site->args;

    if (call_is(e, site, "len", 1, 1))
        return value_known(e, GPUVEC_I64, (scalar){.u = length_of(e, args[0])});
    if (call_is(e, site, "iota", 1, 1))
        return count_up(e, host_count(e, args[0]));
    if (call_is(e, site, "bit", 2, 2))
        return read_bits(e, args[0], args[1]);
    if (call_is(e, site, "concat", 1, SIZE_MAX))
        return concatenate(e, args, site->count);
    if (call_is(e, site, "column", 1, 1))
        return as_column(e, args[0]);
    if (call_is(e, site, "matrix", 2, 3))
        return as_matrix(e, args[0], host_count(e, args[1]), host_count(e, args[site->count - 1]));
    return NULL;
}
