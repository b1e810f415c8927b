"""Tries generated programs with ordinary habits. The last line is JSON, with the counts."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trial import REFUSED, RIGHT, WRONG, WRONG_CAUSE, WRONGLY_REFUSED, Trial

FAILURES = (WRONG, WRONGLY_REFUSED, WRONG_CAUSE)


def seeds_in(text: str) -> list[int]:
    """As in "1-20 77"."""
    ends = [[int(end) for end in part.split("-")] for part in (text or "1-500").split()]
    return [seed for pair in ends for seed in range(pair[0], pair[-1] + 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seeds", type=seeds_in, default="")
    parser.add_argument("--gpus", default="", help="seeds take them in turn")
    parser.add_argument("--keep", type=Path, help="a folder for the files of each failure")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    gpus = (options.gpus or "mali-g52 v3d-4.2").split()
    counts = dict.fromkeys(
        [RIGHT, REFUSED, *FAILURES, "frames compared", "frames outside a domain"], 0
    )

    def attempt(seed: int) -> tuple[int, Trial, str, str]:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(seed, gpus[seed % len(gpus)], Path(folder))
            outcome, reason = trial.judge()
            if outcome in FAILURES and options.keep:
                shutil.copytree(folder, options.keep / f"{seed}-{trial.gpu}", dirs_exist_ok=True)
        return seed, trial, outcome, reason

    with tempfile.TemporaryDirectory() as shaders, ThreadPoolExecutor(options.jobs) as pool:
        build = options.build.resolve()
        os.environ["PATH"] = f"{build}:{build}/tests/capture/habits:{os.environ['PATH']}"
        os.environ["MESA_SHADER_CACHE_DIR"] = shaders
        for seed, trial, outcome, reason in pool.map(attempt, options.seeds):
            counts[outcome] += 1
            counts["frames compared"] += trial.compared
            counts["frames outside a domain"] += trial.outside_domain
            print(f"{outcome}: seed {seed} on {trial.gpu}: {trial.describe()}", flush=True)
            if outcome in FAILURES:
                print(f"\t{reason}", flush=True)
    print(json.dumps(counts))
    return any(counts[failure] for failure in FAILURES)


if __name__ == "__main__":
    sys.exit(main())
