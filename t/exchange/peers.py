# SPDX-License-Identifier: MIT
"""Checks DLPack, .npy and .mat against NumPy, SciPy and PyTorch, and prints TAP."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import io
import itertools
import os
import sys
import traceback
import weakref
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_size_t, c_void_p
from functools import partial
from typing import Any

import formula
import numpy as np
from formula import Context, lib, python
from numpy.typing import NDArray

Array = NDArray[Any]
Dtype = np.dtype[Any]
Device = tuple[int, int]

# In the order of gpuvec_type.
TYPE_NUMBERS = {np.dtype(code): number
                for number, code in enumerate("? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 f2".split())}
TYPE_NUMBERS.update({np.dtype("c8"): 13, np.dtype("c16"): 14})
TYPES = list(TYPE_NUMBERS)
MAT_TYPES = [dtype for dtype in TYPES if dtype != np.float16]
CAPSULE_NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
NUMPY_VERSION = tuple(int(part) for part in np.__version__.split(".")[:2])
DLPACK_TYPES = TYPES if NUMPY_VERSION >= (1, 25) else TYPES[1:]

lib.gpuvec_vector_length.restype = c_size_t
python.PyCapsule_New.restype = ctypes.py_object
cpu = Context(np.zeros(1))


class Missing(Exception):
    pass


class MissingGpu(Missing):
    pass


class FirstGpu:
    def __dlpack_device__(self) -> Device:
        return formula.DLPACK_CUDA, 0


class Lent:
    """A vector, as Python's array libraries ask for one."""

    def __init__(self, ctx: Context, vector: c_void_p, device: Device = (1, 0)) -> None:
        self.ctx, self.vector, self.device = ctx, vector, device

    def __dlpack_device__(self) -> Device:
        return self.device

    def __dlpack__(self, stream: int | None = None, max_version: object = None, **_: object) -> Any:
        versioned = max_version is not None
        lend = lib.gpuvec_vector_to_dlpack if versioned else lib.gpuvec_vector_to_dlpack_legacy
        tensor = c_void_p()
        self.ctx.check(lend(self.vector, c_void_p(stream), byref(tensor)))
        return python.PyCapsule_New(tensor, CAPSULE_NAMES[versioned], None)


def module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Missing(f"no {name}") from None


def gpu() -> Context:
    try:
        return Context(FirstGpu())
    except RuntimeError:
        raise MissingGpu("no GPU") from None


def on_gpu(case: Callable[[Context], None]) -> None:
    case(gpu())


def cuda_torch() -> Any:
    gpu()
    torch = module("torch")
    if not torch.cuda.is_available():
        raise Missing("no CUDA in PyTorch")
    return torch


def sample(dtype: Dtype, shape: int | tuple[int, ...]) -> Array:
    count = int(np.prod(shape))
    data = np.random.default_rng(count).bytes(count * dtype.itemsize)
    values = np.frombuffer(data, np.uint8) > 127 if dtype == bool else np.frombuffer(data, dtype)
    # Signalling NaNs need not keep their bits through a formula.
    return (np.nan_to_num(values) if dtype.kind in "fc" else values.copy()).reshape(shape)


def same(got: Array, want: Array) -> None:
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape, want.shape)
    assert got.tobytes() == want.tobytes(), (got, want)


def refuses(words: str, call: Callable[..., object], *arguments: Any, **keywords: Any) -> None:
    try:
        call(*arguments, **keywords)
    except RuntimeError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error with {words!r}")


@contextlib.contextmanager
def vector_of(ctx: Context, array: Array) -> Iterator[c_void_p]:
    vector, length = c_void_p(), c_size_t(array.size)
    ctx.check(lib.gpuvec_vector_new(ctx.handle, TYPE_NUMBERS[array.dtype], length, byref(vector)))
    ctx.check(lib.gpuvec_vector_write(vector, c_size_t(0), length, array.tobytes()))
    yield vector
    lib.gpuvec_vector_free(vector)


def load(ctx: Context, path: str) -> Array:
    vector = c_void_p()
    ctx.check(lib.gpuvec_vector_load_npy(ctx.handle, path.encode(), byref(vector)))
    dtype = next(t for t in TYPES if TYPE_NUMBERS[t] == lib.gpuvec_vector_type(vector))
    array = np.empty(lib.gpuvec_vector_length(vector), dtype)
    ctx.check(lib.gpuvec_vector_read(vector, c_size_t(0), c_size_t(array.size), array.ctypes))
    lib.gpuvec_vector_free(vector)
    return array


def numpy_loads_our_files(ctx: Context) -> None:
    for dtype, length in itertools.product(TYPES, (0, 1, 1001)):
        with vector_of(ctx, sample(dtype, length)) as vector:
            ctx.check(lib.gpuvec_vector_save_npy(vector, b"a.npy"))
        same(np.load("a.npy"), sample(dtype, length))


def we_load_numpy_files(ctx: Context) -> None:
    shapes = (), (0,), (7,), (3, 5), (2, 0, 3), (2, 1, 3, 4)
    for dtype, shape, ends, order in itertools.product(TYPES, shapes, "<>", "CF"):
        array = sample(dtype, shape)
        for version in (1, 2, 3):
            with open("a.npy", "wb") as file:
                stored = array.astype(dtype.newbyteorder(ends), order=order)
                module("numpy.lib.format").write_array(file, stored, (version, 0))
            same(load(ctx, "a.npy"), array.ravel())
    large = sample(TYPES[3], (1100, 1001))
    np.save("a.npy", large.astype(">i4").T)
    same(load(ctx, "a.npy"), large.T.ravel())


def we_refuse_other_numpy_files(ctx: Context) -> None:
    for dtype, words in (("V2", "V2'"), ("G", "'<c"), ("U3", "U3'"), ("O", "'|O'"),
                         ("M8[s]", "M8[s]'"), ("i4,f4", "records")):
        np.save("a.npy", np.zeros(2, dtype))
        refuses(words, load, ctx, "a.npy")
    np.savez("a.npz", np.zeros(2))
    refuses(".npz", load, ctx, "a.npz")


def read_mat(name: str, dtype: Dtype) -> Array:
    array = module("scipy.io").loadmat("a.mat", mat_dtype=dtype.kind != "c")[name]
    assert array.size == 0 or array.dtype == dtype, array.dtype
    return np.asarray(array, dtype)


def scipy_loads_our_vectors(ctx: Context) -> None:
    for dtype, (length, name) in itertools.product(MAT_TYPES, ((0, "x"), (1, "eight_ch"),
                                                               (13, "N" * 63))):
        with vector_of(ctx, sample(dtype, length)) as vector:
            ctx.check(lib.gpuvec_vector_save_mat(vector, b"a.mat", name.encode()))
        same(read_mat(name, dtype), sample(dtype, (length, 1)))
        assert os.path.getsize("a.mat") % 8 == 0


def scipy_loads_our_matrices(ctx: Context) -> None:
    shapes = (3, 5, 0), (3, 5, 2), (1, 4, 3), (4, 1, 3), (0, 4, 1)
    cases = [*itertools.product(MAT_TYPES, shapes), (MAT_TYPES[-1], (701, 900, 4))]
    for (dtype, (lines, width, padding)), column_major in itertools.product(cases, (0, 1)):
        padded = sample(dtype, (lines, width + padding))
        want = padded[:, :width].T if column_major else padded[:, :width]
        sizes = map(c_size_t, (*want.shape, width + padding))
        # The last line has no padding.
        with vector_of(ctx, padded.ravel()[:max(padded.size - padding, 0)]) as vector:
            ctx.check(lib.gpuvec_vector_save_mat_matrix(vector, b"a.mat", b"M", *sizes,
                                                        column_major))
        same(read_mat("M", dtype), want)


def formulas_run_in_place_on_numpy_arrays() -> None:
    for dtype in DLPACK_TYPES:
        x, y = sample(dtype, (4, 5)), np.zeros(61, dtype)
        cpu.eval("y = x", x=x, y=y[1::3])
        same(y[1::3], x.ravel())
        assert not y[::3].any() and not y[2::3].any()
    refuses("stride", cpu.eval, "x = 1", x=np.zeros((2, 3)).T)
    refuses("stride", cpu.eval, "x = 1", x=np.zeros(3)[::-1])


def numpy_scalars_are_numbers() -> None:
    for dtype in (real for real in DLPACK_TYPES if real.kind != "c"):
        x, y = sample(dtype, 9), np.zeros(2, dtype)
        cpu.eval("y[0] = least; y[1] = most", y=y, least=x.min(), most=x.max())
        same(y, np.array([x.min(), x.max()]))
    y = np.zeros(2, np.uint64)
    cpu.eval("y = concat(a, u64(4 * b))", y=y, a=np.uint64(2**64 - 1), b=np.float16(0.75))
    same(y, np.array([2**64 - 1, 3], np.uint64))
    refuses("a is a complex64", cpu.eval, "y = a", y=y, a=np.complex64(1))


def a_borrowed_array_lives_as_long_as_its_vector() -> None:
    array = np.zeros(5)
    alive, vector = weakref.ref(array), cpu.borrow(array)
    del array
    gc.collect()
    assert alive() is not None
    lib.gpuvec_vector_free(vector)
    assert alive() is None


def numpy_takes_our_vectors() -> None:
    for dtype in DLPACK_TYPES:
        with vector_of(cpu, np.zeros(9, dtype)) as vector:
            array = np.from_dlpack(Lent(cpu, vector))
            lib.gpuvec_vector_write(vector, c_size_t(0), c_size_t(9), sample(dtype, 9).tobytes())
        same(array, sample(dtype, 9))


def read_only_goes_both_ways() -> None:
    if NUMPY_VERSION < (2, 1):
        raise Missing("no NumPy 2.1")
    array = np.arange(3.0)
    array.flags.writeable = False
    refuses("read-only", cpu.eval, "x = 1", x=array)
    vector = cpu.borrow(array)
    assert not np.from_dlpack(Lent(cpu, vector)).flags.writeable
    lib.gpuvec_vector_free(vector)


def example_output() -> list[str]:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        formula.main()
    return output.getvalue().splitlines()


def the_example_runs_on_numpy() -> None:
    assert example_output()[0] == "numpy: y = [1.0, 1.5, 2.0, 2.5], total = 7.0"


def the_example_runs_on_pytorch() -> None:
    cuda_torch()
    assert example_output()[1] == "torch: y = [1.0, 1.5, 2.0, 2.5], total = 7.0"


def pytorch_and_we_wait_for_each_other() -> None:
    torch, ctx, total = cuda_torch(), gpu(), c_double()
    # The long vector keeps each side's stream busy; a slow checker does that with a short one.
    n = 1 << (20 if os.getenv("GPUVEC_TEST_QUICK") == "1" else 26)
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(n, device="cuda")
        for _ in range(100):
            x += 1
        ctx.eval("total = sum(x)", x=x, total=total)
        assert total.value == 100 * n, total.value

        vector = ctx.borrow(x)
        arg = formula.Arg(b"x", formula.ARG_VECTOR, 0, formula.Value(pointer=vector))
        for _ in range(100):
            ctx.check(lib.gpuvec_eval(ctx.handle, b"x += 1", byref(arg), c_size_t(1)))
        back = torch.from_dlpack(Lent(ctx, vector, (formula.DLPACK_CUDA, 0)))
        assert (back.data_ptr(), back.min().item()) == (x.data_ptr(), 200)
        lib.gpuvec_vector_free(vector)


def halves_are_those_of_pytorch(ctx: Context, torch: Any, device: str) -> None:
    """Every f32 whose low 12 bits are at or beside 0, which includes every tie."""
    high = torch.arange(-2**19, 2**19, dtype=torch.int32, device=device) * 4096
    x = torch.cat([high, high + 1, high + 4095]).view(torch.float32)
    for dtype in (torch.bfloat16, torch.float16):
        want = x.to(dtype)
        got, wide, triad = torch.empty_like(want), torch.empty_like(x), torch.empty_like(want)
        ctx.eval("got = x; wide = want; triad = want + 0.75 * want[::-1]",
                 x=x, got=got, want=want, wide=wide, triad=triad)
        vector = ctx.borrow(got)
        lent = torch.from_dlpack(Lent(ctx, vector, got.__dlpack_device__()))
        lib.gpuvec_vector_free(vector)
        for ours, theirs in ((lent, want), (wide, want.float()),
                             (triad, (want.float() + 0.75 * want.float().flip(0)).to(dtype))):
            torch.testing.assert_close(ours, theirs, rtol=0, atol=0, equal_nan=True)


def pytorch_agrees_on_the_cpu() -> None:
    halves_are_those_of_pytorch(cpu, module("torch"), "cpu")


def pytorch_agrees_on_the_gpu() -> None:
    torch = cuda_torch()
    halves_are_those_of_pytorch(gpu(), torch, "cuda")


def report(number: int, title: str, run: Callable[[], None]) -> bool:
    title = title.replace("_", " ")
    try:
        run()
    except Missing as missing:
        required = isinstance(missing, MissingGpu) and os.getenv("GPUVEC_TEST_REQUIRE_GPU") == "1"
        print(f"not ok {number} - {title}" if required else
              f"ok {number} - {title} # SKIP {missing}", flush=True)
        return not required
    except Exception:
        print("# " + traceback.format_exc().replace("\n", "\n# "))
        print(f"not ok {number} - {title}", flush=True)
        return False
    print(f"ok {number} - {title}", flush=True)
    return True


def main() -> int:
    os.chdir(sys.argv[1])
    cases: list[tuple[str, Callable[[], None]]] = []
    for case in (numpy_loads_our_files, we_load_numpy_files, we_refuse_other_numpy_files,
                 scipy_loads_our_vectors, scipy_loads_our_matrices):
        cases.append((f"cpu: {case.__name__}", partial(case, cpu)))
        cases.append((f"cuda: {case.__name__}", partial(on_gpu, case)))
    cases += [(case.__name__, case) for case in (
        formulas_run_in_place_on_numpy_arrays, numpy_scalars_are_numbers,
        a_borrowed_array_lives_as_long_as_its_vector,
        numpy_takes_our_vectors, read_only_goes_both_ways, the_example_runs_on_numpy,
        the_example_runs_on_pytorch, pytorch_and_we_wait_for_each_other,
        pytorch_agrees_on_the_cpu, pytorch_agrees_on_the_gpu)]
    results = [report(number, *case) for number, case in enumerate(cases, 1)]
    print(f"1..{len(cases)}")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
