# SPDX-License-Identifier: MIT
# Builds both libraries, with their tests, examples and benchmarks. It needs GNU make.
#
# The first five sections list what there is; the rest say how it is built. A program comes from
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

# ---- The libraries' sources ----

include_HEADERS = include/gpusparse-view.h include/gpusparse.cuh include/gpusparse.h \
	include/gpuvec-exchange.h include/gpuvec-macros.h include/gpuvec.cuh include/gpuvec.h
cudaincludedir = $(includedir)/gpuvec-cuda
cudainclude_HEADERS = include/gpuvec-cuda/algorithms.cuh include/gpuvec-cuda/map.cuh \
	include/gpuvec-cuda/team.cuh include/gpuvec-cuda/view.cuh

# Headers that the CPU, the bytecode kernel and generated code share. NVRTC gets them in this order.
embedded_headers = kernels/gpuvec/device/nvrtc-types.cuh lib/gpuvec/shared/scalar.h \
	lib/gpuvec/shared/operations.h lib/gpuvec/shared/geometry.h lib/gpuvec/shared/fault.h \
	lib/gpuvec/shared/program.h lib/gpuvec/shared/element.h lib/gpuvec/shared/stretch.h \
	kernels/gpuvec/device/lanes.cuh kernels/gpuvec/device/memory.cuh \
	kernels/gpuvec/device/scatter.cuh kernels/gpuvec/device/reduce.cuh \
	kernels/gpuvec/device/map.cuh kernels/gpuvec/device/fold-tile.cuh \
	kernels/gpuvec/device/fold-keys.cuh kernels/gpuvec/device/fold-offsets.cuh \
	kernels/gpuvec/device/fold.cuh kernels/gpuvec/device/generated.cuh

gpuvec_sources = \
	lib/gpuvec/backend.h lib/gpuvec/buffer.c lib/gpuvec/context.c lib/gpuvec/context.h \
	lib/gpuvec/error.c lib/gpuvec/float_mode.h lib/gpuvec/memory.c lib/gpuvec/options.c \
	lib/gpuvec/private.h lib/gpuvec/scratch.c lib/gpuvec/transfer.c lib/gpuvec/types.c \
	lib/gpuvec/types.h lib/gpuvec/vector.c lib/gpuvec/vector.h \
	lib/gpuvec/algorithms/accumulator.h lib/gpuvec/algorithms/backend.c \
	lib/gpuvec/algorithms/backend.h lib/gpuvec/algorithms/cpu-scan.c \
	lib/gpuvec/algorithms/cpu-select.c lib/gpuvec/algorithms/scan.c lib/gpuvec/algorithms/select.c \
	lib/gpuvec/algorithms/span.c lib/gpuvec/algorithms/span.h \
	lib/gpuvec/cpu/access.c lib/gpuvec/cpu/accumulate.c lib/gpuvec/cpu/backend.c \
	lib/gpuvec/cpu/fold.c lib/gpuvec/cpu/loops-body.h lib/gpuvec/cpu/loops-generic.c \
	lib/gpuvec/cpu/loops.h lib/gpuvec/cpu/machine.c lib/gpuvec/cpu/machine.h lib/gpuvec/cpu/map.c \
	lib/gpuvec/cpu/pool.c lib/gpuvec/cpu/pool.h \
	lib/gpuvec/exchange/common.c lib/gpuvec/exchange/common.h lib/gpuvec/exchange/dlpack.c \
	lib/gpuvec/exchange/dlpack_abi.h lib/gpuvec/exchange/mat.c lib/gpuvec/exchange/npy_header.c \
	lib/gpuvec/exchange/npy_header.h lib/gpuvec/exchange/npy_load.c lib/gpuvec/exchange/npy_save.c \
	lib/gpuvec/exchange/save.c lib/gpuvec/exchange/save.h lib/gpuvec/exchange/stream_order.h \
	lib/gpuvec/formula/advice.c \
	lib/gpuvec/formula/arena.c lib/gpuvec/formula/arena.h lib/gpuvec/formula/binding.c \
	lib/gpuvec/formula/binding.h lib/gpuvec/formula/cache.c lib/gpuvec/formula/cache.h \
	lib/gpuvec/formula/diagnose.c lib/gpuvec/formula/encode.c lib/gpuvec/formula/encode.h \
	lib/gpuvec/formula/eval.c lib/gpuvec/formula/explain.c lib/gpuvec/formula/explain.h \
	lib/gpuvec/formula/expression.c lib/gpuvec/formula/fold.c lib/gpuvec/formula/functions.c \
	lib/gpuvec/formula/graph.c lib/gpuvec/formula/graph.h lib/gpuvec/formula/indexing.c \
	lib/gpuvec/formula/lexer.c lib/gpuvec/formula/lexer.h lib/gpuvec/formula/linearise.c \
	lib/gpuvec/formula/names.c lib/gpuvec/formula/parser.c lib/gpuvec/formula/plan.h \
	lib/gpuvec/formula/planner.c lib/gpuvec/formula/planner.h lib/gpuvec/formula/promote.c \
	lib/gpuvec/formula/reduce.c lib/gpuvec/formula/reduction.c lib/gpuvec/formula/remap.c \
	lib/gpuvec/formula/run.c lib/gpuvec/formula/schedule.c lib/gpuvec/formula/schedule.h \
	lib/gpuvec/formula/split.c lib/gpuvec/formula/statement.c lib/gpuvec/formula/store.c \
	lib/gpuvec/formula/syntax.h lib/gpuvec/formula/value.h \
	lib/gpuvec/jit/compiler.c lib/gpuvec/jit/compiler.h lib/gpuvec/jit/disk_cache.c \
	lib/gpuvec/jit/disk_cache.h lib/gpuvec/jit/imports.c lib/gpuvec/jit/imports.h \
	lib/gpuvec/jit/job.c lib/gpuvec/jit/job.h lib/gpuvec/jit/kernels.c lib/gpuvec/jit/kernels.h \
	lib/gpuvec/jit/nvrtc.c lib/gpuvec/jit/nvrtc.h lib/gpuvec/jit/source.c
if HOST_X86_64
gpuvec_sources += lib/gpuvec/cpu/loops-avx2.c lib/gpuvec/cpu/loops-avx512.c
endif
kernels/gpuvec/bytecode-flat.lo: file_flags = $(CUDA_JUMP_TABLES)
lib/gpuvec/cpu/loops-%.lo: file_flags = -fopenmp-simd -fno-trapping-math -fno-strict-aliasing

gpuvec_kernels = \
	kernels/gpuvec/bytecode-flat.cu kernels/gpuvec/bytecode-fold.cu \
	kernels/gpuvec/bytecode-map.cu kernels/gpuvec/bytecode.cuh \
	kernels/gpuvec/flat-tile.cuh kernels/gpuvec/interpreted-piece.cuh \
	kernels/gpuvec/call.cuh kernels/gpuvec/element-size.cuh kernels/gpuvec/interpreter.cuh \
	kernels/gpuvec/launch.cu kernels/gpuvec/launch.cuh kernels/gpuvec/runtime.cu \
	kernels/gpuvec/scan.cu kernels/gpuvec/select.cu kernels/gpuvec/slots.cuh \
	kernels/gpuvec/stream_order.cu

gpusparse_sources = \
	lib/gpusparse/arguments.c lib/gpusparse/backend.h lib/gpusparse/buffered.c \
	lib/gpusparse/column.c lib/gpusparse/expression.c lib/gpusparse/flush.c lib/gpusparse/flush.h \
	lib/gpusparse/fold.c lib/gpusparse/load.c lib/gpusparse/lookup.c lib/gpusparse/map.c \
	lib/gpusparse/map.h lib/gpusparse/merge.c lib/gpusparse/pattern.c lib/gpusparse/pool.c \
	lib/gpusparse/queue.c lib/gpusparse/sort.c lib/gpusparse/store.c lib/gpusparse/table.c \
	lib/gpusparse/tuning.h lib/gpusparse/view.c \
	lib/gpusparse/cpu/absorb.c lib/gpusparse/cpu/backend.c lib/gpusparse/cpu/cpu.h \
	lib/gpusparse/cpu/merge.c lib/gpusparse/cpu/plan.c lib/gpusparse/cpu/runs.h \
	lib/gpusparse/cpu/sort.c lib/gpusparse/cpu/steps.c lib/gpusparse/cpu/survey.c \
	lib/gpusparse/shared/batch.h lib/gpusparse/shared/elements.h lib/gpusparse/shared/fold.h \
	lib/gpusparse/shared/reducers.h lib/gpusparse/shared/runs.h lib/gpusparse/shared/store.h

gpusparse_kernels = \
	kernels/gpusparse/absorb.cu kernels/gpusparse/backend.cu kernels/gpusparse/chain.cuh \
	kernels/gpusparse/entries.cuh kernels/gpusparse/merge.cu kernels/gpusparse/plan.cu \
	kernels/gpusparse/runs.cuh kernels/gpusparse/sort-small.cu kernels/gpusparse/sort.cu \
	kernels/gpusparse/steps.cu kernels/gpusparse/survey.cu kernels/gpusparse/survey.cuh \
	kernels/gpusparse/tiles.cuh

# ---- Manual pages ----

dist_man_MANS = \
	doc/man/gpusparse.7 doc/man/gpusparse.cuh.3 doc/man/gpusparse_flush_with_pattern.3 \
	doc/man/gpusparse_get.3 doc/man/gpusparse_insert.3 doc/man/gpusparse_insert_one.3 \
	doc/man/gpusparse_keys.3 doc/man/gpusparse_load.3 doc/man/gpusparse_map_add_column.3 \
	doc/man/gpusparse_map_new.3 doc/man/gpusparse_map_reserve.3 doc/man/gpusparse_map_set_mask.3 \
	doc/man/gpusparse_map_view.3 doc/man/gpusparse_open_pool.3 \
	doc/man/gpuvec-formula.7 doc/man/gpuvec-jit.7 doc/man/gpuvec-porting.7 doc/man/gpuvec.7 \
	doc/man/gpuvec.cuh.3 doc/man/gpuvec_context_error.3 doc/man/gpuvec_context_new.3 \
	doc/man/gpuvec_context_reserve.3 doc/man/gpuvec_eval.3 doc/man/gpuvec_explain.3 \
	doc/man/gpuvec_lazy.3 doc/man/gpuvec_options_new.3 doc/man/gpuvec_options_set_allocator.3 \
	doc/man/gpuvec_reduce.3 doc/man/gpuvec_reduce_by_key.3 doc/man/gpuvec_scan.3 \
	doc/man/gpuvec_select.3 doc/man/gpuvec_vector_copy.3 doc/man/gpuvec_vector_new.3 \
	doc/man/gpuvec_vector_read.3 doc/man/gpuvec_vector_resize.3 doc/man/gpuvec_vector_save_mat.3 \
	doc/man/gpuvec_vector_save_npy.3 doc/man/gpuvec_vector_to_dlpack.3 \
	doc/man/gpuvec_vector_view.3 doc/man/gpuvec_vector_wrap.3 doc/man/gpuvec_version.3

# ---- Examples ----

examples = doc/examples/cg doc/examples/mma doc/examples/pagerank doc/examples/voxels
cuda_examples = doc/examples/front

example_common = doc/examples/example.c doc/examples/example.h doc/examples/readers/cloud.c \
	doc/examples/readers/cloud.h doc/examples/readers/edge-list.c doc/examples/readers/entries.c \
	doc/examples/readers/entries.h doc/examples/readers/header.c \
	doc/examples/readers/matrix-market.c doc/examples/readers/number.c \
	doc/examples/readers/number.h doc/examples/readers/table.c doc/examples/readers/table.h \
	doc/examples/readers/text.c doc/examples/readers/text.h
example_csr = doc/examples/csr.c doc/examples/csr.h
example_graph = doc/examples/graph.c doc/examples/graph.h doc/examples/ranking.c \
	doc/examples/ranking.h $(example_csr)
example_mma = doc/examples/mma-solver.c doc/examples/mma-solver.h doc/examples/mma-subproblem.c \
	doc/examples/mma-subproblem.h
# Installed for users to read and build.
example_files = $(example_common) $(example_graph) $(example_mma) doc/examples/CMakeLists.txt \
	doc/examples/README.md doc/examples/cg.c doc/examples/formula.py doc/examples/front.cu \
	doc/examples/mma.c doc/examples/pagerank-mpi.c doc/examples/pagerank.c doc/examples/voxels.c

doc_examples_cg_SOURCES = doc/examples/cg.c $(example_csr) $(example_common)
doc_examples_cg_LDADD = $(public_libs)
doc_examples_front_SOURCES = doc/examples/front.cu
doc_examples_front_LDADD = $(public_libs) $(cuda_libs)
doc_examples_mma_SOURCES = doc/examples/mma.c $(example_mma) $(example_common)
doc_examples_mma_LDADD = libgpuvec.la
doc_examples_pagerank_SOURCES = doc/examples/pagerank.c $(example_graph) $(example_common)
doc_examples_pagerank_LDADD = $(public_libs)
doc_examples_voxels_SOURCES = doc/examples/voxels.c $(example_common)
doc_examples_voxels_LDADD = $(public_libs)
if WITH_MPI
examples += doc/examples/pagerank-mpi
doc_examples_pagerank_mpi_SOURCES = doc/examples/pagerank-mpi.c $(example_graph) $(example_common)
doc_examples_pagerank_mpi_LDADD = $(public_libs) $(MPI_LIBS)
doc/examples/pagerank-mpi.o doc/examples/pagerank-mpi.c.tidy: file_flags = $(MPI_CFLAGS)
endif

# ---- Tests ----

tests = \
	t/t0000-context t/t0100-vectors t/t0200-views t/t0300-macros \
	t/t1000-dense-cases t/t1100-arithmetic t/t1110-edge-values t/t1200-shapes t/t1250-statements \
	t/t1300-reductions t/t1400-transcendentals t/t1500-mistakes t/t1600-plans \
	t/t1900-random-formulas \
	t/t2000-known-answers t/t2010-scatter t/t2020-segsum t/t2100-fold-model t/t2110-reduce-by-key \
	t/t2120-reduce t/t2200-select t/t2210-scan t/t2300-billions \
	t/t3000-compiler t/t3010-disk-cache t/t3020-compiler-exit t/t3030-compiler-threads \
	t/t3040-generated-code t/t3050-tiers t/t3100-dlpack t/t3110-dlpack-threads t/t3200-npy \
	t/t3210-saving \
	t/t4000-sparse-cases t/t4010-sparse-shapes t/t4020-sparse-reducers t/t4030-sparse-masks \
	t/t4040-sparse-queue t/t4050-sparse-lookup t/t4060-sparse-entries t/t4070-sparse-patterns \
	t/t4080-sparse-raw-memory t/t4100-sparse-model t/t4110-sparse-same-bits \
	t/t4300-sparse-out-of-memory t/t4310-sparse-misuse t/t4320-sparse-lifetimes \
	t/t5000-edge-lists t/t5001-matrix-market t/t5002-clouds t/t5301-mma-constraints \
	t/t6000-out-of-memory t/t6100-misuse t/t6200-lifetimes t/t6300-limits t/t6400-threads \
	t/t6500-fork t/t6800-float-modes
cuda_tests = t/t1700-streams t/t2500-callers-stream t/t2510-in-kernel-scatter \
	t/t2520-in-kernel-folds t/t2530-map t/t2540-thrust t/t3120-dlpack-streams \
	t/t4200-sparse-kernels t/t4400-sparse-long
# Executable scripts that print TAP. t/tap.sh says how they find programs and data.
script_tests = t/t1450-simd-levels.sh t/t2900-charts.sh t/t3300-python.sh t/t4500-front.sh \
	t/t5003-decimal-comma.sh t/t5100-pagerank.sh t/t5101-pagerank-real.sh t/t5200-cg.sh \
	t/t5300-mma.sh t/t5400-voxels.sh t/t5500-pagerank-mpi.sh t/t6600-exit.sh \
	t/t6700-decimal-comma.sh
# Scripts that need the source tree or a compiler, and so are not staged.
source_tests = t/t0310-languages.sh t/t7000-exports.sh t/t7100-manual.sh \
	t/t7200-documented-programs.sh
# Programs that tests start, and files of the source tree that they read.
test_helpers = t/compiling/plugin t/in-locale t/sparse/dense-front t/unload
test_files = doc/examples/formula.py t/bench/charts.py t/examples/common.sh t/exchange/peers.py \
	t/tap.sh
fuzz_files = t/fuzz/cloud.seeds t/fuzz/entries.seeds t/fuzz/formula.dict t/fuzz/formula.seeds \
	t/fuzz/fuzz-cloud.c t/fuzz/fuzz-entries.c t/fuzz/fuzz-formula.c t/fuzz/fuzz-npy.c \
	t/fuzz/npy.dict t/fuzz/npy.seeds t/fuzz/readers.dict

support_sources = \
	t/algorithms/device.cuh t/algorithms/items.c t/algorithms/items.h t/algorithms/known-answers.c \
	t/algorithms/known-answers.h t/algorithms/teams.cuh \
	t/sparse/cell.c t/sparse/maps.c t/sparse/maps.h t/sparse/model.c t/sparse/model.h \
	t/sparse/twin-check.c t/sparse/twin-entries.c t/sparse/twin-flush.c t/sparse/twin-input.c \
	t/sparse/twin.c t/sparse/twin.h t/sparse/walk.c t/sparse/walk.h \
	t/support/answers.c t/support/answers.h t/support/calls.c t/support/calls.h t/support/judge.c \
	t/support/judge.h t/support/ledger.c t/support/ledger.h t/support/scenario.c \
	t/support/scenario.h t/support/scratch-files.c t/support/scratch-files.h t/support/tap.c \
	t/support/tap.h \
	t/support/naive/expression.c t/support/naive/float-order.c t/support/naive/float-order.h \
	t/support/naive/functions.c t/support/naive/lexer.c t/support/naive/lexer.h \
	t/support/naive/naive.h t/support/naive/operators.c t/support/naive/reductions.c \
	t/support/naive/scalar.c t/support/naive/scalar.h t/support/naive/shapes.c \
	t/support/naive/statement.c t/support/naive/value.c t/support/naive/value.h \
	t/support/random/contents.c t/support/random/formulas.h t/support/random/generator.h \
	t/support/random/operands.c t/support/random/patterns.c t/support/random/reshaping.c \
	t/support/random/stores.c

t_t1700_streams_SOURCES = t/t1700-streams.cu
t_t2500_callers_stream_SOURCES = t/t2500-callers-stream.cu
t_t2510_in_kernel_scatter_SOURCES = t/t2510-in-kernel-scatter.cu
t_t2520_in_kernel_folds_SOURCES = t/t2520-in-kernel-folds.cu
t_t2530_map_SOURCES = t/t2530-map.cu
t_t2540_thrust_SOURCES = t/t2540-thrust.cu
t_t3120_dlpack_streams_SOURCES = t/t3120-dlpack-streams.cu
t_t4200_sparse_kernels_SOURCES = t/t4200-sparse-kernels.cu
t_t4400_sparse_long_SOURCES = t/t4400-sparse-long.cu
t/t2530-map.o: file_flags = --extended-lambda

# These reach hidden symbols.
job_test_sources = t/compiling/jobs.c t/compiling/jobs.h
t_t3000_compiler_SOURCES = t/t3000-compiler.c $(job_test_sources)
t_t3000_compiler_LDADD = $(internal_libs)
t_t3010_disk_cache_SOURCES = t/t3010-disk-cache.c $(job_test_sources)
t_t3010_disk_cache_LDADD = $(internal_libs)
t_t3020_compiler_exit_SOURCES = t/t3020-compiler-exit.c $(job_test_sources)
t_t3020_compiler_exit_LDADD = $(internal_libs)
t_t3030_compiler_threads_SOURCES = t/t3030-compiler-threads.c $(job_test_sources)
t_t3030_compiler_threads_LDADD = $(internal_libs)
t_t3040_generated_code_SOURCES = t/t3040-generated-code.c $(job_test_sources)
t_t3040_generated_code_LDADD = $(internal_libs)
t_t3050_tiers_SOURCES = t/t3050-tiers.c $(job_test_sources)
t_t3050_tiers_LDADD = $(internal_libs)

reader_test_sources = t/examples/reading.c t/examples/reading.h $(example_common)
t_t5000_edge_lists_SOURCES = t/t5000-edge-lists.c $(reader_test_sources)
t_t5001_matrix_market_SOURCES = t/t5001-matrix-market.c $(reader_test_sources)
t_t5002_clouds_SOURCES = t/t5002-clouds.c $(reader_test_sources)
t_t5301_mma_constraints_SOURCES = t/t5301-mma-constraints.c $(example_mma) $(example_common)

t_unload_LDADD =
# A shared object, listed as a program so that it is staged with the tests.
t_compiling_plugin_LDADD = .libs/libgpuvec-internal.a
t_compiling_plugin_DEPENDENCIES = libgpuvec-internal.la
t_compiling_plugin_LINK = $(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete -o $@
t/compiling/plugin.o: file_flags = -fPIC

# ---- Benchmarks ----

benchmarks = t/bench/sparse
if WITH_OPENMP
benchmarks += t/bench/dense
endif

t_bench_dense_SOURCES = t/bench/bench.c t/bench/bench.h t/bench/dense.c t/bench/dense.h \
	t/bench/dense-cpu.c t/bench/dense-loops.c
t_bench_dense_LDADD = $(public_libs)
t_bench_dense_LDFLAGS = $(AM_LDFLAGS) $(OPENMP_CFLAGS)
t/bench/dense-cpu.o: file_flags = $(OPENMP_CFLAGS)
# The peers keep the fused multiply-add that the library gives up.
t/bench/dense-loops.o: file_flags = -O3 $(OPENMP_CFLAGS)
t/bench/dense-loops.o: exact_cflags = -ffp-contract=fast -fno-math-errno
if WITH_CUBLAS
t_bench_dense_SOURCES += t/bench/dense-gpu.cu t/bench/dense-gpu.cuh t/bench/dense-maps.cu \
	t/bench/dense-reductions.cu t/bench/dense-algorithms.cu
t_bench_dense_LDADD += $(cuda_libs) -lcublas -lnvrtc
t_bench_dense_LDFLAGS += -Wl,-rpath,$(CUDA_LIBDIR)
t/bench/dense.o: file_flags = -DDENSE_WITH_GPU
endif

t_bench_sparse_SOURCES = t/bench/sparse.c t/bench/sparse.h t/bench/sparse-cpu.c t/bench/bench.c \
	t/bench/bench.h
t_bench_sparse_LDADD = $(public_libs) $(cuda_libs) -ldl
if WITH_CUDA
t_bench_sparse_SOURCES += t/bench/sparse-contest.cu t/bench/sparse-contest.cuh \
	t/bench/sparse-data.cu t/bench/sparse-data.cuh t/bench/sparse-device.cuh \
	t/bench/sparse-peers.cu t/bench/sparse-peers.cuh t/bench/sparse-studies.cu \
	t/bench/sparse-workloads.cu
endif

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

lib/gpuvec/jit/embedded.h: $(embedded_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { echo 'static const char *const gvec_embedded_lines[] = {'; \
		$(SED) -e 's/^ *//' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n",/' $^; echo '};'; } >$@
lib/gpuvec/jit/source.lo: lib/gpuvec/jit/embedded.h
CLEANFILES += lib/gpuvec/jit/embedded.h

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

# ---- Installing the manual, guides and examples' source ----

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

# ---- Linking programs ----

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

# ---- Running benchmarks, and a folder for a GPU host ----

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
