# SPDX-License-Identifier: MIT
# Builds the examples against the installed libraries: cmake -S . -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.16)
project(gpuvec_examples C)
set(CMAKE_C_STANDARD 11)

find_package(PkgConfig REQUIRED)
pkg_check_modules(gpusparse REQUIRED IMPORTED_TARGET gpusparse)

file(GLOB readers readers/*.c)
add_library(common STATIC example.c csr.c graph.c ranking.c ${readers})
target_link_libraries(common PUBLIC PkgConfig::gpusparse m)

function(add_example name)
    add_executable(${name} ${name}.c ${ARGN})
    target_link_libraries(${name} PRIVATE common)
endfunction()

add_example(cg)
add_example(mma mma-solver.c mma-subproblem.c)
add_example(pagerank)
add_example(voxels)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
    add_example(pagerank-mpi)
    target_link_libraries(pagerank-mpi PRIVATE MPI::MPI_C)
endif()
