"""Runs and models as format 1 saved them. Never regenerate them: every version must open them."""

import json
import shutil

import msgspec
import pytest

from gnr_core import build_report, load_model, predict
from gnr_core.storage.workspace import Workspace
from tests.conftest import ROOT

SAVED = ROOT / "tests/fixtures/format1"
RUNS = Workspace(SAVED).runs()


def holds(new, old):
    """Whether everything that was saved is still there."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_fixtures_are_there():
    assert [run.card().state for run in RUNS] == ["finished"] * 3


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.folder.name)
def test_a_run_opens_whole(run, tmp_path):
    result = run.result()
    stored = json.loads((run.folder / "result.json").read_bytes())
    assert holds(json.loads(msgspec.json.encode(result)), stored)
    assert run.data().fingerprint == result.data_hash and run.plan().settings == result.settings
    assert build_report("summary.pdf", result).startswith(b"%PDF")
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    assert all(copy.journal() for copy in Workspace(tmp_path).runs())


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.folder.name)
def test_a_model_gives_the_probabilities_that_it_gave(run):
    calls = predict(load_model(run.folder / "model.json"), run.data()).table()
    expected = json.loads((SAVED / "probabilities.json").read_bytes())[run.folder.name]
    assert calls.filter(regex="^p_").to_numpy().ravel() == pytest.approx(expected)
