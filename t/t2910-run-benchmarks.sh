#!/bin/bash
# SPDX-License-Identifier: MIT
# The script that makes the kept run, in a staged folder of stand-ins for the programs.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

stage=$tap_scratch/stage
output=$tap_scratch/run.tsv
PATH=$stage:$PATH

# stand_in PATH: standard input is its script.
stand_in() {
    { echo '#!/bin/sh' && cat; } >"$stage/$1" && chmod +x "$stage/$1"
}

# prints STATUS 'ARGUMENTS' LINE...: those lines come in that order. "|" stands for a tab.
prints() {
    local arguments
    read -ra arguments <<<"$2"
    run-benchmarks "${arguments[@]}" >"$output"
    [ $? = "$1" ] || return
    printf '%s\n' "${@:3}" | tr '|' '\t' >"$output.wanted"
    grep -xFf "$output.wanted" "$output" | diff "$output.wanted" -
}

is_refused() {
    run-benchmarks "$@" >"$output"
    [ $? = 2 ] && [ ! -s "$output" ]
}

mkdir -p "$stage/cmd" "$stage/t/bench" "$stage/doc/examples"
cp "$GPUVEC_TEST_SOURCE/t/bench/run-benchmarks" "$stage"
echo 'CUDA 13.0' >"$stage/t/bench/toolkit"
stand_in nvidia-smi <<<'echo 580.1; echo 580.1'
stand_in cmd/gpuvec <<<'printf "version: 9.9\nback end: cuda (A (B))\nNVRTC: 13.1, /a/b\n"'
for program in dense grids random loops order sparse maps sweep cxx-call; do
    stand_in "t/bench/$program" <<'END'
printf '%s\t%s\t%s\t1\n' "${0##*/}" "$GPUVEC_JIT" "$*"
END
done
stand_in doc/examples/pagerank <<'END'
echo "$GPUVEC_BACKEND $*" >&2
END
stand_in mpirun <<'END'
echo "$2 ranks on the $GPUVEC_BACKEND"
END

tap_check "the machine is described" prints 0 dense '[machine]' 'card|A (B)' 'driver|580.1' \
    'toolkit|CUDA 13.0' 'NVRTC|13.1' 'gpuvec|9.9' '[dense]'
tap_check "by default every part runs" prints 0 '' '[dense]' 'maps|background||1' \
    'sparse|background|hostile scale sweep|1' '[cxx-call]' '[ranks-4]' '[off-dense]' \
    'maps|off||1' 'sweep|background|1|1'
tap_check "the sweep runs for each seed" prints 0 '-s 7 -s 8 sweep' \
    '[sweep-7]' 'sweep|background|7|1' '[sweep-8]' 'sweep|background|8|1'
tap_check "PageRank's statistics are notes" prints 0 ranks \
    '[ranks-1]' '# cpu --stats' '[ranks-2]' '# 2 ranks on the cpu' '[ranks-4]'
tap_check "an unknown part is refused before any runs" is_refused dense off-sweep
tap_check "a bad seed is refused" is_refused -s x

stand_in t/bench/grids <<<'printf "no memory" >&2; exit 3'
stand_in t/bench/loops <<<'exec sleep 60'
tap_check "a failure is recorded, and the rest runs" prints 1 'grids order' \
    '[grids]' '# no memory' 'failed|exit status 3' 'order|background||1'
tap_check "a part that takes too long is stopped" prints 1 '-t 1 loops' 'failed|exit status 124'
tap_done
