"""Saying what to predict on the Data page, and how that reaches the other pages."""

import numpy as np
import pytest

from gnr_core.config.settings import Settings
from gnr_ui.server.visitors import REGISTRY
from gnr_ui.widgets import starting
from tests.synthetic import planted
from tests.ui.driving import PATIENCE_SECONDS, Tab
from tests.ui.showing import all_text
from tests.ui.test_data_page import showing
from tests.ui.test_study_check import QUICK, labels

KIND, KNOWN = "What to predict", "Already known"


@pytest.fixture
def started(monkeypatch):
    runs = []
    monkeypatch.setattr(starting, "start_analysis", lambda *given: runs.append(given[-1]))
    return runs


def followed(**more):
    """80 patients, in whom G0 shortens life and 60 died."""
    rng, table = np.random.default_rng(0), planted(80, 30, effect=0).X.copy()
    months = (40 * rng.gamma(6, 1 / 6, 80) * np.exp(-table["G0"])).round(1) + 1
    sheet = {"os_months": months, "os_event": (np.arange(80) % 4 > 0).astype(int)}
    sheet |= {"age": rng.integers(30, 90, 80), "stage": rng.choice(["I", "II", "III"], 80)}
    columns = {name: cells for name, cells in (sheet | more).items() if cells is not None}
    return Tab().upload(table.assign(**columns).to_csv(index_label="sample"))


def test_a_study_of_classes_alone_is_asked_nothing_more():
    tab = showing(planted(24, 30))
    assert labels(tab, "radio") == [] and not any(KNOWN in x for x in labels(tab, "multiselect"))


def test_a_recognised_endpoint_is_preselected_and_no_classes_are_told_of(started):
    tab = followed()
    assert tab.widget("radio", KIND).value == "survival" and tab.metrics()["Events"] == "60"
    chosen = [tab.widget("selectbox", name).value for name in ("Time", "Event", "Value that")]
    assert chosen == ["os_months", "os_event", "1"]
    assert tab.widget("multiselect", KNOWN).options == ["age", "stage"]
    assert "Classes" not in {*tab.metrics()} and "Classes come" not in all_text(tab)
    assert not {"Class column", "Endpoint"} & set(labels(tab, "selectbox"))
    tab.set("number_input", "Horizon (years)", 2.0).set("multiselect", KNOWN, ["age"]).click(QUICK)
    assert started == [Settings(event="os_event", horizon=24, covariates=("age",))]


def test_another_endpoint_ends_the_choices_that_were_about_the_last(started):
    tab = followed(rfs_months=np.arange(80) + 1.5, rfs_event=np.arange(80) % 2)
    assert tab.set("selectbox", "Value that", "0").metrics()["Events"] == "20"
    tab.set("selectbox", "Endpoint", tab.widget("selectbox", "Endpoint").options[1]).click(QUICK)
    assert tab.metrics()["Events"] == "40"
    assert started == [Settings(time="rfs_months", event="rfs_event")]


def test_an_unclear_event_is_asked_about():
    tab = followed(os_event=np.where(np.arange(80) % 4, "x", "y")).set("radio", KIND, "survival")
    tab.set("selectbox", "Time", "os_months").set("selectbox", "Event", "os_event")
    assert QUICK not in labels(tab, "button")
    assert tab.click("x means an event").metrics()["Events"] == "60"


def test_a_horizon_beyond_follow_up_is_refused_and_can_be_put_right():
    tab = followed().set("number_input", "Horizon", 500.0)
    assert "“Horizon” on this page" in tab.texts("error")[0]
    assert QUICK in labels(tab.set("number_input", "Horizon", 1.0), "button")


def test_events_become_classes_only_with_a_warning(started):
    tab = followed().set("radio", KIND, "classes").click(QUICK)
    assert "whether an event happened" in tab.texts("warning")[0]
    tab.open("setup").click("Find a panel")
    assert [each.classes for each in started] == [("0", "1")] * 2


def test_a_measurement_may_stand_among_the_genes(started):
    tab = followed().set("radio", KIND, "continuous")
    assert tab.widget("selectbox", "Measurement").value == "age"
    assert tab.widget("multiselect", KNOWN).options == ["stage"]
    tab.set("selectbox", "Measurement", "G29").click(QUICK)
    assert tab.metrics()["Genes"] == "29" and started == [Settings(measurement="G29")]


def test_the_question_of_the_class_column_offers_the_other_outcomes():
    tab = followed(er_status=["pos", "neg"] * 40)
    assert "several columns" in tab.texts("warning")[0]
    assert tab.set("radio", KIND, "survival").metrics()["Events"] == "60"


def test_setup_offers_only_what_can_work(started):
    tab = followed().set("radio", KIND, "classes").open("setup").set("selectbox", "Filter", "mrmr")
    tab.open("data").set("radio", KIND, "survival").open("setup")
    assert tab.widget("radio", "Method").options[:2] == ["Recommended", "GNR"]
    assert tab.widget("selectbox", "Filter").options == ["Score test", "None (all genes)"]
    assert "Guided swaps" not in tab.widget("selectbox", "Search algorithm").options
    assert not {"Fitness", "Classifier", "Positive class"} & set(labels(tab, "selectbox"))
    estimate = tab.visitor.planned[1]
    assert 0 < estimate.result(PATIENCE_SECONDS).headline < estimate.result().total
    assert tab.run().visitor.planned[1] is estimate
    tab.set("radio", "Method", "rbnro-de").click("Find a panel")
    assert [(each.algorithm, each.fitness) for each in started] == [("rbnro-de", "explained")]


def test_the_outcome_reaches_the_run_its_card_resuming_and_compare():
    tab = followed().set("multiselect", KNOWN, ["stage"]).analyse()
    first, (run,) = tab.visitor.job.result, tab.visitor.workspace.runs()
    assert "G0" in first.panel and first.added_value.names == ("stage",)
    text = all_text(tab.open("history"))
    assert "held-out C-index" in text and "Overall survival, beyond stage" in text
    REGISTRY.resume(tab.visitor, run)
    assert tab.visitor.job.wait(PATIENCE_SECONDS)
    assert tab.visitor.job.result.held_out == first.held_out

    tab.open("compare").set("number_input", "Evaluations", 100).set("number_input", "Runs", 2)
    assert not any("Classifiers" in each for each in labels(tab, "multiselect"))
    assert tab.click("Compare").visitor.comparison.wait(PATIENCE_SECONDS)
    assert "Held-out C-index" in tab.run().texts("subheader")
    assert tab.visitor.comparison.result.lineup.covariates == ("stage",)


def test_follow_up_under_unknown_names_can_be_taken_from_the_matrix():
    table = planted(80, 30).X.assign(Q1=np.arange(80) + 0.5, Q2=np.arange(80) % 2)
    tab = Tab().upload(table.to_csv(index_label="sample"))
    tab.set("selectbox", "Source of the classes", "none").set("radio", KIND, "survival")
    assert "No pair of time and event" in tab.texts("error")[0]
    tab.set("selectbox", "Time", "Q1").set("selectbox", "Event", "Q2")
    assert (tab.metrics()["Genes"], tab.metrics()["Events"]) == ("30", "40")
