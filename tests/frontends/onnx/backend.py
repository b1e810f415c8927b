"""Records ONNX's backend node tests, replays each on its own data, and counts the verdicts.

The last line is JSON. The run fails if a test is wrong, or if too few are right.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import warnings
from collections import Counter

import harness
import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

LEAST_SHARE = 0.75
# Each element may differ by this much, and by the test's share of its own size.
ABSOLUTE = 1e-5
# The expected values were rounded to float16 at each step, and ours only at the end.
FLOAT16_TOLERANCE = 2e-3


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def record(gpu, model, inputs):
    """Gives samples only if the model needs them: to fix a shape, or to be in its domain."""
    shapes = [
        f"--shape={name}={','.join(map(str, x.shape))}"
        for name, x in inputs.items()
        if isinstance(x, np.ndarray) and x.ndim and x.size
    ]
    try:
        harness.record(gpu, model, *shapes)
    except harness.Refused as refusal:
        if "--sample" not in str(refusal):
            raise
        for number, values in enumerate(inputs.values()):
            np.save(f"sample{number}.npy", values)
        harness.record(
            gpu,
            model,
            *shapes,
            *(f"--sample={name}=sample{number}.npy" for number, name in enumerate(inputs)),
        )


def verdict(gpu, case):
    given, expected = (
        {port.name: as_array(value) for port, value in zip(ports, values)}
        for ports, values in zip(
            (case.model.graph.input, case.model.graph.output), case.data_sets[0]
        )
    )
    try:
        record(gpu, case.model, given)
    except harness.Refused as refusal:
        return "refused", str(refusal).splitlines()[-1].removeprefix("grrec-onnx: x.onnx: ")
    actual = harness.replay(given)
    for name, values in expected.items():
        values = np.asarray(values)
        slack = 0
        if values.dtype == np.float16:
            slack = FLOAT16_TOLERANCE * np.abs(values[np.isfinite(values)]).max(initial=0)
        if problem := harness.difference(
            values, actual[name], case.rtol, max(case.atol, ABSOLUTE, slack)
        ):
            return "wrong", f"{name}: {problem}"
    return "right", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu")
    parser.add_argument("--only", default="", help="a regular expression for the tests' names")
    parser.add_argument("--every", type=int, default=1, help="run a slice")
    options = parser.parse_args()
    with warnings.catch_warnings(action="ignore"):
        cases = [
            case
            for case in collect_testcases()
            if "_expanded" not in case.name and re.search(options.only, case.name)
        ]
    harness.warm_up()
    counts = Counter(right=0, refused=0, wrong=0)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in cases[:: options.every]:
            result, detail = verdict(options.gpu, case)
            counts[result] += 1
            print(f"{case.name}: {result}{detail and ': '}{detail}", flush=True)
    print(json.dumps({"gpu": options.gpu, **counts}))
    return counts["wrong"] > 0 or counts["right"] < LEAST_SHARE * counts.total()


if __name__ == "__main__":
    sys.exit(main())
