"""Several studies, on scales and under names of their own."""

import json
from dataclasses import replace

import numpy as np
import pytest

from gnr_core import InputError, analyse, join_studies, predict, read_dataset
from gnr_core.cli import main
from gnr_core.study import check_study
from tests.study.test_check import logs, study
from tests.synthetic import quick, write_csv
from tests.ui.driving import Tab

SCALES = (lambda x: x, lambda x: np.round(2**x), lambda x: 3 * (x - 8))


def made_up(index, effect=1.5, own_effect=0.0):
    """Five genes differ in every study, and five others in this one alone."""
    values = logs(np.random.default_rng(index), effect=effect)
    values[:20, 5 * index + 5 : 5 * index + 10] += own_effect
    return replace(study(SCALES[index % 3](values)), source=f"lab{index}.csv")


def run(data, **changes):
    return analyse(data, quick(size=5, runs=1, **changes), jobs=1)


def test_each_study_is_tested_by_a_panel_that_was_found_without_it():
    studies = [made_up(index, own_effect=4) for index in range(3)]
    result = run(join_studies(studies), permutations=True, baselines=True, size_curve=True)
    assert result.verdict_level == "signal" and "held-out studies" in result.verdict
    assert set(result.panel) == set(studies[0].genes[:5])
    assert [each.name for each in result.held_out.by_study] == ["lab0", "lab1", "lab2"]
    assert all(len({s // 40 for s in fold.samples}) == 1 for fold in result.held_out.folds)
    new = made_up(4)
    assert predict(result.model, new, standardise_cohort=True).validation.n_right >= 37
    with pytest.raises(InputError, match="across studies"):
        predict(result.model, new)


def test_a_left_out_study_changes_nothing_in_the_panel_that_calls_it():
    studies = [made_up(index, effect=0.5) for index in range(3)]
    changed = replace(studies[0], values=studies[0].values[::-1] / 2 + 1)
    before, after = (run(join_studies([first, *studies[1:]])) for first in (studies[0], changed))
    assert before.held_out.folds[0].panel == after.held_out.folds[0].panel


def test_studies_that_differ_only_in_their_mix_and_level_are_no_signal():
    studies = [made_up(index, effect=0) for index in (0, 3)]
    mixes = [["case"] * 32 + ["control"] * 8, ["case"] * 8 + ["control"] * 32]
    data = join_studies([replace(s, labels=mix) for s, mix in zip(studies, mixes, strict=True)])
    assert run(data).verdict_level != "signal"


@pytest.mark.parametrize("heading", ["study", "Labor", "plate"])
def test_a_column_whose_groups_are_far_apart_is_taken_for_studies(heading):
    data = join_studies([made_up(0), made_up(1)])
    stacked = replace(data, study_column=None, sheet={heading: data.sheet["study"]})
    assert run(stacked).held_out.metric.value > 0.9
    assert not check_study(stacked, quick(study_column="")).scales


def test_genes_and_classes_are_joined_across_their_names():
    first = replace(study(logs(np.random.default_rng(0), n_genes=4)), source="a.csv")
    first = replace(first, genes=("ESR1", "HER2", "probe 7", "TP53"))
    labels = [each.upper() + "." for each in first.labels]
    genes = ("PROBE 7", "ENSG00000141736.14", "MYC", "ENSG00000091831")
    data = join_studies([first, replace(first, genes=genes, labels=labels, source="b.csv")])
    assert data.genes == ("ESR1", "ERBB2", "probe 7") and data.classes == {
        "case": 40,
        "control": 40,
    }
    assert np.array_equal(data.values[40:], first.values[:, [3, 1, 0]])
    assert "1 of 4 from a.csv, 1 of 4 from b.csv" in data.notes[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"labels": ("case",) * 40}, "'lab1' has only 'case'"),
        ({"labels": ("case", "control") * 3 + (None,) * 34}, "'lab1' has 6 samples"),
        ({"labels": ("ill", "well") * 20}, "held out"),
        ({"genes": tuple(f"p{i}_at" for i in range(120))}, "no gene in common"),
    ],
)
def test_a_study_that_cannot_serve_is_named(changes, words):
    with pytest.raises(InputError, match=words):
        run(join_studies([made_up(0), replace(made_up(1), **changes)]))


def test_the_command_takes_a_matrix_for_each_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other = replace(made_up(1), labels=["ill"] * 20 + ["control"] * 20)
    names = [write_csv(each, tmp_path / each.source).name for each in (made_up(0), other)]
    assert main(["run", *names, "--rename-classes=ill=case", "--offline", "--out=out"]) == 0
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert [each["name"] for each in result["held_out"]["by_study"]] == ["lab0", "lab1"]
    assert result["cohort"]["arguments"] == [*names, "--rename-classes=ill=case"]
    assert "Does it hold in each study" in (tmp_path / "out/report.html").read_text("utf-8")
    with pytest.raises(InputError, match="one sheet for each matrix"):
        read_dataset(names, labels=names[:1])


def test_survival_is_tested_across_studies(shared):
    folder = shared / "data/survival"
    files = [
        [folder / f"{n}_lymphoma.{end}" for n in ("CHOP", "RCHOP")]
        for end in ("csv.gz", "samples.csv")
    ]
    result = run(read_dataset(files[0], labels=files[1]))
    assert [
        each.n_patients > 170 and each.metric.value > 0.55 for each in result.held_out.by_study
    ] == [True] * 2


def test_the_page_takes_one_study_after_another(tmp_path):
    first, second = (write_csv(made_up(i), tmp_path / f"lab{i}.csv") for i in range(2))
    tab = Tab().upload(first.read_bytes(), first.name).click("Add another study")
    study = tab.upload(second.read_bytes(), second.name).visitor.study
    assert study.checked.study.batches.names == ("lab0", "lab1")
    assert tab.click("Remove the last study").visitor.study.data.source == "lab0.csv"


def test_training_patients_are_known_though_the_studies_share_their_names():
    names = tuple(f"Biopsy_{1001 + i}" for i in range(40))
    model = run(join_studies([replace(made_up(i), samples=names) for i in range(2)])).model
    remeasured = replace(made_up(3), samples=names)
    assert predict(model, remeasured, standardise_cohort=True).in_training.all()
