"""Writes .npz files into the working folder, laid out as SciPy and NumPy do it, without them."""

import struct
import zipfile
from collections.abc import Sequence

CODES = {"i1": "b", "i4": "i", "i8": "q", "f2": "e", "f4": "f", "f8": "d"}


def npy(dtype: str, shape: tuple[int, ...], data: bytes) -> bytes:
    header = repr({"descr": dtype, "fortran_order": False, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def array(values: Sequence[float], dtype: str = "<i4", shape: tuple[int, ...] = ()) -> bytes:
    data = struct.pack(f"{dtype[0]}{len(values)}{CODES[dtype[1:]]}", *values)
    return npy(dtype, shape or (len(values),), data)


def save(name: str, members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> None:
    with zipfile.ZipFile(f"{name}.npz", "w", method) as archive:
        for key, contents in members.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                member.write(contents)


def sparse(kind: str, **members: bytes) -> dict[str, bytes]:
    return {"format": npy("|S3", (), kind.encode()), "shape": array([2, 4], "<i8"), **members}


# Each has the rows 1 0 -2 0 and 0 3 0 4.
csr = sparse(
    "csr",
    indices=array([2, 0, 1, 3, 1]),
    indptr=array([0, 2, 5]),
    data=array([-2, 1, 1, 4, 2], "<f8"),
)
values = array([4, 1, -2, 3], "<f2")
save("good-csr", csr)
save("good-stored", csr, zipfile.ZIP_STORED)
save("good-unicode", {**csr, "format": npy("<U3", (), "csr".encode("utf-32-le"))})
save(
    "good-csc",
    sparse(
        "csc",
        indices=array([0, 1, 0, 1], "<i8"),
        indptr=array([0, 1, 2, 3, 4], ">i8"),
        data=array([1, 3, -2, 4], "<i1"),
    ),
)
save("good-coo", sparse("coo", row=array([1, 0, 0, 1]), col=array([3, 0, 2, 1]), data=values))
save(
    "good-coords", sparse("coo", coords=array([1, 0, 0, 1, 3, 0, 2, 1], shape=(2, 4)), data=values)
)
blocks = array([-2, 0, 0, 4, 1, 0, 0, 3], "<f4", (2, 2, 2))
save("good-bsr", sparse("bsr", indices=array([1, 0]), indptr=array([0, 2]), data=blocks))
diagonals = array([9, 9, -2, 4, 1, 3, 9, 9], "<f8", (2, 4))
save("good-dia", sparse("dia", offsets=array([2, 0]), data=diagonals))
save("good-dense", {"arr_0": array([1, 0, -2, 0, 0, 3, 0, 4], "<f4", (2, 4))})

save("complex", {**csr, "data": npy("<c16", (5,), bytes(80))})
save("outside", {**csr, "indices": array([2, 0, 1, 4, 1])})
save("negative", {**csr, "indices": array([2, 0, -1, 3, 1])})
save("falling", {**csr, "indptr": array([0, 2, 1])})
save("short", {**csr, "indptr": array([0, 2])})
save("lacking", sparse("csr", data=values))
save("unknown", sparse("lil"))
save("bzip2", csr, zipfile.ZIP_BZIP2)
save("two", {"a": values, "b": values})
empty = sparse("coo", row=array([]), col=array([]), data=array([]))
save("billions", {**empty, "shape": array([2 * 10**9, 2 * 10**9])})
save("narrow", {**empty, "data": npy("|i1", (40_000_000,), bytes(40_000_000))})

with zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED) as bomb:
    bomb.writestr("arr_0.npy", values)
    bomb.getinfo("arr_0.npy").file_size = 1 << 40
