"""OpenCV's side of the suite `batch`.

make FOLDER COUNT WIDTH HEIGHT   draws the photographs
blur FOLDER RESULTS half|full    is the loop, with colour stored at half or at full resolution
check FOLDER RESULTS             prints the least PSNR of the results, in decibels
"""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

# By name, so that the types can be checked where OpenCV is not installed.
cv2 = import_module("cv2")
numpy = import_module("numpy")

SIGMA = 2
QUALITY = 95
CAMERA_QUALITY = 92


def make(folder: Path, count: int, width: int, height: int) -> None:
    """Each is another view of one scene, which has detail at every scale, edges and grain."""
    random = numpy.random.default_rng(1)
    scene = numpy.zeros((height, width, 3), "f4")
    for size in (512, 256, 128, 64, 32, 16, 8, 4, 2, 1):
        shape = (height // size + 2, width // size + 2)
        layer = random.standard_normal((*shape, 1), "f4")
        layer = layer + 0.3 * random.standard_normal((*shape, 3), "f4")
        scene += 4 * size**0.25 * cv2.resize(layer, (width, height), interpolation=cv2.INTER_CUBIC)
        if size == 32:
            scene += 25 * numpy.sign(scene[:, :, 1:2])
    pixels = (scene + 120).clip(0, 255).astype("u1")
    for number in range(count):
        view = numpy.roll(pixels, (37 * number, 101 * number), (0, 1))
        cv2.imwrite(f"{folder}/{number:03}.jpg", view, [cv2.IMWRITE_JPEG_QUALITY, CAMERA_QUALITY])


def blur(folder: Path, results: Path, colour: str) -> None:
    options = [cv2.IMWRITE_JPEG_QUALITY, QUALITY]
    if colour == "full":
        options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    start = time.perf_counter()
    for path in sorted(folder.iterdir()):
        blurred = cv2.GaussianBlur(
            cv2.imread(str(path)), (0, 0), SIGMA, borderType=cv2.BORDER_REPLICATE
        )
        cv2.imwrite(str(results / path.name), blurred, options)
    print("seconds", time.perf_counter() - start)


def check(folder: Path, results: Path) -> None:
    """Against a blur in floats that is never compressed."""
    weights = cv2.getGaussianKernel(6 * SIGMA + 1, SIGMA)
    ratios = []
    for path in folder.iterdir():
        expected = cv2.sepFilter2D(
            cv2.imread(str(path)), -1, weights, weights, borderType=cv2.BORDER_REPLICATE
        )
        ratios.append(cv2.PSNR(expected, cv2.imread(str(results / path.name))))
    print("decibels", min(ratios))


def main() -> None:
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    match sys.argv[1:]:
        case ["make", folder, count, width, height]:
            make(Path(folder), int(count), int(width), int(height))
        case ["blur", folder, results, colour]:
            blur(Path(folder), Path(results), colour)
        case ["check", folder, results]:
            check(Path(folder), Path(results))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
