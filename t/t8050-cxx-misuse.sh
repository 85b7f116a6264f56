#!/bin/bash
# SPDX-License-Identifier: MIT
# A misuse of the C++ headers does not compile, and the compiler says why in a few lines.
. "$(dirname "$0")/tap.sh"

read -ra cxx <<<"${GPUVEC_TEST_CXX-c++}"
if ((${#cxx[@]} == 0)); then
    tap_skip "misuse of the C++ headers" "a C++17 compiler"
    tap_done
fi

# compiles STATEMENT [FLAG...]
compiles() {
    LC_ALL=C "${cxx[@]}" -std=c++17 -I"$GPUVEC_TEST_SOURCE/include" -x c++ -fsyntax-only "${@:2}" - <<EOF
#include <gpusparse.hpp>
#include <iostream>
void use(gpuvec::context ctx, gpuvec::vector<double> &x, const gpuvec::vector<int> &k) { $1; }
EOF
}

# refuses WORDS STATEMENT: the first error holds the words.
refuses() {
    ! compiles "$2" >"$tap_scratch/errors" 2>&1 || return
    cat "$tap_scratch/errors"
    grep -m1 'error' "$tap_scratch/errors" | grep -qF -- "$1" &&
        (($(wc -l <"$tap_scratch/errors") <= 20 && $(wc -c <"$tap_scratch/errors") <= 4000))
}

good='x = (k ^ 2) * x[k] + x.size(); std::cout << x[0] << norm(x); if (norm(x) < 1) x[0] = -1;
      struct derived : gpuvec::vector<double> { using vector::vector; } d(ctx, 3); x = d + d;
      gpusparse::map<int> map(ctx); map.insert(k, x * 2); ctx.fuse([&] { x = array(x, 1, 3); })'
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Werror)
tap_check "good statements compile, with no warning" compiles "$good" "${strict[@]}"
tap_check "so they do as C++20" compiles "$good" "${strict[@]}" -std=c++20

while IFS='|' read -r words statement; do
    tap_check "$statement" refuses "$words" "$statement"
done <<'EOF'
write pow(a, b)|x = x ^ 2
write pow(a, b)|x ^= k
takes no floats|x = k & 0.5
can be assigned to|k += 1
can be assigned to|k[0] = 1
can be assigned to|k.set(k > 0, 0)
can be assigned to|auto e = x + x; e = x + x
in place of auto|auto best = x[0]; best = x[1]
in place of auto|auto total = x[0]; total += 1
the length or the element|gpuvec::vector<double> total(ctx, sum(x))
holds integers|x = x[x]
no order|gpuvec::vector<std::complex<float>> z(ctx); x = z < 1
use set or where|x[x < 0] = 0
bool|if (x < 1) x = 0
only a scalar has a value|(x + 1).value()
use flat|x = concat(matrix(x, 2), x)
float or double|gpuvec::vector<long double> wide
32 or 64 bits|gpusparse::map<float> map(ctx)
EOF
tap_done
