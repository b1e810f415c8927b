"""Holds the example programs to NumPy in float64, and their gradients to finite differences."""

import subprocess
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

BATCH = 4
CLASSIFIER_WEIGHTS = 4140
MOBILENET_WEIGHTS = 4221032
generator = np.random.default_rng(1)


class Weights:
    """Hands out a weights file, layer by layer."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.used = 0

    def take(self, *shape: int) -> Array:
        count = int(np.prod(shape))
        taken = self.values[self.used : self.used + count]
        self.used += count + -count % 4
        return taken.reshape(shape)


def windows(x: Array, size: int, stride: int) -> Array:
    """[image][row][column][channel][window row][window column], with "same" padding."""
    padding = [(0, 0)] * 4
    for axis in 1, 2:
        total = max(size - (x.shape[axis] % stride or stride), 0)
        padding[axis] = (total // 2, total - total // 2)
    padded = np.pad(x, padding)
    for axis in 1, 2:
        padded = np.lib.stride_tricks.sliding_window_view(padded, size, axis)
    return padded[:, ::stride, ::stride]


def finish(sums: Array, inputs: int, weights: Weights) -> Array:
    result: Array = sums * np.sqrt(6 / inputs) + 0.1 * weights.take(sums.shape[-1])
    return result


def convolution(x: Array, weights: Weights, size: int, stride: int, filters: int) -> Array:
    taps = weights.take(size, size, x.shape[3], filters)
    sums = np.tensordot(windows(x, size, stride), taps, ((4, 5, 3), (0, 1, 2)))
    return finish(sums, size * size * x.shape[3], weights).clip(0, 6)


def depthwise(x: Array, weights: Weights, size: int, stride: int) -> Array:
    taps = weights.take(size, size, x.shape[3])
    sums = np.einsum("nhwcij,ijc->nhwc", windows(x, size, stride), taps)
    return finish(sums, size * size, weights).clip(0, 6)


def max_pool(x: Array, size: int) -> Array:
    return np.asarray(windows(x, size, size).max((4, 5)))


def average_pool(x: Array, size: int) -> Array:
    return np.asarray(windows(x, size, size).mean((4, 5)))


def dense(x: Array, weights: Weights, units: int) -> Array:
    flat = x.reshape(len(x), -1)
    return finish(flat @ weights.take(units, flat.shape[1]).T, flat.shape[1], weights)


def softmax(x: Array) -> Array:
    powers = np.exp(x)
    return np.asarray(powers / powers.sum(-1, keepdims=True))


def features(images: Array, weights: Weights) -> Array:
    return max_pool(convolution(images, weights, 5, 2, 8), 2)


def classifier(images: Array, values: Array) -> Array:
    weights = Weights(values)
    return softmax(dense(features(images, weights), weights, 10))


def mobilenet(images: Array, values: Array) -> Array:
    weights = Weights(values)
    x = convolution(images, weights, 3, 2, 32)
    for filters in [64, 128, 128, 256, 256] + [512] * 6 + [1024] * 2:
        stride = 2 if filters > max(x.shape[3], 64) else 1
        x = convolution(depthwise(x, weights, 3, stride), weights, 1, 1, filters)
    return softmax(dense(average_pool(x, 7), weights, 1000))


def save(path: str, values: Array) -> Array:
    values.astype(np.float32).tofile(path)
    return load(path).reshape(values.shape)


def load(path: str) -> Array:
    return np.fromfile(path, np.float32).astype(np.float64)


def random_file(path: str, *shape: int, scale: float = 1) -> Array:
    return save(path, generator.uniform(-scale, scale, shape))


def run(command: str) -> None:
    subprocess.run(command.split(), check=True)


def expect(what: str, actual: Array, expected: Array, relative: float, absolute: float) -> None:
    np.testing.assert_allclose(actual, expected.ravel(), relative, absolute, False, what)


def check_layers() -> None:
    # The command's words are: kind, batch, height, width, channels, size, stride, units.
    cases: dict[str, Callable[[Array, Weights], Array]] = {
        "convolution 2 9 14 3 3 2 8": lambda x, w: convolution(x, w, 3, 2, 8),
        "convolution 1 5 11 8 3 1 4": lambda x, w: convolution(x, w, 3, 1, 4),
        "convolution 3 4 12 12 1 2 20": lambda x, w: convolution(x, w, 1, 2, 20),
        "depthwise 2 7 10 8 3 2 0": lambda x, w: depthwise(x, w, 3, 2),
        "depthwise 1 6 5 4 5 1 0": lambda x, w: depthwise(x, w, 5, 1),
        "max_pool 2 6 9 8 3 0 0": lambda x, w: max_pool(x, 3),
        "average_pool 2 4 6 4 2 0 0": lambda x, w: average_pool(x, 2),
        "dense 3 2 3 8 0 0 7": lambda x, w: dense(x, w, 7),
        "softmax 3 1 2 11 0 0 0": lambda x, w: softmax(x),
    }
    for words, reference in cases.items():
        # Large enough that exp overflows float32 and ReLU6 saturates.
        scale = 100 if words.startswith("softmax") else 8
        x = random_file("in", *map(int, words.split()[1:5]), scale=scale)
        weights = Weights(random_file("weights", 1000))
        expected = reference(x, weights)
        save("weights", weights.values[: weights.used])
        run(f"one_layer {words} {'--weights weights' if weights.used else ''} in out")
        expect(words, load("out"), expected, 1e-4, 1e-5)


def check_classify() -> None:
    images = random_file("in", 50, 28, 28, 1)
    weights = random_file("weights", CLASSIFIER_WEIGHTS)
    run("classify --weights weights in out")
    expect("classify", load("out"), classifier(images, weights), 1e-4, 0)


def check_mobilenet() -> None:
    images = random_file("in", 2, 224, 224, 3)
    weights = random_file("weights", MOBILENET_WEIGHTS)
    run("mobilenet --weights weights in out")
    first, second = load("out").reshape(2, -1)
    expect("mobilenet", second, mobilenet(images[1:], weights), 1e-4, 0)
    assert np.median(abs(first / second - 1)) > 3e-3, "the output hardly depends on the input"


def check_gradients() -> None:
    images = random_file("images", BATCH, 28, 28, 1, scale=4)
    images[:, :9] = 1  # A flat background makes ties for the pooling layer.
    save("images", images)
    labels = random_file("labels", BATCH, 10)
    weights = random_file("weights", CLASSIFIER_WEIGHTS)
    run("train --rate 3 --weights weights images labels new losses")

    def losses(values: Array) -> Array:
        return np.asarray(-(labels * np.log(classifier(images, values))).sum(1))

    def slope(index: int) -> float:
        nudge = np.zeros_like(weights)
        nudge[index] = 1e-7
        return float((losses(weights + nudge) - losses(weights - nudge)).mean() / 2e-7)

    expect("losses", load("losses"), losses(weights), 1e-4, 1e-4)
    # The whole convolution, a sample of the dense weights, and the dense biases and padding.
    chosen = [*range(208), *range(208, 4128, 37), *range(4127, CLASSIFIER_WEIGHTS)]
    step = (weights - load("new"))[chosen]
    expect("gradients", step / 3, np.array([slope(index) for index in chosen]), 1e-3, 2e-6)


if __name__ == "__main__":
    checks = {
        "layers": check_layers,
        "classify": check_classify,
        "mobilenet": check_mobilenet,
        "gradients": check_gradients,
    }
    for name in sys.argv[1:]:
        checks[name]()
