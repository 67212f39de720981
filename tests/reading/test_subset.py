"""Keeping the samples with given values, and samples that share a name."""

import pytest

from gnr_core.cli.arguments import build_parser, read_options_of
from gnr_core.errors import InputError
from tests.reading.test_tables import load

MATRIX = "gene,s1,s2,s3,s4,s5,s6\nTP53,1,2,3,4,5,6\nMYC,1.5,2.5,3.5,4.5,5.5,6.5\n"
SHEET = """sample,class,Primary site,age
s1,a,Lung,>=60
s2,b,"Lung, NOS",>=60
s3,a,"Lung, NOS",<60
s4,b,Skin,<60
s5,c,Lung,<60
s6,c,NA,>=60
"""


def options(*arguments):
    return vars(read_options_of(build_parser().parse_args(["inspect", *arguments])))


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--only", " primary  SITE = lung"], [1, 5]),
        (["--only", "Primary site=Lung,Skin,class=a,b"], [1, 4]),
        (["--only", "class=a", "--only", "class=b", "--only", "age=<60"], [3, 4]),
        (["--only", "Primary site=Lung, NOS,Skin"], [2, 3, 4]),
        (["--only", '[["Primary site", ["Lung, NOS"]]]'], [2, 3]),
        (["--only", "Primary site="], [6]),
        (["--only", "age=<60,>=60,class=c"], [5, 6]),
        (["--only", "class=x", "--rename-classes", "a=x,b=x", "--assay", "Ct"], [1, 2, 3, 4]),
    ],
)
def test_only_keeps_the_samples_asked_for_and_can_be_repeated(flags, kept):
    data = load(MATRIX, SHEET, **options("matrix.csv", *flags))
    assert data.samples == tuple(f"s{number}" for number in kept)
    assert data.values[:, 0].tolist() == kept
    assert load(MATRIX, SHEET, **options(*data.arguments)).fingerprint == data.fingerprint


@pytest.mark.parametrize(
    ("only", "message"),
    [
        ((("organ", ("Lung",)),), "no column 'organ'. Choose from: 'Primary site', 'age', 'class'"),
        ((("class", ("a", "z")),), "'z' under 'class'. Choose from: 'a', 'b', 'c'"),
        ((("class", ("a",)), ("Primary site", ("Skin",))), "no sample where 'class' is 'a' and"),
        ((("class", "ab"),), "not a column with a list"),
    ],
)
def test_what_is_not_there_is_refused(only, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(MATRIX, SHEET, only=only)
    assert refusal.value.options == ("only",)


def test_a_column_held_to_one_value_is_not_taken_for_the_classes():
    data = load(MATRIX, SHEET.replace("class", "tissue"), only=(("tissue", ("a",)),))
    assert data.label_column == "Primary site"


@pytest.mark.parametrize("rows", ["P1,a\nP2,b\n", "P1,a\nP2,b\nP1,A\nP1,a\nP2,b\nP9,b\n"])
def test_replicates_under_one_name_are_joined_to_the_sheet(rows):
    matrix = "gene,P1,P1,P2,P1,P2\nTP53,1,2,3,4,5\nMYC,6,7,8,9,10\n"
    data = load(matrix, "sample,class\n" + rows)
    assert data.samples == ("P1", "P1_1", "P2", "P1_2", "P2_1")
    assert data.labels == ("a", "a", "b", "a", "b")
    with pytest.raises(InputError, match="several classes"):
        load(matrix, "sample,class\nP2,a\n" + rows)
