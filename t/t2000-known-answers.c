/* SPDX-License-Identifier: MIT */
/* The scatters and keyed folds with known answers, from the host on every back end. */
#include "algorithms/known-answers.h"

#define EVERYWHERE(name, title) {title, name, TAP_EVERYWHERE},

int main(void)
{
    static const tap_case cases[] = {KNOWN_ANSWERS(EVERYWHERE)};

    return TAP_RUN(cases);
}
