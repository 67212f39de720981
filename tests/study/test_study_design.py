"""Patients, batches, classes and the user's own genes."""

from dataclasses import replace

import numpy as np
import pytest

from gnr_core import InputError, Settings, analyse, read_dataset
from gnr_core.analysis import Analysis
from gnr_core.config.catalogue import PRESETS
from gnr_core.config.settings import split_genes
from gnr_core.evidence.design import design_study
from tests.synthetic import planted, quick


def with_sheet(data, **columns):
    return replace(data, sheet={name: tuple(map(str, cells)) for name, cells in columns.items()})


def run(data, **changes):
    return analyse(data, quick(**changes))


@pytest.mark.parametrize("name", ["patient", "Patient ID", "donor_id", "SUBJECT"])
def test_a_patient_column_is_used_without_being_asked(name):
    data = with_sheet(planted(), **{name: np.arange(40) // 2, "patient_sex": np.arange(40) % 2})
    held_out = run(data).held_out
    assert held_out.n_patients == 20
    assert all(sample ^ 1 in fold.samples for fold in held_out.folds for sample in fold.samples)
    assert run(data, groups="").held_out.n_patients == 40


def test_a_class_from_too_few_patients_is_refused_by_name():
    data = planted()
    patients = [label if label == "B" else sample for sample, label in enumerate(data.labels)]
    with pytest.raises(InputError, match="class 'B' come from 1 patient"):
        Analysis(with_sheet(data, who=patients), quick(groups="who"))


def batch_effect():
    """Twelve batches that each shift all genes and hold one class. No gene tells the class."""
    data, batches = planted(120, 200, effect=0), np.arange(120) % 12
    data.values[:] += 2 * np.random.default_rng(1).normal(size=(12, 200))[batches]
    return with_sheet(replace(data, labels=tuple("AB"[b % 2] for b in batches)), batch=batches)


def test_confounding_goes_into_the_verdict_and_leaving_batches_out_exposes_it():
    usual, by_batch = run(batch_effect()), run(batch_effect(), split="batches")
    assert usual.held_out.balanced_accuracy > 0.9 and usual.batches.association == pytest.approx(1)
    assert usual.verdict_level == "confounded" and "'batch'" in usual.verdict
    assert by_batch.held_out.balanced_accuracy < 0.75 and by_batch.held_out.n_folds == 12
    assert all(len({s % 12 for s in fold.samples}) == 1 for fold in by_batch.held_out.folds)


def test_balanced_batches_raise_no_alarm():
    result = run(with_sheet(planted(), batch=np.arange(40) % 3))
    assert not result.batches.confounded and result.verdict_level == "signal"


def test_the_bladder_study_is_flagged(shared):
    folder = shared / "data/bench"
    sheet = folder / "Bladder_batch.samples.tsv"
    data = read_dataset(folder / "Bladder_batch.csv.gz", labels=sheet, label_column="cancer")
    assert run(data).verdict_level == "confounded"


def test_leaving_a_batch_out_is_refused_if_it_takes_a_class_along():
    data = planted()
    with pytest.raises(InputError, match=r"batch 'A' held out.*'A' has 0"):
        Analysis(with_sheet(data, batch=data.labels), quick(split="batches"))
    with pytest.raises(InputError, match="needs a batch column"):
        Analysis(data, quick(split="batches"))


def test_a_patient_in_two_batches_is_never_on_both_sides():
    data = with_sheet(planted(), batch=np.arange(40) % 4, patient=np.arange(40) // 2)
    design = design_study(data, quick(split="batches"))
    for split in design.validation.splits:
        assert len(split.learn) == 20 and not set(split.learn // 2) & set(split.test // 2)


def test_chosen_classes_are_compared_alone():
    result = run(planted(60, n_classes=3), classes=("c", "A"), positive="a")
    assert result.cohort.classes == {"A": 20, "C": 20} and result.cohort.positive == "A"
    assert result.held_out.chance == 0.5 and len(result.cohort.samples) == 40
    with pytest.raises(InputError, match="no class named 'Z'"):
        Analysis(planted(), quick(classes=("A", "Z")))


@pytest.mark.parametrize(
    ("positive", "reference"),
    [
        ("Tumor", "Normal"),
        ("ER_positive", "ER_negative"),
        ("1", "0"),
        ("tumor", "non-tumor"),
        ("ER+", "ER-"),
        ("Tumor", "Controls"),
        ("HCC", "NAT"),
        ("T", "N"),
        ("Non-small cell lung cancer", "Normal"),
        ("Triple negative", "Healthy"),
        ("Cancer", "Polyp"),
    ],
)
def test_the_reference_class_is_not_the_positive_one(positive, reference):
    data = replace(planted(), labels=(positive,) * 30 + (reference,) * 10)
    assert design_study(data, quick()).positive == positive


def test_a_rare_class_is_not_sacrificed():
    data = planted(400, 20, effect=1.2)
    data = data.take([*np.flatnonzero(data.y == "A"), *np.flatnonzero(data.y == "B")[:20]])
    common, rare = run(data, size=2).held_out.classes
    assert rare.sensitivity > 0.6 and common.sensitivity > 0.6


@pytest.mark.parametrize("preset", PRESETS)
def test_genes_can_be_required_excluded_and_restricted_to(preset):
    pool = tuple(f"g{i}" for i in range(20))
    lists = {"require": ("G50",), "exclude": ("G0", "nowhere"), "restrict": pool}
    result = run(planted(), preset=preset, independent=True, **lists)
    for panel in (result.panel, *(fold.panel for fold in result.held_out.folds)):
        assert panel[0] == "G50" and len(set(panel)) == 3
        assert all(0 < int(gene[1:]) < 20 for gene in panel[1:])
    assert any("nowhere" in note for note in result.notes)


@pytest.mark.parametrize(
    "lists",
    [
        {"require": "G0"},
        {"restrict": ("G0", "G1", "G2", "G3")},
        {"exclude": [f"G{i}" for i in range(9, 60)]},
    ],
)
def test_imposed_genes_are_held_out_only_if_declared(lists):
    result = run(planted(), permutations=True, **lists)
    assert (result.held_out, result.permutation_p, result.verdict_level) == (
        None,
        None,
        "not-held-out",
    )
    assert run(planted(), independent=True, **lists).held_out == result.not_held_out is not None


def test_a_list_of_ones_own_is_held_out_only_if_declared_independent():
    assert "not declared" in run(planted(), gene_list=("G57", "G58")).baselines[-1].doubt
    assert run(planted(), gene_list=("G57", "G58"), independent=True).baselines[-1].doubt is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"require": ("G1", "G2", "G3")}, "nothing to search"),
        ({"require": "G1", "exclude": "g1"}, "both required and excluded"),
        ({"require": "G100"}, "no gene named G100"),
        ({"gene_list": "G100"}, "no gene named G100"),
        ({"restrict": ("G1", "G2", "other")}, "2 may be chosen"),
    ],
)
def test_impossible_gene_lists_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        analyse(planted(), quick(**changes))


@pytest.mark.parametrize("text", ["TP53, MYC", "TP53 MYC\n", '"TP53"\r\n\r\n"MYC"', "TP53;\tMYC;"])
def test_gene_lists_are_read_as_people_paste_them(text):
    assert Settings.from_preset(exclude=split_genes(text)).exclude == ("TP53", "MYC")


def test_a_real_signal_passes_the_shuffles_when_each_batch_has_one_class():
    data = planted(48, effect=5)
    data = with_sheet(data, batch=[f"{label}{i % 6}" for i, label in enumerate(data.labels)])
    small = {"runs": 1, "population": 5, "generations": 1, "size": 2}
    assert run(data, split="batches", permutations=True, **small).permutation_p <= 0.05


def test_required_genes_and_short_lists_earn_no_stability():
    noise, lists = planted(40, 1000, effect=0), {"independent": True, "repeats": 4}
    assert run(noise, require=("G1", "G2", "G3", "G4"), size=5, **lists).stability.index < 0.5
    by_luck = {"algorithm": "random", "population": 1, "generations": 1, "runs": 1, "refine": False}
    restricted = run(noise, restrict=noise.genes[:8], size=5, **by_luck, **lists)
    assert abs(restricted.stability.index) < 0.15


def test_an_automatic_size_makes_do_with_few_genes():
    result = run(planted(n_genes=6), size="auto", require="G5", independent=True, size_curve=True)
    assert [point.size for point in result.size_curve.points] == [2, 3, 5]


def test_a_gene_that_varies_in_one_sample_does_not_end_the_validation():
    data = planted(n_genes=3)
    data.values[1:, 2] = 0
    assert run(data, baselines=True).held_out.balanced_accuracy > 0.9


def test_many_reference_genes_do_not_upset_the_warm_up():
    result = run(planted(), reference_genes=10, filter="f-score", ties="filter", validate=False)
    assert len(result.model.transform.references.genes) == 10
