# SPDX-License-Identifier: MIT
"""Builds seeded array formulas, step by step beside NumPy's results, and prints TAP."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import formula
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SEEDS = 400
MOST_ELEMENTS = 20000
MOST_AXES = 6


class Term(NamedTuple):
    text: str
    value: Array


class Case:
    """One formula's random choices and its operands."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.operands: dict[str, Array] = {}

    def operand(self, value: Array) -> Term:
        name = f"x{len(self.operands)}"
        self.operands[name] = value.flatten()
        extents = ", ".join(map(str, value.shape))
        return Term(f"array({name}, {extents})" if value.ndim else f"{name}[0]", value)

    def filled(self, shape: tuple[int, ...]) -> Term:
        """Whole numbers, so that ties are common and sums are exact in any order."""
        return self.operand(np.array(self.numbers.integers(-9, 10, shape), dtype=np.float64))

    def shape(self) -> tuple[int, ...]:
        rank = self.random.randint(1, MOST_AXES)
        longest = [0, 300, 70, 17, 7, 5, 4][rank]
        return tuple(self.random.randint(1, longest) for _ in range(rank))

    def stretching(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        kept = shape[self.random.randint(0, len(shape)):]
        return tuple(self.random.choice([1, extent, extent]) for extent in kept)

    def position(self, extent: int) -> int:
        return self.random.randrange(-extent, extent)

    def slice(self, extent: int) -> tuple[str, slice]:
        step = self.random.choice([1, 1, 1, 2, 3, -1, -2])
        low, high = sorted(self.random.sample(range(extent + 1), 2))
        bounds = (low, high) if step > 0 else (high - 1, low - 1)
        start, stop = (self.random.choice([None, bound, bound - extent])
                       if 0 <= bound < extent else None for bound in bounds)
        text = ":".join("" if part is None else str(part) for part in (start, stop, step))
        return text, slice(start, stop, step)

    def subscripts(self, shape: tuple[int, ...], gathers: bool) -> tuple[str, tuple[Any, ...]]:
        together = tuple(self.random.randint(1, 4) for _ in range(self.random.randint(1, 2)))
        parts: list[tuple[str, Any]] = []
        for extent in shape[:self.random.randint(1, len(shape))]:
            draw = self.random.random()
            if self.random.random() < 0.15:
                parts.append(("newaxis", None))
            if draw < 0.2:
                index = self.position(extent)
                parts.append((str(index), index))
            elif draw < 0.6 and gathers:
                indices = self.numbers.integers(0, extent, self.stretching(together))
                parts.append(self.operand(np.array(indices)))
            else:
                parts.append(self.slice(extent))
        return f"[{', '.join(text for text, _ in parts)}]", tuple(key for _, key in parts)


def subscript(case: Case, a: Term, gathers: bool = False) -> Term:
    text, key = case.subscripts(a.value.shape, gathers)
    return Term(a.text + text, np.array(a.value[key]))


def gather(case: Case, a: Term) -> Term:
    return subscript(case, a, gathers=True)


def transpose(case: Case, a: Term) -> Term:
    if case.random.random() < 0.3:
        return Term(f"transpose({a.text})", a.value.T)
    order = case.random.sample(range(a.value.ndim), a.value.ndim)
    return Term(f"transpose({a.text}, {', '.join(map(str, order))})", a.value.transpose(order))


def reshape(case: Case, a: Term) -> Term:
    if case.random.random() < 0.3:
        return Term(f"flat({a.text})", a.value.ravel())
    shape = case.random.sample(a.value.shape, a.value.ndim)
    return Term(f"array({a.text}, {', '.join(map(str, shape))})", a.value.reshape(shape))


def roll(case: Case, a: Term) -> Term:
    axis = case.position(a.value.ndim)
    k = case.position(2 * a.value.shape[axis])
    return Term(f"roll({a.text}, {k}, axis={axis})", np.roll(a.value, k, axis))


def shift(case: Case, a: Term) -> Term:
    axis = case.position(a.value.ndim)
    k = case.position(a.value.shape[axis] + 1)
    fill = case.filled(case.stretching(a.value.shape))
    source = np.indices(a.value.shape)[axis] - k
    inside = (source >= 0) & (source < a.value.shape[axis])
    return Term(f"shift({a.text}, {k}, axis={axis}, fill={fill.text})",
                np.where(inside, np.roll(a.value, k, axis), fill.value))


def broadcast(case: Case, a: Term) -> Term:
    wider = tuple(3 if extent == 1 else extent for extent in a.value.shape)
    b = case.filled(case.stretching((2, *wider)))
    return Term(f"({a.text} - {b.text})", a.value - b.value)


def coordinates(case: Case, a: Term) -> Term:
    axis = case.position(a.value.ndim)
    return Term(f"({a.text} + index({a.text}, axis={axis}) * len({a.text}, axis={axis}))",
                a.value + np.indices(a.value.shape)[axis] * a.value.shape[axis])


EXACT_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum, "min": np.min, "max": np.max, "argmin": np.argmin, "argmax": np.argmax,
    "any": np.any, "all": np.all, "count": np.count_nonzero,
    "infnorm": lambda x, axis: np.max(np.abs(x), axis),
}
ROUNDED_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "mean": np.mean, "variance": np.var,
    "sqnorm": lambda x, axis: np.sum(x * x, axis),
    "norm": lambda x, axis: np.sqrt(np.sum(x * x, axis)),
}


def reduce(case: Case, a: Term, choices: dict[str, Callable[..., Any]] = EXACT_REDUCTIONS) -> Term:
    name = case.random.choice(list(choices))
    axis = case.position(a.value.ndim) if case.random.random() < 0.9 else None
    along = "" if axis is None else f", axis={axis}"
    return Term(f"f64({name}({a.text}{along}))",
                np.array(choices[name](a.value, axis=axis), dtype=np.float64))


def reuse(case: Case, a: Term) -> Term:
    axis = case.random.randrange(a.value.ndim)
    return Term(f"({a.text} - max({a.text}, axis={axis})[{':, ' * axis}newaxis])",
                a.value - a.value.max(axis, keepdims=True))


def accumulate(case: Case, a: Term) -> Term:
    scans: dict[str, Any] = {"cumsum": np.add, "cummin": np.minimum, "cummax": np.maximum}
    name = case.random.choice(list(scans))
    axis = case.position(a.value.ndim)
    return Term(f"f64({name}({a.text}, axis={axis}))", scans[name].accumulate(a.value, axis))


def modulo(case: Case, a: Term) -> Term:
    b = case.random.choice([-7, -2, 3, 8])
    cast = case.random.choice(["f64", "i64"])
    return Term(f"f64(mod({cast}({a.text}), {b}))", a.value % b)


Step = Callable[[Case, Term], Term]
VIEWS: list[Step] = [subscript, subscript, transpose, reshape, roll]
STEPS: list[Step] = [*VIEWS, gather, gather, shift, broadcast, coordinates, reduce, reuse,
                     accumulate, modulo]


def chain(case: Case, term: Term, steps: list[Step], most: int) -> Term:
    for _ in range(case.random.randint(1, most)):
        if term.value.ndim == 0:
            break
        known = dict(case.operands)
        longer = case.random.choice(steps)(case, term)
        if longer.value.ndim <= MOST_AXES and longer.value.size <= MOST_ELEMENTS:
            term = longer
        else:
            case.operands = known
    return term


def run(ctx: formula.Context, text: str, operands: dict[str, Array], want: Array,
        tolerance: float = 0) -> None:
    """Compares the operand y, afterwards, with want."""
    try:
        ctx.eval(text, **operands)
        np.testing.assert_allclose(operands["y"], want.ravel(), rtol=tolerance, atol=tolerance)
    except (AssertionError, RuntimeError) as error:
        raise AssertionError(f"{text}\n{error}") from None


def read(ctx: formula.Context, case: Case, term: Term, tolerance: float = 0) -> None:
    shape = term.value.shape
    target = f"array(y, {', '.join(map(str, shape))})" if shape else "y[0]"
    wide = np.result_type(term.value.dtype, np.float64)
    operands = {**case.operands, "y": np.full(term.value.size, np.nan, wide)}
    run(ctx, f"{target} = {term.text}", operands, term.value, tolerance)


def expressions_are_equal(ctx: formula.Context, case: Case) -> None:
    read(ctx, case, chain(case, case.filled(case.shape()), STEPS, 4))


def statistics_are_close(ctx: formula.Context, case: Case) -> None:
    samples = case.operand(case.numbers.normal(1e4, 1, case.shape()))
    read(ctx, case, reduce(case, samples, ROUNDED_REDUCTIONS), 1e-10)


def stores_reach_the_same_elements(ctx: formula.Context, case: Case) -> None:
    """A view of the elements' own numbers tells where a store to that view goes."""
    shape = case.shape()
    y = case.numbers.integers(-9, 10, np.prod(shape)).astype(np.float64)
    whole = Term(f"array(y, {', '.join(map(str, shape))})", np.arange(y.size).reshape(shape))
    target = chain(case, whole, [*VIEWS, gather], 3)
    source = case.filled(case.stretching(target.value.shape))
    updates = np.broadcast_to(source.value, target.value.shape)
    want = y + np.bincount(target.value.ravel(), updates.ravel(), y.size)
    run(ctx, f"{target.text} += {source.text}", {**case.operands, "y": y}, want)


def keys(case: Case) -> Term:
    """With ties, both zeros and NaN. A few are long enough for a slice to be selected."""
    length = case.random.randint(1, 3000) if case.random.random() < 0.95 else 70001
    spread = case.random.choice([1, 30, 1e6])
    values = np.round(case.numbers.normal(0, spread, length))
    values[case.numbers.random(length) < 0.02] = np.nan
    return case.operand(values.astype(case.random.choice([np.float32, np.float64])))


def sorts_are_equal(ctx: formula.Context, case: Case) -> None:
    x = keys(case)
    down = case.random.random() < 0.5
    order = np.argsort(-x.value if down else x.value, kind="stable")
    first = case.random.randrange(order.size)
    part = slice(first, min(first + 20, order.size)) if case.random.random() < 0.5 else slice(None)
    rest = f"({x.text}, descending={int(down)})[{part.start or ''}:{part.stop or ''}]"
    read(ctx, case, Term("argsort" + rest, order[part]))
    read(ctx, case, Term("sort" + rest, x.value[order[part]]))


def searches_are_equal(ctx: formula.Context, case: Case) -> None:
    x, queries = keys(case), keys(case)
    read(ctx, case, Term(f"search(sort({x.text}), {queries.text})",
                         np.searchsorted(np.sort(x.value), queries.value)))


def segments_are_equal(ctx: formula.Context, case: Case) -> None:
    counts = case.numbers.integers(1, case.random.choice([3, 40, 400]), case.random.randint(1, 40))
    offsets = f"concat(0, cumsum({case.operand(counts).text}))"
    items = int(counts.sum())
    read(ctx, case, Term(f"segment({offsets}, {items})", np.repeat(np.arange(counts.size), counts)))
    x = case.filled((items, *case.random.choice([(), (1,), (3,), (14,)])))
    folds: dict[str, Any] = {"segsum": np.add, "segmin": np.minimum, "segmax": np.maximum}
    name = case.random.choice(list(folds))
    read(ctx, case, Term(f"{name}({x.text}, {offsets})",
                         folds[name].reduceat(x.value, counts.cumsum() - counts)))


def halves_are_equal(ctx: formula.Context, case: Case) -> None:
    shape = case.shape()
    x = case.operand(case.numbers.normal(0, 9, shape).astype(np.float16))
    moved = chain(case, x, [*VIEWS, gather], 2)
    wide = case.operand(np.array(case.numbers.normal(0, 99, case.stretching(moved.value.shape)),
                                 case.random.choice([np.float32, np.float64])))
    product = np.multiply(moved.value, wide.value, dtype=wide.value.dtype)
    read(ctx, case, Term(f"f16({moved.text} * {wide.text})", product.astype(np.float16)))


def whole_complex(case: Case, shape: tuple[int, ...]) -> Term:
    value = case.numbers.integers(-9, 10, shape) + 1j * case.numbers.integers(-9, 10, shape)
    return case.operand(np.array(value, case.random.choice([np.complex64, np.complex128])))


def complex_arrays_are_equal(ctx: formula.Context, case: Case) -> None:
    z = chain(case, whole_complex(case, case.shape()), [*VIEWS, gather], 3)
    w = whole_complex(case, case.stretching(z.value.shape))
    a, b = z.value.astype(complex), w.value.astype(complex)
    text, value = case.random.choice([
        ("z * conj(w) - z", a * b.conj() - a), ("real(z) > 0 ? z : w", np.where(a.real > 0, a, b)),
        ("imag(w) - z * real(w)", b.imag - a * b.real), ("z == w", a == b),
        ("dot(z, z + w)", (a * (a + b)).sum()), ("vdot(z, z + w)", (a.conj() * (a + b)).sum()),
        ("sqnorm(z) + w", (a * a.conj()).sum() + b), ("count(z) * w", np.count_nonzero(a) * b)])
    text = text.replace("z", "{0}").replace("w", "{1}").format(z.text, w.text)
    read(ctx, case, Term(text, np.array(value)))


def complex_stores_read_first(ctx: formula.Context, case: Case) -> None:
    shape = case.shape()
    y = whole_complex(case, shape).value.ravel()
    case.operands.clear()
    whole = Term(f"array(y, {', '.join(map(str, shape))})", np.arange(y.size).reshape(shape))
    target = chain(case, whole, [*VIEWS, gather], 2)
    want = y.copy()
    sign = case.random.choice(["=", "+="])
    if sign == "=":
        want[target.value] = 0
    places = target.value.ravel() if sign == "+=" else np.unique(target.value)
    np.add.at(want, places, y[places] * (2 + 1j) + y[-1])
    # Strict mode wants a scatter to read its target through a let.
    before, old = (f"let old = {target.text}; ", "old") if case.operands else ("", target.text)
    run(ctx, f"{before}{target.text} {sign} {old} * complex(2, 1) + y[-1]",
        {**case.operands, "y": y}, want)


def complex_functions_are_close(ctx: formula.Context, case: Case) -> None:
    """Within a few units in the last place of the result's magnitude, at any scale."""
    dtype: Any = case.random.choice([np.complex64, np.complex128])
    limits: Any = np.finfo(dtype)
    name = case.random.choice(["exp", "log", "sqrt", "abs", "arg", "over", "norm", "infnorm",
                               "mean", "variance"])
    reach = {"exp": 6, "over": 50, "mean": 1, "variance": 1, "norm": limits.maxexp - 5}
    most = case.random.choice([1e-3, 2, reach.get(name, limits.maxexp - 1)])
    z, w = ((np.exp2(case.numbers.uniform(-most, most, 99) + 9j * case.numbers.random(99)))
            .astype(dtype) for _ in range(2))
    functions: dict[str, Any] = {
        "arg": np.angle, "over": lambda a: a / w, "norm": np.linalg.norm, "variance": np.var,
        "infnorm": lambda a: np.abs(a).max()}
    want = np.ravel((functions.get(name) or getattr(np, name))(z.astype(np.clongdouble)))
    y = np.zeros(want.size, complex)
    ctx.eval("y = z / w" if name == "over" else f"y = {name}(z) + 0 * len(w)", y=y, z=z, w=w)
    floor = {"log": 2**-10, "mean": 1}.get(name, 0) + limits.tiny
    error = np.max(np.abs(y - want) / (np.abs(want) + floor)) / limits.eps
    assert error <= 8, f"{name} of {limits.dtype} is out by {error} units"


def main() -> int:
    ctx = formula.Context(np.zeros(1))
    checks = [expressions_are_equal, statistics_are_close, stores_reach_the_same_elements,
              sorts_are_equal, searches_are_equal, segments_are_equal, halves_are_equal,
              complex_arrays_are_equal, complex_stores_read_first, complex_functions_are_close]
    seeds = SEEDS * int(os.getenv("GPUVEC_TEST_ROUNDS", "1"))
    failures = 0
    for number, check in enumerate(checks, 1):
        title = check.__name__.replace("_", " ")
        for seed in range(seeds):
            try:
                check(ctx, Case(seed))
            except AssertionError as error:
                print(f"# seed {seed}: {error}".replace("\n", "\n# "))
                print(f"not ok {number} - {title}")
                failures += 1
                break
        else:
            print(f"ok {number} - {title}")
    print(f"1..{len(checks)}")
    return failures


if __name__ == "__main__":
    sys.exit(main())
