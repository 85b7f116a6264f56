# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # .ci/run sets the variables.
# Sourced by .ci/run: the steps that build the Debian packages, and install them as a user would.

oldest_cuda=$work/cuda-12.0
apt_source=/etc/apt/sources.list.d/gpuvec-ci.sources

# package FOLDER PROFILES [OPTION]: builds from the tarball, which shows that it holds every kernel too.
package() {
    plain_tree
    build dist
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1/gpuvec"
    tar -xf gpuvec-*.tar.gz -C "$work/$1/gpuvec" --strip-components=1
    cd "$work/$1/gpuvec" || return
    CONFIGURE_OPTIONS=--enable-werror DEB_BUILD_OPTIONS="nocheck parallel=$jobs ${3-}" \
        dpkg-buildpackage --no-sign -P"$2" >../log 2>&1 || {
        tail -n 60 ../log
        return 1
    }
    lintian --allow-root --fail-on error,warning ../*.changes
}

# The CUDA packages have the same C code, optimised.
step_cpu_debs() {
    package cpu-debs nocheck noopt
}

step_cuda_debs() {
    [ -x "$oldest_cuda/bin/nvcc" ] || micromamba create --quiet --yes --prefix "$oldest_cuda" \
        --override-channels --channel conda-forge cuda-{nvcc-impl,nvrtc,cudart-static,version}=12.0
    NVCC=$oldest_cuda/bin/nvcc CUDA_ARCH=70 package cuda-debs nocheck,pkg.gpuvec.local-nvcc
    dpkg-deb --field ../libgpuvec0_*+cuda12.0_*.deb Recommends | grep libnvrtc12
    # These include the installed CUDA headers, as a user's kernels do.
    build -C build-debian doc/examples/front.o t/t2520-in-kernel-folds.o t/t2530-map.o \
        t/t8040-cxx-kernels.o
}

step_oldest_nvrtc() {
    cd "$work/cuda-debs/gpuvec/build-debian" || return
    build all-am noinst_PROGRAMS= t/t3040-generated-code t/t3042-frames
    GPUVEC_NVRTC=$oldest_cuda/lib/libnvrtc.so.12 compile_generated_code 0
}

step_other_nvrtc() {
    GPUVEC_NVRTC=$oldest_cuda/lib/libnvrtc.so.12 GPUVEC_TEST_ON=cpu build/t/t3060-carried-maths |
        without_skips
}

leave_no_packages() {
    as_root rm -f "$apt_source" "/var/lib/apt/lists/${repository//\//_}"_*
    as_root dpkg --purge gpuvec libgpu{sparse,vec,vec-mpi}{-dev,0} libgpuvec-doc >/dev/null
    gpgconf --kill gpg-agent
    rm -rf "$GNUPGHOME" "$repository"
}

# install_from FOLDER: adds its packages to the repository, has apt install them, and runs their
# autopkgtest. Slim images leave out the manual and the examples unless told otherwise.
install_from() {
    local package wanted
    scripts/apt-repository -k gpuvec-ci "$repository" "$work/$1"/*.deb
    as_root cp "$repository/gpuvec.sources" "$apt_source"
    as_root apt-get update -qq --error-on=any --no-list-cleanup \
        -o Dir::Etc::SourceList="$apt_source" -o Dir::Etc::SourceParts=-
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
        -o Dpkg::Options::=--path-include='*' gpuvec libgpuvec-mpi-dev libgpuvec-doc >/dev/null
    wanted=$(dpkg-deb --field "$work/$1"/gpuvec_*.deb Version)
    for package in gpuvec libgpu{sparse,vec,vec-mpi}{-dev,0}; do
        dpkg-query --show "$package" | grep "[[:space:]]$wanted$"
    done
    sh -c "$(sed -n 's/^Test-Command: //p' debian/tests/control)"
}

# The CPU packages first, and then the CUDA ones as their upgrade.
step_apt() {
    repository=$(mktemp -d)
    GNUPGHOME=$(mktemp -d)
    export GNUPGHOME
    trap leave_no_packages EXIT
    chmod 755 "$repository"
    gpg --quiet --batch --passphrase '' --quick-generate-key gpuvec-ci ed25519 sign never
    install_from cpu-debs
    # The static libraries need the runtime of the toolkit that they were built with.
    LIBRARY_PATH=$(echo "$oldest_cuda"/targets/*/lib) install_from cuda-debs
}

step_stage() {
    build -C build stage DESTDIR="$work/stage" PACKAGES="$work/cuda-debs"
    GPUVEC_TEST_QUICK=1 "$work/stage/run-tests" -j "$jobs"
}
