# SPDX-License-Identifier: MIT
# Finds nvcc, its libraries, and the GPU architectures to compile for.

AC_DEFUN([GPUVEC_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--without-cuda], [build the CPU back end only, even if there is an nvcc])],
    [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST],
        [compute capabilities such as 80,90, or "release" for all that the toolkit has from 7.0
         on; the last also gets PTX @<:@default: this machine's GPUs, else release@:>@])],
    [], [with_cuda_arch=native])
AC_ARG_VAR([NVCC], [CUDA compiler command])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags @<:@-O2@:>@])
: "${NVCCFLAGS=-O2}"

AS_CASE([$with_cuda], [yes|no|check], [],
    [AC_MSG_ERROR([--with-cuda takes no value; name the compiler with NVCC=$with_cuda/bin/nvcc])])
AS_IF([test "$with_cuda" != no && test -z "$NVCC"],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin])])

have_cuda=no
have_cublas=no have_curand=no have_cusparse=no
AS_IF([test "$with_cuda" = no], [cuda_summary="no (--without-cuda)"],
    [test -n "$NVCC"], [have_cuda=yes],
    [test "$with_cuda" = yes], [AC_MSG_ERROR([nvcc was not found; put it on PATH, or set NVCC])],
    [cuda_summary="no (nvcc was not found)"])

AS_IF([test $have_cuda = yes], [
    _GPUVEC_CUDA_VERSION
    _GPUVEC_CUDA_ARCHITECTURES
    _GPUVEC_CUDA_COMPILES
    _GPUVEC_CUDA_JUMP_TABLES
    _GPUVEC_CUDA_LIBRARIES
    AC_DEFINE([GPUVEC_WITH_CUDA], [1], [Define if the CUDA back end is built.])
    cuda_summary="$NVCC ($cuda_version), for $cuda_architectures and PTX"
])
AC_DEFINE_UNQUOTED([GPUVEC_CUDA_LIBDIR], ["$CUDA_LIBDIR"],
    [Where the CUDA toolkit's libraries were at build time; empty if there was none.])
AC_SUBST([CUDA_ARCH_FLAGS])
AC_SUBST([CUDA_JUMP_TABLES])
AC_SUBST([CUDA_LIBDIR])
AC_SUBST([CUDA_LDFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_RELEASE], [$cuda_version])
AM_CONDITIONAL([WITH_CUDA], [test $have_cuda = yes])
AM_CONDITIONAL([WITH_CUBLAS], [test $have_cublas = yes])
AM_CONDITIONAL([WITH_CURAND], [test $have_curand = yes])
AM_CONDITIONAL([WITH_CUSPARSE], [test $have_cusparse = yes])
])

AC_DEFUN([_GPUVEC_CUDA_VERSION], [
AC_MSG_CHECKING([the version of $NVCC])
cuda_version=$($NVCC --version 2>&AS_MESSAGE_LOG_FD | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p')
AC_MSG_RESULT([${cuda_version:-unknown}])
test -n "$cuda_version" || AC_MSG_ERROR([$NVCC does not run; see config.log])
AS_IF([test "${cuda_version%%.*}" -lt 12],
    [AC_MSG_ERROR([$NVCC is of CUDA $cuda_version, and gpuvec needs 12.0 or later.
Install a newer toolkit and set NVCC to its nvcc, or use --without-cuda for the CPU alone.])])
AS_IF([test "${cuda_version%%.*}" -gt 13],
    [AC_MSG_WARN([gpuvec is tested with CUDA 12 and 13, and this is $cuda_version])])
])

AC_DEFUN([_GPUVEC_CUDA_ARCHITECTURES], [
AC_MSG_CHECKING([which GPU architectures to compile for])
cuda_known=$($NVCC --list-gpu-code 2>&AS_MESSAGE_LOG_FD | sed -n 's/^sm_//p' | sort -n)
test -n "$cuda_known" || AC_MSG_ERROR([$NVCC does not run; see config.log])

cuda_wanted=$with_cuda_arch
AS_IF([test "$cuda_wanted" = native],
    [cuda_wanted=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
                   grep -x '@<:@0-9.@:>@*')])
dnl Code for x.y runs on every later x.z, so one entry a generation is enough. CUDA 13 starts at 7.5.
AS_CASE([$cuda_wanted], [''|release],
    [cuda_wanted=$(echo "$cuda_known" | $AWK '$[]1 == 75 || ($[]1 >= 70 && $[]1 % 10 == 0)')])
cuda_architectures=$(echo "$cuda_wanted" | sed 's/sm_//g; s/\.//g' | tr -s ',; ' '\n' | sort -nu |
                     xargs)

CUDA_ARCH_FLAGS=
for cuda_arch in $cuda_architectures; do
    AS_CASE([$cuda_arch],
        [@<:@1-6@:>@@<:@0-9@:>@], [AC_MSG_ERROR([a GPU of compute capability $cuda_arch is too old: gpuvec needs 70 (Volta) or later.
Name newer ones with --with-cuda-arch, or use --without-cuda for the CPU alone.])],
        [7@<:@0-2@:>@], [cuda_advice="CUDA 12 is the last that has it: set NVCC to the nvcc of a 12.x toolkit."],
        [cuda_advice="Set NVCC to a newer toolkit's, or give --with-cuda-arch an older one, whose PTX will run."])
    echo "$cuda_known" | grep -qxF -- "$cuda_arch" ||
        AC_MSG_ERROR([CUDA $cuda_version has no architecture "$cuda_arch"; it has $(echo $cuda_known).
$cuda_advice])
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_arch,code=sm_$cuda_arch"
done
CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_arch,code=compute_$cuda_arch"
AC_MSG_RESULT([$cuda_architectures])
])

AC_DEFUN([_GPUVEC_CUDA_COMPILES], [
AC_MSG_CHECKING([whether $NVCC works])
echo '#include <cub/version.cuh>' >conftest.cu
AS_IF([$NVCC -std=c++17 -forward-unknown-to-host-compiler $NVCCFLAGS -E conftest.cu \
        -o conftest.ii >&AS_MESSAGE_LOG_FD 2>&1],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([$NVCC cannot use CUB or the host's g++; see config.log.
If g++ is too new for CUDA $cuda_version, name an older one, as in NVCCFLAGS='-O2 -ccbin g++-12'.
Or use --without-cuda for the CPU alone.])])
])

dnl Unasked, nvcc turns the interpreter's switch into a tree of comparisons.
AC_DEFUN([_GPUVEC_CUDA_JUMP_TABLES], [
AC_MSG_CHECKING([for the option that makes $NVCC use jump tables])
AS_IF([$NVCC --help | grep -q -e --jump-table-density], [CUDA_JUMP_TABLES=--jump-table-density=50])
AC_MSG_RESULT([${CUDA_JUMP_TABLES:-none}])
])

AC_DEFUN([_GPUVEC_CUDA_LIBRARIES], [
AC_MSG_CHECKING([for the static CUDA runtime])
cuda_top=$($NVCC --dryrun -x cu -E /dev/null 2>&1 | sed -n 's/^@%:@\$ TOP=//p')
cuda_system=$(dirname "$($CC -print-file-name=libcudart_static.a)")
CUDA_LIBDIR=
for cuda_dir in ${cuda_top:+"$cuda_top/lib64" "$cuda_top/lib"} "$cuda_system"; do
    AS_IF([test -f "$cuda_dir/libcudart_static.a"], [CUDA_LIBDIR=$(cd "$cuda_dir" && pwd); break])
done
test -n "$CUDA_LIBDIR" || AC_MSG_ERROR([libcudart_static.a was not found beside $NVCC])
AC_MSG_RESULT([$CUDA_LIBDIR])
test "$cuda_dir" = "$cuda_system" || CUDA_LDFLAGS=-L$CUDA_LIBDIR
CUDA_LIBS="-lcudart_static -lstdc++ -lrt -ldl -lpthread"
AS_IF([test -f "$CUDA_LIBDIR/libcublas.so"], [have_cublas=yes])
AS_IF([test -f "$CUDA_LIBDIR/libcurand.so"], [have_curand=yes])
AS_IF([test -f "$CUDA_LIBDIR/libcusparse.so"], [have_cusparse=yes])
])
