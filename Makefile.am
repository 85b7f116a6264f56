# SPDX-License-Identifier: MIT
# Builds both libraries, with their tests, examples and benchmarks. It needs GNU make.

ACLOCAL_AMFLAGS = -I m4

# ---- What there is to build ----
#
# Add to these lists with +=. A program is built from the .c file of its name, unless it has a
# _SOURCES line, which a CUDA program needs:
#
#   tests += t/t1000-topic
#   cuda_tests += t/t2500-topic
#   t_t2500_topic_SOURCES = t/t2500-topic.cu
#
# Programs link the shared libraries, t/support and, if they call it, the CUDA runtime. Otherwise:
#
#   t_t3000_topic_LDADD = $(internal_libs)               a test that needs hidden symbols
#   doc_examples_name_LDADD = $(public_libs)             an example; in CUDA, add $(cuda_libs)
#   t/bench/name.o: file_flags = $(OPENMP_CFLAGS)        one C or CUDA file's own flags
#
# The conditionals are WITH_CUDA, WITH_CUBLAS, WITH_MPI, WITH_OPENMP and HOST_X86_64.

# Sources and private headers. Kernels are compiled only in a CUDA build, as are the cuda_ lists.
gpuvec_sources = lib/gpuvec/private.h
gpuvec_kernels = kernels/gpuvec/call.cuh
gpusparse_sources =
gpusparse_kernels =
support_sources = t/support/tap.c t/support/tap.h
include_HEADERS = include/gpuvec.h include/gpuvec-macros.h
dist_man_MANS =

tests =
cuda_tests =
# Executable scripts that print TAP. t/tap.sh says how they find programs and data.
script_tests =
# Scripts that need the source tree or a compiler, and so are not staged.
source_tests =
# Programs that tests start, and files of the source tree that they read.
test_helpers =
test_files = t/tap.sh
examples =
cuda_examples =
# Installed for users to read and build.
example_files =
benchmarks =
cuda_benchmarks =

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE bootstrap debian scripts t/run-tests t/extract-examples.awk $(script_tests) \
	$(source_tests) $(test_files) $(example_files)

include parts/build.am
include parts/lead.am
include parts/sparse.am
include parts/sparsetest.am
include parts/examples.am
include parts/verify.am
include parts/services.am
include parts/algorithms.am

# ---- Compiling ----

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/lib -I$(srcdir)/kernels \
	-I$(srcdir)/t/support -Ilib
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
nvcc_warnings = -Wall -Wextra
if WITH_WERROR
AM_CFLAGS += -Werror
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

# ---- The libraries ----

lib_LTLIBRARIES = libgpuvec.la libgpusparse.la
noinst_LTLIBRARIES = libgpuvec-internal.la libgpusparse-internal.la
libgpuvec_internal_la_SOURCES = $(gpuvec_sources)
libgpusparse_internal_la_SOURCES = $(gpusparse_sources)
if WITH_CUDA
libgpuvec_internal_la_SOURCES += $(gpuvec_kernels)
libgpusparse_internal_la_SOURCES += $(gpusparse_kernels)
endif

# current:revision:age, by libtool's rules.
library_version = 0:0:0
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
libgpusparse_la_LIBADD = libgpusparse-internal.la libgpuvec.la $(cuda_libs)
libgpusparse_la_LINK = $(link_library) -Wl,--version-script=$(gpusparse_map)
EXTRA_libgpusparse_la_DEPENDENCIES = $(gpusparse_map)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/gpuvec/gpuvec.pc lib/gpusparse/gpusparse.pc

# ---- The manual, guides and examples' source ----

dist_doc_DATA = $(subst $(srcdir)/doc/,doc/,$(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.svg))

install-data-hook:
	$(srcdir)/scripts/man-aliases install '$(DESTDIR)$(mandir)' $(addprefix $(srcdir)/,$(dist_man_MANS))
	for file in $(example_files:doc/%=%); do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/$${file%/*}" && \
		$(INSTALL_DATA) $(srcdir)/doc/$$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-local:
	$(srcdir)/scripts/man-aliases uninstall '$(DESTDIR)$(mandir)' \
		$(addprefix $(srcdir)/,$(dist_man_MANS))
	rm -f $(patsubst doc/%,'$(DESTDIR)$(docdir)/%',$(example_files))

# ---- Programs ----

# No libtool wrappers: each program finds the libraries in the build tree or in a staged folder.
AM_LDFLAGS = -no-install -Wl,--as-needed,--enable-new-dtags \
	-Wl,-rpath,'$$ORIGIN/../lib:$$ORIGIN/../../lib'
public_libs = libgpusparse.la libgpuvec.la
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
EXTRA_PROGRAMS += $(cuda_benchmarks)
endif
check_PROGRAMS = $(test_programs) $(test_helpers)
CLEANFILES += $(EXTRA_PROGRAMS)

# ---- Tests ----

GPUVEC_TEST_DATA ?= $(abs_srcdir)/../shared/data
TESTS = $(test_programs) $(script_tests) $(source_tests)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export GPUVEC_TEST_SOURCE='$(abs_srcdir)' \
	GPUVEC_TEST_BUILD='$(abs_builddir)' GPUVEC_TEST_DATA='$(GPUVEC_TEST_DATA)' \
	GPUVEC_TEST_CC='$(CC) $(CFLAGS) $(LDFLAGS)' \
	GPUVEC_TEST_NVCC='$(if $(CUDA_LIBS),$(NVCC) $(CUDA_ARCH_FLAGS) $(CUDA_LDFLAGS))';

check-threads:
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS='$(thread_tests)' TESTS='$(thread_tests)'
thread_tests = $(foreach test,$(tests),$(if $(findstring threads,$(test)),$(test)))

# Runs clang-tidy on each C file of the source tree.
tidy_files = $(shell cd $(srcdir) && find lib t doc -name '*.c')
tidy: config.h
	@$(MAKE) $(AM_MAKEFLAGS) --keep-going $(addsuffix .tidy,$(tidy_files))
lib/gpuvec/jit/source.c.tidy: lib/gpuvec/jit/embedded.h
%.c.tidy: %.c
	$(AM_V_GEN)clang-tidy --quiet $< -- $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) \
		$(MPI_CFLAGS) $(OPENMP_CFLAGS) -fno-caret-diagnostics

installcheck-local:
	PKG_CONFIG_PATH='$(pkgconfigdir)' MANPATH='$(mandir)' GPUVEC_TEST_DOCS='$(docdir)' \
		$(srcdir)/t/t7900-installed.sh
EXTRA_DIST += t/t7900-installed.sh

# ---- The ABI ----

# The baselines are for x86-64, and need a build with -g and --without-cuda.
abi_options = --suppressions $(srcdir)/lib/private.abignore --drop-private-types
EXTRA_DIST += lib/private.abignore lib/gpuvec/gpuvec.abi lib/gpusparse/gpusparse.abi

%.abi: lib%.la FORCE
	@readelf -S .libs/lib$*.so | grep -q debug_info || { echo 'the ABI check needs -g' >&2; exit 1; }
	$(AM_V_GEN)abidw $(abi_options) --headers-dir $(srcdir)/include --exported-interfaces-only \
		--no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --type-id-style hash \
		--short-locs --out-file $@ .libs/lib$*.so
CLEANFILES += gpuvec.abi gpusparse.abi

abi-check: gpuvec.abi gpusparse.abi
	abidiff --no-unreferenced-symbols $(srcdir)/lib/gpuvec/gpuvec.abi gpuvec.abi
	abidiff --no-unreferenced-symbols $(srcdir)/lib/gpusparse/gpusparse.abi gpusparse.abi

abi-update: gpuvec.abi gpusparse.abi
	cp gpuvec.abi $(srcdir)/lib/gpuvec
	cp gpusparse.abi $(srcdir)/lib/gpusparse

# ---- Benchmarks, and a folder for a GPU host ----

built_programs = $(noinst_PROGRAMS) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

# Runs every benchmark, even if one fails.
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(EXTRA_PROGRAMS)
	@status=0; for program in $(EXTRA_PROGRAMS); do $$program || status=1; done; exit $$status

# PACKAGES=FOLDER takes the libraries from the Debian packages there.
stage: all
	@test -n '$(DESTDIR)' || { echo 'usage: make stage DESTDIR=DIR [PACKAGES=DIR]' >&2; exit 2; }
	@$(MAKE) $(AM_MAKEFLAGS) programs
	@STAGE_PROGRAMS='$(built_programs)' STAGE_FILES='$(script_tests) $(test_files)' \
		STAGE_TESTS='$(test_programs) $(script_tests)' PACKAGES='$(PACKAGES)' \
		GPUVEC_TEST_DATA='$(GPUVEC_TEST_DATA)' $(srcdir)/scripts/stage '$(DESTDIR)'

programs: $(lib_LTLIBRARIES) $(built_programs)

.PHONY: FORCE abi-check abi-update bench check-threads programs stage tidy
