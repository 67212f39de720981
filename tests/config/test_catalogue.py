"""The catalogue and the implementations agree."""

from typing import get_args

import pytest

from gnr_core import Settings, analyse
from gnr_core.config import catalogue
from gnr_core.models.classifiers import CLASSIFIERS, Classifier
from gnr_core.models.regression import Regression
from gnr_core.reports.methods import SOURCES
from gnr_core.search.filters import FILTERS
from gnr_core.search.fitness import LEAVE_ONE_OUT
from gnr_core.search.optimizers import OPTIMIZERS
from tests.synthetic import planted, quick

DATA = planted(30, 20, effect=6)


def test_entries_and_implementations_have_the_same_names():
    assert FILTERS.keys() == catalogue.FILTERS.keys()
    assert OPTIMIZERS.keys() == catalogue.ALGORITHMS.keys()
    assert {*CLASSIFIERS, Regression.__struct_config__.tag} == catalogue.CLASSIFIERS.keys()
    assert {kind.__struct_config__.tag for kind in get_args(Classifier)} == CLASSIFIERS.keys()
    error_rates = {name for name, entry in catalogue.FITNESSES.items() if entry.leave_one_out}
    assert LEAVE_ONE_OUT.keys() == error_rates


def test_entries_refer_only_to_what_exists():
    assert {entry.source for entry in catalogue.ALGORITHMS.values()} <= {None, *SOURCES}
    fields = set(Settings.__struct_fields__)
    assert catalogue.METHOD_SETTINGS | catalogue.CHOICES.keys() <= fields
    assert {entry.classifier for entry in catalogue.FITNESSES.values()} <= {*catalogue.CLASSIFIERS}
    assert {entry.fitness for entry in catalogue.ALGORITHMS.values()} <= {
        None,
        *catalogue.FITNESSES,
    }


def test_every_number_has_a_range():
    numbers = {
        name
        for name, kind in Settings.__annotations__.items()
        if kind in (int, float, int | None, float | None, int | tuple[str, ...])
    }
    assert numbers == catalogue.RANGES.keys() - {"size"}


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (step, name)
        for step, entries in catalogue.METHODS.items()
        for name, entry in entries.items()
        if "classes" in entry.outcomes and name not in catalogue.RIVALS
    ],
)
def test_every_method_for_classes_finds_a_planted_signal(step, name):
    result = analyse(DATA, quick(validate=False, runs=1, **{step: name}), jobs=1)
    assert result.search_score > 0.9
