#!/bin/sh
# SPDX-License-Identifier: MIT
# cg-mpi agrees with cg, and refuses the same matrices.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks doc/examples/cg-mpi

# matrix NAME SYMMETRY LINE...
matrix() {
    name=$1 symmetry=$2
    shift 2
    printf '%s\n' "%%MatrixMarket matrix coordinate real $symmetry" "$@" >"$name"
}

# agrees FILE RANKS: the same counts, and the same x but for rounding.
agrees() {
    run cg --all "$1"
    mv out alone
    launch "$2" doc/examples/cg-mpi --all "$1" || fail "$(cat err)"
    holds err "back end: $GPUVEC_BACKEND"
    begins "$(head -n 1 alone)" "$(awk 'NR == 2' alone)"
    between residual 0 1e-8
    awk 'NR > 4' alone >x-alone
    awk 'NR > 4' out >x
    scores_agree x-alone x
}

# refused FILE WORDS
refused() {
    launch 3 doc/examples/cg-mpi "$1"
    [ $? = 1 ] || fail "wanted the exit status 1: $(cat err)"
    holds err "$2"
}

# A five-point stencil on 12 x 12 cells, with an uneven diagonal.
matrix grid.mtx symmetric "144 144 408" "$(awk 'BEGIN {
    for (i = 1; i <= 144; i++) {
        print i, i, 5 + i % 7
        if (i % 12 != 1) print i, i - 1, -1
        if (i > 12) print i, i - 12, -1
    } }')"
matrix diagonal.mtx general "2 2 3" "2 2 8" "1 1 1" "1 1 3"
matrix lopsided.mtx general "2 2 3" "1 1 2" "2 2 2" "2 1 1"
matrix hollow.mtx symmetric "2 2 2" "1 1 2" "2 1 1"
matrix saddle.mtx symmetric "2 2 3" "1 1 1" "2 2 1" "2 1 -2"

for count in 1 2 3 4; do
    everywhere "mpirun -n $count agrees with one process" agrees grid.mtx $count
done
everywhere "more ranks than rows" agrees diagonal.mtx 3
on_cpu "an indefinite matrix" refused saddle.mtx "not positive definite, as iteration 1"
on_cpu "an asymmetric matrix" refused lopsided.mtx "entries (2, 1) and (1, 2) differ"
on_cpu "a gap in the diagonal" refused hollow.mtx "its diagonal has 0 in row 2"
tap_done
