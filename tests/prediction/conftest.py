import pytest

from tests.prediction.cohorts import cohort, fit


@pytest.fixture(scope="package")
def models():
    return {kind: fit(cohort(1, kind=kind)) for kind in ("log", "intensities", "counts")}


@pytest.fixture
def model(models):
    return models["log"]
