/* SPDX-License-Identifier: MIT */
/* global(), which marks a reduction as one over all ranks. */
#include "global.h"

#include <string.h>

static bool is_reduction(const gvec_term *term)
{
    if (term->form != GVEC_TERM_CALL)
        return false;
    if (term->function->id == GVEC_FN_EXTREME)
        return term->positional == 1;
    return term->function->id >= GVEC_FN_WHOLE && term->function->id <= GVEC_FN_SEGMENTS;
}

gvec_term *gvec_make_global(gvec_parser *parser, uint32_t position, gvec_term *reduction)
{
    if (parser->formula->grammar == GVEC_EXPRESSION)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, position,
                          "a lazy vector cannot use global, since one rank can read it alone");
    if (!is_reduction(reduction) || reduction->is_global)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, position,
                          "global takes one reduction, written out, as in global(sum(x))");
    if (reduction->function->id == GVEC_FN_ARG)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, position,
                          "global does not take %s, whose position belongs to one rank",
                          reduction->function->name);
    reduction->is_global = true;
    return reduction;
}

/* A comment that never ends takes the rest of the text. */
static const char *after_space(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\n\r\v\f");
        if (text[0] == '/' && text[1] == '/') {
            text += strcspn(text, "\n");
        } else if (text[0] == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");

            text = end ? end + 2 : text + strlen(text);
        } else {
            return text;
        }
    }
}

bool gvec_calls_global(const char *text)
{
    static const char word[] = "global";

    if (!strstr(text, word))
        return false;
    for (text = after_space(text); *text;) {
        const size_t length = gvec_identifier_length(text);
        const bool is_word = length == strlen(word) && strncmp(text, word, length) == 0;

        text = after_space(text + (length ? length : 1));
        if (is_word && *text == '(')
            return true;
    }
    return false;
}
