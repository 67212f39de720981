"""The workbook's formulas, worked out by the `formulas` library, against `predict`."""

import io
from dataclasses import replace

import formulas
import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace as with_fields

from gnr_core import InputError, analyse, build_report, predict
from gnr_core.prediction.transfer import plan_transfer
from gnr_core.reports.calculator import calculator_xlsx
from gnr_core.reports.formula import formula
from tests.prediction.cohorts import changed, cohort, fit, only, prognostic
from tests.prediction.plates import as_ct
from tests.synthetic import planted, quick

# The library loads its functions on first use, and one of them compares by `is` with a number.
pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")


@pytest.fixture
def opened(tmp_path):
    """A model's workbook, as a function from what is typed to what is then shown."""

    def open_workbook(model):
        (path := tmp_path / "c.xlsx").write_bytes(calculator_xlsx(model))
        rows = openpyxl.load_workbook(path)["Sample"].iter_rows(max_col=2)
        cells = {label.value: (f"'[c.xlsx]SAMPLE'!B{cell.row}", cell) for label, cell in rows}
        entries = {k: at for k, (at, cell) in cells.items() if not cell.protection.locked}
        shown = {k: at for k, (at, cell) in cells.items() if cell.data_type == "f"}
        book = formulas.ExcelModel().loads(str(path)).finish()

        def read(typed):
            solved = book.calculate({entries[k]: typed[k] for k in entries.keys() & typed.keys()})
            return {label: solved[at].value[0, 0] for label, at in shown.items()}

        return read

    return open_workbook


def typed(data, row):
    sheet = {k: int(v[row]) if v[row].isdigit() else v[row] for k, v in data.sheet.items()}
    genes = dict(zip(data.genes, data.values[row].tolist(), strict=True))
    return genes | sheet | {"Total reads": data.values[row].sum()}


def transferred(further):
    panel = fit(cohort(1, n_classes=2), size=3)
    plate = as_ct(cohort(2, 60, 2), panel.genes + further)
    data, settings = plan_transfer(panel, plate.take(range(0, 60, 3)))
    return analyse(data, with_fields(settings, validate=False), jobs=1).model, plate


def found(kind="log", n_classes=2, **changes):
    training, new = (cohort(seed, 45, n_classes, kind) for seed in (1, 2))
    return fit(training, size=3, **changes), new


def prognosis(**changes):
    return fit(prognostic(1), size=3, **changes), prognostic(2)


def graded():
    training, new = planted(80, 40, effect=0.9), planted(80, 40, effect=0.9, seed=1)
    model = fit(training, size=3, sensitivity=0.95, specificity=0.95, positive="A")
    assert "indeterminate" in predict(model, new).calls[::14]
    return model, new


def card():
    training, new = (as_ct(cohort(s, 45, 2), cohort(s).genes[5:20], 0) for s in (1, 2))
    return fit(training, size=3), new


CASES = {
    "counts of three classes": lambda: found("counts", 3),
    "intensities with references": lambda: found("intensities", reference_genes=2),
    "logistic": lambda: found(classifier="logistic"),
    "svm": lambda: found(classifier="svm"),
    "levelled Ct": card,
    "Ct by its own genes": lambda: transferred(()),
    "survival with covariates": lambda: prognosis(covariates=("stage", "Age at entry")),
    "measurement": lambda: prognosis(measurement="dose"),
    "grey zone": graded,
}


@pytest.mark.parametrize("case", CASES)
def test_the_workbook_agrees_with_predict(case, opened):
    model, data = CASES[case]()
    called, read = predict(model, data), opened(model)
    columns = {"Probability of ": "p_", "Risk (0 is the training average)": "risk"}
    for row in range(0, data.n_samples, 14):
        shown = read(typed(data, row))
        assert bool(shown.pop("Caution")) == called.unlike[row]
        call, *numbers = (each for each in shown.items() if each[0] != "Score")
        assert call[1] == pytest.approx(called.calls[row])
        for label, number in numbers:
            for words, column in columns.items():
                label = label.replace(words, column)
            column = called.estimates["event_free" if label.startswith("Event") else label]
            assert number == pytest.approx(column[row], abs=1e-9)


def test_undetermined_wells_count_and_gaps_and_other_scales_get_no_call(opened):
    references = cohort(1).genes[100:102]
    model, plate = transferred(references)
    read, sample, gene = opened(model), typed(plate, 1), plate.genes[0]
    silent = changed(plate.take([1]), lambda ct: np.where(np.arange(5) == 0, 999, ct))
    expected = predict(model, silent).probabilities[0, 1]
    shown = read(sample | {gene: "Undetermined"})
    assert shown[f"Probability of {model.classes[1]}"] == pytest.approx(expected)
    wild = {each: sample[each] - 20 for each in model.genes}
    with pytest.raises(InputError):
        predict(model, replace(silent, values=[[(sample | wild)[g] for g in plate.genes]]))
    for values, words in [
        ({}, "give every gene a number"),
        (sample | {gene: "2o.5"}, "give every gene a number"),
        (sample | dict.fromkeys(references, 40), "too few reference genes"),
        (sample | wild, "another scale"),
    ]:
        shown = read(values)
        assert words in shown.pop("Caution") and set(shown.values()) == {""}


def test_the_printed_numbers_give_the_models_probability():
    model, data = found()
    steps, table = formula(model)
    assert steps[2] == "Score = Intercept + the sum of Weight * tanh(z / 2) over the genes."
    rows = table.set_index("Term").replace("", "nan").astype(float)
    z = (only(data, model.genes).X - rows["Mean"]) / rows["SD"]
    score = (np.tanh(z / 2) * rows["Weight"]).sum(axis=1) + rows["Weight"]["Intercept"]
    expected = predict(model, data).probabilities[:, 1]
    assert (1 / (1 + np.exp(-score))).to_numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"classifier": "knn"}, "no scoring formula"), ({"levelling": "always"}, "too many to type")],
)
def test_a_model_that_no_sheet_can_hold_says_what_to_do(changes, words):
    result = analyse(cohort(1), quick(validate=False, runs=1, **changes), jobs=1)
    book = openpyxl.load_workbook(io.BytesIO(build_report("calculator.xlsx", result)))
    assert book.sheetnames == ["Sample"]
    assert words in book["Sample"]["A2"].value and "gnr predict" in book["Sample"]["A2"].value
    assert words.encode() in build_report("report.html", result)


def test_names_stay_text():
    data = cohort(1, n_classes=2)
    data = replace(data, genes=[f'="{g}"' for g in data.genes], labels=[f"={y}" for y in data.y])
    book = openpyxl.load_workbook(io.BytesIO(calculator_xlsx(fit(data))))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    named = [c for c in cells if str(c.value).startswith(('="', "=A", "=B")) and "(" not in c.value]
    assert len(named) > 7 and {cell.data_type for cell in named} == {"s"}
