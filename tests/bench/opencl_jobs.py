"""What frameworks.py runs under grrec-capture. Usage: opencl_jobs.py COUNT IDLE-BUFFERS"""
import sys

import numpy as np
from opencl import Queue

IDLE_BUFFER_SIZE = 256 << 10


def run_jobs(count: int, idle_buffers: int) -> None:
    queue = Queue()
    for _ in range(idle_buffers):
        queue.upload(np.ones(IDLE_BUFFER_SIZE, np.uint8))
    buffer = queue.upload(np.zeros(64, np.float32))
    queue.run("kernel void work(global float *x) { x[get_global_id(0)] += 1; }", 64, buffer,
              times=count)
    assert queue.download(buffer, 1, np.float32)[0] == count


if __name__ == "__main__":
    run_jobs(*map(int, sys.argv[1:]))
