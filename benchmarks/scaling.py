"""What a second core brings, locally and on Dask, and what a task costs beyond its work.

python -m benchmarks.scaling
"""

import math
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from dask import config
from distributed import LocalCluster

from benchmarks.measuring import print_header, print_row
from benchmarks.simulated import counts
from gnr_core import Settings
from gnr_core.analysis import Analysis
from gnr_core.config.catalogue import PROTOCOL
from gnr_core.execution.compute import Compute, execute, open_pool
from gnr_core.execution.progress import Progress
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Task

# The matrix's shape, and the settings.
CASES = {
    "Default analysis": ((100, 5000), Settings()),
    "The same, larger": ((500, 20_000), Settings()),
    "`gnr` with validation": ((100, 5000), Settings.from_preset("gnr", size_curve=False)),
    "`gnr`, sizes 2 to 25, 4 runs": (
        (100, 5000),
        Settings.from_preset("gnr", sizes=range(2, 26), runs=4, validate=False),
    ),
}
# Dask's watching of itself, turned down as docs/serving.md advises.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.gil.enabled": False,
}
EMPTY_TASKS, MANY_CORES, REPEATS = 500, 100, 3


@contextmanager
def dask(workers: int) -> Iterator[Compute]:
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with config.set(UNWATCHED), LocalCluster(n_workers=workers, **local) as cluster:
        yield Compute(scheduler=cluster.scheduler_address)


def speed_up(analysis: Analysis, one: Compute, two: Compute) -> tuple[str, str]:
    """Medians of alternating runs, as a machine's pace drifts."""
    brief = Settings.from_preset(analysis.settings.preset, runs=6, validate=False)
    for compute in (one, two):  # Loads the kernels on every worker.
        execute(Analysis(counts(100, 5000), brief), compute=compute)

    def seconds(compute: Compute) -> float:
        timing = execute(analysis, compute=compute).timing
        return timing.search_seconds + timing.evidence_seconds

    pairs = [(seconds(one), seconds(two)) for _ in range(REPEATS)]
    alone, both = map(statistics.median, zip(*pairs, strict=True))
    return f"{alone:.1f}", f"{alone / both:.2f}x"


def overhead(compute: Compute) -> float:
    """Four tasks at a time, too few for Dask's pool to send any of them together."""
    with open_pool([], Progress(), compute, None) as pool:
        began = time.perf_counter()
        for _ in range(EMPTY_TASKS // 4):
            pool.run([Task(str(number), bool) for number in range(4)], bool)
        return (time.perf_counter() - began) / EMPTY_TASKS


def project(analysis: Analysis, per_task: float) -> tuple[float, float]:
    """Seconds on one core and on many: each stage takes its rounds of tasks or its dispatch."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "tasks")
        timing = execute(analysis, compute=Compute(1), journal=Journal(path)).timing
        stages: dict[str, list[float]] = {}
        for entry in map(msgspec.json.decode, path.read_bytes().strip().splitlines()):
            stages.setdefault(entry["key"][:4], []).append(entry["seconds"])
    alone = timing.search_seconds + timing.evidence_seconds
    serial = alone - sum(map(sum, stages.values()))
    return alone, serial + sum(
        max(
            math.ceil(len(tasks) / MANY_CORES) * statistics.mean(tasks),
            max(tasks),
            len(tasks) * per_task,
        )
        for tasks in stages.values()
    )


if __name__ == "__main__":
    analyses = {name: Analysis(counts(*shape), each) for name, (shape, each) in CASES.items()}
    print_header("Work", "1 core (s)", "2 cores", "1 Dask worker (s)", "2 Dask workers")
    here = {name: speed_up(each, Compute(1), Compute(2)) for name, each in analyses.items()}
    with dask(1) as one, dask(2) as two:
        for name, analysis in analyses.items():
            print_row(name, *here[name], *speed_up(analysis, one, two))
        per_task = overhead(two)
    local = overhead(Compute(2))
    print(f"\nAn empty task: {local * 1e3:.2f} ms locally, {per_task * 1e3:.1f} ms on Dask")

    protocol = Settings.from_preset("gnr", validate=False, **PROTOCOL)
    analyses["`gnr`, sizes 2 to 25, 30 runs"] = Analysis(counts(100, 5000), protocol)
    print_header("Projection", "1 core (s)", f"{MANY_CORES} cores (s)", "Speed-up")
    for name, analysis in analyses.items():
        alone, many = project(analysis, per_task)
        print_row(name, f"{alone:.1f}", f"{many:.1f}", f"{alone / many:.0f}x")
