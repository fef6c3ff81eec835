"""Runs SciPy's sparse products and PyAMG for scipy.c, whose socket is standard input.

The first line has the size of a value, n and the number of entries. The row starts, the columns,
the values and b follow as bytes. "scipy.multiply COUNT", "scipy.square COUNT" and "pyamg COUNT" do
their work so often, and are answered with a byte. "read 0" is answered with the last result: a
vector; the number of entries and the three arrays; or x and the number of iterations.
"""

import socket
from importlib import import_module
from typing import Any

# By name, so that the types can be checked where these are not installed.
numpy = import_module("numpy")
sparse = import_module("scipy.sparse")

TOLERANCE, MOST_ITERATIONS = 1e-8, 1000


def solve(a: Any, b: Any) -> tuple[Any, int]:
    residuals: list[float] = []
    hierarchy = import_module("pyamg").smoothed_aggregation_solver(a)
    x = hierarchy.solve(b, tol=TOLERANCE, maxiter=MOST_ITERATIONS, accel="cg", residuals=residuals)
    return x, len(residuals) - 1


def arrays_of(result: Any) -> list[Any]:
    if isinstance(result, tuple):
        return [result[0], numpy.uint64(result[1])]
    if not sparse.issparse(result):
        return [result]
    result.sort_indices()  # untimed: SciPy leaves a product's rows unsorted
    indexes = [array.astype("i4") for array in (result.indptr, result.indices)]
    return [numpy.uint64(result.nnz), *indexes, result.data]


def main() -> None:
    channel = socket.socket(fileno=0)
    stream = channel.makefile("rb")

    def receive(count: int, dtype: str) -> Any:
        return numpy.frombuffer(stream.read(count * int(dtype[1])), dtype).copy()

    size, n, entries = map(int, stream.readline().split())
    row_starts, columns = receive(n + 1, "i4"), receive(entries, "i4")
    a = sparse.csr_matrix((receive(entries, f"f{size}"), columns, row_starts), shape=(n, n))
    b = result = receive(n, f"f{size}")
    for name, count in map(bytes.split, stream):
        if name == b"read":
            channel.sendall(b"".join(array.tobytes() for array in arrays_of(result)))
            continue
        for _ in range(int(count)):
            result = solve(a, b) if name == b"pyamg" else a @ (a if name == b"scipy.square" else b)
        channel.sendall(b".")


if __name__ == "__main__":
    main()
