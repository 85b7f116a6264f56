# SPDX-License-Identifier: MIT
# Builds the libraries, with their tests, examples and benchmarks. It needs GNU make.
#
# The included .am files list what there is; this one says how it is built. A program comes from
# the .c file of its name unless it has a _SOURCES line, which a CUDA program needs. It links the
# shared libraries, t/support and the CUDA runtime unless it has an _LDADD line. file_flags gives
# one C or CUDA file flags of its own. Kernels and the cuda_ lists need a CUDA build.

ACLOCAL_AMFLAGS = -I m4
CLEANFILES =
EXTRA_DIST = LICENSE bootstrap scripts t/run-tests t/extract-examples.awk $(script_tests) \
	$(source_tests) $(test_files) $(fuzz_files) $(example_files) $(debian_files)
# Not the whole folder, where a package build leaves its work.
debian_files = debian/changelog debian/control debian/copyright debian/not-installed debian/rules \
	debian/source debian/tests $(wildcard $(addprefix $(srcdir)/debian/,*README* *.install *.symbols))

# ---- What there is ----

include_HEADERS = include/gpusparse-blocks.cuh include/gpusparse-search.h include/gpusparse-view.h \
	include/gpusparse.cuh include/gpusparse.h include/gpusparse.hpp include/gpuvec-exchange.h \
	include/gpuvec-macros.h include/gpuvec.cuh include/gpuvec.h include/gpuvec.hpp
cxxincludedir = $(includedir)/gpuvec-cxx
cxxinclude_HEADERS = $(addprefix include/gpuvec-cxx/,adoption.hpp arrays.hpp context.hpp half.hpp \
	counted.hpp expression.hpp operand.hpp operators.hpp queue.hpp reductions.hpp shape.hpp \
	types.hpp vector.hpp)
cudaincludedir = $(includedir)/gpuvec-cuda
cudainclude_HEADERS = include/gpuvec-cuda/algorithms.cuh include/gpuvec-cuda/map.cuh \
	include/gpuvec-cuda/team.cuh include/gpuvec-cuda/vendor.cuh include/gpuvec-cuda/view.cuh

man_pages = $(subst $(srcdir)/doc/,doc/,$(wildcard $(srcdir)/doc/man/*.[137]))
dist_man1_MANS = $(filter %.1,$(man_pages))
dist_man3_MANS = $(filter %.3,$(man_pages))
dist_man7_MANS = $(filter %.7,$(man_pages))

gpuvec_sources =
gpuvec_kernels =
bin_PROGRAMS =
pkglibexec_PROGRAMS =
examples =
cuda_examples =
tests =
cuda_tests =
# Executable scripts that print TAP. t/tap.sh says how they find programs and data.
script_tests =
# Scripts that need the source tree or a compiler, and so are not staged.
source_tests =
# Programs that tests start, and files of the source tree that they read.
test_helpers =
test_files =
fuzz_files =
support_sources =

include lib/gpuvec/runtime.am
include lib/gpuvec/compiler.am
include lib/gpuvec/jit.am
include kernels/gpuvec/passes.am
include lib/gpusparse/sources.am
include lib/gpuvec-mpi/sources.am
include cmd/command.am
include fortran/fortran.am
include doc/examples/examples.am
include t/formulas.am
include t/runtime.am
include t/compiling.am
include t/kernels.am
include t/emulator.am
include t/sparse.am
include t/mpi.am
include t/examples.am
include t/languages.am
include t/project.am

# ---- Compiling ----

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/lib -I$(srcdir)/kernels \
	-I$(srcdir)/t/support -Ilib
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# Clang reports each "omp simd" loop that it leaves scalar.
lib/gpuvec/cpu/loops-%.lo: AM_CFLAGS += -Wno-pass-failed
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra -Wshadow -Wpedantic
nvcc_warnings = -Wall -Wextra
if WITH_WERROR
AM_CFLAGS += -Werror
AM_CXXFLAGS += -Werror
nvcc_warnings += -Werror=all-warnings
endif

# Every back end must give the same bits, so these come after the user's flags. -Ofast cannot be
# taken back: it links start-up code that flushes the whole process's subnormals to zero.
exact_cflags = -fvisibility=hidden -fno-fast-math -fno-unsafe-math-optimizations \
	-ffp-contract=off -fno-math-errno
exact_nvccflags = --fmad=false --ftz=false --prec-div=true --prec-sqrt=true -ffp-contract=off
$(eval override CFLAGS = $(patsubst -Ofast,-O3,$(CFLAGS)) $$(file_flags) $$(exact_cflags))

# Compiles each file once: the static libraries hold the shared ones' objects.
AM_LIBTOOLFLAGS = --tag=disable-static

nvcc_command = $(NVCC) -std=c++17 -forward-unknown-to-host-compiler -fvisibility=hidden \
	$(CUDA_ARCH_FLAGS) -DCCCL_DISABLE_NVTX -DNVTX_DISABLE $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
	$(nvcc_warnings) $(NVCCFLAGS) $(exact_nvccflags)
nvcc_arguments = $(file_flags) -MMD -MP -MT $@ -MF $@.d -c -o $@ $<
nvcc_says = $(nvcc_says_@AM_V@)
nvcc_says_ = $(nvcc_says_@AM_DEFAULT_V@)
nvcc_says_0 = @echo "  NVCC    " $@;

.cu.o:
	$(nvcc_says)$(nvcc_command) $(nvcc_arguments)
.cu.lo:
	$(nvcc_says)$(LIBTOOL) $(AM_V_lt) --tag=CC $(AM_LIBTOOLFLAGS) --mode=compile \
		$(nvcc_command) $(nvcc_arguments)

# CUDA objects depend on their headers, and on the command, which holds the architectures.
cuda_objects = $(patsubst %.cu,%.lo,$(filter kernels/%.cu,$(SOURCES))) \
	$(patsubst %.cu,%.o,$(filter-out kernels/%,$(filter %.cu,$(SOURCES))))
-include $(wildcard $(addsuffix .d,$(cuda_objects)))
$(cuda_objects): nvcc-command.stamp
nvcc-command.stamp: FORCE
	@echo '$(nvcc_command)' | cmp -s - $@ || echo '$(nvcc_command)' >$@
CLEANFILES += nvcc-command.stamp $(addsuffix .d,$(cuda_objects))

# ---- Linking the libraries ----

lib_LTLIBRARIES = libgpuvec.la libgpusparse.la
noinst_LTLIBRARIES = libgpuvec-internal.la libgpusparse-internal.la
libgpuvec_internal_la_SOURCES = $(gpuvec_sources) $(embedded_headers)
libgpusparse_internal_la_SOURCES = $(gpusparse_sources)
if WITH_CUDA
libgpuvec_internal_la_SOURCES += $(gpuvec_kernels)
libgpusparse_internal_la_SOURCES += $(gpusparse_kernels)
endif

# current:revision:age, by libtool's rules.
library_version = $(if $(filter libgpuvec-mpi.la,$@),0:0:0,1:0:1)
cuda_libs = $(CUDA_LDFLAGS) $(CUDA_LIBS)
# nodelete, because dlclose would unmap the code of threads that are still running.
link_library = $(LIBTOOL) $(AM_V_lt) --tag=CC $(LIBTOOLFLAGS) --mode=link $(CCLD) $(AM_CFLAGS) \
	$(CFLAGS) -version-info $(library_version) $(NO_UNDEFINED) -Wl,-z,nodelete $(LDFLAGS) -o $@

gpuvec_map = lib/gpuvec/gpuvec.map
libgpuvec_la_SOURCES =
libgpuvec_la_LIBADD = libgpuvec-internal.la $(cuda_libs)
libgpuvec_la_LINK = $(link_library) -Wl,--version-script=$(gpuvec_map)
EXTRA_libgpuvec_la_DEPENDENCIES = $(gpuvec_map)

gpusparse_map = lib/gpusparse/gpusparse.map
libgpusparse_la_SOURCES =
libgpusparse_la_LIBADD = libgpusparse-internal.la libgpuvec.la $(LIBZIP_LIBS) $(cuda_libs)
libgpusparse_la_LINK = $(link_library) -Wl,--version-script=$(gpusparse_map)
EXTRA_libgpusparse_la_DEPENDENCIES = $(gpusparse_map)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/gpuvec/gpuvec.pc lib/gpusparse/gpusparse.pc

gpuvec_mpi_map = $(srcdir)/lib/gpuvec-mpi/gpuvec-mpi.map
EXTRA_DIST += lib/gpuvec-mpi/gpuvec-mpi.map
libgpuvec_mpi_la_SOURCES = $(gpuvec_mpi_sources)
libgpuvec_mpi_la_LIBADD = $(public_libs) $(MPI_LIBS)
libgpuvec_mpi_la_LINK = $(link_library) -Wl,--version-script=$(gpuvec_mpi_map)
EXTRA_libgpuvec_mpi_la_DEPENDENCIES = $(gpuvec_mpi_map)
if WITH_MPI
include_HEADERS += include/gpuvec-mpi.h
lib_LTLIBRARIES += libgpuvec-mpi.la
pkgconfig_DATA += lib/gpuvec-mpi/gpuvec-mpi.pc
endif

# ---- Installing the manual, guides and examples' source ----

dist_doc_DATA = $(subst $(srcdir)/doc/,doc/,$(wildcard $(addprefix $(srcdir)/doc/*.,md png svg tsv)))

install-data-hook:
	$(srcdir)/scripts/man-aliases install '$(DESTDIR)$(mandir)' $(addprefix $(srcdir)/,$(man_pages))
	for file in $(example_files:doc/%=%); do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/$${file%/*}" && \
		$(INSTALL_DATA) $(srcdir)/doc/$$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-local:
	$(srcdir)/scripts/man-aliases uninstall '$(DESTDIR)$(mandir)' \
		$(addprefix $(srcdir)/,$(man_pages))
	rm -f $(patsubst doc/%,'$(DESTDIR)$(docdir)/%',$(example_files))

# ---- Linking programs ----

# No libtool wrappers: each program finds the libraries in the build tree or in a staged folder.
AM_LDFLAGS = -no-install -Wl,--as-needed,--enable-new-dtags \
	-Wl,-rpath,'$$ORIGIN/../lib:$$ORIGIN/../../lib'
public_libs = libgpusparse.la libgpuvec.la
mpi_libs = libgpuvec-mpi.la $(public_libs) $(MPI_LIBS)
internal_libs = t/support/libsupport.a libgpusparse-internal.la libgpuvec-internal.la $(cuda_libs)
LDADD = t/support/libsupport.a $(public_libs) $(cuda_libs)

check_LIBRARIES = t/support/libsupport.a
t_support_libsupport_a_SOURCES = $(support_sources)

test_programs = $(tests)
noinst_PROGRAMS = $(examples)
EXTRA_PROGRAMS = $(benchmarks)
if WITH_CUDA
test_programs += $(cuda_tests)
noinst_PROGRAMS += $(cuda_examples)
endif
check_PROGRAMS = $(test_programs) $(test_helpers)
CLEANFILES += $(EXTRA_PROGRAMS)

# ---- Running the tests ----

GPUVEC_TEST_DATA ?= $(abs_srcdir)/../shared/data
TESTS = $(test_programs) $(script_tests) $(source_tests)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export GPUVEC_TEST_SOURCE='$(abs_srcdir)' \
	GPUVEC_TEST_BUILD='$(abs_builddir)' GPUVEC_TEST_DATA='$(GPUVEC_TEST_DATA)' \
	GPUVEC_TEST_CC='$(CC) $(CFLAGS) $(LDFLAGS)' \
	GPUVEC_TEST_CXX='$(test_cxx)' \
	GPUVEC_TEST_NVCC='$(if $(CUDA_LIBS),$(NVCC) $(CUDA_ARCH_FLAGS) $(CUDA_LDFLAGS))' \
	$(if $(whole_suite),GPUVEC_TEST_PART=1/1);
# In a run of the whole suite, GPUVEC_TEST_ON may leave some programs with no case.
whole_suite = $(if $(GPUVEC_TEST_ONLY),,$(filter file,$(origin TESTS)))

check-release: all
	@$(AM_TESTS_ENVIRONMENT) $(srcdir)/t/t7400-release.sh
EXTRA_DIST += t/t7400-release.sh

check-threads:
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS='$(thread_tests)' TESTS='$(thread_tests)'
thread_tests = $(foreach test,$(tests),$(if $(findstring threads,$(test)),$(test)))

# Runs clang-tidy on each C file of the source tree, and on each that uses the C++ headers.
tidy_files = $(shell cd $(srcdir) && find cmd lib t doc -name '*.c' -o -name '*cxx*.cc')
tidy: config.h
	@$(MAKE) $(AM_MAKEFLAGS) --keep-going $(addsuffix .tidy,$(tidy_files))
# A test's every check is a branch, so the analyser would spend its whole budget on most cases.
t/%.c.tidy: analysis = -Xclang -analyzer-config -Xclang max-nodes=40000
%.c.tidy: %.c
	$(AM_V_GEN)clang-tidy --quiet $< -- $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) \
		$(file_flags) $(OPENMP_CFLAGS) $(analysis) -fno-caret-diagnostics
%.cc.tidy: %.cc
	$(AM_V_GEN)clang-tidy --quiet $< -- $(AM_CPPFLAGS) $(AM_CXXFLAGS) -fno-caret-diagnostics

installcheck-local:
	PKG_CONFIG_PATH='$(pkgconfigdir)' MANPATH='$(mandir)' GPUVEC_TEST_DOCS='$(docdir)' \
		PATH='$(bindir)':"$$PATH" $(srcdir)/t/t7900-installed.sh
EXTRA_DIST += t/t7900-installed.sh

# ---- The ABI ----

# The baselines are for x86-64, and need a build with -g, MPI and --without-cuda. Those with a version
# in their name are a release's, and never change.
abi_options = --suppressions $(srcdir)/lib/private.abignore --drop-private-types
EXTRA_DIST += lib/private.abignore $(call baselines,gpuvec) $(call baselines,gpusparse)
baselines = lib/$1/$1-0.1.abi lib/$1/$1.abi

%.abi: lib%.la FORCE
	@readelf -S .libs/lib$*.so | grep -q debug_info || { echo 'the ABI check needs -g' >&2; exit 1; }
	$(AM_V_GEN)abidw $(abi_options) --headers-dir $(srcdir)/include --exported-interfaces-only \
		--no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --type-id-style hash \
		--short-locs --out-file $@ .libs/lib$*.so
CLEANFILES += gpuvec.abi gpusparse.abi gpuvec-mpi.abi
EXTRA_DIST += lib/gpuvec-mpi/gpuvec-mpi.abi

abi-check: gpuvec.abi gpusparse.abi gpuvec-mpi.abi
	$(srcdir)/scripts/abi-check $(addprefix $(srcdir)/,$(call baselines,gpuvec)) gpuvec.abi
	$(srcdir)/scripts/abi-check $(addprefix $(srcdir)/,$(call baselines,gpusparse)) gpusparse.abi
	$(srcdir)/scripts/abi-check - $(srcdir)/lib/gpuvec-mpi/gpuvec-mpi.abi gpuvec-mpi.abi

abi-update: gpuvec.abi gpusparse.abi gpuvec-mpi.abi
	cp gpuvec.abi $(srcdir)/lib/gpuvec
	cp gpusparse.abi $(srcdir)/lib/gpusparse
	cp gpuvec-mpi.abi $(srcdir)/lib/gpuvec-mpi

# ---- Running benchmarks, and a folder for a GPU host ----

built_programs = $(bin_PROGRAMS) $(pkglibexec_PROGRAMS) $(noinst_PROGRAMS) $(check_PROGRAMS) \
	$(EXTRA_PROGRAMS)

# Runs every benchmark, even if one fails.
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
	@status=0; for program in $(EXTRA_PROGRAMS); do $$program || status=1; done; exit $$status

# Rewrites the documents' tables and charts from doc/benchmark-run.tsv.
figures:
	python3 -B $(srcdir)/t/bench/report/update.py $(srcdir)

# PACKAGES=FOLDER takes the libraries from the Debian packages there.
stage: all
	@test -n '$(DESTDIR)' || { echo 'usage: make stage DESTDIR=DIR [PACKAGES=DIR]' >&2; exit 2; }
	@$(MAKE) $(AM_MAKEFLAGS) programs
	@STAGE_PROGRAMS='$(built_programs)' STAGE_FILES='$(script_tests) $(test_files)' \
		STAGE_TESTS='$(test_programs) $(script_tests)' PACKAGES='$(PACKAGES)' \
		STAGE_TOOLKIT='$(CUDA_RELEASE)' \
		GPUVEC_TEST_DATA='$(GPUVEC_TEST_DATA)' $(srcdir)/scripts/stage '$(DESTDIR)'

programs: $(lib_LTLIBRARIES) $(built_programs)

.PHONY: FORCE abi-check abi-update bench check-release check-threads figures programs stage tidy
