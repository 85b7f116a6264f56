#!/bin/bash
# SPDX-License-Identifier: MIT
# The first release's examples and documented programs, built with its headers, run on today's
# libraries. Its own tests judge them. `make check-release` runs this.
. "$(dirname "$0")/tap.sh"

release=8fdb3c3
old=$tap_scratch/release
read -ra cc <<<"${GPUVEC_TEST_CC:-cc}"
read -ra nvcc <<<"${GPUVEC_TEST_NVCC-}"
libraries=$(realpath "$GPUVEC_TEST_BUILD/.libs")
flags=(-I"$old/include" -L"$libraries" -lgpusparse -lgpuvec -lm)
export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

in_source() {
    git -C "$GPUVEC_TEST_SOURCE" "$@"
}

unpack() {
    mkdir "$old" && in_source archive "$release" | tar -xC "$old" && ln -s "$libraries" "$old/.libs"
}

# One page shows a message whole. It keeps those words, and now also says where the index is.
expect_the_longer_message() {
    sed -i "s/^index 12 is out of range for length 10$/1:2: &, in 'x'\nx[to] = 1\n ^/" \
        "$old/doc/man/gpuvec_context_error.3"
}

# It had no f16 or complex vectors, and checked that those were refused. Files of types that are
# still unknown take their place. NumPy exports no such type through DLPack.
expect_the_new_types() {
    sed -i -e "s/(\"f2\", \"f2'\"), (\"c8\", \"c8'\")/(\"V2\", \"V2'\"), (\"S8\", \"S8'\")/" \
        -e 's/refuses("type code", cpu.eval, \(.*np.float16)\))/cpu.eval(\1)/' \
        "$old/t/exchange/peers.py"
}

builds_the_examples() {
    local name
    cd "$old/doc/examples" &&
        "${cc[@]}" -std=c11 -I"$old/include" -c csr.c example.c graph.c mma-*.c ranking.c readers/*.c &&
        ar cr common.a ./*.o || return
    for name in cg mma pagerank voxels; do
        "${cc[@]}" -std=c11 -o "$name" "$name.c" common.a "${flags[@]}" || return
    done
    if [ -x "$libraries/../doc/examples/pagerank-mpi" ]; then
        OMPI_CC=${cc[0]} mpicc "${cc[@]:1}" -o pagerank-mpi pagerank-mpi.c common.a "${flags[@]}" || return
    fi
    ((${#nvcc[@]})) || return 0
    "${nvcc[@]}" -std=c++17 --fmad=false -o front front.cu "${flags[@]}" &&
        "${cc[@]}" -ffp-contract=off -o "$old"/t/sparse/dense-front{,.c} -lm
}

# Runs one of the release's tests, and passes on its skips.
relay() {
    local count reason
    GPUVEC_TEST_SOURCE=$old GPUVEC_TEST_BUILD=$old "$old/t/$1" >"$tap_scratch/report" 2>&1
    tap_check "$1 passes" passed $? "$tap_scratch/report"
    while read -r count reason; do
        tap_skip "$1: $count of its cases" "$reason"
    done < <(sed -n 's/^ok .* # SKIP //p' "$tap_scratch/report" | sort | uniq -c)
}

# passed STATUS REPORT
passed() {
    cat "$2"
    (($1 == 0)) && grep -q '^ok' "$2" && ! grep -q '^not ok' "$2"
}

if [ ! -e "$GPUVEC_TEST_SOURCE/.git" ] || ! in_source cat-file -e "$release^{commit}" 2>/dev/null; then
    tap_skip "the release's programs run" "not a git clone that has the commit $release"
    tap_done
fi
tap_check "the release unpacks" unpack
expect_the_longer_message
expect_the_new_types
tap_check "its examples build" builds_the_examples
for test in "$old"/t/t{3300,4500,5100,5101,5200,5300,5400,5500,7200}-*.sh; do
    relay "${test##*/}"
done
tap_done
