"""Cells that say that nothing was detected."""

import numpy as np
import pytest

from gnr_core.data.dataset import ASSAYS, UNDETERMINED
from gnr_core.errors import AmbiguityError, InputError
from gnr_core.reading.options import CHOICES
from tests.reading.test_tables import load


def wells(word, *, turned=False):
    """MYC is detected in one sample only, and KRAS in none."""
    rows = [
        ["sample", "class", "TP53", "MYC", "KRAS"],
        ["s1", "a", "21.5", "30.25", word],
        ["s2", "b", "22.5", word, word],
        ["s3", "a", "NA", word, word],
        ["s4", "b", "24.5", word, word],
    ]
    return "\n".join(map(",".join, zip(*rows, strict=True) if turned else rows))


def filled(low):
    return [[21.5, 30.25, low], [22.5, low, low], [np.nan, low, low], [24.5, low, low]]


def test_every_assay_is_a_choice():
    assert CHOICES["assay"] == ("auto", *ASSAYS)
    assert [load(wells("1"), assay=name).assay for name in CHOICES["assay"]] == [None, *ASSAYS]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("word", ["Undetermined", "UNDETERMINED", "No Ct", "no cq", ">40", "> 35"])
def test_the_words_of_qpcr_make_it_ct(word, turned):
    data = load(wells(word, turned=turned))
    assert (data.assay, data.genes) == ("ct", ("TP53", "MYC", "KRAS"))
    np.testing.assert_array_equal(data.values, filled(UNDETERMINED))
    assert any(f"7 cells ({word!r})" in note for note in data.notes)


@pytest.mark.parametrize("word", ["ND", "n.d.", "Not detected", "<LOD", "< lloq", "BLOQ"])
def test_other_words_are_the_lowest_expression_of_the_assay(word):
    with pytest.raises(AmbiguityError, match="may be Ct"):
        load(wells(word))
    np.testing.assert_array_equal(load(wells(word), assay="log-scale").values, filled(21.5))
    np.testing.assert_array_equal(load(wells(word), assay="ct").values, filled(UNDETERMINED))


def test_an_undetected_count_is_zero():
    data = load("gene,s1,s2,s3\nTP53,5,ND,7\nMYC,<1,40,9\n")
    assert data.values.tolist() == [[5, 0], [0, 40], [7, 9]]


def test_a_code_for_a_missing_value_is_not_the_lowest():
    data = load("gene,s1,s2,s3\nTP53,5.5,ND,-999\nMYC,3.5,4,9\n")
    assert (data.assay, data.values[1, 0]) == (None, 3.5)


@pytest.mark.parametrize(("word", "assay"), [(">40", "intensities"), ("<5", "ct")])
def test_too_much_to_measure_is_not_taken_for_nothing(word, assay):
    with pytest.raises(InputError, match="high expression"):
        load(wells(word), assay=assay)


def test_a_class_or_an_age_group_stays_text():
    rows = [
        "s1,Undetermined,<40,1.5",
        "s2,benign,>40,2",
        "s3,Undetermined,>40,3",
        "s4,benign,<40,4",
    ]
    data = load("\n".join(["sample,class,band,TP53", *rows]))
    assert (data.assay, data.genes, list(data.sheet)) == (None, ("TP53",), ["band"])
    assert data.classes == {"Undetermined": 2, "benign": 2}
