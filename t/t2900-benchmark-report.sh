#!/bin/bash
# SPDX-License-Identifier: MIT
# The documents' tables and charts are made from the kept run, and are in step with it.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

top=$tap_scratch/top
run=$top/doc/benchmark-run.tsv

update() {
    python3 -B "$GPUVEC_TEST_SOURCE/t/bench/report/update.py" "$@"
}

# Gives the real documents a made-up run, followed by the lines given. "|" stands for a tab.
make_tree() {
    rm -rf "$top" && mkdir -p "$top/doc" &&
        cp --no-preserve=mode "$GPUVEC_TEST_SOURCE/README.md" "$top" &&
        cp --no-preserve=mode "$GPUVEC_TEST_SOURCE"/doc/{benchmarks,scaling}.md "$top/doc" || return
    printf '%s\n' '[machine]' 'card|Card' '# a note' \
        '[sparse]' 'build|10|Thrust|80|8|2|ok' 'build|10|A<B>|20|2|1|ok' \
        'replay|10|CUB|90|9|1|ok' 'replay-fair|10|kernel|5|0.5|1|short' \
        '[off-sparse]' 'build|40|A<B>|20|0.5|1|short' \
        '[studies]' 'sweep-16|10|C|1000|100|-|-' 'sweep-256|100|C|1000|10|-|-' \
        'scale-grow-2^24|7|linear|7|1|-|-' 'scale-grow-2^24-memory|500|linear, MiB|500|1|-|-' \
        '[sweep-1]' 'top-a|1|C|3|3|-|-' 'top-median|1|C|3|3|1|ok' 'top-worst|1|C|3|3|1|ok' \
        '[sweep-5]' 'top-b|1|C|2|2|-|-' 'top-c|1|C|4|4|-|-' 'top-median|1|C|2|2|1|ok' \
        "$@" | tr '|' '\t' >"$run"
}

# holds FILE WORDS...
holds() {
    local words
    for words in "${@:2}"; do
        grep -qF -- "$words" "$top/$1" || { echo "no '$words' in $1" && return 1; }
    done
}

# draws CHART WORDS...
draws() {
    python3 -c 'import sys, xml.dom.minidom as dom; dom.parse(sys.stdin)' <"$top/$1" && holds "$@"
}

lacks() {
    ! grep -E -- "$2" "$top/$1"
}

# fails WORDS ARGUMENT...
fails() {
    local message
    message=$(update "${@:2}" "$top" 2>&1) && return 1
    echo "$message"
    [[ $message == *"$1"* ]]
}

# refuses WORDS LINE...
refuses() {
    make_tree "${@:2}" && fails "$1" && cmp "$top/README.md" "$GPUVEC_TEST_SOURCE/README.md"
}

# notices FILE SED_SCRIPT
notices() {
    make_tree && update "$top" && update --check "$top" && sed -i "$2" "$top/$1" &&
        fails 'out of step' --check
}

the_last_part_counts() {
    make_tree '[studies]' 'failed|exit status 1' '[studies]' && touch "$top/doc/flush.svg" &&
        update "$top" && [ ! -e "$top/doc/flush.svg" ] && lacks doc/benchmarks.md flush.svg
}

ranks_are_summed_up() {
    make_tree '[ranks-1]' '# peak bytes allocated 8000000 resident 10000000' '[ranks-2]' \
        '# nodes 9 edges 40' \
        '# rank 0: edges 30; messages 1 bytes 800; peak bytes allocated 2000000 resident 3000000' \
        '# rank 1: edges 10; messages 2 bytes 1600; peak bytes allocated 1000000 resident 4000000' &&
        update "$top" && holds doc/scaling.md '| 2 | 1.500 | 2 (0.25) | 4 (0.40) | 3 | 2,400 | 1,600 |'
}

an_open_block_is_refused() {
    make_tree && sed -i '/<!-- end -->/d' "$top/README.md" && fails 'has no end'
}

if ! command -v python3 >/dev/null; then
    tap_skip "the documents are in step with the kept run" python3
    tap_done
fi

tap_check "the documents are in step with the kept run" update --check "$GPUVEC_TEST_SOURCE"

make_tree
tap_check "another run rewrites them" update "$top"
tap_check "the README shows the strongest peer, with and without NVRTC" holds README.md \
    'on an Card' '| 2.0 | 0.50 |'
tap_check "the guide has times, slower workloads, slowdowns and scales" holds doc/benchmarks.md \
    '| 10.0 | A<B> | 20.0 | 2.00 |' '| replay-fair | kernel | 0.50 |' \
    '| build | 40.0 | 4.0 | 0.50 |' '| 2^24 |  |  | 7.0 | 500 |'
tap_check "a family's draws are pooled over the seeds" holds doc/benchmarks.md \
    'Seeds: 1, 5.' '| top | 3.00 | 2.00 | b |'
tap_check "no weaker peer, target or verdict is shown" lacks doc/benchmarks.md \
    '\| (Thrust|target|ok|short) \|'
# The axis runs from 0.5 at x = 140 to 2 at x = 500.
tap_check "each ratio is a bar from 1" draws doc/ratios.svg \
    'A&lt;B&gt;' '320.0,51.5 500.0,51.5' '320.0,66.5 140.0,66.5'
tap_check "batch sizes give a curve for each contender" draws doc/flush.svg \
    '70.0,380.0 630.0,214.0' '70.0,48.0 630.0,48.0' '2^8'

tap_check "the ranks' statistics become a row" ranks_are_summed_up
tap_check "a changed figure is noticed" notices README.md 's/| 2.0 |/| 2.4 |/'
tap_check "a changed chart is noticed" notices doc/ratios.svg 's/500.0,51.5/510.0,51.5/'
tap_check "a changed run is noticed" notices doc/benchmark-run.tsv 's/^build\t40/build\t30/'
tap_check "the last part of a name counts" the_last_part_counts
tap_check "a block with no end is refused" an_open_block_is_refused
tap_check "a line that is cut short is refused" refuses 'expected 7' 'a|1|b'
tap_check "a time of zero is refused" refuses '0 is not a positive number' 'a|0|b|1|1|1|ok'
tap_check "a part that failed is refused" refuses 'sweep-5 failed' 'failed|exit status 1'
tap_check "ranks with no statistics are refused" refuses 'part ranks-2' '[ranks-2]'
tap_check "a second card is refused" refuses 'one card' '[machine]' 'card|Other'
tap_check "a workload needs a description" refuses 'workload novel' '[grids]' 'novel|1|b|1|1|1|ok'
tap_done
