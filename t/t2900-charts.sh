#!/bin/bash
# SPDX-License-Identifier: MIT
# The script that charts the benchmarks' output.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

input=$tap_scratch/input.tsv

# draws CHART WORDS...: the chart is well-formed XML, and holds each of the words.
draws() {
    local svg words
    svg=$(python3 "$GPUVEC_TEST_SOURCE/t/bench/charts.py" "$1" "$input") || return
    python3 -c 'import sys, xml.dom.minidom as dom; dom.parse(sys.stdin)' <<<"$svg" || return
    for words in "${@:2}"; do
        grep -qF -- "$words" <<<"$svg" || { echo "no '$words' in $svg" && return 1; }
    done
}

# refuses CHART LINE WORDS
refuses() {
    local message
    tr '|' '\t' <<<"$2" >"$input"
    message=$(python3 "$GPUVEC_TEST_SOURCE/t/bench/charts.py" "$1" "$input" 2>&1) && return 1
    echo "$message"
    [[ $message == *"$3"* ]]
}

if ! command -v python3 >/dev/null; then
    tap_skip "charts are drawn" python3
    tap_done
fi

tr '|' '\t' >"$input" <<'END'
# a note
build|10|A<B>|20|2|1|ok
build|10|C|5|0.5|1|short
sweep-16|10|C|1000|100|-|-
sweep-256|100|C|1000|10|-|-
END
# The axis runs from 0.5 at x = 170 to 2 at x = 630.
tap_check "each ratio is a bar from 1, beside its target" draws ratios \
    'build (A&lt;B&gt;)' '400.0,74.0 630.0,74.0' '400.0,94.0 170.0,94.0' '0.50 / 1 short'
tap_check "a sweep is a curve for each contender" draws sweep \
    '70.0,380.0 630.0,214.0' '70.0,48.0 630.0,48.0' '2^8'
tap_check "a line that is cut short is refused" refuses ratios 'a|1|b' 'input.tsv:1: expected 7'
tap_check "a time of zero is refused" refuses ratios 'a|0|b|1|1|1|ok' '0 is not a positive number'
tap_check "a sweep needs points" refuses sweep 'a|1|b|1|1|1|ok' "starts with 'sweep-'"
tap_done
