# SPDX-License-Identifier: MIT
"""The words that go beside the figures."""

from __future__ import annotations

from kept_run import InputError, Result

# A workload that is not here takes the entry of its name less a "-suffix".
WORK = {
    "first": "the first call of a new `heavy`, n = 2^12, which runs in the interpreter",
    "compile": "from the first call of `cg` until its compiled code is loaded",
    "compile-long": "the same for a D2Q9 step written with gathers",
    "triad": "`z = a*x + y`",
    "heavy": "12 operations on 4 inputs",
    "offset": "triad on views that start at elements 1, 2 and 3",
    "long": "a polynomial of 128 operations; neither side may use FMA",
    "long-fair": "that polynomial, with FMA on both sides",
    "call": "triad, n = 2^12, 2,000 calls queued",
    "temporary": "a new vector, a formula and a free, n = 2^20",
    "sum": "`sum(x)`",
    "dot": "`dot(x, y)` to the host",
    "dot-small": "`dot(x, y)` to the host, n = 2^16",
    "norm": "`norm(x)` to the host",
    "cg": "`x += alpha * p; r -= alpha * q; rr = sum(r * r)`",
    "rowsum-wide": "a pitched f64 matrix times a vector, 2 x 2^26",
    "rowsum-square": "2^13 x 2^13",
    "rowsum-tall": "2^24 x 8",
    "colsum-wide": "its transpose times a vector, 2 x 2^26",
    "colsum-square": "2^13 x 2^13",
    "colsum-tall": "2^24 x 8",
    "newton": "f64, n = 2^21: ten statements, and two norms of a 9-piece `concat`",
    "newton-fair": "the same, against code that is fused by hand",
    "scatter": "a random permutation, n = 2^26",
    "by-key-1": "sum by i64 key, n = 2^26, runs of 1",
    "by-key-16": "runs of 16 on average",
    "by-key-1M": "runs of 2^20 on average",
    "stencil-2d": "five points, the interior of 8192^2",
    "stencil-3d": "seven points, periodic, 400^3",
    "red-black": "half a sweep in place, f64, 384^3",
    "lattice": "a periodic D2Q9 lattice Boltzmann step, f64, 2048^2",
    "transpose": "8192^2",
    "softmax-32": "rows of 32",
    "softmax-1024": "rows of 1,024",
    "layernorm": "rows of 768",
    "unit-rows": "rows of 3, divided by their norms",
    "argmax": "of a vector",
    "cube": "`a + pow(x, p) * e`, f64, p a number argument of 3",
    "digits": "`k / w % w`, i64, w a number argument",
    "half": "triad in f16",
    "complex-axpy": "`z = a * x + y`, c128, n = 2^25",
    "complex-vdot": "`vdot(x, y)`, c128, n = 2^25",
    "uniform": "`uniformf`",
    "normal": "`normalf`",
    "solve-small": "128^2 unknowns",
    "solve-middle": "512^2 unknowns",
    "solve-large": "2048^2 unknowns",
    "spmv-7pt": "`segsum(value * x[col], offsets)`, seven points on 256^3",
    "spmv-27pt": "27 points on 160^3",
    "spmv-powerlaw": "2^22 rows whose lengths follow a power law",
    "mandelbrot": "4096^2 pixels, up to 1,000 rounds; neither side uses FMA",
    "paths": "2^22 random walks of 256 normal steps",
    "histogram": "`y = 0; y[i] += 1`, i32, 256 bins",
    "group-sum": "`y = 0; y[i] += x`, f64, 2^24 items, 16 bins",
    "deposit": "`y = 0; y[i] += x`, 2^20 bins",
    "scan-i32": "an exclusive `gpuvec_scan`, 2^28",
    "scan-f32": "an inclusive `gpuvec_scan`, 2^28",
    "select": "half of 2^28, by a lazy mask",
    "sort": "`sort(x)`",
    "argsort": "`argsort(x)`, to i32",
    "top": "`argsort(x)[:100]`, against a whole sort",
    "build": "0 + 2^26, keys below 2^28",
    "hot": "0 + 2^26, keys below 2^16",
    "hashed": "0 + 2^26, random 64-bit keys",
    "grow": "2^26 + 2^24",
    "update": "2^26 + 2^20, all present",
    "trickle": "2^26 + 2^12; the mean of 1,024 flushes and one read of the sorted keys",
    "small": "2^16 + 2^12",
    "blocks": "2^18 + 2^18, one column 64 wide",
    "replay": "`gpusparse_replay` of a hexahedral mesh's 2^26 entries; the peer sorts again",
    "replay-fair": "that replay, against a peer that does not sort",
    "lookup": "`gpusparse_get` of 2^24 random keys in 2^26; the peer bisects and gathers",
    "neighbours": "six lookups for each of 2^24 cells of a shell, in one formula",
    "lookup-skewed-outlier": "2^24 lookups in 2^26 keys, one of which is far from the rest",
    "lookup-skewed-clusters": "2^24 lookups in 2^26 keys that lie in clusters",
    "groups-few": "2^26 items on 2^8 random u64 keys",
    "groups-some": "2^26 items on 2^16 such keys",
    "groups-many-repeated": "2^26 items on 2^24 such keys",
    "groups-many-distinct": "2^26 items, each with a key of its own",
    "expression": "2^26 items on 2^24 keys, with an expression as the reducer",
    "cell-list": "count, start, stop and order of 2^24 items",
    "pool": "2^24 items that a kernel writes to a pool",
    "tiny-new": "64 new keys into 2^20, waited for",
    "tiny-present": "64 stored keys, waited for",
    "thin": "`gpusparse_remove_if` of 70% of 2^26",
    "hostile-one-key": "all items have one key",
    "hostile-distinct": "no key repeats",
    "hostile-reversed": "keys descend",
    "hostile-clustered": "keys lie in clusters",
    "hostile-outlier": "one key is far from the rest",
    "cpu-triad": "triad, n = 2^26",
    "cpu-heavy": "heavy, n = 2^26",
    "cpu-dot": "dot, n = 2^26",
    "cpu-stencil": "stencil-2d",
    "cpu-roll": "stencil-3d",
    "cpu-build": "a flush of 2^24 items into an empty map",
    "cpu-union": "a flush of two sorted batches; the peer has one thread",
    "cpu-ascending": "lookups of ascending keys; the peer has one thread",
    "cxx-triad": "7 operations and operands",
    "cxx-heavy": "25 operations and operands",
}

# Clearer names for some peers.
PEERS = {
    "the limit": "a copy",
    "cuRAND kernel by blocks": "cuRAND kernel, four normals at a time",
}

# Peers that are no tool that a user could choose instead.
YARDSTICKS = ("the limit", "our time on even keys")

# The README's rows, whole jobs first: the work, the peer, and the workloads whose range is shown.
HEADLINES = (
    ("conjugate gradients, 128^2 unknowns", "cuSPARSE and cuBLAS", "solve-small"),
    ("conjugate gradients, 2048^2 unknowns", "cuSPARSE and cuBLAS", "solve-large"),
    ("a step of lattice Boltzmann flow, 2048^2", "a hand-written kernel", "lattice"),
    ("an optimiser's step: ten statements, two norms", "a fused kernel and CUB", "newton-fair"),
    ("Monte Carlo: 2^22 random walks", "a cuRAND kernel", "paths"),
    ("a stencil on a sparse grid of 2^24 cells", "a hand-written kernel", "neighbours"),
    ("building a map from 2^26 items", "CUB's sort and reduction", "build"),
    ("adding 4,096 keys to a map of 2^26", "CUB, which rewrites the map", "trickle"),
    ("a periodic 3-D stencil, 400^3", "a copy of its bytes", "stencil-3d"),
    ("a softmax of each row", "a copy of its bytes", "softmax"),
    ("a sparse matrix times a vector", "cuSPARSE", "spmv"),
    ("a sort of 2^26 floats", "CUB", "sort"),
    ("a scan of 2^28 elements", "CUB", "scan"),
    ("`z = a*x + y`, 2^28 floats", "CUB", "triad"),
)


def peer_name(line: Result) -> str:
    return PEERS.get(line.peer, line.peer)


def describe(name: str) -> str:
    stem = name
    while stem and stem not in WORK:
        stem = stem.rpartition("-")[0]
    if not stem:
        raise InputError(f"t/bench/report/workloads.py does not describe the workload {name}")
    return WORK[stem]
