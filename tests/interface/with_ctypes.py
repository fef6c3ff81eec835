"""Drives the plain functions as a binding would: with no header, macro or inline function."""

import ctypes
import os
import tempfile
import unittest
from ctypes import POINTER, c_char_p, c_float, c_int32, c_size_t, c_uint32, c_void_p

KILN_INT, KILN_FLOAT = 5, 10
ARGUMENT_SCALAR, ARGUMENT_MEMORY = 1, 3
MISS, HIT = 0, 1
CL_DEVICE_NOT_FOUND, CL_BUILD_PROGRAM_FAILURE, CL_INVALID_ARG_VALUE = -1, -11, -50

SAXPY = b"""kernel void saxpy(float a, global const float *x, global float *y)
{ size_t i = get_global_id(0); y[i] += a * x[i]; }"""


class Options(ctypes.Structure):
    """Only the first fields, as a binding for an older release would have them."""

    _fields_ = [("struct_size", c_size_t), ("device", c_char_p)]


class Range(ctypes.Structure):
    _fields_ = [
        ("dimensions", c_uint32),
        ("whole", c_size_t * 3),
        ("local", c_size_t * 3),
        ("offset", c_size_t * 3),
    ]


class Value(ctypes.Union):
    _fields_ = [("bits", ctypes.c_uint64), ("pointer", c_void_p), ("real", c_float)]


class Argument(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("type", c_uint32), ("size", c_size_t), ("value", Value)]


class ProgramInfo(ctypes.Structure):
    _fields_ = [
        ("outcome", c_int32),
        ("reason", c_char_p),
        ("seconds", ctypes.c_double),
        ("log", c_char_p),
        ("kernel_names", POINTER(c_char_p)),
        ("kernel_count", c_size_t),
    ]


class When(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("is_async", ctypes.c_bool),
        ("after", c_void_p),
        ("after_count", c_size_t),
        ("event", POINTER(c_void_p)),
    ]


EventFunction = ctypes.CFUNCTYPE(None, c_void_p, c_int32, c_void_p)

kiln = ctypes.CDLL(os.environ["TEST_LIBRARY"])
for name, (result, *parameters) in {
    "open": (c_void_p, POINTER(Options)),
    "close": (None, c_void_p),
    "wait": (c_int32, c_void_p),
    "status": (c_int32, c_void_p),
    "error": (c_char_p, c_void_p),
    "program": (c_void_p, c_void_p, c_char_p, c_char_p),
    "program_describe": (POINTER(ProgramInfo), c_void_p, c_void_p),
    "kernel": (c_void_p, c_void_p, c_void_p, c_char_p),
    "buffer_from": (c_void_p, c_void_p, c_uint32, c_size_t, c_size_t, c_void_p),
    "launch": (c_int32, c_void_p, c_void_p, POINTER(Range), POINTER(Argument), c_size_t),
    "read_typed": (c_int32, c_void_p, c_void_p, c_uint32, c_void_p, c_size_t),
    "marker": (c_int32, c_void_p, POINTER(When)),
    "event_notify": (c_int32, c_void_p, c_void_p, EventFunction, c_void_p),
}.items():
    function = getattr(kiln, f"kiln_{name}")
    function.restype, function.argtypes = result, parameters


def saxpy(k, factor):
    x, y = (c_float * 3)(1, 2, 3), (c_float * 3)(10, 20, 30)
    program = kiln.kiln_program(k, SAXPY, None)
    buffers = [kiln.kiln_buffer_from(k, KILN_FLOAT, 0, 3, values) for values in (x, y)]
    arguments = (Argument * 3)(
        factor, *(Argument(ARGUMENT_MEMORY, value=Value(pointer=each)) for each in buffers)
    )
    kiln.kiln_launch(k, kiln.kiln_kernel(k, program, b"saxpy"), Range(1, (3, 1, 1)), arguments, 3)
    kiln.kiln_read_typed(k, buffers[1], KILN_FLOAT, y, ctypes.sizeof(y))
    return program, list(y)


def setUpModule():
    folder = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    os.environ.update(KILN_CACHE="on", KILN_FINISH="wait", KILN_REMOTE="off")
    os.environ.update(POCL_CACHE_DIR=f"{folder}/driver", CUDA_CACHE_PATH=f"{folder}/driver")


class PlainFunctions(unittest.TestCase):
    def setUp(self):
        os.environ["KILN_CACHE_DIR"] = self.enterContext(tempfile.TemporaryDirectory())

    def open(self):
        k = kiln.kiln_open(None)
        self.assertIsNotNone(k, kiln.kiln_error(None))
        self.addCleanup(kiln.kiln_close, k)
        return k

    def test_saxpy_is_right_after_a_miss_and_after_a_hit(self):
        for outcome in MISS, HIT:
            k = kiln.kiln_open(None)
            program, y = saxpy(k, Argument(ARGUMENT_SCALAR, KILN_FLOAT, 4, Value(real=2)))
            self.assertEqual((kiln.kiln_error(k), y), (b"", [12, 24, 36]))
            info = kiln.kiln_program_describe(k, program).contents
            self.assertEqual(info.outcome, outcome)
            self.assertEqual(info.kernel_names[: info.kernel_count], [b"saxpy"])
            kiln.kiln_close(k)

    def test_launch_is_checked(self):
        os.environ["KILN_CACHE"] = "off"
        self.addCleanup(os.environ.update, KILN_CACHE="on")
        k = self.open()
        _, y = saxpy(k, Argument(ARGUMENT_SCALAR, KILN_INT, 4, Value(bits=2)))
        self.assertEqual((kiln.kiln_status(k), y), (CL_INVALID_ARG_VALUE, [10, 20, 30]))
        self.assertIn(b"argument 1 'a' is float, but int was passed", kiln.kiln_error(k))

    def test_failed_build_has_its_log(self):
        k = self.open()
        self.assertIsNone(kiln.kiln_program(k, b"kernel void f() { missing(); }", None))
        self.assertEqual(kiln.kiln_status(k), CL_BUILD_PROGRAM_FAILURE)
        self.assertIn(b"missing", kiln.kiln_error(k))

    def test_short_options_are_read_and_a_failed_open_explains_itself(self):
        self.assertIsNone(kiln.kiln_open(Options(ctypes.sizeof(Options), b"name=no such thing")))
        self.assertEqual(kiln.kiln_status(None), CL_DEVICE_NOT_FOUND)
        self.assertIn(b"no device matches 'name=no such thing'", kiln.kiln_error(None))

    def test_size_that_cuts_a_field_is_refused(self):
        for size in 4, 9, 12:
            self.assertIsNone(kiln.kiln_open(Options(size, b"cpu")))
            self.assertIn(b"struct_size is %d" % size, kiln.kiln_error(None))

    def test_callback_reaches_python(self):
        k, event, calls = self.open(), c_void_p(), []
        notice = EventFunction(lambda *arguments: calls.append(arguments))
        kiln.kiln_marker(k, When(ctypes.sizeof(When), event=ctypes.pointer(event)))
        kiln.kiln_event_notify(k, event, notice, 42)
        self.assertEqual(kiln.kiln_wait(k), 0)
        self.assertEqual(calls, [(event.value, 0, 42)])


if __name__ == "__main__":
    unittest.main()
