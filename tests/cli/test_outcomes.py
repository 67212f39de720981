"""The command on survival, measurements and covariates."""

import json

import pandas as pd
import pytest

from gnr_core.cli import main
from gnr_core.reading.examples import EXAMPLES

EXAMPLE = next(each for each in EXAMPLES if each.key == "breast-survival")
FILES = [EXAMPLE.matrix, "--labels", EXAMPLE.labels]


@pytest.fixture
def call(capsys):
    def call(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize("named", [[], ["--event", "DEATH"], ["--label-column", "death"]])
def test_a_survival_study_has_no_classes(call, named):
    code, text = call("inspect", *FILES, *named)
    assert code == 0 and "Outcome: Overall survival" in text and "38 events" in text
    assert "Classes:" not in text and "Classes come" not in text


def test_events_are_classes_when_asked_for_by_name(call):
    assert "Classes: 0 (77), 1 (38)" in call("inspect", *FILES, "--classes", "0,1")[1]


def test_inspect_names_the_flag_of_each_decision(call):
    text = call("inspect", *FILES)[1]
    assert "Orientation: genes-in-rows. Or: samples-in-rows (--orientation)" in text


def test_naming_an_outcome_settles_the_question_of_the_class_column(call, shared):
    matrix, sheet = sorted(shared.glob("data/formats/xena_KIRC_*"), reverse=True)
    code, text = call("inspect", matrix, "--labels", sheet)
    assert code == 2 and "(--label-column, --event, --measurement)" in text
    facts = json.loads(call("inspect", matrix, "--labels", sheet, "--event", "OS", "--json")[1])
    assert facts["outcome"]["time"] == "OS.time" and not facts["classes"] and not facts["problem"]


def test_named_columns_of_the_matrix_are_no_genes(call, tmp_path):
    table = pd.read_csv(EXAMPLE.matrix, index_col=0).T.iloc[:, :40]
    table = table.rename(columns={table.columns[10]: "ZZ1", table.columns[20]: "ZZ2"})
    table.to_csv(tmp_path / "one.csv", index_label="sample")
    named = ["--measurement", "ZZ1", "--covariates", "ZZ2", "--json"]
    facts = json.loads(call("inspect", tmp_path / "one.csv", *named)[1])
    assert (facts["n_genes"], facts["outcome"]["measurement"]) == (38, "ZZ1")


def test_score_follows_the_outcome(call):
    genes = ",".join(pd.read_csv(EXAMPLE.matrix, index_col=0).index[:3])
    scores = {
        json.loads(call("score", *FILES, "--genes", genes, "--json", *named)[1])["search_score"]
        for named in ([], ["--covariates", "grade"], ["--measurement", "age"])
    }
    assert len(scores) == 3


@pytest.mark.parametrize(
    ("named", "metric"), [(["--covariates", "age"], "C-index"), (["--measurement", "age"], "R²")]
)
def test_compare_goes_by_the_outcomes_metric(call, tmp_path, named, metric):
    terms = ["--budget=100", "--runs=2", "--folds=3", "--repeats=1", "--jobs=1", "--out", tmp_path]
    methods = ["--filters-alone=all", "--filter-sizes=5", "--classifiers=all"]
    code, text = call("compare", *FILES, *named, *terms, *methods)
    assert code == 0 and f"Held-out {metric} (95%)" in text and "Score test alone" in text
    assert (
        "% (training" not in text and "balanced accuracy" not in text and "as published" not in text
    )
    saved = json.loads((tmp_path / "comparison.json").read_bytes())
    assert [each["held_out"]["metric"]["name"] for each in saved["methods"]] == [metric] * 3


def test_compare_refuses_a_method_that_needs_classes(call, tmp_path):
    code, text = call("compare", *FILES, "--filters", "anova", "--out", tmp_path)
    assert code == 2 and "'anova' cannot work with survival" in text


def test_a_prevalence_is_refused_before_a_survival_run(call, tmp_path):
    code, text = call("run", *FILES, "--prevalence", "5%", "--out", tmp_path / "run")
    assert code == 2 and "share of a class" in text and not (tmp_path / "run").exists()
