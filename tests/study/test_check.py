"""The study check on made-up studies, whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, kruskal, mannwhitneyu

from gnr_core import Dataset, Settings, analyse
from gnr_core.data.gene_table import official_symbols
from gnr_core.errors import AmbiguityError
from gnr_core.evidence.confounding import check_confounder
from gnr_core.outcomes import Classes
from gnr_core.study import check_study, judge_assay
from gnr_core.study.batches import Suspect
from gnr_core.study.columns import controls
from gnr_core.study.summaries import association, indicators, quantile, ranks
from tests.synthetic import quick

SYMBOLS = tuple(sorted(official_symbols())[::37])
SEEDS = st.integers(0, 2**32 - 1)
FEW = settings(max_examples=12)


def logs(rng, n_samples=40, n_genes=120, effect=0.0):
    """The first half are cases, in which the first five genes are raised by `effect`."""
    values = rng.normal(rng.normal(8, 1.5, n_genes), 0.6, (n_samples, n_genes))
    values[: n_samples // 2, :5] += effect
    return values


def study(values, samples=None, assay=None, **sheet):
    n_samples, n_genes = values.shape
    genes = np.random.default_rng(0).permutation(SYMBOLS)[:n_genes].tolist()
    return Dataset(
        values=np.ascontiguousarray(values, dtype=float),
        samples=tuple(samples or (f"S{i}" for i in range(n_samples))),
        genes=tuple(genes),
        labels=tuple("case" if i < n_samples // 2 else "control" for i in range(n_samples)),
        sheet={name: tuple(map(str, cells)) for name, cells in sheet.items()},
        assay=assay,
    )


def with_column(data, name, values, at):
    genes = (*data.genes[:at], name, *data.genes[at:])
    return replace(data, values=np.insert(data.values, at, values, axis=1), genes=genes)


def run(data, **changes):
    return analyse(data, quick(size=5, runs=1, **changes), jobs=1)


def set_aside(data, **changes):
    is_gene = check_study(data, Settings.from_preset(**changes)).training.is_gene
    return {gene for gene, kept in zip(data.genes, is_gene, strict=True) if not kept}


@FEW
@given(SEEDS, st.floats(1.3, 20), st.sampled_from([0.03, 0.3, 5]), st.booleans())
def test_depth_alone_is_no_signal_and_hides_none(seed, ratio, depth, signal):
    rng = np.random.default_rng(seed)
    rates = depth * 2 ** logs(rng, 100, effect=1.5 * signal)
    rates[:50, :] *= ratio
    result = run(study(rng.poisson(rates)))
    assert result.model.cleaning.assay == "counts"
    accuracy = result.held_out.balanced_accuracy
    assert accuracy > 0.8 if signal else accuracy < 0.68


@FEW
@given(SEEDS, st.sampled_from(["log-scale", "intensities", "ct"]), st.floats(0.3, 3))
def test_a_shift_of_every_gene_is_no_signal(seed, assay, shift):
    values = logs(np.random.default_rng(seed), 100)
    values[:50] += shift
    cycles = np.where(values > 6.5, 38 - values, 999)  # Faint genes drop out more in controls.
    values = {"log-scale": values, "intensities": 2**values, "ct": cycles}[assay]
    result = run(study(values))
    assert result.model.cleaning.assay == assay and result.model.transform.levelling
    assert result.held_out.balanced_accuracy < 0.68


def test_a_published_method_keeps_its_preprocessing_and_loses_its_verdict():
    values = logs(np.random.default_rng(0))
    values[:20] += 1
    result = run(study(values), preset="gnr")
    assert not result.model.transform.levelling and result.verdict_level == "confounded"


NAMINGS = {
    "suffix": lambda subject, copy: f"P{subject}.Rep{copy + 1}",
    "letter": lambda subject, copy: f"m{subject}{'abcdef'[copy]}",
    "repeated": lambda subject, copy: f"P{subject}" + (f"_{copy}" if copy else ""),
}


@given(
    SEEDS,
    st.integers(6, 25),
    st.integers(2, 6),
    st.sampled_from([*NAMINGS, "column", "values"]),
    st.sampled_from(["Tier", "cage no.", "who", "X7", "Line"]),
)
def test_replicates_are_one_patient_however_they_are_marked(seed, per_class, copies, mark, heading):
    rng = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(2 * per_class), copies)
    values = logs(rng, 2 * per_class)[subjects]
    values += rng.normal(0, 0.35 if mark == "values" else 0.7, values.shape)
    names = [NAMINGS[mark](s, i % copies) for i, s in enumerate(subjects) if mark in NAMINGS]
    sheet = {heading: subjects + 100} if mark == "column" else {}
    patients = check_study(study(values, names, **sheet)).training.patients
    assert len(set(patients)) == len(set(zip(patients, subjects, strict=True))) == 2 * per_class


@given(SEEDS, st.integers(6, 60), st.sampled_from(["{c}_{i}", "{c}_rep{i}", "A{t}{l}", "b{t}-{i}"]))
def test_different_patients_are_not_merged_by_their_names(seed, per_class, pattern):
    names = [
        pattern.format(c="TN"[i // per_class], i=i, t=i // 4, l="ABCD"[i % 4])
        for i in range(2 * per_class)
    ]
    data = study(logs(np.random.default_rng(seed), 2 * per_class, effect=2), names)
    assert len(set(check_study(data).training.patients)) == 2 * per_class


LEVELS = [("R1", "R2"), ("04/03/2021", "11/03/2021"), ("north", "south"), ("1", "2"), ("A", "B")]


@settings(max_examples=20)
@given(SEEDS, st.sampled_from(["Charge", "operator", "kit", "V3"]), st.sampled_from(LEVELS))
def test_a_batch_effect_is_confounded_under_any_heading(seed, heading, levels):
    rng = np.random.default_rng(seed)
    batch = np.repeat([0, 1, 0, 1], [27, 3, 3, 27])
    values = logs(rng, 60) + batch[:, None] * rng.normal(0, 0.8, 120)
    assert run(study(values, **{heading: np.take(levels, batch)})).verdict_level == "confounded"


@FEW
@given(SEEDS, st.sampled_from(["plate", "smoker", "stage", "V3"]))
def test_a_real_signal_survives_a_column_that_goes_with_it(seed, heading):
    column = np.repeat(["a", "b", "a", "b"], [24, 6, 6, 24])
    result = run(study(logs(np.random.default_rng(seed), 60, effect=1.5), **{heading: column}))
    assert result.verdict_level == "signal"
    assert any(heading in finding.names for finding in result.findings)


@given(
    SEEDS, st.sampled_from([-1, -9, -99, -666, -999, -9999, 99, 999, 9999]), st.floats(0.002, 0.2)
)
def test_a_code_for_a_missing_value_becomes_a_gap(seed, code, share):
    rng = np.random.default_rng(seed)
    values = logs(rng)
    gaps = rng.random(values.shape) < share
    gaps[[3, 30], [7, 8]] = True
    checked = check_study(study(np.where(gaps, code, values)))
    assert checked.cleaning.assay == "log-scale"
    np.testing.assert_array_equal(checked.data.values, np.where(gaps, np.nan, values))


@pytest.mark.parametrize("assay", ["counts", "intensities", "log-scale", "ct"])
def test_a_failed_sample_is_left_out_by_name_unless_it_is_kept(assay):
    rng = np.random.default_rng(0)
    values = logs(rng)
    values, failed = {
        "counts": (rng.poisson(2**values), rng.poisson(0.3, 120)),
        "intensities": (2**values, rng.uniform(1, 3, 120)),
        "log-scale": (values, rng.normal(2, 0.1, 120)),
        "ct": (38 - values, np.where(np.arange(120) < 5, 33, 999)),
    }[assay]
    values[4] = failed
    data = study(values, assay=assay)
    checked = check_study(data)
    assert 4 not in checked.training.rows and len(checked.training) == 39
    assert [each.names for each in checked.findings if each.topic == "samples"] == [("S4",)]
    assert len(check_study(data, Settings.from_preset(keep="S4")).training) == 40


def test_ct_is_asked_about_and_then_runs_in_the_direction_of_expression():
    cycles = 36 - logs(np.random.default_rng(0), effect=2)
    with pytest.raises(AmbiguityError) as question:
        check_study(study(cycles))
    assert question.value.option == "assay"
    result = run(study(cycles, assay="ct"))
    values = np.array(result.cohort.panel_values)
    assert np.all(values[:20].mean(axis=0) > values[20:].mean(axis=0))
    assert result.model.calls(cycles).tolist() == [0] * 20 + [1] * 20


@given(SEEDS, st.sampled_from([0.02, 1, 100]), st.floats(1e3, 1e9))
def test_no_one_cell_or_column_decides_the_assay(seed, depth, wild):
    rng = np.random.default_rng(seed)
    values = logs(rng)
    kinds = {"log-scale": values, "counts": 1.0 * rng.poisson(depth * 2**values)}
    for assay, each in (kinds | {"intensities": 2**values}).items():
        each[:, 3], each[5, 9] = rng.uniform(-wild, wild, 40), wild
        assert judge_assay(each) == assay


@pytest.mark.parametrize("at", [0, 60, 120])
@pytest.mark.parametrize("name", ["PSA", "CRP", "serum ferritin", "flag"])
def test_a_column_that_is_no_gene_is_set_aside_wherever_it_stands(name, at):
    rng, cases = np.random.default_rng(0), np.arange(40) < 20
    column = cases if name == "flag" else np.exp(rng.normal(2 + 2 * cases, 0.6)).round(1)
    data = with_column(study(logs(rng).round(2)), name, column, at)
    assert set_aside(data) == {name} and not set_aside(data, keep=name)


def test_an_alias_with_the_values_of_a_gene_is_asked_about_only_beside_the_genes():
    rng = np.random.default_rng(0)
    data, column = study(logs(rng)), rng.normal(np.repeat([10, 8], 20), 0.6)
    assert not set_aside(with_column(data, "HER2", column, 60))
    with pytest.raises(AmbiguityError, match="HER2"):
        check_study(with_column(data, "HER2", column, 120))


def test_a_name_of_another_kind_is_set_aside_among_identifiers():
    data = study(logs(np.random.default_rng(0)))
    genes = tuple(f"ENSG{at:011}" for at in range(119))
    assert set_aside(replace(data, genes=(*genes, "CA125"))) == {"CA125"}


def test_controls_are_told_from_genes_with_like_names():
    others = ("AFFX-BioB-5_at", "ERCC-00002", "control_3", "POS_F(0.125)", "NegControl2", "REV__P1")
    genes = ("ERCC1", "AFF1", "CONTROLLED", "CTRL", "REV1", "NEGR1", "LIG1", "POSTN")
    assert controls(others + genes).tolist() == [True] * len(others) + [False] * len(genes)


def test_normal_tissue_does_not_take_its_tumours_outcome():
    names = [f"TCGA-AB-{i:04}-{'11' if i % 10 == 0 else '01'}" for i in range(40)]
    assert len(check_study(study(logs(np.random.default_rng(0)), names)).training) == 36


def test_a_survival_column_is_not_taken_for_classes():
    data = study(logs(np.random.default_rng(0)), **{"OS.time": np.arange(1, 41) * 31.5})
    checked = check_study(replace(data, label_column="OS", labels=("1", "0") * 20))
    assert (checked.outcome.kind, checked.outcome.time) == ("survival", "OS.time")
    assert checked.training.outcome.event.tolist() == [True, False] * 20


@given(SEEDS)
def test_summaries_equal_numpys_and_scipys(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((30, 8)) < 0.2, np.nan, rng.normal(size=(30, 8)))
    assert quantile(values, 0.3) == pytest.approx(np.nanquantile(values, 0.3, axis=0))
    first, second = rng.permutation(np.arange(60) % 3), rng.permutation(np.arange(60) % 4)
    numbers = rng.integers(0, 20, 60).astype(float)
    expected = kruskal(*(numbers[first == code] for code in range(3))).pvalue
    assert association(ranks(numbers), indicators(first)).p == pytest.approx(expected)
    chi_squared = chi2_contingency(indicators(first).T @ indicators(second)).statistic
    strength = association(indicators(first), indicators(second)).strength
    assert strength == pytest.approx(np.sqrt(chi_squared / 60 / 2))


@given(SEEDS)
def test_the_concordance_within_batches_is_mann_and_whitneys(seed):
    scores, y = np.random.default_rng(seed).random(40), np.arange(40) % 2
    suspect = Suspect("batches", np.arange(40) // 20 * 1.0, ordered=False)
    probabilities, outcome = np.column_stack([1 - scores, scores]), Classes(y, ("A", "B"))
    found = check_confounder(suspect, probabilities, outcome, np.arange(40))
    halves = [mannwhitneyu(each[1::2], each[::2]).statistic for each in scores.reshape(2, 20)]
    assert found.within == pytest.approx(sum(halves) / 200)


def test_values_that_saturate_are_no_code():
    values = np.random.default_rng(0).standard_t(2, (40, 120)).clip(-20, 20) / 10
    assert not check_study(study(values)).cleaning.codes


@pytest.mark.parametrize("floor", [0, 1.3])
def test_a_shift_is_no_signal_where_faint_genes_sit_at_a_floor(floor):
    values = logs(np.random.default_rng(1), 80) - 6.5
    values[:40] += 1
    assert run(study(values.clip(floor))).verdict_level != "signal"


@pytest.mark.parametrize("artefact", ["stretch", "background", "dropout"])
@pytest.mark.parametrize("effect", [0, 4])
def test_a_shift_that_follows_the_abundance_is_told_from_a_signal(artefact, effect):
    rng = np.random.default_rng(0)
    values, cases = logs(rng, 80, 400, effect), np.arange(80)[:, None] < 40
    if artefact == "dropout":
        reads = rng.poisson(2**values * np.where(cases, 0.003, 0.03))
        values = np.log2(reads / reads.sum(axis=1, keepdims=True) * 1e6 + 1)
    else:
        stretched, lifted = 8 + (values - 8) * 1.2, np.log2(2**values + 60)
        values = np.where(cases, stretched if artefact == "stretch" else lifted, values)
    assert run(study(values)).verdict_level == ("signal" if effect else "confounded")


@pytest.mark.parametrize(
    ("heading", "cells", "confounded"),
    [
        ("injected", np.arange(60) + 1, True),
        ("gemessen", 44_000 + np.arange(60) // 2, True),
        ("platform", ["HiSeq"] * 30 + ["NovaSeq"] * 30, True),
        ("batch", ["b1"] * 30 + [""] * 30, True),
        ("date of birth", [f"{1940 + i}-01-02" for i in range(60)], False),
        ("study_group", ["ill"] * 30 + ["well"] * 30, False),
        ("code", [1] * 30 + [2] * 30, False),
    ],
)
def test_a_column_that_gives_the_class_away_is_a_batch_unless_it_describes_the_patient(
    heading, cells, confounded
):
    rng = np.random.default_rng(0)
    values = logs(rng, 60) + np.arange(60)[:, None] / 20 * rng.normal(size=120)
    level = run(study(values, **{heading: cells}), replicates=False).verdict_level
    assert level == ("confounded" if confounded else "signal")


def test_a_time_course_is_tied_to_its_patients_despite_a_strong_effect_of_time():
    rng, subjects, times = np.random.default_rng(0), np.arange(80) // 4, np.arange(80) % 4
    values = logs(rng, 20)[subjects] + rng.normal(0, 1.5, (4, 120))[times]
    names = [f"Pt{subject}_{6 * time}h" for subject, time in zip(subjects, times, strict=True)]
    checked = check_study(study(values + rng.normal(0, 0.5, values.shape), names))
    assert checked.training.patients.tolist() == subjects.tolist()


def test_a_sample_that_was_never_logged_is_left_out():
    values = logs(np.random.default_rng(0))
    values[7] = 2 ** values[7]
    assert 7 not in check_study(study(values)).training.rows


def test_subtypes_are_not_patients_when_everyone_had_the_event():
    rng, kinds = np.random.default_rng(0), np.arange(60) % 4
    values = logs(rng, 60) + rng.normal(0, 0.5, (4, 120))[kinds]
    sheet = {"months": rng.exponential(20, 60) + 1, "dead": [1] * 60, "region": kinds + 2}
    checked = check_study(study(values, **sheet), Settings(time="months", event="dead"))
    assert len(set(checked.training.patients)) == 60


def test_whole_numbers_among_estimated_counts_are_genes():
    rng = np.random.default_rng(0)
    values = (2 ** logs(rng)).round(2)
    faint = np.argsort(values.mean(axis=0))[:30]
    values[:, faint] = values[:, faint].round()
    data = with_column(study(values, assay="counts"), "MT-CO1", rng.poisson(90_000, 40), 50)
    assert check_study(data).training.is_gene.all()
