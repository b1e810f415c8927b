"""The estimate against the times of the real traces' jobs. See docs/internals/estimate.md."""
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import Bench, milliseconds, number, run, run_json, say, zero_inputs

NETWORKS = "mnist", "alexnet", "mobilenet"
JS1_COMMAND_NEXT, JOB_IRQ_STATUS = 0x18E0, 0x100C
# The board was idle before each one-time job, so a short one's time is mostly that of waking it.
SHORTEST_ONE_TIME_NS = 2e6
NOISE_NS = 5e5
# Each group has one factor. Only AlexNet says much about DRAM, so by default that is not alone.
GROUPS = ("load/store", "memory"), ("cache",)
SEPARATE_GROUPS = ("load/store",), ("memory",), ("cache",)

Groups = Sequence[Sequence[str]]
Factors = Sequence[float]


@dataclass
class Job:
    network: str
    is_inference: bool
    chip_ns: int
    estimate_ns: int
    bounds: dict[str, int]

    def work_ns(self, groups: Groups, factors: Factors) -> float:
        """As combine() in lib/model/cost/estimate.c."""
        arithmetic, latency = self.bounds["arithmetic"], self.bounds["latency"]
        scaled = (self.bounds[name] * factor for group, factor in zip(groups, factors) for name in group)
        return max(math.hypot(arithmetic, max(latency - arithmetic, 0), *scaled), latency)

    def fixed_ns(self) -> float:
        return self.estimate_ns - self.work_ns(GROUPS, [1] * len(GROUPS))


def chip_times(trace: Path) -> list[int]:
    """From the command that starts each chain to the first read of its interrupt."""
    now, started, times = 0, None, []
    for line in (trace / "gr_io_history").read_text().split():
        delay, kind, offset, value = line.split(",")
        now += int(delay)
        access = kind, int(offset, 16), int(value, 16) != 0
        if access == ("W", JS1_COMMAND_NEXT, True):
            started = now
        elif access == ("R", JOB_IRQ_STATUS, True) and started is not None:
            times.append(now - started)
            started = None
    return times


def import_trace(bench: Bench, name: str) -> str:
    run("grrec-capture", "--from", "kbase", bench.traces / name, "-o", f"{name}.gro")
    run("grlink", "-o", f"{name}.gr", f"{name}.gro")
    return f"{name}.gr"


def jobs_of(bench: Bench, name: str) -> list[Job]:
    container = import_trace(bench, name)
    inputs = zero_inputs(container, Path(name))
    layers = run_json("grrun", container, "--input-dir", inputs, "--stats", "--profile")["layers"]
    return [Job(name, layer["entry"] != "init", chip_ns, layer["ns"], layer["bound_ns"])
            for layer, chip_ns in zip(layers, chip_times(bench.traces / name), strict=True)]


class Fit:
    """Finds a factor for each group, and one for the fixed time of a job."""

    def __init__(self, jobs: Sequence[Job], groups: Groups) -> None:
        self.groups = groups
        self.jobs = [job for job in jobs if job.is_inference or job.chip_ns > SHORTEST_ONE_TIME_NS]
        self.fixed_ns = median(job.fixed_ns() for job in jobs)
        # It starts far from the shipped constants, which all three traces had a part in.
        self.factors = [0.25] * (len(groups) + 1)
        step = 2.0
        while step > 1.002:
            moves = [[x * change if i == at else x for i, x in enumerate(self.factors)]
                     for at in range(len(self.factors)) for change in (step, 1 / step)]
            best = min(moves, key=self.loss)
            if self.loss(best) < self.loss(self.factors) - 1e-9:
                self.factors = best
            else:
                step = math.sqrt(step)

    def estimate_ns(self, job: Job, factors: Factors) -> float:
        return job.work_ns(self.groups, factors) + self.fixed_ns * factors[-1]

    def error_percent(self, jobs: Sequence[Job]) -> float:
        ns = sum(self.estimate_ns(job, self.factors) for job in jobs)
        return 100 * abs(ns / sum(job.chip_ns for job in jobs) - 1)

    def loss(self, factors: Factors) -> float:
        """Large errors count in proportion, not squared, since a few jobs were interrupted."""
        estimates = (self.estimate_ns(job, factors) for job in self.jobs)
        return sum(math.hypot(0.5, math.log((ns + NOISE_NS) / (job.chip_ns + NOISE_NS)))
                   for job, ns in zip(self.jobs, estimates))


def measure(bench: Bench) -> None:
    if not bench.traces.is_dir():
        bench.note("the estimate against the real traces", "not run: set GR_SHARED")
        return
    say("the estimate against the real traces")
    jobs = [job for name in NETWORKS for job in jobs_of(bench, name)]
    for name in NETWORKS:
        own = [job for job in jobs if job.network == name and job.is_inference]
        chip_ns, shipped_ns = sum(job.chip_ns for job in own), sum(job.estimate_ns for job in own)
        others = [job for job in jobs if job.network != name]
        errors = [100 * abs(job.estimate_ns / job.chip_ns - 1) for job in own if job.chip_ns > 1e6]
        bench.note(f"{name}: an inference on the G71; the estimate", f"{milliseconds(chip_ns)}; {milliseconds(shipped_ns)}")
        bench.at_most("  the error, if fitted to the other two traces", Fit(others, GROUPS).error_percent(own), 20, "%")
        bench.note("  the same, with a factor for DRAM alone", f"{number(Fit(others, SEPARATE_GROUPS).error_percent(own))}%")
        bench.note("  the median error of a job", f"{number(median(abs(job.estimate_ns - job.chip_ns) for job in own) / 1e3)} us")
        if errors:
            bench.note("  for jobs over 1 ms: the median; the worst", f"{number(median(errors))}%; {number(max(errors))}%")
    factors = ", ".join(f"{factor:.2f}" for factor in Fit(jobs, GROUPS).factors)
    bench.note("the best rates, misses and fixed time, over the shipped", factors)
