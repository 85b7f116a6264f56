# SPDX-License-Identifier: MIT
# Builds the examples against the installed libraries: cmake -S . -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.16)
project(gpuvec_examples C)
set(CMAKE_C_STANDARD 11)

find_package(PkgConfig REQUIRED)
pkg_check_modules(gpusparse REQUIRED IMPORTED_TARGET gpusparse)
pkg_check_modules(zlib IMPORTED_TARGET zlib)
pkg_check_modules(liblzf IMPORTED_TARGET liblzf)
pkg_check_modules(gpuvec_mpi IMPORTED_TARGET gpuvec-mpi)
find_package(MPI QUIET COMPONENTS C)

add_library(common STATIC draft.c example.c readers/number.c readers/text.c)
target_link_libraries(common PUBLIC PkgConfig::gpusparse m)

function(add_example name library)
    add_executable(${name} ${name}.c ${ARGN})
    target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_example(argon common)
add_example(gray-scott common picture.c)
add_example(lattice common picture.c)
add_example(mma common mma-solver.c mma-subproblem.c)
add_example(option common)
add_example(poisson common)

if(NOT zlib_FOUND)
    message(STATUS "Skipping cg, pagerank and voxels, which need zlib")
    return()
endif()
add_library(files STATIC csr.c graph.c meter.c ranking.c readers/direction.c
    readers/edge-list.c readers/entries.c readers/header.c readers/load.c readers/matrix-market.c
    readers/table.c)
target_link_libraries(files PUBLIC common PkgConfig::zlib)
add_example(cg files)
add_example(pagerank files)

if(liblzf_FOUND)
    add_example(voxels files cloud-writer.c readers/cloud.c readers/pcd-binary.c
        readers/pcd-header.c)
    target_link_libraries(voxels PRIVATE PkgConfig::liblzf)
else()
    message(STATUS "Skipping voxels, which needs liblzf")
endif()

if(MPI_C_FOUND AND gpuvec_mpi_FOUND)
    add_library(spread STATIC mpi-job.c mpi-matrix.c readers/share.c)
    target_link_libraries(spread PUBLIC files PkgConfig::gpuvec_mpi MPI::MPI_C)
    add_example(cg-mpi spread)
    add_example(pagerank-mpi spread)
endif()
