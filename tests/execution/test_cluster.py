"""A real Dask scheduler and worker processes, on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from gnr_core import InputError, analyse
from gnr_core.analysis import Analysis
from gnr_core.cli import main
from gnr_core.execution.background import Job
from gnr_core.execution.compute import Compute, execute
from gnr_core.execution.progress import Progress
from tests.synthetic import planted, quick, write_csv
from tests.test_analysis import untimed
from tests.waiting import free_port, until

DATA = planted(60, 1200, effect=1.5)


class Cluster:
    def __init__(self, stack, folder):
        self._stack, self._folder, port = stack, folder, free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "--port", str(port))
        self.workers = [self.add_worker(), self.add_worker()]
        self.client = stack.enter_context(Client(self.address, timeout=120, set_as_default=False))
        self.client.wait_for_workers(2, timeout=120)

    def add_worker(self):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny")

    def _start(self, *words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *local]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("cluster"))


def test_the_result_and_its_curves_equal_a_local_runs(cluster):
    analysis = Analysis(DATA, quick(baselines=True, size_curve=True, permutations=True, folds=2))
    there, here = Progress(), Progress()
    remote = execute(analysis, there, Compute(scheduler=cluster.address))
    assert untimed(remote) == untimed(execute(analysis, here))
    assert there.snapshot().curves == here.snapshot().curves != {}
    until(lambda: not cluster.client.who_has())  # The data does not stay on the workers.


def test_the_command_takes_a_scheduler(cluster, tmp_path):
    path = write_csv(DATA, tmp_path / "data.csv")
    options = ["--offline", "--no-validate", "--scheduler", cluster.address, "--jobs", "1"]
    assert main(["run", str(path), "--out", str(tmp_path / "out"), *options]) == 0
    assert json.loads((tmp_path / "out/result.json").read_text())["timing"]["workers"] == 2


def test_curves_are_live_and_a_stop_keeps_the_best(cluster):
    endless = quick(generations=10**6, patience=None, population=1000)
    job = Job(Analysis(DATA, endless)).start(Compute(scheduler=cluster.address))
    until(lambda: len(job.progress.snapshot().curves) == 2)
    job.stop()
    assert job.wait(60) and job.result.stopped and len(job.result.panel) == 3
    until(lambda: not any(cluster.client.processing().values()))

    def queues(dask_scheduler):
        return list(dask_scheduler.extensions["queues"].queues)

    until(lambda: not cluster.client.run_on_scheduler(queues))


@pytest.mark.parametrize("killed", [1, 2])
def test_workers_killed_mid_run_lose_nothing(cluster, killed):
    settings = quick(repeats=4, population=400, generations=8)
    job = Job(Analysis(DATA, settings)).start(Compute(scheduler=cluster.address))
    until(lambda: job.progress.counts()[1] > 4)
    for _ in range(killed):
        cluster.workers.pop(0).kill()
        cluster.workers.append(cluster.add_worker())
    assert job.running
    assert job.wait(300) and job.error is None
    assert untimed(job.result) == untimed(analyse(DATA, settings))
    cluster.client.wait_for_workers(2, timeout=120)


def test_an_absent_scheduler_is_named():
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(InputError, match=address):
        analyse(DATA, quick(), scheduler=address)
