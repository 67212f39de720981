"""Settings check themselves, and say which method they are."""

import msgspec
import numpy as np
import pandas as pd
import pytest

from gnr_core import InputError, Lineup, Settings
from gnr_core.config.catalogue import PRESETS


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"preset": "gnrr"}, "Did you mean 'gnr'"),
        ({"size": 0}, "'size'"),
        ({"size": 2.5}, "whole number"),
        ({"sizes": []}, "empty"),
        ({"size": 20, "n_filtered": 10}, "pass the filter"),
        ({"population": 1}, "'population'"),
        ({"crossover_rate": float("nan")}, "'crossover_rate'"),
        ({"filter": "magic"}, "no filter named"),
        ({"populaton": 5}, "Did you mean 'population'"),
    ],
)
def test_impossible_settings_are_refused_by_name(changes, words):
    with pytest.raises(InputError, match=words):
        Settings.from_preset(**changes)


@pytest.mark.parametrize("build", [Settings, Settings.from_preset, Lineup])
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("validate", "no", "True or False, not 'no'"),
        ("validate", 0, "True or False, not 0"),
        ("runs", True, "a whole number from 1 to 1000, not True"),
        ("folds", "5", "a whole number from 2 to 20, not '5'"),
        ("seed", None, "a whole number"),
        ("groups", 3, "text or None"),
        ("fitness", ["svm"], "text"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(build, name, value, words):
    with pytest.raises(InputError, match=f"'{name}' must be {words}") as caught:
        build(**{name: value})
    assert caught.value.options == (name,)


@pytest.mark.parametrize("build", [Settings, Settings.from_preset])
@pytest.mark.parametrize("name", Settings.__struct_fields__)
def test_whatever_is_accepted_can_be_saved_and_read_back(build, name):
    values = [None, 0, 3, 0.5, True, "no", b"x", [], [3], [None], ["a"], {}, np.arange(1, 3), print]
    for value in values:
        try:
            settings = build(**{name: value})
        except InputError:
            continue
        assert msgspec.json.decode(msgspec.json.encode(settings), type=Settings) == settings


@pytest.mark.parametrize("build", [Settings, Settings.from_preset])
def test_numpy_values_and_lists_become_plain(build):
    given = build(
        sizes=np.array([5, 3, 5]),
        runs=np.int32(2),
        validate=np.False_,
        flip_rate=np.float32(0.5),
        inheritance=1,
        require="TP53",
        exclude=pd.Index([" MYC", "MYC"]),
        classes=[np.int64(0), 1],
    )
    assert (given.sizes, given.require) == ((3, 5), ("TP53",))
    assert (given.exclude, given.classes) == (("MYC",), ("0", "1"))
    assert msgspec.json.decode(msgspec.json.encode(given), type=Settings) == given


@pytest.mark.parametrize("preset", PRESETS)
def test_sizes_seeds_runs_and_evidence_leave_a_presets_title(preset):
    changes = {"seed": 4, "runs": 9, "folds": 3, "validate": False, "baselines": False}
    if Settings.from_preset(preset).encoding == "top-k":
        changes["size"] = "auto"
    assert Settings.from_preset(preset, **changes).title == PRESETS[preset].title


@pytest.mark.parametrize(
    ("preset", "changes", "title"),
    [
        ("gnr", {"filter": "relief", "algorithm": "nro"}, "Custom: Relief + NRO + Linear SVM"),
        ("gnr", {"population": 20}, "Custom: ANOVA F + GNR + Linear SVM"),
        ("gnr", {"filter": "none"}, "Custom: GNR + Linear SVM"),
        ("gnr", {"moves": 7}, "GNR, as published"),  # GNR does not read it.
        ("gnr", {"algorithm": "f-nro"}, "F-NRO"),
        ("rbnro-de", {"size": 5}, "Custom: Relief + RBNRO-DE + 5 nearest neighbours"),  # Top-k.
    ],
)
def test_the_title_says_what_runs(preset, changes, title):
    assert Settings.from_preset(preset, **changes).title == title


def test_a_presets_name_alone_earns_no_title():
    assert Settings(preset="gnr").title == Settings().title == "Recommended"


def test_compared_methods_have_true_and_distinct_names():
    lineup = Lineup(presets=("gnr", "recommended"), filters=("relief",), fitness="knn")
    names = [method.name for method in lineup.methods()]
    assert len(set(names)) == 3 and all(name.startswith("Custom") for name in names)
    twins = Lineup(presets=("smallest", "smallest", "gnr"), filters=("none",)).methods()
    assert [method.name for method in twins] == ["Smallest", "GNR, as published"]
