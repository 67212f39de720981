from types import SimpleNamespace

import pytest

from gnr_core.errors import InputError
from gnr_ui.server.inputs import Study
from gnr_ui.server.visitors import Registry

RUNNING = SimpleNamespace(running=True, analysis=SimpleNamespace(data=None))


def test_only_a_token_that_was_given_out_is_accepted():
    registry = Registry()
    visitor = registry.admit("guessed")
    assert visitor.token != "guessed"
    assert registry.admit(visitor.token) is visitor
    assert registry.admit("guessed") is not visitor


def test_a_crowd_of_empty_visits_pushes_out_nobody_who_has_data():
    registry = Registry(most_visitors=3)
    owner, passer_by = registry.admit(None), registry.admit(None)
    owner.study = Study("matrix.csv")
    for _ in range(10):
        registry.admit(None)
    assert registry.admit(owner.token) is owner
    assert registry.admit(passer_by.token) is not passer_by


def test_the_idle_are_forgotten_unless_their_job_is_running():
    clock = iter([0, 0, 100, 100, 100])
    registry = Registry(idle_seconds=50, clock=lambda: next(clock))
    idle, working = registry.admit(None), registry.admit(None)
    idle.study, working.jobs = Study("matrix.csv"), {"run": RUNNING}
    registry.admit(None)
    assert registry.admit(working.token) is working
    assert registry.admit(idle.token) is not idle


def test_jobs_are_capped_for_each_visitor_and_for_the_server():
    registry = Registry(most_jobs=1)
    first, second = registry.admit(None), registry.admit(None)
    first.jobs = {"run": RUNNING}
    with pytest.raises(InputError, match="still running"):
        registry.start(first, analysis=None)
    with pytest.raises(InputError, match="queue is full"):
        registry.start(second, analysis=None)
