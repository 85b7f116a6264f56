#!/bin/bash
# SPDX-License-Identifier: MIT
# The argument macros work in C++ as in C, and both compilers refuse what is not an argument.
. "$(dirname "$0")/tap.sh"

read -ra cc <<<"${GPUVEC_TEST_CC:-cc}"
includes=(-I"$GPUVEC_TEST_SOURCE/include" -I"$GPUVEC_TEST_SOURCE/t/support")
warnings=(-Wall -Wextra -Wpedantic -Werror)

passes_as_cxx() {
    "${cc[@]}" -x c++ -std="$1" "${includes[@]}" "${warnings[@]}" -fno-exceptions \
        "$GPUVEC_TEST_SOURCE/t/t0300-macros.c" -x none -o "$tap_scratch/macros" \
        "$GPUVEC_TEST_BUILD/t/support/libsupport.a" -L"$GPUVEC_TEST_BUILD/.libs" -lgpuvec -lm &&
        LD_LIBRARY_PATH=$GPUVEC_TEST_BUILD/.libs "$tap_scratch/macros"
}

# compiles LANGUAGE STANDARD TYPE: a call with an argument of that type.
compiles() {
    "${cc[@]}" -x "$1" -std="$2" "${includes[@]}" "${warnings[@]}" -fsyntax-only - <<EOF
#include <gpuvec.h>
int use(gpuvec_context *ctx, $3 x) { return GPUVEC_EVAL(ctx, "x = 1", x); }
EOF
}

takes_only_arguments() {
    compiles "$@" 'double *' && compiles "$@" 'const gpuvec_vector *' &&
        ! compiles "$@" 'const double *' && ! compiles "$@" 'void *' &&
        ! compiles "$@" 'gpuvec_vector **' && ! compiles "$@" 'long double'
}

tap_check "C11 takes only vectors, numbers and results" takes_only_arguments c c11
if "${cc[@]}" -x c++ -fsyntax-only /dev/null 2>/dev/null; then
    tap_check "C++11 takes only vectors, numbers and results" takes_only_arguments c++ c++11
    tap_check "the macros' test passes as C++11" passes_as_cxx c++11
    tap_check "the macros' test passes as C++20" passes_as_cxx c++20
else
    tap_skip "the macros work in C++" "a C++ compiler"
fi
tap_done
