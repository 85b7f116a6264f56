# SPDX-License-Identifier: MIT
# Finds what only examples and benchmarks use. The libraries link none of it.

AC_DEFUN([GPUVEC_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build the MPI example])],
    [], [with_mpi=check])
AC_ARG_VAR([MPICC], [Open MPI's compiler wrapper, which is asked for its flags])
have_mpi=no
AS_IF([test "$with_mpi" != no], [AC_CHECK_PROGS([MPICC], [mpicc])])
AS_IF([test "$with_mpi" != no && test -n "$MPICC" && $MPICC --showme:link >/dev/null 2>&1], [
    MPI_CFLAGS=$($MPICC --showme:compile | sed 's/^-I/-isystem /; s/ -I/ -isystem /g')
    MPI_LIBS=$($MPICC --showme:link)
    have_mpi=yes
])
AS_IF([test "$with_mpi$have_mpi" = yesno], [AC_MSG_ERROR([Open MPI's mpicc was not found])])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
AM_CONDITIONAL([WITH_MPI], [test $have_mpi = yes])
])

AC_DEFUN([GPUVEC_GRAPHBLAS], [
AC_ARG_WITH([graphblas],
    [AS_HELP_STRING([--without-graphblas], [do not benchmark against SuiteSparse:GraphBLAS])],
    [], [with_graphblas=check])
have_graphblas=no
AS_IF([test "$with_graphblas" != no],
    [AC_CHECK_HEADER([GraphBLAS.h], [AC_CHECK_LIB([graphblas], [GrB_init], [have_graphblas=yes])])])
AS_IF([test "$with_graphblas$have_graphblas" = yesno], [AC_MSG_ERROR([GraphBLAS was not found])])
AM_CONDITIONAL([WITH_GRAPHBLAS], [test $have_graphblas = yes])
])
