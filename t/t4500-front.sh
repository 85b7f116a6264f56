#!/bin/sh
# SPDX-License-Identifier: MIT
# The front example, on its block-sparse grid, agrees with a dense computation cell for cell.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

agrees() {
    cd "$tap_scratch" &&
        "$GPUVEC_TEST_BUILD/t/sparse/dense-front" "$1" dense.cells >dense.sizes &&
        tap_built doc/examples/front "$1" sparse.cells >sparse.output &&
        grep '^step' sparse.output | diff dense.sizes - &&
        sort -o dense.cells dense.cells &&
        sort sparse.cells | cmp dense.cells -
}

shows_usage() {
    ! "$front" "$@" 2>"$tap_scratch/error" && grep usage "$tap_scratch/error"
}

refuses() {
    words=$1
    shift
    ! tap_built doc/examples/front "$@" 2>"$tap_scratch/error" && grep "$words" "$tap_scratch/error"
}

front=$GPUVEC_TEST_BUILD/doc/examples/front
if [ "${GPUVEC_TEST_REQUIRE_GPU-}" != 1 ] && [ ! -x "$front" ]; then
    tap_skip 'the front example' 'a CUDA build'
    tap_done
fi

# A GPU checker would object that the program ends before its first CUDA call.
tap_check 'a bad number of steps is refused' shows_usage 10x
if [ "${GPUVEC_TEST_REQUIRE_GPU-}" != 1 ] && "$front" 1 2>&1 | grep -q 'needs a GPU'; then
    tap_skip 'the front agrees with a dense grid' 'no GPU'
    tap_done
fi
tap_check 'the first step agrees with a dense grid' agrees 1
tap_check '45 steps agree with a dense grid' agrees 45
tap_check 'a file that cannot be written is named' refuses absent/cells 1 "$tap_scratch/absent/cells"
tap_done
