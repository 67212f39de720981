"""Tasks in other processes of this machine."""

import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from gnr_core import InputError
from gnr_core.analysis import Analysis
from gnr_core.execution import local
from gnr_core.execution.compute import execute
from gnr_core.execution.progress import Progress
from gnr_core.execution.worker_process import Assistant
from gnr_core.tasks import Generation, SearchId, Task
from tests.conftest import ROOT
from tests.synthetic import planted, quick
from tests.test_analysis import untimed
from tests.waiting import until


def own_process(_):
    sys.stdout.write("Something that a library prints.\n")
    return os.getpid()


def refuse(_):
    raise InputError("Refused.")


def die_elsewhere(parent, _):
    return parent if os.getpid() == parent else os._exit(1)


def endless(watcher):
    while True:
        watcher.report(SearchId("", 1, 0), Generation(1, 0.5, ("a",), 0.5))
        watcher.check()
        time.sleep(0.01)


class StopsWhenItHears(Progress):
    def report(self, search, generation):
        self.stop()


@pytest.fixture
def recruited(monkeypatch):
    """A pool whose only thread hands every task to a process."""
    monkeypatch.setattr(local, "START_SECONDS", 1e-12)
    monkeypatch.setattr(local, "_spare_cores", threading.Semaphore())

    def pool_for(progress):
        pool = local.Local(progress, 2, None, [], 0)
        progress.plan(10)
        pool.run([Task("idles", lambda _: time.sleep(0.01))], bool)
        until(pool._idle.qsize)
        pool.workers = 1
        return closing(pool)

    return pool_for


def test_the_result_and_its_curves_equal_those_of_threads(recruited):
    settings = quick(baselines=True, size_curve=True, permutations=True, folds=2)
    analysis, there, here = Analysis(planted(40, 300, effect=1.5), settings), Progress(), Progress()
    with recruited(there) as pool:
        there.reach(0)
        assert untimed(analysis.run(pool, there)) == untimed(execute(analysis, here))
        (child,) = pool.run([Task("who", own_process)], int)
    assert there.snapshot().curves == here.snapshot().curves != {}
    assert child != os.getpid() and not psutil.pid_exists(child)


def test_the_task_of_a_dead_process_runs_again(recruited):
    with recruited(Progress()) as pool:
        assert pool.run([Task("a", partial(die_elsewhere, os.getpid()))], int) == [os.getpid()]


def test_a_tasks_error_reaches_the_caller(recruited):
    with recruited(Progress()) as pool, pytest.raises(InputError, match="Refused"):
        pool.run([Task("a", refuse)], int)


def test_reports_are_live_and_a_stop_ends_the_task():
    with closing(Assistant(StopsWhenItHears())) as assistant:
        assert not assistant.attempt(Task("a", endless)).whole


def test_the_process_does_not_outlive_a_killed_parent():
    script = (
        "from gnr_core.execution.worker_process import *;"
        "assistant = Assistant(Progress()); assistant.attempt(Task('', bool));"
        "print(assistant.process.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert child.status() != psutil.STATUS_ZOMBIE
        parent.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(gone)
