/* SPDX-License-Identifier: MIT */
/* global(), which marks a reduction as one over all ranks. */
#ifndef GVEC_SYNTAX_GLOBAL_H
#define GVEC_SYNTAX_GLOBAL_H

#include "lexer.h"

/* Gives the term that stands for the call at that position. */
gvec_term *gvec_make_global(gvec_parser *parser, uint32_t position, gvec_term *reduction);
/* Whether the text calls global. It cannot fail, so a rank whose parse does still knows that the
 * others are waiting for it. */
bool gvec_calls_global(const char *text);

#endif
