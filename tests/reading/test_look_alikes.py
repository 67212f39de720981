"""Genes that look like headings, and columns that look like classes."""

import numpy as np
import pandas as pd
import pytest

from gnr_core.data.class_names import class_key
from gnr_core.errors import InputError
from gnr_core.reading import AmbiguityError
from tests.reading.test_tables import COLUMNS, load

GENES = [f"KRT{number}" for number in range(1, 41)]
SAMPLES = [f"P{number}" for number in range(12)]
LEVELS = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (12, 40)).round(3), SAMPLES, GENES)
COUNTS = (2**LEVELS).astype(int)
HALVES, RARE = [0, 1] * 6, [1] * 3 + [0] * 9
BOTH_WAYS = pytest.mark.parametrize("turn", [lambda table: table, lambda t: t.astype(object).T])


def sheet(**columns):
    return pd.DataFrame(columns, SAMPLES).to_csv(index_label="sample")


def classes_of(codes):
    return sheet(group=[f"kind {code}" for code in codes])


def noted(data, *parts):
    return any(all(part in note for part in parts) for note in data.notes)


@pytest.mark.parametrize("decoy", [{"label": [f"lib {s}" for s in SAMPLES]}, {"target": "polyA"}])
def test_a_column_that_makes_no_groups_gives_way(decoy):
    data = load(LEVELS.T.to_csv(), sheet(**decoy, condition=["a", "b"] * 6))
    assert data.labels == ("a", "b") * 6
    assert noted(data, "come from 'condition'", *decoy)


def test_other_columns_of_classes_are_offered():
    assert noted(load(LEVELS.T.to_csv(), sheet(ER=RARE, group=HALVES)), "'group'. To use 'ER'")
    with pytest.raises(AmbiguityError) as caught:
        load(LEVELS.T.to_csv(), sheet(ER=RARE, vital_status=HALVES))
    assert caught.value.choices == ("ER", "vital_status")


@pytest.mark.parametrize(
    ("cells", "dash"), [(["-", "2+", "3+"], "-"), (["-", "pos"], "-"), (["-", "a", "b"], None)]
)
def test_a_dash_is_a_class_or_a_gap(cells, dash):
    data = load(LEVELS.T.to_csv(), sheet(HER2=cells * (12 // len(cells))))
    assert data.labels[: len(cells)] == (dash, *cells[1:])


def test_spellings_of_one_class_share_a_key():
    assert [class_key(label) for label in ("0.0", "0", " ER pos.")] == ["0", "0", "erpos"]


@BOTH_WAYS
@pytest.mark.parametrize("values", [LEVELS, COUNTS])
def test_fly_genes_among_genes_are_genes(values, turn):
    names = {"KRT3": "dx", "KRT4": "y", "KRT9": "arm", "KRT20": "rin", "KRT21": "Os"}
    table = values.rename(columns=names | {"KRT38": "Rep"})
    assert load(turn(table).to_csv(), classes_of(HALVES)).X.equals(table.astype(float))


@BOTH_WAYS
@pytest.mark.parametrize("values", [LEVELS, COUNTS])
def test_short_headings_at_an_end_or_over_codes_are_facts(values, turn):
    table = values.assign(RIN=LEVELS.KRT1)
    table.insert(5, "arm", HALVES)
    data = load(turn(table).to_csv(), classes_of(RARE))
    assert (list(data.genes), set(data.sheet)) == (GENES, {"arm", "RIN"})


@pytest.mark.parametrize("names", [{"P0": "SD", "P1": "LEN"}, {"P4": "sd", "P7": "LEN"}])
def test_initials_are_samples(names):
    table = LEVELS.rename(index=names)
    assert load(table.T.to_csv()).X.equals(table)


@pytest.mark.parametrize("place", [0, 5, 12])
def test_lengths_and_deviations_are_no_samples(place):
    table = LEVELS.T
    table.insert(place, "SD", LEVELS.std())
    table.insert(place, "LEN", range(900, 940))
    assert load(table.to_csv()).X.equals(LEVELS)


def test_a_blank_header_has_no_measures_under_it():
    data = load(COLUMNS, header="no", orientation="genes-in-rows", labels_from="none")
    assert data.values.tolist() == [[1.5, 2000], [3, 4.25], [5, 6], [7, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 1 5\n", "MatrixMarket.*h5ad"),
        ("\n<html><table><tr><td>gene</td></tr></table></html>", "web page.*xlsx"),
        ("<TABLE border=1>\n<TR><TD>1</TD></TR>\n</TABLE>", "web page.*xlsx"),
        ('<?xml version="1.0"?>\n<Workbook/>', "XML.*xlsx"),
    ],
)
def test_other_kinds_of_text_are_named(text, message):
    for files in ((text,), (COLUMNS, text)):
        with pytest.raises(InputError, match=message):
            load(*files)
