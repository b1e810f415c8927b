#!/usr/bin/env python3
"""camera.c in Python: finds the best box in each RGB frame, and classifies what is in it."""

import argparse
import sys
from collections.abc import Iterator

import gpureplay
import numpy as np
from numpy.typing import NDArray

Frame = NDArray[np.uint8]
Floats = NDArray[np.float32]
WHOLE = np.array([0, 0, 1, 1], np.float32)


def read_frames(width: int, height: int) -> Iterator[Frame]:
    while pixels := sys.stdin.buffer.read(width * height * 3):
        if len(pixels) < width * height * 3:
            sys.exit("camera: the input ends in the middle of a frame")
        yield np.frombuffer(pixels, np.uint8).reshape(height, width, 3)


def pixels_at(start: np.float32, end: np.float32, count: int, pixels: int) -> NDArray[np.intp]:
    """Gives the pixel that is nearest to the middle of each of `count` steps."""
    places = (start + (end - start) * (np.arange(count, dtype=np.float32) + 0.5) / count) * pixels
    return np.nan_to_num(places).clip(0, pixels - 1).astype(np.intp)


def start(network: gpureplay.Network, frame: Frame, box: Floats) -> gpureplay.Run:
    port = next(port for port in network.ports.values() if port.role == "input")
    rows = pixels_at(box[1], box[3], port.shape[2], frame.shape[0])
    columns = pixels_at(box[0], box[2], port.shape[3], frame.shape[1])
    crop = frame[np.ix_(rows, columns)].transpose(2, 0, 1).astype(np.float32)
    return network.start({port.name: crop / 127.5 - 1})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("width", type=int)
    parser.add_argument("height", type=int)
    parser.add_argument("detector")
    parser.add_argument("classifier")
    parser.add_argument("device", nargs="?")
    arguments = parser.parse_args()
    device = gpureplay.Device(arguments.device)
    detector = gpureplay.load(arguments.detector, device)
    classifier = gpureplay.load(arguments.classifier, device)

    frames = read_frames(arguments.width, arguments.height)
    frame, number = next(frames, None), 0
    found: tuple[Frame, Floats] | None = None
    while frame is not None or found:
        detecting = None if frame is None else start(detector, frame, WHOLE)
        classifying = start(classifier, *found) if found else None
        # The next frame is read while both networks run.
        following = next(frames, None)
        if found and classifying:
            scores = next(iter(classifying.result().values()))
            corners = " ".join(f"{corner:.3f}" for corner in found[1])
            print(f"frame {number - 1}: class {scores.argmax()} at {corners}", flush=True)
        found = None
        if frame is not None and detecting:
            outputs = detecting.result()
            best = outputs["scores"].reshape(-1, 2)[:, 1].argmax()
            found = frame, outputs["boxes"].reshape(-1, 4)[best]
        frame, number = following, number + 1


if __name__ == "__main__":
    try:
        main()
    except gpureplay.Error as error:
        sys.exit(f"camera: {error}")
