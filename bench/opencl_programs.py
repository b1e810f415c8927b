"""What frameworks.py runs under grrec-capture: `opencv MODEL`, or `jobs COUNT IDLE-BUFFERS`."""
import json
import os
import re
import resource
import sys
from pathlib import Path

import numpy as np
from opencl import Queue

IDLE_BUFFER_SIZE = 256 << 10


def user_ns() -> float:
    """System time is mostly calls to grrec-capture, which a real driver would make cheaper."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_utime * 1e9


def resident_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|File):\s*(\d+)", status)))


def run_opencv(model: str) -> None:
    python_bytes = resident_bytes()
    os.environ.update(OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES="1", OPENCV_OCL4DNN_DISABLE_AUTO_TUNING="1", OPENCV_LOG_LEVEL="ERROR")
    import cv2

    times = [user_ns()]
    net = cv2.dnn.readNetFromONNX(model)
    net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
    for _ in range(2):
        net.setInput(np.ones((1, 3, 64, 64), np.float32))
        net.forward()
        times.append(user_ns())
    first, second = np.diff(times)
    print(json.dumps({"import_ns": times[0], "start_ns": first - second,
                      "resident_bytes": resident_bytes() - python_bytes}))


def run_jobs(count: int, idle_buffers: int) -> None:
    queue = Queue()
    for _ in range(idle_buffers):
        queue.upload(np.ones(IDLE_BUFFER_SIZE, np.uint8))
    buffer = queue.upload(np.zeros(64, np.float32))
    queue.run("kernel void work(global float *x) { x[get_global_id(0)] += 1; }", 64, buffer,
              times=count)
    assert queue.download(buffer, 1, np.float32)[0] == count


if __name__ == "__main__":
    if sys.argv[1] == "opencv":
        run_opencv(sys.argv[2])
    else:
        run_jobs(*map(int, sys.argv[2:]))
