import pytest
from msgspec.structs import replace

from gnr_core.analysis import SHUFFLES, Analysis
from gnr_core.execution.background import Job
from tests.reports.cases import clinical_data, outcome_result, result_of
from tests.ui.showing import all_text, showing


@pytest.mark.parametrize(
    ("kind", "box"),
    [("full", "success"), ("no signal", "error"), ("untested", "warning"), ("pilot", "warning")],
)
def test_the_verdict_is_styled_by_its_level(kind, box):
    assert showing(result_of(kind), "results").texts(box) == [result_of(kind).verdict]


def test_each_kind_of_evidence_has_an_answer_and_a_tab():
    result = result_of("full")
    tab = showing(result, "results")
    titles = [each.label for each in tab.app.tabs]
    assert titles == [
        "Accuracy",
        "Simpler methods",
        "Stability",
        "Panel size",
        "More patients",
        "Batches",
    ]
    text = all_text(tab)
    assert "describes the procedure" in text
    assert f"stability index {result.stability.index:.2f}" in text
    assert f"suggested size is {result.size_curve.suggested}" in text
    methods = tab.app.tabs[1].table[0].value["Method"]
    assert [name for name in methods if "not held out" in name] == [
        r"Your gene list \(not held out\)"
    ]


def test_two_classes_get_one_row_of_rates_and_the_settings_are_shown():
    result = result_of("full")
    app = showing(result, "results").app
    assert list(app.tabs[0].table[0].value["Class"]) == [result.cohort.positive]
    assert dict(app.expander[0].table[0].value.to_numpy())["Folds"] == "3"


def test_shuffled_classes_are_counted():
    result = result_of("no signal")
    shuffles = len(result.permutations.shuffled)
    assert f"It could be: 10 of {shuffles} shuffles" in all_text(showing(result, "results"))


def test_a_figure_that_is_not_held_out_is_never_the_headline():
    result = result_of("not held out")
    tab = showing(result, "results")
    assert tab.metrics()["Held-out balanced accuracy"] == "Unknown"
    assert f"{result.not_held_out.balanced_accuracy:.1%}, but that is not held out" in all_text(tab)
    assert "Accuracy" not in [each.label for each in tab.app.tabs]


def test_a_verdict_that_may_still_change_says_what_is_on_its_way():
    tab = showing(replace(result_of("full"), pending=(SHUFFLES,)), "results")
    assert tab.texts("success") == []
    (message,) = tab.texts("info")
    assert SHUFFLES.lower() in message


def test_one_click_starts_the_comparison_with_what_the_clinic_knows():
    result = outcome_result("continuous", ())
    tab = showing(result, "results")
    tab.visitor.show(None, Job(Analysis(clinical_data("continuous"), result.settings), result))
    assert tab.run().app.multiselect[0].value == ["stage"]
    tab.click("Compare with these")
    job = tab.visitor.job
    job.wait(120)
    assert job.result.settings == replace(result.settings, covariates=("stage",))
    assert job.result.added_value.names == ("stage",)
