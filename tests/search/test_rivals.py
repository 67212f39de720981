"""What the rivals need beyond the contract that every algorithm keeps."""

import random

import numpy as np
import pytest

from gnr_core import InputError, Settings, analyse
from gnr_core.analysis import Analysis
from gnr_core.config import settings
from gnr_core.config.catalogue import RIVALS
from tests.synthetic import planted

DATA = planted(20, 12, effect=1.0)


def rival(name, **changes):
    values = {"algorithm": name, "generations": 6, "runs": 2, "validate": False}
    return Settings.from_preset("rbnro-de", **values | changes)


@pytest.mark.parametrize("name", RIVALS)
def test_workers_and_global_randomness_play_no_part(name, capfd):
    legacy = np.random.get_state
    before = random.getstate(), legacy()[1].tolist(), legacy()[2]
    alone, together = (analyse(DATA, rival(name), jobs=jobs).runs for jobs in (1, 2))
    assert alone == together
    assert alone[0].history != alone[1].history
    assert [len(run.history) for run in alone] == [7, 7]
    assert (random.getstate(), legacy()[1].tolist(), legacy()[2]) == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", RIVALS)
def test_one_generation_over_equal_scores(name):
    result = analyse(DATA, rival(name, generations=1, size=1, n_filtered=1, runs=1))
    assert len(result.panel) == 1


def test_a_schedule_ends_with_the_budget(monkeypatch):
    from mealpy.swarm_based.SFO import OriginalSFO

    epochs, evolve = [], OriginalSFO.evolve
    monkeypatch.setattr(OriginalSFO, "evolve", lambda s, e: epochs.append(e) or evolve(s, e))
    analyse(DATA, rival("sfo", generations=100, max_evaluations=1000, runs=1))
    assert len(epochs) < 30 and 85 < max(epochs) <= 100


def test_without_the_extra_a_rival_is_refused_with_the_install_command(monkeypatch):
    monkeypatch.setattr(settings, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"'pso'.*pip install ..\[rivals\]"):
        Analysis(DATA, rival("pso"))


def test_a_crowd_too_slow_to_stop_is_refused():
    with pytest.raises(InputError, match="'population' up to 500"):
        rival("goa", population=501)
