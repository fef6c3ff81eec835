"""Runs OpenCV's filters for opencv.c, whose socket is standard input.

The first line has the image's side, its channels (one float, or bytes), and the weights' side.
The weights and the pixels follow as bytes. Then "opencv.FUNCTION COUNT" filters so many frames and
is answered with a byte, and "read 0" is answered with the result.
"""

import os
import socket
from importlib import import_module

# By name, so that the types can be checked where OpenCV is not installed.
cv2 = import_module("cv2")
numpy = import_module("numpy")


def main() -> None:
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    channel = socket.socket(fileno=0)
    requests = channel.makefile("rb")
    side, channels, taps = map(int, requests.readline().split())
    weights = numpy.frombuffer(requests.read(4 * taps * taps), "f4").reshape(taps, taps)
    element = numpy.dtype("f4" if channels == 1 else "u1")
    pixels = numpy.frombuffer(requests.read(element.itemsize * channels * side**2), element)
    image = pixels.reshape(side, side, channels).copy()
    result = numpy.zeros_like(image)
    line = weights.sum(axis=0, dtype="f8").astype("f4")
    line = (line + line[::-1]) / 2  # OpenCV is quicker if it is exactly symmetric
    arguments = {
        "filter2D": (-1, weights),
        "sepFilter2D": (-1, line, line),
        "GaussianBlur": ((taps, taps), (taps - 1) / 6),
        "blur": ((taps, taps),),
    }
    for name, count in (request.decode().split() for request in requests):
        if name == "read":
            channel.sendall(result.tobytes())
            continue
        name = name.removeprefix("opencv.")
        for _ in range(int(count)):
            getattr(cv2, name)(image, *arguments[name], dst=result, borderType=cv2.BORDER_REPLICATE)
        channel.sendall(b".")


if __name__ == "__main__":
    main()
