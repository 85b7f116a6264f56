# SPDX-License-Identifier: MIT
"""Reads a saved map with NumPy, and has the library open what NumPy writes. Prints TAP.

    map_files.py MAP_FILE_PROGRAM SCRATCH_FOLDER
"""
import io
import struct
import subprocess
import sys
import warnings
import zipfile
from typing import Any

import numpy as np

PROGRAM, PATH = sys.argv[1], sys.argv[2] + "/map.npz"
results: list[bool] = []


def check(title: str, holds: bool, note: str = "") -> None:
    results.append(holds)
    print(f"{'ok' if holds else 'not ok'} {len(results)} - {title}")
    if not holds:
        print("#", ascii(note))


def run(command: str) -> tuple[int, str]:
    done = subprocess.run([PROGRAM, command, PATH], capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def check_refused(title: str, cause: str) -> None:
    status, said = run("print")
    check(f"{title} is refused", status == 1 and PATH in said and cause in said, said)


def text(letters: bytes) -> Any:
    return np.frombuffer(letters, np.uint8)


def header_alone(shape: tuple[int, ...]) -> bytes:
    stream = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, fields)  # type: ignore
    return stream.getvalue()


def write(arrays: dict[str, Any]) -> None:
    """An array may be a member's bytes, and None leaves it out."""
    with zipfile.ZipFile(PATH, "w") as archive:
        for name, array in arrays.items():
            stream = io.BytesIO()
            if isinstance(array, bytes):
                stream.write(array)
            else:
                np.save(stream, array)
            if array is not None:
                archive.writestr(name + ".npy", stream.getvalue())


def check_reading(arrays: dict[str, Any]) -> None:
    check("NumPy reads the keys", arrays["keys"].tolist() == [-5, 40])
    check("and a scalar column", arrays["values/mass"].tolist() == [2, 4.5])
    check("and a masked one", arrays["values/größe/x"].tolist() == [[-7, 4], [5, -8]])
    check("and a mask", arrays["values/set"].tobytes() == b"\0\1\1\0")
    check("and a reducer", bytes(arrays["reducers/mass"]) == b"a + b + 1")
    with zipfile.ZipFile(PATH) as archive:
        check("nothing is compressed", not any(m.compress_type for m in archive.infolist()))


def check_arrays(arrays: dict[str, Any]) -> None:
    wide = arrays["values/größe/x"]
    empty = {name: a[:0] for name, a in arrays.items() if name.startswith(("keys", "values"))}
    faults: list[tuple[str, dict[str, Any], str]] = [
        ("a later version", {"gpusparse_format": 2}, "format version 2"),
        ("no version", {"gpusparse_format": None}, "lacks gpusparse_format"),
        ("a list of versions", {"gpusparse_format": [1, 1]}, "one integer"),
        ("no keys", {"keys": None}, "lacks keys"),
        ("a repeated key", {"keys": [4, 4]}, "keys[1] is not above"),
        ("a float key", {"keys": [1.0, 2.0]}, "must be i32"),
        ("a table of keys", {"keys": [[1], [2]]}, "one dimension"),
        ("the other byte order", {"keys": np.array([1, 2], ">i8")}, "byte order"),
        ("a missing row", {"values/mass": [1.0]}, "each of 2 keys"),
        ("a width of 0", {"values/mass": np.zeros((2, 0))}, "width is 0"),
        ("a false shape", {"values/mass": header_alone((2, 1 << 40))}, "its shape needs"),
        ("a false width", {**empty, "values/mass": header_alone((0, 1 << 36))}, "as a row"),
        ("a pickle", {"values/mass": np.array([{}, {}])}, "the type"),
        ("a transposed column", {"values/größe/x": np.asfortranarray(wide)}, "row-major"),
        ("a lost column", {"values/visits": None}, "has 17 arrays"),
        ("a column with no name", {"values/": [1, 2]}, "name is empty"),
        ("a background of another type", {"backgrounds/mass": [1]}, "elements of f64"),
        ("an unknown reducer", {"reducers/mass": text(b"summ")}, "unknown reducer"),
        ("a reducer with a NUL", {"reducers/mass": text(b"sum\0")}, "NUL"),
        ("a long reducer", {"reducers/mass": text(b"(" * 9999)}, "at most"),
        ("an unknown mask", {"masks/mass": text(b"gone")}, "no column 'gone'"),
        ("a mask that is true", {"backgrounds/set": [True, False]}, "not false"),
    ]
    for title, changes, cause in faults:
        write({**arrays, **changes})
        check_refused(title, cause)


def check_archives(arrays: dict[str, Any]) -> None:
    np.savez_compressed(PATH, **arrays)
    check_refused("a compressed archive", "compressed")

    write(arrays)
    with warnings.catch_warnings(), zipfile.ZipFile(PATH, "a") as archive:
        warnings.simplefilter("ignore")
        archive.writestr("values/mass.npy", archive.read("values/mass.npy"))
    check_refused("a repeated column", "already has")

    write(arrays)
    with open(PATH, "r+b") as file:
        file.seek(file.read().rindex(b"PK\1\2") + 20)
        file.write(struct.pack("<II", 1 << 31, 1 << 31))
    check_refused("a member that is larger than the file", "claims 2147483648 bytes")


def main() -> int:
    if "without libzip" in run("sample")[1]:
        print("ok 1 - saved maps and NumPy # SKIP no libzip\n1..1")
        return 0
    printed = run("print")
    with np.load(PATH) as saved:
        arrays = dict(saved)
    check_reading(arrays)
    np.savez(PATH, **arrays)
    check("what numpy.savez writes again opens", run("print") == printed and not printed[0])
    check_arrays(arrays)
    check_archives(arrays)
    print(f"1..{len(results)}")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
