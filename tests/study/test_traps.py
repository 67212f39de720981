"""Studies with a known truth, through the command."""

import json

import pandas as pd
import pytest

from gnr_core.cli import main
from tests.conftest import ROOT

TRAPS = sorted(path.parent.name for path in (ROOT.parent / "shared/traps").glob("*/case.json"))


@pytest.mark.parametrize("name", TRAPS or ["absent"])
def test_each_trap_comes_out_right(name, shared, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shared / "traps" / name)
    case = json.loads((shared / "traps" / name / "case.json").read_text())
    status = main(["run", *case["arguments"], "--offline", "--jobs=1", f"--out={tmp_path}"])
    printed = "".join(capsys.readouterr())
    if status == 2 and case.get("may_ask"):
        assert "--assay" in printed or all(name in printed for name in case["panel_lacks"])
        return
    assert status == 0, printed
    result = json.loads((tmp_path / "result.json").read_text())
    found = {
        "signal": result["verdict_level"] == "signal",
        "verdict_level": result["verdict_level"],
        "n_patients": result["held_out"]["n_patients"],
        "positive": result["cohort"]["positive"],
    }
    expected = {key: case[key] for key in found if key in case}
    assert {key: found[key] for key in expected} == expected
    real = set(case.get("panel_mostly", ())) & set(result["panel"])
    assert len(real) >= 4 or "panel_mostly" not in case
    assert set(result["panel"]).isdisjoint(case.get("panel_lacks", ()))
    assert all(word in printed for word in case.get("mentions", ()))
    if "highest_in" in case:
        panel = pd.read_csv(tmp_path / "panel.csv", index_col="gene")
        assert set(panel.loc[sorted(real), "highest_in"]) == {case["highest_in"]}
