"""A Dataset checks itself, however it is made."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gnr_core import Dataset, InputError, analyse
from tests.synthetic import planted, quick

DATA = planted(20, 8)
INFINITE = np.where(np.arange(160).reshape(20, 8) == 19, np.inf, 0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"genes": DATA.genes[:5]}, "5 gene names"),
        ({"samples": DATA.samples[1:]}, "19 sample names"),
        ({"labels": DATA.labels[1:]}, "19 in 'labels'"),
        ({"sheet": {"age": ("1",)}}, "1 in 'age'"),
        ({"values": DATA.values.ravel()}, "samples by genes"),
        ({"values": np.full((20, 8), "high")}, "not all numbers"),
        ({"values": INFINITE}, "infinite value for 'G3' in 'S2'"),
        ({"genes": ("G0",) * 8}, "several genes named 'G0'"),
        ({"assay": "rna"}, "Choose from: counts"),
    ],
)
def test_parts_that_do_not_fit_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        replace(DATA, **changes)


@pytest.mark.parametrize("codes", [[0, 1] * 10, np.array([0.0, 1.0] * 10), [False, True] * 10])
def test_class_zero_is_a_class(codes):
    result = analyse(replace(DATA, labels=codes), quick(validate=False))
    assert list(result.cohort.classes.values()) == [10, 10]


def test_a_frame_gives_the_same_data_set():
    made = Dataset.from_frame(DATA.X.astype("Float64"), DATA.y)
    assert made.fingerprint == DATA.fingerprint


def test_a_series_and_a_sheet_are_matched_by_name():
    y = pd.Series(DATA.y, DATA.samples)[::-1][:-1]
    sheet = pd.DataFrame({"age": np.r_[np.nan, 1:20]}, DATA.samples)[::-1]
    made = Dataset.from_frame(DATA.X, y, sheet=sheet)
    assert made.labels == (None, *DATA.labels[1:])
    assert made.sheet["age"] == ("", *map(str, range(1, 20)))


def test_an_array_gets_names_and_a_structured_y_is_survival():
    y = np.rec.fromarrays([np.arange(20) < 15, np.arange(20) + 0.5], names="died,t")
    result = analyse(Dataset.from_frame(DATA.values, y), quick())
    assert result.panel[0].startswith("x") and result.held_out.n_events == 15
