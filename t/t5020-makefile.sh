#!/bin/sh
# SPDX-License-Identifier: MIT
# The examples' own Makefile builds them in another folder, from a prefix that neither
# pkg-config nor the dynamic linker knows.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"
needs voxels "zlib or liblzf"

prefix=$tap_scratch/prefix
examples=$prefix/share/doc/gpuvec/examples

# The compiler and flags are the build's, since a sanitized library needs a sanitized program.
build() {
    MAKEFLAGS='' make -f "$examples/Makefile" CC="${GPUVEC_TEST_CC:-cc}" CFLAGS=-O0 "$@" >out 2>&1
}

builds_and_runs() {
    build || fail "$(cat out)"
    printf '%s\n' '%%MatrixMarket matrix array real general' '1 1' 2 | gzip >one.mtx.gz
    { ./pagerank one.mtx.gz && ./cg one.mtx.gz && ./mma 1 && echo 1 2 3 | ./voxels - 1; } >out ||
        fail "$(cat out)"
    for words in "nodes 1 edges 1" "rows 1 entries 1" "segments 1" "points 1 voxels 1"; do
        holds out "$words"
    done
}

says_what_it_skips() {
    mkdir bare && cd bare || return
    export PKG_CONFIG_LIBDIR=/nonexistent
    build || fail "$(cat out)"
    holds out "Skipped cg and pagerank, which need zlib"
    holds out "Skipped voxels"
    [ "$(echo ./*)" = "./argon ./gray-scott ./lattice ./mma ./objects ./option ./out ./poisson" ] ||
        fail "it made: $(ls)"
}

names_a_missing_library() {
    ! build PKG_CONFIG=false || fail "it succeeded"
    holds out "cannot find gpusparse"
}

if [ ! -f "$GPUVEC_TEST_BUILD/.libs/libgpusparse.so" ] || ! pkg-config zlib liblzf; then
    tap_skip "the examples' Makefile" "shared libraries, or pkg-config's zlib and liblzf"
    tap_done
fi
mkdir -p "$prefix/lib/pkgconfig" "$prefix/share/doc/gpuvec"
cp -R "$GPUVEC_TEST_SOURCE/doc/examples" "$examples"
chmod -R u+w "$examples"
cp -P "$GPUVEC_TEST_BUILD"/.libs/libgpu*.so* "$prefix/lib"
for library in gpuvec gpusparse; do
    sed "s|^libdir=.*|libdir=$prefix/lib|; s|^includedir=.*|includedir=$GPUVEC_TEST_SOURCE/include|" \
        "$GPUVEC_TEST_BUILD/lib/$library/$library.pc" >"$prefix/lib/pkgconfig/$library.pc"
done
find "$examples" | sort >before
unset PKG_CONFIG_PATH LD_LIBRARY_PATH

leaves_its_folder_alone() {
    find "$examples" | sort >after
    same before after
}

tap_check "one command builds programs that run" builds_and_runs
tap_check "without zlib and liblzf it says what it skips" says_what_it_skips
tap_check "without the libraries it says so" names_a_missing_library
tap_check "it writes nothing beside the sources" leaves_its_folder_alone
tap_done
