"""The default method's held-out accuracy on real data must not slip."""

import numpy as np

from benchmarks.measuring import load
from gnr_core import Settings, analyse

# About 5 points below what is reached, to allow for the luck of the folds; 2 for their mean.
FLOORS = {"Colon": 0.80, "SRBCT": 0.90, "Prostate_GE": 0.88, "ALL_BCRABL_vs_NEG": 0.79}


def test_recommended_keeps_its_accuracy_on_real_data(shared):
    settings = Settings(repeats=2, baselines=False, size_curve=False, permutations=False)
    found = {
        name: analyse(load(shared / "data", name), settings, jobs=1).held_out.balanced_accuracy
        for name in FLOORS
    }
    assert {name: each for name, each in found.items() if each < FLOORS[name]} == {}
    assert np.mean(list(found.values())) > 0.87
