import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.metrics import concordance_index_censored

from gnr_core import InputError, PanelClassifier, PanelRegressor, PanelSurvival, Settings, analyse
from gnr_core.estimators import DoubtfulCallWarning
from tests.prediction.cohorts import cohort, prognostic
from tests.synthetic import planted

SMALL = {"runs": 1, "population": 20, "generations": 3}


@parametrize_with_checks(
    [PanelClassifier(), PanelClassifier(2, preset="gnr", options=SMALL), PanelRegressor()]
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("preset", ["recommended", "gnr"])
def test_it_finds_planted_genes_by_name_and_as_the_analysis_does(preset):
    data = planted(60, 40, 3, effect=4)
    model = PanelClassifier(n_genes=3, preset=preset, random_state=7).fit(data.X, data.y)
    result = analyse(data, Settings.from_preset(preset, size=3, seed=7, validate=False))
    assert model.genes_ == list(result.panel)
    assert len(set(model.genes_) & {"G0", "G1", "G2"}) >= 2
    fresh = planted(90, 40, 3, effect=4, seed=1)
    assert model.score(fresh.X, fresh.y) > 0.85


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("classifier", "twin"),
    [
        ("svm", SVC(kernel="linear", tol=1e-6)),
        ("logistic", LogisticRegression(tol=1e-8)),
    ],
)
def test_the_locked_model_calls_as_scikit_learn_does(classifier, twin, n_classes):
    data, fresh = (planted(n, 20, n_classes, effect=1, seed=n) for n in (41, 300))
    options = SMALL | {"classifier": classifier}
    model = PanelClassifier(4, random_state=0, options=options).fit(data.X, data.y)
    scaler = StandardScaler().fit(data.X[model.genes_])
    weights = 0.3 * compute_sample_weight("balanced", data.y) if classifier == "logistic" else None
    twin.fit(scaler.transform(data.X[model.genes_]), data.y, sample_weight=weights)
    expected = twin.predict(scaler.transform(fresh.X[model.genes_]))
    assert np.array_equal(model.predict(fresh.X), expected)


def test_cross_validation_of_noise_stays_near_chance():
    noise = [planted(60, 300, effect=0, seed=seed) for seed in range(10)]
    model = PanelClassifier(random_state=0, options=SMALL)
    assert np.mean([model.fit(data.X, data.y).search_score_ for data in noise]) > 0.75
    assert np.mean([cross_val_score(model, data.X, data.y) for data in noise]) < 0.58


def test_gaps_and_unlabelled_samples_are_accepted():
    data = planted()
    X, y = data.values.copy(), data.y
    X[::3, 0], y[:4] = np.nan, None
    model = PanelClassifier(2, random_state=0).fit(X, y)
    assert model.classes_.tolist() == ["A", "B"]
    with pytest.warns(DoubtfulCallWarning, match="no value: 14 samples"):
        assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_numbers_serve_as_gene_names_and_as_classes_with_gaps():
    data = planted(effect=6)
    X, y = data.X.set_axis(range(7000, 7060), axis=1), [None, *(data.y[1:] == "A").astype(int)]
    model = PanelClassifier(2, random_state=0).fit(X, y)
    assert (sorted(model.genes_), model.classes_.tolist()) == (["7000", "7001"], [0, 1])
    with pytest.raises(ValueError, match="named 'x'"):
        model.fit(X.set_axis(["x"] * 60, axis=1), y)
    with pytest.raises(ValueError, match="'groups'"):
        PanelClassifier(options={"groups": "patient"}).fit(X, y)


def test_new_rows_get_the_checks_of_predict():
    old, new = cohort(1), cohort(2)
    model = PanelClassifier(random_state=0).fit(old.X, old.y)
    assert model.score(new.X, new.y) > 0.9
    with pytest.raises(InputError, match="another scale"):
        model.predict(2**new.X)
    X = new.X.copy()
    X.iloc[3] = np.nan
    with pytest.warns(DoubtfulCallWarning, match="No call.*'lab2-S3'"):
        assert model.predict_proba(X)[3] == pytest.approx([1 / 3] * 3)
    X = new.X.copy()
    X[model.genes_] += 0.5
    with pytest.warns(DoubtfulCallWarning) as caught:
        model.predict(X)
    assert "all higher" in str(caught[0].message)


def test_fit_checks_the_study_as_the_analysis_does():
    data = cohort(1)
    data.values[data.y == "A"] += 1
    data.values[::7, 3] = -999
    model = PanelClassifier(random_state=3).fit(data.X, data.y)
    result = analyse(data, Settings(seed=3, validate=False), jobs=1)
    assert model.model_.transform.levelling and model.model_.cleaning.codes == (-999,)
    assert (model.genes_, model.findings_) == (list(result.panel), result.findings)


def test_numbered_classes_keep_their_own_order():
    data = planted(60, 40, 3, effect=6)
    y = np.array([{"A": 10, "B": 2, "C": 3}[label] for label in data.labels])
    model = PanelClassifier(3, random_state=0).fit(data.values, y)
    assert np.array_equal(model.predict(data.values), y)
    assert np.array_equal(model.classes_[model.predict_proba(data.values).argmax(axis=1)], y)


def outcomes_of(data):
    time, event, dose = (np.array(data.sheet[name], float) for name in ("OS.months", "OS", "dose"))
    return np.rec.fromarrays([event == 1, time], names="died,after"), dose


def test_survival_and_measurements_find_the_panel_of_the_analysis():
    data = prognostic(1)
    y, dose = outcomes_of(data)
    for kind, target, named in ((PanelSurvival, y, None), (PanelRegressor, dose, "dose")):
        settings = Settings.from_preset(size=4, seed=7, validate=False, measurement=named)
        model, result = kind(4, random_state=7).fit(data.X, target), analyse(data, settings, jobs=1)
        assert model.genes_ == list(result.panel)
        assert model.predict(data.X) == pytest.approx(result.model.calls(data.values))


def test_the_survival_score_is_harrells_c_and_both_can_be_cross_validated():
    data, fresh = prognostic(1), prognostic(2)
    (y, dose), new = outcomes_of(data), outcomes_of(fresh)[0]
    model = PanelSurvival(5, random_state=0).fit(data.X, y)
    expected = concordance_index_censored(new.died, new.after, model.predict(fresh.X))[0]
    assert model.score(fresh.X, new) == pytest.approx(expected)
    assert cross_val_score(model, data.X, y, cv=3).mean() > 0.65
    assert cross_val_score(PanelRegressor(random_state=0), data.X, dose, cv=3).mean() > 0.5


def test_survival_needs_the_event_and_then_the_time():
    data = prognostic(1)
    y = outcomes_of(data)[0]
    for wrong in (y.after, np.rec.fromarrays([y.after, y.died])):
        with pytest.raises(InputError, match="structured array"):
            PanelSurvival().fit(data.X, wrong)
    y.died[:] = True
    assert len(PanelSurvival(random_state=0).fit(data.X, y).genes_) == 5
