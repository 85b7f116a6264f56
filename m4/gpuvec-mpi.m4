# SPDX-License-Identifier: MIT
# Finds Open MPI, for libgpuvec-mpi and its examples.

AC_DEFUN([GPUVEC_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build libgpuvec-mpi])],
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
