from dataclasses import replace

import pytest

from gnr_core import InputError, predict, read_samples
from gnr_core.prediction.transfer import plan_transfer
from gnr_core.reading import Upload
from tests.prediction.cohorts import cohort, fit

OURS = ("ERBB2", "ESR1", "MKI67", "PGR", "SEPT9")
THEIRS = ("HER2", "ENSG00000091831.24", "MKI67", "NR3C3", "SEPTIN9")


def named(data, names):
    return replace(data, genes=(*names, *data.genes[len(names) :]))


@pytest.fixture(scope="module", params=["log", "counts"])
def case(request):
    training, new = (named(cohort(seed, kind=request.param), OURS) for seed in (1, 2))
    return fit(training, restrict=OURS, keep=OURS), new


def test_other_names_give_the_same_calls_and_are_listed(case):
    model, new = case
    file = Upload("new.csv", named(new, THEIRS).X.T.to_csv().encode())
    called = predict(model, read_samples(model, file).dataset)
    assert called.probabilities == pytest.approx(predict(model, new).probabilities)
    (note,) = (each for each in called.notes if "another name" in each)
    assert "'HER2' for 'ERBB2'" in note and "'SEPTIN9' for 'SEPT9'" in note and "MKI67" not in note


@pytest.mark.parametrize("second", ["CD340", "HER2_1"])
def test_two_columns_that_fit_are_not_chosen_between(case, second):
    model, new = case
    with pytest.raises(InputError, match=r"lacks 1 of .*'ERBB2'"):
        predict(model, named(new, (*THEIRS, second)))


def test_a_transfer_matches_them_too(case):
    model, new = case
    data, settings = plan_transfer(model, named(new, THEIRS))
    assert set(settings.origin.genes) == set(OURS) and "'HER2' for 'ERBB2'" in data.notes[-1]
