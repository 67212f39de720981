"""Survival, measurements and covariates in new samples."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from sksurv.metrics import concordance_index_censored

from gnr_core import InputError, load_model, predict, read_samples, save_model
from gnr_core.cli import main
from gnr_core.prediction import model_json
from gnr_core.reading import Upload
from tests.prediction.cohorts import changed, cohort, fit, only, prognostic

TRAINING, NEW = prognostic(1), prognostic(2)
TIME, EVENT, DOSE = (np.array(NEW.sheet[name], float) for name in ("OS.months", "OS", "dose"))
KNOWN = ("Age at entry", "stage")


@pytest.fixture(scope="module")
def survival():
    return fit(TRAINING)


@pytest.fixture(scope="module")
def dose():
    return fit(TRAINING, measurement="dose")


@pytest.fixture(scope="module")
def adjusted():
    return fit(TRAINING, covariates=KNOWN)


def with_sheet(**columns):
    return replace(NEW, sheet=columns)


def upload(data, **columns):
    return Upload("new.csv", data.X.assign(**columns).to_csv(index_label="sample").encode())


def test_one_patient_gets_what_they_get_in_company(survival, dose):
    table = predict(survival, NEW).table()
    assert list(table)[1:6] == ["predicted", "risk", "event_free", "time", "event"]
    assert table.risk.corr(table.event_free, "spearman") == pytest.approx(-1)
    assert table.groupby("predicted").risk.mean().idxmax() == "High risk"
    alone = predict(survival, NEW.take([3]))
    assert alone.validation is None
    assert alone.table().iloc[0, :4].tolist() == table.iloc[3, :4].tolist()
    assert predict(dose, NEW.take([3])).calls == pytest.approx([dose.calls(NEW.values)[3]])


def test_a_cohort_is_validated_as_the_oracles_do(survival, dose):
    found = predict(survival, NEW)
    expected = concordance_index_censored(EVENT == 1, TIME, found.estimates["risk"])[0]
    assert found.validation.metric.value == pytest.approx(expected) and expected > 0.7
    found = predict(dose, NEW)
    explained = 1 - np.mean((DOSE - found.calls) ** 2) / DOSE.var()
    assert found.validation.metric.value == pytest.approx(explained) and explained > 0.5


def test_other_headings_codes_and_units_give_the_same_validation(survival):
    expected, words = predict(survival, NEW).validation, np.where(EVENT, "Dead", "Alive")
    for data, named in (
        (with_sheet(os_days=TIME * 365.25 / 12, vital_status=words), {}),
        (with_sheet(OS_Months=TIME, os=words), {}),
        (with_sheet(OS_Months=TIME, os=EVENT + 1), {}),
        (with_sheet(a=TIME, b=1 - EVENT), {"time": "a", "event": "b", "event_value": "0"}),
    ):
        found = predict(survival, data, **named).validation
        assert (found.metric, found.auc) == (expected.metric, pytest.approx(expected.auc))


def test_times_that_seem_to_be_in_another_unit_check_no_chances(survival):
    found = predict(survival, with_sheet(time=TIME * 30, event=EVENT))
    assert "another unit" in found.warnings[-1] and found.validation.metric.value > 0.7
    assert {each.event_free for each in found.validation.groups} == {None}


def test_an_outcome_that_cannot_serve_stops_the_calls_only_if_it_was_named(survival):
    relapses = predict(survival, with_sheet(RFS_months=TIME, RFS_status=EVENT))
    assert relapses.validation is None and "predicts 'Overall survival'" in relapses.notes[0]
    negative = with_sheet(time=-TIME, event=EVENT)
    assert "a negative time" in predict(survival, negative).notes[0]
    with pytest.raises(InputError, match="a negative time"):
        predict(survival, negative, time="time")


@pytest.mark.parametrize("name", ["survival", "dose"])
def test_the_checks_of_classes_hold(name, request):
    model = request.getfixturevalue(name)
    assert predict(model, TRAINING).validation is None
    assert predict(model, TRAINING).in_training.all()
    with pytest.raises(InputError, match="another scale"):
        predict(model, changed(NEW, np.exp2))
    with pytest.raises(InputError, match="takes no prevalence"):
        predict(model, NEW, prevalence={"High risk": 0.1})
    crossed = predict(model, changed(NEW, lambda x: 1.5 * x - 9), standardise_cohort=True)
    assert crossed.validation.metric.value > 0.5 and all("standardised" in f for f in crossed.flags)
    few = only(NEW, model.genes)
    assert predict(model, changed(few, lambda x: x + 0.5)).shifted.all()
    sickest = predict(model, few.take(model.calls(NEW.values).argsort()[-40:].tolist()))
    assert not sickest.shifted.any() and sickest.unlike.mean() < 0.1
    flags = predict(structs.replace(model, verdict_level="no-gain"), NEW).flags
    assert all("not shown to add" in flag for flag in flags)


def test_normal_tissue_is_flagged_and_validates_no_prognosis(survival):
    names = [f"TCGA-AB-{row:04}-{'11' if row < 9 else '01'}" for row in range(NEW.n_samples)]
    found = predict(survival, replace(NEW, samples=tuple(names)))
    assert ["normal tissue" in flag for flag in found.flags] == (~found.validated).tolist()
    assert found.validation.n_patients == NEW.n_samples - 9


def test_a_swapped_outcome_is_worse_than_guessing(dose):
    assert all("worse than guessing" in f for f in predict(dose, with_sheet(dose=-DOSE)).flags)


def test_covariates_are_found_among_the_genes_under_another_spelling(adjusted):
    file = upload(NEW.take([0]), AGE_AT_ENTRY=NEW.sheet[KNOWN[0]][0], Stage=NEW.sheet["stage"][0])
    found = predict(adjusted, read_samples(adjusted, file).dataset)
    assert found.estimates["risk"] == pytest.approx(predict(adjusted, NEW).estimates["risk"][:1])
    with pytest.raises(InputError, match="needs each sample's 'Age at entry'"):
        predict(adjusted, with_sheet(stage=NEW.sheet["stage"]))


def test_no_odd_covariate_passes_in_silence(adjusted):
    ages, stages = ["60", "", "21900", "5", "old", "60"], [" ii", "I", "I", "I", "I", "IV"]
    data = replace(NEW.take(range(6)), sheet=dict(zip(KNOWN, (ages, stages), strict=True)))
    found = predict(structs.replace(adjusted, verdict_level="signal"), data)
    assert [call is not None for call in found.calls] == [True, True, False, False, False, False]
    assert found.flags[:2] == ("", "called without Age at entry")
    assert np.isnan(found.estimates["risk"][2:]).all()
    with pytest.raises(InputError, match="'21900', where training had 40 to 79"):
        predict(adjusted, data.take([2]))


def test_classes_take_covariates_too():
    training, new = (replace(cohort(seed), sheet={"age": range(30, 75)}) for seed in (1, 2))
    model = load_model(Upload("m.json", model_json(fit(training, covariates=("age",)))))
    data = read_samples(model, upload(new, Age=new.sheet["age"], diagnosis=new.y)).dataset
    assert predict(model, data).validation.balanced_accuracy > 0.9
    with pytest.raises(InputError, match="needs each sample's 'age'"):
        predict(model, cohort(2))


def test_a_gene_is_not_taken_for_the_measurement_of_its_name():
    model = fit(replace(TRAINING, sheet={"G1": TRAINING.sheet["dose"]}), measurement="G1")
    data = read_samples(model, upload(NEW)).dataset
    assert "G1" in data.genes and predict(model, data).validation is None


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("classifier.link.cuts", [1.0, 0.0]),
        ("classifier.link.deviation", 0),
        ("classifier.link.baseline", -1),
        ("classifier.link", {"outcome": "classes"}),
        ("classifier.weights", [[1.0] * 5]),
        ("classifier.covariate_scaling.deviations", [0.0] * 4),
        ("outcome.unit", "moons"),
        ("covariates", []),
        ("classes", ["Low risk", "High risk"]),
        ("profile.ranges", []),
        ("profile.class_sizes", []),
    ],
)
def test_a_damaged_regression_is_refused(adjusted, place, value):
    inner = fields = json.loads(model_json(adjusted))
    *outer, last = place.split(".")
    for name in outer:
        inner = inner[name]
    inner[last] = value
    with pytest.raises(InputError, match="damaged"):
        load_model(Upload("model.json", json.dumps(fields).encode()))


def test_the_command_validates_columns_that_stand_in_the_matrix(survival, dose, tmp_path, capsys):
    model, matrix, out = (str(tmp_path / name) for name in ("m.json", "new.csv", "calls.csv"))
    NEW.X.assign(t1=TIME, e1=EVENT, d1=DOSE).to_csv(matrix, index_label="sample")
    for each, named, column in (
        (survival, ["--time=t1", "--event=e1", "--event-value=1"], "risk"),
        (dose, ["--measurement=d1"], "predicted"),
    ):
        save_model(each, model)
        assert main(["predict", model, matrix, "--out", out, *named]) == 0
        metric = predict(each, NEW).validation.metric
        assert f"{metric.name} {metric.text(fine=True)}" in capsys.readouterr().out
        assert pd.read_csv(out)[column].to_numpy() == pytest.approx(each.calls(NEW.values))
