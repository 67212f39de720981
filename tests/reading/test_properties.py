"""What is written is read back, and any bytes give a data set or an InputError."""

import csv
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.reading import Upload, read_dataset
from gnr_core.reading.names import make_unique
from gnr_core.reports.spreadsheets import dataset_csv
from tests.reading.test_formats import ARFF, GCT, SERIES
from tests.reading.test_tables import COLUMNS, ROWS, SHEET

SEEDS = [ROWS, COLUMNS, SHEET, ARFF, GCT, SERIES, "4 2 1\n# a b\n0 1 0 1\n"]
PIECES = [*",;\t\n\r\"'#{}% .-01\x1f²é", "", "NA", "inf", "class", "gene", "s1", "@data", "Total"]


@given(
    values=arrays(
        float,
        st.tuples(st.integers(2, 6), st.integers(2, 6)),
        elements=st.floats(allow_infinity=False),
    ).filter(lambda values: not np.isnan(values).all()),
    ending=st.text("ab,;|\"' é-", max_size=4).map(str.strip),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    transposed=st.booleans(),
)
def test_round_trip(values, ending, separator, quoting, transposed):
    samples = tuple(f"GSM1000{index}" for index in range(values.shape[0]))
    genes = tuple(f"ENSG0000000{index}{ending}" for index in range(values.shape[1]))
    labels = tuple("xy"[index % 2] for index in range(len(samples)))
    rows = [["id", "class", *genes]]
    rows += [[*start, *row] for *start, row in zip(samples, labels, values.tolist(), strict=True)]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows(zip(*rows, strict=True) if transposed else rows)

    data = read_dataset(Upload("m", text.getvalue().encode()))

    np.testing.assert_array_equal(data.values, values)
    assert (data.samples, data.genes, data.labels) == (samples, genes, labels)


@given(st.lists(st.text("=+-@'#,\"é", max_size=3), min_size=3, max_size=3))
def test_the_table_that_inspect_writes_reads_back(starts):
    sample, gene, label = starts
    written = Dataset(
        values=np.array([[1.5, np.nan], [-2, 1e-7], [3, 4]]),
        samples=tuple(f"{sample}s{number}" for number in range(3)),
        genes=(f"{gene}G1", "G2"),
        labels=(f"{label}ve", None, "other"),
    )
    data = read_dataset(Upload("clean.csv", b"".join(dataset_csv(written))))
    assert data.fingerprint == written.fingerprint


@given(st.lists(st.sampled_from(["a", "a_1", "a_2", "a_1_1", "b"])))
def test_unique_names_keep_each_first_name(names):
    unique = make_unique(names)
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 1, 3, 12, 500]))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[end:]
    return text.encode()


@settings(max_examples=400)
@given(damaged() | st.binary(max_size=100), st.none() | damaged())
def test_any_bytes_give_a_data_set_or_an_input_error(matrix, sheet):
    try:
        data = read_dataset(
            Upload("m.csv", matrix), labels=(sheet and Upload("s.csv", sheet)) or None
        )
    except InputError as error:
        assert ".csv" in str(error)
        return
    assert data.values.shape == (len(set(data.samples)), len(set(data.genes)))
    assert len(data.labels) == data.n_samples
    assert not np.isinf(data.values).any()
