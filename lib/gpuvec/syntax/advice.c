/* SPDX-License-Identifier: MIT */
/* What to write in place of a word that formulas do not have. */
#include "advice.h"

#include "gpuvec/program/reducers.h"

enum {
    LONGEST_COMPARED = 64
};

typedef struct habit {
    const char *spellings; /* each between blanks */
    const char *advice;
} habit;

/* Those of C, NumPy and MATLAB, where the nearest name would mislead. */
static const habit habits[] = {
    {" float double int long unsigned size_t auto const f32 f64 i32 i64 u32 u64 ",
     "a cast is written f32(x), f64(x), i32(x) and so on, and a temporary let t = x"},
    {" M_PI ", "write pi"},
    {" INFINITY HUGE_VAL Inf ", "write inf"},
    {" NAN NaN ", "write nan"},
    {" True False ", "write true or false"},
    {" and or not ", "write &&, || or !"},
    {" where ", "write c ? a : b"},
    {" else elif ", "write c ? a : b, or if (c) { ... } else { ... }"},
    {" for while do ",
     "a statement works on every element; a loop is written repeat (n) while (c) { ... }"},
    {" break continue ", "a loop stops by its test: repeat (n) while (c) { ... }"},
    {" let ", "let starts a statement, and a lazy vector is one expression"},
    {" # ", "a comment starts with // or /*"},
    {" ** ", "write pow(x, y)"},
    {" @ ", "write dot(x, y), or rowsum(M * x) for a matrix"},
    {" . ", "operators work element by element, and functions are written sum(x)"},
    {" size length numel sizeof ", "write len(x)"},
    {" arange range ", "write iota(n)"},
    {" avg average ", "write mean(x)"},
    {" reshape ", "write array(x, d0, d1), or flat(A)"},
    {" ravel flatten ", "write flat(A)"},
    {" circshift ", "write roll(A, k, axis=a)"},
    {" None ", "write newaxis"},
    {" sign ", "write (x > 0) - (x < 0)"},
    {" ldexp ", "write x * exp2(n)"},
    {" scan accumulate partial_sum ", "write cumsum(x), cumprod(x), cummin(x) or cummax(x)"},
    {" sorted qsort ", "write sort(x)"},
    {" median ", "write sort(x)[len(x) / 2]"},
    {" topk ", "write argsort(x, descending=true)[:k]"},
    {" searchsorted lower_bound bsearch ", "write search(sorted, q)"},
    {" histogram bincount ", "write y[i] += 1"},
    {" rand random drand48 ", "write uniform(seed, index(y)), where y gives the length"},
    {" randn ", "write normal(seed, index(y)), where y gives the length"},
    {" rowargmin rowargmax rowprod rowmean rownorm ",
     "any reduction gives a result for each row with axis=1, as in argmin(M, axis=1)"},
    {" colargmin colargmax colprod colmean colnorm ",
     "any reduction gives a result for each column with axis=0, as in argmin(M, axis=0)"},
    {" std var ", "write variance(x), or its sqrt"},
    {" minimum maximum ", "write min(x, y) or max(x, y)"},
    {" clip ", "write clamp(x, low, high)"},
    {" ln ", "write log(x)"},
    {" sq sqr square ", "write x * x"},
};

static const habit reducer_habits[] = {
    {" add plus total + ", "sum"},
    {" mul mult multiply times product * ", "prod"},
    {" minimum least ", "min"},
    {" maximum greatest ", "max"},
    {" all & ", "and"},
    {" any | ", "or"},
    {" ^ ", "xor"},
    {" replace overwrite assign set ", "last"},
    {" keep ", "first"},
};

static const char *find_habit(const habit *table, size_t count, const char *text, size_t length)
{
    for (size_t i = 0; i < count; i++)
        for (const char *at = table[i].spellings; at[1]; at = strchr(at + 1, ' '))
            if (strncmp(at + 1, text, length) == 0 && at[1 + length] == ' ')
                return table[i].advice;
    return NULL;
}

const char *gvec_advice(const char *text, size_t length)
{
    return find_habit(habits, sizeof habits / sizeof habits[0], text, length);
}

static bool same_letter(char a, char b)
{
    return (a | 0x20) == (b | 0x20);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint32_t rows[3][LONGEST_COMPARED + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3];

        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (uint32_t)(i + j);
                continue;
            }
            row[j] = gvec_min_u32(gvec_min_u32(above[j], row[j - 1]) + 1,
                                  above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = gvec_min_u32(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void gvec_consider(gvec_suggestion *suggestion, const char *name)
{
    const size_t length = strlen(name);

    if (length == 0 || length > LONGEST_COMPARED || suggestion->length > LONGEST_COMPARED)
        return;

    const size_t distance = edit_distance(suggestion->wrong, suggestion->length, name, length);
    const size_t longer = gvec_max_u64(length, suggestion->length);

    /* Two edits make another word of a short one, and a long one must keep most of its letters. */
    if (distance < longer && distance <= 1 + (longer - 1) / 5 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

const char *gpuvec_private_suggest_reducer(const char *wrong, const char *const *more_names,
                                           size_t count)
{
    gvec_suggestion suggestion = {.wrong = wrong, .length = strlen(wrong)};
    const char *known = find_habit(reducer_habits, sizeof reducer_habits / sizeof reducer_habits[0],
                                   wrong, suggestion.length);

#define CONSIDER(name, word, ...) gvec_consider(&suggestion, word);
    GVEC_REDUCERS(CONSIDER, )
    for (size_t i = 0; i < count; i++)
        gvec_consider(&suggestion, more_names[i]);
    return known ? known : suggestion.best;
}
