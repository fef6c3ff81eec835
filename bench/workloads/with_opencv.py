"""Common image operations through OpenCV's OpenCL path, and a hash of each result."""

import hashlib
import sys
from importlib import import_module

# By name, so that the types can be checked where these are not installed.
cv2 = import_module("cv2")
numpy = import_module("numpy")

if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV does not use the OpenCL device")

image = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (480, 640, 3), numpy.uint8))
grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
smooth = cv2.GaussianBlur(cv2.resize(grey, (800, 600)), (7, 7), 1.5)
edges = cv2.convertScaleAbs(cv2.Sobel(smooth, cv2.CV_32F, 1, 0))
_, mask = cv2.threshold(cv2.equalizeHist(edges), 128, 255, cv2.THRESH_BINARY)
grown = cv2.dilate(cv2.medianBlur(mask, 3), numpy.ones((5, 5), numpy.uint8))
turned = cv2.warpAffine(image, cv2.getRotationMatrix2D((320, 240), 30, 1), (640, 480))
for result in edges, grown, turned:
    print("result", hashlib.sha256(result.get().tobytes()).hexdigest())
