#!/usr/bin/python3
"""Runs an ONNX network in OpenCV, with none of grrec-onnx's code.

Usage: infer.py cpu|gpu MODEL SIZE SEED FOLDER. It writes the seeded input, as in.npy and as the
image in.png, and the second inference's result, as cpu.npy or gpu.npy. SIZE is CHANNELSxSIDE.
"""

import os
import sys

os.environ.update(OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES="1", OPENCV_OPENCL_CACHE_ENABLE="0",
                  OPENCV_OCL4DNN_DISABLE_AUTO_TUNING="1", OPENCV_LOG_LEVEL="ERROR")

import cv2
import numpy as np


def main(target: str, model: str, size: str, seed: str, folder: str) -> None:
    channels, side = map(int, size.split("x"))
    image = np.random.default_rng(int(seed)).integers(0, 256, (side, side, channels), np.uint8)
    tensor = np.ascontiguousarray(image.transpose(2, 0, 1)[None] / 255, np.float32)
    cv2.imwrite(f"{folder}/in.png", image[:, :, ::-1])
    np.save(f"{folder}/in.npy", tensor)

    net = cv2.dnn.readNetFromONNX(model)
    net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL if target == "gpu" else cv2.dnn.DNN_TARGET_CPU)
    for _ in range(2):
        net.setInput(tensor)
        result = net.forward()
    np.save(f"{folder}/{target}.npy", result)
    print(f"class {result.argmax()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
