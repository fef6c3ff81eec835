"""Two training steps of a small convolutional network in tinygrad, and a hash of its weights."""

import hashlib
from importlib import import_module
from typing import Any

# By name, so that the types can be checked where these are not installed.
numpy = import_module("numpy")
Tensor = import_module("tinygrad").Tensor

random = numpy.random.default_rng(1)


def noise(*shape: int) -> Any:
    return Tensor(random.normal(0, 0.1, shape).astype(numpy.float32))


images, labels = noise(8, 1, 16, 16), Tensor(random.integers(0, 10, 8, numpy.int32))
filters, dense = noise(4, 1, 3, 3), noise(4 * 7 * 7, 10)
for _ in range(2):
    scores = images.conv2d(filters).relu().max_pool2d().flatten(1) @ dense
    gradients = scores.sparse_categorical_crossentropy(labels).gradient(filters, dense)
    filters, dense = filters - 0.1 * gradients[0], dense - 0.1 * gradients[1]
    Tensor.realize(filters, dense)
for weights in filters, dense:
    print("result", hashlib.sha256(weights.numpy().tobytes()).hexdigest())
