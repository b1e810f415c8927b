"""Usage: damaged.py COUNT

Truncates or corrupts COUNT files. Each must be refused, or become a valid ONNX model.
"""

import resource
import signal
import sys
import warnings

import numpy as np
import onnx
from cases import CASES
from gpureplay.frontends.onnx import Refusal
from gpureplay.frontends.onnx.tflite import convert

SECONDS_EACH = 20
PEAK_KIB = 2**20
WORDS = (0, 1, 2, 5, -1, -2, 2**15, 2**24, 2**31 - 1, -(2**31))


def damage(contents, random):
    if random.random() < 0.1:
        return contents[: random.integers(len(contents))]
    damaged = bytearray(contents)
    for _ in range(random.integers(1, 3)):
        place = random.integers(8, len(contents) - 4)
        if random.random() < 0.5:
            damaged[place] ^= 1 << random.integers(8)
        else:
            np.frombuffer(damaged, np.int32, 1, place & ~3)[0] = random.choice(WORDS)
    return bytes(damaged)


def is_refused(contents):
    # The signal's default action ends a translation that hangs.
    signal.alarm(SECONDS_EACH)
    try:
        model = convert(contents)
    except Refusal as refusal:
        assert refusal.args and all(isinstance(line, str) for line in refusal.args)
        return True
    onnx.checker.check_model(model, full_check=True)
    return False


def main(count):
    files = {name: case.build().contents() for name, case in CASES.items()}
    names, refused = list(files), 0
    warnings.simplefilter("error")
    for seed in range(count):
        name = names[seed % len(names)]
        try:
            refused += is_refused(damage(files[name], np.random.default_rng(seed)))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            assert peak < PEAK_KIB, f"it took {peak} KiB"
        except Exception as error:
            error.add_note(f"with seed {seed}, in {name}")
            raise
    print(f"{refused} of {count} damaged files were refused")
    assert count // 4 < refused < count


if __name__ == "__main__":
    main(int(sys.argv[1]))
