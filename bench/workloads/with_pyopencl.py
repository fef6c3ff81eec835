"""PyOpenCL's random numbers, arithmetic, a reduction and a scan, and a hash of each result."""

import hashlib
from importlib import import_module

# By name, so that the types can be checked where these are not installed.
numpy = import_module("numpy")
pyopencl = import_module("pyopencl")
array = import_module("pyopencl.array")
clmath = import_module("pyopencl.clmath")
clrandom = import_module("pyopencl.clrandom")
scan = import_module("pyopencl.scan")

COUNT = 100_000

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
values = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, COUNT, numpy.float32)
counts = array.arange(queue, COUNT, dtype=numpy.int64)
sums = scan.InclusiveScanKernel(context, numpy.int64, "a + b", "0")(counts)
for result in clmath.sqrt(values * values + 1), array.dot(values, values), sums:
    print("result", hashlib.sha256(result.get().tobytes()).hexdigest())
