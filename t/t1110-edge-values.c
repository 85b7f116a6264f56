/* SPDX-License-Identifier: MIT */
/* Every exact operation on every pair of edge values, wherever the library may compute it. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "judge.h"
#include "naive/scalar.h"
#include "tap.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The last few are for integers only. */
static const char *const operations[] = {"a + b",
                                         "a - b",
                                         "a * b",
                                         "a / b",
                                         "a % b",
                                         "a < b",
                                         "a <= b",
                                         "a > b",
                                         "a >= b",
                                         "a == b",
                                         "a != b",
                                         "a && b",
                                         "a || b",
                                         "a ? a : b",
                                         "min(a, b)",
                                         "max(a, b)",
                                         "clamp(a, b, b + b)",
                                         "fmin(a, b)",
                                         "fmax(a, b)",
                                         "fmod(a, b)",
                                         "fdim(a, b)",
                                         "fma(a, b, a)",
                                         "copysign(a, fmax(b, -inf))",
                                         "-a",
                                         "!a",
                                         "abs(a)",
                                         "fabs(a)",
                                         "sqrt(a)",
                                         "rsqrt(a)",
                                         "floor(a)",
                                         "ceil(a)",
                                         "trunc(a)",
                                         "round(a)",
                                         "rint(a)",
                                         "nearbyint(a)",
                                         "isnan(a)",
                                         "isinf(a)",
                                         "isfinite(a)",
                                         "signbit(fmax(a, -inf))",
                                         "bool(a)",
                                         "i8(a)",
                                         "i16(a)",
                                         "i32(a)",
                                         "i64(a)",
                                         "u8(a)",
                                         "u16(a)",
                                         "u32(a)",
                                         "u64(a)",
                                         "f32(a)",
                                         "f64(a)",
                                         "a & b",
                                         "a | b",
                                         "a ^ b",
                                         "a << b",
                                         "a >> b",
                                         "~a"};

enum {
    FOR_INTEGERS_ONLY = 6,
    EDGES = 48,
    BUDGET = 1 << 24
};

static scalar edge(gpuvec_type type, size_t i)
{
    static const double floats[EDGES / 2] = {
        0,      0.5,     0.5 - 0x1p-54, 0.5 - 0x1p-25, 1,         1.5,    2.5,        3,
        127.5,  255.5,   65535.5,       0x1p23 + 1,    0x1p31,    0x1p32, 0x1p52 + 1, 0x1p63,
        0x1p64, FLT_MAX, DBL_MAX,       0x1p-149,      0x1p-1074, 0.1,    INFINITY,   NAN};
    static const uint64_t integers[EDGES / 2] = {0,          1,
                                                 2,          3,
                                                 7,          8,
                                                 31,         32,
                                                 33,         63,
                                                 64,         127,
                                                 128,        255,
                                                 256,        32768,
                                                 65535,      1 << 24 | 1,
                                                 INT32_MAX,  1ULL << 31,
                                                 1ULL << 32, 1ULL << 60 | 1ULL << 36 | 1,
                                                 INT64_MAX,  1ULL << 63};

    if (scalar_is_float(type))
        return (scalar){.f = i % 2 ? -floats[i / 2] : floats[i / 2]};
    return (scalar){.u = i % 2 ? 0 - integers[i / 2] : integers[i / 2]};
}

/* Stores each operation twice, since neither an f64 nor an i64 shows all of every result. */
static scenario *every_operation(operand_kind kind, const gpuvec_type types[2], size_t length)
{
    const bool integers = !scalar_is_float(types[0]) && !scalar_is_float(types[1]);
    const size_t count = COUNT_OF(operations) - (integers ? 0 : FOR_INTEGERS_ONLY);
    scenario *scene = scenario_new();
    size_t size;
    FILE *text = open_memstream(&scene->text, &size);

    scenario_add(scene, "left", kind, types[0], length);
    scenario_add(scene, "right", kind, types[1], length);
    fprintf(text, "let a = %s(left); let b = %s(right);\n", scalar_type_name(types[0]),
            scalar_type_name(types[1]));
    for (size_t i = 0; i < 2 * count; i++) {
        char name[16];

        snprintf(name, sizeof name, "%c%zu", i % 2 ? 'f' : 'n', i / 2);
        scenario_add(scene, name, OPERAND_OWNER, i % 2 ? GPUVEC_F64 : GPUVEC_I64, length);
        fprintf(text, "%s = %s(%s);\n", name, i % 2 ? "f64" : "i64", operations[i / 2]);
    }
    fclose(text);
    return scene;
}

static void set_pair(scenario *scene, size_t position, size_t pair)
{
    for (size_t side = 0; side < 2; side++) {
        operand *item = &scene->operands[side];

        scalar_store(item->type, item->data, position,
                     edge(item->type, side ? pair / EDGES : pair % EDGES));
    }
}

static bool agrees(gpuvec_context *ctx, const scenario *scene)
{
    const judgement found = judge_scenario(scene, ctx, ctx, BUDGET);

    CHECK(!found.expected.refusal && found.expected.certainty == NAIVE_EXACT);
    return !found.mismatch[0] || tap_fail(__FILE__, __LINE__, "%s, with %s and %s, on %s\n%s",
                                          found.mismatch, scalar_type_name(scene->operands[0].type),
                                          scalar_type_name(scene->operands[1].type),
                                          gpuvec_context_description(ctx), scene->text);
}

static void check_vectors(gpuvec_context *ctx, gpuvec_type a, gpuvec_type b)
{
    const size_t pairs = (size_t)EDGES * EDGES;
    scenario *scene = every_operation(OPERAND_OWNER, (const gpuvec_type[]){a, b}, pairs);

    for (size_t pair = 0; pair < pairs; pair++)
        set_pair(scene, pair, pair);
    agrees(ctx, scene);
    scenario_free(scene);
}

static void vectors_of_each_type(gpuvec_context *ctx)
{
    for (gpuvec_type type = 0; type <= GPUVEC_F64; type++)
        if (!tap_compiles() || tap_long() || type == GPUVEC_F32 || type == GPUVEC_I64)
            check_vectors(ctx, type, type);
}

static void vectors_of_mixed_types(gpuvec_context *ctx)
{
    static const gpuvec_type pairs[][2] = {
        {GPUVEC_I32, GPUVEC_U32}, {GPUVEC_U32, GPUVEC_I64}, {GPUVEC_I8, GPUVEC_U64},
        {GPUVEC_U64, GPUVEC_I16}, {GPUVEC_I64, GPUVEC_F32}, {GPUVEC_F32, GPUVEC_U64},
        {GPUVEC_F32, GPUVEC_F64}, {GPUVEC_BOOL, GPUVEC_U8}, {GPUVEC_U16, GPUVEC_F64}};

    if (tap_compiles() && !tap_long())
        tap_skip("GPUVEC_TEST_LONG=1, since it compiles for a minute");
    else
        for (size_t i = 0; i < COUNT_OF(pairs); i++)
            check_vectors(ctx, pairs[i][0], pairs[i][1]);
}

static void numbers_on_the_host(gpuvec_context *ctx)
{
    for (gpuvec_type type = 0; type <= GPUVEC_F64; type++) {
        scenario *scene = every_operation(OPERAND_NUMBER, (const gpuvec_type[]){type, type}, 1);

        for (size_t pair = type; pair < (size_t)EDGES * EDGES; pair += tap_long() ? 1 : 47) {
            set_pair(scene, 0, pair);
            if (!agrees(ctx, scene))
                break;
        }
        scenario_free(scene);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"vectors of each type", vectors_of_each_type, TAP_EVERYWHERE},
        {"vectors of mixed types", vectors_of_mixed_types, TAP_EVERYWHERE},
        {"numbers that the host knows", numbers_on_the_host, TAP_CPU},
    };

    return TAP_RUN(cases);
}
