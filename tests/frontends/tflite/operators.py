"""Usage: operators.py [--write FOLDER] [PATTERN]...

Checks the translation of each case whose name matches a pattern, or of all, against LiteRT.
With --write it only writes each as CASE.tflite, and a valid input as CASE.INPUT.npy.
"""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from cases import CASES


def write(folder, name):
    net = CASES[name].build()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.tflite").write_bytes(net.contents())
    for port, values in net.sample(0).items():
        np.save(folder / f"{name}.{port}.npy", values)


def check(names):
    # Writing files works without the front end on the path.
    import compare
    from gpureplay.frontends.onnx.tflite.reader import read
    from gpureplay.frontends.onnx.tflite.translate import TRANSLATORS

    failures, untested = 0, set(TRANSLATORS)
    for name in names:
        try:
            net = CASES[name].build()
            untested -= {operator.kind for operator in read(net.contents()).operators}
            compare.check(net.contents(), [net.sample(seed) for seed in (0, 1)], CASES[name].steps)
        except Exception as error:
            print(f"FAIL: {name}: {type(error).__name__}: {error}")
            failures += 1
    print(f"{len(names) - failures} of {len(names)} cases match LiteRT")
    if untested and len(names) == len(CASES):
        sys.exit(f"no case has {', '.join(sorted(untested))}")
    sys.exit(1 if failures else 0)


def main():
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("Usage: "))
    parser.add_argument("--write", type=Path, metavar="FOLDER")
    parser.add_argument("patterns", nargs="*", default=["*"])
    arguments = parser.parse_args()
    names = [name for name in CASES if any(fnmatch(name, p) for p in arguments.patterns)]
    if not names:
        parser.error("no case matches")
    if not arguments.write:
        check(names)
    for name in names:
        write(arguments.write, name)


if __name__ == "__main__":
    main()
