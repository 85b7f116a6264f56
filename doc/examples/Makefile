# SPDX-License-Identifier: MIT
# Builds the examples against the installed libraries, in the current folder. It needs GNU make.
#
#   make -f THIS_FILE [PROGRAM...]

here := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
PKG_CONFIG ?= pkg-config
MPICC ?= mpicc
NVCC ?= nvcc
FC = gfortran
CFLAGS ?= -O2
CXXFLAGS ?= -O2
FCFLAGS ?= -O2

# pkg-config finds libraries that were installed under the same prefix as this file.
prefix := $(abspath $(here)/../../../..)
pkg_config = PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$(prefix)/lib/pkgconfig:$(prefix)/lib64/pkgconfig" \
	$(PKG_CONFIG)
has = $(shell $(pkg_config) --exists $(1) && echo yes)
cflags = $(shell $(pkg_config) --cflags $(1))
libs = $(shell $(pkg_config) --libs $(1))
# So that the programs also start where the dynamic linker does not look for the libraries.
rpath = $(patsubst -L%,-Xlinker -rpath -Xlinker %,$(filter -L%,$(call libs,gpusparse)))

ifeq ($(call has,gpusparse),)
$(error pkg-config is missing, or cannot find gpusparse; install them, or set PKG_CONFIG_PATH)
endif

objects = $(patsubst %,objects/%.o,$(1))
common = example readers/number readers/text
files = $(common) readers/header readers/load readers/table
matrices = $(files) csr readers/direction readers/edge-list readers/entries readers/matrix-market
graphs = $(matrices) graph meter ranking
spread = meter mpi-job mpi-matrix readers/share
clouds = $(files) cloud-writer draft readers/cloud readers/pcd-binary readers/pcd-header

all: argon gray-scott lattice mma option poisson $(if $(call has,zlib),cg pagerank) \
		$(if $(call has,zlib liblzf),voxels)
	@$(if $(call has,zlib),,echo 'Skipped cg and pagerank, which need zlib (zlib1g-dev).')
	@$(if $(call has,zlib liblzf),,echo 'Skipped voxels, which needs zlib and liblzf (liblzf-dev).')

argon: $(call objects,argon $(common))
cg: $(call objects,cg $(matrices))
cg-mpi: $(call objects,cg-mpi $(matrices) $(spread))
gray-scott: $(call objects,gray-scott draft picture $(common))
lattice: $(call objects,lattice draft picture $(common))
mma: $(call objects,mma mma-solver mma-subproblem $(common))
option: $(call objects,option $(common))
pagerank: $(call objects,pagerank $(graphs))
pagerank-mpi: $(call objects,pagerank-mpi $(graphs) $(spread))
poisson: $(call objects,poisson $(common))
voxels: $(call objects,voxels $(clouds))

cg pagerank objects/readers/load.o: private packages = zlib
voxels objects/readers/pcd-binary.o: private packages = liblzf zlib
with_mpi = cg-mpi pagerank-mpi $(call objects,cg-mpi pagerank-mpi mpi-job mpi-matrix)
$(with_mpi): private packages = gpuvec-mpi zlib
$(with_mpi): private override CC = $(MPICC)

argon cg cg-mpi gray-scott lattice mma option pagerank pagerank-mpi poisson voxels:
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(call libs,gpusparse $(packages)) $(rpath) -lm

objects/%.o: $(here)/%.c $(wildcard $(here)/*.h $(here)/readers/*.h)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(call cflags,gpusparse $(packages)) -c -o $@ $<

mma-cxx: $(wildcard $(here)/mma-cxx*) $(call objects,$(common))
	$(CXX) -std=c++17 $(CPPFLAGS) $(CXXFLAGS) $(call cflags,gpuvec) $(LDFLAGS) -o $@ \
		$(filter %.cc %.o,$^) $(call libs,gpuvec) $(rpath)

# The module is compiled with the program, in the folder where its .mod file may stay.
heat: $(shell $(pkg_config) --variable=includedir gpuvec)/gpuvec.f90 $(here)/heat.f90
	@mkdir -p objects
	cd objects && $(FC) $(FCFLAGS) $(LDFLAGS) -o ../$@ $(abspath $^) $(call libs,gpuvec) $(rpath)

front: $(here)/front.cu
	$(NVCC) -std=c++17 $(NVCCFLAGS) -o $@ $< $(call cflags,gpusparse) $(call libs,gpusparse) $(rpath)

clean:
	rm -f argon cg cg-mpi front gray-scott heat lattice mma mma-cxx option pagerank pagerank-mpi \
		poisson voxels
	rm -f objects/*.o objects/*.mod objects/readers/*.o

.PHONY: all clean
