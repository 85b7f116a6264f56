#!/bin/sh
# SPDX-License-Identifier: MIT
# voxels gives known centroids, repeats bit for bit, and never spoils its output file.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

small_cloud() {
    run voxels small.xyz 0.5 centroids.xyz
    begins "points 5 voxels 3" "fullest -1 0 2 points 3 centroid -0.250000 0.125000 1.250000"
    printf '%s\n' "-0.25 0.125 1.25" "0 0 1" "4000000 -7 0.5" >wanted
    same wanted centroids.xyz
}

repeats_bit_for_bit() {
    run voxels random.xyz 1000 first.pcd
    export OMP_NUM_THREADS=1
    run voxels random.xyz 1000 second.pcd
    same first.pcd second.pcd
}

reads_its_own_pcd() {
    run voxels small.xyz 0.5 centroids.pcd
    run voxels centroids.pcd 0.5
    begins "points 3 voxels 3"
}

keeps_the_old_file() {
    echo old >kept.xyz
    # Past the limit on a file's size, a write fails.
    (trap '' XFSZ && ulimit -f 1 && exec "$GPUVEC_TEST_BUILD/doc/examples/voxels" random.xyz 100 kept.xyz) \
        >out 2>err && fail "it succeeded"
    holds err "cannot write kept.xyz"
    [ "$(cat kept.xyz*)" = old ] || fail "left: $(ls kept.xyz*)"
}

scanned_cloud() {
    run voxels "$1" 0.015625
    begins "points 32087 voxels 2040" \
        "fullest 7 8 -75 points 75 centroid 0.118099 0.133315 -1.163884"
}

# A point on a face belongs to the voxel above it.
printf '%s\n' "-0.125 0 1.25" "0 0 1" "-0.5 0.25 1.125" "4e6 -7 .5" "-0.125 0.125 1.375" >small.xyz
printf '%s\n' "1e308 0 0" "1.1e308 0 0" >huge.xyz
random_edges 20000 >random.xyz

everywhere "negative coordinates round down, and centroids are written" small_cloud
everywhere "runs repeat bit for bit" repeats_bit_for_bit
with_data rops_cloud.pcd "has the known voxels" scanned_cloud
on_cpu "a written .pcd is read back" reads_its_own_pcd
on_cpu "a failed write leaves the old file whole" keeps_the_old_file
on_cpu "an unknown output format" refuses "must end in .pcd or .xyz" voxels small.xyz 1 a.ply
on_cpu "more voxels than keys" refuses "too small to number" voxels small.xyz 1e-6
on_cpu "sums that overflow" refuses "more than a double holds" voxels huge.xyz 1e308
for bad in 0 -1 nan inf 5cm 1,000; do
    on_cpu "SIZE = $bad" refuses "SIZE must be a positive number" voxels small.xyz "$bad"
done
tap_done
