"""No wrong call goes out unflagged, and no sound one is flagged without cause."""

from dataclasses import replace
from typing import get_args

import msgspec
import numpy as np
import pytest

from gnr_core import InputError, load_model, predict, read_samples
from gnr_core.errors import AmbiguityError
from gnr_core.outcomes.levels import Level
from gnr_core.prediction import expected_values, model_json
from gnr_core.reading import Upload
from tests.prediction.cohorts import blank, changed, cohort, fit, only
from tests.synthetic import planted


def with_verdict(model, level="signal"):
    return msgspec.structs.replace(model, verdict_level=level)


def unlabelled(data):
    return replace(data, labels=(None,) * data.n_samples)


def of_class(data, name):
    return data.take(np.flatnonzero(data.y == name).tolist())


def as_ct(data, assay=None):
    loading = np.random.default_rng(0).normal(0, 0.1, (data.n_samples, 1))
    return replace(data, values=35 - data.values + loading, assay=assay)


def accuracy(found, data):
    return np.mean(np.array(found.calls) == data.y)


@pytest.fixture(scope="module")
def ct_model():
    return load_model(Upload("m", model_json(fit(as_ct(cohort(1), "ct")))))


def test_a_prevalence_changes_neither_calls_nor_validation():
    model, new = fit(planted(effect=1), size=3), planted(200, effect=1, seed=1)
    plain, rare = predict(model, new), predict(model, new, prevalence={"B": 0.02})
    assert (rare.calls, rare.validation) == (plain.calls, plain.validation)
    assert plain.calls == tuple(model.classes[code] for code in model.calls(new.values))
    overturned = np.sum((np.array(rare.calls) == "B") & (rare.probabilities[:, 1] < 0.5))
    assert overturned > 20 and f"than the call for {overturned} samples" in " ".join(rare.notes)


@pytest.mark.parametrize("level", sorted(set(get_args(Level)) - {"signal"}))
def test_every_call_carries_a_verdict_that_is_not_signal(model, level):
    found = predict(with_verdict(model, level), cohort(2))
    assert all(f"(verdict: {level})" in flag for flag in found.table()["flag"])


def test_a_good_verdict_raises_no_flag_and_a_missing_one_only_a_note(model):
    good, silent = (predict(with_verdict(model, each), cohort(2)) for each in ("signal", None))
    assert good.flags == silent.flags and np.mean(list(map(bool, good.flags))) < 0.1
    assert "does not record" in silent.notes[-1] and len(silent.notes) == len(good.notes) + 1


@pytest.mark.parametrize("kind", ["log", "intensities", "counts"])
@pytest.mark.parametrize("assay", [None, "ct", "log-scale"])
@pytest.mark.parametrize("whole", [True, False])
def test_ct_gets_right_calls_or_none_from_another_assays_model(models, kind, assay, whole):
    model, new = models[kind], as_ct(cohort(2), assay)
    new = new if whole else only(new, model.genes)
    with pytest.raises(InputError, match=r"another scale|library size|reversed"):
        predict(model, new)
    if assay == "ct":
        assert accuracy(predict(model, new, standardise_cohort=True), new) > 0.9
    elif whole or not assay:
        with pytest.raises(AmbiguityError, match="Ct"):
            predict(model, new, standardise_cohort=True)
    else:
        found = predict(model, new, standardise_cohort=True)
        assert all("worse than guessing" in flag for flag in found.flags)


def test_reversed_values_are_noticed_outside_the_range_of_ct(models):
    with pytest.raises(AmbiguityError, match="reversed"):
        predict(models["counts"], changed(cohort(2), np.negative), standardise_cohort=True)


@pytest.mark.parametrize("assay", [None, "ct"])
def test_a_ct_model_calls_ct_at_any_loading(ct_model, assay):
    new = changed(as_ct(cohort(2), assay), lambda x: x + np.linspace(-2, 2, 45)[:, None])
    new.values[::9, 200] = 999
    found = predict(with_verdict(ct_model), new)
    assert accuracy(found, new) > 0.9 and np.mean(list(map(bool, found.flags))) < 0.1
    assert found.probabilities == pytest.approx(ct_model.predictions(new.values))
    assert predict(ct_model, new.take([3])).calls == found.calls[3:4]
    assert accuracy(predict(ct_model, new, standardise_cohort=True), new) > 0.9
    assert expected_values(ct_model).startswith("Ct values of all genes")


@pytest.mark.parametrize("kind", ["log", "intensities", "counts"])
def test_a_ct_model_calls_other_assays_only_standardised(ct_model, kind):
    new = cohort(2, kind=kind)
    with pytest.raises(InputError, match="does not seem to hold Ct"):
        predict(ct_model, new)
    assert accuracy(predict(ct_model, new, standardise_cohort=True), new) > 0.9


def test_a_ct_model_reads_wells_as_ct_and_still_judges_the_values(ct_model):
    def read(frame):
        file = Upload("new.csv", frame.to_csv(index_label="sample").encode())
        return read_samples(ct_model, file).dataset

    wells = as_ct(cohort(2)).X.astype(object)
    wells.iloc[0, 200] = "not detected"
    assert all(predict(ct_model, read(wells)).calls)
    with pytest.raises(InputError, match="does not seem to hold Ct"):
        predict(ct_model, read(cohort(2).X))


def test_a_levelled_model_needs_half_of_its_level_genes(ct_model):
    new, others = as_ct(cohort(2)), set(ct_model.transform.levelling.genes) - set(ct_model.genes)
    with pytest.raises(InputError, match="needs half"):
        predict(ct_model, only(new, ct_model.genes))
    fewer = only(new, sorted({*new.genes[::2], *new.genes[1::4], *ct_model.genes}))
    assert accuracy(predict(ct_model, fewer), new) > 0.9
    found = predict(ct_model, blank(new, [0], others))
    assert found.flags[0] == "no call: overall level incomplete" and all(found.calls[1:])


def test_only_known_classes_vouch_for_a_standardised_cohort(model):
    new, model = cohort(2), with_verdict(model)
    skewed = new.take([*np.flatnonzero(new.y == "A"), *np.flatnonzero(new.y == "B")[:2]])
    for data in (unlabelled(of_class(new, "B")), unlabelled(new), skewed):
        flags = predict(model, data, standardise_cohort=True).flags
        assert all(flag.startswith("standardised") for flag in flags)
    table = predict(model, new, standardise_cohort=True).table()
    assert not table["flag"].str.contains("standardised").any()
    assert table["assuming"].str.contains("standardised").all()


@pytest.mark.parametrize("shift", [-0.5, 0.5])
def test_a_shifted_panel_is_flagged_in_every_row(model, shift):
    few = only(cohort(2), model.genes)
    for data in (few, of_class(few, "A"), few.take(range(8))):
        assert not predict(model, data).shifted.any()
        flags = predict(model, changed(data, lambda x: x + shift)).flags
        assert all(f"all {'higher' if shift > 0 else 'lower'}" in flag for flag in flags)


def study(seed, names, people=0, noise=1.0, **sheet):
    """Noise, of which a part is each person's own."""
    data = planted(40, 200, effect=0, seed=seed)
    own = np.random.default_rng(100 + people).normal(size=(20, 200)).repeat(2, axis=0)
    samples = tuple(names(row // 2, row % 2) for row in range(40))
    sheet = {column: tuple(f(row // 2) for row in range(40)) for column, f in sheet.items()}
    labels = tuple("AB"[row // 2 % 2] for row in range(40))
    values = own + noise * data.values
    return replace(data, values=values, samples=samples, labels=labels, sheet=sheet)


@pytest.mark.parametrize(
    ("old", "new", "sheet", "noise"),
    [
        ("TCGA-AB-{:04}-0{}A", "TCGA.AB.{:04}.0{}B", {}, 9),
        ("old{}x{}", "new{}x{}", {"patient": "MRN{:06}".format}, 9),
        ("old{}x{}", "new{}x{}", {"patient": "P{}".format}, 1),
        ("old{}x{}", "new{}x{}", {"mouse": "m{}".format}, 1),
        ("M{}_rep{}", "M{}_rep3{}", {}, 1),
        ("M{}_a{}", "M{}_b{}", {}, 1),
        ("old{}x{}", "new{}x{}", {}, 0.2),
    ],
)
def test_a_training_patient_is_known_by_what_tied_their_samples(old, new, sheet, noise):
    model = fit(study(0, old.format, noise=noise, **sheet))
    found = predict(model, study(1, new.format, noise=noise, **sheet))
    assert found.in_training.all() and found.validation is None
    if noise < 9:  # Another laboratory may number its patients alike.
        others = predict(model, study(1, new.format, people=1, noise=noise, **sheet))
        assert not others.in_training.any() and others.validation.n_samples == 40


def test_a_format_1_model_that_may_have_learnt_ct_takes_only_ct():
    trained = fit(as_ct(cohort(1), "log-scale"), levelling="never")
    model, new = msgspec.structs.replace(trained, cleaning=None), as_ct(cohort(2), "ct")
    for standardise in (False, True):
        assert accuracy(predict(model, new, standardise_cohort=standardise), new) > 0.9
    with pytest.raises(InputError, match="does not record whether"):
        predict(model, cohort(2), standardise_cohort=True)
