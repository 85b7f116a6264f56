#!/bin/sh
# SPDX-License-Identifier: MIT
# mma finds the cantilever's known optimum, and repeats bit for bit.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

five_segments() {
    run mma --all
    between objective 1.3399 1.3401
    between deflection 0.999999 1.000001
    between 1 6.015 6.017
    between 5 2.152 2.154
}

# Against the closed form, worked out here.
many_segments() {
    repeats mma --all "$1"
    awk -v n="$1" 'function root(i) { return ((3 * i * i - 3 * i + 1) / n ^ 3) ^ 0.25 }
        BEGIN { for (i = 1; i <= n; i++) total += root(i) }
        $1 ~ /^[0-9]/ { right += $2 ~ /^[0-9]/ && ($2 / total ^ (1 / 3) / root($1) - 1) ^ 2 < 1e-10 }
        END { exit right != n }' out || fail "not the optimum: $(head out)"
}

everywhere "five segments weigh 1.340" five_segments
on_cpu "one segment has the height 1" many_segments 1
unless_quick "5000 segments reach the optimum, bit for bit on each run" many_segments 5000
for bad in 0 -3 2.5 1,000 many 99999999999; do
    on_cpu "N = $bad" refuses "N must be a whole number" mma "$bad"
done
tap_done
