#!/usr/bin/env bash
# The estimate of an inference stays within a fifth of the time that the real chip took.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

need_shared
need_command python3
PYTHONPATH=$top_srcdir/tests/bench python3 -B - "$traces" <<-'END'
	import sys
	from pathlib import Path
	import estimate
	from harness import Bench
	bench = Bench(Path(), Path(), Path(sys.argv[1]).parents[1])
	for name in "mnist", "mobilenet":
	    jobs = [job for job in estimate.jobs_of(bench, name) if job.is_inference]
	    ratio = sum(job.estimate_ns for job in jobs) / sum(job.chip_ns for job in jobs)
	    assert 0.8 < ratio < 1.2, f"{name}: the estimate is {ratio} of the chip's time"
END
