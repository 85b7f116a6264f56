# SPDX-License-Identifier: MIT
# Finds the compilers, and the optional libraries.
AC_PREREQ([2.70])
AC_INIT([gpuvec], [0.2.0])
AC_CONFIG_SRCDIR([include/gpuvec.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
dnl Only tests and examples use it, so the rest builds where there is none.
: "${CXXFLAGS=$CFLAGS}"
AC_PROG_CXX
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_AWK
AC_PROG_LN_S
AC_SYS_LARGEFILE
LT_INIT

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WITH_WERROR], [test "$enable_werror" = yes])

AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([POSIX threads are required])])
AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is required])])
AC_SEARCH_LIBS([erfc], [m], [], [AC_MSG_ERROR([the C maths library is required])])

dnl glibc 2.35 completed libmvec, and erfc is among the functions that it added.
have_libmvec=no
AS_CASE([$host_cpu], [x86_64],
    [AC_CHECK_LIB([mvec], [_ZGVdN8v_erfcf],
        [AC_CHECK_LIB([mvec], [_ZGVeN16v_erfcf], [have_libmvec=yes])])])
AS_IF([test $have_libmvec = yes],
    [AC_DEFINE([HAVE_LIBMVEC], [1], [Define if glibc has AVX2 and AVX-512 maths functions.])
     LIBS="-lmvec $LIBS"])
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])

dnl Sanitizers leave symbols for the program to define.
AS_CASE(["$CC $CFLAGS $LDFLAGS"], [*-fsanitize=*], [NO_UNDEFINED=], [NO_UNDEFINED=-Wl,-z,defs])
AC_SUBST([NO_UNDEFINED])

AC_LANG_PUSH([C++])
gpuvec_saved_cxxflags=$CXXFLAGS
CXXFLAGS="-std=c++17 $CXXFLAGS"
AC_MSG_CHECKING([for C++17])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <optional>]], [[return std::optional<int>(0).value();]])],
    [have_cxx=yes], [have_cxx=no])
AC_MSG_RESULT([$have_cxx])
CXXFLAGS=$gpuvec_saved_cxxflags
AC_LANG_POP([C++])
AM_CONDITIONAL([WITH_CXX], [test $have_cxx = yes])

GPUVEC_CUDA
GPUVEC_EXAMPLES
GPUVEC_OPTIONAL_LIBRARY([LIBZIP], [libzip], [-lzip], [zip.h], [zip_file_set_dostime(0, 0, 0, 0, 0)])
AS_IF([test $have_libzip = yes],
    [AC_DEFINE([HAVE_LIBZIP], [1], [Define if maps can be saved and opened.])
     files_summary=yes],
    [LIBZIP_CFLAGS= LIBZIP_LIBS= files_summary="no: that needs libzip"])
GPUVEC_MPI
AC_OPENMP
AS_IF([test -n "$OPENMP_CFLAGS"], [have_openmp=yes], [have_openmp=no])
AM_CONDITIONAL([WITH_OPENMP], [test $have_openmp = yes])

AC_CONFIG_FILES([Makefile lib/gpuvec/gpuvec.pc lib/gpusparse/gpusparse.pc
                 lib/gpuvec-mpi/gpuvec-mpi.pc
                 lib/gpuvec/gpuvec.map lib/gpusparse/gpusparse.map])
AC_OUTPUT

cat <<SUMMARY

gpuvec $VERSION
  prefix             $prefix
  C compiler         $CC $CFLAGS
  CUDA               $cuda_summary
  vector maths       $have_libmvec
  saving maps        $files_summary
  examples           $examples_summary
  C++ example        $have_cxx
  libgpuvec-mpi      $have_mpi
  benchmark peers    cuBLAS $have_cublas, cuRAND $have_curand, cuSPARSE $have_cusparse, OpenMP $have_openmp

SUMMARY
