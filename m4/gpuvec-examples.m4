# SPDX-License-Identifier: MIT
# Finds optional libraries, such as zlib and liblzf, with which the examples read files. None goes
# into LIBS, because libgpuvec must not link them.

# GPUVEC_OPTIONAL_LIBRARY(PREFIX, PACKAGE, DEFAULT-LIBS, HEADER, CALL)
# Sets PREFIX_CFLAGS, PREFIX_LIBS, have_PACKAGE and the conditional WITH_PREFIX. Only linking tells
# whether pkg-config has answered for the right machine.
AC_DEFUN([GPUVEC_OPTIONAL_LIBRARY], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do not build what needs $2])],
    [], [with_$2=check])
AC_ARG_VAR([$1_CFLAGS], [compiler flags for $2, in place of pkg-config's])
AC_ARG_VAR([$1_LIBS], [linker flags for $2, in place of pkg-config's])
have_$2=no
AS_IF([test "$with_$2" != no], [
    : "${$1_CFLAGS=$(${PKG_CONFIG:-pkg-config} --cflags $2 2>/dev/null)}"
    : "${$1_LIBS=$(${PKG_CONFIG:-pkg-config} --libs $2 2>/dev/null || echo $3)}"
    gpuvec_saved_cppflags=$CPPFLAGS gpuvec_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
    AC_MSG_CHECKING([for $2])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$4>]], [[return !$5;]])], [have_$2=yes])
    AC_MSG_RESULT([$have_$2])
    CPPFLAGS=$gpuvec_saved_cppflags LIBS=$gpuvec_saved_libs
])
AS_IF([test "$with_$2$have_$2" = yesno], [AC_MSG_ERROR([$2 was not found])])
AM_CONDITIONAL([WITH_$1], [test $have_$2 = yes])
])

# Sets examples_summary.
AC_DEFUN([GPUVEC_EXAMPLES], [
GPUVEC_OPTIONAL_LIBRARY([ZLIB], [zlib], [-lz], [zlib.h], [gzopen("", "rb")])
GPUVEC_OPTIONAL_LIBRARY([LZF], [liblzf], [-llzf], [lzf.h], [lzf_decompress("", 0, 0, 0)])
AS_CASE([$have_zlib,$have_liblzf],
    [yes,yes], [examples_summary=yes],
    [yes,no], [examples_summary="all but voxels, which needs liblzf"],
    [examples_summary="all but pagerank, cg and voxels, which need zlib (and voxels, liblzf)"])
])
