/* SPDX-License-Identifier: MIT */
/* The tables of steps. Their sums are of small whole numbers, so that every order agrees. */
#include "formula-steps.h"

#include "tap.h"

#define V(name) state->vectors[CALL_##name]
#define AS(name, vector) GPUVEC_AS(name, V(vector))

/* A store goes first, which a failure in a later step must not leave done. It also uses every name.
 * z has the type of the table. */
#define AROUND(text) "y += len(x) + len(i) + len(e) - 2 * len(z) + 1;" text "; number = max(y)"
#define NAMES AS("x", X), AS("y", Y), AS("i", KEYS), AS("e", EMPTY), AS("z", MADE), &state->number
#define STEP(text) GPUVEC_EVAL(state->ctx, AROUND(text), NAMES)

static gpuvec_status select_rows(call_state *state)
{
    gpuvec_vector *mask;
    gpuvec_status status = GPUVEC_LAZY(state->ctx, &mask, "x[:1500] > 5", AS("x", X));

    if (status == GPUVEC_OK)
        status = gpuvec_select(V(LAZY), mask, V(EMPTY), &state->count, V(ONE));
    gpuvec_vector_free(mask);
    return status;
}

/* Gives a call complex values that are lazy, and that capture a complex number. */
static gpuvec_status with_complex(call_state *state,
                                  gpuvec_status (*call)(call_state *, const gpuvec_vector *))
{
    const double _Complex a = 2;
    gpuvec_vector *values;
    gpuvec_status status = GPUVEC_LAZY(state->ctx, &values, "a * complex(x, 1)", AS("x", X), &a);

    if (status == GPUVEC_OK)
        status = call(state, values);
    gpuvec_vector_free(values);
    return status;
}

static gpuvec_status copy(call_state *state, const gpuvec_vector *values)
{
    return gpuvec_vector_copy(V(MADE), values);
}

static gpuvec_status scan(call_state *state, const gpuvec_vector *values)
{
    return gpuvec_scan(values, "sum", GPUVEC_SCAN_EXCLUSIVE, V(MADE));
}

static gpuvec_status keep_some(call_state *state, const gpuvec_vector *values)
{
    return gpuvec_select(values, V(X), V(MADE), &state->count, V(ONE));
}

static gpuvec_status sum_by_key(call_state *state, const gpuvec_vector *values)
{
    return gpuvec_reduce_by_key(V(KEYS), values, NULL, "sum", V(EMPTY_KEYS), V(MADE), &state->count,
                                NULL);
}

static gpuvec_status sum_all(call_state *state, const gpuvec_vector *values)
{
    double _Complex total = 0;
    const gpuvec_status status = gpuvec_reduce(values, "sum", GPUVEC_ARG(1), GPUVEC_ARG(&total));

    state->number = (double)total;
    return status;
}

#define REAL_STEPS(ROW)                                                                            \
    ROW(stencil_in_place, STEP("let A = matrix(x, 100); A[1:-1] = A[:-2] + A[2:]"))                \
    ROW(roll_and_shift, STEP("let A = array(x, 6, 10, 100); "                                      \
                             "e = roll(A, 1, axis=1) + shift(A, 2, axis=2, fill=A)"))              \
    ROW(transposition, STEP("x = transpose(matrix(x, 100))"))                                      \
    ROW(gather_on_two_axes, STEP("e = matrix(x, 100)[i % 60, i % 100]"))                           \
    ROW(reused_rows, STEP("let A = matrix(x, 100); A -= max(A, axis=1)[:, newaxis]"))              \
    ROW(middle_axis, STEP("e = argmax(array(x, 6, 10, 100), axis=1) + variance(x) * mean(x)"))     \
    ROW(function_and_block, STEP("def f(a) = a * a; "                                              \
                                 "var t = x; if (x > 5) { t = f(t) } else { x += 1 } e = t"))      \
    ROW(loop_in_registers, STEP("var t = x; repeat (4) while (t < 40) { t += t } e = t"))          \
    ROW(loop_of_passes,                                                                            \
        STEP("var t = x; repeat (9) while (max(t) < 40) { t += roll(t, 1) } e = t"))               \
    ROW(nested_loops, STEP("repeat (2) { repeat (2) { x += min(x) + 1 } y[i] = 3 }"))              \
    ROW(sort_in_a_loop, STEP("repeat (2) { x = sort(x)[::-1] + cummax(x) }"))                      \
    ROW(random_numbers, STEP("e = uniform(1, index(x)) + normalf(2, i) + random_bits(3, 4)"))      \
    ROW(sorts, STEP("x = sort(x); e = argsort(-y, descending=true)"))                              \
    ROW(slice_of_a_sort, STEP("e = argsort(iota(70000) * 7919 % 1009)[:5]"))                       \
    ROW(scans, STEP("x = cumsum(x); e = cummin(matrix(y, 100), axis=0)"))                          \
    ROW(searches, STEP("e = search(2 * i, x) + segment(i[::500], len(x))"))                        \
    ROW(segments, STEP("e = segmax(x, i[::50]) + segmin(y, i[::50])"))                             \
    ROW(segments_of_rows, STEP("e = segsum(matrix(x, 4), i[::50])"))                               \
    ROW(extreme_scatters, STEP("y[i] min= x; x[i] max= 20"))                                       \
    ROW(histogram, STEP("x[iota(40000) % 16] += 1"))                                               \
    ROW(small_functions, STEP("e = mod(i, -3) + popcount(bits(x)) + clz(i) + pow(x, 3)"))          \
    ROW(explain_a_loop, GPUVEC_EXPLAIN(state->ctx, &(const char *){NULL},                          \
                                       AROUND("repeat (2) { x = sort(x) }"), NAMES))               \
    ROW(scan_by_expression,                                                                        \
        gpuvec_scan(V(LAZY), "b > 0 ? b : a", GPUVEC_SCAN_INCLUSIVE, V(EMPTY)))                    \
    ROW(reduce_by_expression,                                                                      \
        gpuvec_reduce(V(X), "max(a, b)", GPUVEC_ARG(1), GPUVEC_ARG(&state->number)))               \
    ROW(rows, select_rows(state))

#define HALF_STEPS(ROW)                                                                            \
    ROW(half_store, STEP("z = x / 3; e = z[::-1] + bf16(y)"))                                      \
    ROW(half_scatter, STEP("z[i] += x"))                                                           \
    ROW(half_sort, STEP("z = x; z = sort(z)"))                                                     \
    ROW(half_copy, gpuvec_vector_copy(V(MADE), V(LAZY)))                                           \
    ROW(half_scan, gpuvec_scan(V(X), "max", GPUVEC_SCAN_INCLUSIVE, V(MADE)))                       \
    ROW(half_by_key, sum_by_key(state, V(X)))

#define COMPLEX_STEPS(ROW)                                                                         \
    ROW(complex_store, STEP("z = complex(x, y); z *= z[::-1]; e = real(vdot(z, z))"))              \
    ROW(complex_scatter, STEP("z[i] += complex(x, y); z[5 * iota(9)] = complex(1, x[:9])"))        \
    ROW(complex_scan, STEP("z = cumsum(complex(x, y)); e = imag(segsum(z, i[::50]))"))             \
    ROW(complex_copy, with_complex(state, copy))                                                   \
    ROW(complex_exclusive_scan, with_complex(state, scan))                                         \
    ROW(complex_select, with_complex(state, keep_some))                                            \
    ROW(complex_by_key, with_complex(state, sum_by_key))                                           \
    ROW(complex_reduce, with_complex(state, sum_all))

#define DEFINE(name, call)                                                                         \
    static gpuvec_status step_##name(call_state *state)                                            \
    {                                                                                              \
        return call;                                                                               \
    }
REAL_STEPS(DEFINE)
HALF_STEPS(DEFINE)
COMPLEX_STEPS(DEFINE)

#define LIST(name, call) {#name, step_##name},
const public_call real_steps[] = {REAL_STEPS(LIST)};
const size_t real_step_count = sizeof real_steps / sizeof real_steps[0];

const public_call half_steps[] = {HALF_STEPS(LIST)};
const size_t half_step_count = sizeof half_steps / sizeof half_steps[0];

const public_call complex_steps[] = {COMPLEX_STEPS(LIST)};
const size_t complex_step_count = sizeof complex_steps / sizeof complex_steps[0];

static call_state state_with(ledger *book, gpuvec_type type)
{
    call_state state = call_state_new(ledger_strict_context(book));
    const size_t length = gpuvec_vector_length(state.vectors[CALL_X]);

    CHECK_OK(state.ctx, gpuvec_vector_new(state.ctx, type, length, &state.vectors[CALL_MADE]));
    return state;
}

call_state real_step_state(ledger *book)
{
    return state_with(book, GPUVEC_F32);
}

call_state half_step_state(ledger *book)
{
    return state_with(book, GPUVEC_F16);
}

call_state complex_step_state(ledger *book)
{
    return state_with(book, GPUVEC_C64);
}
