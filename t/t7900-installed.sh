#!/bin/bash
# SPDX-License-Identifier: MIT
# Does what a new user does after an installation, with nothing from the source tree. It is run by
# `make installcheck` and by Debian's autopkgtest. GPUVEC_TEST_DOCS is the folder above examples/.
. "$(dirname "$0")/tap.sh"

examples=${GPUVEC_TEST_DOCS:?name the installed documentation folder}/examples
libdir=$(pkg-config --variable=libdir gpusparse) || exit
read -ra cflags < <(pkg-config --cflags gpusparse zlib liblzf)
read -ra shared < <(pkg-config --libs gpusparse zlib liblzf)
read -ra static < <(pkg-config --static --libs gpusparse zlib)
shared+=("-Wl,-rpath,$libdir")
programs=(argon cg gray-scott lattice mma option pagerank poisson voxels)
cd "$tap_scratch" || exit

# Nodes 1 and 2 point at 3, which points back at 1, so 3 has 18/37 of the rank.
printf '1 3\n2 3\n3 1\n' >graph.txt

ranks_the_graph() {
    "$1" graph.txt >ranks.txt && cat ranks.txt && grep -q '^1 3 4\.86486' ranks.txt
}

# compile FOLDER COMPILER...: every example's main object, and the rest in common.a.
compile() {
    local source main=() program
    mkdir "$1" && cd "$1" || return
    for source in "$examples"/*.c "$examples"/readers/*.c; do
        [[ ${source##*/} == *mpi* ]] || "${@:2}" -Wall -Werror "${cflags[@]}" -c "$source" || return
    done
    for program in "${programs[@]}"; do
        main+=("$program.o")
    done
    mkdir main && mv "${main[@]}" main && ar cr common.a ./*.o
}

# link_and_run FOLDER DRIVER FLAG...
link_and_run() {
    local program
    for program in "${programs[@]}"; do
        "$2" -o "$1/$program" "$1/main/$program.o" "$1/common.a" "${@:3}" -lm || return
    done
    ranks_the_graph "$1/pagerank"
}

# Distributions have no static liblzf, which voxels needs.
links_statically() {
    local programs=(cg mma pagerank)
    link_and_run c cc -static "${static[@]}" && ! readelf -d c/pagerank | grep NEEDED
}

builds_with_make() {
    mkdir make && make -C make -f "$examples/Makefile" && ls "${programs[@]/#/make/}" &&
        ranks_the_graph make/pagerank
}

# builds_cxx_with COMPILER
builds_cxx_with() {
    mkdir "$1-mma" && make -C "$1-mma" -f "$examples/Makefile" CXX="$1" CXXFLAGS= mma-cxx &&
        diff <(make/mma --all) <("$1-mma/mma-cxx" --all) &&
        echo '#include <gpusparse.hpp>' | "$1" -std=c++17 "${cflags[@]}" -x c++ -fsyntax-only -
}

builds_fortran() {
    mkdir fortran && cd fortran && make -f "$examples/Makefile" heat && ./heat &&
        gfortran -c "$(pkg-config --variable=includedir gpusparse)/gpusparse.f90" -Iobjects
}

# One rank needs no mpirun.
builds_with_mpi() {
    mkdir mpi && make -C mpi -f "$examples/Makefile" cg-mpi pagerank-mpi &&
        OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self \
            ranks_the_graph mpi/pagerank-mpi
}

# prints TEXT COMMAND...
prints() {
    diff <(echo "$1") <("${@:2}" || echo "exit status $?")
}

evaluates_formulas() {
    prints 's = 499500' gpuvec eval 's = sum(iota(n))' n=1000 &&
        gpuvec eval 'x = iota(3) + 1' -o x=x.npy &&
        prints 's = 12' gpuvec eval 'y = 2 * x; s = sum(y)' x=x.npy -o y=y.npy &&
        prints 'most = 6' gpuvec eval 'most = max(y)' y=y.npy
}

# Only the helper program opens NVRTC, so the loader's complaint shows that it was found and ran.
starts_the_helper() {
    GPUVEC_NVRTC=$PWD/graph.txt gpuvec info | tee info.txt
    grep -F "graph.txt: file too short" info.txt
}

builds_with_cmake() {
    cmake -S "$examples" -B cmake && cmake --build cmake && ranks_the_graph cmake/pagerank
}

headers_stand_alone() {
    local header
    for header in "$(pkg-config --variable=includedir gpusparse)"/gpu{vec,sparse}*.h; do
        [[ $header != *-macros.h && $header != *-mpi.h ]] || continue
        echo "#include <${header##*/}>" | "$@" -Wall -Wextra -Wpedantic -Werror "${cflags[@]}" \
            -fsyntax-only - || return
    done
}

finds_the_manual() {
    man -w 1 gpuvec && man -w 7 gpuvec && man -w 7 gpusparse &&
        man -w 3 gpuvec_vector_free && man -w 3 gpusparse_flush
}

tap_check "gpuvec info passes its self-test" gpuvec info
tap_check "gpuvec eval runs formulas on numbers and files" evaluates_formulas
tap_check "the library finds its helper program" starts_the_helper
tap_check "the examples build with their one command, and run" builds_with_make
tap_check "each header stands alone as C11" headers_stand_alone cc -x c -std=c11
tap_check "each header stands alone as C++11" headers_stand_alone c++ -x c++ -std=c++11
tap_check "the examples compile as C11" compile c cc -std=c11
tap_check "they link with the shared libraries, and run" link_and_run c cc "${shared[@]}"
if [[ ${static[*]} == *cudart_static* ]] && ! cc -shared -o probe.so "${static[@]}" 2>/dev/null; then
    tap_skip "they link with the static libraries, and run" "no libcudart_static.a on the path"
else
    tap_check "they link with the static libraries, and run" links_statically
fi
tap_check "the examples compile as C++" compile c++ c++ -x c++ -std=c++17
tap_check "they link as C++, and run" link_and_run c++ c++ "${shared[@]}"
for compiler in g++ clang++; do
    if command -v $compiler >/dev/null; then
        tap_check "the C++ example builds with $compiler, and runs" builds_cxx_with $compiler
    else
        tap_skip "the C++ example builds with $compiler, and runs" "no $compiler"
    fi
done
if command -v gfortran >/dev/null; then
    tap_check "the Fortran example builds, and runs" builds_fortran
else
    tap_skip "the Fortran example builds, and runs" "no gfortran"
fi
if pkg-config --exists gpuvec-mpi && command -v mpicc >/dev/null; then
    tap_check "the MPI examples build, and run" builds_with_mpi
else
    tap_skip "the MPI examples build, and run" "no libgpuvec-mpi"
fi
if command -v cmake >/dev/null; then
    tap_check "they build from CMake, and run" builds_with_cmake
else
    tap_skip "they build from CMake, and run" "no cmake"
fi
if command -v man >/dev/null; then
    tap_check "man finds pages and their aliases" finds_the_manual
else
    tap_skip "man finds pages and their aliases" "no man"
fi
tap_done
